// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <ctype.h>
#include <endian.h>
#include <locale.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#include "lib/text.h"

#define UNICODE_MAX 0x10ffff

/* Names are taken as UTF-8 whatever the user's locale is. Most are ASCII, so
 * the locale is loaded only on need.
 */
static locale_t enter_utf8(void)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return uselocale(utf8);
}

/* The length of the character, or 0 if it is not valid. */
static size_t decode(const char *text, int *width)
{
	mbstate_t state = {};
	locale_t previous;
	wchar_t c = 0;
	size_t len;

	if (!(*text & 0x80)) {
		*width = *text >= ' ' && *text <= '~' ? 1 : -1;
		return 1;
	}
	previous = enter_utf8();
	len = mbrtowc(&c, text, strnlen(text, 4), &state);
	/* Characters of no width include those that reverse a line. */
	*width = wcwidth(c) ?: iswalpha(c) || c < 0x2000 ? 0 : -1;
	uselocale(previous);
	return len <= 4 && c <= UNICODE_MAX ? len : 0;
}

/* A name that already reads as one of our escapes has its backslash escaped.
 * systemd's \x2d and the like are left alone.
 */
static bool mimics_escape(const char *text)
{
	return text[0] == '\\' && text[1] == 'x' && text[2] &&
	       (strchr("89abcdef", text[2]) || !strncmp(text + 2, "5c", 2));
}

static const char *escape(const char *raw, char *buffer, bool printable)
{
	const char *from = raw;
	char *to = buffer;
	size_t len;
	int width;

	while (*from >= ' ' && *from <= '~' && *from != '\\')
		from++;
	if (!*from && from - raw < TEXT_MAX)
		return raw;
	for (from = raw; *from && to < buffer + TEXT_MAX - 8; from += len) {
		len = decode(from, &width);
		if (len && (printable ? width >= 0 : !mimics_escape(from))) {
			to = mempcpy(to, from, len);
		} else {
			to += sprintf(to, "\\x%02x", (unsigned char)*from);
			len = 1;
		}
	}
	strcpy(to, *from ? "..." : "");
	return buffer;
}

const char *text_utf8(const char *raw, char *buffer)
{
	return escape(raw, buffer, false);
}

const char *text_raw(const char *utf8, char *buffer)
{
	unsigned char *to = (unsigned char *)buffer;

	for (; *utf8 && (char *)to < buffer + TEXT_MAX - 1; to++) {
		if (mimics_escape(utf8) && isxdigit((unsigned char)utf8[3])) {
			*to = strtoul((char[]){ utf8[2], utf8[3], 0 }, 0, 16);
			utf8 += 4;
		} else {
			*to = *utf8++;
		}
	}
	*to = '\0';
	return buffer;
}

const char *text_printable(const char *raw, char *buffer)
{
	return escape(raw, buffer, true);
}

const char *text_shell(const char *raw, char *buffer)
{
	const char *from = raw;
	char *to = buffer;

	while (isalnum((unsigned char)*from) || (*from && strchr("_.-", *from)))
		from++;
	if (!*from)
		return raw;
	*to++ = '\'';
	for (; *raw && to < buffer + TEXT_MAX - 8; raw++)
		to = *raw == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, raw, 1);
	strcpy(to, "'");
	return buffer;
}

size_t text_width(const char *text)
{
	size_t total = 0;
	int width;

	for (; *text >= ' ' && *text <= '~'; text++)
		total++;
	while (*text) {
		text += decode(text, &width) ?: 1;
		total += width < 0 ? 1 : width;
	}
	return total;
}

/* The eight digits of a value, each in a byte, and the first in the lowest. All
 * the parts are halved at once, by multiplying with reciprocals.
 */
static inline uint64_t eight_digits(uint32_t value)
{
	uint64_t parts = value / 10000 | (uint64_t)(value % 10000) << 32, high;

	high = parts * 10486 >> 20 & 0x7f0000007f;
	parts = high | (parts - high * 100) << 16;
	high = parts * 103 >> 10 & 0xf000f000f000f;
	return high | (parts - high * 10) << 8;
}

static inline char *put_digits(char *to, uint64_t digits, unsigned int skip)
{
	digits = htole64((digits | 0x3030303030303030) >> 8 * skip);
	memcpy(to, &digits, sizeof(digits));
	return to + sizeof(digits) - skip;
}

char *text_put_large(char *to, uint64_t value)
{
	uint64_t digits;

	if (value >= 100000000)
		return put_digits(text_put_uint(to, value / 100000000),
				  eight_digits(value % 100000000), 0);
	digits = eight_digits(value);
	return put_digits(to, digits, __builtin_ctzll(digits) / 8);
}

char *text_put_address(char *to, const void *bytes, size_t len)
{
	const unsigned char *octet = bytes;

	if (len == sizeof(struct in6_addr)) {
		if (memcmp(bytes, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12))
			return strchr(inet_ntop(AF_INET6, bytes, to,
						INET6_ADDRSTRLEN), '\0');
		octet += 12;
	} else if (len != sizeof(struct in_addr)) {
		return to;
	}
	/* inet_ntop() would call sprintf(). */
	for_each(one, octet, 4) {
		to = text_put_uint(to, one);
		*to++ = '.';
	}
	return to - 1;
}

static const char *with_unit(double value, const char *unit, char *buffer)
{
	sprintf(buffer, "%.*f%s", value < 99.95, value, unit);
	return buffer;
}

const char *text_scaled(double value, char *buffer)
{
	static const char *const units[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t i = 0;

	if (value > 0 && value < 0.05)
		return strcpy(buffer, "<.1");
	if (value < 9999.5) {
		sprintf(buffer, "%.*f", value < 9.95 && value != (int)value,
			value);
		return buffer;
	}
	for (; value >= 999.5 && i < ARRAY_SIZE(units) - 1; i++)
		value /= 1000;
	return with_unit(value, units[i], buffer);
}

const char *text_duration(double seconds, char *buffer)
{
	if (!seconds)
		return strcpy(buffer, "0");
	if (seconds < 0.0009995) {
		sprintf(buffer, "%.0fus", seconds * 1e6);
		return buffer;
	}
	if (seconds < 0.9995)
		return with_unit(seconds * 1e3, "ms", buffer);
	if (seconds < 120)
		return with_unit(seconds, "s", buffer);
	if (seconds < 7200)
		return with_unit(seconds / 60, "m", buffer);
	if (seconds < 172800)
		return with_unit(seconds / 3600, "h", buffer);
	return with_unit(seconds / 86400, "d", buffer);
}

const char *text_time(uint64_t ns, const char *format, char *buffer)
{
	time_t seconds = ns / 1000000000;
	struct tm tm;
	size_t len;

	len = strftime(buffer, TEXT_MAX - 8, format,
		       localtime_r(&seconds, &tm));
	if (len && buffer[len - 1] == '.')
		sprintf(buffer + len, "%03ju", (uintmax_t)ns / 1000000 % 1000);
	return buffer;
}

const char *text_span(uint64_t from, uint64_t until, char *buffer)
{
	char end[TEXT_MAX], length[TEXT_MAX];

	text_time(from, "%F %T", buffer);
	if (until <= from)
		return buffer;
	text_time(until, "%F %T", end);
	sprintf(strchr(buffer, '\0'), " to %.64s (%.64s)",
		strncmp(buffer, end, 11) ? end : end + 11,
		text_duration((until - from) / 1e9, length));
	return buffer;
}
