// SPDX-License-Identifier: GPL-2.0
#include "input/nl.h"

/* The kernel fills no more than this for one read of a dump. */
#define NL_BUFFER_SIZE 32768

struct exchange {
	nl_fn *fn;
	void *data;
	int result;
	bool interrupted;
	bool done;
};

static int set_option(struct nl *nl, int option, int value)
{
	if (mnl_socket_setsockopt(nl->socket, option, &value, sizeof(value)))
		return -errno;
	return 0;
}

int nl_open(struct nl *nl, int bus)
{
	int err;

	nl->seq = 0;
	nl->message[0] = '\0';
	nl->socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	if (!nl->socket)
		return -errno;
	err = mnl_socket_bind(nl->socket, 0, MNL_SOCKET_AUTOPID) ? -errno : 0;
	err = err ?: set_option(nl, NETLINK_CAP_ACK, 1);
	err = err ?: set_option(nl, NETLINK_EXT_ACK, 1);
	if (err)
		nl_close(nl);
	return err;
}

void nl_close(struct nl *nl)
{
	if (nl->socket)
		mnl_socket_close(nl->socket);
	nl->socket = NULL;
}

struct nlmsghdr *nl_request(struct nl *nl, uint16_t type, bool dump)
{
	struct nlmsghdr *request;

	/* libmnl leaves the padding of attributes as it finds it. */
	memset(nl->request, 0, sizeof(nl->request));
	request = mnl_nlmsg_put_header(nl->request);
	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | (dump ? NLM_F_DUMP : NLM_F_ACK);
	request->nlmsg_seq = ++nl->seq;
	return request;
}

static int keep_reason(const struct nlattr *attr, void *data)
{
	struct nl *nl = data;

	if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
		snprintf(nl->message, sizeof(nl->message), "%.*s",
			 mnl_attr_get_payload_len(attr),
			 mnl_attr_get_str(attr));
	return MNL_CB_OK;
}

/* Both an ACK and the end of a dump begin with an error code. */
static int read_verdict(struct nl *nl, const struct nlmsghdr *msg)
{
	size_t size = msg->nlmsg_type == NLMSG_ERROR ?
		      sizeof(struct nlmsgerr) : sizeof(int);

	if (mnl_nlmsg_get_payload_len(msg) < size)
		return 0;
	if (msg->nlmsg_flags & NLM_F_ACK_TLVS)
		mnl_attr_parse(msg, size, keep_reason, nl);
	return *(int *)mnl_nlmsg_get_payload(msg);
}

/* mnl_cb_run() would leave an interrupted dump half read. */
static int read_datagram(struct nl *nl, struct exchange *ex)
{
	char buffer[NL_BUFFER_SIZE] __aligned(NLMSG_ALIGNTO);
	const struct nlmsghdr *msg = (void *)buffer;
	int left;

	left = mnl_socket_recvfrom(nl->socket, buffer, sizeof(buffer));
	if (left < 0)
		return -errno;
	nl->received = monotonic_seconds();
	for (; mnl_nlmsg_ok(msg, left); msg = mnl_nlmsg_next(msg, &left)) {
		ex->interrupted |= msg->nlmsg_flags & NLM_F_DUMP_INTR;
		if (msg->nlmsg_type == NLMSG_ERROR ||
		    msg->nlmsg_type == NLMSG_DONE) {
			if (msg->nlmsg_seq != nl->seq)
				continue;
			ex->result = ex->result ?: read_verdict(nl, msg);
			ex->done = true;
		} else if (ex->fn && !ex->result) {
			ex->result = ex->fn(msg, ex->data);
		}
	}
	return 0;
}

int nl_talk(struct nl *nl, nl_fn *fn, void *data)
{
	const struct nlmsghdr *request = (void *)nl->request;
	struct exchange ex = { .fn = fn, .data = data };
	int err;

	nl->message[0] = '\0';
	if (mnl_socket_sendto(nl->socket, request, request->nlmsg_len) < 0)
		return -errno;
	while (!ex.done) {
		err = read_datagram(nl, &ex);
		if (err && err != -EINTR)
			return err;
	}
	return ex.result ?: ex.interrupted ? -EINTR : 0;
}

int nl_join(struct nl *nl, unsigned int group)
{
	return set_option(nl, NETLINK_ADD_MEMBERSHIP, group);
}

int nl_receive(struct nl *nl, nl_fn *fn, void *data)
{
	struct exchange ex = { .fn = fn, .data = data };

	return read_datagram(nl, &ex) ?: ex.result;
}

const char *nl_strerror(const struct nl *nl, int err)
{
	return *nl->message ? nl->message : strerror(-err);
}
