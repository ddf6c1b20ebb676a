/* SPDX-License-Identifier: GPL-2.0 */
/* Ports that should be set up alike, and the commands that make them so. */
#ifndef ROCETEL_LIKE_H
#define ROCETEL_LIKE_H

#include "analysis/doctor/ports.h"
#include "analysis/finding.h"

/* Those that are compared. The list ends with a key of 0. */
extern const struct setting {
	unsigned int key;
	const char *name;
} settings[];

bool is_comparable(const struct port *port);
bool knows_setting(const struct row *port, unsigned int key);
/* Word a finding whose port differs from the usual one, and give the cure. */
void describe_difference(struct finding *finding, const struct setting *setting,
			 const struct row *usual, const char *where,
			 size_t votes, size_t voters);

struct usual {
	const struct port *port;	/* or NULL if the port is as usual */
	size_t votes, voters;
};

/* One of the port's like that has their commonest value of a key. */
struct usual usual_port(const struct port *ports, const struct port *port,
			unsigned int key);

/* The priority of each DSCP, or NULL. */
const uint8_t *dscp_table(const struct row *port);

/* Each adds commands for a netdev, whose name is quoted, to the advice. */
void advise_pfc_mask(struct finding *finding, const char *dev,
		     unsigned int mask);
void advise_dscp_table(struct finding *finding, const char *dev,
		       const uint8_t *prios);

#endif
