/* SPDX-License-Identifier: GPL-2.0 */
/* Reads mlx5's firmware commands on QPs. It also builds in userspace, to be
 * fuzzed.
 */
#ifndef ROCETEL_DEVX_DECODE_H
#define ROCETEL_DEVX_DECODE_H

#include <linux/types.h>

enum rocetel_devx_kind {
	ROCETEL_DEVX_OTHER,
	ROCETEL_DEVX_CREATE,
	/* By the kernel or through verbs. */
	ROCETEL_DEVX_OTHER_CREATE,
	ROCETEL_DEVX_MODIFY,
	ROCETEL_DEVX_QUERY,
	ROCETEL_DEVX_DESTROY,
	/* A counter set for a program alone, and one that the port sums. */
	ROCETEL_DEVX_PRIVATE_SET,
	ROCETEL_DEVX_DRIVER_SET,
};

#define DEVX_HAS_STATE		0x01
#define DEVX_HAS_PORT		0x02
#define DEVX_HAS_SET		0x04
/* The remote QP and the MTU. */
#define DEVX_HAS_PEER		0x08
#define DEVX_HAS_PATH		0x10
#define DEVX_HAS_TIMEOUT	0x20

struct rocetel_devx_command {
	__u32 qpn;
	__u32 rqpn;
	__u32 flow_label;
	__u8 dst[16];
	/* 0 for a command of the kernel's own. */
	__u16 uid;
	__u16 sport;
	__u16 mtu;
	__u8 has;
	/* These two are in rocetel's own terms. */
	__u8 type;
	__u8 state;
	__u8 port;
	__u8 counter_set;
	__u8 gid_index;
	__u8 dscp;
	__u8 eth_prio;
	__u8 timeout;

	/* The answer to a query. */
	__u8 outstanding;
	__u8 retries;
	__u32 sq_psn;
	__u32 rq_psn;
	__u32 acked_psn;
};

/* For a command that the firmware has accepted. Reads nothing past either
 * length, and writes all of @command.
 */
enum rocetel_devx_kind
rocetel_devx_decode(const __u8 *in, int in_len, const __u8 *out, int out_len,
		    struct rocetel_devx_command *command);

#endif
