// SPDX-License-Identifier: GPL-2.0
#include "analysis/failure.h"
#include "model/label.h"

#define LEAD_UP		(60 * SECOND)
/* A QP survives a stall that ends before its retries do. But the failure may be
 * found some readings late, so only a brief stall must be this recent.
 */
#define FOUND_WITHIN	(15 * SECOND)
#define ENOUGH_LOSS	5
#define MAX_MOMENTS	12

static const struct cause link_down = {
	"link-down", "the link went down",
	"Check the cable, the transceiver and the switch port's log.",
}, storm_received = {
	"pause-storm", "a pause storm from the switch stopped this host",
	"Find the host that sent the pauses, with \"rocetel doctor last 1h\" on the peers, and turn on the switches' PFC watchdog.",
}, storm_sent = {
	"pause-storm", "this host stalled, and stopped its switch with a pause storm",
	"Check this host's PCIe link (\"lspci -vv\"), IOMMU and memory load, and turn on the NIC's storm prevention.",
}, packet_loss = {
	"packet-loss", "packets were lost",
	"Check that every hop has PFC on this priority, and the links' error counters.",
};

struct story {
	struct finding *finding;
	const struct snapshot *shot;
	const struct row *row;
	uint64_t from, until;
	size_t left_out;
};

void say_qp(char **text, const struct row *qp)
{
	char buffer[TEXT_MAX];

	if (!row_has(qp, A(LQPN))) {
		append(text, "A QP that cannot be named");
		return;
	}
	append(text, "QP %s of ", row_text(qp, A(LQPN), buffer));
	append(text, "%s", row_owner_text(qp, buffer) ?: "an unknown owner");
	append(text, "%s", row_job_text(qp, buffer));
	if (row_has(qp, A(DST)))
		append(text, " to %s", row_text(qp, A(DST), buffer));
}

/* A moment that begins with the event's port, or NULL if there are too many. */
static char **tell(struct story *story, const struct row *event, uint64_t time)
{
	char buffer[TEXT_MAX], **text;

	if (story->finding->moment_count >= MAX_MOMENTS) {
		story->left_out++;
		return NULL;
	}
	text = finding_moment(story->finding, time);
	append(text, "%s", row_port_text(event, buffer) ?: "The port");
	if (row_has(event, A(PRIO)))
		append(text, " prio %s", row_text(event, A(PRIO), buffer));
	return text;
}

/* The latest come first, since they matter most if there are too many. */
static const struct cause *tell_storms(struct story *story)
{
	const struct cause *cause = NULL;
	char buffer[TEXT_MAX], **text;
	uint64_t longest = 0, length;
	struct storms storms;

	storms = storms_find(story->shot, story->row, story->from);
	while (storms.count--) {
		const struct storm *storm = &storms.all[storms.count];

		if (storm->start > story->until ||
		    !rows_share_path(storm->event, story->row))
			continue;
		length = storm->end - storm->start;
		text = tell(story, storm->event, storm->start);
		if (text)
			append(text, " %s a pause storm, which %slasted %s.",
			       storm->sent ? "sent" : "received",
			       storm->raging ? "has " : "",
			       text_duration(length / 1e9, buffer));
		if (length < longest ||
		    (length < SECOND &&
		     storm->end + FOUND_WITHIN < story->until))
			continue;
		cause = storm->sent ? &storm_sent : &storm_received;
		longest = length;
	}
	if (longest)
		finding_figure(story->finding, "storm_ms", longest / 1000000);
	free(storms.all);
	return cause;
}

static const struct cause *tell_changes(struct story *story)
{
	bool down = false, was_down = false;
	char **text;

	for_each_row(event, &story->shot->rows[EVENTS]) {
		bool link = event_is(event, EVENT(LINK_CHANGE));
		uint64_t time = row_uint(event, A(TIME));

		if (!(link || event_is(event, EVENT(CONFIG_CHANGE))) ||
		    time > story->until + SECOND ||
		    !rows_share_path(event, story->row))
			continue;
		was_down |= link && down && time + FOUND_WITHIN > story->until;
		down = link ? !row_uint(event, A(UP)) : down;
		text = time < story->from ? NULL : tell(story, event, time);
		if (text)
			append(text, !link ? " had its settings changed." :
			       down ? " lost its link." : " had its link come up.");
	}
	return down || was_down ? &link_down : NULL;
}

/* A tap and a driver may both count one thing, so they are summed apart. */
static uint64_t sum_samples(const struct story *story, struct values sums[2])
{
	uint64_t from = story->from;
	struct values one;

	for_each_row(sample, &story->shot->rows[SAMPLES]) {
		bool wire = row_uint(sample, A(SOURCE)) == ROCETEL_SOURCE_WIRE;

		if (sample_end(sample) <= story->from ||
		    sample_start(sample) > story->until ||
		    !rows_share_path(sample, story->row))
			continue;
		from = fmin(from, sample_start(sample));
		row_values(sample, A(COUNTERS), &one);
		for (unsigned int id = 1; id < COUNTERS; id++)
			sums[wire].v[id] += one.v[id];
	}
	return from;
}

static bool is_trouble(unsigned int id)
{
	return counters[id].traits & (TRAIT(ECN_SIGN) | TRAIT(LOSS_SIGN)) ||
	       counters[id].class == ROCETEL_COUNTER_CLASS_LOSS ||
	       counters[id].unit == ROCETEL_COUNTER_UNIT_US ||
	       id == C(RX_PAUSE_FRAMES) || id == C(TX_PAUSE_FRAMES);
}

static const struct cause *tell_counters(struct story *story)
{
	const struct row *port = story->row->port;
	uint64_t whole = port ? snapshot_whole_since(story->shot, port) : 0;
	struct finding *finding = story->finding;
	struct values sums[2] = {};
	uint64_t from, lost = 0;
	char buffer[TEXT_MAX];
	size_t figures;
	bool wire;

	from = sum_samples(story, sums);
	from = from > whole ? from : whole;
	if (!port || from >= story->until) {
		say(finding, " The port's counters of that time are not on record.");
		return NULL;
	}
	finding_figure(finding, "seconds", round((story->until - from) / 1e9));
	figures = finding->figure_count;
	for (unsigned int id = 1; id < COUNTERS; id++) {
		wire = sums[true].v[id] > sums[false].v[id];
		if (!is_trouble(id) || !sums[wire].v[id])
			continue;
		finding_figure(finding, counter_key(id), sums[wire].v[id]);
		finding->from_wire |= wire;
		finding->from_hw |= !wire;
		/* A peer that has gone causes time-outs and resends too. */
		if (counters[id].traits & TRAIT(LOSS_SIGN) &&
		    id != C(ACK_TIMEOUTS) && id != C(TX_RETRANSMIT_PACKETS))
			lost += sums[wire].v[id];
	}
	if (figures == finding->figure_count)
		say(finding, " No pause, mark or loss is on record for the %s before.",
		    text_duration((story->until - from) / 1e9, buffer));
	return lost >= ENOUGH_LOSS ? &packet_loss : NULL;
}

const struct cause *tell_story(struct finding *finding,
			       const struct snapshot *shot,
			       const struct row *row)
{
	struct story story = {
		finding, shot, row, fmax(finding->time, LEAD_UP) - LEAD_UP,
		finding->time, 0
	};
	const struct cause *storm = tell_storms(&story);
	const struct cause *link = tell_changes(&story);
	const struct cause *loss = tell_counters(&story);

	if (story.left_out)
		say(finding, " \"rocetel events\" has %zu more from that minute.",
		    story.left_out);
	return link ?: storm ?: loss;
}

bool may_be_the_network(uint64_t failure)
{
	return failure <= FAILURE(RETRIES_EXCEEDED);
}

void blame(struct finding *finding, const struct cause *cause)
{
	finding->cause = cause->id;
	say(finding, cause == failure_cause(0) ? " The cause is unknown: %s." :
	    " The likely cause: %s.", cause->what);
	advise(finding, "%s", cause->cure);
}
