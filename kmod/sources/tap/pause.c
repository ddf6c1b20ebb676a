// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "model/params.h"
#include "sources/tap/pause.h"

#define QUANTUM_BITS	512

u64 rocetel_pause_total(const struct rocetel_pause *pause, u64 now)
{
	return pause->earlier + clamp(now, pause->start, pause->until) -
	       pause->start;
}

/* A run ends when a tenth of it is idle, or with a gap of half a storm. */
static void end_run_if_over(struct rocetel_pause *pause, u64 now)
{
	u64 storm = rocetel_param_ns(STORM_MS), length, idle;

	if (!pause->run_start || now <= pause->until)
		return;

	length = now - pause->run_start;
	idle = length - (rocetel_pause_total(pause, now) - pause->run_earlier);
	if (idle <= max(length, storm) / 10 && now - pause->until <= storm / 2)
		return;

	pause->ended_run = max(pause->ended_run,
			       pause->until - pause->run_start);
	pause->run_start = 0;
}

/* A frame replaces whatever time was left, so overlaps count once. */
void rocetel_pause_frame(struct rocetel_pause *pause, u64 now, u16 quanta,
			 u32 speed_mbps)
{
	pause->frames++;
	if (!quanta) {
		pause->until = min(pause->until, now);
		return;
	}
	pause->xoff_frames++;
	if (!speed_mbps)
		return;

	end_run_if_over(pause, now);
	if (now >= pause->until) {
		if (pause->run_start)
			pause->ended_pause = max(pause->ended_pause,
						 pause->until - pause->start);
		pause->earlier += pause->until - pause->start;
		pause->start = now;
		pause->starts++;
	}
	if (!pause->run_start) {
		pause->run_start = now;
		pause->run_earlier = pause->earlier;
	}
	pause->until = now + (u64)quanta * QUANTUM_BITS * 1000 / speed_mbps;
}

void rocetel_pause_look(struct rocetel_pause *pause, u64 now,
			struct rocetel_pause_look *look)
{
	u64 end = min(now, pause->until);

	look->longest_pause = pause->ended_pause;
	if (pause->run_start || pause->ended_run)
		look->longest_pause = max(look->longest_pause,
					  end - pause->start);
	end_run_if_over(pause, now);
	look->open = pause->run_start;
	look->open_run = look->open ? end - pause->run_start : 0;
	look->ended_run = pause->ended_run;
	pause->ended_run = 0;
	pause->ended_pause = 0;
}
