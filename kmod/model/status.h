/* SPDX-License-Identifier: GPL-2.0 */
/* What the module holds, spends and loses. */
#ifndef ROCETEL_STATUS_H
#define ROCETEL_STATUS_H

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/rocetel.h>

#include "model/params.h"

struct rocetel_losses {
	u64 count[ROCETEL_A_LOSSES_MAX + 1];
};

#define ROCETEL_VERSION "0.2.0"

DECLARE_PER_CPU(struct rocetel_losses, rocetel_losses);
extern atomic64_t rocetel_usage[ROCETEL_A_USAGE_MAX + 1];
/* When the module was loaded, by the wall clock and the monotonic one. */
extern u64 rocetel_epoch, rocetel_loaded_at;
extern bool rocetel_probing;

#define rocetel_lose(what, n) \
	this_cpu_add(rocetel_losses.count[ROCETEL_A_LOSSES_##what], n)
#define rocetel_use(what, n) \
	atomic64_add(n, &rocetel_usage[ROCETEL_A_USAGE_##what])
#define rocetel_used(what) atomic64_read(&rocetel_usage[ROCETEL_A_USAGE_##what])

/* Passes on the result of an allocation, and counts a failure. */
static inline void *rocetel_allocated(void *memory)
{
	if (!memory)
		rocetel_lose(ALLOC_FAILURES, 1);
	return memory;
}

u64 rocetel_lost(unsigned int what);

#endif
