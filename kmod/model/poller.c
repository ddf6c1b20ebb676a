// SPDX-License-Identifier: GPL-2.0
#include "compat/compat.h"
#include "model/budget.h"
#include "model/status.h"

#define BUSY_RETRY_NS		(10 * NSEC_PER_MSEC)
#define LONG_WAIT_NS		(3 * NSEC_PER_SEC)

struct workqueue_struct *rocetel_wq;

/* Those that are reading or waiting for their turn, in order of arrival. */
static LIST_HEAD(line);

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
	lockdep_assert_held(&rocetel_budget_lock);
	if (poller->active)
		hrtimer_start_range_ns(&poller->timer, at, slack_ns,
				       HRTIMER_MODE_ABS);
}

static struct rocetel_poller *first_in_line(const struct rocetel_poller *like)
{
	struct rocetel_poller *poller;

	lockdep_assert_held(&rocetel_budget_lock);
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
	poller->sampling = poller->hurried && rocetel_will_sample(poller, now);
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

	spin_lock_irq(&rocetel_budget_lock);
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
	spin_unlock_irq(&rocetel_budget_lock);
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
	u64 period = rocetel_next_period(poller, now);

	if (poller->again && rocetel_may_hurry(poller, now)) {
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

	spin_lock_irq(&rocetel_budget_lock);
	poller->running = false;
	leave_line(poller);
	if (result == ROCETEL_POLL_BUSY) {
		poller->whole_wanted |= !poller->sampling;
		retry(poller, poller->call_at);
	} else {
		poller->waiting_since = 0;
		rocetel_budget_account(poller, result, poller->call_at);
		schedule_next(poller, poller->call_at);
	}
	spin_unlock_irq(&rocetel_budget_lock);
	log_once(poller, result);
}

/* For when the interval or the budget has changed. */
void rocetel_pollers_reschedule(void)
{
	spin_lock_irq(&rocetel_budget_lock);
	rocetel_budget_refit(schedule_next);
	spin_unlock_irq(&rocetel_budget_lock);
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
	spin_lock_irq(&rocetel_budget_lock);
	leave_line(poller);
	poller->shared = shared;
	poller->again = true;
	spin_unlock_irq(&rocetel_budget_lock);
}

void rocetel_poller_start(struct rocetel_poller *poller)
{
	spin_lock_irq(&rocetel_budget_lock);
	poller->active = true;
	rocetel_budget_join(poller);
	queue_work(rocetel_wq, &poller->work);
	spin_unlock_irq(&rocetel_budget_lock);
}

/* Waits for a read in progress. Later requests to hurry do nothing. */
void rocetel_poller_stop(struct rocetel_poller *poller)
{
	spin_lock_irq(&rocetel_budget_lock);
	poller->active = false;
	spin_unlock_irq(&rocetel_budget_lock);

	hrtimer_cancel(&poller->timer);
	cancel_work_sync(&poller->work);

	spin_lock_irq(&rocetel_budget_lock);
	leave_line(poller);
	rocetel_budget_leave(poller);
	spin_unlock_irq(&rocetel_budget_lock);
}

static void read_now(struct rocetel_poller *poller, u64 now)
{
	lockdep_assert_held(&rocetel_budget_lock);
	if (!poller->active || poller->running ||
	    !rocetel_may_hurry(poller, now))
		return;
	poller->hurried = true;
	hrtimer_try_to_cancel(&poller->timer);
	queue_work(rocetel_wq, &poller->work);
}

/* One extra read, because a setting has changed. */
void rocetel_poller_soon(struct rocetel_poller *poller)
{
	unsigned long flags;

	spin_lock_irqsave(&rocetel_budget_lock, flags);
	poller->again = true;
	read_now(poller, ktime_get_ns());
	spin_unlock_irqrestore(&rocetel_budget_lock, flags);
}

/* A whole read: at once, unless a burst will soon bring one. */
void rocetel_poller_catch_up(struct rocetel_poller *poller)
{
	unsigned long flags;

	spin_lock_irqsave(&rocetel_budget_lock, flags);
	poller->whole_wanted = true;
	if (!poller->in_burst) {
		poller->again = true;
		read_now(poller, ktime_get_ns());
	}
	spin_unlock_irqrestore(&rocetel_budget_lock, flags);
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

	spin_lock_irqsave(&rocetel_budget_lock, flags);
	news = !poller->in_burst ||
	       (!poller->hurried && urgency > rocetel_urgency_of(poller, now));
	WRITE_ONCE(poller->in_burst, true);
	for (i = 0; i <= urgency; i++)
		poller->trouble_until[i] = now + length;
	if (news)
		read_now(poller, now);
	spin_unlock_irqrestore(&rocetel_budget_lock, flags);
}

/* An operator's burst, which also ends a quarantine or a back-off. */
void rocetel_poller_ask(struct rocetel_poller *poller, u32 period_ms,
			u32 duration_ms)
{
	u64 now = ktime_get_ns(), period = (u64)period_ms * NSEC_PER_MSEC;
	u64 until = now + (u64)duration_ms * NSEC_PER_MSEC;

	spin_lock_irq(&rocetel_budget_lock);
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
	spin_unlock_irq(&rocetel_budget_lock);
}

/* Quarantines the device if a call made outside its poller was too slow. */
bool rocetel_poller_blame(struct rocetel_poller *poller, u64 call_ns)
{
	if (call_ns < SLOW_CALL_NS)
		return false;

	spin_lock_irq(&rocetel_budget_lock);
	rocetel_quarantine(poller);
	arm(poller, ktime_get_ns() + poller->stats.interval_ns, 0);
	spin_unlock_irq(&rocetel_budget_lock);
	pr_warn("%s: a QP query took %llu ms, leaving it alone\n", poller->name,
		call_ns / NSEC_PER_MSEC);
	return true;
}

void rocetel_poller_stats(struct rocetel_poller *poller,
			  struct rocetel_poll_stats *stats)
{
	u64 now = ktime_get_ns();
	unsigned long flags;

	spin_lock_irqsave(&rocetel_budget_lock, flags);
	*stats = poller->stats;
	if (poller->running && now >= READ_ONCE(poller->call_at) + SLOW_CALL_NS)
		stats->state = ROCETEL_POLL_STATE_HUNG;
	else if (poller->waiting_since && !poller->running &&
		 now >= poller->waiting_since + LONG_WAIT_NS)
		stats->state = ROCETEL_POLL_STATE_WAITING;
	else if (stats->error && rocetel_is_reading(stats->state))
		stats->state = ROCETEL_POLL_STATE_FAILING;
	spin_unlock_irqrestore(&rocetel_budget_lock, flags);
}

/* Between its reads, as the budget has it, but for any back-off. */
u64 rocetel_poller_interval_ns(struct rocetel_poller *poller)
{
	u64 interval_ns = rocetel_param_ns(INTERVAL_MS);

	spin_lock_irq(&rocetel_budget_lock);
	if (poller->stats.state == ROCETEL_POLL_STATE_STRETCHED)
		interval_ns = poller->stats.interval_ns;
	spin_unlock_irq(&rocetel_budget_lock);
	return interval_ns;
}

/* Whether another reading can be counted on. */
bool rocetel_poller_is_healthy(struct rocetel_poller *poller)
{
	struct rocetel_poll_stats stats;

	rocetel_poller_stats(poller, &stats);
	return rocetel_is_reading(stats.state) ||
	       (stats.state == ROCETEL_POLL_STATE_FAILING &&
		!READ_ONCE(poller->failures));
}
