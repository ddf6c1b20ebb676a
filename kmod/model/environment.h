/* SPDX-License-Identifier: GPL-2.0 */
/* The few numbers that a launcher leaves in a process's environment. */
#ifndef ROCETEL_ENVIRONMENT_H
#define ROCETEL_ENVIRONMENT_H

#include <linux/mm_types.h>

/* Each is -1 if it was not there. */
struct rocetel_environment {
	s64 job;
	s64 step;
	s64 rank;
};

bool rocetel_environment_read(struct rocetel_environment *env,
			      struct mm_struct *mm);

#endif
