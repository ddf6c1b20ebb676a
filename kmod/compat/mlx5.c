// SPDX-License-Identifier: GPL-2.0
/* mlx5's ethtool op takes some forty firmware commands under RTNL, reports one
 * that fails as zeros, and goes on to wait a minute for each of the rest. The
 * driver offers no other way to its counters, so we ask the firmware ourselves.
 */
#include <linux/rtnetlink.h>
#include <linux/uaccess.h>
#include <net/devlink.h>
#include <rdma/ib_verbs.h>

#include "compat/compat.h"
#include "compat/mlx5.h"

#ifdef ROCETEL_HAS_MLX5_REGISTERS
static int is_ethernet_part(struct device *child, void *found)
{
	if (!str_has_prefix(dev_name(child), "mlx5_core.eth."))
		return 0;
	*(struct mlx5_core_dev **)found =
		container_of(child, struct mlx5_adev, adev.dev)->mdev;
	return 1;
}

/* No symbol version vouches for the layout of the driver's structures. So @mdev
 * may be no pointer at all, and a field past those which we use is checked.
 */
static bool has_known_layout(struct mlx5_core_dev *mdev,
			     struct device *function)
{
	struct device *claimed;
	int bar;

	if (copy_from_kernel_nofault(&claimed, &mdev->device, sizeof(void *)) ||
	    claimed != function ||
	    &pci_physfn(mdev->pdev)->dev != rocetel_card_of(function))
		return false;
	for (bar = 0; mdev->bar_addr && bar < PCI_STD_NUM_BARS; bar++)
		if (mdev->bar_addr >= pci_resource_start(mdev->pdev, bar) &&
		    mdev->bar_addr < pci_resource_end(mdev->pdev, bar))
			return true;
	return false;
}

/* Holding the module would make rmmod fail. It cannot go before its netdevs. */
#define driver_function(name) ({					\
	typeof(name) *__function = symbol_get(name);			\
									\
	if (__function)							\
		symbol_put_addr(__function);				\
	__function;							\
})

/* Under RTNL. Returns 0, -EAGAIN if it is too early, or -EOPNOTSUPP. */
int rocetel_mlx5_find(struct rocetel_mlx5 *nic, struct net_device *dev)
{
	struct device *function = dev->dev.parent;
	struct module *driver;

	if (!function ||
	    !device_for_each_child(function, &nic->mdev, is_ethernet_part) ||
	    !has_known_layout(nic->mdev, function))
		return -EOPNOTSUPP;

	/* Its symbols cannot be had until it has probed every NIC. */
	driver = function->driver->owner;
	if (driver && READ_ONCE(driver->state) != MODULE_STATE_LIVE)
		return -EAGAIN;
	nic->access_reg = driver_function(mlx5_access_reg);
	nic->query_traffic = driver_function(mlx5_core_query_vport_counter);
	return nic->access_reg && nic->query_traffic ? 0 : -EOPNOTSUPP;
}

static int hold_rdma_device(struct device *child, void *held)
{
	struct ib_device *ibdev;

	if (!child->class || strcmp(child->class->name, "infiniband"))
		return 0;
	/* Other namespaces have stand-ins, which may outlive their device. */
	ibdev = rdma_device_to_ibdev(child);
	if (child != &ibdev->dev || !ib_device_try_get(ibdev))
		return 0;
	*(struct ib_device **)held = ibdev;
	return 1;
}

/* The driver takes its command interface down only once the function's RDMA
 * device has gone, and its recovery first ends any command that hangs. To hold
 * that device is better than a lock: the driver refuses a firmware reset that
 * finds devlink's taken.
 */
bool rocetel_mlx5_trylock(struct rocetel_mlx5 *nic)
{
	nic->ibdev = NULL;
	if (device_for_each_child(nic->mdev->device, &nic->ibdev,
				  hold_rdma_device))
		return true;
#ifdef ROCETEL_HAS_DEVLINK_LOCK
	return devl_trylock(priv_to_devlink(nic->mdev));
#else
	return rtnl_trylock();
#endif
}

void rocetel_mlx5_unlock(struct rocetel_mlx5 *nic)
{
	if (nic->ibdev)
		ib_device_put(nic->ibdev);
	else
#ifdef ROCETEL_HAS_DEVLINK_LOCK
		devl_unlock(priv_to_devlink(nic->mdev));
#else
		rtnl_unlock();
#endif
}
#else
/* The driver would log every register that firmware refuses. */
int rocetel_mlx5_find(struct rocetel_mlx5 *nic, struct net_device *dev)
{
	return -EOPNOTSUPP;
}

bool rocetel_mlx5_trylock(struct rocetel_mlx5 *nic)
{
	return false;
}

void rocetel_mlx5_unlock(struct rocetel_mlx5 *nic)
{
}
#endif
