// SPDX-License-Identifier: GPL-2.0
/* With DEVX a program writes mlx5's firmware commands itself, and the RDMA core
 * never hears of its QPs. This turns those commands into the model's QPs.
 */
#include "compat/internals.h"
#include "model/failure.h"
#include "model/progress.h"
#include "model/status.h"
#include "sources/devx/decode.h"
#include "sources/sources.h"

/* Under RCU. */
static struct rocetel_device *device_of(const struct device *function)
{
	struct rocetel_link *link;

	list_for_each_entry_rcu(link, &rocetel_links, node)
		if (link->device->function == function &&
		    !READ_ONCE(link->device->leaving))
			return link->device;
	return NULL;
}

/* Must not hold rocetel_qp_lock. */
static void describe(struct rocetel_qp_change *change,
		     struct rocetel_device *device,
		     const struct rocetel_devx_command *command)
{
	struct rocetel_qp_info *info = &change->info;

	*change = (struct rocetel_qp_change){ .info.state = command->state };
	if (command->has & DEVX_HAS_STATE)
		info->has |= QP_HAS_STATE;
	/* A device with one port may be that of a bond, or of a second port. */
	if (command->has & DEVX_HAS_PORT && device->nr_links > 1)
		change->port = command->port;
	if (command->has & DEVX_HAS_PEER) {
		info->has |= QP_HAS_RQPN;
		info->rqpn = command->rqpn;
		info->mtu = command->mtu;
	}
	if (command->has & DEVX_HAS_TIMEOUT) {
		info->has |= QP_HAS_TIMEOUT;
		info->timeout = command->timeout;
	}
	memcpy(&info->dst, command->dst, sizeof(info->dst));
	if (!(command->has & DEVX_HAS_PATH) || ipv6_addr_any(&info->dst))
		return;

	info->has |= QP_HAS_PATH | QP_HAS_SL | QP_HAS_LABEL;
	info->gid_index = command->gid_index;
	info->tclass = command->dscp << 2;
	info->flow_label = command->flow_label;
	info->sl = command->eth_prio;
	info->sport = command->sport;
	device->ops->take_gid(rocetel_device_link(device, command->port) ?:
			      device->links, info);
	if (info->gid_type != ROCETEL_GID_TYPE_ROCE_V1)
		info->has |= QP_HAS_SPORT;
}

static struct rocetel_qp *open_qp(struct rocetel_device *device,
				  const struct rocetel_devx_command *command)
{
	const struct rocetel_qp_origin origin = {
		.source = ROCETEL_QP_DEVX,
		.key = command->qpn,
		.port = device->nr_links == 1 ? device->links->num : 0,
		.lqpn = command->qpn,
		.type = command->type,
		.newborn = true,
		.task = current,
	};
	struct rocetel_qp *qp = rocetel_qp_open(device, &origin);

	if (IS_ERR(qp))
		rocetel_lose(QPS_DROPPED, 1);
	return IS_ERR(qp) ? NULL : qp;
}

static void take_progress(struct rocetel_progress *progress,
			  const struct rocetel_devx_command *command)
{
	if (!progress || !(command->has & DEVX_HAS_STATE))
		return;
	progress->state = command->state;
	progress->sq_psn = command->sq_psn;
	progress->rq_psn = command->rq_psn;
	progress->acked_psn = command->acked_psn;
	progress->outstanding = command->outstanding;
	progress->retries = command->retries;
}

static void follow(struct rocetel_device *device, enum rocetel_devx_kind kind,
		   const struct rocetel_devx_command *command,
		   const struct rocetel_qp_change *change, u64 last_id)
{
	struct rocetel_qp *qp, *verbs_qp;

	qp = rocetel_qp_find(device, ROCETEL_QP_DEVX, command->qpn);
	verbs_qp = rocetel_qp_find(device, ROCETEL_QP_VERBS, command->qpn);
	switch (kind) {
	case ROCETEL_DEVX_CREATE:
	case ROCETEL_DEVX_OTHER_CREATE:
		/* The number's last user may not yet have been seen to go. */
		if (qp)
			rocetel_qp_close(qp, ROCETEL_ENDING_DESTROYED);
		qp = kind == ROCETEL_DEVX_CREATE ? open_qp(device, command) :
						   NULL;
		break;
	case ROCETEL_DEVX_MODIFY:
		/* DEVX can also connect a QP that verbs has made. A reset may
		 * be only the driver's first step in destroying it.
		 */
		if (!qp && verbs_qp && command->uid &&
		    command->state != ROCETEL_QP_STATE_RESET)
			rocetel_qp_change(verbs_qp, change);
		break;
	case ROCETEL_DEVX_QUERY:
		take_progress(rocetel_progress_wanted(device), command);
		if (qp && command->state == ROCETEL_QP_STATE_ERR)
			rocetel_qp_failed(qp, 0);
		return;
	case ROCETEL_DEVX_PRIVATE_SET:
	case ROCETEL_DEVX_DRIVER_SET:
		__assign_bit(command->counter_set, device->private_sets,
			     kind == ROCETEL_DEVX_PRIVATE_SET);
		return;
	default:
		/* A QP born since the call began may have its number. */
		if (qp && qp->by_id.id <= last_id)
			rocetel_qp_close(qp, ROCETEL_ENDING_DESTROYED);
		else if (!qp && !verbs_qp && command->uid && device->ready &&
			 !device->nr_missing)
			rocetel_lose(DEVX_QPS_UNSEEN, 1);
		return;
	}
	if (qp && command->has & DEVX_HAS_SET)
		qp->info.uncounted = !command->counter_set ||
			test_bit(command->counter_set, device->private_sets);
	if (qp)
		rocetel_qp_change(qp, change);
}

static void accepted(const struct rocetel_mlx5_call *call)
{
	struct rocetel_devx_command command;
	struct rocetel_qp_change change;
	struct rocetel_device *device;
	enum rocetel_devx_kind kind;
	unsigned long flags;

	kind = rocetel_devx_decode(call->in, call->in_len, call->out,
				   call->out_len, &command);
	rcu_read_lock();
	device = kind ? device_of(rocetel_mlx5_function(call->mdev)) : NULL;
	if (device) {
		describe(&change, device, &command);
		spin_lock_irqsave(&rocetel_qp_lock, flags);
		device->mdev = call->mdev;
		if (!device->leaving)
			follow(device, kind, &command, &change, call->stamp);
		spin_unlock_irqrestore(&rocetel_qp_lock, flags);
	}
	rcu_read_unlock();
}

static int devx_init(void)
{
	if (rocetel_param(PROBES))
		rocetel_mlx5_probes_start(rocetel_qp_last_id, accepted);
	return 0;
}

const struct rocetel_source_ops rocetel_devx_source = {
	.init = devx_init,
	.exit = rocetel_mlx5_probes_stop,
};
