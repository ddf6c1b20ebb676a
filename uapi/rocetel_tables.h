/* SPDX-License-Identifier: GPL-2.0 */
/* Generated from Documentation/netlink/specs/rocetel.yaml by regen.sh.
 *
 * ROCETEL_<ENUM>_VALUES(X) calls X(value, name).
 * ROCETEL_<SET>_ATTRS(X) calls X(id, key, type, detail, multi, help), where
 * detail names the attribute's enum or nested set, or is NONE.
 * ROCETEL_ENUMS(X) and ROCETEL_SETS(X) call X(name) for each of those.
 * ROCETEL_COUNTERS(X) calls X(id, class, unit, traits).
 * ROCETEL_COUNTERS_<TRAIT>(X) calls X(id) for the counters with that trait,
 * of which there are ROCETEL_NR_<TRAIT>.
 */
#ifndef ROCETEL_TABLES_H
#define ROCETEL_TABLES_H

#define ROCETEL_BOOLEAN_VALUES(X) \
	X(ROCETEL_BOOLEAN_FALSE, "false") \
	X(ROCETEL_BOOLEAN_TRUE, "true")

#define ROCETEL_SOURCE_VALUES(X) \
	X(ROCETEL_SOURCE_HW, "hw") \
	X(ROCETEL_SOURCE_WIRE, "wire") \
	X(ROCETEL_SOURCE_DERIVED, "derived")

#define ROCETEL_TAP_MODE_VALUES(X) \
	X(ROCETEL_TAP_MODE_AUTO, "auto") \
	X(ROCETEL_TAP_MODE_ON, "on") \
	X(ROCETEL_TAP_MODE_OFF, "off")

#define ROCETEL_DIRECTION_VALUES(X) \
	X(ROCETEL_DIRECTION_RX, "rx") \
	X(ROCETEL_DIRECTION_TX, "tx")

#define ROCETEL_QP_TYPE_VALUES(X) \
	X(ROCETEL_QP_TYPE_SMI, "smi") \
	X(ROCETEL_QP_TYPE_GSI, "gsi") \
	X(ROCETEL_QP_TYPE_RC, "rc") \
	X(ROCETEL_QP_TYPE_UC, "uc") \
	X(ROCETEL_QP_TYPE_UD, "ud") \
	X(ROCETEL_QP_TYPE_RAW_IPV6, "raw-ipv6") \
	X(ROCETEL_QP_TYPE_RAW_ETHERTYPE, "raw-ethertype") \
	X(ROCETEL_QP_TYPE_DRIVER, "driver") \
	X(ROCETEL_QP_TYPE_RAW_PACKET, "raw-packet") \
	X(ROCETEL_QP_TYPE_XRC_INI, "xrc-ini") \
	X(ROCETEL_QP_TYPE_XRC_TGT, "xrc-tgt") \
	X(ROCETEL_QP_TYPE_DCI, "dci") \
	X(ROCETEL_QP_TYPE_DCT, "dct")

#define ROCETEL_QP_STATE_VALUES(X) \
	X(ROCETEL_QP_STATE_RESET, "reset") \
	X(ROCETEL_QP_STATE_INIT, "init") \
	X(ROCETEL_QP_STATE_RTR, "rtr") \
	X(ROCETEL_QP_STATE_RTS, "rts") \
	X(ROCETEL_QP_STATE_SQD, "sqd") \
	X(ROCETEL_QP_STATE_SQE, "sqe") \
	X(ROCETEL_QP_STATE_ERR, "err")

#define ROCETEL_ACTIVITY_VALUES(X) \
	X(ROCETEL_ACTIVITY_SENDING, "sending") \
	X(ROCETEL_ACTIVITY_IDLE, "idle") \
	X(ROCETEL_ACTIVITY_STALLED, "stalled")

#define ROCETEL_GID_TYPE_VALUES(X) \
	X(ROCETEL_GID_TYPE_ROCE_V1, "roce-v1") \
	X(ROCETEL_GID_TYPE_ROCE_V2, "roce-v2")

#define ROCETEL_PRIO_SOURCE_VALUES(X) \
	X(ROCETEL_PRIO_SOURCE_DSCP_TABLE, "dscp-table") \
	X(ROCETEL_PRIO_SOURCE_VLAN, "vlan") \
	X(ROCETEL_PRIO_SOURCE_SL, "sl") \
	X(ROCETEL_PRIO_SOURCE_DSCP, "dscp") \
	X(ROCETEL_PRIO_SOURCE_TRAFFIC, "traffic")

#define ROCETEL_ENDING_VALUES(X) \
	X(ROCETEL_ENDING_DESTROYED, "destroyed") \
	X(ROCETEL_ENDING_ERROR, "error") \
	X(ROCETEL_ENDING_PORT_ERROR, "port-error") \
	X(ROCETEL_ENDING_DEVICE_REMOVED, "device-removed") \
	X(ROCETEL_ENDING_VANISHED, "vanished")

#define ROCETEL_FAILURE_VALUES(X) \
	X(ROCETEL_FAILURE_RETRIES_EXCEEDED, "retries-exceeded") \
	X(ROCETEL_FAILURE_RNR_RETRIES_EXCEEDED, "rnr-retries-exceeded") \
	X(ROCETEL_FAILURE_REMOTE_INVALID_REQUEST, "remote-invalid-request") \
	X(ROCETEL_FAILURE_REMOTE_ACCESS_ERROR, "remote-access-error") \
	X(ROCETEL_FAILURE_REMOTE_OPERATION_ERROR, "remote-operation-error") \
	X(ROCETEL_FAILURE_REFUSED_REQUEST, "refused-request") \
	X(ROCETEL_FAILURE_LOCAL_ERROR, "local-error")

#define ROCETEL_READER_VALUES(X) \
	X(ROCETEL_READER_NETDEV, "netdev") \
	X(ROCETEL_READER_RDMA, "rdma") \
	X(ROCETEL_READER_TAP, "tap")

#define ROCETEL_POLL_STATE_VALUES(X) \
	X(ROCETEL_POLL_STATE_PENDING, "pending") \
	X(ROCETEL_POLL_STATE_OK, "ok") \
	X(ROCETEL_POLL_STATE_STRETCHED, "stretched") \
	X(ROCETEL_POLL_STATE_FAILING, "failing") \
	X(ROCETEL_POLL_STATE_QUARANTINED, "quarantined") \
	X(ROCETEL_POLL_STATE_EXCLUDED, "excluded") \
	X(ROCETEL_POLL_STATE_HUNG, "hung") \
	X(ROCETEL_POLL_STATE_WAITING, "waiting")

#define ROCETEL_QP_DISCOVERY_VALUES(X) \
	X(ROCETEL_QP_DISCOVERY_PROBES, "probes") \
	X(ROCETEL_QP_DISCOVERY_WALK, "walk")

#define ROCETEL_EVENT_VALUES(X) \
	X(ROCETEL_EVENT_PAUSE_STORM, "pause-storm") \
	X(ROCETEL_EVENT_PAUSE_STORM_END, "pause-storm-end") \
	X(ROCETEL_EVENT_CNP_SURGE, "cnp-surge") \
	X(ROCETEL_EVENT_PACKET_LOSS, "packet-loss") \
	X(ROCETEL_EVENT_QP_ERROR, "qp-error") \
	X(ROCETEL_EVENT_QP_CLOSED, "qp-closed") \
	X(ROCETEL_EVENT_LINK_CHANGE, "link-change") \
	X(ROCETEL_EVENT_CONFIG_CHANGE, "config-change") \
	X(ROCETEL_EVENT_EVENTS_LOST, "events-lost") \
	X(ROCETEL_EVENT_CONNECT_FAILED, "connect-failed") \
	X(ROCETEL_EVENT_UNPLACED_QP_ERROR, "unplaced-qp-error")

#define ROCETEL_STORM_RULE_VALUES(X) \
	X(ROCETEL_STORM_RULE_FRAMES, "frames") \
	X(ROCETEL_STORM_RULE_PAUSE_TIME, "pause-time") \
	X(ROCETEL_STORM_RULE_WATCHDOG, "watchdog") \
	X(ROCETEL_STORM_RULE_XOFF_RATE, "xoff-rate")

#define ROCETEL_TRUST_VALUES(X) \
	X(ROCETEL_TRUST_PCP, "pcp") \
	X(ROCETEL_TRUST_DSCP, "dscp")

#define ROCETEL_COUNTER_CLASS_VALUES(X) \
	X(ROCETEL_COUNTER_CLASS_TRAFFIC, "traffic") \
	X(ROCETEL_COUNTER_CLASS_PAUSE, "pause") \
	X(ROCETEL_COUNTER_CLASS_ECN, "ecn") \
	X(ROCETEL_COUNTER_CLASS_LOSS, "loss") \
	X(ROCETEL_COUNTER_CLASS_LINK, "link")

#define ROCETEL_COUNTER_UNIT_VALUES(X) \
	X(ROCETEL_COUNTER_UNIT_COUNT, "count") \
	X(ROCETEL_COUNTER_UNIT_BYTES, "bytes") \
	X(ROCETEL_COUNTER_UNIT_US, "us")

#define ROCETEL_ROCETEL_ATTRS(X) \
	X(ROCETEL_A_PORT_ID, "port_id", \
	  UINT, NONE, 0, \
	  "Names a port. Not reused within one load of the module.") \
	X(ROCETEL_A_NETDEV, "netdev", \
	  STRING, NONE, 0, \
	  "Name of the port's network device.") \
	X(ROCETEL_A_IFINDEX, "ifindex", \
	  U32, NONE, 0, \
	  "Index of the port's network device in its namespace.") \
	X(ROCETEL_A_NETNS, "netns", \
	  U32, NONE, 0, \
	  "Inode number of the port's network namespace. Replies have it " \
	  "only when that is not the caller's own.") \
	X(ROCETEL_A_LINK, "link", \
	  STRING, NONE, 0, \
	  "RDMA device and port, as in mlx5_0/1.") \
	X(ROCETEL_A_IBDEV_INDEX, "ibdev_index", \
	  U32, NONE, 0, \
	  "Index of the RDMA device in RDMA netlink.") \
	X(ROCETEL_A_IBDEV_PORT, "ibdev_port", \
	  U32, NONE, 0, \
	  "Port number on the RDMA device.") \
	X(ROCETEL_A_DRIVER, "driver", \
	  STRING, NONE, 0, \
	  "The driver name that ethtool reports.") \
	X(ROCETEL_A_BUS, "bus", \
	  STRING, NONE, 0, \
	  "PCI address.") \
	X(ROCETEL_A_MASTER, "master", \
	  STRING, NONE, 0, \
	  "The bond that this port is a member of.") \
	X(ROCETEL_A_SOFT, "soft", \
	  U32, BOOLEAN, 0, \
	  "The RDMA device is Soft-RoCE.") \
	X(ROCETEL_A_UP, "up", \
	  U32, BOOLEAN, 0, \
	  "The port is up and has a carrier.") \
	X(ROCETEL_A_SPEED_MBPS, "speed_mbps", \
	  UINT, NONE, 0, \
	  "Link speed.") \
	X(ROCETEL_A_TAP, "tap", \
	  U32, TAP_MODE, 0, \
	  "The tap's setting.") \
	X(ROCETEL_A_TAPPED, "tapped", \
	  U32, BOOLEAN, 0, \
	  "The tap is running.") \
	X(ROCETEL_A_XDP, "xdp", \
	  FLAG, NONE, 0, \
	  "An XDP program sees packets before the tap does.") \
	X(ROCETEL_A_PFC_MASK, "pfc_mask", \
	  U32, NONE, 0, \
	  "Priorities with PFC on, a bit each.") \
	X(ROCETEL_A_RX_LINK_PAUSE, "rx_link_pause", \
	  U32, BOOLEAN, 0, \
	  "The port obeys link-level pause frames.") \
	X(ROCETEL_A_TX_LINK_PAUSE, "tx_link_pause", \
	  U32, BOOLEAN, 0, \
	  "The port sends link-level pause frames.") \
	X(ROCETEL_A_PFC_WATCHDOG_MS, "pfc_watchdog_ms", \
	  UINT, NONE, 0, \
	  "The NIC's storm prevention time-out. 0 is off, and 65535 is " \
	  "automatic.") \
	X(ROCETEL_A_DSCP_TABLE, "dscp_table", \
	  BINARY, NONE, 0, \
	  "Priority of each DSCP, or 255 where it has no entry. Absent when" \
	  " the table is empty.") \
	X(ROCETEL_A_AGE_MS, "age_ms", \
	  UINT, NONE, 0, \
	  "Age of the oldest hw figure in the row.") \
	X(ROCETEL_A_INTERVAL_MS, "interval_ms", \
	  UINT, NONE, 0, \
	  "Time between reads when the port is quiet.") \
	X(ROCETEL_A_QPS, "qps", \
	  UINT, NONE, 0, \
	  "Open QPs. On a priority or in a pause event, the connected QPs " \
	  "on that priority.") \
	X(ROCETEL_A_HW, "hw", \
	  NEST, COUNTERS, 0, \
	  "Counters from the driver.") \
	X(ROCETEL_A_WIRE, "wire", \
	  NEST, COUNTERS, 0, \
	  "Counters from the tap.") \
	X(ROCETEL_A_DERIVED, "derived", \
	  NEST, COUNTERS, 0, \
	  "The port's hw increments that belong to this priority.") \
	X(ROCETEL_A_UNATTRIBUTED, "unattributed", \
	  NEST, COUNTERS, 0, \
	  "The port's hw increments that no priority could be given.") \
	X(ROCETEL_A_LATENCY, "latency", \
	  NEST, LATENCY, 0, \
	  "Time from a tapped request to its acknowledgement.") \
	X(ROCETEL_A_PRIO, "prio", \
	  U32, NONE, 0, \
	  "Priority.") \
	X(ROCETEL_A_PFC, "pfc", \
	  U32, BOOLEAN, 0, \
	  "PFC is on for this priority.") \
	X(ROCETEL_A_PEAK, "peak", \
	  NEST, PEAK, 0, \
	  "The worst pauses of the last minute.") \
	X(ROCETEL_A_ID, "id", \
	  UINT, NONE, 0, \
	  "Names a QP or a flow. Not reused within one load of the module.") \
	X(ROCETEL_A_LQPN, "lqpn", \
	  U32, NONE, 0, \
	  "Local QP number.") \
	X(ROCETEL_A_RQPN, "rqpn", \
	  U32, NONE, 0, \
	  "Remote QP number.") \
	X(ROCETEL_A_TYPE, "type", \
	  U32, QP_TYPE, 0, \
	  "Transport service.") \
	X(ROCETEL_A_STATE, "state", \
	  U32, QP_STATE, 0, \
	  "State last requested or queried. In connect-failed, the state " \
	  "that was asked for.") \
	X(ROCETEL_A_PID, "pid", \
	  U32, NONE, 0, \
	  "Owning process, in the caller's PID namespace. Events give it in" \
	  " the first PID namespace, and only to the first network " \
	  "namespace.") \
	X(ROCETEL_A_COMM, "comm", \
	  STRING, NONE, 0, \
	  "Command of the owning process.") \
	X(ROCETEL_A_CGROUP, "cgroup", \
	  STRING, NONE, 0, \
	  "Path of the process's cgroup, in the hierarchy where it is " \
	  "deepest. For an owner that is a Slurm job or a pod, the path of " \
	  "that.") \
	X(ROCETEL_A_OWNER, "owner", \
	  STRING, NONE, 0, \
	  "Kernel consumer that owns the QP.") \
	X(ROCETEL_A_SRC, "src", \
	  BINARY, NONE, 0, \
	  "Source address, of 4 or 16 bytes. On a QP, the local one.") \
	X(ROCETEL_A_DST, "dst", \
	  BINARY, NONE, 0, \
	  "Destination address, of 4 or 16 bytes. On a QP, the peer.") \
	X(ROCETEL_A_GID_INDEX, "gid_index", \
	  U32, NONE, 0, \
	  "Index of the source GID.") \
	X(ROCETEL_A_GID_TYPE, "gid_type", \
	  U32, GID_TYPE, 0, \
	  "Type of the source GID.") \
	X(ROCETEL_A_VLAN, "vlan", \
	  U32, NONE, 0, \
	  "VLAN id.") \
	X(ROCETEL_A_SPORT, "sport", \
	  U32, NONE, 0, \
	  "UDP source port. On a verbs QP it is derived by the driver's " \
	  "rule.") \
	X(ROCETEL_A_FLOW_LABEL, "flow_label", \
	  U32, NONE, 0, \
	  "Flow label that the QP asked for.") \
	X(ROCETEL_A_DSCP, "dscp", \
	  U32, NONE, 0, \
	  "DSCP that a QP asked for, or of a flow's last packet.") \
	X(ROCETEL_A_ECT, "ect", \
	  U32, BOOLEAN, 0, \
	  "The last tapped packet, CNPs apart, was ECN-capable.") \
	X(ROCETEL_A_PRIO_SOURCE, "prio_source", \
	  U32, PRIO_SOURCE, 0, \
	  "How the priority is known.") \
	X(ROCETEL_A_MTU, "mtu", \
	  U32, NONE, 0, \
	  "Path MTU in bytes.") \
	X(ROCETEL_A_ACK_TIMEOUT_US, "ack_timeout_us", \
	  UINT, NONE, 0, \
	  "The QP's ACK time-out. Absent when it is infinite.") \
	X(ROCETEL_A_CREATED, "created", \
	  U64, NONE, 0, \
	  "When the QP was made. Absent if that was not seen.") \
	X(ROCETEL_A_FIRST_SEEN, "first_seen", \
	  U64, NONE, 0, \
	  "When the QP or flow was first seen.") \
	X(ROCETEL_A_EXPOSURE, "exposure", \
	  NEST, EXPOSURE, 0, \
	  "What happened on the QP's priority.") \
	X(ROCETEL_A_STALLED_US, "stalled_us", \
	  UINT, NONE, 0, \
	  "Time that a hardware QP spent in ACK time-outs, where its own " \
	  "are counted.") \
	X(ROCETEL_A_COUNTER_SET, "counter_set", \
	  U32, NONE, 0, \
	  "Id of the hardware counter set, as rdma statistic gives it. A QP" \
	  " has hw counters only while it is alone in its set.") \
	X(ROCETEL_A_CLOSED, "closed", \
	  FLAG, NONE, 0, \
	  "The QP is gone. In a request, asks for such QPs alone.") \
	X(ROCETEL_A_CLOSED_AT, "closed_at", \
	  U64, NONE, 0, \
	  "When the QP went.") \
	X(ROCETEL_A_LIFETIME_MS, "lifetime_ms", \
	  UINT, NONE, 0, \
	  "From first-seen to closed-at.") \
	X(ROCETEL_A_ENDING, "ending", \
	  U32, ENDING, 0, \
	  "How the QP ended.") \
	X(ROCETEL_A_CONGESTED, "congested", \
	  FLAG, NONE, 0, \
	  "Asks only for QPs whose own counters show marks, CNPs or loss. " \
	  "Such a dump does no work for the other QPs.") \
	X(ROCETEL_A_LIMIT, "limit", \
	  U32, NONE, 0, \
	  "Ends a dump after this many rows.") \
	X(ROCETEL_A_DQPN, "dqpn", \
	  U32, NONE, 0, \
	  "Destination QP number of a flow.") \
	X(ROCETEL_A_IDLE_MS, "idle_ms", \
	  UINT, NONE, 0, \
	  "Time since a flow's last packet.") \
	X(ROCETEL_A_QPS_TOTAL, "qps_total", \
	  UINT, NONE, 0, \
	  "QPs that the owner has ever had.") \
	X(ROCETEL_A_OVERFLOW, "overflow", \
	  FLAG, NONE, 0, \
	  "This row sums the owners that did not fit in the table.") \
	X(ROCETEL_A_READER, "reader", \
	  U32, READER, 0, \
	  "What the poller reads, or which poller took the sample.") \
	X(ROCETEL_A_TABLE, "table", \
	  STRING, NONE, 0, \
	  "The vendor table in use.") \
	X(ROCETEL_A_POLL_STATE, "poll_state", \
	  U32, POLL_STATE, 0, \
	  "How the poller is faring.") \
	X(ROCETEL_A_COST_US, "cost_us", \
	  UINT, NONE, 0, \
	  "Mean duration of a read.") \
	X(ROCETEL_A_READS, "reads", \
	  UINT, NONE, 0, \
	  "Reads that succeeded.") \
	X(ROCETEL_A_ERRORS, "errors", \
	  UINT, NONE, 0, \
	  "Reads that failed.") \
	X(ROCETEL_A_ERRNO, "errno", \
	  U32, NONE, 0, \
	  "Why the last read failed, or a connection. It is positive.") \
	X(ROCETEL_A_UNMAPPED, "unmapped", \
	  STRING, NONE, 1, \
	  "A pause-like statistic that no table maps. At most 16 are given.") \
	X(ROCETEL_A_EPOCH, "epoch", \
	  U64, NONE, 0, \
	  "When the module was loaded.") \
	X(ROCETEL_A_VERSION, "version", \
	  STRING, NONE, 0, \
	  "Version of the module.") \
	X(ROCETEL_A_QP_DISCOVERY, "qp_discovery", \
	  U32, QP_DISCOVERY, 0, \
	  "How QPs are followed.") \
	X(ROCETEL_A_QUERY_SAFE, "query_safe", \
	  U32, BOOLEAN, 0, \
	  "This kernel lets a QP be queried without racing with its " \
	  "destruction.") \
	X(ROCETEL_A_EXCLUDE, "exclude", \
	  STRING, NONE, 0, \
	  "Devices that are never touched, with commas between.") \
	X(ROCETEL_A_USAGE, "usage", \
	  NEST, USAGE, 0, \
	  "What the module holds and spends.") \
	X(ROCETEL_A_LOSSES, "losses", \
	  NEST, LOSSES, 0, \
	  "What the module dropped or could not do.") \
	X(ROCETEL_A_PARAMS, "params", \
	  NEST, PARAMS, 0, \
	  "Limits and thresholds, named as the module's parameters.") \
	X(ROCETEL_A_TIME, "time", \
	  U64, NONE, 0, \
	  "When the event was noticed, or the sample's span ended.") \
	X(ROCETEL_A_EVENT, "event", \
	  U32, EVENT, 0, \
	  "What happened.") \
	X(ROCETEL_A_SOURCE, "source", \
	  U32, SOURCE, 0, \
	  "Source of the event or sample.") \
	X(ROCETEL_A_DIRECTION, "direction", \
	  U32, DIRECTION, 0, \
	  "Direction of the pause.") \
	X(ROCETEL_A_LENGTH_MS, "length_ms", \
	  UINT, NONE, 0, \
	  "Length of the storm so far.") \
	X(ROCETEL_A_RESOLUTION_MS, "resolution_ms", \
	  UINT, NONE, 0, \
	  "Span of the reading that showed the event.") \
	X(ROCETEL_A_RULE, "rule", \
	  U32, STORM_RULE, 0, \
	  "What showed the storm.") \
	X(ROCETEL_A_ESTIMATED, "estimated", \
	  FLAG, NONE, 0, \
	  "The event or failure is inferred and was not measured.") \
	X(ROCETEL_A_COUNT, "count", \
	  UINT, NONE, 0, \
	  "CNPs or signs of loss within span-us, or the number of events " \
	  "lost or of QPs that failed.") \
	X(ROCETEL_A_COUNTERS, "counters", \
	  NEST, COUNTERS, 0, \
	  "Increments within a sample's span, or in the reading that raised" \
	  " an event.") \
	X(ROCETEL_A_SEQ, "seq", \
	  UINT, NONE, 0, \
	  "Position of a sample in its port's recorder. Merged samples " \
	  "leave gaps.") \
	X(ROCETEL_A_SPAN_US, "span_us", \
	  UINT, NONE, 0, \
	  "Time that the sample or count covers.") \
	X(ROCETEL_A_STORM, "storm", \
	  FLAG, NONE, 0, \
	  "The sample is from the seconds around one of the worst storms.") \
	X(ROCETEL_A_SAMPLE_MS, "sample_ms", \
	  U32, NONE, 0, \
	  "Period of fast sampling.") \
	X(ROCETEL_A_DURATION_MS, "duration_ms", \
	  U32, NONE, 0, \
	  "How long to sample fast.") \
	X(ROCETEL_A_READ, "read", \
	  NEST, READ, 0, \
	  "When each of the row's counters was read.") \
	X(ROCETEL_A_LAST_MS, "last_ms", \
	  U32, NONE, 0, \
	  "Asks only for samples or events that are no older than this.") \
	X(ROCETEL_A_RECORDED_SINCE, "recorded_since", \
	  U64, NONE, 0, \
	  "On a port, the time from which its samples are whole. In the " \
	  "status, the time from which all events but qp-closed are kept.") \
	X(ROCETEL_A_PEAKS, "peaks", \
	  NEST, COUNTERS, 0, \
	  "On a sample that is several readings merged, the highest rise a " \
	  "second that each counter had in any one of them.") \
	X(ROCETEL_A_STORMS, "storms", \
	  NEST, STORMS, 0, \
	  "The priority's pause storms since the port was first read.") \
	X(ROCETEL_A_FAILED_AT, "failed_at", \
	  U64, NONE, 0, \
	  "When the QP was found to have failed. A NIC may not tell until " \
	  "its port is next read.") \
	X(ROCETEL_A_FAILURE, "failure", \
	  U32, FAILURE, 0, \
	  "Why the QP failed, where that is known.") \
	X(ROCETEL_A_SUSPECT, "suspect", \
	  FLAG, NONE, 0, \
	  "The QP may have failed. It was one of several that were shut " \
	  "down just as their port counted a failure.") \
	X(ROCETEL_A_NETDEV_MTU, "netdev_mtu", \
	  U32, NONE, 0, \
	  "MTU of the port's network device.") \
	X(ROCETEL_A_MAX_SPEED_MBPS, "max_speed_mbps", \
	  UINT, NONE, 0, \
	  "The highest link speed that the NIC supports.") \
	X(ROCETEL_A_HIGHEST_SPEED_MBPS, "highest_speed_mbps", \
	  UINT, NONE, 0, \
	  "The highest link speed since the port was first read.") \
	X(ROCETEL_A_TRUST, "trust", \
	  U32, TRUST, 0, \
	  "What the NIC takes a packet's priority from.") \
	X(ROCETEL_A_HOST_DCBX, "host_dcbx", \
	  U32, BOOLEAN, 0, \
	  "The host, and not the NIC's firmware, decides the DCB settings.") \
	X(ROCETEL_A_FIRMWARE, "firmware", \
	  STRING, NONE, 0, \
	  "The firmware version that ethtool reports.") \
	X(ROCETEL_A_ADMIN_UP, "admin_up", \
	  U32, BOOLEAN, 0, \
	  "The netdev is set up. The reader adds this key and those down to" \
	  " cnp- obey-mask, from sysfs and /proc.") \
	X(ROCETEL_A_CARRIER_DOWNS, "carrier_downs", \
	  UINT, NONE, 0, \
	  "Times that the netdev lost its carrier, for any reason.") \
	X(ROCETEL_A_PCI_ID, "pci_id", \
	  STRING, NONE, 0, \
	  "The NIC's PCI vendor and device, as in 15b3:1021.") \
	X(ROCETEL_A_PCIE_SPEED_MTS, "pcie_speed_mts", \
	  U32, NONE, 0, \
	  "Megatransfers a second on the narrowest PCIe link above the NIC.") \
	X(ROCETEL_A_PCIE_WIDTH, "pcie_width", \
	  U32, NONE, 0, \
	  "Lanes of that link.") \
	X(ROCETEL_A_PCIE_DEVICE, "pcie_device", \
	  STRING, NONE, 0, \
	  "The device below that link, which is the NIC or a bridge.") \
	X(ROCETEL_A_PCIE_SLOT_LIMIT, "pcie_slot_limit", \
	  FLAG, NONE, 0, \
	  "That link runs as fast as its two ends allow.") \
	X(ROCETEL_A_PCIE_MAX_SPEED_MTS, "pcie_max_speed_mts", \
	  U32, NONE, 0, \
	  "The most megatransfers a second that the NIC can do.") \
	X(ROCETEL_A_PCIE_MAX_WIDTH, "pcie_max_width", \
	  U32, NONE, 0, \
	  "The most lanes that the NIC can use.") \
	X(ROCETEL_A_ADDRESS, "address", \
	  BINARY, NONE, 0, \
	  "The port's first RoCE v2 GID that can be routed, IPv4 for " \
	  "choice. The port's gid-index is its index.") \
	X(ROCETEL_A_ADDRESS_DEV, "address_dev", \
	  STRING, NONE, 0, \
	  "The netdev that has that address, which may be a VLAN.") \
	X(ROCETEL_A_PREFIX_LEN, "prefix_len", \
	  U32, NONE, 0, \
	  "Length of its subnet's prefix, for IPv4 outside a VRF.") \
	X(ROCETEL_A_ARP_IGNORE, "arp_ignore", \
	  U32, NONE, 0, \
	  "That netdev's arp_ignore, or that of all if it is higher.") \
	X(ROCETEL_A_ARP_FILTER, "arp_filter", \
	  U32, NONE, 0, \
	  "Its arp_filter, likewise.") \
	X(ROCETEL_A_RP_FILTER, "rp_filter", \
	  U32, NONE, 0, \
	  "Its rp_filter, likewise.") \
	X(ROCETEL_A_CNP_SEND_MASK, "cnp_send_mask", \
	  U32, NONE, 0, \
	  "Priorities on which the NIC answers marks with CNPs.") \
	X(ROCETEL_A_CNP_OBEY_MASK, "cnp_obey_mask", \
	  U32, NONE, 0, \
	  "Priorities on which the NIC slows down for CNPs.") \
	X(ROCETEL_A_ENV_JOB, "env_job", \
	  U32, NONE, 0, \
	  "SLURM_JOB_ID, as the process's environment has it.") \
	X(ROCETEL_A_ENV_STEP, "env_step", \
	  U32, NONE, 0, \
	  "SLURM_STEP_ID, likewise.") \
	X(ROCETEL_A_RANK, "rank", \
	  U32, NONE, 0, \
	  "The first of RANK, OMPI_COMM_WORLD_RANK, PMIX_RANK, PMI_RANK and" \
	  " SLURM_PROCID that is a number there.") \
	X(ROCETEL_A_COMMON_CGROUP, "common_cgroup", \
	  STRING, NONE, 0, \
	  "The deepest cgroup that has held all of an owner's processes, if" \
	  " that is below its own.") \
	X(ROCETEL_A_CONGESTED_AT, "congested_at", \
	  U64, NONE, 0, \
	  "When the QP's own counters last showed marks, CNPs or loss.") \
	X(ROCETEL_A_CONFINED, "confined", \
	  U32, BOOLEAN, 0, \
	  "The request came from outside the host's network namespace, so " \
	  "only that namespace's ports and their QPs are shown.") \
	X(ROCETEL_A_JOB, "job", \
	  STRING, NONE, 0, \
	  "The Slurm job. The tool adds this key, and the next eight.") \
	X(ROCETEL_A_STEP, "step", \
	  STRING, NONE, 0, \
	  "The job's step, which is a number or a name such as batch.") \
	X(ROCETEL_A_POD, "pod", \
	  STRING, NONE, 0, \
	  "The Kubernetes pod.") \
	X(ROCETEL_A_POD_UID, "pod_uid", \
	  STRING, NONE, 0, \
	  "The pod's UID.") \
	X(ROCETEL_A_NAMESPACE, "namespace", \
	  STRING, NONE, 0, \
	  "The pod's namespace.") \
	X(ROCETEL_A_CONTAINER, "container", \
	  STRING, NONE, 0, \
	  "The container in the pod.") \
	X(ROCETEL_A_GPU, "gpu", \
	  STRING, NONE, 0, \
	  "PCI address of the GPU that is nearest the NIC.") \
	X(ROCETEL_A_SWITCH, "switch", \
	  STRING, NONE, 0, \
	  "The name of the port's LLDP neighbour.") \
	X(ROCETEL_A_SWITCH_PORT, "switch_port", \
	  STRING, NONE, 0, \
	  "The neighbour's port.") \
	X(ROCETEL_A_DEVX, "devx", \
	  FLAG, NONE, 0, \
	  "The QP was made by an mlx5 firmware command, past the RDMA core.") \
	X(ROCETEL_A_UNCOUNTED, "uncounted", \
	  FLAG, NONE, 0, \
	  "The QP is in no counter set that its port's loss counters sum.") \
	X(ROCETEL_A_UNCOUNTED_QPS, "uncounted_qps", \
	  UINT, NONE, 0, \
	  "The port's uncounted QPs that can carry traffic. Absent if none.") \
	X(ROCETEL_A_PROGRESS, "progress", \
	  NEST, PROGRESS, 0, \
	  "How far the QP has got.") \
	X(ROCETEL_A_TX_PACKETS_PER_S, "tx_packets_per_s", \
	  UINT, NONE, 0, \
	  "The rise of the send sequence number. The reader adds this and " \
	  "the next three, from qp-query.") \
	X(ROCETEL_A_RX_PACKETS_PER_S, "rx_packets_per_s", \
	  UINT, NONE, 0, \
	  "The rise of the receive sequence number.") \
	X(ROCETEL_A_ACTIVITY, "activity", \
	  U32, ACTIVITY, 0, \
	  "Whether the QP is getting its work done.") \
	X(ROCETEL_A_RETRYING, "retrying", \
	  FLAG, NONE, 0, \
	  "The QP went back to send again, or its retry state changed.") \
	X(ROCETEL_A_LACKS, "lacks", \
	  STRING, NONE, 1, \
	  "What this build of the module cannot do: tap, devx, " \
	  "mlx5-registers or link-statistics.") \
	X(ROCETEL_A_RUN_LIMIT, "run_limit", \
	  U32, NONE, 0, \
	  "Asks for at most this many QPs in a row from one process or " \
	  "kernel owner, apart from those that may have counters of their " \
	  "own. Those that are left out still count towards limit.")

#define ROCETEL_COUNTERS_ATTRS(X) \
	X(ROCETEL_A_COUNTERS_RX_PACKETS, "rx_packets", \
	  UINT, NONE, 0, \
	  "RoCE packets received.") \
	X(ROCETEL_A_COUNTERS_TX_PACKETS, "tx_packets", \
	  UINT, NONE, 0, \
	  "RoCE packets sent.") \
	X(ROCETEL_A_COUNTERS_RX_BYTES, "rx_bytes", \
	  UINT, NONE, 0, \
	  "RoCE bytes received. The tap counts IP lengths.") \
	X(ROCETEL_A_COUNTERS_TX_BYTES, "tx_bytes", \
	  UINT, NONE, 0, \
	  "RoCE bytes sent. The tap counts IP lengths.") \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS, "rx_ce_packets", \
	  UINT, NONE, 0, \
	  "RoCE packets that arrived ECN-marked.") \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS, "rx_cnp_packets", \
	  UINT, NONE, 0, \
	  "CNPs received, less the ignored ones where the NIC tells them " \
	  "apart.") \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS, "tx_cnp_packets", \
	  UINT, NONE, 0, \
	  "CNPs sent.") \
	X(ROCETEL_A_COUNTERS_RX_NOT_ECT_PACKETS, "rx_not_ect_packets", \
	  UINT, NONE, 0, \
	  "RoCE packets, CNPs apart, that arrived without ECN capability.") \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE, "rx_out_of_sequence", \
	  UINT, NONE, 0, \
	  "Times that a request arrived ahead of its turn.") \
	X(ROCETEL_A_COUNTERS_RX_LATE_PACKETS, "rx_late_packets", \
	  UINT, NONE, 0, \
	  "Requests that arrived after their successors without having been" \
	  " resent.") \
	X(ROCETEL_A_COUNTERS_RX_DUPLICATES, "rx_duplicates", \
	  UINT, NONE, 0, \
	  "Requests received whose turn had passed.") \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS, "rx_seq_naks", \
	  UINT, NONE, 0, \
	  "Sequence-error NAKs received, implied ones included on hardware.") \
	X(ROCETEL_A_COUNTERS_TX_SEQ_NAKS, "tx_seq_naks", \
	  UINT, NONE, 0, \
	  "Sequence-error NAKs sent.") \
	X(ROCETEL_A_COUNTERS_RX_RNR_NAKS, "rx_rnr_naks", \
	  UINT, NONE, 0, \
	  "Receiver-not-ready NAKs received.") \
	X(ROCETEL_A_COUNTERS_TX_RNR_NAKS, "tx_rnr_naks", \
	  UINT, NONE, 0, \
	  "Receiver-not-ready NAKs sent.") \
	X(ROCETEL_A_COUNTERS_RX_ERROR_NAKS, "rx_error_naks", \
	  UINT, NONE, 0, \
	  "NAKs received for an invalid request or a remote error.") \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS, "tx_retransmit_packets", \
	  UINT, NONE, 0, \
	  "Packets sent again.") \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_BYTES, "tx_retransmit_bytes", \
	  UINT, NONE, 0, \
	  "Bytes sent again.") \
	X(ROCETEL_A_COUNTERS_ACK_TIMEOUTS, "ack_timeouts", \
	  UINT, NONE, 0, \
	  "Times that an acknowledgement did not come in time.") \
	X(ROCETEL_A_COUNTERS_RETRIES_EXCEEDED, "retries_exceeded", \
	  UINT, NONE, 0, \
	  "Times that a QP ran out of retries.") \
	X(ROCETEL_A_COUNTERS_RX_CNP_IGNORED, "rx_cnp_ignored", \
	  UINT, NONE, 0, \
	  "CNPs that the NIC received and did not act on.") \
	X(ROCETEL_A_COUNTERS_SLOW_RESTART_CNPS, "slow_restart_cnps", \
	  UINT, NONE, 0, \
	  "CNPs that loss recovery made, not ECN.") \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_BUFFER, "rx_out_of_buffer", \
	  UINT, NONE, 0, \
	  "Packets dropped because no receive buffer was posted.") \
	X(ROCETEL_A_COUNTERS_RX_ICRC_ERRORS, "rx_icrc_errors", \
	  UINT, NONE, 0, \
	  "RoCE packets dropped for a bad ICRC.") \
	X(ROCETEL_A_COUNTERS_RX_DISCARDS, "rx_discards", \
	  UINT, NONE, 0, \
	  "Packets that the NIC dropped for lack of room.") \
	X(ROCETEL_A_COUNTERS_RX_ETH_PACKETS, "rx_eth_packets", \
	  UINT, NONE, 0, \
	  "Ethernet frames of any kind received.") \
	X(ROCETEL_A_COUNTERS_TX_ETH_PACKETS, "tx_eth_packets", \
	  UINT, NONE, 0, \
	  "Ethernet frames of any kind sent.") \
	X(ROCETEL_A_COUNTERS_RX_ETH_BYTES, "rx_eth_bytes", \
	  UINT, NONE, 0, \
	  "Ethernet bytes of any kind received.") \
	X(ROCETEL_A_COUNTERS_TX_ETH_BYTES, "tx_eth_bytes", \
	  UINT, NONE, 0, \
	  "Ethernet bytes of any kind sent.") \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_FRAMES, "rx_pause_frames", \
	  UINT, NONE, 0, \
	  "PFC frames received, XOFF and XON together.") \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_FRAMES, "tx_pause_frames", \
	  UINT, NONE, 0, \
	  "PFC frames sent, XOFF and XON together.") \
	X(ROCETEL_A_COUNTERS_RX_XOFF_FRAMES, "rx_xoff_frames", \
	  UINT, NONE, 0, \
	  "PFC frames received that stop a priority.") \
	X(ROCETEL_A_COUNTERS_TX_XOFF_FRAMES, "tx_xoff_frames", \
	  UINT, NONE, 0, \
	  "PFC frames sent that stop a priority.") \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_US, "rx_pause_us", \
	  UINT, NONE, 0, \
	  "Time for which this host was told to stop.") \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_US, "tx_pause_us", \
	  UINT, NONE, 0, \
	  "Time for which this host told its neighbour to stop.") \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_TRANSITIONS, "rx_pause_transitions", \
	  UINT, NONE, 0, \
	  "Separate pauses received.") \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_TRANSITIONS, "tx_pause_transitions", \
	  UINT, NONE, 0, \
	  "Separate pauses sent.") \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_FRAMES, "rx_link_pause_frames", \
	  UINT, NONE, 0, \
	  "Link-level pause frames received.") \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_FRAMES, "tx_link_pause_frames", \
	  UINT, NONE, 0, \
	  "Link-level pause frames sent.") \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_US, "rx_link_pause_us", \
	  UINT, NONE, 0, \
	  "Time for which link-level pauses stopped this host.") \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_US, "tx_link_pause_us", \
	  UINT, NONE, 0, \
	  "Time for which this host's link-level pauses stopped its " \
	  "neighbour.") \
	X(ROCETEL_A_COUNTERS_PAUSE_STORM_WARNINGS, "pause_storm_warnings", \
	  UINT, NONE, 0, \
	  "Stalls that reached the warning level of the NIC's watchdog.") \
	X(ROCETEL_A_COUNTERS_PAUSE_STORM_ERRORS, "pause_storm_errors", \
	  UINT, NONE, 0, \
	  "Stalls after which the NIC's watchdog stopped sending pauses.") \
	X(ROCETEL_A_COUNTERS_TRUNCATED_FRAMES, "truncated_frames", \
	  UINT, NONE, 0, \
	  "Tapped RoCE or pause frames that were cut short. Those whose " \
	  "headers are whole also count as packets.") \
	X(ROCETEL_A_COUNTERS_MALFORMED_FRAMES, "malformed_frames", \
	  UINT, NONE, 0, \
	  "Tapped RoCE or pause frames whose headers make no sense.") \
	X(ROCETEL_A_COUNTERS_RNR_RETRIES_EXCEEDED, "rnr_retries_exceeded", \
	  UINT, NONE, 0, \
	  "The part of retries-exceeded in which the peer had no receive " \
	  "buffer.") \
	X(ROCETEL_A_COUNTERS_REMOTE_INVALID_REQUESTS, "remote_invalid_requests", \
	  UINT, NONE, 0, \
	  "Times that a QP failed because its peer called a request " \
	  "invalid.") \
	X(ROCETEL_A_COUNTERS_REMOTE_ACCESS_ERRORS, "remote_access_errors", \
	  UINT, NONE, 0, \
	  "Times that a QP failed because its peer denied access to memory.") \
	X(ROCETEL_A_COUNTERS_REFUSED_REQUESTS, "refused_requests", \
	  UINT, NONE, 0, \
	  "Times that a QP failed because its peer's request was too long " \
	  "for the buffer, or had no right to the memory.") \
	X(ROCETEL_A_COUNTERS_SEND_ERRORS, "send_errors", \
	  UINT, NONE, 0, \
	  "Send requests that completed with an error.") \
	X(ROCETEL_A_COUNTERS_SEND_FLUSHES, "send_flushes", \
	  UINT, NONE, 0, \
	  "Send requests that were flushed from a QP in the error state.") \
	X(ROCETEL_A_COUNTERS_ADAPTIVE_RETRANSMITS, "adaptive_retransmits", \
	  UINT, NONE, 0, \
	  "Times that the NIC sent again before the QP's ACK time-out.") \
	X(ROCETEL_A_COUNTERS_RX_BUFFER_DISCARDS, "rx_buffer_discards", \
	  UINT, NONE, 0, \
	  "Packets of a lossless priority that the NIC dropped from the " \
	  "buffer that it keeps for this host.") \
	X(ROCETEL_A_COUNTERS_RX_CRC_ERRORS, "rx_crc_errors", \
	  UINT, NONE, 0, \
	  "Frames that arrived with a bad checksum.") \
	X(ROCETEL_A_COUNTERS_RX_SYMBOL_ERRORS, "rx_symbol_errors", \
	  UINT, NONE, 0, \
	  "Symbol errors that FEC did not correct.") \
	X(ROCETEL_A_COUNTERS_FEC_CORRECTIONS, "fec_corrections", \
	  UINT, NONE, 0, \
	  "Bits that FEC corrected.") \
	X(ROCETEL_A_COUNTERS_FEC_UNCORRECTABLE_BLOCKS, "fec_uncorrectable_blocks", \
	  UINT, NONE, 0, \
	  "Blocks that FEC could not correct.") \
	X(ROCETEL_A_COUNTERS_LINK_DOWN_EVENTS, "link_down_events", \
	  UINT, NONE, 0, \
	  "Times that the physical link went down.") \
	X(ROCETEL_A_COUNTERS_PCIE_READ_STALLS, "pcie_read_stalls", \
	  UINT, NONE, 0, \
	  "Seconds in which the NIC's reads waited for PCIe over 30% of the" \
	  " time.") \
	X(ROCETEL_A_COUNTERS_PCIE_WRITE_STALLS, "pcie_write_stalls", \
	  UINT, NONE, 0, \
	  "Seconds in which the NIC's writes waited for PCIe over 30% of " \
	  "the time.")

#define ROCETEL_EXPOSURE_ATTRS(X) \
	X(ROCETEL_A_EXPOSURE_SOURCE, "source", \
	  U32, SOURCE, 0, \
	  "On a NIC, pauses are hw figures, and this is derived when marks " \
	  "or CNPs are given too.") \
	X(ROCETEL_A_EXPOSURE_SINCE, "since", \
	  U64, NONE, 0, \
	  "Start of the exposure.") \
	X(ROCETEL_A_EXPOSURE_PARTIAL, "partial", \
	  FLAG, NONE, 0, \
	  "The port has since had marks or CNPs that no priority could be " \
	  "given.") \
	X(ROCETEL_A_EXPOSURE_COUNTERS, "counters", \
	  NEST, COUNTERS, 0, \
	  "The increments.")

#define ROCETEL_READ_ATTRS(X) \
	X(ROCETEL_A_READ_HW_US, "hw_us", \
	  UINT, NONE, 0, \
	  "When hw was read, apart from the slow counters and those named " \
	  "in rdma-counters. On an owner, the newest reading of any of its " \
	  "QPs.") \
	X(ROCETEL_A_READ_WIRE_US, "wire_us", \
	  UINT, NONE, 0, \
	  "When wire was read, and an exposure whose source is wire.") \
	X(ROCETEL_A_READ_DERIVED_US, "derived_us", \
	  UINT, NONE, 0, \
	  "When derived and unattributed were read, and the marks and CNPs " \
	  "of an exposure on a NIC.") \
	X(ROCETEL_A_READ_PAUSES_US, "pauses_us", \
	  UINT, NONE, 0, \
	  "When the pauses of an exposure on a NIC were read.") \
	X(ROCETEL_A_READ_RDMA_US, "rdma_us", \
	  UINT, NONE, 0, \
	  "On a port, when the counters named in rdma-counters were read.") \
	X(ROCETEL_A_READ_SLOW_US, "slow_us", \
	  UINT, NONE, 0, \
	  "When the counters in hw that have the trait slow were read.") \
	X(ROCETEL_A_READ_RDMA_COUNTERS, "rdma_counters", \
	  U32, NONE, 1, \
	  "On a port, the attribute type of each counter in hw that comes " \
	  "from the RDMA device, and not from the netdev.")

#define ROCETEL_LATENCY_ATTRS(X) \
	X(ROCETEL_A_LATENCY_SAMPLES, "samples", \
	  UINT, NONE, 0, \
	  "Round trips timed.") \
	X(ROCETEL_A_LATENCY_SUM_US, "sum_us", \
	  UINT, NONE, 0, \
	  "Their total.") \
	X(ROCETEL_A_LATENCY_MIN_US, "min_us", \
	  UINT, NONE, 0, \
	  "The shortest, on a QP.") \
	X(ROCETEL_A_LATENCY_MEAN_US, "mean_us", \
	  UINT, NONE, 0, \
	  "The mean.") \
	X(ROCETEL_A_LATENCY_MAX_US, "max_us", \
	  UINT, NONE, 0, \
	  "The longest, on a QP.") \
	X(ROCETEL_A_LATENCY_JITTER_US, "jitter_us", \
	  UINT, NONE, 0, \
	  "Smoothed difference between successive round trips, on a QP.") \
	X(ROCETEL_A_LATENCY_BUCKETS, "buckets", \
	  UINT, NONE, 1, \
	  "On a port, a histogram. Bucket n, from 0, counts the round trips" \
	  " below 2^n microseconds that fit in no earlier bucket. The last " \
	  "takes all the rest.")

#define ROCETEL_PEAK_ATTRS(X) \
	X(ROCETEL_A_PEAK_SOURCE, "source", \
	  U32, SOURCE, 0, \
	  "Source of the pause times.") \
	X(ROCETEL_A_PEAK_RX_PAUSE_PPM, "rx_pause_ppm", \
	  UINT, NONE, 0, \
	  "Highest share of a sample for which this host was stopped, in " \
	  "millionths.") \
	X(ROCETEL_A_PEAK_TX_PAUSE_PPM, "tx_pause_ppm", \
	  UINT, NONE, 0, \
	  "Highest share of a sample for which it stopped its neighbour, in" \
	  " millionths.") \
	X(ROCETEL_A_PEAK_RX_LONGEST_PAUSE_US, "rx_longest_pause_us", \
	  UINT, NONE, 0, \
	  "Longest pause received. From a NIC, the least that its counters " \
	  "imply.") \
	X(ROCETEL_A_PEAK_TX_LONGEST_PAUSE_US, "tx_longest_pause_us", \
	  UINT, NONE, 0, \
	  "Longest pause sent. From a NIC, the least that its counters " \
	  "imply.")

#define ROCETEL_STORMS_ATTRS(X) \
	X(ROCETEL_A_STORMS_SOURCE, "source", \
	  U32, SOURCE, 0, \
	  "Source of the pauses.") \
	X(ROCETEL_A_STORMS_ESTIMATED, "estimated", \
	  FLAG, NONE, 0, \
	  "The NIC gives no pause time, so its XOFF frames are judged.") \
	X(ROCETEL_A_STORMS_RX, "rx", \
	  UINT, NONE, 0, \
	  "Storms that stopped this host.") \
	X(ROCETEL_A_STORMS_TX, "tx", \
	  UINT, NONE, 0, \
	  "Storms with which this host stopped its neighbour.") \
	X(ROCETEL_A_STORMS_RX_MS, "rx_ms", \
	  UINT, NONE, 0, \
	  "Total length of the storms that stopped this host.") \
	X(ROCETEL_A_STORMS_TX_MS, "tx_ms", \
	  UINT, NONE, 0, \
	  "Total length of the storms that this host sent.")

#define ROCETEL_PROGRESS_ATTRS(X) \
	X(ROCETEL_A_PROGRESS_READ_US, "read_us", \
	  UINT, NONE, 0, \
	  "The middle of the query, on the monotonic clock.") \
	X(ROCETEL_A_PROGRESS_COST_US, "cost_us", \
	  UINT, NONE, 0, \
	  "How long the query took.") \
	X(ROCETEL_A_PROGRESS_SQ_PSN, "sq_psn", \
	  UINT, NONE, 0, \
	  "The next to be sent. Some drivers give only the first, for ever.") \
	X(ROCETEL_A_PROGRESS_RQ_PSN, "rq_psn", \
	  UINT, NONE, 0, \
	  "The next that is expected.") \
	X(ROCETEL_A_PROGRESS_ACKED_PSN, "acked_psn", \
	  UINT, NONE, 0, \
	  "The last that was acknowledged.") \
	X(ROCETEL_A_PROGRESS_OUTSTANDING, "outstanding", \
	  UINT, NONE, 0, \
	  "1 if work is waiting to be sent or acknowledged, and else 0.") \
	X(ROCETEL_A_PROGRESS_RETRY_STATE, "retry_state", \
	  UINT, NONE, 0, \
	  "A number that changes when the QP retries.")

#define ROCETEL_USAGE_ATTRS(X) \
	X(ROCETEL_A_USAGE_PORTS, "ports", \
	  UINT, NONE, 0, \
	  "Ports.") \
	X(ROCETEL_A_USAGE_LINKS, "links", \
	  UINT, NONE, 0, \
	  "RoCE ports of RDMA devices.") \
	X(ROCETEL_A_USAGE_QPS, "qps", \
	  UINT, NONE, 0, \
	  "Open QPs.") \
	X(ROCETEL_A_USAGE_QPS_WITHOUT_PATH, "qps_without_path", \
	  UINT, NONE, 0, \
	  "QPs made before the module was loaded whose path could not be " \
	  "queried.") \
	X(ROCETEL_A_USAGE_CLOSED_QPS, "closed_qps", \
	  UINT, NONE, 0, \
	  "Closed QPs on record.") \
	X(ROCETEL_A_USAGE_OWNERS, "owners", \
	  UINT, NONE, 0, \
	  "Rows in the table of owners.") \
	X(ROCETEL_A_USAGE_FLOWS, "flows", \
	  UINT, NONE, 0, \
	  "Flows.") \
	X(ROCETEL_A_USAGE_COUNTER_SETS, "counter_sets", \
	  UINT, NONE, 0, \
	  "Bound hardware counter sets.") \
	X(ROCETEL_A_USAGE_POLL_US, "poll_us", \
	  UINT, NONE, 0, \
	  "Time spent on reads and walks.") \
	X(ROCETEL_A_USAGE_RTNL_US, "rtnl_us", \
	  UINT, NONE, 0, \
	  "Time for which reads held RTNL.") \
	X(ROCETEL_A_USAGE_HISTORY_BYTES, "history_bytes", \
	  UINT, NONE, 0, \
	  "Memory that the ports' recorders hold.")

#define ROCETEL_LOSSES_ATTRS(X) \
	X(ROCETEL_A_LOSSES_PORTS_DROPPED, "ports_dropped", \
	  UINT, NONE, 0, \
	  "Times that a port was refused because max_ports was reached.") \
	X(ROCETEL_A_LOSSES_QPS_DROPPED, "qps_dropped", \
	  UINT, NONE, 0, \
	  "Times that a QP was refused because max_qps was reached.") \
	X(ROCETEL_A_LOSSES_FLOW_PACKETS_DROPPED, "flow_packets_dropped", \
	  UINT, NONE, 0, \
	  "Packets that got no flow row because max_flows was reached.") \
	X(ROCETEL_A_LOSSES_FLOWS_EXPIRED, "flows_expired", \
	  UINT, NONE, 0, \
	  "Flows removed for being idle.") \
	X(ROCETEL_A_LOSSES_OWNERS_EVICTED, "owners_evicted", \
	  UINT, NONE, 0, \
	  "Owners with no open QP that made room for new ones.") \
	X(ROCETEL_A_LOSSES_OWNERS_OVERFLOWED, "owners_overflowed", \
	  UINT, NONE, 0, \
	  "QPs put in the overflow row because every owner had open QPs.") \
	X(ROCETEL_A_LOSSES_CGROUPS_TRUNCATED, "cgroups_truncated", \
	  UINT, NONE, 0, \
	  "Processes whose cgroup path was cut short.") \
	X(ROCETEL_A_LOSSES_CLOSED_QPS_EVICTED, "closed_qps_evicted", \
	  UINT, NONE, 0, \
	  "Closed QPs that made room for newer ones.") \
	X(ROCETEL_A_LOSSES_EVENTS_DROPPED, "events_dropped", \
	  UINT, NONE, 0, \
	  "Events over the rate limit, or for which there was no memory.") \
	X(ROCETEL_A_LOSSES_PROBES_MISSED, "probes_missed", \
	  UINT, NONE, 0, \
	  "Calls that a kprobe missed. A walk repairs the list.") \
	X(ROCETEL_A_LOSSES_ALLOC_FAILURES, "alloc_failures", \
	  UINT, NONE, 0, \
	  "Allocations that failed.") \
	X(ROCETEL_A_LOSSES_POLL_ERRORS, "poll_errors", \
	  UINT, NONE, 0, \
	  "Reads of a driver that failed.") \
	X(ROCETEL_A_LOSSES_QUERY_ERRORS, "query_errors", \
	  UINT, NONE, 0, \
	  "Queries of a QP that failed.") \
	X(ROCETEL_A_LOSSES_RTNL_BUSY, "rtnl_busy", \
	  UINT, NONE, 0, \
	  "Reads put off because RTNL was taken.") \
	X(ROCETEL_A_LOSSES_SAMPLES_DISCARDED, "samples_discarded", \
	  UINT, NONE, 0, \
	  "Reads thrown away because the driver's counters changed shape " \
	  "meanwhile.") \
	X(ROCETEL_A_LOSSES_COUNTER_RESETS, "counter_resets", \
	  UINT, NONE, 0, \
	  "Times that a driver's counter stepped back other than by " \
	  "wrapping.") \
	X(ROCETEL_A_LOSSES_FAST_SAMPLES_DENIED, "fast_samples_denied", \
	  UINT, NONE, 0, \
	  "Times that the budget held back fast sampling.") \
	X(ROCETEL_A_LOSSES_TRUNCATED_FRAMES, "truncated_frames", \
	  UINT, NONE, 0, \
	  "Tapped frames that were cut short, on all ports.") \
	X(ROCETEL_A_LOSSES_MALFORMED_FRAMES, "malformed_frames", \
	  UINT, NONE, 0, \
	  "Tapped frames that made no sense, on all ports.") \
	X(ROCETEL_A_LOSSES_COUNTER_SETS_DROPPED, "counter_sets_dropped", \
	  UINT, NONE, 0, \
	  "Times that a set was not read because its port had over 4096.") \
	X(ROCETEL_A_LOSSES_IMPOSSIBLE_RISES, "impossible_rises", \
	  UINT, NONE, 0, \
	  "Times that a driver's counter rose by more than the link could " \
	  "have carried, and was not believed.") \
	X(ROCETEL_A_LOSSES_SAMPLES_EVICTED, "samples_evicted", \
	  UINT, NONE, 0, \
	  "Samples less than a day old that a recorder had no room for.") \
	X(ROCETEL_A_LOSSES_EVENTS_EVICTED, "events_evicted", \
	  UINT, NONE, 0, \
	  "Past events that made room for newer ones of their kind.") \
	X(ROCETEL_A_LOSSES_ENVIRONMENTS_UNREAD, "environments_unread", \
	  UINT, NONE, 0, \
	  "Processes whose environment was too long or not in memory, so " \
	  "that their rank may be absent.") \
	X(ROCETEL_A_LOSSES_DEVX_QPS_UNSEEN, "devx_qps_unseen", \
	  UINT, NONE, 0, \
	  "DEVX QPs that were first heard of as they were destroyed. Those " \
	  "made before the module was loaded cannot be listed.")

#define ROCETEL_PARAMS_ATTRS(X) \
	X(ROCETEL_A_PARAMS_INTERVAL_MS, "interval_ms", \
	  UINT, NONE, 0, \
	  "Time between reads of a quiet port.") \
	X(ROCETEL_A_PARAMS_BUDGET_PERMILLE, "budget_permille", \
	  UINT, NONE, 0, \
	  "Share of one core, and of RTNL, that polling may take, in " \
	  "thousandths.") \
	X(ROCETEL_A_PARAMS_FAST_MS, "fast_ms", \
	  UINT, NONE, 0, \
	  "Time between reads of a port that shows pauses, CNPs or loss.") \
	X(ROCETEL_A_PARAMS_BURST_MS, "burst_ms", \
	  UINT, NONE, 0, \
	  "How long fast sampling goes on after the last sign of trouble.") \
	X(ROCETEL_A_PARAMS_STORM_MS, "storm_ms", \
	  UINT, NONE, 0, \
	  "Length from which an almost unbroken pause is a storm.") \
	X(ROCETEL_A_PARAMS_CNP_SURGE_RATE, "cnp_surge_rate", \
	  UINT, NONE, 0, \
	  "CNPs received in a second that make a surge.") \
	X(ROCETEL_A_PARAMS_LOSS_RATE, "loss_rate", \
	  UINT, NONE, 0, \
	  "Signs of loss in a second that make an event.") \
	X(ROCETEL_A_PARAMS_EVENT_RATE, "event_rate", \
	  UINT, NONE, 0, \
	  "Events sent a second, for each of ports, QP errors and closed " \
	  "QPs.") \
	X(ROCETEL_A_PARAMS_QUERY_RATE, "query_rate", \
	  UINT, NONE, 0, \
	  "QP queries a second on each hardware device.") \
	X(ROCETEL_A_PARAMS_QUERY_QPS, "query_qps", \
	  UINT, NONE, 0, \
	  "When QPs are queried. 0 is never, 1 is where that is safe, and 2" \
	  " is also where a race could only waste a firmware command.") \
	X(ROCETEL_A_PARAMS_FLOW_TIMEOUT_MS, "flow_timeout_ms", \
	  UINT, NONE, 0, \
	  "Idle time after which a flow is removed.") \
	X(ROCETEL_A_PARAMS_PROBES, "probes", \
	  UINT, NONE, 0, \
	  "1 follows QPs with kprobes, and 0 with walks alone.") \
	X(ROCETEL_A_PARAMS_MAX_PORTS, "max_ports", \
	  UINT, NONE, 0, \
	  "Most ports.") \
	X(ROCETEL_A_PARAMS_MAX_QPS, "max_qps", \
	  UINT, NONE, 0, \
	  "Most open QPs.") \
	X(ROCETEL_A_PARAMS_MAX_CLOSED_QPS, "max_closed_qps", \
	  UINT, NONE, 0, \
	  "Most closed QPs on record.") \
	X(ROCETEL_A_PARAMS_MAX_OWNERS, "max_owners", \
	  UINT, NONE, 0, \
	  "Most owners.") \
	X(ROCETEL_A_PARAMS_MAX_FLOWS, "max_flows", \
	  UINT, NONE, 0, \
	  "Most flows.") \
	X(ROCETEL_A_PARAMS_HISTORY_LEN, "history_len", \
	  UINT, NONE, 0, \
	  "Most memory for each port's recorder, in units of 960 bytes.")

#define ROCETEL_ENUMS(X) \
	X(BOOLEAN) \
	X(SOURCE) \
	X(TAP_MODE) \
	X(DIRECTION) \
	X(QP_TYPE) \
	X(QP_STATE) \
	X(ACTIVITY) \
	X(GID_TYPE) \
	X(PRIO_SOURCE) \
	X(ENDING) \
	X(FAILURE) \
	X(READER) \
	X(POLL_STATE) \
	X(QP_DISCOVERY) \
	X(EVENT) \
	X(STORM_RULE) \
	X(TRUST) \
	X(COUNTER_CLASS) \
	X(COUNTER_UNIT)

#define ROCETEL_SETS(X) \
	X(ROCETEL) \
	X(COUNTERS) \
	X(EXPOSURE) \
	X(READ) \
	X(LATENCY) \
	X(PEAK) \
	X(STORMS) \
	X(PROGRESS) \
	X(USAGE) \
	X(LOSSES) \
	X(PARAMS)

#define ROCETEL_COUNTERS(X) \
	X(ROCETEL_A_COUNTERS_RX_PACKETS, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_TX_PACKETS, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_RX_BYTES, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_BYTES, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_TX_BYTES, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_BYTES, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_ECN_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_ECN_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_ECN_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_RX_NOT_ECT_PACKETS, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_RX_LATE_PACKETS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_RX_DUPLICATES, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_TX_SEQ_NAKS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_RX_RNR_NAKS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_TX_RNR_NAKS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_RX_ERROR_NAKS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_BYTES, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_BYTES, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_TAPPED | \
	  ROCETEL_COUNTER_TRAIT_SEQUENCED) \
	X(ROCETEL_A_COUNTERS_ACK_TIMEOUTS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RETRIES_EXCEEDED, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_CNP_IGNORED, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_SLOW_RESTART_CNPS, \
	  ROCETEL_COUNTER_CLASS_ECN, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_BUFFER, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_ICRC_ERRORS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_DISCARDS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_LOSS_SIGN | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_ETH_PACKETS, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_TX_ETH_PACKETS, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_ETH_BYTES, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_BYTES, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_ETH_BYTES, \
	  ROCETEL_COUNTER_CLASS_TRAFFIC, ROCETEL_COUNTER_UNIT_BYTES, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_PAUSE_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_PAUSE_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_XOFF_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_XOFF_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_US, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_US, \
	  ROCETEL_COUNTER_TRAIT_PAUSE_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_US, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_US, \
	  ROCETEL_COUNTER_TRAIT_PAUSE_SIGN | \
	  ROCETEL_COUNTER_TRAIT_EXPOSURE | \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_TRANSITIONS, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_TRANSITIONS, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_FRAMES, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_US, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_US, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_US, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_US, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_PAUSE_STORM_WARNINGS, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_PAUSE_STORM_ERRORS, \
	  ROCETEL_COUNTER_CLASS_PAUSE, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_TRUNCATED_FRAMES, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_MALFORMED_FRAMES, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  0) \
	X(ROCETEL_A_COUNTERS_RNR_RETRIES_EXCEEDED, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_REMOTE_INVALID_REQUESTS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_REMOTE_ACCESS_ERRORS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_REFUSED_REQUESTS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_SEND_ERRORS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_SEND_FLUSHES, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_ADAPTIVE_RETRANSMITS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED) \
	X(ROCETEL_A_COUNTERS_RX_BUFFER_DISCARDS, \
	  ROCETEL_COUNTER_CLASS_LOSS, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_RX_CRC_ERRORS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_RX_SYMBOL_ERRORS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_FEC_CORRECTIONS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_FEC_UNCORRECTABLE_BLOCKS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_LINK_DOWN_EVENTS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_PCIE_READ_STALLS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW) \
	X(ROCETEL_A_COUNTERS_PCIE_WRITE_STALLS, \
	  ROCETEL_COUNTER_CLASS_LINK, ROCETEL_COUNTER_UNIT_COUNT, \
	  ROCETEL_COUNTER_TRAIT_RECORDED | \
	  ROCETEL_COUNTER_TRAIT_SLOW)

#define ROCETEL_NR_LOSS_SIGN 6
#define ROCETEL_COUNTERS_LOSS_SIGN(X) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE) \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS) \
	X(ROCETEL_A_COUNTERS_ACK_TIMEOUTS) \
	X(ROCETEL_A_COUNTERS_RX_ICRC_ERRORS) \
	X(ROCETEL_A_COUNTERS_RX_DISCARDS)

#define ROCETEL_NR_ECN_SIGN 3
#define ROCETEL_COUNTERS_ECN_SIGN(X) \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS)

#define ROCETEL_NR_PAUSE_SIGN 4
#define ROCETEL_COUNTERS_PAUSE_SIGN(X) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_US)

#define ROCETEL_NR_EXPOSURE 7
#define ROCETEL_COUNTERS_EXPOSURE(X) \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_US)

#define ROCETEL_NR_RECORDED 51
#define ROCETEL_COUNTERS_RECORDED(X) \
	X(ROCETEL_A_COUNTERS_RX_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_BYTES) \
	X(ROCETEL_A_COUNTERS_TX_BYTES) \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_NOT_ECT_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE) \
	X(ROCETEL_A_COUNTERS_RX_LATE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_DUPLICATES) \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_RX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_BYTES) \
	X(ROCETEL_A_COUNTERS_ACK_TIMEOUTS) \
	X(ROCETEL_A_COUNTERS_RETRIES_EXCEEDED) \
	X(ROCETEL_A_COUNTERS_RX_CNP_IGNORED) \
	X(ROCETEL_A_COUNTERS_SLOW_RESTART_CNPS) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_BUFFER) \
	X(ROCETEL_A_COUNTERS_RX_ICRC_ERRORS) \
	X(ROCETEL_A_COUNTERS_RX_DISCARDS) \
	X(ROCETEL_A_COUNTERS_TX_ETH_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_ETH_BYTES) \
	X(ROCETEL_A_COUNTERS_TX_ETH_BYTES) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_RX_XOFF_FRAMES) \
	X(ROCETEL_A_COUNTERS_TX_XOFF_FRAMES) \
	X(ROCETEL_A_COUNTERS_RX_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_TX_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_FRAMES) \
	X(ROCETEL_A_COUNTERS_RX_LINK_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_TX_LINK_PAUSE_US) \
	X(ROCETEL_A_COUNTERS_PAUSE_STORM_ERRORS) \
	X(ROCETEL_A_COUNTERS_RNR_RETRIES_EXCEEDED) \
	X(ROCETEL_A_COUNTERS_REMOTE_INVALID_REQUESTS) \
	X(ROCETEL_A_COUNTERS_REMOTE_ACCESS_ERRORS) \
	X(ROCETEL_A_COUNTERS_REFUSED_REQUESTS) \
	X(ROCETEL_A_COUNTERS_SEND_ERRORS) \
	X(ROCETEL_A_COUNTERS_SEND_FLUSHES) \
	X(ROCETEL_A_COUNTERS_ADAPTIVE_RETRANSMITS) \
	X(ROCETEL_A_COUNTERS_RX_BUFFER_DISCARDS) \
	X(ROCETEL_A_COUNTERS_RX_CRC_ERRORS) \
	X(ROCETEL_A_COUNTERS_RX_SYMBOL_ERRORS) \
	X(ROCETEL_A_COUNTERS_FEC_UNCORRECTABLE_BLOCKS) \
	X(ROCETEL_A_COUNTERS_LINK_DOWN_EVENTS) \
	X(ROCETEL_A_COUNTERS_PCIE_READ_STALLS) \
	X(ROCETEL_A_COUNTERS_PCIE_WRITE_STALLS)

#define ROCETEL_NR_TAPPED 18
#define ROCETEL_COUNTERS_TAPPED(X) \
	X(ROCETEL_A_COUNTERS_RX_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_BYTES) \
	X(ROCETEL_A_COUNTERS_TX_BYTES) \
	X(ROCETEL_A_COUNTERS_RX_CE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_CNP_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_NOT_ECT_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE) \
	X(ROCETEL_A_COUNTERS_RX_LATE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_DUPLICATES) \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_RX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_RX_ERROR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_BYTES)

#define ROCETEL_NR_SEQUENCED 10
#define ROCETEL_COUNTERS_SEQUENCED(X) \
	X(ROCETEL_A_COUNTERS_RX_OUT_OF_SEQUENCE) \
	X(ROCETEL_A_COUNTERS_RX_LATE_PACKETS) \
	X(ROCETEL_A_COUNTERS_RX_DUPLICATES) \
	X(ROCETEL_A_COUNTERS_RX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_SEQ_NAKS) \
	X(ROCETEL_A_COUNTERS_RX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RNR_NAKS) \
	X(ROCETEL_A_COUNTERS_RX_ERROR_NAKS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_PACKETS) \
	X(ROCETEL_A_COUNTERS_TX_RETRANSMIT_BYTES)

#define ROCETEL_NR_SLOW 8
#define ROCETEL_COUNTERS_SLOW(X) \
	X(ROCETEL_A_COUNTERS_RX_BUFFER_DISCARDS) \
	X(ROCETEL_A_COUNTERS_RX_CRC_ERRORS) \
	X(ROCETEL_A_COUNTERS_RX_SYMBOL_ERRORS) \
	X(ROCETEL_A_COUNTERS_FEC_CORRECTIONS) \
	X(ROCETEL_A_COUNTERS_FEC_UNCORRECTABLE_BLOCKS) \
	X(ROCETEL_A_COUNTERS_LINK_DOWN_EVENTS) \
	X(ROCETEL_A_COUNTERS_PCIE_READ_STALLS) \
	X(ROCETEL_A_COUNTERS_PCIE_WRITE_STALLS)

#endif
