/* SPDX-License-Identifier: GPL-2.0 */
/* Choose, order and print one kind of row: its totals, or with -i its rates. */
#ifndef ROCETEL_LISTING_H
#define ROCETEL_LISTING_H

#include "format/view.h"
#include "input/input.h"
#include "model/ranking.h"

#define ORDER_USAGE "[sort COLUMN] [top N]"

struct listing {
	enum kind kind;
	struct filter filter;
	/* With no figure and no attribute, the order is by congestion. */
	struct figure sort_figure;
	unsigned int sort_attr;
	size_t top;
	bool sorted;
	/* These are optional: other rows than all of the kind, a test of which
	 * to show, and a key in an enclosing JSON object.
	 */
	int (*dump)(size_t top, row_fn *fn, void *data);
	bool (*keep)(const struct row *row);
	const char *key;
	/* So are another layout, and a place for "for DURATION". */
	const struct view *view;
	struct span *span;

	const struct snapshot *shot;
	struct ranking ranking;
	struct view_table lines;
	size_t shown;
};

void listing_parse(struct listing *listing, struct args *args);
/* Print the rates of a snapshot's rows. With none, stream their totals. */
void listing_print(struct listing *listing, const struct snapshot *shot);

/* A priority with PFC, QPs, or any count. */
bool prio_is_active(const struct row *prio);

#endif
