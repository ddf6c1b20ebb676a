/* SPDX-License-Identifier: GPL-2.0 */
/* Every reach into another module's internals, apart from restrack.h and
 * mlx5.h. Each function gives its reason where it is defined.
 */
#ifndef ROCETEL_INTERNALS_H
#define ROCETEL_INTERNALS_H

#include <linux/kprobes.h>
#include <rdma/ib_verbs.h>

/* Probed functions sleep on firmware, so many threads can be inside at once. */
#define ROCETEL_MAX_CALLERS	1024

/* rdma.c */
struct net_device *rocetel_ib_netdev(struct ib_device *ibdev, u32 port);
bool rocetel_ib_has_stats(const struct ib_device *ibdev, u32 port);
struct rdma_hw_stats *rocetel_ib_alloc_stats(struct ib_device *ibdev, u32 port);
void rocetel_ib_free_stats(struct rdma_hw_stats *stats);
const char *rocetel_ib_stat_name(const struct rdma_hw_stats *stats, int index);
u64 rocetel_ib_stat(const struct rdma_hw_stats *stats, int index);
int rocetel_ib_read_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
			  u32 port);
const struct rdma_hw_stats *rocetel_ib_freed_sets(struct ib_device *ibdev,
						  u32 port);
int rocetel_ib_read_set(struct rdma_counter *counter, u64 *values);

/* nldev.c */
typedef void rocetel_stat_fn(void *arg, const char *name, u64 value);

int rocetel_nldev_stats(struct ib_device *ibdev, u32 port, rocetel_stat_fn *fn,
			void *arg);

/* module_probe.c */
struct rocetel_module_probe {
	const char *module;
	/* Never registered itself, as a kretprobe can be only once. */
	struct kretprobe pattern;

	struct kretprobe probe;
	struct notifier_block notifier;
	bool attached;
};

void rocetel_module_probe_start(struct rocetel_module_probe *probe);
void rocetel_module_probe_stop(struct rocetel_module_probe *probe);
unsigned long rocetel_module_probes_missed(struct rocetel_module_probe *probes,
					   int count);

/* mlx5_probes.c */
struct mlx5_core_dev;

/* A command on a QP, which the firmware has accepted. */
struct rocetel_mlx5_call {
	struct mlx5_core_dev *mdev;
	const u8 *in, *out;
	int in_len, out_len;
	/* Taken as the call began. */
	u64 stamp;
};

void rocetel_mlx5_probes_start(u64 (*stamp)(void),
			       void (*fn)(const struct rocetel_mlx5_call *));
void rocetel_mlx5_probes_stop(void);
unsigned long rocetel_mlx5_probes_missed(void);
const struct device *rocetel_mlx5_function(const struct mlx5_core_dev *mdev);
int rocetel_mlx5_ask_qp(struct mlx5_core_dev *mdev, u32 qpn);

/* probes.c */
#define ROCETEL_SILENT_FAILURE	((enum ib_event_type)-1)

/**
 * struct rocetel_probe_ops - what probes.c reports. None may sleep
 * @stamp: taken as a call begins, and handed back when it has succeeded
 * @created: a QP was made
 * @modified: a QP was changed, or with a negative errno was not
 * @failed: a driver has an event for a QP, or ROCETEL_SILENT_FAILURE
 * @destroyed: both pointers are stale, so may only be compared
 * @rebound: some QP was bound to a counter set, or unbound
 */
struct rocetel_probe_ops {
	u64 (*stamp)(void);
	void (*created)(struct ib_qp *ibqp, u64 stamp);
	void (*modified)(struct ib_qp *ibqp, const struct ib_qp_attr *attr,
			 int mask, int err);
	void (*failed)(struct ib_qp *ibqp, enum ib_event_type event);
	void (*destroyed)(const struct ib_device *ibdev,
			  const struct ib_qp *ibqp, u32 id, u64 stamp);
	void (*rebound)(void);
};

int rocetel_probes_register(const struct rocetel_probe_ops *ops);
void rocetel_probes_unregister(void);
bool rocetel_may_be_in_modify(const struct ib_qp *ibqp);
bool rocetel_probes_work(unsigned long *missed);

#endif
