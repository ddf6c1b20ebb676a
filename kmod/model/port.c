// SPDX-License-Identifier: GPL-2.0
#include <linux/pci.h>
#include <linux/rtnetlink.h>

#include "compat/compat.h"
#include "model/link.h"
#include "model/status.h"

DEFINE_XARRAY_ALLOC1(rocetel_ports);
static u32 next_id;

struct rocetel_port *rocetel_port_of(const struct net_device *dev)
{
	struct rocetel_port *port;
	unsigned long id;

	ASSERT_RTNL();
	xa_for_each(&rocetel_ports, id, port)
		if (port->dev == dev)
			return port;
	return NULL;
}

static void port_free(struct rcu_head *rcu)
{
	struct rocetel_port *port = container_of(rcu, typeof(*port), rcu);
	const struct rocetel_source_ops *source;

	rocetel_for_each_source(source)
		if (source->free)
			source->free(port);
	rocetel_watcher.free(port);
	kvfree(port);
}

void rocetel_port_put(struct rocetel_port *port)
{
	if (port && refcount_dec_and_test(&port->refs))
		call_rcu(&port->rcu, port_free);
}

/* Returns, held, the port that has @port's QPs: its bond, or itself. */
struct rocetel_port *rocetel_port_get_home(struct rocetel_port *port)
{
	struct rocetel_port *home;

	rcu_read_lock();
	home = rcu_dereference(port->bond);
	if (!home || !refcount_inc_not_zero(&home->refs)) {
		home = port;
		refcount_inc(&home->refs);
	}
	rcu_read_unlock();
	return home;
}

/* Returns the netdev, held, or NULL if it has gone. */
struct net_device *rocetel_port_get_netdev(struct rocetel_port *port)
{
	struct net_device *dev;

	spin_lock_irq(&port->lock);
	dev = port->dev;
	dev_hold(dev);
	spin_unlock_irq(&port->lock);
	return dev;
}

/* Waiting is done here, so that it never delays the removal of a netdev. */
static void port_reap(struct work_struct *work)
{
	struct rocetel_port *port = container_of(work, typeof(*port), reap);
	const struct rocetel_source_ops *source;

	rocetel_for_each_source(source)
		if (source->stop)
			source->stop(port);
	rocetel_port_put(port);
}

/* Copies what the netdev says of itself, so that readers need no RTNL. */
static bool port_copy(struct rocetel_port *port)
{
	struct net_device *dev = port->dev, *master = NULL;
	bool up = netif_running(dev) && netif_carrier_ok(dev), changed;
	u64 cookie = rocetel_net_cookie(dev_net(dev));

	ASSERT_RTNL();
	if (netif_is_bond_slave(dev))
		master = netdev_master_upper_dev_get(dev);

	spin_lock_irq(&port->lock);
	strscpy_pad(port->keys.netdev, dev->name, IFNAMSIZ);
	strscpy(port->master, master ? master->name : "", IFNAMSIZ);
	port->keys.ifindex = dev->ifindex;
	WRITE_ONCE(port->keys.netns, dev_net(dev)->ns.inum);
	if (port->keys.net_cookie != cookie)
		WRITE_ONCE(port->tenant_since, ktime_get_ns());
	WRITE_ONCE(port->keys.net_cookie, cookie);
	changed = port->config.up != up;
	port->config.up = up;
	spin_unlock_irq(&port->lock);
	return changed;
}

void rocetel_port_refresh(struct rocetel_port *port)
{
	if (!port_copy(port))
		return;
	rocetel_watcher.port_event(port, ROCETEL_EVENT_LINK_CHANGE);
	rocetel_port_settings_changed(port);
}

/* Twice, since a driver may announce a change before it has made it. */
void rocetel_port_settings_changed(struct rocetel_port *port)
{
	if (atomic_xchg(&port->settings_stale, 2) < 2)
		rocetel_poller_soon(&port->poller);
}

static int add_parts(struct rocetel_port *port)
{
	const struct rocetel_source_ops *source;
	int err = rocetel_watcher.add(port);

	rocetel_for_each_source(source)
		if (!err && source->add)
			err = source->add(port);
	return err;
}

/* Has each source start or stop, as the port's state calls for. */
int rocetel_port_update(struct rocetel_port *port)
{
	const struct rocetel_source_ops *source;
	int err = 0;

	ASSERT_RTNL();
	rocetel_for_each_source(source)
		if (source->update)
			err = source->update(port) ?: err;
	return err;
}

struct rocetel_port *rocetel_port_ensure(struct net_device *dev)
{
	struct rocetel_port *port = rocetel_port_of(dev);
	int err;

	if (port)
		return port;
	if (rocetel_used(PORTS) >= rocetel_param(MAX_PORTS))
		return ERR_PTR(-ENOSPC);

	port = rocetel_allocated(kvzalloc(sizeof(*port), GFP_KERNEL));
	if (!port)
		return ERR_PTR(-ENOMEM);

	refcount_set(&port->refs, 1);
	spin_lock_init(&port->lock);
	INIT_WORK(&port->reap, port_reap);
	atomic_set(&port->settings_stale, 1);
	rocetel_settings_clear(&port->config.settings);
	port->dev = dev;
	port->is_vf = dev->dev.parent && dev_is_pci(dev->dev.parent) &&
		      to_pci_dev(dev->dev.parent)->is_virtfn;
	port_copy(port);

	err = add_parts(port) ?:
	      xa_alloc_cyclic(&rocetel_ports, &port->keys.id, port,
			      XA_LIMIT(1, ROCETEL_MAX_PORT_ID), &next_id,
			      GFP_KERNEL);
	if (err < 0) {
		rocetel_lose(ALLOC_FAILURES, 1);
		port_free(&port->rcu);
		return ERR_PTR(err);
	}
	rocetel_use(PORTS, 1);
	return port;
}

/* The caller has seen to it that no link or member still points here. */
void rocetel_port_remove(struct rocetel_port *port)
{
	ASSERT_RTNL();
	port->moving = true;
	rocetel_port_update(port);
	RCU_INIT_POINTER(port->link, NULL);
	RCU_INIT_POINTER(port->bond, NULL);
	spin_lock_irq(&port->lock);
	port->dev = NULL;
	spin_unlock_irq(&port->lock);
	xa_erase(&rocetel_ports, port->keys.id);
	rocetel_use(PORTS, -1);
	queue_work(rocetel_wq, &port->reap);
}

void rocetel_port_keys(struct rocetel_port *port, struct rocetel_keys *keys)
{
	struct rocetel_link *link;
	unsigned long flags;

	rcu_read_lock();
	link = rocetel_port_link(port);
	spin_lock_irqsave(&rocetel_qp_lock, flags);
	rocetel_keys_fill(keys, port, link);
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
	rcu_read_unlock();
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

/* The pollers that have counters for the port. Call under RCU. */
static int port_pollers(struct rocetel_port *port,
			struct rocetel_poller *pollers[3])
{
	struct rocetel_link *link = rocetel_port_link(port);
	bool tapped = rocetel_port_tapped(port);
	int n = 0;

	if (READ_ONCE(port->has_counters))
		pollers[n++] = &port->poller;
	if (tapped)
		pollers[n++] = port->tap_poller;
	/* The tap knows more of Soft-RoCE than its driver does. */
	if (link && !(tapped && rocetel_link_is_soft(link)))
		pollers[n++] = &link->poller;
	return n;
}

void rocetel_port_urge(struct rocetel_port *port, enum rocetel_urgency urgency)
{
	bool sampled = READ_ONCE(port->poller.can_sample);
	struct rocetel_poller *pollers[3];
	int n;

	if (!rocetel_param(BURST_MS))
		return;
	rcu_read_lock();
	/* The RDMA device counts no pauses. Where they can be sampled alone,
	 * one look at it shows whether it has trouble of its own.
	 */
	for (n = port_pollers(port, pollers); n--;)
		if (pollers[n] == &port->poller ||
		    pollers[n] == port->tap_poller ||
		    urgency == ROCETEL_URGENCY_CONGESTION ||
		    (urgency == ROCETEL_URGENCY_PAUSE && !sampled))
			rocetel_poller_hurry(pollers[n], urgency);
		else if (!READ_ONCE(port->poller.in_burst))
			rocetel_poller_soon(pollers[n]);
	rcu_read_unlock();
}

/* Starts fast sampling if a reading's increments show trouble. */
void rocetel_port_hurry(struct rocetel_port *port,
			const struct rocetel_counters *delta)
{
	if (rocetel_counters_sum(delta, TRAIT(PAUSE_SIGN)) ||
	    rocetel_both_ways(delta, CTR(RX_LINK_PAUSE_US)))
		rocetel_port_urge(port, ROCETEL_URGENCY_PAUSE);
	else if (rocetel_both_ways(delta, CTR(RX_CNP_PACKETS)) ||
		 rocetel_counters_sum(delta, TRAIT(LOSS_SIGN)))
		rocetel_port_urge(port, ROCETEL_URGENCY_CONGESTION);
}

void rocetel_port_ask(struct rocetel_port *port, u32 period_ms, u32 duration_ms)
{
	struct rocetel_poller *pollers[3];
	int n;

	atomic_cmpxchg(&port->settings_stale, 0, 1);
	rcu_read_lock();
	n = port_pollers(port, pollers);
	/* A device that has never been read may be in quarantine. */
	if (!n || pollers[0] != &port->poller)
		pollers[n++] = &port->poller;
	while (n--)
		rocetel_poller_ask(pollers[n], period_ms, duration_ms);
	rcu_read_unlock();
}

void rocetel_port_exposure(struct rocetel_port *port, unsigned int prio,
			   bool wire, struct rocetel_exposure *exposure)
{
	struct rocetel_counters sum;
	unsigned long flags;

	memset(exposure, 0, sizeof(*exposure));
	rocetel_counters_reset(&sum, 0);
	if (wire) {
		rocetel_tap->read_prio(port, prio, TRAIT(EXPOSURE), &sum);
		exposure->ecn_read_at = sum.read_at;
	} else {
		spin_lock_irqsave(&port->lock, flags);
		exposure->ecn_read_at = port->derived[prio].read_at;
		exposure->pauses_read_at = port->paused[prio].read_at;
		rocetel_counters_add(&sum, &port->paused[prio],
				     TRAIT(PAUSE_SIGN));
		rocetel_counters_add(&sum, &port->derived[prio],
				     TRAIT(ECN_SIGN));
		exposure->value[ROCETEL_EXPOSURE_CREDITS] = port->credits[prio];
		exposure->value[ROCETEL_EXPOSURE_PAUSE_READINGS] =
			port->pause_readings[prio];
		exposure->value[ROCETEL_EXPOSURE_UNATTRIBUTED] =
			rocetel_counters_sum(&port->derived[ROCETEL_NO_PRIO],
					     TRAIT(ECN_SIGN));
		spin_unlock_irqrestore(&port->lock, flags);
	}
	rocetel_counters_pack(exposure->value, rocetel_exposure_ids, &sum);
}
