/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's headers that nearly every file needs. See cc. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/rtnetlink.h>
#include <net/genetlink.h>
#include <rdma/ib_verbs.h>
