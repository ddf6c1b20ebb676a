/* SPDX-License-Identifier: GPL-2.0 */
/* What happened on each port during a snapshot's span. */
#ifndef ROCETEL_PORTS_H
#define ROCETEL_PORTS_H

#include "model/snapshot.h"

/* How long doctor watches, unless it is told. */
#define WATCH_SECONDS 5

/* The rises of a port or a priority, each from its best source. */
struct tally {
	const struct row *row;
	struct rise rise[COUNTERS];
};

struct port {
	const struct row *row;
	struct tally all, prio[PRIOS];
	/* The port that has the RDMA counters and QPs: this one, another of
	 * its bond, or NULL.
	 */
	const struct port *rdma;
	bool has_members;
	bool stale;		/* a driver was not read meanwhile */
	bool has_rises;		/* some counter can be judged */
	struct rows samples;	/* borrowed: those of a recorded span */
	const struct row **qps;	/* those that can carry data */
	size_t qp_count, connected;
	/* It has QPs, RoCE traffic, an address or a bond. A spare has none of
	 * them, on a host where another port has.
	 */
	bool used, spare;
};

/* One for each of the snapshot's ports, and then one with no row. */
struct port *ports_of(const struct snapshot *shot);
void ports_free(struct port *ports);

/* spell.c: a port as a watch would have seen it between two times. */
struct spell {
	struct port port;
	uint64_t from, until;
};

/* Find where in a recorded span a counter rose fastest, if it rose. */
bool find_spell(struct spell *spell, const struct port *ports,
		const struct port *port, unsigned int counter);

static inline bool knows(const struct tally *tally, unsigned int counter)
{
	return tally->rise[counter].nest;
}

/* 0 if it is not known, so ask knows() before concluding from a 0. */
static inline uint64_t rise(const struct tally *tally, unsigned int counter)
{
	return tally->rise[counter].count;
}

static inline double per_second(const struct tally *tally, unsigned int counter)
{
	double rate;

	rise_rate(tally->rise[counter], &rate);
	return rate;
}

#endif
