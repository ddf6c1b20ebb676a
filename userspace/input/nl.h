/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink transport for any bus. Functions return 0 or a negative errno. */
#ifndef ROCETEL_NL_H
#define ROCETEL_NL_H

#include <libmnl/libmnl.h>

#include "lib/util.h"

struct nl {
	struct mnl_socket *socket;
	unsigned int seq;
	double received;	/* monotonic time of the last datagram */
	char message[256];	/* the kernel's reason for the last refusal */
	char request[4096] __aligned(NLMSG_ALIGNTO);
};

/* Returns 0 to go on. Anything else skips the remaining replies and is handed
 * to the caller. It must not make a request on the same socket.
 */
typedef int nl_fn(const struct nlmsghdr *reply, void *data);

int nl_open(struct nl *nl, int bus);
void nl_close(struct nl *nl);

/* Begin a request, to which mnl_attr_put() may add. */
struct nlmsghdr *nl_request(struct nl *nl, uint16_t type, bool dump);
/* Send it, and pass each reply to fn, which may be NULL. A dump that the
 * kernel marks as inconsistent runs to its end and gives -EINTR.
 */
int nl_talk(struct nl *nl, nl_fn *fn, void *data);

int nl_join(struct nl *nl, unsigned int group);
/* Wait for one datagram of notifications. -ENOBUFS means that some were lost,
 * and -EINTR that a signal came.
 */
int nl_receive(struct nl *nl, nl_fn *fn, void *data);

/* The kernel's reason for err, or else the C library's. */
const char *nl_strerror(const struct nl *nl, int err);

#endif
