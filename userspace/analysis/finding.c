// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "analysis/finding.h"

struct finding *finding_add(struct findings *findings, const char *id,
			    enum severity severity)
{
	struct finding *finding = zeroed(1, sizeof(*finding));
	size_t at;

	finding->id = id;
	finding->severity = severity;
	finding->prio = NO_PRIO;
	findings->all = grow(findings->all, findings->count, sizeof(finding));
	for (at = findings->count++;
	     at && findings->all[at - 1]->severity < severity; at--)
		findings->all[at] = findings->all[at - 1];
	findings->all[at] = finding;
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

static bool same_job(const struct row *a, const struct row *b)
{
	for_each(job_key, job_keys, ARRAY_SIZE(job_keys)) {
		if (!row_same(a, b, job_key))
			return false;
	}
	return true;
}

void finding_affects(struct finding *finding, const struct row *qp)
{
	size_t i = 0;

	while (i < finding->job_count && !same_job(finding->jobs[i].qp, qp))
		i++;
	if (i == MAX_JOBS) {
		finding->other_qps++;
		return;
	}
	if (i == finding->job_count)
		finding->jobs[finding->job_count++].qp = qp;
	finding->jobs[i].qps++;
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
	while (findings->count) {
		struct finding *finding = findings->all[--findings->count];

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
