// SPDX-License-Identifier: GPL-2.0
/* ethtool's standard statistics, which have come one kernel after another. */
#include "compat/compat.h"

/* Asks the driver, and returns its count of storms. */
u64 rocetel_get_pause_stats(struct net_device *dev,
			    struct ethtool_pause_stats *stats)
{
#ifdef ROCETEL_HAS_PAUSE_STORM_EVENTS
	stats->tx_pause_storm_events = ETHTOOL_STAT_NOT_SET;
	dev->ethtool_ops->get_pause_stats(dev, stats);
	return stats->tx_pause_storm_events;
#else
	dev->ethtool_ops->get_pause_stats(dev, stats);
	return ETHTOOL_STAT_NOT_SET;
#endif
}

static u64 link_down_events(struct net_device *dev)
{
#ifdef ROCETEL_HAS_LINK_EXT_STATS
	struct ethtool_link_ext_stats stats = { ETHTOOL_STAT_NOT_SET };

	if (dev->ethtool_ops->get_link_ext_stats)
		dev->ethtool_ops->get_link_ext_stats(dev, &stats);
	return stats.link_down_events;
#else
	return ETHTOOL_STAT_NOT_SET;
#endif
}

#ifdef ROCETEL_HAS_ETH_STATS
/* A driver fills either the lanes or the total. */
static u64 fec_total(const struct ethtool_fec_stat *stat)
{
	u64 sum = 0;
	int i;

	for (i = 0; i < ETHTOOL_MAX_LANES &&
	     stat->lanes[i] != ETHTOOL_STAT_NOT_SET; i++)
		sum += stat->lanes[i];
	return i ? sum : stat->total;
}

static void get_fec_stats(struct net_device *dev,
			  struct ethtool_fec_stats *stats)
{
#ifdef ROCETEL_HAS_FEC_HIST
	struct ethtool_fec_hist *hist = kzalloc(sizeof(*hist), GFP_KERNEL);

	if (hist)
		dev->ethtool_ops->get_fec_stats(dev, stats, hist);
	kfree(hist);
#else
	dev->ethtool_ops->get_fec_stats(dev, stats);
#endif
}

static void get_errors(struct net_device *dev, bool with_fec,
		       struct rocetel_link_counts *counts)
{
	struct ethtool_eth_mac_stats mac = {
		.FrameCheckSequenceErrors = ETHTOOL_STAT_NOT_SET,
	};
	struct ethtool_eth_phy_stats phy = {
		.SymbolErrorDuringCarrier = ETHTOOL_STAT_NOT_SET,
	};
	const struct ethtool_ops *ops = dev->ethtool_ops;
	struct ethtool_fec_stats fec;

	memset(&fec, 0xff, sizeof(fec));
	if (ops->get_eth_mac_stats)
		ops->get_eth_mac_stats(dev, &mac);
	if (ops->get_eth_phy_stats)
		ops->get_eth_phy_stats(dev, &phy);
	if (ops->get_fec_stats && with_fec)
		get_fec_stats(dev, &fec);
	counts->crc_errors = mac.FrameCheckSequenceErrors;
	counts->symbol_errors = phy.SymbolErrorDuringCarrier;
	counts->corrected_bits = fec_total(&fec.corrected_bits);
	counts->uncorrectable_blocks = fec_total(&fec.uncorrectable_blocks);
}

/* 0 is unknown. */
u32 rocetel_link_mode_mbps(unsigned int mode)
{
	struct ethtool_link_ksettings link = {};

	ethtool_params_from_link_mode(&link, mode);
	return link.base.speed == (u32)SPEED_UNKNOWN ? 0 : link.base.speed;
}
#else
static void get_errors(struct net_device *dev, bool with_fec,
		       struct rocetel_link_counts *counts)
{
	memset(counts, 0xff, sizeof(*counts));
}

u32 rocetel_link_mode_mbps(unsigned int mode)
{
	return 0;
}
#endif

void rocetel_get_link_counts(struct net_device *dev, bool with_fec,
			     struct rocetel_link_counts *counts)
{
	get_errors(dev, with_fec, counts);
	counts->link_downs = link_down_events(dev);
}
