/* SPDX-License-Identifier: GPL-2.0 */
/* How far a QP has got, read from its driver when someone asks. */
#ifndef ROCETEL_PROGRESS_H
#define ROCETEL_PROGRESS_H

#include "model/qp.h"

/* What is unknown is -1. */
struct rocetel_progress {
	/* The middle of the driver's call, and its length. */
	u64 read_at;
	u64 took_ns;
	s32 state;
	u32 sq_psn;
	u32 rq_psn;
	s32 acked_psn;
	s32 outstanding;
	s32 retries;
};

int rocetel_progress_read(u64 id, struct rocetel_progress *progress);
struct rocetel_progress *rocetel_progress_wanted(struct rocetel_device *device);
void rocetel_progress_work(struct work_struct *work);

#endif
