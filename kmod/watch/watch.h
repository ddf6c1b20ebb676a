/* SPDX-License-Identifier: GPL-2.0 */
/* What is made of each reading besides totals: history, peaks and events. */
#ifndef ROCETEL_WATCH_H
#define ROCETEL_WATCH_H

#include "model/port.h"

#define ROCETEL_PEAK_SLOTS		5

struct rocetel_sample {
	/* On the monotonic clock, and on the wall clock. */
	u64 read_at;
	u64 time;
	u32 span_us;
	u8 source;
	u8 prio;
	/* Those of rocetel_recorded_ids[], packed. */
	u64 value[ROCETEL_NR_RECORDED];
};

/* Samples are numbered from 0. The kept stretch is a run of those numbers. */
struct rocetel_recorder {
	struct rocetel_sample *ring;
	u64 next;
	struct rocetel_sample *kept;
	u64 kept_first;
	u32 nr_kept;
	u32 nr_storms;
	u64 keep_until;
};

/* The highest value in each quarter of a minute. */
struct rocetel_peak {
	u32 newest;
	u32 slot[ROCETEL_PEAK_SLOTS];
};

struct rocetel_pause_peaks {
	struct rocetel_peak ppm[ROCETEL_DIRECTIONS];
	struct rocetel_peak longest_us[ROCETEL_DIRECTIONS];
};

/* A stretch of trouble, which is reported once. */
struct rocetel_episode {
	u64 count;
	u64 counted_since;
	u64 quiet_at;
};

struct rocetel_nic_pause {
	bool raging;
	/* The pause that seemed to be going on at the last reading. */
	u64 open_ns;
	/* Its length, should it turn out to have ended by then. */
	u64 if_ended_ns;
	/* For how long its counters have not moved. */
	u64 still_ns;
	enum rocetel_storm_rule rule;
};

struct rocetel_nic_storms {
	struct rocetel_nic_pause pauses[ROCETEL_PRIOS][ROCETEL_DIRECTIONS];
	/* The largest step in which pause time has come. */
	u64 step_ns;
	u64 last_span_ns;
	u64 last_sent_storm_at;
	u64 watchdog_at;
	bool watchdog_reported;
};

struct rocetel_watch {
	/* Under the port's lock. */
	struct rocetel_recorder recorder;
	/* From the driver, and from the tap. */
	struct rocetel_pause_peaks peaks[2][ROCETEL_PRIOS];
	struct rocetel_episode cnps;
	struct rocetel_episode loss;

	/* Only the netdev's poller touches the one, and the tap's work the
	 * other.
	 */
	struct rocetel_nic_storms nic;
	bool tapped_storm[ROCETEL_PRIOS][ROCETEL_DIRECTIONS];
};

/* watch.c */
void rocetel_peak_ratio(struct rocetel_port *port, bool wire, unsigned int prio,
			enum rocetel_direction dir, u64 paused_ns, u64 span_ns);
void rocetel_peak_raise(struct rocetel_peak *peak, u64 value);
u32 rocetel_peak_read(const struct rocetel_peak *peak);

/* recorder.c */
void rocetel_record(struct rocetel_port *port,
		    const struct rocetel_reading *reading);
void rocetel_recorder_storm(struct rocetel_port *port, bool begins);
bool rocetel_recorder_next(struct rocetel_port *port, u64 *seq,
			   struct rocetel_sample *sample, bool *kept);
void rocetel_recorder_free(struct rocetel_recorder *recorder);

/* storm.c */
void rocetel_tapped_storms(struct rocetel_port *port,
			   const struct rocetel_pause_news *news);
void rocetel_nic_storms(struct rocetel_port *port,
			const struct rocetel_reading *reading);
void rocetel_nic_storms_end(struct rocetel_port *port);

#endif
