/* SPDX-License-Identifier: GPL-2.0 */
/* Rules: pure functions from a snapshot to findings. Their thresholds are
 * explained in Documentation/findings.rst.
 */
#ifndef ROCETEL_RULES_H
#define ROCETEL_RULES_H

#include "analysis/doctor/ports.h"
#include "analysis/finding.h"
#include "model/label.h"
#include "model/past.h"

/* Fewer packets than this prove nothing. */
#define ENOUGH_PACKETS 100

#define NO_MARKS	"The driver does not count marks and CNPs"
#define NO_TAP		"No tap sees the packets"

/* One rule, applied to one port. */
struct rule {
	const char *id;
	const unsigned int *signs;	/* counters that tell of the fault */
	const struct snapshot *shot;
	uint64_t storm_ms;
	const struct port *ports, *port;
	const char *dev;	/* as a word for the shell */
	/* The port may be that of a spell, and this is that of the span. */
	const struct port *whole;
	bool averaged;		/* the port's rises are of a long record */
	struct findings *findings;
};

/* Each rule returns NULL, or why the port cannot be judged. */
typedef const char *(rule_fn)(const struct rule *rule);

/* link.c, like.c, settings.c, congestion.c, pauses.c, loss.c and past.c. */
rule_fn link_down, link_flapping, link_errors, link_slow, pcie_degraded,
	pcie_stalled, bond_imbalance;
rule_fn port_differs;
rule_fn roce_on_lossy_priority, pfc_on_all_priorities, global_pause,
	no_pfc_watchdog, congestion_control_off, arp_flux, no_rdma, unseen_qps;
rule_fn not_ecn_capable, ecn_too_eager, cnp_not_sent, cnp_ignored,
	cnp_without_ecn;
rule_fn pfc_before_ecn, slow_receiver, paused_by_fabric, pause_storm;
rule_fn packet_loss, wrong_gid, fatal_naks, needless_retransmission, reordering,
	receiver_not_ready, qp_stalled;
rule_fn qp_failed, connect_failed;

/* Why the port's loss counters miss QPs, or NULL. */
const char *loss_uncounted(const struct port *port);
/* Give a finding the time of the port's samples that bear it out. */
void date_finding(const struct port *port, struct finding *finding);
/* For a port of NULL, the short record is the module's. */
void report_short_record(const struct snapshot *shot, const struct row *port,
			 double asked, struct findings *findings);

void apply_rules(const struct snapshot *shot, const struct port *ports,
		 const struct port *port, struct findings *findings);
/* explain.c: tie one host's findings to their causes, and put those first. */
void explain(struct findings *findings);

/* A finding that names no job yet. */
struct finding *report_bare(const struct rule *rule, enum severity severity,
			    int prio);
/* One that names the jobs whose own counters show the rule's signs, or else all
 * that may be on the priority.
 */
struct finding *report(const struct rule *rule, enum severity severity,
		       int prio);
/* A warning if there is @harm and the port is no spare, or else information. */
enum severity if_used(const struct rule *rule, bool harm);
/* Add to the evidence those of a row's keys that it has. */
void cite_key_list(struct finding *finding, const struct row *row,
		   const unsigned int *key);
#define cite_keys(finding, row, ...) \
	cite_key_list(finding, row, LIST(__VA_ARGS__))
/* Add to the evidence the rises that are known, or only those above 0. */
void cite_list(struct finding *finding, const struct tally *tally,
	       const unsigned int *counter, bool zeros);
#define cite(finding, tally, ...) \
	cite_list(finding, tally, LIST(__VA_ARGS__), true)
#define cite_risen(finding, tally, ...) \
	cite_list(finding, tally, LIST(__VA_ARGS__), false)

size_t qps_on(const struct port *port, int prio);
/* A count of packets, or where only @bytes are known, the least it can be. */
uint64_t packets_of(const struct tally *tally, unsigned int packets,
		    unsigned int bytes);
bool counts_roce(const struct port *port);
uint64_t roce_packets(const struct port *port);
bool is_losing(const struct port *port);
/* Whether the host pauses its switch, or drops what it should not. */
bool holds_back(const struct port *port);
uint64_t lossless_discards(const struct port *port);
/* Whether any pause passed; @known says whether the port counts them. */
bool saw_pauses(const struct port *port, bool *known);

/* like.c: the settings that should be alike. The list ends with a key of 0. */
extern const struct setting {
	unsigned int key;
	const char *name;
} settings[];

struct usual {
	const struct row *row;		/* NULL if the port is as usual */
	size_t votes, voters;
};

bool is_comparable(const struct port *port);
bool knows_setting(const struct row *port, unsigned int key);
/* One of the port's like that has their commonest value of a key. */
struct usual usual_port(const struct rule *rule, unsigned int key);
/* Word a finding whose port differs from the usual one, and give the cure. */
void describe_difference(struct finding *finding, const struct setting *setting,
			 struct usual usual, const char *where);
/* The priority of each DSCP, or NULL. */
const uint8_t *dscp_table(const struct row *port);
/* Each adds commands for a netdev, whose name is quoted, to the advice. */
void advise_pfc_mask(struct finding *finding, const char *dev,
		     unsigned int mask);
void advise_dscp_table(struct finding *finding, const char *dev,
		       const uint8_t *prios);

#endif
