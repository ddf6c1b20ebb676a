/* SPDX-License-Identifier: GPL-2.0 */
/* Credits a port's RDMA increments to the priority that carried its RoCE. */
#ifndef ROCETEL_ATTRIBUTION_H
#define ROCETEL_ATTRIBUTION_H

#include <linux/mutex.h>

#include "hw/meter.h"

struct rocetel_port;

/* What a NIC has carried lately, in packets of both directions. */
struct rocetel_traffic {
	u64 on_prio[ROCETEL_PRIOS];
	/* On the priorities that the NIC does not count apart. */
	u64 elsewhere;
	/* 0 is also unknown. */
	u64 roce;
	u64 cnps;
	u64 marks;
};

struct rocetel_attribution {
	/* When the port's own NIC last counted by priority, or 0. */
	u64 counted_at;

	/* Guards the rest. Nests outside rocetel_qp_lock. */
	struct mutex lock;
	/* Together they reach back far enough to hide skew between reads. */
	struct rocetel_traffic recent, earlier;
	u64 recent_since;
	u8 counted;
	u8 lossless;

	/* Increments that wait for the NIC's packet counters to catch up. */
	struct rocetel_counters pending;
	struct rocetel_counters tracked[ROCETEL_PRIOS];
	unsigned long claims;
	u64 pending_span;
	u64 waiting_since;
	/* What sets had counted that the port had not yet, when last read. */
	struct rocetel_counters ahead;
};

void rocetel_attribute(struct rocetel_port *port,
		       const struct rocetel_counters *delta, u64 span_ns,
		       const struct rocetel_counters *tracked,
		       unsigned long claims);
void rocetel_attribute_traffic(struct rocetel_port *nic,
			       const struct rocetel_meter *meters);

#endif
