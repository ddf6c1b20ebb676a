// SPDX-License-Identifier: GPL-2.0
/* Starts and stops a port's tap, and reads its counters. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>

#include "model/link.h"
#include "model/status.h"
#include "sources/sources.h"
#include "sources/tap/flow.h"
#include "sources/tap/tap.h"

#define STORM_CHECK_MS	4

/* Under RTNL. */
static bool exiting;

static bool knows_time(const struct rocetel_tap *tap)
{
	return tap->has_timed || READ_ONCE(tap->port->config.speed_mbps);
}

static void read_pauses(struct rocetel_tap *tap, unsigned int prio,
			struct rocetel_counters *counters)
{
	const struct rocetel_pause *pause;
	unsigned long flags;
	u64 now;
	int dir;

	spin_lock_irqsave(&tap->pause_lock, flags);
	now = ktime_get_ns();
	for (dir = 0; tap->sees_pauses && dir < ROCETEL_DIRECTIONS; dir++) {
		pause = &tap->pauses[prio][dir];
		rocetel_set(counters, CTR(RX_PAUSE_FRAMES) + dir,
			    pause->frames);
		rocetel_set(counters, CTR(RX_XOFF_FRAMES) + dir,
			    pause->xoff_frames);
		if (!knows_time(tap))
			continue;
		rocetel_set(counters, CTR(RX_PAUSE_US) + dir,
			    rocetel_pause_total(pause, now) / NSEC_PER_USEC);
		rocetel_set(counters, CTR(RX_PAUSE_TRANSITIONS) + dir,
			    pause->starts);
	}
	spin_unlock_irqrestore(&tap->pause_lock, flags);
}

static void add_packets(struct rocetel_tap *tap, unsigned int prio, u32 kinds,
			struct rocetel_counters *counters)
{
	const u64 *values;
	unsigned int id;
	int cpu;

	for_each_possible_cpu(cpu) {
		values = per_cpu_ptr(tap->stats, cpu)->prio[prio];
		for (id = 1; id < ROCETEL_WIRE_COUNTERS; id++)
			if (rocetel_is(id, kinds))
				rocetel_add(counters, id,
					    READ_ONCE(values[id]));
	}
}

/* A NIC that offloads RoCE passes none of it up, unless it is a mirror's. */
static bool sees_roce(struct rocetel_tap *tap)
{
	const struct rocetel_port *port = tap->port;
	const struct rocetel_link *link;
	bool offloads;
	int cpu, prio;
	u64 *values;

	if (READ_ONCE(tap->has_seen_roce))
		return true;
	rcu_read_lock();
	link = rocetel_port_user(port);
	offloads = link && !rocetel_link_is_soft(link);
	rcu_read_unlock();
	if (!offloads)
		return true;

	for_each_possible_cpu(cpu) {
		for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
			values = per_cpu_ptr(tap->stats, cpu)->prio[prio];
			if (READ_ONCE(values[CTR(RX_PACKETS)]) ||
			    READ_ONCE(values[CTR(TX_PACKETS)]))
				WRITE_ONCE(tap->has_seen_roce, true);
		}
	}
	return READ_ONCE(tap->has_seen_roce);
}

/* For a port that has been tapped. */
static void read_prio(struct rocetel_port *port, unsigned int prio, u32 kinds,
		      struct rocetel_counters *counters)
{
	rocetel_counters_reset(counters, ktime_get_ns());
	if (sees_roce(port->tap))
		add_packets(port->tap, prio, kinds, counters);
	read_pauses(port->tap, prio, counters);
	rocetel_counters_keep(counters, kinds);
}

static void read_port_pauses(struct rocetel_tap *tap,
			     struct rocetel_counters *counters)
{
	const struct rocetel_pause *link;
	int dir;

	spin_lock_irq(&tap->pause_lock);
	for (dir = 0; tap->sees_pauses && dir < ROCETEL_DIRECTIONS; dir++) {
		link = &tap->pauses[ROCETEL_NO_PRIO][dir];
		rocetel_set(counters, CTR(RX_PAUSE_FRAMES) + dir,
			    tap->pfc_frames[dir]);
		rocetel_set(counters, CTR(RX_XOFF_FRAMES) + dir,
			    tap->pfc_xoff_frames[dir]);
		rocetel_set(counters, CTR(RX_LINK_PAUSE_FRAMES) + dir,
			    link->frames);
		if (knows_time(tap))
			rocetel_set(counters, CTR(RX_LINK_PAUSE_US) + dir,
				    rocetel_pause_total(link, ktime_get_ns()) /
				    NSEC_PER_USEC);
	}
	spin_unlock_irq(&tap->pause_lock);
}

static void read_port(struct rocetel_port *port,
		      struct rocetel_counters *counters,
		      struct rocetel_histogram *latency)
{
	const struct rocetel_tap_stats *stats;
	int cpu, i;

	rocetel_counters_reset(counters, ktime_get_ns());
	memset(latency, 0, sizeof(*latency));
	read_port_pauses(port->tap, counters);
	if (!sees_roce(port->tap))
		return;

	for (i = 0; i < ROCETEL_PRIOS; i++)
		add_packets(port->tap, i, ANY_COUNTER, counters);
	for_each_possible_cpu(cpu) {
		stats = per_cpu_ptr(port->tap->stats, cpu);
		rocetel_add(counters, CTR(TRUNCATED_FRAMES),
			    READ_ONCE(stats->truncated));
		rocetel_add(counters, CTR(MALFORMED_FRAMES),
			    READ_ONCE(stats->malformed));
		latency->sum_ns += READ_ONCE(stats->latency.sum_ns);
		for (i = 0; i < ROCETEL_LATENCY_BUCKETS; i++)
			latency->buckets[i] +=
				READ_ONCE(stats->latency.buckets[i]);
	}
}

static int sample(struct rocetel_poller *poller)
{
	struct rocetel_tap *tap = container_of(poller, typeof(*tap), poller);
	struct rocetel_counters now, *last;
	struct rocetel_reading reading = {
		.reader = ROCETEL_READER_TAP,
		.source = ROCETEL_SOURCE_WIRE,
		.delta = &now,
		.span_ns = poller->started_at - tap->sampled_at,
	};

	tap->sampled_at = poller->started_at;
	if (!rocetel_port_tapped(tap->port))
		return 0;

	for (; reading.prio < ROCETEL_PRIOS; reading.prio++) {
		last = &tap->last[reading.prio];
		read_prio(tap->port, reading.prio, TRAIT(RECORDED), &now);
		rocetel_counters_deduct(&now, last);
		rocetel_counters_add(last, &now, ANY_COUNTER);
		rocetel_watcher.reading(tap->port, &reading);
	}
	return 0;
}

void rocetel_tap_watch_storms(struct rocetel_tap *tap)
{
	if (!delayed_work_pending(&tap->storm_work))
		queue_delayed_work(rocetel_wq, &tap->storm_work,
				   msecs_to_jiffies(STORM_CHECK_MS));
}

/* Returns whether a pause may still be going on. */
static bool look_for_storms(struct rocetel_tap *tap, bool gone)
{
	struct rocetel_pause_news news = {
		.source = ROCETEL_SOURCE_WIRE,
		.rule = ROCETEL_STORM_RULE_FRAMES,
		.resolution_ns = NSEC_PER_MSEC,
	};
	struct rocetel_pause_look look;
	bool open = false;
	int prio, dir;

	for (prio = 0; prio < ROCETEL_PRIOS; prio++) {
		for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
			spin_lock_irq(&tap->pause_lock);
			rocetel_pause_look(&tap->pauses[prio][dir],
					   ktime_get_ns(), &look);
			spin_unlock_irq(&tap->pause_lock);

			if (gone) {
				look.ended_run = max(look.ended_run,
						     look.open_run);
				look.open_run = 0;
			}
			open |= look.open;
			news.prio = prio;
			news.dir = dir;
			news.ended_ns = look.ended_run;
			news.open_ns = look.open_run;
			news.longest_ns = look.longest_pause;
			rocetel_watcher.tapped_pauses(tap->port, &news);
		}
	}
	return open;
}

static void check_storms(struct work_struct *work)
{
	struct rocetel_tap *tap = container_of(to_delayed_work(work),
					       typeof(*tap), storm_work);

	if (look_for_storms(tap, false))
		rocetel_tap_watch_storms(tap);
}

static struct rocetel_tap *tap_new(struct rocetel_port *port)
{
	struct net_device *dev = port->dev;
	struct rocetel_tap *tap;

	tap = rocetel_allocated(kvzalloc(sizeof(*tap), GFP_KERNEL));
	if (!tap)
		return NULL;
	tap->stats = alloc_percpu(struct rocetel_tap_stats);
	if (!tap->stats) {
		rocetel_lose(ALLOC_FAILURES, 1);
		kvfree(tap);
		return NULL;
	}

	tap->port = port;
	tap->sees_pauses = !dev->dev.parent && !dev->dcbnl_ops;
	tap->sampled_at = ktime_get_ns();
	spin_lock_init(&tap->pause_lock);
	INIT_DELAYED_WORK(&tap->storm_work, check_storms);
	rocetel_poller_init(&tap->poller, port->keys.netdev, sample, NULL);
	port->tap_poller = &tap->poller;
	rocetel_poller_start(&tap->poller);
	return tap;
}

/* First in, to see what a filter drops; last out, to see what really leaves. */
static int hook(struct rocetel_tap *tap)
{
	struct nf_hook_ops common = {
		.pf = NFPROTO_NETDEV,
		.dev = tap->port->dev,
		.priv = tap,
	};
	struct nf_hook_ops *in = &tap->hooks[0], *out = &tap->hooks[1];
	int err;

	*in = common;
	in->hook = rocetel_tap_ingress;
	in->hooknum = NF_NETDEV_INGRESS;
	in->priority = INT_MIN;
	*out = common;
	out->hook = rocetel_tap_egress;
	out->hooknum = NF_NETDEV_EGRESS;
	out->priority = INT_MAX;

	err = nf_register_net_hooks(dev_net(common.dev), tap->hooks,
				    ARRAY_SIZE(tap->hooks));
	if (err == -ENOMEM)
		rocetel_lose(ALLOC_FAILURES, 1);
	if (!err)
		tap->net = dev_net(common.dev);
	return err;
}

static bool is_wanted(struct rocetel_port *port)
{
	struct rocetel_link *link = rocetel_port_link(port);

	if (exiting || port->moving || port->dev->type != ARPHRD_ETHER)
		return false;
	if (port->config.tap_mode != ROCETEL_TAP_MODE_AUTO)
		return port->config.tap_mode == ROCETEL_TAP_MODE_ON;

	/* Before its QPs are known, their packets would be taken for flows. */
	return link && rocetel_link_is_soft(link) &&
	       READ_ONCE(link->device->ready) &&
	       !rocetel_netdev_excluded(port->dev) &&
	       !rocetel_device_excluded(link->device);
}

static int tap_update(struct rocetel_port *port)
{
	bool wanted = is_wanted(port);
	int err;

	ASSERT_RTNL();
	if (wanted == port->config.tapped)
		return 0;

	if (wanted) {
		port->tap = port->tap ?: tap_new(port);
		err = port->tap ? hook(port->tap) : -ENOMEM;
		if (err)
			return err;
	} else {
		nf_unregister_net_hooks(port->tap->net, port->tap->hooks,
					ARRAY_SIZE(port->tap->hooks));
	}

	/* Pairs with the acquire in rocetel_port_tapped(). */
	smp_store_release(&port->config.tapped, wanted);
	rocetel_port_refresh_qps(port);
	return 0;
}

static void tap_stop(struct rocetel_port *port)
{
	struct rocetel_tap *tap = port->tap;

	if (!tap)
		return;
	synchronize_rcu();
	cancel_delayed_work_sync(&tap->storm_work);
	look_for_storms(tap, true);
	rocetel_poller_stop(&tap->poller);
}

static void tap_free(struct rocetel_port *port)
{
	if (port->tap)
		free_percpu(port->tap->stats);
	kvfree(port->tap);
}

/* The hooks go before the flows that they use. */
static void tap_exit(void)
{
	struct rocetel_port *port;
	unsigned long id;

	rtnl_lock();
	exiting = true;
	xa_for_each(&rocetel_ports, id, port)
		tap_update(port);
	rtnl_unlock();
	rocetel_flows_exit();
}

const struct rocetel_source_ops rocetel_tap_source = {
	.init = rocetel_flows_init,
	.exit = tap_exit,
	.update = tap_update,
	.stop = tap_stop,
	.free = tap_free,
};

const struct rocetel_tap_ops rocetel_tap_ops = {
	.read_prio = read_prio,
	.read_port = read_port,
	.next_flow = rocetel_flow_next,
	.new_stream = rocetel_stream_new,
	.restart_stream = rocetel_stream_restart,
	.read_stream = rocetel_stream_read,
	.failure_of = rocetel_stream_failure,
	.outstanding = rocetel_stream_outstanding,
};
