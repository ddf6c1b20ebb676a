/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a row as text. Results may or may not be in buffer. */
#ifndef ROCETEL_LABEL_H
#define ROCETEL_LABEL_H

#include "lib/text.h"
#include "model/row.h"

/* A field with its name's raw bytes, or NULL for a nest. */
const char *attr_text(const struct field *field, const struct nlattr *attr,
		      char *buffer);
/* Any plain attribute, safe for a terminal, or NULL if it is absent. */
const char *row_text(const struct row *row, unsigned int id, char *buffer);
/* "eth2", or "net1@4026532281" in another namespace. */
const char *row_port_text(const struct row *row, char *buffer);
/* "ib_write_bw/412", or "[nvme_rdma]" for a kernel consumer, or NULL. */
const char *row_owner_text(const struct row *row, char *buffer);
/* What follows that, as in " job 42 rank 3". It may be empty. */
const char *row_job_text(const struct row *row, char *buffer);
/* An attribute as a table shows it, such as "400G" or "up", or NULL. */
const char *row_label(const struct row *row, unsigned int id, char *buffer);

#endif
