// SPDX-License-Identifier: GPL-2.0
#include <net/ipv6.h>

#include "output/message.h"

void rocetel_put_bytes(struct rocetel_message *msg, int type, const void *bytes,
		       unsigned int len)
{
	u32 *data = put_room(msg, type, len);

	if (!data)
		return;
	if (len % 4)
		data[len / 4] = 0;
	memcpy(data, bytes, len);
}

/* @time is on the monotonic clock, so a step of the wall clock moves all. */
void rocetel_put_time(struct rocetel_message *msg, int type, u64 time)
{
	BUILD_BUG_ON((int)A(PAD) != A(EXPOSURE_PAD));
	msg->full |= !!nla_align_64bit(msg->skb, A(PAD));
	put_u64(msg, type, ktime_mono_to_real(time));
}

void rocetel_put_text(struct rocetel_message *msg, int type, const char *text)
{
	if (text && text[0])
		rocetel_put_bytes(msg, type, text, strlen(text) + 1);
}

void rocetel_put_address(struct rocetel_message *msg, int type,
			 const struct in6_addr *address)
{
	if (ipv6_addr_v4mapped(address))
		put_u32(msg, type, (__force u32)address->s6_addr32[3]);
	else
		rocetel_put_bytes(msg, type, address, sizeof(*address));
}

void rocetel_nest_end(struct rocetel_message *msg, struct nlattr *nest)
{
	if (!msg->full)
		nla_nest_end(msg->skb, nest);
}

void rocetel_put_counters(struct rocetel_message *msg, int type,
			  const struct rocetel_counters *counters)
{
	struct nlattr *nest;
	unsigned int id;

	if (rocetel_is_empty(counters))
		return;
	nest = nest_start(msg, type);
	rocetel_for_each_known(id, counters)
		put_uint(msg, id, counters->value[id]);
	rocetel_nest_end(msg, nest);
}

/* @values are from rocetel_counters_pack(). */
void rocetel_put_packed(struct rocetel_message *msg, int type, const u16 *ids,
			const u64 *values)
{
	struct nlattr *nest = nest_start(msg, type);

	for (; *ids; ids++)
		put_known(msg, *ids, *values++);
	rocetel_nest_end(msg, nest);
}

void rocetel_put_keys(struct rocetel_message *msg,
		      const struct rocetel_keys *keys, bool ibdev)
{
	if (keys->id) {
		put_u32(msg, A(PORT_ID), keys->id);
		rocetel_put_text(msg, A(NETDEV), keys->netdev);
		put_u32(msg, A(IFINDEX), keys->ifindex);
		if (keys->netns != msg->netns)
			put_u32(msg, A(NETNS), keys->netns);
	}
	rocetel_put_text(msg, A(LINK), keys->link);
	if (ibdev && keys->link[0]) {
		put_u32(msg, A(IBDEV_INDEX), keys->ibdev_index);
		if (keys->ibdev_port)
			put_u32(msg, A(IBDEV_PORT), keys->ibdev_port);
	}
}

void rocetel_put_config(struct rocetel_message *msg,
			const struct rocetel_config *config)
{
	const struct rocetel_settings *settings = &config->settings;

	put_u32(msg, A(UP), config->up);
	if (config->speed_mbps)
		put_u32(msg, A(SPEED_MBPS), config->speed_mbps);
	put_u32(msg, A(TAP), config->tap_mode);
	put_u32(msg, A(TAPPED), config->tapped);
	put_flag(msg, A(XDP), config->xdp);
	put_setting(msg, A(PFC_MASK), settings->pfc_mask);
	put_setting(msg, A(RX_LINK_PAUSE), settings->rx_link_pause);
	put_setting(msg, A(TX_LINK_PAUSE), settings->tx_link_pause);
	put_setting(msg, A(PFC_WATCHDOG_MS), settings->watchdog_ms);
	put_setting(msg, A(HOST_DCBX), settings->host_dcbx);
	put_setting(msg, A(NETDEV_MTU), settings->mtu);
	if (settings->trust != ROCETEL_TRUST_UNKNOWN)
		put_u32(msg, A(TRUST), settings->trust);
	if (settings->trust == ROCETEL_TRUST_DSCP)
		rocetel_put_bytes(msg, A(DSCP_TABLE), settings->dscp_prio,
				  ROCETEL_DSCPS);
}

void rocetel_put_mean(struct rocetel_message *msg, u64 samples, u64 sum_ns)
{
	put_uint(msg, A(LATENCY_SAMPLES), samples);
	put_uint(msg, A(LATENCY_SUM_US), sum_ns / NSEC_PER_USEC);
	put_uint(msg, A(LATENCY_MEAN_US), sum_ns / samples / NSEC_PER_USEC);
}
