// SPDX-License-Identifier: GPL-2.0
/* Turns the RDMA core's QPs, and each change to them, into the model's. */
#include <linux/if_vlan.h>
#include <rdma/ib_cache.h>

#include "model/failure.h"
#include "model/status.h"
#include "sources/verbs/verbs.h"

static_assert((int)IB_QPS_ERR == ROCETEL_QP_STATE_ERR);
static_assert((int)IB_QPT_RC == ROCETEL_QP_TYPE_RC);
static_assert((int)IB_QPT_XRC_TGT == ROCETEL_QP_TYPE_XRC_TGT);

/* rdma_cm makes its users' QPs in its own name, but they make their PDs. */
static const char *kernel_consumer(const struct ib_qp *ibqp)
{
	if (ibqp->pd && rdma_is_kernel_res(&ibqp->pd->res) &&
	    ibqp->pd->res.kern_name)
		return ibqp->pd->res.kern_name;
	return ibqp->res.kern_name ?: "kernel";
}

/* Such as mlx5's UMR QP, and those that send for its GSI QP in a LAG. They
 * carry no job's traffic, and must never be bound.
 */
static bool is_internal(const struct ib_qp *ibqp)
{
	return ibqp->qp_type >= IB_QPT_RESERVED1 ||
	       (ibqp->qp_type == IB_QPT_UD && rdma_is_kernel_res(&ibqp->res) &&
		!strcmp(kernel_consumer(ibqp), "ib_core"));
}

/**
 * rocetel_verbs_open() - make a record
 * @verbs: which has no record for the QP
 * @ibqp: kept alive by the caller, though its driver may have destroyed it
 * @newborn: it has only just been made
 *
 * Return: the record; NULL if the QP is the driver's own, or is on a port that
 * is not RoCE; or an error if there is no room or no memory.
 */
struct rocetel_qp *rocetel_verbs_open(struct rocetel_verbs *verbs,
				      struct ib_qp *ibqp, bool newborn)
{
	struct rocetel_qp_origin origin = {
		.source = ROCETEL_QP_VERBS,
		.key = ibqp->res.id,
		.cookie = ibqp,
		.port = ibqp->port ?: verbs->ibdev->phys_port_cnt == 1,
		.lqpn = ibqp->qp_num,
		.type = ibqp->qp_type <= IB_QPT_XRC_TGT ?
			(u8)ibqp->qp_type : ROCETEL_QP_TYPE_DRIVER,
		.newborn = newborn,
		.seems_connected = READ_ONCE(ibqp->av_sgid_attr),
	};

	if (is_internal(ibqp))
		return NULL;
	if (rdma_is_kernel_res(&ibqp->res) || !ibqp->res.task)
		origin.consumer = kernel_consumer(ibqp);
	else
		origin.task = ibqp->res.task;
	return rocetel_qp_open(&verbs->device, &origin);
}

/* By index: a modify in another thread may free the entry that the QP has. */
void rocetel_verbs_take_gid(struct rocetel_qp_info *info,
			    struct ib_device *ibdev, u32 port)
{
	const struct ib_gid_attr *gid;
	struct net_device *dev;

	gid = rdma_get_gid_attr(ibdev, port, info->gid_index);
	if (IS_ERR(gid))
		return;

	info->has |= QP_HAS_GID;
	memcpy(&info->src, gid->gid.raw, sizeof(info->src));
	info->gid_type = gid->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ?
		ROCETEL_GID_TYPE_ROCE_V2 : ROCETEL_GID_TYPE_ROCE_V1;

	rcu_read_lock();
	dev = rdma_read_gid_attr_ndev_rcu(gid);
	if (!IS_ERR(dev) && is_vlan_dev(dev)) {
		info->has |= QP_HAS_VLAN;
		info->vlan = vlan_dev_vlan_id(dev);
		info->vlan_prio = vlan_dev_get_egress_qos_mask(dev, 0) >>
				  VLAN_PRIO_SHIFT;
	}
	rcu_read_unlock();
	rdma_put_gid_attr(gid);
}

/* Does not sleep, and must not hold rocetel_qp_lock. */
void rocetel_verbs_change(struct rocetel_qp_change *change, struct ib_qp *ibqp,
			  const struct ib_qp_attr *attr, int mask)
{
	const struct ib_global_route *route = &attr->ah_attr.grh;
	struct rocetel_qp_info *info = &change->info;

	*change = (struct rocetel_qp_change){ .port = READ_ONCE(ibqp->port) };
	if (mask & IB_QP_STATE && attr->qp_state <= IB_QPS_ERR) {
		info->has |= QP_HAS_STATE;
		info->state = attr->qp_state;
	}
	if (mask & IB_QP_DEST_QPN) {
		info->has |= QP_HAS_RQPN;
		info->rqpn = attr->dest_qp_num & IB_QPN_MASK;
	}
	if (mask & IB_QP_PATH_MTU)
		info->mtu = max(ib_mtu_enum_to_int(attr->path_mtu), 0);
	if (mask & IB_QP_TIMEOUT) {
		info->has |= QP_HAS_TIMEOUT;
		info->timeout = attr->timeout & 31;
	}
	if (!(mask & IB_QP_AV) ||
	    ipv6_addr_any((struct in6_addr *)route->dgid.raw))
		return;

	info->has |= QP_HAS_PATH | QP_HAS_SL | QP_HAS_LABEL;
	memcpy(&info->dst, route->dgid.raw, sizeof(info->dst));
	info->gid_index = route->sgid_index;
	info->tclass = route->traffic_class;
	info->flow_label = route->flow_label & IB_GRH_FLOWLABEL_MASK;
	info->sl = attr->ah_attr.sl;
	rocetel_verbs_take_gid(info, ibqp->device, change->port);
}

static void open_newborn(struct rocetel_verbs *verbs, struct ib_qp *ibqp,
			 u64 last_id)
{
	struct rocetel_qp *qp = rocetel_verbs_qp(verbs, ibqp->res.id);

	/* Either a walk got here first, or the number's last user is going. */
	if (qp && qp->cookie == ibqp && qp->by_id.id > last_id &&
	    !(qp->info.has & QP_HAS_BIRTH))
		rocetel_qp_close(qp, 0);
	else if (qp)
		rocetel_qp_close(qp, ROCETEL_ENDING_DESTROYED);

	qp = rocetel_verbs_open(verbs, ibqp, true);
	if (!IS_ERR(qp))
		return;
	verbs->device.nr_missing++;
	if (PTR_ERR(qp) == -ENOSPC)
		rocetel_lose(QPS_DROPPED, 1);
	rocetel_inventory_retry(verbs);
}

static void created(struct ib_qp *ibqp, u64 last_id)
{
	struct rocetel_verbs *verbs;
	unsigned long flags;

	spin_lock_irqsave(&rocetel_qp_lock, flags);
	verbs = rocetel_verbs_find(ibqp->device);
	if (verbs)
		open_newborn(verbs, ibqp, last_id);
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
}

/* Adds a QP that the first walk has not reached, lest this change be lost. */
static struct rocetel_qp *record_of(struct ib_qp *ibqp)
{
	struct rocetel_verbs *verbs = rocetel_verbs_find(ibqp->device);
	struct rocetel_qp *qp;

	if (!verbs)
		return NULL;
	qp = rocetel_verbs_qp(verbs, ibqp->res.id);
	if (qp && qp->cookie == ibqp)
		return qp;
	if (qp)
		rocetel_qp_close(qp, ROCETEL_ENDING_VANISHED);
	qp = rocetel_verbs_open(verbs, ibqp, false);
	return IS_ERR(qp) ? NULL : qp;
}

static void rebound(void)
{
	atomic_inc(&rocetel_set_changes);
}

static void modified(struct ib_qp *ibqp, const struct ib_qp_attr *attr,
		     int mask, int err)
{
	struct rocetel_qp_change change;
	struct rocetel_qp *qp;
	unsigned long flags;

	if (err && !(mask & IB_QP_STATE && attr->qp_state >= IB_QPS_INIT &&
		     attr->qp_state <= IB_QPS_RTS))
		return;
	rocetel_verbs_change(&change, ibqp, attr, mask);
	spin_lock_irqsave(&rocetel_qp_lock, flags);
	qp = record_of(ibqp);
	if (qp && err) {
		rocetel_qp_refuse(qp, &change, -err);
	} else if (qp) {
		/* The core binds in auto mode on the way to INIT. */
		if (READ_ONCE(ibqp->counter) && !qp->set_serial)
			rebound();
		rocetel_qp_change(qp, &change);
	}
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
}

static void failed(struct ib_qp *ibqp, enum ib_event_type event)
{
	enum rocetel_failure failure = 0;
	struct rocetel_verbs *verbs;
	struct rocetel_qp *qp;
	unsigned long flags;

	if (event == IB_EVENT_QP_REQ_ERR || event == IB_EVENT_QP_ACCESS_ERR)
		failure = ROCETEL_FAILURE_REFUSED_REQUEST;
	else if (event == IB_EVENT_QP_FATAL)
		failure = ROCETEL_FAILURE_LOCAL_ERROR;
	else if (event != ROCETEL_SILENT_FAILURE)
		return;

	spin_lock_irqsave(&rocetel_qp_lock, flags);
	verbs = rocetel_verbs_find(ibqp->device);
	qp = verbs ? rocetel_verbs_qp(verbs, ibqp->res.id) : NULL;
	if (qp && qp->cookie == ibqp)
		rocetel_qp_failed(qp, failure);
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
}

static void destroyed(const struct ib_device *ibdev, const struct ib_qp *ibqp,
		      u32 id, u64 last_id)
{
	struct rocetel_verbs *verbs;
	struct rocetel_qp *qp;
	unsigned long flags;

	spin_lock_irqsave(&rocetel_qp_lock, flags);
	verbs = rocetel_verbs_find(ibdev);
	qp = verbs ? rocetel_verbs_qp(verbs, id) : NULL;
	/* A QP born since the call began may have its number and its memory. */
	if (qp && qp->cookie == ibqp &&
	    !(qp->info.has & QP_HAS_BIRTH && qp->by_id.id > last_id))
		rocetel_qp_close(qp, ROCETEL_ENDING_DESTROYED);
	spin_unlock_irqrestore(&rocetel_qp_lock, flags);
}

static const struct rocetel_probe_ops probe_ops = {
	.stamp = rocetel_qp_last_id,
	.created = created,
	.modified = modified,
	.failed = failed,
	.destroyed = destroyed,
	.rebound = rebound,
};

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(tick_work, tick);

static void tick(struct work_struct *work)
{
	unsigned long missed;
	bool probing = rocetel_probes_work(&missed);
	bool gap = missed || probing != rocetel_probing;

	rocetel_lose(PROBES_MISSED, missed);
	WRITE_ONCE(rocetel_probing, probing);
	if (gap)
		rebound();
	rocetel_inventory_tick(gap);

	queue_delayed_work(rocetel_wq, &tick_work, probing ? HZ :
			   min_t(unsigned long, HZ,
				 msecs_to_jiffies(rocetel_param(INTERVAL_MS))));
}

/* Cannot fail: walks serve where probes do not. */
void rocetel_follow_init(void)
{
	int err = 0;

	if (rocetel_param(PROBES))
		err = rocetel_probes_register(&probe_ops);
	if (err)
		pr_info("no kprobes (%pe), so QPs are found by walks alone\n",
			ERR_PTR(err));
	tick(NULL);
}

void rocetel_follow_exit(void)
{
	cancel_delayed_work_sync(&tick_work);
	rocetel_probes_unregister();
}
