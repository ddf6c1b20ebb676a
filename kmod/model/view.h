/* SPDX-License-Identifier: GPL-2.0 */
/* A QP as readers see it: a copy, whether the QP is open or closed. */
#ifndef ROCETEL_QP_VIEW_H
#define ROCETEL_QP_VIEW_H

#include "model/qp.h"

struct rocetel_qp_view {
	u64 id;
	struct rocetel_keys keys;
	/* Its pointers are valid under RCU. */
	struct rocetel_qp_info info;
	/* The sources are 0 where there is nothing to show. */
	enum rocetel_source source;
	enum rocetel_source exposure_source;
	bool exposure_partial;
	s8 ect;
	u64 exposure_since;
	struct rocetel_exposure exposure;
	struct rocetel_latency latency;
	/* May be ROCETEL_ABSENT. */
	u64 stalled_us;
	/* 0 while it is open. */
	enum rocetel_ending ending;
	u64 closed_at;
	struct rocetel_counters own;
};

/* A priority's totals, read once for all the QPs in one batch of a dump. */
struct rocetel_exposure_cache {
	struct {
		u32 port;
		bool wire;
		struct rocetel_exposure now;
	} prio[ROCETEL_PRIOS];
};

void rocetel_qp_view(const struct rocetel_qp *qp, struct rocetel_qp_view *view,
		     struct rocetel_exposure_cache *cache);

static inline u64 rocetel_ack_timeout_us(const struct rocetel_qp_info *info)
{
	return (4096ULL << info->timeout) / NSEC_PER_USEC;
}

#endif
