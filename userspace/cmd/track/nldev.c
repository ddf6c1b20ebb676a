// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <rdma/rdma_netlink.h>
#include <sched.h>

#include "cmd/track/nldev.h"
#include "model/row.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name
#define CMD(name) RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_##name)
#define STALLED_DUMP_REPLIES 4
#define NAMESPACES "{/run/netns/*,/proc/[0-9]*/ns/net}"
#define STATE_RTS 3

struct dump {
	struct bindings *bindings;
	unsigned int empty_replies;
};

static struct nlmsghdr *port_request(struct nl *nl, int cmd, bool dump,
				     struct link_id link)
{
	struct nlmsghdr *request = nl_request(nl, cmd, dump);

	mnl_attr_put_u32(request, ATTR(DEV_INDEX), link.index);
	mnl_attr_put_u32(request, ATTR(PORT_INDEX), link.port);
	return request;
}

static struct nlmsghdr *set_request(struct nl *nl, int cmd, bool dump,
				    struct link_id link)
{
	struct nlmsghdr *request = port_request(nl, cmd, dump, link);

	mnl_attr_put_u32(request, ATTR(STAT_RES), ATTR(RES_QP));
	return request;
}

static const struct nlattr *reply_attr(const struct nlmsghdr *reply,
				       unsigned int id)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, 0)
		if (attr_id(attr) == id)
			return attr;
	return NULL;
}

static uint32_t u32_in(const struct nlattr *nest, unsigned int id)
{
	const struct nlattr *attr = attr_find(nest, id);

	return attr ? attr_uint(attr) : 0;
}

struct number {
	unsigned int id;
	uint32_t value;
};

static int read_number(const struct nlmsghdr *reply, void *data)
{
	struct number *number = data;
	const struct nlattr *attr = reply_attr(reply, number->id);

	if (attr)
		number->value = attr_len(attr) == 1 ? mnl_attr_get_u8(attr) :
						      attr_uint(attr);
	return 0;
}

static int read_name(const struct nlmsghdr *reply, void *name)
{
	const struct nlattr *attr = reply_attr(reply, ATTR(DEV_NAME));

	if (attr)
		snprintf(name, LINK_NAME_MAX, "%.63s", mnl_attr_get_str(attr));
	return 0;
}

static int ask_name(struct nl *nl, struct link_id link, char *name)
{
	size_t len;
	int err;

	nl_close(nl);
	err = nl_open(nl, NETLINK_RDMA);
	if (err)
		return err;
	*name = '\0';
	mnl_attr_put_u32(nl_request(nl, CMD(GET), false), ATTR(DEV_INDEX),
			 link.index);
	err = nl_talk(nl, read_name, name);
	len = strlen(name);
	snprintf(name + len, LINK_NAME_MAX - len, "/%u", link.port);
	return err;
}

/* A socket stays in the namespace in which it was opened. */
static int search_namespaces(struct nl *nl, struct link_id link, char *name)
{
	int there, home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	bool found = false;
	glob_t paths = {};

	/* Do not leave without the right to come back. */
	if (!setns(home, CLONE_NEWNET))
		glob(NAMESPACES, GLOB_BRACE, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		there = open(paths.gl_pathv[i], O_RDONLY | O_CLOEXEC);
		found = !setns(there, CLONE_NEWNET) &&
			!ask_name(nl, link, name);
		close(there);
	}
	setns(home, CLONE_NEWNET);
	close(home);
	globfree(&paths);
	return found || !ask_name(nl, link, name) ? 0 : -ENXIO;
}

int nldev_reach(struct nl *nl, struct link_id link, char name[LINK_NAME_MAX])
{
	struct number shared = { RDMA_NLDEV_SYS_ATTR_NETNS_MODE, 0 };
	int err;

	err = ask_name(nl, link, name);
	if (err != -EINVAL)
		return err;
	nl_request(nl, CMD(SYS_GET), false);
	nl_talk(nl, read_number, &shared);
	return shared.value ? -ENODEV : search_namespaces(nl, link, name);
}

int nldev_binds_automatically(struct nl *nl, struct link_id link,
			      bool *automatic)
{
	struct number mode = { ATTR(STAT_MODE), 0 };
	int err;

	/* The core wants a mode here, and ignores it. */
	mnl_attr_put_u32(set_request(nl, CMD(STAT_GET), false, link),
			 ATTR(STAT_MODE), RDMA_COUNTER_MODE_NONE);
	err = nl_talk(nl, read_number, &mode);
	*automatic = mode.value == RDMA_COUNTER_MODE_AUTO;
	return err;
}

static int read_optionals(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *all = reply_attr(reply, ATTR(STAT_HWCOUNTERS));
	const struct nlattr *name, *dynamic;
	struct optionals *optionals = data;
	struct optional *counter;

	for_each_attr(entry, attrs_in(all)) {
		name = attr_find(entry, ATTR(STAT_HWCOUNTER_ENTRY_NAME));
		dynamic = attr_find(entry, ATTR(STAT_HWCOUNTER_DYNAMIC));
		if (!name || !dynamic)
			continue;
		if (optionals->count == OPTIONAL_MAX)
			die("the driver has over %d optional counters: bind QPs with rdma(8)",
			    OPTIONAL_MAX);
		counter = &optionals->counter[optionals->count++];
		snprintf(counter->name, sizeof(counter->name), "%s",
			 mnl_attr_get_str(name));
		counter->index = u32_in(entry, ATTR(STAT_HWCOUNTER_INDEX));
		counter->enabled = mnl_attr_get_u8(dynamic);
	}
	return 0;
}

int nldev_get_optionals(struct nl *nl, struct link_id link,
			struct optionals *out)
{
	out->count = 0;
	port_request(nl, CMD(STAT_GET_STATUS), false, link);
	return nl_talk(nl, read_optionals, out);
}

int nldev_set_optionals(struct nl *nl, struct link_id link,
			const struct optionals *optionals)
{
	struct nlmsghdr *request;
	struct nlattr *nest;

	request = port_request(nl, CMD(STAT_SET), false, link);
	nest = mnl_attr_nest_start(request, ATTR(STAT_HWCOUNTERS));
	for_each_ptr(counter, optionals->counter, optionals->count)
		if (counter->enabled)
			mnl_attr_put_u32(request, ATTR(STAT_HWCOUNTER_INDEX),
					 counter->index);
	mnl_attr_nest_end(request, nest);
	return nl_talk(nl, NULL, NULL);
}

static void read_set(struct bindings *bindings, const struct nlattr *set)
{
	bindings->sets++;
	for_each_attr(qp, attrs_in(attr_find(set, ATTR(RES_QP)))) {
		*push(bindings->qp, bindings->count) = (struct binding){
			.lqpn = u32_in(qp, ATTR(RES_LQPN)),
			.set = u32_in(set, ATTR(STAT_COUNTER_ID)),
		};
	}
}

static int read_sets(const struct nlmsghdr *reply, void *data)
{
	struct dump *dump = data;

	/* The core retries for ever a set that does not fit in one message. */
	if (++dump->empty_replies == STALLED_DUMP_REPLIES)
		die("a counter set has more QPs than the kernel can list: unbind some with rdma(8)");
	for_each_attr(set, attrs_in(reply_attr(reply, ATTR(STAT_COUNTER)))) {
		dump->empty_replies = 0;
		read_set(dump->bindings, set);
	}
	return 0;
}

static int by_lqpn(const void *left, const void *right)
{
	const struct binding *a = left, *b = right;

	return descending(b->lqpn, a->lqpn);
}

int nldev_get_bindings(struct nl *nl, struct link_id link,
		       struct bindings *out)
{
	struct dump dump = { .bindings = out };
	int err;

	free(out->qp);
	*out = (struct bindings){};
	set_request(nl, CMD(STAT_GET), true, link);
	err = nl_talk(nl, read_sets, &dump);
	sort_array(out->qp, out->count, by_lqpn);
	return err;
}

const struct binding *bindings_find(const struct bindings *bindings,
				    uint32_t lqpn)
{
	struct binding key = { .lqpn = lqpn };

	if (!bindings->count)
		return NULL;
	return bsearch(&key, bindings->qp, bindings->count, sizeof(key),
		       by_lqpn);
}

int nldev_bind(struct nl *nl, struct link_id link, struct binding *binding)
{
	struct number set = { ATTR(STAT_COUNTER_ID), binding->set };
	struct nlmsghdr *request;
	int err;

	request = set_request(nl, CMD(STAT_SET), false, link);
	mnl_attr_put_u32(request, ATTR(STAT_MODE), RDMA_COUNTER_MODE_MANUAL);
	mnl_attr_put_u32(request, ATTR(RES_LQPN), binding->lqpn);
	if (binding->set != NEW_SET)
		mnl_attr_put_u32(request, ATTR(STAT_COUNTER_ID), binding->set);
	err = nl_talk(nl, read_number, &set);
	binding->set = set.value;
	return err;
}

int nldev_unbind(struct nl *nl, struct link_id link, struct binding binding)
{
	struct nlmsghdr *request;

	request = set_request(nl, CMD(STAT_DEL), false, link);
	mnl_attr_put_u32(request, ATTR(RES_LQPN), binding.lqpn);
	mnl_attr_put_u32(request, ATTR(STAT_COUNTER_ID), binding.set);
	return nl_talk(nl, NULL, NULL);
}

int nldev_query_qp(struct nl *nl, struct link_id link, uint32_t lqpn,
		   bool *running)
{
	struct number state = { ATTR(RES_STATE), 0 };
	int err;

	mnl_attr_put_u32(port_request(nl, CMD(RES_QP_GET), false, link),
			 ATTR(RES_LQPN), lqpn);
	err = nl_talk(nl, read_number, &state);
	*running = state.value == STATE_RTS;
	return err;
}
