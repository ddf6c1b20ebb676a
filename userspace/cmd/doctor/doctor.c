// SPDX-License-Identifier: GPL-2.0
/* rocetel doctor: watch, apply the rules, and give a verdict. */
#include "analysis/doctor/rules.h"
#include "cmd/command.h"
#include "format/print.h"
#include "input/input.h"

#define DEFAULT_SECONDS	5
#define STATUS_UNKNOWN	3

static void report_no_ports(struct findings *all)
{
	struct finding *finding = finding_add(all, "no-ports", SEVERITY_INFO);

	finding_figure(finding, "ports", 0);
	say(finding, "No port has a RoCE device, PFC or a tap, so nothing was judged.");
	advise(finding, "%s", input_is_shut_out() ? LOOK_FROM_HOST :
	       "Load the NIC's RDMA driver, and see \"rdma link\".");
}

static int verdict(const struct findings *findings, bool stale)
{
	if (findings_count(findings, SEVERITY_CRITICAL))
		return SEVERITY_CRITICAL;
	if (findings_count(findings, SEVERITY_WARNING))
		return SEVERITY_WARNING;
	return stale ? STATUS_UNKNOWN : SEVERITY_INFO;
}

/* Monitoring systems show a plugin's first line. */
static void print_verdict(const struct findings *findings, int status,
			  size_t ports, const struct snapshot *shot)
{
	static const char *const words[] = {
		"OK", "WARNING", "CRITICAL", "UNKNOWN",
	};
	char span[TEXT_MAX];

	printf("%s: %zu critical, %zu warning, %zu info on %zu port%s",
	       words[status], findings_count(findings, SEVERITY_CRITICAL),
	       findings_count(findings, SEVERITY_WARNING),
	       findings_count(findings, SEVERITY_INFO), ports, plural(ports));
	if (shot->recorded)
		printf(" from %s", text_span(shot->since, shot->time, span));
	putchar('\n');
}

/* A bond's pauses and settings are on its members. */
static bool is_chosen(const struct filter *filter, const struct port *port)
{
	return filter_match(filter, port->row) ||
	       (port->rdma && filter_match(filter, port->rdma->row));
}

static int judge(const struct snapshot *shot, const struct filter *filter,
		 double last)
{
	struct findings findings = {};
	struct port *port, *all = ports_of(shot);
	size_t ports = 0;
	bool stale = false;
	int status;

	for (port = all; port->row; port++) {
		if (!is_chosen(filter, port))
			continue;
		apply_rules(shot, port, &findings);
		report_short_record(shot, port->row, last, &findings);
		stale |= port->stale;
		ports++;
	}
	if (!ports)
		report_no_ports(&findings);
	report_short_record(shot, NULL, last, &findings);
	if (shot->recorded)
		date_findings(shot, &findings);
	status = verdict(&findings, stale);
	if (options.json) {
		findings_json(&findings, NULL, NULL);
	} else {
		print_verdict(&findings, status, ports, shot);
		findings_print(&findings);
	}
	findings_free(&findings);
	ports_free(all);
	return status;
}

static int doctor(struct args *args)
{
	struct filter filter = { .given = FILTER_BOND };
	struct snapshot shot = {};
	struct span span = {};
	int status;

	usage_status = STATUS_UNKNOWN;
	failure_status = STATUS_UNKNOWN;
	while (span_parse(&span, args) ||
	       filter_parse(&filter, args, FILTER_PORT))
		;
	args_end(args);
	if (!span.watch && !span.last)
		span.watch = DEFAULT_SECONDS;
	input_check(input_open());
	input_span(&shot, BIT(STATUS) | BIT(PORTS) | BIT(PRIORITIES) |
		   BIT(QPS) | BIT(CLOSED_QPS) | BIT(SAMPLES) | BIT(EVENTS),
		   &filter, span);
	status = judge(&shot, &filter, span.last);
	snapshot_free(&shot);
	return status;
}

COMMAND(doctor, .object = "doctor", .run = doctor,
	.usage = SPAN_USAGE "\n" FILTER_PORT_USAGE,
	.summary = "Say what is wrong, and what to do about it",
	.help = "  It watches for 5 seconds; \"last\" reads the recorder.\n"
		"  Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.\n");
