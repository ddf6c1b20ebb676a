/* SPDX-License-Identifier: GPL-2.0 */
/* The rocetel family. Functions return 0 or a negative errno. */
#ifndef ROCETEL_CLIENT_H
#define ROCETEL_CLIENT_H

#include "input/nl.h"
#include "model/filter.h"

/* This dies if the user has asked for a file to be read instead. */
int client_open(void);
void client_close(void);

/* Stream the rows of a ROCETEL_CMD_*_GET to fn. The filter may be NULL. */
int client_dump(int cmd, const struct filter *filter, row_fn *fn, void *data);
/* A number from the module's own row, or from a nest in it; 0 if unknown. */
uint64_t client_status(unsigned int nest, unsigned int id);
/* Any other request: begin it, add attributes with libmnl, and send it. */
struct nlmsghdr *client_request(int cmd, const struct filter *filter);
int client_send(row_fn *fn, void *data);

/* Events need a socket of their own. Receiving behaves as nl_receive(). */
int client_join(struct nl *events, bool admin);
int client_receive(struct nl *events, row_fn *fn, void *data);

/* One line with the cause and the cure. */
const char *client_explain(int err);

#endif
