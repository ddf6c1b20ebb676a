// SPDX-License-Identifier: GPL-2.0
/* What a stretch of samples holds. */
#include "cmd/history/history.h"

#define SOURCES (ROCETEL_SOURCE_DERIVED + 1)

static unsigned int prio_of(const struct row *row)
{
	return row_has(row, A(PRIO)) ? row_uint(row, A(PRIO)) : WHOLE_PORT;
}

double curve_level(const struct curve *curve, const struct row *sample,
		   bool peak)
{
	if (prio_of(sample) != curve->prio ||
	    row_uint(sample, A(SOURCE)) != curve->source)
		return 0;
	return signal_level(curve->signal, sample,
			    peak && row_has(sample, A(PEAKS)) ?
			    A(PEAKS) : A(COUNTERS)).value;
}

static void add_sample(struct curve *curves, const struct row *sample)
{
	unsigned int source = row_uint(sample, A(SOURCE));
	unsigned int prio = prio_of(sample), id;
	struct curve *curve;
	struct level level;

	if (prio > WHOLE_PORT || source >= SOURCES)
		return;
	for (id = 0; id < SIGNALS; id++) {
		curve = &curves[(prio * SIGNALS + id) * SOURCES + source];
		level = signal_level(&signals[id], sample, A(COUNTERS));
		curve->prio = prio;
		curve->source = source;
		curve->signal = &signals[id];
		curve->unit = level.unit;
		curve->total += level.rise;
		curve->peak = fmax(curve->peak,
				   curve_level(curve, sample, true));
	}
}

struct curve *curves_find(const struct stretch *stretch, size_t *count)
{
	struct curve *curves;

	*count = (WHOLE_PORT + 1) * SIGNALS * SOURCES;
	curves = zeroed(*count, sizeof(*curves));
	for_each_row(sample, &stretch->samples)
		add_sample(curves, sample);
	keep_if(curve, curves, *count, curve.total);
	return curves;
}
