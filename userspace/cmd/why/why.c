// SPDX-License-Identifier: GPL-2.0
/* rocetel why: explain the errors in a log. */
#include "cmd/command.h"
#include "cmd/why/log.h"
#include "format/print.h"
#include "input/input.h"
#include "model/label.h"

#define MAX_CLUES	4096
#define STORIES_SHOWN	5

struct inquiry {
	struct clue *clues, stray;	/* the first that fits nothing here */
	struct match *matches;
	size_t count, match_count;
	uint64_t errors, left_out;
	struct snapshot shot;
};

static int by_keys(const void *left, const void *right)
{
	const struct clue *a = left, *b = right;

	return memcmp(&a->keys, &b->keys, sizeof(a->keys)) ?:
	       descending(a->line, b->line);
}

/* Of an error that repeats, the last is kept. */
static void drop_repeats(struct inquiry *inquiry)
{
	struct clue *clues = inquiry->clues;

	sort_array(clues, inquiry->count, by_keys);
	keep_if(clue, clues, inquiry->count,
		!clue_at || memcmp(&clue.keys, &clues[clue_at - 1].keys,
				   sizeof(clue.keys)));
}

/* A line that tells why says more than the flushes that follow it. */
static int by_time(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return descending(b->time, a->time) ?:
	       descending((uintptr_t)b->row, (uintptr_t)a->row) ?:
	       a->from_peer - b->from_peer ?:
	       !a->clue->keys.failure - !b->clue->keys.failure ?:
	       descending(b->clue->line, a->clue->line);
}

static void find_matches(struct inquiry *inquiry, unsigned int wanted)
{
	struct match *matches = inquiry->matches;
	size_t count = 0;

	snapshot_free(&inquiry->shot);
	inquiry->shot = (struct snapshot){};
	input_check(input_read(&inquiry->shot, wanted | BIT(STATUS) | BIT(QPS) |
			       BIT(CLOSED_QPS) | BIT(EVENTS), NULL));
	for_each_ptr(clue, inquiry->clues, inquiry->count) {
		matches[count] = clue_match(clue, &inquiry->shot);
		if (matches[count].row)
			count++;
		else if (!inquiry->stray.line ||
			 clue->line < inquiry->stray.line)
			inquiry->stray = *clue;
	}
	sort_array(matches, count, by_time);
	keep_if(match, matches, count,
		!match_at || match.row != matches[match_at - 1].row);
	inquiry->match_count = count;
}

/* The module is asked last, as the job may be writing the log. But to bound the
 * memory, a long log loses what fits nothing as it goes.
 */
static void make_room(struct inquiry *inquiry)
{
	struct clue *kept;

	drop_repeats(inquiry);
	if (inquiry->count <= MAX_CLUES / 2)
		return;
	find_matches(inquiry, 0);
	inquiry->count = fmin(inquiry->match_count, MAX_CLUES / 2);
	inquiry->left_out += inquiry->match_count - inquiry->count;
	kept = zeroed(MAX_CLUES, sizeof(*kept));
	for_each(match, inquiry->matches, inquiry->count)
		kept[match_at] = *match.clue;
	free(inquiry->clues);
	inquiry->clues = kept;
}

static void take_clue(const struct clue *clue, void *data)
{
	struct inquiry *inquiry = data;

	if (inquiry->count == MAX_CLUES)
		make_room(inquiry);
	inquiry->clues[inquiry->count++] = *clue;
	inquiry->errors++;
}

static void say_keys(struct finding *finding, const struct clue_keys *keys)
{
	char buffer[TEXT_MAX];

	if (keys->lqpn)
		say(finding, " %u", keys->lqpn);
	if (*keys->link)
		say(finding, " on %s", keys->link);
	if (*keys->owner)
		say(finding, " of %s", keys->owner);
	if (keys->pid)
		say(finding, " of process %u on %s", keys->pid, keys->host);
	if (address_text(&keys->src, buffer))
		say(finding, " from %s", buffer);
	if (address_text(&keys->dst, buffer) ||
	    address_text(&keys->peer, buffer))
		say(finding, " to %s", buffer);
}

static void report_no_match(const struct inquiry *inquiry, uint64_t lines,
			    struct findings *findings)
{
	const struct snapshot *shot = &inquiry->shot;
	uint64_t since = snapshot_whole_since(shot, NULL);
	const struct row *last = NULL;
	struct finding *finding;
	char buffer[TEXT_MAX];

	finding = finding_add(findings, "no-match", SEVERITY_INFO);
	finding_figure(finding, "lines", lines);
	finding_figure(finding, "errors", inquiry->errors);
	finding_figure(finding, "seconds", round((shot->time - since) / 1e9));
	if (inquiry->errors) {
		say(finding, "No error fits a failure on %s. The first, in line %ju, is about a %s",
		    shot->host, (uintmax_t)inquiry->stray.line,
		    inquiry->stray.keys.connecting ? "connection" : "QP");
		say_keys(finding, &inquiry->stray.keys);
	} else {
		say(finding, "No line is an RDMA error of " LOG_DIALECTS);
	}
	say(finding, ". The record covers %s",
	    text_span(since, shot->time, buffer));
	for_each_row(event, &shot->rows[EVENTS])
		last = failure_time(event) ? event : last;
	say(finding, last ? ". Its last failure, at %s: " : ", with no failure",
	    text_span(last ? failure_time(last) : 0, 0, buffer));
	if (last)
		say_qp(&finding->summary, last);
	say(finding, ".");
	advise(finding, inquiry->errors ?
	       "Run this on the host that wrote the line." :
	       "NCCL writes its errors only with NCCL_DEBUG=WARN.");
	advise(finding, " See also \"rocetel events\" and \"rocetel doctor last 1h\".");
}

static void print_text(const struct inquiry *inquiry, struct findings findings,
		       int status)
{
	const struct snapshot *shot = &inquiry->shot;
	size_t count = inquiry->match_count;
	char buffer[TEXT_MAX];

	printf("%s: %zu failure%s for %ju error%s in the log; record from %s\n",
	       status_words[status], count, plural(count),
	       (uintmax_t)inquiry->errors, plural(inquiry->errors),
	       text_span(snapshot_whole_since(shot, NULL), 0, buffer));
	findings.count = fmin(findings.count, STORIES_SHOWN);
	findings_print(&findings);
	if (count > STORIES_SHOWN)
		printf("\nThese came first. -j gives the other %zu too.\n",
		       count - STORIES_SHOWN);
}

static const char *parse(struct args *args)
{
	const char *file = args_left(args) ? *args->next++ : "-";

	args_end(args);
	if (!strcmp(file, "-") && options.file && !strcmp(options.file, "-"))
		die_usage("the log and the snapshot cannot both be standard input: name a file for one");
	if (!strcmp(file, "-") && isatty(STDIN_FILENO))
		warning("paste the job's error lines, then press Ctrl-D");
	return file;
}

static int why(struct args *args)
{
	struct filter one = { .given = FILTER_LIMIT, .limit = 1 };
	struct inquiry inquiry = {};
	struct log log = { .fn = take_clue, .data = &inquiry };
	struct findings findings = {};
	const char *file;
	int status;

	usage_status = STATUS_UNKNOWN;
	failure_status = STATUS_UNKNOWN;
	file = parse(args);
	/* Want of privilege should show before a long log is read. */
	input_check(input_open() ?: input_dump(QPS, &one, NULL, NULL));
	inquiry.clues = zeroed(MAX_CLUES, sizeof(*inquiry.clues));
	inquiry.matches = zeroed(MAX_CLUES, sizeof(*inquiry.matches));
	log_read(&log, file);
	drop_repeats(&inquiry);
	find_matches(&inquiry, inquiry.count ? BIT(SAMPLES) : 0);

	for_each_ptr(match, inquiry.matches, inquiry.match_count)
		match_explain(match, &inquiry.shot, &findings);
	if (!inquiry.match_count)
		report_no_match(&inquiry, log.lines, &findings);
	status = findings_status(&findings, inquiry.errors);
	if (inquiry.left_out)
		warning("only the first %d failures are sure to be told",
			MAX_CLUES / 2);
	if (options.json)
		findings_json(&findings, NULL, NULL);
	else
		print_text(&inquiry, findings, status);
	findings_free(&findings);
	snapshot_free(&inquiry.shot);
	free(inquiry.clues);
	free(inquiry.matches);
	return status;
}

COMMAND(why, .object = "why", .run = why, .usage = "[FILE]",
	.summary = "Explain the RDMA errors in a job's log",
	.help = "  It knows " LOG_DIALECTS ".\n"
		"  Without FILE, or with -, it reads standard input.\n"
		"  Exit status: 0 no error, 2 a failure explained, 3 unknown.\n");
