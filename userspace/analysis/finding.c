// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "analysis/finding.h"

static int depth(const struct finding *finding)
{
	return finding->caused_by ? 1 + depth(finding->caused_by) : 0;
}

static bool goes_before(const struct finding *a, const struct finding *b)
{
	return a->severity != b->severity ? a->severity > b->severity :
					    depth(a) < depth(b);
}

void findings_insert(struct findings *findings, struct finding *finding)
{
	struct finding **slot = push(findings->all, findings->count);

	for (; slot > findings->all && goes_before(finding, slot[-1]); slot--)
		*slot = slot[-1];
	*slot = finding;
}

struct finding *finding_add(struct findings *findings, const char *id,
			    enum severity severity)
{
	struct finding *finding = zeroed(1, sizeof(*finding));

	finding->id = id;
	finding->severity = severity;
	finding->prio = NO_PRIO;
	findings_insert(findings, finding);
	return finding;
}

char **finding_moment(struct finding *finding, uint64_t time)
{
	struct moment *moment = push(finding->story, finding->moment_count);

	for (; moment > finding->story && moment[-1].time > time; moment--)
		*moment = moment[-1];
	*moment = (struct moment){ .time = time };
	return &moment->text;
}

void finding_figure(struct finding *finding, const char *name, double value)
{
	assert(finding->figure_count < MAX_FIGURES);
	finding->evidence[finding->figure_count++] =
		(struct evidence){ name, value };
}

void finding_affects(struct finding *finding, const struct row *qp)
{
	size_t i = 0;

	while (i < finding->job_count &&
	       row_order(finding->jobs[i].qp, qp, job_keys))
		i++;
	if (i == MAX_JOBS) {
		finding->other_qps++;
		return;
	}
	if (i == finding->job_count)
		finding->jobs[finding->job_count++].qp = qp;
	finding->jobs[i].qps++;
}

void list_name(char **list, size_t count, const char *name)
{
	if (count < MAX_NAMED)
		append(list, "%s%s", count ? ", " : "", name);
	else if (count == MAX_NAMED)
		append(list, " and others");
}

int findings_status(const struct findings *findings, bool blind)
{
	if (findings_count(findings, SEVERITY_CRITICAL))
		return SEVERITY_CRITICAL;
	if (findings_count(findings, SEVERITY_WARNING))
		return SEVERITY_WARNING;
	return blind ? STATUS_UNKNOWN : SEVERITY_INFO;
}

void findings_free(struct findings *findings)
{
	for_each(finding, findings->all, findings->count) {
		for_each(moment, finding->story, finding->moment_count)
			free(moment.text);
		free(finding->story);
		free(finding->checks);
		free(finding->victims);
		free(finding->place);
		free(finding->summary);
		free(finding->advice);
		free(finding);
	}
	free(findings->all);
}
