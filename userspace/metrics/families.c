// SPDX-License-Identifier: GPL-2.0
#include "format/text.h"
#include "metrics/families.h"
#include "metrics/prom.h"

#define RX "direction=\"rx\","
#define TX "direction=\"tx\","

#define LABELS(...) ((const struct prom_label[]){ __VA_ARGS__, {} })
#define PORT_LABELS(...) \
	LABELS({ "port", A(NETDEV) }, { "netns", A(NETNS) }, ##__VA_ARGS__)

static const unsigned int sources[] = { A(HW), A(DERIVED), A(WIRE), 0 };

static const struct prom_metric module_metrics[] = {
	{ "info", "The loaded module.",
	  .labels = LABELS({ "version", A(VERSION) },
			   { "qp_discovery", A(QP_DISCOVERY) }) },
	{ "load_time_seconds", .attr = A(EPOCH), .decimals = 9 },
	{ "poll_seconds_total", .nest = A(USAGE), .attr = A(USAGE_POLL_US),
	  .decimals = 6 },
	{ "rtnl_seconds_total", .nest = A(USAGE), .attr = A(USAGE_RTNL_US),
	  .decimals = 6 },
	{}
};

/* One family for a whole nest, with the keys as values of a label. */
static void put_nest(struct prom_scope *scope, const char *name,
		     const char *label, unsigned int nest)
{
	const struct field *whole = &schema_row.fields[nest], *field;
	struct attrs attrs = attrs_in(row_attr(scope->rows.row[0], nest));
	struct prom_family family;
	const struct nlattr *attr;

	family = prom_family(scope->out, scope->prefix, name, whole->help);
	while ((attr = attrs_next(&attrs))) {
		field = schema_field(whole->detail, attr_id(attr));
		/* The times have families of their own. */
		if (!field || field_has_unit(field, "_us"))
			continue;
		prom_sample(&family, "",
			    PROM_LABELS(label, "=\"", field->key, "\","),
			    attr_uint(attr), 0);
	}
}

void metrics_of_module(FILE *out, struct rows status)
{
	struct prom_scope scope = { out, "roce_module", status, NULL };

	prom_scope_open(&scope, NULL);
	prom_metrics(&scope, module_metrics);
	put_nest(&scope, "objects", "kind", A(USAGE));
	put_nest(&scope, "losses_total", "kind", A(LOSSES));
	put_nest(&scope, "parameter", "name", A(PARAMS));
	prom_scope_close(&scope);
}

static bool mbps_in_bytes(const struct row *port, uint64_t *value)
{
	*value *= 1000000 / 8;
	return true;
}

static bool is_on(const struct row *port, uint64_t *value)
{
	*value = !!*value;
	return true;
}

static bool has_xdp(const struct row *port, uint64_t *value)
{
	*value = row_has(port, A(XDP));
	return *value || row_uint(port, A(TAPPED));
}

static const struct prom_metric port_metrics[] = {
	{ "info", "The devices behind a port.",
	  .labels = LABELS({ "link", A(LINK) }, { "driver", A(DRIVER) },
			   { "bus", A(BUS) }, { "master", A(MASTER) }) },
	{ "up", .attr = A(UP) },
	{ "speed_bytes_per_second", .attr = A(SPEED_MBPS),
	  .value = mbps_in_bytes },
	{ "tapped", .attr = A(TAPPED) },
	{ "xdp_attached", "An XDP program sees packets before the tap does.",
	  .value = has_xdp },
	{ "link_pause_enabled", "The port obeys or sends link-level pauses.",
	  .attr = A(RX_LINK_PAUSE), .label = RX },
	{ "link_pause_enabled", .attr = A(TX_LINK_PAUSE), .label = TX },
	{ "pfc_watchdog_enabled", "The NIC's storm prevention is on.",
	  .attr = A(PFC_WATCHDOG_MS), .value = is_on },
	{ "qps", "Open QPs.", .attr = A(QPS) },
	{ "data_age_seconds", .attr = A(AGE_MS), .decimals = 3 },
	{ "poll_interval_seconds", .attr = A(INTERVAL_MS), .decimals = 3 },
	{}
};

static void put_histogram(struct prom_family *family, const struct row *port,
			  const char *labels)
{
	struct attrs attrs = attrs_in(row_attr(port, A(LATENCY)));
	uint64_t buckets[VALUES_MAX], total = 0, sum_us;
	const struct nlattr *attr;
	size_t i, count = 0;
	char bound[32];

	while ((attr = attrs_next(&attrs)) && count < VALUES_MAX) {
		if (attr_id(attr) == A(LATENCY_BUCKETS))
			buckets[count++] = attr_uint(attr);
	}
	if (!count || !row_value(port, A(LATENCY), A(LATENCY_SUM_US), &sum_us))
		return;
	for (i = 0; i < count; i++) {
		total += buckets[i];
		*text_put_fixed(bound, BIT(i), 6) = '\0';
		prom_sample(family, "_bucket",
			    PROM_LABELS(labels, "le=\"",
					i + 1 < count ? bound : "+Inf", "\","),
			    total, 0);
	}
	prom_sample(family, "_sum", PROM_LABELS(labels), sum_us, 6);
	prom_sample(family, "_count", PROM_LABELS(labels), total, 0);
}

void metrics_of_ports(FILE *out, struct rows ports)
{
	static const unsigned int unattributed[] = { A(UNATTRIBUTED), 0 };
	struct prom_scope scope = { out, "roce_port", ports, NULL };
	struct prom_family latency;
	size_t i;

	prom_scope_open(&scope, PORT_LABELS());
	prom_metrics(&scope, port_metrics);
	prom_counters(&scope, scope.prefix, sources);
	prom_counters(&scope, "roce_port_unattributed", unattributed);
	latency = prom_family(out, scope.prefix, "ack_latency_seconds",
			      schema_row.fields[A(LATENCY)].help);
	latency.type = "histogram";
	for (i = 0; i < ports.count; i++)
		put_histogram(&latency, ports.row[i], scope.labels[i]);
	prom_scope_close(&scope);
}

/* The whole of a kind that needs nothing but its table and its counters. */
static void put_scope(FILE *out, const char *prefix, struct rows rows,
		      const struct prom_label *labels,
		      const struct prom_metric *metrics)
{
	static const unsigned int exposure[] = { A(EXPOSURE), 0 };
	struct prom_scope scope = { out, prefix, rows, NULL };

	prom_scope_open(&scope, labels);
	prom_metrics(&scope, metrics);
	prom_counters(&scope, prefix, sources);
	prom_counters(&scope, "roce_qp_exposure", exposure);
	prom_scope_close(&scope);
}

static const struct prom_metric prio_metrics[] = {
	{ "pfc_enabled", .attr = A(PFC) },
	{ "qps", "Connected QPs on this priority.", .attr = A(QPS) },
	{ "peak_pause_ratio",
	  "Highest share of one sample spent paused in the last minute.",
	  A(PEAK), A(PEAK_RX_PAUSE_PPM), .decimals = 6, .label = RX },
	{ "peak_pause_ratio", NULL,
	  A(PEAK), A(PEAK_TX_PAUSE_PPM), .decimals = 6, .label = TX },
	{ "longest_pause_seconds", "Longest pause in the last minute.",
	  A(PEAK), A(PEAK_RX_LONGEST_PAUSE_US), .decimals = 6, .label = RX },
	{ "longest_pause_seconds", NULL,
	  A(PEAK), A(PEAK_TX_LONGEST_PAUSE_US), .decimals = 6, .label = TX },
	{}
};

void metrics_of_prios(FILE *out, struct rows prios)
{
	put_scope(out, "roce_priority", prios,
		  PORT_LABELS({ "priority", A(PRIO) }), prio_metrics);
}

static bool is_healthy(const struct row *poller, uint64_t *value)
{
	*value = *value != ROCETEL_POLL_STATE_FAILING &&
		 *value != ROCETEL_POLL_STATE_QUARANTINED &&
		 *value != ROCETEL_POLL_STATE_HUNG &&
		 *value != ROCETEL_POLL_STATE_WAITING;
	return true;
}

static const struct prom_metric poller_metrics[] = {
	{ "info", "How a poller is faring, and its vendor table.",
	  .labels = LABELS({ "state", A(POLL_STATE) }, { "table", A(TABLE) }) },
	{ "healthy", "The poller is not failing, quarantined, hung or waiting.",
	  .attr = A(POLL_STATE), .value = is_healthy },
	{ "data_age_seconds", .attr = A(AGE_MS), .decimals = 3 },
	{ "interval_seconds", .attr = A(INTERVAL_MS), .decimals = 3 },
	{ "read_seconds", .attr = A(COST_US), .decimals = 6 },
	{ "reads_total", .attr = A(READS) },
	{ "errors_total", .attr = A(ERRORS) },
	{}
};

void metrics_of_pollers(FILE *out, struct rows pollers)
{
	put_scope(out, "roce_poller", pollers,
		  PORT_LABELS({ "link", A(LINK) }, { "reader", A(READER) }),
		  poller_metrics);
}

static const struct prom_metric owner_metrics[] = {
	{ "qps", "Open QPs.", .attr = A(QPS) },
	{ "created_qps_total", .attr = A(QPS_TOTAL) },
	{}
};

void metrics_of_owners(FILE *out, struct rows owners)
{
	put_scope(out, "roce_owner", owners,
		  LABELS({ "comm", A(COMM) }, { "cgroup", A(CGROUP) },
			 { "owner", A(OWNER) }, { "overflow", A(OVERFLOW) }),
		  owner_metrics);
}

static const struct prom_metric qp_metrics[] = {
	{ "info", "The owner and path of a congested QP.",
	  .labels = LABELS({ "link", A(LINK) }, { "rqpn", A(RQPN) },
			   { "type", A(TYPE) }, { "state", A(STATE) },
			   { "pid", A(PID) }, { "cgroup", A(CGROUP) },
			   { "src", A(SRC) }, { "sport", A(SPORT) },
			   { "dscp", A(DSCP) }) },
	{ "stalled_seconds_total", .attr = A(STALLED_US), .decimals = 6 },
	{ "ack_latency_mean_seconds", "Mean time from a request to its ACK.",
	  A(LATENCY), A(LATENCY_MEAN_US), .decimals = 6 },
	{ "ack_latency_max_seconds", "Longest time from a request to its ACK.",
	  A(LATENCY), A(LATENCY_MAX_US), .decimals = 6 },
	{ "ack_jitter_seconds", NULL,
	  A(LATENCY), A(LATENCY_JITTER_US), .decimals = 6 },
	{}
};

void metrics_of_qps(FILE *out, struct rows qps)
{
	put_scope(out, "roce_qp", qps,
		  PORT_LABELS({ "priority", A(PRIO) }, { "lqpn", A(LQPN) },
			      { "id", A(ID) }, { "peer", A(DST) },
			      { "comm", A(COMM) }, { "owner", A(OWNER) }),
		  qp_metrics);
}

static const struct prom_metric group_metrics[] = {
	{ "qps", "QPs that share this hardware counter set.", .attr = A(QPS) },
	{}
};

void metrics_of_groups(FILE *out, struct rows groups)
{
	put_scope(out, "roce_qp_group", groups,
		  PORT_LABELS({ "link", A(LINK) }, { "group", A(COUNTER_SET) }),
		  group_metrics);
}
