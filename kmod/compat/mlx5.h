/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands for an mlx5 netdev, without linking to its driver. */
#ifndef ROCETEL_COMPAT_MLX5_H
#define ROCETEL_COMPAT_MLX5_H

#include <linux/mlx5/driver.h>
#include <linux/mlx5/vport.h>

/* Valid for as long as the netdev is held. Call only while locked. */
struct rocetel_mlx5 {
	struct mlx5_core_dev *mdev;
	/* While locked: the device that is held in place of a lock, if any. */
	struct ib_device *ibdev;
	int (*access_reg)(struct mlx5_core_dev *mdev, void *in, int in_size,
			  void *out, int out_size, u16 id, int arg, int write,
			  bool verbose);
	int (*query_traffic)(struct mlx5_core_dev *mdev, u8 other_vport, int vf,
			     u8 port, void *out);
};

int rocetel_mlx5_find(struct rocetel_mlx5 *nic, struct net_device *dev);
bool rocetel_mlx5_trylock(struct rocetel_mlx5 *nic);
void rocetel_mlx5_unlock(struct rocetel_mlx5 *nic);

/* In rocetel_mlx5.ko. */
int rocetel_mlx5_query_qp(struct mlx5_core_dev *mdev, u32 qpn);

#endif
