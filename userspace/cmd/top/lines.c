// SPDX-License-Identifier: GPL-2.0
/* The lines of both panes. QPs' may be summed by owner or by peer. */
#include "cmd/top/top.h"

/* Keys wait for as long, so many QPs are measured over several frames. */
#define PACING_SECONDS 0.2

const char *const sort_names[] = { "rate", "marks", "cnps", "loss", "paused" };
const char *const grouping_names[] = { "qp", "owner", "peer" };

static double sort_level(const struct level *levels, enum sort sort)
{
	static const enum gauge of[SORTS] = { RX, MARKS, CNPS, LOSS, PAUSED };

	return levels[of[sort]].value +
	       (sort == BY_RATE) * levels[TX].value +
	       (sort == BY_PAUSED) * levels[PAUSING].value;
}

static void add_port_line(struct top *top, const struct row *row,
			  const struct port_line *old, size_t old_count)
{
	struct port_line *line;

	line = push(top->ports, top->port_count);
	*line = (struct port_line){
		.row = row,
		.key = row_uint(row, A(PORT_ID)) * (PRIOS + 1) +
		       row_has(row, A(PRIO)) + row_uint(row, A(PRIO)),
	};
	for (enum gauge gauge = 0; gauge < GAUGES; gauge++)
		line->levels[gauge] = shown_level(&top->shot, row, gauge);
	for (; old_count && old->key != line->key; old_count--)
		old++;
	for (enum sort sort = 0; sort < SORTS; sort++) {
		if (old_count)
			memcpy(line->past[sort], old->past[sort] + 1,
			       (PAST_LEN - 1) * sizeof(float));
		line->past[sort][PAST_LEN - 1] = sort_level(line->levels, sort);
	}
}

void top_update(struct top *top)
{
	struct pacing pacing = { PACING_SECONDS, false, qp_lacks_bytes };
	struct port_line *old = top->ports;
	size_t old_count = top->port_count;

	if (top->panes != PORTS_ONLY)
		free(input_pace(&top->shot, pacing));
	top->ports = NULL;
	top->port_count = 0;
	for_each_row(port, &top->shot.rows[PORTS]) {
		add_port_line(top, port, old, old_count);
		for_each_row(prio, &top->shot.rows[PRIORITIES]) {
			if (prio->port == port)
				add_port_line(top, prio, old, old_count);
		}
	}
	free(old);
}

static int by_owner(const void *left, const void *right)
{
	const struct qp_line *a = left, *b = right;

	return row_compare(a->qp, b->qp, A(OWNER), A(COMM), A(PID));
}

static int by_peer(const void *left, const void *right)
{
	const struct qp_line *a = left, *b = right;

	return row_compare(a->qp, b->qp, A(DST));
}

/* Own figures add up. A priority's would count once for each of its QPs. */
static void add_level(struct level *sum, const struct level *more)
{
	bool shared = more->nest == A(EXPOSURE);

	if (!sum->nest || (sum->nest == A(EXPOSURE) && more->nest &&
			   (!shared || more->value > sum->value)))
		*sum = *more;
	else if (!shared)
		sum->value += more->value;
}

static void merge(struct qp_line *group, const struct qp_line *line)
{
	group->count++;
	for (enum gauge gauge = 0; gauge < GAUGES; gauge++)
		add_level(&group->levels[gauge], &line->levels[gauge]);
	group->differs |= !row_same(group->qp, line->qp, A(PORT_ID)) << 0 |
			  !row_same(group->qp, line->qp, A(PRIO)) << 1 |
			  !!by_owner(group, line) << 2 |
			  !!by_peer(group, line) << 3;
}

static size_t group(struct qp_line *lines, size_t count,
		    int (*compare)(const void *, const void *))
{
	size_t groups = 0;

	qsort(lines, count, sizeof(*lines), compare);
	for_each_ptr(line, lines, count) {
		if (groups && !compare(&lines[groups - 1], line))
			merge(&lines[groups - 1], line);
		else
			lines[groups++] = *line;
	}
	return groups;
}

static double own_level(const struct qp_line *line, enum sort sort)
{
	if ((sort == BY_MARKS && line->levels[MARKS].nest == A(EXPOSURE)) ||
	    (sort == BY_CNPS && line->levels[CNPS].nest == A(EXPOSURE)))
		return 0;
	return sort_level(line->levels, sort);
}

static int by_level(const void *left, const void *right, void *data)
{
	const struct qp_line *a = left, *b = right;
	enum sort sort = *(enum sort *)data;

	return descending(own_level(a, sort), own_level(b, sort)) ?:
	       descending(sort_level(a->levels, sort),
			  sort_level(b->levels, sort)) ?:
	       descending(sort_level(a->levels, BY_RATE),
			  sort_level(b->levels, BY_RATE)) ?:
	       descending(row_has(a->qp, A(DST)), row_has(b->qp, A(DST))) ?:
	       descending(row_uint(b->qp, A(ID)), row_uint(a->qp, A(ID)));
}

struct qp_line *top_rank(const struct top *top, size_t *count)
{
	const struct rows *qps = &top->shot.rows[QPS];
	struct qp_line *lines = zeroed(qps->count, sizeof(*lines));
	enum sort sort = top->sort;

	for_each_row(qp, qps) {
		lines[qp_at] = (struct qp_line){ .qp = qp, .count = 1 };
		for (enum gauge gauge = 0; gauge < GAUGES; gauge++)
			lines[qp_at].levels[gauge] = gauge_level(gauge, qp);
	}
	*count = qps->count;
	if (top->grouping != EACH_QP)
		*count = group(lines, *count,
			       top->grouping == EACH_PEER ? by_peer : by_owner);
	qsort_r(lines, *count, sizeof(*lines), by_level, &sort);
	return lines;
}
