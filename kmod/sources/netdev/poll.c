// SPDX-License-Identifier: GPL-2.0
/* Polls a port's netdev, and publishes its counters and settings. */
#include <linux/if_arp.h>
#include <linux/jhash.h>
#include <linux/rtnetlink.h>
#include <net/lag.h>

#include "compat/compat.h"
#include "model/status.h"
#include "sources/derived.h"
#include "sources/netdev/netdev.h"
#include "sources/sources.h"

/* Settings cost firmware commands too, and seldom change. */
#define SETTINGS_EVERY		5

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

static const struct rocetel_stat pause_count_stats[] = {
	[ROCETEL_DIRECTION_RX] = { "rx", CTR(RX_LINK_PAUSE_FRAMES) },
	[ROCETEL_DIRECTION_TX] = { "tx", CTR(TX_LINK_PAUSE_FRAMES) },
	[PAUSE_STORMS] = { "storms", CTR(PAUSE_STORM_ERRORS) },
	{}
};

static const struct rocetel_stat slow_stats[] = {
	[SLOW_CRC_ERRORS] = { "crc", CTR(RX_CRC_ERRORS) },
	[SLOW_SYMBOL_ERRORS] = { "symbols", CTR(RX_SYMBOL_ERRORS) },
	[SLOW_CORRECTED_BITS] = { "bits", CTR(FEC_CORRECTIONS) },
	[SLOW_UNCORRECTABLE] = { "blocks", CTR(FEC_UNCORRECTABLE_BLOCKS) },
	[SLOW_LINK_DOWNS] = { "downs", CTR(LINK_DOWN_EVENTS), STAT_32BIT },
	[SLOW_READ_STALLS] = { "reads", CTR(PCIE_READ_STALLS), STAT_32BIT },
	[SLOW_WRITE_STALLS] = { "writes", CTR(PCIE_WRITE_STALLS), STAT_32BIT },
	[SLOW_BUFFER_DISCARDS] = { "discards_#", CTR(RX_BUFFER_DISCARDS) },
	{}
};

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

static void eth_free(struct rocetel_eth *eth)
{
	if (!eth)
		return;
	kvfree(eth->direct);
	kfree(eth->stats);
	kfree(eth->pfc_counts);
	kfree(eth->pause_counts);
	kfree(eth->slow);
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
	eth->stats = rocetel_stats_new(vendor->stats, true);
	eth->pfc_counts = rocetel_stats_new(vendor->dcb_stats, true);
	eth->pause_counts = rocetel_stats_new(pause_count_stats, true);
	eth->slow = rocetel_stats_new(slow_stats, true);
	if (!eth->stats || !eth->pfc_counts || !eth->pause_counts ||
	    !eth->slow) {
		eth_free(eth);
		return NULL;
	}

	for (i = 0; i < ROCETEL_PRIOS; i++) {
		snprintf(name, sizeof(name), "indications_%d", i);
		rocetel_stats_map(eth->pfc_counts, name, i);
		snprintf(name, sizeof(name), "requests_%d", i);
		rocetel_stats_map(eth->pfc_counts, name, ROCETEL_PRIOS + i);
		snprintf(name, sizeof(name), "discards_%d", i);
		rocetel_stats_map(eth->slow, name, SLOW_BUFFER_DISCARDS + i);
	}
	for (i = 0; i <= PAUSE_STORMS; i++)
		rocetel_stats_map(eth->pause_counts, pause_count_stats[i].name,
				  i);
	for (i = 0; i < SLOW_BUFFER_DISCARDS; i++)
		rocetel_stats_map(eth->slow, slow_stats[i].name, i);
	memset64(eth->reading.slow, ROCETEL_UNREADABLE, NR_SLOW);
	return eth;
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

/* An equal count is not enough: PFC may have moved to another priority. */
static void map_names(struct rocetel_port *port)
{
	const struct rocetel_netdev_reading *r = &port->eth->reading;
	char name[ETH_GSTRING_LEN + 1] = {};
	struct rocetel_eth *eth = port->eth;
	unsigned int i;
	u32 hash;

	hash = jhash2((u32 *)r->names, r->count * ETH_GSTRING_LEN / 4, 0);
	if (eth->mapped && hash == eth->names_hash)
		return;

	rocetel_stats_unmap(eth->stats);
	eth->unmapped.count = 0;
	for (i = 0; i < r->count; i++) {
		memcpy(name, r->names[i], ETH_GSTRING_LEN);
		if (!rocetel_stats_map(eth->stats, name, i))
			rocetel_unmapped_note(&eth->unmapped, name);
	}
	spin_lock_irq(&port->lock);
	port->unmapped = eth->unmapped;
	spin_unlock_irq(&port->lock);

	if (eth->mapped && !r->want_settings)
		rocetel_port_settings_changed(port);
	eth->mapped = true;
	eth->names_hash = hash;
}

/* Where the NIC has no total of its own, the priorities make one. After the
 * first reading only their rises count, since one may come with old counts.
 */
static void total_pfc_frames(struct rocetel_totals *totals, bool first)
{
	struct rocetel_counters *sum = &totals[ROCETEL_NO_PRIO].total;
	const struct rocetel_totals *prio;
	unsigned int id;

	for (id = CTR(RX_PAUSE_FRAMES); id <= CTR(TX_XOFF_FRAMES); id++) {
		if (rocetel_knows(sum, id))
			continue;
		for (prio = totals; prio < totals + ROCETEL_PRIOS; prio++) {
			if (rocetel_knows(&prio->total, id))
				__set_bit(id, sum->known);
			sum->value[id] += rocetel_or_zero(first ? &prio->total :
							  &prio->delta, id);
		}
	}
}

static void hide_unproven_mac(struct rocetel_eth *eth)
{
	struct rocetel_totals *each, *end = eth->totals + ROCETEL_PRIOS + 1;

	for (each = eth->totals; each < end && !eth->sees_mac; each++)
		eth->sees_mac = rocetel_counters_sum(&each->total,
						     NOT_ROCE_TRAFFIC);
	for (each = eth->totals; each < end && !eth->sees_mac; each++) {
		rocetel_counters_keep(&each->total, ROCE_TRAFFIC);
		rocetel_counters_keep(&each->delta, ROCE_TRAFFIC);
	}
}

static bool was_read(const struct rocetel_eth *eth, unsigned int row)
{
	return !(eth->reading.skipped & BIT(row));
}

static void measure(struct rocetel_port *port)
{
	struct rocetel_eth *eth = port->eth;
	const struct rocetel_netdev_reading *r = &eth->reading;
	struct rocetel_totals *totals = eth->totals;
	struct rocetel_raw raw = {
		.values = r->values,
		.time = r->time,
		.speed_mbps = port->highest_mbps,
		.own_class = r->own_class,
		.skipped = r->skipped,
		.fails_as_zero = !eth->direct,
	};
	bool first = !totals->total.read_at;
	bool any = false;
	int i;

	for (i = 0; i < ROCETEL_PRIOS; i++)
		if (was_read(eth, i))
			rocetel_totals_begin(&totals[i],
					     r->prio_time[i] ?: r->time);
		else
			rocetel_counters_reset(&totals[i].delta, 0);
	/* Even in a sample, this row sums the pauses of the others. */
	rocetel_totals_begin(&totals[ROCETEL_NO_PRIO], r->time);
	rocetel_stats_read(eth->stats, &raw, totals);
	eth->stats_have_link_pause =
		rocetel_knows_either(&totals[ROCETEL_NO_PRIO].total,
				     CTR(RX_LINK_PAUSE_FRAMES));
	if (!eth->direct) {
		raw.values = r->pfc_counts;
		rocetel_stats_read(eth->pfc_counts, &raw, totals);
		raw.values = r->pause_counts;
		rocetel_stats_read(eth->pause_counts, &raw, totals);
	}
	raw.values = r->slow;
	rocetel_stats_read(eth->slow, &raw, totals);
	total_pfc_frames(totals, first);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		rocetel_totals_end(&totals[i]);

	hide_unproven_mac(eth);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		any |= !rocetel_is_empty(&totals[i].total);
	WRITE_ONCE(port->has_counters, any);
}

static void expose(struct rocetel_port *port,
		   const struct rocetel_totals *totals)
{
	const struct rocetel_counters *delta;
	int prio;

	spin_lock_irq(&port->lock);
	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		delta = &totals[prio].delta;
		rocetel_counters_add(&port->paused[prio], delta,
				     TRAIT(PAUSE_SIGN));
		if (rocetel_knows_any(delta, TRAIT(PAUSE_SIGN)))
			port->pause_readings[prio]++;
	}
	spin_unlock_irq(&port->lock);
}

static void publish_counters(struct rocetel_port *port)
{
	const struct rocetel_totals *totals = port->eth->totals;
	struct rocetel_port *bond;
	int i;

	spin_lock_irq(&port->lock);
	for (i = 0; i <= ROCETEL_NO_PRIO; i++)
		if (was_read(port->eth, i))
			port->hw[i] = totals[i].total;
	if (port->eth->reading.want_settings)
		port->slow_read_at = port->eth->reading.time;
	spin_unlock_irq(&port->lock);

	expose(port, totals);
	rcu_read_lock();
	bond = rcu_dereference(port->bond);
	if (bond)
		expose(bond, totals);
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
	port->max_mbps = r->max_mbps;
	spin_unlock_irq(&port->lock);

	if (changed && port->eth->settings_at)
		rocetel_watcher.port_event(port, ROCETEL_EVENT_CONFIG_CHANGE);
	if (remapped) {
		rocetel_port_overrule(port, 0, 0, ROCETEL_NO_PRIO);
		rocetel_port_refresh_qps(port);
	}
	rcu_read_lock();
	bond = rcu_dereference(port->bond);
	if (bond && (remapped || sped))
		rocetel_port_settings_changed(bond);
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

/* Corrected bits always rise, and are not read when the others are. */
static bool any_increment(const struct rocetel_eth *eth)
{
	const struct rocetel_counters *delta;
	int i;

	for (i = 0; i <= ROCETEL_NO_PRIO; i++) {
		delta = &eth->totals[i].delta;
		if (rocetel_counters_sum(delta, ANY_COUNTER) >
		    rocetel_or_zero(delta, CTR(FEC_CORRECTIONS)))
			return true;
	}
	return false;
}

static void watch(struct rocetel_port *port)
{
	const struct rocetel_eth_vendor *vendor = port->eth->reading.vendor;
	struct rocetel_eth *eth = port->eth;
	u64 refresh = (u64)vendor->refresh_ms * NSEC_PER_MSEC;
	struct rocetel_counters *rest = &eth->totals[ROCETEL_NO_PRIO].delta;
	struct rocetel_reading reading = {
		ROCETEL_READER_NETDEV, ROCETEL_SOURCE_HW
	};
	u64 span = eth->reading.time - eth->watched_at[ROCETEL_NO_PRIO];

	/* Counters that the NIC has not refreshed do not show a quiet spell. */
	if (span < refresh + refresh / 2 && !any_increment(eth))
		return;
	rocetel_attribute_traffic(port, eth->totals, eth->reading.skipped);

	reading.pauses = vendor->flags & ETH_COUNTS_PAUSE_START ?
		ROCETEL_COUNTS_PAUSE_STARTS : ROCETEL_COUNTS_PAUSE_ENDS;
	for (; reading.prio <= ROCETEL_NO_PRIO; reading.prio++) {
		if (!was_read(eth, reading.prio))
			continue;
		reading.delta = &eth->totals[reading.prio].delta;
		span = reading.delta->read_at - eth->watched_at[reading.prio];
		eth->watched_at[reading.prio] = reading.delta->read_at;
		reading.span_ns = max(span, refresh);
		rocetel_watcher.reading(port, &reading);
		bitmap_andnot(rest->known, rest->known, reading.delta->known,
			      ROCETEL_NR_COUNTERS);
	}
}

static void digest(struct rocetel_port *port)
{
	struct rocetel_eth *eth = port->eth;
	bool had_counters = port->has_counters;

	if (eth->reading.has_settings) {
		if (!eth->reading.want_speed && !eth->direct)
			inherit_dscp_table(port);
		publish_settings(port);
	}
	/* The names of registers never change. */
	if (eth->direct ? !eth->mapped :
	    eth->reading.count || eth->reading.want_stats)
		map_names(port);
	measure(port);
	if (had_counters || port->has_counters) {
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
	eth_free(port->eth);
}

const struct rocetel_source_ops rocetel_netdev_source = {
	.may_want = may_report_pfc,
	.wants = reports_pfc,
	.add = netdev_add,
	.update = netdev_update,
	.stop = netdev_stop,
	.free = netdev_free,
};
