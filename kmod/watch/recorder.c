// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "model/status.h"
#include "watch/watch.h"

/* A unit of history_len. The default leaves room in 1 MiB for the rest. */
#define UNIT_BYTES	960
#define LARGEST_SAMPLE	(sizeof(struct rocetel_sample) + \
			 ROCETEL_NR_RECORDED * sizeof(struct rocetel_rise))

static size_t most_bytes(const struct rocetel_port *port)
{
	size_t bytes = (size_t)rocetel_param(HISTORY_LEN) * UNIT_BYTES;

	/* They come in hundreds, and count nothing by priority. */
	return port->is_vf ? bytes / 4 : bytes;
}

/* A port with little traffic never pays for the whole buffer. */
static void grow(struct rocetel_recorder *recorder, size_t most)
{
	size_t size = min_t(size_t, most, max_t(size_t, 4 * recorder->size,
						SZ_16K));
	void *new = rocetel_allocated(kvmalloc(size, GFP_KERNEL));

	if (!new)
		return;
	if (recorder->used)
		memcpy(new, recorder->samples, recorder->used);
	kvfree(recorder->samples);
	rocetel_use(HISTORY_BYTES, size - recorder->size);
	recorder->samples = new;
	recorder->size = size;
}

static bool has_room(const struct rocetel_recorder *recorder)
{
	return recorder->size - recorder->used >= LARGEST_SAMPLE;
}

static bool make_room(struct rocetel_port *port)
{
	struct rocetel_recorder *recorder = &port->watch->recorder;
	struct rocetel_episode episodes[ROCETEL_EPISODES];

	if (!has_room(recorder) && recorder->size < most_bytes(port))
		grow(recorder, most_bytes(port));
	if (!has_room(recorder) && recorder->size) {
		spin_lock_irq(&port->lock);
		memcpy(episodes, recorder->episodes, sizeof(episodes));
		spin_unlock_irq(&port->lock);
		rocetel_recorder_thin(recorder, episodes);
	}
	return has_room(recorder);
}

static void fill(struct rocetel_sample *sample, u64 seq,
		 const struct rocetel_reading *reading)
{
	const struct rocetel_counters *delta = reading->delta;
	struct rocetel_rise *rise = sample->rises;
	unsigned int id;

	*sample = (struct rocetel_sample){
		.seq = seq,
		.read_at = delta->read_at,
		.span_ns = min(reading->span_ns, delta->read_at),
		.reader = reading->reader,
		.source = reading->source,
		.prio = reading->prio,
	};
	rocetel_for_each_known(id, delta) {
		if (!rocetel_is(id, TRAIT(RECORDED)))
			continue;
		__set_bit(id, sample->known);
		if (!delta->value[id])
			continue;
		__set_bit(id, sample->rose);
		rise->total = delta->value[id];
		/* In microseconds, or a large rise would overflow. */
		rise->peak = mul_u64_u64_div_u64(min(rise->total, BIT_ULL(43)),
						 USEC_PER_SEC,
						 sample->span_ns /
						 NSEC_PER_USEC ?: 1);
		rise++;
	}
	sample->size = (void *)rise - (void *)sample;
}

void rocetel_record(struct rocetel_port *port,
		    const struct rocetel_reading *reading)
{
	struct rocetel_recorder *recorder = &port->watch->recorder;
	struct rocetel_sample *sample;

	mutex_lock(&recorder->lock);
	if (make_room(port)) {
		sample = recorder->samples + recorder->used;
		fill(sample, recorder->next_seq++, reading);
		recorder->used += sample->size;
	} else {
		rocetel_lose(SAMPLES_EVICTED, 1);
		WRITE_ONCE(recorder->whole_since, ktime_get_ns());
	}
	mutex_unlock(&recorder->lock);
}

static struct rocetel_bookmark *bookmark_of(struct rocetel_recorder *recorder,
					    const void *dump)
{
	struct rocetel_bookmark *marks = recorder->bookmarks, *free = NULL;
	int i;

	for (i = 0; i < ROCETEL_BOOKMARKS; i++) {
		if (marks[i].dump == dump)
			return &marks[i];
		if (!marks[i].dump)
			free = &marks[i];
	}
	free = free ?: &marks[recorder->next_bookmark++ % ROCETEL_BOOKMARKS];
	*free = (struct rocetel_bookmark){ dump };
	return free;
}

/* Returns the first sample from @seq on that ends after @since and is of @prio,
 * or NULL. ROCETEL_NO_PRIO takes any.
 */
const struct rocetel_sample *
rocetel_recorder_find(struct rocetel_recorder *recorder, const void *dump,
		      u64 seq, u64 since, unsigned int prio)
{
	struct rocetel_bookmark *mark = bookmark_of(recorder, dump);
	size_t at = seq && seq >= mark->asked ? mark->offset : 0;
	const struct rocetel_sample *sample;

	lockdep_assert_held(&recorder->lock);
	for (; at < recorder->used; at += sample->size) {
		sample = recorder->samples + at;
		if (sample->seq < seq || sample->read_at < since ||
		    (prio != ROCETEL_NO_PRIO && prio != sample->prio))
			continue;
		*mark = (struct rocetel_bookmark){ dump, seq, sample->seq, at };
		return sample;
	}
	mark->dump = NULL;
	return NULL;
}

static u64 weight_of(const struct rocetel_episode *episode, u64 now)
{
	return !episode->until || now > episode->until + ROCETEL_HISTORY_NS ?
		0 : episode->weight + 1;
}

/* From any context. It joins an episode of its kind that it overlaps. */
void rocetel_keep_episode(struct rocetel_port *port,
			  const struct rocetel_episode *new)
{
	struct rocetel_episode *first = port->watch->recorder.episodes;
	struct rocetel_episode *each, *lightest = first;
	u64 now = ktime_get_ns();
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	for (each = first; each < first + ROCETEL_EPISODES; each++) {
		if (each->storm == new->storm && each->until > new->from) {
			each->from = min(each->from, new->from);
			each->until = max(each->until, new->until);
			each->weight = max(each->weight, new->weight);
			goto unlock;
		}
		if (weight_of(each, now) < weight_of(lightest, now) ||
		    (weight_of(each, now) == weight_of(lightest, now) &&
		     each->until < lightest->until))
			lightest = each;
	}
	*lightest = *new;
unlock:
	spin_unlock_irqrestore(&port->lock, flags);
}

bool rocetel_in_storm(struct rocetel_port *port, u64 time)
{
	const struct rocetel_episode *episodes = port->watch->recorder.episodes;
	bool found = false;
	int i;

	spin_lock_irq(&port->lock);
	for (i = 0; i < ROCETEL_EPISODES; i++)
		found |= episodes[i].storm &&
			 rocetel_episode_has(&episodes[i], time);
	spin_unlock_irq(&port->lock);
	return found;
}

void rocetel_recorder_init(struct rocetel_recorder *recorder)
{
	mutex_init(&recorder->lock);
	recorder->whole_since = ktime_get_ns();
}

void rocetel_recorder_free(struct rocetel_recorder *recorder)
{
	rocetel_use(HISTORY_BYTES, -(s64)recorder->size);
	kvfree(recorder->samples);
}
