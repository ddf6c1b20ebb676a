/* SPDX-License-Identifier: GPL-2.0 */
/* How each kind of row is laid out as a table. */
#ifndef ROCETEL_VIEW_H
#define ROCETEL_VIEW_H

#include "format/table.h"
#include "model/snapshot.h"

/* An attribute that tells which object a line is about. */
struct label {
	const char *title;
	unsigned int attr;
	unsigned int flags;
};

/* A counter of the line's source, or of the given nest. */
struct figure {
	const char *title;
	const char *brief;	/* also names it after "sort"; may be NULL */
	unsigned int counter;
	unsigned int flags;
	unsigned int nest;
};

/* The lists end with an entry that has no title. */
struct view {
	const struct label *labels;
	const struct figure *figures;
	const char *none;	/* said when there are no rows */
};

extern const struct view views[KINDS], rate_view;
extern const struct label brief_qp_labels[];

struct view_table {
	struct table table;
	const struct label *labels;
	struct figure figures[TABLE_MAX_COLUMNS];
	bool rates;
};

void view_labels(struct table *table, const struct label *label,
		 const struct row *row);
/* The figure that rows are sorted by, if it has a title, is never hidden. */
void view_table_init(struct view_table *lines, const struct view *view,
		     const struct figure *sorted, bool rates);
/* One line for each source that has something to show. */
void view_table_add(struct view_table *lines, const struct row *row);

#endif
