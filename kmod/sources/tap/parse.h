/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes to a description of a RoCEv2 or pause frame. It keeps no state and
 * calls nothing, so it also builds on the host.
 */
#ifndef ROCETEL_PARSE_H
#define ROCETEL_PARSE_H

#include <linux/types.h>

/* The most that is read: 2 tags, IPv4 with options, UDP, BTH, XRCETH, RETH. */
#define ROCETEL_PARSE_MAX	(2 * 4 + 60 + 8 + 12 + 4 + 16)

#define ROCETEL_ECN_MASK	3
#define ROCETEL_ECN_CE		3
#define ROCETEL_OPCODE_CNP	0x81

enum rocetel_frame_kind {
	ROCETEL_FRAME_OTHER,
	ROCETEL_FRAME_ROCE,
	ROCETEL_FRAME_PFC,
	ROCETEL_FRAME_LINK_PAUSE,
	/* RoCE or pause frames, with nothing else to say about them: */
	ROCETEL_FRAME_TRUNCATED,
	ROCETEL_FRAME_MALFORMED,
};

/* An RC or XRC packet's part in the PSN sequence. */
enum rocetel_role {
	ROCETEL_ROLE_NONE,
	ROCETEL_ROLE_REQUEST,
	ROCETEL_ROLE_READ_RESPONSE,
	ROCETEL_ROLE_ACK,
	/* NAKs come last. */
	ROCETEL_ROLE_RNR_NAK,
	ROCETEL_ROLE_SEQ_NAK,
	ROCETEL_ROLE_ERROR_NAK,
};

struct rocetel_frame {
	/* IPv4 addresses are mapped into IPv6, as they are in GIDs. */
	__u8 src[16];
	__u8 dst[16];
	__u32 ip_len;
	__u32 dqpn;
	__u32 psn;
	/* Bytes that a read request asks for, else 0. */
	__u32 read_len;
	/* The sender of a UD packet, if its DETH is there, else 0. */
	__u32 datagram_qpn;
	__u16 sport;
	/* The outer tag, if @tagged. */
	__u16 tci;
	__u8 tagged;
	__u8 tos;
	__u8 opcode;
	__u8 role;
	/* Set only for a NAK. */
	__u8 nak_code;
	__u8 wants_ack;
	/* The headers are whole, but the frame is shorter than @ip_len. */
	__u8 snapped;
	/* Pause frames. A link-level pause has its time in @quanta[0]. */
	__u8 paused_prios;
	__u16 quanta[8];
};

/**
 * rocetel_parse() - describe a frame
 * @ethertype: from the Ethernet header, in host order
 * @data: what follows that header
 * @len: length of the frame from @data; only the first ROCETEL_PARSE_MAX bytes
 *	 need be present
 * @frame: filled in as far as the returned kind calls for
 *
 * Return: the kind of frame. One that ends before it shows itself to be RoCE or
 * a pause is ROCETEL_FRAME_OTHER.
 */
enum rocetel_frame_kind rocetel_parse(__u16 ethertype, const __u8 *data,
				      __u32 len, struct rocetel_frame *frame);

#endif
