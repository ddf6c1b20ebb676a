// SPDX-License-Identifier: GPL-2.0
#include "port.h"
#include "status.h"
#include "watch/event.h"

#define PEAK_SLOT_SECONDS	15
#define EPISODE_QUIET_NS	(5 * NSEC_PER_SEC)
#define CNPS			(CTR_BIT(RX_CNP_PACKETS) |		\
				 CTR_BIT(TX_CNP_PACKETS))
#define PAUSES			(ROCETEL_PAUSE_SIGNS |			\
				 CTR_BIT(RX_LINK_PAUSE_US) |		\
				 CTR_BIT(TX_LINK_PAUSE_US))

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
	rocetel_peak_raise(&port->watch.peaks[wire][prio].ppm[dir],
			   mul_u64_u64_div_u64(min(paused_ns, span_ns),
					       USEC_PER_SEC, span_ns));
	spin_unlock_irq(&port->lock);
}

/* Returns the count that starts an episode, with the time that it covers. All
 * of a long reading's count may have come in one second.
 */
static u64 feed_episode(struct rocetel_episode *episode, u64 count, u64 rate,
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
			  enum rocetel_event type, unsigned long signs,
			  u64 rate)
{
	u64 count = rocetel_counters_sum(reading->delta, signs);
	struct rocetel_notice *notice;
	u64 span_ns = reading->span_ns;

	spin_lock_irq(&port->lock);
	count = feed_episode(episode, count, rate, &span_ns);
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
	notice->counters.known &= ROCETEL_RECORDED;
	rocetel_event_send(notice);
}

/* Starts fast sampling if the increments show trouble. */
void rocetel_watch_hurry(struct rocetel_port *port,
			 const struct rocetel_counters *delta)
{
	bool paused = rocetel_counters_sum(delta, PAUSES);

	if (paused || rocetel_counters_sum(delta, CNPS | ROCETEL_LOSS_SIGNS))
		rocetel_port_hurry(port, paused);
}

/* Called from a poller, where it may sleep. */
void rocetel_watch(struct rocetel_port *port,
		   const struct rocetel_reading *reading)
{
	struct rocetel_watch *watch = &port->watch;

	if (!rocetel_counters_sum(reading->delta, ROCETEL_RECORDED))
		return;
	rocetel_record(port, reading);
	rocetel_watch_hurry(port, reading->delta);
	check_episode(port, reading, &watch->cnps, ROCETEL_EVENT_CNP_SURGE,
		      CTR_BIT(RX_CNP_PACKETS), rocetel_param(CNP_SURGE_RATE));
	check_episode(port, reading, &watch->loss, ROCETEL_EVENT_PACKET_LOSS,
		      ROCETEL_LOSS_SIGNS, rocetel_param(LOSS_RATE));
}
