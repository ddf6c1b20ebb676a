// SPDX-License-Identifier: GPL-2.0
/* Firmware commands. One with no case here succeeds, and returns zeroes. */
#include <linux/etherdevice.h>

#include "model.h"

/* Above the init segment and the MSI-X table. */
#define FIRST_UAR	16
#define FIRST_QPN	0x100
#define FIRST_MAC	0x020055000010
#define FIRST_GUID	0x0200550300000010ULL

static void free_all(struct xarray *array)
{
	unsigned long key;
	void *entry;

	xa_for_each(array, key, entry)
		if (!xa_is_value(entry))
			kfree(entry);
	xa_destroy(array);
}

/* What the last driver left is stale, and its queues' memory has gone. */
static void forget_objects(struct nic *nic)
{
	int i;

	for (i = 0; i < MAX_EQS; i++)
		destroy_eq(nic, i);
	destroy_queues(nic);
	free_all(&nic->qps);
	free_all(&nic->rules);
	free_all(&nic->steered);
	free_all(&nic->flow_counters);
	ida_destroy(&nic->uars);
	ida_destroy(&nic->q_sets);
}

void power_on(struct nic *nic)
{
	u8 *mac = MLX5_ADDR_OF(nic_vport_context, nic->vport,
			       permanent_address);
	u64 guid = FIRST_GUID + nic->index;

	xa_init(&nic->qps);
	xa_init(&nic->cqs);
	xa_init(&nic->sqs);
	xa_init(&nic->registers);
	xa_init(&nic->faults);
	xa_init(&nic->tallies);
	xa_init(&nic->rules);
	xa_init(&nic->steered);
	xa_init(&nic->flow_counters);
	ida_init(&nic->uars);
	ida_init(&nic->q_sets);
	INIT_LIST_HEAD(&nic->waves);
	nic->next_qpn = FIRST_QPN;
	nic->max_sets = Q_SETS - 1;
	set_caps(nic);
	u64_to_ether_addr(FIRST_MAC + nic->index, mac + 2);
	/* The driver finds the other port of a card by this. */
	MLX5_SET64(nic_vport_context, nic->vport, system_image_guid,
		   guid & ~1ULL);
	MLX5_SET64(nic_vport_context, nic->vport, node_guid, guid);
	MLX5_SET64(nic_vport_context, nic->vport, port_guid, guid);
}

void power_off(struct nic *nic)
{
	forget_objects(nic);
	stop_waves(nic);
	free_all(&nic->registers);
	free_all(&nic->faults);
	free_all(&nic->tallies);
}

/* Every command that makes an object returns its number in the third word. */
u32 new_id(struct nic *nic, struct command *cmd)
{
	((__be32 *)cmd->out)[2] = cpu_to_be32(++nic->next_id);
	return nic->next_id;
}

/* One that names an object has its number there too. */
static u32 given_id(struct command *cmd)
{
	return be32_to_cpu(((__be32 *)cmd->in)[2]) & 0xffffff;
}

static u8 query_caps(struct nic *nic, struct command *cmd)
{
	u32 type = cmd->modifier >> 1;

	if (type >= CAP_TYPES)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	memcpy(MLX5_ADDR_OF(query_hca_cap_out, cmd->out, capability),
	       nic->caps[type], sizeof(nic->caps[type]));
	return 0;
}

static u8 alloc_uar(struct nic *nic, struct command *cmd)
{
	int uar = ida_alloc_range(&nic->uars, FIRST_UAR, BAR_BYTES / SZ_4K - 1,
				  GFP_MODEL);

	if (uar < 0)
		return MLX5_CMD_STAT_NO_RES_ERR;
	MLX5_SET(alloc_uar_out, cmd->out, uar, uar);
	return 0;
}

static u8 alloc_set(struct nic *nic, struct command *cmd)
{
	int set = ida_alloc_range(&nic->q_sets, 1, nic->max_sets, GFP_MODEL);

	if (set < 0)
		return MLX5_CMD_STAT_LIM_ERR;
	memset(nic->counters.q[set], 0, sizeof(nic->counters.q[set]));
	MLX5_SET(alloc_q_counter_out, cmd->out, counter_set_id, set);
	return 0;
}

static void modify_vport(struct nic *nic, void *in)
{
	void *given = MLX5_ADDR_OF(modify_nic_vport_context_in, in,
				   nic_vport_context);

	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.mtu))
		MLX5_SET(nic_vport_context, nic->vport, mtu,
			 MLX5_GET(nic_vport_context, given, mtu));
	if (MLX5_GET(modify_nic_vport_context_in, in, field_select.roce_en))
		MLX5_SET(nic_vport_context, nic->vport, roce_en,
			 MLX5_GET(nic_vport_context, given, roce_en));
}

static void query(struct nic *nic, struct command *cmd)
{
	struct counters *counters = &nic->counters;
	void *out = cmd->out;
	u8 set;

	switch (cmd->opcode) {
	case OP(QUERY_ISSI):
		MLX5_SET(query_issi_out, out, supported_issi_dw0, 2);
		break;
	case OP(QUERY_ADAPTER):
		strscpy(MLX5_ADDR_OF(query_adapter_out, out,
				     query_adapter_struct.vsd_contd_psid),
			"MODEL", sizeof("MODEL"));
		break;
	case OP(QUERY_SPECIAL_CONTEXTS):
		MLX5_SET(query_special_contexts_out, out, resd_lkey, 0x100);
		break;
	case OP(QUERY_Q_COUNTER):
		set = MLX5_GET(query_q_counter_in, cmd->in, counter_set_id);
		memcpy(out, counters->q[set], sizeof(counters->q[set]));
		break;
	case OP(QUERY_CONG_STATUS):
		MLX5_SET(query_cong_status_out, out, enable, 1);
		break;
	case OP(QUERY_CONG_STATISTICS):
		memcpy(out, counters->cong, sizeof(counters->cong));
		break;
	case OP(QUERY_VPORT_COUNTER):
		memcpy(out, counters->vport, sizeof(counters->vport));
		break;
	case OP(QUERY_FLOW_COUNTER):
		query_flow_counters(nic, cmd);
		break;
	case OP(QUERY_VPORT_STATE):
		MLX5_SET(query_vport_state_out, out, admin_state, 1);
		MLX5_SET(query_vport_state_out, out, state,
			 !nic->link_down && !nic->admin_down);
		break;
	case OP(QUERY_NIC_VPORT_CONTEXT):
		memcpy(MLX5_ADDR_OF(query_nic_vport_context_out, out,
				    nic_vport_context),
		       nic->vport, sizeof(nic->vport));
		break;
	}
}

u8 run_command(struct nic *nic, struct command *cmd)
{
	lockdep_assert_held(&nic->lock);
	switch (cmd->opcode) {
	case OP(QUERY_HCA_CAP):
		return query_caps(nic, cmd);
	case OP(ACCESS_REG):
		return access_register(nic, cmd);
	case OP(CREATE_EQ):
		return create_eq(nic, cmd);
	case OP(ALLOC_UAR):
		return alloc_uar(nic, cmd);
	case OP(ALLOC_Q_COUNTER):
		return alloc_set(nic, cmd);
	case OP(DESTROY_QP) ... OP(RTS2RTS_QP):
	case OP(INIT2INIT_QP):
	case OP(2ERR_QP):
	case OP(2RST_QP):
	case OP(QUERY_QP):
	case OP(DESTROY_DCT):
	case OP(DRAIN_DCT):
		return qp_command(nic, cmd);
	case OP(ENABLE_HCA):
	case OP(DISABLE_HCA):
		forget_objects(nic);
		break;
	case OP(MODIFY_NIC_VPORT_CONTEXT):
		modify_vport(nic, cmd->in);
		break;
	case OP(CREATE_QP):
	case OP(CREATE_DCT):
		create_qp(nic, cmd);
		break;
	case OP(CREATE_CQ):
		create_cq(nic, cmd);
		break;
	case OP(CREATE_SQ):
		create_sq(nic, cmd);
		break;
	case OP(ALLOC_FLOW_COUNTER):
		alloc_flow_counter(nic, cmd);
		break;
	case OP(SET_FLOW_TABLE_ENTRY):
		add_rule(nic, cmd);
		break;
	case OP(DELETE_FLOW_TABLE_ENTRY):
		delete_rule(nic, cmd);
		break;
	case OP(DESTROY_EQ):
		destroy_eq(nic, given_id(cmd));
		break;
	case OP(DESTROY_CQ):
		destroy_queue(&nic->cqs, given_id(cmd));
		break;
	case OP(DESTROY_SQ):
		destroy_queue(&nic->sqs, given_id(cmd));
		break;
	case OP(DEALLOC_UAR):
		ida_free(&nic->uars, given_id(cmd));
		break;
	case OP(DEALLOC_Q_COUNTER):
		ida_free(&nic->q_sets, given_id(cmd));
		break;
	case OP(DEALLOC_FLOW_COUNTER):
		kfree(xa_erase(&nic->flow_counters, given_id(cmd)));
		break;
	case OP(ALLOC_PD):
	case OP(ALLOC_TRANSPORT_DOMAIN):
	case OP(ALLOC_XRCD):
	case OP(CREATE_FLOW_GROUP):
	case OP(CREATE_FLOW_TABLE):
	case OP(CREATE_GENERAL_OBJECT):
	case OP(CREATE_MKEY):
	case OP(CREATE_RMP):
	case OP(CREATE_RQ):
	case OP(CREATE_RQT):
	case OP(CREATE_SRQ):
	case OP(CREATE_TIR):
	case OP(CREATE_TIS):
	case OP(CREATE_UCTX):
	case OP(CREATE_UMEM):
	case OP(CREATE_XRC_SRQ):
	case OP(CREATE_XRQ):
		new_id(nic, cmd);
		break;
	default:
		query(nic, cmd);
	}
	return 0;
}
