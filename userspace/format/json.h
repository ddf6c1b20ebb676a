/* SPDX-License-Identifier: GPL-2.0 */
/* Streaming JSON on standard output. A key is NULL outside an object. */
#ifndef ROCETEL_JSON_H
#define ROCETEL_JSON_H

#include "model/row.h"

/* Closing the outermost value ends the line and flushes it. */
void json_open_object(const char *key);
void json_close_object(void);
void json_open_array(const char *key);
void json_close_array(void);

void json_uint(const char *key, uint64_t value);
/* Not a number and infinity become null. */
void json_double(const char *key, double value);
void json_bool(const char *key, bool value);
/* The text may be any bytes; NULL gives null. */
void json_string(const char *key, const char *text);
/* Nanoseconds since the epoch, as seconds with a fraction. */
void json_time(const char *key, uint64_t ns);

/* Into an open object: one attribute if the row has it, or all of them. */
void json_field(const struct row *row, unsigned int id);
void json_fields(const struct row *row);
/* A row as an object; this is a row_fn. */
int json_row(const struct row *row, void *unused);
void json_rows(const char *key, const struct rows *rows);
/* object.c: one attribute, or for 0 all, as text that lasts until next time. */
const char *object_text(const struct row *row, unsigned int id, size_t *len);

/* Replace the unfinished value with {"error": message}, if none of it has
 * been written yet.
 */
void json_error(const char *message);

#endif
