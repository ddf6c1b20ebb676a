/* SPDX-License-Identifier: GPL-2.0 */
/* Options and command words. Bad values are fatal. */
#ifndef ROCETEL_ARGS_H
#define ROCETEL_ARGS_H

#include "lib/util.h"

struct options {
	bool json;
	bool pretty;
	bool details;
	const char *file;	/* a snapshot to read instead of the module */
	const char *host;	/* whose snapshot, in a file that has several */
	double interval;	/* 0 unless rates are wanted */
	uint64_t count;		/* of intervals; 0 is without end */
};

extern struct options options;

struct args {
	char **next;		/* ends with NULL */
	const char *keyword;	/* the last one matched, for messages */
	const char *command;
	const char *near;	/* the keyword most like the next word */
	size_t distance;
};

static inline bool args_left(const struct args *args)
{
	return *args->next;
}

/* Equal but for letter case, and - for _. */
bool same_word(const char *a, const char *b);

/* Consume the next word if it is this keyword. */
bool arg_is(struct args *args, const char *keyword);

/* Consume the value of the keyword that was just matched. */
const char *arg_text(struct args *args);
/* Decimal, or hexadecimal after 0x. */
uint64_t arg_uint(struct args *args, uint64_t min, uint64_t max);
/* A decimal number of seconds, or one that ends in ms, s, m or h. */
double arg_seconds(struct args *args, double min, double max);

/* Refuse the next word, and suggest a keyword that was tried on it. */
_Noreturn void arg_refuse(const struct args *args, const char *what,
			  const char *cure);
_Noreturn void arg_unknown(const struct args *args);
/* Refuse any word that is left. */
void args_end(const struct args *args);

bool parse_uint(const char *text, uint64_t *value);

#endif
