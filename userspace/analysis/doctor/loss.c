// SPDX-License-Identifier: GPL-2.0
/* Rules about packets that are lost, late or turned away. */
#include "analysis/doctor/rules.h"

#define ENOUGH_SIGNS	5
#define NOTABLE_LOSS	(1 / 1e6)
#define SEVERE_LOSS	0.01
/* A resend looks late when the packet after it is lost as well. */
#define LATE_PER_GAP	0.25
#define ENOUGH_RNRS	10
#define NOTABLE_RNRS	0.0001

#define ID(counter) counter,
#define LOSS_SIGNS	ROCETEL_COUNTERS_LOSS_SIGN(ID)
#define RNR_COUNTERS LIST(C(RX_RNR_NAKS), C(TX_RNR_NAKS), C(RX_OUT_OF_BUFFER))

/* A lossy priority is meant to discard. */
static uint64_t lossless_discards(const struct port *port)
{
	uint64_t discards = 0;
	int prio;

	for (prio = 0; port->rdma && prio < PRIOS; prio++) {
		if (row_uint(port->row, A(PFC_MASK)) & BIT(prio))
			discards += rise(&port->prio[prio], C(RX_DISCARDS));
	}
	return discards;
}

/* The signs of loss, less those with a harmless cause. A resend only follows
 * from another sign, or from a receiver that was not ready.
 */
static double unexplained_loss(const struct port *port)
{
	const struct tally *all = &port->all;
	const unsigned int *sign;
	double sum = 0;

	for (sign = (const unsigned int[]){ LOSS_SIGNS 0 }; *sign; sign++)
		sum += rise(all, *sign);
	return sum - rise(all, C(TX_RETRANSMIT_PACKETS)) -
	       rise(all, C(RX_DISCARDS)) + lossless_discards(port) -
	       fmin(rise(all, C(RX_LATE_PACKETS)),
		    rise(all, C(RX_OUT_OF_SEQUENCE)));
}

bool is_losing(const struct port *port)
{
	return unexplained_loss(port) >=
	       fmax(ENOUGH_SIGNS, NOTABLE_LOSS * roce_packets(port));
}

/* This host's own refusals: drivers count either the NAKs or the drops. */
static double own_rnrs(const struct tally *all)
{
	return fmax(rise(all, C(TX_RNR_NAKS)), rise(all, C(RX_OUT_OF_BUFFER)));
}

/* Drivers count the two kinds of retry together, so the NAKs must decide. */
static bool failed_on_rnr(const struct tally *all)
{
	return rise(all, C(RETRIES_EXCEEDED)) && rise(all, C(RX_RNR_NAKS)) &&
	       !rise(all, C(ACK_TIMEOUTS));
}

static void describe_cost(struct finding *finding, const struct tally *all)
{
	double resent = rise(all, C(TX_RETRANSMIT_BYTES));
	double sent = rise(all, C(TX_BYTES));

	cite_risen(finding, all, C(TX_RETRANSMIT_BYTES), C(RX_DUPLICATES));
	if (!resent || !sent)
		return;
	finding_figure(finding, "retransmit_share", resent / sent);
	say(finding, " %.1f%% of the data sent was sent again.",
	    100 * resent / sent);
}

static void advise_on_loss(const struct rule *rule, struct finding *finding)
{
	if (lossless_discards(rule->port))
		advise(finding, "The NIC discards on a lossless priority: check that the switch obeys PFC there, and the headroom in \"dcb buffer show dev %s\". ",
		       rule->dev);
	if (rise(&rule->port->all, C(RX_ICRC_ERRORS)))
		advise(finding, "Bad ICRCs mean that something on the path corrupts or rewrites packets. ");
	advise(finding, "Check that every hop has PFC on the RoCE priority (\"dcb pfc show dev %s\"), and the links' error counters.",
	       rule->dev);
	if (!rise(&rule->port->all, C(RX_OUT_OF_SEQUENCE)) ||
	    !knows(&rule->port->all, C(RX_LATE_PACKETS)))
		advise(finding, " From here, reordering looks the same.");
}

const char *packet_loss(const struct rule *rule)
{
	const struct port *port = rule->port;
	const struct tally *all = &port->all;
	bool losing = is_losing(port);
	struct finding *finding;
	bool failed, severe;
	double packets;

	packets = rise(all, C(RX_PACKETS)) + rise(all, C(TX_PACKETS));
	failed = rise(all, C(RETRIES_EXCEEDED)) && !failed_on_rnr(all);
	if (!losing && !failed)
		return port->rdma != port || knows(all, C(RX_SEQ_NAKS)) ||
		       knows(all, C(RX_OUT_OF_SEQUENCE)) ? NULL :
		       "The driver does not count sequence errors";
	severe = losing && (failed || (packets >= ENOUGH_PACKETS &&
			    unexplained_loss(port) >= SEVERE_LOSS * packets));
	finding = report(rule, severe ? SEVERITY_CRITICAL : SEVERITY_WARNING,
			 NO_PRIO);
	cite_risen(finding, all, LOSS_SIGNS C(RETRIES_EXCEEDED), C(RX_PACKETS),
		   C(TX_PACKETS));
	if (lossless_discards(port))
		finding_figure(finding, "lossless_discards",
			       lossless_discards(port));
	say(finding, losing ? "RoCE packets are being lost." :
		"A peer has gone, or packets to it are lost.");
	describe_cost(finding, all);
	if (failed) {
		say(finding, " A QP ran out of retries.");
		advise(finding, "\"rocetel qp show closed\" names the QPs that ended, and their peers. ");
	}
	advise_on_loss(rule, finding);
	name_jobs_by(rule, finding, LIST(LOSS_SIGNS C(RETRIES_EXCEEDED)));
	return NULL;
}

const char *reordering(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	struct finding *finding;

	if (!knows(all, C(RX_LATE_PACKETS)))
		return "No tap sees the packets";
	if (rise(all, C(RX_LATE_PACKETS)) <
	    fmax(ENOUGH_SIGNS, LATE_PER_GAP * rise(all, C(RX_OUT_OF_SEQUENCE))))
		return NULL;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	cite(finding, all, C(RX_LATE_PACKETS), C(RX_OUT_OF_SEQUENCE),
	     C(RX_PACKETS));
	say(finding, "Packets arrive late but are not lost. A reliable QP takes each gap for a loss, and sends again.");
	advise(finding, "Keep each QP on one path: turn off per-packet spraying in switches and bonds, unless the NICs accept packets out of order.");
	name_jobs_by(rule, finding, LIST(C(RX_LATE_PACKETS)));
	return NULL;
}

const char *receiver_not_ready(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	double theirs = rise(all, C(RX_RNR_NAKS));
	bool failed = failed_on_rnr(all);
	struct finding *finding;

	if (!knows(all, C(RX_RNR_NAKS)) && !knows(all, C(TX_RNR_NAKS)) &&
	    !knows(all, C(RX_OUT_OF_BUFFER)))
		return "The driver does not count RNR NAKs";
	if (!failed && theirs + own_rnrs(all) <
	    fmax(ENOUGH_RNRS, NOTABLE_RNRS * roce_packets(rule->port)))
		return NULL;
	finding = report(rule, failed ? SEVERITY_CRITICAL : SEVERITY_WARNING,
			 NO_PRIO);
	cite_list(finding, all, RNR_COUNTERS, false);
	cite_risen(finding, all, C(RETRIES_EXCEEDED));
	say(finding, "%s had no receive buffer posted when a message came.%s",
	    !failed && own_rnrs(all) > theirs ? "An application here" :
						"A peer's application",
	    failed ? " A QP ran out of retries." : "");
	advise(finding, "The network is not at fault. Post more receive buffers ahead, or poll for completions sooner.");
	name_jobs_by(rule, finding, RNR_COUNTERS);
	return NULL;
}
