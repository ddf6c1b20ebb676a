// SPDX-License-Identifier: GPL-2.0
/* Rules about pause frames. */
#include "analysis/doctor/rules.h"

#define STORM_SHARE	0.9
/* The longest pause that one frame can ask for, in bit times. */
#define LONGEST_PAUSE	(65535.0 * 512)

struct level {
	double share;		/* of the time */
	double frames;		/* a second, where time is not counted */
};

static const struct level noticeable = { 0.01, 100 };
static const struct level heavy = { 0.05, 1000 };

static const char no_pauses[] = "The driver does not count pauses";

struct pause_counters {
	bool sent;
	unsigned int us, frames, xoffs, longest;
};

/* By direction, for PFC and then for link-level pause. */
static const struct pause_counters pause_counters[2][2] = {
	{
		{ false, C(RX_PAUSE_US), C(RX_PAUSE_FRAMES), C(RX_XOFF_FRAMES),
		  A(PEAK_RX_LONGEST_PAUSE_US) },
		{ false, C(RX_LINK_PAUSE_US), C(RX_LINK_PAUSE_FRAMES), 0, 0 },
	}, {
		{ true, C(TX_PAUSE_US), C(TX_PAUSE_FRAMES), C(TX_XOFF_FRAMES),
		  A(PEAK_TX_LONGEST_PAUSE_US) },
		{ true, C(TX_LINK_PAUSE_US), C(TX_LINK_PAUSE_FRAMES), 0, 0 },
	},
};

/* The pauses in one direction, of a priority or of the whole link. */
struct pauses {
	const struct tally *tally;
	const struct pause_counters *id;
	int prio;
};

#define MAX_PAUSES (PRIOS + 1)

static bool is_counted(const struct pauses *one)
{
	return knows(one->tally, one->id->us) ||
	       knows(one->tally, one->id->frames);
}

static size_t find_pauses(const struct port *port, bool sent,
			  struct pauses *all)
{
	const struct pause_counters *ids = pause_counters[sent];
	struct pauses *next = all;
	int prio;

	for (prio = 0; prio < PRIOS; prio++) {
		*next = (struct pauses){ &port->prio[prio], &ids[0], prio };
		next += is_counted(next);
	}
	/* Some NICs give only the total of all priorities. */
	if (next == all) {
		*next = (struct pauses){ &port->all, &ids[0], NO_PRIO };
		next += is_counted(next);
	}
	*next = (struct pauses){ &port->all, &ids[1], NO_PRIO };
	return next + is_counted(next) - all;
}

static size_t find_both_ways(const struct port *port, bool sent_first,
			     struct pauses *all)
{
	size_t count = find_pauses(port, sent_first, all);

	return count + find_pauses(port, !sent_first, all + count);
}

static double paused_share(const struct pauses *one)
{
	return fmin(per_second(one->tally, one->id->us) / 1e6, 1);
}

static bool reaches(const struct pauses *one, const struct level *level)
{
	if (knows(one->tally, one->id->us))
		return paused_share(one) >= level->share;
	return per_second(one->tally, one->id->frames) >= level->frames;
}

bool saw_pauses(const struct port *port, bool *known)
{
	struct pauses all[2 * MAX_PAUSES];
	size_t count = find_both_ways(port, false, all);

	*known = count;
	for_each_ptr(one, all, count) {
		if (rise(one->tally, one->id->us) ||
		    rise(one->tally, one->id->frames))
			return true;
	}
	return false;
}

/* The module's peak covers a minute, so it counts only if it fits in the time
 * that was paused during the span. An older one shows in the samples it fills.
 */
static uint64_t longest_pause(const struct rule *rule, const struct pauses *one)
{
	const struct row *row = one->tally->row;
	uint64_t longest = 0, run = 0, paused;

	if (one->id->longest)
		row_value(row, A(PEAK), one->id->longest, &longest);
	for_each_row(sample, &rule->shot->rows[SAMPLES]) {
		if (sample->port != row->port ||
		    !row_same(sample, row, A(PRIO)) ||
		    sample_end(sample) < rule->shot->since ||
		    !row_value(sample, A(COUNTERS), one->id->us, &paused))
			continue;
		run = paused < STORM_SHARE * row_uint(sample, A(SPAN_US)) ?
		      0 : run + paused;
		longest = fmax(longest, run);
	}
	return fmin(longest, rise(one->tally, one->id->us));
}

/* A busy neighbour ends each pause with an XON. A stuck one only renews it. */
static bool xoffs_cover_the_time(const struct rule *rule,
				 const struct pauses *one)
{
	double speed = row_uint(rule->port->row, A(SPEED_MBPS)) * 1e6;
	double frames = per_second(one->tally, one->id->frames);
	double xoffs = per_second(one->tally, one->id->xoffs);

	return speed && xoffs * LONGEST_PAUSE / speed >= STORM_SHARE &&
	       frames - xoffs < xoffs / 100;
}

static bool is_storm(const struct rule *rule, const struct pauses *one)
{
	if (!knows(one->tally, one->id->us))
		return xoffs_cover_the_time(rule, one);
	return paused_share(one) >= STORM_SHARE ||
	       longest_pause(rule, one) >= fmax(rule->storm_ms * 1e3, 1);
}

static struct finding *report_pauses(const struct rule *rule,
				     const struct pauses *one,
				     enum severity severity)
{
	struct finding *finding = report(rule, severity, one->prio);

	finding->direction = one->id->sent ? "tx" : "rx";
	cite(finding, one->tally, one->id->frames, one->id->us);
	say(finding, one->id->sent ?
	       "This host paused its switch" : "The switch paused this host");
	if (knows(one->tally, one->id->us)) {
		finding_figure(finding, "paused_share", paused_share(one));
		say(finding, " for %.1f%% of the time",
		    100 * paused_share(one));
	} else {
		say(finding, " with %.0f frames a second",
		    per_second(one->tally, one->id->frames));
	}
	name_jobs(rule, finding);
	return finding;
}

static void advise_on_pauses(struct finding *finding, bool sent)
{
	if (sent)
		advise(finding, "Check this host's PCIe link (\"lspci -vv\"), IOMMU, NUMA placement and memory load.");
	else
		advise(finding, "The cause is elsewhere. Run \"rocetel doctor\" on the peers and look for one that sends pauses, or follow the switches' PFC counters to a full link.");
}

static const char *judge_heavy_pauses(const struct rule *rule, bool sent)
{
	struct pauses all[MAX_PAUSES];
	struct finding *finding;
	size_t count;

	count = find_pauses(rule->port, sent, all);
	for_each_ptr(one, all, count) {
		if (!reaches(one, &heavy) || is_storm(rule, one))
			continue;
		finding = report_pauses(rule, one, SEVERITY_WARNING);
		say(finding, sent ?
		       ": it cannot take data as fast as it comes." :
		       ", and everything that it sends there waits.");
		advise_on_pauses(finding, sent);
	}
	return count ? NULL : no_pauses;
}

const char *slow_receiver(const struct rule *rule)
{
	return judge_heavy_pauses(rule, true);
}

const char *paused_by_fabric(const struct rule *rule)
{
	return judge_heavy_pauses(rule, false);
}

static void report_storm(const struct rule *rule, const struct pauses *one)
{
	struct finding *finding = report_pauses(rule, one, SEVERITY_CRITICAL);

	if (longest_pause(rule, one))
		finding_figure(finding, "longest_pause_us",
			       longest_pause(rule, one));
	if (!knows(one->tally, one->id->us)) {
		cite(finding, one->tally, one->id->xoffs);
		finding_figure(finding, "estimated", true);
	}
	say(finding, ", in a storm: %s is stuck.",
	    one->id->sent ? "this host" : "a receiver or the fabric");
	advise_on_pauses(finding, one->id->sent);
	advise(finding, " Turn on the switches' PFC watchdog.");
}

static void judge_watchdog(const struct rule *rule)
{
	const struct tally *all = &rule->port->all;
	struct finding *finding;

	if (!rise(all, C(PAUSE_STORM_ERRORS)))
		return;
	finding = report(rule, SEVERITY_CRITICAL, NO_PRIO);
	finding->direction = "tx";
	cite(finding, all, C(PAUSE_STORM_ERRORS), C(PAUSE_STORM_WARNINGS));
	say(finding, "This host stalled for so long that its NIC's watchdog stopped sending pauses, and dropped packets.");
	advise_on_pauses(finding, true);
	name_jobs(rule, finding);
}

const char *pause_storm(const struct rule *rule)
{
	struct pauses all[2 * MAX_PAUSES];
	bool judged = false;
	size_t count;

	judge_watchdog(rule);
	count = find_both_ways(rule->port, true, all);
	for_each_ptr(one, all, count) {
		judged |= knows(one->tally, one->id->us) ||
			  knows(one->tally, one->id->xoffs);
		if (is_storm(rule, one))
			report_storm(rule, one);
	}
	if (!count)
		return no_pauses;
	return judged ? NULL : "The driver counts neither pause time nor XOFFs";
}

/* A host that sends nothing draws no CNPs, however well ECN works. */
static bool carries_roce(const struct port *port, int prio)
{
	const struct port *rdma = port->rdma;
	bool elsewhere = false;
	int other;

	if (counts_roce(rdma) ? roce_packets(rdma) < ENOUGH_PACKETS :
				!rdma->qp_count)
		return false;
	if (prio == NO_PRIO || qps_on(port, prio))
		return true;
	for (other = 0; other < PRIOS; other++)
		elsewhere |= qps_on(port, other);
	return !elsewhere;
}

const char *pfc_before_ecn(const struct rule *rule)
{
	const struct tally *ecn = &rule->port->rdma->all;
	struct pauses all[2 * MAX_PAUSES];
	struct finding *finding;
	size_t count;

	if (!knows(ecn, C(RX_CE_PACKETS)) || !knows(ecn, C(RX_CNP_PACKETS)))
		return "The driver does not count marks and CNPs";
	count = find_both_ways(rule->port, false, all);
	if (rise(ecn, C(RX_CE_PACKETS)) || rise(ecn, C(RX_CNP_IGNORED)) ||
	    rise(ecn, C(RX_CNP_PACKETS)) > rise(ecn, C(SLOW_RESTART_CNPS)))
		return NULL;
	for_each_ptr(one, all, count) {
		/* A stuck link carries nothing that could be marked. */
		if (!reaches(one, &noticeable) ||
		    is_storm(rule, one) ||
		    !carries_roce(rule->port, one->prio))
			continue;
		finding = report_pauses(rule, one, SEVERITY_WARNING);
		cite(finding, ecn, C(RX_CE_PACKETS), C(RX_CNP_PACKETS));
		say(finding, ", yet ECN gave no mark and no CNP. PFC is doing its work.");
		advise(finding, "Turn on ECN in the switches' RoCE queue, with a threshold well below the one for PFC.");
		break;
	}
	return count ? NULL : no_pauses;
}
