// SPDX-License-Identifier: GPL-2.0
/* debugfs: mlx5fw/N/, for lib/mlx5.py. The lines of one write to "control" take
 * effect at the same instant.
 *
 *   set|add|rate FIELD INDEX VALUE	see fields.c; a rate is per second
 *   wave FIELD INDEX PER_SECOND AT_START AT_END AFTER LENGTH PERIOD COUNT STEP
 *					times are in nanoseconds
 *   reset				zero and stop every counter
 *   fault KEY STATUS DELAY_US TIMES	see faults.c
 *   alive 0|1, timeout MS, sets COUNT, event TYPE QPN
 *   link 0|1, modes PTYS_MASK EXTENDED_MASK, pcie GENERATION LANES
 */
#include <linux/debugfs.h>

#include "model.h"

static int obey_field(struct nic *nic, const char *line, u64 now)
{
	struct wave wave = {};
	char verb[8], name[64];
	int words;

	words = sscanf(line,
		       "%7s %63s %u %llu %llu %llu %llu %llu %llu %llu %llu",
		       verb, name, &wave.index, &wave.per_second,
		       &wave.at_start, &wave.at_end, &wave.start_ns,
		       &wave.length_ns, &wave.period_ns, &wave.count,
		       &wave.step_ns);
	wave.field = words >= 4 ? find_field(name) : NULL;
	wave.start_ns += now;
	if (!wave.field)
		return -EINVAL;
	if (!strcmp(verb, "set") || !strcmp(verb, "add"))
		return change_field(nic, wave.field, wave.index,
				    wave.per_second, !strcmp(verb, "add"));
	if (!strcmp(verb, "rate") || !strcmp(verb, "wave"))
		return add_wave(nic, &wave);
	return -EINVAL;
}

static void set_link(struct nic *nic, bool up)
{
	if (!up && !nic->link_down)
		change_field(nic, find_field("phy.link_down_events"), 0, 1,
			     true);
	nic->link_down = !up;
	port_changed(nic);
}

static int obey(struct nic *nic, const char *line, u64 now)
{
	u32 a, b, c;
	u64 key;

	if (!strcmp(line, "reset")) {
		stop_waves(nic);
		memset(&nic->counters, 0, sizeof(nic->counters));
	} else if (sscanf(line, "fault %llx %u %u %u", &key, &a, &b, &c) == 4) {
		set_fault(nic, key, a, b, c);
	} else if (sscanf(line, "alive %u", &a) == 1) {
		set_alive(nic, a);
	} else if (sscanf(line, "timeout %u", &a) == 1) {
		set_timeout(nic, a);
	} else if (sscanf(line, "sets %u", &a) == 1) {
		nic->max_sets = min(a, Q_SETS - 1U);
	} else if (sscanf(line, "event %u %u", &a, &b) == 2) {
		qp_event(nic, a, b);
	} else if (sscanf(line, "link %u", &a) == 1) {
		set_link(nic, a);
	} else if (sscanf(line, "modes %u %u", &a, &b) == 2) {
		nic->link_modes = a;
		nic->extended_modes = b;
	} else if (sscanf(line, "pcie %u %u", &a, &b) == 2) {
		train_pcie(nic, a & 0xf, b & 0x3f);
	} else if (*line) {
		return obey_field(nic, line, now);
	}
	return 0;
}

static ssize_t control_write(struct file *file, const char __user *user,
			     size_t size, loff_t *at)
{
	char *text = memdup_user_nul(user, size), *rest = text;
	struct nic *nic = file->private_data;
	int err = 0;
	u64 now;

	if (IS_ERR(text))
		return PTR_ERR(text);
	mutex_lock(&nic->lock);
	advance_waves(nic);
	now = ktime_get_ns();
	while (rest && !err)
		err = obey(nic, strsep(&rest, "\n"), now);
	mutex_unlock(&nic->lock);
	kfree(text);
	return err ?: size;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = control_write,
};

static int commands_show(struct seq_file *seq, void *unused)
{
	struct nic *nic = seq->private;

	mutex_lock(&nic->lock);
	show_tallies(nic, seq);
	mutex_unlock(&nic->lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(commands);

static int qps_show(struct seq_file *seq, void *unused)
{
	struct nic *nic = seq->private;

	mutex_lock(&nic->lock);
	show_qps(nic, seq);
	mutex_unlock(&nic->lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(qps);

void add_controls(struct nic *nic, struct dentry *root)
{
	char name[12];

	snprintf(name, sizeof(name), "%d", nic->index);
	nic->folder = debugfs_create_dir(name, root);
	debugfs_create_file("control", 0200, nic->folder, nic, &control_fops);
	debugfs_create_file("commands", 0400, nic->folder, nic, &commands_fops);
	debugfs_create_file("qps", 0400, nic->folder, nic, &qps_fops);
	debugfs_create_bool("stalled", 0400, nic->folder, &nic->stalled);
	debugfs_create_u32("next_qpn", 0600, nic->folder, &nic->next_qpn);
}
