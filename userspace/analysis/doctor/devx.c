// SPDX-License-Identifier: GPL-2.0
/* DEVX QPs, whose loss a port's counters may miss. */
#include "analysis/doctor/rules.h"

#define NOT_COUNTED "The port counts the pauses, marks and CNPs of its DEVX QPs, but not their loss, as they are in none of its counter sets"
#define NOT_READ "Some DEVX QPs were not read, which takes the module rocetel_mlx5 and a long enough watch"

const char *loss_uncounted(const struct port *port)
{
	bool any = row_has(port->row, A(UNCOUNTED_QPS));

	/* The port's own figure leaves out those that closed meanwhile. */
	for_each(qp, port->qps, port->qp_count)
		any |= row_has(qp, A(UNCOUNTED)) && row_has(qp, A(DST));
	return any ? NOT_COUNTED : NULL;
}

const char *qp_stalled(const struct rule *rule)
{
	const struct port *port = rule->port;
	size_t stalled = 0, retrying = 0, unread = 0;
	struct finding *finding = NULL;
	bool is_stalled;

	for_each(qp, port->qps, port->qp_count) {
		if (!row_has(qp, A(DEVX)) || row_has(qp, A(CLOSED)) ||
		    !row_has(qp, A(DST)) ||
		    row_uint(qp, A(STATE)) != ROCETEL_QP_STATE_RTS)
			continue;
		unread += !row_has(qp, A(TX_PACKETS_PER_S));
		is_stalled = row_uint(qp, A(ACTIVITY)) ==
			     ROCETEL_ACTIVITY_STALLED;
		if (!is_stalled && !row_has(qp, A(RETRYING)))
			continue;
		if (!finding)
			finding = report_bare(rule, SEVERITY_WARNING, NO_PRIO);
		finding_affects(finding, qp);
		stalled += is_stalled;
		retrying += row_has(qp, A(RETRYING));
	}
	if (!finding)
		return unread ? NOT_READ : NULL;
	finding_figure(finding, "stalled_qps", stalled);
	finding_figure(finding, "retrying_qps", retrying);
	if (stalled)
		say(finding, "DEVX QPs had work, and got none of it acknowledged.");
	else
		say(finding, "DEVX QPs had to send packets again.");
	advise(finding, "\"rocetel qp rate dev %s devx true\" names their peers. Unless the port is paused, check those hosts and the path to them.",
	       rule->dev);
	return NULL;
}
