// SPDX-License-Identifier: GPL-2.0
/* How long each driver call takes, and whether it fails. */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/rtnetlink.h>
#include <linux/seq_file.h>

#include "simnic.h"

#define MUTEX_FLAG_BITS 0x07UL

static const char * const op_names[SIM_OPS] = {
	[SIM_DRVINFO] = "drvinfo",
	[SIM_SSET_COUNT] = "sset_count",
	[SIM_STRINGS] = "strings",
	[SIM_ETHTOOL_STATS] = "ethtool_stats",
	[SIM_PAUSE_STATS] = "pause_stats",
	[SIM_PAUSE_PARAM] = "pause_param",
	[SIM_TUNABLE] = "tunable",
	[SIM_LINK_SETTINGS] = "link_settings",
	[SIM_GETPFC] = "getpfc",
	[SIM_GETETS] = "getets",
	[SIM_QUERY_PORT] = "query_port",
	[SIM_PORT_STATS] = "port_stats",
	[SIM_DEVICE_STATS] = "device_stats",
	[SIM_SET_ALLOC] = "set_alloc",
	[SIM_SET_FREE] = "set_free",
	[SIM_SET_STATS] = "set_stats",
	[SIM_BIND] = "bind",
	[SIM_UNBIND] = "unbind",
	[SIM_CREATE_QP] = "create_qp",
	[SIM_MODIFY_QP] = "modify_qp",
	[SIM_QUERY_QP] = "query_qp",
	[SIM_DESTROY_QP] = "destroy_qp",
	[SIM_ALLOC_MR] = "alloc_mr",
};

int sim_firmware(struct simnic *nic, enum sim_op op)
{
	struct sim_call *call = &nic->call[op];
	u32 delay_us = READ_ONCE(call->delay_us);

	might_sleep();
	atomic64_inc(&call->calls);
	if (delay_us)
		usleep_range(delay_us, delay_us + 1);
	return -READ_ONCE(call->error);
}

/* Unlike lockdep's assertion, this works on a distribution's kernel. */
void sim_assert_held(struct mutex *lock)
{
	unsigned long owner = atomic_long_read(&lock->owner) & ~MUTEX_FLAG_BITS;

	WARN(owner != (unsigned long)current,
	     "simnic: called without the core's lock\n");
}

void sim_assert_rtnl(void)
{
	WARN(!rtnl_is_locked() || (debug_locks && !lockdep_rtnl_is_held()),
	     "simnic: called without RTNL\n");
}

/* call OP DELAY_US ERRNO */
int sim_cmd_call(struct simnic *nic, const struct sim_command *cmd)
{
	u32 delay_us, error;
	char name[32];
	int op;

	if (sscanf(cmd->args, "%31s %u %u", name, &delay_us, &error) != 3 ||
	    error > MAX_ERRNO)
		return -EINVAL;
	op = match_string(op_names, SIM_OPS, name);
	if (op < 0)
		return op;
	WRITE_ONCE(nic->call[op].delay_us, delay_us);
	WRITE_ONCE(nic->call[op].error, error);
	return 0;
}

static int calls_show(struct seq_file *file, void *unused)
{
	struct simnic *nic = file->private;
	int op;

	for (op = 0; op < SIM_OPS; op++)
		seq_printf(file, "%s %lld\n", op_names[op],
			   atomic64_read(&nic->call[op].calls));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(calls);

struct dentry *sim_calls_file(struct simnic *nic, struct dentry *folder)
{
	return debugfs_create_file(nic->name, 0400, folder, nic, &calls_fops);
}
