// SPDX-License-Identifier: GPL-2.0
#include "model/past.h"

/* The newest storm of the same port, priority, direction and source. */
static struct storm *last_like(const struct storms *storms,
			       const struct row *event)
{
	for (size_t at = storms->count; at--;) {
		if (row_same(event, storms->all[at].event, A(PORT_ID), A(PRIO),
			     A(DIRECTION), A(SOURCE)))
			return &storms->all[at];
	}
	return NULL;
}

/* An end is noticed late, so the start dates a storm. Either may be evicted. */
static void take_event(struct storms *storms, const struct row *event)
{
	uint64_t length = row_uint(event, A(LENGTH_MS)) * 1000000;
	struct storm *storm = last_like(storms, event);
	bool begins = event_is(event, EVENT(PAUSE_STORM));
	bool ends_it = storm && storm->raging && !begins;
	uint64_t time = row_uint(event, A(TIME));

	if (storm)
		storm->raging = false;
	if (!ends_it) {
		storm = push(storms->all, storms->count);
		storm->start = time > length ? time - length : 1;
	}
	storm->event = event;
	storm->end = length ? storm->start + length : time;
	storm->sent = row_uint(event, A(DIRECTION)) == ROCETEL_DIRECTION_TX;
	storm->raging = begins;
}

struct storms storms_find(const struct snapshot *shot, const struct row *row,
			  uint64_t since)
{
	struct storms storms = {};

	for_each_row(event, &shot->rows[EVENTS]) {
		if ((event_is(event, EVENT(PAUSE_STORM)) ||
		     event_is(event, EVENT(PAUSE_STORM_END))) &&
		    rows_share_port(event, row))
			take_event(&storms, event);
	}
	for_each_ptr(storm, storms.all, storms.count) {
		if (storm->raging && shot->time > storm->end)
			storm->end = shot->time;
	}
	keep_if(storm, storms.all, storms.count, storm.end >= since);
	return storms;
}

uint64_t failure_time(const struct row *row)
{
	if (event_is(row, EVENT(CONNECT_FAILED)) ||
	    event_is(row, EVENT(UNPLACED_QP_ERROR)))
		return row_uint(row, A(TIME));
	return row_uint(row, A(FAILED_AT));
}

bool qp_was_exposed(const struct row *qp, const struct row *event,
		    uint64_t from, uint64_t until)
{
	uint64_t end = row_uint(qp, A(FAILED_AT)) ?: row_uint(qp, A(CLOSED_AT));

	return row_has(qp, A(DST)) && row_uint(qp, A(CREATED)) <= until &&
	       (!end || end >= from) && rows_share_path(qp, event);
}

#define CHECK_BUFFERS \
	"The network is not at fault. Check that both ends agree on message sizes, and that memory stays registered, with the right access, while it is in use."

static const struct cause failure_causes[] = {
	{
		"unknown", "the NIC gave no reason",
		"Look for an earlier error in the job's log and in \"dmesg\", here and on the peer.",
	},
	[FAILURE(RETRIES_EXCEEDED)] = {
		"peer-silent", "the peer stopped answering",
		"See whether the peer's process or host died first, and run \"rocetel doctor last 1h\" there. If it is well, check the path, and its MTU.",
	},
	[FAILURE(RNR_RETRIES_EXCEEDED)] = {
		"receiver-not-ready", "the peer posted no receive buffer",
		"The network is not at fault. See whether the peer's process hung, or post more buffers ahead.",
	},
	[FAILURE(REMOTE_INVALID_REQUEST)] = {
		"invalid-request", "the peer called a request invalid",
		CHECK_BUFFERS,
	},
	[FAILURE(REMOTE_ACCESS_ERROR)] = {
		"access-denied", "the peer denied access to its memory",
		CHECK_BUFFERS,
	},
	[FAILURE(REMOTE_OPERATION_ERROR)] = {
		"peer-error", "the peer could not carry out a request",
		"The network is not at fault. Read the peer's log, and its \"dmesg\".",
	},
	[FAILURE(REFUSED_REQUEST)] = {
		"refused-request", "this host refused a request of the peer's",
		CHECK_BUFFERS,
	},
	[FAILURE(LOCAL_ERROR)] = {
		"local-error", "the NIC could not use a local buffer",
		"The network is not at fault. Check the program's buffers, and for GPU memory the PCIe ACS and IOMMU settings.",
	},
};

const struct cause *failure_cause(uint64_t failure)
{
	return &failure_causes[failure < ARRAY_SIZE(failure_causes) ?
			       failure : 0];
}

/* IPv4, link-local IPv6 or other IPv6. A GID reaches only its own kind. */
static int gid_kind(const struct row *event, unsigned int id)
{
	struct in6_addr gid = row_address(event, id);

	return IN6_IS_ADDR_V4MAPPED(&gid) ? 0 : 1 + IN6_IS_ADDR_LINKLOCAL(&gid);
}

#define CHOOSE_GID \
	"Choose a RoCE v2 GID of the same IP version on both hosts, as with NCCL_IB_GID_INDEX or UCX_IB_GID_INDEX."

const struct cause *connect_cause(const struct row *event)
{
	static const struct cause wrong_gid = {
		"wrong-gid", "the source GID is of the wrong kind",
		CHOOSE_GID,
	}, no_gid = {
		"no-gid", "the source GID or its device is missing",
		"Check that the port has its address in the job's namespace. "
		CHOOSE_GID,
	}, no_route = {
		"no-route", "no route leads from this port to the peer",
		"Check \"ip route get PEER from SOURCE\". Between rails that are not joined, set NCCL_CROSS_NIC=0.",
	}, no_neighbour = {
		"no-neighbour", "the peer or gateway gave no ARP answer",
		"Ping the peer from this port, and check the link, the VLAN and \"ip neigh\". Between rails that are not joined, set NCCL_CROSS_NIC=0.",
	}, refused = {
		"refused", "the driver refused the request",
		"Check the MTU, the GID index and the memory limits, and see \"dmesg\".",
	};
	bool v1 = row_uint(event, A(GID_TYPE)) == ROCETEL_GID_TYPE_ROCE_V1;

	if (row_has(event, A(SRC)) && row_has(event, A(DST)) &&
	    gid_kind(event, A(SRC)) != gid_kind(event, A(DST)))
		return &wrong_gid;
	switch (row_uint(event, A(ERRNO))) {
	case ENETUNREACH:
		/* RoCE v1 cannot pass a router. */
		return v1 ? &wrong_gid : &no_route;
	case EHOSTUNREACH:
	case ENETDOWN:
		return &no_route;
	case ETIMEDOUT:
		return &no_neighbour;
	case ENODATA:
	case ENODEV:
	case ENXIO:
	case EADDRNOTAVAIL:
		return &no_gid;
	}
	return &refused;
}
