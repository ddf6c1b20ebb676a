/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCETEL_OUTPUT_H
#define ROCETEL_OUTPUT_H

int rocetel_netlink_init(void);
void rocetel_netlink_exit(void);
void rocetel_debugfs_init(void);
void rocetel_debugfs_exit(void);

#endif
