// SPDX-License-Identifier: GPL-2.0
/* Listen for events, choose among them, and complete them. */
#include <linux/genetlink.h>
#include <net/if.h>
#include <poll.h>
#include <sys/stat.h>

#include "cmd/command.h"
#include "cmd/monitor/monitor.h"
#include "format/print.h"
#include "input/input.h"

#define FIRST_PID_NS_INODE	0xeffffffcU
/* Room for the burst that the module's rate limit lets through. */
#define QUEUE_BYTES		(2 << 20)

struct monitor {
	struct nl events;
	struct nl families;	/* tells when the module goes */
	struct filter filter;
	uint64_t kinds, left, epoch;
	uint32_t exposed;
	double end;
	bool privileged, first_pid_ns;
};

uint64_t parse_event(struct args *args)
{
	const struct schema *events = &schemas[SCHEMA_EVENT];
	unsigned int kind = 1;

	while (!arg_is(args, events->fields[kind].key)) {
		if (++kind == events->count)
			arg_unknown(args);
	}
	return BIT(kind);
}

static void parse(struct monitor *monitor, struct args *args)
{
	while (args_left(args)) {
		if (arg_is(args, "for"))
			monitor->end = monotonic_seconds() +
				       arg_seconds(args, 0.01, 1e6);
		else if (arg_is(args, "count"))
			monitor->left = arg_uint(args, 1, UINT32_MAX);
		else if (arg_is(args, "exposed"))
			monitor->exposed = arg_uint(args, 0, 100000);
		else if (!filter_parse(&monitor->filter, args, FILTER_QP))
			monitor->kinds |= parse_event(args);
	}
	monitor->kinds = monitor->kinds ?: UINT64_MAX;
}

static void join_admin(struct monitor *monitor)
{
	int err = client_join(&monitor->events, true);

	monitor->privileged = !err;
	if (err != -EPERM || monitor->filter.given & FILTER_OF_QPS ||
	    !(monitor->kinds & ~EVENTS_OF_QPS))
		input_check(err);
	else if (monitor->kinds & EVENTS_OF_QPS)
		warning(ONLY_PORT_EVENTS);
}

static void listen_to_module(struct monitor *monitor)
{
	int bytes = QUEUE_BYTES;
	struct stat ns;

	/* A misspelled device would otherwise look like a quiet one. */
	input_check(client_open() ?:
		    input_dump(PORTS, &monitor->filter, NULL, NULL) ?:
		    nl_open(&monitor->events, NETLINK_GENERIC));
	monitor->epoch = client_status(0, A(EPOCH));
	monitor->first_pid_ns = !stat("/proc/self/ns/pid", &ns) &&
				ns.st_ino == FIRST_PID_NS_INODE;
	/* Without privilege this fails, but then events are few. */
	setsockopt(mnl_socket_get_fd(monitor->events.socket), SOL_SOCKET,
		   SO_RCVBUFFORCE, &bytes, sizeof(bytes));
	input_check(client_join(&monitor->events, false));
	join_admin(monitor);
	input_check(nl_open(&monitor->families, NETLINK_GENERIC) ?:
		    nl_join(&monitor->families, GENL_ID_CTRL));
}

static void report(struct monitor *monitor, const struct row *event,
		   const struct rows *exposed)
{
	event_print(event, exposed);
	monitor->left--;
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
}

static int keep_master(const struct row *port, void *name)
{
	if (row_has(port, A(MASTER)))
		snprintf(name, IFNAMSIZ, "%s", row_str(port, A(MASTER)));
	return 0;
}

/* A storm hits a member of a bond, but the QPs are the bond's. */
static bool list_exposed(struct monitor *monitor, const struct row *event,
			 struct rows *hit)
{
	struct filter port = filter_port_of(event), qps = monitor->filter;
	char master[IFNAMSIZ] = "";

	if (!monitor->privileged || !row_has(event, A(QPS)) ||
	    client_dump(ROCETEL_CMD_PORT_GET, &port, keep_master, master))
		return false;
	qps.given &= FILTER_OF_QPS;
	qps.given |= port.given | FILTER_PRIO | FILTER_LIMIT;
	qps.dev = *master && !row_has(event, A(LINK)) ? master : port.dev;
	qps.netns = port.netns;
	qps.prio = row_uint(event, A(PRIO));
	qps.limit = monitor->exposed ?: 1;
	return !client_dump(ROCETEL_CMD_QP_GET, &qps, rows_add, hit);
}

/* With a filter on QPs, a storm matters if it hit one of them. */
static void report_storm(struct monitor *monitor, const struct row *event)
{
	struct filter port = filter_only(&monitor->filter, ~FILTER_OF_QPS);
	struct rows hit = {};
	bool listed;

	if (!filter_match(&port, event))
		return;
	listed = list_exposed(monitor, event, &hit);
	if (hit.count || !(monitor->filter.given & FILTER_OF_QPS))
		report(monitor, event,
		       listed && monitor->exposed ? &hit : NULL);
	rows_free(&hit);
}

static int keep_pid(const struct row *qp, void *pid)
{
	*(uint32_t *)pid = row_uint(qp, A(PID));
	return 0;
}

/* One message goes to all listeners, so its pid may not be ours. */
static void report_with_own_pid(struct monitor *monitor,
				const struct row *event)
{
	const struct nlattr *id = row_attr(event, A(ID));
	struct nlmsghdr *msg;
	struct row *ours;
	uint32_t pid = 0;

	msg = client_request(ROCETEL_CMD_QP_GET, NULL);
	mnl_attr_put(msg, A(ID), attr_len(id), attr_data(id));
	/* If the QP has left the record, the event goes without a pid. */
	client_send(keep_pid, &pid);

	msg = row_begin();
	for_each_attr(attr, attrs_of(event->attrs, event->len)) {
		if (attr_id(attr) == A(COMM) && pid)
			mnl_attr_put_u32(msg, A(PID), pid);
		if (attr_id(attr) != A(PID))
			mnl_attr_put(msg, attr->nla_type, attr_len(attr),
				     attr_data(attr));
	}
	ours = row_end(msg);
	if (filter_match(&monitor->filter, ours))
		report(monitor, ours, NULL);
	row_free(ours);
}

static int take_event(const struct row *event, void *data)
{
	uint64_t kind = row_uint(event, A(EVENT));
	struct monitor *monitor = data;

	if (kind == ROCETEL_EVENT_EVENTS_LOST)
		report(monitor, event, NULL);
	else if (kind < 64 && !(monitor->kinds & BIT(kind)))
		return 0;
	else if (kind == ROCETEL_EVENT_PAUSE_STORM ||
		 kind == ROCETEL_EVENT_PAUSE_STORM_END)
		report_storm(monitor, event);
	else if (row_has(event, A(ID)) && row_has(event, A(COMM)) &&
		 !(monitor->first_pid_ns && row_has(event, A(PID))))
		report_with_own_pid(monitor, event);
	else if (filter_match(&monitor->filter, event))
		report(monitor, event, NULL);
	return 0;
}

static void report_overrun(struct monitor *monitor)
{
	struct nlmsghdr *msg = row_begin();
	struct row *event;

	mnl_attr_put_u32(msg, A(EVENT), ROCETEL_EVENT_EVENTS_LOST);
	mnl_attr_put_u64(msg, A(TIME), wall_time());
	event = row_end(msg);
	report(monitor, event, NULL);
	row_free(event);
}

/* Returns false when the time is up. */
static bool wait_for_event(struct monitor *monitor)
{
	double left = monitor->end - monotonic_seconds();
	struct pollfd fds[] = {
		{ mnl_socket_get_fd(monitor->events.socket), POLLIN, 0 },
		{ mnl_socket_get_fd(monitor->families.socket), POLLIN, 0 },
		{ .fd = STDOUT_FILENO },
	};
	int err;

	if (left <= 0)
		return false;
	poll(fds, ARRAY_SIZE(fds), isinf(left) ? -1 : ceil(left * 1e3));
	if (fds[0].revents) {
		err = client_receive(&monitor->events, take_event, monitor);
		if (err == -ENOBUFS)
			report_overrun(monitor);
		else if (err != -EINTR)
			input_check(err);
	} else if (fds[1].revents) {
		nl_receive(&monitor->families, NULL, NULL);
		if (client_status(0, A(EPOCH)) != monitor->epoch)
			die("the rocetel module was unloaded: load it, and start the monitor again");
	}
	/* As after "| head -1", no one reads any more. */
	return !(fds[2].revents & (POLLERR | POLLHUP));
}

static int run_monitor(struct args *args)
{
	struct monitor monitor = {
		.left = UINT64_MAX, .exposed = EXPOSED, .end = INFINITY,
	};

	parse(&monitor, args);
	listen_to_module(&monitor);
	if (isatty(STDOUT_FILENO) && !options.json)
		puts("Waiting for events. Ctrl-C ends.");
	while (monitor.left && wait_for_event(&monitor))
		;
	return 0;
}

COMMAND(monitor, .object = "monitor", .run = run_monitor,
	.usage = "[EVENT...] [for DURATION] [count N] [exposed N]\n"
		 FILTER_QP_USAGE,
	.summary = "Print storms, QP errors and other events as they happen",
	.help = EVENT_HELP
		"  for, count  stop after this time, or this many events\n"
		"  exposed     list this many of a storm's QPs; 5 by default\n");
