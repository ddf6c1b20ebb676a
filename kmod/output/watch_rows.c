// SPDX-License-Identifier: GPL-2.0
/* Peaks, samples and events. */
#include "model/closed.h"
#include "output/rows.h"
#include "watch/event.h"
#include "watch/watch.h"

static void put_peaks(struct rocetel_message *msg,
		      const struct rocetel_pause_record *record,
		      const struct rocetel_counters *counters,
		      enum rocetel_source source)
{
	struct nlattr *nest = nest_start(msg, A(PEAK));
	int dir;

	put_u32(msg, A(PEAK_SOURCE), source);
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
		if (!rocetel_knows(counters, CTR(RX_PAUSE_US) + dir))
			continue;
		put_uint(msg, A(PEAK_RX_PAUSE_PPM) + dir,
			 rocetel_peak_read(&record->ppm[dir]));
		put_uint(msg, A(PEAK_RX_LONGEST_PAUSE_US) + dir,
			 rocetel_peak_read(&record->longest_us[dir]));
	}
	rocetel_nest_end(msg, nest);
}

/* @basis is the received half of the counters that storms are judged by. */
static void put_storms(struct rocetel_message *msg,
		       const struct rocetel_pause_record *record,
		       const struct rocetel_counters *counters,
		       enum rocetel_source source, unsigned int basis)
{
	struct nlattr *nest = nest_start(msg, A(STORMS));
	int dir;

	put_u32(msg, A(STORMS_SOURCE), source);
	put_flag(msg, A(STORMS_ESTIMATED), basis != CTR(RX_PAUSE_US));
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
		if (!rocetel_knows(counters, basis + dir))
			continue;
		put_uint(msg, A(STORMS_RX) + dir, record->storms[dir]);
		put_uint(msg, A(STORMS_RX_MS) + dir,
			 record->storm_ns[dir] / NSEC_PER_MSEC);
	}
	rocetel_nest_end(msg, nest);
}

void rocetel_put_pauses(struct rocetel_message *msg, struct rocetel_port *port,
			unsigned int prio, const struct rocetel_counters *wire)
{
	const struct rocetel_counters *hw = &port->hw[prio];
	bool tapped = !rocetel_knows_either(hw, CTR(RX_PAUSE_US)) &&
		      rocetel_knows_either(wire, CTR(RX_PAUSE_US));
	const struct rocetel_counters *counters = tapped ? wire : hw;
	const struct rocetel_pause_record *record;
	enum rocetel_source source;

	lockdep_assert_held(&port->lock);
	record = &port->watch->pauses[tapped][prio];
	source = tapped ? ROCETEL_SOURCE_WIRE : ROCETEL_SOURCE_HW;
	if (rocetel_knows_either(counters, CTR(RX_PAUSE_US))) {
		put_peaks(msg, record, counters, source);
		put_storms(msg, record, counters, source, CTR(RX_PAUSE_US));
	} else if (rocetel_knows_either(hw, CTR(RX_XOFF_FRAMES)) &&
		   port->highest_mbps) {
		put_storms(msg, record, hw, source, CTR(RX_XOFF_FRAMES));
	}
}

/* A container is not shown what the port went through before it came. */
u64 rocetel_recorded_since(const struct rocetel_query *query,
			   const struct rocetel_port *port)
{
	return max(READ_ONCE(port->watch->recorder.whole_since),
		   query->confined_to ? READ_ONCE(port->tenant_since) : 0);
}

static void put_rises(struct rocetel_message *msg, int type,
		      const struct rocetel_sample *sample)
{
	const struct rocetel_rise *rise = sample->rises;
	struct nlattr *nest = nest_start(msg, type);
	unsigned int id;
	u64 value;

	for_each_set_bit(id, sample->known, ROCETEL_NR_COUNTERS) {
		value = 0;
		if (test_bit(id, sample->rose)) {
			value = type == A(PEAKS) ? rise->peak : rise->total;
			rise++;
		}
		put_uint(msg, id, value);
	}
	rocetel_nest_end(msg, nest);
}

static void put_sample(struct rocetel_message *msg, struct rocetel_port *port,
		       const struct rocetel_sample *sample)
{
	struct rocetel_keys keys;

	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, false);
	put_uint(msg, A(SEQ), sample->seq);
	rocetel_put_time(msg, A(TIME), sample->read_at);
	put_uint(msg, A(SPAN_US), sample->span_ns / NSEC_PER_USEC);
	put_u32(msg, A(SOURCE), sample->source);
	put_u32(msg, A(READER), sample->reader);
	put_prio(msg, sample->prio);
	put_flag(msg, A(STORM), rocetel_in_storm(port, sample->read_at));
	put_rises(msg, A(COUNTERS), sample);
	if (sample->merged)
		put_rises(msg, A(PEAKS), sample);
}

static bool next_of_port(const struct rocetel_query *query, u64 *seq,
			 struct rocetel_port *port, struct rocetel_message *msg)
{
	struct rocetel_recorder *recorder = &port->watch->recorder;
	u64 tenant = query->confined_to ? READ_ONCE(port->tenant_since) : 0;
	const struct rocetel_sample *sample;

	mutex_lock(&recorder->lock);
	do {
		sample = rocetel_recorder_find(recorder, query, *seq,
					       max(query->since, tenant),
					       query->prio);
		if (sample)
			*seq = sample->seq + 1;
	} while (sample && sample->merged &&
		 sample->read_at - sample->span_ns < tenant);
	if (sample)
		put_sample(msg, port, sample);
	mutex_unlock(&recorder->lock);
	return sample;
}

bool rocetel_next_sample(struct rocetel_query *query,
			 struct rocetel_cursor *cursor,
			 struct rocetel_message *msg)
{
	struct rocetel_port *port;
	bool held, found;

	for (;; rocetel_cursor_leave(cursor)) {
		rcu_read_lock();
		port = rocetel_port_at(query, cursor);
		held = port && refcount_inc_not_zero(&port->refs);
		rcu_read_unlock();
		if (!port)
			return false;
		if (!held)
			continue;
		found = next_of_port(query, &cursor->part, port, msg);
		rocetel_port_put(port);
		if (found)
			return true;
	}
}

void rocetel_put_event(struct rocetel_message *msg,
		       const struct rocetel_notice *notice)
{
	put_u32(msg, A(EVENT), notice->type);
	rocetel_put_time(msg, A(TIME), notice->time);
	put_flag(msg, A(ESTIMATED), notice->estimated);
	if (notice->error)
		put_u32(msg, A(ERRNO), notice->error);
	if (notice->qp) {
		rocetel_put_qp(msg, &notice->qp->view);
		return;
	}

	rocetel_put_keys(msg, &notice->keys, false);
	put_prio(msg, notice->prio);
	if (notice->source)
		put_u32(msg, A(SOURCE), notice->source);
	if (notice->rule) {
		put_u32(msg, A(RULE), notice->rule);
		put_u32(msg, A(DIRECTION), notice->dir);
	}
	if (notice->length_ns)
		put_uint(msg, A(LENGTH_MS),
			 DIV_ROUND_CLOSEST(notice->length_ns, NSEC_PER_MSEC));
	if (notice->resolution_ns)
		put_uint(msg, A(RESOLUTION_MS),
			 max_t(u64, 1, DIV_ROUND_CLOSEST(notice->resolution_ns,
							 NSEC_PER_MSEC)));
	if (notice->qps >= 0)
		put_uint(msg, A(QPS), notice->qps);
	if (notice->count)
		put_uint(msg, A(COUNT), notice->count);
	if (notice->span_ns)
		put_uint(msg, A(SPAN_US), notice->span_ns / NSEC_PER_USEC);
	if (notice->failure)
		put_u32(msg, A(FAILURE), notice->failure);
	if (rocetel_event_has_counters(notice->type))
		rocetel_put_counters(msg, A(COUNTERS),
				     &notice->detail->counters);
	if (rocetel_event_has_config(notice->type))
		rocetel_put_config(msg, &notice->detail->config);
}

bool rocetel_next_event(struct rocetel_query *query,
			struct rocetel_cursor *cursor,
			struct rocetel_message *msg)
{
	struct rocetel_notice *notice;
	bool found;

	for (; query->skips_left && (notice = rocetel_event_get(cursor->id));
	     query->skips_left--) {
		cursor->id = notice->entry.id + 1;
		found = notice->time >= query->since &&
			(!notice->qp || query->privileged) &&
			rocetel_query_had_port(query, &notice->keys);
		if (found)
			rocetel_put_event(msg, notice);
		rocetel_event_put(notice);
		if (found)
			return true;
	}
	return false;
}
