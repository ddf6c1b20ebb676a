// SPDX-License-Identifier: GPL-2.0
/* The packet path. It changes nothing, and accepts everything. */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <net/ipv6.h>

#include "compat/compat.h"
#include "model/qp.h"
#include "model/status.h"
#include "sources/tap/flow.h"
#include "sources/tap/tap.h"

#define RX		ROCETEL_DIRECTION_RX
#define TX		ROCETEL_DIRECTION_TX
#define GSI_QPN		1

static bool shows(const struct rocetel_tally *tally, u32 kinds)
{
	unsigned int id;

	rocetel_for_each_tallied(id, tally)
		if (rocetel_is(id, kinds))
			return true;
	return false;
}

static bool is_urgent(const struct rocetel_tally *tally)
{
	return tally->counters & (CTR_BIT(RX_CNP_PACKETS) |
				  CTR_BIT(TX_CNP_PACKETS)) ||
	       shows(tally, TRAIT(LOSS_SIGN));
}

static struct rocetel_flow_class classify(const struct rocetel_port *port,
					  const struct rocetel_frame *frame)
{
	struct rocetel_flow_class class = { .dscp = frame->tos >> 2 };
	u8 prio = rocetel_dscp_prio(port, class.dscp);

	class.prio_source = ROCETEL_PRIO_SOURCE_DSCP_TABLE;
	if (prio >= ROCETEL_PRIOS && frame->tagged) {
		prio = frame->tci >> VLAN_PRIO_SHIFT;
		class.prio_source = ROCETEL_PRIO_SOURCE_VLAN;
	} else if (prio >= ROCETEL_PRIOS) {
		prio = class.dscp >> 3;
		class.prio_source = ROCETEL_PRIO_SOURCE_DSCP;
	}
	class.prio = prio;
	class.tagged = frame->tagged;
	if (frame->tagged)
		class.vlan = frame->tci & VLAN_VID_MASK;
	return class;
}

/* What a packet shows by itself. The tx counters follow their rx twins. */
static unsigned long signs_of(const struct rocetel_frame *frame,
			      enum rocetel_direction dir)
{
	unsigned long either = 0, rx = 0;
	u8 ecn = frame->tos & ROCETEL_ECN_MASK;

	if (likely(ecn && ecn != ROCETEL_ECN_CE &&
		   frame->role <= ROCETEL_ROLE_ACK &&
		   frame->opcode != ROCETEL_OPCODE_CNP))
		return 0;

	if (frame->opcode == ROCETEL_OPCODE_CNP)
		either |= CTR_BIT(RX_CNP_PACKETS);
	else if (!ecn)
		rx |= CTR_BIT(RX_NOT_ECT_PACKETS);
	if (ecn == ROCETEL_ECN_CE)
		rx |= CTR_BIT(RX_CE_PACKETS);

	if (frame->role == ROCETEL_ROLE_SEQ_NAK)
		either |= CTR_BIT(RX_SEQ_NAKS);
	else if (frame->role == ROCETEL_ROLE_RNR_NAK)
		either |= CTR_BIT(RX_RNR_NAKS);
	else if (frame->role == ROCETEL_ROLE_ERROR_NAK)
		rx |= CTR_BIT(RX_ERROR_NAKS);

	return dir == RX ? either | rx : either << 1;
}

static struct rocetel_qp *find_local(const struct rocetel_link *link, u32 qpn)
{
	return rocetel_qp_find(link->device, ROCETEL_QP_VERBS,
			       qpn == GSI_QPN ? qpn | link->num << 24 : qpn);
}

static struct rocetel_qp *find_receiver(const struct rocetel_link *link,
					const struct sk_buff *skb,
					const struct rocetel_frame *frame)
{
	struct rocetel_qp *qp = find_local(link, frame->dqpn);

	if (!qp)
		return NULL;

	/* A mirror shows other hosts' QPs, which have the same numbers. */
	if (READ_ONCE(qp->info.has) & QP_HAS_GID)
		return ipv6_addr_equal(&qp->info.src, (void *)frame->dst) ?
			qp : NULL;
	return skb->pkt_type == PACKET_OTHERHOST ? NULL : qp;
}

static struct rocetel_qp *find_qp(struct rocetel_port *port,
				  const struct sk_buff *skb,
				  const struct rocetel_frame *frame,
				  enum rocetel_direction dir)
{
	struct rocetel_link *link = rcu_dereference(port->link);

	if (!link || !rocetel_link_is_soft(link))
		return NULL;
	if (dir == RX)
		return find_receiver(link, skb, frame);
	if (frame->datagram_qpn)
		return find_local(link, frame->datagram_qpn);
	return rocetel_qp_find_sender(link, (struct in6_addr *)frame->dst,
				      frame->dqpn);
}

static void count_for_owner(struct rocetel_qp *qp, enum rocetel_direction dir,
			    const struct rocetel_tally *tally)
{
	atomic64_t *totals = qp->info.owner->wire;
	unsigned long flags;
	unsigned int id;

	atomic64_inc(&totals[CTR(RX_PACKETS) + dir]);
	atomic64_add(tally->bytes, &totals[CTR(RX_BYTES) + dir]);
	rocetel_for_each_tallied(id, tally)
		atomic64_add(rocetel_tally_of(tally, id), &totals[id]);

	if (!tally->counters || !shows(tally, CONGESTION_SIGN))
		return;
	WRITE_ONCE(qp->info.congested_at, ktime_get_coarse_ns());
	/* The shared lock is taken once in a QP's life. */
	if (!READ_ONCE(qp->by_congestion.id)) {
		spin_lock_irqsave(&rocetel_qp_lock, flags);
		rocetel_qp_set_congested(qp);
		spin_unlock_irqrestore(&rocetel_qp_lock, flags);
	}
}

static void count_for_port(struct rocetel_tap *tap, u8 prio,
			   enum rocetel_direction dir,
			   const struct rocetel_tally *tally)
{
	unsigned int id, bucket;

	this_cpu_inc(tap->stats->prio[prio][CTR(RX_PACKETS) + dir]);
	this_cpu_add(tap->stats->prio[prio][CTR(RX_BYTES) + dir], tally->bytes);
	rocetel_for_each_tallied(id, tally)
		this_cpu_add(tap->stats->prio[prio][id],
			     rocetel_tally_of(tally, id));

	if (tally->rtt_ns) {
		bucket = min(fls64(tally->rtt_ns / NSEC_PER_USEC),
			     ROCETEL_LATENCY_BUCKETS - 1);
		this_cpu_inc(tap->stats->latency.buckets[bucket]);
		this_cpu_add(tap->stats->latency.sum_ns, tally->rtt_ns);
	}
	if (tally->counters && !READ_ONCE(tap->poller.in_burst) &&
	    is_urgent(tally) && rocetel_param(BURST_MS))
		rocetel_poller_hurry(&tap->poller, ROCETEL_URGENCY_CONGESTION);
}

static void count_roce(struct rocetel_tap *tap, const struct sk_buff *skb,
		       const struct rocetel_frame *frame,
		       enum rocetel_direction dir)
{
	struct rocetel_flow_class class = classify(tap->port, frame);
	struct rocetel_qp *qp = find_qp(tap->port, skb, frame, dir);
	struct rocetel_tally tally = {
		.counters = signs_of(frame, dir),
		.bytes = frame->ip_len,
	};
	struct rocetel_stream *stream;

	/* Pairs with the release in add_stream(). */
	stream = qp ? smp_load_acquire(&qp->stream) : NULL;
	if (stream) {
		rocetel_stream_count(stream, frame, dir,
				     READ_ONCE(qp->info.mtu), &tally);
		count_for_owner(qp, dir, &tally);
	} else {
		stream = rocetel_flow_stream(tap->port->keys.id, frame, class);
		if (stream)
			rocetel_stream_count(stream, frame, dir, 0, &tally);
	}
	count_for_port(tap, class.prio, dir, &tally);
}

static noinline void count_pause(struct rocetel_tap *tap,
				 const struct rocetel_frame *frame,
				 enum rocetel_direction dir, bool link_level)
{
	u32 speed = READ_ONCE(tap->port->config.speed_mbps);
	unsigned long prios = frame->paused_prios, flags;
	bool xoff = false;
	int prio;
	u64 now;

	spin_lock_irqsave(&tap->pause_lock, flags);
	now = ktime_get_ns();
	tap->sees_pauses = true;
	tap->has_timed |= speed != 0;
	if (link_level) {
		rocetel_pause_frame(&tap->pauses[ROCETEL_NO_PRIO][dir], now,
				    frame->quanta[0], speed);
	} else {
		for_each_set_bit(prio, &prios, ROCETEL_PRIOS) {
			rocetel_pause_frame(&tap->pauses[prio][dir], now,
					    frame->quanta[prio], speed);
			xoff |= frame->quanta[prio] != 0;
		}
		tap->pfc_frames[dir]++;
		tap->pfc_xoff_frames[dir] += xoff;
	}
	spin_unlock_irqrestore(&tap->pause_lock, flags);

	if (!xoff)
		return;
	rocetel_tap_watch_storms(tap);
	if (!READ_ONCE(tap->poller.in_burst))
		rocetel_poller_hurry(&tap->poller, ROCETEL_URGENCY_PAUSE);
}

static void count_truncated(struct rocetel_tap *tap)
{
	this_cpu_inc(tap->stats->truncated);
	rocetel_lose(TRUNCATED_FRAMES, 1);
}

static void observe(struct rocetel_tap *tap, const struct sk_buff *skb,
		    __be16 ethertype, unsigned int offset,
		    enum rocetel_direction dir)
{
	u32 len = skb->len - offset;
	u8 copy[ROCETEL_PARSE_MAX] __uninitialized;
	struct rocetel_frame frame __uninitialized;
	const u8 *data;

	data = skb_header_pointer(skb, offset, min_t(u32, len, sizeof(copy)),
				  copy);
	if (!data)
		return;

	switch (rocetel_parse(ntohs(ethertype), data, len, &frame)) {
	case ROCETEL_FRAME_OTHER:
		break;
	case ROCETEL_FRAME_ROCE:
		if (skb_vlan_tag_present(skb)) {
			frame.tagged = true;
			frame.tci = skb_vlan_tag_get(skb);
		}
		if (frame.snapped)
			count_truncated(tap);
		count_roce(tap, skb, &frame, dir);
		break;
	case ROCETEL_FRAME_PFC:
		count_pause(tap, &frame, dir, false);
		break;
	case ROCETEL_FRAME_LINK_PAUSE:
		count_pause(tap, &frame, dir, true);
		break;
	case ROCETEL_FRAME_TRUNCATED:
		count_truncated(tap);
		break;
	case ROCETEL_FRAME_MALFORMED:
		this_cpu_inc(tap->stats->malformed);
		rocetel_lose(MALFORMED_FRAMES, 1);
		break;
	}
}

/* Lets TCP by before anything is set up for the parser. */
static __always_inline bool is_tcp(const struct sk_buff *skb, __be16 ethertype,
				   unsigned int offset)
{
	const void *ip = skb->data + offset;

	if (skb_headlen(skb) < offset + sizeof(struct iphdr))
		return false;
	if (ethertype == htons(ETH_P_IP))
		return ((const struct iphdr *)ip)->protocol == IPPROTO_TCP;
	return ethertype == htons(ETH_P_IPV6) &&
	       ((const struct ipv6hdr *)ip)->nexthdr == IPPROTO_TCP;
}

unsigned int rocetel_tap_ingress(void *priv, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	if (!is_tcp(skb, skb->protocol, 0))
		observe(priv, skb, skb->protocol, 0, RX);
	return NF_ACCEPT;
}

/* A packet socket can say anything in skb->protocol, so read the header. */
static noinline void observe_egress(struct rocetel_tap *tap,
				    const struct sk_buff *skb)
{
	struct ethhdr copy __uninitialized;
	const struct ethhdr *eth;

	eth = skb_header_pointer(skb, 0, sizeof(copy), &copy);
	if (!eth)
		return;

	/* Most callers have softirqs off, but not a packet socket's bypass. */
	local_bh_disable();
	rcu_read_lock();
	observe(tap, skb, eth->h_proto, ETH_HLEN, TX);
	rcu_read_unlock();
	local_bh_enable();
}

unsigned int rocetel_tap_egress(void *priv, struct sk_buff *skb,
				const struct nf_hook_state *state)
{
	const struct ethhdr *eth = (const struct ethhdr *)skb->data;

	if (skb_headlen(skb) < ETH_HLEN || !is_tcp(skb, eth->h_proto, ETH_HLEN))
		observe_egress(priv, skb);
	return NF_ACCEPT;
}
