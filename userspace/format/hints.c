// SPDX-License-Identifier: GPL-2.0
#include "format/print.h"
#include "lib/args.h"

static __printf(1, 2) void hint(const char *format, ...)
{
	char line[TEXT_MAX], safe[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (options.json)
		json_string(NULL, line);
	else
		printf("Note: %s\n", text_printable(line, safe));
}

static const char *const troubles[] = {
	[ROCETEL_POLL_STATE_FAILING] =
		"%s: reading its %s counters fails (%s), so they are stale or absent. See the driver's messages in dmesg.",
	[ROCETEL_POLL_STATE_QUARANTINED] =
		"%s: a read of its %s counters took a second or more, so it is left alone for now. See the driver's messages in dmesg.",
	[ROCETEL_POLL_STATE_HUNG] =
		"%s: a read of its %s counters has not returned, so they are stale. See the driver's messages in dmesg.",
	[ROCETEL_POLL_STATE_WAITING] =
		"%s: its %s counters are stale, because a lock or a read that hangs is in the way.",
};

void hints_for_poller(const struct row *poller)
{
	uint64_t state = row_uint(poller, A(POLL_STATE));
	char port_text[TEXT_MAX], reader_text[TEXT_MAX];
	const char *port, *reader;

	port = row_port_text(poller, port_text) ?:
	       row_str(poller, A(LINK)) ?: "a port";
	reader = row_text(poller, A(READER), reader_text) ?: "driver";
	if (row_has(poller, A(XDP)))
		hint("%s: an XDP program sees packets before the tap, so what it drops or redirects is not counted. See \"bpftool net show dev %s\".",
		     port, row_str(poller, A(NETDEV)) ?: port);
	if (state < ARRAY_SIZE(troubles) && troubles[state])
		hint(troubles[state], port, reader,
		     strerror(row_uint(poller, A(ERRNO))));
}

void hints_for_module(const struct row *status)
{
	static const struct {
		unsigned int loss;
		const char *what, *parameter;
	} limits[] = {
		{ A(LOSSES_PORTS_DROPPED), "ports", "max_ports" },
		{ A(LOSSES_QPS_DROPPED), "QPs", "max_qps" },
		{ A(LOSSES_FLOW_PACKETS_DROPPED), "flows", "max_flows" },
		{ A(LOSSES_OWNERS_OVERFLOWED), "owners", "max_owners" },
	};
	uint64_t count;

	for_each_ptr(limit, limits, ARRAY_SIZE(limits)) {
		if (row_value(status, A(LOSSES), limit->loss, &count) &&
		    count)
			hint("some %s did not fit in their table. Load the module with a higher %s.",
			     limit->what, limit->parameter);
	}
	if (row_value(status, A(USAGE), A(USAGE_QPS_WITHOUT_PATH), &count) &&
	    count)
		hint("%ju QPs were made before the module was loaded, and their peers are unknown. Load it at boot.",
		     (uintmax_t)count);
	if (row_value(status, A(LOSSES), A(LOSSES_DEVX_QPS_UNSEEN), &count) &&
	    count)
		hint("%ju DEVX QPs were made before the module was loaded, and were never listed. Load it at boot.",
		     (uintmax_t)count);
	if (row_uint(status, A(QP_DISCOVERY)) == ROCETEL_QP_DISCOVERY_WALK)
		hint("kprobes are off or unavailable, so QPs are found late and short-lived ones and DEVX QPs are missed.");
}
