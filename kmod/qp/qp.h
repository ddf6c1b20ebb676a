/* SPDX-License-Identifier: GPL-2.0 */
/* Our record of each QP. It points to nothing in the RDMA core. */
#ifndef ROCETEL_QP_H
#define ROCETEL_QP_H

#include <net/ipv6.h>

#include "qp/device.h"
#include "qp/owner.h"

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

struct rocetel_qp_info {
	u64 first_seen;
	struct in6_addr src;
	struct in6_addr dst;
	/* References are held on both. A kernel QP has no @pid. */
	struct rocetel_owner *owner;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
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
};

/* All under rocetel_qp_lock. The tap finds and reads it under RCU. */
struct rocetel_qp {
	struct hlist_node by_number;
	struct hlist_node by_peer;
	struct rocetel_link *link;
	/* Each is made at most once, and lives as long as the record. */
	struct rocetel_stream *stream;
	struct rocetel_counters *hw;
	/* Its id in the resource tracker. */
	u32 key;
	u32 walk;
	struct rocetel_qp_info info;

	struct rocetel_entry by_id;
	struct rocetel_entry by_device;
	struct rocetel_entry by_congestion;
	/* The ib_qp's address, only ever compared. */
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
	/* Where it is counted in its link's @connected, or -1. */
	s8 slot;
	bool needs_query;
	/* Before a query: the core holds a source GID for it. */
	bool seems_connected;
	bool pathless;
	bool alone_in_set;
	bool failed;
	struct rcu_head rcu;
};

/* Enough to find a QP and its record again after the lock was dropped. */
struct rocetel_qp_handle {
	u64 id;
	const void *cookie;
	u32 key;
	u32 changes;
};

typedef bool rocetel_qp_visit(struct rocetel_qp *qp, void *arg);

/* table.c */
extern struct rb_root rocetel_qps, rocetel_congested_qps;

int rocetel_qps_init(void);
void rocetel_qps_exit(void);
u64 rocetel_qp_last_id(void);
struct rocetel_qp *rocetel_qp_find(const struct rocetel_device *device,
				   u32 key);
struct rocetel_qp *rocetel_qp_find_sender(const struct rocetel_link *link,
					  const struct in6_addr *dst, u32 dqpn);
struct rocetel_qp *rocetel_qp_open(struct rocetel_device *device,
				   struct ib_qp *ibqp, bool newborn);
void rocetel_qp_close(struct rocetel_qp *qp, enum rocetel_ending ending);
void rocetel_qp_rehash_peer(struct rocetel_qp *qp);
void rocetel_qp_set_congested(struct rocetel_qp *qp);
bool rocetel_qps_visit(struct rocetel_device *device, u64 *cursor,
		       rocetel_qp_visit *visit, void *arg);
void rocetel_qps_close_all(struct rocetel_device *device);

/* path.c */
struct rocetel_qp_change {
	const struct ib_qp_attr *attr;
	int mask;
	u32 port;
	bool queried;
	/* From the GID table. */
	u16 has;
	struct in6_addr src;
	u16 vlan;
	u8 vlan_prio;
	u8 gid_type;
};

void rocetel_qp_change_prepare(struct rocetel_qp_change *change,
			       struct ib_qp *ibqp);
void rocetel_qp_change(struct rocetel_qp *qp,
		       const struct rocetel_qp_change *change);
void rocetel_qp_refresh(struct rocetel_qp *qp);
void rocetel_qp_join(struct rocetel_qp *qp, struct rocetel_link *link);
void rocetel_qp_leave(struct rocetel_qp *qp);
unsigned long rocetel_link_claims(const struct rocetel_link *link);
unsigned long rocetel_port_claims(struct rocetel_port *port);
void rocetel_port_overrule(struct rocetel_port *port, unsigned long able,
			   unsigned long asked, unsigned int prio);

/* probes.c */
extern atomic_t rocetel_bindings;

void rocetel_probes_init(void);
void rocetel_probes_exit(void);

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

static inline unsigned long
rocetel_qp_wire_mask(const struct rocetel_qp_info *info)
{
	return rocetel_qp_is_reliable(info) ? ROCETEL_WIRE_MASK :
					      ROCETEL_WIRE_UNSEQUENCED_MASK;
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
}

static inline struct rocetel_qp *
rocetel_qp_from_handle(const struct rocetel_device *device,
		       const struct rocetel_qp_handle *handle)
{
	struct rocetel_qp *qp = rocetel_qp_find(device, handle->key);

	return qp && qp->by_id.id == handle->id ? qp : NULL;
}

#endif
