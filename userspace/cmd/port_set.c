// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "input/input.h"

static int port_set(struct args *args)
{
	struct filter filter = {};
	struct nlmsghdr *request;
	const char *word = NULL;
	int mode;

	while (args_left(args)) {
		if (arg_is(args, "tap"))
			word = arg_text(args);
		else if (!filter_parse(&filter, args, FILTER_PORT))
			arg_unknown(args);
	}
	if (!filter.dev || !word)
		die_usage("\"%s\" is missing: use \"rocetel port set dev PORT tap on|off|auto\"",
			  filter.dev ? "tap" : "dev");
	mode = schema_find(schema_row.fields[A(TAP)].detail, word);
	if (mode < 0)
		die_usage("bad tap \"%.64s\": give on, off or auto", word);
	input_check(client_open());
	request = client_request(ROCETEL_CMD_PORT_SET, &filter);
	mnl_attr_put_u32(request, A(TAP), mode);
	input_check(client_send(NULL, NULL));
	return 0;
}

COMMAND(port_set, .object = "port", .verb = "set", .run = port_set,
	.usage = "dev PORT [netns NETNS] tap on|off|auto",
	.summary = "Tap a device's packets; auto taps only Soft-RoCE");
