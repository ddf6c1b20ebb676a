// SPDX-License-Identifier: GPL-2.0
/* A program wrote the command, so no length or field is trusted. */
#include <linux/rocetel.h>

#include "decode.h"

enum {
	CREATE_QP = 0x500, DESTROY_QP, RST2INIT, INIT2RTR, RTR2RTS, RTS2RTS,
	SQERR2RTS, TO_ERR, TO_RST = 0x50a, QUERY_QP,
	CREATE_DCT = 0x710, DESTROY_DCT, ALLOC_Q_COUNTER = 0x771,
};

/* A field is its first bit and its width, as in mlx5_ifc.h. Firmware fixes the
 * layout, so it is the same under every kernel.
 */
#define FIELD(bit, width) ((bit) << 8 | (width))
#define OPCODE		FIELD(0x00, 16)
#define UID		FIELD(0x10, 16)
#define TUNNEL		FIELD(0x20, 16)
#define QPN		FIELD(0x48, 24)
#define HEADER_BYTES	12
#define NEW_SET		FIELD(0x86, 1)
#define NEW_TIMEOUT	FIELD(0x91, 1)
#define NEW_PATH	FIELD(0x98, 1)

#define QPC(bit, width)	FIELD(0xc0 + (bit), width)
#define QPC_END_BYTES	0x100
#define STATE		QPC(0x000, 4)
#define SERVICE		QPC(0x008, 8)
#define MTU		QPC(0x040, 3)
#define COUNTER_SET	QPC(0x060, 8)
#define REMOTE_QPN	QPC(0x0a8, 24)
#define ACK_TIMEOUT	QPC(0x100, 5)
#define GID_INDEX	QPC(0x108, 8)
#define FLOW_LABEL	QPC(0x12c, 20)
#define PEER_BYTE(n)	QPC(0x140 + 8 * (n), 8)
#define DSCP		QPC(0x1ca, 6)
#define UDP_SPORT	QPC(0x1d0, 16)
#define ETH_PRIO	QPC(0x1e1, 3)
#define PORT		QPC(0x1e8, 8)
#define RETRIES_NOW	QPC(0x395, 6)
#define NEXT_SEND_PSN	QPC(0x3c8, 24)
#define LAST_ACKED_PSN	QPC(0x448, 24)
#define NEXT_RCV_PSN	QPC(0x4a8, 24)
#define SQ_TAKEN	QPC(0x5a0, 16)
#define SQ_POSTED	QPC(0x5b0, 16)
/* mlx5_ib sets this in every QP that DEVX makes, and in no other. */
#define DOORBELL_UMEM	QPC(0x683, 1)

#define DCT_COUNTER_SET	FIELD(0x0e0, 8)
#define DCT_PORT	FIELD(0x1c8, 8)

#define ALLOCATED_SET	FIELD(0x58, 8)
/* With this, the driver lets any program name what it makes. */
#define SHARED_UID	0xffff

#define PSN_MASK	0xffffff

struct box {
	const __u8 *data;
	int len;
};

/* No field spans two words. One that lies past the end reads as 0. */
static inline __u32 get(struct box box, int field)
{
	int bit = field >> 8, width = field & 0xff, at = bit / 32 * 4;
	__u32 word;

	if (at + 4 > box.len)
		return 0;
	word = (__u32)box.data[at] << 24 | box.data[at + 1] << 16 |
	       box.data[at + 2] << 8 | box.data[at + 3];
	return word >> (32 - width - bit % 32) & ((1U << width) - 1);
}

static __u8 type_of(__u32 service)
{
	static const __u8 types[] = {
		ROCETEL_QP_TYPE_RC, ROCETEL_QP_TYPE_UC, ROCETEL_QP_TYPE_UD,
		ROCETEL_QP_TYPE_XRC_INI, ROCETEL_QP_TYPE_DRIVER,
		ROCETEL_QP_TYPE_DCI,
	};

	return service < sizeof(types) ? types[service] :
					 ROCETEL_QP_TYPE_DRIVER;
}

/* The parts of its context that a modify hands over. */
static __u8 parts_of(struct box in)
{
	__u8 path = get(in, NEW_PATH) ? DEVX_HAS_PATH : 0;

	if (in.len < QPC_END_BYTES)
		return 0;
	switch (get(in, OPCODE)) {
	case RST2INIT:
		return DEVX_HAS_PORT | DEVX_HAS_SET;
	case INIT2RTR:
		return DEVX_HAS_PEER | DEVX_HAS_PATH;
	case RTR2RTS:
		return DEVX_HAS_TIMEOUT;
	case RTS2RTS:
		return path | (get(in, NEW_SET) ? DEVX_HAS_SET : 0) |
		       (get(in, NEW_TIMEOUT) ? DEVX_HAS_TIMEOUT : 0);
	}
	return 0;
}

static void take_modify(struct rocetel_devx_command *command, struct box in,
			__u8 state)
{
	__u32 mtu = get(in, MTU);
	int i;

	command->has = DEVX_HAS_STATE | parts_of(in);
	command->state = state;
	command->port = get(in, PORT);
	command->counter_set = get(in, COUNTER_SET);
	command->rqpn = get(in, REMOTE_QPN);
	command->mtu = mtu >= 1 && mtu <= 5 ? 128 << mtu : 0;
	command->timeout = get(in, ACK_TIMEOUT);
	command->gid_index = get(in, GID_INDEX);
	command->flow_label = get(in, FLOW_LABEL);
	command->dscp = get(in, DSCP);
	command->sport = get(in, UDP_SPORT);
	command->eth_prio = get(in, ETH_PRIO);
	for (i = 0; command->has & DEVX_HAS_PATH && i < 16; i++)
		command->dst[i] = get(in, PEER_BYTE(i));
}

static void take_answer(struct rocetel_devx_command *command, struct box out)
{
	static const __u8 states[] = {
		ROCETEL_QP_STATE_RESET, ROCETEL_QP_STATE_INIT,
		ROCETEL_QP_STATE_RTR, ROCETEL_QP_STATE_RTS,
		ROCETEL_QP_STATE_SQE, ROCETEL_QP_STATE_SQD,
		ROCETEL_QP_STATE_ERR, ROCETEL_QP_STATE_SQD,
	};
	__u32 state = get(out, STATE), ahead;

	if (state < sizeof(states)) {
		command->has = DEVX_HAS_STATE;
		command->state = states[state];
	}
	command->sq_psn = get(out, NEXT_SEND_PSN);
	command->rq_psn = get(out, NEXT_RCV_PSN);
	command->acked_psn = get(out, LAST_ACKED_PSN);
	command->retries = get(out, RETRIES_NOW);
	ahead = (command->sq_psn - command->acked_psn) & PSN_MASK;
	command->outstanding = command->state != ROCETEL_QP_STATE_RTR &&
		(get(out, SQ_TAKEN) != get(out, SQ_POSTED) ||
		 (type_of(get(out, SERVICE)) != ROCETEL_QP_TYPE_UC &&
		  ahead > 1 && ahead <= PSN_MASK / 2));
}

enum rocetel_devx_kind
rocetel_devx_decode(const __u8 *in_data, int in_len, const __u8 *out_data,
		    int out_len, struct rocetel_devx_command *command)
{
	static const __u8 state_after[] = {
		ROCETEL_QP_STATE_INIT, ROCETEL_QP_STATE_RTR,
		ROCETEL_QP_STATE_RTS, ROCETEL_QP_STATE_RTS,
		ROCETEL_QP_STATE_RTS, ROCETEL_QP_STATE_ERR,
		[TO_RST - RST2INIT] = ROCETEL_QP_STATE_RESET,
	};
	struct box in = { in_data, in_len }, out = { out_data, out_len };
	__u32 opcode = get(in, OPCODE);

	*command = (struct rocetel_devx_command){
		.uid = get(in, UID),
		.qpn = get(opcode == CREATE_QP || opcode == CREATE_DCT ?
			   out : in, QPN),
	};
	if (in_len < HEADER_BYTES || out_len < HEADER_BYTES)
		return ROCETEL_DEVX_OTHER;
	/* It is for another function, whose QPs have the same numbers. */
	if (get(in, TUNNEL))
		return ROCETEL_DEVX_OTHER;

	switch (opcode) {
	case CREATE_QP:
		command->type = type_of(get(in, SERVICE));
		return get(in, DOORBELL_UMEM) ? ROCETEL_DEVX_CREATE :
						ROCETEL_DEVX_OTHER_CREATE;
	case CREATE_DCT:
		command->has = DEVX_HAS_STATE | DEVX_HAS_PORT | DEVX_HAS_SET;
		command->type = ROCETEL_QP_TYPE_DCT;
		command->state = ROCETEL_QP_STATE_RTR;
		command->port = get(in, DCT_PORT);
		command->counter_set = get(in, DCT_COUNTER_SET);
		return ROCETEL_DEVX_CREATE;
	case RST2INIT ... TO_ERR:
	case TO_RST:
		take_modify(command, in, state_after[opcode - RST2INIT]);
		return ROCETEL_DEVX_MODIFY;
	case QUERY_QP:
		if (out_len < QPC_END_BYTES)
			break;
		take_answer(command, out);
		return ROCETEL_DEVX_QUERY;
	case DESTROY_QP:
	case DESTROY_DCT:
		return ROCETEL_DEVX_DESTROY;
	case ALLOC_Q_COUNTER:
		command->counter_set = get(out, ALLOCATED_SET);
		return command->uid && command->uid != SHARED_UID ?
			ROCETEL_DEVX_PRIVATE_SET : ROCETEL_DEVX_DRIVER_SET;
	}
	return ROCETEL_DEVX_OTHER;
}
