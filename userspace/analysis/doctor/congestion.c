// SPDX-License-Identifier: GPL-2.0
/* Rules about the loop of marks and CNPs. */
#include "analysis/doctor/rules.h"

#define ENOUGH_NOT_ECT	20
#define ENOUGH_CNPS	10
#define HEAVY_MARKING	0.2
#define LOW_LOAD	0.2

static bool is_soft(const struct rule *rule)
{
	return row_uint(rule->port->row, A(SOFT));
}

const char *not_ecn_capable(const struct rule *rule)
{
	struct finding *finding;

	if (!knows(&rule->port->all, C(RX_NOT_ECT_PACKETS)))
		return NO_TAP;
	for (int prio = 0; prio < PRIOS; prio++) {
		const struct tally *tally = &rule->port->prio[prio];
		uint64_t plain = rise(tally, C(RX_NOT_ECT_PACKETS));

		if (plain < ENOUGH_NOT_ECT ||
		    plain < rise(tally, C(RX_PACKETS)) / 10)
			continue;
		finding = report(rule, SEVERITY_WARNING, prio);
		cite(finding, tally, C(RX_NOT_ECT_PACKETS), C(RX_PACKETS));
		say(finding, "RoCE packets lack ECT, so a congested switch can only drop or pause them.");
		advise(finding, "Set ECT at both ends. A traffic class is 4 times the DSCP, plus 2 for ECT: 106 for DSCP 26.");
	}
	return NULL;
}

/* Many senders can fill a queue for moments, at any mean load. */
static bool has_one_peer(const struct port *port)
{
	const struct row *first = NULL;

	for_each(qp, port->qps, port->qp_count) {
		if (!row_has(qp, A(DST)))
			continue;
		first = first ?: qp;
		if (!row_same(first, qp, A(DST)))
			return false;
	}
	return first;
}

const char *ecn_too_eager(const struct rule *rule)
{
	double speed = row_uint(rule->port->row, A(SPEED_MBPS)) * 1e6;
	const struct tally *all = &rule->port->all;
	double packets = rise(all, C(RX_PACKETS));
	double marks = rise(all, C(RX_CE_PACKETS));
	unsigned int bytes = C(RX_ETH_BYTES);
	struct finding *finding;
	bool counts_pauses;
	double load;

	if (!knows(all, C(RX_CE_PACKETS)))
		return NO_MARKS;
	if (marks < ENOUGH_PACKETS || saw_pauses(rule->port, &counts_pauses))
		return NULL;
	if (!knows(all, bytes))
		bytes = C(RX_BYTES);
	if (!speed || !packets || !knows(all, bytes) || !counts_pauses)
		return "Load and pauses are not both counted here";
	load = per_second(all, bytes) * 8 / speed;
	/* A long record's mean is not the load under which the marks came. */
	if (marks < HEAVY_MARKING * packets || load >= LOW_LOAD ||
	    rule->averaged)
		return NULL;
	finding = report(rule, if_used(rule, !is_soft(rule) &&
				       has_one_peer(rule->port)), NO_PRIO);
	cite(finding, all, C(RX_CE_PACKETS), C(RX_PACKETS));
	finding_figure(finding, "load", load);
	say(finding, "%.0f%% of packets arrive marked, at %.1f%% of the link's speed and with no pauses.",
	    marks < packets ? 100 * marks / packets : 100, 100 * load);
	if (is_soft(rule))
		say(finding, " Soft-RoCE cannot fill a link, so this proves little.");
	advise(finding, "Rule out incast bursts and a narrow link upstream (\"rocetel ecmp trace\" on the senders). Then raise the switch's ECN threshold.");
	return NULL;
}

const char *cnp_not_sent(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	struct finding *finding;

	if (!knows(all, C(RX_CE_PACKETS)) || !knows(all, C(TX_CNP_PACKETS)))
		return NO_MARKS;
	if (rise(all, C(RX_CE_PACKETS)) < ENOUGH_PACKETS ||
	    rise(all, C(TX_CNP_PACKETS)))
		return NULL;
	finding = report(rule, is_soft(rule) ? SEVERITY_INFO : SEVERITY_WARNING,
			 NO_PRIO);
	cite(finding, all, C(RX_CE_PACKETS), C(TX_CNP_PACKETS));
	say(finding, "Marked packets arrive and no CNP leaves, so the senders never slow down.");
	advise(finding, is_soft(rule) ?
	       "Soft-RoCE has no congestion control. Limit the senders' rate." :
	       "Turn on the NIC's notification point (DCQCN) for the RoCE priority, with its vendor's tool.");
	return NULL;
}

const char *cnp_ignored(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	uint64_t ignored = rise(all, C(RX_CNP_IGNORED));
	struct finding *finding;

	if (!knows(all, C(RX_CNP_IGNORED)))
		return "The driver does not count ignored CNPs";
	if (ignored < ENOUGH_CNPS ||
	    ignored * 10 < ignored + rise(all, C(RX_CNP_PACKETS)))
		return NULL;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	cite(finding, all, C(RX_CNP_IGNORED), C(RX_CNP_PACKETS));
	say(finding, "The NIC ignores CNPs, so it does not slow down when the fabric asks.");
	advise(finding, "Turn on the NIC's reaction point (DCQCN) for the RoCE priority, with its vendor's tool.");
	return NULL;
}

const char *cnp_without_ecn(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	uint64_t restarts = rise(all, C(SLOW_RESTART_CNPS));
	bool counts_marks = knows(all, C(RX_CE_PACKETS));
	uint64_t handled = rise(all, C(RX_CNP_PACKETS));
	struct finding *finding;
	bool received, sent;

	/* A NIC also restarts slowly after a resend that no loss caused. */
	received = restarts >= ENOUGH_CNPS && handled &&
		   restarts >= 0.9 * handled &&
		   restarts > 2 * (rise(all, C(RX_RNR_NAKS)) +
				   rise(all, C(ADAPTIVE_RETRANSMITS)));
	sent = rise(all, C(TX_CNP_PACKETS)) >=
	       ENOUGH_CNPS + 2 * rise(all, C(RX_OUT_OF_BUFFER)) &&
	       counts_marks && !rise(all, C(RX_CE_PACKETS));
	if (!received && !sent)
		return counts_marks ? NULL : NO_MARKS;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	cite(finding, all, received ? C(RX_CNP_PACKETS) : C(TX_CNP_PACKETS));
	cite(finding, all, C(SLOW_RESTART_CNPS), C(RX_CE_PACKETS));
	say(finding, "The CNPs that this host %s come from loss recovery, and are no proof that ECN works.",
	    received ? "obeys" : "sends, with no mark to answer,");
	advise(finding, "Turn on ECN marking in the switches' RoCE queue, and look for the loss.");
	return NULL;
}
