// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>

#include "lib/args.h"

#define LONGEST_KEYWORD 32

struct options options;

static int fold(char c)
{
	return c == '-' ? '_' : tolower((unsigned char)c);
}

bool same_word(const char *a, const char *b)
{
	while (*a && fold(*a) == fold(*b))
		a++, b++;
	return !*a && !*b;
}

/* The letters to add, drop, change or swap. It stops counting past most. */
static size_t edits(const char *a, const char *b, size_t most)
{
	size_t best;

	while (*a && fold(*a) == fold(*b))
		a++, b++;
	if (!*a || !*b || !most)
		return strnlen(a, LONGEST_KEYWORD) + strlen(b);
	best = fmin(edits(a + 1, b, most - 1), edits(a, b + 1, most - 1));
	best = fmin(best, edits(a + 1, b + 1, most - 1));
	if (fold(*a) == fold(b[1]) && fold(a[1]) == fold(*b))
		best = fmin(best, edits(a + 2, b + 2, most - 1));
	return 1 + best;
}

bool arg_is(struct args *args, const char *keyword)
{
	size_t most = strlen(keyword) > 4 ? 2 : 1, distance;

	if (!args_left(args))
		return false;
	distance = edits(*args->next, keyword, most);
	if (!distance) {
		args->keyword = keyword;
		args->near = NULL;
		args->next++;
	} else if (distance <= most &&
		   (!args->near || distance < args->distance)) {
		args->near = keyword;
		args->distance = distance;
	}
	return !distance;
}

const char *arg_text(struct args *args)
{
	if (!args_left(args) || !**args->next)
		die_usage("\"%s\" needs a value: see \"%s help\"",
			  args->keyword, args->command);
	args->near = NULL;
	return *args->next++;
}

bool parse_uint(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

uint64_t arg_uint(struct args *args, uint64_t min, uint64_t max)
{
	const char *text = arg_text(args);
	uint64_t value;

	if (!parse_uint(text, &value) || value < min || value > max)
		die_usage("bad %s \"%.64s\": give a number from %ju to %ju, in decimal or as 0x...",
			  args->keyword, text, (uintmax_t)min, (uintmax_t)max);
	return value;
}

double arg_seconds(struct args *args, double min, double max)
{
	const char *text = arg_text(args);
	double value;
	char *unit;

	value = strtod(text, &unit);
	if (!strcasecmp(unit, "ms"))
		value /= 1000;
	else if (!strcasecmp(unit, "m"))
		value *= 60;
	else if (!strcasecmp(unit, "h"))
		value *= 3600;
	else if (*unit && strcasecmp(unit, "s"))
		unit = NULL;
	if (!unit || unit == text || !(value >= min && value <= max))
		die_usage("bad %s \"%.64s\": give seconds from %g to %g, or a time in ms, s, m or h",
			  args->keyword, text, min, max);
	return value;
}

void arg_refuse(const struct args *args, const char *what, const char *cure)
{
	char near[LONGEST_KEYWORD + 1] = "";
	size_t i;

	if (!args->near)
		die_usage("%s \"%.64s\": %s", what, *args->next, cure);
	for (i = 0; args->near[i] && i < LONGEST_KEYWORD; i++)
		near[i] = tolower(args->near[i]);
	die_usage("%s \"%.64s\": did you mean \"%s\"? If not, %s", what,
		  *args->next, near, cure);
}

void arg_unknown(const struct args *args)
{
	char cure[64];

	snprintf(cure, sizeof(cure), "see \"%s help\"", args->command);
	arg_refuse(args, "unknown argument", cure);
}

void args_end(const struct args *args)
{
	if (args_left(args))
		arg_unknown(args);
}
