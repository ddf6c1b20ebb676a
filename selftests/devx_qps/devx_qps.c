// SPDX-License-Identifier: GPL-2.0
/* devx_qps DEVICE COUNT PEER DSCP SPORT [GID_INDEX [KIND [COUNTER_SET]]]
 *
 * Makes QPs with DEVX, which the RDMA core never sees, and takes them to
 * RTS. Prints their numbers on one line, and sleeps. SIGUSR1 destroys them
 * before the exit; any other end leaves that to the kernel.
 *
 * KIND is rc, dci or dct; verbs, for RC QPs that DEVX only connects; or
 * refused, for ones that skip INIT, so that the firmware will not connect them.
 * COUNTER_SET is a number, or "own" for a new one.
 */
#include <arpa/inet.h>
#include <err.h>
#include <infiniband/mlx5dv.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CREATE_QP = 0x500, RST2INIT = 0x502, INIT2RTR, RTR2RTS };
enum { CREATE_DCT = 0x710, ALLOC_Q_COUNTER = 0x771 };

#define COMMAND_WORDS	68
#define PAGE		4096
#define FIRST_RQPN	1000

/* A field is its first bit and its width, as in the kernel's mlx5_ifc.h. */
#define FIELD(bit, width) ((bit) << 8 | (width))
#define QPC		0xc0
#define PATH		(QPC + 0xc0)
#define OPCODE		FIELD(0x00, 16)
#define QPN		FIELD(0x48, 24)
#define SERVICE		FIELD(QPC + 0x08, 8)
#define PM_STATE	FIELD(QPC + 0x13, 2)
#define PD		FIELD(QPC + 0x28, 24)
#define MTU		FIELD(QPC + 0x40, 3)
#define LOG_MSG_MAX	FIELD(QPC + 0x43, 5)
#define LOG_SQ_SIZE	FIELD(QPC + 0x51, 4)
#define COUNTER_SET	FIELD(QPC + 0x60, 8)
#define UAR_PAGE	FIELD(QPC + 0x68, 24)
#define REMOTE_QPN	FIELD(QPC + 0xa8, 24)
#define ACK_TIMEOUT	FIELD(PATH + 0x40, 5)
#define GID_INDEX	FIELD(PATH + 0x48, 8)
#define HOP_LIMIT	FIELD(PATH + 0x58, 8)
#define GID_WORD(n)	FIELD(PATH + 0x80 + (n) * 32, 32)
#define DSCP		FIELD(PATH + 0x10a, 6)
#define UDP_SPORT	FIELD(PATH + 0x110, 16)
#define PORT		FIELD(PATH + 0x128, 8)
#define RETRY_COUNT	FIELD(QPC + 0x38d, 3)
#define SEND_CQ		FIELD(QPC + 0x3e8, 24)
#define RECEIVE_CQ	FIELD(QPC + 0x4e8, 24)
#define DOORBELL_AT	FIELD(QPC + 0x520, 32)
#define RQ_TYPE		FIELD(QPC + 0x565, 3)
#define DOORBELL_UMEM	FIELD(QPC + 0x720, 32)
#define QUEUE_UMEM	FIELD(0x840, 32)
#define DCT_PORT	FIELD(0x1c8, 8)

struct qp {
	struct mlx5dv_devx_obj *devx;
	struct ibv_qp *verbs;
	uint32_t number;
};

static const char *kind = "rc";
static struct ibv_context *context;
static struct mlx5dv_obj both;
static uint32_t in[COMMAND_WORDS], out[4];
static uint32_t pdn, cqn, uar_page, peer, dscp, sport, gid_index, counter_set;

static bool is(const char *name)
{
	return !strcmp(kind, name);
}

static void put(int field, uint32_t value)
{
	int bit = field >> 8, width = field & 0xff;

	in[bit / 32] |= htonl(value << (32 - width - bit % 32));
}

static void begin(int opcode, uint32_t qpn)
{
	memset(in, 0, sizeof(in));
	put(OPCODE, opcode);
	put(QPN, qpn);
}

static void *need(void *made, const char *what)
{
	if (!made)
		err(1, "%s", what);
	return made;
}

static void modify(struct qp *qp)
{
	int failed = qp->verbs ?
		mlx5dv_devx_qp_modify(qp->verbs, in, sizeof(in), out,
				      sizeof(out)) :
		mlx5dv_devx_obj_modify(qp->devx, in, sizeof(in), out,
				       sizeof(out));

	if (!failed == is("refused"))
		err(1, "command %#x", ntohl(in[0]) >> 16);
}

static void open_device(const char *name)
{
	struct mlx5dv_context_attr devx = { MLX5DV_CONTEXT_FLAGS_DEVX, 0 };
	struct ibv_device **device = need(ibv_get_device_list(NULL), "devices");
	struct mlx5dv_cq cq = {};
	struct mlx5dv_pd pd = {};
	struct mlx5dv_devx_uar *uar;

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	if (!*device)
		errx(1, "no device %s", name);
	context = need(mlx5dv_open_device(*device, &devx), name);
	both = (struct mlx5dv_obj){ .cq.out = &cq, .pd.out = &pd };
	both.pd.in = need(ibv_alloc_pd(context), "PD");
	both.cq.in = need(ibv_create_cq(context, 16, NULL, NULL, 0), "CQ");
	if (mlx5dv_init_obj(&both, MLX5DV_OBJ_CQ | MLX5DV_OBJ_PD))
		errx(1, "cannot get the numbers of the PD and the CQ");
	uar = need(mlx5dv_devx_alloc_uar(context, MLX5DV_UAR_ALLOC_TYPE_NC),
		   "UAR");
	pdn = pd.pdn;
	cqn = cq.cqn;
	uar_page = uar->page_id;
}

/* One page holds a send queue of 16 entries, and then the doorbell record. */
static void describe_qp(void)
{
	void *page = need(aligned_alloc(PAGE, PAGE), "memory");
	struct mlx5dv_devx_umem *umem;

	memset(page, 0, PAGE);
	umem = need(mlx5dv_devx_umem_reg(context, page, PAGE,
					 IBV_ACCESS_LOCAL_WRITE), "umem");
	begin(CREATE_QP, 0);
	put(SERVICE, is("dci") ? 5 : 0);
	put(PM_STATE, 3);	/* migrated */
	put(PD, pdn);
	put(UAR_PAGE, uar_page);
	put(SEND_CQ, cqn);
	put(RECEIVE_CQ, cqn);
	put(LOG_SQ_SIZE, 4);
	put(RQ_TYPE, 3);	/* none */
	put(QUEUE_UMEM, umem->umem_id);
	put(DOORBELL_UMEM, umem->umem_id);
	put(DOORBELL_AT, PAGE / 2);
}

static void create(struct qp *qp)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = both.cq.in, .recv_cq = both.cq.in,
		.cap = { 1, 1, 1, 1, 0 }, .qp_type = IBV_QPT_RC,
	};

	if (is("verbs")) {
		qp->verbs = need(ibv_create_qp(both.pd.in, &attr), "QP");
		qp->number = qp->verbs->qp_num;
		return;
	}
	if (is("dct")) {
		begin(CREATE_DCT, 0);
		put(DCT_PORT, 1);
	} else {
		describe_qp();
	}
	qp->devx = need(mlx5dv_devx_obj_create(context, in, sizeof(in), out,
					       sizeof(out)), "create");
	qp->number = ntohl(out[2]) & 0xffffff;
}

static void take_to_rts(struct qp *qp, uint32_t rqpn)
{
	uint32_t qpn = qp->number;

	begin(RST2INIT, qpn);
	put(PORT, 1);
	put(COUNTER_SET, counter_set);
	if (!is("refused"))
		modify(qp);

	begin(INIT2RTR, qpn);
	put(MTU, IBV_MTU_1024);
	put(LOG_MSG_MAX, 30);
	put(REMOTE_QPN, rqpn);
	put(PORT, 1);
	put(GID_INDEX, gid_index);
	put(HOP_LIMIT, 64);
	put(GID_WORD(2), 0xffff);
	put(GID_WORD(3), ntohl(peer));
	put(DSCP, dscp);
	put(UDP_SPORT, sport);
	modify(qp);

	begin(RTR2RTS, qpn);
	put(ACK_TIMEOUT, 20);
	put(RETRY_COUNT, 7);
	modify(qp);
}

static uint32_t number(const char *word, unsigned long most)
{
	char *end;
	unsigned long value = strtoul(word, &end, 0);

	if (!*word || *end || value > most)
		errx(2, "%s is not from 0 to %lu", word, most);
	return value;
}

static uint32_t own_counter_set(void)
{
	begin(ALLOC_Q_COUNTER, 0);
	need(mlx5dv_devx_obj_create(context, in, sizeof(in), out, sizeof(out)),
	     "counter set");
	return ntohl(out[2]) & 0xff;
}

int main(int argc, char **argv)
{
	uint32_t count, i;
	struct qp *qps;
	sigset_t wanted;
	int got;

	if (argc < 6 || argc > 9 || inet_pton(AF_INET, argv[3], &peer) != 1)
		errx(2, "usage: devx_qps DEVICE COUNT PEER DSCP SPORT [GID_INDEX [KIND [COUNTER_SET]]]");
	count = number(argv[2], 1 << 18);
	dscp = number(argv[4], 63);
	sport = number(argv[5], 65535);
	gid_index = argc > 6 ? number(argv[6], 255) : 3;
	kind = argc > 7 ? argv[7] : kind;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);

	open_device(argv[1]);
	if (argc > 8)
		counter_set = strcmp(argv[8], "own") ? number(argv[8], 255) :
						       own_counter_set();
	qps = need(calloc(count + 1, sizeof(*qps)), "memory");
	for (i = 0; i < count; i++) {
		create(&qps[i]);
		if (!is("dct"))
			take_to_rts(&qps[i], FIRST_RQPN + i);
		printf(i ? " %u" : "%u", qps[i].number);
	}
	putchar('\n');
	fflush(stdout);

	sigwait(&wanted, &got);
	for (i = 0; i < count; i++)
		if (qps[i].devx && mlx5dv_devx_obj_destroy(qps[i].devx))
			errx(1, "cannot destroy a QP");
	return 0;
}
