// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>

#include "compat/compat.h"
#include "model/status.h"
#include "sources/sources.h"
#include "sources/verbs/verbs.h"

static_assert(ROCETEL_DEVICE_NAME_LEN >= IB_DEVICE_NAME_MAX);

static DEFINE_HASHTABLE(devices, 6);
static struct ib_client client;

/* Only compares the pointer, so the device may have gone. */
struct rocetel_verbs *rocetel_verbs_find(const struct ib_device *ibdev)
{
	struct rocetel_verbs *verbs;

	lockdep_assert_held(&rocetel_qp_lock);
	hash_for_each_possible(devices, verbs, node, (unsigned long)ibdev)
		if (verbs->ibdev == ibdev && !verbs->device.leaving)
			return verbs;
	return NULL;
}

static struct net_device *get_netdev(struct rocetel_link *link)
{
	return rocetel_ib_netdev(ibdev_of(link), link->num);
}

static void take_gid(struct rocetel_link *link, struct rocetel_qp_info *info)
{
	rocetel_verbs_take_gid(info, ibdev_of(link), link->num);
}

static void release(struct rocetel_device *device)
{
	struct rocetel_verbs *verbs = to_verbs(device);

	kvfree_rcu(verbs, rcu);
}

static const struct rocetel_device_ops device_ops = {
	.get_netdev = get_netdev,
	.read = rocetel_rdma_read,
	.take_gid = take_gid,
	.query = rocetel_query_progress,
	.release = release,
};

static void describe(struct rocetel_verbs *verbs, struct ib_device *ibdev)
{
	struct rocetel_device *device = &verbs->device;
	u32 port;

	verbs->ibdev = ibdev;
	verbs->vendor = rocetel_rdma_vendor(ibdev->ops.driver_id);
	device->ops = &device_ops;
	device->habits = &verbs->vendor->habits;
	device->table = verbs->vendor->name;
	device->index = ibdev->index;
	device->function = ibdev->dev.parent;
	if (ibdev->dev.parent)
		strscpy(device->bus, dev_name(ibdev->dev.parent),
			sizeof(device->bus));
	device->links = verbs->links;
	rdma_for_each_port(ibdev, port)
		if (rdma_protocol_roce(ibdev, port))
			device->links[device->nr_links++].num = port;
}

static int client_add(struct ib_device *ibdev)
{
	struct rocetel_verbs *verbs;
	unsigned int nr_links = 0;
	u32 port;

	rdma_for_each_port(ibdev, port)
		nr_links += rdma_protocol_roce(ibdev, port);
	if (!nr_links)
		return -EOPNOTSUPP;

	verbs = kvzalloc(struct_size(verbs, links, nr_links), GFP_KERNEL);
	if (!rocetel_allocated(verbs)) {
		pr_warn("%s: out of memory, so it is not watched\n",
			dev_name(&ibdev->dev));
		return -ENOMEM;
	}
	describe(verbs, ibdev);
	rocetel_inventory_init(verbs);
	rocetel_device_add(&verbs->device, dev_name(&ibdev->dev),
			   verbs->vendor->habits.soft ? NULL :
			   rocetel_card_of(ibdev->dev.parent));
	ib_set_client_data(ibdev, &client, verbs);

	spin_lock_irq(&rocetel_qp_lock);
	hash_add(devices, &verbs->node, (unsigned long)ibdev);
	spin_unlock_irq(&rocetel_qp_lock);
	rocetel_inventory_ask(verbs, ROCETEL_INVENTORY_WALK);
	return 0;
}

static void client_rename(struct ib_device *ibdev, void *data)
{
	struct rocetel_verbs *verbs = data;

	rocetel_device_rename(&verbs->device, dev_name(&ibdev->dev));
}

static void client_remove(struct ib_device *ibdev, void *data)
{
	struct rocetel_verbs *verbs = data;
	struct rocetel_link *link;

	rocetel_device_stop(&verbs->device);
	cancel_delayed_work_sync(&verbs->inventory.work);
	spin_lock_irq(&rocetel_qp_lock);
	hash_del(&verbs->node);
	spin_unlock_irq(&rocetel_qp_lock);
	rocetel_for_each_link(link, &verbs->device)
		rocetel_rdma_free(link);
	rocetel_device_remove(&verbs->device);
}

static struct ib_client client = {
	.name = "rocetel",
	.add = client_add,
	.remove = client_remove,
	.rename = client_rename,
	.no_kverbs_req = true,
};

static int verbs_init(void)
{
	int err;

	rocetel_follow_init();
	err = ib_register_client(&client);
	if (err)
		rocetel_follow_exit();
	return err;
}

static void verbs_exit(void)
{
	ib_unregister_client(&client);
	rocetel_follow_exit();
}

const struct rocetel_source_ops rocetel_verbs_source = {
	.init = verbs_init,
	.exit = verbs_exit,
};
