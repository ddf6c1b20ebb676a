// SPDX-License-Identifier: GPL-2.0
/* rocetel fleet: read many hosts' snapshots, and name the culprits. */
#include "analysis/fleet/fleet.h"
#include "cmd/command.h"
#include "cmd/ecmp/tool.h"
#include "format/print.h"

/* Past this many findings of one kind, the text only says where they are. */
#define MAX_ALIKE 4

static void take_document(struct document *doc, void *data)
{
	const char *name = document_host(doc) ?: doc->file;
	struct snapshot shot = {};
	struct fleet *fleet = data;

	if (!get_member(doc->root, "format") &&
	    get_member(doc->root, "flows")) {
		survey_add_report(doc, &fleet->survey);
		return;
	}
	snapshot_decode(&shot, doc);
	if (*doc->problem) {
		fleet_unreadable(fleet, *shot.host ? shot.host : name,
				 doc->problem);
	} else {
		if (!*shot.host)
			snprintf(shot.host, sizeof(shot.host), "%s", name);
		fleet_add(fleet, &shot);
	}
	snapshot_free(&shot);
}

static void put_node(const struct node *node)
{
	char buffer[TEXT_MAX];

	if (node->host)
		json_string("host", node->host->name);
	else
		json_string("address", node_text(node, buffer));
}

static void put_keys(const struct finding *finding)
{
	if (finding->culprit)
		put_node(finding->culprit);
	else if (finding->host)
		json_string("host", finding->host);
	else if (finding->place && !finding->peer)
		json_string("place", finding->place);
	survey_finding_keys(finding);
	json_open_array("victims");
	for_each(victim, finding->victims, finding->victim_count) {
		json_open_object(NULL);
		put_node(victim);
		json_field(victim->row, A(NETDEV));
		json_field(victim->row, A(NETNS));
		json_close_object();
	}
	json_close_array();
}

static bool is_alike(const struct finding *a, const struct finding *b)
{
	return a->severity == b->severity && !strcmp(a->id, b->id) &&
	       !a->victim_count && !b->victim_count && b->place &&
	       !strcmp(a->setting ?: "", b->setting ?: "");
}

static void print_findings(const struct findings *findings)
{
	struct finding **first, **next, **end = findings->all + findings->count;
	char buffer[TEXT_MAX], *places;
	size_t count;

	for (first = findings->all; first < end; first = next) {
		for (next = first + 1; next < end && is_alike(*first, *next);)
			next++;
		count = options.details || next - first <= MAX_ALIKE ?
			next - first : 1;
		findings_print(&(struct findings){ first, count });
		places = NULL;
		for_each(other, first + count, next - first - count)
			list_name(&places, other_at, other->place);
		if (places)
			printf("  also on   %s (%td in all; -d shows each)\n",
			       text_printable(places, buffer), next - first);
		free(places);
	}
}

static int conclude(const struct fleet *fleet)
{
	struct findings standing = fleet->findings;
	bool blind = false;
	int status;

	while (standing.count && standing.all[standing.count - 1]->folded)
		standing.count--;
	for_each(host, fleet->hosts, fleet->host_count)
		blind |= !host->judged || host->stale;
	status = fleet->host_count || fleet->survey.reports ?
		 findings_status(&standing, blind) : STATUS_UNKNOWN;
	if (options.json) {
		findings_json(&standing, NULL, put_keys);
		return status;
	}
	findings_print_verdict(&standing, status);
	printf(" on %zu port%s of %zu host%s\n", fleet->node_count,
	       plural(fleet->node_count), fleet->host_count,
	       plural(fleet->host_count));
	print_findings(&standing);
	return status;
}

static int run(struct args *args)
{
	struct fleet fleet = {};
	int status;

	usage_status = STATUS_UNKNOWN;
	failure_status = STATUS_UNKNOWN;
	if (!args_left(args))
		die_usage("no FILE: name the hosts' snapshots, or - for stdin");
	while (args_left(args))
		documents_read(*args->next++, take_document, &fleet);
	survey_end_merge(&fleet.survey);
	survey_plan(&fleet.survey);
	survey_judge(&fleet.survey);
	fleet_judge(&fleet);
	status = conclude(&fleet);
	fleet_free(&fleet);
	return status;
}

COMMAND(fleet, .object = "fleet", .run = run, .usage = "FILE...",
	.summary = "Name the host or link at fault, from many hosts' snapshots",
	.help = "  A FILE holds the output of \"rocetel snapshot for 10\" or of\n"
		"  \"rocetel -j ecmp trace\", from one host or many. - is stdin.\n"
		"  Exit status: 0 OK, 1 warning, 2 critical, 3 unknown.\n");
