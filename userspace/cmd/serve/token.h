/* SPDX-License-Identifier: GPL-2.0 */
/* The secret that a request must bear to be told of QPs and owners. */
#ifndef ROCETEL_TOKEN_H
#define ROCETEL_TOKEN_H

#include <stdbool.h>

/* Take the file's first line, or die. */
void token_load(const char *path);
/* Whether an Authorization header, which may be NULL, bears the token. */
bool token_is_in(const char *header);

#endif
