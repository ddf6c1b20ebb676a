/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of ecmp that send probes, read files and print. */
#ifndef ROCETEL_TOOL_H
#define ROCETEL_TOOL_H

#include "analysis/ecmp/ecmp.h"
#include "input/document.h"

/* probe.c: TTL-limited UDP probes. */
struct probe_header {
	struct in6_addr src, dst;
	uint32_t flow_label;
	uint32_t dqpn;
	uint16_t sport;		/* 0 for any */
	uint8_t dscp;
	bool roce;		/* otherwise an ordinary traceroute probe */
};

struct probe {
	struct probe_header header;
	int fd;
};

enum probe_answer {
	PROBE_SILENCE,
	PROBE_EXPIRED,
	PROBE_ARRIVED,
	PROBE_REFUSED,
	PROBE_UNSENT,
};

/* The caller closes the descriptor. */
bool probe_open(struct probe *probe, const struct probe_header *header);
enum probe_answer probe_send(struct probe *probe, int ttl,
			     struct in6_addr *from);

void survey_trace(struct survey *survey);
/* Add one host's report. A bad one adds a finding, and nothing else. */
void survey_add_report(struct document *doc, void *survey);
void survey_end_merge(struct survey *survey);
void survey_print(const struct survey *survey);
void survey_finding_keys(const struct finding *finding);
void survey_json(const struct survey *survey);

#endif
