// SPDX-License-Identifier: GPL-2.0
/* A stretch in the terminal: bars for each curve, on one time axis. */
#include "cmd/history/history.h"
#include "format/print.h"

#define LABELS		"%4s %-7s %-9s "
#define FIGURES		" %8s %7s\n"
#define MARGINS		42
#define NARROWEST	26
#define WIDEST		400
#define PIPED_WIDTH	120

struct canvas {
	const struct stretch *stretch;
	int columns;
	double column_ns;
};

static int column_at(const struct canvas *canvas, uint64_t ns)
{
	double offset = (int64_t)(ns - canvas->stretch->start);

	return fmax(0, fmin(offset / canvas->column_ns, canvas->columns - 1));
}

/* A column shows its highest reading, so that a short storm stays visible. */
static void paint(const struct canvas *canvas, const struct row *sample,
		  double level, double *bars)
{
	int column = column_at(canvas, sample_start(sample));

	for (; column <= column_at(canvas, sample_end(sample)); column++)
		bars[column] = fmax(bars[column], level);
}

static void print_figures(const struct curve *curve)
{
	char peak[TEXT_MAX], total[TEXT_MAX];
	enum rocetel_counter_unit unit = curve->unit;

	text_scaled(curve->peak, peak);
	strcat(peak, level_unit(unit));
	if (unit == UNIT(US))
		text_duration(curve->total / 1e6, total);
	else
		text_scaled(curve->total, total);
	printf(FIGURES, peak, strcat(total, unit == UNIT(BYTES) ? "B" : ""));
}

static void draw_curve(const struct canvas *canvas, const struct curve *curve)
{
	const struct schema *sources = schema_row.fields[A(SOURCE)].detail;
	const struct rows *samples = &canvas->stretch->samples;
	char prio[] = { '0' + curve->prio, '\0' }, source[ENUM_NAME_MAX];
	double bars[WIDEST] = {}, highest = curve->peak;

	for_each_row(sample, samples)
		paint(canvas, sample, curve_level(curve, sample, true), bars);
	if (curve->unit == UNIT(US))
		highest = 100;

	printf(LABELS "|", curve->prio == WHOLE_PORT ? "port" : prio,
	       schema_name(sources, curve->source, source),
	       curve->signal->name);
	for_each(bar, bars, (size_t)canvas->columns)
		fputs(chart_bar(bar, highest), stdout);
	putchar('|');
	print_figures(curve);
}

static void draw_axis(const struct canvas *canvas)
{
	const struct stretch *stretch = canvas->stretch;
	char start[TEXT_MAX], end[TEXT_MAX];
	double kept[WIDEST] = {};

	for_each_row(sample, &stretch->samples) {
		if (row_has(sample, A(STORM)))
			paint(canvas, sample, 2, kept);
		if (row_has(sample, A(PEAKS)) &&
		    row_uint(sample, A(SPAN_US)) * 1e3 > canvas->column_ns)
			paint(canvas, sample, 1, kept);
	}
	printf(LABELS "+", "", "", "");
	for_each(one, kept, (size_t)canvas->columns)
		putchar("-~="[(int)one]);
	printf("+\n" LABELS "%s%*s\n", "", "", "",
	       text_time(stretch->start, "%T.", start), canvas->columns - 10,
	       text_time(stretch->end, "%T.", end));
}

static int shortest_first(const void *left, const void *right)
{
	return descending(*(const double *)right, *(const double *)left);
}

static void print_heading(const struct canvas *canvas)
{
	const struct stretch *stretch = canvas->stretch;
	size_t count = stretch->samples.count;
	double *spans = zeroed(count, sizeof(*spans));
	char text[3][TEXT_MAX];

	printf("%s: %s from %s, ",
	       row_port_text(stretch->samples.row[0], text[0]),
	       text_duration((stretch->end - stretch->start) / 1e9, text[1]),
	       text_time(stretch->start, "%F %T.", text[2]));
	printf("%s a column\n",
	       text_duration(canvas->column_ns / 1e9, text[0]));
	if (stretch->since)
		printf("Covers %s; the rest was quiet\n",
		       text_span(stretch->since, stretch->until, text[0]));
	for_each_row(sample, &stretch->samples)
		spans[sample_at] = row_uint(sample, A(SPAN_US)) / 1e6;
	sort_array(spans, count, shortest_first);
	printf("Resolution reached: %s (median; best %s, worst %s)\n",
	       text_duration(spans[(count - 1) / 2], text[1]),
	       text_duration(spans[0], text[0]),
	       text_duration(spans[count - 1], text[2]));
	free(spans);
	printf(LABELS "%*s" FIGURES, "PRIO", "SOURCE", "", canvas->columns + 2,
	       "", "PEAK", "TOTAL");
}

void history_draw(const struct stretch *stretch)
{
	struct canvas canvas = { .stretch = stretch };
	size_t count, width = terminal_width();
	struct curve *curves;

	if (width == SIZE_MAX)
		width = PIPED_WIDTH;
	canvas.columns = fmax(NARROWEST, fmin((double)width - MARGINS, WIDEST));
	canvas.column_ns = fmax(stretch->end - stretch->start, 1) /
			   canvas.columns;

	print_heading(&canvas);
	curves = curves_find(stretch, &count);
	for_each_ptr(curve, curves, count)
		draw_curve(&canvas, curve);
	free(curves);
	draw_axis(&canvas);
}
