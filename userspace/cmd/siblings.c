// SPDX-License-Identifier: GPL-2.0
/* A command whose library would slow the start of all the others is a program
 * of its own, rocetel-NAME, installed beside this one.
 */
#include <libgen.h>
#include <limits.h>

#include "cmd/command.h"
#include "cmd/scrape.h"

static int exec_sibling(struct args *args)
{
	const char *name = strchr(args->command, ' ') + 1;
	char self[PATH_MAX] = "", path[PATH_MAX + 32];

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		die("cannot find rocetel-%s without /proc: run it directly, as \"rocetel-%s %s\"",
		    name, name, name);
	sprintf(path, "%s/rocetel-%.16s", dirname(self), name);
	command_line[0] = path;
	execv(path, command_line);
	die("cannot run %s: %s: install it beside rocetel", path,
	    strerror(errno));
}

COMMAND(serve, .object = "serve", .run = exec_sibling,
	.usage = "[listen ADDR:PORT] [token-file PATH]\n" SCRAPE_USAGE,
	.summary = "Serve the Prometheus metrics over HTTP",
	.help = "  listen      127.0.0.1:9873 by default; :PORT is every address\n"
		"  token-file  give owners and QPs to requests that bear its first line\n"
		SCRAPE_HELP);

COMMAND(top, .object = "top", .run = exec_sibling, .rates = true,
	.usage = "[sort rate|marks|cnps|loss|paused] [by owner|peer] [lines N]\n"
		 FILTER_QP_USAGE,
	.summary = "Watch ports, priorities and QPs live",
	.help = "  sort, by    the order and the grouping of QPs; keys change both\n"
		"  lines       how many QPs to print when piped; 20 by default\n");
