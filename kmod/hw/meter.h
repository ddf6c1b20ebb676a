/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a driver's raw statistics into counters that only rise. */
#ifndef ROCETEL_METER_H
#define ROCETEL_METER_H

#include "vendors/vendor.h"

/* Raw values that the driver could not read, and that it does not now count. */
#define ROCETEL_UNREADABLE	U64_MAX
#define ROCETEL_UNLISTED	(U64_MAX - 1)

#define ROCETEL_UNMAPPED_MAX	16
#define ROCETEL_STAT_NAME_LEN	48

struct rocetel_unmapped {
	unsigned int count;
	char name[ROCETEL_UNMAPPED_MAX][ROCETEL_STAT_NAME_LEN];
};

/* One list of a driver's statistics, matched against one vendor table. */
struct rocetel_feed;

/* One reading of such a list. */
struct rocetel_raw {
	const u64 *values;
	u64 time;
	/* The highest speed that the port has had, or 0. */
	u32 speed_mbps;
	/* The priorities that have a traffic class to themselves. */
	u8 own_class;
	/* The call returns no error, so a failure may show as 0. */
	bool fails_as_zero;
};

/* The counters of one port, priority or counter set. */
struct rocetel_meter {
	/* @known is what the last reading supplied; other values are kept. */
	struct rocetel_counters total;
	/* The last reading's increments. A counter's first has none. */
	struct rocetel_counters delta;
	unsigned long ever_known;
};

struct rocetel_feed *rocetel_feed_new(const struct rocetel_stat *table,
				      bool by_prio);
void rocetel_feed_unmap(struct rocetel_feed *feed);
void rocetel_feed_forget(struct rocetel_feed *feed);
bool rocetel_feed_map(struct rocetel_feed *feed, const char *name, u32 index);
void rocetel_feed_read(struct rocetel_feed *feed, const struct rocetel_raw *raw,
		       struct rocetel_meter *meters);
bool rocetel_feed_is_frozen(const struct rocetel_feed *feed);
void rocetel_feed_add_raw(const struct rocetel_feed *feed,
			  struct rocetel_counters *sum);

void rocetel_meter_begin(struct rocetel_meter *meter, u64 time);
void rocetel_meter_end(struct rocetel_meter *meter);

void rocetel_unmapped_note(struct rocetel_unmapped *unmapped, const char *name);

#endif
