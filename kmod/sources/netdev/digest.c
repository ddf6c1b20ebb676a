// SPDX-License-Identifier: GPL-2.0
/* Turns a reading of a netdev into its port's counters and settings. */
#include <linux/jhash.h>

#include "model/status.h"
#include "sources/derived.h"
#include "sources/netdev/netdev.h"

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

void rocetel_eth_free(struct rocetel_eth *eth)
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

struct rocetel_eth *rocetel_eth_new(const struct rocetel_eth_vendor *vendor)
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
		rocetel_eth_free(eth);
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

void rocetel_eth_digest(struct rocetel_port *port)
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
