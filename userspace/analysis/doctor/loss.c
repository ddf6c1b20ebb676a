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
#define ENOUGH_RESENDS	20
#define NOTABLE_RESENDS	0.001
#define NOTABLE_COPIES	0.01
/* IPv4, UDP, the transport's headers and ICRC; and those of a ping. */
#define ROCE_HEADERS	60
#define PING_HEADERS	28

/* A lossy priority is meant to discard. The two counters may overlap. */
uint64_t lossless_discards(const struct port *port)
{
	uint64_t discards = 0;
	const struct tally *one;

	for (int prio = 0; port->rdma && prio < PRIOS; prio++) {
		one = &port->prio[prio];
		if (row_uint(port->row, A(PFC_MASK)) & BIT(prio))
			discards += fmax(rise(one, C(RX_DISCARDS)),
					 rise(one, C(RX_BUFFER_DISCARDS)));
	}
	return discards;
}

/* The signs of loss, less those with a harmless cause. A resend only follows
 * from another sign, or from a receiver that was not ready.
 */
static double unexplained_loss(const struct port *port)
{
	const struct tally *all = &port->all;
	double sum = 0;

	for (unsigned int id = 1; id < COUNTERS; id++)
		if (counters[id].traits & TRAIT(LOSS_SIGN))
			sum += rise(all, id);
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

/* Where drivers count the two kinds of retry together, the NAKs must decide. */
static bool failed_on_rnr(const struct tally *all)
{
	return rise(all, C(RNR_RETRIES_EXCEEDED)) ||
	       (rise(all, C(RETRIES_EXCEEDED)) && rise(all, C(RX_RNR_NAKS)) &&
		!rise(all, C(ACK_TIMEOUTS)));
}

static bool failed_on_loss(const struct tally *all)
{
	if (rise(all, C(RNR_RETRIES_EXCEEDED)))
		return rise(all, C(RETRIES_EXCEEDED)) >
		       rise(all, C(RNR_RETRIES_EXCEEDED));
	return rise(all, C(RETRIES_EXCEEDED)) && !failed_on_rnr(all);
}

/* Requests time out, and nothing at all comes back. */
static bool is_unanswered(const struct tally *all)
{
	return (rise(all, C(ACK_TIMEOUTS)) >= ENOUGH_SIGNS ||
		failed_on_loss(all)) && !rise(all, C(RX_SEQ_NAKS)) &&
	       knows(all, C(RX_PACKETS)) &&
	       rise(all, C(RX_PACKETS)) < ENOUGH_PACKETS;
}

static void advise_ping(const struct rule *rule, struct finding *finding)
{
	const struct port *port = rule->port;
	char src[TEXT_MAX], dst[TEXT_MAX];
	const struct row *chosen = NULL;

	for_each(qp, port->qps, port->qp_count) {
		if (row_has(qp, A(SRC)) && row_has(qp, A(DST)) &&
		    row_has(qp, A(MTU)) &&
		    (!chosen || row_has(qp, A(FAILED_AT))))
			chosen = qp;
	}
	if (chosen)
		advise(finding, "See whether a packet of the QP's size gets there: \"ping -c 3 -M do -s %ju -I %s %s\". ",
		       (uintmax_t)row_uint(chosen, A(MTU)) + ROCE_HEADERS -
		       PING_HEADERS, row_text(chosen, A(SRC), src),
		       row_text(chosen, A(DST), dst));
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
	if (!lossless_discards(rule->port) && is_unanswered(&rule->port->all)) {
		say(finding, " Nothing came back.");
		advise_ping(rule, finding);
		advise(finding, "Check that the peer is alive, the route, and the MTU of every hop.");
		return;
	}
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
	double packets = rise(all, C(RX_PACKETS)) + rise(all, C(TX_PACKETS));
	bool losing = is_losing(port), failed = failed_on_loss(all), severe;
	struct finding *finding;

	if (!losing && !failed)
		return port->rdma != port || knows(all, C(RX_SEQ_NAKS)) ||
		       knows(all, C(RX_OUT_OF_SEQUENCE)) ? NULL :
		       "The driver does not count sequence errors";
	severe = losing && (failed || (packets >= ENOUGH_PACKETS &&
			    unexplained_loss(port) >= SEVERE_LOSS * packets));
	finding = report(rule, severe ? SEVERITY_CRITICAL : SEVERITY_WARNING,
			 NO_PRIO);
	cite_list(finding, all, rule->signs, false);
	cite_risen(finding, all, C(RX_PACKETS), C(TX_PACKETS));
	if (lossless_discards(port))
		finding_figure(finding, "lossless_discards",
			       lossless_discards(port));
	say(finding, losing ? "RoCE packets were lost." :
		"A peer has gone, or packets to it were lost.");
	describe_cost(finding, all);
	if (failed) {
		say(finding, " A QP ran out of retries.");
		advise(finding, "\"rocetel qp show closed\" names the QPs that ended, and their peers. ");
	}
	advise_on_loss(rule, finding);
	return NULL;
}

static bool is_unroutable(const struct row *qp)
{
	struct in6_addr src = row_address(qp, A(SRC));

	return row_has(qp, A(DST)) &&
	       (row_uint(qp, A(GID_TYPE)) == ROCETEL_GID_TYPE_ROCE_V1 ||
		IN6_IS_ADDR_LINKLOCAL(&src));
}

/* Such a GID works within one VLAN, so it is blamed only for silence. */
const char *wrong_gid(const struct rule *rule)
{
	const struct port *port = rule->port;
	const struct row *first = NULL;
	struct finding *finding;
	char buffer[TEXT_MAX];
	bool harmed = false;

	for_each(qp, port->qps, port->qp_count) {
		if (!is_unroutable(qp))
			continue;
		first = first ?: qp;
		harmed |= row_uint(qp, A(FAILED_AT)) >= rule->shot->since &&
			  row_is(qp, A(FAILURE), FAILURE(RETRIES_EXCEEDED));
	}
	if (!first)
		return NULL;
	harmed |= is_unanswered(&port->all);
	finding = report_bare(rule, if_used(rule, harmed), NO_PRIO);
	cite_keys(finding, first, A(GID_INDEX));
	cite(finding, &port->all, C(ACK_TIMEOUTS), C(RETRIES_EXCEEDED),
	     C(RX_PACKETS));
	say(finding, "QPs use GID index %ju (%s), which is %s and cannot cross a router.%s",
	    (uintmax_t)row_uint(first, A(GID_INDEX)),
	    row_text(first, A(SRC), buffer) ?: "unknown",
	    row_uint(first, A(GID_TYPE)) == ROCETEL_GID_TYPE_ROCE_V1 ?
	    "RoCE v1" : "link-local", harmed ? " They got no answer." : "");
	if (row_has(port->row, A(ADDRESS)))
		advise(finding, "Use index %ju (RoCE v2, %s), as with NCCL_IB_GID_INDEX=%ju.",
		       (uintmax_t)row_uint(port->row, A(GID_INDEX)),
		       row_text(port->row, A(ADDRESS), buffer),
		       (uintmax_t)row_uint(port->row, A(GID_INDEX)));
	else
		advise(finding, "Give the port an IP address, and use the RoCE v2 GID that has it.");
	for_each(qp, port->qps, port->qp_count) {
		if (is_unroutable(qp))
			finding_affects(finding, qp);
	}
	return NULL;
}

const char *fatal_naks(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	uint64_t denied = rise(all, C(REMOTE_ACCESS_ERRORS));
	uint64_t own = rise(all, C(REFUSED_REQUESTS));
	uint64_t theirs = fmax(rise(all, C(REMOTE_INVALID_REQUESTS)) + denied,
			       rise(all, C(RX_ERROR_NAKS)));
	struct finding *finding;

	if (!own && !theirs)
		return knows(all, C(REMOTE_INVALID_REQUESTS)) ||
		       knows(all, C(RX_ERROR_NAKS)) ? NULL :
		       "The driver does not count fatal NAKs";
	finding = report(rule, own + theirs > 1 ? SEVERITY_CRITICAL :
						  SEVERITY_WARNING, NO_PRIO);
	cite_list(finding, all, rule->signs, false);
	cite_risen(finding, all, C(SEND_ERRORS));
	say(finding, "QPs died on fatal NAKs: %s.",
	    own > theirs ? "this host refused their peers' requests" :
	    denied == theirs ? "peers denied access to memory" :
	    "peers called their requests invalid");
	if (denied < theirs || own)
		advise(finding, "Compare the MTU of both ends, in \"rocetel -d qp show\" and \"ip link\". If they agree, a message was longer than its buffer. ");
	advise(finding, "For denied access, check the memory's key, range and rights.");
	return NULL;
}

/* What follows from loss, or from a receiver that was not ready, is needed. */
const char *needless_retransmission(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	double early = rise(all, C(ADAPTIVE_RETRANSMITS));
	double copies = rise(all, C(RX_DUPLICATES));
	struct finding *finding;

	if (!knows(all, C(ADAPTIVE_RETRANSMITS)) &&
	    !knows(all, C(RX_DUPLICATES)))
		return "The driver does not count duplicates";
	if (early < fmax(ENOUGH_RESENDS + 2.0 * rise(all, C(RX_SEQ_NAKS)),
			 NOTABLE_RESENDS * rise(all, C(TX_PACKETS))))
		early = 0;
	if (copies < fmax(ENOUGH_PACKETS,
			  NOTABLE_COPIES * rise(all, C(RX_PACKETS))))
		copies = 0;
	if ((!early && !copies) || is_losing(rule->port) ||
	    rise(all, C(RX_LATE_PACKETS)) ||
	    own_rnrs(all) + rise(all, C(RX_RNR_NAKS)) >= ENOUGH_RNRS)
		return NULL;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	cite_risen(finding, all, C(ADAPTIVE_RETRANSMITS), C(RX_DUPLICATES),
		   C(TX_PACKETS), C(RX_PACKETS));
	if (copies)
		say(finding, "Peers retransmitted packets that had already arrived, so their ACKs were late or lost.");
	else
		say(finding, "The NIC retransmitted before its ACK time-out, though no peer reported a gap.");
	advise(finding, "Look for long queues on the way back. If there are none, turn off the senders' adaptive retransmission with the vendor's tool (roce_adp_retrans_en), or raise their ACK time-out.");
	return NULL;
}

const char *reordering(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	struct finding *finding;

	if (!knows(all, C(RX_LATE_PACKETS)))
		return NO_TAP;
	if (rise(all, C(RX_LATE_PACKETS)) <
	    fmax(ENOUGH_SIGNS, LATE_PER_GAP * rise(all, C(RX_OUT_OF_SEQUENCE))))
		return NULL;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	cite(finding, all, C(RX_LATE_PACKETS), C(RX_OUT_OF_SEQUENCE),
	     C(RX_PACKETS));
	say(finding, "Packets arrive late but are not lost. A reliable QP takes each gap for a loss, and sends again.");
	advise(finding, "Keep each QP on one path: turn off per-packet spraying in switches and bonds, unless the NICs accept packets out of order.");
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
	cite_list(finding, all, rule->signs, false);
	cite_risen(finding, all, C(RETRIES_EXCEEDED));
	say(finding, "%s had no receive buffer posted when a message came.%s",
	    !failed && own_rnrs(all) > theirs ? "An application here" :
						"A peer's application",
	    failed ? " A QP ran out of retries." : "");
	advise(finding, "The network is not at fault. Post more receive buffers ahead, or poll for completions sooner.");
	return NULL;
}
