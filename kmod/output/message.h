/* SPDX-License-Identifier: GPL-2.0 */
/* Writes netlink attributes. Nothing here sleeps or allocates. */
#ifndef ROCETEL_MESSAGE_H
#define ROCETEL_MESSAGE_H

#include <net/netlink.h>

#include "model/port.h"

#define A(name) ROCETEL_A_##name

/* Once something has not fitted, it stays @full. */
struct rocetel_message {
	struct sk_buff *skb;
	/* The reader's network and PID namespaces. NULL leaves pids out. */
	u32 netns;
	struct pid_namespace *pid_ns;
	bool full;
};

void rocetel_put_bytes(struct rocetel_message *msg, int type, const void *bytes,
		       unsigned int len);
void rocetel_put_time(struct rocetel_message *msg, int type, u64 time);
void rocetel_put_text(struct rocetel_message *msg, int type, const char *text);
void rocetel_put_address(struct rocetel_message *msg, int type,
			 const struct in6_addr *address);
void rocetel_put_counters(struct rocetel_message *msg, int type,
			  const struct rocetel_counters *counters);
void rocetel_put_packed(struct rocetel_message *msg, int type, const u16 *ids,
			const u64 *values);
void rocetel_put_keys(struct rocetel_message *msg,
		      const struct rocetel_keys *keys, bool ibdev);
void rocetel_put_config(struct rocetel_message *msg,
			const struct rocetel_config *config);
void rocetel_put_mean(struct rocetel_message *msg, u64 samples, u64 sum_ns);
void rocetel_nest_end(struct rocetel_message *msg, struct nlattr *nest);

/* A listing is millions of these, so they do without nla_put()'s calls. */
static __always_inline void *put_room(struct rocetel_message *msg, int type,
				      unsigned int len)
{
	struct sk_buff *skb = msg->skb;
	struct nlattr *attr;

	if (unlikely(skb->end - skb->tail < nla_total_size(len))) {
		msg->full = true;
		return NULL;
	}
	attr = __skb_put(skb, nla_total_size(len));
	attr->nla_type = type;
	attr->nla_len = nla_attr_size(len);
	return nla_data(attr);
}

static __always_inline void put_u32(struct rocetel_message *msg, int type,
				    u32 value)
{
	u32 *data = put_room(msg, type, sizeof(value));

	if (data)
		*data = value;
}

static __always_inline void put_u64(struct rocetel_message *msg, int type,
				    u64 value)
{
	void *data = put_room(msg, type, sizeof(value));

	if (data)
		memcpy(data, &value, sizeof(value));
}

static __always_inline void put_uint(struct rocetel_message *msg, int type,
				     u64 value)
{
	if (value <= U32_MAX)
		put_u32(msg, type, value);
	else
		put_u64(msg, type, value);
}

static inline void put_known(struct rocetel_message *msg, int type, u64 value)
{
	if (value != ROCETEL_ABSENT)
		put_uint(msg, type, value);
}

static inline void put_setting(struct rocetel_message *msg, int type, s32 value)
{
	if (value >= 0)
		put_u32(msg, type, value);
}

static inline void put_flag(struct rocetel_message *msg, int type, bool set)
{
	if (set)
		put_room(msg, type, 0);
}

static inline void put_prio(struct rocetel_message *msg, unsigned int prio)
{
	if (prio != ROCETEL_NO_PRIO)
		put_u32(msg, A(PRIO), prio);
}

/* In the nest of read times. 0 is never. */
static inline void put_read_at(struct rocetel_message *msg, int type, u64 time)
{
	if (time)
		put_uint(msg, type, time / NSEC_PER_USEC);
}

static inline struct nlattr *nest_start(struct rocetel_message *msg, int type)
{
	struct nlattr *nest = (struct nlattr *)skb_tail_pointer(msg->skb);

	put_room(msg, type | NLA_F_NESTED, 0);
	return nest;
}

/* Opens the nest of read times, with the two that most rows have. */
static inline struct nlattr *start_times(struct rocetel_message *msg, u64 hw,
					 u64 wire)
{
	struct nlattr *nest = nest_start(msg, A(READ));

	put_read_at(msg, A(READ_HW_US), hw);
	put_read_at(msg, A(READ_WIRE_US), wire);
	return nest;
}

static inline u64 time_of(const struct rocetel_counters *counters)
{
	return rocetel_is_empty(counters) ? 0 : counters->read_at;
}

#endif
