// SPDX-License-Identifier: GPL-2.0
#include "model/label.h"
#include "model/ranking.h"

static double signs(const struct row *row, unsigned int nest, bool rates)
{
	double sum = 0, figure;
	unsigned int id;

	for_each_attr(attr, attrs_in(row_numbers(row, nest))) {
		id = attr_id(attr);
		figure = attr_uint(attr);
		if (!figure || id >= COUNTERS ||
		    !(counters[id].traits & ANY_SIGN) ||
		    (nest != A(EXPOSURE) && nest != row_source(row, id)))
			continue;
		if (rates)
			row_rate(row, nest, id, &figure);
		sum += figure;
	}
	return sum;
}

struct score congestion_score(const struct row *row, bool rates)
{
	double own = signs(row, A(HW), rates) + signs(row, A(WIRE), rates) +
		     signs(row, A(DERIVED), rates);
	double exposure = signs(row, A(EXPOSURE), rates);

	return (struct score){ own || exposure, own, exposure };
}

static int by_label(const struct row *a, const struct row *b, unsigned int id)
{
	char left[TEXT_MAX], right[TEXT_MAX];

	return !id ? 0 : strverscmp(row_label(a, id, left) ?: "~",
				    row_label(b, id, right) ?: "~");
}

static int best_first(const void *left, const void *right, void *label)
{
	const struct ranked *a = left, *b = right;

	return descending(a->score.own, b->score.own) ?:
	       descending(a->score.exposure, b->score.exposure) ?:
	       b->score.known - a->score.known ?:
	       by_label(a->row, b->row, *(unsigned int *)label) ?:
	       descending(b->arrival, a->arrival);
}

static void settle(struct ranking *ranking)
{
	if (!ranking->count)
		return;
	qsort_r(ranking->entries, ranking->count, sizeof(*ranking->entries),
		best_first, &ranking->label);
	while (ranking->limit && ranking->count > ranking->limit) {
		row_free(ranking->entries[--ranking->count].row);
		ranking->full = true;
	}
}

void ranking_offer(struct ranking *ranking, const struct row *row,
		   struct score score)
{
	struct ranked entry = { score, ranking->offered++, (struct row *)row };

	if (ranking->full &&
	    best_first(&entry, &ranking->entries[ranking->limit - 1],
		       &ranking->label) > 0)
		return;
	entry.row = row_copy(row);
	*push(ranking->entries, ranking->count) = entry;
	if (ranking->count == 2 * ranking->limit)
		settle(ranking);
}

void ranking_take(struct ranking *ranking, struct rows *rows)
{
	settle(ranking);
	for_each_ptr(entry, ranking->entries, ranking->count)
		rows_push(rows, entry->row);
	free(ranking->entries);
}
