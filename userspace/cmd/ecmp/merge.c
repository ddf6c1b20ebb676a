// SPDX-License-Identifier: GPL-2.0
/* Build one survey from several hosts' reports. Their findings are not read,
 * but drawn again from their flows.
 */
#include <search.h>

#include "cmd/ecmp/tool.h"

#define MAX_LABEL	0xfffff
#define MAX_RATE	100000000000000
#define APART_SECONDS	300

static struct in6_addr to_address(struct document *doc, yajl_val value,
				  const char *key)
{
	struct in6_addr mapped = {};

	if (!address_parse(YAJL_GET_STRING(value) ?: "", &mapped) ||
	    IN6_IS_ADDR_UNSPECIFIED(&mapped))
		document_want(doc, key, "an IP address");
	return mapped;
}

static bool get_path(struct document *doc, yajl_val object, struct path *path)
{
	yajl_val hops = get_member(object, "path");

	if (hops && (!YAJL_IS_ARRAY(hops) || hops->u.array.len > MAX_HOPS))
		document_want(doc, "path", "an array of at most 16 hops");
	if (!hops || *doc->problem)
		return false;
	path->len = hops->u.array.len;
	for_each(hop, hops->u.array.values, path->len) {
		if (!YAJL_IS_NULL(hop))
			path->hop[hop_at] = to_address(doc, hop, "path");
	}
	return true;
}

static int by_qp(const void *a, const void *b)
{
	return row_compare(a, b, A(SRC), A(DST), A(LQPN));
}

static enum trace_note get_note(struct document *doc, yajl_val object)
{
	const char *name = get_text(doc, object, "trace_note");

	for (int note = NOTE_NONE + 1; name && note < NOTE_COUNT; note++) {
		if (same_word(name, note_texts[note].name))
			return note;
	}
	if (name)
		document_want(doc, "trace_note", "one that this version knows");
	return NOTE_NONE;
}

static void read_size(struct document *doc, yajl_val object, struct flow *flow)
{
	yajl_val elephant = get_member(object, "elephant");
	uint64_t rate;

	flow->rated = get_uint(doc, object, "rate_bps", MAX_RATE, &rate);
	flow->rate = rate;
	flow->elephant = YAJL_IS_TRUE(elephant);
	if (elephant && !flow->rated)
		document_want(doc, "rate_bps", "given with \"elephant\"");
	if (flow->rated && !flow->elephant && !YAJL_IS_FALSE(elephant))
		document_want(doc, "elephant", "true or false");
}

static void read_flow(struct document *doc, yajl_val object, void *data)
{
	const char *host = get_text(doc, object, "host");
	struct row *qp = get_row(doc, object, LIST(A(SRC), A(DST), A(LQPN)));
	struct survey *survey = data;
	struct path path = {};
	struct flow *flow;
	bool repeated;

	to_address(doc, get_member(object, "src"), "src");
	to_address(doc, get_member(object, "dst"), "dst");
	/* Counted twice, it would collide with itself. */
	repeated = tfind(qp, &survey->qp_tree, by_qp);
	survey->repeated += repeated;
	host = document_host(doc) ?: host ?: doc->host;
	flow = *doc->problem || repeated ? NULL :
	       survey_add(survey, qp, host ?: doc->file);
	row_free(qp);
	if (!flow)
		return;
	must(tsearch(flow->qp, &survey->qp_tree, by_qp));
	read_size(doc, object, flow);
	flow->note = get_note(doc, object);
	if (get_path(doc, object, &path)) {
		flow->path = duplicate(&path, sizeof(path));
		survey->traced = true;
	}
}

static void read_spare(struct document *doc, yajl_val object, void *data)
{
	struct peer *peer = data;
	struct spare *spare = push(peer->spares, peer->spare_count);
	uint64_t sport, label;

	*spare = (struct spare){};
	if (!get_uint(doc, object, "sport", UINT16_MAX, &sport) ||
	    !get_path(doc, object, &spare->path) ||
	    peer->spare_count > MAX_SPARES)
		document_want(doc, "spare_ports",
			      "at most 256 objects with \"sport\" and \"path\"");
	spare->has_label = get_uint(doc, object, "flow_label", MAX_LABEL,
				    &label);
	spare->sport = sport;
	spare->flow_label = label;
}

static void read_peer(struct document *doc, yajl_val object, void *survey)
{
	struct in6_addr src = to_address(doc, get_member(object, "src"), "src");
	struct in6_addr dst = to_address(doc, get_member(object, "dst"), "dst");
	struct peer *peer = survey_peer(survey, &src, &dst);

	if (!peer->spare_count)
		get_objects(doc, object, "spare_ports", read_spare, peer);
}

static void read_report(struct document *doc, struct survey *survey)
{
	double time = get_time(doc, doc->root, "time") / 1e9;

	if (!get_objects(doc, doc->root, "flows", read_flow, survey) ||
	    get_member(doc->root, "format"))
		document_fail(doc,
			      "it has no \"flows\" with rates, so is not the output of \"rocetel -j ecmp\"");
	get_objects(doc, doc->root, "peers", read_peer, survey);
	survey->reports++;
	if (time) {
		survey->earliest = fmin(survey->earliest ?: time, time);
		survey->time = fmax(survey->time, time);
	}
}

void survey_add_report(struct document *doc, void *data)
{
	struct survey *survey = data, trial = {};
	struct finding *finding;

	read_report(doc, &trial);
	survey_free(&trial);
	if (!*doc->problem) {
		read_report(doc, survey);
		return;
	}
	finding = finding_add(&survey->findings, "unreadable-report",
			      SEVERITY_WARNING);
	finding_figure(finding, "reports", 1);
	append(&finding->place, "%s", doc->host ?: doc->file);
	say(finding, "%s", doc->problem);
	advise(finding, "Gather it again. Without its flows, a collision may be missed.");
}

void survey_end_merge(struct survey *survey)
{
	double apart = survey->time - survey->earliest;
	struct finding *finding;

	if (survey->repeated) {
		finding = finding_add(&survey->findings, "repeated-flows",
				      SEVERITY_INFO);
		finding_figure(finding, "flows", survey->repeated);
		say(finding, "Some flows are in the input more than once. Only the first of each is counted.");
		advise(finding, "Give one report from each host.");
	}
	if (apart > APART_SECONDS) {
		finding = finding_add(&survey->findings, "reports-apart",
				      SEVERITY_INFO);
		finding_figure(finding, "seconds", round(apart));
		say(finding, "The reports are far apart in time, so their flows may never have run together.");
		advise(finding, "Trace on all hosts at once.");
	}
	/* Beside traced flows, one without a path would go unnoticed. */
	for_each(flow, survey->flows, survey->flow_count) {
		if (survey->traced && !flow->path && !flow->note)
			flow->note = NOTE_NOT_TRACED;
	}
	survey_group(survey);
}
