/* SPDX-License-Identifier: GPL-2.0 */
/* A netdev that is watched, and the snapshots that readers are served from. */
#ifndef ROCETEL_PORT_H
#define ROCETEL_PORT_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>
#include <linux/refcount.h>
#include <linux/xarray.h>

#include "model/ops.h"
#include "model/poller.h"

/* A flow's key has 24 bits for it. */
#define ROCETEL_MAX_PORT_ID	0xffffff
#define ROCETEL_DSCPS		64
#define ROCETEL_DSCP_UNMAPPED	0xff
#define ROCETEL_TRUST_UNKNOWN	0
#define ROCETEL_DEVICE_NAME_LEN	64
#define ROCETEL_LINK_NAME_LEN	(ROCETEL_DEVICE_NAME_LEN + 12)
#define ROCETEL_UNMAPPED_MAX	16
#define ROCETEL_STAT_NAME_LEN	48

/* A driver's statistics that look as though a table should have them. */
struct rocetel_unmapped {
	unsigned int count;
	char name[ROCETEL_UNMAPPED_MAX][ROCETEL_STAT_NAME_LEN];
};

/* The keys of a row. @id is 0 for an RDMA port that has no netdev. */
struct rocetel_keys {
	u32 id;
	u32 ifindex;
	u32 netns;
	u64 net_cookie;
	char netdev[IFNAMSIZ];
	/* The rest holds only if @link is not empty. */
	u32 ibdev_index;
	u32 ibdev_port;
	char link[ROCETEL_LINK_NAME_LEN];
};

/* What the driver reports of its settings. -1 is unknown. */
struct rocetel_settings {
	s32 pfc_mask;
	s32 rx_link_pause;
	s32 tx_link_pause;
	s32 watchdog_ms;
	s32 host_dcbx;
	s32 mtu;
	enum rocetel_trust trust;
	u8 dscp_prio[ROCETEL_DSCPS];
};

struct rocetel_config {
	struct rocetel_settings settings;
	/* 0 is unknown. */
	u32 speed_mbps;
	enum rocetel_tap_mode tap_mode;
	bool tapped;
	bool up;
	bool xdp;
};

/* A priority's running totals. A QP's exposure is the rise in these. */
enum {
	/* Readings in which the priority was credited marks or CNPs. */
	ROCETEL_EXPOSURE_CREDITS = ROCETEL_NR_EXPOSURE,
	ROCETEL_EXPOSURE_UNATTRIBUTED,
	ROCETEL_EXPOSURE_PAUSE_READINGS,
	ROCETEL_EXPOSURE_VALUES,
};

struct rocetel_exposure {
	u64 ecn_read_at;
	u64 pauses_read_at;
	/* Those of rocetel_exposure_ids[], packed, and then the others. */
	u64 value[ROCETEL_EXPOSURE_VALUES];
};

struct rocetel_link;

struct rocetel_port {
	refcount_t refs;
	struct rcu_head rcu;
	struct work_struct reap;
	bool is_vf;
	/* Of the netdev. */
	struct rocetel_poller poller;
	/* How many of its next reads are to take in the settings. */
	atomic_t settings_stale;
	/* Its last read gave some. */
	bool has_counters;
	/* Set once, when the port is first tapped. */
	struct rocetel_poller *tap_poller;

	/* The sources' and the watcher's own parts. */
	struct rocetel_eth *eth;
	struct rocetel_tap *tap;
	struct rocetel_attribution *attribution;
	struct rocetel_watch *watch;

	/* Written under RTNL. @dev is not held: use it under RTNL or @lock. */
	struct net_device *dev;
	struct rocetel_link __rcu *link;
	struct rocetel_port __rcu *bond;
	/* A source has asked for it, whether or not it has a link. */
	bool claimed;
	bool moving;
	bool wanted;

	/* Guards the rest. The tap reads @config without it. */
	spinlock_t lock;
	struct rocetel_keys keys;
	struct rocetel_config config;
	u32 highest_mbps;
	/* What the NIC supports. */
	u32 max_mbps;
	char driver[32];
	char firmware[ETHTOOL_FWVERS_LEN];
	char bus[ETHTOOL_BUSINFO_LEN];
	char master[IFNAMSIZ];
	const char *table;
	struct rocetel_unmapped unmapped;
	struct rocetel_counters hw[ROCETEL_PRIOS + 1];
	/* When the slow ones among them were read. */
	u64 slow_read_at;
	/* The link's counters, with the link's and the driver's own idea of
	 * them. They are kept here because some drivers make a new RDMA device
	 * at each reset.
	 */
	struct rocetel_counters rdma;
	struct rocetel_counters rdma_last;
	struct rocetel_counters rdma_raw;
	u32 rdma_link;
	/* The last row is what could not be attributed. */
	struct rocetel_counters derived[ROCETEL_PRIOS + 1];
	u64 credits[ROCETEL_PRIOS];
	/* Pauses since load, with those of a bond's members. */
	struct rocetel_counters paused[ROCETEL_PRIOS];
	u64 pause_readings[ROCETEL_PRIOS];
	/* When it came into its present namespace, on the monotonic clock. */
	u64 tenant_since;
};

/* By id. Changed under RTNL, and read under that or RCU. */
extern struct xarray rocetel_ports;

struct rocetel_port *rocetel_port_of(const struct net_device *dev);
struct rocetel_port *rocetel_port_ensure(struct net_device *dev);
void rocetel_port_refresh(struct rocetel_port *port);
int rocetel_port_update(struct rocetel_port *port);
void rocetel_port_remove(struct rocetel_port *port);
struct rocetel_port *rocetel_port_get_home(struct rocetel_port *port);
void rocetel_port_put(struct rocetel_port *port);
struct net_device *rocetel_port_get_netdev(struct rocetel_port *port);

void rocetel_port_keys(struct rocetel_port *port, struct rocetel_keys *keys);
bool rocetel_netdev_excluded(struct net_device *dev);
void rocetel_port_settings_changed(struct rocetel_port *port);
void rocetel_port_urge(struct rocetel_port *port, enum rocetel_urgency urgency);
void rocetel_port_hurry(struct rocetel_port *port,
			const struct rocetel_counters *delta);
void rocetel_port_ask(struct rocetel_port *port, u32 period_ms,
		      u32 duration_ms);
void rocetel_port_exposure(struct rocetel_port *port, unsigned int prio,
			   bool wire, struct rocetel_exposure *exposure);

static inline void rocetel_settings_clear(struct rocetel_settings *settings)
{
	memset(settings, 0xff, sizeof(*settings));
	settings->trust = ROCETEL_TRUST_UNKNOWN;
}

static inline bool rocetel_port_tapped(const struct rocetel_port *port)
{
	/* Pairs with the release in tap_update(), to show its parts. */
	return smp_load_acquire(&port->config.tapped);
}

static inline u8 rocetel_dscp_prio(const struct rocetel_port *port, u8 dscp)
{
	return READ_ONCE(port->config.settings.dscp_prio[dscp]);
}

#endif
