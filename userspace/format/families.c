// SPDX-License-Identifier: GPL-2.0
#include "format/prom.h"

#define MAX_BUCKETS 64
#define LABELS(...) ((const struct prom_label[]){ __VA_ARGS__, {} })
#define GROUP(...) __VA_ARGS__
#define PORT_LABELS(...) \
	LABELS({ "port", A(NETDEV) }, { "netns", A(NETNS) }, ##__VA_ARGS__)
/* The names are dcgm-exporter's, so that a query can join the two. */
#define JOB_LABELS GROUP(				\
	{ "hpc_job", A(JOB) }, { "pod", A(POD) },	\
	{ "namespace", A(NAMESPACE) }, { "container", A(CONTAINER) })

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
	struct prom_family family;

	family = prom_family(scope->out, scope->prefix, name, whole->help);
	for_each_attr(attr, attrs_in(row_attr(scope->rows.row[0], nest))) {
		field = schema_field(whole->detail, attr_id(attr));
		/* The times have families of their own. */
		if (!field || strstr(field->json_key, "_us\""))
			continue;
		prom_sample(&family, "", TEXTS(label, "=\"", field->key, "\","),
			    attr_uint(attr), 0);
	}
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
			   { "bus", A(BUS) }, { "master", A(MASTER) },
			   { "pci_bus_id", A(GPU) }, { "switch", A(SWITCH) },
			   { "switch_port", A(SWITCH_PORT) }) },
	{ "settings_info", "What a port's NIC runs and trusts.",
	  .labels = LABELS({ "firmware", A(FIRMWARE) },
			   { "trust", A(TRUST) }) },
	{ "mtu_bytes", .attr = A(NETDEV_MTU) },
	{ "max_speed_bytes_per_second", .attr = A(MAX_SPEED_MBPS),
	  .value = mbps_in_bytes },
	{ "up", .attr = A(UP) },
	{ "speed_bytes_per_second", .attr = A(SPEED_MBPS),
	  .value = mbps_in_bytes },
	{ "tapped", .attr = A(TAPPED) },
	{ "xdp_attached", "An XDP program sees packets before the tap does.",
	  .value = has_xdp },
	{ "link_pause_enabled", "The port obeys or sends link-level pauses.",
	  .attr = A(RX_LINK_PAUSE), .label = PROM_RX },
	{ "link_pause_enabled", .attr = A(TX_LINK_PAUSE), .label = PROM_TX },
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
	uint64_t buckets[MAX_BUCKETS], total = 0, sum_us;
	size_t i, count = 0;
	char bound[32];

	for_each_attr(attr, attrs_in(row_attr(port, A(LATENCY)))) {
		if (attr_id(attr) == A(LATENCY_BUCKETS) && count < MAX_BUCKETS)
			buckets[count++] = attr_uint(attr);
	}
	if (!count || !row_value(port, A(LATENCY), A(LATENCY_SUM_US), &sum_us))
		return;
	for (i = 0; i < count; i++) {
		total += buckets[i];
		*text_put_fixed(bound, BIT(i), 6) = '\0';
		prom_sample(family, "_bucket",
			    TEXTS(labels, "le=\"",
				  i + 1 < count ? bound : "+Inf", "\","),
			    total, 0);
	}
	prom_sample(family, "_sum", TEXTS(labels), sum_us, 6);
	prom_sample(family, "_count", TEXTS(labels), total, 0);
}

static const struct prom_metric prio_metrics[] = {
	{ "pfc_enabled", .attr = A(PFC) },
	{ "qps", "Connected QPs on this priority.", .attr = A(QPS) },
	{ "peak_pause_ratio",
	  "Highest share of one sample spent paused in the last minute.",
	  A(PEAK), A(PEAK_RX_PAUSE_PPM), .decimals = 6, .label = PROM_RX },
	{ "peak_pause_ratio", NULL,
	  A(PEAK), A(PEAK_TX_PAUSE_PPM), .decimals = 6, .label = PROM_TX },
	{ "longest_pause_seconds", "Longest pause in the last minute.",
	  A(PEAK), A(PEAK_RX_LONGEST_PAUSE_US), 6, .label = PROM_RX },
	{ "longest_pause_seconds", NULL,
	  A(PEAK), A(PEAK_TX_LONGEST_PAUSE_US), 6, .label = PROM_TX },
	{ "storms_total", "Pause storms.",
	  A(STORMS), A(STORMS_RX), .label = PROM_RX },
	{ "storms_total", NULL, A(STORMS), A(STORMS_TX), .label = PROM_TX },
	{ "storm_seconds_total", "Time spent in pause storms.",
	  A(STORMS), A(STORMS_RX_MS), 3, .label = PROM_RX },
	{ "storm_seconds_total", NULL,
	  A(STORMS), A(STORMS_TX_MS), 3, .label = PROM_TX },
	{}
};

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

static const struct prom_metric owner_metrics[] = {
	{ "qps", "Open QPs.", .attr = A(QPS) },
	{ "created_qps_total", .attr = A(QPS_TOTAL) },
	{}
};

static const struct prom_metric qp_metrics[] = {
	{ "info", "The owner and path of a congested QP.",
	  .labels = LABELS({ "link", A(LINK) }, { "rqpn", A(RQPN) },
			   { "type", A(TYPE) }, { "state", A(STATE) },
			   { "pid", A(PID) }, { "cgroup", A(CGROUP) },
			   { "src", A(SRC) }, { "sport", A(SPORT) },
			   { "dscp", A(DSCP) }, { "step", A(STEP) },
			   { "rank", A(RANK) }) },
	{ "stalled_seconds_total", .attr = A(STALLED_US), .decimals = 6 },
	{ "ack_latency_mean_seconds", "Mean time from a request to its ACK.",
	  A(LATENCY), A(LATENCY_MEAN_US), .decimals = 6 },
	{ "ack_latency_max_seconds", "Longest time from a request to its ACK.",
	  A(LATENCY), A(LATENCY_MAX_US), .decimals = 6 },
	{ "ack_jitter_seconds", NULL,
	  A(LATENCY), A(LATENCY_JITTER_US), .decimals = 6 },
	{}
};

static const struct prom_metric set_metrics[] = {
	{ "qps", "QPs that share this hardware counter set.", .attr = A(QPS) },
	{}
};

static const struct {
	const char *prefix;
	const struct prom_metric *metrics;
	const struct prom_label *labels;
} scopes[KINDS] = {
	[STATUS] = { "roce_module", module_metrics, NULL },
	[PORTS] = { "roce_port", port_metrics, PORT_LABELS() },
	[PRIORITIES] = { "roce_priority", prio_metrics,
		PORT_LABELS({ "priority", A(PRIO) }) },
	[POLLERS] = { "roce_poller", poller_metrics,
		PORT_LABELS({ "link", A(LINK) }, { "reader", A(READER) }) },
	[OWNERS] = { "roce_owner", owner_metrics,
		LABELS({ "comm", A(COMM) }, { "cgroup", A(CGROUP) },
		       { "owner", A(OWNER) }, { "overflow", A(OVERFLOW) },
		       JOB_LABELS) },
	[QPS] = { "roce_qp", qp_metrics,
		PORT_LABELS({ "priority", A(PRIO) }, { "lqpn", A(LQPN) },
			    { "id", A(ID) }, { "peer", A(DST) },
			    { "comm", A(COMM) }, { "owner", A(OWNER) },
			    JOB_LABELS) },
	[SETS] = { "roce_qp_group", set_metrics,
		PORT_LABELS({ "link", A(LINK) }, { "group", A(COUNTER_SET) }) },
};

void metrics_of(FILE *out, enum kind kind, const struct rows *rows)
{
	struct prom_scope scope = { out, scopes[kind].prefix, *rows, NULL };
	struct prom_family latency;
	char text[LABELS_MAX];

	if (!rows->count)
		return;
	scope.labels = zeroed(rows->count, sizeof(*scope.labels));
	for_each_row(row, rows) {
		prom_labels(row, scopes[kind].labels, text);
		scope.labels[row_at] = must(strdup(text));
	}
	prom_metrics(&scope, scopes[kind].metrics);
	prom_counters(&scope, scope.prefix, LIST(A(HW), A(DERIVED), A(WIRE)));
	if (kind == QPS) {
		prom_counters(&scope, "roce_qp_exposure", LIST(A(EXPOSURE)));
	} else if (kind == STATUS) {
		put_nest(&scope, "objects", "kind", A(USAGE));
		put_nest(&scope, "losses_total", "kind", A(LOSSES));
		put_nest(&scope, "parameter", "name", A(PARAMS));
	} else if (kind == PORTS) {
		prom_counters(&scope, "roce_port_unattributed",
			      LIST(A(UNATTRIBUTED)));
		latency = prom_family(out, scope.prefix, "ack_latency_seconds",
				      schema_row.fields[A(LATENCY)].help);
		latency.type = "histogram";
		for_each_row(port, rows)
			put_histogram(&latency, port, scope.labels[port_at]);
	}
	for_each(labels, scope.labels, rows->count)
		free(labels);
	free(scope.labels);
}
