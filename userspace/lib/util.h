/* SPDX-License-Identifier: GPL-2.0 */
/* What every file needs: the C library, failures, memory, loops and time. */
#ifndef ROCETEL_UTIL_H
#define ROCETEL_UTIL_H

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/loops.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define BIT(n) (1ULL << (n))
#define __aligned(n) __attribute__((aligned(n)))
#define __printf(a, b) __attribute__((format(printf, a, b)))

/* Exit statuses. A command with another convention changes them first. */
extern int usage_status;
extern int failure_status;
/* Is told the cause before the program dies. */
extern void (*on_fatal)(const char *cause);

/* Each prints one line, which should give the cause and then the cure. */
int complain(int status, const char *format, ...) __printf(2, 3);
#define die_usage(...)	exit(complain(usage_status, __VA_ARGS__))
#define die(...)	exit(complain(failure_status, __VA_ARGS__))
#define warning(...)	complain(0, __VA_ARGS__)

/* Pass an allocation through, or die if it failed. */
void *must(void *allocated);
/* Make room for one more element in an array that holds count. */
void *grow(void *array, size_t count, size_t size);
void *zeroed(size_t count, size_t size);
void *duplicate(const void *object, size_t size);
/* The key's equal in a tree of tsearch(), which may be a new copy of it. */
void *intern(void **tree, const void *key, size_t size, comparison_fn_t order);
/* Append to a string that is NULL or from malloc(). */
void append(char **text, const char *format, ...) __printf(2, 3);

static inline int descending(double a, double b)
{
	return (a < b) - (a > b);
}

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Nanoseconds since the epoch. */
uint64_t wall_time(void);
double monotonic_seconds(void);
/* Returns false if a signal handler cut the sleep short. */
bool sleep_until(double monotonic);

#endif
