// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "model/process.h"
#include "model/status.h"

#define CGROUP_DEPTH	32

/* Taken inside rocetel_qp_lock, and from RCU callbacks. */
static DEFINE_SPINLOCK(lock);
/* Under the lock. QPs come in thousands from one process, and a path and an
 * environment are dear to read. A process has one entry, its latest.
 */
static DEFINE_HASHTABLE(by_pid, 10);
static char path[ROCETEL_CGROUP_LEN];

/* The thread that made the QP may have its own name, or have ended. */
static struct task_struct *leader_of(struct task_struct *task)
{
	return pid_task(task_tgid(task), PIDTYPE_TGID) ?: task;
}

static bool is_current(const struct rocetel_process *process,
		       struct task_struct *leader)
{
	return process->exec_id == rocetel_exec_id(leader) &&
	       process->cgroup_id == rocetel_cgroup_id(leader) &&
	       !strncmp(process->comm, leader->comm, sizeof(process->comm) - 1);
}

static struct rocetel_process *find(struct task_struct *task)
{
	struct rocetel_process *process, *found = NULL;
	unsigned long flags;
	struct pid *pid;

	spin_lock_irqsave(&lock, flags);
	rcu_read_lock();
	pid = task_tgid(task);
	hash_for_each_possible(by_pid, process, by_pid, (unsigned long)pid)
		if (process->pid == pid && is_current(process, leader_of(task)))
			found = rocetel_process_get(process);
	rcu_read_unlock();
	spin_unlock_irqrestore(&lock, flags);
	return found;
}

static void enter(struct rocetel_process *process)
{
	unsigned long key = (unsigned long)process->pid;
	struct rocetel_process *old;
	struct hlist_node *next;

	hash_for_each_possible_safe(by_pid, old, next, by_pid, key)
		if (old->pid == process->pid)
			hash_del(&old->by_pid);
	hash_add(by_pid, &process->by_pid, key);
}

/* @mm is the caller's own address space, or NULL if the task's is another. */
static struct rocetel_process *add(struct task_struct *task,
				   struct mm_struct *mm)
{
	struct rocetel_environment env;
	struct rocetel_process *process;
	struct task_struct *leader;
	unsigned long flags;
	size_t size;

	if (!rocetel_environment_read(&env, mm))
		rocetel_lose(ENVIRONMENTS_UNREAD, 1);

	spin_lock_irqsave(&lock, flags);
	rcu_read_lock();
	leader = leader_of(task);
	path[0] = '\0';
	if (!rocetel_cgroup_path(leader, path, sizeof(path), CGROUP_DEPTH))
		rocetel_lose(CGROUPS_TRUNCATED, 1);
	size = strlen(path) + 1;
	process = rocetel_allocated(kzalloc(struct_size(process, cgroup, size),
					    GFP_NOWAIT | __GFP_NOWARN));
	if (process) {
		refcount_set(&process->refs, 1);
		process->pid = get_task_pid(task, PIDTYPE_TGID);
		process->exec_id = rocetel_exec_id(leader);
		process->cgroup_id = rocetel_cgroup_id(leader);
		process->env = env;
		memcpy(process->comm, leader->comm, sizeof(process->comm) - 1);
		memcpy(process->cgroup, path, size);
		if (process->pid)
			enter(process);
	}
	rcu_read_unlock();
	spin_unlock_irqrestore(&lock, flags);
	return process;
}

/* Returns a reference, or NULL for want of memory. It does not sleep, so can
 * read an environment only if the process itself is the caller.
 */
struct rocetel_process *rocetel_process_of(struct task_struct *task)
{
	bool own = in_task() && same_thread_group(task, current);

	return find(task) ?: add(task, own ? current->mm : NULL);
}

/* The same for a kernel thread that may sleep, and for any process. While the
 * reference is held, rocetel_process_of() finds what was read here.
 */
struct rocetel_process *rocetel_process_visit(struct task_struct *task)
{
	struct rocetel_process *process = find(task);
	struct mm_struct *mm;

	might_sleep();
	if (process)
		return process;

	rcu_read_lock();
	mm = get_task_mm(task) ?: get_task_mm(leader_of(task));
	rcu_read_unlock();
	if (!mm)
		return add(task, NULL);

	kthread_use_mm(mm);
	process = add(task, mm);
	kthread_unuse_mm(mm);
	/* If the process has gone meanwhile, its teardown is not ours to do. */
	mmput_async(mm);
	return process;
}

void rocetel_process_put(struct rocetel_process *process)
{
	unsigned long flags;
	bool last;

	if (!process || refcount_dec_not_one(&process->refs))
		return;
	spin_lock_irqsave(&lock, flags);
	last = refcount_dec_and_test(&process->refs);
	if (last)
		hash_del(&process->by_pid);
	spin_unlock_irqrestore(&lock, flags);
	if (!last)
		return;
	put_pid(process->pid);
	kfree(process);
}
