// SPDX-License-Identifier: GPL-2.0
/* pace MBPS MTU SECONDS: prints what the reader makes of a QP's readings. Each
 * line of input is one, with the attributes of "progress" in their order.
 */
#include "model/pace.h"

static void add_reading(struct pace *pace, char *line, double seconds)
{
	struct nlmsghdr *message = row_begin();
	struct nlattr *nest = mnl_attr_nest_start(message, A(PROGRESS));
	struct row *reply;
	int id = 0;

	while (line)
		mnl_attr_put_u64(message, ++id, atoll(strsep(&line, " ")));
	mnl_attr_nest_end(message, nest);
	reply = row_end(message);
	pace_add(pace, reply, seconds);
	row_free(reply);
}

int main(int argc, char **argv)
{
	struct nlmsghdr *message = row_begin();
	struct pace pace;
	char line[256];
	struct row *qp;

	if (argc != 4)
		return 2;
	mnl_attr_put_u32(message, A(SPEED_MBPS), atoi(argv[1]));
	mnl_attr_put_u32(message, A(MTU), atoi(argv[2]));
	qp = row_end(message);
	pace_start(&pace, qp);
	while (fgets(line, sizeof(line), stdin))
		add_reading(&pace, line, atof(argv[3]));
	pace_finish(&pace, &qp);
	for (int id = A(TX_PACKETS_PER_S); id <= A(RETRYING); id++) {
		if (row_has(qp, id))
			printf("%s %ju\n", schema_row.fields[id].key,
			       (uintmax_t)row_uint(qp, id));
	}
	row_free(qp);
	return 0;
}
