// SPDX-License-Identifier: GPL-2.0
/* Choose samples, and pass them to one of the outputs. */
#include "cmd/command.h"
#include "cmd/history/history.h"
#include "format/print.h"

struct request {
	struct filter filter;
	const char *trace;
	uint64_t since;
	double last;
	double period, duration;	/* 0 unless recording */
	bool storm;

	struct snapshot shot;
	char covered[TEXT_MAX];		/* the span that all ports have */
	struct stretch *stretches;
	size_t count;
};

static void parse(struct request *request, struct args *args)
{
	bool recording = request->period;

	while (args_left(args)) {
		if (arg_is(args, "trace"))
			request->trace = arg_text(args);
		else if (recording && arg_is(args, "every"))
			request->period = arg_seconds(args, 0.001, 1);
		else if (recording && arg_is(args, "for"))
			request->duration = arg_seconds(args, 0.01, 60);
		else if (!recording && arg_is(args, "last"))
			request->last = arg_seconds(args, 0.01, 1e7);
		else if (!recording && arg_is(args, "storm"))
			request->storm = true;
		else if (!filter_parse(&request->filter, args,
				       FILTER_PORT | FILTER_PRIO))
			arg_unknown(args);
	}
}

static bool is_wanted(const struct request *request, const struct row *sample)
{
	if (request->filter.given & FILTER_PRIO &&
	    !row_is(sample, A(PRIO), request->filter.prio))
		return false;
	return sample_end(sample) >= request->since &&
	       (!request->storm || row_has(sample, A(STORM)));
}

static void stretch_add(struct stretch *stretch, struct row *sample)
{
	if (!stretch->samples.count || sample_start(sample) < stretch->start)
		stretch->start = sample_start(sample);
	if (sample_end(sample) > stretch->end)
		stretch->end = sample_end(sample);
	rows_push(&stretch->samples, sample);
}

/* In stored samples that name no reader, a gap in the numbers is a loss, which
 * must not be drawn as a quiet spell. So priorities are chosen only here.
 */
static bool continues(const struct request *request, const struct row *last,
		      const struct row *sample)
{
	return row_same(sample, last, A(PORT_ID)) &&
	       (!request->storm || is_same_storm(last, sample)) &&
	       (row_has(sample, A(READER)) ||
		row_uint(sample, A(SEQ)) == row_uint(last, A(SEQ)) + 1);
}

static uint64_t covered_since(const struct request *request,
			      const struct row *port)
{
	uint64_t whole = port ? row_uint(port, A(RECORDED_SINCE)) : 0;
	uint64_t asked = fmax(request->shot.since, request->since);

	return whole ? fmax(whole, asked) : 0;
}

static void split(struct request *request)
{
	struct stretch *open = NULL;
	const struct row *last = NULL;

	for_each_row(sample, &request->shot.rows[SAMPLES]) {
		if (open && !continues(request, last, sample))
			open = NULL;
		last = sample;
		if (!is_wanted(request, sample))
			continue;
		if (!open) {
			open = push(request->stretches, request->count);
			*open = (struct stretch){ .until = request->shot.time };
		}
		if (!request->storm)
			open->since = covered_since(request, sample->port);
		stretch_add(open, sample);
	}
}

static void print_json(const struct request *request)
{
	json_open_array(NULL);
	for_each_ptr(stretch, request->stretches, request->count) {
		for_each_row(sample, &stretch->samples)
			json_row(sample, NULL);
	}
	json_close_array();
}

static void draw_all(const struct request *request)
{
	bool storm = false, merged = false;

	chart_init();
	for_each(stretch, request->stretches, request->count) {
		if (stretch_at)
			putchar('\n');
		history_draw(&stretch);
		for_each_row(sample, &stretch.samples) {
			storm |= row_has(sample, A(STORM));
			merged |= row_has(sample, A(PEAKS));
		}
	}
	if (!request->count)
		puts(request->storm ? "No storm is on record." :
		     "No samples: no traffic, pause, mark or loss was seen.");
	else if (storm && !request->storm)
		puts("=== is kept around the worst storms: see \"rocetel history storm\".");
	if (merged)
		puts("~~~ is merged: a bar there shows the peak of a longer time.");
	if (!request->count && *request->covered)
		printf("This covers %s.\n", request->covered);
}

static void fetch(struct request *request)
{
	struct filter ports = filter_only(&request->filter, FILTER_PORT);
	struct snapshot *shot = &request->shot;
	uint64_t since = 0;

	ports.given |= request->last ? FILTER_LAST : 0;
	ports.last_ms = fmin(request->last * 1e3, INT32_MAX);
	if (request->period)
		history_record(&ports, request->period, request->duration,
			       &shot->rows[SAMPLES]);
	else
		input_check(input_open() ?:
			    input_read(shot, BIT(SAMPLES), &ports));
	if (request->last && request->last < shot->time / 1e9)
		request->since = shot->time - request->last * 1e9;
	for_each_row(port, &shot->rows[PORTS])
		since = fmax(since, covered_since(request, port));
	if (since)
		text_span(since, shot->time, request->covered);
	if (request->last && since > request->since + 1e6 &&
	    (options.json || request->trace))
		warning("the record covers only %s", request->covered);
}

static int run(struct request *request, struct args *args)
{
	parse(request, args);
	fetch(request);
	split(request);
	if (request->trace && strcmp(request->trace, "-") &&
	    !freopen(request->trace, "w", stdout)) {
		options.json = false;
		die("cannot write %s: %s", request->trace, strerror(errno));
	}
	if (request->trace)
		history_trace(request->stretches, request->count);
	else if (options.json)
		print_json(request);
	else
		draw_all(request);
	for_each_ptr(stretch, request->stretches, request->count)
		free(stretch->samples.row);
	free(request->stretches);
	snapshot_free(&request->shot);
	return 0;
}

static int show(struct args *args)
{
	return run(&(struct request){}, args);
}

static int record(struct args *args)
{
	return run(&(struct request){ .period = 0.01, .duration = 2 }, args);
}

COMMAND(history, .object = "history", .run = show,
	.usage = FILTER_PORT_USAGE " [prio N]\n"
		 "[last DURATION] [storm] [trace FILE]",
	.summary = "Draw the flight recorder's pauses, marks, CNPs and loss",
	.help = "  last        only this much of the past, as in 30, 500ms or 5m\n"
		"  storm       only the stretches around each port's worst storms\n"
		"  trace       write a trace for Perfetto instead; - is stdout\n");

COMMAND(history_record, .object = "history", .verb = "record", .run = record,
	.usage = FILTER_PORT_USAGE " [prio N]\n"
		 "[every PERIOD] [for DURATION] [trace FILE]",
	.summary = "Sample fast for a while, and draw that",
	.help = "  every       from 1ms to 1s; 10ms by default\n"
		"  for         at most 60; 2 by default\n");
