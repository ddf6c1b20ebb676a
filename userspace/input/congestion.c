// SPDX-License-Identifier: GPL-2.0
#include "input/input.h"

/* Of a suffering priority's QPs, so many are searched for other jobs. */
#define SEARCH_QPS 4096

const struct filter with_own_signs = { .given = FILTER_CONGESTED };

static int offer_counted(const struct row *qp, void *shares)
{
	return filter_match(&with_own_signs, qp) ? shares_offer(qp, shares) : 0;
}

static int offer_exposed(const struct row *qp, void *shares)
{
	return filter_match(&with_own_signs, qp) ? 0 : shares_offer(qp, shares);
}

int input_congested_in(const struct snapshot *present, size_t wanted,
		       row_fn *fn, void *data)
{
	struct troubles troubles = troubles_of(present);
	struct shares shares = { .troubles = &troubles, .wanted = wanted };
	struct rows chosen = {};
	struct filter filter;
	int err;

	err = input_dump(QPS, &with_own_signs, offer_counted, &shares);

	for_each_row(prio, &present->rows[PRIORITIES]) {
		filter = filter_port_of(prio);
		filter.given |= FILTER_PRIO | FILTER_LIMIT;
		filter.prio = row_uint(prio, A(PRIO));
		/* In the past, the oldest QPs have been exposed to the most. */
		filter.limit = wanted * congestion_score(prio, false).known;
		if (trouble_level(&troubles, prio)) {
			filter.limit = SEARCH_QPS;
			filter.run_limit = wanted;
		}
		/* Asking for more than there are would walk every other QP. */
		filter.limit = fmin(filter.limit, row_uint(prio, A(QPS)));
		if (filter.limit && !err)
			err = input_dump(QPS, &filter, offer_exposed, &shares);
		err = err == -ENODEV ? 0 : err;
	}
	shares_take(&shares, &chosen);
	for_each_row(qp, &chosen)
		err = err ?: fn(qp, data);
	rows_free(&chosen);
	free(troubles.all);
	return err;
}

int input_congested(size_t wanted, row_fn *fn, void *data)
{
	struct snapshot present = {};
	int err;

	input_present(&present);
	err = input_congested_in(&present, wanted, fn, data);
	snapshot_free(&present);
	return err;
}
