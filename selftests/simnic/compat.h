/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between the kernels of the test bed. */
#ifndef SIMNIC_COMPAT_H
#define SIMNIC_COMPAT_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

/* Debian 12's sparse lacks it, and is run only on Linux 6.1. */
#ifdef __CHECKER__
#define __has_include(...) 0
#endif

#ifdef ETHTOOL_FEC_HIST_MAX
#define SIM_FEC_OP(name, ...) name(__VA_ARGS__, struct ethtool_fec_hist *hist)
#else
#define SIM_FEC_OP(name, ...) name(__VA_ARGS__)
#endif

/* Linux 6.15 brought both the netdev instance lock and new counter ops. */
#if __has_include("net/netdev_lock.h")
#include <net/netdev_lock.h>

#define SIM_BIND_OP(name, ...) name(__VA_ARGS__, u32 port)

struct sim_counter {
	struct rdma_counter counter;
};

static inline void sim_counter_init(struct rdma_counter *counter)
{
}

#define SIM_COUNTER_OBJECT_OPS \
	.counter_init = sim_counter_init, \
	INIT_RDMA_OBJ_SIZE(rdma_counter, sim_counter, counter),

static inline void sim_request_instance_lock(struct net_device *dev)
{
	dev->request_ops_lock = true;
}

static inline struct mutex *sim_instance_lock(struct net_device *dev)
{
	return netdev_need_ops_lock(dev) ? &dev->lock : NULL;
}
#else
#define SIM_BIND_OP(name, ...) name(__VA_ARGS__)
#define SIM_COUNTER_OBJECT_OPS

static inline void sim_request_instance_lock(struct net_device *dev)
{
}

static inline struct mutex *sim_instance_lock(struct net_device *dev)
{
	return NULL;
}
#endif

#endif
