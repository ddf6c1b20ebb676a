// SPDX-License-Identifier: GPL-2.0
/* Join the two ends of each QP, and find those that disagree. */
#include "analysis/fleet/fleet.h"
#include "lib/text.h"

#define MAX_TERM 4096

struct address {
	struct in6_addr address;
	struct node *node;
};

static int by_address(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct in6_addr));
}

/* The node that has an address: the first to claim it, or a new, unseen one. */
static struct node *node_for(struct fleet *fleet, struct in6_addr address,
			     struct node *claimant)
{
	struct address key = { address, claimant }, *known;

	known = intern(&fleet->addresses, &key, sizeof(key), by_address);
	if (!known->node) {
		known->node = zeroed(1, sizeof(*known->node));
		known->node->address = address;
		known->node->rdma = known->node;
		known->node->rank = fleet->node_count + fleet->unseen_count;
		*push(fleet->unseen, fleet->unseen_count) = known->node;
	}
	return known->node;
}

static int by_qp(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;

	return descending(a->lqpn, b->lqpn) ?: by_address(&a->src, &b->src) ?:
	       by_address(&a->dst, &b->dst);
}

static int by_nodes(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;

	return a->end[OUT]->rank - b->end[OUT]->rank ?:
	       a->end[IN]->rank - b->end[IN]->rank;
}

static struct strand *find(const struct fleet *fleet, size_t count,
			   const struct strand *key)
{
	if (!count)
		return NULL;
	return bsearch(key, fleet->strands, count, sizeof(*key), by_qp);
}

/* A QP whose other end is in no snapshot still has two directions. */
static void find_mate(struct fleet *fleet, size_t at, size_t count)
{
	struct strand *one = &fleet->strands[at], *mate;
	struct strand back = {
		.src = one->dst, .dst = one->src, .lqpn = one->rqpn,
		.end[IN] = one->end[OUT], .own[IN] = one->own[IN],
		.term = { -1, -1 }, .peer_term = { -1, -1 }, .rate = -1,
	};

	mate = find(fleet, count, &back);
	if (mate && mate->rqpn == one->lqpn) {
		one->end[IN] = mate->end[OUT];
		one->end[OUT]->has_peer = true;
		one->loss = mate->own[IN];
		memcpy(one->peer_term, mate->term, sizeof(mate->term));
		return;
	}
	one->end[IN] = node_for(fleet, one->dst, NULL);
	back.end[OUT] = one->end[IN];
	back.loss = one->own[IN];
	*push(fleet->strands, fleet->strand_count) = back;
}

static void report_unseen(struct fleet *fleet)
{
	struct finding *finding;
	char buffer[TEXT_MAX];

	finding = finding_add(&fleet->findings, "missing-host", SEVERITY_INFO);
	finding_figure(finding, "addresses", fleet->unseen_count);
	say(finding, "QPs lead to addresses that no snapshot has: ");
	for_each(node, fleet->unseen, fleet->unseen_count)
		list_name(&finding->summary, node_at, node_text(node, buffer));
	say(finding, ".");
	advise(finding, "Gather those hosts too, since a fault there shows only in its victims.");
}

void join_strands(struct fleet *fleet)
{
	struct strand *found;
	size_t at, count;

	for_each(host, fleet->hosts, fleet->host_count) {
		for_each_ptr(strand, host->strands, host->strand_count) {
			node_for(fleet, strand->src, strand->end[OUT]);
			*push(fleet->strands, fleet->strand_count) = *strand;
		}
		free(host->strands);
		host->strands = NULL;
	}
	for_each(node, fleet->nodes, fleet->node_count)
		node_for(fleet, node->address, node->rdma);
	count = fleet->strand_count;
	sort_array(fleet->strands, count, by_qp);
	for (at = 0; at < count; at++)
		find_mate(fleet, at, count);
	for_each(flow, fleet->survey.flows, fleet->survey.flow_count) {
		found = find(fleet, count, &(struct strand){
			.src = flow->peer->src, .dst = flow->peer->dst,
			.lqpn = row_uint(flow->qp, A(LQPN)) });
		if (found && !is_doubtful(flow))
			found->path = flow->path;
	}
	sort_array(fleet->strands, fleet->strand_count, by_nodes);
	if (fleet->unseen_count)
		report_unseen(fleet);
}

static bool disagrees(const struct strand *one, enum term term)
{
	return one->term[term] != one->peer_term[term] &&
	       (unsigned int)one->term[term] <= MAX_TERM &&
	       (unsigned int)one->peer_term[term] <= MAX_TERM;
}

static struct finding *report_ends(struct fleet *fleet,
				   const struct strand *one, enum term term)
{
	struct finding *finding;
	char buffer[TEXT_MAX];

	finding = fleet_report(fleet, "qp-ends-differ", one->end[OUT]);
	finding->setting = term == TERM_MTU ? "mtu" : "dscp";
	finding_figure(finding, "lqpn", one->lqpn);
	finding_figure(finding, finding->setting, one->term[term]);
	finding_figure(finding, term == TERM_MTU ? "peer_mtu" : "peer_dscp",
		       one->peer_term[term]);
	say(finding, "QP %u has %s %d, and its other end, on %s, has %d.",
	    one->lqpn, term == TERM_MTU ? "an MTU of" : "the DSCP",
	    one->term[term], node_text(one->end[IN], buffer),
	    one->peer_term[term]);
	if (term == TERM_MTU)
		advise(finding, "Long messages will kill such QPs. Give both netdevs one MTU, and reconnect.");
	else
		advise(finding, "Its packets and their ACKs travel in different classes. Give both ends one traffic class (NCCL_IB_TC, rdma_cm's default_roce_tos), and reconnect.");
	return finding;
}

/* The end to blame has the value that fewer ports use, or else the lower. */
void judge_term(struct fleet *fleet, enum term term)
{
	const struct node *last[MAX_TERM + 1] = {};
	size_t ports[MAX_TERM + 1] = {};
	struct finding *finding = NULL;
	int own, peer;

	for_each_ptr(each, fleet->strands, fleet->strand_count) {
		own = each->term[term];
		if (own >= 0 && own <= MAX_TERM) {
			ports[own] += last[own] != each->end[OUT];
			last[own] = each->end[OUT];
		}
	}
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		own = one->term[term];
		peer = one->peer_term[term];
		if (!disagrees(one, term) ||
		    (descending(ports[own], ports[peer]) ?: peer - own) < 0)
			continue;
		if (!finding || finding->culprit != one->end[OUT])
			finding = report_ends(fleet, one, term);
		add_victim(finding, one->end[IN]);
		for_each(end, one->end, term == TERM_MTU ? SIDES : 0)
			fold_all(finding, end, IDS("fatal-naks", "qp-failed"));
	}
}
