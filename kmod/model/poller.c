// SPDX-License-Identifier: GPL-2.0
#include "compat/compat.h"
#include "model/poller.h"
#include "model/status.h"

#define PPB			1000000000ULL
#define WINDOW_SECONDS		60
#define EKE_OUT_NS		(10 * NSEC_PER_SEC)
#define BUSY_RETRY_NS		(10 * NSEC_PER_MSEC)
#define LONG_WAIT_NS		(3 * NSEC_PER_SEC)
#define SLOW_CALL_NS		NSEC_PER_SEC
#define QUARANTINE_NS		(600 * NSEC_PER_SEC)
#define MAX_BACKOFF_SHIFT	6
/* Even in a burst, a device is left alone for most of the time. */
#define MIN_PERIOD_IN_READS	4
/* A wait for firmware costs no CPU, but others queue behind it. */
#define WAIT_DISCOUNT		8

struct workqueue_struct *rocetel_wq;

/* Guards the list, the accounts below and each poller's schedule. */
static DEFINE_SPINLOCK(budget_lock);
static LIST_HEAD(pollers);
/* Those that are reading or waiting for their turn, in order of arrival. */
static LIST_HEAD(line);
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

	lockdep_assert_held(&budget_lock);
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
	lockdep_assert_held(&budget_lock);
	total_demand_ppb += demand_ppb - poller->demand_ppb;
	poller->demand_ppb = demand_ppb;
}

static void charge_burst(u64 now, u64 cost_ns)
{
	u64 second = now / NSEC_PER_SEC, *slot;

	lockdep_assert_held(&budget_lock);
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

static bool is_reading(enum rocetel_poll_state state)
{
	return state == ROCETEL_POLL_STATE_OK ||
	       state == ROCETEL_POLL_STATE_STRETCHED;
}

static enum rocetel_urgency urgency_of(const struct rocetel_poller *poller,
				       u64 now)
{
	enum rocetel_urgency urgency = ROCETEL_URGENCY_STORM;

	while (urgency && now >= poller->trouble_until[urgency] &&
	       now >= poller->asked_until)
		urgency--;
	return urgency;
}

static bool will_sample(const struct rocetel_poller *poller, u64 now)
{
	return poller->can_sample && !poller->again && !poller->whole_wanted &&
	       now < poller->trouble_until[ROCETEL_URGENCY_PAUSE] &&
	       now >= poller->asked_until;
}

/* Congestion never ends on a busy fabric, so its waits get no discount. */
static const struct rocetel_mean *burst_cost(struct rocetel_poller *poller,
					     bool sample, u64 now)
{
	return &(urgency_of(poller, now) ? poller->cost : poller->took)[sample];
}

/* The shortest period that the budget for bursts allows, or U64_MAX. Once half
 * of an allowance has gone, the rest is eked out, so that a long storm is
 * sampled ever less finely and never runs into a wall.
 */
static u64 shortest_period(struct rocetel_poller *poller, u64 now)
{
	u64 regular = min(total_demand_ppb, regular_share_ppb());
	u64 allowance = (budget_ppb() - regular) * WINDOW_SECONDS, left;
	u64 cost = burst_cost(poller, will_sample(poller, now), now)->ns;

	if (!is_reading(poller->stats.state))
		return U64_MAX;

	allowance >>= ROCETEL_URGENCY_STORM - urgency_of(poller, now);
	charge_burst(now, 0);
	if (burst_window_ns + cost >= allowance) {
		rocetel_lose(FAST_SAMPLES_DENIED, 1);
		return U64_MAX;
	}
	left = allowance - burst_window_ns;
	return left >= allowance / 2 ? 0 :
		mul_u64_u64_div_u64(cost, EKE_OUT_NS, left);
}

static bool may_hurry(struct rocetel_poller *poller, u64 now)
{
	return shortest_period(poller, now) != U64_MAX;
}

static u64 next_period(struct rocetel_poller *poller, u64 now)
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
		charge_burst(now, urgency_of(poller, now) ? cost_ns : took_ns);
	if (poller->longest_call_ns >= SLOW_CALL_NS)
		return;
	take_into_mean(&poller->took[poller->sampling], took_ns);
	take_into_mean(&poller->cost[poller->sampling], cost_ns);
	poller->stats.cost_ns = poller->cost->ns;
}

static void account(struct rocetel_poller *poller, int result, u64 now)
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
		set_aside(poller, ROCETEL_POLL_STATE_QUARANTINED,
			  QUARANTINE_NS);
		return;
	}
	update_demand(poller);
	fit_to_budget(poller, fair_share_ppb());
}

static void log_once(struct rocetel_poller *poller, int result)
{
	if (poller->logged)
		return;
	if (poller->longest_call_ns >= SLOW_CALL_NS)
		pr_warn("%s: a driver call took %llu ms, leaving it alone\n",
			poller->name, poller->longest_call_ns / NSEC_PER_MSEC);
	/* One failure may only mean that the device is coming or going. */
	else if (result < 0 && poller->failures > 1)
		pr_warn("%s: cannot read counters (%pe), backing off\n",
			poller->name, ERR_PTR(result));
	else
		return;
	poller->logged = true;
}

static void arm(struct rocetel_poller *poller, u64 at, u64 slack_ns)
{
	lockdep_assert_held(&budget_lock);
	if (poller->active)
		hrtimer_start_range_ns(&poller->timer, at, slack_ns,
				       HRTIMER_MODE_ABS);
}

static struct rocetel_poller *first_in_line(const struct rocetel_poller *like)
{
	struct rocetel_poller *poller;

	lockdep_assert_held(&budget_lock);
	list_for_each_entry(poller, &line, in_line)
		if (poller->shared == like->shared &&
		    poller->read == like->read)
			return poller;
	return NULL;
}

static void leave_line(struct rocetel_poller *poller)
{
	struct rocetel_poller *next;

	if (list_empty(&poller->in_line))
		return;
	list_del_init(&poller->in_line);
	next = first_in_line(poller);
	if (next && next->active && !next->running)
		queue_work(rocetel_wq, &next->work);
}

static u64 whole_read_due(const struct rocetel_poller *poller)
{
	return poller->whole_read_at + poller->stats.interval_ns;
}

static void choose_kind(struct rocetel_poller *poller, u64 now)
{
	/* This one would have been made anyway. */
	if (poller->can_sample && now >= whole_read_due(poller))
		poller->hurried = false;
	poller->sampling = poller->hurried && will_sample(poller, now);
	poller->again = false;
	if (poller->sampling)
		return;
	poller->whole_wanted = false;
	poller->whole_read_at = now;
}

/* Returns false if it is not the poller's turn. The one before will wake it. */
static bool begin_read(struct rocetel_poller *poller)
{
	u64 now = ktime_get_ns();

	spin_lock_irq(&budget_lock);
	poller->waiting_since = poller->waiting_since ?: now;
	if (poller->shared && list_empty(&poller->in_line))
		list_add_tail(&poller->in_line, &line);
	poller->running = !poller->shared || first_in_line(poller) == poller;
	if (poller->running) {
		choose_kind(poller, now);
		poller->started_at = now;
		poller->ran_ns = current->se.sum_exec_runtime;
		poller->sleeps = current->nvcsw;
		poller->asleep_ns = 0;
		poller->call_at = now;
		poller->longest_call_ns = 0;
		poller->part_error = 0;
		if (poller->stats.state == ROCETEL_POLL_STATE_QUARANTINED)
			poller->stats.state = ROCETEL_POLL_STATE_PENDING;
	}
	spin_unlock_irq(&budget_lock);
	return poller->running;
}

/* A lock that is held for minutes is tried once a second. */
static void retry(struct rocetel_poller *poller, u64 now)
{
	u64 wait = (now - poller->waiting_since) / 2;

	if (poller->again && poller->active)
		queue_work(rocetel_wq, &poller->work);
	else
		arm(poller, now + clamp_t(u64, wait, BUSY_RETRY_NS,
					  NSEC_PER_SEC), 0);
}

static void schedule_next(struct rocetel_poller *poller, u64 now)
{
	u64 period = next_period(poller, now);

	if (poller->again && may_hurry(poller, now)) {
		poller->hurried = true;
		period = 0;
	}
	arm(poller, min(poller->started_at + period, whole_read_due(poller)),
	    period / 64);
}

static void poll_work(struct work_struct *work)
{
	struct rocetel_poller *poller = container_of(work, typeof(*poller),
						     work);
	int result;

	if (!begin_read(poller))
		return;
	result = poller->read(poller);
	/* A read has marked its last call, and the rest was ours. */
	WRITE_ONCE(poller->call_at, ktime_get_ns());

	spin_lock_irq(&budget_lock);
	poller->running = false;
	leave_line(poller);
	if (result == ROCETEL_POLL_BUSY) {
		poller->whole_wanted |= !poller->sampling;
		retry(poller, poller->call_at);
	} else {
		poller->waiting_since = 0;
		account(poller, result, poller->call_at);
		schedule_next(poller, poller->call_at);
	}
	spin_unlock_irq(&budget_lock);
	log_once(poller, result);
}

/* For when the interval or the budget has changed. */
void rocetel_pollers_reschedule(void)
{
	struct rocetel_poller *poller;
	u64 share;

	spin_lock_irq(&budget_lock);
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
		schedule_next(poller, ktime_get_ns());
	}
	spin_unlock_irq(&budget_lock);
}

/* Whether any is in line for its first read. */
bool rocetel_pollers_are_starting(void)
{
	struct rocetel_poller *poller;
	bool starting = false;

	spin_lock_irq(&budget_lock);
	list_for_each_entry(poller, &line, in_line)
		starting |= poller->stats.state == ROCETEL_POLL_STATE_PENDING;
	spin_unlock_irq(&budget_lock);
	return starting;
}

static enum hrtimer_restart poll_timer(struct hrtimer *timer)
{
	struct rocetel_poller *poller = container_of(timer, typeof(*poller),
						     timer);

	queue_work(rocetel_wq, &poller->work);
	return HRTIMER_NORESTART;
}

/* After each call of a driver, so that their sum is not taken for a hang. */
void rocetel_poll_call_done(struct rocetel_poller *poller)
{
	u64 now = ktime_get_ns(), took = now - poller->started_at;
	/* The driver's own worker and interrupt take about as much again. */
	u64 ran = 2 * (current->se.sum_exec_runtime - poller->ran_ns);

	poller->longest_call_ns = max(poller->longest_call_ns,
				      now - poller->call_at);
	WRITE_ONCE(poller->call_at, now);
	/* The thread's account is up to date only if it has slept. */
	if (poller->waits_alone && current->nvcsw != poller->sleeps)
		poller->asleep_ns = took - min(took, ran);
	poller->sleeps = current->nvcsw;
}

void rocetel_poller_init(struct rocetel_poller *poller, const char *name,
			 int (*read)(struct rocetel_poller *poller),
			 const void *shared)
{
	poller->shared = shared;
	poller->read = read;
	poller->name = name;
	INIT_LIST_HEAD(&poller->node);
	INIT_LIST_HEAD(&poller->in_line);
	INIT_WORK(&poller->work, poll_work);
	hrtimer_setup(&poller->timer, poll_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
}

/* From a read, which then returns ROCETEL_POLL_BUSY. */
void rocetel_poller_share(struct rocetel_poller *poller, const void *shared)
{
	spin_lock_irq(&budget_lock);
	leave_line(poller);
	poller->shared = shared;
	poller->again = true;
	spin_unlock_irq(&budget_lock);
}

void rocetel_poller_start(struct rocetel_poller *poller)
{
	spin_lock_irq(&budget_lock);
	poller->active = true;
	list_add(&poller->node, &pollers);
	queue_work(rocetel_wq, &poller->work);
	spin_unlock_irq(&budget_lock);
}

/* Waits for a read in progress. Later requests to hurry do nothing. */
void rocetel_poller_stop(struct rocetel_poller *poller)
{
	spin_lock_irq(&budget_lock);
	poller->active = false;
	spin_unlock_irq(&budget_lock);

	hrtimer_cancel(&poller->timer);
	cancel_work_sync(&poller->work);

	spin_lock_irq(&budget_lock);
	leave_line(poller);
	set_demand(poller, 0);
	list_del_init(&poller->node);
	spin_unlock_irq(&budget_lock);
}

static void read_now(struct rocetel_poller *poller, u64 now)
{
	lockdep_assert_held(&budget_lock);
	if (!poller->active || poller->running || !may_hurry(poller, now))
		return;
	poller->hurried = true;
	hrtimer_try_to_cancel(&poller->timer);
	queue_work(rocetel_wq, &poller->work);
}

/* One extra read, because a setting has changed. */
void rocetel_poller_soon(struct rocetel_poller *poller)
{
	unsigned long flags;

	spin_lock_irqsave(&budget_lock, flags);
	poller->again = true;
	read_now(poller, ktime_get_ns());
	spin_unlock_irqrestore(&budget_lock, flags);
}

/* A whole read: at once, unless a burst will soon bring one. */
void rocetel_poller_catch_up(struct rocetel_poller *poller)
{
	unsigned long flags;

	spin_lock_irqsave(&budget_lock, flags);
	poller->whole_wanted = true;
	if (!poller->in_burst) {
		poller->again = true;
		read_now(poller, ktime_get_ns());
	}
	spin_unlock_irqrestore(&budget_lock, flags);
}

/* Starts or prolongs a burst, because the port shows trouble. */
void rocetel_poller_hurry(struct rocetel_poller *poller,
			  enum rocetel_urgency urgency)
{
	u64 now = ktime_get_ns(), length = rocetel_param_ns(BURST_MS);
	unsigned long flags;
	bool news;
	int i;

	if (!length)
		return;

	spin_lock_irqsave(&budget_lock, flags);
	news = !poller->in_burst ||
	       (!poller->hurried && urgency > urgency_of(poller, now));
	WRITE_ONCE(poller->in_burst, true);
	for (i = 0; i <= urgency; i++)
		poller->trouble_until[i] = now + length;
	if (news)
		read_now(poller, now);
	spin_unlock_irqrestore(&budget_lock, flags);
}

/* An operator's burst, which also ends a quarantine or a back-off. */
void rocetel_poller_ask(struct rocetel_poller *poller, u32 period_ms,
			u32 duration_ms)
{
	u64 now = ktime_get_ns(), period = (u64)period_ms * NSEC_PER_MSEC;
	u64 until = now + (u64)duration_ms * NSEC_PER_MSEC;

	spin_lock_irq(&budget_lock);
	/* A request for one reading does not end another's finer sampling. */
	if (until >= poller->asked_until || period <= poller->asked_period_ns) {
		poller->asked_period_ns = period;
		poller->asked_until = until;
	}
	if (poller->active &&
	    (poller->stats.state == ROCETEL_POLL_STATE_QUARANTINED ||
	     poller->stats.state == ROCETEL_POLL_STATE_FAILING))
		queue_work(rocetel_wq, &poller->work);
	else
		read_now(poller, now);
	spin_unlock_irq(&budget_lock);
}

/* Quarantines the device if a call made outside its poller was too slow. */
bool rocetel_poller_blame(struct rocetel_poller *poller, u64 call_ns)
{
	if (call_ns < SLOW_CALL_NS)
		return false;

	spin_lock_irq(&budget_lock);
	set_aside(poller, ROCETEL_POLL_STATE_QUARANTINED, QUARANTINE_NS);
	arm(poller, ktime_get_ns() + QUARANTINE_NS, 0);
	spin_unlock_irq(&budget_lock);
	pr_warn("%s: a QP query took %llu ms, leaving it alone\n", poller->name,
		call_ns / NSEC_PER_MSEC);
	return true;
}

void rocetel_poller_stats(struct rocetel_poller *poller,
			  struct rocetel_poll_stats *stats)
{
	u64 now = ktime_get_ns();
	unsigned long flags;

	spin_lock_irqsave(&budget_lock, flags);
	*stats = poller->stats;
	if (poller->running && now >= READ_ONCE(poller->call_at) + SLOW_CALL_NS)
		stats->state = ROCETEL_POLL_STATE_HUNG;
	else if (poller->waiting_since && !poller->running &&
		 now >= poller->waiting_since + LONG_WAIT_NS)
		stats->state = ROCETEL_POLL_STATE_WAITING;
	else if (stats->error && is_reading(stats->state))
		stats->state = ROCETEL_POLL_STATE_FAILING;
	spin_unlock_irqrestore(&budget_lock, flags);
}

/* Between its reads, as the budget has it, but for any back-off. */
u64 rocetel_poller_interval_ns(struct rocetel_poller *poller)
{
	u64 interval_ns = rocetel_param_ns(INTERVAL_MS);

	spin_lock_irq(&budget_lock);
	if (poller->stats.state == ROCETEL_POLL_STATE_STRETCHED)
		interval_ns = poller->stats.interval_ns;
	spin_unlock_irq(&budget_lock);
	return interval_ns;
}

/* Whether another reading can be counted on. */
bool rocetel_poller_is_healthy(struct rocetel_poller *poller)
{
	struct rocetel_poll_stats stats;

	rocetel_poller_stats(poller, &stats);
	return is_reading(stats.state) ||
	       (stats.state == ROCETEL_POLL_STATE_FAILING &&
		!READ_ONCE(poller->failures));
}
