// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/rtnetlink.h>

#include "hw/hw.h"
#include "qp/inventory.h"
#include "qp/qp.h"
#include "status.h"
#include "topology.h"

DEFINE_SPINLOCK(rocetel_qp_lock);
/* Nests inside RTNL, and outside rocetel_qp_lock. */
DEFINE_MUTEX(rocetel_links_lock);
LIST_HEAD(rocetel_links);

static DEFINE_HASHTABLE(devices, 6);
static struct ib_client client;
static u32 last_link_id;

/* Only compares the pointer, so the device may have gone. */
struct rocetel_device *rocetel_device_find(const struct ib_device *ibdev)
{
	struct rocetel_device *device;

	lockdep_assert_held(&rocetel_qp_lock);
	hash_for_each_possible(devices, device, node, (unsigned long)ibdev)
		if (device->ibdev == ibdev)
			return device;
	return NULL;
}

/* Returns a held netdev. Not every kernel exports ib_device_get_netdev(). */
struct net_device *rocetel_link_netdev(struct rocetel_link *link)
{
	struct ib_device *ibdev = link->device->ibdev;
	struct net_device *dev;

	if (ibdev->ops.get_netdev) {
		dev = ibdev->ops.get_netdev(ibdev, link->num);
	} else {
		rcu_read_lock();
		dev = rcu_dereference(ibdev->port_data[link->num].netdev);
		dev_hold(dev);
		rcu_read_unlock();
	}

	/* Exact under RTNL, and only a hint without it. */
	if (dev && data_race(dev->reg_state != NETREG_REGISTERED)) {
		dev_put(dev);
		return NULL;
	}
	return dev;
}

bool rocetel_device_excluded(struct rocetel_device *device)
{
	char name[IB_DEVICE_NAME_MAX];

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

	dev = rocetel_link_netdev(link);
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

u32 rocetel_link_highest_mbps(const struct rocetel_link *link)
{
	struct rocetel_port *port;
	u32 mbps;

	rcu_read_lock();
	port = rocetel_link_port(link);
	mbps = port ? READ_ONCE(port->highest_mbps) : 0;
	rcu_read_unlock();
	return mbps;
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

static void client_rename(struct ib_device *ibdev, void *data)
{
	struct rocetel_device *device = data;
	struct rocetel_link *link;

	if (!device)
		return;

	spin_lock_irq(&rocetel_qp_lock);
	strscpy(device->name, dev_name(&ibdev->dev), sizeof(device->name));
	rocetel_for_each_link(link, device)
		snprintf(link->name, sizeof(link->name), "%s/%u", device->name,
			 link->num);
	spin_unlock_irq(&rocetel_qp_lock);
}

static struct rocetel_device *device_new(struct ib_device *ibdev,
					 unsigned int nr_links)
{
	const struct device *card = rocetel_card_of(ibdev->dev.parent);
	struct rocetel_device *device;
	struct rocetel_link *link;
	u32 port;

	device = rocetel_allocated(kvzalloc(struct_size(device, links,
							nr_links),
					    GFP_KERNEL));
	if (!device)
		return NULL;

	device->ibdev = ibdev;
	device->index = ibdev->index;
	device->vendor = rocetel_rdma_vendor(ibdev->ops.driver_id);
	if (ibdev->dev.parent)
		strscpy(device->bus, dev_name(ibdev->dev.parent),
			sizeof(device->bus));
	rocetel_inventory_init(device);

	rdma_for_each_port(ibdev, port) {
		if (!rdma_protocol_roce(ibdev, port))
			continue;
		link = &device->links[device->nr_links++];
		link->device = device;
		link->num = port;
		xa_init(&link->sets);
		rocetel_poller_init(&link->poller, link->name,
				    rocetel_rdma_read);
		if (!rocetel_link_is_soft(link))
			rocetel_poller_share(&link->poller, card);
	}
	client_rename(ibdev, device);
	return device;
}

static int client_add(struct ib_device *ibdev)
{
	struct rocetel_device *device;
	unsigned int nr_links = 0;
	struct rocetel_link *link;
	u32 port;

	rdma_for_each_port(ibdev, port)
		nr_links += rdma_protocol_roce(ibdev, port);
	if (!nr_links)
		return -EOPNOTSUPP;

	device = device_new(ibdev, nr_links);
	if (!device) {
		pr_warn("%s: out of memory, so it is not watched\n",
			dev_name(&ibdev->dev));
		return -ENOMEM;
	}
	ib_set_client_data(ibdev, &client, device);

	spin_lock_irq(&rocetel_qp_lock);
	hash_add(devices, &device->node, (unsigned long)ibdev);
	spin_unlock_irq(&rocetel_qp_lock);

	mutex_lock(&rocetel_links_lock);
	rocetel_for_each_link(link, device) {
		link->id = ++last_link_id;
		list_add_tail_rcu(&link->node, &rocetel_links);
	}
	mutex_unlock(&rocetel_links_lock);
	rocetel_use(LINKS, nr_links);

	rocetel_inventory_ask(device, ROCETEL_INVENTORY_WALK);
	rocetel_topology_changed();
	return 0;
}

/* The driver may hold RTNL, so nothing that is waited for here takes it. */
static void client_remove(struct ib_device *ibdev, void *data)
{
	struct rocetel_device *device = data;
	struct rocetel_link *link;

	/* The links lock keeps the topology from starting a poller late. */
	mutex_lock(&rocetel_links_lock);
	spin_lock_irq(&rocetel_qp_lock);
	WRITE_ONCE(device->leaving, true);
	hash_del(&device->node);
	spin_unlock_irq(&rocetel_qp_lock);
	mutex_unlock(&rocetel_links_lock);

	cancel_delayed_work_sync(&device->inventory.work);
	rocetel_for_each_link(link, device) {
		rocetel_poller_stop(&link->poller);
		rocetel_rdma_free(link);
	}
	rocetel_qps_close_all(device);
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
		kvfree_rcu(device, rcu);
}

static struct ib_client client = {
	.name = "rocetel",
	.add = client_add,
	.remove = client_remove,
	.rename = client_rename,
	.no_kverbs_req = true,
};

int rocetel_devices_init(void)
{
	return ib_register_client(&client);
}

void rocetel_devices_exit(void)
{
	ib_unregister_client(&client);
}
