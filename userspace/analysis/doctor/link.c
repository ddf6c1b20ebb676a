// SPDX-License-Identifier: GPL-2.0
/* Rules about the cable, the PCIe link and bonds. */
#include "analysis/doctor/rules.h"

#define BRIEF_SPAN	(600 * SECOND)
#define BRIEF_FLAPS	3
#define DAILY_FLAPS	5
/* A driver may restart its link to change a setting. */
#define SETTLING	(15 * SECOND)
#define ENOUGH_ERRORS	3
#define BER_AFTER_FEC	(1 / 1e12)
#define BER_BEFORE_FEC	(1 / 1e5)
#define STALLED_SHARE	0.5
#define FULL_MEMBER	0.9

static const char check_cable[] =
	"Clean or replace the cable and its optics, and see the switch's log.";

static bool is_near_a_change(const struct rule *rule, const struct row *fall)
{
	for_each_row(event, &rule->shot->rows[EVENTS]) {
		if (event_is(event, EVENT(CONFIG_CHANGE)) &&
		    row_same(event, fall, A(PORT_ID)) &&
		    fabs((double)row_uint(event, A(TIME)) -
			 row_uint(fall, A(TIME))) < SETTLING)
			return true;
	}
	return false;
}

/* The falls of the link since a time, and when the last one was. */
static uint64_t falls_since(const struct rule *rule, uint64_t since,
			    uint64_t *last)
{
	uint64_t count = 0, time;

	for_each_row(event, &rule->shot->rows[EVENTS]) {
		time = row_uint(event, A(TIME));
		if (event_is(event, EVENT(LINK_CHANGE)) && time >= since &&
		    !row_uint(event, A(UP)) &&
		    row_same(event, rule->port->row, A(PORT_ID)) &&
		    !is_near_a_change(rule, event)) {
			*last = time;
			count++;
		}
	}
	return count;
}

/* The kernel tells of quick changes as one, so counts outrank events. */
static uint64_t falls_in_span(const struct rule *rule, uint64_t *last)
{
	const struct row *row = rule->port->row;
	double count = falls_since(rule, rule->shot->since, last);

	if (rule->shot->recorded && !count)
		return 0;
	if (row->before && row_has(row->before, A(CARRIER_DOWNS)))
		count = fmax(count, (double)row_uint(row, A(CARRIER_DOWNS)) -
			     row_uint(row->before, A(CARRIER_DOWNS)));
	return fmax(count, rise(&rule->port->all, C(LINK_DOWN_EVENTS)));
}

/* How many falls make it a flapping link, or 0. */
static uint64_t flaps(const struct rule *rule, uint64_t *last)
{
	const struct snapshot *shot = rule->shot;
	uint64_t count = falls_in_span(rule, last);

	if (count >= (shot->time - shot->since > BRIEF_SPAN ? DAILY_FLAPS :
							      BRIEF_FLAPS))
		return count;
	count = falls_since(rule, shot->time - BRIEF_SPAN, last);
	if (count >= BRIEF_FLAPS)
		return count;
	count = falls_since(rule, shot->time - 86400 * SECOND, last);
	return count >= DAILY_FLAPS ? count : 0;
}

const char *link_down(const struct rule *rule)
{
	const struct port *port = rule->port, *rdma = port->rdma;
	bool set_up = !row_is(port->row, A(ADMIN_UP), false);
	uint64_t last = 0, falls = falls_in_span(rule, &last);
	bool up = row_uint(port->row, A(UP));
	enum severity severity = SEVERITY_INFO;
	struct finding *finding;

	if (up ? !falls || flaps(rule, &last) :
		 !set_up && (port != rdma || !rdma->connected))
		return NULL;
	if (!up && rdma->connected && !row_uint(rdma->row, A(UP)))
		severity = SEVERITY_CRITICAL;
	else if (rdma->connected || (!up && (falls || port->used)))
		severity = SEVERITY_WARNING;
	finding = report(rule, severity, NO_PRIO);
	finding->time = last;
	finding_figure(finding, "link_downs", falls);
	if (up)
		say(finding, "The link went down, and came back.");
	else if (!set_up)
		say(finding, "The port was set down while QPs were connected.");
	else
		say(finding, "The port has no link%s.",
		    severity ? "" : ", and nothing uses it");
	if (!set_up)
		advise(finding, "Set it up: \"ip link set %s up\".", rule->dev);
	else if (severity || up)
		advise(finding, "%s", check_cable);
	if (set_up && !up)
		advise(finding, "%sIf it is meant to be unused, set it down.",
		       severity ? " " : "");
	return NULL;
}

const char *link_flapping(const struct rule *rule)
{
	uint64_t last = 0, count = flaps(rule, &last);
	struct finding *finding;

	if (!count || !row_uint(rule->port->row, A(UP)))
		return NULL;
	finding = report(rule, if_used(rule, true), NO_PRIO);
	finding->time = last;
	finding_figure(finding, "link_downs", count);
	say(finding, "The link went down %ju times.", (uintmax_t)count);
	advise(finding, "%s", check_cable);
	return NULL;
}

/* Each error is at least one bad bit, so this is the least that it can be. */
static double bit_error_rate(const struct port *port, unsigned int counter)
{
	double speed = row_uint(port->row, A(SPEED_MBPS)) * 1e6;

	return speed && rise(&port->all, counter) >= ENOUGH_ERRORS ?
	       per_second(&port->all, counter) / speed : 0;
}

const char *link_errors(const struct rule *rule)
{
	double before = bit_error_rate(rule->port, C(FEC_CORRECTIONS));
	const struct tally *all = &rule->port->all;
	struct finding *finding;
	bool known = false;
	double after = 0;

	for (const unsigned int *sign = rule->signs; *sign; sign++) {
		known |= knows(all, *sign);
		after = fmax(after, bit_error_rate(rule->port, *sign));
	}
	if (after < BER_AFTER_FEC && before < BER_BEFORE_FEC)
		return known ? NULL : "Link error counts were not read";
	finding = report(rule, if_used(rule, true), NO_PRIO);
	cite_list(finding, all, rule->signs, false);
	cite_risen(finding, all, C(FEC_CORRECTIONS));
	if (before)
		finding_figure(finding, "ber_before_fec", before);
	if (after)
		finding_figure(finding, "ber_after_fec", after);
	if (after >= BER_AFTER_FEC)
		say(finding, "The link corrupted frames, at a bit error rate of at least %.1e.",
		    after);
	else
		say(finding, "FEC corrected a bit error rate of %.1e, which leaves it little margin.",
		    before);
	advise(finding, "%s", check_cable);
	return NULL;
}

const char *link_slow(const struct rule *rule)
{
	const struct row *row = rule->port->row;
	uint64_t speed = row_uint(row, A(SPEED_MBPS));
	uint64_t was = row_uint(row, A(HIGHEST_SPEED_MBPS));
	uint64_t most = was > speed ? was : row_uint(row, A(MAX_SPEED_MBPS));
	struct finding *finding;

	if (!speed || speed >= most || rule->port->spare ||
	    usual_port(rule, A(SPEED_MBPS)).row)
		return NULL;
	finding = report(rule, if_used(rule, was > speed), NO_PRIO);
	finding_figure(finding, "speed_mbps", speed);
	finding_figure(finding, was > speed ? "highest_speed_mbps" :
					      "max_speed_mbps", most);
	say(finding, "The link runs at %gG, and %s %gG.", speed / 1e3,
	    was > speed ? "has run at" : "the NIC can do", most / 1e3);
	advise(finding, "Unless that is meant, check the cable and the switch port's speed.");
	return NULL;
}

/* In Mb/s. The first two generations spend a fifth on their encoding. */
static double pcie_rate(uint64_t mts, uint64_t width)
{
	return (mts > 5000 ? 128.0 / 130 : 0.8) * mts * width;
}

const char *pcie_degraded(const struct rule *rule)
{
	const struct row *row = rule->port->row;
	uint64_t mts = row_uint(row, A(PCIE_SPEED_MTS));
	uint64_t max_mts = row_uint(row, A(PCIE_MAX_SPEED_MTS));
	uint64_t width = row_uint(row, A(PCIE_WIDTH));
	uint64_t max_width = row_uint(row, A(PCIE_MAX_WIDTH));
	bool slot = row_has(row, A(PCIE_SLOT_LIMIT)), narrow;
	double rate = pcie_rate(mts, width);
	struct finding *finding;

	if (!mts)
		return "The PCIe link is not known";
	narrow = rate < row_uint(row, A(SPEED_MBPS));
	if (rate >= pcie_rate(max_mts, max_width) || (slot && !narrow))
		return NULL;
	/* A hypervisor's bridges report what they like. */
	finding = report(rule, if_used(rule, !slot || holds_back(rule->port)),
			 NO_PRIO);
	cite_keys(finding, row, A(PCIE_SPEED_MTS), A(PCIE_WIDTH),
		  A(PCIE_MAX_SPEED_MTS), A(PCIE_MAX_WIDTH), A(SPEED_MBPS));
	say(finding, "The PCIe link of %s runs at %g GT/s x%ju, and the NIC can do %g GT/s x%ju. It carries at most %.0f Gb/s%s.",
	    row_str(row, A(PCIE_DEVICE)) ?: "the NIC", mts / 1e3,
	    (uintmax_t)width, max_mts / 1e3, (uintmax_t)max_width, rate / 1e3,
	    narrow ? ", which is less than the port" : "");
	if (slot)
		advise(finding, "The slot can do no more: move the NIC to a faster one.");
	else
		advise(finding, "Reseat the NIC and its riser, and check the slot's settings in the BIOS.");
	return NULL;
}

const char *pcie_stalled(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	unsigned int worse = C(PCIE_WRITE_STALLS);
	struct finding *finding;

	if (!knows(all, worse))
		return "PCIe stall counts were not read";
	if (rise(all, C(PCIE_READ_STALLS)) > rise(all, worse))
		worse = C(PCIE_READ_STALLS);
	if (rise(all, worse) < 2 || per_second(all, worse) < STALLED_SHARE)
		return NULL;
	finding = report(rule, if_used(rule, holds_back(rule->port)), NO_PRIO);
	cite_list(finding, all, rule->signs, true);
	say(finding, "The NIC waited for PCIe for much of the time.");
	advise(finding, "Check the IOMMU, ACS on the bridges, NUMA placement and memory load.");
	return NULL;
}

static double load_of(const struct port *port, bool sent)
{
	return 8 * fmax(per_second(&port->all, C(RX_ETH_BYTES) + sent),
			per_second(&port->all, C(RX_BYTES) + sent)) /
	       (1e6 * row_uint(port->row, A(SPEED_MBPS)));
}

static void judge_balance(const struct rule *rule, bool sent)
{
	const struct port *port, *full = NULL, *idle = NULL;
	struct finding *finding;
	uint64_t speeds = 0;

	for (port = rule->ports; port->row; port++) {
		if (!port_is_member(port->row, rule->port->row, A(NETDEV)) ||
		    !row_uint(port->row, A(SPEED_MBPS)) || port->stale)
			continue;
		speeds += row_uint(port->row, A(SPEED_MBPS));
		if (!full || load_of(port, sent) > load_of(full, sent))
			full = port;
		if (!idle || load_of(port, sent) < load_of(idle, sent))
			idle = port;
	}
	/* A backup does not add to its bond's speed, and is meant to idle. */
	if (!full || speeds > row_uint(rule->port->row, A(SPEED_MBPS)) ||
	    load_of(full, sent) < FULL_MEMBER ||
	    load_of(idle, sent) > load_of(full, sent) / 2)
		return;
	finding = report(rule, SEVERITY_WARNING, NO_PRIO);
	finding->direction = sent ? "tx" : "rx";
	finding_figure(finding, "highest_load", load_of(full, sent));
	finding_figure(finding, "lowest_load", load_of(idle, sent));
	say(finding, "%s %s at %.0f%% of its speed, and %s at %.0f%%.",
	    row_str(full->row, A(NETDEV)) ?: "", sent ? "sent" : "received",
	    100 * load_of(full, sent), row_str(idle->row, A(NETDEV)) ?: "",
	    100 * load_of(idle, sent));
	advise(finding, "A QP keeps to one member. Use more QPs for each peer, as with NCCL_IB_QPS_PER_CONNECTION=4, and let %s hash on UDP ports.",
	       sent ? "the bond (xmit_hash_policy layer3+4)" : "the switch");
}

const char *bond_imbalance(const struct rule *rule)
{
	judge_balance(rule, true);
	judge_balance(rule, false);
	return NULL;
}
