// SPDX-License-Identifier: GPL-2.0
#include "model/progress.h"
#include "model/status.h"
#include "model/topology.h"

DEFINE_SPINLOCK(rocetel_qp_lock);
/* Nests inside RTNL, and outside rocetel_qp_lock. */
DEFINE_MUTEX(rocetel_links_lock);
LIST_HEAD(rocetel_links);
atomic_t rocetel_set_changes;

static u32 last_link_id;

bool rocetel_device_excluded(struct rocetel_device *device)
{
	char name[ROCETEL_DEVICE_NAME_LEN];

	spin_lock_irq(&rocetel_qp_lock);
	memcpy(name, device->name, sizeof(name));
	spin_unlock_irq(&rocetel_qp_lock);
	return rocetel_excluded(name) || rocetel_excluded(device->bus);
}

/* Also notices a new netdev, which the RDMA core tells no one about. */
bool rocetel_link_excluded(struct rocetel_link *link)
{
	struct rocetel_port *port;
	struct net_device *dev;
	bool excluded;

	if (rocetel_device_excluded(link->device))
		return true;

	dev = link->device->ops->get_netdev(link);
	if (dev != READ_ONCE(link->netdev))
		rocetel_topology_changed();
	excluded = dev && rocetel_netdev_excluded(dev);
	dev_put(dev);

	rcu_read_lock();
	port = rocetel_link_port(link);
	excluded |= port && rocetel_excluded(port->bus);
	rcu_read_unlock();
	return excluded;
}

/* Either may be NULL. */
void rocetel_keys_fill(struct rocetel_keys *keys, struct rocetel_port *port,
		       const struct rocetel_link *link)
{
	size_t port_part = offsetof(struct rocetel_keys, ibdev_index);

	lockdep_assert_held(&rocetel_qp_lock);
	if (port) {
		spin_lock(&port->lock);
		memcpy(keys, &port->keys, port_part);
		spin_unlock(&port->lock);
	} else {
		memset(keys, 0, port_part);
	}

	keys->link[0] = '\0';
	if (link) {
		keys->ibdev_index = link->device->index;
		keys->ibdev_port = link->num;
		memcpy(keys->link, link->name, sizeof(keys->link));
	}
}

static bool refresh_qp(struct rocetel_qp *qp, void *arg)
{
	rocetel_qp_refresh(qp);
	return false;
}

static void refresh_qps(struct work_struct *work)
{
	u64 cursor = 0;

	rocetel_qps_visit(container_of(work, struct rocetel_device,
				       refresh.work),
			  &cursor, refresh_qp, NULL);
}

void rocetel_device_refresh(struct rocetel_device *device, unsigned long delay)
{
	lockdep_assert_held(&rocetel_qp_lock);
	if (!device->leaving &&
	    (!delay || !delayed_work_pending(&device->refresh)))
		mod_delayed_work(rocetel_wq, &device->refresh, delay);
}

/* For when a setting that QPs depend on has changed. */
void rocetel_port_refresh_qps(const struct rocetel_port *port)
{
	struct rocetel_link *link;

	rcu_read_lock();
	list_for_each_entry_rcu(link, &rocetel_links, node) {
		if (rcu_access_pointer(link->port) != port)
			continue;
		spin_lock_irq(&rocetel_qp_lock);
		rocetel_device_refresh(link->device, 0);
		spin_unlock_irq(&rocetel_qp_lock);
	}
	rcu_read_unlock();
}

unsigned long rocetel_link_claims(const struct rocetel_link *link)
{
	unsigned long claims = 0;
	int prio;

	lockdep_assert_held(&rocetel_qp_lock);
	for (prio = 0; prio <= ROCETEL_NO_PRIO; prio++)
		if (link->connected[prio])
			claims |= BIT(prio);
	if (link->nr_datagram || link->device->nr_missing ||
	    !link->device->walk)
		claims |= ROCETEL_CLAIM_UNSEEN;
	return claims;
}

/**
 * rocetel_port_overrule() - let a NIC's packet counters correct its QPs
 * @port: the one that has the link
 * @able: priorities that may have carried its RoCE. An earlier correction
 *	  stands only if it names one of them
 * @asked: claims that the counters refute, or 0
 * @prio: where those QPs really send
 */
void rocetel_port_overrule(struct rocetel_port *port, unsigned long able,
			   unsigned long asked, unsigned int prio)
{
	struct rocetel_link *link;

	rcu_read_lock();
	link = rocetel_port_link(port);
	spin_lock_irq(&rocetel_qp_lock);
	if (link && link->overruled && !(able & BIT(link->real_prio))) {
		link->overruled = 0;
		rocetel_device_refresh(link->device, 0);
	} else if (link && asked && !link->overruled &&
		   !rocetel_link_is_soft(link)) {
		link->overruled = asked;
		link->real_prio = prio;
		rocetel_device_refresh(link->device, 0);
	}
	spin_unlock_irq(&rocetel_qp_lock);
	rcu_read_unlock();
}

void rocetel_device_rename(struct rocetel_device *device, const char *name)
{
	struct rocetel_link *link;

	spin_lock_irq(&rocetel_qp_lock);
	strscpy(device->name, name, sizeof(device->name));
	rocetel_for_each_link(link, device)
		snprintf(link->name, sizeof(link->name), "%s/%u", device->name,
			 link->num);
	spin_unlock_irq(&rocetel_qp_lock);
}

/* Devices with the same @card share firmware. It may be NULL. */
void rocetel_device_add(struct rocetel_device *device, const char *name,
			const void *card)
{
	struct rocetel_link *link;

	INIT_DELAYED_WORK(&device->refresh, refresh_qps);
	INIT_WORK(&device->inquire, rocetel_progress_work);
	rocetel_device_rename(device, name);
	mutex_lock(&rocetel_links_lock);
	rocetel_for_each_link(link, device) {
		link->device = device;
		link->id = ++last_link_id;
		xa_init(&link->sets);
		rocetel_poller_init(&link->poller, link->name,
				    device->ops->read, card);
		list_add_tail_rcu(&link->node, &rocetel_links);
	}
	mutex_unlock(&rocetel_links_lock);
	rocetel_use(LINKS, device->nr_links);
	rocetel_topology_changed();
}

/* The driver may hold RTNL, so nothing that is waited for here takes it. */
void rocetel_device_stop(struct rocetel_device *device)
{
	struct rocetel_link *link;

	/* The links lock keeps the topology from starting a poller late. */
	mutex_lock(&rocetel_links_lock);
	spin_lock_irq(&rocetel_qp_lock);
	WRITE_ONCE(device->leaving, true);
	spin_unlock_irq(&rocetel_qp_lock);
	mutex_unlock(&rocetel_links_lock);

	cancel_delayed_work_sync(&device->refresh);
	flush_work(&device->inquire);
	rocetel_for_each_link(link, device)
		rocetel_poller_stop(&link->poller);
}

static bool close_removed(struct rocetel_qp *qp, void *arg)
{
	rocetel_qp_close(qp, module_is_live(THIS_MODULE) ?
			     ROCETEL_ENDING_DEVICE_REMOVED : 0);
	return false;
}

/* After rocetel_device_stop(), once its source has let go of it. */
void rocetel_device_remove(struct rocetel_device *device)
{
	u64 cursor = 0;

	rocetel_qps_visit(device, &cursor, close_removed, NULL);
	rocetel_use(LINKS, -(s64)device->nr_links);
	mutex_lock(&rocetel_links_lock);
	WRITE_ONCE(device->gone, true);
	mutex_unlock(&rocetel_links_lock);
	rocetel_topology_changed();
}

/* For the topology, when it has unbound a link whose device is gone. */
void rocetel_link_release(struct rocetel_link *link)
{
	struct rocetel_device *device = link->device;

	lockdep_assert_held(&rocetel_links_lock);
	list_del_rcu(&link->node);
	if (++device->nr_released == device->nr_links)
		device->ops->release(device);
}
