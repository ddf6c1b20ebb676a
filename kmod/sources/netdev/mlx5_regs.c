// SPDX-License-Identifier: GPL-2.0
/* An mlx5 port's registers, under ethtool's names. */
#include <linux/mlx5/port.h>

#include "model/status.h"
#include "sources/netdev/mlx5.h"

#define PNAT_HOST_PORT	2

#define PPCNT(group, field) MLX5_BYTE_OFF(ppcnt_reg, \
	counter_set.eth_##group##_grp_data_layout.field##_high)
#define OF_PRIO(name, field, when) \
	{ name, STEP_PRIO, PPCNT(per_prio, field), when }
#define MAC(name, field) { name, STEP_MAC, PPCNT(802_3_cntrs, field) }
#define TRAFFIC(name, field) \
	{ name, STEP_TRAFFIC, MLX5_BYTE_OFF(query_vport_counter_out, field) }

/* As for priority 0. */
static const struct field prio_fields[] = {
	OF_PRIO("rx_prio#_bytes", rx_octets, 0),
	OF_PRIO("tx_prio#_bytes", tx_octets, 0),
	OF_PRIO("rx_prio#_packets", rx_frames, 0),
	OF_PRIO("tx_prio#_packets", tx_frames, 0),
	OF_PRIO("rx_prio#_discards", rx_discards, 0),
	OF_PRIO("rx_prio#_pause", rx_pause, IF_PFC),
	OF_PRIO("tx_prio#_pause", tx_pause, IF_PFC),
	OF_PRIO("rx_prio#_pause_duration", rx_pause_duration, IF_PFC),
	OF_PRIO("tx_prio#_pause_duration", tx_pause_duration, IF_PFC),
	OF_PRIO("rx_prio#_pause_transition", rx_pause_transition, IF_PFC),
};

static const struct field port_fields[] = {
	OF_PRIO("rx_global_pause_duration", rx_pause_duration, IF_LINK_PAUSE),
	OF_PRIO("tx_global_pause_duration", tx_pause_duration, IF_LINK_PAUSE),
	OF_PRIO("tx_pause_storm_warning_events",
		device_stall_minor_watermark_cnt, IF_WATCHDOG),
	OF_PRIO("tx_pause_storm_error_events",
		device_stall_critical_watermark_cnt, IF_WATCHDOG),
	MAC("rx_packets_phy", a_frames_received_ok),
	MAC("tx_packets_phy", a_frames_transmitted_ok),
	MAC("rx_bytes_phy", a_octets_received_ok),
	MAC("tx_bytes_phy", a_octets_transmitted_ok),
	MAC("rx_pause_ctrl_phy", a_pause_mac_ctrl_frames_received),
	MAC("tx_pause_ctrl_phy", a_pause_mac_ctrl_frames_transmitted),
	{ "rx_discards_phy", STEP_DISCARDS, PPCNT(2863_cntrs, if_in_discards) },
	TRAFFIC("rx_vport_rdma_unicast_packets", received_ib_unicast.packets),
	TRAFFIC("rx_vport_rdma_unicast_bytes", received_ib_unicast.octets),
	TRAFFIC("tx_vport_rdma_unicast_packets",
		transmitted_ib_unicast.packets),
	TRAFFIC("tx_vport_rdma_unicast_bytes", transmitted_ib_unicast.octets),
	TRAFFIC("rx_vport_rdma_multicast_packets",
		received_ib_multicast.packets),
	TRAFFIC("rx_vport_rdma_multicast_bytes", received_ib_multicast.octets),
	TRAFFIC("tx_vport_rdma_multicast_packets",
		transmitted_ib_multicast.packets),
	TRAFFIC("tx_vport_rdma_multicast_bytes",
		transmitted_ib_multicast.octets),
};

static_assert(ARRAY_SIZE(prio_fields) * ROCETEL_PRIOS +
	      ARRAY_SIZE(port_fields) == NR_FIELDS);

/* Hundreds of Mb/s for each bit of PTYS's two sets of link modes. */
static const u16 old_speeds[32] = {
	[0 ... 1] = 10, [2 ... 4] = 100, [5] = 200, [6 ... 7] = 400, [8] = 560,
	[12 ... 14] = 100, [15 ... 16] = 400, [18] = 500, [20 ... 23] = 1000,
	[24] = 1, [25] = 10, [26] = 100, [27 ... 29] = 250, [30 ... 31] = 500,
};

static const u16 new_speeds[32] = {
	[0] = 1, [1] = 10, [3] = 50, [4] = 100, [5] = 400, [6] = 250,
	[7 ... 8] = 500, [9 ... 11] = 1000, [12 ... 14] = 2000,
	[15 ... 17] = 4000, [19 ... 20] = 8000, [23] = 16000,
};

static void list_fields(struct mlx5_regs *port)
{
	const unsigned int each = ARRAY_SIZE(prio_fields);
	unsigned int i, prio;
	struct field *field;

	for (i = 0; i < NR_FIELDS; i++) {
		field = &port->fields[i];
		prio = i / each;
		if (prio < ROCETEL_PRIOS) {
			*field = prio_fields[i % each];
			field->step += prio;
			field->listed_if <<= prio;
		} else {
			*field = port_fields[i - ROCETEL_PRIOS * each];
		}
		strscpy(port->names[i], field->name, ETH_GSTRING_LEN);
		strreplace(port->names[i], '#', '0' + prio);
	}
}

/* Under RTNL. Returns state for kvfree(), NULL to leave this netdev to ethtool,
 * or an error: -EAGAIN if it is too early.
 */
struct mlx5_regs *rocetel_mlx5_open(struct net_device *dev)
{
	struct rocetel_mlx5 nic;
	struct mlx5_regs *port;
	int err;

	err = rocetel_mlx5_find(&nic, dev);
	if (err)
		return err == -EOPNOTSUPP ? NULL : ERR_PTR(err);
	port = rocetel_allocated(kvzalloc(sizeof(*port), GFP_KERNEL));
	if (!port)
		return ERR_PTR(-ENOMEM);
	port->nic = nic;
	list_fields(port);
	memset64(port->values, ROCETEL_UNREADABLE, NR_FIELDS);
	return port;
}

/* Quietly, or a refusal would fill the kernel's log. */
static int access(struct mlx5_regs *port, int size, u16 id)
{
	return port->nic.access_reg(port->nic.mdev, &port->data, size,
				    &port->data, size, id, 0, 0, false);
}

#define read_register(port, type, id) ({				\
	struct mlx5_regs *__port = (port);				\
									\
	BUILD_BUG_ON(MLX5_ST_SZ_BYTES(type) > sizeof(__port->data));	\
	MLX5_SET(type, &__port->data, local_port, 1);			\
	access(__port, MLX5_ST_SZ_BYTES(type), id);			\
})

#define COUNT64(port, set, field) be64_to_cpup((void *)&(port)->data + \
	MLX5_BYTE_OFF(ppcnt_reg, counter_set.set.field##_high))
#define PHY(port, field) COUNT64(port, phys_layer_cntrs, field)

static int read_group(struct mlx5_regs *port, u8 group, u8 prio)
{
	MLX5_SET(ppcnt_reg, &port->data, grp, group);
	MLX5_SET(ppcnt_reg, &port->data, prio_tc, prio);
	return read_register(port, ppcnt_reg, MLX5_REG_PPCNT);
}

static int read_pause(struct mlx5_regs *port, struct rocetel_settings *settings,
		      bool has_dcb)
{
	int err = read_register(port, pfcc_reg, MLX5_REG_PFCC);
	const void *pfcc = &port->data;

	if (err)
		return err;
	settings->rx_link_pause = MLX5_GET(pfcc_reg, pfcc, pprx);
	settings->tx_link_pause = MLX5_GET(pfcc_reg, pfcc, pptx);
	if (has_dcb)
		settings->pfc_mask = MLX5_GET(pfcc_reg, pfcc, pfctx);

	port->pause_state = MLX5_GET(pfcc_reg, pfcc, pfctx) |
			    MLX5_GET(pfcc_reg, pfcc, pfcrx);
	port->lossless = port->pause_state;
	if (settings->rx_link_pause || settings->tx_link_pause)
		port->pause_state |= IF_LINK_PAUSE;
	if (MLX5_CAP_PCAM_FEATURE(port->nic.mdev, pfcc_mask) &&
	    MLX5_CAP_DEBUG(port->nic.mdev, stall_detect)) {
		port->pause_state |= IF_WATCHDOG;
		settings->watchdog_ms =
			MLX5_GET(pfcc_reg, pfcc,
				 device_stall_critical_watermark);
	}
	return 0;
}

static u32 fastest(unsigned long modes, const u16 *speeds)
{
	u16 speed = 0;
	int mode;

	for_each_set_bit(mode, &modes, ARRAY_SIZE(old_speeds))
		speed = max(speed, speeds[mode]);
	return 100 * speed;
}

static int read_speed(struct mlx5_regs *port, struct rocetel_netdev_reading *r)
{
	void *ptys = &port->data;
	int err;

	MLX5_SET(ptys_reg, ptys, proto_mask, MLX5_PTYS_EN);
	err = read_register(port, ptys_reg, MLX5_REG_PTYS);
	if (err)
		return err;
	r->speed_mbps =
		fastest(MLX5_GET(ptys_reg, ptys, ext_eth_proto_oper),
			new_speeds) ?:
		fastest(MLX5_GET(ptys_reg, ptys, eth_proto_oper), old_speeds) ?:
		100 * MLX5_GET(ptys_reg, ptys, data_rate_oper);
	r->max_mbps =
		fastest(MLX5_GET(ptys_reg, ptys, ext_eth_proto_capability),
			new_speeds) ?:
		fastest(MLX5_GET(ptys_reg, ptys, eth_proto_capability),
			old_speeds);
	return 0;
}

/* Only the kind of FEC that is in use counts, so the kinds can be added. */
static int read_phy(struct mlx5_regs *port, u64 *slow)
{
	int err = read_group(port, MLX5_PHYSICAL_LAYER_COUNTERS_GROUP, 0);

	if (err)
		return err;
	slow[SLOW_LINK_DOWNS] =
		MLX5_GET(ppcnt_reg, &port->data,
			 counter_set.phys_layer_cntrs.link_down_events);
	slow[SLOW_UNCORRECTABLE] =
		PHY(port, rs_fec_uncorrectable_blocks) +
		PHY(port, fc_fec_uncorrectable_blocks_lane0) +
		PHY(port, fc_fec_uncorrectable_blocks_lane1) +
		PHY(port, fc_fec_uncorrectable_blocks_lane2) +
		PHY(port, fc_fec_uncorrectable_blocks_lane3);
	return 0;
}

static int read_bits(struct mlx5_regs *port, u64 *slow)
{
	int err = read_group(port, MLX5_PHYSICAL_LAYER_STATISTICAL_GROUP, 0);

	if (err)
		return err;
	slow[SLOW_SYMBOL_ERRORS] =
		COUNT64(port, phys_layer_statistical_cntrs, phy_symbol_errors);
	slow[SLOW_CORRECTED_BITS] =
		COUNT64(port, phys_layer_statistical_cntrs, phy_corrected_bits);
	return 0;
}

static int read_pcie(struct mlx5_regs *port, u64 *slow)
{
	void *set = MLX5_ADDR_OF(mpcnt_reg, &port->data, counter_set);
	int err;

	MLX5_SET(mpcnt_reg, &port->data, grp,
		 MLX5_PCIE_PERFORMANCE_COUNTERS_GROUP);
	err = access(port, MLX5_ST_SZ_BYTES(mpcnt_reg), MLX5_REG_MPCNT);
	if (err)
		return err;
	slow[SLOW_READ_STALLS] = MLX5_GET(pcie_perf_cntrs_grp_data_layout, set,
					  outbound_stalled_reads_events);
	slow[SLOW_WRITE_STALLS] = MLX5_GET(pcie_perf_cntrs_grp_data_layout, set,
					   outbound_stalled_writes_events);
	return 0;
}

static int read_host_buffer(struct mlx5_regs *port, u8 group, u8 prio)
{
	memset(&port->data, 0, sizeof(port->data));
	MLX5_SET(ppcnt_reg, &port->data, pnat, PNAT_HOST_PORT);
	MLX5_SET(ppcnt_reg, &port->data, grp, group);
	MLX5_SET(ppcnt_reg, &port->data, prio_tc, prio);
	/* Unlike the others, the driver asks for this with no local port. */
	return access(port, MLX5_ST_SZ_BYTES(ppcnt_reg), MLX5_REG_PPCNT);
}

/* The sum of ethtool's rx_prio#_buf_discard and rx_prio#_cong_discard. */
static int read_buffers(struct mlx5_regs *port,
			struct rocetel_netdev_reading *r)
{
	int prio, err;
	u64 full;

	memset64(r->slow + SLOW_BUFFER_DISCARDS, ROCETEL_UNREADABLE,
		 ROCETEL_PRIOS);
	for_each_set_bit(prio, &port->lossless, ROCETEL_PRIOS) {
		err = read_host_buffer(port,
				       MLX5_PER_TRAFFIC_CLASS_COUNTERS_GROUP,
				       prio);
		if (err)
			return err;
		rocetel_poll_call_done(r->poller);
		full = COUNT64(port, eth_per_tc_prio_grp_data_layout,
			       no_buffer_discard_uc);
		err = read_host_buffer(port,
				       MLX5_PER_TRAFFIC_CLASS_CONGESTION_GROUP,
				       prio);
		if (err)
			return err;
		rocetel_poll_call_done(r->poller);
		r->slow[SLOW_BUFFER_DISCARDS + prio] = full +
			COUNT64(port, eth_per_tc_congest_prio_grp_data_layout,
				wred_discard);
	}
	return 0;
}

static int read_trust(struct mlx5_regs *port, struct rocetel_settings *settings)
{
	int err = read_register(port, qpts_reg, MLX5_REG_QPTS);
	u8 trust = MLX5_GET(qpts_reg, &port->data, trust_state);

	if (!err)
		settings->trust = trust == MLX5_QPTS_TRUST_DSCP ?
			ROCETEL_TRUST_DSCP : ROCETEL_TRUST_PCP;
	return err;
}

/* The kernel lists only the entries that it was given. The NIC maps all 64. */
static int read_dscp(struct mlx5_regs *port, struct rocetel_settings *settings)
{
	int err = read_register(port, qpdpm_reg, MLX5_REG_QPDPM), dscp;
	void *table = MLX5_ADDR_OF(qpdpm_reg, &port->data, dscp);

	for (dscp = 0; !err && dscp < ROCETEL_DSCPS; dscp++)
		settings->dscp_prio[dscp] =
			MLX5_GET16(qpdpm_dscp_reg, table + dscp * sizeof(u16),
				   prio);
	return err;
}

static void take_fields(struct mlx5_regs *port, enum step step)
{
	const struct field *field = port->fields;
	const void *data = &port->data;
	u64 value;
	int i;

	for (i = 0; i < NR_FIELDS; i++, field++) {
		if (field->step != step)
			continue;
		value = field->listed_if & ~port->pause_state ?
			ROCETEL_UNLISTED : be64_to_cpup(data + field->offset);
		if (value != port->values[i]) {
			port->moved |= BIT(step);
			if (value != ROCETEL_UNLISTED &&
			    port->values[i] < ROCETEL_UNLISTED)
				port->paused |= (u8)field->listed_if;
		}
		port->values[i] = value;
	}
	if (step == STEP_MAC)
		port->frames[step] =
			COUNT64(port, eth_802_3_cntrs_grp_data_layout,
				a_frames_received_ok) +
			COUNT64(port, eth_802_3_cntrs_grp_data_layout,
				a_frames_transmitted_ok);
	else if (step == STEP_TRAFFIC)
		port->frames[step] =
			MLX5_GET64(query_vport_counter_out, data,
				   received_ib_unicast.packets) +
			MLX5_GET64(query_vport_counter_out, data,
				   transmitted_ib_unicast.packets);
	else if (BIT(step) & PRIO_STEPS)
		port->frames[step] =
			COUNT64(port, eth_per_prio_grp_data_layout, rx_frames) +
			COUNT64(port, eth_per_prio_grp_data_layout, tx_frames);
}

static int read_counters(struct mlx5_regs *port, enum step step,
			 struct rocetel_netdev_reading *r)
{
	void *data = &port->data;
	int err;

	if (step == STEP_TRAFFIC)
		err = port->nic.query_traffic(port->nic.mdev, 0, 0, 1, data);
	else if (step == STEP_MAC)
		err = read_group(port, MLX5_IEEE_802_3_COUNTERS_GROUP, 0);
	else if (step == STEP_DISCARDS)
		err = read_group(port, MLX5_RFC_2863_COUNTERS_GROUP, 0);
	else
		err = read_group(port, MLX5_PER_PRIORITY_COUNTERS_GROUP,
				 step - STEP_PRIO);

	if (!err && step == STEP_MAC && r->want_settings)
		r->slow[SLOW_CRC_ERRORS] =
			COUNT64(port, eth_802_3_cntrs_grp_data_layout,
				a_frame_check_sequence_errors);
	if (!err)
		take_fields(port, step);
	return err;
}

int rocetel_mlx5_step(struct mlx5_regs *port, enum step step,
		      struct net_device *dev, struct rocetel_netdev_reading *r)
{
	memset(&port->data, 0, sizeof(port->data));
	switch (step) {
	case STEP_PAUSE:
		return read_pause(port, &r->settings, dev->dcbnl_ops);
	case STEP_SPEED:
		return read_speed(port, r);
	case STEP_TRUST:
		return read_trust(port, &r->settings);
	case STEP_DSCP:
		return r->settings.trust == ROCETEL_TRUST_DSCP ?
			read_dscp(port, &r->settings) : 0;
	case STEP_PHY:
		return read_phy(port, r->slow);
	case STEP_BITS:
		return read_bits(port, r->slow);
	case STEP_PCIE:
		return read_pcie(port, r->slow);
	case STEP_BUFFERS:
		return read_buffers(port, r);
	default:
		return read_counters(port, step, r);
	}
}

/* Those that the driver itself would take on this function. */
unsigned long rocetel_mlx5_steps(struct mlx5_core_dev *mdev,
				 const struct net_device *dev)
{
	unsigned long steps = BIT(STEP_TRAFFIC);

	if (!MLX5_CAP_GEN(mdev, pcam_reg) || MLX5_CAP_PCAM_REG(mdev, ppcnt))
		steps |= PORT_STEPS;
	if (netif_carrier_ok(dev))
		steps |= BIT(STEP_SPEED);
	if (dev->dcbnl_ops && MLX5_CAP_GEN(mdev, qcam_reg) &&
	    MLX5_CAP_QCAM_REG(mdev, qpts) && MLX5_CAP_QCAM_REG(mdev, qpdpm))
		steps |= BIT(STEP_TRUST) | BIT(STEP_DSCP);
	if (!dev->dcbnl_ops || !(steps & PORT_STEPS))
		return steps;

	steps |= BIT(STEP_PHY);
	if (MLX5_CAP_PCAM_FEATURE(mdev, ppcnt_statistical_group))
		steps |= BIT(STEP_BITS);
	if (MLX5_CAP_MCAM_FEATURE(mdev, pcie_performance_group) &&
	    MLX5_CAP_MCAM_FEATURE(mdev, pcie_outbound_stalled))
		steps |= BIT(STEP_PCIE);
	if (MLX5_CAP_GEN(mdev, sbcam_reg))
		steps |= BIT(STEP_BUFFERS);
	return steps;
}
