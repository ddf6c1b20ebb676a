/* SPDX-License-Identifier: GPL-2.0 */
/* What only a tap can show: round trips, and traffic of no local QP. */
#ifndef ROCETEL_WIRE_H
#define ROCETEL_WIRE_H

#include <linux/in6.h>

#include "model/counters.h"

/* The counters of RoCE packets come first in the spec, and fit in one word. */
#define ROCETEL_WIRE_COUNTERS	(ROCETEL_NR_TAPPED + 1)
#define ROCETEL_LATENCY_BUCKETS	24

static_assert(CTR(TX_RETRANSMIT_BYTES) == ROCETEL_NR_TAPPED);

struct rocetel_latency {
	u64 samples;
	u64 sum_ns;
	u64 min_ns;
	u64 max_ns;
	u64 jitter_ns;
};

struct rocetel_histogram {
	u64 sum_ns;
	u64 buckets[ROCETEL_LATENCY_BUCKETS];
};

struct rocetel_flow_key {
	union {
		struct {
			struct in6_addr src;
			struct in6_addr dst;
			u64 sport : 16;
			u64 dqpn : 24;
			u64 port : 24;
		};
		u64 words[5];
	};
};

/* Of its latest packet. One word, so that it is stored without a lock. */
struct rocetel_flow_class {
	u32 vlan : 12;
	u32 tagged : 1;
	u32 dscp : 6;
	u32 prio : 3;
	u32 prio_source : 3;
};

struct rocetel_flow_view {
	u64 id;
	struct rocetel_flow_key key;
	struct rocetel_flow_class class;
	s8 ect;
	u64 first_seen;
	u32 idle_ms;
	struct rocetel_counters wire;
};

#endif
