// SPDX-License-Identifier: GPL-2.0
/* Where pauses begin. A host forwards nothing, so any it sends are its own. */
#include "analysis/fleet/fleet.h"

#define MAX_SUSPECTS	64	/* the bits in a node */
/* A receiver that drains for most of the time cannot stop anyone for long. */
#define ENOUGH_TO_STOP	0.5
#define CLOCK_SLACK	(5 * 1e9)

#define PAUSES IDS("pause-storm", "slow-receiver", "paused-by-fabric", \
		   "pfc-before-ecn")

struct suspect {
	struct finding *pauses;
	bool named;		/* as an origin */
};

static bool is_pause(const struct finding *finding, const char *direction)
{
	return finding_is(finding, PAUSES) && finding->direction &&
	       !strcmp(finding->direction, direction);
}

static bool is_storm(const struct finding *finding)
{
	return !strcmp(finding->id, "pause-storm");
}

static double strength(const struct finding *finding)
{
	if (is_storm(finding))
		return 2 + (finding->prio != NO_PRIO) / 10.0;
	return finding_value(finding, "paused_share") ?: ENOUGH_TO_STOP;
}

static int strongest_first(const void *left, const void *right)
{
	const struct suspect *a = left, *b = right;

	return descending(strength(a->pauses), strength(b->pauses)) ?:
	       a->pauses->culprit->rank - b->pauses->culprit->rank;
}

static bool overlaps(const struct finding *a, const struct finding *b,
		     double shift)
{
	return a->time + shift <= b->until + CLOCK_SLACK &&
	       b->time <= a->until + shift + CLOCK_SLACK;
}

/* If two snapshots' times differ, either one came late or its clock is off. */
static bool may_cause(const struct finding *sent, const struct finding *got)
{
	const struct host *from = sent->culprit->host, *to = got->culprit->host;

	if (from->late || (sent->prio != got->prio && sent->prio != NO_PRIO &&
			   got->prio != NO_PRIO))
		return false;
	return !sent->until || !got->until || overlaps(sent, got, 0) ||
	       overlaps(sent, got, (double)to->time - from->time);
}

/* Doctor's finding becomes the origin's, with its figures, jobs and cure. */
static struct finding *origin_of(struct suspect *suspect)
{
	if (!suspect->named)
		fold_all(suspect->pauses, suspect->pauses->culprit, PAUSES);
	suspect->named = true;
	return suspect->pauses;
}

static struct suspect *likeliest(struct suspect *suspects, size_t count,
				 const struct finding *got)
{
	double score, most = is_storm(got) ? ENOUGH_TO_STOP : 0;
	struct suspect *best = NULL;

	for_each_ptr(one, suspects, count) {
		score = strength(one->pauses);
		if (got->culprit->rdma->suspects & BIT(one - suspects))
			score *= 2;
		if ((best ? score > most : score >= most) &&
		    !one->pauses->folded && may_cause(one->pauses, got)) {
			most = score;
			best = one;
		}
	}
	return best;
}

static void hurt(struct finding *origin, struct finding *got)
{
	add_victim(origin, got->culprit);
	if (is_storm(got))
		got->culprit->rdma->storm = origin;
	/* With no host to blame, that ECN is silent is still news. */
	if (origin->culprit || strcmp(got->id, "pfc-before-ecn"))
		fold(origin, got);
}

static void blame_fabric(struct fleet *fleet, const struct findings *victims)
{
	struct finding *finding = fleet_report(fleet, "storm-origin", NULL);

	append(&finding->place, "the fabric");
	finding->prio = victims->all[0]->prio;
	for_each(got, victims->all, victims->count) {
		if (got->prio != finding->prio)
			finding->prio = NO_PRIO;
		if (got->time && (!finding->time || got->time < finding->time))
			finding->time = got->time;
		if (got->until > finding->until)
			finding->until = got->until;
		hurt(finding, got);
	}
	say(finding, "No host sent the pauses, so their origin is in the fabric");
	if (fleet->silent)
		say(finding, ", or on a host that was not judged: %s",
		    fleet->silent);
	else if (fleet->unseen_count)
		say(finding, ", or on a host that is missing");
	say(finding, ".");
	advise(finding, "Follow the switches' PFC counters from these ports to a full link, a stuck switch port or a loop. Turn on their PFC watchdog.");
}

static size_t find_suspects(struct fleet *fleet, struct suspect **suspects)
{
	size_t count = 0;

	for_each(finding, fleet->findings.all, fleet->findings.count) {
		if (is_pause(finding, "tx"))
			*push(*suspects, count) =
				(struct suspect){ finding, false };
	}
	sort_array(*suspects, count, strongest_first);
	count = fmin(count, MAX_SUSPECTS);
	for_each(one, *suspects, count)
		one.pauses->culprit->rdma->as_suspect |= BIT(one_at);
	for_each_ptr(strand, fleet->strands, fleet->strand_count)
		strand->end[OUT]->suspects |= strand->end[IN]->as_suspect;
	return count;
}

void judge_storms(struct fleet *fleet)
{
	struct suspect *best, *suspects = NULL;
	size_t count = find_suspects(fleet, &suspects);
	struct findings orphans = {};
	bool wide = false;

	for_each_ptr(stuck, suspects, count) {
		if (is_storm(stuck->pauses) && !stuck->pauses->folded)
			origin_of(stuck);
	}
	for_each(got, fleet->findings.all, fleet->findings.count) {
		if (!is_pause(got, "rx") || got->culprit->host->late)
			continue;
		best = likeliest(suspects, count, got);
		if (best) {
			hurt(origin_of(best), got);
		} else if (!got->folded) {
			*push(orphans.all, orphans.count) = got;
			wide |= is_storm(got) ||
				got->culprit != orphans.all[0]->culprit;
		}
	}
	for_each_ptr(one, suspects, count) {
		if (one->named) {
			one->pauses->id = "storm-origin";
			say(one->pauses, " The pauses began here.");
		}
	}
	if (wide)
		blame_fabric(fleet, &orphans);
	free(orphans.all);
	free(suspects);
}
