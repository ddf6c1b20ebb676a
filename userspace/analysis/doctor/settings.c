// SPDX-License-Identifier: GPL-2.0
/* Rules about how a port is set up. */
#include "analysis/doctor/rules.h"

#define ALL_PRIOS		0xff
#define USUAL_PRIO		3
#define ENOUGH_LINK_PAUSES	10
#define WATCHDOG_MS		100
#define CM_FOLDER		"/sys/kernel/config/rdma_cm/%s"

static const char no_pfc_settings[] = "The driver gives no PFC settings";

/* A port that is down harms nothing yet. */
static struct finding *report_setting(const struct rule *rule, bool harm,
				      int prio)
{
	harm = harm && row_uint(rule->port->row, A(UP));
	return report(rule, if_used(rule, harm), prio);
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

/* As on the port's like, or else as it is, or else for RoCE alone. */
static void advise_pfc(const struct rule *rule, struct finding *finding)
{
	const struct row *usual = usual_port(rule, A(PFC_MASK)).row;
	unsigned int mask = row_uint(usual ?: rule->port->row, A(PFC_MASK));

	advise_pfc_mask(finding, rule->dev, mask && mask != ALL_PRIOS ? mask :
			BIT(roce_prio(rule->port)));
}

static uint64_t sent_on(const struct port *port, unsigned int prios)
{
	uint64_t sent = 0;

	for (int prio = 0; prio < PRIOS; prio++) {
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

	/* CNPs have a priority of their own, which is meant to be lossy. */
	roce -= rise(&port->all, C(TX_CNP_PACKETS));
	if (here < ENOUGH_PACKETS)
		return false;
	if (!knows_roce_sent(port))
		return lossless < here / 10;
	return roce >= ENOUGH_PACKETS && roce - lossless >= share * roce &&
	       here >= 0.9 * share * roce;
}

static void advise_class(const struct rule *rule, struct finding *finding)
{
	const char *link = row_str(rule->port->rdma->row, A(LINK));
	const uint8_t *now = dscp_table(rule->port->row), *mapped;
	int lossless = __builtin_ctz(pfc_mask(rule->port));
	int dscp = lossless << 3 | 2, len = strcspn(link, "/");
	char name[TEXT_MAX], device[TEXT_MAX];
	uint8_t prios[DSCPS] = {};

	if (now)
		memcpy(prios, now, DSCPS);
	mapped = now ? memchr(now, lossless, DSCPS) : NULL;
	if (mapped && now[dscp] != lossless)
		dscp = mapped - now;
	if (!mapped) {
		prios[dscp] = lossless;
		if (!now)
			advise(finding, "A first DSCP entry makes the NIC ignore VLAN priorities, so this keeps all else on 0. ");
		advise(finding, "Put DSCP %d on priority %d: ", dscp, lossless);
		advise_dscp_table(finding, rule->dev, prios);
		advise(finding, " ");
	}
	snprintf(name, sizeof(name), "%.*s", len, link);
	advise(finding, "Connect with traffic class %d (DSCP %d), as with NCCL_IB_TC. For users of rdma_cm: ",
	       dscp << 2 | 2, dscp);
	advise(finding, "\"mkdir -p " CM_FOLDER, text_shell(name, device));
	advise(finding, " && echo %d > " CM_FOLDER, dscp << 2 | 2,
	       text_shell(name, device));
	advise(finding, "/ports/%d/default_roce_tos\".",
	       atoi(link + len + !!link[len]));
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
	finding = report_setting(rule, true, NO_PRIO);
	finding_figure(finding, "pfc_mask", ALL_PRIOS);
	say(finding, "PFC is on for all eight priorities, so pauses can spread to all traffic, CNPs included.");
	advise_pfc(rule, finding);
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
	/* Most NICs come with it on, and one with no RoCE may keep it. */
	finding = report_setting(rule, rule->port->rdma ||
				 row_uint(row, A(TAPPED)), NO_PRIO);
	cite(finding, all, C(RX_LINK_PAUSE_FRAMES), C(TX_LINK_PAUSE_FRAMES));
	cite_keys(finding, row, A(RX_LINK_PAUSE), A(TX_LINK_PAUSE));
	say(finding, "Link-level pause is %s, and one pause stops all traffic on the link.",
	    rx || tx ? "on" : "in use");
	advise(finding, "Turn it off on the switch, and here: \"ethtool -A %s rx off tx off\". ",
	       rule->dev);
	advise_pfc(rule, finding);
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
	finding = report_setting(rule, true, NO_PRIO);
	finding_figure(finding, "pfc_watchdog_ms", 0);
	say(finding, "Storm prevention is off. If this host hangs, its NIC will pause the fabric without end.");
	advise(finding, "Turn it on: \"ethtool --set-tunable %s pfc-prevention-tout %d\".",
	       rule->dev, WATCHDOG_MS);
	return NULL;
}

static void judge_cnp_mask(const struct rule *rule, unsigned int key,
			   const char *side, const char *harm)
{
	unsigned int off = ~row_uint(rule->port->row, key);
	int prio = roce_prio(rule->port);
	struct finding *finding;

	if (!rule->port->rdma->connected && pfc_mask(rule->port))
		prio = __builtin_ctz(pfc_mask(rule->port));
	if (!(off & BIT(prio)))
		return;
	finding = report_setting(rule, true, prio);
	cite_keys(finding, rule->port->row, key);
	say(finding, "Congestion control is off, so the NIC %s.", harm);
	advise(finding, "Turn it on: \"echo 1 > /sys/class/net/%s/ecn/%s/enable/%d\".",
	       rule->dev, side, prio);
}

const char *congestion_control_off(const struct rule *rule)
{
	if (!row_has(rule->port->row, A(CNP_SEND_MASK)) ||
	    !row_has(rule->port->row, A(CNP_OBEY_MASK)))
		return "The driver does not show DCQCN's settings";
	judge_cnp_mask(rule, A(CNP_SEND_MASK), "roce_np", "answers no mark");
	judge_cnp_mask(rule, A(CNP_OBEY_MASK), "roce_rp", "obeys no CNP");
	return NULL;
}

static bool share_subnet(const struct row *a, const struct row *b)
{
	uint64_t bits = fmin(row_uint(a, A(PREFIX_LEN)), 32);

	return row_has(b, A(PREFIX_LEN)) && !row_same(a, b, A(ADDRESS_DEV)) &&
	       !((uint64_t)ntohl(row_address(a, A(ADDRESS)).s6_addr32[3] ^
				 row_address(b, A(ADDRESS)).s6_addr32[3]) >>
		 (32 - bits));
}

const char *arp_flux(const struct rule *rule)
{
	const struct row *row = rule->port->row;
	bool answers = !row_uint(row, A(ARP_IGNORE)) &&
		       !row_uint(row, A(ARP_FILTER));
	bool strict = row_uint(row, A(RP_FILTER)) == 1;
	const struct port *other = rule->ports;
	struct finding *finding;
	char buffer[TEXT_MAX];
	const char *dev;

	while (other->row && !share_subnet(row, other->row))
		other++;
	if (!row_has(row, A(PREFIX_LEN)) || !other->row ||
	    (!answers && !strict))
		return NULL;
	finding = report_setting(rule, answers, NO_PRIO);
	cite_keys(finding, row, A(ARP_IGNORE), A(ARP_FILTER), A(RP_FILTER));
	say(finding, "It shares a subnet with %s, and ",
	    row_str(other->row, A(NETDEV)) ?: "");
	if (answers)
		say(finding, "answers ARP for its address too, so RoCE packets can reach the wrong NIC.");
	else
		say(finding, "needs a routing table of its own while rp_filter is 1.");
	dev = text_shell(row_str(row, A(ADDRESS_DEV)) ?: "", buffer);
	advise(finding, "Make each NIC answer for itself: \"sysctl -w net/ipv4/conf/%s/arp_ignore=1 net/ipv4/conf/%s/arp_announce=2",
	       dev, dev);
	if (strict)
		advise(finding, " net/ipv4/conf/%s/rp_filter=2", dev);
	advise(finding, "\".");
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
	cite_keys(finding, port->row, A(PFC_MASK));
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
	say(finding, "RoCE traffic flows, but no QP is visible. DEVX QPs that were made before the module was loaded cannot be listed.");
	advise(finding, "The port counts their pauses, marks and CNPs, but may miss their loss. Load the module at boot, with kprobes on.");
	return NULL;
}
