/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels.
 *
 * Distributions backport, so versions say little. Kbuild compiles each PROBE_
 * section by itself, and defines HAVE_ for those that the kernel accepts.
 */
#ifndef ROCETEL_COMPAT_H
#define ROCETEL_COMPAT_H

#include <linux/ethtool.h>
#include <linux/hrtimer.h>
#include <net/genetlink.h>

#if defined(PROBE_NLA_UINT)
static_assert(NLA_UINT);
#elif defined(PROBE_GENL_INFO_DUMP)
typeof(genl_info_dump) *probe;
#elif defined(PROBE_HRTIMER_SETUP)
typeof(hrtimer_setup) *probe;
#elif defined(PROBE_LINK_EXT_STATS)
static_assert(sizeof(struct ethtool_link_ext_stats));
#elif defined(PROBE_FEC_HIST)
static_assert(sizeof(struct ethtool_fec_hist));
#elif defined(PROBE_PAUSE_STORM_EVENTS)
static_assert(offsetof(struct ethtool_pause_stats, tx_pause_storm_events));
#elif defined(PROBE_NETDEV_LOCK_H)
#include <net/netdev_lock.h>
#else

#include <linux/cgroup.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <net/dcbnl.h>

#include "rocetel_features.h"

#ifndef CONFIG_64BIT
#error "rocetel reads 64-bit counters without locks, so needs a 64-bit kernel"
#endif
#ifndef CONFIG_DCB
#error "rocetel needs CONFIG_DCB"
#endif

/* ethtool can hold the instance lock for minutes without RTNL, as when it
 * flashes firmware. To wait for it would be to hold RTNL for as long.
 */
#ifdef HAVE_NETDEV_LOCK_H
#include <net/netdev_lock.h>

static inline bool rocetel_netdev_trylock_ops(struct net_device *dev)
{
	return !netdev_need_ops_lock(dev) || netdev_trylock(dev);
}
#else
static inline bool rocetel_netdev_trylock_ops(struct net_device *dev)
{
	return true;
}

static inline void netdev_unlock_ops(struct net_device *dev)
{
}
#endif

static inline u64 rocetel_link_down_events(struct net_device *dev)
{
#ifdef HAVE_LINK_EXT_STATS
	struct ethtool_link_ext_stats stats = { ETHTOOL_STAT_NOT_SET };

	if (dev->ethtool_ops->get_link_ext_stats)
		dev->ethtool_ops->get_link_ext_stats(dev, &stats);
	return stats.link_down_events;
#else
	return ETHTOOL_STAT_NOT_SET;
#endif
}

static inline void rocetel_get_fec_stats(struct net_device *dev,
					 struct ethtool_fec_stats *stats)
{
#ifdef HAVE_FEC_HIST
	struct ethtool_fec_hist *hist = kzalloc(sizeof(*hist), GFP_KERNEL);

	if (hist)
		dev->ethtool_ops->get_fec_stats(dev, stats, hist);
	kfree(hist);
#else
	dev->ethtool_ops->get_fec_stats(dev, stats);
#endif
}

/* Asks the driver, and returns its count of storms. */
static inline u64 rocetel_get_pause_stats(struct net_device *dev,
					  struct ethtool_pause_stats *stats)
{
#ifdef HAVE_PAUSE_STORM_EVENTS
	stats->tx_pause_storm_events = ETHTOOL_STAT_NOT_SET;
	dev->ethtool_ops->get_pause_stats(dev, stats);
	return stats->tx_pause_storm_events;
#else
	dev->ethtool_ops->get_pause_stats(dev, stats);
	return ETHTOOL_STAT_NOT_SET;
#endif
}

/* Keeps a variable from being zeroed on each call. */
#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef HAVE_NLA_UINT
#define NLA_UINT NLA_BINARY
#endif

static inline struct nlattr **rocetel_dump_attrs(struct netlink_callback *cb)
{
#ifdef HAVE_GENL_INFO_DUMP
	return genl_info_dump(cb)->attrs;
#else
	return genl_dumpit_info(cb)->attrs;
#endif
}

#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

/* Whether a tracker reference holds off the driver's destroy_qp. */
#ifdef HAVE_RESTRACK_BEGIN_DEL
#define ROCETEL_QUERY_IS_SAFE true
#else
#define ROCETEL_QUERY_IS_SAFE false
#endif

/* Probe handlers take spinlocks and allocate, which PREEMPT_RT forbids. */
#if defined(CONFIG_KRETPROBES) && !defined(CONFIG_PREEMPT_RT) && \
	defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define ROCETEL_CAN_PROBE true
#define rocetel_probe_arg(regs, n) regs_get_kernel_argument(regs, n)
#else
#define ROCETEL_CAN_PROBE false
#define rocetel_probe_arg(regs, n) ((void)(regs), (unsigned long)(n))
#endif

#ifdef CONFIG_CGROUPS
/* The task's deepest cgroup, under RCU. With v2 alone that is its only one, and
 * with v1 it is in a hierarchy where a job's manager has put it.
 */
static inline struct cgroup *rocetel_cgroup(struct task_struct *task)
{
	struct css_set *set = task_css_set(task);
	struct cgroup *deepest = set->dfl_cgrp;
	int i;

	for (i = 0; i < CGROUP_SUBSYS_COUNT; i++)
		if (set->subsys[i] &&
		    set->subsys[i]->cgroup->level > deepest->level)
			deepest = set->subsys[i]->cgroup;
	return deepest;
}
#endif

static inline u64 rocetel_cgroup_id(struct task_struct *task)
{
	u64 id = 0;
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = rocetel_cgroup(task);
	/* Each hierarchy numbers its own. */
	id = cgroup_id(cgroup) ^ (u64)cgroup->root->hierarchy_id << 56;
	rcu_read_unlock();
#endif
	return id;
}

/* Returns false if the path was cut short. Its cost is the square of the depth,
 * which a user can choose.
 */
static inline bool rocetel_cgroup_path(struct task_struct *task, char *buf,
				       int size, int max_depth)
{
	bool whole = true;
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup;
	int len;

	rcu_read_lock();
	cgroup = rocetel_cgroup(task);
	if (cgroup->level > max_depth) {
		cgroup = cgroup_ancestor(cgroup, max_depth);
		whole = false;
	}
	len = cgroup_path(cgroup, buf, size);
	rcu_read_unlock();
	whole &= len >= 0 && len < size;
#endif
	return whole;
}

/* The physical function whose firmware serves @function, or NULL. */
static inline const struct device *rocetel_card_of(struct device *function)
{
	while (function && !dev_is_pci(function))
		function = function->parent;
	return function ? &pci_physfn(to_pci_dev(function))->dev : NULL;
}

/* Fixed ids that older headers lack, though vendors' drivers there use them. */
#define ROCETEL_DRIVER_ERDMA	19
#define ROCETEL_DRIVER_MANA	20
#define ROCETEL_DRIVER_IONIC	21

#endif
#endif
