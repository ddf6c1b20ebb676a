/* SPDX-License-Identifier: GPL-2.0 */
/* The firmware of a ConnectX, for the kernel's own mlx5 drivers to run on. */
#ifndef MLX5FW_MODEL_H
#define MLX5FW_MODEL_H

#include <linux/idr.h>
#include <linux/mlx5/driver.h>
#include <linux/mlx5/qp.h>
#include <linux/pci.h>
#include <linux/seq_file.h>
#include <linux/xarray.h>

/* The guest reserves this RAM with memmap=, and the BARs are cut from it. */
#define BARS_AT		0x60000000UL
#define BAR_BYTES	SZ_4M
/* Sixteen cards with two functions each. */
#define MAX_NICS	32
#define MAX_EQS		32
#define Q_SETS		256
#define CAP_TYPES	0x40
#define PPCNT_GROUPS	0x24
#define PPCNT_BYTES	MLX5_FLD_SZ_BYTES(ppcnt_reg, counter_set)
#define GFP_MODEL	(GFP_KERNEL | __GFP_NOFAIL)
#define OP(name)	MLX5_CMD_OP_##name

#ifdef LINUX_5
#define c_eqn_or_apu_element	c_eqn
#define cmd_exec_to		rsvd2[878]
#define cmd_q_init_to		rsvd2[879]
#endif

enum kind { PF, PF_OF_TWO, VF };

/* What the drivers' steering rules can tell apart. */
enum flow { RX_ANY, RX_CE, RX_CNP, TX_ANY, TX_CNP, FLOWS };

struct command {
	u16 opcode, modifier;
	void *in, *out;
	u32 in_bytes, out_bytes;
};

/* A queue of 64-byte entries in the driver's memory. */
struct ring {
	u32 log_size, page_shift, next;
	u64 pages[];
};

struct eq {
	struct ring *ring;
	u64 events;
	u32 vector;
};

struct qp {
	u32 qpc[MLX5_ST_SZ_DW(qpc)];
	u16 uid;
};

struct field;

/* Trains of bursts in which a field rises. With no count, a steady rise. */
struct wave {
	struct list_head list;
	const struct field *field;
	u32 index;
	u64 per_second, at_start, at_end;
	u64 start_ns, length_ns, period_ns, count, step_ns;
	u64 added;
};

struct counters {
	u32 q[Q_SETS][MLX5_ST_SZ_DW(query_q_counter_out)];
	u32 cong[MLX5_ST_SZ_DW(query_cong_statistics_out)];
	u32 vport[MLX5_ST_SZ_DW(query_vport_counter_out)];
	u32 pcie[MLX5_ST_SZ_DW(pcie_perf_cntrs_grp_data_layout)];
	u8 ppcnt[PPCNT_GROUPS][8][PPCNT_BYTES];
};

/* One PCI function. */
struct nic {
	int index;
	enum kind kind;
	u8 config[256], writable[256];
	struct mlx5_init_seg __iomem *iseg;
	struct pci_dev *pdev;
	struct dentry *folder;
	unsigned long rung;
	struct work_struct queue_work;
	struct delayed_work tick;
	wait_queue_head_t mended;

	struct mutex lock;	/* all below */
	u64 queue;
	unsigned long unanswered, busy_until;
	bool link_down, admin_down, dead, stalled;
	u32 beats, fault_changes;
	u32 link_modes, extended_modes;
	u32 next_id, next_qpn, port_set, max_sets;
	u8 caps[CAP_TYPES][MLX5_UN_SZ_BYTES(hca_cap_union)];
	u32 vport[MLX5_ST_SZ_DW(nic_vport_context)];
	struct eq eqs[MAX_EQS];
	struct ida uars, q_sets;
	struct xarray qps, cqs, sqs, registers, faults, tallies;
	struct xarray rules, steered, flow_counters;
	struct counters counters;
	struct list_head waves;
};

/* bus.c */
struct nic *nic_at(unsigned long index);

/* config.c */
extern struct pci_ops config_ops;
void fill_config(struct nic *nic);
void train_pcie(struct nic *nic, u32 generation, u32 lanes);

/* queue.c */
int watch_doorbells(void);
void ignore_doorbells(void);
int start_firmware(struct nic *nic);
void stop_firmware(struct nic *nic);
void set_alive(struct nic *nic, bool alive);
void set_timeout(struct nic *nic, u32 ms);
void hurry(struct nic *nic);

/* faults.c */
void set_fault(struct nic *nic, u64 key, u8 status, u32 delay_us, u32 times);
u8 admit_command(struct nic *nic, struct command *cmd, u32 *delay_us);
void show_tallies(struct nic *nic, struct seq_file *seq);

/* commands.c */
void power_on(struct nic *nic);
void power_off(struct nic *nic);
u32 new_id(struct nic *nic, struct command *cmd);
u8 run_command(struct nic *nic, struct command *cmd);

/* caps.c */
void set_caps(struct nic *nic);

/* registers.c */
u8 access_register(struct nic *nic, struct command *cmd);

/* events.c */
struct ring *new_ring(struct command *cmd, void *pages, u32 log_size,
		      u32 log_page_size);
void *ring_entry(struct ring *ring, u32 number);
void produce(struct ring *ring, void *entry);
u8 create_eq(struct nic *nic, struct command *cmd);
void destroy_eq(struct nic *nic, u32 number);
void post_event(struct nic *nic, u32 number, struct mlx5_eqe *eqe);
void raise_event(struct nic *nic, struct mlx5_eqe *eqe);
void qp_event(struct nic *nic, u8 type, u32 qpn);
void port_changed(struct nic *nic);

/* sends.c */
void create_cq(struct nic *nic, struct command *cmd);
void create_sq(struct nic *nic, struct command *cmd);
void destroy_queue(struct xarray *queues, u32 number);
void destroy_queues(struct nic *nic);
void complete_sends(struct nic *nic);

/* qps.c */
void create_qp(struct nic *nic, struct command *cmd);
u8 qp_command(struct nic *nic, struct command *cmd);
void show_qps(struct nic *nic, struct seq_file *seq);

/* steering.c */
void add_rule(struct nic *nic, struct command *cmd);
void delete_rule(struct nic *nic, struct command *cmd);
void alloc_flow_counter(struct nic *nic, struct command *cmd);
void query_flow_counters(struct nic *nic, struct command *cmd);
void *flow_counter(struct nic *nic, enum flow flow, u32 qpn);

/* fields.c */
const struct field *find_field(const char *name);
int change_field(struct nic *nic, const struct field *field, u32 index,
		 u64 value, bool add);

/* waves.c */
int add_wave(struct nic *nic, const struct wave *shape);
void advance_waves(struct nic *nic);
void stop_waves(struct nic *nic);

/* control.c */
void add_controls(struct nic *nic, struct dentry *root);

#endif
