/* SPDX-License-Identifier: GPL-2.0 */
/* Who QPs belong to, with totals that outlive the QPs. */
#ifndef ROCETEL_OWNER_H
#define ROCETEL_OWNER_H

#include <linux/module.h>

#include "model/index.h"
#include "model/process.h"
#include "model/wire.h"

enum rocetel_owner_kind {
	ROCETEL_OWNER_PROCESS,
	ROCETEL_OWNER_KERNEL,
	ROCETEL_OWNER_OVERFLOW,
};

struct rocetel_owner {
	refcount_t refs;
	struct rcu_head rcu;

	/* Under rocetel_qp_lock. */
	struct rocetel_entry entry;
	struct hlist_node by_name;
	struct list_head idle;
	u64 nr_qps;
	u64 qps_total;
	/* Of the port that its latest QP was on. */
	u64 net_cookie;
	u32 wire_kinds;
	struct rocetel_counters hw;
	/* Its first process, and what all the later ones had in common with it:
	 * this much of its cgroup's path, the name, and these numbers.
	 */
	struct rocetel_process *first;
	size_t common_len;
	bool common_comm;
	struct rocetel_environment common_env;

	atomic64_t wire[ROCETEL_WIRE_COUNTERS];

	/* These never change. A job has no name, only a cgroup or an id. */
	enum rocetel_owner_kind kind;
	s64 env_job;
	char name[MODULE_NAME_LEN];
	char cgroup[];
};

struct rocetel_owner *rocetel_owner_join(const char *consumer,
					 struct rocetel_process *process);
void rocetel_owner_leave(struct rocetel_owner *owner);
void rocetel_owner_put(struct rocetel_owner *owner);
struct rocetel_owner *rocetel_owner_from(u64 id);
int rocetel_owners_init(void);
void rocetel_owners_exit(void);

static inline struct rocetel_owner *
rocetel_owner_get(struct rocetel_owner *owner)
{
	refcount_inc(&owner->refs);
	return owner;
}

#endif
