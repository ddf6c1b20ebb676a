/* SPDX-License-Identifier: GPL-2.0 */
/* The table of commands, which the linker gathers. */
#ifndef ROCETEL_COMMAND_H
#define ROCETEL_COMMAND_H

#include "lib/args.h"

struct command {
	const char *object;	/* "" for the overview */
	const char *verb;	/* NULL or "show" is the object's default */
	const char *usage;	/* the arguments; may have several lines */
	const char *summary;	/* one line */
	const char *help;	/* optional lines for "rocetel OBJECT help" */
	bool rates;		/* it obeys options.interval */
	int (*run)(struct args *args);	/* returns the exit status */
};

#define COMMAND(name, ...)						\
	static const struct command command_##name			\
	__attribute__((used, section("commands"), aligned(8))) = { __VA_ARGS__ }

/* The linker defines the bounds of the section. */
extern const struct command commands[] __asm__("__start_commands");
extern const struct command commands_end[] __asm__("__stop_commands");

/* The program's arguments as they were given. */
extern char **command_line;

/* Run the command that the words name, or show its help. */
int command_run(char **words, bool help);

#endif
