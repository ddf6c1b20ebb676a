// SPDX-License-Identifier: GPL-2.0
/* Which netdevs are ports, and which RDMA ports and bonds they belong to.
 *
 * Callbacks from the RDMA core may not wait for RTNL, and netdev notifiers may
 * not call drivers. So both only note a change, and one function works out the
 * whole picture again.
 */
#include <linux/delay.h>
#include <linux/rtnetlink.h>
#include <net/dcbevent.h>

#include "compat/compat.h"
#include "model/link.h"
#include "model/status.h"
#include "model/topology.h"

#define MAX_RETRY_SHIFT	6U
#define SETTLE_TIMEOUT	(5 * HZ)

/* A netdev that a source may turn out to want. The list is under RTNL. */
struct candidate {
	struct list_head node;
	struct net_device *dev;
	const struct rocetel_source_ops *source;
};

static LIST_HEAD(candidates);
/* These are under RTNL too. */
static bool started, closed, incomplete;
static unsigned int refused, refused_before, retries;

static atomic_t settles_asked, settles_done;
static DECLARE_WAIT_QUEUE_HEAD(settled);

static void topology_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(update_work, topology_work);

void rocetel_topology_changed(void)
{
	mod_delayed_work(rocetel_wq, &update_work, 0);
}

static struct rocetel_port *want(struct net_device *dev)
{
	struct rocetel_port *port = rocetel_port_ensure(dev);

	if (!IS_ERR(port)) {
		port->wanted = true;
		return port;
	}
	if (PTR_ERR(port) == -ENOSPC)
		refused++;
	else
		incomplete = true;
	return NULL;
}

static void bind_link(struct rocetel_link *link, struct rocetel_port *port)
{
	struct rocetel_port *old = rtnl_dereference(link->port);

	if (port == old)
		return;
	if (old && rtnl_dereference(old->link) == link)
		RCU_INIT_POINTER(old->link, NULL);
	if (port)
		refcount_inc(&port->refs);

	spin_lock_irq(&rocetel_qp_lock);
	rcu_assign_pointer(link->port, port);
	rocetel_device_refresh(link->device, 0);
	spin_unlock_irq(&rocetel_qp_lock);
	rocetel_port_put(old);
}

static struct net_device *bond_of(struct net_device *dev)
{
	return dev && netif_is_bond_slave(dev) ?
		netdev_master_upper_dev_get(dev) : NULL;
}

/* RoCE LAG makes one RDMA port of a bond, and names a member as its netdev.
 * Where the members have an RDMA port each, there is no LAG.
 */
static struct net_device *home_of(const struct rocetel_link *link)
{
	struct net_device *bond = bond_of(link->netdev);
	const struct rocetel_link *other;

	if (!bond)
		return link->netdev;
	list_for_each_entry(other, &rocetel_links, node)
		if (other->netdev != link->netdev &&
		    bond_of(other->netdev) == bond)
			return link->netdev;
	return bond;
}

static void place_link(struct rocetel_link *link)
{
	struct rocetel_port *port = rtnl_dereference(link->port);
	struct rocetel_link *first;

	/* A LAG with no active member has no netdev, yet it has not moved. */
	if (link->netdev)
		port = want(home_of(link));
	bind_link(link, port);
	if (!port)
		return;

	port->wanted = true;
	first = rtnl_dereference(port->link);
	if (!first ||
	    (rocetel_link_is_soft(first) && !rocetel_link_is_soft(link)))
		rcu_assign_pointer(port->link, link);
	if (rtnl_dereference(port->link) != first)
		rocetel_poller_soon(&link->poller);
}

static void place_links(void)
{
	struct rocetel_link *link, *next;
	struct net_device *dev;

	mutex_lock(&rocetel_links_lock);
	list_for_each_entry_safe(link, next, &rocetel_links, node) {
		if (READ_ONCE(link->device->gone)) {
			bind_link(link, NULL);
			rocetel_link_release(link);
			continue;
		}
		dev = link->device->ops->get_netdev(link);
		WRITE_ONCE(link->netdev, dev);
		/* RTNL keeps a registered netdev for as long as we use it. */
		dev_put(dev);
	}
	list_for_each_entry(link, &rocetel_links, node) {
		if (READ_ONCE(link->device->leaving))
			continue;
		place_link(link);
		if (list_empty(&link->poller.node))
			rocetel_poller_start(&link->poller);
	}
	mutex_unlock(&rocetel_links_lock);
}

static void place_members(void)
{
	struct rocetel_port *port, *bond;
	struct net_device *member;
	struct list_head *iter;
	unsigned long id;

	xa_for_each(&rocetel_ports, id, port)
		if (rcu_access_pointer(port->link) &&
		    netif_is_bond_master(port->dev))
			netdev_for_each_lower_dev(port->dev, member, iter)
				want(member);

	xa_for_each(&rocetel_ports, id, port) {
		bond = bond_of(port->dev) ?
			rocetel_port_of(bond_of(port->dev)) : NULL;
		if (bond && !rcu_access_pointer(bond->link))
			bond = NULL;
		rcu_assign_pointer(port->bond, bond);
	}
}

static void drop_candidate(struct candidate *candidate)
{
	list_del(&candidate->node);
	kfree(candidate);
}

static void place_candidates(void)
{
	struct candidate *candidate, *next;
	struct rocetel_port *port;
	int wanted;

	list_for_each_entry_safe(candidate, next, &candidates, node) {
		wanted = candidate->source->wants(candidate->dev);
		if (wanted < 0) {
			incomplete = true;
			continue;
		}
		if (wanted) {
			port = want(candidate->dev);
			if (!port)
				continue;
			port->claimed = true;
		}
		drop_candidate(candidate);
	}
}

static void remove_port(struct rocetel_port *port)
{
	struct rocetel_port *member;
	struct rocetel_link *link;
	unsigned long id;

	mutex_lock(&rocetel_links_lock);
	list_for_each_entry(link, &rocetel_links, node)
		if (rtnl_dereference(link->port) == port)
			bind_link(link, NULL);
	mutex_unlock(&rocetel_links_lock);

	xa_for_each(&rocetel_ports, id, member)
		if (rtnl_dereference(member->bond) == port)
			RCU_INIT_POINTER(member->bond, NULL);
	rocetel_port_remove(port);
}

static void update(void)
{
	struct rocetel_port *port;
	unsigned long id;

	ASSERT_RTNL();
	if (!started || closed)
		return;

	incomplete = false;
	refused = 0;
	xa_for_each(&rocetel_ports, id, port)
		port->wanted = port->claimed ||
			       port->config.tap_mode != ROCETEL_TAP_MODE_AUTO;

	place_links();
	place_members();
	place_candidates();

	xa_for_each(&rocetel_ports, id, port) {
		if (!port->wanted) {
			remove_port(port);
			incomplete |= refused > 0;
			continue;
		}
		if (rocetel_port_update(port))
			incomplete = true;
	}

	if (refused > refused_before)
		rocetel_lose(PORTS_DROPPED, refused - refused_before);
	refused_before = refused;
	/* An excluded or detached netdev can stay that way for ever. */
	if (incomplete)
		queue_delayed_work(rocetel_wq, &update_work, HZ << retries);
	retries = incomplete ? min(retries + 1, MAX_RETRY_SHIFT) : 0;
}

static void topology_work(struct work_struct *work)
{
	rtnl_lock();
	update();
	rtnl_unlock();
}

static void settle(struct work_struct *work)
{
	int asked = atomic_read(&settles_asked);
	/* Each round lets work finish that the one before has queued. */
	int rounds = 4;

	while (rounds-- > 0 || rocetel_pollers_are_starting()) {
		flush_workqueue(rocetel_wq);
		usleep_range(1000, 2000);
	}
	atomic_set(&settles_done, asked);
	wake_up_all(&settled);
}

static DECLARE_WORK(settle_work, settle);

/* Waits until ports, QPs and first readings reflect what has happened, unless a
 * driver hangs.
 */
void rocetel_topology_settle(void)
{
	int ticket = atomic_inc_return(&settles_asked);

	queue_work(system_long_wq, &settle_work);
	wait_event_killable_timeout(settled,
				    atomic_read(&settles_done) - ticket >= 0,
				    SETTLE_TIMEOUT);
}

int rocetel_topology_set_tap(struct net_device *dev, enum rocetel_tap_mode mode)
{
	struct rocetel_port *port = rocetel_port_of(dev);
	enum rocetel_tap_mode old;
	int err;

	if (!port && mode == ROCETEL_TAP_MODE_AUTO)
		return 0;
	port = rocetel_port_ensure(dev);
	if (IS_ERR(port)) {
		if (PTR_ERR(port) == -ENOSPC)
			rocetel_lose(PORTS_DROPPED, 1);
		return PTR_ERR(port);
	}

	old = port->config.tap_mode;
	WRITE_ONCE(port->config.tap_mode, mode);
	err = rocetel_port_update(port);
	if (err)
		WRITE_ONCE(port->config.tap_mode, old);
	else if (mode != old)
		rocetel_watcher.port_event(port, ROCETEL_EVENT_CONFIG_CHANGE);
	update();
	return err;
}

static void add_candidate(struct net_device *dev)
{
	const struct rocetel_source_ops *source;
	struct candidate *new;

	rocetel_for_each_source(source) {
		if (closed || !source->may_want || !source->may_want(dev))
			continue;
		new = rocetel_allocated(kmalloc(sizeof(*new), GFP_KERNEL));
		if (!new)
			return;
		new->dev = dev;
		new->source = source;
		list_add_tail(&new->node, &candidates);
		rocetel_topology_changed();
	}
}

static void netdev_leaving(struct net_device *dev, struct rocetel_port *port)
{
	struct candidate *candidate, *next;

	list_for_each_entry_safe(candidate, next, &candidates, node)
		if (candidate->dev == dev)
			drop_candidate(candidate);
	if (!port)
		return;

	/* A netdev that changes namespace stays registered, and stays a port.
	 * Its hooks belong to the old namespace.
	 */
	if (dev->reg_state == NETREG_REGISTERED) {
		port->moving = true;
		rocetel_port_update(port);
	} else {
		remove_port(port);
		rocetel_topology_changed();
	}
}

static int netdev_event(struct notifier_block *nb, unsigned long event,
			void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct rocetel_port *port = rocetel_port_of(dev);

	switch (event) {
	case NETDEV_UNREGISTER:
		netdev_leaving(dev, port);
		return NOTIFY_DONE;
	case NETDEV_REGISTER:
		if (!port) {
			add_candidate(dev);
			break;
		}
		port->moving = false;
		rocetel_topology_changed();
		break;
	case NETDEV_CHANGEUPPER:
	case NETDEV_BONDING_FAILOVER:
		if (port || netif_is_bond_slave(dev))
			rocetel_topology_changed();
		break;
	case NETDEV_CHANGEMTU:
		if (port)
			rocetel_port_settings_changed(port);
		break;
	case NETDEV_CHANGENAME:
		/* Members carry the name of their bond. */
		if (netif_is_bond_master(dev)) {
			struct rocetel_port *member;
			unsigned long id;

			xa_for_each(&rocetel_ports, id, member)
				rocetel_port_refresh(member);
		}
		break;
	}
	if (port)
		rocetel_port_refresh(port);
	return NOTIFY_DONE;
}

/* Atomic, and it names no namespace. A read too many does no harm. */
static int dcb_event(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct dcb_app_type *app = info;
	struct rocetel_port *port;
	unsigned long id;

	rcu_read_lock();
	xa_for_each(&rocetel_ports, id, port)
		if (READ_ONCE(port->keys.ifindex) == app->ifindex)
			rocetel_port_settings_changed(port);
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block netdev_notifier = {
	.notifier_call = netdev_event,
};

static struct notifier_block dcb_notifier = {
	.notifier_call = dcb_event,
};

int rocetel_topology_init(void)
{
	int err;

	err = register_dcbevent_notifier(&dcb_notifier);
	if (err)
		return err;
	err = register_netdevice_notifier(&netdev_notifier);
	if (err)
		unregister_dcbevent_notifier(&dcb_notifier);
	return err;
}

/* Until now nothing was touched: an RDMA device may exclude its netdev. */
void rocetel_topology_start(void)
{
	rtnl_lock();
	started = true;
	update();
	rtnl_unlock();
	rocetel_topology_settle();
}

/* The RDMA devices have gone by now, so nothing asks for another update. */
void rocetel_topology_exit(void)
{
	struct candidate *candidate, *next;
	struct rocetel_port *port;
	unsigned long id;

	/* Ports go while we still hear of their netdevs, and no more come. */
	rtnl_lock();
	closed = true;
	place_links();
	xa_for_each(&rocetel_ports, id, port)
		remove_port(port);
	list_for_each_entry_safe(candidate, next, &candidates, node)
		drop_candidate(candidate);
	rtnl_unlock();

	unregister_netdevice_notifier(&netdev_notifier);
	unregister_dcbevent_notifier(&dcb_notifier);
	cancel_delayed_work_sync(&update_work);
	cancel_work_sync(&settle_work);
	xa_destroy(&rocetel_ports);
}
