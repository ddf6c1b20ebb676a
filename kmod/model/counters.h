/* SPDX-License-Identifier: GPL-2.0 */
/* A block of counters in which each is either known or absent. */
#ifndef ROCETEL_COUNTERS_H
#define ROCETEL_COUNTERS_H

#include <linux/bitmap.h>
#include <linux/rocetel.h>
#include <rocetel_tables.h>

#define ROCETEL_PRIOS		8
/* Where rows go by priority: the whole port, or no known priority. */
#define ROCETEL_NO_PRIO		ROCETEL_PRIOS
#define ROCETEL_DIRECTIONS	2
#define ROCETEL_NR_COUNTERS	(ROCETEL_A_COUNTERS_MAX + 1)
#define ROCETEL_ABSENT		U64_MAX

#define CTR(name)		ROCETEL_A_COUNTERS_##name

/* Kinds of counter, from the spec. A mask of them means any one. */
#define TRAIT(name)		ROCETEL_COUNTER_TRAIT_##name
#define UNIT(name)		BIT(16 + ROCETEL_COUNTER_UNIT_##name)
#define ROCE_TRAFFIC		BIT(24)
#define NOT_ROCE_TRAFFIC	BIT(25)
#define UNSEQUENCED		BIT(26)
#define ANY_COUNTER		(ROCE_TRAFFIC | NOT_ROCE_TRAFFIC)
#define CONGESTION_SIGN		(TRAIT(ECN_SIGN) | TRAIT(LOSS_SIGN))

/* Indexed by attribute. A value whose bit in @known is clear means nothing. */
struct rocetel_counters {
	DECLARE_BITMAP(known, ROCETEL_NR_COUNTERS);
	/* On the monotonic clock. A sum has the time of its newest part. */
	u64 read_at;
	u64 value[ROCETEL_NR_COUNTERS];
};

extern const u32 rocetel_kinds[ROCETEL_NR_COUNTERS];
/* A QP's exposure has only these, in order. The list ends with 0. */
extern const u16 rocetel_exposure_ids[];

#define rocetel_for_each_known(id, counters) \
	for_each_set_bit(id, (counters)->known, ROCETEL_NR_COUNTERS)

static inline bool rocetel_is(unsigned int id, u32 kinds)
{
	return rocetel_kinds[id] & kinds;
}

static inline bool rocetel_knows(const struct rocetel_counters *counters,
				 unsigned int id)
{
	return test_bit(id, counters->known);
}

static inline u64 rocetel_or_zero(const struct rocetel_counters *counters,
				  unsigned int id)
{
	return rocetel_knows(counters, id) ? counters->value[id] : 0;
}

/* A counter of what was received is followed by its twin for what was sent. */
static inline u64 rocetel_both_ways(const struct rocetel_counters *counters,
				    unsigned int rx)
{
	return rocetel_or_zero(counters, rx) +
	       rocetel_or_zero(counters, rx + 1);
}

static inline bool rocetel_knows_either(const struct rocetel_counters *counters,
					unsigned int rx)
{
	return rocetel_knows(counters, rx) || rocetel_knows(counters, rx + 1);
}

static inline bool rocetel_is_empty(const struct rocetel_counters *counters)
{
	return bitmap_empty(counters->known, ROCETEL_NR_COUNTERS);
}

static inline void rocetel_set(struct rocetel_counters *counters,
			       unsigned int id, u64 value)
{
	__set_bit(id, counters->known);
	counters->value[id] = value;
}

static inline void rocetel_add(struct rocetel_counters *counters,
			       unsigned int id, u64 value)
{
	rocetel_set(counters, id, rocetel_or_zero(counters, id) + value);
}

/* Makes every counter absent, and keeps the values. */
static inline void rocetel_counters_reset(struct rocetel_counters *counters,
					  u64 read_at)
{
	bitmap_zero(counters->known, ROCETEL_NR_COUNTERS);
	counters->read_at = read_at;
}

void rocetel_counters_add(struct rocetel_counters *to,
			  const struct rocetel_counters *from, u32 kinds);
void rocetel_counters_deduct(struct rocetel_counters *from,
			     const struct rocetel_counters *part);
void rocetel_counters_keep(struct rocetel_counters *counters, u32 kinds);
bool rocetel_knows_any(const struct rocetel_counters *counters, u32 kinds);
u64 rocetel_counters_sum(const struct rocetel_counters *counters, u32 kinds);
void rocetel_counters_pack(u64 *values, const u16 *ids,
			   const struct rocetel_counters *counters);

#endif
