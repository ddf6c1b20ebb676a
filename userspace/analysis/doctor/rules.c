// SPDX-License-Identifier: GPL-2.0
/* The table of rules, and what they share. */
#include "analysis/doctor/rules.h"

#define LARGEST_PACKET 4200

enum scope {
	ANY_PORT,
	CABLED,		/* not a bond, whose members are judged instead */
	CABLED_ROCE,	/* the same, and RoCE may pass through it */
	NIC_ROCE,	/* the same, on hardware */
	BOND,
	COUNTS_ROCE,	/* has the RDMA counters, or a tap */
	OWN_ROCE,	/* not a mirror, which may show only one way */
};

#define ID(counter) counter,

/* Among findings of one severity, causes come before their effects. */
static const struct rule_spec {
	const char *id;
	enum scope scope;
	rule_fn *judge;
	const unsigned int *signs;
} rules[] = {
	{ "link-down", CABLED_ROCE, link_down, NULL },
	{ "link-flapping", CABLED_ROCE, link_flapping, NULL },
	{ "link-errors", NIC_ROCE, link_errors,
	  LIST(C(RX_CRC_ERRORS), C(RX_SYMBOL_ERRORS),
	       C(FEC_UNCORRECTABLE_BLOCKS)) },
	{ "link-slow", NIC_ROCE, link_slow, NULL },
	{ "pcie-degraded", NIC_ROCE, pcie_degraded, NULL },
	{ "pcie-stalled", NIC_ROCE, pcie_stalled,
	  LIST(C(PCIE_READ_STALLS), C(PCIE_WRITE_STALLS)) },
	{ "port-differs", NIC_ROCE, port_differs, NULL },
	{ "wrong-gid", OWN_ROCE, wrong_gid, NULL },
	{ "arp-flux", OWN_ROCE, arp_flux, NULL },
	{ "congestion-control-off", NIC_ROCE, congestion_control_off, NULL },
	{ "bond-imbalance", BOND, bond_imbalance, NULL },
	{ "pause-storm", CABLED, pause_storm, NULL },
	{ "roce-on-lossy-priority", CABLED_ROCE, roce_on_lossy_priority, NULL },
	{ "global-pause", CABLED, global_pause, NULL },
	{ "pfc-on-all-priorities", CABLED, pfc_on_all_priorities, NULL },
	{ "no-pfc-watchdog", CABLED, no_pfc_watchdog, NULL },
	{ "not-ecn-capable", COUNTS_ROCE, not_ecn_capable,
	  LIST(C(RX_NOT_ECT_PACKETS)) },
	{ "cnp-not-sent", OWN_ROCE, cnp_not_sent, LIST(C(RX_CE_PACKETS)) },
	{ "cnp-ignored", OWN_ROCE, cnp_ignored, LIST(C(RX_CNP_IGNORED)) },
	{ "cnp-without-ecn", OWN_ROCE, cnp_without_ecn, NULL },
	{ "slow-receiver", CABLED, slow_receiver, NULL },
	{ "pfc-before-ecn", CABLED_ROCE, pfc_before_ecn,
	  LIST(C(RX_PAUSE_FRAMES), C(RX_LINK_PAUSE_FRAMES)) },
	{ "paused-by-fabric", CABLED, paused_by_fabric, NULL },
	{ "ecn-too-eager", OWN_ROCE, ecn_too_eager, LIST(C(RX_CE_PACKETS)) },
	{ "reordering", COUNTS_ROCE, reordering, LIST(C(RX_LATE_PACKETS)) },
	{ "packet-loss", ANY_PORT, packet_loss,
	  LIST(ROCETEL_COUNTERS_LOSS_SIGN(ID) C(RETRIES_EXCEEDED)) },
	{ "needless-retransmission", OWN_ROCE, needless_retransmission,
	  LIST(C(ADAPTIVE_RETRANSMITS), C(RX_DUPLICATES)) },
	{ "fatal-naks", OWN_ROCE, fatal_naks,
	  LIST(C(REMOTE_INVALID_REQUESTS), C(REMOTE_ACCESS_ERRORS),
	       C(REFUSED_REQUESTS), C(RX_ERROR_NAKS)) },
	{ "receiver-not-ready", COUNTS_ROCE, receiver_not_ready,
	  LIST(C(RX_RNR_NAKS), C(TX_RNR_NAKS), C(RX_OUT_OF_BUFFER)) },
	{ "qp-failed", ANY_PORT, qp_failed, NULL },
	{ "qp-stalled", OWN_ROCE, qp_stalled, NULL },
	{ "connect-failed", ANY_PORT, connect_failed, NULL },
	{ "unseen-qps", OWN_ROCE, unseen_qps, NULL },
	{ "no-rdma", CABLED, no_rdma, NULL },
};

struct finding *report_bare(const struct rule *rule, enum severity severity,
			    int prio)
{
	struct finding *one = finding_add(rule->findings, rule->id, severity);

	one->port = rule->port->row;
	one->prio = prio;
	return one;
}

enum severity if_used(const struct rule *rule, bool harm)
{
	return harm && !rule->port->spare ? SEVERITY_WARNING : SEVERITY_INFO;
}

void cite_key_list(struct finding *finding, const struct row *row,
		   const unsigned int *key)
{
	for (; *key; key++) {
		if (row_has(row, *key))
			finding_figure(finding, schema_row.fields[*key].key,
				       row_uint(row, *key));
	}
}

void cite_list(struct finding *finding, const struct tally *tally,
	       const unsigned int *counter, bool zeros)
{
	for (; *counter; counter++) {
		const struct rise *rise = &tally->rise[*counter];

		if (!rise->nest || (!rise->count && !zeros))
			continue;
		if (!finding->from_hw && !finding->from_wire)
			finding_figure(finding, "seconds",
				       round(rise->seconds * 100) / 100);
		finding_figure(finding, counter_key(*counter), rise->count);
		finding->from_wire |= rise->nest == A(WIRE);
		finding->from_hw |= rise->nest != A(WIRE);
	}
}

static size_t qp_count(const struct port *port)
{
	return port->rdma ? port->rdma->qp_count : 0;
}

size_t qps_on(const struct port *port, int prio)
{
	size_t count = 0;

	for_each(qp, port->rdma->qps, qp_count(port))
		count += row_has(qp, A(DST)) && row_is(qp, A(PRIO), prio);
	return count;
}

/* The recorder has no past for a QP, so there its whole life counts. */
static bool own_counter_rose(const struct row *qp, const unsigned int *counter)
{
	uint64_t total;

	for (; counter && *counter; counter++) {
		row_value(qp, row_source(qp, *counter), *counter, &total);
		if (qp->before ? row_rise(qp, BEST_SOURCE, *counter).count :
				 total)
			return true;
	}
	return false;
}

struct finding *report(const struct rule *rule, enum severity severity,
		       int prio)
{
	struct finding *finding = report_bare(rule, severity, prio);

	for_each(qp, rule->port->rdma->qps, qp_count(rule->port)) {
		if (own_counter_rose(qp, rule->signs))
			finding_affects(finding, qp);
	}
	if (finding->job_count)
		return finding;
	for_each(qp, rule->port->rdma->qps, qp_count(rule->port)) {
		if (prio == NO_PRIO || !row_has(qp, A(PRIO)) ||
		    row_is(qp, A(PRIO), prio))
			finding_affects(finding, qp);
	}
	return finding;
}

uint64_t packets_of(const struct tally *tally, unsigned int packets,
		    unsigned int bytes)
{
	return knows(tally, packets) ? rise(tally, packets) :
				       rise(tally, bytes) / LARGEST_PACKET;
}

bool counts_roce(const struct port *port)
{
	return knows(&port->all, C(TX_PACKETS)) ||
	       knows(&port->all, C(TX_BYTES));
}

uint64_t roce_packets(const struct port *port)
{
	return packets_of(&port->all, C(RX_PACKETS), C(RX_BYTES)) +
	       packets_of(&port->all, C(TX_PACKETS), C(TX_BYTES));
}

static bool in_scope(const struct port *port, enum scope scope)
{
	switch (scope) {
	case CABLED:
		return !port->has_members;
	case CABLED_ROCE:
		return !port->has_members && port->rdma;
	case NIC_ROCE:
		return in_scope(port, CABLED_ROCE) &&
		       !row_uint(port->rdma->row, A(SOFT));
	case BOND:
		return port->has_members;
	case COUNTS_ROCE:
		return port->rdma == port || row_uint(port->row, A(TAPPED));
	case OWN_ROCE:
		return port->rdma == port;
	default:
		return true;
	}
}

static bool rests_on_loss(rule_fn *judge)
{
	return judge == packet_loss || judge == needless_retransmission ||
	       judge == fatal_naks || judge == receiver_not_ready ||
	       judge == qp_failed;
}

static void report_unjudged(struct rule *rule, const char **reasons)
{
	struct finding *finding;
	size_t i, j;

	rule->id = "not-judged";
	finding = report_bare(rule, SEVERITY_INFO, NO_PRIO);
	for (i = 0; i < ARRAY_SIZE(rules); i++) {
		if (reasons[i])
			*push(finding->checks, finding->check_count) =
				rules[i].id;
	}
	finding_figure(finding, "checks", finding->check_count);
	for (i = 0; i < ARRAY_SIZE(rules); i++) {
		if (!reasons[i])
			continue;
		say(finding, "%s%s (%s",
		    finding->summary ? " " : "", reasons[i], rules[i].id);
		for (j = i + 1; j < ARRAY_SIZE(rules); j++) {
			if (!reasons[j] || strcmp(reasons[i], reasons[j]))
				continue;
			say(finding, ", %s", rules[j].id);
			reasons[j] = NULL;
		}
		say(finding, ").");
	}
	advise(finding, "These have not passed. Check them on the switch.");
}

static void report_stale(struct rule *rule)
{
	struct finding *finding;

	rule->id = "stale-counters";
	finding = report_bare(rule, SEVERITY_INFO, NO_PRIO);
	finding_figure(finding, "age_ms", row_uint(rule->port->row, A(AGE_MS)));
	say(finding, "The driver was not read in this time, so its counters were not judged.");
	advise(finding, "Watch for longer. \"rocetel status\" says whether the driver is slow or failing.");
}

static int worst_of(const struct findings *findings)
{
	return findings->count ? (int)findings->all[0]->severity : -1;
}

/* Over an hour, a bad minute is lost in the mean. So judge the spell in which a
 * sign was worst too, and let what is found there stand if it is graver.
 */
static void judge_spell(struct rule rule, rule_fn *judge, unsigned int sign)
{
	struct findings *kept = rule.findings, found = {}, milder;
	struct spell spell;

	if (!find_spell(&spell, rule.ports, rule.port, sign))
		return;
	rule.port = &spell.port;
	rule.averaged = false;
	rule.findings = &found;
	judge(&rule);
	for_each(finding, found.all, found.count) {
		finding->time = spell.from;
		finding->until = spell.until;
		say(finding, " That was the worst spell.");
	}
	milder = found;
	if (worst_of(&found) > worst_of(kept)) {
		milder = *kept;
		*kept = found;
	}
	findings_free(&milder);
}

/* Returns NULL, or why the port cannot be judged. */
static const char *apply_rule(struct rule rule, const struct rule_spec *spec)
{
	struct findings *all = rule.findings, found = {};
	const char *reason;

	rule.id = spec->id;
	rule.signs = spec->signs;
	rule.findings = &found;
	reason = spec->judge(&rule);
	for (size_t i = 0; rule.averaged && rule.signs && rule.signs[i]; i++)
		judge_spell(rule, spec->judge, rule.signs[i]);
	for_each(finding, found.all, found.count) {
		date_finding(rule.port, finding);
		findings_insert(all, finding);
	}
	free(found.all);
	if (!reason && !found.count && rests_on_loss(spec->judge))
		return loss_uncounted(rule.port);
	return reason;
}

void apply_rules(const struct snapshot *shot, const struct port *ports,
		 const struct port *port, struct findings *findings)
{
	const char *reasons[ARRAY_SIZE(rules)] = {};
	char dev[TEXT_MAX];
	struct rule rule = {
		.shot = shot,
		.ports = ports,
		.port = port,
		.whole = port,
		.dev = text_shell(row_str(port->row, A(NETDEV)), dev),
		.averaged = shot->recorded && shot->time - shot->since >
			    (WATCH_SECONDS + 1) * SECOND,
		.findings = findings,
	};
	bool unjudged = false;

	for_each_row(status, &shot->rows[STATUS])
		row_value(status, A(PARAMS), A(PARAMS_STORM_MS),
			  &rule.storm_ms);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (in_scope(port, rules[i].scope))
			reasons[i] = apply_rule(rule, &rules[i]);
		unjudged |= !!reasons[i];
	}
	if (port->stale)
		report_stale(&rule);
	else if (unjudged)
		report_unjudged(&rule, reasons);
}
