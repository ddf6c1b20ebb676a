// SPDX-License-Identifier: GPL-2.0
#include "cmd/serve/token.h"
#include "lib/util.h"

#define MAX_TOKEN	1024
#define BLANKS		" \t\r\n"
#define BOM		"\xef\xbb\xbf"

static char token[MAX_TOKEN];
static size_t token_len;

/* Step over leading blanks, and give the length without trailing ones. */
static size_t trim(const char **text)
{
	size_t len;

	*text += strspn(*text, BLANKS);
	len = strlen(*text);
	while (len && strchr(BLANKS, (*text)[len - 1]))
		len--;
	return len;
}

void token_load(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[2 * MAX_TOKEN] = "";
	const char *text = line;

	if (!file || (!fgets(line, sizeof(line), file) && ferror(file)))
		die("cannot read the token in \"%.512s\": %s: see rocetel-serve(8)",
		    path, strerror(errno));
	fclose(file);
	text += strncmp(line, BOM, strlen(BOM)) ? 0 : strlen(BOM);
	token_len = trim(&text);
	for (size_t i = 0; i < token_len; i++) {
		if (text[i] < ' ' || text[i] > '~')
			token_len = 0;
	}
	if (!token_len || token_len > MAX_TOKEN)
		die("the first line of \"%.512s\" is no token: put 1 to %d ASCII characters there",
		    path, MAX_TOKEN);
	memcpy(token, text, token_len);
}

/* The time that it takes says nothing of how much was right. */
bool token_is_in(const char *header)
{
	unsigned char wrong = 0;
	size_t len;

	if (!token_len || !header || strncasecmp(header, "Bearer ", 7))
		return false;
	header += 7;
	len = trim(&header);
	for (size_t i = 0; i < len; i++)
		wrong |= header[i] ^ token[i % token_len];
	return !wrong && len == token_len;
}
