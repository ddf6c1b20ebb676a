// SPDX-License-Identifier: GPL-2.0
/* The worst few seconds of a long record. */
#include "analysis/doctor/ports.h"

#define SPELL	(WATCH_SECONDS * 1e9)
/* The start of a sample may be a little before the end of the last. */
#define SLACK	1000000

static uint64_t added_by(const struct row *sample, const struct tally *tally,
			 unsigned int counter)
{
	return !rise(tally, counter) ? 0 :
	       sample_rise(sample, tally->row, tally->rise[counter].nest,
			   counter);
}

/* Slide along the samples. One that was merged may be longer than a watch. */
static bool find_times(struct spell *spell, const struct port *port,
		       unsigned int counter)
{
	struct row **first = port->samples.row;
	double length, sum = 0, fastest = 0;

	for_each_row(last, &port->samples) {
		uint64_t added = added_by(last, &port->all, counter);

		if (!added)
			continue;
		sum += added;
		while (*first != last &&
		       sample_start(*first) + SPELL < sample_end(last))
			sum -= added_by(*first++, &port->all, counter);
		length = fmax(SPELL, sample_end(last) - sample_start(last));
		if (sum / length <= fastest)
			continue;
		fastest = sum / length;
		spell->until = sample_end(last);
		spell->from = fmax(spell->until - length, 1);
	}
	return fastest;
}

static struct rows samples_in(const struct spell *spell,
			      const struct port *port)
{
	struct rows within = {};

	for_each_row(sample, &port->samples) {
		if (sample_end(sample) > spell->from + SLACK &&
		    sample_start(sample) + SLACK < spell->until)
			rows_push(&within, sample);
	}
	return within;
}

/* A sample that reaches beyond the spell counts whole, and so does its time. */
static struct rise rise_in(const struct spell *spell, const struct rows *within,
			   const struct tally *tally, unsigned int counter)
{
	double from = spell->from, until = spell->until;
	uint64_t added, count = 0;

	for_each_row(sample, within) {
		added = added_by(sample, tally, counter);
		if (!added)
			continue;
		count += added;
		from = fmin(from, sample_start(sample));
		until = fmax(until, sample_end(sample));
	}
	return (struct rise){
		count, (until - from) / 1e9, tally->rise[counter].nest
	};
}

/* As in ports.c, a bond may have its traffic from its members. */
static void add_member(struct spell *spell, const struct port *member)
{
	struct rows within = samples_in(spell, member);

	for (unsigned int id = C(RX_PACKETS); id <= C(TX_BYTES); id++) {
		if (!row_rise(spell->port.row, BEST_SOURCE, id).nest)
			spell->port.all.rise[id].count +=
				rise_in(spell, &within, &member->all, id).count;
	}
	free(within.row);
}

bool find_spell(struct spell *spell, const struct port *ports,
		const struct port *port, unsigned int counter)
{
	struct tally *all = &spell->port.all;
	struct rows within;

	if (!rise(&port->all, counter) || !find_times(spell, port, counter))
		return false;
	spell->port = *port;
	if (port->rdma == port)
		spell->port.rdma = &spell->port;
	within = samples_in(spell, port);
	for (unsigned int id = 1; id < COUNTERS; id++) {
		all->rise[id] = rise_in(spell, &within, all, id);
		for_each_ptr(prio, spell->port.prio, PRIOS)
			prio->rise[id] = rise_in(spell, &within, prio, id);
	}
	free(within.row);
	for (const struct port *other = ports; other->row; other++) {
		if (other != port && other->rdma == port)
			add_member(spell, other);
	}
	return true;
}
