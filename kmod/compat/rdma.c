// SPDX-License-Identifier: GPL-2.0
/* Calls and fields of RDMA drivers that only the core is meant to use. */
#include <linux/netdevice.h>

#include "compat/compat.h"
#include "compat/internals.h"

/* Returns a held netdev. Not every kernel exports ib_device_get_netdev(). */
struct net_device *rocetel_ib_netdev(struct ib_device *ibdev, u32 port)
{
	struct net_device *dev;

	if (ibdev->ops.get_netdev) {
		dev = ibdev->ops.get_netdev(ibdev, port);
	} else {
		rcu_read_lock();
		dev = rcu_dereference(ibdev->port_data[port].netdev);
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

/* Port 0 stands for the device, as it does for get_hw_stats. */
bool rocetel_ib_has_stats(const struct ib_device *ibdev, u32 port)
{
	const struct ib_device_ops *ops = &ibdev->ops;

#ifdef ROCETEL_HAS_PORT_STATS_OP
	return ops->get_hw_stats && (port ? !!ops->alloc_hw_port_stats :
					    !!ops->alloc_hw_device_stats);
#else
	return ops->get_hw_stats && port && ops->alloc_hw_stats;
#endif
}

struct rdma_hw_stats *rocetel_ib_alloc_stats(struct ib_device *ibdev, u32 port)
{
	struct rdma_hw_stats *stats;

#ifdef ROCETEL_HAS_PORT_STATS_OP
	stats = port ? ibdev->ops.alloc_hw_port_stats(ibdev, port) :
		       ibdev->ops.alloc_hw_device_stats(ibdev);
#else
	stats = ibdev->ops.alloc_hw_stats(ibdev, port);
#endif
	/* Older cores do this only for their own. */
	if (stats)
		mutex_init(&stats->lock);
	return stats;
}

void rocetel_ib_free_stats(struct rdma_hw_stats *stats)
{
#ifdef ROCETEL_HAS_STAT_DESCS
	rdma_free_hw_stats_struct(stats);
#else
	kfree(stats);
#endif
}

const char *rocetel_ib_stat_name(const struct rdma_hw_stats *stats, int index)
{
#ifdef ROCETEL_HAS_STAT_DESCS
	return stats->descs[index].name;
#else
	return stats->names[index];
#endif
}

/* A counter that is off reads as all ones. */
u64 rocetel_ib_stat(const struct rdma_hw_stats *stats, int index)
{
#ifdef ROCETEL_HAS_STAT_DESCS
	if (test_bit(index, stats->is_disabled))
		return U64_MAX;
#endif
	return stats->value[index];
}

/* Reads into the caller's own @stats, without the core's lock: the core would
 * read every bound set once for each counter. Only for drivers whose source
 * shows that they keep no shared state. Index 1 reads all but mlx5's optional
 * counters, which can be freed under a caller that lacks that lock.
 */
int rocetel_ib_read_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
			  u32 port)
{
	int count;

	mutex_lock(&stats->lock);
	count = ibdev->ops.get_hw_stats(ibdev, stats, port, 1);
	mutex_unlock(&stats->lock);
	return count;
}

/* What freed sets had counted, which the core exports only within its sum. */
const struct rdma_hw_stats *rocetel_ib_freed_sets(struct ib_device *ibdev,
						  u32 port)
{
	return ibdev->port_data[port].port_counter.hstats;
}

/* The core exports no read of one set. Returns how many QPs it has, 0 if it is
 * going, or a negative errno.
 */
int rocetel_ib_read_set(struct rdma_counter *counter, u64 *values)
{
	const struct rdma_hw_stats *stats = counter->stats;
	int members, err = 0, i;

	/* The core takes this lock on its way to freeing the driver's part, so
	 * a count above 0 holds that off, on kernels with the race too.
	 */
	mutex_lock(&counter->lock);
	members = kref_read(&counter->kref);
	if (members)
		err = counter->device->ops.counter_update_stats(counter);
	/* ionic returns a count. */
	err = min(err, 0);
	for (i = 0; members && !err && i < stats->num_counters; i++)
		values[i] = rocetel_ib_stat(stats, i);
	mutex_unlock(&counter->lock);
	return err ?: members;
}
