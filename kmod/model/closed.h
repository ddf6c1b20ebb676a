/* SPDX-License-Identifier: GPL-2.0 */
/* The last sight of QPs that have gone. */
#ifndef ROCETEL_CLOSED_H
#define ROCETEL_CLOSED_H

#include "model/view.h"

/* A view that holds its own references. Events carry these too. */
struct rocetel_qp_record {
	refcount_t refs;
	struct rcu_head rcu;
	/* Under rocetel_qp_lock, as are the view's ending and failure. */
	struct rocetel_entry by_id;
	struct list_head by_age;
	u32 link_id;
	bool kept_longer;
	/* When it could last have failed. */
	u64 live_until;
	struct rocetel_qp_view view;
};

extern struct rb_root rocetel_closed_qps;
/* Those not known to have failed, oldest first. */
extern struct list_head rocetel_closed_ordinary;

void rocetel_closed_add(const struct rocetel_qp *qp,
			enum rocetel_ending ending);
void rocetel_closed_keep_longer(struct rocetel_qp_record *record);
void rocetel_closed_exit(void);
struct rocetel_qp_record *rocetel_qp_record_new(const struct rocetel_qp *qp);
void rocetel_qp_record_put(struct rocetel_qp_record *record);

#endif
