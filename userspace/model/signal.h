/* SPDX-License-Identifier: GPL-2.0 */
/* The quantities that people watch, such as loss: each a sum of counters. */
#ifndef ROCETEL_SIGNAL_H
#define ROCETEL_SIGNAL_H

#include "model/snapshot.h"

#define UNIT(name) ROCETEL_COUNTER_UNIT_##name

struct signal {
	const char *name;
	enum gauge {
		RX, TX, PAUSED, PAUSING, MARKS, CNPS, LOSS, GAUGES
	} gauge;		/* which one it can fill, or GAUGES */
	unsigned int counter;	/* or 0 for all the signs of loss */
	unsigned int better;	/* a counter that makes this one needless */
};

#define SIGNALS 14

extern const struct signal signals[SIGNALS];

struct level {
	double value;	/* bits a second, a percentage, or a count a second */
	double rise;
	enum rocetel_counter_unit unit;
	unsigned int nest;	/* 0 if the level is unknown */
};

/* A counter's rate in the unit that people use, and that unit's name. */
double rate_as_level(enum rocetel_counter_unit unit, double rate);
const char *level_unit(enum rocetel_counter_unit unit);

struct level signal_level(const struct signal *signal, const struct row *row,
			  unsigned int nest);
/* The best signal that the row has, or for a QP with none, its exposure. */
struct level gauge_level(enum gauge gauge, const struct row *row);
/* The same, but a port is as paused as its most paused priority, and a QP that
 * has no figure yet shows that of its priority.
 */
struct level shown_level(const struct snapshot *shot, const struct row *row,
			 enum gauge gauge);
/* At most six characters. A star marks a figure of the QP's whole priority, and
 * "<" one that takes its packets to be full.
 */
const char *level_text(struct level level, char *buffer);

#endif
