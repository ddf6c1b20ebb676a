/* SPDX-License-Identifier: GPL-2.0 */
/* What "monitor" and "events" share. */
#ifndef ROCETEL_MONITOR_H
#define ROCETEL_MONITOR_H

#include "model/past.h"

#define EXPOSED 5
#define FILTER_OF_QPS (FILTER_LQPN | FILTER_PID | FILTER_DST | FILTER_FIELDS)
#define EVENTS_OF_QPS (BIT(EVENT(QP_ERROR)) | BIT(EVENT(QP_CLOSED)) | \
		       BIT(EVENT(CONNECT_FAILED)))

#define ONLY_PORT_EVENTS \
	"showing only port events: QP events need CAP_NET_ADMIN, so run it as root or with sudo"
#define EVENT_HELP							\
	"  EVENT       pause-storm pause-storm-end cnp-surge packet-loss\n" \
	"              qp-error unplaced-qp-error connect-failed qp-closed\n" \
	"              link-change config-change\n"

/* Consume the name of an event, and give its bit. */
uint64_t parse_event(struct args *args);

#endif
