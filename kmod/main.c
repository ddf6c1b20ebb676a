// SPDX-License-Identifier: GPL-2.0
/* rocetel: PFC, ECN and CNP counters for RoCE ports, priorities and QPs. */
#include <linux/module.h>

#include "output/output.h"
#include "qp/inventory.h"
#include "qp/qp.h"
#include "status.h"
#include "topology.h"
#include "watch/event.h"
#include "wire/flow.h"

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
	rocetel_wq = alloc_workqueue("rocetel", WQ_UNBOUND | WQ_FREEZABLE, 0);
	if (!rocetel_wq)
		return -ENOMEM;

	err = rocetel_qps_init();
	if (err)
		goto err_work;
	err = rocetel_flows_init();
	if (err)
		goto err_qps;
	err = rocetel_topology_init();
	if (err)
		goto err_flows;
	rocetel_probes_init();
	err = rocetel_devices_init();
	if (err)
		goto err_probes;

	rocetel_topology_start();
	err = rocetel_netlink_init();
	if (err)
		goto err_devices;
	rocetel_events_init(&rocetel_netlink_sink);
	rocetel_debugfs_init();
	return 0;

err_devices:
	rocetel_devices_exit();
err_probes:
	rocetel_probes_exit();
	rocetel_topology_exit();
err_flows:
	rocetel_flows_exit();
err_qps:
	rocetel_qps_exit();
err_work:
	finish_work();
	return err;
}

static void __exit rocetel_exit(void)
{
	rocetel_debugfs_exit();
	rocetel_events_exit();
	rocetel_netlink_exit();
	rocetel_devices_exit();
	rocetel_probes_exit();
	rocetel_topology_exit();
	rocetel_flows_exit();
	rocetel_qps_exit();
	finish_work();
}

module_init(rocetel_init);
module_exit(rocetel_exit);

MODULE_DESCRIPTION("Per-QP and per-priority PFC, ECN and CNP counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(ROCETEL_VERSION);
