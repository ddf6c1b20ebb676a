/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev source: a NIC's Ethernet counters and settings. */
#ifndef ROCETEL_NETDEV_H
#define ROCETEL_NETDEV_H

#include "sources/stats.h"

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

/* Both reads return 0, a negative errno, or a ROCETEL_POLL_ code. */
int rocetel_ethtool_read(struct net_device *dev,
			 struct rocetel_netdev_reading *reading);

struct mlx5_regs *rocetel_mlx5_open(struct net_device *dev);
int rocetel_mlx5_read(struct mlx5_regs *port, struct net_device *dev,
		      struct rocetel_netdev_reading *reading);

#endif
