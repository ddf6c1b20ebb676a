/* SPDX-License-Identifier: GPL-2.0 */
/* A block of counters in which each is either known or absent. */
#ifndef ROCETEL_COUNTERS_H
#define ROCETEL_COUNTERS_H

#include <linux/bitops.h>
#include <linux/rocetel.h>

#define ROCETEL_PRIOS		8
/* Where rows go by priority: the whole port, or no known priority. */
#define ROCETEL_NO_PRIO		ROCETEL_PRIOS
#define ROCETEL_DIRECTIONS	2
#define ROCETEL_NR_COUNTERS	(ROCETEL_A_COUNTERS_MAX + 1)

#define CTR(name)		ROCETEL_A_COUNTERS_##name
#define CTR_BIT(name)		BIT(CTR(name))

/* Each of these shows that the fabric or the NIC lost a packet. */
#define ROCETEL_LOSS_SIGNS						\
	(CTR_BIT(RX_OUT_OF_SEQUENCE) | CTR_BIT(RX_SEQ_NAKS) |		\
	 CTR_BIT(ACK_TIMEOUTS) | CTR_BIT(TX_RETRANSMIT_PACKETS) |	\
	 CTR_BIT(RX_DISCARDS) | CTR_BIT(RX_ICRC_ERRORS))
#define ROCETEL_ECN_SIGNS						\
	(CTR_BIT(RX_CE_PACKETS) | CTR_BIT(RX_CNP_PACKETS) |		\
	 CTR_BIT(TX_CNP_PACKETS))
#define ROCETEL_PAUSE_SIGNS						\
	(CTR_BIT(RX_PAUSE_FRAMES) | CTR_BIT(TX_PAUSE_FRAMES) |		\
	 CTR_BIT(RX_PAUSE_US) | CTR_BIT(TX_PAUSE_US))
#define ROCETEL_TIMES							\
	(CTR_BIT(RX_PAUSE_US) | CTR_BIT(TX_PAUSE_US) |			\
	 CTR_BIT(RX_LINK_PAUSE_US) | CTR_BIT(TX_LINK_PAUSE_US))
#define ROCETEL_BYTES							\
	(CTR_BIT(RX_BYTES) | CTR_BIT(TX_BYTES) | CTR_BIT(RX_ETH_BYTES) |\
	 CTR_BIT(TX_ETH_BYTES) | CTR_BIT(TX_RETRANSMIT_BYTES))
#define ROCETEL_ROCE_TRAFFIC						\
	(CTR_BIT(RX_PACKETS) | CTR_BIT(TX_PACKETS) |			\
	 CTR_BIT(RX_BYTES) | CTR_BIT(TX_BYTES))

static_assert(ROCETEL_NR_COUNTERS <= BITS_PER_LONG);

/* Indexed by attribute. A value whose bit in @known is clear means nothing. */
struct rocetel_counters {
	unsigned long known;
	/* On the monotonic clock. A sum has the time of its newest part. */
	u64 read_at;
	u64 value[ROCETEL_NR_COUNTERS];
};

#define rocetel_for_each_counter(id, mask)				\
	for (unsigned long __left = (mask);				\
	     __left && ((id) = __ffs(__left), true); __left &= __left - 1)

static inline bool rocetel_knows(const struct rocetel_counters *counters,
				 unsigned int id)
{
	return counters->known & BIT(id);
}

static inline u64 rocetel_or_zero(const struct rocetel_counters *counters,
				  unsigned int id)
{
	return rocetel_knows(counters, id) ? counters->value[id] : 0;
}

static inline void rocetel_set(struct rocetel_counters *counters,
			       unsigned int id, u64 value)
{
	counters->known |= BIT(id);
	counters->value[id] = value;
}

static inline void rocetel_add(struct rocetel_counters *counters,
			       unsigned int id, u64 value)
{
	rocetel_set(counters, id, rocetel_or_zero(counters, id) + value);
}

void rocetel_counters_add(struct rocetel_counters *to,
			  const struct rocetel_counters *from,
			  unsigned long mask);
void rocetel_counters_deduct(struct rocetel_counters *from,
			     const struct rocetel_counters *part);
u64 rocetel_counters_sum(const struct rocetel_counters *counters,
			 unsigned long mask);

#endif
