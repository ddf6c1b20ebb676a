// SPDX-License-Identifier: GPL-2.0
/* Load any bytes as snapshots and as ECMP reports, and use what is accepted. */
#include "analysis/doctor/rules.h"
#include "cmd/ecmp/tool.h"
#include "format/print.h"
#include "format/prom.h"
#include "format/view.h"
#include "model/signal.h"

static void show(const struct snapshot *shot, enum kind kind)
{
	static struct view_table lines;
	char buffer[TEXT_MAX];

	json_rows(NULL, &shot->rows[kind]);
	for_each_row(row, &shot->rows[kind]) {
		details_row(row);
		hints_for_poller(row);
		level_text(gauge_level(LOSS, row), buffer);
	}
	for (int rates = 0; views[kind].labels && rates < 2; rates++) {
		view_table_init(&lines, &views[kind], NULL, rates);
		for_each_row(row, &shot->rows[kind])
			view_table_add(&lines, row);
		table_print(&lines.table);
	}
}

static void judge(const struct snapshot *shot)
{
	struct port *ports = ports_of(shot);
	struct findings findings = {};

	for (struct port *port = ports; port->row; port++)
		apply_rules(shot, ports, port, &findings);
	findings_print(&findings);
	findings_json(&findings, NULL, NULL);
	findings_free(&findings);
	ports_free(ports);
}

static void take(struct document *doc, void *survey)
{
	struct document copy = *doc;
	struct snapshot shot = {};

	survey_add_report(doc, survey);
	snapshot_decode(&shot, &copy);
	if (!*copy.problem) {
		for (enum kind kind = 0; kind < KINDS; kind++)
			show(&shot, kind);
		judge(&shot);
		survey_measure(survey, &shot);
		snapshot_rewind(&shot, 0);
		judge(&shot);
		metrics_of(stdout, STATUS, &shot.rows[STATUS]);
		metrics_of(stdout, QPS, &shot.rows[QPS]);
		metrics_of(stdout, PRIORITIES, &shot.rows[PRIORITIES]);
		metrics_of(stdout, PORTS, &shot.rows[PORTS]);
	}
	snapshot_free(&shot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct survey survey = { .merged = true };

	documents_split("input", text, take, &survey);
	survey_group(&survey);
	survey_plan(&survey);
	survey_judge(&survey);
	survey_print(&survey);
	survey_json(&survey);
	survey_free(&survey);
	free(text);
	return 0;
}
