// SPDX-License-Identifier: GPL-2.0
/* Fast sampling on request. It can fill a port's ring many times over, so the
 * ring is read as it goes.
 */
#include "cmd/history/history.h"

/* A reading may add a sample for each priority and source. */
#define SAMPLES_IN_A_READING 16

struct recording {
	struct filter port;
	uint64_t since, next_seq, missed;
	struct rows samples;
};

static void ask(const struct filter *port, double period, double duration)
{
	struct nlmsghdr *request = client_request(ROCETEL_CMD_PORT_SET, port);

	mnl_attr_put_u32(request, A(SAMPLE_MS), lround(period * 1e3));
	mnl_attr_put_u32(request, A(DURATION_MS), lround(duration * 1e3));
	input_check(client_send(NULL, NULL));
}

static int take_sample(const struct row *sample, void *data)
{
	uint64_t seq = row_uint(sample, A(SEQ));
	struct recording *recording = data;

	if (seq < recording->next_seq)
		return 0;
	if (sample_start(sample) >= recording->since) {
		if (recording->samples.count)
			recording->missed += seq - recording->next_seq;
		rows_add(sample, &recording->samples);
	}
	recording->next_seq = seq + 1;
	return 0;
}

static void hand_over(struct recording *recording, struct rows *samples)
{
	if (recording->missed)
		warning("%ju samples were overwritten before they could be read: load the module with a larger history_len",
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
	double end, step;
	uint64_t denied;

	input_check(client_open() ?:
		    input_dump(PORTS, filter, rows_add, &ports));
	if (!ports.count)
		die("no port to record: see \"rocetel port show\"");
	denied = client_status(A(LOSSES), A(LOSSES_FAST_SAMPLES_DENIED));
	step = period * client_status(A(PARAMS), A(PARAMS_HISTORY_LEN)) /
	       SAMPLES_IN_A_READING;
	recordings = zeroed(ports.count, sizeof(*recordings));
	for_each_row(port, &ports) {
		recordings[port_at].port = filter_port_of(port);
		recordings[port_at].since = wall_time();
		ask(&recordings[port_at].port, period, duration);
	}
	end = monotonic_seconds() + duration;
	do {
		sleep_until(fmin(monotonic_seconds() + step, end));
		for_each_ptr(one, recordings, ports.count)
			input_check(input_dump(SAMPLES, &one->port, take_sample,
					       one));
	} while (monotonic_seconds() < end);

	if (client_status(A(LOSSES), A(LOSSES_FAST_SAMPLES_DENIED)) > denied)
		warning("the polling budget held sampling back: record fewer ports or less often, or raise the module's budget_permille");
	for_each_ptr(one, recordings, ports.count)
		hand_over(one, samples);
	free(recordings);
	rows_free(&ports);
}
