// SPDX-License-Identifier: GPL-2.0
/* An input is the command's length in two bytes, the command and its answer. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <linux/rocetel.h>

#include "decode.h"

/* Give the decoder just the bytes that it may read, so that ASan sees more. */
static int decode(const __u8 *input, int in_len, const __u8 *answer,
		  int out_len, struct rocetel_devx_command *command)
{
	__u8 *in = memcpy(malloc(in_len), input, in_len);
	__u8 *out = memcpy(malloc(out_len), answer, out_len);
	int kind = rocetel_devx_decode(in, in_len, out, out_len, command);

	free(in);
	free(out);
	return kind;
}

int LLVMFuzzerTestOneInput(const __u8 *input, size_t size)
{
	struct rocetel_devx_command whole, part;
	int len, kind, part_kind;
	const __u8 *answer;

	if (size < 3)
		return 0;
	len = (input[0] << 8 | input[1]) % (size - 1);
	answer = input + 2 + len;
	kind = decode(input + 2, len, answer, size - 2 - len, &whole);
	assert(whole.qpn <= 0xffffff && whole.rqpn <= 0xffffff);
	assert(whole.state <= ROCETEL_QP_STATE_ERR);
	assert(whole.type <= ROCETEL_QP_TYPE_DCT && whole.mtu <= 4096);
	assert(whole.dscp < 64 && whole.eth_prio < 8 && whole.timeout < 32);

	/* Cutting a modify short may hide its path, but never changes it. */
	part_kind = decode(input + 2, input[size - 1] * 2 % (len + 1), answer,
			   size - 2 - len, &part);
	if (part_kind == ROCETEL_DEVX_MODIFY)
		assert(kind == part_kind && part.qpn == whole.qpn &&
		       part.state == whole.state);
	if (part.has & DEVX_HAS_PATH)
		assert(!memcmp(part.dst, whole.dst, sizeof(part.dst)) &&
		       part.sport == whole.sport && part.dscp == whole.dscp);
	return 0;
}
