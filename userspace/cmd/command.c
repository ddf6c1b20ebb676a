// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"

char **command_line;

static const char options_help[] =
	"\nOptions:\n"
	"  -j, --json               print JSON\n"
	"  -p, --pretty             indent the JSON\n"
	"  -d, --details            print every field instead of a table\n"
	"  -i, --interval DURATION  show rates, again after each interval\n"
	"  -c, --count N            stop after N intervals\n"
	"  -f, --file FILE          read a snapshot instead of the module; - is stdin\n"
	"  -H, --host NAME          choose among the snapshots in that file\n"
	"  -V, --version            print the version\n"
	"  -h, --help               print help\n"
	"\nSee \"rocetel COMMAND help\" for arguments, and rocetel(8).\n";

static bool is_default(const struct command *command)
{
	return !command->verb || !strcmp(command->verb, "show");
}

static int by_name(const void *left, const void *right)
{
	const struct command *a = left, *b = right;

	return strcmp(a->object, b->object) ?: is_default(b) - is_default(a) ?:
	       strcmp(a->verb ?: "", b->verb ?: "");
}

static const char *full_name(const struct command *command)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s%s%s", command->object,
		 command->verb ? " " : "", command->verb ?: "");
	return name;
}

static void describe(const struct command *command)
{
	const char *usage = command->usage ?: "";

	printf("Usage: rocetel %s%s", full_name(command), *usage ? " " : "");
	for (; *usage; usage++) {
		putchar(*usage);
		if (*usage == '\n')
			printf("%15s", "");
	}
	printf("\n  %s\n%s\n", command->summary, command->help ?: "");
}

static int show_help(const char *object)
{
	size_t count = commands_end - commands;
	struct command *sorted;

	sorted = zeroed(count, sizeof(*sorted));
	memcpy(sorted, commands, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), by_name);
	if (!*object)
		puts("Usage: rocetel [OPTIONS] [COMMAND [ARGUMENTS]]\n\nCommands:");
	for_each_ptr(one, sorted, count) {
		if (!*object)
			printf("  %-16s%s\n", *one->object ?
			       full_name(one) : "(none)",
			       one->summary);
		else if (!strcmp(object, one->object))
			describe(one);
	}
	if (*object)
		printf("See rocetel-%s(8).\n", object);
	else
		fputs(options_help, stdout);
	free(sorted);
	return 0;
}

static const struct command *find(struct args *args)
{
	const char *object = args_left(args) ? NULL : "";
	const struct command *command, *found = NULL;

	for (command = commands; !object && command < commands_end; command++) {
		if (*command->object && arg_is(args, command->object))
			object = command->object;
	}
	if (!object)
		arg_refuse(args, "unknown command", "see \"rocetel help\"");
	for (command = commands; command < commands_end; command++) {
		if (strcmp(command->object, object))
			continue;
		if (command->verb && arg_is(args, command->verb))
			return command;
		if (!found || is_default(command))
			found = command;
	}
	if (!arg_is(args, "show") && !arg_is(args, "list"))
		arg_is(args, "ls");
	return found;
}

int command_run(char **words, bool help)
{
	struct args args = { .next = words };
	const struct command *command;
	static char name[64];

	help |= arg_is(&args, "help");
	if (help && !args_left(&args))
		return show_help("");
	command = find(&args);
	if (help || arg_is(&args, "help"))
		return show_help(command->object);
	if (options.interval && !command->rates)
		die_usage("\"%s\" shows no rates: leave out -i and -c",
			  full_name(command));
	snprintf(name, sizeof(name), "rocetel %s", command->object);
	args.command = name;
	return command->run(&args);
}
