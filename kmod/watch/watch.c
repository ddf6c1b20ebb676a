// SPDX-License-Identifier: GPL-2.0
#include "model/closed.h"
#include "model/status.h"
#include "watch/event.h"
#include "watch/watch.h"

#define PEAK_SLOT_SECONDS	15
#define STREAK_QUIET_NS		(5 * NSEC_PER_SEC)
#define PRELUDE_NS		(2 * NSEC_PER_SEC)
#define AFTERMATH_NS		NSEC_PER_SEC
/* What led up to a QP's failure ranks with a storm of a second. */
#define FAILURE_PRELUDE_NS	(60 * NSEC_PER_SEC)
#define FAILURE_WEIGHT		NSEC_PER_SEC

static u32 current_slot(void)
{
	return ktime_get_seconds() / PEAK_SLOT_SECONDS;
}

void rocetel_peak_raise(struct rocetel_peak *peak, u64 value)
{
	u32 now = current_slot(), *slot = &peak->slot[now % ROCETEL_PEAK_SLOTS];
	u32 stale = min_t(u32, now - peak->newest, ROCETEL_PEAK_SLOTS);

	while (stale--)
		peak->slot[(now - stale) % ROCETEL_PEAK_SLOTS] = 0;
	peak->newest = now;
	*slot = clamp_t(u64, value, *slot, U32_MAX);
}

u32 rocetel_peak_read(const struct rocetel_peak *peak)
{
	u32 age = current_slot() - peak->newest, highest = 0, i;

	for (i = 0; age + i < ROCETEL_PEAK_SLOTS && i <= peak->newest; i++)
		highest = max(highest, peak->slot[(peak->newest - i) %
						  ROCETEL_PEAK_SLOTS]);
	return highest;
}

void rocetel_peak_ratio(struct rocetel_port *port, bool wire, unsigned int prio,
			enum rocetel_direction dir, u64 paused_ns, u64 span_ns)
{
	if (!paused_ns || !span_ns)
		return;
	spin_lock_irq(&port->lock);
	rocetel_peak_raise(&port->watch->pauses[wire][prio].ppm[dir],
			   mul_u64_u64_div_u64(min(paused_ns, span_ns),
					       USEC_PER_SEC, span_ns));
	spin_unlock_irq(&port->lock);
}

/* Keeps fine samples of trouble that has lasted so long, and is not over. */
void rocetel_keep_around(struct rocetel_port *port, u64 length_ns, u64 weight,
			 bool storm)
{
	u64 now = ktime_get_ns();
	const struct rocetel_episode episode = {
		now - min(now, length_ns + PRELUDE_NS), now + AFTERMATH_NS,
		weight, storm
	};

	rocetel_keep_episode(port, &episode);
}

/* Returns the count that starts a streak, with the time that it covers. All
 * of a long reading's count may have come in one second.
 */
static u64 extend_streak(struct rocetel_streak *streak, u64 count, u64 rate,
			 u64 *span_ns)
{
	u64 now = ktime_get_ns();
	bool fresh;

	if (!count)
		return 0;
	if (now - streak->counted_since > NSEC_PER_SEC) {
		streak->counted_since = now - *span_ns;
		streak->count = 0;
	}
	streak->count += count;
	*span_ns = now - streak->counted_since;

	if (streak->count < rate)
		return 0;
	fresh = now >= streak->quiet_at;
	streak->quiet_at = now + max_t(u64, STREAK_QUIET_NS, 2 * *span_ns);
	return fresh ? streak->count : 0;
}

static void check_streak(struct rocetel_port *port,
			 const struct rocetel_reading *reading,
			 struct rocetel_streak *streak,
			 enum rocetel_event type, u64 count, u64 rate)
{
	struct rocetel_notice *notice;
	u64 span_ns = reading->span_ns;

	spin_lock_irq(&port->lock);
	count = extend_streak(streak, count, rate, &span_ns);
	spin_unlock_irq(&port->lock);

	if (!count)
		return;
	rocetel_keep_around(port, span_ns, 0, false);
	notice = rocetel_event_of_port(port, type);
	if (!notice)
		return;
	notice->source = reading->source;
	notice->prio = reading->prio;
	notice->resolution_ns = reading->span_ns;
	notice->estimated = count < rate * (span_ns / NSEC_PER_SEC);
	notice->count = count;
	notice->span_ns = span_ns;
	notice->detail->counters = *reading->delta;
	rocetel_counters_keep(&notice->detail->counters, TRAIT(RECORDED));
	rocetel_event_send(notice);
}

static void take_rises(struct rocetel_port *port,
		       const struct rocetel_reading *reading)
{
	const struct rocetel_counters *delta = reading->delta;
	struct rocetel_watch *watch = port->watch;
	int dir;

	rocetel_record(port, reading);
	rocetel_port_hurry(port, delta);
	check_streak(port, reading, &watch->cnps, ROCETEL_EVENT_CNP_SURGE,
		     rocetel_or_zero(delta, CTR(RX_CNP_PACKETS)),
		     rocetel_param(CNP_SURGE_RATE));
	check_streak(port, reading, &watch->loss, ROCETEL_EVENT_PACKET_LOSS,
		     rocetel_counters_sum(delta, TRAIT(LOSS_SIGN)),
		     rocetel_param(LOSS_RATE));
	if (reading->source != ROCETEL_SOURCE_WIRE)
		return;
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++)
		rocetel_peak_ratio(port, true, reading->prio, dir,
				   rocetel_or_zero(delta,
						   CTR(RX_PAUSE_US) + dir) *
				   NSEC_PER_USEC, reading->span_ns);
}

static void take_reading(struct rocetel_port *port,
			 const struct rocetel_reading *reading)
{
	if (rocetel_counters_sum(reading->delta, TRAIT(RECORDED)))
		take_rises(port, reading);
	if (reading->pauses)
		rocetel_nic_storms(port, reading);
}

static void keep_failure(u32 port_id)
{
	struct rocetel_port *port;

	rcu_read_lock();
	port = xa_load(&rocetel_ports, port_id);
	if (port)
		rocetel_keep_around(port, FAILURE_PRELUDE_NS, FAILURE_WEIGHT,
				    false);
	rcu_read_unlock();
}

static void qp_event(struct rocetel_qp_record *record, enum rocetel_event type,
		     int error)
{
	struct rocetel_notice *notice = rocetel_event_new(type);

	if (type == ROCETEL_EVENT_QP_ERROR)
		keep_failure(record->view.keys.id);
	if (!notice)
		return;
	refcount_inc(&record->refs);
	notice->qp = record;
	notice->keys = record->view.keys;
	notice->error = error;
	rocetel_event_send(notice);
}

static void unplaced_failures(const struct rocetel_link *link, u64 count,
			      enum rocetel_failure failure)
{
	struct rocetel_notice *notice;

	notice = rocetel_event_new(ROCETEL_EVENT_UNPLACED_QP_ERROR);
	if (!notice)
		return;
	rocetel_keys_fill(&notice->keys, rocetel_link_port(link), link);
	keep_failure(notice->keys.id);
	notice->source = ROCETEL_SOURCE_HW;
	notice->count = count;
	notice->failure = failure;
	rocetel_event_send(notice);
}

static int watch_add(struct rocetel_port *port)
{
	port->watch = kzalloc(sizeof(*port->watch), GFP_KERNEL);
	if (!port->watch)
		return -ENOMEM;
	rocetel_recorder_init(&port->watch->recorder);
	return 0;
}

static void watch_free(struct rocetel_port *port)
{
	if (port->watch)
		rocetel_recorder_free(&port->watch->recorder);
	kfree(port->watch);
}

const struct rocetel_watcher rocetel_watcher = {
	.add = watch_add,
	.free = watch_free,
	.reading = take_reading,
	.tapped_pauses = rocetel_tapped_storms,
	.nic_gone = rocetel_nic_storms_end,
	.port_event = rocetel_event_config,
	.qp_event = qp_event,
	.unplaced_failures = unplaced_failures,
};
