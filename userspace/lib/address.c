// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "lib/address.h"
#include "lib/text.h"

bool address_parse(const char *text, struct in6_addr *address)
{
	char bare[INET6_ADDRSTRLEN];
	size_t len;

	/* Brackets and a zone, as in [fe80::1%eth0], add nothing here. */
	text += *text == '[';
	len = strcspn(text, "]%");
	if (len >= sizeof(bare) || (text[len] == ']' && text[len + 1]))
		return false;
	*(char *)mempcpy(bare, text, len) = '\0';
	*address = mapped_address("", 0);
	return inet_pton(AF_INET, bare, &address->s6_addr32[3]) == 1 ||
	       inet_pton(AF_INET6, bare, address) == 1;
}

const char *address_text(const struct in6_addr *address, char *buffer)
{
	if (IN6_IS_ADDR_UNSPECIFIED(address))
		return NULL;
	*text_put_address(buffer, address, sizeof(*address)) = '\0';
	return buffer;
}

struct in6_addr mapped_address(const void *bytes, size_t len)
{
	struct in6_addr address = { .s6_addr16[5] = 0xffff };

	if (len <= sizeof(address))
		memcpy(address.s6_addr + sizeof(address) - len, bytes, len);
	return address;
}

union endpoint endpoint(const struct in6_addr *address, uint16_t port,
			uint32_t flow_label)
{
	union endpoint end = {};

	if (IN6_IS_ADDR_V4MAPPED(address)) {
		end.v4.sin_family = AF_INET;
		end.v4.sin_port = htons(port);
		end.v4.sin_addr.s_addr = address->s6_addr32[3];
	} else {
		end.v6.sin6_family = AF_INET6;
		end.v6.sin6_port = htons(port);
		end.v6.sin6_flowinfo = htonl(flow_label);
		end.v6.sin6_addr = *address;
	}
	return end;
}
