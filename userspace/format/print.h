/* SPDX-License-Identifier: GPL-2.0 */
/* Text for people, apart from tables. */
#ifndef ROCETEL_PRINT_H
#define ROCETEL_PRINT_H

#include "analysis/finding.h"
#include "format/json.h"
#include "format/table.h"
#include "model/label.h"

/* details.c: every field, as "key value" pairs wrapped to the terminal. */
void details_row(const struct row *row);

/* chart.c: bars of one character. */
/* Take up the user's locale. Bars are ASCII unless it is UTF-8. */
void chart_init(void);
/* Anything above 0 shows. */
const char *chart_bar(double value, double highest);

/* hints.c: why figures may be missing or stale, and what to do about it. */
/* Each prints text lines, or with -j adds strings to an open array. */
void hints_for_poller(const struct row *poller);
void hints_for_module(const struct row *status);

/* event.c */
/* exposed has some of a storm's QPs, or is NULL if they were not listed. */
void event_print(const struct row *event, const struct rows *exposed);

/* findings.c */
typedef void finding_fn(const struct finding *finding);

extern const char *const status_words[];

/* The start of the first line, which the caller ends. */
void findings_print_verdict(const struct findings *findings, int status);
void findings_print(const struct findings *findings);
/* put_more, which may be NULL, adds keys to each finding's object. */
void findings_json(const struct findings *findings, const char *key,
		   finding_fn *put_more);

#endif
