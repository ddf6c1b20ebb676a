// SPDX-License-Identifier: GPL-2.0
#include "model/suffering.h"

/* A counter set may be read seldom, and a scrape may have been missed. */
#define OWN_SECONDS	15
#define MAX_SHARES	1024

enum { PRIO_PAST, OWN_PAST, PRIO_NOW, OWN_NOW };

/* The QPs of one job on one port. */
struct share {
	struct row *like;
	struct ranking ranking;
	struct rows best;
	size_t taken, port_taken, job_taken;
};

/* What no priority was given, such as a link's pauses, may be any one's. */
static double sign_rate(const struct snapshot *shot, const struct row *prio,
			unsigned int id)
{
	double rate;

	if (row_rate(prio, BEST_SOURCE, id, &rate) && rate)
		return rate;
	if (!prio->port || !row_rate(prio->port, BEST_SOURCE, id, &rate) ||
	    !rate)
		return 0;
	for_each_row(other, &shot->rows[PRIORITIES]) {
		if (other->port == prio->port &&
		    row_rise(other, BEST_SOURCE, id).count)
			return 0;
	}
	return rate;
}

struct troubles troubles_of(const struct snapshot *shot)
{
	struct troubles found = { .time = shot->time };

	for_each_row(prio, &shot->rows[PRIORITIES]) {
		struct trouble one = {
			.port_id = row_uint(prio, A(PORT_ID)),
			.prio = row_uint(prio, A(PRIO)),
		};

		if (!row_uint(prio, A(QPS)))
			continue;
		for (unsigned int id = 1; id < COUNTERS; id++) {
			if (counters[id].traits & TRAIT(PAUSE_SIGN))
				one.pauses += sign_rate(shot, prio, id);
			else if (counters[id].traits & ANY_SIGN)
				one.others += sign_rate(shot, prio, id);
		}
		if (one.pauses || one.others)
			*push(found.all, found.count) = one;
	}
	return found;
}

double trouble_level(const struct troubles *troubles, const struct row *row)
{
	/* A QP's own counters tell of its marks and loss, but not of pauses. */
	bool counted = row_has(row, A(LQPN)) &&
		       (row_has(row, A(HW)) || row_has(row, A(WIRE)));

	for_each_ptr(one, troubles->all, troubles->count) {
		if (one->port_id == row_uint(row, A(PORT_ID)) &&
		    row_is(row, A(PRIO), one->prio))
			return one->pauses + !counted * one->others;
	}
	return 0;
}

static struct score urgency(const struct troubles *troubles,
			    const struct row *qp)
{
	struct score ever = congestion_score(qp, false);
	double level = trouble_level(troubles, qp);
	double age = troubles->time / 1e9 - row_uint(qp, A(CONGESTED_AT)) / 1e9;

	if (ever.own && (age < OWN_SECONDS || !row_has(qp, A(CONGESTED_AT))))
		return (struct score){ true, OWN_NOW, ever.own };
	if (level)
		return (struct score){ true, PRIO_NOW, level };
	if (ever.own)
		return (struct score){ true, OWN_PAST, ever.own / age };
	return (struct score){ ever.known, PRIO_PAST, ever.exposure };
}

static bool same_job(const struct row *a, const struct row *b)
{
	if (row_has(a, A(JOB)) || row_has(a, A(POD_UID)))
		return row_same(a, b, A(JOB), A(POD_UID));
	return row_same(a, b, A(JOB), A(COMM), A(OWNER), A(CGROUP));
}

int shares_offer(const struct row *qp, void *data)
{
	struct shares *shares = data;
	struct score score = urgency(shares->troubles, qp);
	size_t at = shares->count;

	if (!score.known)
		return 0;
	while (at && !(row_same(shares->all[at - 1].like, qp, A(PORT_ID)) &&
		       same_job(shares->all[at - 1].like, qp)))
		at--;
	if (!at && shares->count < MAX_SHARES)
		*push(shares->all, shares->count) = (struct share){
			.like = row_copy(qp), .ranking.limit = shares->wanted,
		};
	at = at ?: shares->count;
	ranking_offer(&shares->all[at - 1].ranking, qp, score);
	return 0;
}

static bool goes_before(const struct troubles *troubles, const struct share *a,
			const struct share *b)
{
	struct score x = urgency(troubles, a->best.row[a->taken]);
	struct score y = urgency(troubles, b->best.row[b->taken]);

	return (descending(x.own >= PRIO_NOW, y.own >= PRIO_NOW) ?:
		descending(b->port_taken, a->port_taken) ?:
		descending(b->job_taken, a->job_taken) ?:
		descending(x.own, y.own) ?:
		descending(x.exposure, y.exposure)) < 0;
}

void shares_take(struct shares *shares, struct rows *rows)
{
	struct share *next;

	for_each_ptr(share, shares->all, shares->count)
		ranking_take(&share->ranking, &share->best);
	while (rows->count < shares->wanted) {
		next = NULL;
		for_each_ptr(share, shares->all, shares->count) {
			if (share->taken == share->best.count)
				continue;
			if (!next || goes_before(shares->troubles, share, next))
				next = share;
		}
		if (!next)
			break;
		rows_add(next->best.row[next->taken++], rows);
		for_each_ptr(share, shares->all, shares->count) {
			share->port_taken += row_same(share->like, next->like,
						      A(PORT_ID));
			share->job_taken += same_job(share->like, next->like);
		}
	}
	for_each_ptr(share, shares->all, shares->count) {
		rows_free(&share->best);
		row_free(share->like);
	}
	free(shares->all);
}
