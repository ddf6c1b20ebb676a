// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "model/budget.h"
#include "model/status.h"

#define PPB			1000000000ULL
#define WINDOW_SECONDS		60
#define EKE_OUT_NS		(10 * NSEC_PER_SEC)
#define QUARANTINE_NS		(600 * NSEC_PER_SEC)
#define MAX_BACKOFF_SHIFT	6
/* Even in a burst, a device is left alone for most of the time. */
#define MIN_PERIOD_IN_READS	4
/* A wait for firmware costs no CPU, but others queue behind it. */
#define WAIT_DISCOUNT		8

DEFINE_SPINLOCK(rocetel_budget_lock);
static LIST_HEAD(pollers);
static u64 total_demand_ppb;
static u64 burst_spent_ns[WINDOW_SECONDS];
static u64 burst_window_ns;
static u64 burst_second;

static u64 budget_ppb(void)
{
	return rocetel_param(BUDGET_PERMILLE) * (PPB / 1000);
}

/* A quarter of the budget is always left for bursts. */
static u64 regular_share_ppb(void)
{
	return budget_ppb() * 3 / 4;
}

/* The most that one poller may take. Cheap ones get all that they ask for, and
 * the dear ones split the rest, so a slow NIC does not make the others stale.
 */
static u64 fair_share_ppb(void)
{
	u64 share = regular_share_ppb(), level = 0, last, left;
	const struct rocetel_poller *poller;
	unsigned int dear;

	lockdep_assert_held(&rocetel_budget_lock);
	if (total_demand_ppb <= share)
		return U64_MAX;

	do {
		last = level;
		left = share;
		dear = 0;
		list_for_each_entry(poller, &pollers, node) {
			if (poller->demand_ppb > level)
				dear++;
			else
				left -= poller->demand_ppb;
		}
		level = left / max(dear, 1U);
	} while (level > last + last / 16);
	return max(level, 1ULL);
}

static void set_demand(struct rocetel_poller *poller, u64 demand_ppb)
{
	lockdep_assert_held(&rocetel_budget_lock);
	total_demand_ppb += demand_ppb - poller->demand_ppb;
	poller->demand_ppb = demand_ppb;
}

static void charge_burst(u64 now, u64 cost_ns)
{
	u64 second = now / NSEC_PER_SEC, *slot;

	lockdep_assert_held(&rocetel_budget_lock);
	if (second > burst_second + WINDOW_SECONDS)
		burst_second = second - WINDOW_SECONDS;
	while (burst_second < second) {
		slot = &burst_spent_ns[++burst_second % WINDOW_SECONDS];
		burst_window_ns -= *slot;
		*slot = 0;
	}
	burst_spent_ns[burst_second % WINDOW_SECONDS] += cost_ns;
	burst_window_ns += cost_ns;
}

enum rocetel_urgency rocetel_urgency_of(const struct rocetel_poller *poller,
					u64 now)
{
	enum rocetel_urgency urgency = ROCETEL_URGENCY_STORM;

	while (urgency && now >= poller->trouble_until[urgency] &&
	       now >= poller->asked_until)
		urgency--;
	return urgency;
}

bool rocetel_will_sample(const struct rocetel_poller *poller, u64 now)
{
	return poller->can_sample && !poller->again && !poller->whole_wanted &&
	       now < poller->trouble_until[ROCETEL_URGENCY_PAUSE] &&
	       now >= poller->asked_until;
}

/* Congestion never ends on a busy fabric, so its waits get no discount. */
static const struct rocetel_mean *burst_cost(struct rocetel_poller *poller,
					     bool sample, u64 now)
{
	return rocetel_urgency_of(poller, now) ? &poller->cost[sample] :
						 &poller->took[sample];
}

/* The shortest period that the budget for bursts allows, or U64_MAX. Once half
 * of an allowance has gone, the rest is eked out, so that a long storm is
 * sampled ever less finely and never runs into a wall.
 */
static u64 shortest_period(struct rocetel_poller *poller, u64 now)
{
	u64 regular = min(total_demand_ppb, regular_share_ppb());
	u64 allowance = (budget_ppb() - regular) * WINDOW_SECONDS, left;
	bool sample = rocetel_will_sample(poller, now);
	u64 cost = burst_cost(poller, sample, now)->ns;

	if (!rocetel_is_reading(poller->stats.state))
		return U64_MAX;

	allowance >>= ROCETEL_URGENCY_STORM - rocetel_urgency_of(poller, now);
	charge_burst(now, 0);
	if (burst_window_ns + cost >= allowance) {
		rocetel_lose(FAST_SAMPLES_DENIED, 1);
		return U64_MAX;
	}
	left = allowance - burst_window_ns;
	return left >= allowance / 2 ? 0 :
		mul_u64_u64_div_u64(cost, EKE_OUT_NS, left);
}

bool rocetel_may_hurry(struct rocetel_poller *poller, u64 now)
{
	return shortest_period(poller, now) != U64_MAX;
}

u64 rocetel_next_period(struct rocetel_poller *poller, u64 now)
{
	u64 period = U64_MAX, interval = poller->stats.interval_ns, allowed;

	if (now < poller->trouble_until[0])
		period = rocetel_param_ns(FAST_MS);
	if (now < poller->asked_until)
		period = min(period, poller->asked_period_ns);
	WRITE_ONCE(poller->in_burst, period != U64_MAX);

	period = max3(period, poller->min_period_ns,
		      poller->took[poller->sampling].ns * MIN_PERIOD_IN_READS);
	allowed = period < interval ? shortest_period(poller, now) : 0;
	/* Whoever asked for a period is told that it has been eked out. */
	if (now < poller->asked_until && allowed > period && allowed != U64_MAX)
		rocetel_lose(FAST_SAMPLES_DENIED, 1);
	period = max(period, allowed);
	poller->hurried = period < interval;
	return min(period, interval);
}

static void set_aside(struct rocetel_poller *poller,
		      enum rocetel_poll_state state, u64 interval_ns)
{
	poller->stats.state = state;
	poller->stats.interval_ns = interval_ns;
	set_demand(poller, 0);
}

void rocetel_quarantine(struct rocetel_poller *poller)
{
	set_aside(poller, ROCETEL_POLL_STATE_QUARANTINED, QUARANTINE_NS);
}

static u64 wanted_interval_ns(const struct rocetel_poller *poller)
{
	return rocetel_param_ns(INTERVAL_MS) << READ_ONCE(poller->resting);
}

static void update_demand(struct rocetel_poller *poller)
{
	set_demand(poller, mul_u64_u64_div_u64(poller->stats.cost_ns, PPB,
					       wanted_interval_ns(poller)));
}

static void fit_to_budget(struct rocetel_poller *poller, u64 share)
{
	struct rocetel_poll_stats *stats = &poller->stats;

	stats->state = ROCETEL_POLL_STATE_OK;
	stats->interval_ns = wanted_interval_ns(poller);
	if (poller->demand_ppb > share) {
		stats->state = ROCETEL_POLL_STATE_STRETCHED;
		stats->interval_ns = mul_u64_u64_div_u64(stats->cost_ns, PPB,
							 share);
	}
	if (poller->failures) {
		stats->state = ROCETEL_POLL_STATE_FAILING;
		stats->interval_ns <<= poller->failures;
	}
}

static void take_into_mean(struct rocetel_mean *mean, u64 ns)
{
	swap(ns, mean->last_ns);
	ns = min(mean->last_ns, 2 * ns);
	mean->ns = mean->ns ? (3 * mean->ns + ns) / 4 : ns;
}

static void charge(struct rocetel_poller *poller, u64 now)
{
	u64 took_ns = now - poller->started_at, asleep_ns = poller->asleep_ns;
	u64 cost_ns = took_ns - asleep_ns + asleep_ns / WAIT_DISCOUNT;

	rocetel_use(POLL_US, DIV_ROUND_CLOSEST(cost_ns, NSEC_PER_USEC));
	if (poller->hurried)
		charge_burst(now, rocetel_urgency_of(poller, now) ? cost_ns :
								    took_ns);
	if (poller->longest_call_ns >= SLOW_CALL_NS)
		return;
	take_into_mean(&poller->took[poller->sampling], took_ns);
	take_into_mean(&poller->cost[poller->sampling], cost_ns);
	poller->stats.cost_ns = poller->cost->ns;
}

void rocetel_budget_account(struct rocetel_poller *poller, int result, u64 now)
{
	struct rocetel_poll_stats *stats = &poller->stats;
	bool held = stats->state == ROCETEL_POLL_STATE_QUARANTINED;

	if (result == ROCETEL_POLL_EXCLUDED) {
		set_aside(poller, ROCETEL_POLL_STATE_EXCLUDED,
			  rocetel_param_ns(INTERVAL_MS));
		return;
	}

	charge(poller, now);
	if (!result && poller->sampling) {
		poller->failures = 0;
	} else if (!result) {
		stats->reads++;
		stats->read_at = poller->started_at;
		stats->error = -poller->part_error;
		poller->failures = 0;
	} else if (result < 0) {
		stats->errors++;
		stats->error = -result;
		poller->failures = min_t(unsigned int, poller->failures + 1,
					 MAX_BACKOFF_SHIFT);
		rocetel_lose(POLL_ERRORS, 1);
	} else {
		rocetel_lose(SAMPLES_DISCARDED, 1);
	}

	if (held || poller->longest_call_ns >= SLOW_CALL_NS) {
		rocetel_quarantine(poller);
		return;
	}
	update_demand(poller);
	fit_to_budget(poller, fair_share_ppb());
}

/* Calls @refitted for each poller whose next read may have to move. */
void rocetel_budget_refit(void (*refitted)(struct rocetel_poller *, u64 now))
{
	struct rocetel_poller *poller;
	u64 share;

	list_for_each_entry(poller, &pollers, node)
		if (poller->demand_ppb)
			update_demand(poller);
	share = fair_share_ppb();
	list_for_each_entry(poller, &pollers, node) {
		if (poller->waiting_since ||
		    poller->stats.state == ROCETEL_POLL_STATE_PENDING ||
		    poller->stats.state == ROCETEL_POLL_STATE_QUARANTINED)
			continue;
		if (poller->stats.state == ROCETEL_POLL_STATE_EXCLUDED)
			poller->stats.interval_ns =
				rocetel_param_ns(INTERVAL_MS);
		else
			fit_to_budget(poller, share);
		refitted(poller, ktime_get_ns());
	}
}

/* Whether any is in line for its first read, or will soon try it again. */
bool rocetel_pollers_are_starting(void)
{
	u64 lately = ktime_get_ns() - SLOW_CALL_NS;
	struct rocetel_poller *poller;
	bool starting = false;

	spin_lock_irq(&rocetel_budget_lock);
	list_for_each_entry(poller, &pollers, node)
		if (poller->stats.state == ROCETEL_POLL_STATE_PENDING)
			starting |= !list_empty(&poller->in_line) ||
				    poller->waiting_since > lately;
	spin_unlock_irq(&rocetel_budget_lock);
	return starting;
}

void rocetel_budget_join(struct rocetel_poller *poller)
{
	lockdep_assert_held(&rocetel_budget_lock);
	list_add(&poller->node, &pollers);
}

void rocetel_budget_leave(struct rocetel_poller *poller)
{
	set_demand(poller, 0);
	list_del_init(&poller->node);
}
