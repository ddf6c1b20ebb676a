/* SPDX-License-Identifier: GPL-2.0 */
/* What rocetel has changed on NICs. Each change is written down before it is
 * made, so that it can be undone however the command ended. Failures are fatal.
 */
#ifndef ROCETEL_RECORD_H
#define ROCETEL_RECORD_H

#include "cmd/track/nldev.h"

enum change_kind {
	CHANGE_UNDONE,
	CHANGE_ENABLED,		/* an optional counter */
	CHANGE_TRACKED,
	CHANGE_HUNTED,
};

struct change {
	enum change_kind kind;
	struct link_id link;
	uint32_t number;	/* of the QP, or the counter's index */
	uint32_t set;		/* NEW_SET if the answer never came */
	uint64_t epoch, qp_id;	/* the module's, since QP numbers are reused */
};

struct record {
	struct change *change;
	size_t count;
	int file;
};

/* Load the record, and keep other commands from it until this one ends. */
void record_open(struct record *record);
/* Die if the record would be lost with the container that this runs in. */
void record_require_lasting(void);
/* A change to the same thing as the last one replaces it. */
void record_add(struct record *record, const struct change *change);
/* Write the record anew, without what is undone. */
void record_save(struct record *record);

#endif
