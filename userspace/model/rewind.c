// SPDX-License-Identifier: GPL-2.0
/* Take the recorder's samples off the present counters. That gives the reading
 * that a watch would have begun with, so all that follows is the same code.
 */
#include "model/snapshot.h"

#define AGE_ERROR	0.25	/* seconds */
#define READER(name)	ROCETEL_READER_##name

struct past {
	const struct row *port;
	struct rows samples;	/* borrowed */
	/* By poller, in seconds since the epoch; an end of 0 is no window. */
	struct window {
		double start, end;
	} window[READER(TAP) + 1];
};

static enum rocetel_reader clock_reader(unsigned int clock)
{
	if (clock == A(READ_WIRE_US))
		return READER(TAP);
	return clock == A(READ_HW_US) || clock == A(READ_SLOW_US) ?
	       READER(NETDEV) : READER(RDMA);
}

/* Stored samples may name no reader. The RDMA poller's are then the derived
 * ones, and those of the whole port that have none of the netdev's counters.
 */
static enum rocetel_reader sample_reader(const struct row *port,
					 const struct row *sample)
{
	if (row_has(sample, A(READER)))
		return fmin(row_uint(sample, A(READER)), READER(TAP));
	if (row_uint(sample, A(SOURCE)) == ROCETEL_SOURCE_WIRE)
		return READER(TAP);
	if (row_uint(sample, A(SOURCE)) == ROCETEL_SOURCE_DERIVED)
		return READER(RDMA);
	for_each_attr(counter, attrs_in(row_attr(sample, A(COUNTERS)))) {
		if (row_has(sample, A(PRIO)) ||
		    row_clock(port, A(HW), attr_id(counter)) != A(READ_RDMA_US))
			return READER(NETDEV);
	}
	return READER(RDMA);
}

uint64_t sample_rise(const struct row *sample, const struct row *row,
		     unsigned int nest, unsigned int counter)
{
	uint64_t rise;

	if ((row != row->port && !row_same(row, sample, A(PRIO))) ||
	    !row_value(sample, A(COUNTERS), counter, &rise) || !rise ||
	    sample_reader(row->port, sample) !=
	    clock_reader(row_clock(row, nest, counter)))
		return 0;
	return rise;
}

static bool is_within(const struct window *window, const struct row *sample)
{
	double middle = sample_start(sample) / 2e9 + sample_end(sample) / 2e9;

	return middle > window->start && middle < window->end;
}

/* Each poller's window ends at its last reading, and begins with the sample
 * that was being taken at the time asked for.
 */
static void open_window(struct past *past, const struct row *poller,
			double now, double since, bool recent)
{
	double interval = row_uint(poller, A(INTERVAL_MS)) / 1e3;
	double age = row_uint(poller, A(AGE_MS)) / 1e3;
	uint64_t state = row_uint(poller, A(POLL_STATE));
	uint64_t reader = row_uint(poller, A(READER));
	struct window window = { since, now - age };
	uint64_t read, credited;

	/* A reading is recorded once the priority behind it is known. */
	if (reader == READER(RDMA) &&
	    row_value(past->port, A(READ), A(READ_RDMA_US), &read) &&
	    row_value(past->port, A(READ), A(READ_DERIVED_US), &credited) &&
	    credited < read)
		window.end -= (read - credited) / 1e6;
	/* A slow driver's last reading stands for now, until one fails. */
	if (window.end > since ||
	    (recent && age < 2 * interval + 1 &&
	     (state == ROCETEL_POLL_STATE_OK ||
	      state == ROCETEL_POLL_STATE_STRETCHED)))
		window.start = fmin(since, window.end - AGE_ERROR);
	if (reader > READER(TAP) || row_uint(poller, A(READS)) < 2 ||
	    window.end <= window.start ||
	    !row_same(poller, past->port, A(LINK)))
		return;
	past->window[reader] = window;
	for_each_row(sample, &past->samples) {
		if (sample_end(sample) / 1e9 > window.start &&
		    sample_start(sample) / 1e9 < window.start &&
		    sample_reader(past->port, sample) == reader)
			past->window[reader].start =
				fmin(past->window[reader].start,
				     sample_start(sample) / 1e9);
	}
}

/* Nothing is recorded while nothing rises, so without a sample to show which
 * counters are kept, the spec says.
 */
static void sum_samples(const struct past *past, const struct row *row,
			unsigned int nest, struct values *sum)
{
	bool sampled[READER(TAP) + 1] = {}, unattributed = false;
	enum rocetel_reader reader, readers[COUNTERS];
	unsigned int id;

	for (id = 1; id < COUNTERS; id++)
		readers[id] = clock_reader(row_clock(row, nest, id));
	for_each_row(sample, &past->samples) {
		reader = sample_reader(past->port, sample);
		if (!is_within(&past->window[reader], sample))
			continue;
		unattributed |= reader == READER(RDMA) &&
				!row_has(sample, A(PRIO));
		if (row != past->port && !row_same(row, sample, A(PRIO)))
			continue;
		sampled[reader] |= row != past->port || reader == READER(RDMA);
		for_each_attr(rise, attrs_in(row_attr(sample, A(COUNTERS)))) {
			id = attr_id(rise);
			if (!id || id >= COUNTERS || readers[id] != reader)
				continue;
			sum->has[id] = true;
			sum->v[id] += attr_uint(rise);
		}
	}
	for (id = 1; id < COUNTERS; id++) {
		sum->has[id] |= !sampled[readers[id]] &&
				counters[id].traits & TRAIT(RECORDED);
		/* What tracked QPs add to a priority is not recorded. */
		sum->has[id] &= !(unattributed && nest == A(DERIVED));
	}
}

static void rewind_row(const struct past *past, struct row *row)
{
	static const unsigned int nests[] = { A(HW), A(DERIVED), A(WIRE) };
	struct nlmsghdr *before = row_begin();
	const struct window *window;
	struct values now, sum;
	struct nlattr *open;
	uint64_t time;

	for_each(nest, nests, ARRAY_SIZE(nests)) {
		if (!row_values(row, nest, &now))
			continue;
		sum = (struct values){};
		sum_samples(past, row, nest, &sum);
		open = mnl_attr_nest_start(before, nest);
		for (unsigned int id = 1; id < COUNTERS; id++) {
			if (now.has[id] && sum.has[id])
				mnl_attr_put_u64(before, id,
						 now.v[id] > sum.v[id] ?
						 now.v[id] - sum.v[id] : 0);
		}
		mnl_attr_nest_end(before, open);
	}
	open = mnl_attr_nest_start(before, A(READ));
	for (unsigned int id = 1; id < A(READ_RDMA_COUNTERS); id++) {
		window = &past->window[clock_reader(id)];
		if (window->end && row_value(row, A(READ), id, &time))
			mnl_attr_put_u64(before, id, fmin(fmax(1, time - 1e6 *
					 (window->end - window->start)), 1e18));
	}
	mnl_attr_nest_end(before, open);
	row_free(row->before);
	row->before = row_end(before);
}

static void rewind_port(struct snapshot *shot, struct row *port, bool recent)
{
	struct past past = { .port = port };
	double since = snapshot_whole_since(shot, port) / 1e9;

	for_each_row(row, &shot->rows[SAMPLES]) {
		if (row->port == port)
			rows_push(&past.samples, row);
	}
	for_each_row(row, &shot->rows[POLLERS]) {
		if (row->port == port)
			open_window(&past, row, shot->time / 1e9, since,
				    recent);
	}
	rewind_row(&past, port);
	for_each_row(row, &shot->rows[PRIORITIES]) {
		if (row->port == port)
			rewind_row(&past, row);
	}
	free(past.samples.row);
}

void snapshot_rewind(struct snapshot *shot, double seconds)
{
	shot->recorded = true;
	/* A file that was taken for a span has no older samples. */
	shot->since = fmax(shot->time - 1e9 * (seconds ?: RECENT_SECONDS),
			   shot->since ?: 1);
	for_each_row(row, &shot->rows[STATUS]) {
		uint64_t loaded = row_uint(row, A(EPOCH));

		if (loaded > shot->since && loaded < shot->time)
			shot->since = loaded;
	}
	for_each_row(row, &shot->rows[PORTS])
		rewind_port(shot, row, !seconds);
}
