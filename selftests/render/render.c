// SPDX-License-Identifier: GPL-2.0
/* Give the reader's formatters rows that no module of today would send.
 *
 * Each row on standard input is a 32-bit length and then netlink attributes.
 */
#include <stdlib.h>

#include "format/print.h"
#include "format/prom.h"
#include "lib/args.h"
#include "model/ranking.h"

static struct rows read_rows(void)
{
	struct rows rows = {};
	struct row row;
	uint32_t len;
	void *attrs;

	while (fread(&len, sizeof(len), 1, stdin)) {
		attrs = must(malloc(len + 1));
		row_parse(&row, attrs, fread(attrs, 1, len, stdin), 0);
		rows_add(&row, &rows);
		free(attrs);
	}
	return rows;
}

static void keep_top(struct rows *rows, size_t limit)
{
	struct ranking ranking = { .limit = limit };
	size_t i;

	for (i = 0; i < rows->count; i++)
		ranking_offer(&ranking, rows->row[i],
			      congestion_score(rows->row[i], false));
	rows_free(rows);
	ranking_take(&ranking, rows);
}

int main(int argc, char **argv)
{
	struct args *args = &(struct args){ .next = argv + 1 };
	struct rows rows = read_rows();
	size_t i;

	if (arg_is(args, "top"))
		keep_top(&rows, arg_uint(args, 0, SIZE_MAX));
	if (arg_is(args, "owners")) {
		metrics_of(stdout, OWNERS, &rows);
	} else if (arg_is(args, "details")) {
		for (i = 0; i < rows.count; i++)
			details_row(rows.row[i]);
	} else {
		options.pretty = arg_is(args, "pretty");
		json_rows(NULL, &rows);
	}
	rows_free(&rows);
	return 0;
}
