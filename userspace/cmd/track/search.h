/* SPDX-License-Identifier: GPL-2.0 */
/* Find the congested QPs of one port with few counter sets. */
#ifndef ROCETEL_SEARCH_H
#define ROCETEL_SEARCH_H

#include <signal.h>

#include "cmd/track/binder.h"

/* A signal has come, so the search is to end. */
extern volatile sig_atomic_t interrupted;

struct culprit {
	const struct row *qp;
	struct values rise;
	uint64_t signs;			/* the sum of those rises */
	double seconds;
};

struct search {
	struct binder *binder;
	double watch;			/* seconds, in each round */
	size_t top;			/* sets followed after each split */

	struct culprit *found;
	size_t found_count;
	size_t rounds;
	unsigned int counted;		/* the traits of what its sets have */
	size_t unbindable;		/* QPs that closed, or were refused */
	size_t unfollowed;		/* QPs in sets beyond the top */
};

struct estimate {
	size_t commands;
	unsigned int rounds;
	double seconds;
};

/* The cost for the chosen port, if it has all the sets asked for and as many
 * sets are congested as can be followed.
 */
struct estimate search_estimate(const struct search *search, size_t qps);
/* Returns false on a refusal. The caller unbinds what is left. */
bool search_link(struct search *search, struct row **qps, size_t count);

#endif
