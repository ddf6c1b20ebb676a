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

/* ice logs each failure to read FEC, so a driver that gives nothing is not
 * asked again until its link has changed.
 */
void rocetel_read_link_counts(struct net_device *dev,
			      struct rocetel_netdev_reading *r)
{
	struct rocetel_link_counts counts;
	bool with_fec;

	if (!r->speed_mbps)
		r->no_fec_at = 0;
	with_fec = r->no_fec_at != r->speed_mbps;
	rocetel_get_link_counts(dev, with_fec, &counts);
	if (with_fec && counts.corrected_bits == ETHTOOL_STAT_NOT_SET &&
	    counts.uncorrectable_blocks == ETHTOOL_STAT_NOT_SET)
		r->no_fec_at = r->speed_mbps;

	r->slow[SLOW_CRC_ERRORS] = counts.crc_errors;
	r->slow[SLOW_SYMBOL_ERRORS] = counts.symbol_errors;
	r->slow[SLOW_CORRECTED_BITS] = counts.corrected_bits;
	r->slow[SLOW_UNCORRECTABLE] = counts.uncorrectable_blocks;
	r->slow[SLOW_LINK_DOWNS] = counts.link_downs;
}
