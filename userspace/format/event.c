// SPDX-License-Identifier: GPL-2.0
/* An event as a line of text or of JSON. */
#include "format/print.h"
#include "lib/args.h"
#include "model/past.h"

static void put(const char *label, const struct row *row, unsigned int id)
{
	char buffer[TEXT_MAX];

	if (row_has(row, id))
		printf("%s%s", label, row_text(row, id, buffer));
}

static void put_duration(const char *label, const struct row *row,
			 unsigned int id, unsigned int unit_us)
{
	double seconds = row_uint(row, id) / 1e6 * unit_us;
	char buffer[TEXT_MAX];

	if (row_has(row, id))
		printf("%s%s", label, text_duration(seconds, buffer));
}

static void put_qp(const struct row *qp)
{
	char buffer[TEXT_MAX];
	const char *owner = row_owner_text(qp, buffer);

	put(" link ", qp, A(LINK));
	put(" lqpn ", qp, A(LQPN));
	if (owner)
		printf(" of %s", owner);
	fputs(row_job_text(qp, buffer), stdout);
	put(" to ", qp, A(DST));
	put(" rqpn ", qp, A(RQPN));
}

static void put_evidence(const struct row *event)
{
	put(" (", event, A(SOURCE));
	put(", ", event, A(RULE));
	if (row_has(event, A(ESTIMATED)))
		fputs(", estimated", stdout);
	put_duration(", resolution ", event, A(RESOLUTION_MS), 1000);
	putchar(')');
}

static void put_storm(const struct row *event)
{
	bool rx = row_uint(event, A(DIRECTION)) == ROCETEL_DIRECTION_RX;
	uint64_t qps = row_uint(event, A(QPS));

	fputs(rx ? ": rx, told to stop" : ": tx, stopping the switch", stdout);
	put_duration(" for ", event, A(LENGTH_MS), 1000);
	if (row_has(event, A(QPS)))
		printf(", %ju QP%s exposed", (uintmax_t)qps, plural(qps));
	put_evidence(event);
}

static void put_episode(const struct row *event, const char *what,
			unsigned int traits)
{
	struct values rise;
	unsigned int id;

	put(": ", event, A(COUNT));
	printf(" %s", what);
	put_duration(" in ", event, A(SPAN_US), 1);
	row_values(event, A(COUNTERS), &rise);
	for (id = 1; id < COUNTERS; id++) {
		if (counters[id].traits & traits && rise.v[id])
			printf(", %s %ju", counter_key(id),
			       (uintmax_t)rise.v[id]);
	}
	put_evidence(event);
}

static void put_settings(const struct row *event)
{
	char buffer[TEXT_MAX];

	put(": tap ", event, A(TAP));
	put(", tapped ", event, A(TAPPED));
	put(", xdp ", event, A(XDP));
	if (row_has(event, A(PFC_MASK)))
		printf(", pfc %s%s", row_uint(event, A(PFC_MASK)) ? "on " : "off",
		       row_uint(event, A(PFC_MASK)) ?
		       row_label(event, A(PFC_MASK), buffer) : "");
	put(", rx_link_pause ", event, A(RX_LINK_PAUSE));
	put(", tx_link_pause ", event, A(TX_LINK_PAUSE));
	put(", pfc_watchdog_ms ", event, A(PFC_WATCHDOG_MS));
}

static void put_refusal(const struct row *event)
{
	putchar(':');
	put_qp(event);
	put(" from ", event, A(SRC));
	put(" gid_index ", event, A(GID_INDEX));
	put(" ", event, A(GID_TYPE));
	put(", moving to ", event, A(STATE));
	printf(": %s; probably %s", strerror(row_uint(event, A(ERRNO))),
	       connect_cause(event)->what);
}

static void put_news(const struct row *event)
{
	switch (row_uint(event, A(EVENT))) {
	case ROCETEL_EVENT_PAUSE_STORM:
	case ROCETEL_EVENT_PAUSE_STORM_END:
		put_storm(event);
		break;
	case ROCETEL_EVENT_CNP_SURGE:
		put_episode(event, "CNPs", 0);
		break;
	case ROCETEL_EVENT_PACKET_LOSS:
		put_episode(event, "signs of loss", TRAIT(LOSS_SIGN));
		break;
	case ROCETEL_EVENT_QP_ERROR:
	case ROCETEL_EVENT_QP_CLOSED:
		putchar(':');
		put_qp(event);
		put(", ", event, A(FAILURE));
		put(", ending ", event, A(ENDING));
		put_duration(", lived ", event, A(LIFETIME_MS), 1000);
		if (row_has(event, A(ESTIMATED)))
			fputs(" (estimated)", stdout);
		break;
	case ROCETEL_EVENT_CONNECT_FAILED:
		put_refusal(event);
		break;
	case ROCETEL_EVENT_UNPLACED_QP_ERROR:
		put(": ", event, A(COUNT));
		put(" failed on link ", event, A(LINK));
		put(", ", event, A(FAILURE));
		fputs(", but no QP can be named", stdout);
		break;
	case ROCETEL_EVENT_LINK_CHANGE:
		fputs(row_uint(event, A(UP)) ? ": up" : ": down", stdout);
		put(", speed_mbps ", event, A(SPEED_MBPS));
		break;
	case ROCETEL_EVENT_CONFIG_CHANGE:
		put_settings(event);
		break;
	case ROCETEL_EVENT_EVENTS_LOST:
		put(": ", event, A(COUNT));
		fputs(row_has(event, A(COUNT)) ?
		      " dropped by the module; see its event_rate" :
		      ": this monitor fell behind", stdout);
		break;
	}
}

static void print_line(const struct row *event)
{
	char buffer[TEXT_MAX];

	fputs(text_time(row_uint(event, A(TIME)), "%FT%T.", buffer), stdout);
	put(" ", event, A(EVENT));
	if (row_has(event, A(NETDEV)))
		printf(" %s", row_port_text(event, buffer));
	put(" prio ", event, A(PRIO));
	put_news(event);
	putchar('\n');
}

static void print_json(const struct row *event, const struct rows *exposed)
{
	static const unsigned int keys[] = {
		A(ID), A(LINK), A(LQPN), A(RQPN), A(PID), A(COMM), A(CGROUP),
		A(OWNER), A(DST), A(JOB), A(STEP), A(RANK), A(POD),
		A(NAMESPACE), A(CONTAINER),
	};

	json_open_object(NULL);
	json_fields(event);
	if (exposed) {
		json_open_array("exposed");
		for_each_row(one, exposed) {
			json_open_object(NULL);
			for_each(key, keys, ARRAY_SIZE(keys))
				json_field(one, key);
			json_close_object();
		}
		json_close_array();
	}
	json_close_object();
}

void event_print(const struct row *event, const struct rows *exposed)
{
	if (options.json) {
		print_json(event, exposed);
		return;
	}
	if (options.details)
		details_row(event);
	else
		print_line(event);
	for_each(qp, exposed->row, exposed ? exposed->count : 0) {
		fputs("   ", stdout);
		put_qp(qp);
		putchar('\n');
	}
}
