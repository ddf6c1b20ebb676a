// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include "parse.h"

#define VLAN_LEN	4
#define MAX_TAGS	2
#define IPV4_LEN	20
#define IPV6_LEN	40
#define UDP_LEN		8
#define BTH_LEN		12
#define AETH_LEN	4
#define DETH_LEN	8
#define RETH_LEN	16
#define XRCETH_LEN	4
#define ICRC_LEN	4

#define PROTO_UDP	17
#define ROCE_PORT	4791
#define IPV4_MORE	0x2000
#define IPV4_OFFSET	0x1fff

#define CONTROL_PAUSE	0x0001
#define CONTROL_PFC	0x0101

/* A BTH opcode is a transport in three bits, and an operation in five. */
#define TRANSPORT_MASK	0xe0
#define TRANSPORT_RC	0x00
#define TRANSPORT_UD	0x60
#define TRANSPORT_XRC	0xa0
#define OP_READ		0x0c
#define OP_READ_FIRST	0x0d
#define OP_READ_ONLY	0x10
#define OP_ACK		0x11
#define OP_ATOMIC_ACK	0x12
#define OP_COMPARE_SWAP	0x13
#define OP_FETCH_ADD	0x14

static __u16 be16(const __u8 *p)
{
	return p[0] << 8 | p[1];
}

static __u32 be32(const __u8 *p)
{
	return (__u32)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}

/* QP and sequence numbers share their word with a byte of flags. */
static __u32 low24(const __u8 *p)
{
	return be32(p) & 0xffffff;
}

static __u8 aeth_role(__u8 syndrome)
{
	switch (syndrome >> 5 & 3) {
	case 0:
		return ROCETEL_ROLE_ACK;
	case 1:
		return ROCETEL_ROLE_RNR_NAK;
	case 3:
		return syndrome & 0x1f ? ROCETEL_ROLE_ERROR_NAK :
					 ROCETEL_ROLE_SEQ_NAK;
	default:
		return ROCETEL_ROLE_NONE;
	}
}

/* @len bytes are present, of the @claimed that the IP header promises. */
static __always_inline enum rocetel_frame_kind
parse_bth(const __u8 *bth, __u32 len, __u32 claimed,
	  struct rocetel_frame *frame)
{
	__u32 transport = bth[0] & TRANSPORT_MASK;
	__u32 op = bth[0] & ~TRANSPORT_MASK;
	__u32 need = BTH_LEN;

	/* The transport header version has only ever been 0. */
	if (bth[1] & 0xf)
		return ROCETEL_FRAME_MALFORMED;

	frame->opcode = bth[0];
	frame->dqpn = low24(bth + 4);
	frame->wants_ack = bth[8] >> 7;
	frame->psn = low24(bth + 8);
	frame->read_len = 0;
	frame->role = ROCETEL_ROLE_NONE;
	frame->snapped = len < claimed;
	frame->datagram_qpn = 0;
	if (transport == TRANSPORT_UD && len >= BTH_LEN + DETH_LEN &&
	    claimed >= BTH_LEN + DETH_LEN)
		frame->datagram_qpn = low24(bth + BTH_LEN + 4);
	if (transport != TRANSPORT_RC && transport != TRANSPORT_XRC)
		return ROCETEL_FRAME_ROCE;

	frame->role = ROCETEL_ROLE_REQUEST;
	/* Sends and writes are most of the traffic, and need no more. */
	if (op < OP_READ)
		return ROCETEL_FRAME_ROCE;

	if (op == OP_READ)
		need += RETH_LEN + (transport == TRANSPORT_XRC) * XRCETH_LEN;
	else if (op == OP_ACK || op == OP_ATOMIC_ACK)
		need += AETH_LEN;
	if (claimed < need + ICRC_LEN)
		return ROCETEL_FRAME_MALFORMED;
	if (len < need)
		return ROCETEL_FRAME_TRUNCATED;

	if (op == OP_ACK || op == OP_ATOMIC_ACK) {
		frame->role = aeth_role(bth[BTH_LEN]);
		frame->nak_code = bth[BTH_LEN] & 0x1f;
	} else if (op >= OP_READ_FIRST && op <= OP_READ_ONLY) {
		frame->role = ROCETEL_ROLE_READ_RESPONSE;
	}

	if (op == OP_READ)
		frame->read_len = be32(bth + need - 4);
	if (op == OP_READ || op == OP_COMPARE_SWAP || op == OP_FETCH_ADD)
		frame->wants_ack = 1;
	return ROCETEL_FRAME_ROCE;
}

static int is_roce_port(const __u8 *ip, __u32 len, __u32 header_len)
{
	return len >= header_len + 4 && be16(ip + header_len + 2) == ROCE_PORT;
}

static __always_inline enum rocetel_frame_kind
parse_udp(const __u8 *ip, __u32 len, __u32 header_len,
	  struct rocetel_frame *frame)
{
	__u32 bth = header_len + UDP_LEN;
	const __u8 *udp = ip + header_len;

	if (frame->ip_len < bth + BTH_LEN + ICRC_LEN)
		return ROCETEL_FRAME_MALFORMED;
	if (len < bth + BTH_LEN)
		return ROCETEL_FRAME_TRUNCATED;
	if (be16(udp + 4) != frame->ip_len - header_len)
		return ROCETEL_FRAME_MALFORMED;

	frame->sport = be16(udp);
	return parse_bth(ip + bth, len - bth, frame->ip_len - bth, frame);
}

static void map_ipv4(__u8 *to, const __u8 *from)
{
	__builtin_memcpy(to, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
	__builtin_memcpy(to + 12, from, 4);
}

static enum rocetel_frame_kind parse_ipv4(const __u8 *ip, __u32 len,
					  struct rocetel_frame *frame)
{
	__u32 header_len;

	if (len < IPV4_LEN || ip[9] != PROTO_UDP || ip[0] >> 4 != 4)
		return ROCETEL_FRAME_OTHER;

	header_len = (ip[0] & 0xf) * 4;
	if (header_len < IPV4_LEN || be16(ip + 6) & IPV4_OFFSET ||
	    !is_roce_port(ip, len, header_len))
		return ROCETEL_FRAME_OTHER;
	/* RoCE is never fragmented. */
	if (be16(ip + 6) & IPV4_MORE)
		return ROCETEL_FRAME_MALFORMED;

	frame->tos = ip[1];
	frame->ip_len = be16(ip + 2);
	map_ipv4(frame->src, ip + 12);
	map_ipv4(frame->dst, ip + 16);
	return parse_udp(ip, len, header_len, frame);
}

/* RoCEv2 allows no extension headers. */
static enum rocetel_frame_kind parse_ipv6(const __u8 *ip, __u32 len,
					  struct rocetel_frame *frame)
{
	if (!is_roce_port(ip, len, IPV6_LEN) || ip[6] != PROTO_UDP ||
	    ip[0] >> 4 != 6)
		return ROCETEL_FRAME_OTHER;

	frame->tos = be16(ip) >> 4;
	frame->ip_len = IPV6_LEN + be16(ip + 4);
	__builtin_memcpy(frame->src, ip + 8, 16);
	__builtin_memcpy(frame->dst, ip + 24, 16);
	return parse_udp(ip, len, IPV6_LEN, frame);
}

static enum rocetel_frame_kind parse_control(const __u8 *data, __u32 len,
					     struct rocetel_frame *frame)
{
	int prio;

	if (len < 2)
		return ROCETEL_FRAME_TRUNCATED;

	switch (be16(data)) {
	case CONTROL_PAUSE:
		if (len < 4)
			return ROCETEL_FRAME_TRUNCATED;
		frame->quanta[0] = be16(data + 2);
		return ROCETEL_FRAME_LINK_PAUSE;
	case CONTROL_PFC:
		if (len < 4 + sizeof(frame->quanta))
			return ROCETEL_FRAME_TRUNCATED;
		/* 802.1Qbb has the receiver ignore the vector's high byte. */
		frame->paused_prios = data[3];
		for (prio = 0; prio < 8; prio++)
			frame->quanta[prio] = be16(data + 4 + 2 * prio);
		return ROCETEL_FRAME_PFC;
	default:
		return ROCETEL_FRAME_OTHER;
	}
}

enum rocetel_frame_kind rocetel_parse(__u16 ethertype, const __u8 *data,
				      __u32 len, struct rocetel_frame *frame)
{
	int tags = 0;

	frame->tagged = 0;
	while (ethertype == ETH_P_8021Q || ethertype == ETH_P_8021AD) {
		if (len < VLAN_LEN || ++tags > MAX_TAGS)
			return ROCETEL_FRAME_OTHER;
		if (!frame->tagged)
			frame->tci = be16(data);
		frame->tagged = 1;
		ethertype = be16(data + 2);
		data += VLAN_LEN;
		len -= VLAN_LEN;
	}

	switch (ethertype) {
	case ETH_P_IP:
		return parse_ipv4(data, len, frame);
	case ETH_P_IPV6:
		return parse_ipv6(data, len, frame);
	case ETH_P_PAUSE:
		return parse_control(data, len, frame);
	default:
		return ROCETEL_FRAME_OTHER;
	}
}
