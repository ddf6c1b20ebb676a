// SPDX-License-Identifier: GPL-2.0
/* Count commands, and refuse or delay the chosen ones.
 *
 * A key is the opcode << 24 | the register << 8 | PPCNT's group. In a fault's
 * key, trailing parts that are all ones match anything.
 */
#include "model.h"

struct fault {
	u8 status;
	u32 delay_us, times;
};

static unsigned long key_of(struct command *cmd)
{
	void *data = MLX5_ADDR_OF(access_register_in, cmd->in, register_data);
	u16 id = MLX5_GET(access_register_in, cmd->in, register_id);
	unsigned long key = (unsigned long)cmd->opcode << 24;

	if (cmd->opcode != OP(ACCESS_REG))
		return key;
	if (id == MLX5_REG_PPCNT)
		key |= MLX5_GET(ppcnt_reg, data, grp);
	return key | id << 8;
}

/* With no times it lasts. Any change ends the delay of a waiting command. */
void set_fault(struct nic *nic, u64 key, u8 status, u32 delay_us, u32 times)
{
	struct fault *fault = NULL;

	lockdep_assert_held(&nic->lock);
	if (status || delay_us) {
		fault = kmalloc(sizeof(*fault), GFP_MODEL);
		*fault = (struct fault){ status, delay_us, times };
	}
	kfree(xa_store(&nic->faults, key, fault, GFP_MODEL));
	WRITE_ONCE(nic->fault_changes, nic->fault_changes + 1);
	wake_up(&nic->mended);
}

/* Return the status with which to refuse the command, or 0 to run it. */
u8 admit_command(struct nic *nic, struct command *cmd, u32 *delay_us)
{
	static const unsigned long any[] = { 0, 0xff, 0xffffff, 0xffffffffff };
	unsigned long key = key_of(cmd);
	unsigned long tally = xa_to_value(xa_load(&nic->tallies, key));
	struct fault *fault;
	u8 status;
	int i;

	xa_store(&nic->tallies, key, xa_mk_value(tally + 1), GFP_MODEL);
	*delay_us = 0;
	for (i = 0; i < ARRAY_SIZE(any); i++) {
		fault = xa_load(&nic->faults, key | any[i]);
		if (!fault)
			continue;
		*delay_us = fault->delay_us;
		status = fault->status;
		if (fault->times && !--fault->times)
			kfree(xa_erase(&nic->faults, key | any[i]));
		return status;
	}
	return 0;
}

void show_tallies(struct nic *nic, struct seq_file *seq)
{
	unsigned long key;
	void *tally;

	xa_for_each(&nic->tallies, key, tally)
		seq_printf(seq, "%#lx %lu\n", key, xa_to_value(tally));
}
