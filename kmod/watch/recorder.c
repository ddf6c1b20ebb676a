// SPDX-License-Identifier: GPL-2.0
/* Each port's ring of samples, and a copy of those around its last storm. */
#include "model/status.h"
#include "watch/watch.h"

#define AFTERMATH_NS	NSEC_PER_SEC
/* Samples from before a storm, which is noticed some way in. */
#define MAX_PRELUDE	256

static struct rocetel_sample *in_ring(const struct rocetel_recorder *recorder,
				      u64 seq)
{
	return &recorder->ring[seq % rocetel_param(HISTORY_LEN)];
}

/* A port that never has traffic, or a storm, never pays for the buffer. */
static bool provide(struct rocetel_sample **buffer)
{
	struct rocetel_sample *new;

	if (READ_ONCE(*buffer))
		return true;
	new = rocetel_allocated(kvmalloc_array(rocetel_param(HISTORY_LEN),
					       sizeof(*new), GFP_KERNEL));
	if (new && cmpxchg(buffer, NULL, new))
		kvfree(new);
	return new;
}

static bool is_keeping(const struct rocetel_recorder *recorder)
{
	return recorder->kept &&
	       recorder->nr_kept < rocetel_param(HISTORY_LEN) &&
	       recorder->kept_first + recorder->nr_kept == recorder->next &&
	       (recorder->nr_storms || ktime_get_ns() < recorder->keep_until);
}

void rocetel_record(struct rocetel_port *port,
		    const struct rocetel_reading *reading)
{
	struct rocetel_recorder *recorder = &port->watch->recorder;
	const struct rocetel_counters *delta = reading->delta;
	struct rocetel_sample *sample;

	if (!provide(&recorder->ring))
		return;

	spin_lock_irq(&port->lock);
	sample = in_ring(recorder, recorder->next);
	sample->read_at = delta->read_at;
	sample->time = ktime_mono_to_real(delta->read_at);
	sample->span_us = min_t(u64, reading->span_ns / NSEC_PER_USEC, U32_MAX);
	sample->source = reading->source;
	sample->prio = reading->prio;
	rocetel_counters_pack(sample->value, rocetel_recorded_ids, delta);

	if (is_keeping(recorder))
		recorder->kept[recorder->nr_kept++] = *sample;
	recorder->next++;
	spin_unlock_irq(&port->lock);
}

static void start_keeping(struct rocetel_recorder *recorder)
{
	u32 prelude = min(rocetel_param(HISTORY_LEN) / 4, (u32)MAX_PRELUDE);
	u64 from = ktime_get_real_ns() - rocetel_param_ns(STORM_MS) -
		   2 * AFTERMATH_NS;
	u64 seq = recorder->next - min_t(u64, recorder->next, prelude);

	while (seq < recorder->next && in_ring(recorder, seq)->time < from)
		seq++;
	recorder->kept_first = seq;
	for (recorder->nr_kept = 0; seq < recorder->next; seq++)
		recorder->kept[recorder->nr_kept++] = *in_ring(recorder, seq);
}

void rocetel_recorder_storm(struct rocetel_port *port, bool begins)
{
	struct rocetel_recorder *recorder = &port->watch->recorder;
	bool can_keep = begins && provide(&recorder->kept);

	spin_lock_irq(&port->lock);
	if (can_keep && !is_keeping(recorder))
		start_keeping(recorder);
	recorder->nr_storms += begins ? 1 : -1;
	recorder->keep_until = ktime_get_ns() + AFTERMATH_NS;
	spin_unlock_irq(&port->lock);
}

/* Finds the first sample from *@seq on, and sets *@seq to its number. */
bool rocetel_recorder_next(struct rocetel_port *port, u64 *seq,
			   struct rocetel_sample *sample, bool *kept)
{
	const struct rocetel_recorder *recorder = &port->watch->recorder;
	u64 oldest, at;
	bool found;

	spin_lock_irq(&port->lock);
	oldest = recorder->next - min_t(u64, recorder->next,
					rocetel_param(HISTORY_LEN));
	at = max(*seq, oldest);
	if (recorder->nr_kept &&
	    *seq < recorder->kept_first + recorder->nr_kept)
		at = min(at, max(*seq, recorder->kept_first));

	*kept = at - recorder->kept_first < recorder->nr_kept;
	found = at < recorder->next;
	if (found)
		*sample = *kept ? recorder->kept[at - recorder->kept_first] :
				  *in_ring(recorder, at);
	spin_unlock_irq(&port->lock);
	*seq = at;
	return found;
}

void rocetel_recorder_free(struct rocetel_recorder *recorder)
{
	kvfree(recorder->ring);
	kvfree(recorder->kept);
}
