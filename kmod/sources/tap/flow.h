/* SPDX-License-Identifier: GPL-2.0 */
/* Tapped traffic that belongs to no local QP. The wire chooses the keys, so
 * the table is bounded and its hash is keyed.
 */
#ifndef ROCETEL_FLOW_H
#define ROCETEL_FLOW_H

#include "sources/tap/stream.h"

int rocetel_flows_init(void);
void rocetel_flows_exit(void);
struct rocetel_stream *rocetel_flow_stream(u32 port,
					   const struct rocetel_frame *frame,
					   struct rocetel_flow_class class);
bool rocetel_flow_next(u64 *id, struct rocetel_flow_view *view);

#endif
