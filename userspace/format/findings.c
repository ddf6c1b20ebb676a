// SPDX-License-Identifier: GPL-2.0
#include "format/print.h"
#include "lib/args.h"

#define PAGE_WIDTH	80
#define LABEL_WIDTH	12
#define NAMED_PORTS	8

static const char *const severities[] = { "info", "warning", "critical" };

const char *const status_words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

static const char *source_of(const struct finding *finding)
{
	if (finding->from_hw)
		return finding->from_wire ? "hw,wire" : "hw";
	return finding->from_wire ? "wire" : NULL;
}

/* Lines break between words, but not inside a quoted command. */
static size_t word_len(const char *text)
{
	const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
	size_t len = quote ? quote - text : 0;

	return len + strcspn(text + len, " ");
}

static void print_paragraph(const char *label, const char *raw)
{
	size_t width = fmin(terminal_width(), PAGE_WIDTH);
	size_t len, column = LABEL_WIDTH - 1;
	char buffer[TEXT_MAX];
	const char *text;

	if (!raw)
		return;
	printf("  %-*s", LABEL_WIDTH - 3, label);
	for (text = text_printable(raw, buffer); *text; text += len) {
		text += strspn(text, " ");
		len = word_len(text);
		if (column >= LABEL_WIDTH && column + 1 + len > width)
			column = printf("\n%*s", LABEL_WIDTH - 1, "") - 1;
		column += printf(" %.*s", (int)len, text);
	}
	putchar('\n');
}

static void print_evidence(const struct finding *finding)
{
	char *text = NULL;

	for_each_ptr(figure, finding->evidence, finding->figure_count)
		append(&text, figure->value == floor(figure->value) ?
		       "%s=%.0f " : "%s=%.3g ", figure->name, figure->value);
	if (source_of(finding))
		append(&text, "(%s)", source_of(finding));
	else if (text)
		*strrchr(text, ' ') = '\0';
	print_paragraph("evidence", text);
	free(text);
}

static void print_jobs(const struct finding *finding)
{
	char buffer[TEXT_MAX], more[TEXT_MAX];
	char *text = NULL;

	for_each_ptr(job, finding->jobs, finding->job_count)
		append(&text, "%s%s%s (%zu QP%s)", text ? ", " : "",
		       row_owner_text(job->qp, buffer) ?: "unknown",
		       row_job_text(job->qp, more), job->qps, plural(job->qps));
	if (finding->other_qps)
		append(&text, ", and %zu more QPs", finding->other_qps);
	print_paragraph("jobs", text);
	free(text);
}

static void print_past(const struct finding *finding)
{
	char buffer[TEXT_MAX];

	if (finding->time)
		print_paragraph("when", text_span(finding->time, finding->until,
						  buffer));
	for_each(moment, finding->story, finding->moment_count)
		print_paragraph(text_time(moment.time, "%T", buffer),
				moment.text);
}

static void print_finding(const struct finding *finding)
{
	char buffer[TEXT_MAX];

	printf("\n%s: %s", severities[finding->severity], finding->id);
	if (finding->place)
		printf(" on %s", text_printable(finding->place, buffer));
	else if (finding->port)
		printf(" on %s", row_port_text(finding->port, buffer) ?: "-");
	if (finding->prio != NO_PRIO)
		printf(" prio %d", finding->prio);
	if (finding->caused_by)
		printf(", caused by %s", finding->caused_by->id);
	putchar('\n');
	print_past(finding);
	print_paragraph("summary", finding->summary);
	print_evidence(finding);
	print_jobs(finding);
	print_paragraph("advice", finding->advice);
}

static bool is_same_note(const struct finding *a, const struct finding *b)
{
	return !a->severity && !b->severity && a->port && b->port &&
	       !a->place && !options.details && !strcmp(a->id, b->id) &&
	       !strcmp(a->summary, b->summary) && !strcmp(a->advice, b->advice);
}

/* What is said of several ports is said once. Returns false if it is not. */
static bool print_shared(const struct findings *findings, size_t at)
{
	const struct finding *note = findings->all[at];
	char buffer[TEXT_MAX], *ports = NULL;
	size_t count = 0;

	for_each(other, findings->all, findings->count) {
		if (!is_same_note(note, other))
			continue;
		if (other_at < at)
			return true;
		if (count++ < NAMED_PORTS)
			append(&ports, "%s%s", ports ? "," : "",
			       row_port_text(other->port, buffer) ?: "-");
	}
	if (count > 1) {
		printf("\ninfo: %s on %s", note->id, ports);
		printf(count > NAMED_PORTS ? " and %zu more\n" : "\n",
		       count - NAMED_PORTS);
		print_paragraph("summary", note->summary);
		print_paragraph("advice", note->checks ? NULL : note->advice);
	}
	free(ports);
	return count > 1;
}

void findings_print_verdict(const struct findings *findings, int status)
{
	printf("%s: %zu critical, %zu warning, %zu info", status_words[status],
	       findings_count(findings, SEVERITY_CRITICAL),
	       findings_count(findings, SEVERITY_WARNING),
	       findings_count(findings, SEVERITY_INFO));
}

void findings_print(const struct findings *findings)
{
	for_each(finding, findings->all, findings->count) {
		if (finding->severity || !print_shared(findings, finding_at))
			print_finding(finding);
	}
}

static void put_evidence(const struct finding *finding)
{
	json_open_object("evidence");
	for_each_ptr(figure, finding->evidence, finding->figure_count) {
		if (figure->value == floor(figure->value) &&
		    figure->value < 1e19)
			json_uint(figure->name, figure->value);
		else
			json_double(figure->name, figure->value);
	}
	json_close_object();
}

static void put_jobs(const struct finding *finding)
{
	json_open_array("jobs");
	for_each_ptr(job, finding->jobs, finding->job_count) {
		json_open_object(NULL);
		for (const unsigned int *key = job_keys; *key; key++)
			json_field(job->qp, *key);
		json_uint("qps", job->qps);
		json_close_object();
	}
	json_close_array();
	if (finding->other_qps)
		json_uint("other_qps", finding->other_qps);
}

/* The finding has its own "id", "time" and "source", and the port's keys. */
static void put_qp(const struct row *qp)
{
	json_uint("qp_id", row_uint(qp, A(ID)));
	for_each_attr(attr, attrs_of(qp->attrs, qp->len)) {
		switch (attr_id(attr)) {
		case A(ID): case A(TIME): case A(EVENT): case A(SOURCE):
		case A(NETDEV): case A(IFINDEX): case A(NETNS): case A(LINK):
		case A(PRIO): case A(READ):
			break;
		default:
			if (schema_field(&schema_row, attr_id(attr)))
				json_field(qp, attr_id(attr));
		}
	}
}

static void put_past(const struct finding *finding)
{
	if (finding->time)
		json_time("time", finding->time);
	if (finding->until)
		json_time("until", finding->until);
	if (finding->qp)
		put_qp(finding->qp);
	if (finding->cause)
		json_string("cause", finding->cause);
	if (!finding->moment_count)
		return;
	json_open_array("story");
	for_each(moment, finding->story, finding->moment_count) {
		json_open_object(NULL);
		json_time("time", moment.time);
		json_string("text", moment.text);
		json_close_object();
	}
	json_close_array();
}

static void put_finding(const struct finding *finding, finding_fn *put_more)
{
	static const unsigned int keys[] = {
		A(NETDEV), A(IFINDEX), A(NETNS), A(LINK),
	};

	json_open_object(NULL);
	json_string("id", finding->id);
	json_string("severity", severities[finding->severity]);
	for_each(key, keys, finding->port ? ARRAY_SIZE(keys) : 0)
		json_field(finding->port, key);
	if (finding->prio != NO_PRIO)
		json_uint("prio", finding->prio);
	if (finding->caused_by)
		json_string("caused_by", finding->caused_by->id);
	if (finding->setting)
		json_string("setting", finding->setting);
	if (finding->direction)
		json_string("direction", finding->direction);
	if (finding->check_count) {
		json_open_array("checks");
		for_each(check, finding->checks, finding->check_count)
			json_string(NULL, check);
		json_close_array();
	}
	put_past(finding);
	if (put_more)
		put_more(finding);
	if (source_of(finding))
		json_string("source", source_of(finding));
	put_evidence(finding);
	if (finding->job_count)
		put_jobs(finding);
	json_string("summary", finding->summary);
	json_string("advice", finding->advice);
	json_close_object();
}

void findings_json(const struct findings *findings, const char *key,
		   finding_fn *put_more)
{
	json_open_array(key);
	for_each(finding, findings->all, findings->count)
		put_finding(finding, put_more);
	json_close_array();
}
