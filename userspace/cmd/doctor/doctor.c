// SPDX-License-Identifier: GPL-2.0
/* rocetel doctor: watch, apply the rules, and give a verdict. */
#include "analysis/doctor/rules.h"
#include "cmd/command.h"
#include "format/print.h"
#include "input/input.h"

#define BRIEF_FINDINGS	3

/* node-problem-detector's exit statuses. */
static const int npd_statuses[] = { 0, 1, 1, 2 };

static void report_no_ports(struct findings *all)
{
	struct finding *finding = finding_add(all, "no-ports", SEVERITY_INFO);

	finding_figure(finding, "ports", 0);
	say(finding, "No port has a RoCE device, PFC or a tap, so nothing was judged.");
	advise(finding, "%s", input_is_shut_out() ? LOOK_FROM_HOST :
	       "Load the NIC's RDMA driver, and see \"rdma link\".");
}

/* Monitoring systems show a plugin's first line. */
static void print_verdict(const struct findings *findings, int status,
			  size_t ports, const struct snapshot *shot)
{
	char span[TEXT_MAX];

	findings_print_verdict(findings, status);
	printf(" on %zu port%s", ports, plural(ports));
	if (shot->recorded)
		printf(" from %s", text_span(shot->since, shot->time, span));
	putchar('\n');
}

/* Causes only. With no alarm, what left the answer unknown. */
static void print_brief(const struct findings *findings, int status)
{
	char buffer[TEXT_MAX];
	size_t count = 0;

	printf("%s", status_words[status]);
	for_each(finding, findings->all, status ? findings->count : 0) {
		if (finding->caused_by ||
		    (!finding->severity && status != STATUS_UNKNOWN) ||
		    count++ >= BRIEF_FINDINGS)
			continue;
		printf("%s %s", count > 1 ? "," : ":", finding->id);
		if (finding->port)
			printf(" on %s",
			       row_port_text(finding->port, buffer) ?: "-");
	}
	printf(count > BRIEF_FINDINGS ? " and %zu more\n" : "\n",
	       count - BRIEF_FINDINGS);
}

/* A bond's pauses and settings are on its members. */
static bool is_chosen(const struct filter *filter, const struct port *port)
{
	return filter_match(filter, port->row) ||
	       (port->rdma && filter_match(filter, port->rdma->row));
}

static int judge(const struct snapshot *shot, const struct filter *filter,
		 double last, bool brief)
{
	struct findings findings = {};
	struct port *port, *all = ports_of(shot);
	size_t ports = 0;
	bool stale = false, judged = false;
	int status;

	for (port = all; port->row; port++) {
		if (!is_chosen(filter, port))
			continue;
		apply_rules(shot, all, port, &findings);
		judged |= port->has_rises;
		report_short_record(shot, port->row, last, &findings);
		stale |= port->stale;
		ports++;
	}
	if (!ports)
		report_no_ports(&findings);
	report_short_record(shot, NULL, last, &findings);
	explain(&findings);
	status = findings_status(&findings, stale || !judged);
	if (options.json) {
		findings_json(&findings, NULL, NULL);
	} else if (brief) {
		print_brief(&findings, status);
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
	/* Every port is read, since each is compared with the others. */
	struct filter filter = {}, all = { .given = FILTER_HOST };
	bool brief = false, npd = false;
	struct snapshot shot = {};
	struct span span = { .pacing = { WATCH_SECONDS, false, qp_is_devx } };
	int status;

	for (char **word = args->next; *word; word++)
		npd |= same_word(*word, "npd");
	usage_status = npd ? npd_statuses[STATUS_UNKNOWN] : STATUS_UNKNOWN;
	failure_status = usage_status;
	while (args_left(args)) {
		if (arg_is(args, "brief") || arg_is(args, "npd"))
			brief = true;
		else if (!span_parse(&span, args) &&
			 !filter_parse(&filter, args, FILTER_PORT))
			break;
	}
	args_end(args);
	if (!span.watch && !span.last)
		span.watch = WATCH_SECONDS;
	input_check(input_open());
	input_check(input_dump(PORTS, &filter, NULL, NULL));
	input_span(&shot, BIT(STATUS) | BIT(PORTS) | BIT(PRIORITIES) |
		   BIT(QPS) | BIT(CLOSED_QPS) | BIT(SAMPLES) | BIT(EVENTS),
		   &all, span);
	status = judge(&shot, &filter, span.last, brief);
	snapshot_free(&shot);
	return npd ? npd_statuses[status] : status;
}

COMMAND(doctor, .object = "doctor", .run = doctor,
	.usage = SPAN_USAGE "\n" FILTER_PORT_USAGE " [brief | npd]",
	.summary = "Say what is wrong, and what to do about it",
	.help = "  It watches for 5 seconds; \"last\" reads the recorder.\n"
		"  brief  one line, for a prolog or health check\n"
		"  npd    the same, with node-problem-detector's exit status\n"
		"  Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.\n");
