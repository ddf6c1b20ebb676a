// SPDX-License-Identifier: GPL-2.0
/* What each library's errors say. Launchers and loggers put anything before a
 * line, so nothing here counts from its start.
 */
#include <ctype.h>

#include "cmd/why/log.h"

#define ADDRESS	"0123456789abcdefABCDEF.:"
#define NAME \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* What follows the first of these marks that the line has, or NULL. */
static const char *after(const char *line, const char *const *marks)
{
	for (const char *found; *marks; marks++) {
		found = strstr(line, *marks);
		if (found)
			return found + strlen(*marks);
	}
	return NULL;
}

#define AFTER(...) after(line, TEXTS(__VA_ARGS__))

static void take_number(uint32_t *to, const char *text)
{
	if (text && isdigit(*text))
		*to = strtoul(text, NULL, text[1] == 'x' ? 16 : 10);
}

static void take_address(struct in6_addr *to, const char *text)
{
	struct in6_addr address;
	char word[64];

	if (!text)
		return;
	text += strspn(text, " ");
	snprintf(word, sizeof(word), "%.*s", (int)strspn(text, ADDRESS), text);
	if (address_parse(word, &address))
		*to = address;
}

/* "mlx5_0" or "mlx5_0:1". */
static void take_link(struct clue_keys *keys, const char *text)
{
	int len = text ? strspn(text, NAME) : 0;

	if (len && text[len] == ':' && isdigit(text[len + 1]))
		snprintf(keys->link, sizeof(keys->link), "%.*s/%d", len, text,
			 atoi(text + len + 1));
	else if (len)
		snprintf(keys->link, sizeof(keys->link), "%.*s", len, text);
}

/* The start of the characters from the set that end here. */
static const char *back_over(const char *line, const char *end, const char *set)
{
	while (end > line && strchr(set, end[-1]))
		end--;
	return end;
}

/* NCCL has "HOST:PID:TID [GPU]", and UCX "[HOST:PID  :THREAD]". A time of day
 * has the same shape, but no letter.
 */
static void take_process(struct clue_keys *keys, const char *line)
{
	const char *colon, *host;
	unsigned int pid;
	char next;

	for (colon = line; (colon = strchr(colon, ':')); colon++) {
		host = back_over(line, colon, NAME);
		if (!isdigit(colon[1]) ||
		    strspn(host, "0123456789-T.") >= (size_t)(colon - host) ||
		    sscanf(colon, ":%u :%c", &pid, &next) != 2)
			continue;
		snprintf(keys->host, sizeof(keys->host), "%.*s",
			 (int)(colon - host), host);
		keys->pid = pid;
		return;
	}
}

/* By the values of enum ibv_wc_status, and by its words in each library. */
static void take_status(struct clue_keys *keys, const char *line,
			uint32_t status)
{
	static const struct {
		uint32_t status, failure;
		const char *words;
	} statuses[] = {
		{ 13, FAILURE(RNR_RETRIES_EXCEEDED), "RNR retry" },
		{ 13, FAILURE(RNR_RETRIES_EXCEEDED), "Receive-no-ready retry" },
		{ 12, FAILURE(RETRIES_EXCEEDED), "transport retry count" },
		{ 11, FAILURE(REMOTE_OPERATION_ERROR), "remote op" },
		{ 10, FAILURE(REMOTE_ACCESS_ERROR), "remote access" },
		{ 9, FAILURE(REMOTE_INVALID_REQUEST), "invalid request" },
		{ 4, FAILURE(LOCAL_ERROR), "local protection" },
		{ 2, FAILURE(LOCAL_ERROR), "local QP operation" },
		{ 1, FAILURE(LOCAL_ERROR), "local length" },
	};

	for_each(one, statuses, ARRAY_SIZE(statuses)) {
		if (!keys->failure && (status ? status == one.status :
						!!strcasestr(line, one.words)))
			keys->failure = one.failure;
	}
}

static void take_errno(struct clue_keys *keys, const char *text)
{
	for (int error = 1; error < EHWPOISON; error++) {
		const char *name = strerror(error), *at = strstr(text, name);

		if (at && (!keys->error ||
			   strlen(name) > strlen(strerror(keys->error))))
			keys->error = error;
	}
}

static void read_completion(struct clue_keys *keys, const char *line)
{
	const char *status = AFTER("with status=", "with error ");
	uint32_t number = 0;

	take_process(keys, line);
	/* It is "12" or "IBV_WC_RETRY_EXC_ERR(12)". */
	take_number(&number, status ? status + strcspn(status, "0123456789 ") :
				      NULL);
	take_status(keys, "", number);
	take_address(&keys->peer, AFTER("from peer "));
	take_address(&keys->src, AFTER("localGid"));
	take_address(&keys->dst, AFTER("remoteGids", "remoteGid"));
	take_link(keys, AFTER(" hca "));
	take_number(&keys->lqpn, AFTER("qp_num="));
}

static void read_async(struct clue_keys *keys, const char *line)
{
	take_process(keys, line);
	take_link(keys, AFTER("NET/IB : ", "NET/IB: ", "event on "));
	/* Older NCCL names no device. */
	if (!strchr(keys->link, '/'))
		memset(keys->link, 0, sizeof(keys->link));
	take_number(&keys->lqpn, AFTER("QPN "));
}

static void read_refusal(struct clue_keys *keys, const char *line)
{
	keys->connecting = true;
	take_process(keys, line);
	take_errno(keys, line);
	take_link(keys, AFTER("on dev "));
	line = AFTER("local GID index") ?: line;
	take_address(&keys->src, AFTER("local GID "));
	take_address(&keys->dst, AFTER("remote GID "));
}

static void read_ucx(struct clue_keys *keys, const char *line)
{
	const char *device = strstr(line, " (synd ") ?: strstr(line, " QP 0x");
	const char *qpn = AFTER(" QP 0x", "[qpn 0x", " qpn 0x");

	take_process(keys, line);
	take_status(keys, line, 0);
	if (device && AFTER(" on ") && AFTER(" on ") < device)
		take_link(keys, AFTER(" on "));
	take_number(&keys->lqpn, qpn ? qpn - strlen("0x") : NULL);
	take_address(&keys->dst, AFTER("dgid="));
}

/* A NID is "ADDRESS@o2ib". */
static void read_lustre(struct clue_keys *keys, const char *line)
{
	const char *at = strstr(line, "@o2ib");

	strcpy(keys->owner, "o2iblnd");
	if (at)
		take_address(&keys->dst, back_over(line, at, ADDRESS));
}

static void read_nvme(struct clue_keys *keys, const char *line)
{
	strcpy(keys->owner, "nvme");
	take_status(keys, line, 0);
}

/* A line is of the first dialect whose mark, and one of whose signs, it has. */
static const struct dialect {
	const char *mark;
	const char *const *signs;
	void (*read)(struct clue_keys *keys, const char *line);
	bool continued;		/* the process's next line says more */
} dialects[] = {
	{ "Got CQE with error", TEXTS(""), read_completion, true },
	{ "Got completion ", TEXTS("from peer ", "with error "),
	  read_completion, false },
	{ "async ", TEXTS("Got async event", "Got async error event",
			  "async fatal event"), read_async, false },
	{ "IB Async", TEXTS("QPN "), read_async, false },
	{ "ibv_modify_qp", TEXTS("failed"), read_refusal, false },
	{ "error modifying QP to RT", TEXTS(""), read_refusal, false },
	{ "synd 0x", TEXTS(" QP 0x"), read_ucx, false },
	{ "synd 0x", TEXTS(" on "), read_ucx, true },
	{ " wqe[", TEXTS(" QP 0x"), read_ucx, false },
	{ "ompletion with error: ", TEXTS(""), read_ucx, false },
	{ "@o2ib", TEXTS("kiblnd_", "Timed out RDMA", "Timed out tx"),
	  read_lustre, false },
	{ "nvme nvme", TEXTS("for CQE", "starting error recovery", " timeout"),
	  read_nvme, false },
};

static void pass_on(struct log *log, struct clue *clue)
{
	if (clue->line)
		log->fn(clue, log->data);
	clue->line = 0;
}

/* Ranks write at once, so other lines may come between the two of one error. */
static struct clue *find_open(struct log *log, const struct clue_keys *keys)
{
	for_each_ptr(open, log->open, ARRAY_SIZE(log->open)) {
		if (open->line && open->keys.pid == keys->pid &&
		    !strcmp(open->keys.host, keys->host))
			return open;
	}
	return NULL;
}

static void take_line(struct log *log, const struct dialect *dialect,
		      const char *line)
{
	struct clue clue = { .line = log->lines + 1 }, *open;

	dialect->read(&clue.keys, line);
	snprintf(clue.text, sizeof(clue.text), "%s", line);
	open = find_open(log, &clue.keys);
	if (dialect->continued) {
		open = open ?: &log->open[log->next++ % ARRAY_SIZE(log->open)];
		pass_on(log, open);
		*open = clue;
	} else if (open) {
		dialect->read(&open->keys, line);
		pass_on(log, open);
	} else {
		pass_on(log, &clue);
	}
}

void log_line(struct log *log, const char *line)
{
	for_each_ptr(dialect, dialects, ARRAY_SIZE(dialects)) {
		if (strstr(line, dialect->mark) &&
		    after(line, dialect->signs)) {
			take_line(log, dialect, line);
			return;
		}
	}
}

void log_end(struct log *log)
{
	for_each_ptr(open, log->open, ARRAY_SIZE(log->open))
		pass_on(log, open);
}
