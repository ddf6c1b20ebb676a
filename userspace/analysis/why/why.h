/* SPDX-License-Identifier: GPL-2.0 */
/* From the error lines of a log to the QPs that they are about. */
#ifndef ROCETEL_WHY_H
#define ROCETEL_WHY_H

#include "analysis/failure.h"

#define CLUE_TEXT 640

/* What one error says. All that it does not say is 0. */
struct clue {
	struct clue_keys {
		struct in6_addr src, dst;
		struct in6_addr peer;	/* may be of another network */
		char host[64], link[64], owner[16];
		uint32_t pid, lqpn, failure, error, connecting;
	} keys;				/* for memcmp(), with no padding */
	uint64_t line;
	char text[CLUE_TEXT];
};

struct match {
	const struct clue *clue;
	const struct row *row;		/* a QP or an event; NULL for none */
	uint64_t time, logged;		/* logged is the line's date, or 0 */
	size_t rivals;			/* other QPs that fit as well */
	bool guessed;			/* no address, QP or pid ties them */
	bool from_peer;			/* the line is of the QP's other end */
};

/* match.c */
struct match clue_match(const struct clue *clue, const struct snapshot *shot);
/* explain.c */
void match_explain(const struct match *match, const struct snapshot *shot,
		   struct findings *findings);

#endif
