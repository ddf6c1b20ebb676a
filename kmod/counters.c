// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "counters.h"

void rocetel_counters_add(struct rocetel_counters *to,
			  const struct rocetel_counters *from,
			  unsigned long mask)
{
	unsigned int id;

	rocetel_for_each_counter(id, from->known & mask)
		rocetel_add(to, id, from->value[id]);
	to->read_at = max(to->read_at, from->read_at);
}

/* Stops at 0, since @part may have been read a moment later. */
void rocetel_counters_deduct(struct rocetel_counters *from,
			     const struct rocetel_counters *part)
{
	unsigned int id;

	rocetel_for_each_counter(id, from->known & part->known)
		from->value[id] -= min(from->value[id], part->value[id]);
}

u64 rocetel_counters_sum(const struct rocetel_counters *counters,
			 unsigned long mask)
{
	unsigned int id;
	u64 sum = 0;

	rocetel_for_each_counter(id, counters->known & mask)
		sum += counters->value[id];
	return sum;
}
