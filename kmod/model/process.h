/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a process with QPs. It lasts as long as their records. */
#ifndef ROCETEL_PROCESS_H
#define ROCETEL_PROCESS_H

#include <linux/refcount.h>
#include <linux/sched.h>

#include "model/environment.h"

#define ROCETEL_CGROUP_LEN	512

/* Only the first two members ever change. */
struct rocetel_process {
	refcount_t refs;
	struct hlist_node by_pid;
	struct pid *pid;
	u64 exec_id;
	u64 cgroup_id;
	struct rocetel_environment env;
	char comm[TASK_COMM_LEN];
	char cgroup[];
};

struct rocetel_process *rocetel_process_of(struct task_struct *task);
struct rocetel_process *rocetel_process_visit(struct task_struct *task);
void rocetel_process_put(struct rocetel_process *process);

/* These two, and the put, take NULL, which stands for the kernel. */
static inline struct rocetel_process *
rocetel_process_get(struct rocetel_process *process)
{
	if (process)
		refcount_inc(&process->refs);
	return process;
}

static inline struct pid *
rocetel_process_pid(const struct rocetel_process *process)
{
	return process ? process->pid : NULL;
}

#endif
