// SPDX-License-Identifier: GPL-2.0
/* mlx5 tells no one of a firmware command, and its tracepoint fires only for
 * one that fails, so kretprobes watch the functions that send them.
 */
#include "compat/compat.h"
#include "compat/internals.h"
#include "compat/mlx5.h"

static u64 (*take_stamp)(void);
static void (*accepted)(const struct rocetel_mlx5_call *call);

/* Returns the opcode, which every one of these functions reads unchecked. */
static u16 save_call(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct rocetel_mlx5_call *call = (void *)ri->data;

	call->mdev = (void *)rocetel_probe_arg(regs, 0);
	call->in = (void *)rocetel_probe_arg(regs, 1);
	call->in_len = rocetel_probe_arg(regs, 2);
	call->out = (void *)rocetel_probe_arg(regs, 3);
	call->out_len = rocetel_probe_arg(regs, 4);
	call->stamp = take_stamp();
	return call->in[0] << 8 | call->in[1];
}

/* Any other command costs this and no more. */
static int do_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	u16 opcode = save_call(ri, regs);

	return (opcode < MLX5_CMD_OP_RST2INIT_QP ||
		opcode > MLX5_CMD_OP_QUERY_QP) &&
	       opcode != MLX5_CMD_OP_CREATE_QP &&
	       opcode != MLX5_CMD_OP_CREATE_DCT &&
	       opcode != MLX5_CMD_OP_ALLOC_Q_COUNTER;
}

/* mlx5_cmd_exec() calls mlx5_cmd_do(), but a compiler may have inlined that. To
 * see a query twice does no harm.
 */
static int exec_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	u16 opcode = save_call(ri, regs);

	return opcode != MLX5_CMD_OP_DESTROY_QP &&
	       opcode != MLX5_CMD_OP_DESTROY_DCT &&
	       opcode != MLX5_CMD_OP_QUERY_QP;
}

/* At a process's exit, newer drivers destroy its QPs without waiting. */
static int async_entry(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct rocetel_mlx5_call *call = (void *)ri->data;

	if (save_call(ri, regs) != MLX5_CMD_OP_DESTROY_QP)
		return 1;
	call->mdev = ((struct mlx5_async_ctx *)call->mdev)->dev;
	return 0;
}

static int call_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	if (!(int)regs_return_value(regs))
		accepted((void *)ri->data);
	return 0;
}

#define PROBE(symbol, entry) { "mlx5_core", {				\
	.kp.symbol_name = symbol, .entry_handler = entry,		\
	.data_size = sizeof(struct rocetel_mlx5_call),			\
	.handler = call_return, .maxactive = ROCETEL_MAX_CALLERS } }

/* In this order, no QP is recorded whose end would go unseen. */
static struct rocetel_module_probe probes[] = {
	PROBE("mlx5_cmd_exec_cb", async_entry),
	PROBE("mlx5_cmd_exec", exec_entry),
	PROBE("mlx5_cmd_do", do_entry),
};

void rocetel_mlx5_probes_start(typeof(take_stamp) stamp, typeof(accepted) fn)
{
	int i;

	if (!ROCETEL_CAN_PROBE)
		return;
	take_stamp = stamp;
	accepted = fn;
	for (i = 0; i < ARRAY_SIZE(probes); i++)
		rocetel_module_probe_start(&probes[i]);
}

void rocetel_mlx5_probes_stop(void)
{
	int i;

	for (i = ARRAY_SIZE(probes); accepted && i--;)
		rocetel_module_probe_stop(&probes[i]);
}

/* Calls that were missed since this was last asked. */
unsigned long rocetel_mlx5_probes_missed(void)
{
	return rocetel_module_probes_missed(probes, ARRAY_SIZE(probes));
}

/* It is the structure's first member in every known driver. */
const struct device *rocetel_mlx5_function(const struct mlx5_core_dev *mdev)
{
	return mdev->device;
}

/* The probes see the answer. Only while the RDMA device is registered. */
int rocetel_mlx5_ask_qp(struct mlx5_core_dev *mdev, u32 qpn)
{
	typeof(rocetel_mlx5_query_qp) *query;
	int err;

	query = symbol_get(rocetel_mlx5_query_qp);
	if (!query)
		return -ENOPKG;
	err = query(mdev, qpn);
	symbol_put(rocetel_mlx5_query_qp);
	return err;
}
