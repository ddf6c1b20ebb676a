/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's samples, and the ways to show them. */
#ifndef ROCETEL_HISTORY_H
#define ROCETEL_HISTORY_H

#include "input/input.h"
#include "model/signal.h"

#define WHOLE_PORT 8

/* Samples of one port, oldest first, with none lost between them. */
struct stretch {
	struct rows samples;	/* borrowed */
	uint64_t start, end;	/* nanoseconds since the epoch */
	uint64_t since, until;	/* what is covered, with quiet time; or 0 */
};

/* One signal of one priority, by one source. */
struct curve {
	unsigned int prio, source;
	const struct signal *signal;
	enum rocetel_counter_unit unit;
	double total, peak;
};

/* Storms are apart if more time is between them than is kept around one. */
static inline bool is_same_storm(const struct row *last, const struct row *next)
{
	return row_has(next, A(STORM)) &&
	       sample_start(next) < sample_end(last) + 3000000000;
}

/* curves.c: those in which something rose, for free(). */
struct curve *curves_find(const struct stretch *stretch, size_t *count);
/* The sample's mean level, or with peak that of its highest reading. It is 0 if
 * the sample is not in the curve.
 */
double curve_level(const struct curve *curve, const struct row *sample,
		   bool peak);

/* record.c: sample fast, wait, and add the samples by port and time. */
void history_record(const struct filter *ports, double period, double duration,
		    struct rows *samples);

/* draw.c and trace.c write to standard output. */
void history_draw(const struct stretch *stretch);
void history_trace(const struct stretch *stretches, size_t count);

#endif
