// SPDX-License-Identifier: GPL-2.0
/* Decides when a device's QPs are walked and queried. */
#include "model/failure.h"
#include "model/status.h"
#include "model/topology.h"
#include "sources/verbs/verbs.h"

#define RETRY_WALK_NS		NSEC_PER_SEC
/* Time-outs come all the time on a lossy fabric, and seldom mean failure. */
#define FAILURE_CHECK_EVERY	10

static void schedule_inventory(struct rocetel_verbs *verbs, unsigned long delay)
{
	unsigned long flags;

	spin_lock_irqsave(&rocetel_qp_lock, flags);
	if (!verbs->device.leaving)
		queue_delayed_work(rocetel_wq, &verbs->inventory.work, delay);
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
}

void rocetel_inventory_ask(struct rocetel_verbs *verbs,
			   enum rocetel_inventory_job job)
{
	set_bit(job, &verbs->inventory.asked);
	schedule_inventory(verbs, 0);
}

/* Has the tick walk again soon, as far as the budget allows. */
void rocetel_inventory_retry(struct rocetel_verbs *verbs)
{
	struct rocetel_inventory *inventory = &verbs->inventory;
	u64 rest = READ_ONCE(inventory->walk_ns) * rocetel_used(LINKS) * 4000 /
		   rocetel_param(BUDGET_PERMILLE);
	u64 soonest = min_t(u64, RETRY_WALK_NS, rocetel_param_ns(INTERVAL_MS));
	u64 at = ktime_get_ns() + max(rest, soonest / 2);

	if (at < READ_ONCE(inventory->next_walk_at))
		WRITE_ONCE(inventory->next_walk_at, at);
}

void rocetel_inventory_tick(bool missed)
{
	struct rocetel_verbs *verbs;
	struct rocetel_link *link;
	u64 now = ktime_get_ns();

	rcu_read_lock();
	list_for_each_entry_rcu(link, &rocetel_links, node) {
		verbs = to_verbs(link->device);
		if (missed) {
			WRITE_ONCE(verbs->inventory.missed, true);
			rocetel_inventory_retry(verbs);
		}
		if (now >= READ_ONCE(verbs->inventory.next_walk_at))
			rocetel_inventory_ask(verbs, ROCETEL_INVENTORY_WALK);
	}
	rcu_read_unlock();
}

/* Has the QPs asked for their state, if a reading gives cause. */
void rocetel_inventory_suspect(struct rocetel_link *link,
			       const struct rocetel_counters *delta, u64 since)
{
	struct rocetel_verbs *verbs = to_verbs(link->device);
	struct rocetel_inventory *inventory = &verbs->inventory;
	bool failures;

	spin_lock_irq(&rocetel_qp_lock);
	failures = rocetel_failures_count(link, delta, since);
	spin_unlock_irq(&rocetel_qp_lock);

	if (failures)
		rocetel_inventory_ask(verbs, ROCETEL_INVENTORY_FAILURES);
	else if (rocetel_or_zero(delta, CTR(ACK_TIMEOUTS)))
		WRITE_ONCE(inventory->timeouts, true);

	if (READ_ONCE(inventory->timeouts) &&
	    (!READ_ONCE(inventory->checked_at) ||
	     ktime_get_ns() - READ_ONCE(inventory->checked_at) >=
	     FAILURE_CHECK_EVERY * rocetel_param_ns(INTERVAL_MS)))
		rocetel_inventory_ask(verbs, ROCETEL_INVENTORY_FAILURES);
}

static void start_queries(struct rocetel_inventory *inventory)
{
	inventory->checking = test_and_clear_bit(ROCETEL_INVENTORY_FAILURES,
						 &inventory->asked);
	inventory->querying = inventory->checking || inventory->walked;
	inventory->walked = false;
	inventory->partial = false;
	inventory->query_cursor = 0;
	if (inventory->checking) {
		WRITE_ONCE(inventory->timeouts, false);
		WRITE_ONCE(inventory->checked_at, ktime_get_ns());
	}
}

/* Any user can make QPs fail, so the checks that follow keep to the budget. */
static unsigned long rest_after(u64 busy_since)
{
	return nsecs_to_jiffies((ktime_get_ns() - busy_since) * 1000 /
				rocetel_param(BUDGET_PERMILLE));
}

static void inventory_work(struct work_struct *work)
{
	struct rocetel_verbs *verbs = container_of(to_delayed_work(work),
						   typeof(*verbs),
						   inventory.work);
	struct rocetel_inventory *inventory = &verbs->inventory;
	unsigned long delay;
	u64 busy_since;
	bool allowed;

	if (test_and_clear_bit(ROCETEL_INVENTORY_WALK, &inventory->asked)) {
		rocetel_walk_qps(verbs);
		inventory->walked = true;
	}

	if (!inventory->querying)
		start_queries(inventory);
	if (!inventory->querying)
		return;

	/* Another job must not bring the next batch forward. */
	delay = inventory->next_batch - jiffies;
	if ((long)delay > 0) {
		schedule_inventory(verbs, delay);
		return;
	}
	allowed = rocetel_may_query(verbs, false);
	busy_since = ktime_get_ns();
	delay = allowed ? rocetel_query_batch(verbs) : 0;
	/* Queries of firmware have a rate of their own. */
	if (!(verbs->vendor->flags & RDMA_QUERY_IN_MEMORY))
		busy_since = ktime_get_ns();
	inventory->next_batch = jiffies + delay;
	if (!delay) {
		inventory->querying = false;
		/* Failures since this check began are for the next one. */
		if (inventory->checking &&
		    !test_bit(ROCETEL_INVENTORY_FAILURES, &inventory->asked))
			rocetel_failures_conclude(&verbs->device,
						  !allowed ||
						  inventory->partial ? 0 :
						  inventory->checked_at);
		if (inventory->checking)
			inventory->next_batch += rest_after(busy_since);
		if (!verbs->device.ready) {
			WRITE_ONCE(verbs->device.ready, true);
			rocetel_topology_changed();
		}
	}
	if (delay || inventory->walked || READ_ONCE(inventory->asked))
		schedule_inventory(verbs, delay ?: inventory->checking *
			msecs_to_jiffies(ROCETEL_QUERY_BATCH_MS));
}

void rocetel_inventory_init(struct rocetel_verbs *verbs)
{
	INIT_DELAYED_WORK(&verbs->inventory.work, inventory_work);
	verbs->inventory.next_walk_at = U64_MAX;
	verbs->inventory.next_batch = jiffies;
}
