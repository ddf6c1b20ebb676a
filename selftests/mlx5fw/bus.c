// SPDX-License-Identifier: GPL-2.0
/* A PCI bus of our own. Its debugfs file, mlx5fw/bus, takes these lines:
 *
 *   new N KIND	make function N, and its folder of controls
 *   plug N	show it to the drivers
 *   remove N
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "model.h"

static struct nic *nics[MAX_NICS];
static DEFINE_MUTEX(nics_lock);
static struct dentry *root;
static struct pci_bus *bus;
static struct pci_sysdata sysdata = { .domain = 0x55, .node = NUMA_NO_NODE };
static struct resource window = DEFINE_RES_MEM(BARS_AT, MAX_NICS * BAR_BYTES);
static struct resource buses = { .flags = IORESOURCE_BUS };

struct nic *nic_at(unsigned long index)
{
	return index < MAX_NICS ? READ_ONCE(nics[index]) : NULL;
}

static int new_nic(u32 index, enum kind kind)
{
	struct nic *nic = vzalloc(sizeof(*nic));
	int err;

	if (!nic)
		return -ENOMEM;
	nic->index = index;
	nic->kind = kind;
	fill_config(nic);
	err = start_firmware(nic);
	if (err) {
		vfree(nic);
		return err;
	}
	add_controls(nic, root);
	WRITE_ONCE(nics[index], nic);
	return 0;
}

static int plug_nic(struct nic *nic)
{
	pci_lock_rescan_remove();
	nic->pdev = pci_scan_single_device(bus, PCI_DEVFN(nic->index / 2,
							  nic->index % 2));
	if (nic->pdev) {
		pci_claim_resource(nic->pdev, 0);
		pci_bus_add_device(nic->pdev);
	}
	pci_unlock_rescan_remove();
	return nic->pdev ? 0 : -ENODEV;
}

static void remove_nic(struct nic *nic)
{
	struct pci_dev *pdev = pci_dev_get(nic->pdev);

	if (pdev)
		pci_stop_and_remove_bus_device_locked(pdev);
	WRITE_ONCE(nics[nic->index], NULL);
	debugfs_remove_recursive(nic->folder);
	stop_firmware(nic);
	pci_dev_put(pdev);
	vfree(nic);
}

static int obey(const char *line)
{
	u32 index, kind;
	struct nic *nic;
	char verb[8];
	int words;

	words = sscanf(line, "%7s %u %u", verb, &index, &kind);
	if (words < 2 || index >= MAX_NICS)
		return -EINVAL;
	nic = nics[index];
	if (words == 3 && !strcmp(verb, "new") && kind <= VF)
		return nic ? -EEXIST : new_nic(index, kind);
	if (!nic)
		return -ENODEV;
	if (!strcmp(verb, "plug") && !nic->pdev)
		return plug_nic(nic);
	if (strcmp(verb, "remove"))
		return -EINVAL;
	remove_nic(nic);
	return 0;
}

static ssize_t bus_write(struct file *file, const char __user *text,
			 size_t size, loff_t *at)
{
	char *line = memdup_user_nul(text, size);
	int err;

	if (IS_ERR(line))
		return PTR_ERR(line);
	mutex_lock(&nics_lock);
	err = obey(line);
	mutex_unlock(&nics_lock);
	kfree(line);
	return err ?: size;
}

static const struct file_operations bus_fops = {
	.owner = THIS_MODULE,
	.write = bus_write,
};

static int __init mlx5fw_init(void)
{
	LIST_HEAD(resources);
	int err;

	if (region_intersects(window.start, resource_size(&window),
			      IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT) {
		pr_err("mlx5fw: reserve %pR with memmap=\n", &window);
		return -EBUSY;
	}
	err = watch_doorbells();
	if (err)
		return err;
	pci_add_resource(&resources, &window);
	pci_add_resource(&resources, &buses);
	pci_lock_rescan_remove();
	bus = pci_scan_root_bus(NULL, 0, &config_ops, &sysdata, &resources);
	pci_unlock_rescan_remove();
	if (!bus) {
		ignore_doorbells();
		return -ENODEV;
	}
	root = debugfs_create_dir("mlx5fw", NULL);
	debugfs_create_file("bus", 0200, root, NULL, &bus_fops);
	return 0;
}

static void __exit mlx5fw_exit(void)
{
	int i;

	for (i = 0; i < MAX_NICS; i++)
		if (nics[i])
			remove_nic(nics[i]);
	debugfs_remove_recursive(root);
	pci_lock_rescan_remove();
	pci_stop_root_bus(bus);
	pci_remove_root_bus(bus);
	pci_unlock_rescan_remove();
	ignore_doorbells();
}

module_init(mlx5fw_init);
module_exit(mlx5fw_exit);
MODULE_DESCRIPTION("A model of ConnectX firmware, for tests");
MODULE_LICENSE("GPL");
