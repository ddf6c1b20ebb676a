// SPDX-License-Identifier: GPL-2.0
/* The lists of flows and peers. */
#include <search.h>

#include "analysis/ecmp/ecmp.h"
#include "model/label.h"

#define SPORT_BASE	0xc000
#define SPORT_MASK	0x3fff
#define SPORT_BITS	14
#define LABEL_MASK	0xfffff

const struct note_text note_texts[NOTE_COUNT] = {
	[NOTE_SILENT_HOP] = { "silent-hop", "a router did not answer" },
	[NOTE_OPEN_END] = { "open-end",
		"the peer did not answer, so the path may go on" },
	[NOTE_UNSTABLE] = { "unstable",
		"like probes took different paths, as with adaptive routing" },
	[NOTE_BOND] = { "bond",
		"the NIC may use another member of the bond than the probes" },
	[NOTE_NO_SPORT] = { "no-sport", "the driver hides the source port" },
	[NOTE_OTHER_NETNS] = { "other-netns",
		"the QP is in another network namespace: trace it from there" },
	[NOTE_NO_ANSWER] = { "no-answer", "nothing answered the probes" },
	[NOTE_CANNOT_SEND] = { "cannot-send",
		"the source port is in use, or there is no route" },
	[NOTE_OVER_LIMIT] = { "over-limit",
		"the limit on flows or time was reached: use a filter" },
	[NOTE_NOT_TRACED] = { "not-traced",
		"the report was made without \"trace\"" },
};

const char *link_text(const struct link *link, char *buffer)
{
	char *end = buffer;

	if (address_text(&link->from, buffer))
		end = stpcpy(strchr(buffer, '\0'), " > ");
	address_text(&link->to, end);
	return buffer;
}

bool path_same(const struct path *a, const struct path *b)
{
	return a->len == b->len &&
	       !memcmp(a->hop, b->hop, a->len * sizeof(*a->hop));
}

bool qp_has_remote_peer(const struct row *qp)
{
	struct in6_addr src = row_address(qp, A(SRC));
	struct in6_addr dst = row_address(qp, A(DST));

	return row_has(qp, A(SRC)) && row_has(qp, A(DST)) &&
	       !IN6_ARE_ADDR_EQUAL(&src, &dst);
}

/* The rule is the kernel's rdma_get_udp_sport(), which not all drivers use. */
bool label_sets_sport(const struct row *qp)
{
	uint64_t label = row_uint(qp, A(FLOW_LABEL));

	if (!label) {
		label = row_uint(qp, A(LQPN)) * row_uint(qp, A(RQPN));
		label ^= label >> 20;
		label ^= label >> 40;
	}
	label &= LABEL_MASK;
	return row_uint(qp, A(SPORT)) ==
	       (((label ^ label >> SPORT_BITS) & SPORT_MASK) | SPORT_BASE);
}

uint32_t label_for_sport(uint16_t sport)
{
	/* The label 0 means none, so take another that folds to 0. */
	return sport & SPORT_MASK ?: 1 << SPORT_BITS | 1;
}

static int by_addresses(const void *left, const void *right)
{
	const struct peer *a = left, *b = right;

	return memcmp(&a->src, &b->src, sizeof(a->src)) ?:
	       memcmp(&a->dst, &b->dst, sizeof(a->dst));
}

struct peer *survey_peer(struct survey *survey, const struct in6_addr *src,
			 const struct in6_addr *dst)
{
	struct peer key = { .src = *src, .dst = *dst };

	return intern(&survey->peer_tree, &key, sizeof(key), by_addresses);
}

struct flow *survey_add(struct survey *survey, const struct row *qp,
			const char *host)
{
	struct in6_addr src = row_address(qp, A(SRC));
	struct in6_addr dst = row_address(qp, A(DST));
	struct flow *flow = zeroed(1, sizeof(*flow));

	flow->qp = row_copy(qp);
	flow->host = must(strdup(host));
	flow->peer = survey_peer(survey, &src, &dst);
	*push(survey->flows, survey->flow_count) = flow;
	return flow;
}

static int fastest_first(const void *left, const void *right)
{
	const struct flow *a = *(struct flow *const *)left;
	const struct flow *b = *(struct flow *const *)right;

	return descending(a->rate, b->rate) ?: by_addresses(a->peer, b->peer) ?:
	       (int)row_uint(a->qp, A(LQPN)) - (int)row_uint(b->qp, A(LQPN));
}

/* Mice beside an elephant add no entropy that matters. */
static void count_tuples(struct peer *peer)
{
	double busy = peer->elephants ? peer->flows[0]->rate / 10 : 0;
	uint64_t seen[(UINT16_MAX + 1) / 64] = {};

	peer->knows_tuples = true;
	for_each(flow, peer->flows, peer->flow_count) {
		uint16_t sport = row_uint(flow->qp, A(SPORT));
		bool hidden = !row_has(flow->qp, A(SPORT));
		bool new = hidden || !(seen[sport / 64] & BIT(sport % 64));

		seen[sport / 64] |= BIT(sport % 64);
		peer->knows_tuples &= !hidden;
		peer->tuples += new;
		if (!flow->rated || flow->rate >= busy) {
			peer->busy_flows++;
			peer->busy_tuples += new;
		}
	}
}

void survey_group(struct survey *survey)
{
	sort_array(survey->flows, survey->flow_count, fastest_first);
	for_each(flow, survey->flows, survey->flow_count) {
		struct peer *peer = flow->peer;

		if (!peer->flow_count)
			*push(survey->peers, survey->peer_count) = peer;
		*push(peer->flows, peer->flow_count) = flow;
		peer->elephants += flow->elephant;
		survey->any_elephant |= flow->elephant;
	}
	for_each(one, survey->peers, survey->peer_count)
		count_tuples(one);
}

static void peer_free(void *data)
{
	struct peer *peer = data;

	free(peer->flows);
	free(peer->spares);
	free(peer);
}

static void leave_alone(void *qp)
{
}

void survey_free(struct survey *survey)
{
	for_each(flow, survey->flows, survey->flow_count) {
		row_free(flow->qp);
		free(flow->host);
		free(flow->path);
		free(flow->as_now);
		free(flow);
	}
	for_each(link, survey->links, survey->link_count)
		free(link->crowd);
	tdestroy(survey->peer_tree, peer_free);
	tdestroy(survey->link_tree, free);
	tdestroy(survey->qp_tree, leave_alone);
	free(survey->flows);
	free(survey->peers);
	free(survey->links);
	findings_free(&survey->findings);
}
