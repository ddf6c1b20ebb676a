/* SPDX-License-Identifier: GPL-2.0 */
/* What is made of each reading besides totals: history, peaks and events. */
#ifndef ROCETEL_WATCH_H
#define ROCETEL_WATCH_H

#include "watch/recorder.h"

#define ROCETEL_PEAK_SLOTS		5

/* The highest value in each quarter of a minute. */
struct rocetel_peak {
	u32 newest;
	u32 slot[ROCETEL_PEAK_SLOTS];
};

/* Of one priority, from one source. */
struct rocetel_pause_record {
	u64 storms[ROCETEL_DIRECTIONS];
	u64 storm_ns[ROCETEL_DIRECTIONS];
	struct rocetel_peak ppm[ROCETEL_DIRECTIONS];
	struct rocetel_peak longest_us[ROCETEL_DIRECTIONS];
};

/* A run of CNPs or of loss, which is reported once. */
struct rocetel_streak {
	u64 count;
	u64 counted_since;
	u64 quiet_at;
};

struct rocetel_storm {
	bool raging;
	/* How much of it has been added to its priority's total. */
	u64 counted_ns;
};

struct rocetel_nic_pause {
	struct rocetel_storm storm;
	/* The pause that seemed to be going on at the last reading. */
	u64 open_ns;
	/* Its length, should it turn out to have ended by then. */
	u64 if_ended_ns;
	/* Pause time that counts only if a storm follows at once. */
	u64 lead_ns;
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
	struct rocetel_recorder recorder;

	/* Under the port's lock. Pauses are from the driver, then the tap. */
	struct rocetel_pause_record pauses[2][ROCETEL_PRIOS];
	struct rocetel_streak cnps;
	struct rocetel_streak loss;

	/* Only the netdev's poller touches the one, and the tap's work the
	 * other.
	 */
	struct rocetel_nic_storms nic;
	struct rocetel_storm tapped[ROCETEL_PRIOS][ROCETEL_DIRECTIONS];
};

/* watch.c */
void rocetel_keep_around(struct rocetel_port *port, u64 length_ns, u64 weight,
			 bool storm);
void rocetel_peak_ratio(struct rocetel_port *port, bool wire, unsigned int prio,
			enum rocetel_direction dir, u64 paused_ns, u64 span_ns);
void rocetel_peak_raise(struct rocetel_peak *peak, u64 value);
u32 rocetel_peak_read(const struct rocetel_peak *peak);

/* storm.c */
void rocetel_tapped_storms(struct rocetel_port *port,
			   const struct rocetel_pause_news *news);
void rocetel_nic_storms(struct rocetel_port *port,
			const struct rocetel_reading *reading);
void rocetel_nic_storms_end(struct rocetel_port *port);

#endif
