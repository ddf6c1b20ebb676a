// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>

#include "model/status.h"

DEFINE_PER_CPU(struct rocetel_losses, rocetel_losses);
atomic64_t rocetel_usage[ROCETEL_A_USAGE_MAX + 1];
u64 rocetel_epoch, rocetel_loaded_at;
bool rocetel_probing;

u64 rocetel_lost(unsigned int what)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(rocetel_losses, cpu).count[what]);
	return sum;
}
