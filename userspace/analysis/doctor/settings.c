// SPDX-License-Identifier: GPL-2.0
/* Rules about how a port is set up. */
#include "analysis/doctor/rules.h"

#define ALL_PRIOS		0xff
#define USUAL_PRIO		3
#define ENOUGH_LINK_PAUSES	10
#define WATCHDOG_MS		100

static const char no_pfc_settings[] = "The driver gives no PFC settings";

/* A port that is down harms nothing yet. */
static struct finding *report_setting(const struct rule *rule)
{
	bool up = row_uint(rule->port->row, A(UP));

	return report(rule, up ? SEVERITY_WARNING : SEVERITY_INFO, NO_PRIO);
}

static unsigned int pfc_mask(const struct port *port)
{
	return row_uint(port->row, A(PFC_MASK));
}

/* The priority to make lossless: the one with the most QPs. */
static int roce_prio(const struct port *port)
{
	int prio, best = USUAL_PRIO;

	for (prio = 0; prio < PRIOS; prio++) {
		if (qps_on(port, prio) > qps_on(port, best))
			best = prio;
	}
	return best;
}

static void advise_pfc(const struct rule *rule, struct finding *finding)
{
	advise(finding, "Use PFC on the RoCE priority alone, here and on the switch: \"dcb pfc set dev %s prio-pfc all:off %d:on\".",
	       rule->dev, roce_prio(rule->port));
}

static uint64_t sent_on(const struct port *port, unsigned int prios)
{
	uint64_t sent = 0;
	int prio;

	for (prio = 0; prio < PRIOS; prio++) {
		if (prios & BIT(prio))
			sent += packets_of(&port->prio[prio], C(TX_ETH_PACKETS),
					   C(TX_ETH_BYTES));
	}
	return sent;
}

/* A bond's RoCE packets may leave by either member, so cannot be compared. */
static bool knows_roce_sent(const struct port *port)
{
	return counts_roce(port) && !row_has(port->row, A(MASTER));
}

/* Whether @share of the RoCE packets must have left on this lossy priority.
 * Other traffic on it proves nothing, since firmware may override a QP's class.
 */
static bool counters_agree(const struct port *port, int prio, double share)
{
	double roce = packets_of(&port->all, C(TX_PACKETS), C(TX_BYTES));
	double lossless = sent_on(port, pfc_mask(port));
	double here = sent_on(port, BIT(prio));

	if (here < ENOUGH_PACKETS)
		return false;
	if (!knows_roce_sent(port))
		return lossless < here / 10;
	return roce >= ENOUGH_PACKETS && roce - lossless >= share * roce &&
	       here >= 0.9 * share * roce;
}

static void advise_class(const struct rule *rule, struct finding *finding)
{
	const struct nlattr *table = row_attr(rule->port->row, A(DSCP_TABLE));
	int lossless = __builtin_ctz(pfc_mask(rule->port));
	const uint8_t *prios = table ? attr_data(table) : NULL;
	int dscp = lossless << 3 | 2;
	const uint8_t *mapped;

	mapped = table ? memchr(prios, lossless, attr_len(table)) : NULL;
	if (mapped && prios[dscp] != lossless)
		dscp = mapped - prios;
	advise(finding, "Reconnect with traffic class %d (DSCP %d), as in NCCL_IB_TC or rdma_cm's default_roce_tos.",
	       dscp << 2 | 2, dscp);
	if (!mapped)
		advise(finding, " First make the NIC trust that DSCP: \"dcb app replace dev %s dscp-prio %d:%d\".",
		       rule->dev, dscp, lossless);
}

static void report_lossy_prio(const struct rule *rule, int prio, bool proven)
{
	const struct port *port = rule->port;
	struct finding *finding;

	finding = report(rule, proven ? SEVERITY_WARNING : SEVERITY_INFO, prio);
	cite(finding, &port->all, C(TX_PACKETS));
	cite(finding, &port->prio[prio], C(TX_ETH_PACKETS), C(TX_ETH_BYTES));
	if (knows(&port->prio[prio], C(TX_ETH_PACKETS)))
		finding_figure(finding, "lossless_tx_eth_packets",
			       sent_on(port, pfc_mask(port)));
	if (!rule->shot->unprivileged)
		finding_figure(finding, "qps", qps_on(port, prio));
	finding_figure(finding, "pfc_mask", pfc_mask(port));
	if (proven)
		say(finding, "RoCE runs on priority %d, which has no PFC, so congestion drops its packets.",
		    prio);
	else
		say(finding, "QPs ask for priority %d, which has no PFC, but no traffic counter confirms that they send there.",
		    prio);
	advise_class(rule, finding);
	name_jobs(rule, finding);
}

static void judge_lossy_port(const struct rule *rule)
{
	const struct port *rdma = rule->port->rdma;
	bool losing = is_losing(rdma);
	struct finding *finding;

	if ((!rdma->qp_count && roce_packets(rdma) < ENOUGH_PACKETS) ||
	    row_uint(rule->port->row, A(RX_LINK_PAUSE)))
		return;
	finding = report(rule, losing ? SEVERITY_WARNING : SEVERITY_INFO,
			 NO_PRIO);
	cite(finding, &rdma->all, C(RX_OUT_OF_SEQUENCE), C(RX_SEQ_NAKS));
	finding_figure(finding, "pfc_mask", 0);
	say(finding, "RoCE runs without PFC on this port, %s.",
	    losing ? "and is losing packets" :
		     "which is sound while it loses nothing");
	if (!losing)
		advise(finding, "Nothing, if the fabric is lossy by design. Otherwise: ");
	advise_pfc(rule, finding);
	name_jobs(rule, finding);
}

const char *roce_on_lossy_priority(const struct rule *rule)
{
	const struct port *port = rule->port;
	bool soft = row_uint(port->rdma->row, A(SOFT));
	int prio, busiest = NO_PRIO;
	size_t placed = 0;

	if (!row_has(port->row, A(PFC_MASK)))
		return no_pfc_settings;
	if (!pfc_mask(port)) {
		judge_lossy_port(rule);
		return NULL;
	}
	for (prio = 0; prio < PRIOS; prio++) {
		size_t qps = qps_on(port, prio);

		placed += qps;
		if (pfc_mask(port) & BIT(prio))
			continue;
		if (qps)
			report_lossy_prio(rule, prio, soft ||
					  counters_agree(port, prio, 0.25));
		if (busiest == NO_PRIO ||
		    sent_on(port, BIT(prio)) > sent_on(port, BIT(busiest)))
			busiest = prio;
	}
	if (busiest == NO_PRIO)
		return NULL;
	if (!knows_roce_sent(port) ||
	    !knows(&port->prio[busiest], C(TX_ETH_BYTES)))
		return !placed && (port->rdma->qp_count ||
				   rule->shot->unprivileged) ?
		       "No QP's priority is known" : NULL;
	/* The QPs may be unseen, or the NIC may not trust their DSCP. */
	if (!qps_on(port, busiest) && counters_agree(port, busiest, 0.9))
		report_lossy_prio(rule, busiest, true);
	return NULL;
}

const char *pfc_on_all_priorities(const struct rule *rule)
{
	struct finding *finding;

	if (!row_has(rule->port->row, A(PFC_MASK)))
		return no_pfc_settings;
	if (pfc_mask(rule->port) != ALL_PRIOS)
		return NULL;
	finding = report_setting(rule);
	finding_figure(finding, "pfc_mask", ALL_PRIOS);
	say(finding, "PFC is on for all eight priorities, so pauses can spread to all traffic, CNPs included.");
	advise_pfc(rule, finding);
	name_jobs(rule, finding);
	return NULL;
}

const char *global_pause(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	const struct row *row = rule->port->row;
	bool known = row_has(row, A(RX_LINK_PAUSE));
	bool rx = row_uint(row, A(RX_LINK_PAUSE));
	bool tx = row_uint(row, A(TX_LINK_PAUSE));
	struct finding *finding;

	if (!rx && !tx && rise(all, C(RX_LINK_PAUSE_FRAMES)) +
	    rise(all, C(TX_LINK_PAUSE_FRAMES)) < ENOUGH_LINK_PAUSES)
		return known ? NULL : "The driver gives no pause settings";
	finding = report_setting(rule);
	cite(finding, all, C(RX_LINK_PAUSE_FRAMES), C(TX_LINK_PAUSE_FRAMES));
	if (known) {
		finding_figure(finding, "rx_link_pause", rx);
		finding_figure(finding, "tx_link_pause", tx);
	}
	say(finding, "Link-level pause is %s, and one pause stops all traffic on the link.",
	    rx || tx ? "on" : "in use");
	advise(finding, "Turn it off on the switch, and here: \"ethtool -A %s rx off tx off\". ",
	       rule->dev);
	advise_pfc(rule, finding);
	name_jobs(rule, finding);
	return NULL;
}

const char *no_pfc_watchdog(const struct rule *rule)
{
	const struct row *row = rule->port->row;
	struct finding *finding;

	if (!pfc_mask(rule->port) && !row_uint(row, A(TX_LINK_PAUSE)))
		return row_has(row, A(PFC_MASK)) ? NULL : no_pfc_settings;
	if (!row_has(row, A(PFC_WATCHDOG_MS)))
		return "The driver shows no storm prevention";
	if (row_uint(row, A(PFC_WATCHDOG_MS)))
		return NULL;
	finding = report_setting(rule);
	finding_figure(finding, "pfc_watchdog_ms", 0);
	say(finding, "Storm prevention is off. If this host hangs, its NIC will pause the fabric without end.");
	advise(finding, "Turn it on: \"ethtool --set-tunable %s pfc-prevention-tout %d\".",
	       rule->dev, WATCHDOG_MS);
	name_jobs(rule, finding);
	return NULL;
}

const char *no_rdma(const struct rule *rule)
{
	const struct port *port = rule->port;
	struct finding *finding;

	if (port->rdma || (!row_has(port->row, A(PFC_MASK)) &&
			   row_uint(port->row, A(TAPPED))))
		return NULL;
	finding = report(rule, SEVERITY_INFO, NO_PRIO);
	if (row_has(port->row, A(PFC_MASK)))
		finding_figure(finding, "pfc_mask", pfc_mask(port));
	say(finding, "The NIC reports PFC but has no RoCE device, so only its settings and pauses are judged.");
	advise(finding, "If it should have one, load its RDMA driver and see \"rdma link\".");
	return NULL;
}

const char *unseen_qps(const struct rule *rule)
{
	const struct port *port = rule->port;
	struct finding *finding;

	if (port->qp_count)
		return NULL;
	if (rule->shot->unprivileged)
		return "QPs and their jobs are shown only with CAP_NET_ADMIN";
	if (!counts_roce(port))
		return "The driver does not count RoCE packets";
	if (roce_packets(port) < ENOUGH_PACKETS)
		return NULL;
	finding = report(rule, SEVERITY_INFO, NO_PRIO);
	cite(finding, &port->all, C(RX_PACKETS), C(TX_PACKETS), C(RX_BYTES),
	     C(TX_BYTES));
	say(finding, "RoCE traffic flows, but no QP is visible. DEVX QPs never reach the kernel's RDMA core.");
	advise(finding, "Port and priority figures still hold. To see the QPs of UCX, run it with UCX_IB_MLX5_DEVX=no.");
	return NULL;
}
