// SPDX-License-Identifier: GPL-2.0
/* Finds the netdevs that have counters, and polls them. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <net/lag.h>

#include "compat/compat.h"
#include "model/status.h"
#include "sources/netdev/netdev.h"
#include "sources/sources.h"

/* Settings cost firmware commands too, and seldom change. */
#define SETTINGS_EVERY		5

/* What the pollers that need RTNL share. */
static const char rtnl_users;

static bool port_excluded(struct rocetel_port *port, struct net_device *dev)
{
	struct rocetel_link *link;
	bool excluded;

	rcu_read_lock();
	link = rcu_dereference((rcu_dereference(port->bond) ?: port)->link);
	excluded = rocetel_netdev_excluded(dev) ||
		   rocetel_excluded(port->bus) ||
		   (link && rocetel_device_excluded(link->device));
	rcu_read_unlock();
	return excluded;
}

/* Calls no driver. Software devices, which come in thousands, are left out. */
static bool may_report_pfc(const struct net_device *dev)
{
	return dev->type == ARPHRD_ETHER &&
	       (dev->dcbnl_ops || (dev->ethtool_ops->get_ethtool_stats &&
				   (dev->dev.parent || !dev->rtnl_link_ops)));
}

/* Returns the driver's table or an error, and copies its names to @port. */
static const struct rocetel_eth_vendor *identify(struct net_device *dev,
						 struct rocetel_port *port)
{
	const struct rocetel_eth_vendor *vendor;
	struct rocetel_netdev_reading *r;
	int err;

	r = rocetel_allocated(kzalloc(sizeof(*r), GFP_KERNEL));
	if (!r)
		return ERR_PTR(-ENOMEM);
	r->want_driver = true;
	err = rocetel_ethtool_read(dev, r);
	vendor = err ? ERR_PTR(err < 0 ? err : -EAGAIN) : r->vendor;
	if (!err && port) {
		spin_lock_irq(&port->lock);
		strscpy(port->driver, r->driver.driver, sizeof(port->driver));
		if (strcasecmp(r->driver.bus_info, "N/A"))
			strscpy(port->bus, r->driver.bus_info,
				sizeof(port->bus));
		if (strcasecmp(r->driver.fw_version, "N/A"))
			strscpy(port->firmware, r->driver.fw_version,
				sizeof(port->firmware));
		port->table = vendor->name;
		spin_unlock_irq(&port->lock);
	}
	kfree(r);
	return vendor;
}

/* Returns 1 or 0, or a negative errno if the driver cannot be asked yet. */
static int reports_pfc(struct net_device *dev)
{
	struct rocetel_port *port = rocetel_port_of(dev);
	const struct rocetel_eth_vendor *vendor;

	if (dev->dcbnl_ops && dev->dcbnl_ops->ieee_getpfc)
		return 1;
	if (port ? port_excluded(port, dev) : rocetel_netdev_excluded(dev))
		return -EPERM;
	vendor = identify(dev, NULL);
	return IS_ERR(vendor) ? PTR_ERR(vendor) : !!vendor->stats;
}

static int open_netdev(struct rocetel_port *port, struct net_device *dev)
{
	const struct rocetel_eth_vendor *vendor = identify(dev, port);
	struct mlx5_regs *direct = NULL;
	struct rocetel_eth *eth;

	if (IS_ERR(vendor))
		return PTR_ERR(vendor);
	if (vendor->flags & ETH_MLX5_REGISTERS)
		direct = rocetel_mlx5_open(dev);
	if (IS_ERR(direct))
		return PTR_ERR(direct);
	eth = rocetel_eth_new(vendor);
	if (!eth) {
		kvfree(direct);
		return -ENOMEM;
	}

	eth->direct = direct;
	eth->sees_mac = dev->dcbnl_ops || !vendor->stats;
	eth->reading.vendor = vendor;
	eth->reading.poller = &port->poller;
	port->poller.min_period_ns = vendor->refresh_ms * NSEC_PER_MSEC / 10;
	port->eth = eth;
	if (direct) {
		rocetel_poller_share(&port->poller,
				     rocetel_card_of(dev->dev.parent));
		return -EAGAIN;
	}
	return rocetel_excluded(port->bus) ? ROCETEL_POLL_EXCLUDED : 0;
}

/* A bond or a VLAN would ask the NICs beneath it, under RTNL. Returns false if
 * none of those is a port.
 */
static bool inherit_speed(struct net_device *dev, u32 *speed_mbps)
{
	struct rocetel_port *nic;
	struct net_device *lower;
	struct list_head *iter;
	bool stacked = false;

	*speed_mbps = 0;
	netdev_for_each_lower_dev(dev, lower, iter) {
		nic = rocetel_port_of(lower);
		stacked |= !!nic;
		if (netif_is_lag_port(lower) && !net_lag_port_dev_txable(lower))
			continue;
		if (nic && nic->config.up)
			*speed_mbps += READ_ONCE(nic->config.speed_mbps);
	}
	return stacked;
}

static int read_by_ethtool(struct rocetel_eth *eth, struct net_device *dev)
{
	struct rocetel_netdev_reading *r = &eth->reading;
	u32 speed_mbps = 0;
	int err;

	/* With no table, one look for pause-like names is enough. */
	r->want_stats = r->vendor->stats || !eth->mapped;
	r->want_pfc_counts = r->vendor->dcb_stats;
	r->want_pause_counts = !eth->stats_have_link_pause;
	r->want_speed = r->want_settings && !inherit_speed(dev, &speed_mbps);
	err = rocetel_ethtool_read(dev, r);
	if (r->want_settings && !r->want_speed)
		r->speed_mbps = speed_mbps;
	return err;
}

static bool has_xdp(const struct net_device *dev)
{
	int mode;

	for (mode = 0; mode < __MAX_XDP_MODE; mode++)
		if (READ_ONCE(dev->xdp_state[mode].prog) ||
		    READ_ONCE(dev->xdp_state[mode].link))
			return true;
	return false;
}

static int read_device(struct rocetel_port *port, struct net_device *dev)
{
	struct rocetel_netdev_reading *r;
	struct rocetel_eth *eth;
	int err;

	if (!dev || port_excluded(port, dev))
		return ROCETEL_POLL_EXCLUDED;
	err = port->eth ? 0 : open_netdev(port, dev);
	if (err)
		return err == -EAGAIN ? ROCETEL_POLL_BUSY : err;

	eth = port->eth;
	r = &eth->reading;
	/* Else a stretch would make each read dearer, and so feed itself. */
	r->interval_ns = eth->direct ?
		rocetel_poller_interval_ns(&port->poller) :
		rocetel_param_ns(INTERVAL_MS);
	r->want_settings = !port->poller.sampling &&
		(atomic_dec_if_positive(&port->settings_stale) >= 0 ||
		 port->poller.started_at - eth->settings_at >=
		 SETTINGS_EVERY * r->interval_ns);
	WRITE_ONCE(port->config.xdp, has_xdp(dev));

	err = eth->direct ? rocetel_mlx5_read(eth->direct, dev, r) :
			    read_by_ethtool(eth, dev);
	if (err && r->want_settings)
		atomic_cmpxchg(&port->settings_stale, 0, 1);
	return err;
}

static int read_under_rtnl(struct rocetel_port *port)
{
	int err;

	if (!rtnl_trylock()) {
		rocetel_lose(RTNL_BUSY, 1);
		return ROCETEL_POLL_BUSY;
	}
	err = read_device(port, port->dev);
	rocetel_poll_call_done(&port->poller);
	rtnl_unlock();
	rocetel_use(RTNL_US, DIV_ROUND_CLOSEST(port->poller.longest_call_ns,
					       NSEC_PER_USEC));
	return err;
}

static int read_port(struct rocetel_poller *poller)
{
	struct rocetel_port *port = container_of(poller, typeof(*port), poller);
	struct net_device *dev;
	int err;

	if (port->eth && port->eth->direct) {
		dev = rocetel_port_get_netdev(port);
		err = read_device(port, dev);
		dev_put(dev);
	} else {
		err = read_under_rtnl(port);
	}

	if (!err)
		rocetel_eth_digest(port);
	else if (err == -ENODEV || err == ROCETEL_POLL_EXCLUDED)
		rocetel_watcher.nic_gone(port);
	if (port->eth) {
		kvfree(port->eth->reading.buffer);
		port->eth->reading.buffer = NULL;
	}
	return err;
}

static int netdev_add(struct rocetel_port *port)
{
	rocetel_poller_init(&port->poller, port->keys.netdev, read_port,
			    &rtnl_users);
	return 0;
}

static int netdev_update(struct rocetel_port *port)
{
	if (!port->moving && list_empty(&port->poller.node))
		rocetel_poller_start(&port->poller);
	return 0;
}

static void netdev_stop(struct rocetel_port *port)
{
	rocetel_poller_stop(&port->poller);
	rocetel_watcher.nic_gone(port);
}

static void netdev_free(struct rocetel_port *port)
{
	rocetel_eth_free(port->eth);
}

const struct rocetel_source_ops rocetel_netdev_source = {
	.may_want = may_report_pfc,
	.wants = reports_pfc,
	.add = netdev_add,
	.update = netdev_update,
	.stop = netdev_stop,
	.free = netdev_free,
};
