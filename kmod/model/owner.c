// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/random.h>

#include "model/link.h"
#include "model/owner.h"
#include "model/status.h"

struct identity {
	enum rocetel_owner_kind kind;
	const char *name;
	const char *cgroup;
	size_t cgroup_len;
	s64 env_job;
};

/* All under rocetel_qp_lock. */
static DEFINE_HASHTABLE(by_name, 10);
static struct rb_root by_id;
/* Those with no open QP, longest idle first. */
static LIST_HEAD(idle_owners);
static struct rocetel_owner *overflow;
static u64 last_id;
/* Any user can choose a name. */
static u32 seed;

void rocetel_owner_put(struct rocetel_owner *owner)
{
	if (!owner || !refcount_dec_and_test(&owner->refs))
		return;
	rocetel_process_put(owner->first);
	kfree_rcu(owner, rcu);
}

static struct rocetel_owner *owner_new(const struct identity *who, gfp_t gfp)
{
	size_t size = who->cgroup_len + 1;
	struct rocetel_owner *owner;

	owner = rocetel_allocated(kzalloc(struct_size(owner, cgroup, size),
					  gfp));
	if (!owner)
		return NULL;

	refcount_set(&owner->refs, 1);
	INIT_LIST_HEAD(&owner->idle);
	owner->kind = who->kind;
	owner->env_job = who->env_job;
	strscpy(owner->name, who->name, sizeof(owner->name));
	memcpy(owner->cgroup, who->cgroup, who->cgroup_len);
	rocetel_index_add(&by_id, &owner->entry, ++last_id);
	return owner;
}

static void owner_unlist(struct rocetel_owner *owner)
{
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

/* Where the folder of a Slurm job or of a pod ends in @path, or NULL. Their
 * totals are kept whole here, because a reader's sum of several owners would
 * fall when one was evicted. What they are called is the reader's business.
 */
static const char *job_end(const char *path)
{
	const char *slurm = strstr(path, "slurm") ?: "";
	const char *at = strstr(slurm, "/job_");

	/* There, users name the folders themselves. */
	if (strstr(path, "/user@"))
		return NULL;
	if (at && isdigit(at[5]))
		return strchrnul(at + 1, '/');
	/* Newer versions give the job's folder an opaque name. */
	at = strstr(slurm, "/step_");
	if (at)
		return at;
	at = strstr(path, "kubepods");
	while (at && (at = strstr(at + 1, "pod")))
		if ((at[-1] == '/' || at[-1] == '-') && isxdigit(at[3]))
			return strchrnul(at, '/');
	return NULL;
}

/* By path, so that a restarted service carries on where it left off. */
static struct identity identity_of(const struct rocetel_process *process)
{
	const char *path = process->cgroup, *end = job_end(path);
	s64 env_job = end ? -1 : process->env.job;

	return (struct identity){
		.kind = ROCETEL_OWNER_PROCESS,
		.name = end || env_job >= 0 ? "" : process->comm,
		.cgroup = path,
		.cgroup_len = end ? end - path : strlen(path),
		.env_job = env_job,
	};
}

static bool owner_is(const struct rocetel_owner *owner,
		     const struct identity *who)
{
	return owner->kind == who->kind && owner->env_job == who->env_job &&
	       !strncmp(owner->cgroup, who->cgroup, who->cgroup_len) &&
	       !owner->cgroup[who->cgroup_len] &&
	       !strncmp(owner->name, who->name, sizeof(owner->name) - 1);
}

static struct rocetel_owner *owner_find(const struct identity *who)
{
	u32 hash = jhash(who->name, strlen(who->name), who->env_job + seed);
	struct rocetel_owner *owner;

	hash = jhash(who->cgroup, who->cgroup_len, hash);
	hash_for_each_possible(by_name, owner, by_name, hash)
		if (owner_is(owner, who))
			return owner;

	owner = make_room() ? owner_new(who, GFP_NOWAIT | __GFP_NOWARN) : NULL;
	if (!owner) {
		rocetel_lose(OWNERS_OVERFLOWED, 1);
		return overflow;
	}
	hash_add(by_name, &owner->by_name, hash);
	rocetel_use(OWNERS, 1);
	return owner;
}

/* The length of the whole folders that two paths begin with, up to @max. */
static size_t common_folders(const char *a, const char *b, size_t max)
{
	size_t i, len = 0;

	for (i = 0; i <= max; i++) {
		if ((!a[i] || a[i] == '/') && (!b[i] || b[i] == '/'))
			len = i;
		if (!a[i] || a[i] != b[i])
			break;
	}
	return len;
}

static void keep_common(struct rocetel_owner *owner,
			struct rocetel_process *process)
{
	struct rocetel_environment *env = &owner->common_env;

	if (!owner->first) {
		owner->first = rocetel_process_get(process);
		owner->common_len = strlen(process->cgroup);
		owner->common_comm = true;
		*env = process->env;
	}
	if (owner->first == process)
		return;

	owner->common_len = common_folders(owner->first->cgroup,
					   process->cgroup, owner->common_len);
	owner->common_comm &= !strcmp(owner->first->comm, process->comm);
	if (env->job != process->env.job)
		env->job = -1;
	if (env->step != process->env.step)
		env->step = -1;
	if (env->rank != process->env.rank)
		env->rank = -1;
}

/* Counts a new QP of @process, or else of @consumer. Returns a reference. */
struct rocetel_owner *rocetel_owner_join(const char *consumer,
					 struct rocetel_process *process)
{
	struct identity who = { ROCETEL_OWNER_KERNEL, consumer, "", 0, -1 };
	struct rocetel_owner *owner;

	lockdep_assert_held(&rocetel_qp_lock);
	if (process)
		who = identity_of(process);
	owner = owner_find(&who);
	if (owner->kind == ROCETEL_OWNER_PROCESS)
		keep_common(owner, process);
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
	struct identity who = { ROCETEL_OWNER_OVERFLOW, "", "", 0, -1 };

	seed = get_random_u32();
	overflow = owner_new(&who, GFP_KERNEL);
	return overflow ? 0 : -ENOMEM;
}

void rocetel_owners_exit(void)
{
	while (by_id.rb_node)
		owner_unlist(rb_entry(by_id.rb_node, struct rocetel_owner,
				      entry.node));
}
