// SPDX-License-Identifier: GPL-2.0
#include "cmd/listing.h"
#include "format/print.h"

/* A longer table is printed in pieces, so that memory stays bounded. */
#define TABLE_ROWS 5000

/* The columns of closed QPs include all those of open ones. */
static const struct view *widest_view(const struct listing *listing)
{
	return listing->view ?:
	       &views[listing->kind == QPS ? CLOSED_QPS : listing->kind];
}

/* A column's title, or its key in JSON. Returns the attribute, or 0. */
static unsigned int parse_label(const struct listing *listing,
				struct args *args)
{
	const struct label *label = widest_view(listing)->labels;

	for (; label->title; label++) {
		if (arg_is(args, label->title) ||
		    arg_is(args, schema_row.fields[label->attr].key))
			return label->attr;
		if (label->attr == A(OWNER) && arg_is(args, "comm"))
			return A(COMM);
	}
	return arg_is(args, "source") ? A(SOURCE) : 0;
}

/* A counter may follow its nest and a dot, as in JSON. */
static bool parse_figure(struct listing *listing, struct args *args)
{
	const struct figure *figure = views[listing->kind].figures;
	char *name = *args->next, *dot = strchr(name, '.');
	const unsigned int *nest = counter_nests;
	unsigned int counter;

	for (; figure->title; figure++) {
		if (arg_is(args, figure->title) ||
		    arg_is(args, figure->brief ?: figure->title)) {
			listing->sort_figure = *figure;
			return true;
		}
	}
	while (*nest && (!dot || strncasecmp(name, schema_row.fields[*nest].key,
					     dot - name) ||
			 schema_row.fields[*nest].key[dot - name]))
		nest++;
	if (*nest)
		*args->next = dot + 1;
	for (counter = 1; counter < COUNTERS; counter++) {
		if (arg_is(args, counter_key(counter))) {
			listing->sort_figure = (struct figure){
				name, NULL, counter, 0, *nest
			};
			return true;
		}
	}
	return false;
}

static void parse_sort(struct listing *listing, struct args *args)
{
	int attr;

	if (listing->sort_attr || listing->sort_figure.title)
		die_usage("\"sort\" is given twice: keep one");
	attr = schema_find(&schema_row, arg_text(args));
	args->next--;
	listing->sort_attr = parse_label(listing, args);
	if (listing->sort_attr || parse_figure(listing, args))
		return;
	if (attr < 0 || schema_row.fields[attr].type == FIELD_NEST)
		arg_refuse(args, "cannot sort by",
			   "give a column's title, or a name from \"rocetel counters\"");
	listing->sort_attr = attr;
	args->next++;
}

void listing_parse(struct listing *listing, struct args *args)
{
	unsigned int attr, allowed = kinds[listing->kind].filters;

	allowed |= listing->kind == QPS ? FILTER_CLOSED : 0;
	while (args_left(args)) {
		if (arg_is(args, "top")) {
			listing->top = arg_uint(args, 1, INT32_MAX);
			listing->sorted = true;
		} else if (arg_is(args, "sort")) {
			parse_sort(listing, args);
			listing->sorted = true;
		} else if (listing->span && span_parse(listing->span, args)) {
			continue;
		} else if (!filter_parse(&listing->filter, args, allowed)) {
			attr = parse_label(listing, args);
			if (!attr)
				arg_unknown(args);
			filter_parse_field(&listing->filter, args, attr);
		}
	}
	if (listing->filter.given & FILTER_CLOSED)
		listing->kind = CLOSED_QPS;
}

bool prio_is_active(const struct row *prio)
{
	const unsigned int *nest;

	for (nest = counter_nests; *nest; nest++) {
		for_each_attr(counter, attrs_in(row_numbers(prio, *nest))) {
			if (attr_uint(counter))
				return true;
		}
	}
	return row_uint(prio, A(PFC)) || row_uint(prio, A(QPS));
}

static void put_with_rates(const struct row *row, uint64_t time)
{
	const unsigned int *nest;
	unsigned int counter;
	double rate;

	json_open_object(NULL);
	json_time("time", time);
	json_fields(row);
	json_open_object("rates");
	for (nest = counter_nests; *nest; nest++) {
		if (!row_has(row, *nest))
			continue;
		json_open_object(schema_row.fields[*nest].key);
		for (counter = 1; counter < COUNTERS; counter++) {
			if (row_rate(row, *nest, counter, &rate))
				json_double(counter_key(counter),
					    round(rate * 1e3) / 1e3);
		}
		json_close_object();
	}
	json_close_object();
	json_close_object();
}

static void print_row(struct listing *listing, const struct row *row)
{
	listing->shown++;
	if (options.json && listing->shot) {
		put_with_rates(row, listing->shot->time);
	} else if (options.json) {
		json_row(row, NULL);
	} else if (options.details && !listing->shot) {
		details_row(row);
	} else {
		view_table_add(&listing->lines, row);
		if (listing->shown % TABLE_ROWS == 0)
			table_print(&listing->lines.table);
	}
}

static bool read_figure(const struct listing *listing, const struct row *row,
			unsigned int nest, double *figure)
{
	unsigned int counter = listing->sort_figure.counter;
	uint64_t value;
	bool known;

	if (listing->shot)
		return row_rate(row, nest, counter, figure);
	nest = nest ?: row_source(row, counter);
	known = row_value(row, nest, counter, &value);
	*figure = value;
	return known;
}

static struct score score_of(const struct listing *listing,
			     const struct row *row)
{
	const struct figure *figure = &listing->sort_figure;
	struct score score = {};

	if (listing->ranking.label)
		return score;
	if (listing->sort_attr)
		return (struct score){ row_has(row, listing->sort_attr),
				       row_uint(row, listing->sort_attr), 0 };
	if (!figure->counter)
		return congestion_score(row, listing->shot);
	if (!figure->nest)
		score.known = read_figure(listing, row, A(EXPOSURE),
					  &score.exposure);
	score.known |= read_figure(listing, row, figure->nest, &score.own);
	return score;
}

static int take_row(const struct row *row, void *data)
{
	struct listing *listing = data;

	if ((listing->keep && !listing->keep(row)) ||
	    (listing->filter.given & FILTER_FIELDS &&
	     !filter_match(&listing->filter, row)))
		return 0;
	if (listing->sorted)
		ranking_offer(&listing->ranking, row, score_of(listing, row));
	else
		print_row(listing, row);
	return 0;
}

static int print_failed_span(const struct row *status, void *listing)
{
	size_t count = ((struct listing *)listing)->shown;
	char buffer[TEXT_MAX];
	uint64_t evicted;

	row_value(status, A(LOSSES), A(LOSSES_CLOSED_QPS_EVICTED), &evicted);
	printf("%zu failed QP%s on record since %s.%s\n", count, plural(count),
	       text_span(row_uint(status, A(EPOCH)), 0, buffer),
	       evicted ? " \"rocetel events qp-error\" may have older ones." : "");
	return 0;
}

void listing_print(struct listing *listing, const struct snapshot *shot)
{
	bool failed = listing->filter.given & FILTER_FAILED && !shot;
	enum kind kind = failed ? CLOSED_QPS : listing->kind;
	struct rows best = {};
	int err;

	listing->shot = shot;
	listing->shown = 0;
	listing->ranking = (struct ranking){ .limit = listing->top };
	if (schema_row.fields[listing->sort_attr].type >= FIELD_STRING)
		listing->ranking.label = listing->sort_attr;
	view_table_init(&listing->lines, listing->view ?: &views[kind],
			&listing->sort_figure, shot);
	if (options.json)
		json_open_array(listing->key);
	if (shot) {
		for_each_row(row, &shot->rows[kind])
			take_row(row, listing);
	} else if (listing->dump) {
		input_check(listing->dump(listing->top, take_row, listing));
	} else {
		input_check(input_dump(kind, &listing->filter, take_row,
				       listing));
		/* Closed QPs outlive their port. */
		err = kind == listing->kind ? 0 :
		      input_dump(QPS, &listing->filter, take_row, listing);
		input_check(err == -ENODEV && listing->shown ? 0 : err);
	}
	ranking_take(&listing->ranking, &best);
	for_each_row(row, &best)
		print_row(listing, row);
	rows_free(&best);
	if (options.json)
		json_close_array();
	if (!listing->shown && !listing->key && input_is_shut_out())
		fprintf(options.json ? stderr : stdout, LOOK_FROM_HOST "\n");
	else if (!listing->shown && !options.json && !failed)
		puts(listing->filter.given & FILTER_FIELDS && kind != QPS ?
		     "Nothing matches." : views[kind].none);
	table_print(&listing->lines.table);
	if (failed && !options.json)
		input_dump(STATUS, NULL, print_failed_span, listing);
}
