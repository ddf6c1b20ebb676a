// SPDX-License-Identifier: GPL-2.0
#include <linux/genetlink.h>
#include <net/if.h>
#include <sys/stat.h>

#include "input/client.h"
#include "input/names.h"

static struct {
	struct nl nl;
	uint16_t family;
	uint32_t ports_group, admin_group;
	char subject[192];	/* the device that the last request named */
	struct filter rest;	/* what the module cannot choose by */
} client;

struct delivery {
	struct filter *rest;
	row_fn *fn;
	void *data;
};

static struct attrs genl_attrs(const struct nlmsghdr *msg)
{
	size_t skip = NLMSG_HDRLEN + GENL_HDRLEN;

	return attrs_of((const char *)msg + skip,
			msg->nlmsg_len > skip ? msg->nlmsg_len - skip : 0);
}

static struct nlmsghdr *genl_request(uint16_t family, int cmd, bool dump)
{
	struct nlmsghdr *request = nl_request(&client.nl, family, dump);
	struct genlmsghdr *header;

	header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	header->cmd = cmd;
	header->version = ROCETEL_FAMILY_VERSION;
	return request;
}

static void keep_groups(struct attrs groups)
{
	const struct nlattr *name, *id;

	for_each_attr(group, groups) {
		name = attr_find(group, CTRL_ATTR_MCAST_GRP_NAME);
		id = attr_find(group, CTRL_ATTR_MCAST_GRP_ID);
		if (!name || !id)
			continue;
		if (!strcmp(attr_data(name), ROCETEL_MCGRP_PORTS))
			client.ports_group = attr_uint(id);
		else if (!strcmp(attr_data(name), ROCETEL_MCGRP_ADMIN))
			client.admin_group = attr_uint(id);
	}
}

static int keep_family(const struct nlmsghdr *reply, void *data)
{
	for_each_attr(attr, genl_attrs(reply)) {
		if (attr_id(attr) == CTRL_ATTR_FAMILY_ID)
			client.family = mnl_attr_get_u16(attr);
		else if (attr_id(attr) == CTRL_ATTR_MCAST_GROUPS)
			keep_groups(attrs_in(attr));
	}
	return 0;
}

int client_open(void)
{
	struct nlmsghdr *request;
	struct stat netns;
	int err;

	if (options.file)
		die_usage("this needs the module, and cannot work on a snapshot: leave out -f");
	if (!stat("/proc/self/ns/net", &netns))
		home_netns = netns.st_ino;
	memset(&client, 0, sizeof(client));
	err = nl_open(&client.nl, NETLINK_GENERIC);
	if (err)
		return err;
	request = genl_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, false);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, ROCETEL_FAMILY_NAME);
	err = nl_talk(&client.nl, keep_family, NULL);
	if (err)
		client_close();
	return err;
}

void client_close(void)
{
	nl_close(&client.nl);
}

static void name_subject(const struct filter *filter)
{
	char *end = client.subject;

	*end = '\0';
	if (filter->given & FILTER_DEV)
		end += sprintf(end, " dev %.75s", filter->dev);
	if (filter->given & FILTER_LINK)
		end += sprintf(end, " link %.75s", filter->link);
	if (filter->given & FILTER_NETNS)
		sprintf(end, " netns %u", filter->netns);
}

/* The module knows a port by its netdev, and a QP by its link too. Returns how
 * many ports the RDMA device has that "dev" names.
 */
static size_t translate_names(struct filter *filter, struct rows *ports)
{
	struct filter netns = filter_only(filter, FILTER_NETNS);
	const struct row *named = NULL;
	size_t matches = 0;

	client_dump(ROCETEL_CMD_PORT_GET, &netns, rows_add, ports);
	for_each_row(port, ports) {
		if (filter->given & FILTER_LINK && !filter->dev &&
		    !strcasecmp(filter->link, row_str(port, A(NETDEV)))) {
			filter->given ^= FILTER_LINK | FILTER_DEV;
			filter->dev = filter->link;
		}
		if (filter->given & FILTER_DEV &&
		    names_link(filter->dev, port)) {
			named = port;
			matches++;
		}
	}
	if (matches == 1) {
		filter->dev = row_str(named, A(NETDEV));
		filter->netns = row_uint(named, A(NETNS)) ?: home_netns;
		filter->given |= FILTER_NETNS;
	}
	return matches;
}

static void put_filter(struct nlmsghdr *request, const struct filter *filter)
{
	unsigned int given = filter->given;

	/* No netdev has the name "/", so the module refuses it as unknown. */
	if (given & FILTER_DEV)
		mnl_attr_put_strz(request, A(NETDEV),
				  strlen(filter->dev) < IFNAMSIZ ?
				  filter->dev : "/");
	if (given & FILTER_NETNS)
		mnl_attr_put_u32(request, A(NETNS), filter->netns);
	if (given & FILTER_LINK)
		mnl_attr_put_strz(request, A(LINK), filter->link);
	if (given & FILTER_LQPN)
		mnl_attr_put_u32(request, A(LQPN), filter->lqpn);
	if (given & FILTER_PID)
		mnl_attr_put_u32(request, A(PID), filter->pid);
	if (given & FILTER_DST)
		mnl_attr_put(request, A(DST), sizeof(filter->dst.address),
			     &filter->dst.address);
	if (given & FILTER_PRIO)
		mnl_attr_put_u32(request, A(PRIO), filter->prio);
	if (given & FILTER_CLOSED)
		mnl_attr_put(request, A(CLOSED), 0, "");
	if (given & FILTER_CONGESTED)
		mnl_attr_put(request, A(CONGESTED), 0, "");
	if (given & FILTER_LIMIT)
		mnl_attr_put_u32(request, A(LIMIT), filter->limit);
	if (given & FILTER_LIMIT && filter->run_limit)
		mnl_attr_put_u32(request, A(RUN_LIMIT), filter->run_limit);
	if (given & FILTER_LAST)
		mnl_attr_put_u32(request, A(LAST_MS), filter->last_ms);
}

static struct nlmsghdr *begin(int cmd, bool dump, const struct filter *asked)
{
	struct filter filter = filter_only(asked, ~0U);
	unsigned int rest = filter.given & (FILTER_FIELDS | FILTER_FAILED);
	struct nlmsghdr *request;
	struct rows ports = {};

	if (filter.given & (FILTER_DEV | FILTER_LINK) &&
	    !(filter.given & FILTER_NETDEV) &&
	    translate_names(&filter, &ports) > 1 && dump)
		rest |= FILTER_DEV;
	if (filter.given & FILTER_DST && filter.dst.bits < 128)
		rest |= FILTER_DST;
	client.rest = filter_only(&filter, rest ? rest | FILTER_LIMIT : 0);
	client.rest.given &= filter.given;
	name_subject(&filter);
	filter.given &= ~client.rest.given;

	request = genl_request(client.family, cmd, dump);
	put_filter(request, &filter);
	rows_free(&ports);
	return request;
}

struct nlmsghdr *client_request(int cmd, const struct filter *filter)
{
	return begin(cmd, false, filter);
}

static int pass_on(const struct row *row, struct delivery *to)
{
	struct filter *rest = to->rest;

	if (rest->given && (!filter_match(rest, row) ||
			    (rest->given & FILTER_LIMIT && !rest->limit)))
		return 0;
	rest->limit--;
	return to->fn(row, to->data);
}

static int deliver(const struct nlmsghdr *msg, void *data)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(msg);
	struct attrs attrs = genl_attrs(msg);
	struct delivery *to = data;
	struct row row, *named;
	int result;

	if (msg->nlmsg_type != client.family || !to->fn)
		return 0;
	row_parse(&row, attrs.next, attrs.end - attrs.next, client.nl.received);
	named = header->cmd == ROCETEL_CMD_PORT_GET ?
		neighbours_describe(&row) : job_describe(&row);
	if (named)
		named->when = row.when;
	result = pass_on(named ?: &row, to);
	row_free(named);
	return result;
}

int client_send(row_fn *fn, void *data)
{
	struct delivery to = { &client.rest, fn, data };

	return nl_talk(&client.nl, deliver, &to);
}

int client_join(struct nl *events, bool admin)
{
	return nl_join(events, admin ? client.admin_group : client.ports_group);
}

int client_receive(struct nl *events, row_fn *fn, void *data)
{
	struct delivery to = { &(struct filter){}, fn, data };

	return nl_receive(events, deliver, &to);
}

int client_dump(int cmd, const struct filter *filter, row_fn *fn, void *data)
{
	begin(cmd, true, filter);
	return client_send(fn, data);
}

uint64_t client_status(unsigned int nest, unsigned int id)
{
	struct rows rows = {};
	uint64_t value = 0;

	client_request(ROCETEL_CMD_STATUS_GET, NULL);
	client_send(rows_add, &rows);
	for_each_row(status, &rows) {
		if (!row_value(status, nest, id, &value) && !nest)
			value = row_uint(status, id);
	}
	rows_free(&rows);
	return value;
}

#define NOT_LOADED "the rocetel module is not loaded"
#define LOAD_IT "\"modprobe rocetel\" or \"insmod rocetel.ko\""
#define IB_CORE_FIRST ", nor is ib_core, which must come first"
#define NO_PRIVILEGE "permission denied: this needs CAP_NET_ADMIN"

static const char *explain_absence(void)
{
	if (!access("/sys/module/ib_core", F_OK))
		return NOT_LOADED ": run " LOAD_IT;
	return NOT_LOADED IB_CORE_FIRST
	       ": run \"modprobe ib_core\", then " LOAD_IT;
}

const char *client_explain(int err)
{
	const char *reason = nl_strerror(&client.nl, err);
	bool explained = *client.nl.message;
	const char *cure = "";
	static char line[1024];

	if (err == -ENOENT && !explained)
		return explain_absence();
	if (err == -EPERM || err == -EACCES)
		return NO_PRIVILEGE ", so run it as root or with sudo";
	if (err == -ENODEV)
		cure = ": see \"rocetel port show\" and \"ip link\"";
	else if (err == -EOPNOTSUPP && !explained)
		cure = ": load a module as new as this tool";
	snprintf(line, sizeof(line), "%s%s%s%s",
		 client.subject + !!*client.subject,
		 *client.subject ? ": " : "", reason, cure);
	return line;
}
