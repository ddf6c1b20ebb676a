/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev source: a NIC's Ethernet counters and settings. */
#ifndef ROCETEL_NETDEV_H
#define ROCETEL_NETDEV_H

#include "sources/stats.h"

/* After the frames of each direction, among the standard pause counts. */
#define PAUSE_STORMS ROCETEL_DIRECTIONS

/* The counts that are read with the settings. */
enum {
	SLOW_CRC_ERRORS,
	SLOW_SYMBOL_ERRORS,
	SLOW_CORRECTED_BITS,
	SLOW_UNCORRECTABLE,
	SLOW_LINK_DOWNS,
	SLOW_READ_STALLS,
	SLOW_WRITE_STALLS,
	SLOW_BUFFER_DISCARDS,
	NR_SLOW = SLOW_BUFFER_DISCARDS + ROCETEL_PRIOS,
};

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
	/* What is not read each time is read after so many of these. */
	u64 interval_ns;

	struct ethtool_drvinfo driver;
	/* These five stay as they were when last read. */
	struct rocetel_settings settings;
	u32 speed_mbps;
	u32 max_mbps;
	u64 slow[NR_SLOW];
	u8 own_class;
	bool has_settings;
	/* The link's speed when the driver last had no FEC counts to give. */
	u32 no_fec_at;
	/* DSCPs that have had an entry since the table was last empty. */
	u64 dscps_given;
	u64 pfc_counts[ROCETEL_DIRECTIONS * ROCETEL_PRIOS];
	u64 pause_counts[PAUSE_STORMS + 1];
	/* When @values were read, and each priority's if that differs. */
	u64 time;
	u64 prio_time[ROCETEL_PRIOS];
	/* As in struct rocetel_raw. */
	u16 skipped;
	unsigned int count;
	u8 (*names)[ETH_GSTRING_LEN];
	u64 *values;
	/* To be freed once the reading has been taken in. */
	void *buffer;
};

struct rocetel_eth {
	/* NULL where ethtool is used. */
	struct mlx5_regs *direct;
	struct rocetel_netdev_reading reading;
	struct rocetel_unmapped unmapped;
	struct rocetel_stats *stats;
	struct rocetel_stats *pfc_counts;
	struct rocetel_stats *pause_counts;
	struct rocetel_stats *slow;
	u32 names_hash;
	bool mapped;
	bool stats_have_link_pause;
	/* A VF may list the physical port's counters and never fill them. */
	bool sees_mac;
	u64 settings_at;
	u64 watched_at[ROCETEL_PRIOS + 1];
	struct rocetel_totals totals[ROCETEL_PRIOS + 1];
};

/* Before the settings, and all that comes with them, are read anew. */
static inline void rocetel_reading_forget(struct rocetel_netdev_reading *r,
					  const struct net_device *dev)
{
	rocetel_settings_clear(&r->settings);
	r->settings.mtu = READ_ONCE(dev->mtu);
	r->speed_mbps = 0;
	r->own_class = 0;
	memset64(r->slow, ROCETEL_UNREADABLE, SLOW_BUFFER_DISCARDS);
}

void rocetel_read_dcbx(struct net_device *dev,
		       struct rocetel_settings *settings);

/* digest.c */
struct rocetel_eth *rocetel_eth_new(const struct rocetel_eth_vendor *vendor);
void rocetel_eth_free(struct rocetel_eth *eth);
void rocetel_eth_digest(struct rocetel_port *port);

/* standard.c: the kernel's standard statistics, between begin and complete. */
void rocetel_read_pause_counts(struct net_device *dev, u64 *counts);
void rocetel_read_link_counts(struct net_device *dev,
			      struct rocetel_netdev_reading *reading);

/* Both reads return 0, a negative errno, or a ROCETEL_POLL_ code. */
int rocetel_ethtool_read(struct net_device *dev,
			 struct rocetel_netdev_reading *reading);

struct mlx5_regs *rocetel_mlx5_open(struct net_device *dev);
int rocetel_mlx5_read(struct mlx5_regs *port, struct net_device *dev,
		      struct rocetel_netdev_reading *reading);

#endif
