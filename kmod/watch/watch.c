// SPDX-License-Identifier: GPL-2.0
#include "model/status.h"
#include "watch/event.h"
#include "watch/watch.h"

#define PEAK_SLOT_SECONDS	15
#define EPISODE_QUIET_NS	(5 * NSEC_PER_SEC)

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
	rocetel_peak_raise(&port->watch->peaks[wire][prio].ppm[dir],
			   mul_u64_u64_div_u64(min(paused_ns, span_ns),
					       USEC_PER_SEC, span_ns));
	spin_unlock_irq(&port->lock);
}

/* Returns the count that starts an episode, with the time that it covers. All
 * of a long reading's count may have come in one second.
 */
static u64 extend_episode(struct rocetel_episode *episode, u64 count, u64 rate,
			  u64 *span_ns)
{
	u64 now = ktime_get_ns();
	bool fresh;

	if (!count)
		return 0;
	if (now - episode->counted_since > NSEC_PER_SEC) {
		episode->counted_since = now - *span_ns;
		episode->count = 0;
	}
	episode->count += count;
	*span_ns = now - episode->counted_since;

	if (episode->count < rate)
		return 0;
	fresh = now >= episode->quiet_at;
	episode->quiet_at = now + max_t(u64, EPISODE_QUIET_NS, 2 * *span_ns);
	return fresh ? episode->count : 0;
}

static void check_episode(struct rocetel_port *port,
			  const struct rocetel_reading *reading,
			  struct rocetel_episode *episode,
			  enum rocetel_event type, u64 count, u64 rate)
{
	struct rocetel_notice *notice;
	u64 span_ns = reading->span_ns;

	spin_lock_irq(&port->lock);
	count = extend_episode(episode, count, rate, &span_ns);
	spin_unlock_irq(&port->lock);

	notice = count ? rocetel_event_of_port(port, type) : NULL;
	if (!notice)
		return;
	notice->source = reading->source;
	notice->prio = reading->prio;
	notice->resolution_ns = reading->span_ns;
	notice->estimated = count < rate * (span_ns / NSEC_PER_SEC);
	notice->count = count;
	notice->span_ns = span_ns;
	notice->counters = *reading->delta;
	rocetel_counters_keep(&notice->counters, TRAIT(RECORDED));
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
	check_episode(port, reading, &watch->cnps, ROCETEL_EVENT_CNP_SURGE,
		      rocetel_or_zero(delta, CTR(RX_CNP_PACKETS)),
		      rocetel_param(CNP_SURGE_RATE));
	check_episode(port, reading, &watch->loss, ROCETEL_EVENT_PACKET_LOSS,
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

static int watch_add(struct rocetel_port *port)
{
	port->watch = kzalloc(sizeof(*port->watch), GFP_KERNEL);
	return port->watch ? 0 : -ENOMEM;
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
	.qp_event = rocetel_event_of_qp,
};
