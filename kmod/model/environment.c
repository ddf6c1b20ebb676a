// SPDX-License-Identifier: GPL-2.0
/* An environment holds secrets, and its owner can write anything there. So only
 * decimal numbers are kept, and only from the variables that are named here.
 */
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "compat/compat.h"
#include "model/environment.h"

/* Interrupts may be off. Launchers add their variables at the end. */
#define READ_LIMIT	SZ_64K

enum { JOB, STEP, FIRST_RANK };

/* The best rank comes first, since torchrun under srun has two. */
static const char *const names[] = {
	[JOB] = "SLURM_JOB_ID=",
	[STEP] = "SLURM_STEP_ID=",
	[FIRST_RANK] = "RANK=",
	"OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID=",
};

struct scan {
	s64 values[ARRAY_SIZE(names)];
	char entry[40];
	/* Of the entry so far. One that does not fit is none of ours. */
	size_t len;
};

static void end_entry(struct scan *scan)
{
	size_t i, skip;
	u32 value;

	scan->entry[scan->len] = '\0';
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (scan->entry[0] != names[i][0] || scan->values[i] >= 0)
			continue;
		skip = str_has_prefix(scan->entry, names[i]);
		if (skip && !kstrtou32(scan->entry + skip, 10, &value))
			scan->values[i] = value;
	}
}

static void scan_chunk(struct scan *scan, const char *chunk, size_t len)
{
	for (; len; len--, chunk++) {
		char next = READ_ONCE(*chunk);

		if (!next) {
			if (scan->len < sizeof(scan->entry))
				end_entry(scan);
			scan->len = 0;
		} else if (scan->len < sizeof(scan->entry)) {
			scan->entry[scan->len++] = next;
		}
	}
}

/* It takes no lock and no page fault, and reads no device that was mapped
 * there, so the process cannot make it wait.
 */
static bool scan_memory(struct scan *scan, unsigned long at, unsigned long end)
{
	bool whole = true;
	struct page *page;
	size_t len;

	if (at < end && end - at > READ_LIMIT) {
		at = end - READ_LIMIT;
		scan->len = sizeof(scan->entry);
		whole = false;
	}
	for (; at < end; at += len) {
		len = min_t(size_t, end - at, PAGE_SIZE - offset_in_page(at));
		if (get_user_pages_fast_only(at, 1, 0, &page) != 1) {
			/* The rest may have had a better rank. */
			memset(scan->values, -1, sizeof(scan->values));
			return false;
		}
		scan_chunk(scan, page_address(page) + offset_in_page(at), len);
		put_page(page);
	}
	return whole;
}

/* @mm is the caller's own, or NULL. Returns whether all of it was read. */
bool rocetel_environment_read(struct rocetel_environment *env,
			      struct mm_struct *mm)
{
	struct scan scan = { .values = { [0 ... ARRAY_SIZE(names) - 1] = -1 } };
	bool whole = mm && scan_memory(&scan, READ_ONCE(mm->env_start),
				       READ_ONCE(mm->env_end));
	size_t i;

	env->job = scan.values[JOB];
	env->step = scan.values[STEP];
	env->rank = -1;
	for (i = FIRST_RANK; env->rank < 0 && i < ARRAY_SIZE(names); i++)
		env->rank = scan.values[i];
	return whole;
}
