// SPDX-License-Identifier: GPL-2.0
#include "format/view.h"

#define NUMBER		TABLE_RIGHT
#define KNOWN		TABLE_IF_KNOWN
#define NONZERO		TABLE_IF_NONZERO
#define SPARE		TABLE_SPARE
#define GROUP(...)	__VA_ARGS__
#define LABELS(...)	((const struct label[]){ __VA_ARGS__, {} })

#define PORT	{ "PORT", A(NETDEV), 0 }
#define RARE	(NONZERO | SPARE(1))

/* Over rates, the brief name of a count of bytes is its title. */
#define TRAFFIC GROUP(							\
	{ "RX_BYTES", "RX_BIT/S", C(RX_BYTES), SPARE(4), 0 },		\
	{ "TX_BYTES", "TX_BIT/S", C(TX_BYTES), SPARE(4), 0 },		\
	{ "RX_PKTS", NULL, C(RX_PACKETS), SPARE(6), 0 },		\
	{ "TX_PKTS", NULL, C(TX_PACKETS), SPARE(6), 0 })
#define ECN GROUP(							\
	{ "MARKS", "CE", C(RX_CE_PACKETS), 0, 0 },			\
	{ "RX_CNP", "CNP", C(RX_CNP_PACKETS), 0, 0 },			\
	{ "TX_CNP", NULL, C(TX_CNP_PACKETS), SPARE(3), 0 })
#define LOSSES GROUP(							\
	{ "OUT_OF_SEQ", "OOS", C(RX_OUT_OF_SEQUENCE), RARE, 0 },	\
	{ "SEQ_NAK", "NAK", C(RX_SEQ_NAKS), RARE, 0 },			\
	{ "RESENT", NULL, C(TX_RETRANSMIT_PACKETS), RARE, 0 },		\
	{ "TIMEOUT", NULL, C(ACK_TIMEOUTS), RARE, 0 },			\
	{ "NOT_READY", "RNR", C(RX_RNR_NAKS), NONZERO | SPARE(2), 0 },	\
	{ "DROP", NULL, C(RX_DISCARDS), RARE, 0 })
#define OF_PRIO(title, brief, counter, rank) \
	{ title, brief, C(counter), NONZERO | SPARE(rank), A(EXPOSURE) }

#define JOB_LABELS GROUP(						\
	{ "JOB", A(JOB), KNOWN },					\
	{ "STEP", A(STEP), KNOWN | SPARE(5) },				\
	{ "RANK", A(RANK), NUMBER | KNOWN | SPARE(2) },			\
	{ "NAMESPACE", A(NAMESPACE), KNOWN | SPARE(4) },		\
	{ "POD", A(POD), KNOWN | SPARE(1) },				\
	{ "CONTAINER", A(CONTAINER), KNOWN | SPARE(6) })

#define QP_LABELS GROUP(						\
	PORT,								\
	{ "LINK", A(LINK), SPARE(7) },					\
	{ "LQPN", A(LQPN), NUMBER },					\
	{ "TYPE", A(TYPE), SPARE(5) },					\
	{ "DEVX", A(DEVX), KNOWN | SPARE(4) },				\
	{ "STATE", A(STATE), SPARE(3) },				\
	{ "OWNER", A(OWNER), 0 },					\
	JOB_LABELS,							\
	{ "PEER", A(DST), 0 },						\
	{ "RQPN", A(RQPN), NUMBER | SPARE(5) },				\
	{ "DSCP", A(DSCP), NUMBER | SPARE(7) },				\
	{ "PRIO", A(PRIO), NUMBER },					\
	{ "FAILED_AT", A(FAILED_AT), KNOWN },				\
	{ "FAILURE", A(FAILURE), KNOWN },				\
	{ "COUNTER_SET", A(COUNTER_SET), NUMBER | KNOWN | SPARE(3) })

const struct label brief_qp_labels[] = {
	PORT, { "LQPN", A(LQPN), NUMBER }, { "OWNER", A(OWNER), 0 },
	{ "JOB", A(JOB), KNOWN }, { "POD", A(POD), KNOWN | SPARE(2) },
	{ "PEER", A(DST), SPARE(1) }, { "PRIO", A(PRIO), NUMBER | SPARE(3) }, {}
};

static const struct figure port_figures[] = {
	TRAFFIC,
	{ "RX_PFC", NULL, C(RX_PAUSE_FRAMES), 0, 0 },
	{ "TX_PFC", NULL, C(TX_PAUSE_FRAMES), 0, 0 },
	{ "RX_LINK_PAUSE", NULL, C(RX_LINK_PAUSE_FRAMES), RARE, 0 },
	{ "TX_LINK_PAUSE", NULL, C(TX_LINK_PAUSE_FRAMES), RARE, 0 },
	ECN, LOSSES, {}
};

static const struct figure prio_figures[] = {
	TRAFFIC,
	{ "RX_ETH", "RX_ETH_BIT/S", C(RX_ETH_BYTES), SPARE(3), 0 },
	{ "TX_ETH", "TX_ETH_BIT/S", C(TX_ETH_BYTES), SPARE(3), 0 },
	{ "RX_PFC", NULL, C(RX_PAUSE_FRAMES), 0, 0 },
	{ "RX_PAUSED", "PAUSED", C(RX_PAUSE_US), 0, 0 },
	{ "TX_PFC", NULL, C(TX_PAUSE_FRAMES), 0, 0 },
	{ "TX_PAUSED", "PAUSING", C(TX_PAUSE_US), RARE, 0 },
	ECN, LOSSES, {}
};

static const struct figure qp_figures[] = {
	TRAFFIC, ECN, LOSSES,
	OF_PRIO("PRIO_PAUSED", "PAUSED", RX_PAUSE_US, 0),
	OF_PRIO("PRIO_PAUSING", "PAUSING", TX_PAUSE_US, 3),
	OF_PRIO("PRIO_PFC", NULL, RX_PAUSE_FRAMES, 3),
	OF_PRIO("PRIO_MARKS", "PRIO_CE", RX_CE_PACKETS, 2),
	OF_PRIO("PRIO_CNP", NULL, RX_CNP_PACKETS, 2),
	{}
};

static const struct figure traffic_figures[] = { TRAFFIC, ECN, LOSSES, {} };

const struct view rate_view = {
	LABELS(QP_LABELS,
	       { "TX_PKTS/S", A(TX_PACKETS_PER_S), NUMBER },
	       { "RX_PKTS/S", A(RX_PACKETS_PER_S), NUMBER },
	       { "ACTIVITY", A(ACTIVITY), 0 },
	       { "RETRYING", A(RETRYING), KNOWN | SPARE(1) }),
	NULL, NULL,
};

const struct view views[KINDS] = {
	[POLLERS] = {
		LABELS(PORT,
		       { "LINK", A(LINK), SPARE(1) },
		       { "READS_FROM", A(READER), 0 },
		       { "TABLE", A(TABLE), SPARE(1) },
		       { "STATE", A(POLL_STATE), 0 },
		       { "AGE", A(AGE_MS), NUMBER },
		       { "EVERY", A(INTERVAL_MS), NUMBER },
		       { "COST", A(COST_US), NUMBER },
		       { "READS", A(READS), NUMBER | SPARE(2) },
		       { "ERRORS", A(ERRORS), NUMBER }),
		NULL, NULL,
	},
	[PORTS] = {
		LABELS(PORT,
		       { "LINK", A(LINK), 0 },
		       { "MASTER", A(MASTER), KNOWN | SPARE(3) },
		       { "DRIVER", A(DRIVER), SPARE(5) },
		       { "GPU", A(GPU), KNOWN | SPARE(6) },
		       { "SWITCH", A(SWITCH), KNOWN | SPARE(4) },
		       { "SWITCH_PORT", A(SWITCH_PORT), KNOWN | SPARE(4) },
		       { "STATE", A(UP), SPARE(1) },
		       { "SPEED", A(SPEED_MBPS), NUMBER | SPARE(2) },
		       { "PFC", A(PFC_MASK), SPARE(3) },
		       { "TAP", A(TAPPED), SPARE(5) },
		       { "QPS", A(QPS), NUMBER | SPARE(3) },
		       { "AGE", A(AGE_MS), NUMBER | KNOWN | SPARE(7) }),
		port_figures,
		"No ports: no device here has RoCE, PFC or a tap.",
	},
	[PRIORITIES] = {
		LABELS(PORT,
		       { "PRIO", A(PRIO), NUMBER },
		       { "PFC", A(PFC), 0 },
		       { "QPS", A(QPS), NUMBER | SPARE(2) }),
		prio_figures,
		"No priority is in use.",
	},
	[SETS] = {
		LABELS(PORT,
		       { "LINK", A(LINK), 0 },
		       { "COUNTER_SET", A(COUNTER_SET), NUMBER },
		       { "QPS", A(QPS), NUMBER },
		       { "PRIO", A(PRIO), NUMBER }),
		traffic_figures,
		"No counter set is bound: see \"rocetel qp help\".",
	},
	[QPS] = {
		LABELS(QP_LABELS), qp_figures,
		"No open QP matches. For those that are gone, add \"closed\".",
	},
	[CLOSED_QPS] = {
		LABELS(QP_LABELS,
		       { "ENDING", A(ENDING), 0 },
		       { "CLOSED", A(CLOSED_AT), SPARE(2) },
		       { "LIVED", A(LIFETIME_MS), NUMBER | SPARE(3) }),
		qp_figures, "No closed QP on record matches.",
	},
	[FLOWS] = {
		LABELS(PORT,
		       { "SRC", A(SRC), 0 },
		       { "DST", A(DST), 0 },
		       { "SPORT", A(SPORT), NUMBER | SPARE(2) },
		       { "DQPN", A(DQPN), NUMBER },
		       { "VLAN", A(VLAN), NUMBER | KNOWN | SPARE(5) },
		       { "DSCP", A(DSCP), NUMBER | SPARE(5) },
		       { "PRIO", A(PRIO), NUMBER },
		       { "IDLE", A(IDLE_MS), NUMBER | SPARE(5) }),
		traffic_figures,
		"No flows: no tap has lately seen traffic without a local QP.",
	},
	[OWNERS] = {
		LABELS({ "OWNER", A(OWNER), 0 },
		       JOB_LABELS,
		       { "CGROUP", A(CGROUP), KNOWN | SPARE(3) },
		       { "QPS", A(QPS), NUMBER },
		       { "QPS_EVER", A(QPS_TOTAL), NUMBER | SPARE(3) }),
		traffic_figures, "No owners: no QP has been seen.",
	},
};
