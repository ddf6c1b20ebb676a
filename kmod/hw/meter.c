// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/slab.h>

#include "hw/rise.h"
#include "status.h"

/* A NIC may count traffic this many readings after its witnesses did. */
#define MAX_SILENT_READINGS 2

/* One raw statistic. Wraps are undone here, before any two are added. */
struct cell {
	const struct rocetel_stat *stat;
	/* The spelling that is preferred to this one. */
	const struct cell *preferred;
	struct rocetel_last last;
	u32 index;
	u8 prio;
	bool mapped;
	bool unlisted;
	bool proven;
};

struct rocetel_feed {
	const struct rocetel_stat *table;
	bool by_prio;
	unsigned int nr_cells;
	/* Readings in a row in which traffic rose, and nothing else did. */
	unsigned int silent;
	struct cell cells[];
};

static unsigned int cells_of(const struct rocetel_stat *stat, bool by_prio)
{
	if (!strchr(stat->name, '#'))
		return 1;
	return by_prio ? ROCETEL_PRIOS : 0;
}

/**
 * rocetel_feed_new() - make a feed, to be freed with kfree()
 * @table: the vendor's rows, or NULL for none
 * @by_prio: it will be read into a meter for each priority and then one for
 *	     the port, rather than into a single meter
 *
 * Return: the feed, or NULL.
 */
struct rocetel_feed *rocetel_feed_new(const struct rocetel_stat *table,
				      bool by_prio)
{
	const struct rocetel_stat *stat;
	struct rocetel_feed *feed;
	unsigned int n = 0, i;
	struct cell *cell;

	for (stat = table; stat && stat->name; stat++)
		n += cells_of(stat, by_prio);
	feed = rocetel_allocated(kzalloc(struct_size(feed, cells, n),
					 GFP_KERNEL));
	if (!feed)
		return NULL;

	feed->table = table;
	feed->by_prio = by_prio;
	feed->nr_cells = n;
	for (stat = table, cell = feed->cells; stat && stat->name; stat++) {
		n = cells_of(stat, by_prio);
		for (i = 0; i < n; i++, cell++) {
			cell->stat = stat;
			cell->prio = by_prio && n == 1 ? ROCETEL_NO_PRIO : i;
			if (stat->flags & STAT_ALIAS && cell >= feed->cells + n)
				cell->preferred = cell - n;
		}
	}
	return feed;
}

/* Last values are kept, so a name that comes back loses nothing. */
void rocetel_feed_unmap(struct rocetel_feed *feed)
{
	unsigned int i;

	for (i = 0; i < feed->nr_cells; i++)
		feed->cells[i].mapped = false;
}

/* The next values bear no relation to the last. */
void rocetel_feed_forget(struct rocetel_feed *feed)
{
	unsigned int i;

	for (i = 0; i < feed->nr_cells; i++)
		feed->cells[i].last.read_at = 0;
}

/* Returns which of the pattern's cells the name is for, or -1. */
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
bool rocetel_feed_map(struct rocetel_feed *feed, const char *name, u32 index)
{
	struct cell *cell, *end = feed->cells + feed->nr_cells;
	bool found = false;
	int prio;

	for (cell = feed->cells; cell < end;
	     cell += cell->prio == ROCETEL_NO_PRIO || !feed->by_prio ?
		     1 : ROCETEL_PRIOS) {
		prio = match(cell->stat->name, name);
		if (prio < 0)
			continue;
		found = true;
		if ((cell->stat->counter || cell->stat->flags & STAT_WITNESS) &&
		    !cell[prio].mapped) {
			cell[prio].mapped = true;
			cell[prio].index = index;
		}
	}
	return found;
}

static void cell_read(struct cell *cell, const struct rocetel_raw *raw,
		      bool wanted, struct rocetel_meter *meter)
{
	/* What it counted while it was unlisted is not of this reading. */
	bool timely = cell->last.read_at && !cell->unlisted;
	u64 value = raw->values[cell->index], rise;
	unsigned int id = cell->stat->counter;

	rise = rocetel_rise(&cell->last, cell->stat, value, raw);
	cell->unlisted = false;
	cell->proven |= value || !(cell->stat->flags & STAT_UNPROVEN);
	if (!wanted || !cell->proven)
		return;

	/* Starting from the raw value keeps us equal to the driver's tools. */
	meter->total.value[id] += meter->ever_known & BIT(id) ? rise : value;
	meter->total.known |= BIT(id);
	if (timely)
		rocetel_add(&meter->delta, id, rise);
}

static bool is_readable(const struct cell *cell, const struct rocetel_raw *raw)
{
	return cell->mapped && raw->values[cell->index] < ROCETEL_UNLISTED;
}

static bool is_traffic(const struct cell *cell)
{
	return BIT(cell->stat->counter) & ROCETEL_ROCE_TRAFFIC;
}

static void check_witnesses(struct rocetel_feed *feed,
			    const struct rocetel_raw *raw)
{
	bool witnessed = false, traffic = false, alive = false, moved;
	const struct cell *cell;

	for (cell = feed->cells; cell < feed->cells + feed->nr_cells; cell++) {
		if (!is_readable(cell, raw) || !cell->last.read_at)
			continue;
		moved = raw->values[cell->index] != cell->last.value;
		witnessed |= cell->stat->flags & STAT_WITNESS;
		if (is_traffic(cell))
			traffic |= moved;
		else
			alive |= moved;
	}
	if (alive || !witnessed)
		feed->silent = 0;
	else if (traffic && !rocetel_feed_is_frozen(feed))
		feed->silent++;
}

/* Whether the driver repeats old values for everything but traffic. */
bool rocetel_feed_is_frozen(const struct rocetel_feed *feed)
{
	return feed->silent > MAX_SILENT_READINGS;
}

static bool is_superseded(const struct cell *cell)
{
	while ((cell = cell->preferred))
		if (cell->mapped)
			return true;
	return false;
}

/**
 * rocetel_feed_read() - add one reading to the meters
 * @feed: mapped to the order of the values
 * @raw: the reading
 * @meters: between rocetel_meter_begin() and rocetel_meter_end()
 *
 * A counter that an earlier feed has supplied in this reading is left alone.
 */
void rocetel_feed_read(struct rocetel_feed *feed, const struct rocetel_raw *raw,
		       struct rocetel_meter *meters)
{
	struct cell *cell, *end = feed->cells + feed->nr_cells;
	unsigned long taken[ROCETEL_PRIOS + 1];
	bool wanted;
	int i;

	for (i = 0; i <= (feed->by_prio ? ROCETEL_NO_PRIO : 0); i++)
		taken[i] = meters[i].total.known;
	if (!feed->by_prio)
		check_witnesses(feed, raw);

	for (cell = feed->cells; cell < end; cell++) {
		if (!cell->mapped ||
		    raw->values[cell->index] == ROCETEL_UNLISTED)
			cell->unlisted = true;
		if (!is_readable(cell, raw))
			continue;
		wanted = cell->stat->counter &&
			 !(taken[cell->prio] & BIT(cell->stat->counter)) &&
			 !is_superseded(cell) &&
			 (!rocetel_feed_is_frozen(feed) || is_traffic(cell)) &&
			 (!(cell->stat->flags & STAT_OF_CLASS) ||
			  raw->own_class & BIT(cell->prio));
		cell_read(cell, raw, wanted, &meters[cell->prio]);
	}
}

/* Adds the driver's own last values, for counters that @sum does not have. */
void rocetel_feed_add_raw(const struct rocetel_feed *feed,
			  struct rocetel_counters *sum)
{
	unsigned long taken = sum->known;
	const struct cell *cell;

	for (cell = feed->cells; cell < feed->cells + feed->nr_cells; cell++)
		if (cell->mapped && cell->last.read_at &&
		    !is_superseded(cell) && !(taken & BIT(cell->stat->counter)))
			rocetel_add(sum, cell->stat->counter, cell->last.value);
}

void rocetel_meter_begin(struct rocetel_meter *meter, u64 time)
{
	meter->total.read_at = time;
	meter->delta.read_at = time;
	meter->total.known = 0;
	meter->delta.known = 0;
}

void rocetel_meter_end(struct rocetel_meter *meter)
{
	meter->ever_known |= meter->total.known;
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
