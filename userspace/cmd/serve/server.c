// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <zlib.h>

#include "cmd/command.h"
#include "cmd/scrape.h"
#include "cmd/serve/token.h"

#define MAX_CONNECTIONS	64
#define MAX_REQUEST	16384
#define MAX_SECONDS	10

#define TEXT_TYPE	"text/plain; version=0.0.4; charset=utf-8"

/* This is an int before libmicrohttpd 0.9.71, and an enum since. */
#define RESULT		typeof(MHD_run(NULL))

/* The library's own time-out restarts with each byte, and at its own limit it
 * turns new clients away. Either would let slow clients shut out a scraper.
 */
static struct visit {
	struct MHD_Connection *connection;
	double began;
} visits[MAX_CONNECTIONS];

static size_t visit_count;
static volatile sig_atomic_t stopping;

static void forget(size_t index)
{
	memmove(&visits[index], &visits[index + 1],
		(--visit_count - index) * sizeof(*visits));
}

/* The library sees the end of the stream, and closes the connection. */
static void evict_oldest(void)
{
	const union MHD_ConnectionInfo *info;

	info = MHD_get_connection_info(visits[0].connection,
				       MHD_CONNECTION_INFO_CONNECTION_FD);
	shutdown(info->connect_fd, SHUT_RDWR);
	forget(0);
}

static void note_visit(void *unused, struct MHD_Connection *connection,
		       void **context, enum MHD_ConnectionNotificationCode code)
{
	size_t i;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		if (visit_count == MAX_CONNECTIONS)
			evict_oldest();
		visits[visit_count].connection = connection;
		visits[visit_count++].began = monotonic_seconds();
		return;
	}
	for (i = 0; i < visit_count; i++) {
		if (visits[i].connection == connection)
			forget(i);
	}
}

static RESULT reply(struct MHD_Connection *connection, unsigned int status,
		    struct MHD_Response *response)
{
	RESULT result;

	MHD_add_response_header(must(response), "Content-Type", TEXT_TYPE);
	MHD_add_response_header(response, "Connection", "close");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static struct MHD_Response *signpost(void)
{
	static const char text[] = "rocetel serves GET /metrics\n";

	return MHD_create_response_from_buffer(strlen(text), (void *)text,
					       MHD_RESPMEM_PERSISTENT);
}

/* As in "br, gzip;q=0.5". A weight of 0 is a refusal. */
static bool accepts_gzip(const char *list)
{
	double weight = 1;

	for (; list; list = strchr(list, ',')) {
		list += strspn(list, ", \t");
		if (strncasecmp(list, "gzip", 4) || !strchr(",; \t", list[4]))
			continue;
		sscanf(list + 4, " ; %*1[qQ]=%lf", &weight);
		return weight > 0;
	}
	return false;
}

/* This frees the text, and changes its length to that of the result. */
static void *gzip(void *text, size_t *len)
{
	z_stream stream = { .next_in = text, .avail_in = *len };
	void *packed;

	/* The 16 asks for gzip's framing, and the 8 is the default memory. */
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8,
			 Z_DEFAULT_STRATEGY))
		must(NULL);
	stream.avail_out = deflateBound(&stream, *len);
	packed = must(malloc(stream.avail_out));
	stream.next_out = packed;
	deflate(&stream, Z_FINISH);
	*len = stream.total_out;
	deflateEnd(&stream);
	free(text);
	return packed;
}

static struct MHD_Response *metrics(const struct scrape_limits *limits,
				    bool packed)
{
	struct MHD_Response *response;
	static int last_err;
	char *text = NULL;
	size_t len;
	FILE *out;
	int err;

	out = must(open_memstream(&text, &len));
	err = scrape(out, limits);
	if (ferror(out) || fclose(out))
		must(NULL);
	if (err != last_err)
		warning("%s", err ? input_explain(err) :
				    "the module answers again");
	last_err = err;
	if (packed)
		text = gzip(text, &len);
	response = must(MHD_create_response_from_buffer(len, text,
							MHD_RESPMEM_MUST_FREE));
	MHD_add_response_header(response, "Vary", "Accept-Encoding");
	if (packed)
		MHD_add_response_header(response, "Content-Encoding", "gzip");
	return response;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static RESULT answer(void *data, struct MHD_Connection *connection,
		     const char *url, const char *method, const char *version,
		     const char *body, size_t *body_size, void **context)
{
	struct scrape_limits *limits = data;
	bool packed = accepts_gzip(header(connection, "Accept-Encoding"));

	limits->withheld = !token_is_in(header(connection, "Authorization"));
	if (strcmp(method, "GET") && strcmp(method, "HEAD"))
		return reply(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
			     signpost());
	if (!strcmp(url, "/metrics"))
		return reply(connection, MHD_HTTP_OK, metrics(limits, packed));
	return reply(connection,
		     strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
		     signpost());
}

/* ADDR:PORT, [ADDR]:PORT or :PORT. */
static union endpoint parse_endpoint(const char *where)
{
	const char *colon = strrchr(where, ':') ?: "";
	struct in6_addr address;
	char host[64] = "::";
	uint64_t port;

	if (*colon && colon > where)
		snprintf(host, sizeof(host), "%.*s", (int)(colon - where),
			 where);
	if (!*colon || !parse_uint(colon + 1, &port) || port > UINT16_MAX ||
	    (strchr(where, ':') != colon && *where != '[') ||
	    !address_parse(same_word(host, "localhost") ? "127.0.0.1" : host,
			   &address))
		die_usage("bad listen \"%.64s\": give an address and a port, as in 192.0.2.1:9873 or [::1]:9873",
			  where);
	return endpoint(&address, port, 0);
}

static int listen_on(const char *where, union endpoint *end)
{
	int fd, on = 1, off = 0, type = SOCK_STREAM | SOCK_NONBLOCK;
	socklen_t len = sizeof(*end);

	*end = parse_endpoint(where);
	fd = socket(end->any.sa_family, type, 0);
	/* Without IPv6, every address is the same zeros in IPv4's form. */
	if (fd < 0 && errno == EAFNOSUPPORT && *where == ':') {
		end->any.sa_family = AF_INET;
		fd = socket(AF_INET, type, 0);
	}
	if (fd >= 0) {
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	}
	if (fd < 0 || bind(fd, &end->any, len) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, &end->any, &len))
		die("cannot listen on %s: %s: choose another address or port with \"listen\"",
		    where, strerror(errno));
	return fd;
}

static void stop(int signal)
{
	stopping = true;
}

static bool serve_a_while(struct MHD_Daemon *daemon)
{
	struct pollfd ready = {
		MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
		POLLIN, 0
	};
	MHD_UNSIGNED_LONG_LONG ms = 1000;

	MHD_get_timeout(daemon, &ms);
	poll(&ready, 1, ms < 1000 ? ms : 1000);
	return MHD_run(daemon) == MHD_YES;
}

static int serve(struct args *args)
{
	struct scrape_limits limits = scrape_defaults;
	const char *where = "127.0.0.1:9873";
	struct MHD_Daemon *daemon;
	char host[NI_MAXHOST], port[NI_MAXSERV];
	union endpoint end;
	int fd;

	while (args_left(args)) {
		if (arg_is(args, "listen"))
			where = arg_text(args);
		else if (arg_is(args, "token-file"))
			token_load(arg_text(args));
		else if (!scrape_parse(&limits, args))
			arg_unknown(args);
	}
	if (options.file)
		input_open();
	/* Or each scrape would hand its pages back, and fault in new ones. */
	mallopt(M_TOP_PAD, 1 << 20);
	fd = listen_on(where, &end);
	/* Its own limit leaves room for evicted connections yet to close. */
	daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, &limits,
				  MHD_OPTION_LISTEN_SOCKET, fd,
				  MHD_OPTION_NOTIFY_CONNECTION, note_visit,
				  NULL,
				  MHD_OPTION_CONNECTION_LIMIT,
				  2 * MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, MAX_SECONDS,
				  MHD_OPTION_CONNECTION_MEMORY_LIMIT,
				  (size_t)MAX_REQUEST, MHD_OPTION_END);
	if (!daemon)
		die("cannot start the HTTP server: raise the limits on memory and open files");
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	signal(SIGPIPE, SIG_IGN);
	getnameinfo(&end.any, sizeof(end), host, sizeof(host), port,
		    sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	warning(strchr(host, ':') ? "serving http://[%s]:%s/metrics" :
				    "serving http://%s:%s/metrics", host, port);
	while (!stopping) {
		if (!serve_a_while(daemon))
			die("the HTTP server failed: start it again");
		while (visit_count &&
		       monotonic_seconds() - visits[0].began > MAX_SECONDS)
			evict_oldest();
	}
	MHD_stop_daemon(daemon);
	return 0;
}

COMMAND(serve, .object = "serve", .run = serve,
	.summary = "What \"rocetel serve\" runs");
