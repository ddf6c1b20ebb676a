/* SPDX-License-Identifier: GPL-2.0 */
/* One reading of everything that is exported. */
#ifndef ROCETEL_SCRAPE_H
#define ROCETEL_SCRAPE_H

#include "input/input.h"

#define SCRAPE_USAGE "[top N] [owners N] [ports-only] [public-qps]"
#define SCRAPE_HELP							\
	"  top         list the N most congested QPs (20)\n"		\
	"  owners      list at most N owners (200)\n"			\
	"  ports-only  leave out owners and QPs, which name jobs and peers\n" \
	"  public-qps  put them in a file too, or serve them without a token\n"

struct scrape_limits {
	size_t qps, owners;
	bool ports_only, public_qps;
	bool withheld;	/* whoever reads it may not know of owners and QPs */
};

extern const struct scrape_limits scrape_defaults;

bool scrape_parse(struct scrape_limits *limits, struct args *args);

/* Open the input, write the metrics, and close it. A part that fails is left
 * out and reported as a metric. Returns an error if the module is down.
 */
int scrape(FILE *out, const struct scrape_limits *limits);

#endif
