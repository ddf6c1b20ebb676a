// SPDX-License-Identifier: GPL-2.0
/* A survey as tables, or as the JSON that merge.c reads back. */
#include "cmd/ecmp/tool.h"
#include "format/print.h"
#include "format/view.h"

static const char full_bar[] = "########################";

static void put_address(const char *key, const struct in6_addr *address)
{
	char buffer[TEXT_MAX];

	json_string(key, address_text(address, buffer));
}

static void put_path(const struct path *path)
{
	json_open_array("path");
	for_each_ptr(hop, path->hop, path->len)
		put_address(NULL, hop);
	json_close_array();
}

static void put_spare(const char *key, const struct spare *spare)
{
	json_open_object(key);
	json_uint("sport", spare->sport);
	if (spare->has_label)
		json_uint("flow_label", spare->flow_label);
	put_path(&spare->path);
	json_close_object();
}

static void put_flow(const struct flow *flow)
{
	json_open_object(NULL);
	json_string("host", flow->host);
	json_fields(flow->qp);
	if (flow->rated) {
		json_uint("rate_bps", round(flow->rate));
		json_bool("elephant", flow->elephant);
	}
	if (flow->path)
		put_path(flow->path);
	if (flow->note)
		json_string("trace_note", note_texts[flow->note].name);
	if (flow->suggested)
		put_spare("suggested", flow->suggested);
	json_close_object();
}

static void put_peer_keys(const struct peer *peer)
{
	json_string("host", peer->flows[0]->host);
	put_address("src", &peer->src);
	put_address("dst", &peer->dst);
}

static void put_peer(const struct survey *survey, const struct peer *peer)
{
	unsigned int paths = survey->paths;

	json_open_object(NULL);
	put_peer_keys(peer);
	json_uint("qps", peer->flow_count);
	if (peer->knows_tuples)
		json_uint("tuples", peer->tuples);
	if (peer->flows[0]->rated)
		json_uint("elephants", peer->elephants);
	if (paths) {
		json_double("collision_chance",
			    odds_of_collision(peer->busy_tuples, paths));
		json_double("worst_link_flows",
			    odds_worst_path(peer->busy_tuples, paths));
		json_uint("qps_to_even", survey->qps_to_even);
	}
	if (peer->spare_count) {
		json_open_array("spare_ports");
		for_each_ptr(spare, peer->spares, peer->spare_count)
			put_spare(NULL, spare);
		json_close_array();
	}
	json_close_object();
}

static void put_link_keys(const struct link *link)
{
	json_uint("hop", link->hop);
	if (!IN6_IS_ADDR_UNSPECIFIED(&link->from))
		put_address("from", &link->from);
	put_address("to", &link->to);
}

void survey_finding_keys(const struct finding *finding)
{
	const struct link *link = finding->link;

	if (finding->peer)
		put_peer_keys(finding->peer);
	if (!link)
		return;
	put_link_keys(link);
	if (finding->victim_count)
		return;
	json_open_array("flows");
	for_each(flow, link->crowd, link->suspects) {
		json_open_object(NULL);
		json_string("host", flow->host);
		json_field(flow->qp, A(SRC));
		json_field(flow->qp, A(DST));
		json_field(flow->qp, A(LQPN));
		json_field(flow->qp, A(SPORT));
		if (flow->suggested)
			put_spare("suggested", flow->suggested);
		json_close_object();
	}
	json_close_array();
}

static void put_link(const struct link *link)
{
	json_open_object(NULL);
	put_link_keys(link);
	json_uint("flows", link->flows);
	if (link->rated || !link->flows) {
		json_uint("elephants", link->elephants);
		json_uint("rate_bps", round(link->rate));
	}
	json_close_object();
}

void survey_json(const struct survey *survey)
{
	json_open_object(NULL);
	json_open_array("flows");
	for_each(flow, survey->flows, survey->flow_count)
		put_flow(flow);
	json_close_array();
	json_open_array("peers");
	for_each(peer, survey->peers, survey->peer_count)
		put_peer(survey, peer);
	json_close_array();
	if (survey->traced) {
		json_open_array("links");
		for_each(link, survey->links, survey->link_count)
			put_link(link);
		json_close_array();
	}
	findings_json(&survey->findings, "findings", survey_finding_keys);
	if (survey->time)
		json_time("time", survey->time * 1e9);
	json_close_object();
}

/* The first hop is the same for all of a port's flows, and is left out. */
static void path_cell(struct table *table, const struct flow *flow)
{
	const struct path *path = flow->path;
	char buffer[TEXT_MAX];
	char *text = NULL;

	for (unsigned int i = path && path->len > 1; path && i < path->len; i++)
		append(&text, "%s%s", text ? " " : "",
		       address_text(&path->hop[i], buffer) ?: "*");
	if (path && !path->len)
		append(&text, "direct");
	if (flow->note)
		append(&text, "%s(%s)", text ? " " : "",
		       note_texts[flow->note].name);
	table_cell(table, "VIA", TABLE_IF_KNOWN, text);
	free(text);
}

static void flow_cells(struct table *table, const struct survey *survey,
		       const struct flow *flow)
{
	static const struct label labels[] = {
		{ "PORT", A(NETDEV), TABLE_SPARE(3) },
		{ "OWNER", A(OWNER), TABLE_SPARE(1) },
		{ "LQPN", A(LQPN), TABLE_RIGHT },
		{ "SRC", A(SRC), TABLE_SPARE(2) },
		{ "DST", A(DST), 0 },
		{ "SPORT", A(SPORT), TABLE_RIGHT },
		{ "DSCP", A(DSCP), TABLE_RIGHT | TABLE_SPARE(4) },
		{}
	};
	const struct spare *spare = flow->suggested;
	char buffer[TEXT_MAX];

	table_cell(table, "HOST", TABLE_IF_KNOWN | TABLE_SPARE(1),
		   survey->merged ? flow->host : NULL);
	view_labels(table, labels, flow->qp);
	table_number(table, "BIT/S", 0, flow->rated, "%s",
		     text_scaled(flow->rate, buffer));
	table_cell(table, "SIZE", TABLE_IF_KNOWN,
		   !flow->rated ? NULL : flow->elephant ? "elephant" : "mouse");
	path_cell(table, flow);
	table_number(table, "NEW-LABEL", TABLE_IF_KNOWN,
		     spare && spare->has_label, "%u",
		     spare ? spare->flow_label : 0);
}

static void peer_cells(struct table *table, const struct survey *survey,
		       const struct peer *peer)
{
	char buffer[TEXT_MAX];

	table_cell(table, "SRC", 0, address_text(&peer->src, buffer));
	table_cell(table, "PEER", 0, address_text(&peer->dst, buffer));
	table_number(table, "QPS", 0, true, "%zu", peer->flow_count);
	table_number(table, "TUPLES", 0, peer->knows_tuples, "%u",
		     peer->tuples);
	table_number(table, "ELEPHANTS", 0, peer->flows[0]->rated, "%zu",
		     peer->elephants);
	if (!survey->paths)
		return;
	table_number(table, "COLLISION", 0, true, "%.0f%%",
		     100 * odds_of_collision(peer->busy_tuples, survey->paths));
	table_number(table, "WORST-LINK", 0, true, "%.1f",
		     odds_worst_path(peer->busy_tuples, survey->paths));
	table_number(table, "QPS-TO-EVEN", 0, true, "%u", survey->qps_to_even);
}

static double load_of(const struct survey *survey, const struct link *link)
{
	return survey->flows[0]->rated ? link->rate : link->flows;
}

static void link_cells(struct table *table, const struct link *link,
		       double share)
{
	bool known = link->rated || !link->flows;
	char buffer[TEXT_MAX];

	table_number(table, "HOP", 0, true, "%u", link->hop);
	table_cell(table, "LINK", 0, link_text(link, buffer));
	table_number(table, "FLOWS", 0, true, "%u", link->flows);
	table_number(table, "ELEPHANTS", 0, known, "%u", link->elephants);
	table_number(table, "BIT/S", 0, known, "%s",
		     text_scaled(link->rate, buffer));
	sprintf(buffer, "|%.*s", (int)ceil(share * strlen(full_bar)), full_bar);
	table_cell(table, "LOAD", TABLE_SPARE(1), buffer);
}

void survey_print(const struct survey *survey)
{
	struct table table = {};
	double most = 1;

	for_each(flow, survey->flows, survey->flow_count)
		flow_cells(&table, survey, flow);
	table_print(&table);
	puts(survey->flow_count ? "" : "No QP is sending.");
	for_each(peer, survey->peers, survey->peer_count)
		peer_cells(&table, survey, peer);
	table_print(&table);
	for_each(link, survey->links, survey->link_count)
		most = fmax(most, load_of(survey, link));
	for_each(link, survey->links, survey->link_count)
		link_cells(&table, link, load_of(survey, link) / most);
	if (survey->link_count)
		putchar('\n');
	table_print(&table);
	findings_print(&survey->findings);
}
