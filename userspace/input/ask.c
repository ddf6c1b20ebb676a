// SPDX-License-Identifier: GPL-2.0
/* Have the module read its ports and their settings now, within its budget. */
#include "input/input.h"

#define PERIOD_MS	1000
#define DURATION_MS	100
#define PATIENCE	2
#define STEP		0.05

/* To ask would wake a driver that was set aside for being slow or failing. */
static bool may_ask(const struct rows *pollers, const struct row *port)
{
	for_each_row(poller, pollers) {
		if (row_same(poller, port, A(PORT_ID)) &&
		    row_uint(poller, A(POLL_STATE)) >
		    ROCETEL_POLL_STATE_STRETCHED)
			return false;
	}
	return true;
}

static int is_awaited(const struct row *port, void *asked)
{
	static const unsigned int clocks[] = {
		A(READ_HW_US), A(READ_RDMA_US), A(READ_SLOW_US),
	};
	const struct row *before = snapshot_port(asked, port);
	uint64_t now, then;

	for_each(clock, clocks, before ? ARRAY_SIZE(clocks) : 0) {
		if (row_value(before, A(READ), clock, &then) &&
		    row_value(port, A(READ), clock, &now) && now == then)
			return 1;
	}
	return 0;
}

void input_ask(const struct filter *filter)
{
	struct filter one, chosen = filter_only(filter, FILTER_PORT);
	double end = monotonic_seconds() + PATIENCE;
	struct rows ports = {}, pollers = {};
	struct snapshot asked = {};
	struct nlmsghdr *request;

	input_dump(POLLERS, &chosen, rows_add, &pollers);
	input_dump(PORTS, &chosen, rows_add, &ports);
	for_each_row(port, &ports) {
		if (!may_ask(&pollers, port))
			continue;
		one = filter_port_of(port);
		request = client_request(ROCETEL_CMD_PORT_SET, &one);
		mnl_attr_put_u32(request, A(SAMPLE_MS), PERIOD_MS);
		mnl_attr_put_u32(request, A(DURATION_MS), DURATION_MS);
		if (!client_send(NULL, NULL))
			rows_add(port, &asked.rows[PORTS]);
	}
	while (input_dump(PORTS, &chosen, is_awaited, &asked) > 0 &&
	       monotonic_seconds() < end)
		sleep_until(monotonic_seconds() + STEP);
	rows_free(&pollers);
	rows_free(&ports);
	snapshot_free(&asked);
}
