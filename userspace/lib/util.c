// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <time.h>

#include "lib/text.h"

int usage_status = 1;
int failure_status = 2;
void (*on_fatal)(const char *cause);

int complain(int status, const char *format, ...)
{
	char line[1024], safe[TEXT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (status && on_fatal)
		on_fatal(line);
	fflush(stdout);
	fprintf(stderr, "rocetel: %s\n", text_printable(line, safe));
	return status;
}

void *must(void *allocated)
{
	if (!allocated)
		die("out of memory: narrow the request with a filter");
	return allocated;
}

void *grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so need not be stored. */
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, size));
}

void *zeroed(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size));
}

void *duplicate(const void *object, size_t size)
{
	return memcpy(must(malloc(size)), object, size);
}

void *intern(void **tree, const void *key, size_t size, comparison_fn_t order)
{
	void **slot = must(tsearch(key, tree, order));

	if (*slot == key)
		*slot = duplicate(key, size);
	return *slot;
}

void append(char **text, const char *format, ...)
{
	size_t len = *text ? strlen(*text) : 0;
	va_list args;
	char *more;

	va_start(args, format);
	more = must(vasprintf(&more, format, args) < 0 ? NULL : more);
	va_end(args);
	*text = must(realloc(*text, len + strlen(more) + 1));
	strcpy(*text + len, more);
	free(more);
}

uint64_t wall_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

double monotonic_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

bool sleep_until(double monotonic)
{
	struct timespec end = { .tv_sec = monotonic };

	end.tv_nsec = (monotonic - end.tv_sec) * 1e9;
	return !clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}
