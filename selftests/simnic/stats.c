// SPDX-License-Identifier: GPL-2.0
/* Hardware counters. A value is a function of the clock, so no timer runs and
 * a slow guest still sees a pause of exactly the length asked for.
 */
#include <linux/math64.h>

#include "simnic.h"

#define FOREVER U64_MAX

struct sim_stat *sim_stat_at(struct simnic *nic, u32 index)
{
	return index < nic->stats_used ? &nic->stats[index] : NULL;
}

u64 sim_stat_narrow(const struct sim_stat *stat, u64 value)
{
	if (stat->unreadable)
		return U64_MAX;
	return value & GENMASK_ULL(stat->bits - 1, 0);
}

static u64 wave_value(const struct sim_wave *wave, u64 now)
{
	u64 started, ended, elapsed, busy_ns;

	now = min(now, wave->stop_ns);
	if (now < wave->start_ns)
		return 0;
	elapsed = now - wave->start_ns;
	started = min(div64_u64(elapsed, wave->period_ns) + 1, wave->pulses);
	elapsed -= (started - 1) * wave->period_ns;
	ended = started - (elapsed < wave->length_ns);
	busy_ns = (started - 1) * wave->length_ns +
		  min(elapsed, wave->length_ns);
	return started * wave->at_start + ended * wave->at_end +
	       mul_u64_u64_div_u64(busy_ns, wave->rate, NSEC_PER_SEC);
}

static u64 stat_value(struct sim_stat *stat, u64 now)
{
	struct sim_wave *wave, *next;
	u64 running = 0;

	list_for_each_entry_safe(wave, next, &stat->waves, node) {
		if (now < wave->stop_ns) {
			running += wave_value(wave, now);
			continue;
		}
		stat->base += wave_value(wave, now);
		list_del(&wave->node);
		kfree(wave);
	}
	return stat->base + running;
}

/* Make the counter show @value now. What is running goes on. */
void sim_stat_load(struct sim_stat *stat, u64 value)
{
	u64 old = stat_value(stat, ktime_get_ns());

	stat->base += value - old;
}

/* Read the hardware into the driver's copy. */
void sim_latch(struct simnic *nic, enum sim_list list)
{
	u64 refresh_ns = (u64)nic->opt.refresh_ms * NSEC_PER_MSEC;
	struct sim_stat *stat;
	u64 now;

	mutex_lock(&nic->lock);
	now = ktime_get_ns();
	if (refresh_ns && list < SIM_LIST_PORT)
		now = div64_u64(now, refresh_ns) * refresh_ns;
	sim_settle(nic);
	for (stat = sim_first(nic, list); stat < sim_end(nic, list); stat++)
		stat->latched = sim_stat_narrow(stat, stat_value(stat, now));
	mutex_unlock(&nic->lock);
}

static void drop_waves(struct sim_stat *stat)
{
	struct sim_wave *wave, *next;

	list_for_each_entry_safe(wave, next, &stat->waves, node)
		kfree(wave);
	INIT_LIST_HEAD(&stat->waves);
}

void sim_stats_free(struct simnic *nic)
{
	u32 i;

	for (i = 0; i < nic->stats_used; i++)
		drop_waves(&nic->stats[i]);
	kvfree(nic->stats);
}

/* stat LIST BITS SHOWN_IF BY_DMA NAME, list after list */
int sim_cmd_stat(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_stat *stat = &nic->stats[nic->stats_used];
	int name_at;

	if (nic->stats_used == nic->stats_max ||
	    nic->netdev->reg_state != NETREG_UNINITIALIZED)
		return -EBUSY;
	if (sscanf(cmd->args, "%u %u %u %u%n", &stat->list, &stat->bits,
		   &stat->shown_if, &stat->by_dma, &name_at) != 4)
		return -EINVAL;
	if (stat->list >= SIM_LISTS || !stat->bits || stat->bits > 64 ||
	    (nic->stats_used && stat->list < stat[-1].list) ||
	    cmd->args[name_at] != ' ' ||
	    strscpy(stat->name, cmd->args + name_at + 1, SIM_NAME_LEN) < 0)
		return -EINVAL;

	INIT_LIST_HEAD(&stat->waves);
	if (!nic->list[stat->list].count++)
		nic->list[stat->list].stat = stat;
	nic->stats_used++;
	return 0;
}

static struct sim_stat *parse_stat(struct simnic *nic,
				   const struct sim_command *cmd, u64 *value)
{
	u32 index;

	if (sscanf(cmd->args, "%u %llu", &index, value) != 2)
		return NULL;
	return sim_stat_at(nic, index);
}

/* set STAT VALUE, which also stops what was running */
int sim_cmd_set(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_stat *stat;
	u64 value;

	stat = parse_stat(nic, cmd, &value);
	if (!stat)
		return -EINVAL;
	lockdep_assert_held(&nic->lock);
	drop_waves(stat);
	stat->base = value;
	return 0;
}

/* unreadable STAT 0|1 */
int sim_cmd_unreadable(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_stat *stat;
	u64 value;

	stat = parse_stat(nic, cmd, &value);
	if (!stat)
		return -EINVAL;
	WRITE_ONCE(stat->unreadable, value);
	return 0;
}

static int add_wave(struct simnic *nic, struct sim_stat *stat,
		    const struct sim_wave *shape)
{
	struct sim_wave *wave = kmemdup(shape, sizeof(*wave), GFP_KERNEL);
	struct sim_wave *old;

	if (!wave)
		return -ENOMEM;
	lockdep_assert_held(&nic->lock);
	/* A reader may have run since the batch began, and must see no fall. */
	if (wave->stop_ns == FOREVER) {
		wave->start_ns = ktime_get_ns();
		list_for_each_entry(old, &stat->waves, node)
			if (old->stop_ns == FOREVER)
				old->stop_ns = wave->start_ns;
	}
	list_add(&wave->node, &stat->waves);
	return 0;
}

/* rate STAT PER_SECOND, in place of the last such rate */
int sim_cmd_rate(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_wave wave = {
		.stop_ns = FOREVER,
		.length_ns = FOREVER,
		.period_ns = FOREVER,
		.pulses = 1,
	};
	struct sim_stat *stat = parse_stat(nic, cmd, &wave.rate);

	return stat ? add_wave(nic, stat, &wave) : -EINVAL;
}

/* wave STAT AFTER_NS LENGTH_NS PERIOD_NS PULSES RATE AT_START AT_END */
int sim_cmd_wave(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_wave wave = {};
	u32 index;

	if (sscanf(cmd->args, "%u %llu %llu %llu %llu %llu %llu %llu", &index,
		   &wave.start_ns, &wave.length_ns, &wave.period_ns,
		   &wave.pulses, &wave.rate, &wave.at_start,
		   &wave.at_end) != 8 ||
	    !sim_stat_at(nic, index) || !wave.pulses || !wave.period_ns ||
	    wave.period_ns < wave.length_ns)
		return -EINVAL;
	wave.start_ns += cmd->now;
	wave.stop_ns = wave.start_ns + (wave.pulses - 1) * wave.period_ns +
		       wave.length_ns;
	return add_wave(nic, sim_stat_at(nic, index), &wave);
}
