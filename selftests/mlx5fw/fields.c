// SPDX-License-Identifier: GPL-2.0
/* The fields that a test may change, under the firmware's own names. */
#include "model.h"

enum place { PPCNT, CONG, VPORT, PCIE, Q, QPC, FLOW };

struct field {
	const char *name;
	enum place place;
	u16 group, bit, bits;
};

#define AT(type, name)	offsetof(struct mlx5_ifc_##type##_bits, name)
#define WIDE(label, place, group, type, name) \
	{ label "." #name, place, group, AT(type, name##_high), 64 }
#define FIELD(label, place, group, type, ...) \
	{ label "." #__VA_ARGS__, place, group, AT(type, __VA_ARGS__), \
	  sizeof_field(struct mlx5_ifc_##type##_bits, __VA_ARGS__) }

#define PRIO(name)	WIDE("prio", PPCNT, MLX5_PER_PRIORITY_COUNTERS_GROUP, \
			     eth_per_prio_grp_data_layout, name)
#define IEEE(name)	WIDE("ieee", PPCNT, MLX5_IEEE_802_3_COUNTERS_GROUP, \
			     eth_802_3_cntrs_grp_data_layout, name)
#define PHY(name)	WIDE("phy", PPCNT, MLX5_PHYSICAL_LAYER_COUNTERS_GROUP, \
			     phys_layer_cntrs, name)
#define BITS(name)	WIDE("phy", PPCNT, \
			     MLX5_PHYSICAL_LAYER_STATISTICAL_GROUP, \
			     phys_layer_statistical_cntrs, name)
#define TC(name)	WIDE("tc", PPCNT, \
			     MLX5_PER_TRAFFIC_CLASS_CONGESTION_GROUP, \
			     eth_per_tc_congest_prio_grp_data_layout, name)
#define CC(name)	WIDE("cong", CONG, 0, query_cong_statistics_out, name)
#define TRAFFIC(name)	FIELD("vport", VPORT, 0, query_vport_counter_out, name)
#define PCI(name)	FIELD("pcie", PCIE, 0, \
			      pcie_perf_cntrs_grp_data_layout, name)
#define SET(name)	FIELD("q", Q, 0, query_q_counter_out, name)
#define QP(name)	FIELD("qp", QPC, 0, qpc, name)
#define STEERED(label, flow, name) \
	FIELD("flow." label, FLOW, flow, traffic_counter, name)

static const struct field fields[] = {
	PRIO(rx_pause), PRIO(tx_pause), PRIO(rx_pause_duration),
	PRIO(tx_pause_duration), PRIO(rx_pause_transition), PRIO(rx_discards),
	PRIO(rx_octets), PRIO(tx_octets), PRIO(rx_frames), PRIO(tx_frames),
	PRIO(device_stall_minor_watermark_cnt),
	PRIO(device_stall_critical_watermark_cnt),

	IEEE(a_frames_transmitted_ok), IEEE(a_frames_received_ok),
	IEEE(a_octets_transmitted_ok), IEEE(a_octets_received_ok),
	IEEE(a_pause_mac_ctrl_frames_received),
	IEEE(a_pause_mac_ctrl_frames_transmitted),
	IEEE(a_frame_check_sequence_errors),
	IEEE(a_symbol_error_during_carrier),

	FIELD("phy", PPCNT, MLX5_PHYSICAL_LAYER_COUNTERS_GROUP,
	      phys_layer_cntrs, link_down_events),
	PHY(rs_fec_corrected_blocks), PHY(rs_fec_uncorrectable_blocks),
	BITS(phy_received_bits), BITS(phy_symbol_errors),
	BITS(phy_corrected_bits),
	BITS(phy_corrected_bits_lane0), BITS(phy_corrected_bits_lane1),
	BITS(phy_corrected_bits_lane2), BITS(phy_corrected_bits_lane3),

	TC(wred_discard), TC(ecn_marked_tc),
	WIDE("tc", PPCNT, MLX5_PER_TRAFFIC_CLASS_COUNTERS_GROUP,
	     eth_per_tc_prio_grp_data_layout, no_buffer_discard_uc),
	WIDE("rfc2863", PPCNT, MLX5_RFC_2863_COUNTERS_GROUP,
	     eth_2863_cntrs_grp_data_layout, if_in_discards),
	WIDE("ext", PPCNT, MLX5_ETHERNET_EXTENDED_COUNTERS_GROUP,
	     eth_extended_cntrs_grp_data_layout, rx_icrc_encapsulated),

	PCI(outbound_stalled_reads), PCI(outbound_stalled_reads_events),
	PCI(outbound_stalled_writes), PCI(outbound_stalled_writes_events),
	PCI(rx_errors), PCI(tx_errors),

	CC(rp_cnp_ignored), CC(rp_cnp_handled), CC(np_cnp_sent),
	CC(np_ecn_marked_roce_packets),

	TRAFFIC(received_ib_unicast.packets),
	TRAFFIC(received_ib_unicast.octets),
	TRAFFIC(received_ib_multicast.packets),
	TRAFFIC(received_ib_multicast.octets),
	TRAFFIC(transmitted_ib_unicast.packets),
	TRAFFIC(transmitted_ib_unicast.octets),
	TRAFFIC(transmitted_ib_multicast.packets),
	TRAFFIC(transmitted_ib_multicast.octets),

	SET(out_of_buffer), SET(out_of_sequence), SET(duplicate_request),
	SET(rnr_nak_retry_err), SET(packet_seq_err), SET(implied_nak_seq_err),
	SET(local_ack_timeout_err), SET(req_transport_retries_exceeded),
	SET(roce_adp_retrans),
	SET(roce_adp_retrans_to), SET(roce_slow_restart_cnps),
	SET(req_cqe_error), SET(resp_cqe_error), SET(req_cqe_flush_error),
	SET(req_remote_invalid_request), SET(req_remote_access_errors),
	SET(resp_remote_access_errors), SET(resp_local_length_error),
	/* Linux 6.1 has no name for this one. */
	{ "q.req_rnr_retries_exceeded", Q, 0,
	  AT(query_q_counter_out, resp_local_length_error) - 64, 32 },

	QP(state), QP(next_send_psn), QP(next_rcv_psn), QP(last_acked_psn),
	QP(cur_retry_count), QP(cur_rnr_retry),
	QP(hw_sq_wqebb_counter), QP(sw_sq_wqebb_counter),

	STEERED("rx", RX_ANY, packets), STEERED("rx", RX_ANY, octets),
	STEERED("tx", TX_ANY, packets), STEERED("tx", TX_ANY, octets),
	STEERED("rx_ce", RX_CE, packets), STEERED("rx_cnp", RX_CNP, packets),
	STEERED("tx_cnp", TX_CNP, packets),
};

const struct field *find_field(const char *name)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(name, fields[i].name))
			return &fields[i];
	return NULL;
}

/* The index is a priority, or else a QP's number with 0 for the port. */
static void *locate(struct nic *nic, const struct field *field, u32 index)
{
	struct counters *counters = &nic->counters;
	struct qp *qp = xa_load(&nic->qps, index);

	switch (field->place) {
	case PPCNT:
		return counters->ppcnt[field->group][index & 7];
	case CONG:
		return counters->cong;
	case VPORT:
		return counters->vport;
	case PCIE:
		return counters->pcie;
	case FLOW:
		if (index && !qp)
			break;
		return flow_counter(nic, field->group, index);
	case Q:
		if (!index)
			return counters->q[nic->port_set];
		if (!qp)
			break;
		return counters->q[MLX5_GET(qpc, qp->qpc, counter_set_id)];
	case QPC:
		if (qp)
			return qp->qpc;
	}
	return ERR_PTR(-ENOENT);
}

/* A field wraps at its width. Packets that no rule matches are not counted. */
int change_field(struct nic *nic, const struct field *field, u32 index,
		 u64 value, bool add)
{
	void *at = locate(nic, field, index);
	u32 shift, mask, old;

	lockdep_assert_held(&nic->lock);
	if (IS_ERR_OR_NULL(at))
		return PTR_ERR_OR_ZERO(at);
	at += field->bit / 32 * sizeof(u32);
	if (field->bits == 64) {
		if (add)
			value += be64_to_cpup(at);
		*(__be64 *)at = cpu_to_be64(value);
		return 0;
	}
	shift = 32 - field->bits - field->bit % 32;
	mask = GENMASK(field->bits - 1, 0) << shift;
	old = be32_to_cpup(at);
	if (add)
		value += (old & mask) >> shift;
	*(__be32 *)at = cpu_to_be32((old & ~mask) | (value << shift & mask));
	return 0;
}
