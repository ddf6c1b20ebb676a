// SPDX-License-Identifier: GPL-2.0
/* A kernel consumer of RDMA, as nvme_rdma is. The debugfs file "kqps" takes:
 *
 *   DEVICE make COUNT TYPE STATE RQPN FLOW_LABEL TCLASS SL TIMEOUT GID_INDEX
 *		 PEER OWNER
 *   DEVICE destroy|fail FIRST LAST
 */
#include <linux/debugfs.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

struct consumer {
	struct list_head list;
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct xarray qps;
};

struct order {
	u32 count, type, state, rqpn, flow_label, tclass, sl, timeout, gid;
	union ib_gid peer;
	char owner[32];
};

static LIST_HEAD(consumers);
static DEFINE_MUTEX(consumers_lock);
static struct dentry *control;
static struct ib_client client;

static int connect_qp(struct ib_qp *qp, struct order *order)
{
	struct ib_qp_attr attr = {
		.port_num = 1,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = order->rqpn++,
		.timeout = order->timeout,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = {
			.type = RDMA_AH_ATTR_TYPE_ROCE,
			.port_num = 1,
			.sl = order->sl,
			.roce.dmac = { 2, 0, 0, 0, 0, 7 },
		},
	};
	int masks[IB_QPS_RTS + 1] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	};
	int err = 0;

	if (order->type == IB_QPT_UD) {
		masks[IB_QPS_INIT] |= IB_QP_QKEY;
	} else {
		masks[IB_QPS_INIT] |= IB_QP_ACCESS_FLAGS;
		masks[IB_QPS_RTR] |= IB_QP_AV | IB_QP_PATH_MTU |
				     IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	}
	if (order->type == IB_QPT_RC) {
		masks[IB_QPS_RTR] |= IB_QP_MAX_DEST_RD_ATOMIC |
				     IB_QP_MIN_RNR_TIMER;
		masks[IB_QPS_RTS] |= IB_QP_TIMEOUT | IB_QP_RETRY_CNT |
				     IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC;
	}
	rdma_ah_set_grh(&attr.ah_attr, &order->peer, order->flow_label,
			order->gid, 64, order->tclass);
	while (!err && attr.qp_state < order->state) {
		attr.qp_state++;
		err = ib_modify_qp(qp, &attr,
				   IB_QP_STATE | masks[attr.qp_state]);
	}
	return err;
}

/* The core keeps a pointer to the owner's name, so each QP has a copy. */
static int make_qp(struct consumer *consumer, struct order *order)
{
	char *owner = kstrdup(order->owner, GFP_KERNEL | __GFP_NOFAIL);
	struct ib_qp_init_attr init = {
		.qp_context = owner,
		.send_cq = consumer->cq,
		.recv_cq = consumer->cq,
		.cap = { 1, 1, 1, 1 },
		.qp_type = order->type,
	};
	struct ib_qp *qp = ib_create_qp_kernel(consumer->pd, &init, owner);

	if (IS_ERR(qp)) {
		kfree(owner);
		return PTR_ERR(qp);
	}
	xa_store(&consumer->qps, qp->qp_num, qp, GFP_KERNEL | __GFP_NOFAIL);
	return connect_qp(qp, order);
}

/* A device that tests make no QP on shows no resources of ours. */
static int prepare(struct consumer *consumer)
{
	struct ib_cq_init_attr attr = { .cqe = 1 };
	struct ib_pd *pd;
	struct ib_cq *cq;

	if (consumer->pd)
		return 0;
	pd = ib_alloc_pd(consumer->device, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	cq = ib_create_cq(consumer->device, NULL, NULL, NULL, &attr);
	if (IS_ERR(cq)) {
		ib_dealloc_pd(pd);
		return PTR_ERR(cq);
	}
	consumer->pd = pd;
	consumer->cq = cq;
	return 0;
}

static int make_qps(struct consumer *consumer, const char *line)
{
	struct order order;
	char peer[48];
	int err;

	if (sscanf(line, "make %u %u %u %u %u %u %u %u %u %47s %31s",
		   &order.count, &order.type, &order.state, &order.rqpn,
		   &order.flow_label, &order.tclass, &order.sl, &order.timeout,
		   &order.gid, peer, order.owner) != 11 ||
	    order.state > IB_QPS_RTS ||
	    !in6_pton(peer, -1, order.peer.raw, -1, NULL))
		return -EINVAL;
	err = prepare(consumer);
	while (!err && order.count--)
		err = make_qp(consumer, &order);
	return err;
}

static void destroy_qps(struct consumer *consumer, u32 first, u32 last)
{
	unsigned long qpn;
	struct ib_qp *qp;
	char *owner;

	xa_for_each_range(&consumer->qps, qpn, qp, first, last) {
		owner = qp->qp_context;
		xa_erase(&consumer->qps, qpn);
		ib_destroy_qp(qp);
		kfree(owner);
	}
}

static int obey(struct consumer *consumer, const char *line)
{
	struct ib_qp_attr failed = { .qp_state = IB_QPS_ERR };
	unsigned long qpn;
	struct ib_qp *qp;
	u32 first, last;
	int err = 0;

	if (sscanf(line, "destroy %u %u", &first, &last) == 2)
		destroy_qps(consumer, first, last);
	else if (sscanf(line, "fail %u %u", &first, &last) == 2)
		xa_for_each_range(&consumer->qps, qpn, qp, first, last)
			err = err ?: ib_modify_qp(qp, &failed, IB_QP_STATE);
	else
		err = make_qps(consumer, line);
	return err;
}

static ssize_t control_write(struct file *file, const char __user *user,
			     size_t size, loff_t *at)
{
	char *text = memdup_user_nul(user, size), *line = text, *name;
	struct consumer *consumer;
	int err = -ENODEV;

	if (IS_ERR(text))
		return PTR_ERR(text);
	name = strsep(&line, " ");
	mutex_lock(&consumers_lock);
	list_for_each_entry(consumer, &consumers, list)
		if (line && !strcmp(name, dev_name(&consumer->device->dev)))
			err = obey(consumer, line);
	mutex_unlock(&consumers_lock);
	kfree(text);
	return err ?: size;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.write = control_write,
};

static int add_device(struct ib_device *device)
{
	struct consumer *consumer = kzalloc(sizeof(*consumer), GFP_KERNEL);

	if (!consumer)
		return -ENOMEM;
	consumer->device = device;
	xa_init(&consumer->qps);
	ib_set_client_data(device, &client, consumer);
	mutex_lock(&consumers_lock);
	list_add(&consumer->list, &consumers);
	mutex_unlock(&consumers_lock);
	return 0;
}

static void remove_device(struct ib_device *device, void *data)
{
	struct consumer *consumer = data;

	mutex_lock(&consumers_lock);
	list_del(&consumer->list);
	mutex_unlock(&consumers_lock);
	destroy_qps(consumer, 0, U32_MAX);
	if (consumer->pd) {
		ib_destroy_cq(consumer->cq);
		ib_dealloc_pd(consumer->pd);
	}
	kfree(consumer);
}

static struct ib_client client = {
	.name = "kqps",
	.add = add_device,
	.remove = remove_device,
};

static int __init kqps_init(void)
{
	int err = ib_register_client(&client);

	if (!err)
		control = debugfs_create_file("kqps", 0200, NULL, NULL,
					      &control_fops);
	return err;
}

static void __exit kqps_exit(void)
{
	debugfs_remove(control);
	ib_unregister_client(&client);
}

module_init(kqps_init);
module_exit(kqps_exit);
MODULE_DESCRIPTION("A kernel consumer of RDMA, for tests");
MODULE_LICENSE("GPL");
