/* SPDX-License-Identifier: GPL-2.0 */
/* What a netlink request may hold, and the query that it stands for. */
#ifndef ROCETEL_REQUEST_H
#define ROCETEL_REQUEST_H

#include <net/netlink.h>

#include "output/rows.h"

extern const struct nla_policy rocetel_port_policy[ROCETEL_A_NETNS + 1];
extern const struct nla_policy rocetel_prio_policy[ROCETEL_A_PRIO + 1];
extern const struct nla_policy rocetel_sample_policy[ROCETEL_A_LAST_MS + 1];
extern const struct nla_policy rocetel_event_policy[ROCETEL_A_LAST_MS + 1];
extern const struct nla_policy rocetel_qp_policy[ROCETEL_A_RUN_LIMIT + 1];
extern const struct nla_policy rocetel_set_policy[ROCETEL_A_DURATION_MS + 1];

struct rocetel_request {
	const struct sk_buff *skb;
	struct nlattr **attrs;
	int max_attr;
	struct netlink_ext_ack *extack;
};

static inline struct nlattr *
rocetel_request_attr(const struct rocetel_request *request, int type)
{
	return request->attrs && type <= request->max_attr ?
		request->attrs[type] : NULL;
}

int rocetel_request_query(const struct rocetel_request *request,
			  struct rocetel_query *query, bool of_past);
int rocetel_request_port_set(const struct rocetel_request *request);

#endif
