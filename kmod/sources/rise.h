/* SPDX-License-Identifier: GPL-2.0 */
/* How much one of a driver's statistics has really risen. */
#ifndef ROCETEL_RISE_H
#define ROCETEL_RISE_H

#include "sources/stats.h"

/* A statistic as it was last read. @read_at is 0 before that. */
struct rocetel_last {
	u64 value;
	u64 read_at;
	u32 rise;
	/* It has since been lower than @value, which is not believed yet. */
	bool in_doubt;
};

u64 rocetel_rise(struct rocetel_last *last, const struct rocetel_stat *stat,
		 u64 value, const struct rocetel_raw *raw);

#endif
