// SPDX-License-Identifier: GPL-2.0
/* Find the path of each flow, and the paths that other source ports give. */
#include "cmd/ecmp/tool.h"

#define MAX_TRACED	256
#define MAX_SECONDS	120
/* Probes for each hop. Several show paths that vary, in route or in length. */
#define TRIES		3
#define MAX_SILENT_HOPS	3
/* Above the kernel's ephemeral ports, so that they are free. */
#define FIRST_SPARE	61440
/* The search ends after this many ports that lead nowhere new. */
#define FRUITLESS	32

/* What ordinary probes learnt of the way to a peer. */
struct outline {
	unsigned int len;	/* routers on the way */
	unsigned int safe;	/* the highest TTL that was seen to expire */
	bool answers[MAX_HOPS];
	enum trace_note note;
};

/* Soft-RoCE takes its port from the label, but sends 0 in the IPv6 header. */
static uint32_t label_on_wire(const struct flow *flow, uint32_t label)
{
	return flow->soft ? 0 : label;
}

static struct probe_header header_of(const struct flow *flow)
{
	uint32_t label = row_uint(flow->qp, A(FLOW_LABEL));

	return (struct probe_header){
		.src = flow->peer->src,
		.dst = flow->peer->dst,
		.flow_label = label_on_wire(flow, label),
		.dqpn = row_uint(flow->qp, A(RQPN)),
		.sport = row_uint(flow->qp, A(SPORT)),
		.dscp = row_uint(flow->qp, A(DSCP)),
		.roce = true,
	};
}

/* Each try has a new port, so a new path. One that ends at this TTL wins. */
static enum probe_answer try_ordinary(const struct flow *flow, int ttl)
{
	struct probe_header header = header_of(flow);
	enum probe_answer answer, best = PROBE_SILENCE;
	struct in6_addr from;
	struct probe probe;

	header.roce = false;
	header.sport = 0;
	for (int try = 0; try < TRIES; try++) {
		if (!probe_open(&probe, &header))
			return PROBE_UNSENT;
		answer = probe_send(&probe, ttl, &from);
		close(probe.fd);
		if (answer == PROBE_ARRIVED &&
		    !IN6_ARE_ADDR_EQUAL(&from, &header.dst))
			return PROBE_REFUSED;
		if (answer == PROBE_EXPIRED)
			best = answer;
		else if (answer != PROBE_SILENCE)
			return answer;
	}
	return best;
}

static struct outline find_outline(const struct flow *flow)
{
	enum probe_answer answer = PROBE_SILENCE;
	struct outline outline = {};
	unsigned int ttl;

	for (ttl = 1; ttl <= MAX_HOPS && ttl <= outline.safe + MAX_SILENT_HOPS;
	     ttl++) {
		answer = try_ordinary(flow, ttl);
		if (answer == PROBE_EXPIRED) {
			outline.answers[ttl - 1] = true;
			outline.safe = ttl;
		} else if (answer != PROBE_SILENCE) {
			break;
		}
	}
	outline.len = answer == PROBE_ARRIVED ? ttl - 1 : outline.safe;
	if (answer == PROBE_UNSENT)
		outline.note = NOTE_CANNOT_SEND;
	else if (answer != PROBE_ARRIVED)
		outline.note = outline.safe ? NOTE_OPEN_END : NOTE_NO_ANSWER;
	return outline;
}

/* Returns false if the tries had different answers. */
static bool trace_hop(struct probe *probe, unsigned int ttl, int tries,
		      struct in6_addr *hop)
{
	struct in6_addr from;

	while (tries--) {
		if (probe_send(probe, ttl, &from) != PROBE_EXPIRED) {
			/* The router limits its answers: do not press it. */
			if (!IN6_IS_ADDR_UNSPECIFIED(hop))
				break;
		} else if (IN6_IS_ADDR_UNSPECIFIED(hop)) {
			*hop = from;
		} else if (!IN6_ARE_ADDR_EQUAL(hop, &from)) {
			return false;
		}
	}
	return true;
}

static enum trace_note trace_path(const struct probe_header *header,
				  const struct outline *outline, int tries,
				  struct path *path)
{
	bool steady = true, silent = false;
	struct probe probe;

	if (!probe_open(&probe, header))
		return NOTE_CANNOT_SEND;
	path->len = outline->len;
	for (unsigned int i = 0; i < path->len; i++) {
		/* Past a silent last hop, a probe might reach the peer. */
		if (i < outline->safe)
			steady &= trace_hop(&probe, i + 1,
					    outline->answers[i] ? tries : 1,
					    &path->hop[i]);
		silent |= IN6_IS_ADDR_UNSPECIFIED(&path->hop[i]);
	}
	close(probe.fd);
	if (!steady)
		return NOTE_UNSTABLE;
	return silent ? NOTE_SILENT_HOP : outline->note;
}

static void trace_flow(struct flow *flow, const struct outline *outline)
{
	struct probe_header header = header_of(flow);
	struct path path = {};

	flow->note = outline->note;
	if (flow->note == NOTE_CANNOT_SEND || flow->note == NOTE_NO_ANSWER)
		return;
	flow->note = trace_path(&header, outline, TRIES, &path);
	if (flow->note == NOTE_CANNOT_SEND)
		return;
	flow->path = duplicate(&path, sizeof(path));
	if (flow->bonded && flow->note != NOTE_UNSTABLE)
		flow->note = NOTE_BOND;
}

static void trace_peer(struct peer *peer, struct outline *outline,
		       double deadline)
{
	bool outlined = false, unstable = false;

	for_each(flow, peer->flows, peer->flow_count) {
		if (!flow->note && monotonic_seconds() > deadline)
			flow->note = NOTE_OVER_LIMIT;
		if (flow->note)
			continue;
		if (!outlined)
			*outline = find_outline(flow);
		outlined = true;
		trace_flow(flow, outline);
		unstable |= flow->note == NOTE_UNSTABLE;
	}
	/* A flow whose probes agreed may have been lucky. */
	for_each(flow, peer->flows, peer->flow_count) {
		if (unstable && flow->path)
			flow->note = NOTE_UNSTABLE;
	}
}

static bool is_new_path(const struct peer *peer, const struct path *path)
{
	for_each_ptr(spare, peer->spares, peer->spare_count) {
		if (path_same(&spare->path, path))
			return false;
	}
	return true;
}

static void find_spares(const struct flow *like, const struct outline *outline,
			double deadline)
{
	struct probe_header header = header_of(like);
	bool labels = label_sets_sport(like->qp);
	unsigned int i, fruitless = 0;

	for (i = 0; i < MAX_SPARES && fruitless++ < FRUITLESS &&
	     monotonic_seconds() < deadline; i++) {
		uint32_t label = label_for_sport(FIRST_SPARE + i);
		struct path path = {};

		header.sport = FIRST_SPARE + i;
		if (labels)
			header.flow_label = label_on_wire(like, label);
		if (trace_path(&header, outline, 1, &path) == NOTE_CANNOT_SEND)
			continue;
		if (is_new_path(like->peer, &path))
			fruitless = 0;
		*push(like->peer->spares, like->peer->spare_count) =
			(struct spare){ path, label, header.sport, labels, 0 };
	}
}

/* Spares are found even where nothing collides, since another host's flow may.
 * The first router is the same for all, so one alone leaves no choice.
 */
static const struct flow *worth_spares(const struct survey *survey,
				       const struct peer *peer,
				       const struct outline *outline)
{
	for_each(flow, peer->flows, outline->safe > 1 ? peer->flow_count : 0) {
		if (flow->path && flow->note != NOTE_UNSTABLE &&
		    is_suspect(survey, flow))
			return flow;
	}
	return NULL;
}

static void choose_flows(struct survey *survey)
{
	size_t chosen = 0;

	for_each(flow, survey->flows, survey->flow_count) {
		if (row_has(flow->qp, A(NETNS)))
			flow->note = NOTE_OTHER_NETNS;
		else if (!row_has(flow->qp, A(SPORT)))
			flow->note = NOTE_NO_SPORT;
		else if (++chosen > MAX_TRACED)
			flow->note = NOTE_OVER_LIMIT;
	}
}

void survey_trace(struct survey *survey)
{
	double deadline = monotonic_seconds() + MAX_SECONDS;
	const struct flow *like;
	struct outline *outlines;

	survey->traced = true;
	outlines = zeroed(survey->peer_count, sizeof(*outlines));
	choose_flows(survey);
	for_each(peer, survey->peers, survey->peer_count)
		trace_peer(peer, &outlines[peer_at], deadline);
	for_each(peer, survey->peers, survey->peer_count) {
		like = worth_spares(survey, peer, &outlines[peer_at]);
		if (like)
			find_spares(like, &outlines[peer_at], deadline);
	}
	free(outlines);
}
