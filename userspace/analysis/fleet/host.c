// SPDX-License-Identifier: GPL-2.0
/* Reduce a snapshot to what the fleet's rules need. */
#include "analysis/doctor/rules.h"
#include "analysis/fleet/fleet.h"

/* Of what doctor calls loss, at least one side has this share. */
#define NOTABLE_SIGNS (1 / 3e6)

static const unsigned int signs[SIDES][2] = {
	[OUT] = { C(RX_SEQ_NAKS), C(ACK_TIMEOUTS) },
	[IN] = { C(RX_OUT_OF_SEQUENCE), C(TX_SEQ_NAKS) },
};

static enum loss own_loss(const struct row *qp, enum side side)
{
	struct rise first = row_rise(qp, BEST_SOURCE, signs[side][0]);

	/* QPs that share a counter set have no counters of their own. */
	if (!first.nest)
		return LOSS_UNKNOWN;
	return first.count || row_rise(qp, BEST_SOURCE, signs[side][1]).count ?
	       LOSS_SEEN : LOSS_NONE;
}

static double rate_of(const struct row *qp)
{
	double rate;

	if (row_rate(qp, BEST_SOURCE, C(TX_PACKETS), &rate))
		return rate;
	return row_has(qp, A(TX_PACKETS_PER_S)) ?
	       (double)row_uint(qp, A(TX_PACKETS_PER_S)) : -1;
}

static int term_of(const struct row *qp, unsigned int key)
{
	return row_has(qp, key) ? (int)row_uint(qp, key) : -1;
}

static void add_strand(struct node *node, const struct row *qp)
{
	struct strand strand = {
		.end[OUT] = node,
		.src = row_address(qp, A(SRC)),
		.dst = row_address(qp, A(DST)),
		.lqpn = row_uint(qp, A(LQPN)),
		.rqpn = row_uint(qp, A(RQPN)),
		.term = { term_of(qp, A(MTU)), term_of(qp, A(DSCP)) },
		.peer_term = { -1, -1 },
		.own = { own_loss(qp, OUT), own_loss(qp, IN) },
		.rate = rate_of(qp),
	};

	if (!row_has(node->row, A(ADDRESS)))
		node->address = strand.src;
	node->fastest = fmax(node->fastest, strand.rate);
	*push(node->host->strands, node->host->strand_count) = strand;
}

static void fill_node(struct node *node, const struct port *port)
{
	double speed = row_uint(port->row, A(SPEED_MBPS)) * 1e6;
	const struct tally *all = &port->all;

	node->row = port->row;
	node->address = row_address(port->row, A(ADDRESS));
	node->comparable = is_comparable(port);
	node->corrected = speed && knows(all, C(FEC_CORRECTIONS)) ?
		per_second(all, C(FEC_CORRECTIONS)) / speed : -1;
	node->naks = rise(all, C(RX_SEQ_NAKS));
	for (enum side side = 0; side < SIDES; side++) {
		node->side[side].signs = fmax(rise(all, signs[side][0]),
					      rise(all, signs[side][1]));
		node->side[side].open = node->side[side].signs >=
					NOTABLE_SIGNS * roce_packets(port);
		node->side[side].known = knows(all, signs[side][0]) &&
					 !row_has(port->row, A(UNCOUNTED_QPS));
	}
	node->side[OUT].busy = packets_of(all, C(TX_PACKETS), C(TX_BYTES)) >=
			       ENOUGH_PACKETS;
	node->side[IN].busy = packets_of(all, C(RX_PACKETS), C(RX_BYTES)) >=
			      ENOUGH_PACKETS;
	for_each(qp, port->qps, port->qp_count)
		if (qp_has_remote_peer(qp))
			add_strand(node, qp);
}

static const struct row *keep(struct host *host, const struct row *row)
{
	struct row alone = *row;

	alone.before = NULL;
	rows_add(&alone, &host->kept);
	return host->kept.row[host->kept.count - 1];
}

/* Of doctor's notes, a fleet needs only that a port could not be judged. */
static void keep_findings(struct host *host, struct findings *all)
{
	struct findings notes = {};

	for_each(finding, all->all, all->count) {
		if (!finding->severity &&
		    strcmp(finding->id, "stale-counters")) {
			*push(notes.all, notes.count) = finding;
			continue;
		}
		*push(host->findings.all, host->findings.count) = finding;
		for_each_ptr(job, finding->jobs, finding->job_count)
			job->qp = keep(host, job->qp);
		for_each_ptr(node, host->nodes, host->ports.count) {
			if (node->row == finding->port)
				blame_node(finding, node);
		}
	}
	findings_free(&notes);
	free(all->all);
}

void fleet_add(struct fleet *fleet, struct snapshot *shot)
{
	struct host *host = zeroed(1, sizeof(*host));
	struct findings findings = {};
	struct port *port, *ports;
	struct node *node;

	if (!shot->since)
		snapshot_rewind(shot, 0);
	ports = ports_of(shot);
	host->name = must(strdup(shot->host));
	host->unprivileged = shot->unprivileged;
	host->time = shot->time;
	host->ports = shot->rows[PORTS];
	host->nodes = zeroed(host->ports.count, sizeof(*host->nodes));
	for (port = ports, node = host->nodes; port->row; port++, node++) {
		node->host = host;
		node->rdma = &host->nodes[(port->rdma ?: port) - ports];
		fill_node(node, port);
		apply_rules(shot, ports, port, &findings);
		host->judged |= !port->stale && port->has_rises;
		host->stale |= port->stale;
	}
	explain(&findings);
	keep_findings(host, &findings);
	ports_free(ports);
	shot->rows[PORTS] = (struct rows){};
	*push(fleet->hosts, fleet->host_count) = host;
}

void host_free(struct host *host)
{
	for_each_ptr(node, host->nodes, host->ports.count)
		free(node->findings.all);
	findings_free(&host->findings);
	rows_free(&host->ports);
	rows_free(&host->kept);
	free(host->strands);
	free(host->nodes);
	free(host->name);
	free(host);
}
