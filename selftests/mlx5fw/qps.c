// SPDX-License-Identifier: GPL-2.0
/* QP contexts, and what each change of state takes from the driver. */
#include "model.h"

#define STATE(name)	MLX5_QPC_STATE_##name
#define TAKE(...) \
	MLX5_SET(qpc, kept, __VA_ARGS__, MLX5_GET(qpc, given, __VA_ARGS__))
#define SHOW(name, field) \
	seq_printf(seq, " %s %u", name, MLX5_GET(qpc, qp->qpc, field))

void create_qp(struct nic *nic, struct command *cmd)
{
	struct qp *qp = kzalloc(sizeof(*qp), GFP_MODEL);

	if (cmd->opcode == OP(CREATE_DCT))
		MLX5_SET(qpc, qp->qpc, st, MLX5_QP_ST_DCT);
	else
		memcpy(qp->qpc, MLX5_ADDR_OF(create_qp_in, cmd->in, qpc),
		       sizeof(qp->qpc));
	qp->uid = MLX5_GET(create_qp_in, cmd->in, uid);
	while (xa_insert(&nic->qps, nic->next_qpn, qp, GFP_MODEL))
		nic->next_qpn++;
	MLX5_SET(create_qp_out, cmd->out, qpn, nic->next_qpn);
	nic->next_qpn++;
}

static void to_init(struct nic *nic, void *kept, void *given)
{
	TAKE(counter_set_id);
	TAKE(primary_address_path.vhca_port_num);
	TAKE(q_key);
	TAKE(rre);
	TAKE(rwe);
	TAKE(rae);
	/* Nobody binds the GSI QP, so it shows which set is the port's. */
	if (MLX5_GET(qpc, kept, st) == MLX5_QP_ST_QP1)
		nic->port_set = MLX5_GET(qpc, kept, counter_set_id);
}

static void to_rtr(void *kept, void *given)
{
	memcpy(MLX5_ADDR_OF(qpc, kept, primary_address_path),
	       MLX5_ADDR_OF(qpc, given, primary_address_path),
	       MLX5_ST_SZ_BYTES(ads));
	TAKE(mtu);
	TAKE(remote_qpn);
	TAKE(next_rcv_psn);
	TAKE(min_rnr_nak);
	TAKE(log_rra_max);
}

static void to_rts(void *kept, void *given)
{
	TAKE(next_send_psn);
	TAKE(retry_count);
	TAKE(rnr_retry);
	TAKE(log_sra_max);
	TAKE(primary_address_path.ack_timeout);
	MLX5_SET(qpc, kept, last_acked_psn,
		 MLX5_GET(qpc, given, next_send_psn) - 1);
}

/* Return the new state, or -1 if the command does not suit the old one. */
static int modify(struct nic *nic, struct command *cmd, void *kept)
{
	u32 optional = MLX5_GET(rts2rts_qp_in, cmd->in, opt_param_mask);
	void *given = MLX5_ADDR_OF(rts2rts_qp_in, cmd->in, qpc);
	int from = MLX5_GET(qpc, kept, state);

	switch (cmd->opcode) {
	case OP(RST2INIT_QP):
		if (from != STATE(RST))
			return -1;
		to_init(nic, kept, given);
		return STATE(INIT);
	case OP(INIT2INIT_QP):
		return from == STATE(INIT) ? from : -1;
	case OP(INIT2RTR_QP):
		if (from != STATE(INIT))
			return -1;
		to_rtr(kept, given);
		return STATE(RTR);
	case OP(RTR2RTS_QP):
		if (from != STATE(RTR))
			return -1;
		to_rts(kept, given);
		return STATE(RTS);
	case OP(RTS2RTS_QP):
		if (from != STATE(RTS))
			return -1;
		if (optional & MLX5_QP_OPTPAR_COUNTER_SET_ID)
			TAKE(counter_set_id);
		return STATE(RTS);
	case OP(2ERR_QP):
		return STATE(ERR);
	default:
		return STATE(RST);
	}
}

/* Every command on a QP has its number, and any context, at the same place. */
u8 qp_command(struct nic *nic, struct command *cmd)
{
	u32 qpn = MLX5_GET(rts2rts_qp_in, cmd->in, qpn);
	struct qp *qp = xa_load(&nic->qps, qpn);
	int state;

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (cmd->opcode == OP(QUERY_QP)) {
		memcpy(MLX5_ADDR_OF(query_qp_out, cmd->out, qpc), qp->qpc,
		       sizeof(qp->qpc));
	} else if (cmd->opcode == OP(DRAIN_DCT)) {
		raise_event(nic, &(struct mlx5_eqe){
			.type = MLX5_EVENT_TYPE_DCT_DRAINED,
			.data.dct.dctn = cpu_to_be32(qpn),
		});
	} else if (cmd->opcode == OP(DESTROY_QP) ||
		   cmd->opcode == OP(DESTROY_DCT)) {
		kfree(xa_erase(&nic->qps, qpn));
	} else {
		state = modify(nic, cmd, qp->qpc);
		if (state < 0)
			return MLX5_CMD_STAT_BAD_QP_STATE_ERR;
		MLX5_SET(qpc, qp->qpc, state, state);
	}
	return 0;
}

void show_qps(struct nic *nic, struct seq_file *seq)
{
	unsigned long qpn;
	struct qp *qp;

	xa_for_each(&nic->qps, qpn, qp) {
		seq_printf(seq, "lqpn %lu uid %u", qpn, qp->uid);
		SHOW("st", st);
		SHOW("state", state);
		SHOW("set", counter_set_id);
		SHOW("rqpn", remote_qpn);
		SHOW("mtu", mtu);
		SHOW("dscp", primary_address_path.dscp);
		SHOW("prio", primary_address_path.eth_prio);
		SHOW("sport", primary_address_path.udp_sport);
		SHOW("flow_label", primary_address_path.flow_label);
		SHOW("timeout", primary_address_path.ack_timeout);
		seq_printf(seq, " dst %pI6c\n",
			   MLX5_ADDR_OF(qpc, qp->qpc,
					primary_address_path.rgid_rip));
	}
}
