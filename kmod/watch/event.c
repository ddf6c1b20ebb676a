// SPDX-License-Identifier: GPL-2.0
#include "model/closed.h"
#include "model/status.h"
#include "watch/event.h"

/* Each kind has its own room and its own rate, so none can drown another. */
enum {
	LONG_STORMS,
	STORMS,
	PORT_EVENTS,
	FIRST_OF_QPS,
	QP_ERRORS = FIRST_OF_QPS,
	CONNECT_ERRORS,
	QP_CLOSINGS,
	NR_KINDS
};

struct kind {
	struct list_head by_age;
	unsigned int room;
	/* It may send while this is less than a second ahead of the clock. */
	u64 spent_until;
	u64 dropped;
};

#define KIND(index, room) { LIST_HEAD_INIT(kinds[index].by_age), room }

/* Guards all of these. */
static DEFINE_SPINLOCK(event_lock);
static struct kind kinds[NR_KINDS] = {
	KIND(LONG_STORMS, 1024), KIND(STORMS, 2048), KIND(PORT_EVENTS, 2048),
	KIND(QP_ERRORS, 4096), KIND(CONNECT_ERRORS, 1024),
	KIND(QP_CLOSINGS, 4096),
};

static const struct rocetel_event_sink *sink;
static struct rb_root by_id;
static u64 last_id, whole_since;
static bool stopped;

static void send_new(struct work_struct *work);
static void send_losses(struct work_struct *work);
static DECLARE_WORK(send_work, send_new);
static DECLARE_DELAYED_WORK(loss_work, send_losses);

static struct kind *kind_of(const struct rocetel_notice *notice)
{
	switch (notice->type) {
	case ROCETEL_EVENT_PAUSE_STORM:
	case ROCETEL_EVENT_PAUSE_STORM_END:
		return &kinds[notice->length_ns >= NSEC_PER_SEC ? LONG_STORMS :
								  STORMS];
	case ROCETEL_EVENT_QP_ERROR:
	case ROCETEL_EVENT_UNPLACED_QP_ERROR:
		return &kinds[QP_ERRORS];
	case ROCETEL_EVENT_CONNECT_FAILED:
		return &kinds[CONNECT_ERRORS];
	case ROCETEL_EVENT_QP_CLOSED:
		return &kinds[QP_CLOSINGS];
	default:
		return &kinds[PORT_EVENTS];
	}
}

static bool may_send(struct kind *kind)
{
	u64 now = ktime_get_ns(), until = max(kind->spent_until, now);

	until += NSEC_PER_SEC / rocetel_param(EVENT_RATE);
	if (until > now + NSEC_PER_SEC)
		return false;
	kind->spent_until = until;
	return true;
}

/* Tells listeners, a little later, that they have missed one. */
static void drop(struct kind *kind)
{
	lockdep_assert_held(&event_lock);
	rocetel_lose(EVENTS_DROPPED, 1);
	kind->dropped++;
	if (!stopped)
		queue_delayed_work(rocetel_wq, &loss_work, HZ / 2);
}

static void notice_init(struct rocetel_notice *notice, enum rocetel_event type)
{
	*notice = (struct rocetel_notice){
		.refs = REFCOUNT_INIT(1),
		.type = type,
		.time = ktime_get_ns(),
		.prio = ROCETEL_NO_PRIO,
		.qps = -1,
	};
}

struct rocetel_notice *rocetel_event_new(enum rocetel_event type)
{
	bool detailed = rocetel_event_has_config(type) ||
			rocetel_event_has_counters(type);
	struct rocetel_notice *notice;
	unsigned long flags;

	notice = kmalloc(struct_size(notice, detail, detailed),
			 GFP_NOWAIT | __GFP_NOWARN);
	if (notice) {
		notice_init(notice, type);
		return notice;
	}
	spin_lock_irqsave(&event_lock, flags);
	drop(kind_of(&(struct rocetel_notice){ .type = type }));
	spin_unlock_irqrestore(&event_lock, flags);
	return NULL;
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

void rocetel_event_put(struct rocetel_notice *notice)
{
	if (!refcount_dec_and_test(&notice->refs))
		return;
	rocetel_qp_record_put(notice->qp);
	kfree(notice);
}

static void evict(struct kind *kind)
{
	struct rocetel_notice *oldest;

	oldest = list_first_entry(&kind->by_age, typeof(*oldest), by_age);
	if (oldest->unsent)
		drop(kind);
	if (kind != &kinds[QP_CLOSINGS])
		WRITE_ONCE(whole_since, max(whole_since, oldest->time));
	rocetel_lose(EVENTS_EVICTED, 1);
	list_del(&oldest->by_age);
	rb_erase(&oldest->entry.node, &by_id);
	rocetel_event_put(oldest);
	kind->room++;
}

/* Takes over the caller's reference. */
void rocetel_event_send(struct rocetel_notice *notice)
{
	struct kind *kind = kind_of(notice);
	unsigned long flags;

	spin_lock_irqsave(&event_lock, flags);
	if (stopped) {
		rocetel_event_put(notice);
		goto unlock;
	}

	if (!kind->room)
		evict(kind);
	kind->room--;
	/* Taken here, so that the order of ids is the order in time. */
	notice->time = ktime_get_ns();
	list_add_tail(&notice->by_age, &kind->by_age);
	rocetel_index_add(&by_id, &notice->entry, ++last_id);
	if (sink && sink->listening()) {
		notice->unsent = may_send(kind);
		if (!notice->unsent)
			drop(kind);
	}
	if (notice->unsent || kind != &kinds[QP_CLOSINGS])
		queue_work(rocetel_wq, &send_work);
unlock:
	spin_unlock_irqrestore(&event_lock, flags);
}

void rocetel_event_config(struct rocetel_port *port, enum rocetel_event type)
{
	struct rocetel_notice *notice = rocetel_event_of_port(port, type);

	if (!notice)
		return;
	spin_lock_irq(&port->lock);
	notice->detail->config = port->config;
	spin_unlock_irq(&port->lock);
	rocetel_event_send(notice);
}

/* Returns, held, the first event whose id is at least @id, or NULL. */
struct rocetel_notice *rocetel_event_get(u64 id)
{
	struct rocetel_notice *notice = NULL;
	struct rocetel_entry *entry;

	spin_lock_irq(&event_lock);
	entry = rocetel_index_from(&by_id, id);
	if (entry) {
		notice = container_of(entry, typeof(*notice), entry);
		refcount_inc(&notice->refs);
	}
	spin_unlock_irq(&event_lock);
	return notice;
}

/* 0 if none but closings have been evicted. */
u64 rocetel_events_whole_since(void)
{
	return READ_ONCE(whole_since);
}

static void send_new(struct work_struct *work)
{
	const struct rocetel_event_sink *to;
	struct rocetel_notice *notice;
	/* The work never runs twice at once. */
	static u64 next_id;

	while ((notice = rocetel_event_get(next_id))) {
		next_id = notice->entry.id + 1;
		spin_lock_irq(&event_lock);
		to = notice->unsent ? sink : NULL;
		notice->unsent = false;
		spin_unlock_irq(&event_lock);

		if (to)
			to->send(notice);
		rocetel_event_log(notice);
		rocetel_event_put(notice);
		cond_resched();
	}
}

static void send_losses(struct work_struct *work)
{
	const struct rocetel_event_sink *to;
	struct rocetel_notice notice;
	int kind;

	for (kind = 0; kind < NR_KINDS; kind++) {
		notice_init(&notice, ROCETEL_EVENT_EVENTS_LOST);
		notice.of_qps = kind >= FIRST_OF_QPS;
		spin_lock_irq(&event_lock);
		to = sink;
		swap(notice.count, kinds[kind].dropped);
		spin_unlock_irq(&event_lock);
		if (to && notice.count)
			to->send(&notice);
	}
}

/* On return, nothing is being sent to the sink that there was before. */
void rocetel_events_send_to(const struct rocetel_event_sink *new_sink)
{
	spin_lock_irq(&event_lock);
	sink = new_sink;
	spin_unlock_irq(&event_lock);
	flush_work(&loss_work.work);
	flush_work(&send_work);
}

void rocetel_events_exit(void)
{
	struct kind *kind;

	spin_lock_irq(&event_lock);
	stopped = true;
	spin_unlock_irq(&event_lock);
	cancel_delayed_work_sync(&loss_work);
	cancel_work_sync(&send_work);

	for (kind = kinds; kind < kinds + NR_KINDS; kind++) {
		while (!list_empty(&kind->by_age)) {
			spin_lock_irq(&event_lock);
			evict(kind);
			spin_unlock_irq(&event_lock);
		}
	}
}
