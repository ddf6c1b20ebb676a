// SPDX-License-Identifier: GPL-2.0
/* Find a host's flows and their rates. */
#include "analysis/ecmp/ecmp.h"
#include "model/pace.h"

/* An elephant has this share of what its port's QPs send, and of the link. */
#define SHARE_OF_PORT	0.05
#define SHARE_OF_LINK	0.01
/* Soft-RoCE's speed has nothing to do with its link's. */
#define SOFT_ELEPHANT	64e3
/* Acknowledgements and read requests are shorter. */
#define DATA_PACKET	128

/* Whether it is connected through the network, by RoCEv2. */
static bool is_flow(const struct row *qp)
{
	unsigned int state = row_uint(qp, A(STATE));

	return qp_has_remote_peer(qp) &&
	       row_uint(qp, A(GID_TYPE)) != ROCETEL_GID_TYPE_ROCE_V1 &&
	       (state == ROCETEL_QP_STATE_RTR || state == ROCETEL_QP_STATE_RTS);
}

static bool is_bonded(const struct rows *ports, const struct row *port)
{
	for_each_row(other, ports) {
		if (port_is_member(other, port, A(NETDEV)))
			return true;
	}
	return row_has(port, A(MASTER));
}

static void size_up(struct survey *survey, const struct rows *ports,
		    const struct row *port)
{
	double least = row_uint(port, A(SPEED_MBPS)) * 1e6 * SHARE_OF_LINK;
	bool bonded = is_bonded(ports, port);
	double total = 0;

	if (!least || row_uint(port, A(SOFT)))
		least = SOFT_ELEPHANT;
	for_each(one, survey->flows, survey->flow_count) {
		if (row_same(one->qp, port, A(PORT_ID)))
			total += one->rate;
	}
	for_each(flow, survey->flows, survey->flow_count) {
		if (!row_same(flow->qp, port, A(PORT_ID)))
			continue;
		flow->bonded = bonded;
		flow->soft = row_uint(port, A(SOFT));
		if (flow->rate < least || flow->rate < SHARE_OF_PORT * total)
			flow->elephant = false;
	}
}

void survey_measure(struct survey *survey, const struct snapshot *shot)
{
	double bytes, packets;
	struct flow *flow;
	bool rated;

	survey->time = shot->time / 1000000000;
	for_each_row(row, &shot->rows[QPS]) {
		rated = row_rate(row, BEST_SOURCE, C(TX_BYTES), &bytes);
		row_rate(row, BEST_SOURCE, C(TX_PACKETS), &packets);
		/* A stalled QP has a path that is worth tracing. */
		if (!rated && pace_has_bits(row, A(TX_PACKETS_PER_S)) &&
		    row_uint(row, A(ACTIVITY)) != ROCETEL_ACTIVITY_STALLED) {
			rated = true;
			bytes = pace_bits(row, A(TX_PACKETS_PER_S)) / 8;
			packets = 0;
		}
		if (!is_flow(row) || (rated && !bytes))
			continue;
		flow = survey_add(survey, row, shot->host);
		flow->rated = rated;
		flow->rate = 8 * bytes;
		flow->elephant = bytes > DATA_PACKET * packets;
	}
	for_each_row(row, &shot->rows[PORTS])
		size_up(survey, &shot->rows[PORTS], row);
}
