// SPDX-License-Identifier: GPL-2.0
#include "input/document.h"
#include "input/input.h"

#define LONGEST_SPAN	86400
/* How much longer to wait for a driver that has not been read again. */
#define WATCH_GRACE	5
#define INTERVAL_GRACE	1
#define GRACE_STEP	0.1

static struct snapshot file;

bool span_parse(struct span *span, struct args *args)
{
	if (arg_is(args, "for"))
		span->watch = arg_seconds(args, 0.1, 3600);
	else if (arg_is(args, "last"))
		span->last = arg_seconds(args, 1, LONGEST_SPAN);
	else
		return false;
	if (span->watch && span->last)
		die_usage("give \"for\" or \"last\", not both");
	return true;
}

int input_open(void)
{
	if (!options.file)
		return client_open();
	if (!file.time)
		snapshot_load(&file, options.file, options.host);
	home_netns = file.netns;
	return 0;
}

const char *input_explain(int err)
{
	if (!options.file)
		return client_explain(err);
	if (err == -EPERM)
		return "this needs a snapshot taken with CAP_NET_ADMIN";
	return "the snapshot has no such port: see \"port show\" on it";
}

void input_check(int err)
{
	if (err < 0)
		die("%s", input_explain(err));
}

static int is_there(const struct row *row, void *unused)
{
	return true;
}

bool input_is_shut_out(void)
{
	return !options.file && client_status(A(USAGE), A(USAGE_LINKS)) &&
	       client_status(0, A(CONFINED)) &&
	       !input_dump(PORTS, NULL, is_there, NULL);
}

static int dump_file(enum kind kind, const struct filter *filter, row_fn *fn,
		     void *data)
{
	struct filter named = filter_only(filter, FILTER_PORT);
	bool found = !(named.given & FILTER_DEV) || kind == CLOSED_QPS;
	int err = 0;

	if (kinds[kind].private && file.unprivileged)
		return -EPERM;
	if (kind == STATUS && !file.rows[STATUS].count)
		die("the file has only samples: read it with \"history\"");
	/* A file of samples has no ports. */
	for_each_row(row, &file.rows[file.rows[PORTS].count ? PORTS : SAMPLES])
		found |= filter_match(&named, row);
	for_each_row(row, &file.rows[kind]) {
		if (!err && fn && filter_match(filter, row))
			err = fn(row, data);
	}
	return found ? err : -ENODEV;
}

static int dump_described(const struct filter *filter, row_fn *fn, void *data)
{
	struct rows ports = {};
	struct row *whole;
	int err;

	err = client_dump(kinds[PORTS].cmd, filter, rows_add, &ports);
	for_each_row(port, &ports) {
		whole = host_describe(port);
		err = err ?: fn(whole, data);
		row_free(whole);
	}
	rows_free(&ports);
	return err;
}

int input_dump(enum kind kind, const struct filter *filter, row_fn *fn,
	       void *data)
{
	struct filter part = filter_only(filter, kinds[kind].filters);

	if (options.file)
		return dump_file(kind, &part, fn, data);
	if (kind == PORTS && fn && filter && filter->given & FILTER_HOST)
		return dump_described(&part, fn, data);
	if (kind == STATUS) {
		client_request(kinds[kind].cmd, NULL);
		return client_send(fn, data);
	}
	/* A module that keeps no events does not mark failed QPs either. */
	if (part.given & FILTER_FAILED && !client_status(0, A(RECORDED_SINCE)))
		return -EOPNOTSUPP;
	part.given |= kind == CLOSED_QPS ? FILTER_CLOSED : 0;
	return client_dump(kinds[kind].cmd, &part, fn, data);
}

/* A rate needs each poller's last sample, unless that is overdue. */
static double longest_age(const struct rows *pollers)
{
	double ms = 0;

	for_each_row(one, pollers)
		ms = fmax(ms, fmin(row_uint(one, A(AGE_MS)),
				   2.0 * row_uint(one, A(INTERVAL_MS))));
	return fmin(ms, LONGEST_SPAN * 1e3) + 1000;
}

static int read_kinds(struct snapshot *shot, unsigned int wanted,
		      struct filter *filter)
{
	enum kind kind;
	int err = 0;

	for (kind = 0; !err && kind < KINDS; kind++) {
		if (kind == SAMPLES)
			filter->last_ms += longest_age(&shot->rows[POLLERS]);
		if (wanted & BIT(kind))
			err = input_dump(kind, filter, rows_add,
					 &shot->rows[kind]);
		if (err == -EPERM && kinds[kind].private) {
			shot->unprivileged = true;
			err = 0;
		}
		/* Closed QPs outlive their port. */
		if (err == -ENODEV && wanted & BIT(CLOSED_QPS))
			err = 0;
	}
	snapshot_link(shot);
	return err;
}

int input_read(struct snapshot *shot, unsigned int wanted,
	       const struct filter *filter)
{
	struct filter ports = filter_only(filter, FILTER_PORT);
	struct filter rest = filter_only(filter, ~0U);
	bool bonds = rest.given & FILTER_BOND && ports.given;
	struct snapshot older = *shot;
	int err;

	*shot = file;
	memset(shot->rows, 0, sizeof(shot->rows));
	if (!options.file) {
		gethostname(shot->host, sizeof(shot->host) - 1);
		shot->netns = home_netns;
		shot->time = wall_time();
	}
	if (bonds)
		rest.given &= ~FILTER_PORT;
	err = bonds ? input_dump(PORTS, &ports, NULL, NULL) : 0;
	err = err ?: read_kinds(shot, wanted | BIT(PORTS), &rest);
	if (bonds)
		snapshot_keep_bonds(shot, &ports);
	input_keep_paces(shot, &older);
	if (options.file)
		snapshot_free(&older);
	else
		snapshot_follow(shot, &older);
	return err;
}

static int is_unread(const struct row *port, void *data)
{
	const struct row *before = snapshot_port(data, port);

	return before && !row_reread(port, before);
}

static void wait_for_readings(struct snapshot *shot,
			      const struct filter *filter, double grace)
{
	struct filter ports = filter_only(filter, FILTER_PORT);
	double end = monotonic_seconds() + grace;

	while (input_dump(PORTS, &ports, is_unread, shot) > 0 &&
	       monotonic_seconds() < end)
		sleep_until(monotonic_seconds() + GRACE_STEP);
}

void input_span(struct snapshot *shot, unsigned int wanted,
		const struct filter *filter, struct span span)
{
	bool watch = span.watch && !options.file;
	bool stored = file.since && !span.last;
	struct filter recent = filter_only(filter, ~0U);
	unsigned int past = BIT(SAMPLES) | BIT(EVENTS);
	int err;

	recent.given |= FILTER_LAST;
	recent.last_ms = 1e3 * (span.last ?: RECENT_SECONDS);
	if (watch && filter && filter->given & FILTER_HOST)
		input_ask(filter);
	if (!watch && wanted & (BIT(PORTS) | BIT(PRIORITIES)))
		wanted |= REWIND_KINDS;
	err = input_read(shot, watch ? wanted & ~past : wanted, &recent);
	for_each_row(port, &shot->rows[PORTS]) {
		if (!options.file && !row_has(port, A(READ)) &&
		    (row_has(port, A(HW)) || row_has(port, A(WIRE))))
			die("the loaded module is too old to give rates: reload it with \"modprobe -r rocetel; modprobe rocetel\"");
	}
	input_check(err);
	if (watch) {
		double end = monotonic_seconds() + span.watch;

		span.pacing.seconds = fmin(span.pacing.seconds, span.watch);
		if (span.pacing.seconds)
			free(input_pace(shot, span.pacing));
		sleep_until(end);
		if (filter && filter->given & FILTER_HOST)
			input_ask(filter);
		wait_for_readings(shot, filter, WATCH_GRACE);
		recent.last_ms = fmax(wall_time() / 1e6 - shot->time / 1e6, 0);
		input_check(input_read(shot, wanted, &recent));
	} else if (!stored && wanted & BIT(SAMPLES)) {
		snapshot_rewind(shot, span.last);
	}
}

void input_recall(struct snapshot *shot)
{
	struct filter recent = {
		.given = FILTER_LAST, .last_ms = RECENT_SECONDS * 1000,
	};

	if (!read_kinds(shot, BIT(SAMPLES), &recent) && !file.since)
		snapshot_rewind(shot, 0);
}

void input_present(struct snapshot *shot)
{
	if (!input_read(shot, PRESENT_KINDS, NULL))
		input_recall(shot);
}

bool input_next(struct snapshot *shot, unsigned int wanted,
		const struct filter *filter)
{
	static uint64_t round;
	static double due;

	if (options.file)
		return !round++;
	if ((options.count && round == options.count) || fflush(stdout))
		return false;
	/* After a stall, wait a whole interval rather than catch up. */
	due += options.interval;
	if (due < monotonic_seconds())
		due = monotonic_seconds() + options.interval;
	sleep_until(due);
	if (!round++) {
		wait_for_readings(shot, filter, INTERVAL_GRACE);
		due = monotonic_seconds();
	}
	input_check(input_read(shot, wanted, filter));
	return true;
}
