// SPDX-License-Identifier: GPL-2.0
/* Rules about pause frames. */
#include "analysis/doctor/rules.h"

#define STORM_SHARE	0.9
/* The most that ACKs come to, for each byte received. */
#define ACKS		0.1

struct level {
	double share;		/* of the time */
	double frames;		/* a second, where time is not counted */
};

static const struct level noticeable = { 0.01, 100 };
static const struct level heavy = { 0.05, 1000 };

static const char no_pauses[] = "The driver does not count pauses";

struct pause_counters {
	bool sent;
	unsigned int us, frames, xoffs;
};

/* By direction, for PFC and then for link-level pause. */
static const struct pause_counters pause_counters[2][2] = {
	{
		{ false, C(RX_PAUSE_US), C(RX_PAUSE_FRAMES),
		  C(RX_XOFF_FRAMES) },
		{ false, C(RX_LINK_PAUSE_US), C(RX_LINK_PAUSE_FRAMES), 0 },
	}, {
		{ true, C(TX_PAUSE_US), C(TX_PAUSE_FRAMES), C(TX_XOFF_FRAMES) },
		{ true, C(TX_LINK_PAUSE_US), C(TX_LINK_PAUSE_FRAMES), 0 },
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

	for (int prio = 0; prio < PRIOS; prio++) {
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

static size_t find_both_ways(const struct port *port, struct pauses *all)
{
	size_t count = find_pauses(port, true, all);

	return count + find_pauses(port, false, all + count);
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

bool holds_back(const struct port *port)
{
	struct pauses all[MAX_PAUSES];
	size_t count = find_pauses(port, true, all);

	for_each_ptr(one, all, count) {
		if (reaches(one, &noticeable))
			return true;
	}
	return lossless_discards(port);
}

bool saw_pauses(const struct port *port, bool *known)
{
	struct pauses all[2 * MAX_PAUSES];
	size_t count = find_both_ways(port, all);

	*known = count;
	for_each_ptr(one, all, count) {
		if (rise(one->tally, one->id->us) ||
		    rise(one->tally, one->id->frames))
			return true;
	}
	return false;
}

/* The module's storms within the span. A watchdog's names no priority. */
static struct storms storms_of(const struct rule *rule,
			       const struct pauses *one)
{
	const struct row *row = one->tally->row;
	uint64_t source, paused = rise(one->tally, one->id->us);
	struct storms storms = {};

	if (row_value(row, A(STORMS), A(STORMS_SOURCE), &source) &&
	    (paused || rise(one->tally, one->id->frames)))
		storms = storms_find(rule->shot, row, rule->shot->since);
	keep_if(storm, storms.all, storms.count,
		storm.sent == one->id->sent &&
		row_same(storm.event, row, A(PORT_ID)) &&
		row_uint(storm.event, A(SOURCE)) == source &&
		(row_has(storm.event, A(PRIO)) ?
		 row_same(storm.event, row, A(PRIO)) :
		 paused >= 1000 * rule->storm_ms));
	return storms;
}

/* The module judges only priorities, so the pauses of a link go by their share.
 */
static bool is_storm(const struct rule *rule, const struct pauses *one)
{
	struct storms storms = storms_of(rule, one);

	free(storms.all);
	if (row_has(one->tally->row, A(STORMS)))
		return storms.count;
	return paused_share(one) >= STORM_SHARE;
}

static void say_who_paused(struct finding *finding, const struct pauses *one)
{
	finding->direction = one->id->sent ? "tx" : "rx";
	cite(finding, one->tally, one->id->frames, one->id->us);
	if (knows(one->tally, one->id->us))
		finding_figure(finding, "paused_share", paused_share(one));
	say(finding, one->id->sent ? "This host paused its switch" :
				     "The switch paused this host");
}

static struct finding *report_pauses(const struct rule *rule,
				     const struct pauses *one,
				     enum severity severity)
{
	struct finding *finding = report(rule, severity, one->prio);

	say_who_paused(finding, one);
	if (knows(one->tally, one->id->us))
		say(finding, " for %.1f%% of the time",
		    100 * paused_share(one));
	else
		say(finding, " with %.0f frames a second",
		    per_second(one->tally, one->id->frames));
	return finding;
}

static void advise_on_pauses(struct finding *finding, bool sent)
{
	if (sent)
		advise(finding, "Check this host's PCIe link, IOMMU, NUMA placement and memory load.");
	else
		advise(finding, "The cause is elsewhere. Run \"rocetel doctor\" on the peers and look for one that sends pauses, or follow the switches' PFC counters to a full link.");
}

/* Over a day, a bad minute is lost in the mean. So find the run of samples that
 * most exceeds the heavy share, and report it if a watch would have. A fleet
 * needs the whole of that run, to tell whose pauses came together.
 */
static struct finding *report_spell(const struct rule *rule,
				    const struct pauses *one)
{
	unsigned int nest = one->tally->rise[one->id->us].nest;
	struct run {
		uint64_t start, end;
		double us, excess;
	} worst = {}, run = {};
	struct finding *finding;
	char length[TEXT_MAX];
	uint64_t us;

	for_each_row(sample, &rule->port->samples) {
		us = sample_rise(sample, one->tally->row, nest, one->id->us);
		if (!us)
			continue;
		if (run.us * 1e3 <=
		    heavy.share * (sample_start(sample) - run.start))
			run = (struct run){ .start = sample_start(sample) };
		run.end = sample_end(sample);
		run.us += us;
		run.excess = run.us - heavy.share * (run.end - run.start) / 1e3;
		worst = run.excess > worst.excess ? run : worst;
	}
	if (worst.us < heavy.share * WATCH_SECONDS * 1e6)
		return NULL;
	finding = report_pauses(rule, one, SEVERITY_WARNING);
	finding->time = worst.start;
	finding->until = worst.end;
	say(finding, ", but for %.0f%% of one spell of %s",
	    fmin(100, worst.us * 1e5 / (worst.end - worst.start)),
	    text_duration((worst.end - worst.start) / 1e9, length));
	return finding;
}

static const char *judge_heavy_pauses(const struct rule *rule, bool sent)
{
	struct pauses all[MAX_PAUSES];
	size_t count = find_pauses(rule->port, sent, all);
	struct finding *finding;

	for_each_ptr(one, all, count) {
		if (!rise(one->tally, one->id->us) && !reaches(one, &heavy))
			continue;
		finding = is_storm(rule, one) ? NULL : reaches(one, &heavy) ?
			  report_pauses(rule, one, SEVERITY_WARNING) :
			  report_spell(rule, one);
		if (!finding)
			continue;
		say(finding, sent ?
		       ": it could not take data as fast as it came." :
		       ", and everything that it sent there waited.");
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

static void describe_storms(struct finding *finding, struct storms storms)
{
	const struct storm *last = &storms.all[storms.count - 1];
	const struct storm *longest = storms.all;
	char length[TEXT_MAX], start[TEXT_MAX];
	uint64_t total = 0;

	for_each_ptr(storm, storms.all, storms.count) {
		total += storm->end - storm->start;
		if (storm->end - storm->start > longest->end - longest->start)
			longest = storm;
	}
	finding->time = longest->start;
	finding->until = longest->end;
	finding_figure(finding, "storms", storms.count);
	finding_figure(finding, "storm_ms", total / 1000000);
	finding_figure(finding, "longest_pause_us",
		       (longest->end - longest->start) / 1000);
	if (row_has(longest->event, A(ESTIMATED)))
		finding_figure(finding, "estimated", true);
	if (storms.count > 1)
		say(finding, " in %zu storms, the longest", storms.count);
	else
		say(finding, " in a storm");
	say(finding, " of %s from %s",
	    text_duration((longest->end - longest->start) / 1e9, length),
	    text_time(longest->start, "%T", start));
	if (last != longest)
		say(finding, " and the last at %s",
		    text_time(last->start, "%T", start));
}

static void name_exposed(const struct rule *rule, struct finding *finding,
			 struct storms storms)
{
	const struct port *rdma = rule->port->rdma;
	size_t failed = 0;

	for_each(qp, rdma->qps, rdma ? rdma->qp_count : 0) {
		for_each(storm, storms.all, storms.count) {
			if (!qp_was_exposed(qp, storm.event, storm.start,
					    storm.end))
				continue;
			finding_affects(finding, qp);
			failed += row_has(qp, A(FAILED_AT));
			break;
		}
	}
	if (failed)
		say(finding, " %zu of the QPs that it stopped later failed.",
		    failed);
}

static void report_storm(const struct rule *rule, const struct pauses *one)
{
	const char *culprit = one->id->sent ? "this host" :
					      "a receiver or the fabric";
	struct storms storms = storms_of(rule, one);
	struct finding *finding;

	if (storms.count) {
		finding = report_bare(rule, SEVERITY_CRITICAL, one->prio);
		say_who_paused(finding, one);
		if (!knows(one->tally, one->id->us))
			cite(finding, one->tally, one->id->xoffs);
		describe_storms(finding, storms);
		say(finding, ": %s %s stuck.", culprit,
		    storms.all[storms.count - 1].raging ? "is still" : "was");
		name_exposed(rule, finding, storms);
	} else {
		finding = report_pauses(rule, one, SEVERITY_CRITICAL);
		say(finding, ", in a storm: %s was stuck.", culprit);
	}
	advise_on_pauses(finding, one->id->sent);
	advise(finding, " Turn on the switches' PFC watchdog.");
	free(storms.all);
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
}

const char *pause_storm(const struct rule *rule)
{
	struct pauses all[2 * MAX_PAUSES];
	size_t count = find_both_ways(rule->port, all);
	bool judged = false;

	judge_watchdog(rule);
	for_each_ptr(one, all, count) {
		judged |= knows(one->tally, one->id->us) ||
			  row_has(one->tally->row, A(STORMS));
		if (is_storm(rule, one))
			report_storm(rule, one);
	}
	if (!count)
		return no_pauses;
	return judged ? NULL : "The driver counts neither pause time nor XOFFs";
}

/* A host that sends only ACKs draws no CNPs, however well ECN works. */
static bool carries_roce(const struct port *port, int prio)
{
	const struct port *rdma = port->rdma;
	bool elsewhere = false;

	if (counts_roce(rdma) ? packets_of(&rdma->all, C(TX_PACKETS),
					   C(TX_BYTES)) < ENOUGH_PACKETS :
				!rdma->qp_count)
		return false;
	if (rise(&rdma->all, C(TX_BYTES)) <
	    ACKS * rise(&rdma->all, C(RX_BYTES)))
		return false;
	if (prio == NO_PRIO || qps_on(port, prio))
		return true;
	for (int other = 0; other < PRIOS; other++)
		elsewhere |= qps_on(port, other);
	return !elsewhere;
}

/* Only pauses received count: no switch can mark for this host's own queue. */
const char *pfc_before_ecn(const struct rule *rule)
{
	/* A mark at any time shows that ECN works. */
	const struct tally *ecn = &rule->whole->rdma->all;
	struct pauses all[MAX_PAUSES];
	size_t count = find_pauses(rule->port, false, all);
	struct finding *finding;

	if (!knows(ecn, C(RX_CE_PACKETS)) || !knows(ecn, C(RX_CNP_PACKETS)))
		return NO_MARKS;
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
