// SPDX-License-Identifier: GPL-2.0
/* ACCESS_REG. A register with no case here reads as it was last written. */
#include <linux/mlx5/port.h>

#include "model.h"

#define REGISTER_BYTES	1024
#define RS_FEC		BIT(2)	/* RS(528,514) */
#define MAX_MTU		10000
#define FIRST_MTU	1522
#define HAS_REG(name)	MLX5_SET(pcam_reg, data, \
			port_access_reg_cap_mask.regs_5000_to_507f.name, 1)
#define PCAM(field)	MLX5_SET(pcam_reg, data, \
				 feature_cap_mask.enhanced_features.field, 1)
#define QCAM(name)	MLX5_SET(qcam_reg, data, \
				 qos_access_reg_cap_mask.reg_cap.name, 1)
#define MCAM(field)	MLX5_SET(mcam_reg, data, \
			mng_feature_cap_mask.enhanced_features.field, 1)
#define COPY(type, ...) \
	MLX5_SET(type, kept, __VA_ARGS__, MLX5_GET(type, data, __VA_ARGS__))

static void *stored(struct nic *nic, u16 id, u8 index)
{
	unsigned long key = id << 8 | index;
	void *kept = xa_load(&nic->registers, key);

	if (kept)
		return kept;
	kept = kzalloc(REGISTER_BYTES, GFP_MODEL);
	xa_store(&nic->registers, key, kept, GFP_MODEL);
	if (id == MLX5_REG_PFCC) {
		MLX5_SET(pfcc_reg, kept, pptx, 1);
		MLX5_SET(pfcc_reg, kept, pprx, 1);
	} else if (id == MLX5_REG_QPTS) {
		MLX5_SET(qpts_reg, kept, trust_state, MLX5_QPTS_TRUST_PCP);
	} else if (id == MLX5_REG_QPDPM) {
		u8 *entry = MLX5_ADDR_OF(qpdpm_reg, kept, dscp);
		int dscp;

		for (dscp = 0; dscp < 64; dscp++)
			entry[dscp * 2 + 1] = dscp >> 3;
	}
	return kept;
}

static bool firmware_runs_dcbx(struct nic *nic)
{
	return MLX5_GET(dcbx_param, stored(nic, MLX5_REG_DCBX_PARAM, 0),
			version_oper);
}

static void write_pfcc(void *kept, void *data)
{
	if (MLX5_GET(pfcc_reg, data, prio_mask_tx)) {
		COPY(pfcc_reg, pfctx);
		COPY(pfcc_reg, pfcrx);
	}
	/* The driver's PFC write clears link pause, as it sets neither mask. */
	if (!MLX5_GET(pfcc_reg, data, pptx_mask_n))
		COPY(pfcc_reg, pptx);
	if (!MLX5_GET(pfcc_reg, data, pprx_mask_n))
		COPY(pfcc_reg, pprx);
	if (MLX5_GET(pfcc_reg, data, minor_stall_mask))
		COPY(pfcc_reg, device_stall_minor_watermark);
	if (MLX5_GET(pfcc_reg, data, critical_stall_mask))
		COPY(pfcc_reg, device_stall_critical_watermark);
}

static void read_pcam(struct nic *nic, void *data)
{
	if (nic->extended_modes)
		PCAM(ptys_extended_ethernet);
	if (nic->kind == VF)
		return;
	HAS_REG(pplm);
	HAS_REG(ppcnt);
	PCAM(pfcc_mask);
	PCAM(ppcnt_discard_group);
	PCAM(ppcnt_statistical_group);
	PCAM(per_lane_error_counters);
	PCAM(rx_buffer_fullness_counters);
	PCAM(rx_icrc_encapsulated_counter);
}

static void read_ptys(struct nic *nic, void *data)
{
	MLX5_SET(ptys_reg, data, eth_proto_capability, nic->link_modes);
	MLX5_SET(ptys_reg, data, eth_proto_admin, nic->link_modes);
	MLX5_SET(ptys_reg, data, ext_eth_proto_capability, nic->extended_modes);
	MLX5_SET(ptys_reg, data, ext_eth_proto_admin, nic->extended_modes);
	if (nic->link_down || nic->admin_down)
		return;
	MLX5_SET(ptys_reg, data, eth_proto_oper, nic->link_modes);
	MLX5_SET(ptys_reg, data, ext_eth_proto_oper, nic->extended_modes);
}

static u8 read_ppcnt(struct nic *nic, void *data)
{
	u8 prio = MLX5_GET(ppcnt_reg, data, prio_tc);
	u8 group = MLX5_GET(ppcnt_reg, data, grp);

	if (nic->kind == VF)
		return MLX5_CMD_STAT_BAD_OP_ERR;
	if (group >= PPCNT_GROUPS || prio > 7)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	memcpy(MLX5_ADDR_OF(ppcnt_reg, data, counter_set),
	       nic->counters.ppcnt[group][prio], PPCNT_BYTES);
	return 0;
}

static void access_paos(struct nic *nic, void *data, bool write)
{
	if (write && nic->kind != VF) {
		nic->admin_down = MLX5_GET(paos_reg, data, admin_status) !=
				  MLX5_PORT_UP;
		port_changed(nic);
	}
	MLX5_SET(paos_reg, data, admin_status,
		 nic->admin_down ? MLX5_PORT_DOWN : MLX5_PORT_UP);
}

u8 access_register(struct nic *nic, struct command *cmd)
{
	void *given = MLX5_ADDR_OF(access_register_in, cmd->in, register_data);
	void *data = MLX5_ADDR_OF(access_register_out, cmd->out, register_data);
	u32 size = min_t(u32, cmd->in + cmd->in_bytes - given, REGISTER_BYTES);
	u16 id = MLX5_GET(access_register_in, cmd->in, register_id);
	u8 index = id == MLX5_REG_QTCT ? MLX5_GET(qtct_reg, given, prio) : 0;
	void *kept = stored(nic, id, index);
	bool write = !cmd->modifier;

	memcpy(data, given, size);
	switch (id) {
	case MLX5_REG_PPCNT:
		return read_ppcnt(nic, data);
	case MLX5_REG_MPCNT:
		if (MLX5_GET(mpcnt_reg, data, grp) ==
		    MLX5_PCIE_PERFORMANCE_COUNTERS_GROUP)
			memcpy(MLX5_ADDR_OF(mpcnt_reg, data, counter_set),
			       nic->counters.pcie, sizeof(nic->counters.pcie));
		return 0;
	case MLX5_REG_PPLM:
		MLX5_SET(pplm_reg, data, fec_mode_active, RS_FEC);
		MLX5_SET(pplm_reg, data, fec_override_cap_100g, RS_FEC);
		return 0;
	case MLX5_REG_PCAM:
		read_pcam(nic, data);
		return 0;
	case MLX5_REG_MCAM:
		MCAM(pcie_performance_group);
		MCAM(pcie_outbound_stalled);
		MCAM(tx_overflow_buffer_pkt);
		return 0;
	case MLX5_REG_QCAM:
		QCAM(qpts);
		QCAM(qpdpm);
		return 0;
	case MLX5_REG_PTYS:
		read_ptys(nic, data);
		return 0;
	case MLX5_REG_PAOS:
		access_paos(nic, data, write);
		return 0;
	case MLX5_REG_PMTU:
		if (write)
			COPY(pmtu_reg, admin_mtu);
		MLX5_SET(pmtu_reg, data, max_mtu, MAX_MTU);
		MLX5_SET(pmtu_reg, data, oper_mtu,
			 MLX5_GET(pmtu_reg, kept, admin_mtu) ?: FIRST_MTU);
		return 0;
	case MLX5_REG_DCBX_PARAM:
		if (write)
			MLX5_SET(dcbx_param, kept, version_oper,
				 MLX5_GET(dcbx_param, data, version_admin));
		break;
	case MLX5_REG_PFCC:
		if (write && MLX5_GET(pfcc_reg, data, prio_mask_tx) &&
		    firmware_runs_dcbx(nic))
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
		if (write)
			write_pfcc(kept, data);
		break;
	default:
		if (write)
			memcpy(kept, data, size);
	}
	memcpy(data, kept, REGISTER_BYTES);
	return 0;
}
