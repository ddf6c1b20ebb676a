// SPDX-License-Identifier: GPL-2.0
/* Which findings follow from which. */
#include "analysis/doctor/rules.h"

/* The first line that fits an effect holds. A folded effect says nothing that
 * its cause does not, and is left out.
 */
static const struct reason {
	const char *effect, *cause;
	bool folded;
	const char *setting;
} reasons[] = {
	{ "link-errors", "link-down", true, NULL },
	{ "pcie-stalled", "pcie-degraded", true, NULL },
	{ "packet-loss", "link-down", true, NULL },
	{ "packet-loss", "wrong-gid", true, NULL },
	{ "cnp-without-ecn", "link-down", true, NULL },
	{ "cnp-without-ecn", "wrong-gid", true, NULL },
	{ "cnp-without-ecn", "link-flapping", true, NULL },
	{ "cnp-without-ecn", "link-errors", true, NULL },
	{ "cnp-ignored", "congestion-control-off", true, NULL },
	{ "cnp-not-sent", "congestion-control-off", true, NULL },
	{ "pfc-on-all-priorities", "port-differs", true, "pfc_mask" },
	{ "roce-on-lossy-priority", "port-differs", false, "pfc_mask" },
	{ "roce-on-lossy-priority", "port-differs", false, "dscp_table" },
	{ "slow-receiver", "pcie-degraded", false, NULL },
	{ "slow-receiver", "pcie-stalled", false, NULL },
	{ "paused-by-fabric", "pfc-before-ecn", false, NULL },
	{ "packet-loss", "link-flapping", false, NULL },
	{ "packet-loss", "link-errors", false, NULL },
	{ "packet-loss", "roce-on-lossy-priority", false, NULL },
	{ "packet-loss", "pause-storm", false, NULL },
	{ "needless-retransmission", "pause-storm", false, NULL },
	{ "needless-retransmission", "paused-by-fabric", false, NULL },
	{ "qp-failed", "wrong-gid", false, NULL },
	{ "qp-failed", "link-down", false, NULL },
	{ "qp-failed", "fatal-naks", false, NULL },
};

/* A bond's counters are its members' too, but one member is not another. */
static bool fits(const struct reason *reason, const struct finding *effect,
		 const struct finding *cause)
{
	return cause->severity && !strcmp(cause->id, reason->cause) &&
	       (!reason->setting || !strcmp(reason->setting, cause->setting)) &&
	       (cause->port == effect->port ||
		port_is_member(cause->port, effect->port, A(NETDEV)));
}

/* Returns whether the effect is to be left out. */
static bool find_cause(const struct findings *findings, struct finding *effect)
{
	const struct reason named = { .cause = effect->cause };

	for_each_ptr(reason, reasons, ARRAY_SIZE(reasons)) {
		if (!effect->severity || strcmp(effect->id, reason->effect))
			continue;
		for_each(cause, findings->all, findings->count) {
			if (fits(reason, effect, cause)) {
				effect->caused_by = cause;
				return reason->folded;
			}
		}
	}
	/* A failed QP may name its own cause. */
	for_each(cause, findings->all, named.cause ? findings->count : 0) {
		if (cause != effect && fits(&named, effect, cause))
			effect->caused_by = cause;
	}
	return false;
}

static int depth(const struct finding *finding)
{
	return finding->caused_by ? 1 + depth(finding->caused_by) : 0;
}

/* The worst first, and among those the causes. */
static bool goes_before(const struct finding *a, const struct finding *b)
{
	return a->severity != b->severity ? a->severity > b->severity :
					    depth(a) < depth(b);
}

void explain(struct findings *findings)
{
	struct findings kept = {}, folded = {};
	struct finding *cause;
	size_t at;

	for_each(finding, findings->all, findings->count) {
		struct findings *to = find_cause(findings, finding) ? &folded :
								      &kept;

		*push(to->all, to->count) = finding;
	}
	for_each(effect, findings->all, findings->count) {
		for (cause = effect; (cause = cause->caused_by);)
			cause->severity = fmax(cause->severity,
					       effect->severity);
	}
	for_each(effect, kept.all, kept.count) {
		for_each(gone, folded.all, folded.count) {
			if (effect->caused_by == gone)
				effect->caused_by = gone->caused_by;
		}
		if (effect->caused_by) {
			*effect->advice = '\0';
			advise(effect, "Cure %s first.", effect->caused_by->id);
		} else if (effect->port && row_has(effect->port, A(NETNS)) &&
			   strchr(effect->advice, '"')) {
			advise(effect, " The commands are for the port's own network namespace.");
		}
	}
	findings->count = 0;
	for_each(finding, kept.all, kept.count) {
		for (at = findings->count++;
		     at && goes_before(finding, findings->all[at - 1]); at--)
			findings->all[at] = findings->all[at - 1];
		findings->all[at] = finding;
	}
	free(kept.all);
	findings_free(&folded);
}
