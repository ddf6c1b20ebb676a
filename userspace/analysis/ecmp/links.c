// SPDX-License-Identifier: GPL-2.0
/* Turn paths into links, load them, and plan a better spread. */
#include <limits.h>

#include "analysis/ecmp/ecmp.h"

#define MAX_PASSES 8

/* Each of a peer's known paths in turn; NULL where a flow has none. */
static struct path *path_at(const struct peer *peer, size_t i)
{
	return i < peer->flow_count ? peer->flows[i]->path :
				      &peer->spares[i - peer->flow_count].path;
}

static bool is_whole(const struct path *path)
{
	for_each(hop, path->hop, path ? path->len : 0) {
		if (IN6_IS_ADDR_UNSPECIFIED(&hop))
			return false;
	}
	return path && path->len;
}

/* Different paths enter the last switch by different ports. If it still has
 * one address, that names the switch (1) and not the port (-1).
 */
static int vote_on_naming(const struct peer *peer)
{
	const struct path *first = NULL, *path;
	int vote = 0;

	for (size_t i = 0; i < peer->flow_count + peer->spare_count; i++) {
		path = path_at(peer, i);
		if (!is_whole(path))
			continue;
		first = first ?: path;
		if (!IN6_ARE_ADDR_EQUAL(&first->hop[first->len - 1],
					&path->hop[path->len - 1]))
			return -1;
		vote |= !path_same(first, path);
	}
	return vote;
}

static int by_ends(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return memcmp(&a->to, &b->to, sizeof(a->to)) ?:
	       memcmp(&a->from, &b->from, sizeof(a->from));
}

static int by_hop(const void *left, const void *right)
{
	const struct link *a = *(struct link *const *)left;
	const struct link *b = *(struct link *const *)right;

	return (int)a->hop - (int)b->hop ?: by_ends(a, b);
}

static struct link *link_for(struct survey *survey, struct link key)
{
	struct link *link;

	key.index = survey->link_count;
	link = intern(&survey->link_tree, &key, sizeof(key), by_ends);
	if (link->index == survey->link_count)
		*push(survey->links, survey->link_count) = link;
	return link;
}

static void find_links(struct survey *survey, const struct peer *peer,
		       struct path *path, bool both_ends)
{
	unsigned int i, j;

	for (i = 0; path && i < path->len; i++) {
		struct link key = { .to = path->hop[i], .hop = i + 1 };

		/* Many hosts have one gateway, but each has its own cable. */
		if (!i || both_ends) {
			key.from = i ? path->hop[i - 1] : peer->src;
			if (IN6_IS_ADDR_UNSPECIFIED(&key.from))
				continue;
		}
		if (!IN6_IS_ADDR_UNSPECIFIED(&key.to))
			path->link[i] = link_for(survey, key);
		/* In a routing loop, a flow must not collide with itself. */
		for (j = 0; j < i; j++) {
			if (path->link[j] == path->link[i])
				path->link[i] = NULL;
		}
	}
}

static void load_links(const struct survey *survey, struct flow *flow)
{
	for_each(link, flow->path->link, flow->path ? flow->path->len : 0) {
		if (!link)
			continue;
		link->flows++;
		link->elephants += flow->elephant;
		link->rate += flow->rate;
		link->rated |= flow->rated;
		if (!is_suspect(survey, flow))
			continue;
		*push(link->crowd, link->suspects) = flow;
		link->planned++;
	}
}

static void plan_on(const struct path *path, int change)
{
	for_each(link, path->link, path->len) {
		if (link)
			link->planned += change;
	}
}

/* Flows are counted and not weighed, since a collision distorts their rates.
 * Only hops that are known on both paths are compared, and a path that hides
 * more than the present one is no better for it.
 */
static unsigned int cost(const struct path *path, const struct path *present)
{
	unsigned int i, sum = 0;

	for (i = 0; i < present->len; i++) {
		if (!present->link[i])
			continue;
		if (!path->link[i])
			return UINT_MAX;
		sum += path->link[i]->planned;
	}
	return sum;
}

static bool improve(struct flow *flow)
{
	struct spare *best = NULL;
	const struct path *path = flow->path;
	unsigned int least;

	if (flow->suggested)
		path = &flow->suggested->path;
	plan_on(path, -1);
	least = cost(path, flow->path);
	for_each_ptr(spare, flow->peer->spares, flow->peer->spare_count) {
		unsigned int sum = cost(&spare->path, flow->path);

		if (sum < least ||
		    (best && sum == least && spare->takers < best->takers)) {
			least = sum;
			best = spare;
		}
	}
	if (best) {
		best->takers++;
		flow->suggested = best;
		path = &best->path;
	}
	plan_on(path, 1);
	return best;
}

/* A new QP has a new number, and so a new port unless it is given a label. */
static void hold_in_place(struct flow *flow)
{
	uint32_t label = row_uint(flow->qp, A(FLOW_LABEL));
	uint16_t sport = row_uint(flow->qp, A(SPORT));
	const struct peer *peer = flow->peer;

	if (!label_sets_sport(flow->qp))
		return;
	if (label || IN6_IS_ADDR_V4MAPPED(&peer->dst)) {
		flow->as_now = must(malloc(sizeof(*flow->as_now)));
		*flow->as_now = (struct spare){
			.path = *flow->path,
			.flow_label = label ?: label_for_sport(sport),
			.sport = sport,
			.has_label = true,
		};
		flow->suggested = flow->as_now;
		return;
	}
	/* Over IPv6 the label is in the packet, and may change the hash. */
	for_each_ptr(spare, peer->spares, peer->spare_count) {
		if (!spare->takers && path_same(&spare->path, flow->path)) {
			flow->suggested = spare;
			spare->takers++;
			return;
		}
	}
}

/* Move one flow at a time to its coldest path, the slowest first. */
static void spread(struct survey *survey)
{
	bool moved = true, any = false;

	for (unsigned int pass = 0; moved && pass < MAX_PASSES; pass++) {
		moved = false;
		for (size_t i = survey->flow_count; i--;) {
			struct flow *flow = survey->flows[i];

			if (flow->path && is_suspect(survey, flow))
				moved |= improve(flow);
		}
		any |= moved;
	}
	for_each(flow, survey->flows, any ? survey->flow_count : 0) {
		if (flow->path && !flow->suggested && is_suspect(survey, flow))
			hold_in_place(flow);
	}
}

void survey_plan(struct survey *survey)
{
	int votes = 0;
	size_t j;

	for_each(one, survey->peers, survey->peer_count)
		votes += vote_on_naming(one);
	for_each(peer, survey->peers, survey->peer_count) {
		for (j = 0; j < peer->flow_count + peer->spare_count; j++)
			find_links(survey, peer, path_at(peer, j), votes > 0);
	}
	sort_array(survey->links, survey->link_count, by_hop);
	for_each(link, survey->links, survey->link_count)
		link->index = link_at;
	for_each(flow, survey->flows, survey->flow_count)
		load_links(survey, flow);
	spread(survey);
}
