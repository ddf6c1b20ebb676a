/* SPDX-License-Identifier: GPL-2.0 */
/* What doctor, why, ecmp and fleet conclude. */
#ifndef ROCETEL_FINDING_H
#define ROCETEL_FINDING_H

#include "model/row.h"

#define MAX_FIGURES	(COUNTERS + 8)
#define MAX_JOBS	16
#define MAX_NAMED	8
#define NO_PRIO		(-1)

/* The values are the monitoring plugins' exit statuses. */
enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_CRITICAL,
};

#define STATUS_UNKNOWN 3

struct finding {
	const char *id;
	enum severity severity;
	const struct row *port;		/* any row with the port's keys */
	int prio;
	uint64_t time, until;		/* if it is about the past */
	const struct row *qp;		/* if it is about one QP */
	const char *cause;		/* a name for the likely one */
	char *place;			/* shown instead of the port */
	char *summary, *advice;
	bool from_hw, from_wire;

	struct evidence {
		const char *name;
		double value;
	} evidence[MAX_FIGURES];
	size_t figure_count;

	struct job {
		const struct row *qp;	/* its first */
		size_t qps;
	} jobs[MAX_JOBS];
	size_t job_count;
	size_t other_qps;		/* of the jobs that did not fit */

	struct moment {
		uint64_t time;
		char *text;
	} *story;			/* in order of time */
	size_t moment_count;

	struct finding *caused_by;	/* another of the same list */
	bool folded;			/* another finding stands for it */
	const char *setting;		/* the key of one that differs */
	const char *direction;		/* of a pause */
	const char **checks;		/* rules that could not be applied */
	size_t check_count;
	const struct peer *peer;	/* for ecmp, or else NULL */
	const struct link *link;

	/* In a fleet. */
	struct node *culprit, **victims;
	size_t victim_count;
	const char *host;		/* if it is about no one port */
};

/* What tells one job from another. */
static const unsigned int job_keys[] = {
	A(PID), A(COMM), A(OWNER), A(CGROUP), A(JOB), A(STEP), A(RANK), A(POD),
	A(NAMESPACE), A(CONTAINER), 0
};

/* The worst first, and among those the causes. */
struct findings {
	struct finding **all;
	size_t count;
};

void findings_insert(struct findings *findings, struct finding *finding);
struct finding *finding_add(struct findings *findings, const char *id,
			    enum severity severity);
/* Add to its summary, and to its advice. */
#define say(finding, ...) append(&(finding)->summary, __VA_ARGS__)
#define advise(finding, ...) append(&(finding)->advice, __VA_ARGS__)
/* Add a moment to its story. Its text is for append(), until the next call. */
char **finding_moment(struct finding *finding, uint64_t time);
void finding_figure(struct finding *finding, const char *name, double value);
/* Count a QP, which must outlive the finding, among those affected. */
void finding_affects(struct finding *finding, const struct row *qp);
/* Add the count'th name to a list, which ends in "and others" if it is long. */
void list_name(char **list, size_t count, const char *name);

static inline size_t findings_count(const struct findings *findings,
				    enum severity severity)
{
	size_t count = 0;

	for_each(finding, findings->all, findings->count)
		count += finding->severity == severity;
	return count;
}

/* The exit status. Blind says that something could not be judged. */
int findings_status(const struct findings *findings, bool blind);
void findings_free(struct findings *findings);

#endif
