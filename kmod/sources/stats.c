// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/slab.h>

#include "model/status.h"
#include "sources/rise.h"

/* A NIC may count traffic this many readings after its witnesses did. */
#define MAX_SILENT_READINGS 2

/* One raw statistic. Wraps are undone here, before any two are added. */
struct slot {
	const struct rocetel_stat *stat;
	/* The spelling that is preferred to this one. */
	const struct slot *preferred;
	struct rocetel_last last;
	u32 index;
	u8 prio;
	bool mapped;
	bool unlisted;
	bool proven;
};

struct rocetel_stats {
	bool by_prio;
	unsigned int nr_slots;
	/* Readings in a row in which traffic rose, and nothing else did. */
	unsigned int silent;
	struct slot slots[];
};

static unsigned int slots_of(const struct rocetel_stat *stat, bool by_prio)
{
	if (!strchr(stat->name, '#'))
		return 1;
	return by_prio ? ROCETEL_PRIOS : 0;
}

/**
 * rocetel_stats_new() - make a list, to be freed with kfree()
 * @table: the vendor's rows, or NULL for none
 * @by_prio: it will be read into totals for each priority and then for the
 *	     port, rather than into one set of totals
 *
 * Return: the list, or NULL.
 */
struct rocetel_stats *rocetel_stats_new(const struct rocetel_stat *table,
					bool by_prio)
{
	const struct rocetel_stat *stat;
	struct rocetel_stats *list;
	unsigned int n = 0, i;
	struct slot *slot;

	for (stat = table; stat && stat->name; stat++)
		n += slots_of(stat, by_prio);
	list = rocetel_allocated(kzalloc(struct_size(list, slots, n),
					 GFP_KERNEL));
	if (!list)
		return NULL;

	list->by_prio = by_prio;
	list->nr_slots = n;
	for (stat = table, slot = list->slots; stat && stat->name; stat++) {
		n = slots_of(stat, by_prio);
		for (i = 0; i < n; i++, slot++) {
			slot->stat = stat;
			slot->prio = by_prio && n == 1 ? ROCETEL_NO_PRIO : i;
			if (stat->flags & STAT_ALIAS && slot >= list->slots + n)
				slot->preferred = slot - n;
		}
	}
	return list;
}

/* Last values are kept, so a name that comes back loses nothing. */
void rocetel_stats_unmap(struct rocetel_stats *list)
{
	unsigned int i;

	for (i = 0; i < list->nr_slots; i++)
		list->slots[i].mapped = false;
}

/* The next values bear no relation to the last. */
void rocetel_stats_forget(struct rocetel_stats *list)
{
	unsigned int i;

	for (i = 0; i < list->nr_slots; i++)
		list->slots[i].last.read_at = 0;
}

/* Returns which of the pattern's slots the name is for, or -1. */
static int match(const char *pattern, const char *name)
{
	int prio = 0;

	for (; *pattern; pattern++, name++) {
		if (*pattern == '#' && *name >= '0' && *name <= '7')
			prio = *name - '0';
		else if (*pattern != *name || *name == '#')
			return -1;
	}
	return *name ? -1 : prio;
}

/* Returns whether the table has the name. Of repeated names, the first wins. */
bool rocetel_stats_map(struct rocetel_stats *list, const char *name, u32 index)
{
	struct slot *slot, *end = list->slots + list->nr_slots;
	bool found = false;
	int prio;

	for (slot = list->slots; slot < end;
	     slot += slot->prio == ROCETEL_NO_PRIO || !list->by_prio ?
		     1 : ROCETEL_PRIOS) {
		prio = match(slot->stat->name, name);
		if (prio < 0)
			continue;
		found = true;
		if ((slot->stat->counter || slot->stat->flags & STAT_WITNESS) &&
		    !slot[prio].mapped) {
			slot[prio].mapped = true;
			slot[prio].index = index;
		}
	}
	return found;
}

static void slot_read(struct slot *slot, const struct rocetel_raw *raw,
		      bool wanted, struct rocetel_totals *totals)
{
	/* What it counted while it was unlisted is not of this reading. */
	bool timely = slot->last.read_at && !slot->unlisted;
	u64 value = raw->values[slot->index], rise;
	unsigned int id = slot->stat->counter;

	rise = rocetel_rise(&slot->last, slot->stat, value, raw);
	slot->unlisted = false;
	slot->proven |= value || !(slot->stat->flags & STAT_UNPROVEN);
	if (!wanted || !slot->proven)
		return;

	/* Starting from the raw value keeps us equal to the driver's tools. */
	totals->total.value[id] += test_bit(id, totals->ever_known) ? rise :
								      value;
	__set_bit(id, totals->total.known);
	if (timely)
		rocetel_add(&totals->delta, id, rise);
}

static bool is_readable(const struct slot *slot, const struct rocetel_raw *raw)
{
	return slot->mapped && raw->values[slot->index] < ROCETEL_UNLISTED;
}

static bool is_traffic(const struct slot *slot)
{
	return rocetel_is(slot->stat->counter, ROCE_TRAFFIC);
}

static void check_witnesses(struct rocetel_stats *list,
			    const struct rocetel_raw *raw)
{
	bool witnessed = false, traffic = false, alive = false, moved;
	const struct slot *slot;

	for (slot = list->slots; slot < list->slots + list->nr_slots; slot++) {
		if (!is_readable(slot, raw) || !slot->last.read_at)
			continue;
		moved = raw->values[slot->index] != slot->last.value;
		witnessed |= slot->stat->flags & STAT_WITNESS;
		if (is_traffic(slot))
			traffic |= moved;
		else
			alive |= moved;
	}
	if (alive || !witnessed)
		list->silent = 0;
	else if (traffic && !rocetel_stats_is_frozen(list))
		list->silent++;
}

/* Whether the driver repeats old values for everything but traffic. */
bool rocetel_stats_is_frozen(const struct rocetel_stats *list)
{
	return list->silent > MAX_SILENT_READINGS;
}

static bool is_superseded(const struct slot *slot)
{
	while ((slot = slot->preferred))
		if (slot->mapped)
			return true;
	return false;
}

/**
 * rocetel_stats_read() - add one reading to the totals
 * @list: mapped to the order of the values
 * @raw: the reading
 * @totals: between rocetel_totals_begin() and rocetel_totals_end()
 *
 * A counter that an earlier list has supplied in this reading is left alone.
 */
void rocetel_stats_read(struct rocetel_stats *list,
			const struct rocetel_raw *raw,
			struct rocetel_totals *totals)
{
	DECLARE_BITMAP(taken[ROCETEL_PRIOS + 1], ROCETEL_NR_COUNTERS);
	struct slot *slot, *end = list->slots + list->nr_slots;
	bool wanted;
	int i;

	for (i = 0; i <= (list->by_prio ? ROCETEL_NO_PRIO : 0); i++)
		memcpy(taken[i], totals[i].total.known, sizeof(taken[i]));
	if (!list->by_prio)
		check_witnesses(list, raw);

	for (slot = list->slots; slot < end; slot++) {
		if (raw->skipped & BIT(slot->prio))
			continue;
		if (!slot->mapped ||
		    raw->values[slot->index] == ROCETEL_UNLISTED)
			slot->unlisted = true;
		if (!is_readable(slot, raw))
			continue;
		wanted = slot->stat->counter &&
			 !test_bit(slot->stat->counter, taken[slot->prio]) &&
			 !is_superseded(slot) &&
			 (!rocetel_stats_is_frozen(list) || is_traffic(slot)) &&
			 (!(slot->stat->flags & STAT_OF_CLASS) ||
			  raw->own_class & BIT(slot->prio));
		slot_read(slot, raw, wanted, &totals[slot->prio]);
	}
}

/* Adds the driver's own last values, for counters that @sum does not have. */
void rocetel_stats_add_raw(const struct rocetel_stats *list,
			   struct rocetel_counters *sum)
{
	DECLARE_BITMAP(taken, ROCETEL_NR_COUNTERS);
	const struct slot *slot;

	memcpy(taken, sum->known, sizeof(taken));
	for (slot = list->slots; slot < list->slots + list->nr_slots; slot++)
		if (slot->mapped && slot->last.read_at &&
		    !is_superseded(slot) &&
		    !test_bit(slot->stat->counter, taken))
			rocetel_add(sum, slot->stat->counter, slot->last.value);
}

void rocetel_totals_begin(struct rocetel_totals *totals, u64 time)
{
	rocetel_counters_reset(&totals->total, time);
	rocetel_counters_reset(&totals->delta, time);
}

void rocetel_totals_end(struct rocetel_totals *totals)
{
	bitmap_or(totals->ever_known, totals->ever_known, totals->total.known,
		  ROCETEL_NR_COUNTERS);
}

/* Notes a name that no table has, if it looks as though one should. */
void rocetel_unmapped_note(struct rocetel_unmapped *unmapped, const char *name)
{
	static const char *const hints[] = {
		"pause", "pfc", "xoff", "xon", "cnp",
	};
	char lower[ROCETEL_STAT_NAME_LEN] = {};
	int i;

	if (unmapped->count == ROCETEL_UNMAPPED_MAX)
		return;

	for (i = 0; name[i] && i < sizeof(lower) - 1; i++)
		lower[i] = tolower(name[i]);
	for (i = 0; i < ARRAY_SIZE(hints); i++) {
		if (strstr(lower, hints[i])) {
			strscpy(unmapped->name[unmapped->count++], name,
				ROCETEL_STAT_NAME_LEN);
			return;
		}
	}
}
