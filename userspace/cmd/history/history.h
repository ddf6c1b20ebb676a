/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's samples, and the ways to show them. */
#ifndef ROCETEL_HISTORY_H
#define ROCETEL_HISTORY_H

#include "input/input.h"
#include "model/signal.h"

#define WHOLE_PORT 8

/* Samples of one port, oldest first, with none overwritten between them. */
struct stretch {
	struct rows samples;
	uint64_t start, end;	/* nanoseconds since the epoch */
};

struct stretches {
	struct stretch *stretch;
	size_t count;
};

/* One signal of one priority, by one source. */
struct curve {
	unsigned int prio, source;
	const struct signal *signal;
	enum rocetel_counter_unit unit;
	double total, peak;
};

/* curves.c: those in which something rose, for free(). */
struct curve *curves_find(const struct stretch *stretch, size_t *count);
/* False if the sample is not in the curve, or shows no rise there. */
bool curve_level(const struct curve *curve, const struct row *sample,
		 double *level);
/* The shortest, the median and the longest span, in seconds. */
void stretch_spans(const struct stretch *stretch, double spans[3]);

/* record.c: sample fast, wait, and add the samples by port and time. */
void history_record(const struct filter *ports, double period, double duration,
		    struct rows *samples);

/* draw.c and trace.c write to standard output. */
void history_draw(const struct stretch *stretch);
void history_trace(const struct stretches *all);

#endif
