// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "format/print.h"
#include "format/view.h"
#include "input/input.h"

static void put_hints(const struct row *status, const struct rows *pollers)
{
	hints_for_module(status);
	for_each_row(poller, pollers)
		hints_for_poller(poller);
}

static void put_json(const struct row *status, const struct rows *pollers)
{
	json_open_object(NULL);
	json_fields(status);
	json_rows("pollers", pollers);
	json_open_array("hints");
	put_hints(status, pollers);
	json_close_array();
	json_close_object();
}

static void print_cost(const struct row *status, uint64_t now)
{
	double loaded_us = now / 1e3 - row_uint(status, A(EPOCH)) / 1e3;
	uint64_t poll_us, rtnl_us;

	if (loaded_us > 0 &&
	    row_value(status, A(USAGE), A(USAGE_POLL_US), &poll_us) &&
	    row_value(status, A(USAGE), A(USAGE_RTNL_US), &rtnl_us))
		printf("  cost:  %.3f%% of a core and %.3f%% of RTNL since the load\n",
		       100 * poll_us / loaded_us, 100 * rtnl_us / loaded_us);
}

static void print_unmapped(const struct row *poller)
{
	char buffer[TEXT_MAX];

	if (!row_has(poller, A(UNMAPPED)))
		return;
	printf("%s: no table maps", row_port_text(poller, buffer) ?: "-");
	for_each_attr(attr, attrs_of(poller->attrs, poller->len)) {
		if (attr_id(attr) == A(UNMAPPED))
			printf(" %s", text_printable(attr_data(attr), buffer));
	}
	putchar('\n');
}

static void put_text(const struct snapshot *shot)
{
	const struct row *status = shot->rows[STATUS].row[0];
	const struct rows *pollers = &shot->rows[POLLERS];
	struct table table = {};

	details_row(status);
	print_cost(status, shot->time);
	putchar('\n');
	for_each_row(poller, pollers)
		view_labels(&table, views[POLLERS].labels, poller);
	table_print(&table);
	if (!pollers->count)
		puts(views[PORTS].none);
	for_each_row(poller, pollers)
		print_unmapped(poller);
	put_hints(status, pollers);
}

static int show_status(struct args *args)
{
	struct snapshot shot = {};
	struct filter filter = {};

	while (filter_parse(&filter, args, FILTER_PORT))
		;
	args_end(args);
	input_check(input_open() ?:
		    input_read(&shot, BIT(STATUS) | BIT(POLLERS), &filter));
	if (options.json)
		put_json(shot.rows[STATUS].row[0], &shot.rows[POLLERS]);
	else
		put_text(&shot);
	snapshot_free(&shot);
	return 0;
}

COMMAND(status, .object = "status", .run = show_status,
	.usage = FILTER_PORT_USAGE,
	.summary = "Sources in use, limits, own losses, errors and cost");
