// SPDX-License-Identifier: GPL-2.0
#include "input/tree.h"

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

/* The prefix of srun is only the number of a task. */
const char *document_host(const struct document *doc)
{
	return doc->host && doc->host[strspn(doc->host, "0123456789")] ?
	       doc->host : NULL;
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
}

static size_t count_lines(const char *text, const char *end)
{
	size_t count = 0;

	for (; (text = memchr(text, '\n', end - text)); text++)
		count++;
	return count;
}

/* Pass on the object at text, and return its length, or 0 if it is damaged. */
static size_t parse(struct splitter *to, const char *text, const char *end,
		    size_t line)
{
	struct document *doc = &to->doc;
	struct tree tree;
	yajl_handle parser = tree_begin(&tree);
	yajl_status status = yajl_parse(parser, (void *)text, end - text);
	size_t len = yajl_get_bytes_consumed(parser);
	const char *prefix = doc->host;
	unsigned char *why;

	/* What is left of a damaged snapshot may still say whose it is. */
	for_each(member, tree.members, tree.root ? 0 : fmin(tree.count, 3)) {
		if (member.key && !strcmp(member.key, "host"))
			doc->host = YAJL_GET_STRING(member.value) ?: prefix;
	}
	if (status == yajl_status_ok) {
		document_fail(doc, "the JSON is cut short: gather it again");
	} else if (status == yajl_status_error) {
		why = yajl_get_error(parser, 0, NULL, 0);
		document_fail(doc, "line %zu is not valid JSON: %.*s",
			      line + count_lines(text, text + len),
			      (int)strcspn((char *)why, "\n"), why);
		yajl_free_error(parser, why);
	} else if (tree.depth > DOCUMENT_MAX_DEPTH) {
		document_fail(doc, "the JSON nests deeper than %d levels",
			      DOCUMENT_MAX_DEPTH);
	} else if (!tree.root) {
		document_fail(doc, "the JSON has over %d values",
			      DOCUMENT_MAX_VALUES);
	}
	yajl_free(parser);
	pass_on(to, tree.root);
	doc->host = prefix;
	tree_free(&tree);
	return tree.root ? len : 0;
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
	char *end = strchr(start, '\0'), *text = start, *counted = start;
	size_t len, line = 1;

	while (*(text += strspn(text, BETWEEN)) &&
	       to->problems < MAX_PROBLEMS) {
		line += count_lines(counted, text);
		counted = text;
		len = 0;
		if (*text == '{') {
			len = parse(to, text, end, line);
		} else {
			document_fail(&to->doc,
				      "line %zu, \"%.*s\", is not the output of \"rocetel -j\"",
				      line, (int)fmin(strcspn(text, "\n"), 99),
				      text);
			pass_on(to, NULL);
		}
		text = len ? text + len : find_next(start, text);
	}
}

/* pdsh puts "HOST: " before each line, and "srun -l" puts " TASK: ". */
static struct line split_prefix(char *line)
{
	char *host = line + strspn(line, " " BYTE_ORDER_MARK);
	size_t len;

	/* Its own complaints go on with the host that they are about. */
	if (!strncmp(host, "pdsh@", strlen("pdsh@")) && strchr(host, ' '))
		host = strchr(host, ' ') + 1;
	len = strcspn(host, " \t{[\"");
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

/* The start of the line on which the last snapshot begins, or of the text. */
static char *last_snapshot(char *text)
{
	char *last = text, *next = text;

	while ((next = strstr(next, "{\"format\":")))
		last = next++;
	while (last > text && last[-1] != '\n')
		last--;
	return last;
}

/* A fleet's snapshots may come in one stream, which is taken in parts. */
void documents_read(const char *file, document_fn *fn, void *data)
{
	FILE *stream = strcmp(file, "-") ? fopen(file, "r") : stdin;
	struct splitter to = { .doc.file = file, .fn = fn, .data = data };
	size_t len = 0, limit = DOCUMENT_MAX_MIB << 20;
	char *rest, *text = must(malloc(limit + 2));

	if (stream == stdin)
		to.doc.file = "standard input";
	for (;;) {
		if (stream)
			len += fread(text + len, 1, limit + 1 - len, stream);
		text[len] = '\0';
		rest = text;
		if (len > limit && strlen(text) == len)
			rest = last_snapshot(text);
		if (rest == text)
			break;
		rest[-1] = '\0';
		documents_split(to.doc.file, text, fn, data);
		len -= rest - text;
		memmove(text, rest, len);
	}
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
