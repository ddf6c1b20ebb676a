// SPDX-License-Identifier: GPL-2.0
/* The control file, simnic/control in debugfs. Each line written to it is
 * "NIC COMMAND ARGUMENTS". The lines of one write share one instant.
 */
#include <linux/debugfs.h>
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "simnic.h"

#define SIM_MAX_WRITE SZ_1M

static DEFINE_MUTEX(control_lock);	/* nics, and what commands change */
static LIST_HEAD(nics);
static struct dentry *folder;

struct simnic *sim_find(const char *name)
{
	struct simnic *nic;

	lockdep_assert_held(&control_lock);
	list_for_each_entry(nic, &nics, node)
		if (!strcmp(nic->name, name))
			return nic;
	return NULL;
}

/* new DRIVER BUS STATS */
static int create(const char *name, const char *args)
{
	struct net_device *netdev;
	struct simnic *nic;
	int err = -EINVAL;
	char bus[32];

	if (sim_find(name))
		return -EEXIST;
	netdev = alloc_etherdev(sizeof(*nic));
	if (!netdev)
		return -ENOMEM;
	nic = netdev_priv(netdev);
	if (strscpy(nic->name, name, IFNAMSIZ) < 0 ||
	    sscanf(args, "%31s %31s %u", nic->driver, bus,
		   &nic->stats_max) != 3)
		goto free_netdev;
	err = -ENOMEM;
	nic->stats = kvcalloc(nic->stats_max, sizeof(*nic->stats), GFP_KERNEL);
	if (!nic->stats)
		goto free_netdev;
	nic->function = root_device_register(bus);
	err = PTR_ERR_OR_ZERO(nic->function);
	if (err)
		goto free_stats;

	nic->netdev = netdev;
	mutex_init(&nic->lock);
	INIT_LIST_HEAD(&nic->busy_qps);
	nic->calls_file = sim_calls_file(nic, folder);
	list_add(&nic->node, &nics);
	return 0;

free_stats:
	kvfree(nic->stats);
free_netdev:
	free_netdev(netdev);
	return err;
}

static int cmd_remove(struct simnic *nic, const struct sim_command *cmd)
{
	struct simnic *other;

	sim_cmd_no_rdma(nic, cmd);
	list_for_each_entry(other, &nics, node)
		if (other->rdma &&
		    rcu_access_pointer(other->rdma->netdev) == nic->netdev)
			sim_rdma_attach(other, other->netdev);
	if (nic->netdev->reg_state == NETREG_REGISTERED)
		unregister_netdev(nic->netdev);
	list_del(&nic->node);
	debugfs_remove(nic->calls_file);
	root_device_unregister(nic->function);
	sim_stats_free(nic);
	free_netdev(nic->netdev);
	return 0;
}

#define OPTION(field) { #field, offsetof(struct sim_options, field) }

static const struct {
	const char *name;
	size_t offset;
} options[] = {
	OPTION(speed), OPTION(refresh_ms), OPTION(instance_lock), OPTION(dcb),
	OPTION(dcb_cached), OPTION(pfc), OPTION(flip_pfc), OPTION(rx_pause),
	OPTION(tx_pause), OPTION(has_watchdog), OPTION(watchdog_ms),
	OPTION(driver_id), OPTION(iwarp), OPTION(netdev_op),
	OPTION(port_takes_rtnl), OPTION(private_stats),
	OPTION(failure_freezes), OPTION(max_sets), OPTION(query),
	OPTION(query_sl), OPTION(query_label), OPTION(own_classes),
	OPTION(qp_mrs), OPTION(firmware_dcbx), OPTION(link_errors),
};

/* option NAME VALUE */
static int cmd_option(struct simnic *nic, const struct sim_command *cmd)
{
	char name[32];
	u32 value;
	int i;

	if (sscanf(cmd->args, "%31s %u", name, &value) != 2)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(options); i++) {
		if (strcmp(options[i].name, name))
			continue;
		*(u32 *)((void *)&nic->opt + options[i].offset) = value;
		return 0;
	}
	return -EINVAL;
}

#define NEEDS_RDMA	BIT(0)
#define NEEDS_LOCK	BIT(1)

static const struct {
	const char *name;
	int (*run)(struct simnic *nic, const struct sim_command *cmd);
	unsigned int needs;
} commands[] = {
	{ "stat", sim_cmd_stat },
	{ "option", cmd_option },
	{ "call", sim_cmd_call },
	{ "netdev", sim_cmd_netdev },
	{ "dscp", sim_cmd_dscp },
	{ "rdma", sim_cmd_rdma },
	{ "set", sim_cmd_set, NEEDS_LOCK },
	{ "rate", sim_cmd_rate, NEEDS_LOCK },
	{ "wave", sim_cmd_wave, NEEDS_LOCK },
	{ "unreadable", sim_cmd_unreadable },
	{ "remove", cmd_remove },
	{ "no_rdma", sim_cmd_no_rdma, NEEDS_RDMA },
	{ "attach", sim_cmd_attach, NEEDS_RDMA },
	{ "qps", sim_cmd_qps, NEEDS_RDMA },
	{ "destroy", sim_cmd_destroy, NEEDS_RDMA },
	{ "fail", sim_cmd_fail, NEEDS_RDMA },
	{ "feed", sim_cmd_feed, NEEDS_RDMA | NEEDS_LOCK },
};

/* One packet moves several counters at once, as its port's and its set's. So a
 * NIC stays locked from one line that changes a value to the next.
 */
static void hold(struct simnic **held, struct simnic *nic)
{
	if (*held == nic)
		return;
	if (*held)
		mutex_unlock(&(*held)->lock);
	if (nic)
		mutex_lock(&nic->lock);
	*held = nic;
}

static int run_line(char *line, u64 now, struct simnic **held)
{
	const char *name = strsep(&line, " ");
	const char *verb = strsep(&line, " ");
	struct sim_command cmd = { .args = line ?: "", .now = now };
	struct simnic *nic = sim_find(name);
	int i;

	if (!verb)
		return -EINVAL;
	if (!strcmp(verb, "new")) {
		hold(held, NULL);
		return create(name, cmd.args);
	}
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(commands[i].name, verb))
			continue;
		if (!nic || (commands[i].needs & NEEDS_RDMA && !nic->rdma))
			return -ENODEV;
		hold(held, commands[i].needs & NEEDS_LOCK ? nic : NULL);
		return commands[i].run(nic, &cmd);
	}
	return -EINVAL;
}

static ssize_t control_write(struct file *file, const char __user *from,
			     size_t size, loff_t *position)
{
	struct simnic *held = NULL;
	char *text, *rest, *line;
	int err = 0;
	u64 now;

	if (size > SIM_MAX_WRITE)
		return -E2BIG;
	text = memdup_user_nul(from, size);
	if (IS_ERR(text))
		return PTR_ERR(text);

	mutex_lock(&control_lock);
	now = ktime_get_ns();
	for (rest = text; !err && (line = strsep(&rest, "\n"));)
		if (*line)
			err = run_line(line, now, &held);
	hold(&held, NULL);
	mutex_unlock(&control_lock);
	kfree(text);
	return err ?: size;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.write = control_write,
};

static int __init simnic_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("control", 0200, folder, NULL, &control_fops);
	return 0;
}

static void __exit simnic_exit(void)
{
	mutex_lock(&control_lock);
	while (!list_empty(&nics))
		cmd_remove(list_first_entry(&nics, struct simnic, node), NULL);
	mutex_unlock(&control_lock);
	debugfs_remove(folder);
}

module_init(simnic_init);
module_exit(simnic_exit);
MODULE_DESCRIPTION("Simulated RoCE NIC for tests");
MODULE_LICENSE("GPL");
