// SPDX-License-Identifier: GPL-2.0
/* rocetel ecmp, and rocetel ecmp merge. */
#include "cmd/command.h"
#include "cmd/ecmp/tool.h"
#include "input/input.h"

#define DEFAULT_SECONDS	2
#define MAX_SECONDS	3600

static int conclude(struct survey *survey)
{
	survey_plan(survey);
	survey_judge(survey);
	if (options.json)
		survey_json(survey);
	else
		survey_print(survey);
	survey_free(survey);
	return 0;
}

static int ecmp(struct args *args)
{
	struct filter filter = { .given = FILTER_BOND };
	struct span span = {
		DEFAULT_SECONDS, 0, { MAX_SECONDS, true, qp_lacks_bytes }
	};
	struct survey survey = {};
	struct snapshot shot = {};
	bool trace = false;

	while (args_left(args)) {
		if (arg_is(args, "for"))
			span.watch = arg_seconds(args, 0.1, MAX_SECONDS);
		else if (arg_is(args, "paths"))
			survey.paths = arg_uint(args, 1, MAX_PATHS);
		else if (arg_is(args, "trace"))
			trace = true;
		else if (!filter_parse(&filter, args, FILTER_QP))
			arg_unknown(args);
	}
	if (trace && options.file)
		die_usage("\"trace\" sends probes, and cannot work on a snapshot: leave out -f");
	input_check(input_open());
	input_span(&shot, BIT(QPS), &filter, span);
	if (shot.unprivileged)
		input_check(-EPERM);
	survey_measure(&survey, &shot);
	snapshot_free(&shot);
	survey_group(&survey);
	if (trace)
		survey_trace(&survey);
	return conclude(&survey);
}

COMMAND(ecmp, .object = "ecmp", .run = ecmp,
	.usage = "[for DURATION] [paths N] [trace]\n" FILTER_QP_USAGE,
	.summary = "Find large flows, and the links on which they collide",
	.help = "  \"paths\" gives the odds on N equal paths.\n"
		"  \"trace\" sends probes to find each flow's path.\n");

static int merge(struct args *args)
{
	struct survey survey = { .merged = true };
	char **files = args->next;
	size_t count = 0;

	while (args_left(args)) {
		if (arg_is(args, "paths"))
			survey.paths = arg_uint(args, 1, MAX_PATHS);
		else
			files[count++] = *args->next++;
	}
	if (!count)
		die_usage("no FILE: name the hosts' reports, or - for stdin");
	for_each(file, files, count)
		documents_read(file, survey_add_report, &survey);
	for_each(bad, survey.findings.all, survey.findings.count) {
		if (!survey.reports && bad_at + 1 == survey.findings.count)
			die("%s", bad->summary);
		warning("%s", bad->summary);
	}
	survey_end_merge(&survey);
	return conclude(&survey);
}

COMMAND(ecmp_merge, .object = "ecmp", .verb = "merge", .run = merge,
	.usage = "[paths N] FILE...",
	.summary = "Join several hosts' ECMP reports into one picture",
	.help = "  A FILE holds the output of \"rocetel -j ecmp trace\" from\n"
		"  one host or many, from ssh, pdsh or srun. - is stdin.\n");
