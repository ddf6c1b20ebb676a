/* SPDX-License-Identifier: GPL-2.0 */
/* Credits a port's RDMA increments to the priority that carried its RoCE. */
#ifndef ROCETEL_DERIVED_H
#define ROCETEL_DERIVED_H

#include "sources/stats.h"

void rocetel_attribute(struct rocetel_port *port,
		       const struct rocetel_counters *delta, u64 span_ns,
		       const struct rocetel_counters *of_sets,
		       unsigned long claims);
void rocetel_attribute_traffic(struct rocetel_port *nic,
			       const struct rocetel_totals *totals,
			       u16 skipped);

#endif
