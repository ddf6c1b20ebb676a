/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware counter sets, whoever bound QPs to them. */
#ifndef ROCETEL_SETS_H
#define ROCETEL_SETS_H

#include <linux/hashtable.h>

#include "sources/verbs/verbs.h"

/* A link's sets, as its poller keeps them. */
struct rocetel_sets {
	DECLARE_HASHTABLE(by_cookie, 6);
	u32 round;
	int changes;
	bool stale;
	/* Increments of sets whose members share a priority. */
	struct rocetel_counters of_sets[ROCETEL_PRIOS];
};

int rocetel_sets_read(struct rocetel_link *link, struct rocetel_sets *sets,
		      u64 *port_values, unsigned int nr_values);
void rocetel_sets_free(struct rocetel_link *link);

#endif
