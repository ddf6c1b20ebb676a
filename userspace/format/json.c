// SPDX-License-Identifier: GPL-2.0
#include <yajl/yajl_gen.h>
#include <yajl/yajl_tree.h>

#include "format/json.h"
#include "lib/args.h"
#include "lib/text.h"

#define FLUSH_SIZE 65536

static yajl_gen generator;
static unsigned int depth;
static bool half_written;

static void write_out(size_t threshold)
{
	const unsigned char *text;
	size_t len;

	yajl_gen_get_buf(generator, &text, &len);
	if (len < threshold)
		return;
	fwrite(text, 1, len, stdout);
	yajl_gen_clear(generator);
	half_written = depth;
}

static void put_string(const char *text, size_t len)
{
	yajl_gen_string(generator, (const unsigned char *)text, len);
}

static void put_key(const char *key)
{
	if (!generator) {
		generator = must(yajl_gen_alloc(NULL));
		yajl_gen_config(generator, yajl_gen_beautify, options.pretty);
	}
	if (key)
		put_string(key, strlen(key));
}

static void closed(void)
{
	if (--depth) {
		write_out(FLUSH_SIZE);
		return;
	}
	yajl_gen_reset(generator, options.pretty ? NULL : "\n");
	write_out(0);
	fflush(stdout);
}

void json_open_object(const char *key)
{
	put_key(key);
	yajl_gen_map_open(generator);
	depth++;
}

void json_close_object(void)
{
	yajl_gen_map_close(generator);
	closed();
}

void json_open_array(const char *key)
{
	put_key(key);
	yajl_gen_array_open(generator);
	depth++;
}

void json_close_array(void)
{
	yajl_gen_array_close(generator);
	closed();
}

/* yajl's own integers are signed, and go through sprintf(). */
static void put_fixed(const char *key, uint64_t value, unsigned int decimals)
{
	char digits[32];

	put_key(key);
	yajl_gen_number(generator, digits,
			text_put_fixed(digits, value, decimals) - digits);
}

void json_uint(const char *key, uint64_t value)
{
	put_fixed(key, value, 0);
}

void json_time(const char *key, uint64_t ns)
{
	put_fixed(key, ns / 1000, 6);
}

void json_double(const char *key, double value)
{
	char digits[32];

	put_key(key);
	if (isfinite(value))
		yajl_gen_number(generator, digits,
				sprintf(digits, "%.12g", value));
	else
		yajl_gen_null(generator);
}

void json_bool(const char *key, bool value)
{
	put_key(key);
	yajl_gen_bool(generator, value);
}

void json_string(const char *key, const char *text)
{
	char buffer[TEXT_MAX];

	put_key(key);
	if (!text) {
		yajl_gen_null(generator);
		return;
	}
	text = text_utf8(text, buffer);
	put_string(text, strlen(text));
}

static void replay(const char *key, yajl_val value);

static void replay_members(yajl_val object)
{
	for_each(value, object->u.object.values, object->u.object.len)
		replay(object->u.object.keys[value_at], value);
}

static void replay(const char *key, yajl_val value)
{
	put_key(key);
	if (YAJL_IS_OBJECT(value)) {
		yajl_gen_map_open(generator);
		replay_members(value);
		yajl_gen_map_close(generator);
	} else if (YAJL_IS_ARRAY(value)) {
		yajl_gen_array_open(generator);
		for_each(one, value->u.array.values, value->u.array.len)
			replay(NULL, one);
		yajl_gen_array_close(generator);
	} else if (YAJL_IS_NUMBER(value)) {
		yajl_gen_number(generator, value->u.number.r,
				strlen(value->u.number.r));
	} else if (YAJL_IS_STRING(value)) {
		put_string(value->u.string, strlen(value->u.string));
	} else if (YAJL_IS_NULL(value)) {
		yajl_gen_null(generator);
	} else {
		yajl_gen_bool(generator, YAJL_IS_TRUE(value));
	}
}

/* To be indented or added to, an object must pass through the generator. */
void json_field(const struct row *row, unsigned int id)
{
	size_t len;
	yajl_val object = yajl_tree_parse(object_text(row, id, &len), NULL, 0);

	replay_members(must(object));
	yajl_tree_free(object);
}

void json_fields(const struct row *row)
{
	json_field(row, 0);
}

void json_rows(const char *key, const struct rows *rows)
{
	json_open_array(key);
	for_each_row(row, rows)
		json_row(row, NULL);
	json_close_array();
}

int json_row(const struct row *row, void *unused)
{
	const char *object;
	size_t len;

	if (options.pretty || !depth) {
		json_open_object(NULL);
		json_fields(row);
		json_close_object();
		return 0;
	}
	/* This call copies its text as it is. */
	object = object_text(row, 0, &len);
	yajl_gen_number(generator, object, len);
	write_out(FLUSH_SIZE);
	return 0;
}

void json_error(const char *message)
{
	if (half_written)
		return;
	if (generator) {
		yajl_gen_reset(generator, NULL);
		yajl_gen_clear(generator);
	}
	depth = 0;
	/* Should this run out of memory, it must not be tried again. */
	half_written = true;
	json_open_object(NULL);
	json_string("error", message);
	json_close_object();
}
