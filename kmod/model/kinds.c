// SPDX-License-Identifier: GPL-2.0
/* What the spec says of each counter. */
#include "model/counters.h"

#define KINDS(id, class, unit, traits)					\
	[id] = ((traits) | BIT(16 + (unit)) |				\
		((class) == ROCETEL_COUNTER_CLASS_TRAFFIC &&		\
		 (traits) & TRAIT(TAPPED) ? ROCE_TRAFFIC :		\
					    NOT_ROCE_TRAFFIC) |		\
		((traits) & TRAIT(TAPPED) &&				\
		 !((traits) & TRAIT(SEQUENCED)) ? UNSEQUENCED : 0)),
#define ID(id) (id),

const u32 rocetel_kinds[] = { ROCETEL_COUNTERS(KINDS) };
const u16 rocetel_exposure_ids[] = { ROCETEL_COUNTERS_EXPOSURE(ID) 0 };
