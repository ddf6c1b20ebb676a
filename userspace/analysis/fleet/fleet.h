/* SPDX-License-Identifier: GPL-2.0 */
/* Many hosts at once. Each snapshot is judged by doctor's rules and reduced to
 * its ports, its findings and a few bytes for each QP, so that no more than one
 * is ever in memory. The thresholds are explained in Documentation/fleet.rst.
 */
#ifndef ROCETEL_FLEET_H
#define ROCETEL_FLEET_H

#include "analysis/ecmp/ecmp.h"

#define IDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* What a port or a QP sends, and what it receives. */
enum side { OUT, IN, SIDES };

enum loss { LOSS_UNKNOWN, LOSS_NONE, LOSS_SEEN };

/* What the two ends of a QP must agree on. */
enum term { TERM_MTU, TERM_DSCP, TERMS };

/* Whatever can be blamed for loss: one side of a port, or a link. */
struct candidate {
	double lossy, clean;
	double votes;		/* lossy, less what others could explain */
	double peers_signs;	/* of the ports at the far end of its loss */
	double most_signs;	/* of any one of them */
	double fit;		/* of a link's traffic to its ports' loss */
	size_t reach;		/* the ports whose loss it would explain */
};

/* A port, or with no row, an address that no snapshot has. */
struct node {
	struct host *host;
	const struct row *row;
	struct in6_addr address;	/* one of its own */
	int rank;			/* by the name of its host */
	struct node *rdma;		/* its bond, or itself */
	struct findings findings;	/* about it; the fleet owns them */
	bool comparable;
	bool has_peer;			/* that gave a snapshot */
	double corrected;		/* the share of bits, or below 0 */
	struct {
		double signs;
		bool known, busy;
		bool open;		/* it has loss that nothing explains */
		struct candidate blame;
	} side[SIDES];
	double fastest;			/* the rate of one of its QPs */
	double naks;			/* its other signs are time-outs */
	struct finding *storm;		/* that stopped it */
	struct finding *cause;		/* of the loss of its peers */
	uint64_t as_suspect, suspects;	/* its own bit, and its peers' */
};

/* One direction of a connection. */
struct strand {
	struct node *end[SIDES];
	struct in6_addr src, dst;
	const struct path *path;	/* or NULL */
	uint32_t lqpn, rqpn;
	int16_t term[TERMS];		/* below 0 if unknown */
	int16_t peer_term[TERMS];
	uint8_t own[SIDES];		/* by the sending QP's own counters */
	uint8_t loss;			/* at first, by the receiving QP's */
	bool sure;
	float rate;			/* packets a second, or below 0 */
};

struct host {
	char *name;
	uint64_t time;
	struct rows ports, kept;
	struct node *nodes;		/* one for each port */
	struct strand *strands;		/* until they are joined */
	size_t strand_count;
	struct findings findings;
	bool judged, stale, unprivileged, late;
};

/* Start from all zeros. */
struct fleet {
	struct host **hosts;
	struct node **nodes, **unseen;
	struct strand *strands;		/* by their two nodes */
	size_t host_count, node_count, unseen_count, strand_count;
	struct survey survey;		/* of ecmp's reports */
	struct findings findings;
	char *silent;			/* hosts that could hide an origin */
	size_t silent_count;
	void *addresses;
};

/* host.c: this takes the snapshot's ports, and the rest may be freed. */
void fleet_add(struct fleet *fleet, struct snapshot *shot);
void host_free(struct host *host);

/* fleet.c */
void fleet_unreadable(struct fleet *fleet, const char *name, const char *why);
void fleet_judge(struct fleet *fleet);
void fleet_free(struct fleet *fleet);
const char *node_text(const struct node *node, char *buffer);
bool finding_is(const struct finding *finding, const char *const *ids);
/* A figure of its evidence, or 0. */
double finding_value(const struct finding *finding, const char *name);
/* The first of these findings that still stands, or NULL. */
struct finding *node_finding(const struct node *node, const char *const *ids);
void blame_node(struct finding *finding, struct node *culprit);
/* The culprit may be NULL. */
struct finding *fleet_report(struct fleet *fleet, const char *id,
			     struct node *culprit);
void add_victim(struct finding *cause, struct node *victim);
/* Let a cause stand for a finding, or for all of these at a node. */
void fold(struct finding *cause, struct finding *effect);
void fold_all(struct finding *cause, struct node *node, const char *const *ids);

/* strands.c, storms.c, odd.c and votes.c, in turn. */
void join_strands(struct fleet *fleet);
void judge_term(struct fleet *fleet, enum term term);
void judge_storms(struct fleet *fleet);
void judge_odd_ports(struct fleet *fleet);
void judge_loss(struct fleet *fleet);

#endif
