/* SPDX-License-Identifier: GPL-2.0 */
/* The firmware commands that read an mlx5 port, and what they last gave. */
#ifndef ROCETEL_NETDEV_MLX5_H
#define ROCETEL_NETDEV_MLX5_H

#include "compat/mlx5.h"
#include "sources/netdev/netdev.h"

/* One firmware command each, but two for each lossless priority's buffer. */
enum step {
	STEP_PAUSE,
	STEP_PRIO,
	STEP_MAC = STEP_PRIO + ROCETEL_PRIOS,
	STEP_DISCARDS,
	STEP_TRAFFIC,
	STEP_SPEED,
	STEP_TRUST,
	STEP_DSCP,
	STEP_PHY,
	STEP_BITS,
	STEP_PCIE,
	STEP_BUFFERS,
	NR_STEPS,
};

#define PRIO_STEPS	GENMASK(STEP_MAC - 1, STEP_PRIO)
#define PORT_STEPS	GENMASK(STEP_DISCARDS, STEP_PAUSE)
#define SETTINGS_STEPS	GENMASK(STEP_BUFFERS, STEP_SPEED)
#define NR_FIELDS	(ROCETEL_PRIOS * 10 + 19)

/* Bits 0 to 7 stand for PFC on that priority. */
#define IF_PFC		BIT(0)
#define IF_LINK_PAUSE	BIT(8)
#define IF_WATCHDOG	BIT(9)

struct field {
	const char *name;
	u16 step;
	u16 offset;
	u16 listed_if;
};

struct mlx5_regs {
	struct rocetel_mlx5 nic;
	/* Steps that have worked, and those that a VF turned out to lack. */
	unsigned long proven;
	unsigned long forbidden;
	/* Steps that failed when last tried, and those that did so twice. */
	unsigned long failed;
	unsigned long refused;
	int refusal;
	/* Reads of the settings until refused steps are tried again. */
	unsigned int retry_in;
	unsigned int retry_wait;
	unsigned int pause_state;
	/* As last read. */
	unsigned long lossless;
	u64 pause_state_at;

	/* Steps whose counters moved since the last whole read, and in it. */
	unsigned long moved;
	unsigned long active;
	/* Priorities whose pauses moved since then, and when any last did. */
	unsigned long paused;
	unsigned long sampled;
	/* Steps that are not to be left out when next they could be taken. */
	unsigned long owed;
	u64 all_owed_at;
	/* Both ways, on each priority, at the MAC, and of RoCE. */
	u64 frames[STEP_TRAFFIC + 1];
	/* As they were when every priority was last read. */
	struct {
		u64 at;
		u64 mac_frames;
		u64 roce_frames;
		u64 stray_frames;
		bool mac_moved;
	} census;

	union {
		u32 ppcnt[MLX5_ST_SZ_DW(ppcnt_reg)];
		u32 mpcnt[MLX5_ST_SZ_DW(mpcnt_reg)];
		u32 traffic[MLX5_ST_SZ_DW(query_vport_counter_out)];
	} data;
	struct field fields[NR_FIELDS];
	u8 names[NR_FIELDS][ETH_GSTRING_LEN];
	u64 values[NR_FIELDS];
};

int rocetel_mlx5_step(struct mlx5_regs *port, enum step step,
		      struct net_device *dev, struct rocetel_netdev_reading *r);
unsigned long rocetel_mlx5_steps(struct mlx5_core_dev *mdev,
				 const struct net_device *dev);

#endif
