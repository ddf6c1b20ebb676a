/* SPDX-License-Identifier: GPL-2.0 */
/* The live view. It is a program of its own, rocetel-top, so that no other
 * command waits for ncurses to load.
 */
#ifndef ROCETEL_TOP_H
#define ROCETEL_TOP_H

#include "input/input.h"
#include "model/signal.h"

#define TOP_KINDS	(BIT(PORTS) | BIT(PRIORITIES) | BIT(QPS))
#define PAST_LEN	128

enum sort { BY_RATE, BY_MARKS, BY_CNPS, BY_LOSS, BY_PAUSED, SORTS };
enum grouping { EACH_QP, EACH_OWNER, EACH_PEER, GROUPINGS };
enum panes { BOTH_PANES, PORTS_ONLY, QPS_ONLY, PANE_CHOICES };

extern const char *const sort_names[SORTS];
extern const char *const grouping_names[GROUPINGS];

/* A port or a priority, and its past. */
struct port_line {
	const struct row *row;
	uint64_t key;
	struct level levels[GAUGES];
	float past[SORTS][PAST_LEN];	/* the newest is last */
};

/* A QP, or the sum of a group that starts with it. */
struct qp_line {
	const struct row *qp;
	struct level levels[GAUGES];
	size_t count;
	uint64_t differs;	/* bits for port, priority, owner and peer */
};

struct top {
	struct filter filter;
	struct snapshot shot;
	struct port_line *ports;
	size_t port_count;
	enum sort sort;
	enum grouping grouping;
	enum panes panes;
	size_t lines;		/* of QPs, when piped */
	size_t scroll;
	bool frozen;
};

/* lines.c: take in a new snapshot; give its QPs' lines in order, for free(). */
void top_update(struct top *top);
struct qp_line *top_rank(const struct top *top, size_t *count);

/* frame.c: a height of 0 is a pipe's. Headings begin with HEADING. */
#define HEADING '\a'
char *top_frame(struct top *top, int width, int height);

/* screen.c: returns 0 or a negative errno, with the terminal restored. */
int top_screen(struct top *top);

#endif
