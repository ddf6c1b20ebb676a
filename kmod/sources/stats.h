/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a driver's raw statistics into counters that only rise. */
#ifndef ROCETEL_STATS_H
#define ROCETEL_STATS_H

#include "vendors/vendor.h"

/* Raw values that the driver could not read, and that it does not now count. */
#define ROCETEL_UNREADABLE	U64_MAX
#define ROCETEL_UNLISTED	(U64_MAX - 1)

/* One list of a driver's statistics, matched against one vendor table. */
struct rocetel_stats;

/* One reading of such a list. */
struct rocetel_raw {
	const u64 *values;
	u64 time;
	/* The highest speed that the port has had, or 0. */
	u32 speed_mbps;
	/* The priorities that have a traffic class to themselves. */
	u8 own_class;
	/* Priorities that it leaves out. ROCETEL_NO_PRIO's bit is the port. */
	u16 skipped;
	/* The call returns no error, so a failure may show as 0. */
	bool fails_as_zero;
};

/* The counters of one port, priority or counter set. */
struct rocetel_totals {
	/* @known is what the last reading supplied; other values are kept. */
	struct rocetel_counters total;
	/* The last reading's increments. A counter's first has none. */
	struct rocetel_counters delta;
	DECLARE_BITMAP(ever_known, ROCETEL_NR_COUNTERS);
};

struct rocetel_stats *rocetel_stats_new(const struct rocetel_stat *table,
					bool by_prio);
void rocetel_stats_unmap(struct rocetel_stats *list);
void rocetel_stats_forget(struct rocetel_stats *list);
bool rocetel_stats_map(struct rocetel_stats *list, const char *name, u32 index);
void rocetel_stats_read(struct rocetel_stats *list,
			const struct rocetel_raw *raw,
			struct rocetel_totals *totals);
bool rocetel_stats_is_frozen(const struct rocetel_stats *list);
void rocetel_stats_add_raw(const struct rocetel_stats *list,
			   struct rocetel_counters *sum);

void rocetel_totals_begin(struct rocetel_totals *totals, u64 time);
void rocetel_totals_end(struct rocetel_totals *totals);

void rocetel_unmapped_note(struct rocetel_unmapped *unmapped, const char *name);

#endif
