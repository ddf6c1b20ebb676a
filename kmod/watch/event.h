/* SPDX-License-Identifier: GPL-2.0 */
/* Events: raised in any context, rate-limited, and sent from a work item. */
#ifndef ROCETEL_EVENT_H
#define ROCETEL_EVENT_H

#include "model/port.h"

/* Fields that do not apply are 0, but for @prio and @qps. */
struct rocetel_notice {
	struct list_head node;
	enum rocetel_event type;
	u64 time;
	struct rocetel_keys keys;
	/* Held. */
	struct rocetel_qp_record *qp;
	enum rocetel_source source;
	enum rocetel_storm_rule rule;
	enum rocetel_direction dir;
	unsigned int prio;
	s64 qps;
	bool estimated;
	bool has_config;
	/* For events-lost: they were about QPs. */
	bool of_qps;
	u64 length_ns;
	u64 resolution_ns;
	u64 count;
	u64 span_ns;
	struct rocetel_config config;
	struct rocetel_counters counters;
};

struct rocetel_event_sink {
	bool (*listening)(void);
	void (*send)(const struct rocetel_notice *notice);
};

void rocetel_events_init(const struct rocetel_event_sink *sink);
void rocetel_events_exit(void);

/* These return NULL if no one listens, or the event has been dropped. */
struct rocetel_notice *rocetel_event_new(enum rocetel_event type);
struct rocetel_notice *rocetel_event_of_port(struct rocetel_port *port,
					     enum rocetel_event type);
void rocetel_event_count_qps(struct rocetel_notice *notice,
			     struct rocetel_port *port);
void rocetel_event_send(struct rocetel_notice *notice);
void rocetel_event_config(struct rocetel_port *port, enum rocetel_event type);
void rocetel_event_of_qp(struct rocetel_qp_record *record,
			 enum rocetel_event type, bool estimated);

#endif
