// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <sys/stat.h>

#include "model/filter.h"
#include "model/label.h"
#include "model/rate.h"

#define LINK_NAME_MAX 75

uint32_t home_netns;

static struct prefix parse_prefix(struct args *args)
{
	const char *text = arg_text(args), *slash = strchrnul(text, '/');
	uint64_t bits = 128;
	struct prefix to;
	char bare[64];
	bool four;

	snprintf(bare, sizeof(bare), "%.*s", (int)(slash - text), text);
	four = *slash && !strchr(bare, ':');
	if (!address_parse(bare, &to.address) ||
	    (*slash && !parse_uint(slash + 1, &bits)) ||
	    bits > 128U - 96 * four)
		die_usage("bad %s \"%.64s\": give an IPv4 or IPv6 address, or a prefix such as 10.1.0.0/16",
			  args->keyword, text);
	to.bits = bits + 96 * four;
	return to;
}

/* A netdev's name has neither "/" nor ":", so those come before a port. */
static const char *parse_port(struct args *args)
{
	const char *text = arg_text(args), *mark = strpbrk(text, "/:");
	char *name = NULL;
	uint64_t port;

	if (strlen(text) > LINK_NAME_MAX ||
	    (mark && (mark == text || !parse_uint(mark + 1, &port))))
		die_usage("bad %s \"%.64s\": give a netdev of at most 15 bytes, or an RDMA device, as in mlx5_0 or mlx5_0/1",
			  args->keyword, text);
	if (!mark)
		return text;
	append(&name, "%.*s/%ju", (int)(mark - text), text, (uintmax_t)port);
	return name;
}

static uint32_t parse_netns(struct args *args)
{
	const char *text = arg_text(args);
	char path[PATH_MAX];
	unsigned int linked;
	uint64_t inode;
	struct stat st;

	snprintf(path, sizeof(path), "%s%s",
		 strchr(text, '/') ? "" : "/run/netns/", text);
	if (!stat(path, &st))
		return st.st_ino;
	if (parse_uint(text, &inode) && inode && inode <= UINT32_MAX)
		return inode;
	if (sscanf(text, "net:[%u]", &linked) == 1 && linked)
		return linked;
	die("no network namespace \"%.64s\": give its inode number, its path, or a name from \"ip netns\"",
	    text);
}

static bool take(struct filter *filter, struct args *args, unsigned int bit,
		 const char *keyword)
{
	if (!bit || !arg_is(args, keyword))
		return false;
	if (filter->given & bit)
		die_usage("\"%s\" is given twice: keep one", keyword);
	filter->given |= bit;
	return true;
}

void filter_parse_field(struct filter *filter, struct args *args,
			unsigned int attr)
{
	struct filter_field *field = &filter->fields[filter->field_count];
	const struct field *spec = &schema_row.fields[attr];

	if (filter->field_count++ == FILTER_MAX_FIELDS)
		die_usage("too many filters: give at most %d columns",
			  FILTER_MAX_FIELDS);
	filter->given |= FILTER_FIELDS;
	*field = (struct filter_field){ .attr = attr };
	if (spec->type == FIELD_BINARY) {
		field->prefix = parse_prefix(args);
		return;
	}
	field->text = arg_text(args);
	if (spec->detail && spec->detail != &schemas[SCHEMA_BOOLEAN] &&
	    schema_find(spec->detail, field->text) < 0)
		die_usage("bad %s \"%.64s\": give a value that its column can show",
			  spec->key, field->text);
}

static bool parse_qp_field(struct filter *filter, struct args *args)
{
	static const unsigned int attrs[] = {
		A(OWNER), A(COMM), A(CGROUP), A(RQPN), A(SRC), A(SPORT),
		A(TYPE), A(STATE), A(DSCP), A(VLAN), A(COUNTER_SET), A(JOB),
		A(STEP), A(RANK), A(POD), A(NAMESPACE), A(CONTAINER), A(DEVX),
	};

	for_each(attr, attrs, ARRAY_SIZE(attrs)) {
		if (arg_is(args, schema_row.fields[attr].key)) {
			filter_parse_field(filter, args, attr);
			return true;
		}
	}
	return false;
}

bool filter_parse(struct filter *filter, struct args *args,
		  unsigned int allowed)
{
	unsigned int dev = allowed & FILTER_DEV, dst = allowed & FILTER_DST;

	if (take(filter, args, allowed & FILTER_LINK, "link"))
		filter->link = parse_port(args);
	else if (take(filter, args, dev, "dev") ||
		 take(filter, args, dev, "port") ||
		 take(filter, args, dev, "link"))
		filter->dev = parse_port(args);
	else if (take(filter, args, allowed & FILTER_NETNS, "netns"))
		filter->netns = parse_netns(args);
	else if (take(filter, args, allowed & FILTER_LQPN, "lqpn"))
		filter->lqpn = arg_uint(args, 0, 0xffffff);
	else if (take(filter, args, allowed & FILTER_PID, "pid"))
		filter->pid = arg_uint(args, 1, INT32_MAX);
	else if (take(filter, args, dst, "dst") ||
		 take(filter, args, dst, "peer"))
		filter->dst = parse_prefix(args);
	else if (take(filter, args, allowed & FILTER_PRIO, "prio"))
		filter->prio = arg_uint(args, 0, 7);
	else
		return take(filter, args, allowed & FILTER_CLOSED, "closed") ||
		       take(filter, args, allowed & FILTER_FAILED, "failed") ||
		       take(filter, args, allowed & FILTER_CONGESTED,
			    "congested") ||
		       (allowed & FILTER_LQPN && parse_qp_field(filter, args));
	return true;
}

struct filter filter_port_of(const struct row *row)
{
	return (struct filter){
		.given = (row_has(row, A(NETDEV)) ?
			  FILTER_DEV | FILTER_NETDEV : 0) |
			 (row_has(row, A(NETNS)) ? FILTER_NETNS : 0),
		.dev = row_str(row, A(NETDEV)),
		.netns = row_uint(row, A(NETNS)),
	};
}

struct filter filter_only(const struct filter *filter, unsigned int allowed)
{
	struct filter part = filter ? *filter : (struct filter){};

	if (part.given & FILTER_LINK & ~allowed && !(part.given & FILTER_DEV)) {
		part.given |= FILTER_DEV;
		part.dev = part.link;
	}
	part.given &= allowed;
	return part;
}

bool names_link(const char *name, const struct row *row)
{
	const char *link = row_str(row, A(LINK));
	size_t len = strlen(name);

	return link && !strncasecmp(link, name, len) &&
	       (!link[len] || link[len] == '/');
}

/* Without "netns", the name of a netdev is one in the reader's namespace. */
static bool names_port(const struct filter *filter, const char *name,
		       const struct row *row)
{
	return names_link(name, row) ||
	       (!strcasecmp(name, row_str(row, A(NETDEV)) ?: "") &&
		(filter->given & FILTER_NETNS || !row_has(row, A(NETNS))));
}

static bool in_prefix(const struct prefix *prefix, const struct row *row,
		      unsigned int attr)
{
	const unsigned char *bytes = prefix->address.s6_addr;
	size_t whole = prefix->bits / 8, rest = prefix->bits % 8;
	struct in6_addr found = row_address(row, attr);

	return row_has(row, attr) && !memcmp(bytes, &found, whole) &&
	       (!rest || (bytes[whole] ^ found.s6_addr[whole]) < 256 >> rest);
}

/* A field matches as its column shows it, or as JSON does. */
static bool has_field(const struct row *row, const struct filter_field *field)
{
	const struct field *spec = &schema_row.fields[field->attr];
	const char *text = field->text;
	char buffer[TEXT_MAX];
	uint64_t number;

	if (!text)
		return in_prefix(&field->prefix, row, field->attr);
	if (field->attr == A(SOURCE))
		return row_has(row, schema_find(&schema_row, text));
	if (spec->type <= FIELD_UINT && parse_uint(text, &number) &&
	    field->attr != A(PFC_MASK))
		return row_is(row, field->attr, number);
	return same_word(text, row_label(row, field->attr, buffer) ?: "-") ||
	       same_word(text, row_text(row, field->attr, buffer) ?: "") ||
	       (field->attr == A(OWNER) &&
		same_word(text, row_text(row, A(COMM), buffer) ?: ""));
}

static bool is_congested(const struct row *qp)
{
	const unsigned int signs = TRAIT(ECN_SIGN) | TRAIT(LOSS_SIGN);
	uint64_t value;

	for (unsigned int id = 1; id < COUNTERS; id++) {
		if (counters[id].traits & signs &&
		    row_value(qp, row_source(qp, id), id, &value) && value)
			return true;
	}
	return false;
}

bool filter_match(const struct filter *filter, const struct row *row)
{
#define FAILS(keyword, test) (filter->given & FILTER_##keyword && !(test))
	uint32_t netns = row_uint(row, A(NETNS)) ?: home_netns;

	for_each_ptr(field, filter->fields, filter->field_count) {
		if (FAILS(FIELDS, has_field(row, field)))
			return false;
	}
	return !(FAILS(NETNS, filter->netns == netns) ||
		 FAILS(DEV, names_port(filter, filter->dev, row)) ||
		 FAILS(LINK, names_port(filter, filter->link, row)) ||
		 FAILS(LQPN, row_is(row, A(LQPN), filter->lqpn)) ||
		 FAILS(PID, row_is(row, A(PID), filter->pid)) ||
		 FAILS(PRIO, row_is(row, A(PRIO), filter->prio)) ||
		 FAILS(DST, in_prefix(&filter->dst, row, A(DST))) ||
		 FAILS(FAILED, row_has(row, A(FAILED_AT))) ||
		 FAILS(CONGESTED, is_congested(row)));
}
