// SPDX-License-Identifier: GPL-2.0
/* The Ethernet half: a netdev that drops what it is given, and ethtool. */
#include <linux/etherdevice.h>

#include "simnic.h"

#define WATCHDOG_AUTO_MS 100

static int ethtool_call(struct net_device *dev, enum sim_op op)
{
	struct mutex *instance_lock = sim_instance_lock(dev);

	if (instance_lock)
		sim_assert_held(instance_lock);
	else
		sim_assert_rtnl();
	return sim_firmware(netdev_priv(dev), op);
}

static bool is_shown(const struct simnic *nic, const struct sim_stat *stat)
{
	u32 state = READ_ONCE(nic->opt.pfc);

	if (!state && (nic->opt.rx_pause || nic->opt.tx_pause))
		state = SIM_IF_LINK_PAUSE_ALONE;
	return !stat->shown_if || (stat->shown_if & state);
}

static int sim_get_sset_count(struct net_device *dev, int set)
{
	struct simnic *nic = netdev_priv(dev);
	struct sim_stat *stat;
	int count = 0, err;

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	err = ethtool_call(dev, SIM_SSET_COUNT);
	if (err)
		return err;
	for (stat = sim_first(nic, SIM_LIST_ETHTOOL);
	     stat < sim_end(nic, SIM_LIST_ETHTOOL); stat++)
		count += is_shown(nic, stat);
	if (nic->opt.flip_pfc)
		nic->opt.pfc ^= xchg(&nic->opt.flip_pfc, 0);
	return count;
}

static void sim_get_strings(struct net_device *dev, u32 set, u8 *names)
{
	struct simnic *nic = netdev_priv(dev);
	struct sim_stat *stat;

	if (set != ETH_SS_STATS)
		return;
	ethtool_call(dev, SIM_STRINGS);
	for (stat = sim_first(nic, SIM_LIST_ETHTOOL);
	     stat < sim_end(nic, SIM_LIST_ETHTOOL); stat++) {
		if (!is_shown(nic, stat))
			continue;
		/* A name that fills its slot has no terminator. */
		memcpy(names, stat->name, ETH_GSTRING_LEN);
		names += ETH_GSTRING_LEN;
	}
}

/* This call cannot fail, so a failed command leaves the old values. */
static void sim_get_ethtool_stats(struct net_device *dev,
				  struct ethtool_stats *unused, u64 *values)
{
	struct simnic *nic = netdev_priv(dev);
	struct sim_stat *stat;

	if (!ethtool_call(dev, SIM_ETHTOOL_STATS)) {
		sim_latch(nic, SIM_LIST_ETHTOOL);
		sim_latch(nic, SIM_LIST_DCB);
	}
	for (stat = sim_first(nic, SIM_LIST_ETHTOOL);
	     stat < sim_end(nic, SIM_LIST_ETHTOOL); stat++)
		if (is_shown(nic, stat))
			*values++ = stat->latched;
}

static void sim_get_pause_stats(struct net_device *dev,
				struct ethtool_pause_stats *stats)
{
	struct simnic *nic = netdev_priv(dev);

	if (nic->list[SIM_LIST_PAUSE].count != 2 ||
	    ethtool_call(dev, SIM_PAUSE_STATS))
		return;
	sim_latch(nic, SIM_LIST_PAUSE);
	stats->rx_pause_frames = sim_first(nic, SIM_LIST_PAUSE)[0].latched;
	stats->tx_pause_frames = sim_first(nic, SIM_LIST_PAUSE)[1].latched;
}

static u64 link_errors(struct net_device *dev, u64 times)
{
	struct simnic *nic = netdev_priv(dev);

	return times * nic->opt.link_errors ?: ETHTOOL_STAT_NOT_SET;
}

static void sim_get_eth_mac_stats(struct net_device *dev,
				  struct ethtool_eth_mac_stats *stats)
{
	stats->FrameCheckSequenceErrors = link_errors(dev, 1);
}

static void sim_get_eth_phy_stats(struct net_device *dev,
				  struct ethtool_eth_phy_stats *stats)
{
	stats->SymbolErrorDuringCarrier = link_errors(dev, 2);
}

static void SIM_FEC_OP(sim_get_fec_stats, struct net_device *dev,
		       struct ethtool_fec_stats *stats)
{
	stats->uncorrectable_blocks.lanes[0] = link_errors(dev, 3);
	stats->uncorrectable_blocks.lanes[1] = link_errors(dev, 4);
	stats->corrected_bits.total = link_errors(dev, 1000);
}

static void sim_get_pauseparam(struct net_device *dev,
			       struct ethtool_pauseparam *pause)
{
	struct simnic *nic = netdev_priv(dev);

	if (ethtool_call(dev, SIM_PAUSE_PARAM))
		return;
	pause->rx_pause = nic->opt.rx_pause;
	pause->tx_pause = nic->opt.tx_pause;
}

static int sim_set_pauseparam(struct net_device *dev,
			      struct ethtool_pauseparam *pause)
{
	struct simnic *nic = netdev_priv(dev);

	nic->opt.rx_pause = pause->rx_pause;
	nic->opt.tx_pause = pause->tx_pause;
	return 0;
}

static int sim_get_tunable(struct net_device *dev,
			   const struct ethtool_tunable *tunable, void *value)
{
	struct simnic *nic = netdev_priv(dev);

	if (tunable->id != ETHTOOL_PFC_PREVENTION_TOUT ||
	    !nic->opt.has_watchdog)
		return -EOPNOTSUPP;
	*(u16 *)value = nic->opt.watchdog_ms;
	return ethtool_call(dev, SIM_TUNABLE);
}

static int sim_set_tunable(struct net_device *dev,
			   const struct ethtool_tunable *tunable,
			   const void *value)
{
	struct simnic *nic = netdev_priv(dev);
	u16 ms;

	if (tunable->id != ETHTOOL_PFC_PREVENTION_TOUT ||
	    !nic->opt.has_watchdog)
		return -EOPNOTSUPP;
	ms = *(const u16 *)value;
	nic->opt.watchdog_ms = ms == PFC_STORM_PREVENTION_AUTO ?
			       WATCHDOG_AUTO_MS : ms;
	return 0;
}

static void sim_get_drvinfo(struct net_device *dev,
			    struct ethtool_drvinfo *info)
{
	struct simnic *nic = netdev_priv(dev);

	ethtool_call(dev, SIM_DRVINFO);
	strscpy(info->driver, nic->driver, sizeof(info->driver));
	strscpy(info->bus_info, dev_name(nic->function),
		sizeof(info->bus_info));
}

static int sim_get_link_ksettings(struct net_device *dev,
				  struct ethtool_link_ksettings *settings)
{
	struct simnic *nic = netdev_priv(dev);

	settings->base.speed = netif_carrier_ok(dev) ? nic->opt.speed :
						       SPEED_UNKNOWN;
	settings->base.duplex = DUPLEX_FULL;
	ethtool_link_ksettings_add_link_mode(settings, supported, Autoneg);
	if (nic->opt.link_errors)
		ethtool_link_ksettings_add_link_mode(settings, supported,
						     400000baseCR8_Full);
	return sim_firmware(nic, SIM_LINK_SETTINGS);
}

static const struct ethtool_ops sim_ethtool_ops = {
	.get_drvinfo = sim_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = sim_get_link_ksettings,
	.get_sset_count = sim_get_sset_count,
	.get_strings = sim_get_strings,
	.get_ethtool_stats = sim_get_ethtool_stats,
	.get_pauseparam = sim_get_pauseparam,
	.set_pauseparam = sim_set_pauseparam,
	.get_pause_stats = sim_get_pause_stats,
	.get_eth_mac_stats = sim_get_eth_mac_stats,
	.get_eth_phy_stats = sim_get_eth_phy_stats,
	.get_fec_stats = sim_get_fec_stats,
	.get_tunable = sim_get_tunable,
	.set_tunable = sim_set_tunable,
};

static int sim_change_carrier(struct net_device *dev, bool up)
{
	if (up)
		netif_carrier_on(dev);
	else
		netif_carrier_off(dev);
	sim_rdma_link_changed(netdev_priv(dev), up);
	return 0;
}

static int sim_open(struct net_device *dev)
{
	return sim_change_carrier(dev, true);
}

static int sim_stop(struct net_device *dev)
{
	return sim_change_carrier(dev, false);
}

static netdev_tx_t sim_xmit(struct sk_buff *skb, struct net_device *dev)
{
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

static const struct net_device_ops sim_netdev_ops = {
	.ndo_open = sim_open,
	.ndo_stop = sim_stop,
	.ndo_start_xmit = sim_xmit,
	.ndo_change_carrier = sim_change_carrier,
	.ndo_set_mac_address = eth_mac_addr,
};

/* netdev */
int sim_cmd_netdev(struct simnic *nic, const struct sim_command *cmd)
{
	struct net_device *dev = nic->netdev;
	int prio;

	if (dev->reg_state != NETREG_UNINITIALIZED)
		return -EEXIST;
	if (nic->opt.dcb)
		dev->dcbnl_ops = &sim_dcbnl_ops;
	if (nic->opt.instance_lock)
		sim_request_instance_lock(dev);
	for (prio = 0; prio < IEEE_8021QAZ_MAX_TCS; prio++)
		if (!nic->opt.own_classes || nic->opt.own_classes & BIT(prio))
			nic->ets.prio_tc[prio] = prio;

	strscpy(dev->name, nic->name, IFNAMSIZ);
	SET_NETDEV_DEV(dev, nic->function);
	dev->ethtool_ops = &sim_ethtool_ops;
	dev->netdev_ops = &sim_netdev_ops;
	dev->priv_flags |= IFF_LIVE_ADDR_CHANGE;
	dev->max_mtu = ETH_MAX_MTU;
	eth_hw_addr_random(dev);
	netif_carrier_off(dev);
	return register_netdev(dev);
}
