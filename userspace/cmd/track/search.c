// SPDX-License-Identifier: GPL-2.0
/* A round deals suspects into sets and watches them. A pass gives every suspect
 * one round; the members of its worst sets are the next pass's suspects.
 */
#include <sys/param.h>

#include "cmd/track/search.h"
#include "model/rate.h"

/* rdma(8) cannot list a set whose members overflow a page. */
#define MAX_MEMBERS 128
#define SIGNS (TRAIT(ECN_SIGN) | TRAIT(LOSS_SIGN))
#define POLL_SECONDS 0.1
#define RECHECK_SECONDS 2
/* How long the module may take, within its budget, to read the sets. */
#define TIMEOUT_SECONDS 180

struct set {
	const struct row *member[MAX_MEMBERS];
	size_t count;
	uint32_t id;
	bool kernel;
	struct row *last;	/* its earlier reading is the first */
	uint64_t signs;
};

/* Kernel QPs and user QPs cannot share a set, so each kind has a queue. */
struct queue {
	const struct row **qp;
	size_t count, next;
};

struct pass {
	struct queue queue[2];
	size_t max_members;
	struct set *hot;
	size_t hot_count;
	size_t watched;
};

struct round {
	struct search *search;
	struct set *set;
	size_t count;
	double bound_at;
	size_t listed, finished;
};

volatile sig_atomic_t interrupted;

static size_t waiting(const struct queue *queue)
{
	return queue->count - queue->next;
}

static size_t suspects(const struct pass *pass)
{
	return waiting(&pass->queue[0]) + waiting(&pass->queue[1]);
}

static void suspect(struct pass *pass, const struct row *qp)
{
	struct queue *queue = &pass->queue[row_has(qp, A(OWNER))];

	*push(queue->qp, queue->count) = qp;
}

/* The kind whose sets would otherwise be the larger. */
static bool needier_kind(const struct pass *pass, const size_t sets[2])
{
	size_t user = waiting(&pass->queue[0]);
	size_t kernel = waiting(&pass->queue[1]);

	return !user || (kernel && kernel * sets[0] > user * sets[1]);
}

/* Only trying tells for sure how many sets the NIC has left. */
static bool make_sets(struct round *round, struct pass *pass)
{
	struct search *search = round->search;
	struct binder *binder = search->binder;
	struct queue *queue;
	size_t sets[2] = {};
	struct set *set;
	int err = -ENOMEM;

	while (round->count < MIN(binder->max_sets, binder->free_sets) &&
	       suspects(pass) && !interrupted) {
		set = &round->set[round->count];
		*set = (struct set){ .id = NEW_SET, .count = 1 };
		set->kernel = needier_kind(pass, sets);
		queue = &pass->queue[set->kernel];
		set->member[0] = queue->qp[queue->next];
		err = binder_bind(binder, set->member[0], CHANGE_HUNTED,
				  &set->id);
		if (err && err != -ENOENT) {
			binder->free_sets = round->count;
			break;
		}
		queue->next++;
		search->unbindable += !!err;
		sets[set->kernel] += !err;
		round->count += !err;
	}
	if (round->count || !suspects(pass) || interrupted)
		return true;
	binder_explain(binder, err, 0);
	return false;
}

static void join(struct search *search, struct set *set,
		 const struct row *qp)
{
	uint32_t id = set->id;
	int err;

	err = binder_bind(search->binder, qp, CHANGE_HUNTED, &id);
	/* A set goes with its last QP, so this one may need another. */
	if (err == -ENOENT && set->count == 1) {
		id = NEW_SET;
		err = binder_bind(search->binder, qp, CHANGE_HUNTED, &id);
	}
	if (err) {
		search->unbindable++;
		return;
	}
	if (id != set->id)
		set->count = 1;
	set->id = id;
	set->member[set->count++] = qp;
}

static size_t fill_sets(struct round *round, struct pass *pass)
{
	size_t size, bound = 0;
	struct queue *queue;

	for (size = 1; size < pass->max_members; size++) {
		for_each_ptr(set, round->set, round->count) {
			queue = &pass->queue[set->kernel];
			if (waiting(queue) && !interrupted)
				join(round->search, set,
				     queue->qp[queue->next++]);
		}
	}
	for_each_ptr(set, round->set, round->count)
		bound += set->count;
	return bound;
}

static struct set *set_of(struct round *round, const struct row *row)
{
	const char *link = row_str(row, A(LINK));

	if (!link || strcmp(link, round->search->binder->name))
		return NULL;
	for_each_ptr(set, round->set, round->count)
		if (set->id == row_uint(row, A(COUNTER_SET)))
			return set;
	return NULL;
}

/* What makes a set worth splitting is a rise in signs of ECN or of loss. */
static struct culprit measure(struct search *search, const struct set *set)
{
	struct culprit seen = { .qp = set->member[0] };
	struct rise rise;

	for (unsigned int id = 1; set->last && id < COUNTERS; id++) {
		rise = row_rise(set->last, A(HW), id);
		seen.seconds = fmax(seen.seconds, rise.seconds);
		if (!rise.nest || !(counters[id].traits & SIGNS))
			continue;
		search->counted |= counters[id].traits;
		seen.rise.has[id] = true;
		seen.rise.v[id] = rise.count;
		seen.signs += rise.count;
	}
	return seen;
}

/* Members join at different times, and ionic counts from a QP's birth, so only
 * the difference of two readings after the last bind means anything.
 */
static int take_reading(const struct row *row, void *data)
{
	double when = row->when - (row_uint(row, A(AGE_MS)) + 1) / 1e3;
	struct round *round = data;
	struct set *set = set_of(round, row);
	struct row now = *row, *old;

	if (!set)
		return 0;
	round->listed++;
	if (!row_has(row, A(AGE_MS)) || !row_has(row, A(HW)) ||
	    when < round->bound_at)
		return 0;
	old = set->last;
	now.before = old && old->before ? old->before : old;
	set->last = row_copy(&now);
	row_free(old);
	round->finished += measure(round->search, set).seconds >=
			   round->search->watch;
	return 0;
}

/* The module reads every bound set anyway, and knows each driver's names. */
static bool watch(struct round *round)
{
	struct binder *binder = round->search->binder;
	double deadline, recheck;
	int err;

	round->bound_at = monotonic_seconds();
	deadline = round->bound_at + round->search->watch + TIMEOUT_SECONDS;
	recheck = round->bound_at + RECHECK_SECONDS;
	while (!interrupted) {
		round->listed = 0;
		round->finished = 0;
		err = client_dump(ROCETEL_CMD_COUNTER_SET_GET, NULL,
				  take_reading, round);
		if (err)
			return binder_refuse(binder, "%s", client_explain(err));
		if (round->listed && round->finished == round->listed)
			break;
		/* The module has yet to see the sets, or they have all gone. */
		if (!round->listed && monotonic_seconds() > recheck) {
			if (!binder_refresh(binder))
				return false;
			if (!binder_count(binder, HUNTED_ONLY))
				break;
			recheck = monotonic_seconds() + RECHECK_SECONDS;
		}
		if (monotonic_seconds() > deadline)
			return binder_refuse(binder,
					     "the module is not reading its counter sets: see \"rocetel status\"");
		sleep_until(monotonic_seconds() + POLL_SECONDS);
	}
	return true;
}

static size_t judge(struct round *round, struct pass *pass)
{
	struct search *search = round->search;
	struct culprit seen;
	size_t hot = 0;

	for_each_ptr(set, round->set, round->count) {
		seen = measure(search, set);
		/* Silence means nothing in a set that went before its time. */
		if (!seen.signs && seen.seconds < search->watch)
			search->unbindable += set->count;
		else
			pass->watched++;
		if (!seen.signs)
			continue;
		hot++;
		if (set->count == 1) {
			*push(search->found, search->found_count) = seen;
			continue;
		}
		set->signs = seen.signs;
		*push(pass->hot, pass->hot_count) = *set;
	}
	return hot;
}

static bool play_round(struct round *round, struct pass *pass)
{
	struct search *search = round->search;
	const char *name = search->binder->name;

	if (!make_sets(round, pass))
		return false;
	if (!round->count)
		return true;
	warning("%s: round %zu: binding %zu QPs in %zu sets", name,
		++search->rounds,
		MIN(round->count + suspects(pass),
		    round->count * pass->max_members), round->count);
	warning("%s: round %zu: watching %zu QPs", name, search->rounds,
		fill_sets(round, pass));
	if (!watch(round))
		return false;
	if (!interrupted)
		warning("%s: round %zu: %zu sets show congestion; unbinding",
			name, search->rounds, judge(round, pass));
	return binder_unbind(search->binder, HUNTED_ONLY);
}

static bool play_pass(struct search *search, struct pass *pass)
{
	struct round round;
	bool going = true;

	while (going && suspects(pass) && !interrupted) {
		round = (struct round){ .search = search };
		round.set = zeroed(search->binder->max_sets,
				   sizeof(*round.set));
		going = play_round(&round, pass);
		for_each_ptr(set, round.set, round.count)
			row_free(set->last);
		free(round.set);
	}
	if (going && !pass->watched && !interrupted)
		return binder_refuse(search->binder,
				     "the QPs closed or failed before the search ended: see \"rocetel qp show closed\"");
	return going;
}

static int worst_first(const void *left, const void *right)
{
	const struct set *a = left, *b = right;

	return descending(a->signs, b->signs);
}

/* Sets at least halve, so that the search ends even with a single set. */
static struct pass next_pass(struct search *search, struct pass *pass)
{
	struct pass next = {};

	sort_array(pass->hot, pass->hot_count, worst_first);
	for_each_ptr(set, pass->hot, pass->hot_count) {
		if ((size_t)(set - pass->hot) >= search->top) {
			search->unfollowed += set->count;
			continue;
		}
		next.max_members = MAX(next.max_members,
				       howmany(set->count, 2));
		for_each(member, set->member, set->count)
			suspect(&next, member);
	}
	free(pass->queue[0].qp);
	free(pass->queue[1].qp);
	free(pass->hot);
	return next;
}

/* Whether the port may have had signs of one kind, which no set can count. */
static bool is_blind(const struct search *search, const struct values *before,
		     unsigned int kind)
{
	struct values now = binder_port_counters(search->binder);
	bool known = false, rose = false;

	for (unsigned int id = 1; id < COUNTERS; id++) {
		if (!(counters[id].traits & kind) || !before->has[id] ||
		    !now.has[id])
			continue;
		known = true;
		rose |= now.v[id] != before->v[id];
	}
	return !(search->counted & kind) && (rose || !known);
}

bool search_link(struct search *search, struct row **qps, size_t count)
{
	struct pass pass = { .max_members = MAX_MEMBERS };
	struct values before = binder_port_counters(search->binder);
	size_t found = search->found_count;
	bool going = true;

	search->counted = 0;
	for_each(qp, qps, count)
		suspect(&pass, qp);
	while (going && suspects(&pass) && !interrupted) {
		going = play_pass(search, &pass);
		pass = next_pass(search, &pass);
	}
	free(pass.queue[0].qp);
	free(pass.queue[1].qp);
	if (!going || interrupted || search->found_count > found)
		return going;
	if (is_blind(search, &before, TRAIT(ECN_SIGN)))
		return binder_refuse(search->binder,
				     "its counter sets do not count marks or CNPs, so the QPs that have them cannot be found: see \"rocetel prio show\"");
	return !is_blind(search, &before, TRAIT(LOSS_SIGN)) ||
	       binder_refuse(search->binder,
			     "its counter sets do not count loss, so the QPs that have it cannot be found: see \"rocetel port show\"");
}

struct estimate search_estimate(const struct search *search, size_t qps)
{
	const struct binder *binder = search->binder;
	const struct costs *costs = &binder->costs;
	size_t sets, size, rounds, max_members = MAX_MEMBERS;
	struct estimate estimate = {};

	for (; qps; max_members = howmany(size, 2)) {
		sets = MIN(qps, MIN(binder->max_sets, binder->free_sets ?: 1));
		size = MIN(howmany(qps, sets), max_members);
		rounds = howmany(qps, sets * size);
		estimate.rounds += rounds;
		estimate.commands += 2 * qps * costs->qp + rounds * sets *
				     (1 + 2 * costs->set + costs->read);
		qps = size == 1 ? 0 : MIN(qps, search->top * size);
	}
	estimate.seconds = (double)estimate.commands / binder->rate +
			   estimate.rounds * search->watch;
	return estimate;
}
