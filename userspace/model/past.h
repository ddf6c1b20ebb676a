/* SPDX-License-Identifier: GPL-2.0 */
/* What the events say: storms, and why QPs failed. */
#ifndef ROCETEL_PAST_H
#define ROCETEL_PAST_H

#include "model/snapshot.h"

#define SECOND		1000000000ULL
#define EVENT(name)	ROCETEL_EVENT_##name
#define FAILURE(name)	ROCETEL_FAILURE_##name

static inline bool event_is(const struct row *row, enum rocetel_event event)
{
	return row_uint(row, A(EVENT)) == event;
}

struct storm {
	const struct row *event;	/* its latest */
	uint64_t start, end;
	bool sent, raging;
};

struct storms {
	struct storm *all;		/* for free() */
	size_t count;
};

/* The storms of the row's port and bond that had not ended before a time. */
struct storms storms_find(const struct snapshot *shot, const struct row *row,
			  uint64_t since);
/* When the QP failed, or could not connect; or 0. */
uint64_t failure_time(const struct row *row);
/* Whether the QP was connected within this time, and on the event's priority as
 * far as is known.
 */
bool qp_was_exposed(const struct row *qp, const struct row *event,
		    uint64_t from, uint64_t until);

struct cause {
	const char *id;
	const char *what;	/* a clause */
	const char *cure;	/* sentences */
};

/* Neither is ever NULL. The event may lack its path. */
const struct cause *failure_cause(uint64_t failure);
const struct cause *connect_cause(const struct row *event);

#endif
