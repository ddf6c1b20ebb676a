/* SPDX-License-Identifier: GPL-2.0 */
/* A simulated RoCE NIC, for tests only. The module is the mechanism; the names
 * and quirks of each driver are loaded by selftests/lib/simnic.py.
 *
 * Lock order: the control lock, the core's locks, then simnic.lock.
 */
#ifndef SIMNIC_H
#define SIMNIC_H

#include <linux/ethtool.h>
#include <net/dcbnl.h>

#include "compat.h"

#define SIM_PORT 1
#define SIM_NAME_LEN 64

/* Driver entry points, each with its own delay and failure. */
enum sim_op {
	SIM_DRVINFO,
	SIM_SSET_COUNT,
	SIM_STRINGS,
	SIM_ETHTOOL_STATS,
	SIM_PAUSE_STATS,
	SIM_PAUSE_PARAM,
	SIM_TUNABLE,
	SIM_LINK_SETTINGS,
	SIM_GETPFC,
	SIM_GETETS,
	SIM_QUERY_PORT,
	SIM_PORT_STATS,
	SIM_DEVICE_STATS,
	SIM_SET_ALLOC,
	SIM_SET_FREE,
	SIM_SET_STATS,
	SIM_BIND,
	SIM_UNBIND,
	SIM_CREATE_QP,
	SIM_MODIFY_QP,
	SIM_QUERY_QP,
	SIM_DESTROY_QP,
	SIM_ALLOC_MR,
	SIM_OPS
};

struct sim_call {
	u32 delay_us;
	u32 error;
	atomic64_t calls;
};

/* The lists in which a driver shows statistics. */
enum sim_list {
	SIM_LIST_ETHTOOL,
	SIM_LIST_PAUSE,		/* received, sent */
	SIM_LIST_DCB,		/* eight indications, eight requests */
	SIM_LIST_PORT,
	SIM_LIST_DEVICE,
	SIM_LIST_QP,
	SIM_LISTS
};

/* Bits 0 to 7 of sim_stat.shown_if stand for PFC on that priority. */
#define SIM_IF_LINK_PAUSE_ALONE	BIT(8)

struct sim_stat {
	char name[SIM_NAME_LEN];
	u32 list;
	u32 bits;
	u32 shown_if;
	u32 by_dma;		/* read without a firmware command */
	bool unreadable;
	u64 base;
	u64 latched;		/* as the driver last read it */
	struct list_head waves;
};

/* A train of pulses. A steady rate is one pulse that never ends. */
struct sim_wave {
	struct list_head node;
	u64 start_ns;
	u64 stop_ns;
	u64 length_ns;
	u64 period_ns;
	u64 pulses;
	u64 rate;		/* a second, while a pulse lasts */
	u64 at_start;
	u64 at_end;
};

enum sim_query { SIM_QUERY_NONE, SIM_QUERY_BARE, SIM_QUERY_PATH, SIM_QUERY_AV };
enum sim_label { SIM_LABEL_KEPT, SIM_LABEL_SPORT, SIM_LABEL_IPV6_ONLY };

struct sim_options {
	u32 speed;		/* Mbit/s */
	u32 refresh_ms;		/* how often the MAC counters are copied */
	u32 instance_lock;
	u32 dcb;
	u32 dcb_cached;		/* dcbnl shows what ethtool last read */
	u32 firmware_dcbx;	/* dcbnl keeps its first PFC mask, as on bnxt */
	u32 link_errors;	/* if set, standard statistics are multiples */
	u32 own_classes;	/* if set, other priorities share class 0 */
	u32 pfc;
	u32 flip_pfc;		/* flipped after the next count of names */
	u32 rx_pause;
	u32 tx_pause;
	u32 has_watchdog;
	u32 watchdog_ms;
	u32 driver_id;
	u32 iwarp;
	u32 netdev_op;		/* get_netdev, not ib_device_set_netdev() */
	u32 port_takes_rtnl;
	u32 private_stats;	/* safe to read beside the core */
	u32 failure_freezes;	/* after one failure, firmware is not asked */
	u32 max_sets;
	u32 query;
	u32 query_sl;
	u32 qp_mrs;		/* MRs that the core makes for a new QP */
	u32 query_label;
};

struct simnic {
	struct list_head node;
	char name[IFNAMSIZ];
	char driver[32];
	struct device *function;
	struct dentry *calls_file;
	struct net_device *netdev;
	struct sim_rdma *rdma;
	struct sim_options opt;
	struct sim_call call[SIM_OPS];
	struct ieee_ets ets;
	bool pfc_asked;		/* under RTNL, as is first_pfc */
	u8 first_pfc;

	struct mutex lock;	/* the values of stats, busy_qps, and sets */
	struct sim_stat *stats;
	u32 stats_used;
	u32 stats_max;
	struct {
		struct sim_stat *stat;
		u32 count;
	} list[SIM_LISTS];
	struct list_head busy_qps;
};

struct sim_rdma {
	struct ib_device ib;
	struct simnic *nic;
	struct net_device __rcu *netdev;
	struct rdma_stat_desc *descs;		/* parallel to simnic.stats */
	struct rdma_hw_stats *core_stats[2];	/* the device's, the port's */
	bool frozen;
	struct list_head owners;
	struct xarray qps;
	struct xarray sets;
};

struct sim_set {
	struct list_head qps;
};

struct sim_qp {
	struct ib_qp ib;
	enum ib_qp_state state;		/* as the driver believes */
	bool failed;			/* as the hardware knows */
	bool destroyed;
	u32 rqpn;
	u8 timeout;
	u8 sl;
	struct ib_global_route route;
	struct list_head set_node;
	struct list_head busy_node;
	struct list_head feeds;
};

static inline struct sim_rdma *to_sim_rdma(struct ib_device *ib)
{
	return container_of(ib, struct sim_rdma, ib);
}

static inline struct simnic *to_simnic(struct ib_device *ib)
{
	return to_sim_rdma(ib)->nic;
}

static inline struct sim_qp *to_sim_qp(struct ib_qp *qp)
{
	return container_of(qp, struct sim_qp, ib);
}

static inline struct sim_stat *sim_first(struct simnic *nic, enum sim_list list)
{
	return nic->list[list].stat;
}

static inline struct sim_stat *sim_end(struct simnic *nic, enum sim_list list)
{
	return nic->list[list].stat + nic->list[list].count;
}

/* A control command: the rest of its line, and the time of its batch. */
struct sim_command {
	const char *args;
	u64 now;
};

/* main.c */
struct simnic *sim_find(const char *name);

/* firmware.c */
int sim_firmware(struct simnic *nic, enum sim_op op);
void sim_assert_held(struct mutex *lock);
void sim_assert_rtnl(void);
int sim_cmd_call(struct simnic *nic, const struct sim_command *cmd);
struct dentry *sim_calls_file(struct simnic *nic, struct dentry *folder);

/* stats.c */
struct sim_stat *sim_stat_at(struct simnic *nic, u32 index);
u64 sim_stat_narrow(const struct sim_stat *stat, u64 value);
void sim_stat_load(struct sim_stat *stat, u64 value);
void sim_latch(struct simnic *nic, enum sim_list list);
void sim_stats_free(struct simnic *nic);
int sim_cmd_stat(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_set(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_rate(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_wave(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_unreadable(struct simnic *nic, const struct sim_command *cmd);

/* netdev.c */
int sim_cmd_netdev(struct simnic *nic, const struct sim_command *cmd);

/* dcb.c */
extern const struct dcbnl_rtnl_ops sim_dcbnl_ops;
int sim_cmd_dscp(struct simnic *nic, const struct sim_command *cmd);

/* rdma.c */
struct rdma_hw_stats *sim_alloc_stats(struct ib_device *ib, enum sim_list list);
int sim_rdma_attach(struct simnic *nic, struct net_device *netdev);
void sim_rdma_link_changed(struct simnic *nic, bool up);
int sim_cmd_rdma(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_no_rdma(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_attach(struct simnic *nic, const struct sim_command *cmd);

/* qp.c */
void sim_qp_set_ops(struct sim_rdma *rdma);
void sim_qps_destroy(struct sim_rdma *rdma);
int sim_cmd_qps(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_destroy(struct simnic *nic, const struct sim_command *cmd);
int sim_cmd_fail(struct simnic *nic, const struct sim_command *cmd);

/* sets.c */
void sim_sets_set_ops(struct sim_rdma *rdma);
void sim_settle(struct simnic *nic);
void sim_qp_silence(struct simnic *nic, struct sim_qp *qp);
void sim_qp_forget(struct simnic *nic, struct sim_qp *qp);
int sim_cmd_feed(struct simnic *nic, const struct sim_command *cmd);

#endif
