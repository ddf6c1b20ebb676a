// SPDX-License-Identifier: GPL-2.0
#include "model/rate.h"

const unsigned int counter_nests[] = {
	A(HW), A(DERIVED), A(WIRE), A(UNATTRIBUTED), A(EXPOSURE), 0
};

unsigned int row_clock(const struct row *row, unsigned int nest,
		       unsigned int counter)
{
	const struct nlattr *source;

	if (nest == A(HW)) {
		for_each_attr(attr, attrs_in(row_attr(row, A(READ)))) {
			if (attr_id(attr) == A(READ_RDMA_COUNTERS) &&
			    attr_uint(attr) == counter)
				return A(READ_RDMA_US);
		}
		return counter < COUNTERS &&
		       counters[counter].traits & TRAIT(SLOW) ?
		       A(READ_SLOW_US) : A(READ_HW_US);
	}
	if (nest == A(EXPOSURE)) {
		source = attr_find(row_attr(row, nest), A(EXPOSURE_SOURCE));
		if (source && attr_uint(source) == ROCETEL_SOURCE_WIRE)
			return A(READ_WIRE_US);
		if (counters[counter].class == ROCETEL_COUNTER_CLASS_PAUSE)
			return A(READ_PAUSES_US);
	}
	return nest == A(WIRE) ? A(READ_WIRE_US) : A(READ_DERIVED_US);
}

/* A rate holds until the next reading, but not if that fails to come. A
 * failing poller backs off, so its interval is believed only so far.
 */
static bool is_overdue(const struct row *row, double read_at, double span)
{
	double interval = row_uint(row->port ?: row, A(INTERVAL_MS)) / 1e3;

	interval = fmin(interval, 8 * span);
	return row->when - read_at > 2 * fmax(span, interval) + 1;
}

/* The reading before the row's, and the seconds between them; or NULL. */
static const struct row *reading_before(const struct row *row,
					unsigned int clock, double *seconds)
{
	const struct row *before = row->before;
	uint64_t now, then = 0;

	row_value(row, A(READ), clock, &now);
	while (before && row_value(before, A(READ), clock, &then) &&
	       then == now)
		before = before->before;
	*seconds = (now - then) / 1e6;
	if (!then || then >= now ||
	    (before != row->before && is_overdue(row, now / 1e6, *seconds)))
		return NULL;
	return before;
}

bool row_reread(const struct row *row, const struct row *since)
{
	uint64_t then;
	double seconds;

	for_each_attr(time, attrs_in(row_attr(row, A(READ)))) {
		if (attr_id(time) >= A(READ_SLOW_US))
			continue;
		if (since ? row_value(since, A(READ), attr_id(time), &then) &&
		    then == attr_uint(time) :
		    !reading_before(row, attr_id(time), &seconds))
			return false;
	}
	return true;
}

/* On Soft-RoCE the tap knows more of the transport than the driver does, but a
 * MAC keeps pauses from it. A NIC's own traffic passes no tap, whose zeros
 * therefore say nothing there.
 */
unsigned int row_source(const struct row *row, unsigned int counter)
{
	const struct row *port = row->port ?: row;
	bool soft = row_uint(port, A(SOFT)), wire;
	uint64_t value;

	wire = row_value(row, A(WIRE), counter, &value);
	if (wire && soft && counters[counter].traits & TRAIT(TAPPED))
		return A(WIRE);
	if (row_value(row, A(HW), counter, &value))
		return A(HW);
	if (row_value(row, A(DERIVED), counter, &value))
		return A(DERIVED);
	if (wire && !soft && row_has(port, A(SOFT))) {
		row_value(port, A(WIRE), C(RX_PACKETS), &value);
		wire = value;
	}
	return wire ? A(WIRE) : 0;
}

struct rise row_rise(const struct row *row, unsigned int nest,
		     unsigned int counter)
{
	const struct row *before;
	uint64_t new, old;
	double seconds;

	nest = nest ?: row_source(row, counter);
	if (!nest || !row_value(row, nest, counter, &new))
		return (struct rise){};
	if (nest == A(COUNTERS))
		return (struct rise){
			new, (row_uint(row, A(SPAN_US)) ?: 1) / 1e6, nest
		};
	if (nest == A(PEAKS))
		return (struct rise){ new, 1, nest };
	before = reading_before(row, row_clock(row, nest, counter), &seconds);
	if (!before || !row_value(before, nest, counter, &old) || old > new)
		return (struct rise){};
	return (struct rise){ new - old, seconds, nest };
}

bool rise_rate(struct rise rise, double *rate)
{
	*rate = rise.seconds ? rise.count / rise.seconds : 0;
	return rise.seconds;
}

bool row_rate(const struct row *row, unsigned int nest, unsigned int counter,
	      double *rate)
{
	return rise_rate(row_rise(row, nest, counter), rate);
}
