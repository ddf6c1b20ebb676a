/* SPDX-License-Identifier: GPL-2.0 */
/* Which QPs suffer now, and a choice of them that leaves nobody out. */
#ifndef ROCETEL_SUFFERING_H
#define ROCETEL_SUFFERING_H

#include "model/ranking.h"
#include "model/snapshot.h"

/* The priorities that have QPs and signs of congestion. */
struct troubles {
	uint64_t time;
	struct trouble {
		uint64_t port_id, prio;
		double pauses, others;	/* the sums of their rates */
	} *all;
	size_t count;
};

/* From the rates of ports and priorities. The caller frees the array. */
struct troubles troubles_of(const struct snapshot *shot);
/* The rate of signs on a priority, or on a QP's that may be the QP's too. */
double trouble_level(const struct troubles *troubles, const struct row *row);

/* Start with the first two members. */
struct shares {
	const struct troubles *troubles;
	size_t wanted;
	struct share *all;
	size_t count;
};

/* A row_fn. It passes over a QP that has never suffered. */
int shares_offer(const struct row *qp, void *shares);
/* End, and move out the QPs. Those that suffer now come first, and ports and
 * then jobs take turns.
 */
void shares_take(struct shares *shares, struct rows *rows);

#endif
