// SPDX-License-Identifier: GPL-2.0
#include "model/closed.h"
#include "model/status.h"

/* Records looked at for one failure, with interrupts off. */
#define MAX_SUSPECTS	512

struct rb_root rocetel_closed_qps;

/* Oldest first, under rocetel_qp_lock. When one QP fails, its job closes
 * thousands more, so failed ones have a queue and up to half the room apart.
 */
static LIST_HEAD(ordinary);
static LIST_HEAD(failed);
static unsigned int nr_failed;

static void record_free(struct rcu_head *rcu)
{
	struct rocetel_qp_record *record = container_of(rcu, typeof(*record),
							rcu);

	rocetel_owner_put(record->view.info.owner);
	put_pid(record->view.info.pid);
	kfree(record);
}

void rocetel_qp_record_put(struct rocetel_qp_record *record)
{
	if (record && refcount_dec_and_test(&record->refs))
		call_rcu(&record->rcu, record_free);
}

static struct rocetel_qp_record *record_new(const struct rocetel_qp *qp)
{
	struct rocetel_qp_record *record;

	record = rocetel_allocated(kmalloc(sizeof(*record),
					   GFP_NOWAIT | __GFP_NOWARN));
	if (!record)
		return NULL;

	refcount_set(&record->refs, 1);
	record->link_id = qp->link->id;
	record->kept_longer = false;
	rocetel_qp_view(qp, &record->view, NULL);
	rocetel_owner_get(qp->info.owner);
	get_pid(qp->info.pid);
	return record;
}

void rocetel_qp_report_error(const struct rocetel_qp *qp)
{
	struct rocetel_qp_record *record = record_new(qp);

	if (!record)
		return;
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_ERROR, false);
	rocetel_qp_record_put(record);
}

static void keep_longer(struct rocetel_qp_record *record)
{
	list_move_tail(&record->by_age, &failed);
	record->kept_longer = true;
	nr_failed++;
}

static void evict(void)
{
	struct rocetel_qp_record *record;
	struct list_head *queue = &ordinary;

	if (list_empty(queue) || nr_failed > rocetel_param(MAX_CLOSED_QPS) / 2)
		queue = &failed;
	record = list_first_entry(queue, typeof(*record), by_age);
	nr_failed -= record->kept_longer;
	list_del(&record->by_age);
	rb_erase(&record->by_id.node, &rocetel_closed_qps);
	rocetel_qp_record_put(record);
	rocetel_use(CLOSED_QPS, -1);
}

void rocetel_closed_add(const struct rocetel_qp *qp, enum rocetel_ending ending)
{
	struct rocetel_qp_record *record = record_new(qp);
	struct rocetel_qp_view *view;

	lockdep_assert_held(&rocetel_qp_lock);
	if (!record)
		return;

	view = &record->view;
	view->ending = qp->failed ? ROCETEL_ENDING_ERROR : ending;
	view->closed_at = ktime_get_real_ns();
	record->closed_mono = ktime_get_ns();
	rocetel_index_add(&rocetel_closed_qps, &record->by_id, view->id);
	list_add_tail(&record->by_age, &ordinary);
	if (qp->failed)
		keep_longer(record);
	rocetel_use(CLOSED_QPS, 1);
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_CLOSED, false);

	if (rocetel_used(CLOSED_QPS) > rocetel_param(MAX_CLOSED_QPS)) {
		evict();
		rocetel_lose(CLOSED_QPS_EVICTED, 1);
	}
}

/* 0 if it cannot have been the one, 2 if its own counters say that it was. */
static int suspicion(const struct rocetel_qp_record *record,
		     const struct rocetel_link *link)
{
	const struct rocetel_qp_view *view = &record->view;

	if (record->link_id != link->id || !(view->info.has & QP_HAS_PATH) ||
	    !rocetel_qp_is_reliable(&view->info) ||
	    view->ending == ROCETEL_ENDING_PORT_ERROR)
		return 0;
	if (view->source &&
	    (rocetel_or_zero(&view->own, CTR(TX_RETRANSMIT_PACKETS)) ||
	     rocetel_or_zero(&view->own, CTR(ACK_TIMEOUTS)) ||
	     rocetel_or_zero(&view->own, CTR(RX_RNR_NAKS))))
		return 2;
	return 1;
}

/**
 * rocetel_closed_blame() - find closed QPs that ran out of retries
 * @link: whose counter rose by more than its open QPs explain
 * @checked: the open QPs have been ruled out
 *
 * A program that gets an error often exits at once, before any poll could see
 * the state of its QP, and a probe cannot sleep to ask for it.
 */
void rocetel_closed_blame(const struct rocetel_link *link, bool checked)
{
	struct rocetel_qp_record *record, *older;
	unsigned int suspects[3] = {}, level, n = 0;
	bool certain;

	lockdep_assert_held(&rocetel_qp_lock);
	list_for_each_entry_reverse(record, &ordinary, by_age) {
		if (record->closed_mono < link->unexplained_since)
			break;
		if (n == MAX_SUSPECTS) {
			checked = false;
			break;
		}
		suspects[suspicion(record, link)]++;
		n++;
	}
	level = suspects[2] ? 2 : 1;
	certain = checked && suspects[level] <= link->unexplained;

	list_for_each_entry_safe_reverse(record, older, &ordinary, by_age) {
		if (!n--)
			break;
		if (suspicion(record, link) != level)
			continue;
		WRITE_ONCE(record->view.ending, ROCETEL_ENDING_PORT_ERROR);
		if (certain) {
			keep_longer(record);
			rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_ERROR,
						 true);
		}
	}
}

void rocetel_closed_exit(void)
{
	while (rocetel_closed_qps.rb_node) {
		evict();
		cond_resched();
	}
}
