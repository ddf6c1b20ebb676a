/* SPDX-License-Identifier: GPL-2.0 */
/* The error lines of a job's log, or the kernel's. */
#ifndef ROCETEL_LOG_H
#define ROCETEL_LOG_H

#include "analysis/why/why.h"

#define LOG_DIALECTS "NCCL, UCX, Lustre's o2iblnd or nvme-rdma"

/* Start from all zeros but for fn and data. */
struct log {
	void (*fn)(const struct clue *clue, void *data);
	void *data;
	uint64_t lines;		/* that have been read whole */
	struct clue open[8];	/* errors that a later line may complete */
	size_t next;
};

/* lines.c: pass each error of a file to the log's fn. It dies on a failure. */
void log_read(struct log *log, const char *file);

/* dialects.c: a line is UTF-8, without colours. */
void log_line(struct log *log, const char *line);
void log_end(struct log *log);

#endif
