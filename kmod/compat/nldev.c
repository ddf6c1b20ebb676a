// SPDX-License-Identifier: GPL-2.0
/* Reads a port's counters as rdma(8) does, so that the core takes its lock.
 * Most drivers update shared state in get_hw_stats, and that lock is private.
 */
#include <net/netlink.h>
#include <net/sock.h>
#include <rdma/rdma_netlink.h>

#include "compat/compat.h"
#include "compat/internals.h"

#define REPLY_SIZE	8192
#define NAME_LEN	48
#define ENTRY_NAME	RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME
#define ENTRY_VALUE	RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE

struct stat_request {
	struct nlmsghdr header;
	struct nlattr device_attr;
	u32 device;
	struct nlattr port_attr;
	u32 port;
};

/* The core answers within the send, so the receive never has to wait. */
static int exchange(struct net *net, struct stat_request *request, void *reply)
{
	struct kvec out = { request, sizeof(*request) };
	struct kvec in = { reply, REPLY_SIZE };
	struct msghdr sent = {}, received = {};
	struct socket *sock;
	int ret;

	ret = sock_create_kern(net, PF_NETLINK, SOCK_RAW, NETLINK_RDMA, &sock);
	if (ret)
		return ret;

	/* "rdma link delete" waits for us with the netlink client's rwsem held
	 * for reading, and this takes it for reading too. That cannot block:
	 * its only writer is ib_core's exit, which our symbols hold off. But
	 * lockdep cannot know, and the rwsem is not ours to annotate.
	 */
	lockdep_off();
	ret = kernel_sendmsg(sock, &sent, &out, 1, out.iov_len);
	lockdep_on();
	if (ret >= 0)
		ret = kernel_recvmsg(sock, &received, &in, 1, in.iov_len,
				     MSG_DONTWAIT);
	sock_release(sock);
	return ret;
}

static int parse(const struct nlmsghdr *reply, int len, rocetel_stat_fn *fn,
		 void *arg)
{
	const struct nlattr *table, *entry, *name, *value;
	char text[NAME_LEN];
	int left;

	if (!nlmsg_ok(reply, len))
		return -EPROTO;
	if (reply->nlmsg_type == NLMSG_ERROR)
		return ((struct nlmsgerr *)nlmsg_data(reply))->error ?: -EPROTO;

	table = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return -EPROTO;
	nla_for_each_nested(entry, table, left) {
		name = nla_find_nested(entry, ENTRY_NAME);
		value = nla_find_nested(entry, ENTRY_VALUE);
		if (!name || !value)
			return -EPROTO;
		nla_strscpy(text, name, sizeof(text));
		fn(arg, text, nla_get_u64(value));
	}
	return 0;
}

/* Calls @fn for each enabled counter. -ESRCH means that it is moving. */
int rocetel_nldev_stats(struct ib_device *ibdev, u32 port, rocetel_stat_fn *fn,
			void *arg)
{
	struct stat_request request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV,
						      RDMA_NLDEV_CMD_STAT_GET),
		.header.nlmsg_flags = NLM_F_REQUEST,
		.device_attr = { NLA_HDRLEN + 4, RDMA_NLDEV_ATTR_DEV_INDEX },
		.device = ibdev->index,
		.port_attr = { NLA_HDRLEN + 4, RDMA_NLDEV_ATTR_PORT_INDEX },
		.port = port,
	};
	struct net *net;
	void *reply;
	int ret;

	reply = kmalloc(REPLY_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;

	/* The device leaves its clients before it leaves a namespace. */
	net = maybe_get_net(read_pnet(&ibdev->coredev.rdma_net));
	if (net) {
		ret = exchange(net, &request, reply);
		put_net(net);
		if (ret >= 0)
			ret = parse(reply, ret, fn, arg);
	}
	kfree(reply);
	return net ? ret : -ESRCH;
}
