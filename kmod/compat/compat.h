/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels, as features.h finds them. */
#ifndef ROCETEL_COMPAT_H
#define ROCETEL_COMPAT_H

#include <linux/cgroup.h>
#include <linux/ethtool.h>
#include <linux/hrtimer.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/sched/mm.h>
#include <net/dcbnl.h>
#include <net/genetlink.h>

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
#ifdef ROCETEL_HAS_NETDEV_OPS_LOCK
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

/* ethtool.c. What a driver or a kernel lacks is ETHTOOL_STAT_NOT_SET. */
struct rocetel_link_counts {
	u64 crc_errors;
	u64 symbol_errors;
	u64 link_downs;
	u64 corrected_bits;
	u64 uncorrectable_blocks;
};

u64 rocetel_get_pause_stats(struct net_device *dev,
			    struct ethtool_pause_stats *stats);
void rocetel_get_link_counts(struct net_device *dev, bool with_fec,
			     struct rocetel_link_counts *counts);
u32 rocetel_link_mode_mbps(unsigned int mode);

/* Keeps a variable from being zeroed on each call. */
#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef ROCETEL_HAS_NLA_UINT
#define NLA_UINT NLA_BINARY
#endif

#ifndef ROCETEL_HAS_NLA_STRSCPY
#define nla_strscpy nla_strlcpy
#endif

/* Unlike a namespace's number, it is not given to a later one. */
static inline u64 rocetel_net_cookie(const struct net *net)
{
#ifdef ROCETEL_HAS_NET_COOKIE
	return net->net_cookie;
#else
	return (u64)net->hash_mix << 32 | net->ns.inum;
#endif
}

static inline struct nlattr **rocetel_dump_attrs(struct netlink_callback *cb)
{
#ifdef ROCETEL_HAS_GENL_INFO_DUMP
	return genl_info_dump(cb)->attrs;
#else
	return genl_dumpit_info(cb)->attrs;
#endif
}

#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

/* A flag keeps a group for administrators, or else the family's own check. */
#ifdef ROCETEL_HAS_GENL_GROUP_FLAGS
#define ROCETEL_ADMIN_GROUP		.flags = GENL_MCAST_CAP_NET_ADMIN
#define ROCETEL_CHECK_JOINS(...)
#else
#define ROCETEL_ADMIN_GROUP
#define ROCETEL_CHECK_JOINS(may_join)	.mcast_bind = may_join
#endif

/* It changes with each exec. Red Hat 8 moved it to keep its ABI. */
static inline u64 rocetel_exec_id(const struct task_struct *task)
{
#ifdef ROCETEL_HAS_SELF_EXEC_ID
	return READ_ONCE(task->self_exec_id);
#else
	return READ_ONCE(task->task_struct_rh->self_exec_id);
#endif
}

#ifndef ROCETEL_HAS_PID_HAS_TASK
static inline bool pid_has_task(struct pid *pid, enum pid_type type)
{
	return !hlist_empty(&pid->tasks[type]);
}
#endif

#ifndef ROCETEL_HAS_PAGES_FAST_ONLY
#define get_user_pages_fast_only __get_user_pages_fast
#endif

/* Then whoever outlives a process may have to tear its memory down. */
#ifndef ROCETEL_HAS_MMPUT_ASYNC
#define mmput_async mmput
#endif

#ifndef ROCETEL_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

/* Whether a tracker reference holds off the driver's destroy_qp. */
#ifdef ROCETEL_HAS_RDMA_RESTRACK_BEGIN_DEL
#define ROCETEL_QUERY_IS_SAFE true
#else
#define ROCETEL_QUERY_IS_SAFE false
#endif

/* OFED gives firmware a QP's DSCP alone, and reads back the traffic class. */
#define ROCETEL_MLX5_FORGETS_CLASS __is_defined(__OFED_BUILD__)

/* Probe handlers take spinlocks and allocate, which PREEMPT_RT forbids. */
#define ROCETEL_CAN_PROBE (IS_ENABLED(CONFIG_KRETPROBES) && \
			   !IS_ENABLED(CONFIG_PREEMPT_RT) && ROCETEL_KNOWS_ARGS)

#if defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) || defined(CONFIG_ARM64)
#define ROCETEL_KNOWS_ARGS true
#define rocetel_probe_arg(regs, n) regs_get_kernel_argument(regs, n)
#elif defined(CONFIG_X86_64)
#define ROCETEL_KNOWS_ARGS true
static inline unsigned long rocetel_probe_arg(struct pt_regs *regs, int n)
{
	unsigned long args[] = { regs->di, regs->si, regs->dx, regs->cx,
				 regs->r8, regs->r9 };

	return args[n];
}
#else
#define ROCETEL_KNOWS_ARGS false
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

static const char *const rocetel_kernel_lacks[] __maybe_unused = {
#ifndef ROCETEL_HAS_MLX5_CMD_DO
	"devx",
#endif
#ifndef ROCETEL_HAS_MLX5_REGISTERS
	"mlx5-registers",
#endif
#ifndef ROCETEL_HAS_ETH_STATS
	"link-statistics",
#endif
	NULL
};

/* Drivers had rules of their own before the core had one. */
#ifdef ROCETEL_HAS_COMMON_SPORT
#define ROCETEL_COMMON_SPORT	rdma_get_udp_sport
#else
#define ROCETEL_COMMON_SPORT	NULL
#endif

#endif
