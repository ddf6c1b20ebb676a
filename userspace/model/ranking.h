/* SPDX-License-Identifier: GPL-2.0 */
/* Keep the highest-scoring rows of a stream, in memory bounded by the limit. */
#ifndef ROCETEL_RANKING_H
#define ROCETEL_RANKING_H

#include "model/rate.h"

#define ANY_SIGN (TRAIT(ECN_SIGN) | TRAIT(PAUSE_SIGN) | TRAIT(LOSS_SIGN))

struct score {
	bool known;
	double own;
	double exposure;	/* settles ties */
};

/* The sum of the row's marks, CNPs, pauses and signs of loss, and the same for
 * its exposure: their totals, or their rates.
 */
struct score congestion_score(const struct row *row, bool rates);

/* Start from zeros, with a limit or with 0 for none. */
struct ranking {
	size_t limit;
	unsigned int label;	/* among equals, go by this attribute's text */
	struct ranked {
		struct score score;
		size_t arrival;
		struct row *row;
	} *entries;
	size_t count, offered;
	bool full;		/* entries[limit - 1] is the score to beat */
};

void ranking_offer(struct ranking *ranking, const struct row *row,
		   struct score score);
/* End the ranking, and move its rows out, best and then earliest first. */
void ranking_take(struct ranking *ranking, struct rows *rows);

#endif
