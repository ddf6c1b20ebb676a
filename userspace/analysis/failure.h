/* SPDX-License-Identifier: GPL-2.0 */
/* Why a QP failed or could not connect, by what its port went through. */
#ifndef ROCETEL_FAILURE_H
#define ROCETEL_FAILURE_H

#include "analysis/finding.h"
#include "model/past.h"

/* "QP 419 of train/412 to 10.0.0.2", or for a row that names none, "A QP". */
void say_qp(char **text, const struct row *qp);
/* Tell the story of the minute before the finding's time on the row's port.
 * Returns the fault in it that would stop a QP, or NULL.
 */
const struct cause *tell_story(struct finding *finding,
			       const struct snapshot *shot,
			       const struct row *row);
/* Whether the network can be behind a failure of this kind. */
bool may_be_the_network(uint64_t failure);
/* Add the cause to the summary, and give its cure. */
void blame(struct finding *finding, const struct cause *cause);

#endif
