// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family. Its spec is the reference for all of this. */
#include <linux/pid_namespace.h>

#include "compat/compat.h"
#include "model/status.h"
#include "output/output.h"
#include "output/request.h"
#include "watch/event.h"

/* Rows that may be passed over before the CPU is offered to others. */
#define MAX_SKIPS 4096

enum { GROUP_PORTS, GROUP_ADMIN };

struct listing {
	rocetel_next_fn *next;
	int max_attr;
};

#define LISTING(name, max) { rocetel_next_##name, max }

static const struct listing listings[] = {
	[ROCETEL_CMD_PORT_GET] = LISTING(port, ROCETEL_A_NETNS),
	[ROCETEL_CMD_PRIO_GET] = LISTING(prio, ROCETEL_A_PRIO),
	[ROCETEL_CMD_QP_GET] = LISTING(qp, ROCETEL_A_RUN_LIMIT),
	[ROCETEL_CMD_FLOW_GET] = LISTING(flow, ROCETEL_A_NETNS),
	[ROCETEL_CMD_OWNER_GET] = LISTING(owner, 0),
	[ROCETEL_CMD_COUNTER_SET_GET] = LISTING(set, ROCETEL_A_NETNS),
	[ROCETEL_CMD_POLLER_GET] = LISTING(poller, ROCETEL_A_NETNS),
	[ROCETEL_CMD_SAMPLE_GET] = LISTING(sample, ROCETEL_A_LAST_MS),
	[ROCETEL_CMD_EVENT_GET] = LISTING(event, ROCETEL_A_LAST_MS),
	[ROCETEL_CMD_QP_QUERY] = LISTING(qp, ROCETEL_A_RUN_LIMIT),
};

/* All that a dump holds between two reads. */
struct dump {
	u8 cmd;
	struct rocetel_cursor cursor;
	struct rocetel_query query;
};

static struct genl_family family;

static struct dump *dump_new(const struct rocetel_request *request, u8 cmd)
{
	struct dump *dump = kmalloc(sizeof(*dump), GFP_KERNEL_ACCOUNT);
	int err;

	if (!dump)
		return ERR_PTR(-ENOMEM);
	err = rocetel_request_query(request, &dump->query,
				    cmd == ROCETEL_CMD_EVENT_GET);
	if (err) {
		kfree(dump);
		return ERR_PTR(err);
	}
	dump->cmd = cmd;
	dump->cursor = (struct rocetel_cursor){};
	return dump;
}

static bool next_row(struct dump *dump, struct rocetel_cursor *cursor,
		     struct rocetel_message *msg)
{
	rocetel_next_fn *next = listings[dump->cmd].next;
	bool found;

	if (next == rocetel_next_sample)
		return next(&dump->query, cursor, msg);
	rcu_read_lock();
	found = next(&dump->query, cursor, msg);
	rcu_read_unlock();
	return found;
}

/* Returns -ENOENT if there is no next row. The cursor moves only past rows
 * that were written, or not wanted.
 */
static int put_row(struct sk_buff *skb, struct netlink_callback *cb,
		   struct dump *dump)
{
	struct rocetel_cursor after = dump->cursor;
	struct rocetel_message msg = {
		.skb = skb,
		.netns = dump->query.own_netns,
		.pid_ns = task_active_pid_ns(current),
	};
	void *header;
	bool found;

	header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid,
			     cb->nlh->nlmsg_seq, &family, NLM_F_MULTI,
			     dump->cmd);
	if (!header)
		return -EMSGSIZE;
	found = next_row(dump, &after, &msg);
	if (!msg.full)
		dump->cursor = after;
	if (!found || msg.full) {
		genlmsg_cancel(skb, header);
		return found ? -EMSGSIZE : -ENOENT;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int dump_start(struct netlink_callback *cb)
{
	u8 cmd = ((struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
	const struct rocetel_request request = {
		cb->skb, rocetel_dump_attrs(cb), listings[cmd].max_attr,
		cb->extack
	};
	struct nlattr *id = rocetel_request_attr(&request, ROCETEL_A_ID);
	struct dump *dump;

	if (id) {
		NL_SET_ERR_MSG_ATTR(cb->extack, id, "a dump takes no id");
		return -EINVAL;
	}
	dump = dump_new(&request, cmd);
	if (IS_ERR(dump))
		return PTR_ERR(dump);
	cb->args[0] = (long)dump;
	return 0;
}

/* Returns -EAGAIN if it has passed over enough rows for one go. */
static int dump_some(struct sk_buff *skb, struct netlink_callback *cb,
		     struct dump *dump)
{
	int err;

	memset(&dump->query.cache, 0, sizeof(dump->query.cache));
	dump->query.skips_left = MAX_SKIPS;
	for (; dump->cursor.rows < dump->query.limit; dump->cursor.rows++) {
		err = put_row(skb, cb, dump);
		if (err == -ENOENT)
			return dump->query.skips_left ? 0 : -EAGAIN;
		if (err)
			return err;
	}
	return 0;
}

static int dump_rows(struct sk_buff *skb, struct netlink_callback *cb)
{
	int err;

	/* Not in the start op: there, 6.1 loses the reason for a refusal. */
	err = cb->args[0] ? 0 : dump_start(cb);
	if (err)
		return err;
	do {
		cond_resched();
		err = dump_some(skb, cb, (struct dump *)cb->args[0]);
	} while (err == -EAGAIN);

	/* Older kernels take -EMSGSIZE for the end, even after some rows. */
	return err && skb->len ? skb->len : err;
}

static int dump_done(struct netlink_callback *cb)
{
	kfree((struct dump *)cb->args[0]);
	return 0;
}

static bool qp_exists(struct rocetel_query *query, u64 id)
{
	struct rocetel_cursor from = { .id = id };

	return rocetel_find_qp(query, &from) && query->qp.id == id;
}

static int put_port(struct rocetel_message *msg, struct rocetel_query *query,
		    struct genl_info *info)
{
	struct rocetel_cursor cursor = {};

	if (!query->port) {
		GENL_SET_ERR_MSG(info, "netdev or ifindex is required");
		return -EINVAL;
	}
	if (rocetel_next_port(query, &cursor, msg))
		return 0;
	GENL_SET_ERR_MSG(info, "no such port");
	return -ENODEV;
}

static int put_qp(struct rocetel_message *msg, struct rocetel_query *query,
		  struct genl_info *info)
{
	const struct nlattr *attr = info->attrs[ROCETEL_A_ID];
	u64 id;
	int i;

	/* Older kernels have one policy for both the request and the dump. */
	for (i = 1; i <= ROCETEL_A_RUN_LIMIT; i++) {
		if (!attr || (info->attrs[i] && i != ROCETEL_A_ID)) {
			NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[i],
					    "a QP is asked for by id alone");
			return -EINVAL;
		}
	}
	if (nla_len(attr) == sizeof(u32)) {
		id = nla_get_u32(attr);
	} else if (nla_len(attr) == sizeof(u64)) {
		id = nla_get_u64(attr);
	} else {
		NL_SET_ERR_MSG_ATTR(info->extack, attr,
				    "an id has 4 or 8 bytes");
		return -EINVAL;
	}

	query->closed = !qp_exists(query, id);
	if (query->closed && !qp_exists(query, id)) {
		NL_SET_ERR_MSG_ATTR(info->extack, attr, "no such QP");
		return -ENOENT;
	}
	if (info->genlhdr->cmd == ROCETEL_CMD_QP_GET)
		rocetel_put_qp(msg, &query->qp);
	return 0;
}

static int put_progress(struct rocetel_message *msg, u64 id,
			struct genl_info *info)
{
	struct rocetel_progress progress;
	int err = rocetel_progress_read(id, &progress);

	if (err == -ENOPKG)
		GENL_SET_ERR_MSG(info, "run \"modprobe rocetel_mlx5\" first");
	else if (err == -EOPNOTSUPP)
		GENL_SET_ERR_MSG(info, "queries are unsafe or off: see status");
	if (err)
		return err;
	put_uint(msg, ROCETEL_A_ID, id);
	rocetel_put_progress(msg, &progress);
	return 0;
}

static int put_one_row(struct rocetel_message *msg, struct sk_buff *skb,
		       struct genl_info *info)
{
	u8 cmd = info->genlhdr->cmd;
	const struct rocetel_request request = {
		skb, info->attrs, listings[cmd].max_attr, info->extack
	};
	struct dump *dump = dump_new(&request, cmd);
	int err;

	if (IS_ERR(dump))
		return PTR_ERR(dump);
	rcu_read_lock();
	err = cmd == ROCETEL_CMD_PORT_GET ? put_port(msg, &dump->query, info) :
					    put_qp(msg, &dump->query, info);
	rcu_read_unlock();
	if (!err && cmd == ROCETEL_CMD_QP_QUERY)
		err = put_progress(msg, dump->query.qp.id, info);
	kfree(dump);
	return err;
}

static int get_one(struct sk_buff *skb, struct genl_info *info)
{
	struct rocetel_message msg = {
		.skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL),
		.netns = genl_info_net(info)->ns.inum,
		.pid_ns = task_active_pid_ns(current),
	};
	u8 cmd = info->genlhdr->cmd;
	void *header;
	int err;

	if (!msg.skb)
		return -ENOMEM;
	header = genlmsg_put_reply(msg.skb, info, &family, 0, cmd);
	err = cmd == ROCETEL_CMD_STATUS_GET ? rocetel_put_status(&msg) :
					      put_one_row(&msg, skb, info);
	if (err || !header || msg.full) {
		nlmsg_free(msg.skb);
		return err ?: -EMSGSIZE;
	}
	genlmsg_end(msg.skb, header);
	return genlmsg_reply(msg.skb, info);
}

static int set_port(struct sk_buff *skb, struct genl_info *info)
{
	const struct rocetel_request request = {
		skb, info->attrs, ROCETEL_A_DURATION_MS, info->extack
	};

	return rocetel_request_port_set(&request);
}

#define POLICY(name)							\
	.policy = rocetel_##name##_policy,				\
	.maxattr = ARRAY_SIZE(rocetel_##name##_policy) - 1
#define DUMP .dumpit = dump_rows, .done = dump_done
#define ADMIN .flags = GENL_ADMIN_PERM

static const struct genl_ops ops[] = {
	{ .cmd = ROCETEL_CMD_PORT_GET, .doit = get_one, DUMP, POLICY(port) },
	{ .cmd = ROCETEL_CMD_PORT_SET, .doit = set_port, POLICY(set), ADMIN },
	{ .cmd = ROCETEL_CMD_PRIO_GET, DUMP, POLICY(prio) },
	{ .cmd = ROCETEL_CMD_QP_GET, .doit = get_one, DUMP, POLICY(qp), ADMIN },
	{ .cmd = ROCETEL_CMD_FLOW_GET, DUMP, POLICY(port), ADMIN },
	{ .cmd = ROCETEL_CMD_OWNER_GET, DUMP, ADMIN },
	{ .cmd = ROCETEL_CMD_COUNTER_SET_GET, DUMP, POLICY(port), ADMIN },
	{ .cmd = ROCETEL_CMD_STATUS_GET, .doit = get_one },
	{ .cmd = ROCETEL_CMD_POLLER_GET, DUMP, POLICY(port) },
	{ .cmd = ROCETEL_CMD_SAMPLE_GET, DUMP, POLICY(sample) },
	{ .cmd = ROCETEL_CMD_EVENT_GET, DUMP, POLICY(event) },
	{ .cmd = ROCETEL_CMD_QP_QUERY, .doit = get_one, POLICY(qp), ADMIN },
};

static const struct genl_multicast_group groups[] = {
	[GROUP_PORTS] = { ROCETEL_MCGRP_PORTS },
	[GROUP_ADMIN] = { ROCETEL_MCGRP_ADMIN, ROCETEL_ADMIN_GROUP },
};

static int __maybe_unused may_join(struct net *net, int group)
{
	return group != GROUP_ADMIN || ns_capable(net->user_ns, CAP_NET_ADMIN) ?
		0 : -EPERM;
}

static struct genl_family family __ro_after_init = {
	.name = ROCETEL_FAMILY_NAME,
	.version = ROCETEL_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
	ROCETEL_CHECK_JOINS(may_join)
};

static bool is_listening(void)
{
	return genl_has_listeners(&family, &init_net, GROUP_PORTS) ||
	       genl_has_listeners(&family, &init_net, GROUP_ADMIN);
}

/* Returns the group that @net hears the event in, or -1. */
static int group_for(const struct rocetel_notice *notice, const struct net *net,
		     bool own)
{
	if (!notice->qp && !notice->of_qps && own)
		return GROUP_PORTS;
	/* Root of a user namespace can join the group in its own network. */
	return net->user_ns == &init_user_ns ? GROUP_ADMIN : -1;
}

static void send_to(const struct rocetel_notice *notice, struct net *net,
		    bool own)
{
	int group = group_for(notice, net, own);
	struct rocetel_message msg = {
		.netns = net->ns.inum,
		.pid_ns = net_eq(net, &init_net) ? &init_pid_ns : NULL,
	};
	void *header = NULL;

	if (group < 0)
		return;
	msg.skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_ATOMIC | __GFP_NOWARN);
	if (msg.skb)
		header = genlmsg_put(msg.skb, 0, 0, &family, 0,
				     ROCETEL_CMD_EVENT_NTF);
	if (header)
		rocetel_put_event(&msg, notice);
	if (!header || msg.full) {
		nlmsg_free(msg.skb);
		rocetel_lose(EVENTS_DROPPED, 1);
		genl_set_err(&family, net, 0, group, -ENOBUFS);
		return;
	}
	genlmsg_end(msg.skb, header);
	genlmsg_multicast_netns(&family, net, msg.skb, 0, group, GFP_ATOMIC);
}

static bool is_first_in_namespace(const struct rocetel_port *port)
{
	struct rocetel_port *other;
	unsigned long id;

	xa_for_each(&rocetel_ports, id, other)
		if (READ_ONCE(other->keys.netns) == READ_ONCE(port->keys.netns))
			break;
	return other == port;
}

/* @cookie may be 0. Returns false if the port is not in that namespace. */
static bool send_to_port(const struct rocetel_notice *notice,
			 struct rocetel_port *port, u64 cookie)
{
	struct net_device *dev = port ? rocetel_port_get_netdev(port) : NULL;
	struct net *net = dev ? dev_net(dev) : NULL;
	bool there = net && (!cookie || cookie == rocetel_net_cookie(net));

	if (there && !net_eq(net, &init_net))
		send_to(notice, net, true);
	dev_put(dev);
	return there;
}

/* Any user can make namespaces by the thousand, so they are searched only for
 * the last events of a port that has left one.
 */
static void send_to_tenant(const struct rocetel_notice *notice)
{
	u64 cookie = notice->keys.net_cookie;
	struct net *net;

	if (send_to_port(notice, xa_load(&rocetel_ports, notice->keys.id),
			 cookie))
		return;
	for_each_net_rcu(net)
		if (rocetel_net_cookie(net) == cookie)
			send_to(notice, net, true);
}

static void send_event(const struct rocetel_notice *notice)
{
	bool own = !notice->keys.net_cookie ||
		   notice->keys.net_cookie == rocetel_net_cookie(&init_net);
	struct rocetel_port *port;
	unsigned long id;

	rcu_read_lock();
	send_to(notice, &init_net, own);
	if (!own)
		send_to_tenant(notice);
	if (notice->type == ROCETEL_EVENT_EVENTS_LOST)
		xa_for_each(&rocetel_ports, id, port)
			if (is_first_in_namespace(port))
				send_to_port(notice, port, 0);
	rcu_read_unlock();
}

static const struct rocetel_event_sink sink = {
	.listening = is_listening,
	.send = send_event,
};

/* Some kernels let anyone join a group before it has an owner, and check no
 * privilege. Unregistering throws its members out.
 */
int __init rocetel_netlink_init(void)
{
	int tries, err;

	for (tries = 0; tries < 8; tries++) {
		err = genl_register_family(&family);
		if (err)
			return err;
		if (!genl_has_listeners(&family, &init_net, GROUP_ADMIN)) {
			rocetel_events_send_to(&sink);
			return 0;
		}
		genl_unregister_family(&family);
	}
	pr_err("a process keeps joining the admin group before it exists\n");
	return -EBUSY;
}

void rocetel_netlink_exit(void)
{
	rocetel_events_send_to(NULL);
	genl_unregister_family(&family);
}
