/* SPDX-License-Identifier: GPL-2.0 */
/* The hw source: everything that calls a driver for counters or settings. */
#ifndef ROCETEL_HW_H
#define ROCETEL_HW_H

#include "port.h"

/* eth.c: a netdev's counters. */
bool rocetel_eth_may_report_pfc(const struct net_device *dev);
int rocetel_eth_reports_pfc(struct net_device *dev);
void rocetel_eth_init(struct rocetel_port *port);
bool rocetel_eth_has_counters(const struct rocetel_port *port);
void rocetel_eth_settings_changed(struct rocetel_port *port);
void rocetel_eth_free(struct rocetel_eth *eth);
void rocetel_eth_end_storms(struct rocetel_port *port);
bool rocetel_netdev_excluded(struct net_device *dev);
const struct device *rocetel_card_of(struct device *function);

/* netdev.c: the calls themselves, under RTNL. */
struct rocetel_netdev_reading {
	/* What to read. */
	bool want_driver;
	bool want_stats;
	bool want_settings;
	bool want_speed;
	bool want_pfc_counts;
	bool want_pause_counts;
	const struct rocetel_eth_vendor *vendor;
	struct rocetel_poller *poller;

	struct ethtool_drvinfo driver;
	/* These three stay as they were when last read. */
	struct rocetel_settings settings;
	u32 speed_mbps;
	u8 own_class;
	bool has_settings;
	/* DSCPs that have had an entry since the table was last empty. */
	u64 dscps_given;
	u64 pfc_counts[ROCETEL_DIRECTIONS * ROCETEL_PRIOS];
	u64 pause_counts[ROCETEL_DIRECTIONS];
	/* When @values were read. */
	u64 time;
	unsigned int count;
	u8 (*names)[ETH_GSTRING_LEN];
	u64 *values;
	/* To be freed once the reading has been taken in. */
	void *buffer;
};

/**
 * struct rocetel_direct_ops - reads a NIC without ethtool and RTNL
 * @open: under RTNL. Returns state for kvfree(), NULL to leave this netdev to
 *	  ethtool, or an error: -EAGAIN if it is too early
 * @read: as rocetel_netdev_read(), with the netdev held and no lock
 */
struct rocetel_direct_ops {
	void *(*open)(struct net_device *dev);
	int (*read)(void *state, struct net_device *dev,
		    struct rocetel_netdev_reading *reading);
};

int rocetel_netdev_read(struct net_device *dev,
			struct rocetel_netdev_reading *reading);
void rocetel_settings_clear(struct rocetel_settings *settings);

/* rdma.c: an RDMA port's counters. */
struct rocetel_rdma;

int rocetel_rdma_read(struct rocetel_poller *poller);
void rocetel_rdma_free(struct rocetel_link *link);

/* nldev.c: the same, through the RDMA core. */
typedef void rocetel_stat_fn(void *arg, const char *name, u64 value);

int rocetel_nldev_stats(struct ib_device *ibdev, u32 port, rocetel_stat_fn *fn,
			void *arg);

#endif
