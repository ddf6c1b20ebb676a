/* SPDX-License-Identifier: GPL-2.0 */
/* The error lines of a job's log, or the kernel's. */
#ifndef ROCETEL_LOG_H
#define ROCETEL_LOG_H

#include "analysis/why/why.h"

#define LOG_DIALECTS "NCCL, UCX, Lustre's o2iblnd or nvme-rdma"

typedef void clue_fn(const struct clue *clue, void *data);

/* lines.c: pass on each line as UTF-8, without colours. It dies on an error. */
#define LOG_LINE_MAX 8192
uint64_t log_read(const char *file,
		  void (*fn)(char *line, uint64_t number, void *data),
		  void *data);

/* dialects.c: start from all zeros but for fn and data. */
struct log {
	clue_fn *fn;
	void *data;
	struct clue open[8];	/* errors that a later line may complete */
	size_t next;
};

void log_line(char *line, uint64_t number, void *log);
void log_end(struct log *log);

#endif
