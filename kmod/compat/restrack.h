/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the RDMA core's resource tracker, which exports no iterator.
 *
 * This is the one private layout that we rely on. It is checked before use,
 * and only ids are taken from it: objects come from rdma_restrack_get_byid().
 */
#ifndef ROCETEL_RESTRACK_H
#define ROCETEL_RESTRACK_H

#include <rdma/ib_verbs.h>

struct rocetel_restrack_root {
	struct xarray xa;
	u32 next_id;
};

static inline bool rocetel_restrack_is_known(const struct ib_device *ibdev)
{
	const struct rocetel_restrack_root *roots = (void *)ibdev->res;
	int type;

	for (type = 0; type <= RDMA_RESTRACK_COUNTER; type++)
		if (!(READ_ONCE(roots[type].xa.xa_flags) & XA_FLAGS_TRACK_FREE))
			return false;
	return true;
}

/* Returns the object with this id, held, or NULL. A held object blocks its
 * owner's destroy, so hold one at a time, and briefly.
 */
static inline struct rdma_restrack_entry *
rocetel_restrack_get(struct ib_device *ibdev, enum rdma_restrack_type type,
		     u32 id)
{
	struct rdma_restrack_entry *res;

	res = rdma_restrack_get_byid(ibdev, type, id);
	return IS_ERR(res) ? NULL : res;
}

/* The same for the first object from *@id on, which it then moves past. */
static inline struct rdma_restrack_entry *
rocetel_restrack_next(struct ib_device *ibdev, enum rdma_restrack_type type,
		      unsigned long *id)
{
	struct rocetel_restrack_root *roots = (void *)ibdev->res;
	struct rdma_restrack_entry *res = NULL;

	while (!res && xa_find(&roots[type].xa, id, U32_MAX, XA_PRESENT))
		res = rocetel_restrack_get(ibdev, type, (*id)++);
	return res;
}

#endif
