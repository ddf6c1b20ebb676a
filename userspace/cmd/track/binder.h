/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to one RDMA port's counters: recorded, paced and reversible. */
#ifndef ROCETEL_BINDER_H
#define ROCETEL_BINDER_H

#include "input/input.h"
#include "cmd/track/record.h"

#define DEFAULT_RATE 2000
#define DEFAULT_SETS 128
#define MAX_SETS 4096

/* In firmware commands, as mlx5 issues them. */
struct costs {
	unsigned int qp;	/* to bind one, or to unbind it */
	unsigned int set;	/* to make one, or to free it */
	unsigned int read;	/* to read one */
};

struct binder {
	struct nl rdma;
	struct record record;
	uint64_t epoch;		/* 0 if the module is not loaded */
	bool sees_all;		/* the module shows us every namespace */
	size_t max_sets;
	size_t rate;		/* firmware commands a second */
	size_t commands;
	double paid_until;
	bool failed;		/* a refusal has been told */

	/* Of the port that was chosen last. */
	struct link_id link;
	char name[LINK_NAME_MAX];
	struct optionals optionals;
	struct bindings bindings;
	struct costs costs;
	bool is_mlx5;
	size_t free_sets;	/* at most */
	char refusal[512];	/* why the last call returned false */
};

/* Consume "sets N" or "rate N". */
bool binder_parse(struct binder *binder, struct args *args);
/* Find the QPs that the filter chooses and a NIC could bind, in order of port.
 * With no filter, the module is used only if it is there.
 */
void binder_open(struct binder *binder, const struct filter *filter,
		 struct rows *qps);
void binder_close(struct binder *binder);
/* Tell the last refusal. */
void binder_complain(struct binder *binder);

struct link_id link_of(const struct row *qp);
/* How many QPs, from the first on, are on one port. */
size_t count_on_link(const struct rows *qps, size_t first);

/* Turn to a port, and forget recorded bindings that it no longer has. */
bool binder_choose(struct binder *binder, struct link_id link);
/* The same, before binding: also clear away what a killed hunt left there. */
bool binder_choose_afresh(struct binder *binder, struct link_id link);
/* Forget recorded bindings that the port no longer has. */
bool binder_refresh(struct binder *binder);
/* The port's hardware counters, as the module last read them. */
struct values binder_port_counters(struct binder *binder);
/* Decide which optional counters a bound QP is to have, and what that costs. */
bool binder_plan(struct binder *binder, bool with_traffic);
bool binder_enable(struct binder *binder);
/* Bind to *set, or with NEW_SET to a set whose id is put there. -ENOENT means
 * that the QP has closed, or is hunted and has stopped.
 */
int binder_bind(struct binder *binder, const struct row *qp,
		enum change_kind kind, uint32_t *set);
/* Put the reason why no set could be made in binder->refusal. */
void binder_explain(struct binder *binder, int err, size_t sets_made);

/* Whether the change is a binding on the chosen port that still stands. */
bool binder_has(const struct binder *binder, const struct change *change);
/* What a hunt has bound is always chosen. Beside that, these are the bindings
 * of the QPs: all if there are none, and none for HUNTED_ONLY.
 */
#define HUNTED_ONLY NULL
bool is_chosen(const struct change *change, const struct rows *qps);
size_t binder_count(const struct binder *binder, const struct rows *qps);
bool binder_unbind(struct binder *binder, const struct rows *qps);
/* If no binding of ours is left, turn off what we turned on. */
bool binder_restore(struct binder *binder);

bool __printf(2, 3) binder_refuse(struct binder *binder, const char *format,
				  ...);

#endif
