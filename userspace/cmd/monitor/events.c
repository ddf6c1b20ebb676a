// SPDX-License-Identifier: GPL-2.0
/* Past events, as the monitor would have shown them. */
#include "cmd/command.h"
#include "cmd/monitor/monitor.h"
#include "format/print.h"
#include "input/input.h"

static void show_event(const struct snapshot *shot, const struct row *event,
		       const struct filter *filter)
{
	struct filter port = filter_only(filter, ~FILTER_OF_QPS);
	struct filter qps = filter_only(filter, FILTER_OF_QPS);
	uint64_t end = row_uint(event, A(TIME));
	uint64_t start = end - row_uint(event, A(LENGTH_MS)) * 1000000;
	struct row *first[EXPOSED];
	struct rows hit = { first, 0 };

	if (!row_has(event, A(QPS)) || shot->unprivileged) {
		if (filter_match(filter, event))
			event_print(event, NULL);
		return;
	}
	if (!filter_match(&port, event))
		return;
	for (enum kind kind = CLOSED_QPS; kind >= QPS; kind--) {
		for_each_row(qp, &shot->rows[kind]) {
			if (hit.count < EXPOSED &&
			    qp_was_exposed(qp, event, start, end) &&
			    filter_match(&qps, qp))
				first[hit.count++] = qp;
		}
	}
	if (hit.count || !(filter->given & FILTER_OF_QPS))
		event_print(event, &hit);
}

/* Events outlive their port, so the module cannot say if a name is wrong. */
static void check_request(const struct snapshot *shot,
			  const struct filter *filter, uint64_t wanted)
{
	struct filter port = filter_only(filter, FILTER_PORT);
	bool known = !(port.given & FILTER_DEV);

	for_each_row(event, &shot->rows[EVENTS])
		known |= filter_match(&port, event);
	if (!known)
		input_check(input_dump(PORTS, &port, NULL, NULL));
	if (!row_has(shot->rows[STATUS].row[0], A(RECORDED_SINCE)))
		die("the snapshot is from a module that kept no events");
	if (shot->unprivileged &&
	    (filter->given & FILTER_OF_QPS || !(wanted & ~EVENTS_OF_QPS)))
		input_check(-EPERM);
	if (shot->unprivileged && wanted & EVENTS_OF_QPS)
		warning(ONLY_PORT_EVENTS);
}

static int events(struct args *args)
{
	uint64_t since, whole, kind, wanted = 0;
	struct filter filter = {};
	struct snapshot shot = {};
	char buffer[TEXT_MAX];
	double last = 0;

	while (args_left(args)) {
		if (arg_is(args, "last"))
			last = arg_seconds(args, 0.01, 1e7);
		else if (!filter_parse(&filter, args, FILTER_QP))
			wanted |= parse_event(args);
	}
	wanted = wanted ?: UINT64_MAX;
	input_check(input_open() ?:
		    input_read(&shot, BIT(STATUS) | BIT(QPS) | BIT(CLOSED_QPS) |
			       BIT(EVENTS), NULL));
	check_request(&shot, &filter, wanted);
	since = last ? fmax(shot.time - last * 1e9, 0) : 0;
	whole = snapshot_whole_since(&shot, NULL);
	text_span(whole > since ? whole : since, shot.time, buffer);
	if (options.json && last && whole > since)
		warning("the record covers only %s", buffer);
	if (options.json)
		json_open_array(NULL);
	else
		printf("Events from %s%s:\n", buffer,
		       whole > since ? ", the whole record" : "");
	for_each_row(event, &shot.rows[EVENTS]) {
		kind = row_uint(event, A(EVENT));
		if (row_uint(event, A(TIME)) >= since &&
		    wanted & BIT(kind < 64 ? kind : 0))
			show_event(&shot, event, &filter);
	}
	if (options.json)
		json_close_array();
	snapshot_free(&shot);
	return 0;
}

COMMAND(events, .object = "events", .run = events,
	.usage = "[EVENT...] [last DURATION]\n" FILTER_QP_USAGE,
	.summary = "Print past storms, failed QPs and other events",
	.help = EVENT_HELP);
