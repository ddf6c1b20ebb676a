// SPDX-License-Identifier: GPL-2.0
/* Polls a port's netdev, and publishes its counters and settings. */
#include <linux/if_arp.h>
#include <linux/jhash.h>
#include <linux/pci.h>
#include <linux/rtnetlink.h>
#include <net/lag.h>

#include "compat.h"
#include "hw/hw.h"
#include "qp/device.h"
#include "qp/inventory.h"
#include "status.h"
#include "watch/event.h"

/* Settings cost firmware commands too, and seldom change. */
#define SETTINGS_EVERY		5
#define LINK_PAUSE_FRAMES \
	(CTR_BIT(RX_LINK_PAUSE_FRAMES) | CTR_BIT(TX_LINK_PAUSE_FRAMES))
#define PFC_FRAMES							\
	(CTR_BIT(RX_PAUSE_FRAMES) | CTR_BIT(TX_PAUSE_FRAMES) |		\
	 CTR_BIT(RX_XOFF_FRAMES) | CTR_BIT(TX_XOFF_FRAMES))

struct rocetel_eth {
	const struct rocetel_eth_vendor *vendor;
	/* The state of the vendor's direct reader, or NULL for ethtool. */
	void *direct;
	struct rocetel_netdev_reading reading;
	struct rocetel_unmapped unmapped;
	struct rocetel_feed *stats;
	struct rocetel_feed *pfc_counts;
	struct rocetel_feed *pause_counts;
	u32 names_hash;
	unsigned int nr_names;
	bool mapped;
	bool has_counters;
	bool stats_have_link_pause;
	/* A VF may list the physical port's counters and never fill them. */
	bool sees_mac;
	u64 settings_at;
	u64 sampled_at;
	struct rocetel_meter meters[ROCETEL_PRIOS + 1];
	struct rocetel_nic_storms storms;
};

static const struct rocetel_stat pause_count_stats[] = {
	{ "rx", CTR(RX_LINK_PAUSE_FRAMES) },
	{ "tx", CTR(TX_LINK_PAUSE_FRAMES) },
	{}
};

/* What the pollers that need RTNL share. */
static const char rtnl_users;

/* The physical function whose firmware serves @function, or NULL. */
const struct device *rocetel_card_of(struct device *function)
{
	while (function && !dev_is_pci(function))
		function = function->parent;
	return function ? &pci_physfn(to_pci_dev(function))->dev : NULL;
}

bool rocetel_netdev_excluded(struct net_device *dev)
{
	struct net_device *master;
	bool excluded;

	rcu_read_lock();
	master = netif_is_bond_slave(dev) ?
		netdev_master_upper_dev_get_rcu(dev) : NULL;
	excluded = rocetel_excluded(dev->name) ||
		   (master && rocetel_excluded(master->name)) ||
		   (dev->dev.parent &&
		    rocetel_excluded(dev_name(dev->dev.parent)));
	rcu_read_unlock();
	return excluded;
}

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
bool rocetel_eth_may_report_pfc(const struct net_device *dev)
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
	err = rocetel_netdev_read(dev, r);
	vendor = err ? ERR_PTR(err < 0 ? err : -EAGAIN) : r->vendor;
	if (!err && port) {
		spin_lock_irq(&port->lock);
		strscpy(port->driver, r->driver.driver, sizeof(port->driver));
		if (strcasecmp(r->driver.bus_info, "N/A"))
			strscpy(port->bus, r->driver.bus_info,
				sizeof(port->bus));
		port->table = vendor->name;
		spin_unlock_irq(&port->lock);
	}
	kfree(r);
	return vendor;
}

/* Returns 1 or 0, or a negative errno if the driver cannot be asked yet. */
int rocetel_eth_reports_pfc(struct net_device *dev)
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

void rocetel_eth_free(struct rocetel_eth *eth)
{
	if (!eth)
		return;
	kvfree(eth->direct);
	kfree(eth->stats);
	kfree(eth->pfc_counts);
	kfree(eth->pause_counts);
	kvfree(eth);
}

static struct rocetel_eth *eth_new(const struct rocetel_eth_vendor *vendor)
{
	struct rocetel_eth *eth;
	char name[16];
	int i;

	eth = rocetel_allocated(kvzalloc(sizeof(*eth), GFP_KERNEL));
	if (!eth)
		return NULL;
	eth->vendor = vendor;
	eth->stats = rocetel_feed_new(vendor->stats, true);
	eth->pfc_counts = rocetel_feed_new(vendor->dcb_stats, true);
	eth->pause_counts = rocetel_feed_new(pause_count_stats, true);
	if (!eth->stats || !eth->pfc_counts || !eth->pause_counts) {
		rocetel_eth_free(eth);
		return NULL;
	}

	for (i = 0; i < ROCETEL_PRIOS; i++) {
		snprintf(name, sizeof(name), "indications_%d", i);
		rocetel_feed_map(eth->pfc_counts, name, i);
		snprintf(name, sizeof(name), "requests_%d", i);
		rocetel_feed_map(eth->pfc_counts, name, ROCETEL_PRIOS + i);
	}
	rocetel_feed_map(eth->pause_counts, "rx", ROCETEL_DIRECTION_RX);
	rocetel_feed_map(eth->pause_counts, "tx", ROCETEL_DIRECTION_TX);
	return eth;
}

static int open_netdev(struct rocetel_port *port, struct net_device *dev)
{
	const struct rocetel_eth_vendor *vendor = identify(dev, port);
	struct rocetel_eth *eth;
	void *direct = NULL;

	if (IS_ERR(vendor))
		return PTR_ERR(vendor);
	if (vendor->direct)
		direct = vendor->direct->open(dev);
	if (IS_ERR(direct))
		return PTR_ERR(direct);
	eth = eth_new(vendor);
	if (!eth) {
		kvfree(direct);
		return -ENOMEM;
	}

	eth->direct = direct;
	eth->sees_mac = dev->dcbnl_ops || !vendor->stats;
	eth->reading.vendor = vendor;
	eth->reading.poller = &port->poller;
	port->poller.min_period_ns = vendor->refresh_ms * NSEC_PER_MSEC / 10;
	/* Pairs with the acquire in rocetel_eth_has_counters(). */
	smp_store_release(&port->eth, eth);
	if (direct) {
		rocetel_poller_share(&port->poller,
				     rocetel_card_of(dev->dev.parent));
		return -EAGAIN;
	}
	return rocetel_excluded(port->bus) ? ROCETEL_POLL_EXCLUDED : 0;
}

bool rocetel_eth_has_counters(const struct rocetel_port *port)
{
	/* Pairs with the release in open_netdev(). */
	const struct rocetel_eth *eth = smp_load_acquire(&port->eth);

	return eth && READ_ONCE(eth->has_counters);
}

/* Twice, since a driver may announce a change before it has made it. */
void rocetel_eth_settings_changed(struct rocetel_port *port)
{
	if (atomic_xchg(&port->settings_stale, 2) < 2)
		rocetel_poller_soon(&port->poller);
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
	r->want_stats = eth->vendor->stats || !eth->mapped;
	r->want_pfc_counts = eth->vendor->dcb_stats;
	r->want_pause_counts = !eth->stats_have_link_pause;
	r->want_speed = r->want_settings && !inherit_speed(dev, &speed_mbps);
	err = rocetel_netdev_read(dev, r);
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
	u64 due = SETTINGS_EVERY * rocetel_param_ns(INTERVAL_MS);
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
	r->want_settings = atomic_dec_if_positive(&port->settings_stale) >= 0 ||
			   port->poller.started_at - eth->settings_at >= due;
	WRITE_ONCE(port->config.xdp, has_xdp(dev));

	err = eth->direct ? eth->vendor->direct->read(eth->direct, dev, r) :
			    read_by_ethtool(eth, dev);
	if (err && r->want_settings)
		atomic_cmpxchg(&port->settings_stale, 0, 1);
	return err;
}

/* An equal count is not enough: PFC may have moved to another priority. */
static void map_names(struct rocetel_port *port)
{
	const struct rocetel_netdev_reading *r = &port->eth->reading;
	char name[ETH_GSTRING_LEN + 1] = {};
	struct rocetel_eth *eth = port->eth;
	unsigned int i;
	u32 hash;

	hash = jhash2((u32 *)r->names, r->count * ETH_GSTRING_LEN / 4, 0);
	if (eth->mapped && hash == eth->names_hash && r->count == eth->nr_names)
		return;

	rocetel_feed_unmap(eth->stats);
	eth->unmapped.count = 0;
	for (i = 0; i < r->count; i++) {
		memcpy(name, r->names[i], ETH_GSTRING_LEN);
		if (!rocetel_feed_map(eth->stats, name, i))
			rocetel_unmapped_note(&eth->unmapped, name);
	}
	spin_lock_irq(&port->lock);
	port->unmapped = eth->unmapped;
	spin_unlock_irq(&port->lock);

	if (eth->mapped && !r->want_settings)
		rocetel_eth_settings_changed(port);
	eth->mapped = true;
	eth->names_hash = hash;
	eth->nr_names = r->count;
}

/* Where the NIC has no total of its own, the priorities make one. After the
 * first reading only their rises count, since one may come with old counts.
 */
static void total_pfc_frames(struct rocetel_meter *meters, bool first)
{
	struct rocetel_counters *sum = &meters[ROCETEL_NO_PRIO].total;
	unsigned long mask = PFC_FRAMES & ~sum->known;
	const struct rocetel_counters *part;
	const struct rocetel_meter *meter;
	unsigned int id;

	rocetel_for_each_counter(id, mask) {
		for (meter = meters; meter < meters + ROCETEL_PRIOS; meter++) {
			sum->known |= meter->total.known & BIT(id);
			part = first ? &meter->total : &meter->delta;
			sum->value[id] += rocetel_or_zero(part, id);
		}
	}
}

static void hide_unproven_mac(struct rocetel_eth *eth)
{
	struct rocetel_meter *meter, *end = eth->meters + ROCETEL_PRIOS + 1;

	for (meter = eth->meters; meter < end && !eth->sees_mac; meter++)
		eth->sees_mac = rocetel_counters_sum(&meter->total,
						     ~ROCETEL_ROCE_TRAFFIC);
	for (meter = eth->meters; meter < end && !eth->sees_mac; meter++) {
		meter->total.known &= ROCETEL_ROCE_TRAFFIC;
		meter->delta.known &= ROCETEL_ROCE_TRAFFIC;
	}
}

static void measure(struct rocetel_port *port)
{
	struct rocetel_eth *eth = port->eth;
	const struct rocetel_netdev_reading *r = &eth->reading;
	struct rocetel_meter *meters = eth->meters;
	struct rocetel_raw raw = {
		.values = r->values,
		.time = r->time,
		.speed_mbps = port->highest_mbps,
		.own_class = r->own_class,
		.fails_as_zero = !eth->direct,
	};
	bool first = !meters->total.read_at;
	unsigned long known = 0;
	int i;

	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		rocetel_meter_begin(&meters[i], r->time);
	rocetel_feed_read(eth->stats, &raw, meters);
	eth->stats_have_link_pause = meters[ROCETEL_NO_PRIO].total.known &
				     LINK_PAUSE_FRAMES;
	if (!eth->direct) {
		raw.values = r->pfc_counts;
		rocetel_feed_read(eth->pfc_counts, &raw, meters);
		raw.values = r->pause_counts;
		rocetel_feed_read(eth->pause_counts, &raw, meters);
	}
	total_pfc_frames(meters, first);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		rocetel_meter_end(&meters[i]);

	hide_unproven_mac(eth);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		known |= meters[i].total.known;
	WRITE_ONCE(eth->has_counters, known != 0);
}

static void expose(struct rocetel_port *port,
		   const struct rocetel_meter *meters)
{
	const struct rocetel_counters *delta;
	int prio;

	spin_lock_irq(&port->lock);
	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		delta = &meters[prio].delta;
		rocetel_counters_add(&port->paused[prio], delta,
				     ROCETEL_PAUSE_SIGNS);
		if (delta->known & ROCETEL_PAUSE_SIGNS)
			port->pause_readings[prio]++;
	}
	spin_unlock_irq(&port->lock);
}

static void publish_counters(struct rocetel_port *port)
{
	const struct rocetel_meter *meters = port->eth->meters;
	struct rocetel_port *bond;
	int i;

	spin_lock_irq(&port->lock);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		port->hw[i] = meters[i].total;
	spin_unlock_irq(&port->lock);

	expose(port, meters);
	rcu_read_lock();
	bond = rcu_dereference(port->bond);
	if (bond)
		expose(bond, meters);
	rcu_read_unlock();
}

static void publish_settings(struct rocetel_port *port)
{
	const struct rocetel_netdev_reading *r = &port->eth->reading;
	struct rocetel_settings *old = &port->config.settings;
	bool changed = memcmp(old, &r->settings, sizeof(*old));
	bool sped = port->config.speed_mbps != r->speed_mbps;
	struct rocetel_port *bond;
	bool remapped;

	remapped = old->trust != r->settings.trust ||
		   memcmp(old->dscp_prio, r->settings.dscp_prio, ROCETEL_DSCPS);
	spin_lock_irq(&port->lock);
	*old = r->settings;
	WRITE_ONCE(port->config.speed_mbps, r->speed_mbps);
	WRITE_ONCE(port->highest_mbps, max(port->highest_mbps, r->speed_mbps));
	spin_unlock_irq(&port->lock);

	if (changed && port->eth->settings_at)
		rocetel_event_config(port, ROCETEL_EVENT_CONFIG_CHANGE);
	if (remapped)
		rocetel_port_overrule(port, 0, 0, ROCETEL_NO_PRIO);
	rcu_read_lock();
	if (remapped)
		rocetel_inventory_refresh_port(port);
	bond = rcu_dereference(port->bond);
	if (bond && (remapped || sped))
		rocetel_eth_settings_changed(bond);
	rcu_read_unlock();
	if (r->want_settings)
		port->eth->settings_at = port->poller.started_at;
}

/* A bond has no DCB of its own: its QPs go by its first member's table. */
static void inherit_dscp_table(struct rocetel_port *port)
{
	struct rocetel_settings *settings = &port->eth->reading.settings;
	struct rocetel_port *member;
	unsigned long id;

	rcu_read_lock();
	xa_for_each(&rocetel_ports, id, member) {
		if (rcu_access_pointer(member->bond) != port)
			continue;
		spin_lock_irq(&member->lock);
		settings->trust = member->config.settings.trust;
		memcpy(settings->dscp_prio, member->config.settings.dscp_prio,
		       ROCETEL_DSCPS);
		spin_unlock_irq(&member->lock);
		if (settings->trust == ROCETEL_TRUST_DSCP)
			break;
	}
	rcu_read_unlock();
}

static bool any_increment(const struct rocetel_eth *eth)
{
	int i;

	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		if (rocetel_counters_sum(&eth->meters[i].delta, ~0UL))
			return true;
	return false;
}

static void watch(struct rocetel_port *port)
{
	struct rocetel_eth *eth = port->eth;
	u64 refresh = (u64)eth->vendor->refresh_ms * NSEC_PER_MSEC;
	struct rocetel_counters *rest = &eth->meters[ROCETEL_NO_PRIO].delta;
	struct rocetel_reading reading = { ROCETEL_SOURCE_HW };
	u64 span = eth->reading.time - eth->sampled_at;

	/* Counters that the NIC has not refreshed do not show a quiet spell. */
	if (span < refresh + refresh / 2 && !any_increment(eth))
		return;
	eth->sampled_at = eth->reading.time;
	rocetel_attribute_traffic(port, eth->meters);

	reading.span_ns = max(span, refresh);
	for (; reading.prio <= ROCETEL_NO_PRIO; reading.prio++) {
		reading.delta = &eth->meters[reading.prio].delta;
		rocetel_watch(port, &reading);
		rest->known &= reading.delta == rest ? ~0UL :
						       ~reading.delta->known;
	}
	rocetel_nic_storms(port, &eth->storms, eth->vendor, eth->meters,
			   reading.span_ns);
}

/* For a port whose poller is not running. */
void rocetel_eth_end_storms(struct rocetel_port *port)
{
	if (port->eth)
		rocetel_nic_storms_end(port, &port->eth->storms);
}

static void digest(struct rocetel_port *port)
{
	struct rocetel_eth *eth = port->eth;
	bool had_counters = eth->has_counters;

	if (eth->reading.has_settings) {
		if (!eth->reading.want_speed && !eth->direct)
			inherit_dscp_table(port);
		publish_settings(port);
	}
	if (eth->reading.count || eth->reading.want_stats)
		map_names(port);
	measure(port);
	if (had_counters || eth->has_counters) {
		publish_counters(port);
		watch(port);
	}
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
		digest(port);
	else if (err == -ENODEV || err == ROCETEL_POLL_EXCLUDED)
		rocetel_eth_end_storms(port);
	if (port->eth) {
		kvfree(port->eth->reading.buffer);
		port->eth->reading.buffer = NULL;
	}
	return err;
}

void rocetel_eth_init(struct rocetel_port *port)
{
	rocetel_poller_init(&port->poller, port->keys.netdev, read_port);
	rocetel_poller_share(&port->poller, &rtnl_users);
	atomic_set(&port->settings_stale, 1);
}
