// SPDX-License-Identifier: GPL-2.0
/* Where a step has two explanations, the one that adds less is taken. */
#include <linux/math64.h>

#include "model/status.h"
#include "sources/rise.h"

/* Traffic between a NIC's own QPs is counted too, and needs no link. */
#define SLOWEST_MBPS		100000U
#define FASTEST_MBPS		1600000U
#define SMALLEST_FRAME_BYTES	84
/* A NIC may be this late with a count, or with the time of a long pause. */
#define LATE_COUNT_US		USEC_PER_SEC
#define LATE_TIME_US		(60 * USEC_PER_SEC)
/* How near the top an idle 32-bit counter must be, for a fall to be a wrap. */
#define NEAR_THE_TOP		BIT(20)

/* Twice what the link could have carried since @since. */
static u64 most_possible(unsigned int id, u64 since,
			 const struct rocetel_raw *raw)
{
	u64 span_us = (raw->time - since) / NSEC_PER_USEC, bytes;
	u32 mbps = max(raw->speed_mbps ?: FASTEST_MBPS, SLOWEST_MBPS);

	if (rocetel_is(id, UNIT(US)))
		return 2 * span_us + LATE_TIME_US;
	bytes = 2 * (span_us + LATE_COUNT_US) * (mbps / BITS_PER_BYTE);
	return rocetel_is(id, UNIT(BYTES)) ? bytes :
					     bytes / SMALLEST_FRAME_BYTES;
}

/* A long enough wait makes any step possible, so its pace is asked too. */
static bool has_wrapped(const struct rocetel_last *last, u64 value, u64 limit)
{
	u32 forward = value - last->value;

	return !last->in_doubt && forward <= min_t(u64, limit, S32_MAX) &&
	       forward <= value + NEAR_THE_TOP + 4ULL * last->rise;
}

/* A torn read dips, and a failed one gives 0. If the old value comes back after
 * such a fall was believed, it would be counted again.
 */
static bool is_doubtful(const struct rocetel_last *last, u64 value,
			const struct rocetel_raw *raw)
{
	if (!value)
		return raw->fails_as_zero;
	return value > last->value / 2 && !last->in_doubt;
}

u64 rocetel_rise(struct rocetel_last *last, const struct rocetel_stat *stat,
		 u64 value, const struct rocetel_raw *raw)
{
	u64 limit = most_possible(stat->counter, last->read_at, raw);
	bool narrow = stat->flags & STAT_32BIT;
	u64 rise = value - last->value;

	if (!last->read_at) {
		rise = 0;
	} else if (value >= last->value) {
		if (narrow && rise > U32_MAX) {
			rocetel_lose(IMPOSSIBLE_RISES, 1);
			rise = (u32)rise > S32_MAX ? 0 : (u32)rise;
		}
	} else if (narrow && has_wrapped(last, value, limit)) {
		rise = (u32)rise;
	} else {
		last->in_doubt = is_doubtful(last, value, raw);
		if (last->in_doubt)
			return 0;
		rocetel_lose(COUNTER_RESETS, 1);
		rise = value <= last->value / 2 ? value : 0;
	}

	if (rise > limit) {
		rocetel_lose(IMPOSSIBLE_RISES, 1);
		rise = 0;
	}
	*last = (struct rocetel_last){
		.value = value,
		.read_at = raw->time,
		.rise = min_t(u64, rise, U32_MAX),
	};
	return rise;
}
