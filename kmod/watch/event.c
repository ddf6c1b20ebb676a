// SPDX-License-Identifier: GPL-2.0
#include "model/closed.h"
#include "model/status.h"
#include "watch/event.h"

#define MAX_QUEUED	4096

/* Each has its own limit, so that closing QPs cannot drown a storm. */
enum { PORT_EVENTS, QP_ERRORS, QP_CLOSINGS, NR_CLASSES };

struct allowance {
	/* It may send while this is less than a second ahead of the clock. */
	u64 spent_until;
	unsigned int queued;
	u64 dropped;
};

/* Guards all of these. */
static DEFINE_SPINLOCK(event_lock);
static const struct rocetel_event_sink *sink;
static struct allowance allowances[NR_CLASSES];
static LIST_HEAD(queue);

static void send_queued(struct work_struct *work);
static void send_losses(struct work_struct *work);
static DECLARE_WORK(send_work, send_queued);
static DECLARE_DELAYED_WORK(loss_work, send_losses);

static struct allowance *allowance_of(enum rocetel_event type)
{
	if (type == ROCETEL_EVENT_QP_CLOSED)
		return &allowances[QP_CLOSINGS];
	if (type == ROCETEL_EVENT_QP_ERROR)
		return &allowances[QP_ERRORS];
	return &allowances[PORT_EVENTS];
}

static bool may_send(struct allowance *allowance)
{
	u64 now = ktime_get_ns(), until = max(allowance->spent_until, now);

	until += NSEC_PER_SEC / rocetel_param(EVENT_RATE);
	if (until > now + NSEC_PER_SEC || allowance->queued >= MAX_QUEUED)
		return false;
	allowance->spent_until = until;
	return true;
}

static void notice_init(struct rocetel_notice *notice, enum rocetel_event type)
{
	memset(notice, 0, sizeof(*notice));
	notice->type = type;
	notice->time = ktime_get_real_ns();
	notice->prio = ROCETEL_NO_PRIO;
	notice->qps = -1;
}

struct rocetel_notice *rocetel_event_new(enum rocetel_event type)
{
	struct allowance *allowance = allowance_of(type);
	struct rocetel_notice *notice = NULL;
	unsigned long flags;

	spin_lock_irqsave(&event_lock, flags);
	if (!sink || !sink->listening())
		goto unlock;

	if (may_send(allowance))
		notice = kmalloc(sizeof(*notice), GFP_NOWAIT | __GFP_NOWARN);
	if (notice) {
		notice_init(notice, type);
	} else {
		allowance->dropped++;
		rocetel_lose(EVENTS_DROPPED, 1);
		queue_delayed_work(rocetel_wq, &loss_work, HZ / 2);
	}
unlock:
	spin_unlock_irqrestore(&event_lock, flags);
	return notice;
}

struct rocetel_notice *rocetel_event_of_port(struct rocetel_port *port,
					     enum rocetel_event type)
{
	struct rocetel_notice *notice = rocetel_event_new(type);

	if (notice)
		rocetel_port_keys(port, &notice->keys);
	return notice;
}

void rocetel_event_count_qps(struct rocetel_notice *notice,
			     struct rocetel_port *port)
{
	struct rocetel_link *link;

	rcu_read_lock();
	link = rocetel_port_user(port);
	if (link && notice->prio != ROCETEL_NO_PRIO)
		notice->qps = READ_ONCE(link->connected[notice->prio]);
	rcu_read_unlock();
}

static void notice_free(struct rocetel_notice *notice)
{
	rocetel_qp_record_put(notice->qp);
	kfree(notice);
}

void rocetel_event_send(struct rocetel_notice *notice)
{
	unsigned long flags;

	spin_lock_irqsave(&event_lock, flags);
	if (sink) {
		allowance_of(notice->type)->queued++;
		list_add_tail(&notice->node, &queue);
		queue_work(rocetel_wq, &send_work);
	} else {
		notice_free(notice);
	}
	spin_unlock_irqrestore(&event_lock, flags);
}

void rocetel_event_config(struct rocetel_port *port, enum rocetel_event type)
{
	struct rocetel_notice *notice = rocetel_event_of_port(port, type);

	if (!notice)
		return;
	spin_lock_irq(&port->lock);
	notice->config = port->config;
	spin_unlock_irq(&port->lock);
	notice->has_config = true;
	rocetel_event_send(notice);
}

void rocetel_event_of_qp(struct rocetel_qp_record *record,
			 enum rocetel_event type, bool estimated)
{
	struct rocetel_notice *notice = rocetel_event_new(type);

	if (!notice)
		return;
	refcount_inc(&record->refs);
	notice->qp = record;
	notice->keys = record->view.keys;
	notice->estimated = estimated;
	rocetel_event_send(notice);
}

static void send_queued(struct work_struct *work)
{
	const struct rocetel_event_sink *to;
	struct rocetel_notice *notice;

	for (;;) {
		spin_lock_irq(&event_lock);
		to = sink;
		notice = list_first_entry_or_null(&queue, typeof(*notice),
						  node);
		if (notice) {
			list_del(&notice->node);
			allowance_of(notice->type)->queued--;
		}
		spin_unlock_irq(&event_lock);
		if (!notice)
			return;

		if (to)
			to->send(notice);
		notice_free(notice);
		cond_resched();
	}
}

static void send_losses(struct work_struct *work)
{
	/* The work never runs twice at once. */
	static struct rocetel_notice notice;
	const struct rocetel_event_sink *to;
	int class;

	for (class = 0; class < NR_CLASSES; class++) {
		notice_init(&notice, ROCETEL_EVENT_EVENTS_LOST);
		notice.of_qps = class != PORT_EVENTS;
		spin_lock_irq(&event_lock);
		to = sink;
		swap(notice.count, allowances[class].dropped);
		spin_unlock_irq(&event_lock);
		if (to && notice.count)
			to->send(&notice);
	}
}

void rocetel_events_init(const struct rocetel_event_sink *new_sink)
{
	spin_lock_irq(&event_lock);
	sink = new_sink;
	spin_unlock_irq(&event_lock);
}

void rocetel_events_exit(void)
{
	rocetel_events_init(NULL);
	cancel_delayed_work_sync(&loss_work);
	flush_work(&send_work);
}
