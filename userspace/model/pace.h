/* SPDX-License-Identifier: GPL-2.0 */
/* A QP's rate and activity, from readings of its sequence numbers. */
#ifndef ROCETEL_PACE_H
#define ROCETEL_PACE_H

#include "model/row.h"

struct pace {
	/* The most packets that the QP can send or take in a second. */
	double ceiling;
	/* Its numbers are known to be live, even if they do not move. */
	bool live;
	size_t readings;
	struct values last;
	struct pace_count {
		int64_t packets;
		/* The time that they took, and by how much that may be out. */
		double seconds, blur;
		bool moved, running;
	} tx, rx;
	int64_t deepest_step_back;
	bool acked, retried, ever_clear;
};

void pace_start(struct pace *pace, const struct row *qp);
/* Readings that are this many seconds apart leave no doubt about wraps. */
double pace_longest_gap(const struct pace *pace);
/* Take in a reply to qp-query, during a watch of so many seconds. */
void pace_add(struct pace *pace, const struct row *reply, double watch);
/* Replace a QP's row with one that has the result, or else that of a row. */
void pace_finish(const struct pace *pace, struct row **qp);
void pace_copy(const struct row *from, struct row **qp);

static inline bool is_of_pace(unsigned int attr)
{
	return attr >= A(TX_PACKETS_PER_S) && attr <= A(RETRYING);
}

/* Bits a second, at the most: it takes every packet to be full. */
static inline double pace_bits(const struct row *qp, unsigned int attr)
{
	double bits = 8.0 * row_uint(qp, attr) * row_uint(qp, A(MTU));
	double link = qp->port ? row_uint(qp->port, A(SPEED_MBPS)) * 1e6 : 0;

	return link && !row_uint(qp->port, A(SOFT)) ? fmin(bits, link) : bits;
}

static inline bool pace_has_bits(const struct row *qp, unsigned int attr)
{
	return row_has(qp, attr) && row_has(qp, A(MTU));
}

#endif
