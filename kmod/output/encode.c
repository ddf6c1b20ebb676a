// SPDX-License-Identifier: GPL-2.0
#include <net/ipv6.h>

#include "compat.h"
#include "output/encode.h"
#include "qp/closed.h"

#define A(name) ROCETEL_A_##name

/* A listing is millions of these, so they do without nla_put()'s calls. */
static __always_inline void *reserve(struct rocetel_message *msg, int type,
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
	u32 *data = reserve(msg, type, sizeof(value));

	if (data)
		*data = value;
}

static void put_bytes(struct rocetel_message *msg, int type, const void *bytes,
		      unsigned int len)
{
	u32 *data = reserve(msg, type, len);

	if (!data)
		return;
	if (len % 4)
		data[len / 4] = 0;
	memcpy(data, bytes, len);
}

static __always_inline void put_uint(struct rocetel_message *msg, int type,
				     u64 value)
{
	if (value <= U32_MAX)
		put_u32(msg, type, value);
	else
		put_bytes(msg, type, &value, sizeof(value));
}

static void put_known(struct rocetel_message *msg, int type, u64 value)
{
	if (value != ROCETEL_UNKNOWN)
		put_uint(msg, type, value);
}

static void put_setting(struct rocetel_message *msg, int type, s32 value)
{
	if (value >= 0)
		put_u32(msg, type, value);
}

static void put_time(struct rocetel_message *msg, int type, u64 time)
{
	BUILD_BUG_ON((int)A(PAD) != A(EXPOSURE_PAD));
	msg->full |= !!nla_put_u64_64bit(msg->skb, type, time, A(PAD));
}

static void put_flag(struct rocetel_message *msg, int type, bool set)
{
	if (set)
		reserve(msg, type, 0);
}

static void put_text(struct rocetel_message *msg, int type, const char *text)
{
	if (text && text[0])
		put_bytes(msg, type, text, strlen(text) + 1);
}

static void put_address(struct rocetel_message *msg, int type,
			const struct in6_addr *address)
{
	if (ipv6_addr_v4mapped(address))
		put_u32(msg, type, (__force u32)address->s6_addr32[3]);
	else
		put_bytes(msg, type, address, sizeof(*address));
}

static void put_prio(struct rocetel_message *msg, unsigned int prio)
{
	if (prio != ROCETEL_NO_PRIO)
		put_u32(msg, A(PRIO), prio);
}

static struct nlattr *nest_start(struct rocetel_message *msg, int type)
{
	struct nlattr *nest = (struct nlattr *)skb_tail_pointer(msg->skb);

	reserve(msg, type | NLA_F_NESTED, 0);
	return nest;
}

static void nest_end(struct rocetel_message *msg, struct nlattr *nest)
{
	if (!msg->full)
		nla_nest_end(msg->skb, nest);
}

static void put_counters(struct rocetel_message *msg, int type,
			 const struct rocetel_counters *counters)
{
	struct nlattr *nest;
	unsigned int id;

	if (!counters->known)
		return;
	nest = nest_start(msg, type);
	rocetel_for_each_counter(id, counters->known)
		put_uint(msg, id, counters->value[id]);
	nest_end(msg, nest);
}

/* @values has one place for each counter in @layout. */
static void put_packed(struct rocetel_message *msg, int type,
		       unsigned long layout, unsigned long known,
		       const u64 *values)
{
	struct nlattr *nest = nest_start(msg, type);
	unsigned int id;

	rocetel_for_each_counter(id, layout) {
		if (known & BIT(id))
			put_uint(msg, id, *values);
		values++;
	}
	nest_end(msg, nest);
}

static void put_read_at(struct rocetel_message *msg, int type, u64 time)
{
	if (time)
		put_uint(msg, type, time / NSEC_PER_USEC);
}

static u64 time_of(const struct rocetel_counters *counters)
{
	return counters->known ? counters->read_at : 0;
}

/* Opens the nest of read times, with the two that most rows have. */
static struct nlattr *start_times(struct rocetel_message *msg, u64 hw, u64 wire)
{
	struct nlattr *nest = nest_start(msg, A(READ));

	put_read_at(msg, A(READ_HW_US), hw);
	put_read_at(msg, A(READ_WIRE_US), wire);
	return nest;
}

static void put_keys(struct rocetel_message *msg,
		     const struct rocetel_keys *keys, bool ibdev)
{
	if (keys->id) {
		put_u32(msg, A(PORT_ID), keys->id);
		put_text(msg, A(NETDEV), keys->netdev);
		put_u32(msg, A(IFINDEX), keys->ifindex);
		if (keys->netns != msg->netns)
			put_u32(msg, A(NETNS), keys->netns);
	}
	put_text(msg, A(LINK), keys->link);
	if (ibdev && keys->link[0]) {
		put_u32(msg, A(IBDEV_INDEX), keys->ibdev_index);
		if (keys->ibdev_port)
			put_u32(msg, A(IBDEV_PORT), keys->ibdev_port);
	}
}

static void put_config(struct rocetel_message *msg,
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
	if (settings->trust == ROCETEL_TRUST_DSCP)
		put_bytes(msg, A(DSCP_TABLE), settings->dscp_prio,
			  ROCETEL_DSCPS);
}

static void put_mean(struct rocetel_message *msg, u64 samples, u64 sum_ns)
{
	put_uint(msg, A(LATENCY_SAMPLES), samples);
	put_uint(msg, A(LATENCY_SUM_US), sum_ns / NSEC_PER_USEC);
	put_uint(msg, A(LATENCY_MEAN_US), sum_ns / samples / NSEC_PER_USEC);
}

static void put_histogram(struct rocetel_message *msg,
			  const struct rocetel_histogram *histogram)
{
	struct nlattr *nest;
	u64 samples = 0;
	int i;

	for (i = 0; i < ROCETEL_LATENCY_BUCKETS; i++)
		samples += histogram->buckets[i];
	if (!samples)
		return;

	nest = nest_start(msg, A(LATENCY));
	put_mean(msg, samples, histogram->sum_ns);
	for (i = 0; i < ROCETEL_LATENCY_BUCKETS; i++)
		put_uint(msg, A(LATENCY_BUCKETS), histogram->buckets[i]);
	nest_end(msg, nest);
}

void rocetel_encode_port(struct rocetel_message *msg,
			 const union rocetel_row *any)
{
	const struct rocetel_port_row *row = &any->port;
	struct nlattr *nest;
	unsigned int id;

	put_keys(msg, &row->keys, true);
	put_text(msg, A(DRIVER), row->driver);
	put_text(msg, A(BUS), row->bus);
	put_text(msg, A(MASTER), row->master);
	put_config(msg, &row->config);
	put_known(msg, A(AGE_MS), row->age_ms);
	put_known(msg, A(INTERVAL_MS), row->interval_ms);
	if (row->keys.link[0]) {
		put_u32(msg, A(SOFT), row->soft);
		put_u32(msg, A(QPS), row->qps);
	}
	put_counters(msg, A(HW), &row->hw);
	put_counters(msg, A(WIRE), &row->wire);
	put_counters(msg, A(UNATTRIBUTED), &row->unattributed);
	if (row->config.tapped)
		put_histogram(msg, &row->latency);

	nest = start_times(msg, row->hw.known & ~row->from_rdma ?
				row->hw.read_at : 0, time_of(&row->wire));
	put_read_at(msg, A(READ_DERIVED_US), row->unattributed.read_at);
	if (row->from_rdma)
		put_read_at(msg, A(READ_RDMA_US), row->rdma_read_at);
	rocetel_for_each_counter(id, row->from_rdma)
		put_u32(msg, A(READ_RDMA_COUNTERS), id);
	nest_end(msg, nest);
}

void rocetel_encode_prio(struct rocetel_message *msg,
			 const union rocetel_row *any)
{
	const struct rocetel_prio_row *row = &any->prio;
	struct nlattr *nest;
	int dir;

	put_keys(msg, &row->keys, false);
	put_u32(msg, A(PRIO), row->prio);
	put_setting(msg, A(PFC), row->pfc);
	put_known(msg, A(AGE_MS), row->age_ms);
	if (row->keys.link[0])
		put_u32(msg, A(QPS), row->qps);
	put_counters(msg, A(HW), &row->hw);
	put_counters(msg, A(WIRE), &row->wire);
	put_counters(msg, A(DERIVED), &row->derived);
	nest = start_times(msg, time_of(&row->hw), time_of(&row->wire));
	put_read_at(msg, A(READ_DERIVED_US), row->derived.read_at);
	nest_end(msg, nest);
	if (!row->peak_source)
		return;

	nest = nest_start(msg, A(PEAK));
	put_u32(msg, A(PEAK_SOURCE), row->peak_source);
	for (dir = 0; dir < ROCETEL_DIRECTIONS; dir++) {
		put_known(msg, A(PEAK_RX_PAUSE_PPM) + dir, row->peak_ppm[dir]);
		put_known(msg, A(PEAK_RX_LONGEST_PAUSE_US) + dir,
			  row->longest_us[dir]);
	}
	nest_end(msg, nest);
}

static void put_owner(struct rocetel_message *msg,
		      const struct rocetel_owner *owner, const char *comm)
{
	if (owner->kind == ROCETEL_OWNER_KERNEL)
		put_text(msg, A(OWNER), owner->name);
	else
		put_text(msg, A(COMM), comm);
	put_text(msg, A(CGROUP), owner->cgroup);
}

static void put_path(struct rocetel_message *msg,
		     const struct rocetel_qp_info *info)
{
	bool ip = !(info->has & QP_HAS_GID) ||
		  info->gid_type == ROCETEL_GID_TYPE_ROCE_V2;

	if (info->has & QP_HAS_GID) {
		put_address(msg, A(SRC), &info->src);
		put_u32(msg, A(GID_TYPE), info->gid_type);
	}
	put_address(msg, A(DST), &info->dst);
	put_u32(msg, A(GID_INDEX), info->gid_index);
	if (info->has & QP_HAS_VLAN)
		put_u32(msg, A(VLAN), info->vlan);
	if (info->has & QP_HAS_SPORT)
		put_u32(msg, A(SPORT), info->sport);
	if (info->has & QP_HAS_LABEL)
		put_u32(msg, A(FLOW_LABEL), info->flow_label);
	if (ip)
		put_u32(msg, A(DSCP), info->tclass >> 2);
	if (info->prio != ROCETEL_NO_PRIO) {
		put_u32(msg, A(PRIO), info->prio);
		put_u32(msg, A(PRIO_SOURCE), info->prio_source);
	}
	if (info->mtu)
		put_u32(msg, A(MTU), info->mtu);
	if (info->timeout && rocetel_qp_is_reliable(info))
		put_uint(msg, A(ACK_TIMEOUT_US), rocetel_ack_timeout_us(info));
}

static void put_latency(struct rocetel_message *msg,
			const struct rocetel_latency *latency)
{
	struct nlattr *nest = nest_start(msg, A(LATENCY));

	put_mean(msg, latency->samples, latency->sum_ns);
	put_uint(msg, A(LATENCY_MIN_US), latency->min_ns / NSEC_PER_USEC);
	put_uint(msg, A(LATENCY_MAX_US), latency->max_ns / NSEC_PER_USEC);
	if (latency->samples > 1)
		put_uint(msg, A(LATENCY_JITTER_US),
			 latency->jitter_ns / NSEC_PER_USEC);
	nest_end(msg, nest);
}

static void put_exposure(struct rocetel_message *msg,
			 const struct rocetel_qp_view *view)
{
	struct nlattr *nest = nest_start(msg, A(EXPOSURE));

	put_u32(msg, A(EXPOSURE_SOURCE), view->exposure_source);
	put_time(msg, A(EXPOSURE_SINCE), view->exposure_since);
	put_flag(msg, A(EXPOSURE_PARTIAL), view->exposure_partial);
	put_packed(msg, A(EXPOSURE_COUNTERS), ROCETEL_EXPOSURE_MASK,
		   view->exposure.known, view->exposure.value);
	nest_end(msg, nest);
}

static void put_qp_times(struct rocetel_message *msg,
			 const struct rocetel_qp_view *view)
{
	const struct rocetel_exposure *exposure = &view->exposure;
	u64 hw = 0, wire = 0;
	struct nlattr *nest;

	if (view->exposure_source == ROCETEL_SOURCE_WIRE)
		wire = exposure->ecn_read_at;
	if (view->source == ROCETEL_SOURCE_WIRE)
		wire = view->own.read_at;
	else if (view->source)
		hw = view->own.read_at;

	nest = start_times(msg, hw, wire);
	if (view->exposure_source && !wire) {
		put_read_at(msg, A(READ_DERIVED_US), exposure->ecn_read_at);
		put_read_at(msg, A(READ_PAUSES_US), exposure->pauses_read_at);
	}
	nest_end(msg, nest);
}

static void put_qp(struct rocetel_message *msg,
		   const struct rocetel_qp_view *view)
{
	const struct rocetel_qp_info *info = &view->info;
	pid_t pid = msg->pid_ns ? pid_nr_ns(info->pid, msg->pid_ns) : 0;

	put_uint(msg, A(ID), view->id);
	put_keys(msg, &view->keys, true);
	put_u32(msg, A(LQPN), info->lqpn);
	if (info->has & QP_HAS_RQPN)
		put_u32(msg, A(RQPN), info->rqpn);
	put_u32(msg, A(TYPE), info->type);
	if (info->has & QP_HAS_STATE)
		put_u32(msg, A(STATE), info->state);
	if (pid)
		put_u32(msg, A(PID), pid);
	put_owner(msg, info->owner, info->comm);
	if (info->has & QP_HAS_PATH)
		put_path(msg, info);
	put_setting(msg, A(ECT), view->ect);
	if (info->has & QP_HAS_BIRTH)
		put_time(msg, A(CREATED), info->first_seen);
	put_time(msg, A(FIRST_SEEN), info->first_seen);
	if (info->has & QP_HAS_SET)
		put_u32(msg, A(COUNTER_SET), info->set_id);

	if (view->source)
		put_counters(msg, view->source == ROCETEL_SOURCE_WIRE ?
				  A(WIRE) : A(HW), &view->own);
	if (view->latency.samples)
		put_latency(msg, &view->latency);
	if (view->exposure_source)
		put_exposure(msg, view);
	if (view->source || view->exposure_source)
		put_qp_times(msg, view);
	put_known(msg, A(STALLED_US), view->stalled_us);
	if (!view->ending)
		return;

	put_flag(msg, A(CLOSED), true);
	put_time(msg, A(CLOSED_AT), view->closed_at);
	put_uint(msg, A(LIFETIME_MS),
		 (max(view->closed_at, info->first_seen) - info->first_seen) /
		 NSEC_PER_MSEC);
	put_u32(msg, A(ENDING), view->ending);
}

void rocetel_encode_qp(struct rocetel_message *msg,
		       const union rocetel_row *any)
{
	put_qp(msg, &any->qp);
}

void rocetel_encode_flow(struct rocetel_message *msg,
			 const union rocetel_row *any)
{
	const struct rocetel_flow_view *flow = &any->flow.flow;

	put_uint(msg, A(ID), flow->id);
	put_keys(msg, &any->flow.keys, false);
	put_address(msg, A(SRC), &flow->key.src);
	put_address(msg, A(DST), &flow->key.dst);
	put_u32(msg, A(SPORT), flow->key.sport);
	put_u32(msg, A(DQPN), flow->key.dqpn);
	if (flow->class.tagged)
		put_u32(msg, A(VLAN), flow->class.vlan);
	/* Its first packet may not have been counted yet. */
	if (flow->class.prio_source) {
		put_u32(msg, A(DSCP), flow->class.dscp);
		put_u32(msg, A(PRIO), flow->class.prio);
		put_u32(msg, A(PRIO_SOURCE), flow->class.prio_source);
	}
	put_setting(msg, A(ECT), flow->ect);
	put_time(msg, A(FIRST_SEEN), flow->first_seen);
	put_u32(msg, A(IDLE_MS), flow->idle_ms);
	put_counters(msg, A(WIRE), &flow->wire);
	nest_end(msg, start_times(msg, 0, ktime_get_ns()));
}

void rocetel_encode_owner(struct rocetel_message *msg,
			  const union rocetel_row *any)
{
	const struct rocetel_owner_view *view = &any->owner;

	put_owner(msg, view->owner, view->owner->name);
	put_flag(msg, A(OVERFLOW), view->owner->kind == ROCETEL_OWNER_OVERFLOW);
	put_uint(msg, A(QPS), view->nr_qps);
	put_uint(msg, A(QPS_TOTAL), view->qps_total);
	put_counters(msg, A(HW), &view->hw);
	put_counters(msg, A(WIRE), &view->wire);
	nest_end(msg, start_times(msg, time_of(&view->hw),
				  view->wire.known ? ktime_get_ns() : 0));
}

void rocetel_encode_set(struct rocetel_message *msg,
			const union rocetel_row *any)
{
	const struct rocetel_set_row *row = &any->set;

	put_keys(msg, &row->keys, false);
	put_u32(msg, A(COUNTER_SET), row->id);
	put_u32(msg, A(QPS), row->qps);
	put_prio(msg, row->prio);
	put_known(msg, A(AGE_MS), row->age_ms);
	put_counters(msg, A(HW), &row->hw);
	nest_end(msg, start_times(msg, time_of(&row->hw), 0));
}

void rocetel_encode_poller(struct rocetel_message *msg,
			   const union rocetel_row *any)
{
	const struct rocetel_poller_row *row = &any->poller;
	const struct rocetel_poll_stats *stats = &row->stats;
	unsigned int i;

	put_keys(msg, &row->keys, false);
	put_u32(msg, A(READER), row->reader);
	put_text(msg, A(TABLE), row->table);
	put_u32(msg, A(POLL_STATE), stats->state);
	put_known(msg, A(AGE_MS), row->age_ms);
	if (stats->interval_ns)
		put_uint(msg, A(INTERVAL_MS),
			 stats->interval_ns / NSEC_PER_MSEC);
	if (stats->cost_ns)
		put_uint(msg, A(COST_US), stats->cost_ns / NSEC_PER_USEC);
	put_uint(msg, A(READS), stats->reads);
	put_uint(msg, A(ERRORS), stats->errors);
	if (stats->error)
		put_u32(msg, A(ERRNO), stats->error);
	put_flag(msg, A(XDP), row->xdp);
	for (i = 0; i < row->unmapped.count; i++)
		put_text(msg, A(UNMAPPED), row->unmapped.name[i]);
}

void rocetel_encode_sample(struct rocetel_message *msg,
			   const union rocetel_row *any)
{
	const struct rocetel_sample *sample = &any->sample.sample;

	put_keys(msg, &any->sample.keys, false);
	put_uint(msg, A(SEQ), any->sample.seq);
	put_time(msg, A(TIME), sample->time);
	put_u32(msg, A(SPAN_US), sample->span_us);
	put_u32(msg, A(SOURCE), sample->source);
	put_prio(msg, sample->prio);
	put_flag(msg, A(STORM), any->sample.kept);
	put_packed(msg, A(COUNTERS), ROCETEL_RECORDED, sample->known,
		   sample->value);
}

static void put_array(struct rocetel_message *msg, int type, const u64 *values,
		      int max)
{
	struct nlattr *nest = nest_start(msg, type);
	int i;

	for (i = 1; i <= max; i++)
		put_uint(msg, i, values[i]);
	nest_end(msg, nest);
}

void rocetel_encode_status(struct rocetel_message *msg,
			   const struct rocetel_status *status)
{
	put_time(msg, A(EPOCH), status->epoch);
	put_text(msg, A(VERSION), ROCETEL_VERSION);
	put_u32(msg, A(QP_DISCOVERY), status->discovery);
	put_u32(msg, A(QUERY_SAFE), ROCETEL_QUERY_IS_SAFE);
	put_text(msg, A(EXCLUDE), status->exclude);
	put_array(msg, A(USAGE), status->usage, A(USAGE_MAX));
	put_array(msg, A(LOSSES), status->losses, A(LOSSES_MAX));
	put_array(msg, A(PARAMS), status->params, A(PARAMS_MAX));
}

void rocetel_encode_event(struct rocetel_message *msg,
			  const struct rocetel_notice *notice)
{
	put_u32(msg, A(EVENT), notice->type);
	put_time(msg, A(TIME), notice->time);
	put_flag(msg, A(ESTIMATED), notice->estimated);
	if (notice->qp) {
		put_qp(msg, &notice->qp->view);
		return;
	}

	put_keys(msg, &notice->keys, false);
	put_prio(msg, notice->prio);
	if (notice->source)
		put_u32(msg, A(SOURCE), notice->source);
	if (notice->rule) {
		put_u32(msg, A(RULE), notice->rule);
		put_u32(msg, A(DIRECTION), notice->dir);
	}
	if (notice->length_ns)
		put_uint(msg, A(LENGTH_MS),
			 DIV_ROUND_CLOSEST(notice->length_ns, NSEC_PER_MSEC));
	if (notice->resolution_ns)
		put_uint(msg, A(RESOLUTION_MS),
			 max_t(u64, 1, DIV_ROUND_CLOSEST(notice->resolution_ns,
							 NSEC_PER_MSEC)));
	if (notice->qps >= 0)
		put_uint(msg, A(QPS), notice->qps);
	if (notice->count)
		put_uint(msg, A(COUNT), notice->count);
	if (notice->span_ns)
		put_uint(msg, A(SPAN_US), notice->span_ns / NSEC_PER_USEC);
	put_counters(msg, A(COUNTERS), &notice->counters);
	if (notice->has_config)
		put_config(msg, &notice->config);
}
