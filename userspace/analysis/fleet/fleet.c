// SPDX-License-Identifier: GPL-2.0
/* The hosts of a fleet, and what its rules share. */
#include <search.h>

#include "analysis/fleet/fleet.h"
#include "model/label.h"

#define APART		(300 * 1000000000ULL)

const char *node_text(const struct node *node, char *buffer)
{
	char port[TEXT_MAX];

	if (!node->row)
		return address_text(&node->address, buffer) ?: "::";
	sprintf(buffer, "%.255s %.300s", node->host->name,
		row_port_text(node->row, port));
	return buffer;
}

bool finding_is(const struct finding *finding, const char *const *ids)
{
	while (*ids && strcmp(*ids, finding->id))
		ids++;
	return *ids && finding->severity && !finding->folded;
}

double finding_value(const struct finding *finding, const char *name)
{
	for_each(figure, finding->evidence, finding->figure_count) {
		if (!strcmp(figure.name, name))
			return figure.value;
	}
	return 0;
}

struct finding *node_finding(const struct node *node, const char *const *ids)
{
	for_each(finding, node->findings.all, node->findings.count) {
		if (finding_is(finding, ids))
			return finding;
	}
	return NULL;
}

void blame_node(struct finding *finding, struct node *culprit)
{
	char buffer[TEXT_MAX];

	finding->culprit = culprit;
	finding->port = culprit->row;
	append(&finding->place, "%s", node_text(culprit, buffer));
	*push(culprit->findings.all, culprit->findings.count) = finding;
}

/* They are all sorted at the end, so each is added as the least. */
struct finding *fleet_report(struct fleet *fleet, const char *id,
			     struct node *culprit)
{
	struct finding *one = finding_add(&fleet->findings, id, SEVERITY_INFO);

	one->severity = SEVERITY_WARNING;
	if (culprit)
		blame_node(one, culprit);
	return one;
}

void add_victim(struct finding *cause, struct node *victim)
{
	size_t count = cause->victim_count;

	if (victim != cause->culprit &&
	    (!count || cause->victims[count - 1] != victim))
		*push(cause->victims, cause->victim_count) = victim;
}

void fold(struct finding *cause, struct finding *effect)
{
	if (effect == cause)
		return;
	effect->folded = true;
	cause->severity = fmax(cause->severity, effect->severity);
}

void fold_all(struct finding *cause, struct node *node, const char *const *ids)
{
	for_each(effect, node->findings.all, node->findings.count) {
		if (finding_is(effect, ids))
			fold(cause, effect);
	}
}

static struct finding *report_host(struct fleet *fleet, const char *id,
				   const char *name)
{
	struct finding *one = finding_add(&fleet->findings, id, SEVERITY_INFO);

	append(&one->place, "%s", name);
	one->host = one->place;
	return one;
}

void fleet_unreadable(struct fleet *fleet, const char *name, const char *why)
{
	struct finding *finding = report_host(fleet, "unreadable-host", name);

	finding->severity = SEVERITY_WARNING;
	say(finding, "%s", why);
	advise(finding, "It was not judged. Gather it again; a host that does not answer may be the one that is stuck.");
	list_name(&fleet->silent, fleet->silent_count++, name);
}

/* A host may give a snapshot for each of its ports. */
static int compare_hosts(const struct host *a, const struct host *b)
{
	if (!a->ports.count || !b->ports.count)
		return strverscmp(a->name, b->name) ?:
		       descending(a->ports.count, b->ports.count);
	return strverscmp(a->name, b->name) ?:
	       row_compare(*a->ports.row, *b->ports.row, A(NETDEV));
}

static int latest_first(const void *left, const void *right)
{
	const struct host *const *a = left, *const *b = right;

	return compare_hosts(*a, *b) ?: descending((*a)->time, (*b)->time);
}

static void drop_repeats(struct fleet *fleet)
{
	struct finding *finding;
	size_t kept = 0;

	sort_array(fleet->hosts, fleet->host_count, latest_first);
	for_each(host, fleet->hosts, fleet->host_count) {
		if (!kept || compare_hosts(host, fleet->hosts[kept - 1])) {
			fleet->hosts[kept++] = host;
			continue;
		}
		finding = report_host(fleet, "repeated-host", host->name);
		say(finding, "It has several snapshots, and only the latest was used.");
		advise(finding, "Give one from each host, and each host a name of its own.");
		host_free(host);
	}
	fleet->host_count = kept;
}

static int by_time(const void *a, const void *b)
{
	return descending(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void find_late_hosts(struct fleet *fleet)
{
	uint64_t usual, *times = zeroed(fleet->host_count, sizeof(*times));
	struct finding *finding;
	char buffer[TEXT_MAX];
	double apart;

	for_each(one, fleet->hosts, fleet->host_count)
		times[one_at] = one->time;
	sort_array(times, fleet->host_count, by_time);
	usual = times[fleet->host_count ? (fleet->host_count - 1) / 2 : 0];
	free(times);
	for_each(host, fleet->hosts, fleet->host_count) {
		apart = fabs((double)host->time - usual);
		host->late = apart > APART;
		if (host->late || !host->judged)
			list_name(&fleet->silent, fleet->silent_count++,
				  host->name);
		if (!host->late)
			continue;
		finding = report_host(fleet, "late-host", host->name);
		finding_figure(finding, "seconds", round(apart / 1e9));
		say(finding, "Its snapshot is %s %s than most, so its traffic was judged alone.",
		    text_duration(apart / 1e9, buffer),
		    host->time < usual ? "older" : "newer");
		advise(finding, "Gather it again with the others, and check its clock.");
	}
}

static void report_unjudged(struct fleet *fleet, const struct host *host)
{
	struct finding *finding;

	if (host->judged && !host->unprivileged)
		return;
	finding = report_host(fleet, "not-judged", host->name);
	say(finding, host->judged ? "Its snapshot has no QPs." :
				    "It has no port with rates.");
	advise(finding, "Take \"rocetel snapshot for 10\" there, with CAP_NET_ADMIN.");
}

static int by_name(const void *left, const void *right)
{
	const struct node *const *a = left, *const *b = right;

	return (*a)->rank - (*b)->rank;
}

static void name_victims(struct finding *finding)
{
	struct node **victims = finding->victims;
	char buffer[TEXT_MAX];

	if (!victims)
		return;
	sort_array(victims, finding->victim_count, by_name);
	keep_if(one, victims, finding->victim_count,
		!one_at || one != victims[one_at - 1]);
	say(finding, " It hurt %zu port%s: ", finding->victim_count,
	    plural(finding->victim_count));
	for_each(victim, victims, finding->victim_count)
		list_name(&finding->summary, victim_at,
			  node_text(victim, buffer));
	say(finding, ".");
}

/* What has been folded comes last. Causes come before their symptoms. */
static int worst_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left;
	const struct finding *b = *(struct finding *const *)right;

	return a->folded - b->folded ?: descending(a->severity, b->severity) ?:
	       descending(a->victim_count, b->victim_count) ?:
	       !!a->caused_by - !!b->caused_by ?: strcmp(a->id, b->id) ?:
	       strcmp(a->setting ?: "", b->setting ?: "") ?:
	       strverscmp(a->place ?: "", b->place ?: "") ?:
	       strcmp(a->summary, b->summary);
}

static void take_findings(struct findings *to, struct findings *from)
{
	for_each(finding, from->all, from->count) {
		*push(to->all, to->count) = finding;
	}
	from->count = 0;
}

void fleet_judge(struct fleet *fleet)
{
	struct findings *all = &fleet->findings;

	drop_repeats(fleet);
	find_late_hosts(fleet);
	for_each(host, fleet->hosts, fleet->host_count) {
		report_unjudged(fleet, host);
		take_findings(all, &host->findings);
		for_each_ptr(node, host->nodes, host->ports.count) {
			node->rank = fleet->node_count;
			*push(fleet->nodes, fleet->node_count) = node;
		}
	}
	join_strands(fleet);
	judge_odd_ports(fleet);
	judge_term(fleet, TERM_MTU);
	judge_term(fleet, TERM_DSCP);
	judge_storms(fleet);
	judge_loss(fleet);
	take_findings(all, &fleet->survey.findings);
	for_each(finding, all->all, all->count)
		name_victims(finding);
	sort_array(all->all, all->count, worst_first);
}

void fleet_free(struct fleet *fleet)
{
	for_each(host, fleet->hosts, fleet->host_count)
		host_free(host);
	for_each(node, fleet->unseen, fleet->unseen_count) {
		free(node->findings.all);
		free(node);
	}
	findings_free(&fleet->findings);
	survey_free(&fleet->survey);
	tdestroy(fleet->addresses, free);
	free(fleet->hosts);
	free(fleet->nodes);
	free(fleet->unseen);
	free(fleet->strands);
	free(fleet->silent);
}
