// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/slab.h>

#include "model/status.h"
#include "sources/tap/stream.h"

#define RX		ROCETEL_DIRECTION_RX
#define TX		ROCETEL_DIRECTION_TX
#define PSN_BITS	24
#define PSN_MASK	GENMASK(PSN_BITS - 1, 0)
#define HOLE_WINDOW	64
#define RESENT \
	(CTR_BIT(TX_RETRANSMIT_PACKETS) | CTR_BIT(TX_RETRANSMIT_BYTES))

static s32 psn_distance(u32 from, u32 to)
{
	return sign_extend32(to - from, PSN_BITS - 1);
}

void rocetel_stream_init(struct rocetel_stream *stream)
{
	spin_lock_init(&stream->lock);
	stream->ect[RX] = -1;
	stream->ect[TX] = -1;
}

struct rocetel_stream *rocetel_stream_new(void)
{
	struct rocetel_stream *stream;

	stream = kzalloc(sizeof(*stream), GFP_NOWAIT | __GFP_NOWARN);
	if (rocetel_allocated(stream))
		rocetel_stream_init(stream);
	return stream;
}

/* A QP that is reset will connect with new PSNs. Call with interrupts off. */
void rocetel_stream_restart(struct rocetel_stream *stream)
{
	spin_lock(&stream->lock);
	stream->requests[RX].started = false;
	stream->requests[TX].started = false;
	stream->responses.started = false;
	stream->holes = 0;
	stream->fillers = 0;
	stream->timing = false;
	WRITE_ONCE(stream->failure, 0);
	spin_unlock(&stream->lock);
}

enum rocetel_failure
rocetel_stream_failure(const struct rocetel_stream *stream)
{
	return READ_ONCE(stream->failure);
}

/* Call with interrupts off. */
int rocetel_stream_outstanding(struct rocetel_stream *stream, s32 *acked_psn)
{
	const struct rocetel_sequence *sent = &stream->requests[TX];
	int outstanding = -1;

	spin_lock(&stream->lock);
	if (sent->started) {
		*acked_psn = stream->acked_psn;
		outstanding = psn_distance(stream->acked_psn, sent->next) > 1;
	}
	spin_unlock(&stream->lock);
	return outstanding;
}

/* The first three codes are in the order of the failures. */
static u8 failure_of(const struct rocetel_frame *frame,
		     enum rocetel_direction dir)
{
	if (dir == TX)
		return ROCETEL_FAILURE_REFUSED_REQUEST;
	return frame->nak_code > 3 ? 0 :
		ROCETEL_FAILURE_REMOTE_INVALID_REQUEST + frame->nak_code - 1;
}

/* Returns whether its packets are ECN-capable, or -1. @latency may be NULL. */
s8 rocetel_stream_read(const struct rocetel_stream *stream,
		       struct rocetel_counters *counters,
		       struct rocetel_latency *latency)
{
	s8 ect = READ_ONCE(stream->ect[TX]);
	int id;

	rocetel_counters_reset(counters, ktime_get_ns());
	for (id = 1; id < ROCETEL_WIRE_COUNTERS; id++)
		rocetel_set(counters, id, READ_ONCE(stream->value[id]));
	/* At worst, a mean that is out by one sample. */
	if (latency)
		*latency = stream->latency;
	return ect >= 0 ? ect : READ_ONCE(stream->ect[RX]);
}

/* Returns how far ahead of its turn the packet is, and moves on if it is new.
 * A read takes one PSN for each packet of its response.
 */
static __always_inline s32 advance(struct rocetel_sequence *sequence,
				   const struct rocetel_frame *frame, u32 mtu,
				   u32 *psns)
{
	s32 ahead = psn_distance(sequence->next, frame->psn);

	*psns = 1;
	if (frame->read_len && mtu)
		*psns = (frame->read_len - 1) / mtu + 1;
	if (!sequence->started || (sequence->loose && ahead > 0))
		ahead = 0;
	if (ahead >= 0) {
		sequence->next = (frame->psn + *psns) & PSN_MASK;
		sequence->started = true;
		sequence->loose = frame->read_len && !mtu;
	}
	return ahead;
}

static void sent_request(struct rocetel_stream *stream,
			 const struct rocetel_frame *frame, u32 mtu,
			 struct rocetel_tally *tally)
{
	u32 psns;

	if (!stream->requests[TX].started)
		stream->acked_psn = (frame->psn - 1) & PSN_MASK;
	if (advance(&stream->requests[TX], frame, mtu, &psns) < 0) {
		tally->counters |= RESENT;
		/* An ACK could now be for either copy. */
		stream->timing = false;
	} else if (frame->wants_ack && !stream->timing) {
		stream->timing = true;
		stream->timed_psn = frame->psn;
		stream->timed_at = ktime_get_ns();
	}
}

static u64 shift_holes(u64 holes, u32 by)
{
	return by < HOLE_WINDOW ? holes << by : 0;
}

/* A packet that fills a hole was late, unless those after it come again too, in
 * which case the sender has gone back. Only the next packet can tell.
 */
static void received_request(struct rocetel_stream *stream,
			     const struct rocetel_frame *frame, u32 mtu,
			     struct rocetel_tally *tally)
{
	u32 psns, behind;
	s32 ahead;

	ahead = advance(&stream->requests[RX], frame, mtu, &psns);
	behind = -ahead - 1;
	if (ahead < 0 && behind < HOLE_WINDOW &&
	    stream->holes & BIT_ULL(behind)) {
		stream->holes &= ~BIT_ULL(behind);
		stream->after_filler = (frame->psn + psns) & PSN_MASK;
		stream->fillers++;
		return;
	}

	if (ahead > 0 ||
	    (ahead < 0 && psn_distance(stream->after_filler, frame->psn) >= 0))
		tally->duplicates = stream->fillers;
	else
		tally->late = stream->fillers;
	stream->fillers = 0;

	if (ahead < 0) {
		tally->duplicates++;
	} else if (ahead > 0) {
		tally->counters |= CTR_BIT(RX_OUT_OF_SEQUENCE);
		stream->holes = ~shift_holes(~stream->holes, ahead);
	}
	if (ahead >= 0)
		stream->holes = shift_holes(stream->holes, psns);
	if (tally->late)
		tally->counters |= CTR_BIT(RX_LATE_PACKETS);
	if (tally->duplicates)
		tally->counters |= CTR_BIT(RX_DUPLICATES);
}

static void received_answer(struct rocetel_stream *stream,
			    const struct rocetel_frame *frame,
			    struct rocetel_tally *tally)
{
	struct rocetel_latency *latency = &stream->latency;
	s64 change;
	u64 rtt;

	if (psn_distance(stream->acked_psn, frame->psn) > 0)
		stream->acked_psn = frame->psn;
	if (!stream->timing || psn_distance(stream->timed_psn, frame->psn) < 0)
		return;

	rtt = max(ktime_get_ns() - stream->timed_at, 1ULL);
	stream->timing = false;
	tally->rtt_ns = rtt;
	if (latency->samples) {
		/* Smoothed as RFC 3550 does it. */
		change = abs((s64)(rtt - stream->last_rtt_ns));
		latency->jitter_ns += (change - (s64)latency->jitter_ns) / 16;
	}
	stream->last_rtt_ns = rtt;
	latency->min_ns = min_not_zero(latency->min_ns, rtt);
	latency->max_ns = max(latency->max_ns, rtt);
	latency->sum_ns += rtt;
	latency->samples++;
}

static void follow_sequence(struct rocetel_stream *stream,
			    const struct rocetel_frame *frame,
			    enum rocetel_direction dir, u32 mtu,
			    struct rocetel_tally *tally)
{
	u32 psns;

	switch (frame->role) {
	case ROCETEL_ROLE_NONE:
		break;
	case ROCETEL_ROLE_REQUEST:
		if (dir == TX)
			sent_request(stream, frame, mtu, tally);
		else
			received_request(stream, frame, mtu, tally);
		break;
	case ROCETEL_ROLE_READ_RESPONSE:
		if (dir == TX &&
		    advance(&stream->responses, frame, 0, &psns) < 0)
			tally->counters |= RESENT;
		fallthrough;
	case ROCETEL_ROLE_ACK:
		if (dir == RX)
			received_answer(stream, frame, tally);
		break;
	case ROCETEL_ROLE_ERROR_NAK:
		WRITE_ONCE(stream->failure, failure_of(frame, dir));
		fallthrough;
	default:
		if (dir == RX)
			stream->timing = false;
	}
}

static void add(u64 *value, u32 amount)
{
	WRITE_ONCE(*value, *value + amount);
}

/* Completes the tally and counts it. @mtu is 0 if unknown. */
void rocetel_stream_count(struct rocetel_stream *stream,
			  const struct rocetel_frame *frame,
			  enum rocetel_direction dir, u32 mtu,
			  struct rocetel_tally *tally)
{
	unsigned long flags;
	unsigned int id;

	/* It nests in the QP lock, which some drivers' interrupts take. */
	spin_lock_irqsave(&stream->lock, flags);
	if (frame->opcode != ROCETEL_OPCODE_CNP)
		WRITE_ONCE(stream->ect[dir], !!(frame->tos & ROCETEL_ECN_MASK));
	follow_sequence(stream, frame, dir, mtu, tally);
	add(&stream->value[CTR(RX_PACKETS) + dir], 1);
	add(&stream->value[CTR(RX_BYTES) + dir], tally->bytes);
	rocetel_for_each_tallied(id, tally)
		add(&stream->value[id], rocetel_tally_of(tally, id));
	spin_unlock_irqrestore(&stream->lock, flags);
}
