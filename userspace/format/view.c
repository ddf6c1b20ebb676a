// SPDX-License-Identifier: GPL-2.0
#include "format/view.h"
#include "model/label.h"
#include "model/signal.h"

#define EXACT_BELOW 100000

static const char *figure_text(const struct row *row, unsigned int nest,
			       unsigned int counter, bool rates, char *buffer)
{
	enum rocetel_counter_unit unit = counters[counter].unit;
	uint64_t value;
	double rate;

	if (!nest || !row_value(row, nest, counter, &value) ||
	    (rates && !row_rate(row, nest, counter, &rate)))
		return NULL;
	if (rates && (!rate || unit != UNIT(US)))
		return text_scaled(rate_as_level(unit, rate), buffer);
	if (rates)
		sprintf(buffer, "%.*f%%", rate < 1e4 ? 3 : 1,
			rate_as_level(unit, rate));
	else if (unit == UNIT(US))
		text_duration(value / 1e6, buffer);
	else if (value >= EXACT_BELOW)
		text_scaled(value, buffer);
	else
		*text_put_uint(buffer, value) = '\0';
	return buffer;
}

void view_table_init(struct view_table *lines, const struct view *view,
		     const struct figure *sorted, bool rates)
{
	struct figure *to = lines->figures;
	const struct figure *from = view->figures;

	*lines = (struct view_table){ .labels = view->labels, .rates = rates };
	for (; from && from->title; from++, to++) {
		*to = *from;
		if (rates && counters[to->counter].unit == UNIT(BYTES)) {
			to->title = to->brief;
			to->flags = TABLE_SPARE(2);
		}
		to->flags |= TABLE_IF_KNOWN;
		if (sorted && to->counter == sorted->counter &&
		    (to->nest == sorted->nest || !sorted->nest)) {
			to->flags = 0;
			sorted = NULL;
		}
	}
	if (sorted)
		*to = *sorted;
}

void view_labels(struct table *table, const struct label *label,
		 const struct row *row)
{
	char buffer[TEXT_MAX];

	for (; label->title; label++)
		table_cell(table, label->title, label->flags,
			   row_label(row, label->attr, buffer));
}

static void add_line(struct view_table *lines, const struct row *row,
		     unsigned int source)
{
	const struct figure *figure;
	char buffer[TEXT_MAX];

	view_labels(&lines->table, lines->labels, row);
	table_cell(&lines->table, "SOURCE", TABLE_IF_KNOWN,
		   schema_row.fields[source].key);
	for (figure = lines->figures; figure->title; figure++)
		table_cell(&lines->table, figure->title,
			   figure->flags | TABLE_RIGHT,
			   figure_text(row, figure->nest ?: source,
				       figure->counter, lines->rates, buffer));
}

/* Zeros that are hidden make no line, nor do figures that the tap has too. */
static bool is_worth_a_line(const struct view_table *lines,
			    const struct row *row, unsigned int source)
{
	const struct figure *figure;
	char buffer[TEXT_MAX];
	const char *text;

	for (figure = lines->figures; figure->title; figure++) {
		text = figure_text(row, figure->nest ? 0 : source,
				   figure->counter, lines->rates, buffer);
		if (text &&
		    !(figure->flags & TABLE_IF_NONZERO && !strcmp(text, "0")) &&
		    (source == A(WIRE) ||
		     source == row_source(row, figure->counter)))
			return true;
	}
	return false;
}

void view_table_add(struct view_table *lines, const struct row *row)
{
	static const unsigned int sources[] = { A(HW), A(DERIVED), A(WIRE) };
	size_t cells = lines->table.cell_count;
	unsigned int first = 0;

	for_each(source, sources, ARRAY_SIZE(sources)) {
		if (!row_has(row, source) || !lines->figures->title)
			continue;
		first = first ?: source;
		if (is_worth_a_line(lines, row, source))
			add_line(lines, row, source);
	}
	if (cells == lines->table.cell_count)
		add_line(lines, row, first);
}
