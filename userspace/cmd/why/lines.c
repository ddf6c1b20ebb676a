// SPDX-License-Identifier: GPL-2.0
/* Split a stream of any size into lines. */
#include "cmd/why/log.h"

#define BLOCK	65536
#define LOG_LINE_MAX 8192
/* An error may straddle two pieces of a longer line, so they overlap. */
#define OVERLAP	1024

/* Every word that matters is ASCII, so UTF-16 reads the same without its NULs.
 * That also holds for the holes that a crash leaves in a file.
 */
static void clean(char *line, size_t len)
{
	char *to = line, *from, *end = line + len;

	if (memchr(line, '\0', len)) {
		for (from = line; from < end; from++) {
			*to = *from;
			to += !!*from;
		}
		end = to;
	}
	*end = '\0';
	to = line + strcspn(line, "\033\xa0");
	for (from = to; *from; from++) {
		if (*from == '\033' && from[1] == '[') {
			from += 2 + strspn(from + 2, "0123456789;?");
			from -= !*from;
		} else if (*from == '\xa0') {
			/* Text from a chat or a ticket has no-break spaces. */
			to -= to > line && to[-1] == '\xc2';
			*to++ = ' ';
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
}

static void refuse_packed(const char *file, const char *start)
{
	static const char *const marks[] = {
		"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ", "BZh9", "PK\3\4",
	};

	for_each(mark, marks, ARRAY_SIZE(marks)) {
		if (!strncmp(start, mark, strlen(mark)))
			die("%.200s is compressed: unpack it, as with \"zcat FILE | rocetel why\"",
			    file);
	}
}

void log_read(struct log *log, const char *file)
{
	FILE *stream = strcmp(file, "-") ? fopen(file, "r") : stdin;
	static char block[BLOCK + 1], line[LOG_LINE_MAX + 1];
	size_t len, at = 0, used = 0;
	char *end;

	while (stream) {
		if (used - at < LOG_LINE_MAX && !feof(stream)) {
			memmove(block, block + at, used -= at);
			used += fread(block + used, 1, BLOCK - used, stream);
			if (!at)
				refuse_packed(file, block);
			at = 0;
		}
		if (at == used || ferror(stream))
			break;
		len = used - at < LOG_LINE_MAX ? used - at : LOG_LINE_MAX;
		end = memchr(block + at, '\n', len);
		if (!end && len == LOG_LINE_MAX)
			end = memrchr(block + at, '\r', len);
		len = end ? (size_t)(end - block) - at : len;
		clean(memcpy(line, block + at, len), len);
		/* A progress bar ends its lines with a carriage return. */
		for (char *part, *rest = line; (part = strsep(&rest, "\r"));)
			log_line(log, part);
		at += end ? len + 1 : len - (len == LOG_LINE_MAX) * OVERLAP;
		log->lines += end ? *end == '\n' : at == used;
	}
	if (!stream || ferror(stream))
		die("cannot read %.200s: %s", file, strerror(errno));
	if (stream != stdin)
		fclose(stream);
	log_end(log);
}
