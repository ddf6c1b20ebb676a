/* SPDX-License-Identifier: GPL-2.0 */
/* Pause time, from the frames of one priority in one direction. */
#ifndef ROCETEL_PAUSE_H
#define ROCETEL_PAUSE_H

#include <linux/types.h>

/* Times are in nanoseconds. The caller locks. */
struct rocetel_pause {
	u64 frames;
	u64 xoff_frames;
	u64 starts;
	/* The latest pause, and the length of all those before it. */
	u64 start;
	u64 until;
	u64 earlier;
	/* A run is pauses with little between them. It is open if it began. */
	u64 run_start;
	u64 run_earlier;
	/* The longest of each to have ended since the last look. */
	u64 ended_run;
	u64 ended_pause;
};

struct rocetel_pause_look {
	u64 ended_run;
	u64 open_run;
	u64 longest_pause;
	bool open;
};

void rocetel_pause_frame(struct rocetel_pause *pause, u64 now, u16 quanta,
			 u32 speed_mbps);
u64 rocetel_pause_total(const struct rocetel_pause *pause, u64 now);
void rocetel_pause_look(struct rocetel_pause *pause, u64 now,
			struct rocetel_pause_look *look);

#endif
