// SPDX-License-Identifier: GPL-2.0
/* The Trace Event Format, which Perfetto opens: a port is a process, and each
 * curve is one of its counters. Times are microseconds since the epoch, so that
 * the traces of several hosts line up.
 */
#include "cmd/history/history.h"
#include "format/json.h"
#include "model/label.h"

static void open_event(const struct row *sample, const char *phase,
		       const char *name)
{
	json_open_object(NULL);
	json_string("ph", phase);
	json_string("name", name);
	json_uint("pid", row_uint(sample, A(PORT_ID)));
	json_uint("tid", row_uint(sample, A(PORT_ID)));
}

static void put_level(const struct row *sample, const char *name,
		      const struct curve *curve, uint64_t ns, double level)
{
	open_event(sample, "C", name);
	json_uint("ts", ns / 1000);
	json_open_object("args");
	json_double(level_unit(curve->unit), level);
	json_close_object();
	json_close_object();
}

static void put_curve(const struct rows *samples, const struct curve *curve)
{
	const struct schema *sources = schema_row.fields[A(SOURCE)].detail;
	char name[96], prio[16] = "port", source[ENUM_NAME_MAX];
	uint64_t start, end = 0, slack;
	double level;

	if (curve->prio != WHOLE_PORT)
		sprintf(prio, "prio %u", curve->prio);
	sprintf(name, "%s %s (%s)", prio, curve->signal->name,
		schema_name(sources, curve->source, source));

	/* A counter holds its value, so quiet spans need a 0 of their own. */
	for_each_row(sample, samples) {
		level = curve_level(curve, sample, false);
		if (!level)
			continue;
		start = sample_start(sample);
		slack = (sample_end(sample) - start) / 8;
		if (end && start > end + slack)
			put_level(sample, name, curve, end, 0);
		else if (end)
			start = end;
		put_level(sample, name, curve, start, level);
		end = sample_end(sample);
	}
	put_level(samples->row[0], name, curve, end, 0);
}

static void put_storms(const struct rows *samples)
{
	const struct row *first = NULL;

	for_each_row(last, samples) {
		if (!row_has(last, A(STORM)))
			continue;
		first = first ?: last;
		if (last_at + 1 < samples->count &&
		    is_same_storm(last, samples->row[last_at + 1]))
			continue;
		open_event(first, "X", "around a storm");
		json_uint("ts", sample_start(first) / 1000);
		json_uint("dur",
			  (sample_end(last) - sample_start(first)) / 1000);
		json_close_object();
		first = NULL;
	}
}

static void put_stretch(const struct stretch *stretch)
{
	const struct rows *samples = &stretch->samples;
	char port[TEXT_MAX];
	struct curve *curves;
	size_t count;

	open_event(samples->row[0], "M", "process_name");
	json_open_object("args");
	json_string("name", row_port_text(samples->row[0], port));
	json_close_object();
	json_close_object();

	curves = curves_find(stretch, &count);
	for_each_ptr(curve, curves, count)
		put_curve(samples, curve);
	free(curves);
	put_storms(samples);
}

void history_trace(const struct stretch *stretches, size_t count)
{
	json_open_object(NULL);
	json_open_array("traceEvents");
	for_each_ptr(stretch, stretches, count)
		put_stretch(stretch);
	json_close_array();
	json_close_object();
}
