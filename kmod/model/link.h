/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA devices, and their RoCE ports, which rdma(8) calls links. */
#ifndef ROCETEL_LINK_H
#define ROCETEL_LINK_H

#include <linux/rtnetlink.h>

#include "model/port.h"

/* A claim is a bit for each priority that has a QP, ROCETEL_NO_PRIO included,
 * and this one for QPs that may send anywhere.
 */
#define ROCETEL_CLAIM_UNSEEN	BIT(ROCETEL_NO_PRIO + 1)

struct mlx5_core_dev;
struct rocetel_progress;
struct rocetel_qp_handle;
struct rocetel_qp_info;

/* When the service level is the priority of a QP on a VLAN. */
enum rocetel_sl_rule {
	ROCETEL_SL_NEVER,
	ROCETEL_SL_UNLESS_DSCP,
	/* The NIC may trust DSCP without the netdev saying so, as on a VF. */
	ROCETEL_SL_IF_PCP,
};

/* How a driver sends, whatever made the QP. */
struct rocetel_habits {
	/* Packets pass through the netdev, so the tap sees them. */
	bool soft;
	enum rocetel_sl_rule sl;
	/* A connected QP's UDP source port, where the driver chooses it. */
	u16 (*sport)(u32 flow_label, u32 lqpn, u32 rqpn);
};

/* A NIC's counter set, whoever bound QPs to it. Under rocetel_qp_lock. */
struct rocetel_set {
	u32 id;
	u32 nr_qps;
	u8 prio;
	struct rocetel_counters hw;
};

/* Sets a port's count of failed QPs against those that have been found. */
struct rocetel_failures {
	/* Below 0, a QP was found before the port had counted it. */
	s64 unexplained;
	/* The reading before the first that counted one, or 0. */
	u64 since;
	u64 counted_at;
	u64 found_at;
	/* When a QP last went whose failure could have left no trace. */
	u64 untraced_at;
	/* A bit for each enum rocetel_failure that was counted since. */
	unsigned long causes;
	/* And for each that the port can count at all. */
	unsigned long countable;
	/* QPs that were shut down since, and may have failed first. */
	u32 suspects;
	bool all_guilty;
};

struct rocetel_link {
	struct rocetel_device *device;
	u32 num;
	u32 id;
	struct rocetel_poller poller;
	/* The poller's own state. */
	struct rocetel_rdma *rdma;
	/* By id. The poller changes it; readers use RCU. */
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
	/* QPs at work whose loss the port does not count. */
	u32 nr_uncounted;
	/* Claims that have lost a QP since the last reading. */
	unsigned long past_claims;
	/* QPs that ask for one of these priorities are really on the other. */
	unsigned long overruled;
	u8 real_prio;
	struct rocetel_failures failures;
	struct rocetel_unmapped unmapped;
};

struct rocetel_device_ops {
	/* Returns the link's netdev, held, or NULL. Not once it is gone. */
	struct net_device *(*get_netdev)(struct rocetel_link *link);
	int (*read)(struct rocetel_poller *poller);
	/* Fills in what follows from the GID index. Does not sleep. */
	void (*take_gid)(struct rocetel_link *link,
			 struct rocetel_qp_info *info);
	int (*query)(struct rocetel_device *device,
		     const struct rocetel_qp_handle *handle,
		     struct rocetel_progress *progress);
	/* Frees the device after an RCU grace period. */
	void (*release)(struct rocetel_device *device);
};

/* Its source fills in the first part. */
struct rocetel_device {
	const struct rocetel_device_ops *ops;
	const struct rocetel_habits *habits;
	const char *table;
	u32 index;
	char bus[ETHTOOL_BUSINFO_LEN];
	/* The device on that bus. Only compared. */
	const struct device *function;
	unsigned int nr_links;
	struct rocetel_link *links;
	/* Its QPs have been listed, and asked for their paths. */
	bool ready;

	struct delayed_work refresh;
	struct work_struct inquire;
	/* Under rocetel_links_lock. */
	bool gone;
	unsigned int nr_released;

	/* Under rocetel_qp_lock. */
	bool leaving;
	char name[ROCETEL_DEVICE_NAME_LEN];
	struct rb_root qps;
	/* Walks of its QPs so far. */
	u32 walk;
	/* QPs that have no record, for want of room or memory. */
	u32 nr_missing;
	struct rocetel_inquiry *inquiry;
	u64 next_inquiry_at;
	/* Set before it has any DEVX QP. */
	struct mlx5_core_dev *mdev;
	/* Counter sets that DEVX programs have made, which no port sums. */
	DECLARE_BITMAP(private_sets, U8_MAX + 1);
};

/* Guards QPs, owners and closed QPs. Probe handlers and the tap take it. */
extern spinlock_t rocetel_qp_lock;
/* Rises whenever the members of some counter set may have changed. */
extern atomic_t rocetel_set_changes;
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

/* The link with that number, or the first for 0. NULL if it is not RoCE. */
static inline struct rocetel_link *
rocetel_device_link(struct rocetel_device *device, u32 num)
{
	struct rocetel_link *link;

	rocetel_for_each_link(link, device)
		if (!num || link->num == num)
			break;
	return link;
}

void rocetel_device_add(struct rocetel_device *device, const char *name,
			const void *card);
void rocetel_device_rename(struct rocetel_device *device, const char *name);
void rocetel_device_stop(struct rocetel_device *device);
void rocetel_device_remove(struct rocetel_device *device);
void rocetel_device_refresh(struct rocetel_device *device, unsigned long delay);
bool rocetel_device_excluded(struct rocetel_device *device);
bool rocetel_link_excluded(struct rocetel_link *link);
void rocetel_link_release(struct rocetel_link *link);
unsigned long rocetel_link_claims(const struct rocetel_link *link);
void rocetel_port_refresh_qps(const struct rocetel_port *port);
void rocetel_port_overrule(struct rocetel_port *port, unsigned long able,
			   unsigned long asked, unsigned int prio);
void rocetel_keys_fill(struct rocetel_keys *keys, struct rocetel_port *port,
		       const struct rocetel_link *link);

static inline bool rocetel_link_is_soft(const struct rocetel_link *link)
{
	return link->device->habits->soft;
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

/* The link whose QPs use the port: its own, or its bond's. */
static inline struct rocetel_link *
rocetel_port_user(const struct rocetel_port *port)
{
	return rocetel_port_link(rcu_dereference_rtnl(port->bond) ?: port);
}

#endif
