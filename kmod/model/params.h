/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROCETEL_PARAMS_H
#define ROCETEL_PARAMS_H

#include <linux/compiler.h>
#include <linux/rocetel.h>
#include <linux/time64.h>

#define ROCETEL_EXCLUDE_LEN	1024

enum { ROCETEL_QUERY_NEVER, ROCETEL_QUERY_IF_SAFE, ROCETEL_QUERY_IF_MILD };

struct rocetel_param {
	unsigned int value;
	unsigned int min;
	unsigned int max;
};

extern struct rocetel_param rocetel_params[ROCETEL_A_PARAMS_MAX + 1];

#define rocetel_param(name) \
	READ_ONCE(rocetel_params[ROCETEL_A_PARAMS_##name].value)
#define rocetel_param_ns(name) ((u64)rocetel_param(name) * NSEC_PER_MSEC)

bool rocetel_excluded(const char *name);
void rocetel_exclude_list(char list[ROCETEL_EXCLUDE_LEN]);

#endif
