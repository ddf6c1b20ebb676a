/* SPDX-License-Identifier: GPL-2.0 */
/* What is made of each reading besides totals: history, peaks and events. */
#ifndef ROCETEL_WATCH_H
#define ROCETEL_WATCH_H

#include "hw/meter.h"

#define ROCETEL_RECORDED						\
	(ROCETEL_ECN_SIGNS | ROCETEL_PAUSE_SIGNS | ROCETEL_LOSS_SIGNS |	\
	 CTR_BIT(RX_BYTES) | CTR_BIT(TX_BYTES) |			\
	 CTR_BIT(RX_ETH_BYTES) | CTR_BIT(TX_ETH_BYTES) |		\
	 CTR_BIT(RX_LINK_PAUSE_US) | CTR_BIT(TX_LINK_PAUSE_US))
#define ROCETEL_RECORDED_COUNTERS	19

#define ROCETEL_PEAK_SLOTS		5

struct rocetel_port;

/* One reading's increments, for a priority or for the whole port. */
struct rocetel_reading {
	enum rocetel_source source;
	unsigned int prio;
	const struct rocetel_counters *delta;
	u64 span_ns;
};

struct rocetel_sample {
	u64 time;
	unsigned long known;
	u32 span_us;
	u8 source;
	u8 prio;
	/* The counters of ROCETEL_RECORDED, in order. */
	u64 value[ROCETEL_RECORDED_COUNTERS];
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

/* Under the port's lock. */
struct rocetel_watch {
	struct rocetel_recorder recorder;
	/* From the driver, and from the tap. */
	struct rocetel_pause_peaks peaks[2][ROCETEL_PRIOS];
	struct rocetel_episode cnps;
	struct rocetel_episode loss;
};

/* Only the work that looks for it touches a storm. */
struct rocetel_storm {
	bool raging;
};

/* What is known of the pauses of one priority in one direction. */
struct rocetel_storm_news {
	enum rocetel_source source;
	enum rocetel_storm_rule rule;
	enum rocetel_direction dir;
	unsigned int prio;
	u64 resolution_ns;
	/* Near-unbroken pauses: one that has ended, and one that goes on. */
	u64 ended_ns;
	u64 open_ns;
	u64 longest_ns;
};

struct rocetel_nic_pause {
	struct rocetel_storm storm;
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

/* watch.c */
void rocetel_watch(struct rocetel_port *port,
		   const struct rocetel_reading *reading);
void rocetel_watch_hurry(struct rocetel_port *port,
			 const struct rocetel_counters *delta);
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
void rocetel_storm_update(struct rocetel_port *port,
			  struct rocetel_storm *storm,
			  const struct rocetel_storm_news *news);
void rocetel_nic_storms(struct rocetel_port *port,
			struct rocetel_nic_storms *storms,
			const struct rocetel_eth_vendor *vendor,
			const struct rocetel_meter *meters, u64 span_ns);
void rocetel_nic_storms_end(struct rocetel_port *port,
			    struct rocetel_nic_storms *storms);

#endif
