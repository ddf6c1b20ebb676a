// SPDX-License-Identifier: GPL-2.0
#include "input/input.h"
#include "model/ranking.h"

struct search {
	row_fn *fn;
	void *data;
	size_t wanted;
	struct rows found;	/* the first ones, so as to give none twice */
};

static int pass_congested(const struct row *qp, void *data)
{
	struct search *search = data;

	if (!congestion_score(qp, false).known)
		return 0;
	if (search->found.count < search->wanted)
		rows_add(qp, &search->found);
	return search->fn(qp, search->data);
}

static int pass_exposed(const struct row *qp, void *data)
{
	struct search *search = data;

	if (!congestion_score(qp, false).known || rows_find(&search->found, qp))
		return 0;
	return search->fn(qp, search->data);
}

static int keep_congested(const struct row *prio, void *prios)
{
	if (row_uint(prio, A(QPS)) && congestion_score(prio, false).known)
		rows_add(prio, prios);
	return 0;
}

int input_congested(size_t wanted, row_fn *fn, void *data)
{
	struct search search = { .fn = fn, .data = data, .wanted = wanted };
	struct filter filter = { .given = FILTER_CONGESTED };
	struct rows prios = {};
	int err;

	err = input_dump(QPS, &filter, pass_congested, &search);
	rows_index(&search.found);
	if (!err && search.found.count < wanted)
		err = input_dump(PRIORITIES, NULL, keep_congested, &prios);

	/* A priority's oldest QPs have been exposed to the most. */
	for_each_row(prio, &prios) {
		filter = filter_port_of(prio);
		filter.given |= FILTER_PRIO | FILTER_LIMIT;
		filter.prio = row_uint(prio, A(PRIO));
		/* Asking for more than there are would walk every other QP. */
		filter.limit = fmin(wanted, row_uint(prio, A(QPS)));
		err = err ?: input_dump(QPS, &filter, pass_exposed, &search);
		err = err == -ENODEV ? 0 : err;
	}
	rows_free(&prios);
	rows_free(&search.found);
	return err;
}
