// SPDX-License-Identifier: GPL-2.0
#include "analysis/doctor/ports.h"

static void tally_row(struct tally *tally, const struct row *row)
{
	tally->row = row;
	for (unsigned int id = 1; id < COUNTERS; id++)
		tally->rise[id] = row_rise(row, BEST_SOURCE, id);
}

static struct port *port_of(struct port *port, const struct row *row)
{
	while (port->row && port->row != row->port)
		port++;
	return port->row ? port : NULL;
}

static void find_bond(struct port *ports, struct port *port)
{
	if (row_has(port->row, A(LINK)))
		port->rdma = port;
	for (struct port *other = ports; other->row; other++) {
		bool master = port_is_member(port->row, other->row, A(NETDEV));
		bool sibling = port_is_member(port->row, other->row, A(MASTER));

		other->has_members |= master;
		if (row_has(other->row, A(LINK)) &&
		    (master || (sibling && !port->rdma)))
			port->rdma = other;
	}
}

/* mlx5 counts RoCE traffic on each member, and the rest on the bond. */
static void sum_members(const struct port *ports, struct port *bond,
			unsigned int counter)
{
	struct rise *sum = &bond->all.rise[counter];
	uint64_t count;

	if (sum->nest)
		return;
	for (const struct port *member = ports; member->row; member++) {
		if (member == bond || member->rdma != bond ||
		    !knows(&member->all, counter))
			continue;
		count = sum->count;
		*sum = member->all.rise[counter];
		sum->count += count;
	}
}

static void add_qp(struct port *port, const struct row *qp)
{
	if (!port || row_uint(qp, A(TYPE)) == ROCETEL_QP_TYPE_GSI)
		return;
	*push(port->qps, port->qp_count) = qp;
	port->connected += row_has(qp, A(DST));
}

static void find_spares(struct port *ports)
{
	bool any = false;

	for (struct port *port = ports; port->row; port++) {
		port->used = port->qp_count || row_has(port->row, A(ADDRESS)) ||
			     row_has(port->row, A(MASTER)) ||
			     rise(&port->all, C(TX_PACKETS));
		any |= port->used;
	}
	/* The address is looked up only along with admin_up. */
	for (struct port *port = ports; any && port->row; port++)
		port->spare = port->rdma && !port->used &&
			      row_has(port->row, A(ADMIN_UP));
}

struct port *ports_of(const struct snapshot *shot)
{
	struct port *port, *ports;

	ports = zeroed(shot->rows[PORTS].count + 1, sizeof(*ports));
	for_each_row(row, &shot->rows[PORTS]) {
		ports[row_at].row = row;
		ports[row_at].stale = !row_reread(row, NULL);
		tally_row(&ports[row_at].all, row);
	}
	for_each_row(row, &shot->rows[PRIORITIES]) {
		port = port_of(ports, row);
		if (port)
			tally_row(&port->prio[row_uint(row, A(PRIO))], row);
	}
	for_each_row(row, &shot->rows[QPS])
		add_qp(port_of(ports, row), row);
	/* A job that failed meanwhile is among those affected. */
	for_each_row(row, &shot->rows[CLOSED_QPS]) {
		if (row_uint(row, A(CLOSED_AT)) >= shot->since)
			add_qp(port_of(ports, row), row);
	}
	for_each_row(row, &shot->rows[SAMPLES]) {
		port = port_of(ports, row);
		if (port && shot->recorded && sample_end(row) >= shot->since)
			rows_push(&port->samples, row);
	}
	for (port = ports; port->row; port++)
		find_bond(ports, port);
	for (port = ports; port->row; port++) {
		for (unsigned int id = C(RX_PACKETS); id <= C(TX_BYTES); id++)
			sum_members(ports, port, id);
		for (unsigned int id = 1; id < COUNTERS; id++)
			port->has_rises |= knows(&port->all, id);
	}
	find_spares(ports);
	return ports;
}

void ports_free(struct port *ports)
{
	for (struct port *port = ports; port->row; port++) {
		free(port->qps);
		free(port->samples.row);
	}
	free(ports);
}
