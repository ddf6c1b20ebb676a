// SPDX-License-Identifier: GPL-2.0
/* What the device claims: an Ethernet function with no eswitch. */
#include <linux/mlx5/vport.h>

#include "model.h"

#define GEN(field, value) \
	MLX5_SET(cmd_hca_cap, nic->caps[MLX5_CAP_GENERAL], field, value)
#define ETH(field, value) MLX5_SET(per_protocol_networking_offload_caps, \
	nic->caps[MLX5_CAP_ETHERNET_OFFLOADS], field, value)
#define ROCE(field, value) \
	MLX5_SET(roce_cap, nic->caps[MLX5_CAP_ROCE], field, value)
#define FLOW(field) \
	MLX5_ADDR_OF(flow_table_nic_cap, nic->caps[MLX5_CAP_FLOW_TABLE], field)

static void set_flow_table(void *table)
{
	MLX5_SET(flow_table_prop_layout, table, ft_support, 1);
	MLX5_SET(flow_table_prop_layout, table, flow_counter, 1);
	MLX5_SET(flow_table_prop_layout, table, flow_modify_en, 1);
	MLX5_SET(flow_table_prop_layout, table, modify_root, 1);
	MLX5_SET(flow_table_prop_layout, table, identified_miss_table_mode, 1);
	MLX5_SET(flow_table_prop_layout, table, flow_table_modify, 1);
	MLX5_SET(flow_table_prop_layout, table, table_miss_action_domain, 1);
	MLX5_SET(flow_table_prop_layout, table, log_max_ft_size, 20);
	MLX5_SET(flow_table_prop_layout, table, max_ft_level, 255);
	MLX5_SET(flow_table_prop_layout, table, log_max_flow_counter, 8);
	MLX5_SET(flow_table_prop_layout, table, log_max_destination, 6);
	memset(MLX5_ADDR_OF(flow_table_prop_layout, table, ft_field_support),
	       0xff, MLX5_ST_SZ_BYTES(flow_table_fields_supported));
}

static void set_limits(struct nic *nic)
{
	GEN(port_type, MLX5_CAP_PORT_TYPE_ETH);
	GEN(num_ports, 1);
	GEN(dct, 1);
	GEN(log_max_qp, 18);
	GEN(log_max_qp_sz, 15);
	GEN(log_max_srq, 23);
	GEN(log_max_srq_sz, 15);
	GEN(log_max_cq, 24);
	GEN(log_max_cq_sz, 22);
	GEN(log_max_eq, 5);
	GEN(log_max_eq_sz, 22);
	GEN(log_max_mkey, 24);
	GEN(log_max_mrw_sz, 64);
	GEN(log_max_klm_list_size, 16);
	GEN(log_max_pd, 23);
	GEN(log_max_ra_req_qp, 4);
	GEN(log_max_ra_res_qp, 4);
	GEN(log_max_msg, 30);
	GEN(max_tc, 8);
	GEN(log_pg_sz, 12);
	GEN(log_bf_reg_size, 9);
	GEN(max_wqe_sz_sq, 1024);
	GEN(max_wqe_sz_rq, 512);
	GEN(log_max_rq, 23);
	GEN(log_max_sq, 23);
	GEN(log_max_tir, 16);
	GEN(log_max_tis, 16);
	GEN(log_max_rqt, 16);
	GEN(log_max_rqt_size, 11);
	GEN(log_max_wq_sz, 15);
	GEN(log_max_transport_domain, 16);
	GEN(log_max_vlan_list, 12);
	GEN(log_max_current_mc_list, 10);
	GEN(log_max_current_uc_list, 7);
	GEN(log_max_xrcd, 24);
	GEN(device_frequency_khz, 1000000);
	GEN(device_frequency_mhz, 1000);
	GEN(max_flow_counter_15_0, 0xffff);
	GEN(max_qp_cnt, Q_SETS - 1);
	GEN(cqe_version, 1);
	GEN(cq_moderation, 1);
	GEN(rc, 1);
	GEN(uc, 1);
	GEN(ud, 1);
	GEN(xrc, 1);
	/* No QP has a data path, so nothing may wait for a UMR. */
	GEN(umr_modify_entity_size_disabled, 1);
	GEN(umr_indirect_mkey_disabled, 1);
}

static void set_ethernet(struct nic *nic)
{
	GEN(eth_net_offloads, 1);
	GEN(nic_flow_table, 1);
	GEN(pcam_reg, 1);
	GEN(vport_counters, 1);
	GEN(nic_receive_steering_discard, 1);
	ETH(csum_cap, 1);
	ETH(vlan_cap, 1);
	ETH(max_lso_cap, 18);
	ETH(rss_ind_tbl_cap, 11);
	ETH(self_lb_en_modifiable, 1);
	ETH(wqe_inline_mode, MLX5_CAP_INLINE_MODE_NOT_REQUIRED);
}

static void set_roce(struct nic *nic)
{
	GEN(roce, 1);
	GEN(out_of_seq_cnt, 1);
	GEN(retransmission_q_counters, 1);
	GEN(enhanced_error_q_counters, 1);
	GEN(roce_accl, 1);
	GEN(rts2rts_qp_counters_set_id, 1);
	GEN(cc_query_allowed, 1);
	GEN(cc_modify_allowed, 1);
	ROCE(l3_type, 7);
	ROCE(roce_version, 5);
	/* Each takes three sysfs files, which are slow under the sanitizers. */
	ROCE(roce_address_table_size, 32);
	ROCE(sw_r_roce_src_udp_port, 1);
	ROCE(r_roce_dest_udp_port, 4791);
	ROCE(r_roce_min_src_udp_port, 0xc000);
	ROCE(r_roce_max_src_udp_port, 0xffff);
	/* DEVX */
	GEN(log_max_uctx, 16);
	GEN(log_max_umem, 24);
	/* Steering, which the optional counters need too */
	set_flow_table(FLOW(flow_table_properties_nic_receive));
	set_flow_table(FLOW(flow_table_properties_nic_receive_rdma));
	set_flow_table(FLOW(flow_table_properties_nic_transmit_rdma));
#ifndef LINUX_5
	MLX5_SET(flow_table_fields_supported_2,
		 FLOW(ft_field_support_2_nic_receive_rdma), bth_opcode, 1);
	MLX5_SET(flow_table_fields_supported_2,
		 FLOW(ft_field_support_2_nic_transmit_rdma), bth_opcode, 1);
#endif
}

/* A VF has no say over the physical port. */
static void set_port_manager(struct nic *nic)
{
	GEN(vport_group_manager, 1);
	GEN(qos, 1);
	GEN(ets, 1);
	GEN(dcbx, 1);
	GEN(mcam_reg, 1);
	GEN(qcam_reg, 1);
	GEN(sbcam_reg, 1);
	GEN(debug, 1);
	MLX5_SET(debug_cap, nic->caps[MLX5_CAP_DEBUG], stall_detect, 1);
}

void set_caps(struct nic *nic)
{
	set_limits(nic);
	set_ethernet(nic);
	set_roce(nic);
	if (nic->kind != VF)
		set_port_manager(nic);
	if (nic->kind == PF_OF_TWO) {
		GEN(lag_master, 1);
		GEN(num_lag_ports, 2);
	}
}
