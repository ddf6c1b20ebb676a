// SPDX-License-Identifier: GPL-2.0
/* Read back what "rocetel snapshot" and "rocetel -j history" wrote. */
#include "input/document.h"
#include "lib/text.h"

#define MAX_PORTS	4096

static const unsigned int required[KINDS][5] = {
	[PORTS] = { A(PORT_ID), A(NETDEV) },
	[PRIORITIES] = { A(PORT_ID), A(NETDEV), A(PRIO) },
	[SAMPLES] = { A(PORT_ID), A(NETDEV), A(TIME), A(SPAN_US) },
	[QPS] = { A(ID) },
	[CLOSED_QPS] = { A(ID) },
	[EVENTS] = { A(TIME) },
};

struct list {
	struct snapshot *shot;
	enum kind kind;
};

struct choice {
	struct snapshot *shot, samples;
	const char *host;
	char other[sizeof(((struct snapshot *)0)->host)];
	char problem[sizeof(((struct document *)0)->problem)];
	size_t found, problems;
};

static void add_row(struct document *doc, yajl_val object, void *data)
{
	yajl_val before = get_member(object, "before");
	const struct list *list = data;
	struct row *row = get_row(doc, object, required[list->kind]);

	if (before)
		row->before = get_row(doc, before, NULL);
	rows_push(&list->shot->rows[list->kind], row);
}

void snapshot_decode(struct snapshot *shot, struct document *doc)
{
	struct list list = { .shot = shot };
	yajl_val status, root = doc->root;
	char buffer[TEXT_MAX];
	uint64_t number;

	if (!get_uint(doc, root, "format", UINT32_MAX, &number) || !number)
		document_fail(doc,
			      "it has no \"format\", so is not the output of \"rocetel snapshot\"");
	if (number > SNAPSHOT_FORMAT)
		document_fail(doc,
			      "it has format %ju, and this rocetel reads up to %d: use a newer one",
			      (uintmax_t)number, SNAPSHOT_FORMAT);
	snprintf(shot->host, sizeof(shot->host), "%.255s",
		 text_raw(get_text(doc, root, "host") ?: "", buffer));
	shot->time = get_time(doc, root, "time");
	shot->since = get_time(doc, root, "since");
	if (!shot->time || shot->since > shot->time)
		document_want(doc, "time", "given, and not before \"since\"");
	get_uint(doc, root, "netns", UINT32_MAX, &number);
	shot->netns = number;
	shot->recorded = YAJL_IS_TRUE(get_member(root, "recorded"));
	shot->unprivileged = YAJL_IS_FALSE(get_member(root, "privileged"));

	for (list.kind = 0; list.kind < KINDS; list.kind++) {
		status = get_member(root, kinds[list.kind].key);
		if (list.kind == STATUS && status)
			add_row(doc, status, &list);
		else if (!get_objects(doc, root, kinds[list.kind].key, add_row,
				      &list) && list.kind != EVENTS &&
			 !(kinds[list.kind].private && shot->unprivileged))
			document_want(doc, kinds[list.kind].key, "given");
	}
	if (shot->rows[PORTS].count > MAX_PORTS)
		document_fail(doc, "it has over %d ports", MAX_PORTS);
	else
		snapshot_link(shot);
}

static void offer(struct choice *choice, struct snapshot *shot)
{
	struct snapshot kept = *choice->shot;

	if (choice->found++ && strcmp(shot->host, kept.host))
		strcpy(choice->other, shot->time < kept.time ? shot->host :
							       kept.host);
	if (shot->time >= kept.time) {
		*choice->shot = *shot;
		*shot = kept;
	}
}

static void take_document(struct document *doc, void *data)
{
	struct choice *choice = data;
	struct snapshot shot = {};

	if (get_member(doc->root, "seq"))
		add_row(doc, doc->root,
			&(struct list){ &choice->samples, SAMPLES });
	else
		snapshot_decode(&shot, doc);
	if (*doc->problem) {
		if (!choice->problems++)
			strcpy(choice->problem, doc->problem);
	} else if (shot.time && (!choice->host ||
				 !strcasecmp(choice->host, shot.host))) {
		offer(choice, &shot);
	}
	snapshot_free(&shot);
}

void snapshot_load(struct snapshot *shot, const char *file, const char *host)
{
	struct choice choice = { .shot = shot, .host = host };

	documents_read(file, take_document, &choice);
	if (!choice.found && !choice.problems) {
		*shot = choice.samples;
		for_each_row(sample, &shot->rows[SAMPLES]) {
			if (sample_end(sample) > shot->time)
				shot->time = sample_end(sample);
		}
	}
	if (!shot->time && choice.problems)
		die("%s", choice.problem);
	if (!shot->time)
		die("%.200s has no snapshot of \"%.64s\": leave out --host to see whose it has",
		    file, host ?: "");
	if (*choice.other)
		die("%.200s has snapshots of several hosts, such as \"%s\" and \"%s\": choose one with --host",
		    file, shot->host, choice.other);
	if (choice.problems)
		warning("skipped %zu part%s of the file, the first being %s",
			choice.problems, plural(choice.problems),
			choice.problem);
	if (choice.found > 1)
		warning("%.200s has %zu snapshots: this is the latest", file,
			choice.found);
}
