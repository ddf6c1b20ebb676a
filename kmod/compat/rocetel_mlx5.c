// SPDX-License-Identifier: GPL-2.0
/* A module of its own, which lets rocetel query a DEVX QP. symbol_get() refuses
 * mlx5_cmd_do(), and a module that links to it keeps mlx5_core from being
 * unloaded. So this one is loaded only by those who want it.
 */
#include <linux/module.h>

#include "compat/compat.h"
#include "compat/mlx5.h"

int rocetel_mlx5_query_qp(struct mlx5_core_dev *mdev, u32 qpn)
{
#ifdef ROCETEL_HAS_MLX5_CMD_DO
	u32 out[MLX5_ST_SZ_DW(query_qp_out)] = {};
	u32 in[MLX5_ST_SZ_DW(query_qp_in)] = {};

	MLX5_SET(query_qp_in, in, opcode, MLX5_CMD_OP_QUERY_QP);
	MLX5_SET(query_qp_in, in, qpn, qpn);
	/* Unlike mlx5_cmd_exec(), this logs nothing if the QP has just gone. */
	return mlx5_cmd_do(mdev, in, sizeof(in), out, sizeof(out));
#else
	return -EOPNOTSUPP;
#endif
}
EXPORT_SYMBOL_GPL(rocetel_mlx5_query_qp);

MODULE_DESCRIPTION("Lets rocetel read the state and rate of mlx5 DEVX QPs");
MODULE_LICENSE("GPL");
