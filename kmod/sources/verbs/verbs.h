/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs source: the RDMA core's devices, their QPs and their counters. */
#ifndef ROCETEL_VERBS_H
#define ROCETEL_VERBS_H

#include "compat/internals.h"
#include "model/qp.h"
#include "vendors/vendor.h"

#define ROCETEL_QUERY_BATCH_MS	50

enum rocetel_inventory_job {
	/* Make the records agree with the resource tracker. */
	ROCETEL_INVENTORY_WALK,
	/* Ask each connected QP whether it has failed. */
	ROCETEL_INVENTORY_FAILURES,
};

/* The work on a device's QPs that may sleep. */
struct rocetel_inventory {
	struct delayed_work work;
	unsigned long asked;
	/* Only the work touches these. */
	u64 query_cursor;
	u64 last_walk_ns;
	unsigned long next_batch;
	bool walked;
	bool requery;
	bool querying;
	bool checking;
	/* The check could not ask a QP whose failure the port would count. */
	bool partial;
	/* Read and written without a lock. */
	u64 next_walk_at;
	u64 checked_at;
	u64 walk_ns;
	int missed;
	bool timeouts;
};

struct rocetel_verbs {
	struct rocetel_device device;
	/* Not to be used once the device is gone. */
	struct ib_device *ibdev;
	const struct rocetel_rdma_vendor *vendor;
	struct rocetel_inventory inventory;
	/* Under rocetel_qp_lock. */
	struct hlist_node node;
	struct rcu_head rcu;
	struct rocetel_link links[];
};

static inline struct rocetel_verbs *to_verbs(struct rocetel_device *device)
{
	return container_of(device, struct rocetel_verbs, device);
}

static inline struct ib_device *ibdev_of(const struct rocetel_link *link)
{
	return to_verbs(link->device)->ibdev;
}

static inline const struct rocetel_rdma_vendor *
vendor_of(const struct rocetel_link *link)
{
	return to_verbs(link->device)->vendor;
}

static inline struct rocetel_qp *
rocetel_verbs_qp(const struct rocetel_verbs *verbs, u32 id)
{
	return rocetel_qp_find(&verbs->device, ROCETEL_QP_VERBS, id);
}

/* 0 is unknown. */
static inline u32 rocetel_link_highest_mbps(const struct rocetel_link *link)
{
	struct rocetel_port *port;
	u32 mbps;

	rcu_read_lock();
	port = rocetel_link_port(link);
	mbps = port ? READ_ONCE(port->highest_mbps) : 0;
	rcu_read_unlock();
	return mbps;
}

/* device.c */
struct rocetel_verbs *rocetel_verbs_find(const struct ib_device *ibdev);

/* follow.c */
struct rocetel_qp *rocetel_verbs_open(struct rocetel_verbs *verbs,
				      struct ib_qp *ibqp, bool newborn);
void rocetel_verbs_take_gid(struct rocetel_qp_info *info,
			    struct ib_device *ibdev, u32 port);
void rocetel_verbs_change(struct rocetel_qp_change *change, struct ib_qp *ibqp,
			  const struct ib_qp_attr *attr, int mask);
void rocetel_follow_init(void);
void rocetel_follow_exit(void);

/* inventory.c */
void rocetel_inventory_init(struct rocetel_verbs *verbs);
void rocetel_inventory_ask(struct rocetel_verbs *verbs,
			   enum rocetel_inventory_job job);
void rocetel_inventory_retry(struct rocetel_verbs *verbs);
void rocetel_inventory_suspect(struct rocetel_link *link,
			       const struct rocetel_counters *delta, u64 since);
void rocetel_inventory_tick(bool missed);

/* walk.c */
void rocetel_walk_qps(struct rocetel_verbs *verbs);

/* query.c */
bool rocetel_may_query(struct rocetel_verbs *verbs, bool asked);
int rocetel_query_progress(struct rocetel_device *device,
			   const struct rocetel_qp_handle *handle,
			   struct rocetel_progress *progress);
unsigned long rocetel_query_batch(struct rocetel_verbs *verbs);

/* poll.c */
int rocetel_rdma_read(struct rocetel_poller *poller);
void rocetel_rdma_free(struct rocetel_link *link);

#endif
