/* SPDX-License-Identifier: GPL-2.0 */
/* Rates, and the choice among sources. Nothing else works out either. */
#ifndef ROCETEL_RATE_H
#define ROCETEL_RATE_H

#include "model/row.h"

/* Stands for a nest: the source that row_source() chooses for each counter. */
#define BEST_SOURCE 0

/* The nests that hold counters which only rise. The list ends with 0. */
extern const unsigned int counter_nests[];

struct rise {
	uint64_t count;
	double seconds;		/* between the two readings; 0 if unknown */
	unsigned int nest;
};

/* Which of the times in A(READ) is this counter's. */
unsigned int row_clock(const struct row *row, unsigned int nest,
		       unsigned int counter);
/* Whether each of the row's pollers has read since that other row, or for NULL,
 * has two readings to give rates.
 */
bool row_reread(const struct row *row, const struct row *since);

/* The one of A(HW), A(DERIVED) and A(WIRE) to believe, or 0 for none. */
unsigned int row_source(const struct row *row, unsigned int counter);

/* The rise between the counter's last two readings, or within a sample. */
struct rise row_rise(const struct row *row, unsigned int nest,
		     unsigned int counter);
/* That for each second. Both give 0 where they return false. */
bool rise_rate(struct rise rise, double *rate);
bool row_rate(const struct row *row, unsigned int nest, unsigned int counter,
	      double *rate);

#endif
