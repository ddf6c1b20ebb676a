// SPDX-License-Identifier: GPL-2.0
/* Find where packets are lost. Lossy QPs vote for their sender, their receiver
 * and the links between, and clean ones clear them. The winner explains its
 * QPs, and the rest vote again.
 */
#include "analysis/fleet/fleet.h"
#include "lib/text.h"

#define MAX_ROUNDS	32
#define ENOUGH_SIGNS	3
#define SURE_PURITY	0.9
#define PORT_PURITY	0.7
#define LINK_PURITY	0.4
/* A QP that is not known to send may be clean because it is idle. */
#define MAYBE_IDLE	0.5
#define LIGHT		0.2
#define NEARLY_ALL	0.95
#define RIVAL		0.9

#define LOSSES IDS("packet-loss")
#define SYMPTOMS IDS("packet-loss", "qp-failed", "qp-stalled", \
		     "cnp-without-ecn", "needless-retransmission")
/* These stop packets altogether, which leaves a receiver no gap to count. */
#define BLOCKS IDS("link-down", "link-flapping", "storm-origin", "wrong-gid")
#define LEAKS IDS("link-errors", "roce-on-lossy-priority", "qp-ends-differ")

static bool is_current(const struct node *node)
{
	return node->host && !node->host->late;
}

static bool counts(const struct node *node, enum side side)
{
	return is_current(node) && node->side[side].known;
}

static bool shows_loss(const struct node *node, enum side side)
{
	return is_current(node) && node->side[side].signs >= ENOUGH_SIGNS;
}

/* Most QPs have no counters. Then one is taken for lossy if its sender's port
 * heard of gaps and its receiver's port saw some, and for clean if either port
 * is, though it had traffic.
 */
static enum loss loss_of(struct strand *strand)
{
	const struct node *from = strand->end[OUT], *to = strand->end[IN];
	bool timing_out = from->side[OUT].signs > from->naks;
	enum loss sent = is_current(from) ? strand->own[OUT] : LOSS_UNKNOWN;
	enum loss own = fmax(sent, is_current(to) ? strand->loss : 0);

	strand->sure = own;
	if (own)
		return own;
	if ((shows_loss(from, OUT) || !counts(from, OUT)) &&
	    (shows_loss(to, IN) || !counts(to, IN) ||
	     (timing_out && to->side[OUT].open)))
		return LOSS_SEEN;
	if (counts(from, OUT) && !shows_loss(from, OUT))
		return from->side[OUT].busy ? LOSS_NONE : LOSS_UNKNOWN;
	return to->side[IN].busy && !timing_out ? LOSS_NONE : LOSS_UNKNOWN;
}

static bool is_open(const struct strand *strand)
{
	return strand->loss == LOSS_SEEN && (strand->end[OUT]->side[OUT].open ||
					     strand->end[IN]->side[IN].open);
}

static void settle(struct finding *cause, struct node *node, enum side side)
{
	node->side[side].open = false;
	if (node->host)
		add_victim(cause, node);
	if (!node->side[!side].open)
		fold_all(cause, node, SYMPTOMS);
}

static void explain_strand(struct finding *cause, struct strand *strand)
{
	settle(cause, strand->end[OUT], OUT);
	settle(cause, strand->end[IN], IN);
	strand->loss = LOSS_UNKNOWN;
}

static void prepare(struct node *node)
{
	struct finding *loss = node_finding(node, LOSSES);
	struct finding **cause = &node->rdma->cause;

	for (enum side side = 0; side < SIDES; side++)
		node->side[side].open &= loss && shows_loss(node, side);
	if (!is_current(node))
		return;
	*cause = node_finding(node, BLOCKS) ?: *cause ?:
		 node_finding(node, LEAKS);
	if (!*cause && loss && finding_value(loss, "lossless_discards"))
		*cause = loss;
}

/* Packets that are held up leave time-outs, and no gaps. */
static void excuse(struct finding *cause, struct node *node)
{
	if (!is_current(node) || !node_finding(node, SYMPTOMS))
		return;
	node->side[OUT].signs = node->naks;
	if (!shows_loss(node, OUT))
		settle(cause, node, OUT);
}

/* What hosts have found out about themselves needs no vote. */
static void apply_causes(struct fleet *fleet)
{
	struct finding *cause;

	for_each(node, fleet->nodes, fleet->node_count) {
		if (node->storm)
			excuse(node->storm, node);
	}
	for_each_ptr(any, fleet->strands, fleet->strand_count) {
		for_each(end, any->end, SIDES) {
			if (end->cause && finding_is(end->cause, BLOCKS))
				excuse(end->cause, any->end[OUT]);
		}
	}
	for_each_ptr(each, fleet->strands, fleet->strand_count)
		each->loss = loss_of(each);
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		cause = one->end[IN]->cause ?: one->end[OUT]->cause;
		if (cause && one->loss == LOSS_SEEN &&
		    (one->sure || (is_current(one->end[IN]) &&
				   is_current(one->end[OUT]))))
			explain_strand(cause, one);
	}
}

static struct candidate *candidate_of(const struct strand *strand,
				      enum side side)
{
	return &strand->end[side]->side[side].blame;
}

/* A port that is not seen weighs next to nothing beside one that is. */
static double signs_of(const struct strand *strand, enum side side)
{
	return strand->end[side]->side[side].signs + 0.01;
}

static void count_peers(const struct fleet *fleet)
{
	const struct strand *last = NULL;
	struct candidate *port;

	for_each_ptr(any, fleet->strands, fleet->strand_count) {
		for (enum side side = 0; side < SIDES; side++)
			*candidate_of(any, side) = (struct candidate){};
	}
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		if (!is_open(one) ||
		    (last && !memcmp(last->end, one->end, sizeof(one->end))))
			continue;
		last = one;
		for (enum side side = 0; side < SIDES; side++) {
			port = candidate_of(one, side);
			port->reach++;
			port->peers_signs += signs_of(one, !side);
			port->most_signs = fmax(port->most_signs,
						signs_of(one, !side));
		}
	}
}

/* A QP that sends little is seldom hit, and proves little by being clean. */
static double weight_of(const struct strand *strand)
{
	if (strand->sure && strand->loss == LOSS_SEEN)
		return 1;
	if (strand->rate < 0)
		return strand->loss == LOSS_NONE ? MAYBE_IDLE : 1;
	return fmin(1, (strand->rate + 1) /
		       (strand->end[OUT]->fastest / 4 + 100));
}

static void vote(struct candidate *on, const struct strand *strand,
		 double share)
{
	double weight = weight_of(strand);

	if (strand->loss == LOSS_NONE) {
		on->clean += weight;
	} else if (is_open(strand)) {
		on->lossy += weight;
		on->votes += weight * (strand->sure ? 1 : share);
	}
}

struct touch {
	struct candidate *link, *port;
	double signs, rate;
};

static int by_touch(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct touch, signs));
}

/* A bad link costs each port in proportion to what it has on that link. The fit
 * is the cosine between the two, or 1 where a rate is not known.
 */
static void measure_links(struct touch *touch, size_t count)
{
	double rate = 0, both = 0, rates = 0, signs = 0;
	const struct touch *end = touch + count;
	bool rated = true;

	sort_array(touch, count, by_touch);
	for (; touch < end; touch++) {
		rated &= touch->rate > 0;
		rate += touch->rate;
		if (touch + 1 < end && !by_touch(touch, touch + 1))
			continue;
		touch->link->reach++;
		both += rate * touch->signs;
		rates += rate * rate;
		signs += touch->signs * touch->signs;
		rate = 0;
		if (touch + 1 < end && touch[1].link == touch->link)
			continue;
		touch->link->fit = rated ? both / sqrt(rates * signs) : 1;
		both = 0;
		rates = 0;
		signs = 0;
		rated = true;
	}
}

/* A port shares the vote with the others that its peer's loss could be from. */
static void count_votes(const struct fleet *fleet, struct candidate *links)
{
	struct touch *touches = NULL;
	struct candidate *link;
	size_t count = 0;
	unsigned int hop;

	count_peers(fleet);
	memset(links, 0, fleet->survey.link_count * sizeof(*links));
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		for (enum side side = 0; side < SIDES; side++)
			vote(candidate_of(one, side), one, signs_of(one, side) /
			     (candidate_of(one, !side)->peers_signs ?: 1));
		/* The first link is the sender's own cable. */
		for (hop = 1; one->path && hop < one->path->len; hop++) {
			if (!one->path->link[hop])
				continue;
			link = &links[one->path->link[hop]->index];
			vote(link, one, 1);
			if (!is_open(one) || weight_of(one) < LIGHT)
				continue;
			for (enum side side = 0; side < SIDES; side++)
				*push(touches, count) = (struct touch){
					link, candidate_of(one, side),
					signs_of(one, side), one->rate };
		}
	}
	measure_links(touches, count);
	free(touches);
}

static double purity(const struct candidate *one)
{
	return one->lossy ? one->votes / (one->lossy + one->clean) : 0;
}

static double link_score(const struct candidate *one)
{
	return one->lossy < 2 || purity(one) < LINK_PURITY ? 0 :
	       one->reach * sqrt(purity(one)) * pow(one->fit, 2);
}

/* Loss to one peer may be either end's. Several ports that lose to some of
 * their peers may share an uplink.
 */
static double port_score(const struct candidate *one, bool alone)
{
	if (one->most_signs > NEARLY_ALL * one->peers_signs ||
	    purity(one) < (alone ? PORT_PURITY : SURE_PURITY))
		return 0;
	return (one->reach + 1) * sqrt(purity(one));
}

static void cite_votes(struct finding *finding, const struct candidate *one)
{
	finding_figure(finding, "lossy_qps", round(one->lossy));
	finding_figure(finding, "share_of_votes", purity(one));
}

static void blame_port(struct fleet *fleet, struct node *node, enum side side)
{
	struct finding *finding = node_finding(node, IDS("bad-nic"));
	const struct candidate *votes = &node->side[side].blame;

	if (finding) {
		finding->direction = NULL;
		say(finding, " So was what went the other way.");
	} else {
		finding = fleet_report(fleet, "bad-nic", node);
		finding->direction = side == OUT ? "tx" : "rx";
		cite_votes(finding, votes);
		say(finding, "What it %s %zu peers was lost in part, and nothing else that they share explains it.",
		    side == OUT ? "sent to" : "was sent by", votes->reach);
		advise(finding, "Check this NIC, its cable, and the errors, discards and PFC of its switch port.");
	}
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		if (one->end[side] == node && one->loss == LOSS_SEEN)
			explain_strand(finding, one);
	}
}

static bool is_rival(const struct candidate *one, const struct candidate *won)
{
	return one->reach >= won->reach && purity(one) >= RIVAL * purity(won) &&
	       1 - one->fit <= 2 * (1 - won->fit) + 0.02;
}

static void blame_link(struct fleet *fleet, struct candidate *links,
		       const struct link *link)
{
	struct finding *finding = fleet_report(fleet, "bad-link", NULL);
	const struct candidate won = links[link->index];
	size_t count = 0, rival_count = 0;
	const struct link **rivals = NULL;
	char buffer[TEXT_MAX];
	unsigned int hop;

	finding->link = link;
	append(&finding->place, "link %s", link_text(link, buffer));
	cite_votes(finding, &won);
	say(finding, "The QPs that lost packets share this link, at hop %u.",
	    link->hop);
	advise(finding, "Check the errors, discards and PFC of the switch ports at both its ends, or take it out of service.");
	for_each(other, fleet->survey.links, fleet->survey.link_count) {
		if (other != link && is_rival(&links[other_at], &won))
			*push(rivals, rival_count) = other;
	}
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		for (hop = 1; one->path && hop < one->path->len; hop++) {
			if (one->path->link[hop] == link &&
			    one->loss == LOSS_SEEN)
				explain_strand(finding, one);
		}
	}
	/* A rival that has now lost its votes had the same ones. */
	count_votes(fleet, links);
	for_each(rival, rivals, rival_count) {
		if (link_score(&links[rival->index]))
			continue;
		say(finding, count ? "" : " The votes fit as well ");
		list_name(&finding->summary, count++, link_text(rival, buffer));
	}
	say(finding, count ? "." : "");
	finding_figure(finding, "rivals", count);
	free(rivals);
}

static bool blame_best(struct fleet *fleet, struct candidate *links)
{
	const struct link *link = NULL;
	enum side side, worse = OUT;
	struct node *node = NULL;
	double score, most = 0, total[SIDES] = {};

	count_votes(fleet, links);
	for_each(any, fleet->nodes, fleet->node_count) {
		for (side = 0; side < SIDES; side++)
			total[side] += any->side[side].open *
				       any->side[side].signs;
	}
	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		for (side = 0; is_open(one) && side < SIDES; side++) {
			score = port_score(candidate_of(one, side),
					   signs_of(one, side) >=
					   NEARLY_ALL * total[side]);
			if (score <= most)
				continue;
			most = score;
			node = one->end[side];
			worse = side;
		}
	}
	for_each(each, fleet->survey.links, fleet->survey.link_count) {
		if (link_score(&links[each_at]) > most) {
			most = link_score(&links[each_at]);
			link = each;
		}
	}
	if (link)
		blame_link(fleet, links, link);
	else if (node)
		blame_port(fleet, node, worse);
	return most;
}

/* With no peer's snapshot, there is nothing to add to doctor's finding. */
static bool is_left(const struct strand *strand)
{
	for_each(end, strand->end, SIDES) {
		if (end->host && end->host->late)
			return false;
	}
	return is_open(strand) &&
	       (strand->end[OUT]->has_peer || strand->end[IN]->has_peer ||
		(strand->end[OUT]->host && strand->end[IN]->host));
}

static void blame_paths(struct fleet *fleet)
{
	const struct strand *last = NULL;
	struct finding *finding = NULL;
	char from[TEXT_MAX], to[TEXT_MAX], pair[2 * TEXT_MAX];
	size_t pairs = 0;

	for_each_ptr(one, fleet->strands, fleet->strand_count) {
		if (!is_left(one) ||
		    (last && !memcmp(last->end, one->end, sizeof(one->end))))
			continue;
		if (!last) {
			finding = fleet_report(fleet, "lossy-path", NULL);
			say(finding, "No one port or link explains the loss from ");
		}
		last = one;
		sprintf(pair, "%.600s to %.600s",
			node_text(one->end[OUT], from),
			node_text(one->end[IN], to));
		list_name(&finding->summary, pairs++, pair);
	}
	if (!finding)
		return;
	append(&finding->place, "the fabric");
	finding_figure(finding, "pairs", pairs);
	say(finding, ".");
	advise(finding, "To find the link, give the jobs' QPs their own counters with \"rocetel qp track\", and add the hosts' \"rocetel -j ecmp trace\" to these files.");
	for_each_ptr(each, fleet->strands, fleet->strand_count) {
		if (is_left(each))
			explain_strand(finding, each);
	}
}

void judge_loss(struct fleet *fleet)
{
	struct candidate *links = zeroed(fleet->survey.link_count,
					 sizeof(*links));
	int round = 0;

	for_each(node, fleet->nodes, fleet->node_count)
		prepare(node);
	apply_causes(fleet);
	while (round++ < MAX_ROUNDS && blame_best(fleet, links))
		;
	blame_paths(fleet);
	free(links);
}
