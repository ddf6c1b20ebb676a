// SPDX-License-Identifier: GPL-2.0
/* Peaks, samples and events. */
#include "model/closed.h"
#include "output/rows.h"
#include "watch/event.h"
#include "watch/watch.h"

void rocetel_put_peaks(struct rocetel_message *msg, struct rocetel_port *port,
		       unsigned int prio, const struct rocetel_counters *wire)
{
	bool tapped = !rocetel_knows_either(&port->hw[prio], CTR(RX_PAUSE_US));
	const struct rocetel_counters *counters = &port->hw[prio];
	const struct rocetel_pause_peaks *peaks;
	struct nlattr *nest;
	int dir;

	lockdep_assert_held(&port->lock);
	if (tapped)
		counters = wire;
	if (!rocetel_knows_either(counters, CTR(RX_PAUSE_US)))
		return;

	peaks = &port->watch->peaks[tapped][prio];
	nest = nest_start(msg, A(PEAK));
	put_u32(msg, A(PEAK_SOURCE),
		tapped ? ROCETEL_SOURCE_WIRE : ROCETEL_SOURCE_HW);
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
		if (!rocetel_knows(counters, CTR(RX_PAUSE_US) + dir))
			continue;
		put_uint(msg, A(PEAK_RX_PAUSE_PPM) + dir,
			 rocetel_peak_read(&peaks->ppm[dir]));
		put_uint(msg, A(PEAK_RX_LONGEST_PAUSE_US) + dir,
			 rocetel_peak_read(&peaks->longest_us[dir]));
	}
	rocetel_nest_end(msg, nest);
}

static void put_sample(struct rocetel_message *msg, struct rocetel_port *port,
		       const struct rocetel_sample *sample)
{
	struct rocetel_keys keys;

	rocetel_port_keys(port, &keys);
	rocetel_put_keys(msg, &keys, false);
	rocetel_put_time(msg, A(TIME), sample->time);
	put_u32(msg, A(SPAN_US), sample->span_us);
	put_u32(msg, A(SOURCE), sample->source);
	put_prio(msg, sample->prio);
	rocetel_put_packed(msg, A(COUNTERS), rocetel_recorded_ids,
			   sample->value);
}

bool rocetel_next_sample(struct rocetel_query *query,
			 struct rocetel_cursor *cursor,
			 struct rocetel_message *msg)
{
	struct rocetel_sample sample;
	struct rocetel_port *port;
	bool kept;

	for (; query->skips_left && (port = rocetel_port_at(query, cursor));
	     query->skips_left--) {
		if (!rocetel_recorder_next(port, &cursor->part, &sample,
					   &kept)) {
			rocetel_cursor_leave(cursor);
			continue;
		}
		cursor->part++;
		if ((query->prio != ROCETEL_NO_PRIO &&
		     query->prio != sample.prio) ||
		    (query->confined_to &&
		     sample.read_at < READ_ONCE(port->tenant_since)))
			continue;
		put_sample(msg, port, &sample);
		put_uint(msg, A(SEQ), cursor->part - 1);
		put_flag(msg, A(STORM), kept);
		return true;
	}
	return false;
}

void rocetel_put_event(struct rocetel_message *msg,
		       const struct rocetel_notice *notice)
{
	put_u32(msg, A(EVENT), notice->type);
	rocetel_put_time(msg, A(TIME), notice->time);
	put_flag(msg, A(ESTIMATED), notice->estimated);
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
	rocetel_put_counters(msg, A(COUNTERS), &notice->counters);
	if (notice->has_config)
		rocetel_put_config(msg, &notice->config);
}
