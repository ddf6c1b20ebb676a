/* SPDX-License-Identifier: GPL-2.0 */
/* Aligned tables on standard output. */
#ifndef ROCETEL_TABLE_H
#define ROCETEL_TABLE_H

#include "lib/util.h"

enum {
	TABLE_RIGHT	= BIT(0),
	/* Hidden when it holds only "-", or with the second also "0". */
	TABLE_IF_KNOWN	= BIT(1),
	TABLE_IF_NONZERO = BIT(2),
};

/* On a narrow terminal, columns go: first those of only "-", then by rank,
 * from the highest and from the right.
 */
#define TABLE_SPARE(rank) ((rank) << 8)

#define TABLE_MAX_COLUMNS 48

/* Start from all zeros, and add the cells, row by row. */
struct table {
	struct table_column {
		const char *title;
		unsigned int flags, rank;
		size_t width;
		bool shown;
	} columns[TABLE_MAX_COLUMNS];
	size_t column_count;
	char **cells;
	size_t cell_count;
};

/* The first row makes the columns. Text may be any bytes; NULL gives "-". */
void table_cell(struct table *table, const char *title, unsigned int flags,
		const char *text);
/* A cell at the right of its column, which is "-" unless it is known. */
void table_number(struct table *table, const char *title, unsigned int flags,
		  bool known, const char *format, ...) __printf(5, 6);
/* Print the rows, if there are any, and leave the table empty. */
void table_print(struct table *table);

/* $COLUMNS, or the terminal's width, or SIZE_MAX when piped. */
size_t terminal_width(void);

#endif
