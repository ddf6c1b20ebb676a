/* SPDX-License-Identifier: GPL-2.0 */
/* Events: raised in any context, kept, and sent from a work item. */
#ifndef ROCETEL_EVENT_H
#define ROCETEL_EVENT_H

#include "model/index.h"
#include "model/port.h"

/* Fields that do not apply are 0, but for @prio and @qps. */
struct rocetel_notice {
	refcount_t refs;
	/* Under the events' lock. */
	struct rocetel_entry entry;
	struct list_head by_age;
	bool unsent;

	enum rocetel_event type;
	/* On the monotonic clock. */
	u64 time;
	struct rocetel_keys keys;
	/* Held. */
	struct rocetel_qp_record *qp;
	enum rocetel_source source;
	enum rocetel_storm_rule rule;
	enum rocetel_direction dir;
	enum rocetel_failure failure;
	unsigned int prio;
	int error;
	s64 qps;
	bool estimated;
	/* For events-lost: they were about QPs. */
	bool of_qps;
	u64 length_ns;
	u64 resolution_ns;
	u64 count;
	u64 span_ns;
	/* One, or none: see rocetel_event_has_config() and its twin. */
	union {
		struct rocetel_config config;
		struct rocetel_counters counters;
	} detail[];
};

struct rocetel_event_sink {
	bool (*listening)(void);
	void (*send)(const struct rocetel_notice *notice);
};

void rocetel_events_send_to(const struct rocetel_event_sink *sink);
void rocetel_events_exit(void);
struct rocetel_notice *rocetel_event_get(u64 id);
void rocetel_event_put(struct rocetel_notice *notice);
u64 rocetel_events_whole_since(void);

/* These return NULL if there is no memory. */
struct rocetel_notice *rocetel_event_new(enum rocetel_event type);
struct rocetel_notice *rocetel_event_of_port(struct rocetel_port *port,
					     enum rocetel_event type);
void rocetel_event_count_qps(struct rocetel_notice *notice,
			     struct rocetel_port *port);
void rocetel_event_send(struct rocetel_notice *notice);
void rocetel_event_config(struct rocetel_port *port, enum rocetel_event type);

/* log.c */
void rocetel_event_log(const struct rocetel_notice *notice);

static inline bool rocetel_event_has_config(enum rocetel_event type)
{
	return type == ROCETEL_EVENT_LINK_CHANGE ||
	       type == ROCETEL_EVENT_CONFIG_CHANGE;
}

static inline bool rocetel_event_has_counters(enum rocetel_event type)
{
	return type == ROCETEL_EVENT_CNP_SURGE ||
	       type == ROCETEL_EVENT_PACKET_LOSS;
}

#endif
