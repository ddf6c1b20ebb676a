// SPDX-License-Identifier: GPL-2.0
#include "model/snapshot.h"

#define GET(object)	ROCETEL_CMD_##object##_GET
#define OF_QPS \
	(FILTER_QP | FILTER_CONGESTED | FILTER_FAILED | FILTER_LIMIT)

const struct kind_spec kinds[KINDS] = {
	[POLLERS] = { "pollers", GET(POLLER), FILTER_PORT, false },
	[STATUS] = { "status", GET(STATUS), 0, false },
	[PORTS] = { "ports", GET(PORT), FILTER_PORT, false },
	[PRIORITIES] = { "prios", GET(PRIO), FILTER_PORT | FILTER_PRIO, false },
	[SAMPLES] = { "samples", GET(SAMPLE), FILTER_PORT | FILTER_LAST,
		      false },
	[SETS] = { "counter_sets", GET(COUNTER_SET), FILTER_PORT, true },
	[QPS] = { "qps", GET(QP), OF_QPS, true },
	[CLOSED_QPS] = { "closed_qps", GET(QP), OF_QPS, true },
	[FLOWS] = { "flows", GET(FLOW), FILTER_PORT, true },
	[OWNERS] = { "owners", GET(OWNER), 0, true },
	[EVENTS] = { "events", GET(EVENT), FILTER_PORT, false },
};

void snapshot_free(struct snapshot *shot)
{
	for (enum kind kind = 0; kind < KINDS; kind++)
		rows_free(&shot->rows[kind]);
}

const struct row *snapshot_port(const struct snapshot *shot,
				const struct row *row)
{
	for_each_row(port, &shot->rows[PORTS]) {
		if (row_uint(port, A(PORT_ID)) == row_uint(row, A(PORT_ID)))
			return port;
	}
	return NULL;
}

void snapshot_link(struct snapshot *shot)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		for_each_row(row, &shot->rows[kind])
			row->port = snapshot_port(shot, row);
	}
}

/* Whether the old row is the newest to differ from the row in some time. */
static bool is_needed(const struct row *row, const struct row *newer,
		      const struct row *old)
{
	uint64_t now, later, then;

	for (unsigned int clock = 1; clock < A(READ_RDMA_COUNTERS); clock++) {
		if (row_value(row, A(READ), clock, &now) &&
		    row_value(newer, A(READ), clock, &later) && later == now &&
		    row_value(old, A(READ), clock, &then) && then != now)
			return true;
	}
	return false;
}

/* A driver may be read less often than its rows are, so keep the readings that
 * give each counter its last rate, and no others.
 */
static void follow(struct row *row, const struct row *old)
{
	struct row *last = row, copy;

	for (; old; old = old->before) {
		if (last != row && !is_needed(row, last, old))
			continue;
		copy = *old;
		copy.before = NULL;
		last->before = row_copy(&copy);
		last = last->before;
	}
}

/* The tap has counted a new QP or flow from 0. */
static void follow_birth(struct row *row, const struct snapshot *shot,
			 uint64_t since)
{
	struct nlmsghdr *zeros = row_begin();
	struct nlattr *nest;
	uint64_t now;

	if (row_uint(row, A(FIRST_SEEN)) < since ||
	    !row_value(row, A(READ), A(READ_WIRE_US), &now))
		return;
	nest = mnl_attr_nest_start(zeros, A(WIRE));
	for_each_attr(counter, attrs_in(row_attr(row, A(WIRE))))
		mnl_attr_put_u32(zeros, attr_id(counter), 0);
	mnl_attr_nest_end(zeros, nest);
	nest = mnl_attr_nest_start(zeros, A(READ));
	mnl_attr_put_u64(zeros, A(READ_WIRE_US),
			 now - (shot->time - since) / 1000);
	mnl_attr_nest_end(zeros, nest);
	row->before = row_end(zeros);
}

void snapshot_follow(struct snapshot *shot, struct snapshot *older)
{
	shot->since = older->time;
	for (enum kind kind = 0; kind < KINDS; kind++)
		rows_index(&older->rows[kind]);
	for (enum kind kind = 0; older->time && kind < KINDS; kind++) {
		for_each_row(row, &shot->rows[kind]) {
			if (!row_has(row, A(READ)))
				continue;
			follow(row, rows_find(&older->rows[kind], row));
			if (!row->before && kind == CLOSED_QPS)
				follow(row, rows_find(&older->rows[QPS], row));
			if (!row->before)
				follow_birth(row, shot, older->time);
		}
	}
	snapshot_free(older);
}

bool port_is_member(const struct row *port, const struct row *of,
		    unsigned int name)
{
	return row_has(port, A(MASTER)) && row_has(of, name) &&
	       row_same(port, of, A(NETNS)) &&
	       !strcmp(row_str(port, A(MASTER)), row_str(of, name));
}

bool rows_share_port(const struct row *a, const struct row *b)
{
	a = a->port ?: a;
	b = b->port ?: b;
	return row_same(a, b, A(PORT_ID)) || port_is_member(a, b, A(NETDEV)) ||
	       port_is_member(b, a, A(NETDEV)) ||
	       port_is_member(a, b, A(MASTER));
}

bool rows_share_path(const struct row *a, const struct row *b)
{
	return rows_share_port(a, b) &&
	       (!row_has(a, A(PRIO)) || !row_has(b, A(PRIO)) ||
		row_same(a, b, A(PRIO)));
}

uint64_t snapshot_whole_since(const struct snapshot *shot,
			      const struct row *port)
{
	uint64_t since = port ? shot->since : 0;

	for_each_row(status, &shot->rows[STATUS]) {
		uint64_t kept = row_uint(port ?: status, A(RECORDED_SINCE)) ?:
				row_uint(status, A(EPOCH));

		since = kept > since ? kept : since;
	}
	return since < shot->time ? since : shot->time;
}

static bool is_with(const struct rows *chosen, const struct row *port)
{
	for_each_row(other, chosen) {
		if (rows_share_port(port, other))
			return true;
	}
	return false;
}

static void keep_rows(struct rows *rows, const struct rows *chosen)
{
	struct rows kept = {};

	for_each_row(row, rows) {
		if (row->port && is_with(chosen, row->port))
			rows_push(&kept, row);
		else
			row_free(row);
	}
	free(rows->row);
	*rows = kept;
}

void snapshot_keep_bonds(struct snapshot *shot, const struct filter *ports)
{
	struct rows chosen = {};

	for_each_row(port, &shot->rows[PORTS]) {
		if (filter_match(ports, port))
			rows_add(port, &chosen);
	}
	for (enum kind kind = 0; kind < KINDS; kind++) {
		if (kind != PORTS && kinds[kind].filters)
			keep_rows(&shot->rows[kind], &chosen);
	}
	keep_rows(&shot->rows[PORTS], &chosen);
	rows_free(&chosen);
}
