// SPDX-License-Identifier: GPL-2.0
/* A device answers one inquiry at a time, and query_rate of them in a second,
 * however many people ask. Work makes the call, so that firmware which hangs
 * holds up neither the asker nor generic netlink.
 */
#include "model/progress.h"
#include "model/status.h"

#define PATIENCE	HZ
/* An asker who was held up may catch up by this much. */
#define SLACK_NS	(10 * NSEC_PER_MSEC)

struct rocetel_inquiry {
	/* The asker's, and the work's. */
	refcount_t refs;
	struct completion done;
	struct rocetel_qp_handle handle;
	struct rocetel_progress progress;
	int err;
};

static void inquiry_put(struct rocetel_inquiry *inquiry)
{
	if (refcount_dec_and_test(&inquiry->refs))
		kfree(inquiry);
}

/* For a probe that sees more of the driver's answer than its caller gets. */
struct rocetel_progress *rocetel_progress_wanted(struct rocetel_device *device)
{
	lockdep_assert_held(&rocetel_qp_lock);
	return current_work() == &device->inquire ? &device->inquiry->progress :
						    NULL;
}

static void ask_tap(const struct rocetel_qp *qp,
		    struct rocetel_progress *progress)
{
	if (!qp || !rocetel_qp_is_tapped(qp, rocetel_link_port(qp->link)))
		return;
	progress->outstanding = rocetel_tap->outstanding(qp->stream,
							 &progress->acked_psn);
	/* It has sent nothing since it was made. */
	if (progress->outstanding < 0 && qp->info.has & QP_HAS_BIRTH)
		progress->outstanding = 0;
}

void rocetel_progress_work(struct work_struct *work)
{
	struct rocetel_device *device = container_of(work, typeof(*device),
						     inquire);
	struct rocetel_inquiry *inquiry = device->inquiry;
	struct rocetel_progress *progress = &inquiry->progress;

	inquiry->err = device->ops->query(device, &inquiry->handle, progress);

	spin_lock_irq(&rocetel_qp_lock);
	ask_tap(rocetel_qp_from_handle(device, &inquiry->handle), progress);
	device->inquiry = NULL;
	spin_unlock_irq(&rocetel_qp_lock);
	complete(&inquiry->done);
	inquiry_put(inquiry);
}

static int start(struct rocetel_inquiry *inquiry, u64 id)
{
	struct rocetel_entry *entry = rocetel_index_from(&rocetel_qps, id);
	struct rocetel_device *device;
	u64 now = ktime_get_ns();
	struct rocetel_qp *qp;

	if (!entry || entry->id != id)
		return -ENOENT;
	qp = container_of(entry, typeof(*qp), by_id);
	device = qp->link->device;
	if (device->leaving)
		return -ENOENT;
	if (!rocetel_qp_may_query(qp) || !rocetel_qp_connects(&qp->info))
		return -EOPNOTSUPP;
	if (device->inquiry || now < device->next_inquiry_at)
		return -EBUSY;

	device->next_inquiry_at = max(device->next_inquiry_at, now - SLACK_NS) +
				  NSEC_PER_SEC / rocetel_param(QUERY_RATE);
	rocetel_qp_handle(qp, &inquiry->handle);
	refcount_inc(&inquiry->refs);
	device->inquiry = inquiry;
	queue_work(rocetel_wq, &device->inquire);
	return 0;
}

/* Sleeps, for a second at most. */
int rocetel_progress_read(u64 id, struct rocetel_progress *progress)
{
	struct rocetel_inquiry *inquiry = kmalloc(sizeof(*inquiry), GFP_KERNEL);
	int err;

	if (!inquiry)
		return -ENOMEM;
	refcount_set(&inquiry->refs, 1);
	init_completion(&inquiry->done);
	inquiry->progress = (struct rocetel_progress){
		.state = -1, .acked_psn = -1, .outstanding = -1, .retries = -1,
	};
	spin_lock_irq(&rocetel_qp_lock);
	err = start(inquiry, id);
	spin_unlock_irq(&rocetel_qp_lock);

	if (!err && wait_for_completion_killable_timeout(&inquiry->done,
							 PATIENCE) <= 0)
		err = -ETIMEDOUT;
	err = err ?: inquiry->err;
	if (!err)
		*progress = inquiry->progress;
	inquiry_put(inquiry);
	return err;
}
