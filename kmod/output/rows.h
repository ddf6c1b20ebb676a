/* SPDX-License-Identifier: GPL-2.0 */
/* The rows that netlink and debugfs both serve. Making one copies snapshots: it
 * takes no RTNL, calls no driver and does not sleep.
 */
#ifndef ROCETEL_ROWS_H
#define ROCETEL_ROWS_H

#include "qp/view.h"
#include "wire/flow.h"
#include "wire/tap.h"

#define ROCETEL_UNKNOWN		U64_MAX

/* Where a listing has got to. No lock or reference is kept between rows. */
struct rocetel_cursor {
	u64 id;
	u64 part;
};

/* What a reader may see, and what it asked for. 0 or empty is anything. */
struct rocetel_query {
	u32 own_netns;
	/* Outside the host's namespace: its cookie, which is never reused. */
	u64 confined_to;
	u32 netns;
	u32 port;
	/* Closed QPs outlive their port, so they go by its name or index. */
	u32 ifindex;
	char netdev[IFNAMSIZ];
	char link[ROCETEL_LINK_NAME_LEN];
	unsigned int prio;
	s64 lqpn;
	pid_t pid;
	bool has_dst;
	struct in6_addr dst;
	bool closed;
	bool congested;
	/* A search gives up when this many more rows have not matched. */
	u64 patience;
	struct rocetel_exposure_cache cache;
};

struct rocetel_port_row {
	struct rocetel_keys keys;
	struct rocetel_config config;
	char driver[32];
	char bus[ETHTOOL_BUSINFO_LEN];
	char master[IFNAMSIZ];
	bool soft;
	u64 age_ms;
	u64 interval_ms;
	u32 qps;
	struct rocetel_counters hw;
	/* The part of @hw that is the link's, and has a time of its own. */
	unsigned long from_rdma;
	u64 rdma_read_at;
	struct rocetel_counters wire;
	struct rocetel_counters unattributed;
	struct rocetel_histogram latency;
};

struct rocetel_prio_row {
	struct rocetel_keys keys;
	unsigned int prio;
	s8 pfc;
	u64 age_ms;
	u32 qps;
	struct rocetel_counters hw;
	struct rocetel_counters wire;
	struct rocetel_counters derived;
	enum rocetel_source peak_source;
	u64 peak_ppm[ROCETEL_DIRECTIONS];
	u64 longest_us[ROCETEL_DIRECTIONS];
};

struct rocetel_flow_row {
	struct rocetel_keys keys;
	struct rocetel_flow_view flow;
};

struct rocetel_set_row {
	struct rocetel_keys keys;
	u32 id;
	u32 qps;
	unsigned int prio;
	u64 age_ms;
	struct rocetel_counters hw;
};

struct rocetel_poller_row {
	struct rocetel_keys keys;
	enum rocetel_reader reader;
	const char *table;
	bool xdp;
	u64 age_ms;
	struct rocetel_poll_stats stats;
	struct rocetel_unmapped unmapped;
};

struct rocetel_sample_row {
	struct rocetel_keys keys;
	u64 seq;
	bool kept;
	struct rocetel_sample sample;
};

union rocetel_row {
	struct rocetel_port_row port;
	struct rocetel_prio_row prio;
	struct rocetel_qp_view qp;
	struct rocetel_flow_row flow;
	struct rocetel_owner_view owner;
	struct rocetel_set_row set;
	struct rocetel_poller_row poller;
	struct rocetel_sample_row sample;
};

/* Fills in the first row from the cursor on, and moves the cursor past it. Call
 * under RCU, and use the row before leaving.
 */
typedef bool rocetel_next_fn(struct rocetel_query *query,
			     struct rocetel_cursor *cursor,
			     union rocetel_row *row);

/* port_rows.c */
rocetel_next_fn rocetel_next_port, rocetel_next_prio, rocetel_next_flow,
	rocetel_next_set, rocetel_next_poller, rocetel_next_sample;

/* qp_rows.c */
rocetel_next_fn rocetel_next_qp, rocetel_next_owner;

static inline void rocetel_query_init(struct rocetel_query *query)
{
	memset(query, 0, sizeof(*query));
	query->prio = ROCETEL_NO_PRIO;
	query->lqpn = -1;
	query->patience = U64_MAX;
}

/* @port may be NULL: an RDMA port with no netdev counts as the host's. */
static inline bool rocetel_query_has_port(const struct rocetel_query *query,
					  const struct rocetel_port *port)
{
	u32 netns = port ? READ_ONCE(port->keys.netns) : init_net.ns.inum;

	return (!query->netns || query->netns == netns) &&
	       (!query->port || (port && query->port == port->keys.id));
}

/* Whether @link, such as mlx5_0/1, is the link or the device that was named. */
static inline bool rocetel_link_matches(const char *link, const char *name)
{
	size_t len = strlen(name);

	return !len || (!strncasecmp(link, name, len) &&
			(!link[len] || link[len] == '/'));
}

#endif
