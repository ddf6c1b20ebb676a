/* SPDX-License-Identifier: GPL-2.0 */
/* The wire source: a port's packet hooks, and what they have counted. */
#ifndef ROCETEL_TAP_H
#define ROCETEL_TAP_H

#include <linux/netfilter.h>

#include "model/port.h"
#include "sources/tap/pause.h"
#include "sources/tap/stream.h"

struct rocetel_tap_stats {
	u64 prio[ROCETEL_PRIOS][ROCETEL_WIRE_COUNTERS];
	u64 truncated;
	u64 malformed;
	struct rocetel_histogram latency;
};

struct rocetel_tap {
	struct rocetel_port *port;
	struct rocetel_tap_stats __percpu *stats;
	/* Under RTNL: where the hooks are registered. */
	struct nf_hook_ops hooks[ROCETEL_DIRECTIONS];
	struct net *net;

	/* Guards the pauses. The last row is for link-level ones. */
	spinlock_t pause_lock;
	struct rocetel_pause pauses[ROCETEL_PRIOS + 1][ROCETEL_DIRECTIONS];
	u64 pfc_frames[ROCETEL_DIRECTIONS];
	u64 pfc_xoff_frames[ROCETEL_DIRECTIONS];
	/* A NIC keeps pause frames to itself, until one is seen. */
	bool sees_pauses;
	bool has_timed;
	bool has_seen_roce;

	/* Runs while a pause might become a storm. */
	struct delayed_work storm_work;

	/* Feeds the recorder. */
	struct rocetel_poller poller;
	u64 sampled_at;
	struct rocetel_counters last[ROCETEL_PRIOS];
};

/* hook.c */
unsigned int rocetel_tap_ingress(void *priv, struct sk_buff *skb,
				 const struct nf_hook_state *state);
unsigned int rocetel_tap_egress(void *priv, struct sk_buff *skb,
				const struct nf_hook_state *state);

/* tap.c */
void rocetel_tap_watch_storms(struct rocetel_tap *tap);

#endif
