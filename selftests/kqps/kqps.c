// SPDX-License-Identifier: GPL-2.0
/* A kernel consumer of RDMA, as nvme_rdma is. The debugfs file "kqps" takes:
 *
 *   DEVICE make COUNT TYPE STATE RQPN FLOW_LABEL TCLASS SL TIMEOUT GID_INDEX
 *		 PEER OWNER
 *   DEVICE destroy|fail|drain FIRST LAST
 */
#include <linux/debugfs.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#ifdef LINUX_5
#define ib_create_qp_kernel(pd, init, ...) ib_create_qp(pd, init)
#endif

struct consumer {
	struct list_head list;
	struct ib_device *device;
	struct list_head owners;
	struct xarray qps;
};

struct owner {
	struct list_head list;
	struct ib_pd *pd;
	struct ib_cq *cq;
	char name[32];
};

struct order {
	u32 count, type, state, rqpn, flow_label, tclass, sl, timeout, gid;
	union ib_gid peer;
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

static struct owner *find_owner(struct consumer *consumer, const char *name)
{
	struct owner *owner;
	void *failed;

	list_for_each_entry(owner, &consumer->owners, list)
		if (!strcmp(owner->name, name))
			return owner;
	owner = kzalloc(sizeof(*owner), GFP_KERNEL | __GFP_NOFAIL);
	strscpy(owner->name, name, sizeof(owner->name));
	owner->pd = __ib_alloc_pd(consumer->device, 0, owner->name);
	failed = owner->pd;
	if (IS_ERR(failed))
		goto free;
	owner->cq = ib_alloc_cq(consumer->device, NULL, 2, 0, IB_POLL_DIRECT);
	failed = owner->cq;
	if (IS_ERR(failed))
		goto dealloc_pd;
	list_add(&owner->list, &consumer->owners);
	return owner;

dealloc_pd:
	ib_dealloc_pd(owner->pd);
free:
	kfree(owner);
	return failed;
}

/* Like any user of rdma_cm, the owner has its name on the PD alone. */
static int make_qp(struct consumer *consumer, struct owner *owner,
		   struct order *order)
{
	struct ib_qp_init_attr init = {
		.send_cq = owner->cq,
		.recv_cq = owner->cq,
		.cap = { 1, 1, 1, 1 },
		.qp_type = order->type,
	};
	struct ib_qp *qp = ib_create_qp_kernel(owner->pd, &init, "rdma_cm");

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	xa_store(&consumer->qps, qp->qp_num, qp, GFP_KERNEL | __GFP_NOFAIL);
	return connect_qp(qp, order);
}

static int make_qps(struct consumer *consumer, const char *line)
{
	char peer[48], name[32];
	struct owner *owner;
	struct order order;
	int err;

	if (sscanf(line, "make %u %u %u %u %u %u %u %u %u %47s %31s",
		   &order.count, &order.type, &order.state, &order.rqpn,
		   &order.flow_label, &order.tclass, &order.sl, &order.timeout,
		   &order.gid, peer, name) != 11 ||
	    order.state > IB_QPS_RTS ||
	    !in6_pton(peer, -1, order.peer.raw, -1, NULL))
		return -EINVAL;
	owner = find_owner(consumer, name);
	err = PTR_ERR_OR_ZERO(owner);
	while (!err && order.count--)
		err = make_qp(consumer, owner, &order);
	return err;
}

static void destroy_qps(struct consumer *consumer, u32 first, u32 last)
{
	unsigned long qpn;
	struct ib_qp *qp;

	xa_for_each_range(&consumer->qps, qpn, qp, first, last) {
		xa_erase(&consumer->qps, qpn);
		ib_destroy_qp(qp);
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
	else if (sscanf(line, "drain %u %u", &first, &last) == 2)
		xa_for_each_range(&consumer->qps, qpn, qp, first, last)
			ib_drain_qp(qp);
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
	INIT_LIST_HEAD(&consumer->owners);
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
	struct owner *owner, *next;

	mutex_lock(&consumers_lock);
	list_del(&consumer->list);
	mutex_unlock(&consumers_lock);
	destroy_qps(consumer, 0, U32_MAX);
	list_for_each_entry_safe(owner, next, &consumer->owners, list) {
		ib_free_cq(owner->cq);
		ib_dealloc_pd(owner->pd);
		kfree(owner);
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
