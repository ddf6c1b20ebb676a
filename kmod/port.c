// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>

#include "hw/hw.h"
#include "port.h"
#include "qp/device.h"
#include "status.h"
#include "watch/event.h"
#include "wire/tap.h"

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

	rocetel_recorder_free(&port->watch.recorder);
	rocetel_tap_free(port->tap);
	rocetel_eth_free(port->eth);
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

	rocetel_poller_stop(&port->poller);
	rocetel_eth_end_storms(port);
	rocetel_tap_drain(port->tap);
	rocetel_port_put(port);
}

/* Copies what the netdev says of itself, so that readers need no RTNL. */
static bool port_copy(struct rocetel_port *port)
{
	struct net_device *dev = port->dev, *master = NULL;
	bool up = netif_running(dev) && netif_carrier_ok(dev), changed;

	ASSERT_RTNL();
	if (netif_is_bond_slave(dev))
		master = netdev_master_upper_dev_get(dev);

	spin_lock_irq(&port->lock);
	strscpy_pad(port->keys.netdev, dev->name, IFNAMSIZ);
	strscpy(port->master, master ? master->name : "", IFNAMSIZ);
	port->keys.ifindex = dev->ifindex;
	WRITE_ONCE(port->keys.netns, dev_net(dev)->ns.inum);
	if (port->keys.net_cookie != dev_net(dev)->net_cookie)
		WRITE_ONCE(port->tenant_since, port->watch.recorder.next);
	WRITE_ONCE(port->keys.net_cookie, dev_net(dev)->net_cookie);
	changed = port->config.up != up;
	port->config.up = up;
	spin_unlock_irq(&port->lock);
	return changed;
}

void rocetel_port_refresh(struct rocetel_port *port)
{
	if (!port_copy(port))
		return;
	rocetel_event_config(port, ROCETEL_EVENT_LINK_CHANGE);
	rocetel_eth_settings_changed(port);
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
	mutex_init(&port->attribution.lock);
	rocetel_eth_init(port);
	rocetel_settings_clear(&port->config.settings);
	port->dev = dev;
	port_copy(port);

	err = xa_alloc_cyclic(&rocetel_ports, &port->keys.id, port,
			      XA_LIMIT(1, ROCETEL_MAX_PORT_ID), &next_id,
			      GFP_KERNEL);
	if (err < 0) {
		rocetel_lose(ALLOC_FAILURES, 1);
		kvfree(port);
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
	rocetel_tap_update(port);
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

/* The pollers that have counters for the port. Call under RCU. */
static int port_pollers(struct rocetel_port *port,
			struct rocetel_poller *pollers[3])
{
	struct rocetel_link *link = rocetel_port_link(port);
	bool tapped = rocetel_port_tapped(port);
	int n = 0;

	if (rocetel_eth_has_counters(port))
		pollers[n++] = &port->poller;
	if (tapped)
		pollers[n++] = &port->tap->poller;
	/* The tap knows more of Soft-RoCE than its driver does. */
	if (link && !(tapped && rocetel_link_is_soft(link)))
		pollers[n++] = &link->poller;
	return n;
}

void rocetel_port_hurry(struct rocetel_port *port, bool paused)
{
	struct rocetel_poller *pollers[3];
	int n;

	rcu_read_lock();
	for (n = port_pollers(port, pollers); n--;)
		rocetel_poller_hurry(pollers[n], paused);
	rcu_read_unlock();
}

void rocetel_port_ask(struct rocetel_port *port, u32 period_ms, u32 duration_ms)
{
	struct rocetel_poller *pollers[3];
	int n;

	rcu_read_lock();
	n = port_pollers(port, pollers);
	/* A device that has never been read may be in quarantine. */
	if (!rocetel_eth_has_counters(port))
		pollers[n++] = &port->poller;
	while (n--)
		rocetel_poller_ask(pollers[n], period_ms, duration_ms);
	rcu_read_unlock();
}

void rocetel_port_exposure(struct rocetel_port *port, unsigned int prio,
			   bool wire, struct rocetel_exposure *exposure)
{
	struct rocetel_counters sum;
	unsigned int id, i = 0;
	unsigned long flags;

	BUILD_BUG_ON(hweight_long(ROCETEL_EXPOSURE_MASK) !=
		     ROCETEL_EXPOSURE_COUNTERS);
	memset(exposure, 0, sizeof(*exposure));
	sum.known = 0;
	sum.read_at = 0;
	if (wire) {
		rocetel_tap_prio(port, prio, ROCETEL_EXPOSURE_MASK, &sum);
		exposure->ecn_read_at = sum.read_at;
	} else {
		spin_lock_irqsave(&port->lock, flags);
		exposure->ecn_read_at = port->derived[prio].read_at;
		exposure->pauses_read_at = port->paused[prio].read_at;
		rocetel_counters_add(&sum, &port->paused[prio],
				     ROCETEL_PAUSE_SIGNS);
		rocetel_counters_add(&sum, &port->derived[prio],
				     ROCETEL_ECN_SIGNS);
		exposure->value[ROCETEL_EXPOSURE_CREDITS] = port->credits[prio];
		exposure->value[ROCETEL_EXPOSURE_PAUSE_READINGS] =
			port->pause_readings[prio];
		exposure->value[ROCETEL_EXPOSURE_UNATTRIBUTED] =
			rocetel_counters_sum(&port->derived[ROCETEL_NO_PRIO],
					     ROCETEL_ECN_SIGNS);
		spin_unlock_irqrestore(&port->lock, flags);
	}

	exposure->known = sum.known;
	rocetel_for_each_counter(id, ROCETEL_EXPOSURE_MASK)
		exposure->value[i++] = rocetel_or_zero(&sum, id);
}
