// SPDX-License-Identifier: GPL-2.0
/* Asks a driver what no probe has seen: an old QP's path, a failure, or
 * how far a QP has got.
 */
#include "compat/compat.h"
#include "compat/restrack.h"
#include "model/progress.h"
#include "model/status.h"
#include "sources/verbs/verbs.h"

#define QUERY_MASK		(IB_QP_STATE | IB_QP_AV | IB_QP_DEST_QPN | \
				 IB_QP_PATH_MTU | IB_QP_TIMEOUT | \
				 IB_QP_SQ_PSN | IB_QP_RQ_PSN)
#define PSN_MASK		GENMASK(23, 0)

/* Whether a query that races with the QP's destruction can be borne. One that
 * a person has @asked for runs the same risk as "rdma resource show qp".
 */
static bool race_is_bearable(const struct rocetel_rdma_vendor *vendor,
			     bool asked)
{
	return ROCETEL_QUERY_IS_SAFE || vendor->habits.soft ||
	       (vendor->flags & RDMA_QUERY_RACE_IS_MILD &&
		(asked || rocetel_param(QUERY_QPS) == ROCETEL_QUERY_IF_MILD));
}

bool rocetel_may_query(struct rocetel_verbs *verbs, bool asked)
{
	struct rocetel_poll_stats stats;
	struct rocetel_link *link;

	if (rocetel_param(QUERY_QPS) == ROCETEL_QUERY_NEVER ||
	    !verbs->ibdev->ops.query_qp ||
	    !race_is_bearable(verbs->vendor, asked))
		return false;

	rocetel_for_each_link(link, &verbs->device) {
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
	struct rocetel_inventory *inventory;

	inventory = &to_verbs(qp->link->device)->inventory;
	if (qp->info.uncounted ||
	    (!qp->needs_query && !(inventory->checking && qp->slot >= 0)))
		return false;
	if (!rocetel_qp_may_query(qp)) {
		inventory->partial |= qp->slot >= 0;
		return false;
	}
	rocetel_qp_handle(qp, handle);
	return true;
}

/* What was requested is more exact than what comes back. */
static void keep_news(struct rocetel_qp_info *answer,
		      const struct rocetel_qp *qp, unsigned int flags)
{
	if (flags & RDMA_QUERY_LACKS_SL)
		answer->has &= ~QP_HAS_SL;
	if (flags & RDMA_QUERY_LACKS_LABEL)
		answer->has &= ~QP_HAS_LABEL;
	if (flags & RDMA_QUERY_LACKS_CLASS && !answer->tclass)
		answer->has |= QP_LACKS_CLASS;
	if (!answer->rqpn)
		answer->has &= ~QP_HAS_RQPN;
	if (answer->state == ROCETEL_QP_STATE_ERR && qp->info.has & QP_HAS_PATH)
		answer->has &= ~QP_PATH_PARTS;
	if (!qp->needs_query) {
		answer->has &= QP_HAS_STATE;
		answer->mtu = 0;
	}
}

static int query_qp(struct rocetel_verbs *verbs, struct ib_qp *ibqp,
		    const struct rocetel_qp_handle *handle,
		    struct rocetel_progress *progress)
{
	struct ib_qp_init_attr init_attr = {};
	struct rocetel_qp_change change;
	struct ib_qp_attr attr = {};
	struct rocetel_qp *qp;
	int err;

	err = ib_query_qp(ibqp, &attr, QUERY_MASK, &init_attr);
	progress->state = attr.qp_state;
	progress->sq_psn = attr.sq_psn & PSN_MASK;
	progress->rq_psn = attr.rq_psn & PSN_MASK;
	rocetel_verbs_change(&change, ibqp, &attr, err ? 0 : QUERY_MASK);
	change.queried = true;

	spin_lock_irq(&rocetel_qp_lock);
	qp = rocetel_qp_from_handle(&verbs->device, handle);
	if (qp && (qp->changes != handle->changes ||
		   rocetel_may_be_in_modify(ibqp))) {
		WRITE_ONCE(verbs->inventory.partial, true);
		rocetel_inventory_retry(verbs);
	} else if (qp) {
		keep_news(&change.info, qp, verbs->vendor->flags);
		qp->needs_query = false;
		if (!err)
			rocetel_qp_change(qp, &change);
	}
	spin_unlock_irq(&rocetel_qp_lock);
	return err;
}

static int call_driver(struct rocetel_verbs *verbs,
		       const struct rocetel_qp_handle *handle,
		       struct rocetel_progress *progress)
{
	struct rdma_restrack_entry *res;
	int err = -ENOENT;

	if (handle->source == ROCETEL_QP_DEVX)
		return rocetel_mlx5_ask_qp(verbs->device.mdev, handle->key);

	res = rocetel_restrack_get(verbs->ibdev, RDMA_RESTRACK_QP, handle->key);
	if (!res)
		return err;
	if (container_of(res, struct ib_qp, res) == handle->cookie)
		err = query_qp(verbs, container_of(res, struct ib_qp, res),
			       handle, progress);
	rdma_restrack_put(res);
	return err;
}

/* Gives -ETIMEDOUT if the device was so slow that it is now left alone. */
static int query(struct rocetel_verbs *verbs,
		 const struct rocetel_qp_handle *handle,
		 struct rocetel_progress *progress)
{
	u64 start = ktime_get_ns(), took;
	int err;

	err = call_driver(verbs, handle, progress);
	took = ktime_get_ns() - start;
	progress->read_at = start + took / 2;
	progress->took_ns = took;
	rocetel_use(POLL_US, DIV_ROUND_CLOSEST(took, NSEC_PER_USEC));
	if (err && err != -ENOENT && err != -ENOPKG)
		rocetel_lose(QUERY_ERRORS, 1);
	if (!(verbs->vendor->flags & RDMA_QUERY_IN_MEMORY) &&
	    rocetel_poller_blame(&verbs->device.links->poller, took))
		return -ETIMEDOUT;
	return err;
}

int rocetel_query_progress(struct rocetel_device *device,
			   const struct rocetel_qp_handle *handle,
			   struct rocetel_progress *progress)
{
	struct rocetel_verbs *verbs = to_verbs(device);

	if (!rocetel_may_query(verbs, true))
		return -EOPNOTSUPP;
	return query(verbs, handle, progress) ?:
	       (progress->state < 0 ? -ENODATA : 0);
}

/* Returns how long to wait before the next batch, or 0 after the last. */
unsigned long rocetel_query_batch(struct rocetel_verbs *verbs)
{
	bool free = verbs->vendor->flags & RDMA_QUERY_IN_MEMORY;
	unsigned int rate = rocetel_param(QUERY_RATE), done = 0;
	unsigned int batch = max(rate * ROCETEL_QUERY_BATCH_MS / 1000, 1U);
	struct rocetel_device *device = &verbs->device;
	struct rocetel_progress progress;
	struct rocetel_qp_handle handle;
	int err;

	while (rocetel_qps_visit(device, &verbs->inventory.query_cursor,
				 pick_for_query, &handle)) {
		err = query(verbs, &handle, &progress);
		verbs->inventory.partial |= err && err != -ENOENT;
		if (err == -ETIMEDOUT || READ_ONCE(device->leaving))
			break;
		if (!free && err != -ENOPKG && ++done == batch)
			return msecs_to_jiffies(batch * 1000 / rate) + 1;
	}
	return 0;
}
