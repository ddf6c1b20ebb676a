/* SPDX-License-Identifier: GPL-2.0 */
/* Fill the model, from the module or from the file that -f names. Functions
 * return 0 or a negative errno, and a filter may be NULL.
 */
#ifndef ROCETEL_INPUT_H
#define ROCETEL_INPUT_H

#include "input/client.h"
#include "model/snapshot.h"

#define SPAN_USAGE "[for DURATION | last DURATION]"

/* A time to watch, or one to look back. With neither, the present. */
struct span {
	double watch, last;
};

bool span_parse(struct span *span, struct args *args);

int input_open(void);
/* One line with the cause and the cure, and death with it after an error. */
const char *input_explain(int err);
void input_check(int err);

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
/* Wait for -i's interval, and read again. False when -c's count is reached. */
bool input_next(struct snapshot *shot, unsigned int wanted,
		const struct filter *filter);

/* congestion.c: stream QPs, among which are the wanted most congested ones, at
 * no cost for each untroubled QP.
 */
int input_congested(size_t wanted, row_fn *fn, void *data);

#endif
