// SPDX-License-Identifier: GPL-2.0
/* Pause storms. A short one is over before a NIC is next read, so its length
 * has to be inferred from how much pause time came in how many pauses.
 */
#include "model/status.h"
#include "watch/event.h"
#include "watch/watch.h"

#define WATCHDOG_QUIET_NS	(3 * NSEC_PER_SEC)
/* A NIC may bring its pause time up to date in steps, so a pause has ended only
 * when that has stood still for longer than any step.
 */
#define USUAL_STEP_NS	(150 * NSEC_PER_MSEC)
#define LARGEST_STEP_NS	(2 * NSEC_PER_SEC)
/* Intel's NICs give no pause time. Switches ask for the most, and ask again
 * when about half of it has passed.
 */
#define XOFF_BITS	(0xffffULL * 512 / 2)

/* One reading of one priority in one direction. */
struct reading {
	u64 span;
	u64 paused;
	u64 transitions;
	bool has_transitions;
};

static void report(struct rocetel_port *port, enum rocetel_event type,
		   const struct rocetel_pause_news *news, u64 length_ns)
{
	struct rocetel_notice *notice;

	notice = rocetel_event_of_port(port, type);
	if (!notice)
		return;

	notice->source = news->source;
	notice->prio = news->prio;
	notice->rule = news->rule;
	notice->dir = news->dir;
	notice->estimated = news->rule == ROCETEL_STORM_RULE_XOFF_RATE;
	notice->length_ns = length_ns;
	notice->resolution_ns = news->resolution_ns;
	rocetel_event_count_qps(notice, port);
	rocetel_event_send(notice);
}

static void note_length(struct rocetel_port *port, struct rocetel_storm *storm,
			const struct rocetel_pause_news *news, u64 length_ns)
{
	bool wire = news->source == ROCETEL_SOURCE_WIRE;
	struct rocetel_pause_record *record;

	record = &port->watch->pauses[wire][news->prio];
	if (!storm->raging)
		storm->counted_ns = 0;
	spin_lock_irq(&port->lock);
	record->storms[news->dir] += !storm->raging;
	record->storm_ns[news->dir] += length_ns -
				       min(length_ns, storm->counted_ns);
	spin_unlock_irq(&port->lock);
	storm->counted_ns = max(storm->counted_ns, length_ns);
	rocetel_keep_around(port, length_ns + news->resolution_ns, length_ns,
			    true);

	if (!storm->raging)
		report(port, ROCETEL_EVENT_PAUSE_STORM, news, length_ns);
	storm->raging = true;
}

static void update_storm(struct rocetel_port *port, struct rocetel_storm *storm,
			 const struct rocetel_pause_news *news)
{
	u64 threshold = rocetel_param_ns(STORM_MS), longest = news->longest_ns;
	bool wire = news->source == ROCETEL_SOURCE_WIRE;
	u64 run = max(news->ended_ns, news->open_ns);
	struct rocetel_pause_record *record;

	if (run >= threshold)
		longest = max(longest, run);
	if (longest && news->rule != ROCETEL_STORM_RULE_XOFF_RATE) {
		record = &port->watch->pauses[wire][news->prio];
		spin_lock_irq(&port->lock);
		rocetel_peak_raise(&record->longest_us[news->dir],
				   longest / NSEC_PER_USEC);
		spin_unlock_irq(&port->lock);
	}

	if (storm->raging ? news->ended_ns || !news->open_ns :
			    news->ended_ns >= threshold) {
		note_length(port, storm, news, news->ended_ns);
		storm->raging = false;
		report(port, ROCETEL_EVENT_PAUSE_STORM_END, news,
		       news->ended_ns);
	}
	if (storm->raging || news->open_ns >= threshold)
		note_length(port, storm, news, news->open_ns);
	if (news->open_ns >= threshold / 2)
		rocetel_port_urge(port, ROCETEL_URGENCY_STORM);
}

/* The NIC counts a pause when it ends, so one more may be under way. */
static void infer_from_ends(struct rocetel_nic_pause *pause,
			    const struct reading *r,
			    struct rocetel_pause_news *news)
{
	u64 mean = r->paused / r->transitions;
	u64 least = r->paused / (r->transitions + 1);
	u64 threshold = rocetel_param_ns(STORM_MS);

	if (pause->open_ns && (pause->storm.raging || r->transitions == 1)) {
		news->ended_ns = pause->open_ns + mean;
	} else if (least >= threshold) {
		/* A storm for sure. The next reading shows if it goes on. */
		news->open_ns = mean;
	} else {
		news->longest_ns = least;
		pause->if_ended_ns = mean;
	}
}

/* The NIC counts a pause when it starts, so one may be left from before. */
static void infer_from_starts(struct rocetel_nic_pause *pause,
			      const struct reading *r,
			      struct rocetel_pause_news *news)
{
	u64 mean = r->paused / (r->transitions + !!pause->open_ns);

	if (pause->open_ns)
		news->ended_ns = pause->open_ns +
				 (pause->storm.raging ? 0 : mean);
	news->open_ns = mean;
}

/* With time alone, only readings that are short or full tell anything. */
static void infer_from_time(struct rocetel_nic_pause *pause,
			    const struct reading *r,
			    struct rocetel_pause_news *news)
{
	bool fine = r->span <= rocetel_param_ns(STORM_MS) / 4;

	if (pause->open_ns)
		news->ended_ns = pause->open_ns +
				 (fine || pause->storm.raging ? r->paused : 0);
	if (pause->storm.raging)
		return;
	if (fine)
		news->open_ns = r->paused;
	else
		pause->lead_ns = r->paused;
}

/* A long reading that was partly paused proves no storm. But if one follows
 * without a break, that was its beginning.
 */
static u64 extend(struct rocetel_nic_pause *pause, u64 paused, u64 lead)
{
	u64 open = pause->open_ns + paused;

	if (open >= rocetel_param_ns(STORM_MS))
		return open + lead;
	pause->lead_ns = lead;
	return open;
}

static void infer(struct rocetel_nic_pause *pause, const struct reading *r,
		  bool counts_starts, struct rocetel_pause_news *news)
{
	/* The bar is lower to stay in a storm, so that it is one event. */
	u64 full = r->span / 10 * (pause->storm.raging ? 5 : 9);
	u64 if_ended = pause->if_ended_ns, lead = pause->lead_ns;

	news->ended_ns = 0;
	news->open_ns = 0;
	news->longest_ns = 0;
	pause->if_ended_ns = 0;
	pause->lead_ns = 0;

	if (!r->paused)
		news->ended_ns = max(pause->open_ns, if_ended);
	else if (r->paused >= full || (r->has_transitions && !r->transitions))
		news->open_ns = extend(pause, r->paused, lead);
	else if (!r->has_transitions)
		infer_from_time(pause, r, news);
	else if (counts_starts)
		infer_from_starts(pause, r, news);
	else
		infer_from_ends(pause, r, news);

	pause->open_ns = news->open_ns;
	news->longest_ns = max3(news->longest_ns, news->ended_ns,
				news->open_ns);
}

static bool take_reading(struct rocetel_port *port,
			 const struct rocetel_counters *delta,
			 struct reading *r, struct rocetel_pause_news *news)
{
	unsigned int transitions = CTR(RX_PAUSE_TRANSITIONS) + news->dir;
	u32 speed = READ_ONCE(port->config.speed_mbps);
	unsigned int dir = news->dir;
	u64 xoffs;

	r->span = news->resolution_ns;
	r->has_transitions = false;
	r->transitions = 0;
	if (rocetel_knows(delta, CTR(RX_PAUSE_US) + dir)) {
		news->rule = ROCETEL_STORM_RULE_PAUSE_TIME;
		r->paused = delta->value[CTR(RX_PAUSE_US) + dir] *
			    NSEC_PER_USEC;
		r->has_transitions = rocetel_knows(delta, transitions);
		r->transitions = min_t(u64, U32_MAX,
				       rocetel_or_zero(delta, transitions));
		return true;
	}

	news->rule = ROCETEL_STORM_RULE_XOFF_RATE;
	xoffs = min_t(u64, rocetel_or_zero(delta, CTR(RX_XOFF_FRAMES) + dir),
		      1 << 28);
	r->paused = speed ? min(xoffs * XOFF_BITS * 1000 / speed, r->span) : 0;
	return rocetel_knows(delta, CTR(RX_XOFF_FRAMES) + dir);
}

/* The watchdog fires on pauses that this host sends, and names no priority. */
static void check_watchdog(struct rocetel_port *port,
			   struct rocetel_nic_storms *storms,
			   const struct rocetel_counters *delta, u64 span_ns)
{
	const struct rocetel_pause_news news = {
		.source = ROCETEL_SOURCE_HW,
		.rule = ROCETEL_STORM_RULE_WATCHDOG,
		.dir = ROCETEL_DIRECTION_TX,
		.prio = ROCETEL_NO_PRIO,
		.resolution_ns = span_ns,
	};
	u64 now = ktime_get_ns();

	if (rocetel_or_zero(delta, CTR(PAUSE_STORM_WARNINGS)) ||
	    rocetel_or_zero(delta, CTR(PAUSE_STORM_ERRORS))) {
		storms->watchdog_at = now;
		rocetel_keep_around(port, span_ns, rocetel_param_ns(STORM_MS),
				    true);
		if (storms->watchdog_reported ||
		    now - storms->last_sent_storm_at < WATCHDOG_QUIET_NS)
			return;
		storms->watchdog_reported = true;
		report(port, ROCETEL_EVENT_PAUSE_STORM, &news, 0);
	} else if (storms->watchdog_reported &&
		   now - storms->watchdog_at >= WATCHDOG_QUIET_NS) {
		storms->watchdog_reported = false;
		report(port, ROCETEL_EVENT_PAUSE_STORM_END, &news, 0);
	}
}

static struct rocetel_nic_pause *pause_of(struct rocetel_nic_storms *storms,
					  const struct rocetel_pause_news *news)
{
	return &storms->pauses[news->prio][news->dir];
}

static void take_pauses(struct rocetel_port *port,
			struct rocetel_nic_storms *storms,
			const struct reading *r, bool counts_starts,
			struct rocetel_pause_news *news)
{
	struct rocetel_nic_pause *pause = pause_of(storms, news);

	if (!r->paused && !pause->open_ns && !pause->if_ended_ns &&
	    !pause->lead_ns)
		return;

	infer(pause, r, counts_starts, news);
	if (news->dir == ROCETEL_DIRECTION_TX) {
		if (news->longest_ns >= rocetel_param_ns(STORM_MS))
			storms->last_sent_storm_at = ktime_get_ns();
		/* The watchdog has already told of this one. */
		if (storms->watchdog_reported && !pause->storm.raging)
			return;
	}
	update_storm(port, &pause->storm, news);
}

static void check_pauses(struct rocetel_port *port,
			 struct rocetel_nic_storms *storms,
			 const struct rocetel_counters *delta,
			 bool counts_starts, struct rocetel_pause_news *news)
{
	struct rocetel_nic_pause *pause = pause_of(storms, news);
	u64 over_after = max_t(u64, storms->step_ns, USUAL_STEP_NS) * 3 / 2;
	static const struct reading nothing;
	u64 still = pause->still_ns;
	struct reading r;

	/* Counters vanish with PFC, and that ends a storm. */
	if (!take_reading(port, delta, &r, news)) {
		news->rule = pause->rule;
		take_pauses(port, storms, &nothing, false, news);
		return;
	}
	pause->rule = news->rule;

	if (!r.paused && !r.transitions) {
		pause->still_ns += r.span;
		if (pause->still_ns >= over_after)
			take_pauses(port, storms, &nothing, false, news);
		return;
	}

	pause->still_ns = 0;
	if (r.paused > r.span + r.span / 8 + NSEC_PER_MSEC) {
		/* More than has passed, so it is of the still readings too. */
		r.paused = min(r.paused, 2 * (still + r.span) + NSEC_PER_MSEC);
		r.span = max(r.span, still);
		if (still)
			storms->step_ns = clamp_t(u64, r.paused,
						  storms->step_ns,
						  LARGEST_STEP_NS);
	} else if (still) {
		take_pauses(port, storms, &nothing, false, news);
	}
	if (news->rule == ROCETEL_STORM_RULE_PAUSE_TIME)
		rocetel_peak_ratio(port, false, news->prio, news->dir, r.paused,
				   r.span);
	take_pauses(port, storms, &r, counts_starts, news);
}

void rocetel_nic_storms(struct rocetel_port *port,
			const struct rocetel_reading *reading)
{
	bool counts_starts = reading->pauses == ROCETEL_COUNTS_PAUSE_STARTS;
	struct rocetel_nic_storms *storms = &port->watch->nic;
	struct rocetel_pause_news news = {
		.source = ROCETEL_SOURCE_HW,
		.prio = reading->prio,
		.resolution_ns = reading->span_ns,
	};

	storms->last_span_ns = reading->span_ns;
	if (news.prio == ROCETEL_NO_PRIO)
		check_watchdog(port, storms, reading->delta, reading->span_ns);
	else
		for (; news.dir < ROCETEL_DIRECTIONS; news.dir++)
			check_pauses(port, storms, reading->delta,
				     counts_starts, &news);
}

/* For a NIC that has gone, or will not be read again. */
void rocetel_nic_storms_end(struct rocetel_port *port)
{
	static const struct rocetel_counters nothing;
	struct rocetel_reading reading = {
		.delta = &nothing,
		.span_ns = port->watch->nic.last_span_ns,
	};

	port->watch->nic.watchdog_at = ktime_get_ns() - WATCHDOG_QUIET_NS;
	for (; reading.prio <= ROCETEL_NO_PRIO; reading.prio++)
		rocetel_nic_storms(port, &reading);
}

void rocetel_tapped_storms(struct rocetel_port *port,
			   const struct rocetel_pause_news *news)
{
	update_storm(port, &port->watch->tapped[news->prio][news->dir], news);
}
