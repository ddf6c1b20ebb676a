// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/top/top.h"
#include "format/print.h"

#define PIPED_WIDTH 132

static int parse_choice(struct args *args, const char *const *names, int count,
			const char *all)
{
	const char *keyword = args->keyword, *word = arg_text(args);

	while (count--) {
		if (!strcasecmp(word, names[count]))
			return count;
	}
	die_usage("bad %s \"%.64s\": give %s", keyword, word, all);
}

static void parse(struct top *top, struct args *args)
{
	while (args_left(args)) {
		if (arg_is(args, "sort"))
			top->sort = parse_choice(args, sort_names, SORTS,
						 "rate, marks, cnps, loss or paused");
		else if (arg_is(args, "by"))
			top->grouping = parse_choice(args, grouping_names,
						     GROUPINGS, "owner or peer");
		else if (arg_is(args, "lines"))
			top->lines = arg_uint(args, 1, 1000000);
		else if (!filter_parse(&top->filter, args, FILTER_QP))
			arg_unknown(args);
	}
}

static void print_frame(struct top *top)
{
	size_t width = terminal_width(), len;
	char *frame, *rest, *line;

	frame = top_frame(top, width > 1000 ? PIPED_WIDTH : width, 0);
	for (rest = frame; (line = strsep(&rest, "\n")) && rest;) {
		line += *line == HEADING;
		for (len = strlen(line); len && line[len - 1] == ' '; len--)
			;
		printf("%.*s\n", (int)len, line);
	}
	free(frame);
}

static int run_top(struct args *args)
{
	struct top top = { .lines = 20 };
	bool screen = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
		      strcmp(getenv("TERM") ?: "dumb", "dumb");

	parse(&top, args);
	options.interval = options.interval ?: 1;
	chart_init();
	input_check(input_open());
	input_span(&top.shot, TOP_KINDS, &top.filter, (struct span){});
	if (screen) {
		top_update(&top);
		input_check(top_screen(&top));
	}
	while (!screen && input_next(&top.shot, TOP_KINDS, &top.filter)) {
		top_update(&top);
		print_frame(&top);
	}
	snapshot_free(&top.shot);
	free(top.ports);
	return 0;
}

COMMAND(top, .object = "top", .run = run_top, .rates = true,
	.summary = "What \"rocetel top\" runs");
