// SPDX-License-Identifier: GPL-2.0
/* Fields that rise by themselves. They catch up before anything reads or writes
 * a field, so they need no timer and are exact on a loaded machine.
 */
#include "model.h"

/* A faster one would soon overflow the division below. */
#define MAX_PER_SECOND	BIT_ULL(44)

static u64 risen(const struct wave *wave, u64 ns)
{
	return mul_u64_u64_div_u64(wave->per_second, ns, NSEC_PER_SEC);
}

static u64 total_after(const struct wave *wave, u64 ns, bool *over)
{
	u64 bursts, whole;

	if (!wave->count)
		return risen(wave, ns);
	whole = wave->at_start + risen(wave, wave->length_ns) + wave->at_end;
	bursts = min(ns / wave->period_ns, wave->count - 1);
	ns -= bursts * wave->period_ns;
	if (ns < wave->length_ns)
		return bursts * whole + wave->at_start + risen(wave, ns);
	*over = bursts + 1 == wave->count;
	return (bursts + 1) * whole;
}

static void drop(struct wave *wave)
{
	list_del(&wave->list);
	kfree(wave);
}

void advance_waves(struct nic *nic)
{
	u64 now = ktime_get_ns(), shown, total;
	struct wave *wave, *next;
	bool over;

	lockdep_assert_held(&nic->lock);
	list_for_each_entry_safe(wave, next, &nic->waves, list) {
		shown = wave->step_ns ? now - now % wave->step_ns : now;
		if (shown < wave->start_ns)
			continue;
		over = false;
		total = total_after(wave, shown - wave->start_ns, &over);
		/* This fails once the field's QP has gone. */
		if (change_field(nic, wave->field, wave->index,
				 total - wave->added, true) || over)
			drop(wave);
		else
			wave->added = total;
	}
}

/* A steady rise replaces the field's last one. Trains add up. */
int add_wave(struct nic *nic, const struct wave *shape)
{
	int err = change_field(nic, shape->field, shape->index, 0, true);
	struct wave *wave, *next;

	if (err)
		return err;
	if (shape->per_second > MAX_PER_SECOND ||
	    (shape->count && !shape->period_ns))
		return -ERANGE;
	list_for_each_entry_safe(wave, next, &nic->waves, list)
		if (!shape->count && !wave->count &&
		    wave->field == shape->field && wave->index == shape->index)
			drop(wave);
	if (shape->count || shape->per_second) {
		wave = kmemdup(shape, sizeof(*shape), GFP_MODEL);
		list_add(&wave->list, &nic->waves);
	}
	return 0;
}

void stop_waves(struct nic *nic)
{
	struct wave *wave, *next;

	list_for_each_entry_safe(wave, next, &nic->waves, list)
		drop(wave);
}
