// SPDX-License-Identifier: GPL-2.0
/* rocetel: PFC, ECN and CNP counters for RoCE ports, priorities and QPs. */
#include <linux/module.h>

#include "model/qp.h"
#include "model/status.h"
#include "model/topology.h"
#include "output/output.h"
#include "sources/sources.h"
#include "watch/event.h"

const struct rocetel_source_ops *const rocetel_sources[] = {
	&rocetel_derived_source,
	&rocetel_netdev_source,
	&rocetel_verbs_source,
	&rocetel_devx_source,
#ifdef ROCETEL_TAP
	&rocetel_tap_source,
#endif
	NULL
};

#ifdef ROCETEL_TAP
const struct rocetel_tap_ops *const rocetel_tap = &rocetel_tap_ops;
#else
const struct rocetel_tap_ops *const rocetel_tap;
#endif

/* Stops the first @count sources. */
static void stop_sources(int count)
{
	while (count--)
		if (rocetel_sources[count]->exit)
			rocetel_sources[count]->exit();
}

static int start_sources(void)
{
	const struct rocetel_source_ops *source;
	int started = 0, err;

	rocetel_for_each_source(source) {
		err = source->init ? source->init() : 0;
		if (err) {
			stop_sources(started);
			return err;
		}
		started++;
	}
	return 0;
}

/* Work frees objects by RCU, but RCU callbacks never queue work. */
static void finish_work(void)
{
	/* Until its port has been reaped, a poller's timer may queue more. */
	flush_workqueue(rocetel_wq);
	destroy_workqueue(rocetel_wq);
	rcu_barrier();
}

static int __init rocetel_init(void)
{
	int err;

	rocetel_epoch = ktime_get_real_ns();
	rocetel_loaded_at = ktime_get_ns();
	rocetel_wq = alloc_workqueue("rocetel", WQ_UNBOUND | WQ_FREEZABLE, 0);
	if (!rocetel_wq)
		return -ENOMEM;

	err = rocetel_qps_init();
	if (err)
		goto err_work;
	err = rocetel_topology_init();
	if (err)
		goto err_qps;
	err = start_sources();
	if (err)
		goto err_topology;

	rocetel_topology_start();
	err = rocetel_netlink_init();
	if (err)
		goto err_sources;
	rocetel_debugfs_init();
	return 0;

err_sources:
	stop_sources(ARRAY_SIZE(rocetel_sources) - 1);
err_topology:
	rocetel_topology_exit();
err_qps:
	rocetel_events_exit();
	rocetel_qps_exit();
err_work:
	finish_work();
	return err;
}

static void __exit rocetel_exit(void)
{
	rocetel_debugfs_exit();
	rocetel_netlink_exit();
	stop_sources(ARRAY_SIZE(rocetel_sources) - 1);
	rocetel_topology_exit();
	rocetel_events_exit();
	rocetel_qps_exit();
	finish_work();
}

module_init(rocetel_init);
module_exit(rocetel_exit);

MODULE_DESCRIPTION("Per-QP and per-priority PFC, ECN and CNP counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(ROCETEL_VERSION);
