/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware counter sets, whoever bound QPs to them. */
#ifndef ROCETEL_SETS_H
#define ROCETEL_SETS_H

#include <linux/hashtable.h>

#include "qp/qp.h"

/* What the QPs in a set have in common. */
struct rocetel_members {
	u32 count;
	u8 prio;
	/* One of them was a member at the last reading too. */
	bool overlap;
	bool joined;
	/* Held, or NULL if they differ. */
	struct rocetel_owner *owner;
	struct rocetel_qp_handle first;
};

struct rocetel_set {
	u32 id;
	struct rcu_head rcu;

	/* Under rocetel_qp_lock, for readers. */
	u32 nr_qps;
	u8 prio;
	struct rocetel_counters hw;

	/* The poller's own. The cookie is the rdma_counter's address. */
	const void *cookie;
	struct hlist_node by_cookie;
	u32 serial;
	u32 round;
	u32 refs;
	struct rocetel_members members;
	struct rocetel_members next;
	/* Its counts so far are its present members', or are not. */
	bool fresh;
	bool reshuffled;
	/* It was there at the first reading. */
	bool predates;
	struct rocetel_feed *feed;
	struct rocetel_meter meter;
};

/* A link's sets, as its poller keeps them. */
struct rocetel_sets {
	DECLARE_HASHTABLE(by_cookie, 6);
	u32 round;
	int bindings;
	bool stale;
	/* Increments of sets whose members share a priority. */
	struct rocetel_counters tracked[ROCETEL_PRIOS];
};

int rocetel_sets_read(struct rocetel_link *link, struct rocetel_sets *sets,
		      u64 *port_values, unsigned int nr_values);
void rocetel_sets_free(struct rocetel_link *link);

#endif
