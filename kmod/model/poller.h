/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each source's reads, at the times that the budget allows. */
#ifndef ROCETEL_POLLER_H
#define ROCETEL_POLLER_H

#include <linux/hrtimer.h>
#include <linux/rocetel.h>
#include <linux/workqueue.h>

/* What a read returns, besides 0 and a negative errno. */
enum {
	ROCETEL_POLL_BUSY = 1,
	ROCETEL_POLL_DISCARDED,
	ROCETEL_POLL_EXCLUDED,
};

/* Each may spend twice as much of the budget for bursts as the one before. */
enum rocetel_urgency {
	ROCETEL_URGENCY_CONGESTION,
	ROCETEL_URGENCY_PAUSE,
	/* Or a person has asked. */
	ROCETEL_URGENCY_STORM,
	ROCETEL_URGENCIES
};

struct rocetel_poll_stats {
	enum rocetel_poll_state state;
	int error;
	u64 interval_ns;
	u64 cost_ns;
	u64 reads;
	u64 errors;
	/* When the last good read started; 0 before the first. */
	u64 read_at;
};

/* A running mean that one slow read, such as the first, does not upset. */
struct rocetel_mean {
	u64 last_ns;
	u64 ns;
};

struct rocetel_poller {
	int (*read)(struct rocetel_poller *poller);
	const char *name;
	struct hrtimer timer;
	struct work_struct work;

	/* Only the read itself changes these. */
	u64 started_at;
	u64 call_at;
	/* Why a read that succeeded lacks some of its counters. */
	int part_error;
	u64 longest_call_ns;
	u64 min_period_ns;
	unsigned int failures;
	bool logged;
	/* Its calls hold no lock that the rest of the host needs. */
	bool waits_alone;
	/* While pauses go on, it can read them and nothing else. */
	bool can_sample;
	/* And it is doing so. */
	bool sampling;
	/* Nothing is happening, so every other read can be left out. */
	bool resting;
	/* The thread's account as the read began, and its waits since. */
	u64 ran_ns;
	unsigned long sleeps;
	u64 asleep_ns;

	/* Under the budget's lock. */
	struct list_head node;
	/* Pollers of one kind that share something take turns, so that a call
	 * which hangs costs one thread. Only compared.
	 */
	const void *shared;
	struct list_head in_line;
	/* Since when it has been due and unable to start, or 0. */
	u64 waiting_since;
	struct rocetel_poll_stats stats;
	/* The charge to the budget and the time, of whole reads and samples. */
	struct rocetel_mean cost[2], took[2];
	u64 whole_read_at;
	u64 demand_ppb;
	/* Until when it has trouble of at least each urgency. */
	u64 trouble_until[ROCETEL_URGENCIES];
	u64 asked_until;
	u64 asked_period_ns;
	bool active;
	bool running;
	bool again;
	bool whole_wanted;
	/* A burst is wanted, and the next read is on account of one. */
	bool in_burst;
	bool hurried;
};

extern struct workqueue_struct *rocetel_wq;

void rocetel_poller_init(struct rocetel_poller *poller, const char *name,
			 int (*read)(struct rocetel_poller *poller),
			 const void *shared);
void rocetel_poller_share(struct rocetel_poller *poller, const void *shared);
void rocetel_poller_start(struct rocetel_poller *poller);
void rocetel_poller_stop(struct rocetel_poller *poller);
void rocetel_poller_soon(struct rocetel_poller *poller);
void rocetel_poller_catch_up(struct rocetel_poller *poller);
void rocetel_poller_hurry(struct rocetel_poller *poller,
			  enum rocetel_urgency urgency);
void rocetel_poller_ask(struct rocetel_poller *poller, u32 period_ms,
			u32 duration_ms);
bool rocetel_poller_blame(struct rocetel_poller *poller, u64 call_ns);
void rocetel_poller_stats(struct rocetel_poller *poller,
			  struct rocetel_poll_stats *stats);
u64 rocetel_poller_interval_ns(struct rocetel_poller *poller);
bool rocetel_poller_is_healthy(struct rocetel_poller *poller);
void rocetel_pollers_reschedule(void);
bool rocetel_pollers_are_starting(void);

void rocetel_poll_call_done(struct rocetel_poller *poller);

#endif
