// SPDX-License-Identifier: GPL-2.0
/* Findings about flows and links. */
#include "analysis/ecmp/ecmp.h"
#include "model/label.h"

/* With the number of paths unknown, fewer tuples than this are worth a word. */
#define FEW_TUPLES	8

static void advise_entropy(struct finding *finding)
{
	advise(finding, "Use more QPs for each peer (NCCL_IB_QPS_PER_CONNECTION), give each its own flow label, have the switches hash on the QP number, or turn on the fabric's adaptive routing.");
}

static bool is_traced(const struct peer *peer)
{
	return peer->flows[0]->path && !is_doubtful(peer->flows[0]);
}

static bool lacks_entropy(const struct survey *survey, const struct peer *peer)
{
	if (survey->paths == 1 || (!peer->elephants && peer->flows[0]->rated))
		return false;
	/* Without two routers there is nothing to choose between. */
	if (is_traced(peer) && peer->flows[0]->path->len < 2)
		return false;
	return peer->busy_tuples < (survey->qps_to_even ?: FEW_TUPLES);
}

static void describe_odds(const struct survey *survey, const struct peer *peer,
			  struct finding *finding)
{
	double chance = odds_of_collision(peer->busy_tuples, survey->paths);

	finding_figure(finding, "paths", survey->paths);
	finding_figure(finding, "collision_chance", chance);
	finding_figure(finding, "worst_link_flows",
		       odds_worst_path(peer->busy_tuples, survey->paths));
	finding_figure(finding, "qps_to_even", survey->qps_to_even);
	say(finding, " An even spread over %u paths takes %u.",
	    survey->paths, survey->qps_to_even);
}

static struct finding *report_entropy(struct survey *survey,
				      const struct peer *peer)
{
	bool sure = survey->paths || peer->busy_tuples < peer->elephants;
	struct finding *finding;
	char buffer[TEXT_MAX];

	sure &= peer->elephants && !is_traced(peer);
	finding = finding_add(&survey->findings, "low-entropy",
			      sure ? SEVERITY_WARNING : SEVERITY_INFO);
	finding->port = peer->flows[0]->qp;
	finding->peer = peer;
	append(&finding->place, "%s", address_text(&peer->src, buffer));
	append(&finding->place, " to %s", address_text(&peer->dst, buffer));
	finding_figure(finding, "qps", peer->busy_flows);
	if (peer->knows_tuples)
		finding_figure(finding, "tuples", peer->busy_tuples);
	if (peer->elephants)
		finding_figure(finding, "elephants", peer->elephants);
	say(finding, "The traffic to this peer has %s %u 5-tuple%s to hash on.",
	    peer->knows_tuples ? "only" : "at most", peer->busy_tuples,
	    plural(peer->busy_tuples));
	if (survey->paths)
		describe_odds(survey, peer, finding);
	advise_entropy(finding);
	for_each(flow, peer->flows, peer->flow_count) {
		if (flow->elephant || !peer->elephants)
			finding_affects(finding, flow->qp);
	}
	return finding;
}

/* A host may have thousands of peers without rates, so one speaks for all. */
static void judge_entropy(struct survey *survey)
{
	struct finding *unrated = NULL;
	size_t alike = 0;

	for_each(peer, survey->peers, survey->peer_count) {
		if (!lacks_entropy(survey, peer))
			continue;
		if (peer->elephants)
			report_entropy(survey, peer);
		else if (!alike++)
			unrated = report_entropy(survey, peer);
	}
	if (alike > 1) {
		finding_figure(unrated, "peers", alike);
		say(unrated, " In all, %zu peers have too few.", alike);
	}
}

static const char *flow_text(const struct flow *flow, char *buffer)
{
	char src[INET6_ADDRSTRLEN];

	sprintf(buffer, "%s lqpn %ju", address_text(&flow->peer->src, src),
		(uintmax_t)row_uint(flow->qp, A(LQPN)));
	return buffer;
}

static void advise_labels(const struct link *link, struct finding *finding)
{
	unsigned int named = 0;
	char buffer[TEXT_MAX];

	for_each(flow, link->crowd, link->suspects) {
		if (named < MAX_NAMED && flow->suggested &&
		    flow->suggested->has_label)
			advise(finding, "%s%s label %u", named++ ? ", " :
			       "Reconnect with these flow labels: ",
			       flow_text(flow, buffer),
			       flow->suggested->flow_label);
	}
	if (named)
		advise(finding, ". Or add entropy. ");
	advise_entropy(finding);
}

static void report_collision(struct survey *survey, const struct link *link)
{
	bool avoidable = link->planned < link->suspects;
	bool sure = avoidable && link->elephants;
	struct finding *finding;
	char buffer[TEXT_MAX];

	for_each(crowd, link->crowd, link->suspects)
		sure &= !is_doubtful(crowd);
	finding = finding_add(&survey->findings, "ecmp-collision",
			      sure ? SEVERITY_WARNING : SEVERITY_INFO);
	finding->link = link;
	append(&finding->place, "link %s", link_text(link, buffer));
	finding_figure(finding, "flows", link->flows);
	if (link->elephants) {
		finding_figure(finding, "elephants", link->elephants);
		finding_figure(finding, "rate_bps", (uint64_t)link->rate);
	}
	if (avoidable)
		finding_figure(finding, "after_relabelling", link->planned);
	say(finding, "%u %s share this link at hop %u%s: ",
	    link->suspects,
	    link->elephants ? "elephants" : "flows of unknown rate",
	    link->hop, avoidable ? ", while others are colder" : "");
	for_each(flow, link->crowd, link->suspects) {
		list_name(&finding->summary, flow_at, flow_text(flow, buffer));
		finding_affects(finding, flow->qp);
	}
	say(finding, ".");
	advise_labels(link, finding);
}

/* Sharing is no fault where every other port leads to a link as busy. */
static bool is_collision(const struct link *link)
{
	if (link->hop < 2 || link->suspects < 2)
		return false;
	if (link->planned < link->suspects)
		return true;
	for_each(crowd, link->crowd, link->suspects) {
		if (crowd->peer->spare_count ||
		    crowd->note == NOTE_UNSTABLE)
			return false;
	}
	return true;
}

/* Flows that go on together to the next hop are still one collision. */
static bool goes_on(const struct link *link)
{
	const struct link *before = link->crowd[0]->path->link[link->hop - 2];

	return before && before->hop < link->hop && is_collision(before) &&
	       before->suspects == link->suspects &&
	       (before->planned < before->suspects ||
		link->planned >= link->suspects) &&
	       !memcmp(before->crowd, link->crowd,
		       link->suspects * sizeof(*link->crowd));
}

static void judge_rates(struct survey *survey)
{
	struct finding *finding;
	size_t unrated = 0;

	for_each(one, survey->flows, survey->flow_count)
		unrated += !one->rated;
	if (!unrated)
		return;
	finding = finding_add(&survey->findings, "no-flow-rates",
			      SEVERITY_INFO);
	finding_figure(finding, "qps", unrated);
	say(finding, "Some QPs have no rate, so they are listed whether they send or not.");
	advise(finding, "\"rocetel qp rate\" tells why, or that they are stalled. \"rocetel qp track pid PID\" gives a job's QPs their own counters, if the NIC has any.");
}

static void judge_traces(struct survey *survey)
{
	size_t i, noted[NOTE_COUNT] = {};
	struct finding *finding;

	for_each(one, survey->flows, survey->flow_count)
		noted[one->note]++;
	if (noted[NOTE_NONE] == survey->flow_count)
		return;
	finding = finding_add(&survey->findings, "trace-incomplete",
			      SEVERITY_INFO);
	say(finding, "Not every path is sure.");
	for (i = NOTE_NONE + 1; i < NOTE_COUNT; i++) {
		if (!noted[i])
			continue;
		finding_figure(finding, note_texts[i].name, noted[i]);
		say(finding, " For %zu flow%s, %s.", noted[i],
		    plural(noted[i]), note_texts[i].meaning);
	}
	advise(finding, "Compare with the switches' own port counters.");
}

void survey_judge(struct survey *survey)
{
	if (survey->paths)
		survey->qps_to_even = odds_flows_to_even(survey->paths);
	for_each(link, survey->links, survey->link_count) {
		if (is_collision(link) && !goes_on(link))
			report_collision(survey, link);
	}
	judge_entropy(survey);
	judge_traces(survey);
	judge_rates(survey);
}
