// SPDX-License-Identifier: GPL-2.0
#include "model/closed.h"
#include "model/status.h"

struct rb_root rocetel_closed_qps;

/* Oldest first, under rocetel_qp_lock. When one QP fails, its job closes
 * thousands more, so failed ones have a queue and up to half the room apart.
 */
LIST_HEAD(rocetel_closed_ordinary);
static LIST_HEAD(failed);
static unsigned int nr_failed;

static void record_free(struct rcu_head *rcu)
{
	struct rocetel_qp_record *record = container_of(rcu, typeof(*record),
							rcu);

	rocetel_owner_put(record->view.info.owner);
	rocetel_process_put(record->view.info.process);
	kfree(record);
}

void rocetel_qp_record_put(struct rocetel_qp_record *record)
{
	if (record && refcount_dec_and_test(&record->refs))
		call_rcu(&record->rcu, record_free);
}

struct rocetel_qp_record *rocetel_qp_record_new(const struct rocetel_qp *qp)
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
	rocetel_process_get(qp->info.process);
	return record;
}

void rocetel_closed_keep_longer(struct rocetel_qp_record *record)
{
	list_move_tail(&record->by_age, &failed);
	record->kept_longer = true;
	nr_failed++;
}

static void evict(void)
{
	struct rocetel_qp_record *record;
	struct list_head *queue = &rocetel_closed_ordinary;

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
	struct rocetel_qp_record *record = rocetel_qp_record_new(qp);
	struct rocetel_qp_view *view;

	lockdep_assert_held(&rocetel_qp_lock);
	if (!record)
		return;

	view = &record->view;
	view->ending = ending;
	if (qp->info.failed_at)
		view->ending = qp->info.by_elimination ?
			ROCETEL_ENDING_PORT_ERROR : ROCETEL_ENDING_ERROR;
	view->closed_at = ktime_get_ns();
	record->live_until = qp->disconnected_at ?: view->closed_at;
	rocetel_index_add(&rocetel_closed_qps, &record->by_id, view->id);
	list_add_tail(&record->by_age, &rocetel_closed_ordinary);
	if (qp->info.failed_at)
		rocetel_closed_keep_longer(record);
	rocetel_use(CLOSED_QPS, 1);
	rocetel_watcher.qp_event(record, ROCETEL_EVENT_QP_CLOSED, 0);

	if (rocetel_used(CLOSED_QPS) > rocetel_param(MAX_CLOSED_QPS)) {
		evict();
		rocetel_lose(CLOSED_QPS_EVICTED, 1);
	}
}

void rocetel_closed_exit(void)
{
	while (rocetel_closed_qps.rb_node) {
		evict();
		cond_resched();
	}
}
