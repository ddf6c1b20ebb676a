// SPDX-License-Identifier: GPL-2.0
/* Thins a full recorder. Time is cut into buckets whose length is a power of
 * two and grows with their age, so that a later bucket holds earlier ones
 * whole. Within each, the samples of one poller and priority become one.
 */
#include <linux/log2.h>

#include "model/status.h"
#include "watch/recorder.h"

#define NR_SERIES		(ROCETEL_READER_TAP * (ROCETEL_PRIOS + 1))
/* The first try has one bucket for each doubling of age, per this much room. */
#define BYTES_PER_DETAIL	15000
#define WORST_EPISODE_DETAIL	8

/* The samples of one poller and priority in the present bucket. */
struct series {
	/* Until a second one comes, the first stays where it is. */
	const struct rocetel_sample *only;
	u64 seq;
	u64 from;
	u64 until;
	u8 source;
	DECLARE_BITMAP(known, ROCETEL_NR_COUNTERS);
	DECLARE_BITMAP(rose, ROCETEL_NR_COUNTERS);
	struct rocetel_rise rises[ROCETEL_NR_COUNTERS];
};

struct bucket {
	u64 number;
	unsigned int shift;
	unsigned long episodes;
};

struct pass {
	struct rocetel_recorder *recorder;
	const struct rocetel_episode *episodes;
	const struct rocetel_episode *worst;
	u64 now;
	u64 detail;
	size_t written;
	unsigned long open;
};

/* Too large for a stack, and an allocation might fail when it is needed. */
static DEFINE_MUTEX(series_lock);
static struct series all_series[NR_SERIES];

static struct bucket bucket_of(const struct pass *pass, u64 time)
{
	u64 length = (pass->now - min(time, pass->now)) / pass->detail, detail;
	const struct rocetel_episode *episode;
	struct bucket bucket = {};
	int i;

	for (i = 0; i < ROCETEL_EPISODES; i++) {
		episode = &pass->episodes[i];
		if (!rocetel_episode_has(episode, time))
			continue;
		bucket.episodes |= BIT(i);
		detail = pass->detail *
			 (episode == pass->worst ? WORST_EPISODE_DETAIL : 1);
		length = min(length, (episode->until - episode->from) / detail);
	}
	bucket.shift = ilog2(length | 1);
	bucket.number = time >> bucket.shift;
	return bucket;
}

static void absorb(struct series *series, const struct rocetel_sample *sample)
{
	const struct rocetel_rise *rise = sample->rises;
	struct rocetel_rise *sum;
	unsigned int id;

	series->from = min(series->from, sample->read_at - sample->span_ns);
	series->until = max(series->until, sample->read_at);
	series->source = sample->source;
	bitmap_or(series->known, series->known, sample->known,
		  ROCETEL_NR_COUNTERS);
	for_each_set_bit(id, sample->rose, ROCETEL_NR_COUNTERS) {
		sum = &series->rises[id];
		if (!__test_and_set_bit(id, series->rose))
			*sum = (struct rocetel_rise){};
		sum->total += rise->total;
		sum->peak = max(sum->peak, rise->peak);
		rise++;
	}
}

static void take(struct pass *pass, const struct rocetel_sample *sample)
{
	int index = (sample->reader - 1) * (ROCETEL_PRIOS + 1) + sample->prio;
	struct series *series = &all_series[index];

	if (!__test_and_set_bit(index, &pass->open)) {
		series->only = sample;
	} else {
		if (series->only) {
			const struct rocetel_sample *first = series->only;

			memset(series, 0, offsetof(struct series, rises));
			series->from = U64_MAX;
			absorb(series, first);
		}
		absorb(series, sample);
	}
	series->seq = sample->seq;
}

static void write_merged(struct rocetel_sample *sample, int index)
{
	const struct series *series = &all_series[index];
	unsigned int id, count = 0;

	*sample = (struct rocetel_sample){
		.seq = series->seq,
		.read_at = series->until,
		.span_ns = series->until - series->from,
		.reader = index / (ROCETEL_PRIOS + 1) + 1,
		.source = series->source,
		.prio = index % (ROCETEL_PRIOS + 1),
		.merged = true,
	};
	bitmap_copy(sample->known, series->known, ROCETEL_NR_COUNTERS);
	bitmap_copy(sample->rose, series->rose, ROCETEL_NR_COUNTERS);
	for_each_set_bit(id, series->rose, ROCETEL_NR_COUNTERS)
		sample->rises[count++] = series->rises[id];
	sample->size = struct_size(sample, rises, count);
}

/* In order of seq. A merged sample is no larger than its parts, all of which
 * lay before the next that is to be written, so that one is still whole.
 */
static void close_bucket(struct pass *pass)
{
	struct rocetel_sample *to;
	int index, first;

	while (pass->open) {
		first = __ffs(pass->open);
		for_each_set_bit(index, &pass->open, NR_SERIES)
			if (all_series[index].seq < all_series[first].seq)
				first = index;
		__clear_bit(first, &pass->open);

		to = pass->recorder->samples + pass->written;
		if (all_series[first].only)
			memmove(to, all_series[first].only,
				all_series[first].only->size);
		else
			write_merged(to, first);
		pass->written += to->size;
	}
}

static bool is_bookmarked(const struct rocetel_recorder *recorder, u64 seq)
{
	int i;

	for (i = 0; i < ROCETEL_BOOKMARKS; i++)
		if (recorder->bookmarks[i].dump &&
		    recorder->bookmarks[i].found == seq)
			return true;
	return false;
}

/* Drops what is too old, and as much more as lies before @keep_from. */
static void run_pass(struct pass *pass, size_t keep_from)
{
	struct rocetel_recorder *recorder = pass->recorder;
	struct bucket bucket, last = {};
	const struct rocetel_sample *sample;
	size_t at, size;
	/* Pollers hand in their readings a little out of order. */
	u64 time = 0;
	bool marked;

	pass->written = 0;
	for (at = 0; at < recorder->used; at += size) {
		sample = recorder->samples + at;
		size = sample->size;
		time = max(time, sample->read_at);
		if (at < keep_from || time + ROCETEL_HISTORY_NS < pass->now) {
			if (at < keep_from)
				rocetel_lose(SAMPLES_EVICTED, 1);
			WRITE_ONCE(recorder->whole_since,
				   max(recorder->whole_since, time));
			continue;
		}

		bucket = bucket_of(pass, time);
		marked = is_bookmarked(recorder, sample->seq);
		if (marked || bucket.number != last.number ||
		    bucket.shift != last.shift ||
		    bucket.episodes != last.episodes)
			close_bucket(pass);
		last = bucket;
		take(pass, sample);
		if (marked)
			close_bucket(pass);
		cond_resched();
	}
	close_bucket(pass);
	recorder->used = pass->written;
}

/* Frees a quarter of the room, with as little loss of detail as will do. */
void rocetel_recorder_thin(struct rocetel_recorder *recorder,
			   const struct rocetel_episode *episodes)
{
	size_t goal = recorder->size / 4 * 3;
	struct pass pass = {
		.recorder = recorder,
		.episodes = episodes,
		.worst = episodes,
		.now = ktime_get_ns(),
		.detail = max_t(size_t, recorder->size / BYTES_PER_DETAIL, 1),
	};
	int i;

	lockdep_assert_held(&recorder->lock);
	for (i = 1; i < ROCETEL_EPISODES; i++)
		if (episodes[i].weight > pass.worst->weight)
			pass.worst = &episodes[i];

	mutex_lock(&series_lock);
	for (; pass.detail && recorder->used > goal; pass.detail /= 2)
		run_pass(&pass, 0);
	pass.detail = 1;
	if (recorder->used > goal)
		run_pass(&pass, recorder->used - goal);
	mutex_unlock(&series_lock);

	for (i = 0; i < ROCETEL_BOOKMARKS; i++)
		recorder->bookmarks[i].offset = 0;
}
