/* SPDX-License-Identifier: GPL-2.0 */
/* All that the model knows of what fills it, and of what watches it. */
#ifndef ROCETEL_OPS_H
#define ROCETEL_OPS_H

#include "model/counters.h"

struct net_device;
struct rocetel_flow_view;
struct rocetel_histogram;
struct rocetel_latency;
struct rocetel_link;
struct rocetel_port;
struct rocetel_qp_record;
struct rocetel_stream;

/**
 * struct rocetel_source_ops - a source of figures. Any op may be NULL
 * @init: before any port or QP exists
 * @exit: when no more can come
 * @may_want: from a notifier, where no driver may be called. Whether a new
 *	      netdev might be of use to it
 * @wants: under RTNL, for such a netdev. 1 makes it a port, and a negative
 *	   errno has it asked again
 * @add: makes its part of a new port
 * @update: under RTNL, whenever a port is new or may have changed
 * @stop: waits for work on a port that has been removed
 * @free: its part of a port, if there is one
 */
struct rocetel_source_ops {
	int (*init)(void);
	void (*exit)(void);
	bool (*may_want)(const struct net_device *dev);
	int (*wants)(struct net_device *dev);
	int (*add)(struct rocetel_port *port);
	int (*update)(struct rocetel_port *port);
	void (*stop)(struct rocetel_port *port);
	void (*free)(struct rocetel_port *port);
};

/* Ends with NULL. */
extern const struct rocetel_source_ops *const rocetel_sources[];

#define rocetel_for_each_source(source)					\
	for (const struct rocetel_source_ops *const *__at = rocetel_sources; \
	     ((source) = *__at); __at++)

/* The tap counts in the packet path, so its figures are fetched when wanted. */
struct rocetel_tap_ops {
	void (*read_prio)(struct rocetel_port *port, unsigned int prio,
			  u32 kinds, struct rocetel_counters *counters);
	void (*read_port)(struct rocetel_port *port,
			  struct rocetel_counters *counters,
			  struct rocetel_histogram *latency);
	bool (*next_flow)(u64 *id, struct rocetel_flow_view *view);
	/* Atomic. The stream is freed with kfree(). */
	struct rocetel_stream *(*new_stream)(void);
	void (*restart_stream)(struct rocetel_stream *stream);
	s8 (*read_stream)(const struct rocetel_stream *stream,
			  struct rocetel_counters *counters,
			  struct rocetel_latency *latency);
	/* What a NAK showed, or 0. */
	enum rocetel_failure (*failure_of)(const struct rocetel_stream *stream);
	/* Whether a request awaits its answer, or -1 if none has been seen. */
	int (*outstanding)(struct rocetel_stream *stream, s32 *acked_psn);
};

/* NULL in a module that was built without the tap. */
extern const struct rocetel_tap_ops *const rocetel_tap;

/* Whether a reading has a NIC's pauses, and when that NIC counts one. */
enum rocetel_pause_counting {
	ROCETEL_NO_NIC_PAUSES,
	ROCETEL_COUNTS_PAUSE_ENDS,
	ROCETEL_COUNTS_PAUSE_STARTS,
};

/* One reading's increments, for a priority or for the whole port. */
struct rocetel_reading {
	enum rocetel_reader reader;
	enum rocetel_source source;
	enum rocetel_pause_counting pauses;
	unsigned int prio;
	const struct rocetel_counters *delta;
	u64 span_ns;
};

/* What is known of the pauses of one priority in one direction. */
struct rocetel_pause_news {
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

/**
 * struct rocetel_watcher - is told what happens, and makes events and history
 * @add: makes its part of a new port
 * @free: frees that
 * @reading: from a poller, where it may sleep
 * @tapped_pauses: from the tap's work
 * @nic_gone: the netdev's poller will bring no further reading for now
 * @port_event: a link or a setting has changed
 * @qp_event: under rocetel_qp_lock. @error is a positive errno, or 0
 * @unplaced_failures: under rocetel_qp_lock. No QP could be found for them
 */
struct rocetel_watcher {
	int (*add)(struct rocetel_port *port);
	void (*free)(struct rocetel_port *port);
	void (*reading)(struct rocetel_port *port,
			const struct rocetel_reading *reading);
	void (*tapped_pauses)(struct rocetel_port *port,
			      const struct rocetel_pause_news *news);
	void (*nic_gone)(struct rocetel_port *port);
	void (*port_event)(struct rocetel_port *port, enum rocetel_event type);
	void (*qp_event)(struct rocetel_qp_record *record,
			 enum rocetel_event type, int error);
	void (*unplaced_failures)(const struct rocetel_link *link, u64 count,
				  enum rocetel_failure failure);
};

extern const struct rocetel_watcher rocetel_watcher;

#endif
