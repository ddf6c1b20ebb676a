// SPDX-License-Identifier: GPL-2.0
/* Make, connect, drive and destroy QPs on command, for lib/qps.py.
 *
 * Usage: qps DEVICE ADDRESS COMM
 * It prints its buffer's key and address, then one line for each line read.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/queue.h>

#include <infiniband/verbs.h>

#define BUFFER_BYTES	(1 << 20)
#define QP_DEPTH	16
#define CQ_DEPTH	4096
#define MAX_GIDS	64
#define MAX_NUMBERS	8
#define ACCESS		(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_READ)

struct qp {
	struct ibv_qp *verbs;
	struct ibv_send_wr request;
	struct ibv_sge data;
	unsigned long to_post;
	unsigned int in_flight;

	LIST_ENTRY(qp) sending;
};

struct path {
	union ibv_gid peer;
	long rqpn, tclass, flow_label, psn, timeout, sl;
};

static LIST_HEAD(, qp) senders;
static struct qp *qps[1 << 24];
static unsigned long in_flight, completed, failed;
static struct ibv_comp_channel *channel;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_port_attr port;
static int gid_index;

static void *need(void *object, const char *what)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

static void must(int error, const char *what)
{
	if (error > 0)
		errno = error;
	if (error)
		err(1, "%s", what);
}

static union ibv_gid parse_gid(const char *text)
{
	union ibv_gid gid = { .raw = { [10] = 0xff, [11] = 0xff } };

	if (inet_pton(AF_INET, text, gid.raw + 12) != 1 &&
	    inet_pton(AF_INET6, text, gid.raw) != 1)
		errx(1, "bad address %s", text);
	return gid;
}

static int find_gid(struct ibv_context *context, const char *address)
{
	union ibv_gid want = parse_gid(address);
	struct ibv_gid_entry entry;
	int i;

	for (i = 0; i < MAX_GIDS; i++)
		if (!ibv_query_gid_ex(context, 1, i, &entry, 0) &&
		    entry.gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    !memcmp(&entry.gid, &want, sizeof(want)))
			return i;
	errx(1, "no GID for %s", address);
}

static void open_device(const char *name, const char *address)
{
	struct ibv_device **list, **device;
	struct ibv_context *context;
	static char buffer[BUFFER_BYTES];

	list = need(ibv_get_device_list(NULL), "list devices");
	for (device = list; *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			break;
	if (!*device)
		errx(1, "no device %s", name);
	context = need(ibv_open_device(*device), name);
	ibv_free_device_list(list);

	must(ibv_query_port(context, 1, &port), "query the port");
	gid_index = find_gid(context, address);
	pd = need(ibv_alloc_pd(context), "PD");
	channel = need(ibv_create_comp_channel(context), "channel");
	cq = need(ibv_create_cq(context, CQ_DEPTH, NULL, channel, 0), "CQ");
	mr = need(ibv_reg_mr(pd, buffer, sizeof(buffer), ACCESS), "MR");
	must(ibv_req_notify_cq(cq, 0), "arm the CQ");
}

static struct qp *qp_create(enum ibv_qp_type type)
{
	struct qp *qp = need(calloc(1, sizeof(*qp)), "memory");
	struct ibv_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { QP_DEPTH, 1, 1, 1, 0 },
		.qp_type = type,
		.sq_sig_all = 1,
	};

	qp->verbs = need(ibv_create_qp(pd, &init), "create a QP");
	qps[qp->verbs->qp_num] = qp;
	return qp;
}

static void qp_stop(struct qp *qp)
{
	if (qp->to_post)
		LIST_REMOVE(qp, sending);
	qp->to_post = 0;
}

static void qp_destroy(struct qp *qp)
{
	qp_stop(qp);
	in_flight -= qp->in_flight;
	qps[qp->verbs->qp_num] = NULL;
	must(ibv_destroy_qp(qp->verbs), "destroy a QP");
	free(qp);
}

static void qp_move(struct qp *qp, enum ibv_qp_state state,
		    struct ibv_qp_attr *attr, int mask)
{
	attr->qp_state = state;
	must(ibv_modify_qp(qp->verbs, attr, IBV_QP_STATE | mask), "modify");
}

static void qp_connect(struct qp *qp, const struct path *path)
{
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = ACCESS,
		.path_mtu = port.active_mtu,
		.dest_qp_num = path->rqpn,
		.rq_psn = path->psn,
		.sq_psn = path->psn,
		.max_dest_rd_atomic = QP_DEPTH,
		.max_rd_atomic = QP_DEPTH,
		.min_rnr_timer = 14,
		.timeout = path->timeout,
		.retry_cnt = 7,
		.rnr_retry = 2,
		.ah_attr = {
			.sl = path->sl,
			.is_global = 1,
			.port_num = 1,
			.grh = { path->peer, path->flow_label, gid_index, 64,
				 path->tclass },
		},
	};

	qp_move(qp, IBV_QPS_INIT, &attr,
		IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	qp_move(qp, IBV_QPS_RTR, &attr,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	qp_move(qp, IBV_QPS_RTS, &attr,
		IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
		IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
}

static void qp_start(struct qp *qp, long opcode, long count, long bytes,
		     long rkey, long address)
{
	qp_stop(qp);
	qp->data = (struct ibv_sge){ (uintptr_t)mr->addr, bytes, mr->lkey };
	qp->request = (struct ibv_send_wr){
		.wr_id = qp->verbs->qp_num,
		.sg_list = &qp->data,
		.num_sge = 1,
		.opcode = opcode,
		.wr.rdma = { address, rkey },
	};
	qp->to_post = count;
	if (count)
		LIST_INSERT_HEAD(&senders, qp, sending);
}

static void qp_fill(struct qp *qp)
{
	struct ibv_send_wr *bad;

	while (qp->to_post && qp->in_flight < QP_DEPTH &&
	       in_flight < CQ_DEPTH) {
		must(ibv_post_send(qp->verbs, &qp->request, &bad), "post");
		qp->in_flight++;
		in_flight++;
		if (!--qp->to_post)
			LIST_REMOVE(qp, sending);
	}
}

static void reap(void)
{
	struct ibv_cq *event_cq;
	struct ibv_wc wc;
	void *context;
	struct qp *qp;

	must(ibv_get_cq_event(channel, &event_cq, &context), "CQ event");
	ibv_ack_cq_events(cq, 1);
	must(ibv_req_notify_cq(cq, 0), "arm the CQ");
	while (ibv_poll_cq(cq, 1, &wc) == 1) {
		qp = qps[wc.wr_id];
		if (!qp)
			continue;
		qp->in_flight--;
		in_flight--;
		if (wc.status == IBV_WC_SUCCESS) {
			completed++;
		} else {
			failed++;
			qp_stop(qp);
		}
	}
}

/* Keep traffic going until a command comes, or else until all is sent. */
static void drive(bool until_command)
{
	struct pollfd fds[] = { { channel->fd, POLLIN, 0 }, { 0, POLLIN, 0 } };
	struct qp *qp, *next;

	do {
		for (qp = LIST_FIRST(&senders); qp; qp = next) {
			next = LIST_NEXT(qp, sending);
			qp_fill(qp);
		}
		if (!in_flight)
			return;
		must(poll(fds, 1 + until_command, -1) < 0 ? -1 : 0, "poll");
		if (fds[0].revents)
			reap();
	} while (!fds[1].revents);
}

static void churn(long count, const struct path *path)
{
	struct qp *qp;

	while (count--) {
		qp = qp_create(IBV_QPT_RC);
		qp_connect(qp, path);
		qp_destroy(qp);
	}
}

static struct qp *qp_find(long qpn)
{
	errno = ENOENT;
	return need(qps[qpn & 0xffffff], "QP");
}

static void obey(const char *verb, const long *n, const char *peer)
{
	struct path path = {
		parse_gid(peer), n[1], n[2], n[3], n[4], n[5], n[6]
	};
	struct ibv_qp_attr attr = {};
	long i;

	if (!strcmp(verb, "create")) {
		for (i = 0; i < n[0]; i++)
			printf("%u ", qp_create(n[1])->verbs->qp_num);
	} else if (!strcmp(verb, "connect")) {
		qp_connect(qp_find(n[0]), &path);
	} else if (!strcmp(verb, "move")) {
		qp_move(qp_find(n[0]), n[1], &attr, 0);
	} else if (!strcmp(verb, "destroy")) {
		qp_destroy(qp_find(n[0]));
	} else if (!strcmp(verb, "churn")) {
		churn(n[0], &path);
	} else if (!strcmp(verb, "start")) {
		qp_start(qp_find(n[0]), n[1], n[2], n[3], n[4], n[5]);
	} else if (!strcmp(verb, "stop")) {
		while (!LIST_EMPTY(&senders))
			qp_stop(LIST_FIRST(&senders));
	} else if (!strcmp(verb, "wait")) {
		drive(false);
		printf("%lu %lu", completed, failed);
		completed = 0;
		failed = 0;
	} else {
		errx(1, "no command %s", verb);
	}
	printf("\n");
}

/* A line is a verb, a peer's address and numbers, padded to a fixed length so
 * that stdio never reads ahead of poll().
 */
static bool read_command(void)
{
	char line[128 + 1] = {}, verb[16], peer[48], *rest;
	long numbers[MAX_NUMBERS];
	int used, i;

	if (fread(line, sizeof(line) - 1, 1, stdin) != 1 ||
	    sscanf(line, "%15s %47s%n", verb, peer, &used) != 2)
		return false;
	for (rest = line + used, i = 0; i < MAX_NUMBERS; i++)
		numbers[i] = strtol(rest, &rest, 0);
	obey(verb, numbers, peer);
	return true;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(1, "usage: qps DEVICE ADDRESS COMM");
	setvbuf(stdin, NULL, _IONBF, 0);
	setvbuf(stdout, NULL, _IOLBF, 0);
	prctl(PR_SET_NAME, argv[3]);
	open_device(argv[1], argv[2]);
	printf("%u %lu %d\n", mr->rkey, (unsigned long)mr->addr, gid_index);
	while (read_command())
		drive(true);
	return 0;
}
