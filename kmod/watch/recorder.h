/* SPDX-License-Identifier: GPL-2.0 */
/* A port's past, in bounded memory. When that is full, old samples are merged
 * into longer ones, so no rise and no peak is lost.
 */
#ifndef ROCETEL_RECORDER_H
#define ROCETEL_RECORDER_H

#include <linux/mutex.h>

#include "model/port.h"

#define ROCETEL_EPISODES	8
#define ROCETEL_BOOKMARKS	8
#define ROCETEL_HISTORY_NS	(25 * 3600 * NSEC_PER_SEC)

/* All times here are on the monotonic clock. */
struct rocetel_sample {
	u64 seq;
	u64 read_at;
	u64 span_ns;
	DECLARE_BITMAP(known, ROCETEL_NR_COUNTERS);
	DECLARE_BITMAP(rose, ROCETEL_NR_COUNTERS);
	u16 size;
	u8 reader;
	u8 source;
	u8 prio;
	bool merged;
	/* One for each bit of @rose. */
	struct rocetel_rise {
		u64 total;
		/* The most in any one reading, as a rate a second. */
		u64 peak;
	} rises[];
};

/* A stretch of trouble, whose samples stay fine for longer. */
struct rocetel_episode {
	u64 from;
	u64 until;
	/* The lightest gives way to the next. */
	u64 weight;
	bool storm;
};

/* Nothing is merged across the sample that a dump has got to. */
struct rocetel_bookmark {
	/* Only compared. NULL if it is free. */
	const void *dump;
	u64 asked;
	u64 found;
	size_t offset;
};

struct rocetel_recorder {
	/* Under the port's lock. */
	struct rocetel_episode episodes[ROCETEL_EPISODES];

	/* Guards the rest. @whole_since is also read without it. */
	struct mutex lock;
	/* In order of seq, end to end. */
	void *samples;
	size_t used;
	size_t size;
	u64 next_seq;
	u64 whole_since;
	struct rocetel_bookmark bookmarks[ROCETEL_BOOKMARKS];
	unsigned int next_bookmark;
};

/* recorder.c */
void rocetel_recorder_init(struct rocetel_recorder *recorder);
void rocetel_recorder_free(struct rocetel_recorder *recorder);
void rocetel_record(struct rocetel_port *port,
		    const struct rocetel_reading *reading);
const struct rocetel_sample *
rocetel_recorder_find(struct rocetel_recorder *recorder, const void *dump,
		      u64 seq, u64 since, unsigned int prio);
void rocetel_keep_episode(struct rocetel_port *port,
			  const struct rocetel_episode *new);
bool rocetel_in_storm(struct rocetel_port *port, u64 time);

/* merge.c */
void rocetel_recorder_thin(struct rocetel_recorder *recorder,
			   const struct rocetel_episode *episodes);

static inline bool rocetel_episode_has(const struct rocetel_episode *episode,
				       u64 time)
{
	return time >= episode->from && time < episode->until;
}

#endif
