/* SPDX-License-Identifier: GPL-2.0 */
/* Counter sets and optional counters, over RDMA netlink. Functions return 0 or
 * a negative errno.
 */
#ifndef ROCETEL_NLDEV_H
#define ROCETEL_NLDEV_H

#include "input/nl.h"

#define NEW_SET UINT32_MAX
#define LINK_NAME_MAX 80
#define OPTIONAL_MAX 32

struct link_id {
	uint32_t index, port;
};

struct optionals {
	struct optional {
		char name[64];
		uint32_t index;
		bool enabled;
	} counter[OPTIONAL_MAX];
	size_t count;
};

struct bindings {
	struct binding {
		uint32_t lqpn, set;
	} *qp;			/* in order of lqpn */
	size_t count;
	size_t sets;
};

static inline bool link_same(struct link_id a, struct link_id b)
{
	return a.index == b.index && a.port == b.port;
}

/* Name a port, and leave nl open in a network namespace that has its device.
 * Gives -ENODEV if the device is gone, and -ENXIO if it is either that or in a
 * namespace that this process cannot enter.
 */
int nldev_reach(struct nl *nl, struct link_id link, char name[LINK_NAME_MAX]);
int nldev_binds_automatically(struct nl *nl, struct link_id link,
			      bool *automatic);

int nldev_get_optionals(struct nl *nl, struct link_id link,
			struct optionals *out);
/* Those not marked as enabled are turned off. */
int nldev_set_optionals(struct nl *nl, struct link_id link,
			const struct optionals *optionals);

/* Replaces what is in out, whose array is for free(). */
int nldev_get_bindings(struct nl *nl, struct link_id link,
		       struct bindings *out);
const struct binding *bindings_find(const struct bindings *bindings,
				    uint32_t lqpn);

/* With NEW_SET, binding->set becomes the id of a new set. The core gives
 * -ENOMEM for every failure of the driver to make one.
 */
int nldev_bind(struct nl *nl, struct link_id link, struct binding *binding);
int nldev_unbind(struct nl *nl, struct link_id link, struct binding binding);
/* Have the driver ask the hardware for a QP's state. */
int nldev_query_qp(struct nl *nl, struct link_id link, uint32_t lqpn,
		   bool *running);

#endif
