/* SPDX-License-Identifier: GPL-2.0 */
/* The tapped packets of one QP or flow: counts, sequence and round trips. */
#ifndef ROCETEL_STREAM_H
#define ROCETEL_STREAM_H

#include <linux/spinlock.h>

#include "model/wire.h"
#include "sources/tap/parse.h"

/* A mask of the counters of RoCE packets. */
#define CTR_BIT(name)	BIT(CTR(name))

/* What one packet adds. It is applied to a stream, a priority and an owner. */
struct rocetel_tally {
	/* Besides packets and bytes, these rise by one, or by @bytes. */
	unsigned long counters;
	u32 bytes;
	/* Earlier packets, whose nature this one has shown. */
	u32 late;
	u32 duplicates;
	/* A round trip that this packet completed, or 0. */
	u64 rtt_ns;
};

struct rocetel_sequence {
	u32 next;
	bool started;
	/* A read of unknown length came last, so a jump is no gap. */
	bool loose;
};

struct rocetel_stream {
	/* Guards the rest. Readers of single values do without it. */
	spinlock_t lock;
	s8 ect[ROCETEL_DIRECTIONS];
	bool timing;
	u8 fillers;
	u8 failure;
	struct rocetel_sequence requests[ROCETEL_DIRECTIONS];
	struct rocetel_sequence responses;
	/* Bit n: the received request n + 1 before the next has not come. */
	u64 holes;
	u32 after_filler;
	u32 timed_psn;
	/* The last request of ours that was answered. */
	u32 acked_psn;
	u64 timed_at;
	u64 last_rtt_ns;
	u64 value[ROCETEL_WIRE_COUNTERS];
	struct rocetel_latency latency;
};

#define rocetel_for_each_tallied(id, tally) \
	for_each_set_bit(id, &(tally)->counters, ROCETEL_WIRE_COUNTERS)

void rocetel_stream_init(struct rocetel_stream *stream);
struct rocetel_stream *rocetel_stream_new(void);
void rocetel_stream_restart(struct rocetel_stream *stream);
s8 rocetel_stream_read(const struct rocetel_stream *stream,
		       struct rocetel_counters *counters,
		       struct rocetel_latency *latency);
enum rocetel_failure
rocetel_stream_failure(const struct rocetel_stream *stream);
int rocetel_stream_outstanding(struct rocetel_stream *stream, s32 *acked_psn);
void rocetel_stream_count(struct rocetel_stream *stream,
			  const struct rocetel_frame *frame,
			  enum rocetel_direction dir, u32 mtu,
			  struct rocetel_tally *tally);

static inline u32 rocetel_tally_of(const struct rocetel_tally *tally,
				   unsigned int id)
{
	if (id == CTR(RX_LATE_PACKETS))
		return tally->late;
	if (id == CTR(RX_DUPLICATES))
		return tally->duplicates;
	return id == CTR(TX_RETRANSMIT_BYTES) ? tally->bytes : 1;
}

#endif
