/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA devices, and their RoCE ports, which rdma(8) calls links. */
#ifndef ROCETEL_DEVICE_H
#define ROCETEL_DEVICE_H

#include "port.h"

/* A claim is a bit for each priority that has a QP, ROCETEL_NO_PRIO included,
 * and this one for QPs that may send anywhere.
 */
#define ROCETEL_CLAIM_UNSEEN	BIT(ROCETEL_NO_PRIO + 1)

struct rocetel_device;
struct rocetel_rdma;

struct rocetel_link {
	struct rocetel_device *device;
	u32 num;
	u32 id;
	struct rocetel_poller poller;
	/* The poller's own state. */
	struct rocetel_rdma *rdma;
	/* Counter sets by id. The poller changes it; readers use RCU. */
	struct xarray sets;

	/* Under rocetel_links_lock. Outside RTNL, only compare @netdev. */
	struct list_head node;
	struct net_device *netdev;

	/* Held. Written under both RTNL and rocetel_qp_lock. */
	struct rocetel_port __rcu *port;

	/* The rest is under rocetel_qp_lock. */
	char name[ROCETEL_LINK_NAME_LEN];
	u32 nr_qps;
	u32 connected[ROCETEL_PRIOS + 1];
	/* QPs that choose a priority for each packet. */
	u32 nr_datagram;
	/* Claims that have lost a QP since the last reading. */
	unsigned long vacated;
	/* QPs that ask for one of these priorities are really on the other. */
	unsigned long overruled;
	u8 real_prio;
	/* Retry failures that no QP has been found for, and since when. */
	s64 unexplained;
	u64 unexplained_since;
	u64 explained_at;
	struct rocetel_unmapped unmapped;
};

struct rocetel_inventory {
	struct delayed_work work;
	unsigned long asked;
	/* Only the work touches these. */
	u64 query_cursor;
	unsigned long next_batch;
	bool walked;
	bool requery;
	bool querying;
	bool sweeping;
	/* Read and written without a lock. */
	u64 next_walk_at;
	u64 last_sweep_at;
	u64 walk_ns;
	int missed;
	bool timeouts;
	/* The first walk and its queries are done. */
	bool ready;
};

struct rocetel_device {
	/* Not to be used once @gone is set. */
	struct ib_device *ibdev;
	const struct rocetel_rdma_vendor *vendor;
	u32 index;
	char bus[ETHTOOL_BUSINFO_LEN];
	struct rocetel_inventory inventory;
	struct rcu_head rcu;

	/* Under rocetel_links_lock. */
	bool gone;
	unsigned int nr_released;

	/* Under rocetel_qp_lock. */
	struct hlist_node node;
	bool leaving;
	char name[IB_DEVICE_NAME_MAX];
	struct rb_root qps;
	u32 walk;
	/* QPs that have no record, for want of room or memory. */
	u32 nr_missing;

	unsigned int nr_links;
	struct rocetel_link links[];
};

/* Guards QPs, owners and closed QPs. Probe handlers and the tap take it. */
extern spinlock_t rocetel_qp_lock;
/* Guards changes to the list, which is in order of id. Readers may use RCU. */
extern struct mutex rocetel_links_lock;
extern struct list_head rocetel_links;

#define rocetel_for_each_link(link, dev)				\
	for (struct rocetel_link *__at = NULL;				\
	     ((link) = __at = rocetel_link_after(dev, __at));)

static inline struct rocetel_link *
rocetel_link_after(struct rocetel_device *device, struct rocetel_link *link)
{
	link = link ? link + 1 : device->links;
	return link < device->links + device->nr_links ? link : NULL;
}

int rocetel_devices_init(void);
void rocetel_devices_exit(void);
struct rocetel_device *rocetel_device_find(const struct ib_device *ibdev);
bool rocetel_device_excluded(struct rocetel_device *device);
bool rocetel_link_excluded(struct rocetel_link *link);
struct net_device *rocetel_link_netdev(struct rocetel_link *link);
u32 rocetel_link_highest_mbps(const struct rocetel_link *link);
void rocetel_link_release(struct rocetel_link *link);
void rocetel_keys_fill(struct rocetel_keys *keys, struct rocetel_port *port,
		       const struct rocetel_link *link);

static inline bool rocetel_link_is_soft(const struct rocetel_link *link)
{
	return link->device->vendor->flags & RDMA_SOFT;
}

static inline struct rocetel_port *
rocetel_link_port(const struct rocetel_link *link)
{
	return rcu_dereference_check(link->port,
				     lockdep_is_held(&rocetel_qp_lock));
}

static inline struct rocetel_link *
rocetel_port_link(const struct rocetel_port *port)
{
	struct rocetel_link *link = rcu_dereference_rtnl(port->link);

	return link && !READ_ONCE(link->device->leaving) ? link : NULL;
}

#endif
