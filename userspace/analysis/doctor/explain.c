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

static void find_cause(const struct findings *findings, struct finding *effect)
{
	const struct reason named = { .cause = effect->cause };

	for_each_ptr(reason, reasons, ARRAY_SIZE(reasons)) {
		if (!effect->severity || strcmp(effect->id, reason->effect))
			continue;
		for_each(cause, findings->all, findings->count) {
			if (fits(reason, effect, cause)) {
				effect->caused_by = cause;
				effect->folded = reason->folded;
				return;
			}
		}
	}
	/* A failed QP may name its own cause. */
	for_each(cause, findings->all, named.cause ? findings->count : 0) {
		if (cause != effect && fits(&named, effect, cause))
			effect->caused_by = cause;
	}
}

/* A cause is as bad as its effects, and takes over from one that is folded. */
static void raise_causes(struct finding *effect)
{
	while (effect->caused_by && effect->caused_by->folded)
		effect->caused_by = effect->caused_by->caused_by;
	for (struct finding *cause = effect; (cause = cause->caused_by);)
		cause->severity = fmax(cause->severity, effect->severity);
}

void explain(struct findings *findings)
{
	struct findings all = *findings, folded = {};

	for_each(effect, all.all, all.count)
		find_cause(&all, effect);
	for_each(effect, all.all, all.count)
		raise_causes(effect);
	*findings = (struct findings){};
	for_each(one, all.all, all.count) {
		if (one->caused_by) {
			*one->advice = '\0';
			advise(one, "Cure %s first.", one->caused_by->id);
		} else if (one->port && row_has(one->port, A(NETNS)) &&
			   strchr(one->advice, '"')) {
			advise(one, " The commands are for the port's own network namespace.");
		}
		findings_insert(one->folded ? &folded : findings, one);
	}
	free(all.all);
	findings_free(&folded);
}
