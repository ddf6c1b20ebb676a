/* SPDX-License-Identifier: GPL-2.0 */
/* Fill the model, from the module or from the file that -f names. Functions
 * return 0 or a negative errno, and a filter may be NULL.
 */
#ifndef ROCETEL_INPUT_H
#define ROCETEL_INPUT_H

#include "input/client.h"
#include "model/suffering.h"

#define SPAN_USAGE "[for DURATION | last DURATION]"

typedef bool qp_test(const struct row *qp);

/* How to measure QPs' rates by their sequence numbers. */
struct pacing {
	double seconds;
	bool whole;		/* go on until every QP has had its turn */
	qp_test *wanted;	/* or NULL for all */
};

/* A time to watch, or one to look back. With neither, the present. */
struct span {
	double watch, last;
	/* A watch begins with this, for as long as both allow. */
	struct pacing pacing;
};

bool span_parse(struct span *span, struct args *args);

int input_open(void);
/* One line with the cause and the cure, and death with it after an error. */
const char *input_explain(int err);
void input_check(int err);

/* What to tell a pod that shares the host's RDMA devices, which has no port. */
#define LOOK_FROM_HOST \
	"This host's RoCE ports, and all QPs on them, are outside this network namespace: run rocetel on the host, with \"qp show pod NAME\"."
bool input_is_shut_out(void);

/* Stream one kind of row, by the keywords of the filter that apply to it. */
int input_dump(enum kind kind, const struct filter *filter, row_fn *fn,
	       void *data);
/* Read these kinds anew. What the snapshot had become its earlier readings. A
 * want of privilege is noted there, and is no error.
 */
int input_read(struct snapshot *shot, unsigned int wanted,
	       const struct filter *filter);
/* The first reading, with rates over the span, or for none over the last few
 * seconds. A file's own span stands for any watch. These two die on an error.
 */
void input_span(struct snapshot *shot, unsigned int wanted,
		const struct filter *filter, struct span span);
/* Ports and priorities, with their rates over the last few seconds. What
 * cannot be read is left out. The second adds only the rates, to these kinds.
 */
void input_present(struct snapshot *shot);
void input_recall(struct snapshot *shot);
#define PRESENT_KINDS \
	(BIT(POLLERS) | BIT(STATUS) | BIT(PORTS) | BIT(PRIORITIES))
/* Wait for -i's interval, and read again. False when -c's count is reached. */
bool input_next(struct snapshot *shot, unsigned int wanted,
		const struct filter *filter);

/* pacing.c: add rates to a snapshot's QPs, which later readings keep. Returns
 * NULL, or for free() why some could not be queried.
 */
char *input_pace(struct snapshot *shot, struct pacing pacing);
void input_keep_paces(struct snapshot *shot, struct snapshot *older);
qp_test qp_lacks_bytes, qp_is_devx;

extern const struct filter with_own_signs;

/* ask.c: have the ports read now, and wait a moment. It needs CAP_NET_ADMIN. */
void input_ask(const struct filter *filter);
/* host.c: a copy of a port's row, with what sysfs and /proc know of it. */
struct row *host_describe(const struct row *port);

/* congestion.c: pass on at most the wanted QPs, as shares_take() chooses them,
 * at no cost for each QP of an untroubled priority.
 */
int input_congested(size_t wanted, row_fn *fn, void *data);
int input_congested_in(const struct snapshot *present, size_t wanted,
		       row_fn *fn, void *data);

#endif
