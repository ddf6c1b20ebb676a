// SPDX-License-Identifier: GPL-2.0
/* Makes a device's records agree with the core's resource tracker. */
#include "compat/restrack.h"
#include "model/status.h"
#include "sources/verbs/verbs.h"

/* A net under the probes, for what they miss without knowing. */
#define ROUTINE_WALK_NS		(300 * NSEC_PER_SEC)

struct walk {
	u32 number;
	bool doubts;
};

/* Without probes, a QP may have gone and left its number and its memory to
 * another. A different process gives that away.
 */
static bool is_same_qp(const struct rocetel_qp *qp, const struct ib_qp *ibqp)
{
	struct pid *pid = rocetel_process_pid(qp->info.process);
	struct task_struct *task = ibqp->res.task;

	return qp->cookie == ibqp &&
	       (!task || !pid || !task_tgid(task) || task_tgid(task) == pid);
}

/* Returns 0, or why the QP has no record. */
static int walk_qp(struct rocetel_verbs *verbs, struct ib_qp *ibqp)
{
	struct rocetel_qp *qp = rocetel_verbs_qp(verbs, ibqp->res.id);

	if (qp && !is_same_qp(qp, ibqp)) {
		rocetel_qp_close(qp, ROCETEL_ENDING_VANISHED);
		qp = NULL;
	}
	if (!qp)
		return PTR_ERR_OR_ZERO(rocetel_verbs_open(verbs, ibqp, false));

	qp->walk = verbs->device.walk;
	qp->seems_connected = READ_ONCE(ibqp->av_sgid_attr);
	/* No probe may have seen it change. */
	if (verbs->inventory.requery &&
	    (!(qp->info.has & QP_HAS_PATH) ||
	     qp->info.state < ROCETEL_QP_STATE_RTS ||
	     verbs->vendor->flags & RDMA_QUERY_IN_MEMORY))
		qp->needs_query = true;
	rocetel_qp_refresh(qp);
	return 0;
}

/* Drops the reference to @res. A process that is new to us is read first, since
 * that cannot be done under the lock.
 */
static int walk_entry(struct rocetel_verbs *verbs,
		      struct rdma_restrack_entry *res)
{
	struct ib_qp *ibqp = container_of(res, struct ib_qp, res);
	struct rocetel_process *process = NULL;
	struct rocetel_qp *qp;
	int err;

	spin_lock_irq(&rocetel_qp_lock);
	qp = rocetel_verbs_qp(verbs, res->id);
	if (res->task && !rdma_is_kernel_res(res) &&
	    !(qp && is_same_qp(qp, ibqp)) &&
	    rocetel_used(QPS) < rocetel_param(MAX_QPS)) {
		spin_unlock_irq(&rocetel_qp_lock);
		process = rocetel_process_visit(res->task);
		spin_lock_irq(&rocetel_qp_lock);
	}
	err = walk_qp(verbs, ibqp);
	spin_unlock_irq(&rocetel_qp_lock);
	rdma_restrack_put(res);
	rocetel_process_put(process);
	return err;
}

static bool close_if_unseen(struct rocetel_qp *qp, void *arg)
{
	struct pid *pid = rocetel_process_pid(qp->info.process);
	struct walk *walk = arg;

	if (qp->info.devx) {
		/* No list has these, so only its owner's end shows one gone. */
		if (pid && !pid_has_task(pid, PIDTYPE_TGID))
			rocetel_qp_close(qp, ROCETEL_ENDING_VANISHED);
		return false;
	}
	if (qp->walk == walk->number)
		return false;
	/* It may be in the midst of a destroy that a probe is about to see. */
	if (READ_ONCE(rocetel_probing) && qp->walk == walk->number - 1)
		walk->doubts = true;
	else
		rocetel_qp_close(qp, ROCETEL_ENDING_VANISHED);
	return false;
}

void rocetel_walk_qps(struct rocetel_verbs *verbs)
{
	struct rocetel_inventory *inventory = &verbs->inventory;
	struct rocetel_device *device = &verbs->device;
	u32 refused = 0, missing = 0, missing_before;
	u64 start = ktime_get_ns(), cursor = 0, took;
	struct rdma_restrack_entry *res;
	struct walk walk = {};
	unsigned long id = 0;
	int err;

	WRITE_ONCE(inventory->next_walk_at, start + ROUTINE_WALK_NS);
	if (!rocetel_restrack_is_known(verbs->ibdev)) {
		pr_warn_once("unknown RDMA core: older QPs cannot be listed\n");
		return;
	}

	spin_lock_irq(&rocetel_qp_lock);
	walk.number = ++device->walk;
	missing_before = device->nr_missing;
	spin_unlock_irq(&rocetel_qp_lock);
	inventory->requery = xchg(&inventory->missed, false) ||
			     !READ_ONCE(rocetel_probing);

	while (!READ_ONCE(device->leaving) &&
	       (res = rocetel_restrack_next(verbs->ibdev, RDMA_RESTRACK_QP,
					    &id))) {
		err = walk_entry(verbs, res);
		missing += !!err;
		refused += err == -ENOSPC;
		cond_resched();
	}
	if (READ_ONCE(device->leaving))
		return;
	rocetel_qps_visit(device, &cursor, close_if_unseen, &walk);

	spin_lock_irq(&rocetel_qp_lock);
	if (refused > device->nr_missing)
		rocetel_lose(QPS_DROPPED, refused - device->nr_missing);
	device->nr_missing = max(missing, device->nr_missing - missing_before);
	spin_unlock_irq(&rocetel_qp_lock);

	/* One slow walk must not put the next off for minutes. */
	took = ktime_get_ns() - start;
	WRITE_ONCE(inventory->walk_ns, min(took, inventory->last_walk_ns));
	inventory->last_walk_ns = took;
	rocetel_use(POLL_US, took / NSEC_PER_USEC);
	/* A call that was under way when the probes went in is not seen, so the
	 * first walk is soon checked by a second.
	 */
	if (missing || walk.doubts || walk.number == 1 ||
	    !READ_ONCE(rocetel_probing))
		rocetel_inventory_retry(verbs);
}
