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
	const size_t possible = (WHOLE_PORT + 1) * SIGNALS * SOURCES;
	struct curve *curves = zeroed(possible, sizeof(*curves));
	size_t i;

	for_each_row(sample, &stretch->samples)
		add_sample(curves, sample);
	for (i = 0, *count = 0; i < possible; i++) {
		if (curves[i].total)
			curves[(*count)++] = curves[i];
	}
	return curves;
}

static int shortest_first(const void *left, const void *right)
{
	return descending(*(const double *)right, *(const double *)left);
}

void stretch_spans(const struct stretch *stretch, double spans[3])
{
	size_t i, count = stretch->samples.count;
	double *all = zeroed(count, sizeof(*all));

	for_each_row(sample, &stretch->samples)
		all[sample_at] = row_uint(sample, A(SPAN_US)) / 1e6;
	qsort(all, count, sizeof(*all), shortest_first);
	for (i = 0; i < 3; i++)
		spans[i] = all[(count - 1) * i / 2];
	free(all);
}
