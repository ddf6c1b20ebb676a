// SPDX-License-Identifier: GPL-2.0
/* The statistics that ethtool defines for every driver. One that a driver does
 * not fill keeps ETHTOOL_STAT_NOT_SET, which is all ones.
 */
#include "compat/compat.h"
#include "sources/netdev/netdev.h"

static_assert(ETHTOOL_STAT_NOT_SET == ROCETEL_UNREADABLE);

void rocetel_read_pause_counts(struct net_device *dev, u64 *counts)
{
	struct ethtool_pause_stats stats = {
		.tx_pause_frames = ETHTOOL_STAT_NOT_SET,
		.rx_pause_frames = ETHTOOL_STAT_NOT_SET,
	};

	if (!dev->ethtool_ops->get_pause_stats)
		return;
	counts[PAUSE_STORMS] = rocetel_get_pause_stats(dev, &stats);
	counts[ROCETEL_DIRECTION_RX] = stats.rx_pause_frames;
	counts[ROCETEL_DIRECTION_TX] = stats.tx_pause_frames;
}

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

/* ice logs each failure, so a driver that gives nothing is not asked again
 * until its link has changed.
 */
static void read_fec(struct net_device *dev, struct rocetel_netdev_reading *r)
{
	struct ethtool_fec_stats stats;

	if (!r->speed_mbps)
		r->no_fec_at = 0;
	if (r->no_fec_at == r->speed_mbps)
		return;
	memset(&stats, 0xff, sizeof(stats));
	rocetel_get_fec_stats(dev, &stats);
	r->slow[SLOW_CORRECTED_BITS] = fec_total(&stats.corrected_bits);
	r->slow[SLOW_UNCORRECTABLE] = fec_total(&stats.uncorrectable_blocks);
	r->no_fec_at = memchr_inv(&stats, 0xff, sizeof(stats)) ? 0 :
								 r->speed_mbps;
}

void rocetel_read_link_counts(struct net_device *dev,
			      struct rocetel_netdev_reading *r)
{
	struct ethtool_eth_mac_stats mac = {
		.FrameCheckSequenceErrors = ETHTOOL_STAT_NOT_SET,
	};
	struct ethtool_eth_phy_stats phy = {
		.SymbolErrorDuringCarrier = ETHTOOL_STAT_NOT_SET,
	};
	const struct ethtool_ops *ops = dev->ethtool_ops;

	if (ops->get_eth_mac_stats)
		ops->get_eth_mac_stats(dev, &mac);
	if (ops->get_eth_phy_stats)
		ops->get_eth_phy_stats(dev, &phy);
	if (ops->get_fec_stats)
		read_fec(dev, r);
	r->slow[SLOW_CRC_ERRORS] = mac.FrameCheckSequenceErrors;
	r->slow[SLOW_SYMBOL_ERRORS] = phy.SymbolErrorDuringCarrier;
	r->slow[SLOW_LINK_DOWNS] = rocetel_link_down_events(dev);
}
