// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/jhash.h>

#include "compat/compat.h"
#include "model/link.h"
#include "model/owner.h"
#include "model/status.h"

#define CGROUP_LEN	512
#define CGROUP_DEPTH	32

/* All under rocetel_qp_lock. */
static DEFINE_HASHTABLE(by_name, 10);
static struct rb_root by_id;
/* Those with no open QP, longest idle first. */
static LIST_HEAD(idle_owners);
static struct rocetel_owner *overflow;
static char cgroup[CGROUP_LEN];
/* QPs come in thousands from one process, and a path is dear to work out. */
static struct rocetel_owner *last_process;
static u64 last_cgroup;
static u64 last_id;

void rocetel_owner_put(struct rocetel_owner *owner)
{
	if (owner && refcount_dec_and_test(&owner->refs))
		kfree_rcu(owner, rcu);
}

static struct rocetel_owner *owner_new(enum rocetel_owner_kind kind,
				       const char *name, const char *path,
				       gfp_t gfp)
{
	size_t size = strlen(path) + 1;
	struct rocetel_owner *owner;

	owner = rocetel_allocated(kzalloc(struct_size(owner, cgroup, size),
					  gfp));
	if (!owner)
		return NULL;

	refcount_set(&owner->refs, 1);
	INIT_LIST_HEAD(&owner->idle);
	owner->kind = kind;
	strscpy(owner->name, name, sizeof(owner->name));
	memcpy(owner->cgroup, path, size);
	rocetel_index_add(&by_id, &owner->entry, ++last_id);
	return owner;
}

static void owner_unlist(struct rocetel_owner *owner)
{
	if (owner == last_process)
		last_process = NULL;
	rb_erase(&owner->entry.node, &by_id);
	hash_del(&owner->by_name);
	list_del(&owner->idle);
	rocetel_owner_put(owner);
}

static bool make_room(void)
{
	if (rocetel_used(OWNERS) < rocetel_param(MAX_OWNERS))
		return true;
	if (list_empty(&idle_owners))
		return false;

	owner_unlist(list_first_entry(&idle_owners, struct rocetel_owner,
				      idle));
	rocetel_use(OWNERS, -1);
	rocetel_lose(OWNERS_EVICTED, 1);
	return true;
}

/* By path, so that a restarted service carries on where it left off. */
static struct rocetel_owner *owner_find(const char *name,
					struct task_struct *task)
{
	enum rocetel_owner_kind kind = ROCETEL_OWNER_KERNEL;
	struct rocetel_owner *owner;
	bool whole = true;
	u32 hash;

	cgroup[0] = '\0';
	if (task) {
		kind = ROCETEL_OWNER_PROCESS;
		whole = rocetel_cgroup_path(task, cgroup, CGROUP_LEN,
					    CGROUP_DEPTH);
	}
	hash = jhash(cgroup, strlen(cgroup), jhash(name, strlen(name), kind));
	hash_for_each_possible(by_name, owner, by_name, hash)
		if (owner->kind == kind && !strcmp(owner->cgroup, cgroup) &&
		    !strncmp(owner->name, name, sizeof(owner->name) - 1))
			return owner;

	owner = make_room() ?
		owner_new(kind, name, cgroup, GFP_NOWAIT | __GFP_NOWARN) : NULL;
	if (!owner) {
		rocetel_lose(OWNERS_OVERFLOWED, 1);
		return overflow;
	}
	if (!whole)
		rocetel_lose(CGROUPS_TRUNCATED, 1);
	hash_add(by_name, &owner->by_name, hash);
	rocetel_use(OWNERS, 1);
	return owner;
}

/* Counts a new QP of @task, or of a kernel consumer. Returns a reference. */
struct rocetel_owner *rocetel_owner_join(const char *name,
					 struct task_struct *task)
{
	u64 cgroup_id = task ? rocetel_cgroup_id(task) : 0;
	struct rocetel_owner *owner = last_process;

	lockdep_assert_held(&rocetel_qp_lock);
	if (!task || !owner || cgroup_id != last_cgroup ||
	    strcmp(owner->name, name))
		owner = owner_find(name, task);
	if (owner->kind == ROCETEL_OWNER_PROCESS) {
		last_process = owner;
		last_cgroup = cgroup_id;
	}
	list_del_init(&owner->idle);
	owner->nr_qps++;
	owner->qps_total++;
	return rocetel_owner_get(owner);
}

/* The QP keeps its reference until it is freed. */
void rocetel_owner_leave(struct rocetel_owner *owner)
{
	lockdep_assert_held(&rocetel_qp_lock);
	if (!--owner->nr_qps && owner != overflow)
		list_add_tail(&owner->idle, &idle_owners);
}

/* The first owner whose id is at least @id, or NULL. */
struct rocetel_owner *rocetel_owner_from(u64 id)
{
	struct rocetel_entry *entry = rocetel_index_from(&by_id, id);

	lockdep_assert_held(&rocetel_qp_lock);
	if (entry == &overflow->entry && !overflow->qps_total)
		entry = rocetel_index_next(entry);
	return entry ? container_of(entry, struct rocetel_owner, entry) : NULL;
}

int rocetel_owners_init(void)
{
	overflow = owner_new(ROCETEL_OWNER_OVERFLOW, "", "", GFP_KERNEL);
	return overflow ? 0 : -ENOMEM;
}

void rocetel_owners_exit(void)
{
	while (by_id.rb_node)
		owner_unlist(rb_entry(by_id.rb_node, struct rocetel_owner,
				      entry.node));
}
