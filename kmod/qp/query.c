// SPDX-License-Identifier: GPL-2.0
/* Asks a driver what no probe has seen: an old QP's path, or a failure. */
#include "compat.h"
#include "qp/closed.h"
#include "qp/inventory.h"
#include "qp/tracker.h"
#include "status.h"

#define QUERY_MASK		(IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN | \
				 IB_QP_PATH_MTU | IB_QP_TIMEOUT)

bool rocetel_may_query(struct rocetel_device *device)
{
	unsigned int tolerable = RDMA_SOFT;
	struct rocetel_poll_stats stats;
	struct rocetel_link *link;

	if (rocetel_param(QUERY_QPS) == ROCETEL_QUERY_NEVER ||
	    !device->ibdev->ops.query_qp)
		return false;
	if (rocetel_param(QUERY_QPS) == ROCETEL_QUERY_IF_MILD)
		tolerable |= RDMA_QUERY_RACE_IS_MILD;
	if (!ROCETEL_QUERY_IS_SAFE && !(device->vendor->flags & tolerable))
		return false;

	rocetel_for_each_link(link, device) {
		rocetel_poller_stats(&link->poller, &stats);
		if (stats.state == ROCETEL_POLL_STATE_QUARANTINED ||
		    stats.state == ROCETEL_POLL_STATE_HUNG ||
		    stats.state == ROCETEL_POLL_STATE_WAITING ||
		    rocetel_link_excluded(link))
			return false;
	}
	return true;
}

static bool pick_for_query(struct rocetel_qp *qp, void *handle)
{
	struct rocetel_device *device = qp->link->device;

	/* Losing the race on others can mean freed memory, as on mlx5's GSI. */
	if (!ROCETEL_QUERY_IS_SAFE && !(device->vendor->flags & RDMA_SOFT) &&
	    qp->info.type != ROCETEL_QP_TYPE_RC &&
	    qp->info.type != ROCETEL_QP_TYPE_UC)
		return false;
	if (!qp->needs_query && !(device->inventory.sweeping && qp->slot >= 0))
		return false;
	rocetel_qp_handle(qp, handle);
	return true;
}

static void query_qp(struct rocetel_device *device, struct ib_qp *ibqp,
		     const struct rocetel_qp_handle *handle)
{
	struct rocetel_qp_change change = { .queried = true };
	struct ib_qp_init_attr init_attr = {};
	struct ib_qp_attr attr = {};
	struct rocetel_qp *qp;
	int err;

	err = ib_query_qp(ibqp, &attr, QUERY_MASK, &init_attr);
	change.attr = &attr;
	change.mask = QUERY_MASK;
	if (err)
		rocetel_lose(QUERY_ERRORS, 1);
	else
		rocetel_qp_change_prepare(&change, ibqp);

	spin_lock_irq(&rocetel_qp_lock);
	qp = rocetel_qp_from_handle(device, handle);
	if (qp && qp->changes != handle->changes) {
		rocetel_inventory_retry(device);
	} else if (qp) {
		/* What was requested is more exact than what comes back. */
		if (!qp->needs_query)
			change.mask = IB_QP_STATE;
		if (!qp->needs_query ||
		    (attr.qp_state == IB_QPS_ERR && qp->info.has & QP_HAS_PATH))
			change.has = 0;
		if (!attr.dest_qp_num)
			change.mask &= ~IB_QP_DEST_QPN;
		qp->needs_query = false;
		if (!err)
			rocetel_qp_change(qp, &change);
	}
	spin_unlock_irq(&rocetel_qp_lock);
}

/* Returns how long to wait before the next batch, or 0 after the last. */
unsigned long rocetel_query_batch(struct rocetel_device *device)
{
	bool free = device->vendor->flags & RDMA_QUERY_IN_MEMORY;
	unsigned int rate = rocetel_param(QUERY_RATE), done = 0;
	unsigned int batch = max(rate * ROCETEL_QUERY_BATCH_MS / 1000, 1U);
	struct rocetel_qp_handle handle;
	struct rdma_restrack_entry *res;
	u64 start, took;

	while (rocetel_qps_visit(device, &device->inventory.query_cursor,
				 pick_for_query, &handle)) {
		start = ktime_get_ns();
		res = rocetel_tracker_get(device->ibdev, RDMA_RESTRACK_QP,
					  handle.key);
		if (!res)
			continue;
		if (container_of(res, struct ib_qp, res) == handle.cookie)
			query_qp(device, container_of(res, struct ib_qp, res),
				 &handle);
		rdma_restrack_put(res);

		took = ktime_get_ns() - start;
		rocetel_use(POLL_US, DIV_ROUND_CLOSEST(took, NSEC_PER_USEC));
		if ((!free && rocetel_poller_blame(&device->links->poller,
						   took)) ||
		    READ_ONCE(device->leaving))
			break;
		if (!free && ++done == batch)
			return msecs_to_jiffies(batch * 1000 / rate) + 1;
	}
	return 0;
}

/* It may have failed first, and a query cannot tell. */
static bool just_disconnected(struct rocetel_qp *qp, void *arg)
{
	u64 since = qp->link->unexplained_since;

	return since && qp->disconnected_at >= since;
}

void rocetel_end_sweep(struct rocetel_device *device, bool asked_all)
{
	struct rocetel_link *link;
	bool none_open, doubt;
	u64 cursor = 0;

	doubt = rocetel_qps_visit(device, &cursor, just_disconnected, NULL);
	spin_lock_irq(&rocetel_qp_lock);
	rocetel_for_each_link(link, device) {
		if (!link->unexplained_since)
			continue;
		none_open = !memchr_inv(link->connected, 0,
					sizeof(link->connected));
		if (link->unexplained > 0)
			rocetel_closed_blame(link, !doubt &&
					     (asked_all || none_open));
		link->unexplained = 0;
		link->unexplained_since = 0;
	}
	spin_unlock_irq(&rocetel_qp_lock);
}
