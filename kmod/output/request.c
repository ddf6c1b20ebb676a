// SPDX-License-Identifier: GPL-2.0
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>
#include <net/ipv6.h>
#include <net/sock.h>

#include "compat/compat.h"
#include "model/status.h"
#include "model/topology.h"
#include "output/request.h"

#define DEFAULT_DURATION_MS	10000

/* Not const, which older kernels' policies cannot point to. */
static struct netlink_range_validation qpn_range = { 0, 0xffffff };
static struct netlink_range_validation duration_range = { 1, 60000 };

#define DEVICE_POLICY							\
	[A(NETDEV)] = { .type = NLA_NUL_STRING, .len = IFNAMSIZ - 1 },	\
	[A(IFINDEX)] = NLA_POLICY_MIN(NLA_U32, 1),			\
	[A(NETNS)] = NLA_POLICY_MIN(NLA_U32, 1)

const struct nla_policy rocetel_port_policy[A(NETNS) + 1] = {
	DEVICE_POLICY,
};

const struct nla_policy rocetel_prio_policy[A(PRIO) + 1] = {
	DEVICE_POLICY,
	[A(PRIO)] = NLA_POLICY_MAX(NLA_U32, ROCETEL_PRIOS - 1),
};

const struct nla_policy rocetel_sample_policy[A(LAST_MS) + 1] = {
	DEVICE_POLICY,
	[A(PRIO)] = NLA_POLICY_MAX(NLA_U32, ROCETEL_PRIOS - 1),
	[A(LAST_MS)] = NLA_POLICY_MIN(NLA_U32, 1),
};

const struct nla_policy rocetel_event_policy[A(LAST_MS) + 1] = {
	DEVICE_POLICY,
	[A(LAST_MS)] = NLA_POLICY_MIN(NLA_U32, 1),
};

const struct nla_policy rocetel_qp_policy[A(RUN_LIMIT) + 1] = {
	DEVICE_POLICY,
	[A(LINK)] = { .type = NLA_NUL_STRING,
		      .len = ROCETEL_LINK_NAME_LEN - 1 },
	[A(PRIO)] = NLA_POLICY_MAX(NLA_U32, ROCETEL_PRIOS - 1),
	[A(ID)] = { .type = NLA_UINT },
	[A(LQPN)] = NLA_POLICY_FULL_RANGE(NLA_U32, &qpn_range),
	[A(PID)] = NLA_POLICY_MIN(NLA_U32, 1),
	[A(DST)] = { .type = NLA_BINARY, .len = sizeof(struct in6_addr) },
	[A(CLOSED)] = { .type = NLA_FLAG },
	[A(CONGESTED)] = { .type = NLA_FLAG },
	[A(LIMIT)] = NLA_POLICY_MIN(NLA_U32, 1),
	[A(RUN_LIMIT)] = NLA_POLICY_MIN(NLA_U32, 1),
};

const struct nla_policy rocetel_set_policy[A(DURATION_MS) + 1] = {
	DEVICE_POLICY,
	[A(TAP)] = NLA_POLICY_MAX(NLA_U32, ROCETEL_TAP_MODE_OFF),
	[A(SAMPLE_MS)] = NLA_POLICY_RANGE(NLA_U32, 1, 1000),
	[A(DURATION_MS)] = NLA_POLICY_FULL_RANGE(NLA_U32, &duration_range),
};

static u32 number(const struct rocetel_request *request, int type, u32 absent)
{
	const struct nlattr *attr = rocetel_request_attr(request, type);

	return attr ? nla_get_u32(attr) : absent;
}

static struct nlattr *device_attr(const struct rocetel_request *request)
{
	return rocetel_request_attr(request, A(NETDEV)) ?:
	       rocetel_request_attr(request, A(IFINDEX));
}

static int take_namespace(const struct rocetel_request *request,
			  struct rocetel_query *query)
{
	const struct net *net = sock_net(request->skb->sk);
	u32 asked = number(request, A(NETNS), 0);
	bool sees_all;

	query->privileged = netlink_capable(request->skb, CAP_NET_ADMIN);
	sees_all = query->privileged && net_eq(net, &init_net);
	query->own_netns = net->ns.inum;
	query->confined_to = net_eq(net, &init_net) ? 0 :
						     rocetel_net_cookie(net);
	if (asked && asked != query->own_netns && !sees_all) {
		NL_SET_ERR_MSG_ATTR(request->extack,
				    rocetel_request_attr(request, A(NETNS)),
				    "other namespaces are seen only from the host's, with CAP_NET_ADMIN");
		return -EPERM;
	}
	query->netns = asked;
	if (!asked && (!sees_all || device_attr(request)))
		query->netns = query->own_netns;
	return 0;
}

/* A name in the wrong case will do, if no device has it as typed. */
static u32 find_port(const struct rocetel_query *query)
{
	struct rocetel_keys keys;
	struct rocetel_port *port;
	unsigned long id;
	u32 found = 0;

	rcu_read_lock();
	xa_for_each(&rocetel_ports, id, port) {
		rocetel_port_keys(port, &keys);
		if (keys.netns != query->netns ||
		    (query->ifindex && keys.ifindex != query->ifindex) ||
		    (query->netdev[0] &&
		     strcasecmp(keys.netdev, query->netdev)))
			continue;
		found = id;
		if (!strcmp(keys.netdev, query->netdev))
			break;
	}
	rcu_read_unlock();
	return found;
}

static int take_device(const struct rocetel_request *request,
		       struct rocetel_query *query)
{
	const struct nlattr *name = rocetel_request_attr(request, A(NETDEV));
	int err = take_namespace(request, query);

	if (err || !device_attr(request))
		return err;
	if (name && nla_strscpy(query->netdev, name, IFNAMSIZ) <= 0) {
		NL_SET_ERR_MSG_ATTR(request->extack, name, "empty device name");
		return -EINVAL;
	}
	query->ifindex = number(request, A(IFINDEX), 0);
	query->port = find_port(query);
	return 0;
}

static bool link_exists(const struct rocetel_query *query)
{
	struct rocetel_link *link;
	bool found = false;

	rcu_read_lock();
	list_for_each_entry_rcu(link, &rocetel_links, node) {
		spin_lock_irq(&rocetel_qp_lock);
		found |= rocetel_link_matches(link->name, query->link) &&
			 rocetel_query_has_port(query, rocetel_link_port(link));
		spin_unlock_irq(&rocetel_qp_lock);
	}
	rcu_read_unlock();
	return found;
}

static int take_qp_filter(const struct rocetel_request *request,
			  struct rocetel_query *query)
{
	const struct nlattr *link = rocetel_request_attr(request, A(LINK));
	const struct nlattr *dst = rocetel_request_attr(request, A(DST));

	if (rocetel_request_attr(request, A(LQPN)))
		query->lqpn = number(request, A(LQPN), 0);
	query->pid = number(request, A(PID), 0);
	query->limit = number(request, A(LIMIT), 0) ?: U64_MAX;
	query->run_limit = number(request, A(RUN_LIMIT), 0);
	query->congested = rocetel_request_attr(request, A(CONGESTED));

	query->has_dst = dst;
	if (dst && nla_len(dst) == sizeof(__be32)) {
		ipv6_addr_set_v4mapped(nla_get_in_addr(dst), &query->dst);
	} else if (dst && nla_len(dst) == sizeof(query->dst)) {
		query->dst = nla_get_in6_addr(dst);
	} else if (dst) {
		NL_SET_ERR_MSG_ATTR(request->extack, dst,
				    "an address has 4 or 16 bytes");
		return -EINVAL;
	}

	if (!link)
		return 0;
	nla_strscpy(query->link, link, sizeof(query->link));
	if (!query->closed && !link_exists(query)) {
		NL_SET_ERR_MSG_ATTR(request->extack, link, "no such RoCE link");
		return -ENODEV;
	}
	return 0;
}

/* With @of_past, the port that is named may have gone. */
int rocetel_request_query(const struct rocetel_request *request,
			  struct rocetel_query *query, bool of_past)
{
	u64 last = (u64)number(request, A(LAST_MS), 0) * NSEC_PER_MSEC;
	u64 now = ktime_get_ns();
	int err;

	rocetel_query_init(query);
	query->since = last ? now - min(now, last) : 0;
	query->prio = number(request, A(PRIO), ROCETEL_NO_PRIO);
	query->closed = rocetel_request_attr(request, A(CLOSED));
	err = take_device(request, query);
	if (err)
		return err;
	if (device_attr(request) && !query->port && !query->closed &&
	    !of_past) {
		NL_SET_ERR_MSG_ATTR(request->extack, device_attr(request),
				    "no such port");
		return -ENODEV;
	}
	return take_qp_filter(request, query);
}

static struct net_device *find_netdev(struct net *net,
				      const struct rocetel_query *query)
{
	struct rocetel_port *port = xa_load(&rocetel_ports, query->port);
	struct net_device *dev;

	ASSERT_RTNL();
	if (query->netns != query->own_netns)
		return port ? port->dev : NULL;

	dev = query->netdev[0] ? __dev_get_by_name(net, query->netdev) :
				 __dev_get_by_index(net, query->ifindex);
	if (dev)
		return query->ifindex && dev->ifindex != query->ifindex ?
			NULL : dev;
	if (port)
		return port->dev;
	for_each_netdev(net, dev)
		if (!query->ifindex && !strcasecmp(dev->name, query->netdev))
			return dev;
	return NULL;
}

static int set_tap(const struct rocetel_request *request,
		   struct net_device *dev)
{
	int err;

	if (!rocetel_tap) {
		NL_SET_ERR_MSG(request->extack,
			       "this module was built without the tap");
		return -EOPNOTSUPP;
	}
	if (dev->type != ARPHRD_ETHER) {
		NL_SET_ERR_MSG_ATTR(request->extack, device_attr(request),
				    "only an Ethernet device can be tapped");
		return -EOPNOTSUPP;
	}

	err = rocetel_topology_set_tap(dev, number(request, A(TAP), 0));
	if (err == -ENOSPC)
		NL_SET_ERR_MSG(request->extack,
			       "too many ports: load with a higher max_ports");
	else if (err)
		NL_SET_ERR_MSG(request->extack, "cannot start the tap");
	return err;
}

static int ask(const struct rocetel_request *request, struct rocetel_port *port)
{
	u32 period_ms = number(request, A(SAMPLE_MS), rocetel_param(FAST_MS));

	if (!rocetel_request_attr(request, A(SAMPLE_MS)) &&
	    !rocetel_request_attr(request, A(DURATION_MS)))
		return 0;
	if (!port) {
		NL_SET_ERR_MSG_ATTR(request->extack, device_attr(request),
				    "no such port");
		return -ENODEV;
	}
	rocetel_port_ask(port, period_ms,
			 number(request, A(DURATION_MS), DEFAULT_DURATION_MS));
	return 0;
}

static int set_port(const struct rocetel_request *request,
		    struct net_device *dev)
{
	int err = 0;

	if (rocetel_request_attr(request, A(TAP)))
		err = set_tap(request, dev);
	return err ?: ask(request, rocetel_port_of(dev));
}

/* A driver may hang while it holds RTNL. Not every kernel exports a wait for it
 * that can be killed.
 */
static int lock_rtnl(void)
{
	while (!rtnl_trylock()) {
		if (fatal_signal_pending(current))
			return -EINTR;
		schedule_timeout_killable(1);
	}
	return 0;
}

int rocetel_request_port_set(const struct rocetel_request *request)
{
	struct rocetel_query *query;
	struct net_device *dev;
	int err;

	if (!device_attr(request)) {
		NL_SET_ERR_MSG(request->extack,
			       "netdev or ifindex is required");
		return -EINVAL;
	}
	query = kmalloc(sizeof(*query), GFP_KERNEL);
	if (!query)
		return -ENOMEM;
	rocetel_query_init(query);
	err = take_device(request, query);
	if (err)
		goto out;

	/* Readings are wanted most when a stuck driver holds RTNL. */
	if (query->port && !rocetel_request_attr(request, A(TAP))) {
		rcu_read_lock();
		err = ask(request, xa_load(&rocetel_ports, query->port));
		rcu_read_unlock();
		goto out;
	}

	err = lock_rtnl();
	if (err)
		goto out;
	dev = find_netdev(sock_net(request->skb->sk), query);
	err = dev ? set_port(request, dev) : -ENODEV;
	rtnl_unlock();

	if (!dev)
		NL_SET_ERR_MSG_ATTR(request->extack, device_attr(request),
				    "no such device");
	else if (!err && rocetel_request_attr(request, A(TAP)))
		rocetel_topology_settle();
out:
	kfree(query);
	return err;
}
