// SPDX-License-Identifier: GPL-2.0
/* Probes go through a UDP socket that is bound to the flow's own address and
 * port, so the kernel routes them as it would the flow and hands back the
 * matching ICMP errors.
 */
#include <ifaddrs.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

#include <linux/errqueue.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>

#include "cmd/ecmp/tool.h"

/* glibc lacks this, and EL 8's linux/in6.h hides it from glibc's users. */
#define IPV6_FLOWINFO_SEND 33

#define ROCE_PORT	4791
#define TRACEROUTE_PORT	33434
#define MAX_LATE	8
#define MAX_PER_SECOND	100
#define WAIT_MS		1000

/* A base transport header and an ICRC. Switches that hash on the QP number find
 * it in place, but a NIC has four reasons to drop the packet: a reserved
 * opcode, an unknown header version, the invalid P_Key 0, and a wrong ICRC.
 */
struct payload {
	uint8_t opcode;
	uint8_t version;
	uint16_t pkey;
	uint32_t dqpn;
	uint32_t serial;
	uint32_t icrc;
};

#define RESERVED_OPCODE	0x1f
#define UNKNOWN_VERSION	0xf

static unsigned int sent;

static bool is_ipv4(const struct probe *probe)
{
	return IN6_IS_ADDR_V4MAPPED(&probe->header.dst);
}

static struct in6_addr address_of(const struct sockaddr *any)
{
	const union endpoint *end = (const void *)any;

	if (any && any->sa_family == AF_INET)
		return mapped_address(&end->v4.sin_addr, sizeof(in_addr_t));
	if (any && any->sa_family == AF_INET6)
		return end->v6.sin6_addr;
	return in6addr_any;
}

/* A QP leaves by the device that has its address, whatever the main routing
 * table prefers, which matters on a host with several rails or a VRF.
 */
static int bind_to_device(const struct probe *probe)
{
	struct ifaddrs *all, *one;
	int error = -1;

	if (getifaddrs(&all))
		return -1;
	for (one = all; one; one = one->ifa_next) {
		struct in6_addr address = address_of(one->ifa_addr);

		if (!IN6_ARE_ADDR_EQUAL(&address, &probe->header.src))
			continue;
		/* An IPv4 alias is named after its device, as in eth0:1. */
		error = setsockopt(probe->fd, SOL_SOCKET, SO_BINDTODEVICE,
				   one->ifa_name, strcspn(one->ifa_name, ":"));
		break;
	}
	freeifaddrs(all);
	return error;
}

static int set(const struct probe *probe, int v4_name, int v6_name, int value)
{
	return setsockopt(probe->fd, is_ipv4(probe) ? SOL_IP : SOL_IPV6,
			  is_ipv4(probe) ? v4_name : v6_name, &value,
			  sizeof(value));
}

static int configure(const struct probe *probe)
{
	const struct probe_header *h = &probe->header;
	union endpoint local = endpoint(&h->src, h->sport, 0);
	union endpoint remote;

	remote = endpoint(&h->dst, h->roce ? ROCE_PORT : TRACEROUTE_PORT,
			  h->flow_label);
	if (!is_ipv4(probe) && (set(probe, 0, IPV6_AUTOFLOWLABEL, 0) ||
				set(probe, 0, IPV6_FLOWINFO_SEND, 1)))
		return -1;
	return set(probe, IP_RECVERR, IPV6_RECVERR, 1) ||
	       set(probe, IP_TOS, IPV6_TCLASS, h->dscp << 2 | IPTOS_ECN_ECT0) ||
	       bind_to_device(probe) ||
	       bind(probe->fd, &local.any, sizeof(local)) ||
	       connect(probe->fd, &remote.any, sizeof(remote));
}

bool probe_open(struct probe *probe, const struct probe_header *header)
{
	probe->header = *header;
	probe->fd = socket(is_ipv4(probe) ? AF_INET : AF_INET6,
			   SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (probe->fd >= 0 && !configure(probe))
		return true;
	close(probe->fd);
	return false;
}

static enum probe_answer classify(const struct sock_extended_err *error)
{
	bool v4 = error->ee_origin == SO_EE_ORIGIN_ICMP;

	if (!v4 && error->ee_origin != SO_EE_ORIGIN_ICMP6)
		return PROBE_REFUSED;
	if (error->ee_type == (v4 ? ICMP_TIME_EXCEEDED : ICMP6_TIME_EXCEEDED))
		return PROBE_EXPIRED;
	return error->ee_errno == ECONNREFUSED ? PROBE_ARRIVED : PROBE_REFUSED;
}

/* Take one error off the socket's queue. A late answer to an earlier probe is
 * silence, if the router quoted enough of the probe to tell.
 */
static enum probe_answer receive(const struct probe *probe,
				 struct in6_addr *from)
{
	struct payload quoted = { .serial = htonl(sent) };
	struct iovec data = { &quoted, sizeof(quoted) };
	struct sock_extended_err *error;
	struct cmsghdr control[16];
	struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};

	if (recvmsg(probe->fd, &message, MSG_ERRQUEUE) < 0 ||
	    !CMSG_FIRSTHDR(&message) || quoted.serial != htonl(sent))
		return PROBE_SILENCE;
	error = (void *)CMSG_DATA(CMSG_FIRSTHDR(&message));
	*from = address_of(SO_EE_OFFENDER(error));
	return classify(error);
}

enum probe_answer probe_send(struct probe *probe, int ttl,
			     struct in6_addr *from)
{
	struct pollfd errors = { .fd = probe->fd };
	enum probe_answer answer = PROBE_SILENCE;
	struct payload payload = { .serial = htonl(++sent) };

	if (probe->header.roce) {
		payload.opcode = RESERVED_OPCODE;
		payload.version = UNKNOWN_VERSION;
		payload.dqpn = htonl(probe->header.dqpn);
	}
	usleep(1000000 / MAX_PER_SECOND);
	/* An answer that came after its time would fail the send. */
	for (int late = 0; late < MAX_LATE && poll(&errors, 1, 0) > 0; late++)
		receive(probe, from);
	if (set(probe, IP_TTL, IPV6_UNICAST_HOPS, ttl) ||
	    send(probe->fd, &payload, sizeof(payload), 0) < 0)
		return PROBE_UNSENT;
	for (int late = 0; late < MAX_LATE && answer == PROBE_SILENCE &&
	     poll(&errors, 1, WAIT_MS) > 0; late++)
		answer = receive(probe, from);
	return answer;
}
