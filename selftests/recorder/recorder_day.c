// SPDX-License-Identifier: GPL-2.0
/* Runs the module's recorder through a day of seeded readings, on a clock of
 * its own, for guest/watch/recorder.py. debugfs's "recorder_day" has:
 *
 *   kept MS_COVERED BYTES SAMPLES_EVICTED TOTAL_THAT_A_SLOW_DUMP_SAW
 *   fed SERIES TOTAL PEAK
 *   sample SERIES AGE_MS SPAN_MS TOTAL PEAK STORM
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/prandom.h>

#include "model/status.h"

static u64 now;
#define ktime_get_ns() now

#include "model/kinds.c"
#include "model/status.c"
#include "watch/merge.c"
#include "watch/recorder.c"

#define HOUR	(3600 * NSEC_PER_SEC)
#define COUNTER	CTR(RX_PAUSE_US)

struct rocetel_param rocetel_params[ROCETEL_A_PARAMS_MAX + 1];
module_param_named(history_len,
		   rocetel_params[ROCETEL_A_PARAMS_HISTORY_LEN].value, uint, 0);
static unsigned int step_s = 1, nr_series = 1, hours = 24, seed = 1;
module_param(step_s, uint, 0);
module_param(nr_series, uint, 0);
module_param(hours, uint, 0);
module_param(seed, uint, 0);

static struct rocetel_watch watch;
static struct rocetel_port port = { .watch = &watch };
static struct rocetel_rise fed[NR_SERIES];
static struct rnd_state random;
static u64 dump_seq, dumped;
static struct dentry *file;

/* Nothing that is of lower id rises. */
static const struct rocetel_rise *rise_of(const struct rocetel_sample *sample)
{
	return &sample->rises[0];
}

static bool dump_one(void)
{
	const struct rocetel_sample *sample;

	mutex_lock(&watch.recorder.lock);
	sample = rocetel_recorder_find(&watch.recorder, &dump_seq, dump_seq, 0,
				       ROCETEL_NO_PRIO);
	if (sample) {
		dump_seq = sample->seq + 1;
		dumped += rise_of(sample)->total;
	}
	mutex_unlock(&watch.recorder.lock);
	return sample;
}

static void feed(unsigned int series, u64 span_ns, u64 paused_us)
{
	static struct rocetel_counters delta;
	const struct rocetel_reading reading = {
		.reader = series / (ROCETEL_PRIOS + 1) + 1,
		.source = ROCETEL_SOURCE_HW,
		.prio = series % (ROCETEL_PRIOS + 1),
		.delta = &delta,
		.span_ns = span_ns,
	};
	unsigned int id;

	rocetel_counters_reset(&delta, now);
	rocetel_set(&delta, COUNTER, paused_us);
	for (id = COUNTER + 1; id <= COUNTER + 6; id++)
		rocetel_set(&delta, id, prandom_u32_state(&random) % 2);
	rocetel_record(&port, &reading);
	fed[series].total += paused_us;
	fed[series].peak = max(fed[series].peak,
			       paused_us * NSEC_PER_SEC / span_ns);
}

static void storm(u64 length_ms)
{
	u64 length = length_ms * NSEC_PER_MSEC, end = now + length;
	const struct rocetel_episode episode = {
		now + 1, end + 1, length, true
	};

	rocetel_keep_episode(&port, &episode);
	while (now < end) {
		now += 10 * NSEC_PER_MSEC;
		feed(0, 10 * NSEC_PER_MSEC, 10 * USEC_PER_MSEC);
	}
}

/* A storm of 14 s after an hour, and a short one in each hour after that. The
 * dump takes one sample in each hour, so the recorder is thinned under it.
 */
static void run(void)
{
	u64 step = step_s * NSEC_PER_SEC, end;
	unsigned int hour, series;

	for (hour = 0; hour < hours; hour++) {
		if (hour)
			storm(hour == 1 ? 14000 : 120);
		for (end = now + HOUR; now < end;) {
			now += step;
			for (series = 0; series < nr_series; series++)
				feed(series, step,
				     prandom_u32_state(&random) % 1000 + 1);
			cond_resched();
		}
		dump_one();
	}
	while (dump_one())
		;
}

static int day_show(struct seq_file *m, void *unused)
{
	const struct rocetel_recorder *recorder = &watch.recorder;
	const struct rocetel_sample *sample;
	unsigned int series;
	size_t at;

	seq_printf(m, "kept %llu %zu %llu %llu\n",
		   (now - recorder->whole_since) / NSEC_PER_MSEC,
		   recorder->size,
		   rocetel_lost(ROCETEL_A_LOSSES_SAMPLES_EVICTED), dumped);
	for (series = 0; series < nr_series; series++)
		seq_printf(m, "fed %u %llu %llu\n", series, fed[series].total,
			   fed[series].peak);
	for (at = 0; at < recorder->used; at += sample->size) {
		sample = recorder->samples + at;
		seq_printf(m, "sample %u %llu %llu %llu %llu %d\n",
			   (sample->reader - 1) * (ROCETEL_PRIOS + 1) +
			   sample->prio,
			   (now - sample->read_at) / NSEC_PER_MSEC,
			   sample->span_ns / NSEC_PER_MSEC,
			   rise_of(sample)->total, rise_of(sample)->peak,
			   rocetel_in_storm(&port, sample->read_at));
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(day);

static int __init day_init(void)
{
	if (nr_series > NR_SERIES || !step_s || rocetel_param(HISTORY_LEN) < 16)
		return -EINVAL;
	now = HOUR;
	prandom_seed_state(&random, seed);
	spin_lock_init(&port.lock);
	rocetel_recorder_init(&watch.recorder);
	run();
	file = debugfs_create_file(KBUILD_MODNAME, 0400, NULL, NULL, &day_fops);
	return 0;
}

static void __exit day_exit(void)
{
	debugfs_remove(file);
	rocetel_recorder_free(&watch.recorder);
}

module_init(day_init);
module_exit(day_exit);
MODULE_DESCRIPTION("A day of readings for rocetel's recorder");
MODULE_LICENSE("GPL");
