// SPDX-License-Identifier: GPL-2.0
/* Have the module query QPs often enough to follow their sequence numbers. It
 * answers only so many queries a second, so QPs take turns, in batches of as
 * many as can be read in one step.
 */
#include "input/input.h"
#include "model/pace.h"

#define STEP		0.1
#define LEAST_STEPS	2
#define BUSY_WAIT	0.001
#define PATIENCE	1.5

struct turn {
	struct row **qp;
	/* Its place among its device's QPs. */
	size_t rank;
	bool failed;
};

struct run {
	struct turn *turns;
	size_t count;
	/* How long the present batch is watched. */
	double watch;
	struct pace *pace;
	char *trouble;
};

static bool has_run;

static bool is_connected(const struct row *qp)
{
	unsigned int state = row_uint(qp, A(STATE));

	if (row_has(qp, A(STATE)))
		return row_has(qp, A(DST)) && state >= ROCETEL_QP_STATE_RTR &&
		       state < ROCETEL_QP_STATE_ERR;
	return row_uint(qp, A(TYPE)) == ROCETEL_QP_TYPE_RC;
}

bool qp_lacks_bytes(const struct row *qp)
{
	return !row_source(qp, C(TX_BYTES));
}

bool qp_is_devx(const struct row *qp)
{
	return row_has(qp, A(DEVX));
}

static int by_rank(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	return descending(b->rank, a->rank) ?:
	       row_compare(*a->qp, *b->qp, A(IBDEV_INDEX));
}

/* Each device has a budget of its own, so their QPs alternate. */
static void line_up(struct run *run, struct rows *qps, qp_test *wanted)
{
	size_t ranks[64] = {};

	for_each_row(qp, qps) {
		if (is_connected(qp) && (!wanted || wanted(qp)))
			*push(run->turns, run->count) = (struct turn){
				.qp = &qps->row[qp_at],
				.rank = ranks[row_uint(qp, A(IBDEV_INDEX)) %
					      ARRAY_SIZE(ranks)]++,
			};
	}
	sort_array(run->turns, run->count, by_rank);
}

static int take_reply(const struct row *reply, void *data)
{
	struct run *run = data;

	if (row_uint(reply, A(STATE)) < ROCETEL_QP_STATE_RTR ||
	    row_uint(reply, A(STATE)) == ROCETEL_QP_STATE_ERR)
		return -ENOENT;
	pace_add(run->pace, reply, run->watch);
	return 0;
}

/* What stops one QP from being read stops its like on that device. */
static void give_up(struct run *run, const struct row *like, int err)
{
	if (!run->trouble)
		append(&run->trouble, "%s: %s", row_str(like, A(LINK)),
		       client_explain(err));
	for_each_ptr(turn, run->turns, run->count)
		turn->failed |= row_same(*turn->qp, like, A(IBDEV_INDEX)) &&
				row_same(*turn->qp, like, A(DEVX)) &&
				row_same(*turn->qp, like, A(TYPE));
}

static void ask(struct run *run, struct turn *turn, struct pace *pace)
{
	double end = monotonic_seconds() + PATIENCE;
	int err = -EBUSY;

	run->pace = pace;
	while (!turn->failed) {
		mnl_attr_put_u64(client_request(ROCETEL_CMD_QP_QUERY, NULL),
				 A(ID), row_uint(*turn->qp, A(ID)));
		err = client_send(take_reply, run);
		if (!err)
			return;
		if (err == -EBUSY && monotonic_seconds() < end)
			sleep_until(monotonic_seconds() + BUSY_WAIT);
		/* These are what a QP gives that has just gone. */
		else if (err == -ENOENT || err == -EINVAL || err == -EREMOTEIO)
			turn->failed = true;
		else
			give_up(run, *turn->qp, err);
	}
}

/* Returns how many QPs it took, of those that are left. */
static size_t watch_batch(struct run *run, struct turn *turns, size_t left,
			  double seconds)
{
	double start = monotonic_seconds(), step = STEP;
	struct pace *paces = NULL;
	size_t count = 0, alive = 0, round;

	run->watch = INFINITY;
	do {
		pace_start(push(paces, count), *turns->qp);
		step = fmin(step, pace_longest_gap(&paces[count - 1]) / 2);
		ask(run, turns, &paces[count - 1]);
		alive += !turns++->failed;
	} while (count < left && monotonic_seconds() < start + step);

	turns -= count;
	run->watch = fmax(seconds * count / run->count, LEAST_STEPS * step);
	for (round = 1; alive && (round - 0.5) * step < run->watch; round++) {
		sleep_until(start + round * step);
		for_each_ptr(turn, turns, count)
			ask(run, turn, &paces[turn - turns]);
	}
	for_each_ptr(done, turns, count) {
		if (done->failed)
			paces[done - turns].readings = 0;
		pace_finish(&paces[done - turns], done->qp);
	}
	free(paces);
	return count;
}

char *input_pace(struct snapshot *shot, struct pacing pacing)
{
	double end = monotonic_seconds() + pacing.seconds;
	struct run run = {};
	/* A run that is cut short is taken up there by the next. */
	static size_t next;

	if (options.file)
		return NULL;
	has_run = true;
	line_up(&run, &shot->rows[QPS], pacing.wanted);
	if (pacing.whole || next >= run.count)
		next = 0;
	while (next < run.count) {
		next += watch_batch(&run, run.turns + next, run.count - next,
				    pacing.seconds);
		if (!pacing.whole && monotonic_seconds() > end)
			break;
	}
	free(run.turns);
	return run.trouble;
}

void input_keep_paces(struct snapshot *shot, struct snapshot *older)
{
	const struct row *before;

	if (!has_run)
		return;
	rows_index(&older->rows[QPS]);
	for_each_row(qp, &shot->rows[QPS]) {
		before = rows_find(&older->rows[QPS], qp);
		if (before && is_connected(qp))
			pace_copy(before, &shot->rows[QPS].row[qp_at]);
	}
}
