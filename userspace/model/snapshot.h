/* SPDX-License-Identifier: GPL-2.0 */
/* All that is known of a host at one time. Each row may have an earlier reading
 * of itself, from a watch or from the recorder, and its rates come from that.
 */
#ifndef ROCETEL_SNAPSHOT_H
#define ROCETEL_SNAPSHOT_H

#include "model/filter.h"
#include "model/rate.h"

#define SNAPSHOT_FORMAT 1

/* In the order of reading: no row is older than its poller says. */
enum kind {
	POLLERS, STATUS, PORTS, PRIORITIES, SAMPLES, SETS, QPS, CLOSED_QPS,
	FLOWS, OWNERS, EVENTS, KINDS
};

#define ALL_KINDS (BIT(KINDS) - 1)

extern const struct kind_spec {
	const char *key;
	int cmd;
	unsigned int filters;
	bool private;		/* it needs CAP_NET_ADMIN */
} kinds[KINDS];

/* Start from all zeros. */
struct snapshot {
	char host[256];
	uint64_t time, since;	/* on the wall clock; since may be 0 */
	uint32_t netns;
	bool recorded;		/* the earlier readings are the recorder's */
	bool unprivileged;
	struct rows rows[KINDS];
};

void snapshot_free(struct snapshot *shot);
const struct row *snapshot_port(const struct snapshot *shot,
				const struct row *row);
/* Point each row to its port. */
void snapshot_link(struct snapshot *shot);
/* Take the rows of an older snapshot as earlier readings, and free it. */
void snapshot_follow(struct snapshot *shot, struct snapshot *older);
/* Drop all that is not of the chosen ports, or of a bond with one of them. */
void snapshot_keep_bonds(struct snapshot *shot, const struct filter *ports);
/* Whether the port is in the bond that this attribute of "of" names. */
bool port_is_member(const struct row *port, const struct row *of,
		    unsigned int name);
/* Whether the rows are of one port, or of ports of one bond. */
bool rows_share_port(const struct row *a, const struct row *b);
/* The same, and of one priority as far as is known. */
bool rows_share_path(const struct row *a, const struct row *b);
/* From when it has all of a port's samples, or for NULL all events. */
uint64_t snapshot_whole_since(const struct snapshot *shot,
			      const struct row *port);

static inline uint64_t sample_end(const struct row *sample)
{
	return row_uint(sample, A(TIME));
}

static inline uint64_t sample_start(const struct row *sample)
{
	return sample_end(sample) - row_uint(sample, A(SPAN_US)) * 1000;
}

/* rewind.c: make the earlier readings of ports and priorities from the samples
 * of the last seconds. With 0, go back a few, and at least one reading.
 */
#define RECENT_SECONDS 5
#define REWIND_KINDS (BIT(POLLERS) | BIT(STATUS) | BIT(PORTS) | BIT(SAMPLES))
void snapshot_rewind(struct snapshot *shot, double seconds);
/* What a sample of the row's port adds to a counter in one of its nests. */
uint64_t sample_rise(const struct row *sample, const struct row *row,
		     unsigned int nest, unsigned int counter);

#endif
