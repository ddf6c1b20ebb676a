/* SPDX-License-Identifier: GPL-2.0 */
/* Flows, their peers and paths, and the links that the paths share.
 *
 * A survey is made from a snapshot and traces, or from several hosts' reports.
 * IPv4 addresses are IPv4-mapped.
 */
#ifndef ROCETEL_ECMP_H
#define ROCETEL_ECMP_H

#include "analysis/finding.h"
#include "model/snapshot.h"

#define MAX_HOPS	16
#define MAX_PATHS	1024
#define MAX_SPARES	256	/* towards one peer */

struct link {
	struct in6_addr from;	/* unspecified if the far end names it alone */
	struct in6_addr to;
	unsigned int hop;	/* from 1 */
	size_t index;		/* among the survey's */
	unsigned int flows, elephants;
	unsigned int suspects;	/* the flows that are to be spread */
	unsigned int planned;	/* those that would be here afterwards */
	double rate;
	bool rated;
	struct flow **crowd;	/* the suspects */
};

struct path {
	unsigned int len;
	struct in6_addr hop[MAX_HOPS];	/* unspecified if it is silent */
	struct link *link[MAX_HOPS];	/* NULL if it is not known */
};

/* A source port that a new QP could have, and where it would lead. */
struct spare {
	struct path path;
	uint32_t flow_label;
	uint16_t sport;
	bool has_label;
	unsigned int takers;
};

enum trace_note {
	NOTE_NONE,
	NOTE_SILENT_HOP,
	NOTE_OPEN_END,
	NOTE_UNSTABLE,
	NOTE_BOND,
	NOTE_NO_SPORT,
	NOTE_OTHER_NETNS,
	NOTE_NO_ANSWER,
	NOTE_CANNOT_SEND,
	NOTE_OVER_LIMIT,
	NOTE_NOT_TRACED,
	NOTE_COUNT
};

extern const struct note_text {
	const char *name, *meaning;
} note_texts[NOTE_COUNT];

struct flow {
	struct row *qp;
	char *host;
	struct peer *peer;
	double rate;		/* bits a second */
	bool rated, elephant, bonded, soft;
	struct path *path;	/* or NULL */
	enum trace_note note;
	struct spare *suggested;
	struct spare *as_now;	/* owns what is suggested if it is to stay */
};

/* The flows from one address to another. */
struct peer {
	struct in6_addr src, dst;
	struct flow **flows;	/* fastest first */
	size_t flow_count, elephants;
	bool knows_tuples;
	unsigned int tuples;
	unsigned int busy_flows, busy_tuples;
	struct spare *spares;
	size_t spare_count;
};

struct survey {
	struct flow **flows;	/* fastest first, after survey_group() */
	size_t flow_count;
	struct peer **peers;
	size_t peer_count;
	struct link **links;	/* by hop and address */
	size_t link_count;
	void *peer_tree, *link_tree;
	bool any_elephant, traced, merged;
	unsigned int paths;	/* as the user gave it, or 0 */
	unsigned int qps_to_even;
	double time;
	/* Of a merge. */
	void *qp_tree;
	size_t reports, repeated;
	double earliest;
	struct findings findings;
};

/* survey.c */
const char *link_text(const struct link *link, char *buffer);
struct flow *survey_add(struct survey *survey, const struct row *qp,
			const char *host);
struct peer *survey_peer(struct survey *survey, const struct in6_addr *src,
			 const struct in6_addr *dst);
void survey_group(struct survey *survey);
void survey_free(struct survey *survey);
bool path_same(const struct path *a, const struct path *b);
/* Whether both of its addresses are known, and differ. */
bool qp_has_remote_peer(const struct row *qp);
/* Whether this QP's driver would take the port from label_for_sport(). */
bool label_sets_sport(const struct row *qp);
uint32_t label_for_sport(uint16_t sport);

/* Elephants, or where none is known, the flows that could be. */
static inline bool is_suspect(const struct survey *survey,
			      const struct flow *flow)
{
	return survey->any_elephant ? flow->elephant : !flow->rated;
}

/* Whether its packets may take another path than the probes did. */
static inline bool is_doubtful(const struct flow *flow)
{
	return flow->note == NOTE_UNSTABLE || flow->note == NOTE_BOND;
}

/* flows.c */
void survey_measure(struct survey *survey, const struct snapshot *shot);
/* odds.c: what to expect when a fair hash puts flows on equal paths. */
double odds_of_collision(unsigned int flows, unsigned int paths);
double odds_worst_path(unsigned int flows, unsigned int paths);
unsigned int odds_flows_to_even(unsigned int paths);
/* links.c */
void survey_plan(struct survey *survey);
/* judge.c */
void survey_judge(struct survey *survey);

#endif
