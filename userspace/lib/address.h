/* SPDX-License-Identifier: GPL-2.0 */
/* IP addresses. One of IPv4 is held as IPv4-mapped. */
#ifndef ROCETEL_ADDRESS_H
#define ROCETEL_ADDRESS_H

#include <netinet/in.h>

#include "lib/util.h"

union endpoint {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

bool address_parse(const char *text, struct in6_addr *address);
/* NULL for the unspecified address. */
const char *address_text(const struct in6_addr *address, char *buffer);
/* From the 4 or 16 bytes that netlink has. */
struct in6_addr mapped_address(const void *bytes, size_t len);
union endpoint endpoint(const struct in6_addr *address, uint16_t port,
			uint32_t flow_label);

#endif
