// SPDX-License-Identifier: GPL-2.0
/* The RDMA device, with its port and device counters. It has no data path, so
 * the core offers it only to clients that set no_kverbs_req.
 */
#include <linux/rtnetlink.h>
#include <net/addrconf.h>

#include "simnic.h"

#define GID_TABLE_LEN 64

static int sim_query_device(struct ib_device *ib, struct ib_device_attr *attr,
			    struct ib_udata *udata)
{
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_qp = SZ_256K;
	attr->max_sgl_rd = 1;
	return 0;
}

static struct net_device *sim_get_netdev(struct ib_device *ib, u32 port)
{
	struct net_device *netdev;

	rcu_read_lock();
	netdev = rcu_dereference(to_sim_rdma(ib)->netdev);
	if (netdev->reg_state == NETREG_REGISTERED)
		dev_hold(netdev);
	else
		netdev = NULL;
	rcu_read_unlock();
	return netdev;
}

static int sim_query_port(struct ib_device *ib, u32 port,
			  struct ib_port_attr *attr)
{
	struct net_device *netdev = sim_get_netdev(ib, port);
	bool up = netdev && netif_carrier_ok(netdev);
	struct simnic *nic = to_simnic(ib);

	dev_put(netdev);
	attr->state = up ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = up ? IB_PORT_PHYS_STATE_LINK_UP :
				IB_PORT_PHYS_STATE_DISABLED;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = IB_MTU_1024;
	attr->gid_tbl_len = nic->opt.iwarp ? 1 : GID_TABLE_LEN;
	attr->ip_gids = true;
	attr->active_speed = IB_SPEED_EDR;
	attr->active_width = IB_WIDTH_4X;
	if (nic->opt.port_takes_rtnl) {
		rtnl_lock();
		rtnl_unlock();
	}
	return sim_firmware(nic, SIM_QUERY_PORT);
}

static int sim_query_gid(struct ib_device *ib, u32 port, int index,
			 union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	memcpy(gid->raw, to_simnic(ib)->netdev->dev_addr, ETH_ALEN);
	return 0;
}

static int sim_port_immutable(struct ib_device *ib, u32 port,
			      struct ib_port_immutable *immutable)
{
	if (to_simnic(ib)->opt.iwarp) {
		immutable->gid_tbl_len = 1;
		immutable->core_cap_flags = RDMA_CORE_CAP_PROT_IWARP;
		return 0;
	}
	immutable->gid_tbl_len = GID_TABLE_LEN;
	immutable->core_cap_flags = RDMA_CORE_CAP_PROT_ROCE |
				    RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP |
				    RDMA_CORE_CAP_ETH_AH;
	return 0;
}

static enum rdma_link_layer sim_link_layer(struct ib_device *ib, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static void sim_fw_str(struct ib_device *ib, char *text)
{
	strscpy(text, "1.0", IB_FW_VERSION_NAME_MAX);
}

struct rdma_hw_stats *sim_alloc_stats(struct ib_device *ib, enum sim_list list)
{
	struct simnic *nic = to_simnic(ib);
	struct sim_stat *first = sim_first(nic, list);

	return rdma_alloc_hw_stats_struct(to_sim_rdma(ib)->descs +
					  (first - nic->stats),
					  nic->list[list].count,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static struct rdma_hw_stats *sim_alloc_port_stats(struct ib_device *ib,
						  u32 port)
{
	return sim_alloc_stats(ib, SIM_LIST_PORT);
}

static struct rdma_hw_stats *sim_alloc_device_stats(struct ib_device *ib)
{
	return sim_alloc_stats(ib, SIM_LIST_DEVICE);
}

/* The first reader is the core, during registration and without its lock. */
static void check_reader(struct sim_rdma *rdma, struct rdma_hw_stats *stats,
			 u32 port)
{
	if (!rdma->core_stats[port])
		rdma->core_stats[port] = stats;
	else if (stats == rdma->core_stats[port])
		sim_assert_held(&stats->lock);
	else
		WARN(!rdma->nic->opt.private_stats,
		     "simnic: counters read without the core's lock\n");
}

static int sim_get_hw_stats(struct ib_device *ib, struct rdma_hw_stats *stats,
			    u32 port, int index)
{
	enum sim_list list = port ? SIM_LIST_PORT : SIM_LIST_DEVICE;
	struct sim_rdma *rdma = to_sim_rdma(ib);
	struct simnic *nic = rdma->nic;
	struct sim_stat *stat = sim_first(nic, list);
	int count = nic->list[list].count, err, i;

	if (index < 0 || index > count || port > SIM_PORT)
		return -EINVAL;
	check_reader(rdma, stats, port);
	err = sim_firmware(nic, port ? SIM_PORT_STATS : SIM_DEVICE_STATS);
	if (err && !nic->opt.failure_freezes)
		return err;
	rdma->frozen |= !!err;
	sim_latch(nic, list);
	for (i = 0; i < count; i++)
		if (!rdma->frozen || stat[i].by_dma)
			stats->value[i] = stat[i].latched;
	return count;
}

static ssize_t board_id_show(struct device *dev, struct device_attribute *attr,
			     char *text)
{
	return sysfs_emit(text, KBUILD_MODNAME "\n");
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hca_type_show(struct device *dev, struct device_attribute *attr,
			     char *text)
{
	return board_id_show(dev, attr, text);
}
static DEVICE_ATTR_RO(hca_type);

static struct attribute *sim_attrs[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	NULL
};

static const struct attribute_group sim_group = { .attrs = sim_attrs };

static const struct ib_device_ops common_ops = {
	.owner = THIS_MODULE,
	.device_group = &sim_group,
	.query_device = sim_query_device,
	.query_port = sim_query_port,
	.query_gid = sim_query_gid,
	.get_port_immutable = sim_port_immutable,
	.get_link_layer = sim_link_layer,
	.get_dev_fw_str = sim_fw_str,
};

static void set_ops(struct sim_rdma *rdma)
{
	struct ib_device *ib = &rdma->ib;
	struct simnic *nic = rdma->nic;

	ib_set_device_ops(ib, &common_ops);
	ib->ops.driver_id = nic->opt.driver_id;
	if (nic->opt.netdev_op)
		ib->ops.get_netdev = sim_get_netdev;
	if (nic->list[SIM_LIST_PORT].count)
		ib->ops.alloc_hw_port_stats = sim_alloc_port_stats;
	if (nic->list[SIM_LIST_DEVICE].count)
		ib->ops.alloc_hw_device_stats = sim_alloc_device_stats;
	if (ib->ops.alloc_hw_port_stats || ib->ops.alloc_hw_device_stats)
		ib->ops.get_hw_stats = sim_get_hw_stats;
	sim_qp_set_ops(rdma);
	sim_sets_set_ops(rdma);
}

static int describe_stats(struct sim_rdma *rdma)
{
	struct simnic *nic = rdma->nic;
	u32 i;

	rdma->descs = kvcalloc(nic->stats_used, sizeof(*rdma->descs),
			       GFP_KERNEL);
	if (!rdma->descs)
		return -ENOMEM;
	for (i = 0; i < nic->stats_used; i++)
		rdma->descs[i].name = nic->stats[i].name;
	return 0;
}

static int attach(struct sim_rdma *rdma, struct net_device *netdev)
{
	rcu_assign_pointer(rdma->netdev, netdev);
	if (rdma->nic->opt.netdev_op)
		return 0;
	return ib_device_set_netdev(&rdma->ib, netdev, SIM_PORT);
}

int sim_rdma_attach(struct simnic *nic, struct net_device *netdev)
{
	int err = attach(nic->rdma, netdev);

	synchronize_rcu();
	return err;
}

/* attach NIC: the port moves to that netdev, as when a LAG fails over */
int sim_cmd_attach(struct simnic *nic, const struct sim_command *cmd)
{
	struct simnic *member = sim_find(cmd->args);

	return member ? sim_rdma_attach(nic, member->netdev) : -ENODEV;
}

void sim_rdma_link_changed(struct simnic *nic, bool up)
{
	struct ib_event event = {
		.event = up ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
		.element.port_num = SIM_PORT,
	};

	sim_assert_rtnl();
	if (!nic->rdma)
		return;
	event.device = &nic->rdma->ib;
	ib_dispatch_event(&event);
}

/* Link changes, which come under RTNL, must see only a registered device. */
static void publish(struct simnic *nic, struct sim_rdma *rdma)
{
	rtnl_lock();
	nic->rdma = rdma;
	rtnl_unlock();
}

static void release(struct sim_rdma *rdma)
{
	struct rdma_stat_desc *descs = rdma->descs;

	xa_destroy(&rdma->sets);
	ib_dealloc_device(&rdma->ib);
	kvfree(descs);
}

/* rdma NAME */
int sim_cmd_rdma(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_rdma *rdma;
	int err;

	if (nic->rdma || nic->netdev->reg_state != NETREG_REGISTERED)
		return -EBUSY;
	rdma = ib_alloc_device(sim_rdma, ib);
	if (!rdma)
		return -ENOMEM;
	rdma->nic = nic;
	INIT_LIST_HEAD(&rdma->owners);
	xa_init(&rdma->qps);
	xa_init_flags(&rdma->sets, XA_FLAGS_ALLOC1);
	rdma->ib.dev.parent = nic->function;
	rdma->ib.node_type = nic->opt.iwarp ? RDMA_NODE_RNIC : RDMA_NODE_IB_CA;
	rdma->ib.phys_port_cnt = 1;
	rdma->ib.num_comp_vectors = 1;
	addrconf_addr_eui48((u8 *)&rdma->ib.node_guid, nic->netdev->dev_addr);
	set_ops(rdma);

	err = describe_stats(rdma) ?: attach(rdma, nic->netdev) ?:
	      ib_register_device(&rdma->ib, cmd->args, NULL);
	if (err) {
		release(rdma);
		return err;
	}
	publish(nic, rdma);
	return 0;
}

/* no_rdma */
int sim_cmd_no_rdma(struct simnic *nic, const struct sim_command *cmd)
{
	struct sim_rdma *rdma = nic->rdma;

	if (!rdma)
		return 0;
	publish(nic, NULL);
	sim_qps_destroy(rdma);
	ib_unregister_device(&rdma->ib);
	release(rdma);
	return 0;
}
