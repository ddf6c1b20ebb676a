// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <sys/ioctl.h>

#include "format/table.h"
#include "lib/args.h"
#include "lib/text.h"

#define RANK_EMPTY 255

size_t terminal_width(void)
{
	const char *columns = getenv("COLUMNS");
	struct winsize size;
	uint64_t width;

	if (columns && parse_uint(columns, &width) && width)
		return width;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return SIZE_MAX;
	return size.ws_col ?: 80;
}

void table_cell(struct table *table, const char *title, unsigned int flags,
		const char *text)
{
	char buffer[TEXT_MAX];

	if (table->cell_count == table->column_count &&
	    (!table->cell_count || strcmp(title, table->columns[0].title))) {
		assert(table->column_count < TABLE_MAX_COLUMNS);
		table->columns[table->column_count++] =
			(struct table_column){ .title = title, .flags = flags };
	}
	*push(table->cells, table->cell_count) = !text || !*text ? NULL :
		must(strdup(text_printable(text, buffer)));
}

void table_number(struct table *table, const char *title, unsigned int flags,
		  bool known, const char *format, ...)
{
	char text[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	table_cell(table, title, flags | TABLE_RIGHT, known ? text : NULL);
}

static void measure(struct table *table, size_t index)
{
	struct table_column *column = &table->columns[index];
	bool zero_is_empty = column->flags & TABLE_IF_NONZERO;
	const char *cell;
	size_t width;

	column->width = text_width(column->title) ?: 1;
	column->rank = RANK_EMPTY;
	column->shown = !(column->flags & (TABLE_IF_KNOWN | TABLE_IF_NONZERO));
	for (; index < table->cell_count; index += table->column_count) {
		cell = table->cells[index];
		if (!cell)
			continue;
		width = text_width(cell);
		if (width > column->width)
			column->width = width;
		if (!strcmp(cell, "-") || (zero_is_empty && !strcmp(cell, "0")))
			continue;
		column->shown = true;
		column->rank = column->flags / TABLE_SPARE(1);
	}
}

/* Hide spare columns until the rest fit. Returns the gap between columns. */
static int fit(struct table *table, size_t room, unsigned int *hidden)
{
	struct table_column *spare;
	size_t width, count;

	for (;;) {
		width = 0;
		count = 0;
		spare = NULL;
		for_each_ptr(column, table->columns, table->column_count) {
			if (!column->shown)
				continue;
			width += column->width;
			count++;
			if (column->rank >= (spare ? spare->rank : 1))
				spare = column;
		}
		if (width + 2 * (count - 1) <= room)
			return 2;
		if (width + count - 1 <= room || !spare)
			return 1;
		spare->shown = false;
		*hidden += spare->rank != RANK_EMPTY;
	}
}

/* With no cells, this prints the titles. */
static void print_line(const struct table *table, char **cells, int gap)
{
	int owed = -gap, padding;
	const char *text;

	for_each_ptr(column, table->columns, table->column_count) {
		if (!column->shown)
			continue;
		text = cells ? cells[column - table->columns] ?: "-" :
			       column->title;
		padding = column->width - text_width(text);
		owed += gap + (column->flags & TABLE_RIGHT ? padding : 0);
		for (; owed; owed--)
			putchar_unlocked(' ');
		fputs_unlocked(text, stdout);
		owed = column->flags & TABLE_RIGHT ? 0 : padding;
	}
	putchar_unlocked('\n');
}

void table_print(struct table *table)
{
	size_t i, columns = table->column_count;
	unsigned int hidden = 0;
	int gap;

	if (!table->cell_count)
		return;
	for (i = 0; i < columns; i++)
		measure(table, i);
	gap = fit(table, terminal_width(), &hidden);
	print_line(table, NULL, gap);
	for (i = 0; i + columns <= table->cell_count; i += columns)
		print_line(table, table->cells + i, gap);
	if (hidden)
		printf("(%u more column%s in a wider terminal or a pipe)\n",
		       hidden, plural(hidden));
	while (table->cell_count)
		free(table->cells[--table->cell_count]);
	free(table->cells);
	*table = (struct table){};
}
