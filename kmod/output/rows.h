/* SPDX-License-Identifier: GPL-2.0 */
/* The rows that netlink and debugfs both serve. Making one reads the model: it
 * takes no RTNL, calls no driver and does not sleep.
 */
#ifndef ROCETEL_ROWS_H
#define ROCETEL_ROWS_H

#include "model/progress.h"
#include "model/view.h"
#include "output/message.h"

struct rocetel_notice;

/* Where a listing has got to. No lock or reference is kept between rows. */
struct rocetel_cursor {
	u64 id;
	u64 part;
	/* The rows that have counted towards the limit. */
	u64 rows;
	/* Who made the last @part QPs. It is compared, and never followed. */
	const void *maker;
};

/* What a reader may see, and what it asked for. 0 or empty is anything. */
struct rocetel_query {
	u32 own_netns;
	/* Outside the host's namespace: its cookie, which is never reused. */
	u64 confined_to;
	u32 netns;
	u32 port;
	/* Closed QPs and events outlive their port, so go by these. */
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
	u64 limit;
	u32 run_limit;
	/* Events that name a QP may be shown. */
	bool privileged;
	/* Of samples and events, on the monotonic clock. */
	u64 since;
	/* A search gives up when this many more rows have not matched. */
	u64 skips_left;
	struct rocetel_exposure_cache cache;
	/* The last QP that was found. */
	struct rocetel_qp_view qp;
};

/* Writes the first row from the cursor on, and moves the cursor past it.
 * Returns false, having written nothing, if there is none. Call under RCU.
 */
typedef bool rocetel_next_fn(struct rocetel_query *query,
			     struct rocetel_cursor *cursor,
			     struct rocetel_message *msg);

/* port_rows.c */
rocetel_next_fn rocetel_next_port, rocetel_next_prio, rocetel_next_flow,
	rocetel_next_set, rocetel_next_poller;

struct rocetel_port *rocetel_port_at(const struct rocetel_query *query,
				     struct rocetel_cursor *cursor);
/* This one sleeps. */
int rocetel_put_status(struct rocetel_message *msg);

/* qp_rows.c */
rocetel_next_fn rocetel_next_qp, rocetel_next_owner;

bool rocetel_find_qp(struct rocetel_query *query,
		     struct rocetel_cursor *cursor);

/* qp_fields.c */
void rocetel_put_owner(struct rocetel_message *msg,
		       const struct rocetel_owner *owner);
void rocetel_put_qp(struct rocetel_message *msg,
		    const struct rocetel_qp_view *view);
void rocetel_put_progress(struct rocetel_message *msg,
			  const struct rocetel_progress *progress);

/* watch_rows.c */
rocetel_next_fn rocetel_next_event;
/* This one sleeps, so is not called under RCU. */
rocetel_next_fn rocetel_next_sample;

u64 rocetel_recorded_since(const struct rocetel_query *query,
			   const struct rocetel_port *port);
void rocetel_put_pauses(struct rocetel_message *msg, struct rocetel_port *port,
			unsigned int prio, const struct rocetel_counters *wire);
void rocetel_put_event(struct rocetel_message *msg,
		       const struct rocetel_notice *notice);

static inline void rocetel_cursor_leave(struct rocetel_cursor *cursor)
{
	cursor->id++;
	cursor->part = 0;
}

static inline void rocetel_query_init(struct rocetel_query *query)
{
	memset(query, 0, sizeof(*query));
	query->prio = ROCETEL_NO_PRIO;
	query->lqpn = -1;
	query->limit = U64_MAX;
	query->skips_left = U64_MAX;
}

/* @port may be NULL: an RDMA port with no netdev counts as the host's. */
static inline bool rocetel_query_has_port(const struct rocetel_query *query,
					  const struct rocetel_port *port)
{
	u32 netns = port ? READ_ONCE(port->keys.netns) : init_net.ns.inum;

	return (!query->netns || query->netns == netns) &&
	       (!query->port || (port && query->port == port->keys.id));
}

/* For what has happened, on a port that may have gone since. */
static inline bool rocetel_query_had_port(const struct rocetel_query *query,
					  const struct rocetel_keys *keys)
{
	u32 netns = keys->netns ?: init_net.ns.inum;

	if ((query->netns && query->netns != netns) ||
	    (query->confined_to && query->confined_to != keys->net_cookie))
		return false;
	return (!query->ifindex && !query->netdev[0]) ||
	       (keys->id && (keys->id == query->port ||
			     keys->ifindex == query->ifindex ||
			     !strcasecmp(keys->netdev, query->netdev)));
}

/* Whether @link, such as mlx5_0/1, is the link or the device that was named. */
static inline bool rocetel_link_matches(const char *link, const char *name)
{
	size_t len = strlen(name);

	return !len || (!strncasecmp(link, name, len) &&
			(!link[len] || link[len] == '/'));
}

#endif
