// SPDX-License-Identifier: GPL-2.0
/* Write the model as JSON. input/load.c reads it back. */
#include "cmd/command.h"
#include "format/json.h"
#include "input/document.h"
#include "input/input.h"

/* A QP and its earlier reading take no more than this. */
#define ROW_BYTES 1600
#define PACING_SECONDS 2

static void put_row(const char *key, const struct row *row, bool span)
{
	if (!key && (!span || !row->before)) {
		json_row(row, NULL);
		return;
	}
	json_open_object(key);
	json_fields(row);
	if (row->before) {
		json_open_object("before");
		for (const unsigned int *nest = counter_nests; *nest; nest++)
			json_field(row->before, *nest);
		json_field(row->before, A(CARRIER_DOWNS));
		json_field(row->before, A(READ));
		json_close_object();
	}
	json_close_object();
}

/* Other events are few, and one from before the span may tell of a state in it.
 */
static bool is_long_past(const struct row *row, uint64_t since)
{
	return row_uint(row, A(EVENT)) == ROCETEL_EVENT_QP_CLOSED &&
	       row_uint(row, A(TIME)) < since;
}

static void put_kind(const struct snapshot *shot, enum kind kind)
{
	const struct rows *rows = &shot->rows[kind];

	if (kind == STATUS) {
		put_row(kinds[kind].key, rows->row[0], false);
		return;
	}
	/* A stored snapshot may be from a module that kept none. */
	if (kind == EVENTS &&
	    !row_has(shot->rows[STATUS].row[0], A(RECORDED_SINCE)))
		return;
	json_open_array(kinds[kind].key);
	for_each_row(row, rows) {
		if (!is_long_past(row, shot->since))
			put_row(NULL, row, shot->since);
	}
	json_close_array();
}

static int write_snapshot(struct args *args)
{
	struct filter filter = { .given = FILTER_BOND | FILTER_HOST };
	struct snapshot shot = {};
	struct span span = { .pacing.seconds = PACING_SECONDS };
	size_t rows = 0;

	while (span_parse(&span, args) ||
	       filter_parse(&filter, args, FILTER_PORT))
		;
	args_end(args);
	options.json = true;
	input_check(input_open());
	if (span.watch || span.last)
		input_span(&shot, ALL_KINDS, &filter, span);
	else
		input_check(input_read(&shot, ALL_KINDS, &filter));

	json_open_object(NULL);
	json_uint("format", SNAPSHOT_FORMAT);
	json_string("host", shot.host);
	json_time("time", shot.time);
	if (shot.since) {
		json_time("since", shot.since);
		json_bool("recorded", shot.recorded);
	}
	json_uint("netns", shot.netns);
	json_bool("privileged", !shot.unprivileged);
	for (enum kind kind = 0; kind < KINDS; kind++) {
		if (!kinds[kind].private || !shot.unprivileged)
			put_kind(&shot, kind);
		rows += shot.rows[kind].count;
	}
	json_close_object();
	if (rows > (DOCUMENT_MAX_MIB << 20) / ROW_BYTES)
		warning("-f reads at most %d MiB, which this may pass: take one snapshot for each port",
			DOCUMENT_MAX_MIB);
	snapshot_free(&shot);
	return 0;
}

COMMAND(snapshot, .object = "snapshot", .run = write_snapshot,
	.usage = FILTER_PORT_USAGE "\n" SPAN_USAGE,
	.summary = "Write all that is known as JSON, for \"rocetel -f\" to read",
	.help = "  for         watch for this long, so that everything has rates\n"
		"  last        take the rates of ports from the recorder\n");
