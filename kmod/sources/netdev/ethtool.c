// SPDX-License-Identifier: GPL-2.0
/* Calls a netdev's driver as the ethtool and dcbnl cores would. */
#include <linux/pm_runtime.h>
#include <linux/rtnetlink.h>
#include <linux/sizes.h>

#include "compat/compat.h"
#include "model/status.h"
#include "sources/netdev/netdev.h"

/* The string and statistics ops take no length, and mlx5's list can grow by 45
 * between calls.
 */
#define SPARE_STATS	128
#define MAX_STATS	SZ_256K
#define CANARY		0xa5c3e1d2b4968778ULL

static int make_room(struct rocetel_netdev_reading *r, unsigned int count)
{
	size_t size = sizeof(*r->values) + sizeof(*r->names);

	r->buffer = rocetel_allocated(kvcalloc(count, size, GFP_KERNEL));
	if (!r->buffer)
		return -ENOMEM;
	r->values = r->buffer;
	r->names = (void *)(r->values + count);
	return 0;
}

static int read_stats(struct net_device *dev, struct rocetel_netdev_reading *r)
{
	bool varies = r->vendor->flags & ETH_NAMES_VARY;
	const struct ethtool_ops *ops = dev->ethtool_ops;
	struct ethtool_stats stats = { ETHTOOL_GSTATS };
	int count, err;

	if (!ops->get_sset_count || !ops->get_strings ||
	    !ops->get_ethtool_stats)
		return 0;

	count = ops->get_sset_count(dev, ETH_SS_STATS);
	if (count <= 0)
		return count == -EOPNOTSUPP ? 0 : count;
	if (count > MAX_STATS)
		return -E2BIG;
	err = make_room(r, count + SPARE_STATS);
	if (err)
		return err;

	/* Names and values line up only if both end where the count said. */
	r->values[count] = CANARY;
	if (varies)
		r->values[count - 1] = CANARY;
	stats.n_stats = count;
	ops->get_strings(dev, ETH_SS_STATS, r->names[0]);
	ops->get_ethtool_stats(dev, &stats, r->values);
	r->time = ktime_get_ns();
	if (r->names[count][0] || r->values[count] != CANARY ||
	    (varies && (!r->names[count - 1][0] ||
			r->values[count - 1] == CANARY)))
		return ROCETEL_POLL_DISCARDED;

	r->count = count;
	return 0;
}

static void read_speeds(struct net_device *dev,
			struct rocetel_netdev_reading *r)
{
	struct ethtool_link_ksettings link = {};
	unsigned int mode;

	if (dev->ethtool_ops->get_link_ksettings(dev, &link))
		return;
	if (link.base.speed != (u32)SPEED_UNKNOWN)
		r->speed_mbps = link.base.speed;
	r->max_mbps = 0;
	for_each_set_bit(mode, link.link_modes.supported,
			 __ETHTOOL_LINK_MODE_MASK_NBITS)
		r->max_mbps = max(r->max_mbps, rocetel_link_mode_mbps(mode));
}

static void read_ethtool_settings(struct net_device *dev,
				  struct rocetel_netdev_reading *r)
{
	struct ethtool_pauseparam pause = { ETHTOOL_GPAUSEPARAM };
	const struct ethtool_ops *ops = dev->ethtool_ops;
	const struct ethtool_tunable watchdog = {
		.cmd = ETHTOOL_GTUNABLE,
		.id = ETHTOOL_PFC_PREVENTION_TOUT,
		.type_id = ETHTOOL_TUNABLE_U16,
		.len = sizeof(u16),
	};
	u16 value = 0;

	if (r->want_speed && ops->get_link_ksettings)
		read_speeds(dev, r);
	if (ops->get_pauseparam) {
		ops->get_pauseparam(dev, &pause);
		r->settings.rx_link_pause = !!pause.rx_pause;
		r->settings.tx_link_pause = !!pause.tx_pause;
	}
	if (ops->get_tunable && !ops->get_tunable(dev, &watchdog, &value))
		r->settings.watchdog_ms = value;
}

static void read_driver(struct net_device *dev,
			struct rocetel_netdev_reading *r)
{
	struct device *parent = dev->dev.parent;
	struct ethtool_drvinfo *info = &r->driver;

	memset(info, 0, sizeof(*info));
	if (dev->ethtool_ops->get_drvinfo)
		dev->ethtool_ops->get_drvinfo(dev, info);
	if (!info->driver[0] && parent && parent->driver)
		strscpy(info->driver, parent->driver->name,
			sizeof(info->driver));
	if (!info->driver[0] && dev->rtnl_link_ops)
		strscpy(info->driver, dev->rtnl_link_ops->kind,
			sizeof(info->driver));
	if (!info->bus_info[0] && parent)
		strscpy(info->bus_info, dev_name(parent),
			sizeof(info->bus_info));
	info->driver[sizeof(info->driver) - 1] = '\0';
	info->fw_version[sizeof(info->fw_version) - 1] = '\0';
	info->bus_info[sizeof(info->bus_info) - 1] = '\0';
	r->vendor = rocetel_eth_vendor(info->driver);
}

static int read_ethtool(struct net_device *dev,
			struct rocetel_netdev_reading *r)
{
	const struct ethtool_ops *ops = dev->ethtool_ops;
	int err = ops->begin ? ops->begin(dev) : 0;

	if (err < 0)
		return err;

	if (r->want_driver)
		read_driver(dev, r);
	err = r->want_stats ? read_stats(dev, r) : 0;
	if (!err && r->want_pause_counts)
		rocetel_read_pause_counts(dev, r->pause_counts);
	if (!err && r->want_settings) {
		read_ethtool_settings(dev, r);
		rocetel_read_link_counts(dev, r);
	}
	if (ops->complete)
		ops->complete(dev);
	return err;
}

/* Returns how many traffic classes can have PFC, or 0. */
static u8 read_pfc(struct net_device *dev, struct rocetel_netdev_reading *r)
{
	const struct dcbnl_rtnl_ops *ops = dev->dcbnl_ops;
	struct ieee_pfc pfc = {};

	if (!ops->ieee_getpfc || ops->ieee_getpfc(dev, &pfc))
		return 0;
	r->settings.pfc_mask = pfc.pfc_en;
	memcpy(r->pfc_counts, pfc.indications, sizeof(pfc.indications));
	memcpy(r->pfc_counts + ROCETEL_PRIOS, pfc.requests,
	       sizeof(pfc.requests));
	return pfc.pfc_cap;
}

static bool needs_classes(const struct rocetel_stat *stat)
{
	for (; stat && stat->name; stat++)
		if (stat->flags & STAT_OF_CLASS)
			return true;
	return false;
}

static u8 read_own_classes(struct net_device *dev)
{
	const struct dcbnl_rtnl_ops *ops = dev->dcbnl_ops;
	struct ieee_ets ets = {};
	u8 own = U8_MAX;
	int i, j;

	if (!ops->ieee_getets || ops->ieee_getets(dev, &ets))
		return 0;
	for (i = 0; i < ROCETEL_PRIOS; i++)
		for (j = 0; j < ROCETEL_PRIOS; j++)
			if (i != j && ets.prio_tc[i] == ets.prio_tc[j])
				own &= ~BIT(i);
	return own;
}

static void read_dscp_table(struct net_device *dev,
			    struct rocetel_settings *settings)
{
	struct dcb_ieee_app_dscp_map map;
	int dscp;

	dcb_ieee_getapp_dscp_prio_mask_map(dev, &map);
	settings->trust = ROCETEL_TRUST_PCP;
	for (dscp = 0; dscp < ROCETEL_DSCPS; dscp++) {
		if (!map.map[dscp])
			continue;
		settings->dscp_prio[dscp] = __fls(map.map[dscp]);
		settings->trust = ROCETEL_TRUST_DSCP;
	}
}

/* As ice does it. It gives a deleted entry the remainder, not the quotient. */
static void fill_dscp_table(struct rocetel_netdev_reading *r)
{
	u8 *prios = r->settings.dscp_prio;
	int dscp;

	if (r->settings.trust != ROCETEL_TRUST_DSCP) {
		r->dscps_given = 0;
		return;
	}
	for (dscp = 0; dscp < ROCETEL_DSCPS; dscp++) {
		if (prios[dscp] != ROCETEL_DSCP_UNMAPPED)
			r->dscps_given |= BIT_ULL(dscp);
		else if (r->dscps_given & BIT_ULL(dscp))
			prios[dscp] = dscp % ROCETEL_PRIOS;
		else
			prios[dscp] = dscp / ROCETEL_PRIOS;
	}
}

void rocetel_read_dcbx(struct net_device *dev,
		       struct rocetel_settings *settings)
{
	const struct dcbnl_rtnl_ops *ops = dev->dcbnl_ops;

	if (ops && ops->getdcbx)
		settings->host_dcbx = !!(ops->getdcbx(dev) & DCB_CAP_DCBX_HOST);
}

/* dcbnl runs under RTNL alone, and a driver may take its own lock within. */
static void read_dcb(struct net_device *dev, struct rocetel_netdev_reading *r)
{
	u8 classes;

	if (r->want_settings)
		read_dscp_table(dev, &r->settings);
	if (!r->want_settings && !r->want_pfc_counts)
		return;
	rocetel_read_dcbx(dev, &r->settings);
	if (r->vendor->flags & ETH_KEEPS_FIRST_DCB && r->settings.host_dcbx < 1)
		return;

	classes = read_pfc(dev, r);
	if (!r->want_settings)
		return;
	if (r->vendor->flags & ETH_FILLS_DSCP_TABLE && classes == ROCETEL_PRIOS)
		fill_dscp_table(r);
	if (needs_classes(r->vendor->stats))
		r->own_class = read_own_classes(dev);
}

int rocetel_ethtool_read(struct net_device *dev,
			 struct rocetel_netdev_reading *r)
{
	struct device *parent = dev->dev.parent;
	int err = -ENODEV;

	ASSERT_RTNL();
	r->has_settings = r->want_settings;
	if (r->want_settings)
		rocetel_reading_forget(r, dev);
	memset(r->pfc_counts, 0xff, sizeof(r->pfc_counts));
	memset(r->pause_counts, 0xff, sizeof(r->pause_counts));
	r->count = 0;
	r->time = ktime_get_ns();

	if (!rocetel_netdev_trylock_ops(dev))
		return ROCETEL_POLL_BUSY;
	if (parent)
		pm_runtime_get_sync(parent);
	if (dev->reg_state == NETREG_REGISTERED && netif_device_present(dev))
		err = read_ethtool(dev, r);
	netdev_unlock_ops(dev);

	if (!err && dev->dcbnl_ops)
		read_dcb(dev, r);
	if (parent)
		pm_runtime_put(parent);
	return err;
}
