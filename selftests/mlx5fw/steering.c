// SPDX-License-Identifier: GPL-2.0
/* Flow counters, and the RDMA steering rules that lead to them. These are what
 * mlx5_ib makes its optional counters of.
 */
#include <net/inet_ecn.h>

#include "model.h"

#define TABLE_RDMA_RX	7
#define TABLE_RDMA_TX	8
#define OPCODE_CNP	0x81
#define COUNTER_BYTES	MLX5_ST_SZ_BYTES(traffic_counter)
#define MATCH(field)	MLX5_GET(flow_context, context, match_value.field)

/* A rule for the whole port has QP number 0. */
static unsigned long match_key(enum flow flow, u32 qpn)
{
	return (unsigned long)qpn * FLOWS + flow;
}

/* Setting a rule and deleting it name it at the same place. */
static unsigned long rule_key(struct command *cmd)
{
	return (unsigned long)MLX5_GET(set_fte_in, cmd->in, table_id) << 32 |
	       MLX5_GET(set_fte_in, cmd->in, flow_index);
}

void add_rule(struct nic *nic, struct command *cmd)
{
	void *context = MLX5_ADDR_OF(set_fte_in, cmd->in, flow_context);
	u32 before = MLX5_GET(flow_context, context, destination_list_size);
#ifdef LINUX_5
	bool cnp = false;
#else
	bool cnp = MATCH(misc_parameters.bth_opcode) == OPCODE_CNP;
#endif
	bool ce = MATCH(outer_headers.ip_ecn) == INET_ECN_CE;
	u32 type = MLX5_GET(set_fte_in, cmd->in, table_type), id;
	unsigned long match;
	void *list;

	if (!MLX5_GET(flow_context, context, flow_counter_list_size))
		return;
	if (type == TABLE_RDMA_RX)
		match = match_key(cnp ? RX_CNP : ce ? RX_CE : RX_ANY,
				  MATCH(misc_parameters.bth_dst_qp));
	else if (type == TABLE_RDMA_TX)
		match = match_key(cnp ? TX_CNP : TX_ANY,
				  MATCH(misc_parameters.source_sqn));
	else
		return;
	list = MLX5_ADDR_OF(flow_context, context, destination);
	list += before * MLX5_ST_SZ_BYTES(dest_format_struct);
	id = MLX5_GET(flow_counter_list, list, flow_counter_id);
	xa_store(&nic->rules, rule_key(cmd), xa_mk_value(match), GFP_MODEL);
	xa_store(&nic->steered, match, xa_mk_value(id), GFP_MODEL);
}

void delete_rule(struct nic *nic, struct command *cmd)
{
	void *match = xa_erase(&nic->rules, rule_key(cmd));

	if (match)
		xa_erase(&nic->steered, xa_to_value(match));
}

/* A QP's own rule comes before the port's, and the first to match counts. */
void *flow_counter(struct nic *nic, enum flow flow, u32 qpn)
{
	void *id = xa_load(&nic->steered, match_key(flow, qpn)) ?:
		   xa_load(&nic->steered, match_key(flow, 0));

	return id ? xa_load(&nic->flow_counters, xa_to_value(id)) : NULL;
}

void alloc_flow_counter(struct nic *nic, struct command *cmd)
{
	xa_store(&nic->flow_counters, new_id(nic, cmd),
		 kzalloc(COUNTER_BYTES, GFP_MODEL), GFP_MODEL);
}

void query_flow_counters(struct nic *nic, struct command *cmd)
{
	u32 id = MLX5_GET(query_flow_counter_in, cmd->in, flow_counter_id);
	void *at, *counter;

	at = MLX5_ADDR_OF(query_flow_counter_out, cmd->out, flow_statistics);
	for (; at < cmd->out + cmd->out_bytes; at += COUNTER_BYTES) {
		counter = xa_load(&nic->flow_counters, id++);
		if (counter)
			memcpy(at, counter, COUNTER_BYTES);
	}
}
