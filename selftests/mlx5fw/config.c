// SPDX-License-Identifier: GPL-2.0
/* The PCI configuration space of a ConnectX-6 Dx, or of its VF. */
#include "model.h"

#define PF_ID		0x101d
#define VF_ID		0x101e
#define EXPRESS		0x60
#define MSIX		0xa0
/* One for events and one for completions, so the netdev has one channel. */
#define VECTORS		2

static struct nic *function(unsigned int devfn)
{
	if (PCI_FUNC(devfn) > 1)
		return NULL;
	return nic_at(PCI_SLOT(devfn) * 2 + PCI_FUNC(devfn));
}

static int config_read(struct pci_bus *bus, unsigned int devfn, int at,
		       int size, u32 *value)
{
	struct nic *nic = function(devfn);

	*value = nic ? 0 : ~0;
	if (nic && at + size <= sizeof(nic->config))
		memcpy(value, nic->config + at, size);
	return 0;
}

static int config_write(struct pci_bus *bus, unsigned int devfn, int at,
			int size, u32 value)
{
	struct nic *nic = function(devfn);

	for (; nic && size-- && at < sizeof(nic->config); at++, value >>= 8)
		nic->config[at] = (nic->config[at] & ~nic->writable[at]) |
				  (value & nic->writable[at]);
	return 0;
}

struct pci_ops config_ops = { .read = config_read, .write = config_write };

static void word(struct nic *nic, int at, u32 value, u32 writable)
{
	memcpy(nic->config + at, &value, sizeof(value));
	memcpy(nic->writable + at, &writable, sizeof(writable));
}

void train_pcie(struct nic *nic, u32 generation, u32 lanes)
{
	word(nic, EXPRESS + PCI_EXP_LNKCTL, (lanes << 4 | generation) << 16, 0);
}

void fill_config(struct nic *nic)
{
	u32 id = nic->kind == VF ? VF_ID : PF_ID;

	word(nic, PCI_VENDOR_ID, id << 16 | PCI_VENDOR_ID_MELLANOX, 0);
	word(nic, PCI_COMMAND, PCI_STATUS_CAP_LIST << 16, 0x0546);
	word(nic, PCI_CLASS_REVISION, PCI_CLASS_NETWORK_ETHERNET << 16, 0);
	word(nic, PCI_BASE_ADDRESS_0, BARS_AT + nic->index * BAR_BYTES,
	     ~(BAR_BYTES - 1));
	word(nic, PCI_CAPABILITY_LIST, EXPRESS, 0);
	word(nic, EXPRESS, 2 << 16 | MSIX << 8 | PCI_CAP_ID_EXP, 0);
	word(nic, EXPRESS + PCI_EXP_DEVCTL, 0, 0x7fff);
	word(nic, EXPRESS + PCI_EXP_LNKCAP, 16 << 4 | 4, 0);
	word(nic, EXPRESS + PCI_EXP_LNKCAP2, 0x1e, 0);
	train_pcie(nic, 4, 16);
	word(nic, MSIX, (VECTORS - 1) << 16 | PCI_CAP_ID_MSIX, 0xc0000000);
	word(nic, MSIX + PCI_MSIX_TABLE, 0x4000, 0);
	word(nic, MSIX + PCI_MSIX_PBA, 0x5000, 0);
}
