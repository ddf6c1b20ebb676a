// SPDX-License-Identifier: GPL-2.0
#include "compat/restrack.h"
#include "model/status.h"
#include "sources/stats.h"
#include "sources/verbs/sets.h"

/* mlx5 cannot have more than 255, but ionic can have one for every QP. */
#define MAX_SETS	4096

/* What the QPs in a set have in common. */
struct members {
	u32 count;
	u8 prio;
	/* One of them was a member at the last reading too. */
	bool overlap;
	bool joined;
	/* Held, or NULL if they differ. */
	struct rocetel_owner *owner;
	struct rocetel_qp_handle first;
};

struct set {
	struct rocetel_set shown;
	struct rcu_head rcu;
	/* The rdma_counter's address. */
	const void *cookie;
	struct hlist_node by_cookie;
	u32 serial;
	u32 round;
	u32 refs;
	struct members members;
	struct members next;
	/* Its counts so far are its present members', or are not. */
	bool fresh;
	bool reshuffled;
	/* It was there at the first reading. */
	bool predates;
	struct rocetel_stats *list;
	struct rocetel_totals totals;
};

/* A link's xarray holds the part that is shown. */
static_assert(!offsetof(struct set, shown));

static atomic_t last_serial;

static struct set *set_of(struct rocetel_sets *sets, const void *cookie)
{
	struct set *set;

	hash_for_each_possible(sets->by_cookie, set, by_cookie,
			       (unsigned long)cookie)
		if (set->cookie == cookie)
			return set;
	return NULL;
}

static void set_free(struct rocetel_link *link, struct set *set)
{
	xa_erase(&link->sets, set->shown.id);
	hash_del(&set->by_cookie);
	rocetel_owner_put(set->members.owner);
	kfree(set->list);
	kfree_rcu(set, rcu);
	rocetel_use(COUNTER_SETS, -1);
}

static struct set *set_new(struct rocetel_link *link, struct rocetel_sets *sets,
			   const struct rdma_counter *counter)
{
	struct set *set;
	int i;

	set = rocetel_allocated(kzalloc(sizeof(*set), GFP_KERNEL));
	if (!set)
		return NULL;
	set->shown.id = counter->id;
	set->cookie = counter;
	set->predates = sets->round == 1;
	set->serial = atomic_inc_return(&last_serial);
	set->list = rocetel_stats_new(vendor_of(link)->set_stats, false);
	if (!set->list ||
	    xa_insert(&link->sets, set->shown.id, set, GFP_KERNEL)) {
		kfree(set->list);
		kfree(set);
		return NULL;
	}

	for (i = 0; i < counter->stats->num_counters; i++)
		rocetel_stats_map(set->list,
				  rocetel_ib_stat_name(counter->stats, i), i);
	hash_add(sets->by_cookie, &set->by_cookie, (unsigned long)counter);
	rocetel_use(COUNTER_SETS, 1);
	return set;
}

static int list_set(struct rocetel_link *link, struct rocetel_sets *sets,
		    const struct rdma_counter *counter)
{
	struct set *set = xa_load(&link->sets, counter->id);
	u32 refs = kref_read(&counter->kref);

	if (set && set->cookie != counter) {
		set_free(link, set);
		set = NULL;
	}
	set = set ?: set_new(link, sets, counter);
	if (!set)
		return -ENOMEM;

	sets->stale |= refs != set->refs;
	set->refs = refs;
	set->round = sets->round;
	return 0;
}

/* Makes our list of sets agree with the core's. */
static int list_sets(struct rocetel_link *link, struct rocetel_sets *sets)
{
	struct ib_device *ibdev = ibdev_of(link);
	struct rdma_restrack_entry *res;
	struct rdma_counter *counter;
	struct set *set;
	unsigned long id = 0;
	int err = 0, n = 0;

	sets->round++;
	while (!err) {
		res = rocetel_restrack_next(ibdev, RDMA_RESTRACK_COUNTER, &id);
		if (!res)
			break;
		counter = container_of(res, struct rdma_counter, res);
		if (counter->port == link->num && ++n <= MAX_SETS)
			err = list_set(link, sets, counter);
		rdma_restrack_put(res);
	}
	if (err)
		return err;
	if (n > MAX_SETS)
		rocetel_lose(COUNTER_SETS_DROPPED, n - MAX_SETS);

	xa_for_each(&link->sets, id, set) {
		if (set->round != sets->round) {
			set_free(link, set);
			sets->stale = true;
		}
	}
	return 0;
}

struct census {
	struct rocetel_link *link;
	struct rocetel_qp_handle handle;
};

static bool pick_qp(struct rocetel_qp *qp, void *arg)
{
	struct census *census = arg;

	rocetel_qp_handle(qp, &census->handle);
	return qp->link == census->link && qp->source == ROCETEL_QP_VERBS;
}

static void enrol(struct rocetel_qp *qp, struct set *set)
{
	u32 serial = set ? set->serial : 0;
	struct members *next;
	bool stayed;

	stayed = serial == qp->set_serial;
	if (!stayed)
		qp->alone_in_set = false;
	qp->set_serial = serial;
	if (!set) {
		qp->info.has &= ~QP_HAS_SET;
		return;
	}
	qp->info.has |= QP_HAS_SET;
	qp->info.set_id = set->shown.id;

	next = &set->next;
	next->overlap |= stayed;
	next->joined |= !stayed;
	if (!next->count++) {
		rocetel_qp_handle(qp, &next->first);
		next->prio = qp->info.prio;
		next->owner = rocetel_owner_get(qp->info.owner);
	}
	if (next->prio != qp->info.prio)
		next->prio = ROCETEL_NO_PRIO;
	if (next->owner != qp->info.owner) {
		rocetel_owner_put(next->owner);
		next->owner = NULL;
	}
}

static void settle_members(struct rocetel_link *link, struct set *set)
{
	struct members *next = &set->next;
	struct rocetel_qp *qp;

	/* Ids and memory are both reused at once, so all that tells a new set
	 * from the one before is that none of the old members is in it.
	 */
	if (!next->overlap && next->count) {
		rocetel_stats_forget(set->list);
		memset(&set->totals, 0, sizeof(set->totals));
		set->fresh = true;
	} else if (next->joined || next->count != set->members.count) {
		set->reshuffled = true;
	}

	spin_lock_irq(&rocetel_qp_lock);
	qp = rocetel_qp_from_handle(link->device, &set->members.first);
	if (qp && qp->set_serial == set->serial && next->count != 1)
		qp->alone_in_set = false;
	spin_unlock_irq(&rocetel_qp_lock);

	rocetel_owner_put(set->members.owner);
	set->members = *next;
	memset(next, 0, sizeof(*next));
}

/* The only work done for every QP, and only when bindings have changed. */
static void take_census(struct rocetel_link *link, struct rocetel_sets *sets)
{
	struct rocetel_device *device = link->device;
	struct census census = { .link = link };
	struct rdma_restrack_entry *res;
	struct set *set;
	struct rocetel_qp *qp;
	unsigned long id;
	u64 cursor = 0;

	while (rocetel_qps_visit(device, &cursor, pick_qp, &census)) {
		res = rocetel_restrack_get(ibdev_of(link), RDMA_RESTRACK_QP,
					   census.handle.key);
		if (!res)
			continue;
		/* Never followed: an unbind may free it at any time. */
		set = set_of(sets, READ_ONCE(container_of(res, struct ib_qp,
							  res)->counter));
		rdma_restrack_put(res);

		spin_lock_irq(&rocetel_qp_lock);
		qp = rocetel_qp_from_handle(device, &census.handle);
		if (qp)
			enrol(qp, set);
		spin_unlock_irq(&rocetel_qp_lock);
		rocetel_poll_call_done(&link->poller);
	}
	xa_for_each(&link->sets, id, set)
		settle_members(link, set);
}

static int measure(struct rocetel_link *link, struct set *set,
		   struct rdma_counter *counter, u64 *port_values,
		   unsigned int nr_values)
{
	int count = counter->stats->num_counters, members, i;
	struct rocetel_raw raw = {
		.time = ktime_get_ns(),
		.speed_mbps = rocetel_link_highest_mbps(link),
	};
	u64 *values;

	values = rocetel_allocated(kmalloc_array(count, sizeof(*values),
						 GFP_KERNEL));
	members = values ? rocetel_ib_read_set(counter, values) : -ENOMEM;
	if (members <= 0) {
		kfree(values);
		return members ?: ROCETEL_POLL_DISCARDED;
	}

	set->reshuffled |= members != set->members.count;
	for (i = 0; i < min_t(int, count, nr_values); i++)
		if (values[i] != ROCETEL_UNREADABLE &&
		    port_values[i] != ROCETEL_UNREADABLE)
			port_values[i] += values[i];
	raw.values = values;
	rocetel_totals_begin(&set->totals, raw.time);
	rocetel_stats_read(set->list, &raw, &set->totals);
	rocetel_totals_end(&set->totals);
	kfree(values);
	return 0;
}

static void credit_qp(struct rocetel_qp *qp, struct rocetel_counters *delta)
{
	if (!qp->hw)
		qp->hw = rocetel_allocated(kzalloc(sizeof(*qp->hw),
						   GFP_NOWAIT | __GFP_NOWARN));
	if (!qp->hw)
		return;

	rocetel_counters_add(qp->hw, delta, ANY_COUNTER);
	qp->alone_in_set = true;
	if (rocetel_counters_sum(delta, CONGESTION_SIGN))
		rocetel_qp_set_congested(qp);
}

static void credit(struct rocetel_link *link, struct rocetel_sets *sets,
		   struct set *set)
{
	bool lifetime = !(vendor_of(link)->flags & RDMA_SETS_LEAVE_PORT);
	struct members *members = &set->members;
	struct rocetel_counters *delta = &set->totals.delta;
	struct rocetel_qp *qp = NULL;

	spin_lock_irq(&rocetel_qp_lock);
	set->shown.hw = set->totals.total;
	set->shown.nr_qps = set->refs;
	set->shown.prio = members->count ? members->prio : ROCETEL_NO_PRIO;
	/* There is no telling whose these increments are. */
	if (set->reshuffled || !members->count)
		goto unlock;

	if (members->count == 1)
		qp = rocetel_qp_from_handle(link->device, &members->first);
	if (set->fresh)
		*delta = set->totals.total;
	if (set->fresh && lifetime && !qp)
		goto unlock;
	if (set->fresh && lifetime && qp->hw)
		rocetel_counters_deduct(delta, qp->hw);

	if (qp) {
		credit_qp(qp, delta);
		members->prio = qp->info.prio;
	}
	if (members->owner)
		rocetel_counters_add(&members->owner->hw, delta, ANY_COUNTER);
	/* The port's increments have nothing from before the load or bind. */
	if (members->prio != ROCETEL_NO_PRIO &&
	    !(set->fresh && (lifetime || set->predates)))
		rocetel_counters_add(&sets->of_sets[members->prio], delta,
				     ANY_COUNTER);
unlock:
	spin_unlock_irq(&rocetel_qp_lock);
	set->predates &= !set->fresh;
	set->fresh = false;
	set->reshuffled = false;
}

static int read_set(struct rocetel_link *link, struct rocetel_sets *sets,
		    struct set *set, u64 *port_values,
		    unsigned int nr_values)
{
	struct rocetel_counters *total = &set->totals.total;
	int ret = ROCETEL_POLL_DISCARDED;
	struct rdma_restrack_entry *res;
	struct rdma_counter *counter;

	res = rocetel_restrack_get(ibdev_of(link), RDMA_RESTRACK_COUNTER,
				   set->shown.id);
	if (!res)
		return ret;

	/* A sum over the present members jumps when they change. */
	if (set->reshuffled && !rocetel_is_empty(total) &&
	    !(vendor_of(link)->flags & RDMA_SETS_LEAVE_PORT))
		rocetel_stats_forget(set->list);

	counter = container_of(res, struct rdma_counter, res);
	if (counter == set->cookie)
		ret = measure(link, set, counter, port_values, nr_values);
	rdma_restrack_put(res);
	rocetel_poll_call_done(&link->poller);

	if (!ret)
		credit(link, sets, set);
	return ret;
}

/**
 * rocetel_sets_read() - read each of a link's sets once, and credit its QPs
 * @link: whose poller is calling
 * @sets: its state
 * @port_values: raw port values, to which each set's are added by position
 * @nr_values: how many, or 0
 *
 * Return: 0; a negative errno; or ROCETEL_POLL_DISCARDED if a set went
 * meanwhile, which leaves @port_values short.
 */
int rocetel_sets_read(struct rocetel_link *link, struct rocetel_sets *sets,
		      u64 *port_values, unsigned int nr_values)
{
	int changes = atomic_read(&rocetel_set_changes), ret, result = 0;
	struct rocetel_device *device = link->device;
	struct set *set;
	unsigned long id;

	if (!ibdev_of(link)->ops.counter_update_stats ||
	    !vendor_of(link)->set_stats ||
	    !rocetel_restrack_is_known(ibdev_of(link)))
		return 0;

	ret = list_sets(link, sets);
	if (ret)
		return ret;
	if (!xa_empty(&link->sets) &&
	    (changes != sets->changes || !READ_ONCE(rocetel_probing)))
		sets->stale = true;
	if (sets->stale)
		take_census(link, sets);
	sets->changes = changes;
	sets->stale = !xa_empty(&link->sets) &&
		      !READ_ONCE(device->ready);

	xa_for_each(&link->sets, id, set) {
		if (READ_ONCE(device->leaving) ||
		    link->poller.longest_call_ns >= NSEC_PER_SEC)
			return ROCETEL_POLL_DISCARDED;
		ret = read_set(link, sets, set, port_values, nr_values);
		if (ret < 0)
			return ret;
		result = result ?: ret;
		cond_resched();
	}
	return nr_values ? result : 0;
}

void rocetel_sets_free(struct rocetel_link *link)
{
	struct set *set;
	unsigned long id;

	xa_for_each(&link->sets, id, set)
		set_free(link, set);
	xa_destroy(&link->sets);
}
