// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "model/counters.h"

void rocetel_counters_add(struct rocetel_counters *to,
			  const struct rocetel_counters *from, u32 kinds)
{
	unsigned int id;

	rocetel_for_each_known(id, from)
		if (rocetel_is(id, kinds))
			rocetel_add(to, id, from->value[id]);
	to->read_at = max(to->read_at, from->read_at);
}

/* Stops at 0, since @part may have been read a moment later. */
void rocetel_counters_deduct(struct rocetel_counters *from,
			     const struct rocetel_counters *part)
{
	unsigned int id;

	rocetel_for_each_known(id, from)
		from->value[id] -= min(from->value[id],
				       rocetel_or_zero(part, id));
}

void rocetel_counters_keep(struct rocetel_counters *counters, u32 kinds)
{
	unsigned int id;

	rocetel_for_each_known(id, counters)
		__assign_bit(id, counters->known, rocetel_is(id, kinds));
}

bool rocetel_knows_any(const struct rocetel_counters *counters, u32 kinds)
{
	unsigned int id;

	rocetel_for_each_known(id, counters)
		if (rocetel_is(id, kinds))
			return true;
	return false;
}

u64 rocetel_counters_sum(const struct rocetel_counters *counters, u32 kinds)
{
	unsigned int id;
	u64 sum = 0;

	rocetel_for_each_known(id, counters)
		if (rocetel_is(id, kinds))
			sum += counters->value[id];
	return sum;
}

void rocetel_counters_pack(u64 *values, const u16 *ids,
			   const struct rocetel_counters *counters)
{
	for (; *ids; ids++)
		*values++ = rocetel_knows(counters, *ids) ?
			counters->value[*ids] : ROCETEL_ABSENT;
}
