/* SPDX-License-Identifier: GPL-2.0 */
/* Which QPs have failed, and why. All but the last two need rocetel_qp_lock. */
#ifndef ROCETEL_FAILURE_H
#define ROCETEL_FAILURE_H

#include "model/closed.h"

void rocetel_qp_failed(struct rocetel_qp *qp, enum rocetel_failure failure);
void rocetel_qp_entered_error(struct rocetel_qp *qp, bool queried);
bool rocetel_failures_count(struct rocetel_link *link,
			    const struct rocetel_counters *delta, u64 since);
void rocetel_failures_conclude(struct rocetel_device *device, u64 asked_at);
void rocetel_failures_exit(void);

#endif
