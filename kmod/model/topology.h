/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCETEL_TOPOLOGY_H
#define ROCETEL_TOPOLOGY_H

#include <linux/netdevice.h>
#include <linux/rocetel.h>

int rocetel_topology_init(void);
void rocetel_topology_exit(void);
void rocetel_topology_changed(void);
void rocetel_topology_start(void);
void rocetel_topology_settle(void);
int rocetel_topology_set_tap(struct net_device *dev,
			     enum rocetel_tap_mode mode);

#endif
