// SPDX-License-Identifier: GPL-2.0
/* The story of one failure. */
#include "analysis/why/why.h"
#include "model/label.h"

#define ANOTHER_TIME 600e9

static const struct cause not_here = {
	"not-here", "nothing on this host's port",
	"Run \"rocetel why\" on the host that wrote the line.",
}, closed_here = {
	"closed-here", "this end was closed, if that came before the peer's error",
	"Find out why the job ended on this host.",
};

static void describe(char **text, const struct match *match, uint64_t failure)
{
	const struct row *row = match->row;
	char buffer[TEXT_MAX];

	say_qp(text, row);
	if (event_is(row, EVENT(CONNECT_FAILED)))
		append(text, " could not move to %s: %s",
		       row_text(row, A(STATE), buffer) ?: "its next state",
		       strerror(row_uint(row, A(ERRNO))));
	else if (failure_time(row))
		append(text, " failed");
	else
		append(text, row_has(row, A(CLOSED)) ? " was closed" :
						       " is still open");
	if (failure)
		append(text, "%s%s", failure_time(row) ? ": " : ", and the log says ",
		       schema_name(&schemas[SCHEMA_FAILURE], failure, buffer));
	append(text, ".");
}

static void say_doubts(struct finding *finding, const struct match *match)
{
	double apart = fabs((double)match->logged - match->time);
	char buffer[TEXT_MAX];

	if (match->from_peer)
		say(finding, " The line is from its other end.");
	else if (row_has(match->row, A(ESTIMATED)))
		say(finding, " Its port counted a failure that can have been of no other QP.");
	else if (!failure_time(match->row))
		say(finding, " The module did not see it fail.");
	if (match->guessed)
		say(finding, " No address, QP number or pid ties the line to it.");
	if (match->rivals)
		say(finding, " The line fits %zu more QP%s of that time.",
		    match->rivals, plural(match->rivals));
	if (match->logged && apart > ANOTHER_TIME)
		say(finding, " The line's date is %s away, so it is of another time zone or another failure.",
		    text_duration(apart / 1e9, buffer));
}

static const struct cause *choose(const struct match *match, uint64_t failure,
				  const struct cause *on_port)
{
	const struct row *row = match->row;
	const struct cause *cause;

	if (event_is(row, EVENT(CONNECT_FAILED))) {
		cause = connect_cause(row);
		return on_port && row_uint(row, A(ERRNO)) == ETIMEDOUT &&
		       !strcmp(on_port->id, "link-down") ? on_port : cause;
	}
	if (on_port && may_be_the_network(failure))
		return on_port;
	if (match->from_peer && !failure_time(row))
		return row_has(row, A(CLOSED)) ? &closed_here : &not_here;
	return failure_cause(failure);
}

void match_explain(const struct match *match, const struct snapshot *shot,
		   struct findings *findings)
{
	const struct row *row = match->row;
	uint64_t failure = row_uint(row, A(FAILURE));
	bool connecting = match->clue->keys.connecting;
	const struct cause *on_port;
	struct finding *finding;

	finding = finding_add(findings, "qp-failed", SEVERITY_CRITICAL);
	if (connecting)
		finding->id = "connect-failed";
	if (match->from_peer)
		finding->id = "peer-failed";
	if (!failure && !connecting && !match->from_peer)
		failure = match->clue->keys.failure;
	finding->port = row;
	finding->time = match->time;
	finding_figure(finding, "line", match->clue->line);
	if (row_has(row, A(PRIO)))
		finding->prio = row_uint(row, A(PRIO));
	if (row_has(row, A(ID))) {
		finding->qp = row;
		finding_affects(finding, row);
	}
	if (row_has(row, A(CREATED)))
		append(finding_moment(finding, row_uint(row, A(CREATED))),
		       "The QP was created.");
	describe(&finding->summary, match, failure);
	describe(finding_moment(finding, match->time), match, failure);
	if (row_uint(row, A(CLOSED_AT)) > match->time)
		append(finding_moment(finding, row_uint(row, A(CLOSED_AT))),
		       "The QP was closed.");
	say_doubts(finding, match);
	on_port = tell_story(finding, shot, row);
	blame(finding, choose(match, failure, on_port));
}
