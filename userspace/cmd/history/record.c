// SPDX-License-Identifier: GPL-2.0
/* Fast sampling on request. The module merges samples as they age, so they are
 * fetched as they come.
 */
#include "cmd/history/history.h"
#include "model/label.h"

#define PERIODS_IN_A_STEP	25
#define LONGEST_STEP		0.25

struct recording {
	const struct row *port;
	struct filter filter;
	uint64_t since, next_seq, missed;
	bool gone;
	struct rows samples;
};

/* A VF may move to a pod at any time. What it gave until then is kept. */
static void check(struct recording *recording, int err)
{
	char buffer[TEXT_MAX];

	recording->gone = err == -ENODEV;
	if (recording->gone)
		warning("%s has gone, so its samples end early",
			row_port_text(recording->port, buffer));
	else
		input_check(err);
}

static int ask(const struct filter *port, double period, double duration)
{
	struct nlmsghdr *request = client_request(ROCETEL_CMD_PORT_SET, port);

	mnl_attr_put_u32(request, A(SAMPLE_MS), lround(period * 1e3));
	mnl_attr_put_u32(request, A(DURATION_MS), lround(duration * 1e3));
	return client_send(NULL, NULL);
}

/* A merged sample may hold readings that were fetched before. */
static bool repeats(const struct rows *taken, const struct row *sample)
{
	for (size_t at = taken->count; row_has(sample, A(PEAKS)) && at--;) {
		if (row_same(taken->row[at], sample, A(READER), A(PRIO)))
			return sample_end(taken->row[at]) >
			       sample_start(sample) + 100000;
	}
	return false;
}

static int take_sample(const struct row *sample, void *data)
{
	uint64_t seq = row_uint(sample, A(SEQ));
	struct recording *recording = data;

	if (seq < recording->next_seq)
		return 0;
	if (repeats(&recording->samples, sample))
		recording->missed++;
	else if (sample_start(sample) >= recording->since)
		rows_add(sample, &recording->samples);
	recording->next_seq = seq + 1;
	return 0;
}

static void fetch(struct recording *recording, double fetched_at)
{
	struct filter filter = recording->filter;

	filter.given |= FILTER_LAST;
	filter.last_ms = (monotonic_seconds() - fetched_at + 1) * 1e3;
	if (!recording->gone)
		check(recording,
		      input_dump(SAMPLES, &filter, take_sample, recording));
}

static void hand_over(struct recording *recording, struct rows *samples)
{
	if (recording->missed)
		warning("%ju samples are left out, which were merged before they could be read: record less often",
			(uintmax_t)recording->missed);
	for_each_row(sample, &recording->samples)
		rows_push(samples, sample);
	free(recording->samples.row);
}

void history_record(const struct filter *filter, double period, double duration,
		    struct rows *samples)
{
	struct recording *recordings;
	struct rows ports = {};
	double step = fmin(period * PERIODS_IN_A_STEP, LONGEST_STEP);
	double end, fetched_at = monotonic_seconds(), round_at;
	uint64_t denied;

	input_check(client_open() ?:
		    input_dump(PORTS, filter, rows_add, &ports));
	if (!ports.count)
		die("no port to record: see \"rocetel port show\"");
	denied = client_status(A(LOSSES), A(LOSSES_FAST_SAMPLES_DENIED));
	recordings = zeroed(ports.count, sizeof(*recordings));
	for_each_row(port, &ports) {
		struct recording *one = &recordings[port_at];

		one->port = port;
		one->filter = filter_port_of(port);
		one->since = wall_time();
		check(one, ask(&one->filter, period, duration));
	}
	end = monotonic_seconds() + duration;
	do {
		sleep_until(fmin(monotonic_seconds() + step, end));
		round_at = monotonic_seconds();
		for_each_ptr(one, recordings, ports.count)
			fetch(one, fetched_at);
		fetched_at = round_at;
	} while (monotonic_seconds() < end);

	if (client_status(A(LOSSES), A(LOSSES_FAST_SAMPLES_DENIED)) > denied)
		warning("the polling budget held sampling back: record fewer ports or less often, or raise the module's budget_permille");
	for_each_ptr(one, recordings, ports.count)
		hand_over(one, samples);
	free(recordings);
	rows_free(&ports);
}
