// SPDX-License-Identifier: GPL-2.0
/* Storms and failed QPs in the kernel's log, where health agents look. Any user
 * may be able to read that, so no line names a peer or a job.
 */
#include <linux/ratelimit.h>

#include "model/closed.h"
#include "watch/event.h"

#define NAME(value, name)[value] = name,

static const char *const failures[] = {
	"cause unknown", ROCETEL_FAILURE_VALUES(NAME)
};

/* Apart, so that neither kind can silence the other. */
static DEFINE_RATELIMIT_STATE(storm_lines, 60 * HZ, 10);
static DEFINE_RATELIMIT_STATE(failure_lines, 60 * HZ, 10);

static void log_storm(const struct rocetel_notice *notice)
{
	const char *way = notice->dir == ROCETEL_DIRECTION_RX ? "received" :
								"sent";

	if (notice->prio == ROCETEL_NO_PRIO)
		pr_notice("%s: pause storm %s\n", notice->keys.netdev, way);
	else
		pr_notice("%s: pause storm %s on priority %u\n",
			  notice->keys.netdev, way, notice->prio);
}

static void log_failure(const struct rocetel_notice *notice)
{
	const struct rocetel_qp_info *info;

	if (!notice->qp) {
		pr_notice("%s: a QP failed: %s\n", notice->keys.link,
			  failures[notice->failure]);
		return;
	}
	info = &notice->qp->view.info;
	pr_notice("%s: QP %u failed: %s\n", notice->keys.link, info->lqpn,
		  failures[info->failure]);
}

void rocetel_event_log(const struct rocetel_notice *notice)
{
	if (notice->type == ROCETEL_EVENT_PAUSE_STORM) {
		if (___ratelimit(&storm_lines, "rocetel: pause storms"))
			log_storm(notice);
	} else if (notice->type == ROCETEL_EVENT_QP_ERROR ||
		   notice->type == ROCETEL_EVENT_UNPLACED_QP_ERROR) {
		if (___ratelimit(&failure_lines, "rocetel: failed QPs"))
			log_failure(notice);
	}
}
