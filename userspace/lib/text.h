/* SPDX-License-Identifier: GPL-2.0 */
/* Names and numbers as text. Results may or may not be in buffer. */
#ifndef ROCETEL_TEXT_H
#define ROCETEL_TEXT_H

#include "lib/util.h"

/* Every buffer here has this size. Longer text is cut, and ends in "...". */
#define TEXT_MAX 4096

/* Valid UTF-8, with \xNN for other bytes. Distinct names stay distinct. */
const char *text_utf8(const char *raw, char *buffer);
/* The reverse. */
const char *text_raw(const char *utf8, char *buffer);
/* Safe for a terminal: \xNN also stands for what is not printable. */
const char *text_printable(const char *raw, char *buffer);
/* One word for a shell, quoted if need be. */
const char *text_shell(const char *raw, char *buffer);
/* The columns that printable text takes. */
size_t text_width(const char *text);

/* These write no NUL, and return the end. They need room for 8 more bytes. */
char *text_put_address(char *to, const void *bytes, size_t len);
char *text_put_large(char *to, uint64_t nonzero);

static inline char *text_put_uint(char *to, uint64_t value)
{
	if (value >= 10)
		return text_put_large(to, value);
	*to = '0' + value;
	return to + 1;
}

/* This is value / 10^decimals. */
static inline char *text_put_fixed(char *to, uint64_t value,
				   unsigned int decimals)
{
	uint64_t unit = 1;
	char *point;

	if (!decimals)
		return text_put_uint(to, value);
	while (decimals--)
		unit *= 10;
	point = text_put_uint(to, value / unit);
	to = text_put_large(point, unit + value % unit);
	*point = '.';
	return to;
}

/* At most five characters for a count or a rate: 9999, 12.3k, 456M. */
const char *text_scaled(double value, char *buffer);
/* 850us, 3.3ms, 12.0s, 5.2m, 1.5h, 3.0d. */
const char *text_duration(double seconds, char *buffer);
/* Local time by strftime()'s format. A final "." brings milliseconds. */
const char *text_time(uint64_t ns, const char *format, char *buffer);
/* "2026-03-01 14:03:07 to 14:05:10 (2.0m)", or with no end only the start. */
const char *text_span(uint64_t from, uint64_t until, char *buffer);

#endif
