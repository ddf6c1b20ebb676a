/* SPDX-License-Identifier: GPL-2.0 */
/* What this host calls the things that the module knows by path or number. */
#ifndef ROCETEL_NAMES_H
#define ROCETEL_NAMES_H

#include "model/row.h"

/* Each gives a copy of the row with more keys, or NULL if it has none to add.
 * jobs.c is for any row with a process, and neighbours.c for a port's.
 */
struct row *job_describe(const struct row *row);
struct row *neighbours_describe(const struct row *port);

#endif
