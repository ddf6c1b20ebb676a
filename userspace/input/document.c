// SPDX-License-Identifier: GPL-2.0
#include <yajl/yajl_parse.h>

#include "input/document.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
/* The brackets and commas are those that "jq -s" puts around documents. */
#define BETWEEN		" \t\r\n[]," BYTE_ORDER_MARK
#define MAX_PROBLEMS	20000
/* srun breaks a line that is longer than 1 KiB, and labels each piece. */
#define BROKEN_LINE	1000

struct splitter {
	struct document doc;
	document_fn *fn;
	void *data;
	size_t passed, problems;
};

struct extent {
	size_t depth, values;
};

struct line {
	const char *host, *text;
};

void document_fail(struct document *doc, const char *format, ...)
{
	char cause[256];
	va_list args;

	if (*doc->problem)
		return;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	snprintf(doc->problem, sizeof(doc->problem), "%.200s%s%.64s: %s%s",
		 doc->file, doc->host ? ", host " : "", doc->host ?: "",
		 doc->where, cause);
}

static void pass_on(struct splitter *to, yajl_val root)
{
	static struct yajl_val_s nothing = { .type = yajl_t_object };
	const char *error;

	to->doc.root = root ?: &nothing;
	error = get_text(&to->doc, to->doc.root, "error");
	if (error)
		document_fail(&to->doc, "rocetel failed there: %s", error);
	to->fn(&to->doc, to->data);
	to->problems += !!*to->doc.problem;
	to->passed++;
	*to->doc.problem = '\0';
	*to->doc.where = '\0';
	yajl_tree_free(root);
}

static int enter(void *data)
{
	return ++((struct extent *)data)->depth <= DOCUMENT_MAX_DEPTH;
}

/* Stopping the parser at the document's end leaves its position there. */
static int leave(void *data)
{
	return --((struct extent *)data)->depth > 0;
}

/* The length of the object at text, or 0. yajl_tree_parse() takes only one, and
 * has no bound on its memory or its recursion, so both are bounded here.
 */
static size_t measure(struct document *doc, const char *text, const char *end,
		      size_t line)
{
	static const yajl_callbacks nesting = {
		.yajl_start_map = enter,
		.yajl_end_map = leave,
		.yajl_start_array = enter,
		.yajl_end_array = leave,
	};
	struct extent extent = {};
	yajl_handle parser = must(yajl_alloc(&nesting, NULL, &extent));
	yajl_status status = yajl_parse(parser, (void *)text, end - text);
	size_t i, len = yajl_get_bytes_consumed(parser);
	unsigned char *why;

	for (i = 0; i < len; i++) {
		line += text[i] == '\n';
		extent.values += text[i] == ',' || text[i] == '[';
	}
	if (status == yajl_status_ok) {
		document_fail(doc, "the JSON is cut short: gather it again");
	} else if (status == yajl_status_error) {
		why = yajl_get_error(parser, 0, NULL, 0);
		document_fail(doc, "line %zu is not valid JSON: %.*s", line,
			      (int)strcspn((char *)why, "\n"), why);
		yajl_free_error(parser, why);
	} else if (extent.depth) {
		document_fail(doc, "the JSON nests deeper than %d levels",
			      DOCUMENT_MAX_DEPTH);
	} else if (extent.values > DOCUMENT_MAX_VALUES) {
		document_fail(doc, "the JSON has over %d values",
			      DOCUMENT_MAX_VALUES);
	}
	yajl_free(parser);
	return *doc->problem ? 0 : len;
}

/* After damage, the next document begins a line, indented as this one is. */
static char *find_next(const char *start, char *text)
{
	size_t indent = 0;

	while (*text == '{' && text - indent > start &&
	       *(text - indent - 1) == ' ')
		indent++;
	while (*(text = strchrnul(text, '\n'))) {
		if (strspn(++text, " ") <= indent &&
		    text[strspn(text, " [" BYTE_ORDER_MARK)] == '{')
			break;
	}
	return text;
}

static void split_documents(struct splitter *to, char *start)
{
	char *end = strchr(start, '\0'), *text = start, *counted = start, kept;
	size_t len, line = 1;
	yajl_val root;

	while (*(text += strspn(text, BETWEEN)) &&
	       to->problems < MAX_PROBLEMS) {
		while (counted < text)
			line += *counted++ == '\n';
		len = *text == '{' ? measure(&to->doc, text, end, line) : 0;
		if (!len) {
			document_fail(&to->doc,
				      "line %zu, \"%.*s\", is not the output of \"rocetel -j\"",
				      line, (int)fmin(strcspn(text, "\n"), 99),
				      text);
			pass_on(to, NULL);
			text = find_next(start, text);
			continue;
		}
		kept = text[len];
		text[len] = '\0';
		root = yajl_tree_parse(text, NULL, 0);
		text += len;
		*text = kept;
		if (!root)
			document_fail(&to->doc, "there is no memory for it");
		pass_on(to, root);
	}
}

/* pdsh puts "HOST: " before each line, and "srun -l" puts " TASK: ". */
static struct line split_prefix(char *line)
{
	char *host = line + strspn(line, " " BYTE_ORDER_MARK);
	size_t len = strcspn(host, " \t{[\"");

	if (len < 2 || host[len - 1] != ':' || !strchr(" ", host[len]))
		return (struct line){ "", line };
	host[len - 1] = '\0';
	return (struct line){ host, host + len + !!host[len] };
}

static int by_host(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strverscmp(a->host, b->host) ?: a->text < b->text ? -1 : 1;
}

/* The hosts' lines are mixed, so each host's are first brought together. */
void documents_split(const char *file, char *text, document_fn *fn, void *data)
{
	struct splitter to = { .doc.file = file, .fn = fn, .data = data };
	char *joined = must(malloc(strlen(text) + 2)), *end = joined, *line;
	struct line *lines = NULL;
	size_t i, len, count = 0;

	while (count < DOCUMENT_MAX_VALUES && (line = strsep(&text, "\n"))) {
		for (len = strlen(line); len && line[len - 1] == '\r';)
			line[--len] = '\0';
		*push(lines, count) = split_prefix(line);
	}
	qsort(lines, count, sizeof(*lines), by_host);
	for (i = 0; !text && i < count; i++) {
		end = stpcpy(end, lines[i].text);
		if (!*lines[i].host || strlen(lines[i].text) < BROKEN_LINE)
			end = stpcpy(end, "\n");
		if (i + 1 < count && !strcmp(lines[i].host, lines[i + 1].host))
			continue;
		while (end > joined && end[-1] == '\n')
			*--end = '\0';
		to.doc.host = *lines[i].host ? lines[i].host : NULL;
		split_documents(&to, joined);
		end = joined;
	}
	to.doc.host = NULL;
	if (text || to.problems == MAX_PROBLEMS)
		document_fail(&to.doc, "it has over %d lines, or %d faults",
			      DOCUMENT_MAX_VALUES, MAX_PROBLEMS);
	else if (!to.passed)
		document_fail(&to.doc, "it is empty: did rocetel fail there?");
	if (*to.doc.problem)
		pass_on(&to, NULL);
	free(lines);
	free(joined);
}

void documents_read(const char *file, document_fn *fn, void *data)
{
	FILE *stream = strcmp(file, "-") ? fopen(file, "r") : stdin;
	struct splitter to = { .doc.file = file, .fn = fn, .data = data };
	size_t len, limit = DOCUMENT_MAX_MIB << 20;
	char *text = must(malloc(limit + 2));

	if (stream == stdin)
		to.doc.file = "standard input";
	len = stream ? fread(text, 1, limit + 1, stream) : 0;
	text[len] = '\0';
	if (!stream || ferror(stream))
		document_fail(&to.doc, "%s", strerror(errno));
	else if (len > limit)
		document_fail(&to.doc,
			      "it is over %d MiB: give each host or port its own file",
			      DOCUMENT_MAX_MIB);
	else if (strlen(text) < len)
		document_fail(&to.doc,
			      "it is not UTF-8 text: unpack or convert it");
	if (stream && stream != stdin)
		fclose(stream);
	if (*to.doc.problem)
		pass_on(&to, NULL);
	else
		documents_split(to.doc.file, text, fn, data);
	free(text);
}
