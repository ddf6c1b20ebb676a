/* SPDX-License-Identifier: GPL-2.0 */
/* Our record of each QP. It follows no pointer to whatever made the QP. */
#ifndef ROCETEL_QP_H
#define ROCETEL_QP_H

#include <net/ipv6.h>

#include "compat/compat.h"
#include "model/link.h"
#include "model/owner.h"

/* Which parts of struct rocetel_qp_info are known. */
#define QP_HAS_STATE	BIT(0)
#define QP_HAS_RQPN	BIT(1)
/* The peer, the traffic class and the GID index. */
#define QP_HAS_PATH	BIT(2)
/* The source address and the GID type. */
#define QP_HAS_GID	BIT(3)
#define QP_HAS_VLAN	BIT(4)
#define QP_HAS_SL	BIT(5)
#define QP_HAS_LABEL	BIT(6)
#define QP_HAS_SPORT	BIT(7)
#define QP_HAS_SET	BIT(8)
#define QP_HAS_PORT	BIT(9)
/* @first_seen is when it was made. */
#define QP_HAS_BIRTH	BIT(10)
#define QP_HAS_TIMEOUT	BIT(11)
/* The path is known but for its traffic class. */
#define QP_LACKS_CLASS	BIT(12)
#define QP_PATH_PARTS	(QP_HAS_PATH | QP_HAS_GID | QP_HAS_VLAN | QP_HAS_SL | \
			 QP_HAS_LABEL | QP_HAS_SPORT | QP_LACKS_CLASS)

/* Each source keys its QPs as it likes. */
enum rocetel_qp_source {
	/* By id in the RDMA core's resource tracker. */
	ROCETEL_QP_VERBS,
	/* By number. */
	ROCETEL_QP_DEVX,
};

/* Times are on the monotonic clock. */
struct rocetel_qp_info {
	u64 first_seen;
	u64 failed_at;
	struct in6_addr src;
	struct in6_addr dst;
	/* References are held on both. A kernel QP has no @process. */
	struct rocetel_owner *owner;
	struct rocetel_process *process;
	/* When its own counters last showed congestion. Set with no lock. */
	u64 congested_at;
	u32 lqpn;
	u32 rqpn;
	u32 flow_label;
	u32 set_id;
	u16 has;
	u16 gid_index;
	u16 vlan;
	u16 sport;
	/* 0 is unknown, for these two. */
	u16 mtu;
	u8 timeout;
	u8 type;
	u8 state;
	u8 gid_type;
	u8 tclass;
	u8 sl;
	u8 vlan_prio;
	u8 prio;
	u8 prio_source;
	u8 failure;
	/* Its failure is known only by ruling out every other QP. */
	u8 by_elimination : 1;
	u8 suspect : 1;
	u8 devx : 1;
	/* It is in no counter set, so its port counts none of its loss. */
	u8 uncounted : 1;
};

/* All under rocetel_qp_lock. The tap finds and reads it under RCU. */
struct rocetel_qp {
	struct hlist_node by_number;
	struct hlist_node by_peer;
	struct rocetel_link *link;
	/* Each is made at most once, and lives as long as the record. */
	struct rocetel_stream *stream;
	struct rocetel_counters *hw;
	u32 key;
	u32 walk;
	struct rocetel_qp_info info;

	struct rocetel_entry by_id;
	struct rocetel_entry by_device;
	struct rocetel_entry by_congestion;
	/* Its source's own object, only ever compared. */
	const void *cookie;
	/* Modifies seen, so that a query that raced with one is dropped. */
	u32 changes;
	u32 set_serial;

	u32 exposure_port;
	bool exposure_wire;
	u64 exposure_since;
	u64 exposure_base[ROCETEL_EXPOSURE_VALUES];

	/* When its program put it in the error state. */
	u64 disconnected_at;
	u8 source;
	/* Where it is counted in its link's @connected, or -1. */
	s8 slot;
	bool needs_query;
	/* Its source's guess, while its state is not known. */
	bool seems_connected;
	bool pathless : 1;
	bool in_nr_uncounted : 1;
	bool alone_in_set;
	struct rcu_head rcu;
};

/* Enough to find a QP and its record again after the lock was dropped. */
struct rocetel_qp_handle {
	u64 id;
	const void *cookie;
	u32 key;
	u32 changes;
	u8 source;
};

/* What a source knows of a QP when it first sees it. */
struct rocetel_qp_origin {
	enum rocetel_qp_source source;
	u32 key;
	const void *cookie;
	/* 0 if it has yet to choose. */
	u32 port;
	u32 lqpn;
	u8 type;
	bool newborn;
	bool seems_connected;
	/* One of these owns it. */
	struct task_struct *task;
	const char *consumer;
};

/* A modify or a query. Only what @info has is taken, and an MTU above 0. */
struct rocetel_qp_change {
	u32 port;
	bool queried;
	struct rocetel_qp_info info;
};

typedef bool rocetel_qp_visit(struct rocetel_qp *qp, void *arg);

/* qp.c */
extern struct rb_root rocetel_qps, rocetel_congested_qps;

int rocetel_qps_init(void);
void rocetel_qps_exit(void);
u64 rocetel_qp_last_id(void);
struct rocetel_qp *rocetel_qp_find(const struct rocetel_device *device,
				   enum rocetel_qp_source source, u32 key);
struct rocetel_qp *rocetel_qp_find_sender(const struct rocetel_link *link,
					  const struct in6_addr *dst, u32 dqpn);
struct rocetel_qp *rocetel_qp_open(struct rocetel_device *device,
				   const struct rocetel_qp_origin *origin);
void rocetel_qp_close(struct rocetel_qp *qp, enum rocetel_ending ending);
void rocetel_qp_rehash_peer(struct rocetel_qp *qp);
void rocetel_qp_set_congested(struct rocetel_qp *qp);
bool rocetel_qps_visit(struct rocetel_device *device, u64 *cursor,
		       rocetel_qp_visit *visit, void *arg);

/* path.c */
void rocetel_qp_change(struct rocetel_qp *qp,
		       const struct rocetel_qp_change *change);
void rocetel_qp_refuse(struct rocetel_qp *qp,
		       const struct rocetel_qp_change *change, int error);
void rocetel_qp_refresh(struct rocetel_qp *qp);
void rocetel_qp_join(struct rocetel_qp *qp, struct rocetel_link *link);
void rocetel_qp_leave(struct rocetel_qp *qp);

static inline bool rocetel_qp_is_reliable(const struct rocetel_qp_info *info)
{
	return info->type == ROCETEL_QP_TYPE_RC ||
	       info->type == ROCETEL_QP_TYPE_XRC_INI ||
	       info->type == ROCETEL_QP_TYPE_XRC_TGT;
}

/* Whether it is of a type that has one peer. */
static inline bool rocetel_qp_connects(const struct rocetel_qp_info *info)
{
	return rocetel_qp_is_reliable(info) || info->type == ROCETEL_QP_TYPE_UC;
}

/* To lose a race with the destruction of other types of hardware QP can mean
 * freed memory, as on mlx5's GSI.
 */
static inline bool rocetel_qp_may_query(const struct rocetel_qp *qp)
{
	if (qp->info.devx)
		return qp->info.type != ROCETEL_QP_TYPE_DCT;
	return ROCETEL_QUERY_IS_SAFE || rocetel_link_is_soft(qp->link) ||
	       qp->info.type == ROCETEL_QP_TYPE_RC ||
	       qp->info.type == ROCETEL_QP_TYPE_UC;
}

/* The kinds of counter that the tap has for it. */
static inline u32 rocetel_qp_wire_kinds(const struct rocetel_qp_info *info)
{
	return rocetel_qp_is_reliable(info) ? TRAIT(TAPPED) : UNSEQUENCED;
}

/* Whether the tap sees its packets. Those to its own device pass no hook. */
static inline bool rocetel_qp_is_tapped(const struct rocetel_qp *qp,
					const struct rocetel_port *port)
{
	return qp->stream && port && rocetel_port_tapped(port) &&
	       rcu_access_pointer(port->link) == qp->link &&
	       !(qp->info.has & QP_HAS_GID &&
		 ipv6_addr_equal(&qp->info.src, &qp->info.dst));
}

static inline void rocetel_qp_handle(const struct rocetel_qp *qp,
				     struct rocetel_qp_handle *handle)
{
	handle->id = qp->by_id.id;
	handle->cookie = qp->cookie;
	handle->key = qp->key;
	handle->changes = qp->changes;
	handle->source = qp->source;
}

static inline struct rocetel_qp *
rocetel_qp_from_handle(const struct rocetel_device *device,
		       const struct rocetel_qp_handle *handle)
{
	struct rocetel_qp *qp;

	qp = rocetel_qp_find(device, handle->source, handle->key);
	return qp && qp->by_id.id == handle->id ? qp : NULL;
}

#endif
