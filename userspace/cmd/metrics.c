// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "cmd/command.h"
#include "cmd/scrape.h"

static _Noreturn void die_writing(const char *path, const char *temporary)
{
	int err = errno;

	if (temporary)
		unlink(temporary);
	die("cannot write \"%.512s\": %s: choose a writable folder with room",
	    path, strerror(err));
}

/* The temporary name does not end in .prom, so collectors pass it over. */
static int replace_file(const char *path, const struct scrape_limits *limits)
{
	mode_t mask = umask(0);
	char *temporary;
	struct stat old;
	int fd, err;
	FILE *out;

	if (stat(path, &old))
		old.st_mode = S_IFREG | (0666 & ~mask);
	if (!S_ISREG(old.st_mode))
		die("\"%.512s\" is not a regular file: name one to replace",
		    path);
	if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
		must(NULL);
	fd = mkstemp(temporary);
	if (fd < 0)
		die_writing(path, NULL);
	out = must(fdopen(fd, "w"));
	err = scrape(out, limits);
	if (fchmod(fd, old.st_mode & 0777) || fflush(out) || ferror(out) ||
	    fclose(out) || rename(temporary, path))
		die_writing(path, temporary);
	free(temporary);
	return err;
}

static int print_metrics(struct args *args)
{
	struct scrape_limits limits = scrape_defaults;
	static char buffer[65536];
	const char *path = NULL;

	while (args_left(args)) {
		if (arg_is(args, "file"))
			path = arg_text(args);
		else if (!scrape_parse(&limits, args))
			arg_unknown(args);
	}
	/* node_exporter serves a file to anyone, whatever its mode. */
	limits.withheld = path;
	if (options.json)
		die_usage("metrics are Prometheus text: leave out -j");
	/* A bad snapshot must not leave a temporary file behind. */
	if (options.file)
		input_open();
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	input_check(path ? replace_file(path, &limits) :
			   scrape(stdout, &limits));
	return 0;
}

COMMAND(metrics, .object = "metrics", .run = print_metrics,
	.usage = "[file PATH] " SCRAPE_USAGE,
	.summary = "Print the Prometheus metrics once",
	.help = "  file        replace this file atomically instead\n"
		SCRAPE_HELP);
