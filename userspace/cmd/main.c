// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "format/json.h"

#define ROCETEL_TOOL_VERSION "0.2.0"

static bool help, version;

static bool option_is(struct args *args, const char *brief, const char *name)
{
	const char *word = *args->next;

	/* As in iproute2, a long option may have a single dash. */
	if (strcmp(word, brief) && strcmp(word, name) && strcmp(word, name + 1))
		return false;
	args->keyword = name + 2;
	args->next++;
	return true;
}

static bool parse_option(struct args *args)
{
	if (option_is(args, "-j", "--json"))
		options.json = true;
	else if (option_is(args, "-p", "--pretty"))
		options.pretty = true;
	else if (option_is(args, "-jp", "--jp") ||
		 option_is(args, "-pj", "--pj"))
		options.json = true, options.pretty = true;
	else if (option_is(args, "-d", "--details"))
		options.details = true;
	else if (option_is(args, "-i", "--interval"))
		options.interval = arg_seconds(args, 0.01, 86400);
	else if (option_is(args, "-c", "--count"))
		options.count = arg_uint(args, 1, UINT32_MAX);
	else if (option_is(args, "-f", "--file"))
		options.file = arg_text(args);
	else if (option_is(args, "-H", "--host"))
		options.host = arg_text(args);
	else if (option_is(args, "-V", "--version"))
		version = true;
	else if (option_is(args, "-h", "--help"))
		help = true;
	else
		return false;
	return true;
}

/* Options may stand anywhere. The other words move up to close the gaps. */
static void take_options(char **words)
{
	struct args args = { .next = words, .command = "rocetel" };

	while (args_left(&args)) {
		if (!parse_option(&args))
			*words++ = *args.next++;
	}
	*words = NULL;
	if (options.count && !options.interval)
		options.interval = 1;
	if (options.host && !options.file)
		die_usage("--host chooses among snapshots: name their file with -f");
}

static void report_as_json(const char *cause)
{
	if (options.json)
		json_error(cause);
}

int main(int argc, char **argv)
{
	int status = 0;

	on_fatal = report_as_json;
	command_line = memcpy(zeroed(argc + 1, sizeof(*argv)), argv,
			      argc * sizeof(*argv));
	take_options(++argv);
	if (*argv && **argv == '-')
		die_usage("unknown option \"%.64s\": see \"rocetel help\"",
			  *argv);
	if (version)
		puts("rocetel " ROCETEL_TOOL_VERSION);
	else
		status = command_run(argv, help);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
	return status;
}
