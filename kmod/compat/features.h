/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel has. Distributions and OFED backport, and OFED ships empty
 * headers, so neither a version nor a header says much. Kbuild compiles each
 * section by itself, and each names the very thing that we use.
 */
#define IS_DECLARED(function) sizeof(typeof(function) *)

#if defined(MINIMUM)
#include <linux/ethtool.h>
static_assert(sizeof(struct ethtool_pause_stats));

#elif defined(PROBE_ETH_STATS)
#include <linux/ethtool.h>
static_assert(sizeof(struct ethtool_eth_mac_stats) +
	      sizeof(struct ethtool_fec_stats) +
	      IS_DECLARED(ethtool_params_from_link_mode));

#elif defined(PROBE_LINK_EXT_STATS)
#include <linux/ethtool.h>
static_assert(sizeof(struct ethtool_link_ext_stats));

#elif defined(PROBE_FEC_HIST)
#include <linux/ethtool.h>
static_assert(sizeof(struct ethtool_fec_hist));

#elif defined(PROBE_PAUSE_STORM_EVENTS)
#include <linux/ethtool.h>
static_assert(offsetof(struct ethtool_pause_stats, tx_pause_storm_events));

#elif defined(PROBE_NETDEV_OPS_LOCK)
#include <net/netdev_lock.h>
static_assert(IS_DECLARED(netdev_need_ops_lock) +
	      IS_DECLARED(netdev_trylock));

#elif defined(PROBE_NET_COOKIE)
#include <net/net_namespace.h>
static_assert(sizeof(init_net.net_cookie + 1));

#elif defined(PROBE_NLA_UINT)
#include <net/netlink.h>
static_assert(NLA_UINT);

#elif defined(PROBE_NLA_STRSCPY)
#include <net/netlink.h>
static_assert(IS_DECLARED(nla_strscpy));

#elif defined(PROBE_GENL_INFO_DUMP)
#include <net/genetlink.h>
static_assert(IS_DECLARED(genl_info_dump));

#elif defined(PROBE_GENL_GROUP_FLAGS)
#include <net/genetlink.h>
static_assert(offsetof(struct genl_multicast_group, flags));

#elif defined(PROBE_SELF_EXEC_ID)
#include <linux/sched.h>
static_assert(offsetof(struct task_struct, self_exec_id));

#elif defined(PROBE_PID_HAS_TASK)
#include <linux/pid.h>
static_assert(IS_DECLARED(pid_has_task));

#elif defined(PROBE_PAGES_FAST_ONLY)
#include <linux/mm.h>
static_assert(IS_DECLARED(get_user_pages_fast_only));

#elif defined(PROBE_HRTIMER_SETUP)
#include <linux/hrtimer.h>
static_assert(IS_DECLARED(hrtimer_setup));

#elif defined(PROBE_STAT_DESCS)
#include <rdma/ib_verbs.h>
static_assert(sizeof(struct rdma_stat_desc) +
	      IS_DECLARED(rdma_free_hw_stats_struct));

#elif defined(PROBE_PORT_STATS_OP)
#include <rdma/ib_verbs.h>
static_assert(offsetof(const struct ib_device_ops, alloc_hw_port_stats));

#elif defined(PROBE_CORE_ALLOCATES_QPS)
#include <rdma/ib_verbs.h>
static_assert(offsetof(const struct ib_device_ops, size_ib_qp));

#elif defined(PROBE_COMMON_SPORT)
#include <rdma/ib_verbs.h>
static_assert(IS_DECLARED(rdma_get_udp_sport));

#elif defined(PROBE_MLX5_REGISTERS)
#include <linux/mlx5/driver.h>
static_assert(sizeof(struct mlx5_adev) + IS_DECLARED(mlx5_access_reg));

#elif defined(PROBE_DEVLINK_LOCK)
#include <net/devlink.h>
static_assert(IS_DECLARED(devl_trylock));
#endif
