// SPDX-License-Identifier: GPL-2.0
/* Rules about the events of a span, and the times of findings. */
#include "analysis/doctor/rules.h"
#include "analysis/failure.h"

static const struct cause *own_cause(const struct row *event)
{
	if (event_is(event, EVENT(CONNECT_FAILED)))
		return connect_cause(event);
	return failure_cause(row_uint(event, A(FAILURE)));
}

static bool is_failure(const struct rule *rule, const struct row *event,
		       bool connecting)
{
	return event->port == rule->port->row &&
	       !event_is(event, EVENT(QP_CLOSED)) &&
	       connecting == event_is(event, EVENT(CONNECT_FAILED)) &&
	       failure_time(event) && failure_time(event) >= rule->shot->since;
}

/* All the failures that have the first one's cause make one finding. */
static void report_failures(const struct rule *rule, const struct row *first,
			    bool connecting)
{
	struct finding *finding = report_bare(rule, SEVERITY_WARNING, NO_PRIO);
	const struct cause *on_port, *cause = own_cause(first);
	uint64_t count = 0;

	for_each_row(event, &rule->shot->rows[EVENTS]) {
		if (!is_failure(rule, event, connecting) ||
		    own_cause(event) != cause)
			continue;
		count += row_uint(event, A(COUNT)) ?: 1;
		finding->until = failure_time(event);
		if (row_has(event, A(ID)))
			finding_affects(finding, event);
	}
	finding->time = failure_time(first);
	finding_figure(finding, "qps", count);
	say_qp(&finding->summary, first);
	say(finding, connecting ? " could not connect" : " failed");
	say(finding, count > 1 ? ", the first of %ju." : ".", (uintmax_t)count);
	if (!connecting && may_be_the_network(row_uint(first, A(FAILURE)))) {
		on_port = tell_story(finding, rule->shot, first);
		cause = on_port ?: cause;
	}
	blame(finding, cause);
}

static const char *judge_failures(const struct rule *rule, bool connecting)
{
	const struct cause *seen[16];
	size_t i, count = 0;

	for_each_row(event, &rule->shot->rows[EVENTS]) {
		if (!is_failure(rule, event, connecting))
			continue;
		for (i = 0; i < count && seen[i] != own_cause(event); i++)
			;
		if (i < count || count == ARRAY_SIZE(seen))
			continue;
		seen[count++] = own_cause(event);
		report_failures(rule, event, connecting);
	}
	return NULL;
}

const char *qp_failed(const struct rule *rule)
{
	return judge_failures(rule, false);
}

const char *connect_failed(const struct rule *rule)
{
	return judge_failures(rule, true);
}

/* From the first to the last sample in which its first risen counter rose. */
void date_finding(const struct port *port, struct finding *finding)
{
	uint64_t rise;
	int id = -1;

	for_each(figure, finding->evidence, finding->figure_count) {
		if (id <= 0 && figure.value)
			id = schema_find(&schema_counters, figure.name);
	}
	if (finding->time || id <= 0)
		return;
	for_each_row(sample, &port->samples) {
		if ((finding->prio != NO_PRIO && row_has(sample, A(PRIO)) &&
		     !row_is(sample, A(PRIO), finding->prio)) ||
		    !row_value(sample, A(COUNTERS), id, &rise) || !rise)
			continue;
		finding->time = finding->time ?: sample_start(sample);
		finding->until = sample_end(sample);
	}
}

void report_short_record(const struct snapshot *shot, const struct row *port,
			 double asked, struct findings *findings)
{
	uint64_t since = port ? snapshot_whole_since(shot, port) : shot->since;
	char span[TEXT_MAX], length[TEXT_MAX];
	double kept = (shot->time - since) / 1e9;
	struct finding *finding;

	if (kept + 1 >= asked || (port && since < shot->since + 2e9))
		return;
	finding = finding_add(findings, "short-record", SEVERITY_INFO);
	finding->port = port;
	finding->time = since;
	finding->until = shot->time;
	finding_figure(finding, "seconds", round(kept));
	say(finding, "Of the %s asked for, only %s is on record.",
	    text_duration(asked, length), text_duration(kept, span));
	advise(finding, "The time before has not been judged. Load the module at boot.");
}
