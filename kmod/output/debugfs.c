// SPDX-License-Identifier: GPL-2.0
/* Views for people, made from the messages that netlink would send. Each line
 * is whole, with its keys and one source, so that grep loses nothing.
 */
#include <linux/debugfs.h>
#include <linux/pid_namespace.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>
#include <net/genetlink.h>

#include "model/status.h"
#include "output/names.h"
#include "output/output.h"
#include "output/rows.h"

/* One with no width has no title, and is shown as key=value if it is there. */
struct column {
	u16 attr;
	u16 width;
};

struct view {
	const char *name;
	rocetel_next_fn *next;
	const struct column *columns;
	bool closed;
};

struct file_state {
	const struct view *view;
	loff_t pos;
	struct rocetel_cursor at, after;
	struct rocetel_query query;
	struct sk_buff *row;
};

static const struct column port_columns[] = {
	{ A(NETDEV), 15 }, { A(LINK), 12 }, { A(DRIVER), 10 }, { A(UP), 5 },
	{ A(SPEED_MBPS), 10 }, { A(PFC_MASK), 8 }, { A(TAPPED), 6 },
	{ A(AGE_MS), 6 }, { A(NETNS) }, {}
};

static const struct column prio_columns[] = {
	{ A(NETDEV), 15 }, { A(LINK), 12 }, { A(PRIO), 4 }, { A(PFC), 5 },
	{ A(QPS), 6 }, { A(NETNS) }, {}
};

static const struct column qp_columns[] = {
	{ A(NETDEV), 15 }, { A(LINK), 12 }, { A(LQPN), 8 }, { A(RQPN), 8 },
	{ A(TYPE), 4 }, { A(STATE), 5 }, { A(PID), 7 }, { A(COMM), 15 },
	{ A(DST), 15 }, { A(PRIO), 4 }, { A(CLOSED_AT) }, { A(ENDING) },
	{ A(FAILED_AT) }, { A(FAILURE) }, { A(SUSPECT) }, { A(OWNER) },
	{ A(CGROUP) }, { A(SRC) }, { A(SPORT) }, { A(DSCP) }, { A(NETNS) }, {}
};

static const struct column flow_columns[] = {
	{ A(NETDEV), 15 }, { A(LINK), 12 }, { A(SRC), 15 }, { A(DST), 15 },
	{ A(SPORT), 5 }, { A(DQPN), 8 }, { A(DSCP), 4 }, { A(PRIO), 4 },
	{ A(IDLE_MS), 7 }, { A(NETNS) }, {}
};

static const struct column event_columns[] = {
	{ A(TIME), 24 }, { A(EVENT), 17 }, { A(NETDEV), 15 }, { A(LINK), 12 },
	{ A(PRIO), 4 }, { A(DIRECTION) }, { A(LENGTH_MS) }, { A(COUNT) },
	{ A(UP) }, { A(LQPN) }, { A(STATE) }, { A(PID) }, { A(COMM) },
	{ A(OWNER) }, { A(CGROUP) }, { A(SRC) }, { A(DST) }, { A(ENDING) },
	{ A(FAILURE) }, { A(ERRNO) }, { A(ESTIMATED) }, { A(SOURCE) },
	{ A(NETNS) }, {}
};

static const struct view views[] = {
	{ "events", rocetel_next_event, event_columns },
	{ "ports", rocetel_next_port, port_columns },
	{ "priorities", rocetel_next_prio, prio_columns },
	{ "qps", rocetel_next_qp, qp_columns },
	{ "closed_qps", rocetel_next_qp, qp_columns, true },
	{ "flows", rocetel_next_flow, flow_columns },
};

static struct dentry *directory;

static u64 number_of(const struct nlattr *attr)
{
	return nla_len(attr) == sizeof(u64) ? nla_get_u64(attr) :
					      nla_get_u32(attr);
}

static const struct nlattr *find(const struct sk_buff *row, int type)
{
	return nla_find((struct nlattr *)row->data, row->len, type);
}

/* Names can hold anything, and must stay one word. */
static void show_word(struct seq_file *m, const u8 *text)
{
	for (; *text; text++)
		seq_printf(m, *text > ' ' && *text < 0x7f && *text != '\\' ?
			      "%c" : "\\%03o", *text);
}

static void show_value(struct seq_file *m, const struct nlattr *attr)
{
	const struct field *field = &fields[nla_type(attr)];
	time64_t seconds;

	if (field->type == STRING) {
		show_word(m, nla_data(attr));
	} else if (field->type == BINARY && nla_len(attr) == sizeof(__be32)) {
		seq_printf(m, "%pI4", nla_data(attr));
	} else if (field->type == BINARY) {
		seq_printf(m, "%pI6c", nla_data(attr));
	} else if (field->type == U64) {
		seconds = nla_get_u64(attr) / NSEC_PER_SEC;
		seq_printf(m, "%ptT.%03lluZ", &seconds,
			   nla_get_u64(attr) % NSEC_PER_SEC / NSEC_PER_MSEC);
	} else if (field->type == FLAG) {
		seq_puts(m, "true");
	} else if (field->names) {
		seq_puts(m, field->names[nla_get_u32(attr)]);
	} else if (nla_type(attr) == A(PFC_MASK)) {
		seq_printf(m, "%#04x", nla_get_u32(attr));
	} else {
		seq_printf(m, "%llu", number_of(attr));
	}
}

static void show_pair(struct seq_file *m, const struct nlattr *attr)
{
	seq_printf(m, " %s=", fields[nla_type(attr)].key);
	show_value(m, attr);
}

static void show_columns(struct seq_file *m, const struct file_state *state)
{
	const struct column *column;
	const struct nlattr *attr;

	for (column = state->view->columns; column->attr; column++) {
		attr = find(state->row, column->attr);
		if (!column->width) {
			if (attr)
				show_pair(m, attr);
			continue;
		}
		seq_setwidth(m, column->width);
		if (attr)
			show_value(m, attr);
		else
			seq_putc(m, '-');
		seq_pad(m, ' ');
	}
}

static void show_header(struct seq_file *m, const struct column *column)
{
	char title[32];

	for (; column->width; column++) {
		string_upper(title, fields[column->attr].key);
		seq_printf(m, "%-*s ", column->width, title);
	}
	seq_puts(m, " DETAILS\n");
}

/* Rarer counters are left out while they are 0. Returns whether it showed. */
static bool show_source(struct seq_file *m, const struct file_state *state,
			const char *prefix, const char *source,
			const struct nlattr *counters)
{
	const struct nlattr *attr;
	int left, id;

	if (!counters || !nla_len(counters))
		return false;
	show_columns(m, state);
	seq_printf(m, " source=%s%s", prefix, source);
	nla_for_each_nested(attr, counters, left) {
		id = nla_type(attr);
		if (number_of(attr) || rocetel_is(id, TRAIT(EXPOSURE)) ||
		    id <= CTR(TX_PACKETS))
			seq_printf(m, " %s=%llu", COUNTERS_names[id],
				   number_of(attr));
	}
	seq_putc(m, '\n');
	return true;
}

static bool is_set(const struct sk_buff *row, int type)
{
	return find(row, type) && number_of(find(row, type));
}

static void show_row(struct seq_file *m, const struct file_state *state)
{
	const struct nlattr *exposure = find(state->row, A(EXPOSURE)), *source;
	bool shown = false;
	int type;

	if (find(state->row, A(EVENT)))
		goto no_counters;
	for (type = A(HW); type <= A(UNATTRIBUTED); type++)
		shown |= show_source(m, state, "", fields[type].key,
				     find(state->row, type));
	if (exposure) {
		source = nla_find_nested(exposure, A(EXPOSURE_SOURCE));
		shown |= show_source(m, state, "exposure/",
				     SOURCE_names[nla_get_u32(source)],
				     nla_find_nested(exposure,
						     A(EXPOSURE_COUNTERS)));
	}

	/* A priority of which nothing is known gets no line of dashes. */
	if (shown || (state->view->next == rocetel_next_prio &&
		      !is_set(state->row, A(PFC)) &&
		      !is_set(state->row, A(QPS))))
		return;
no_counters:
	show_columns(m, state);
	seq_putc(m, '\n');
}

static struct rocetel_message new_row(struct file_state *state)
{
	skb_trim(state->row, 0);
	return (struct rocetel_message){
		state->row, init_net.ns.inum, task_active_pid_ns(current)
	};
}

static bool next_row(struct file_state *state, rocetel_next_fn *next)
{
	struct rocetel_message msg = new_row(state);
	bool found;

	rcu_read_lock();
	found = next(&state->query, &state->after, &msg);
	rcu_read_unlock();
	return found && !WARN_ON_ONCE(msg.full);
}

/* seq_file asks for a position again when its line did not fit. */
static void *row_at(struct file_state *state, loff_t pos)
{
	if (!pos)
		state->after = (struct rocetel_cursor){};
	if (pos != state->pos)
		state->at = state->after;
	state->pos = pos;
	if (!pos)
		return SEQ_START_TOKEN;

	state->after = state->at;
	return next_row(state, state->view->next) ? state : NULL;
}

static void *rows_start(struct seq_file *m, loff_t *pos)
{
	struct file_state *state = m->private;

	memset(&state->query.cache, 0, sizeof(state->query.cache));
	return row_at(state, *pos);
}

static void *rows_next(struct seq_file *m, void *row, loff_t *pos)
{
	return row_at(m->private, ++*pos);
}

static void rows_stop(struct seq_file *m, void *row)
{
}

static int rows_show(struct seq_file *m, void *row)
{
	const struct file_state *state = m->private;

	if (row == SEQ_START_TOKEN)
		show_header(m, state->view->columns);
	else
		show_row(m, state);
	return 0;
}

static const struct seq_operations rows_ops = {
	.start = rows_start,
	.next = rows_next,
	.stop = rows_stop,
	.show = rows_show,
};

static void show_module(struct seq_file *m, const struct nlattr *attr)
{
	const struct field *field = &fields[nla_type(attr)];
	const struct nlattr *inner;
	int left;

	if (field->type != NEST) {
		seq_printf(m, "module  %-22s ", field->key);
		show_value(m, attr);
		seq_putc(m, '\n');
		return;
	}
	nla_for_each_nested(inner, attr, left)
		seq_printf(m, "%-7s %-22s %llu\n", field->key,
			   field->names[nla_type(inner)], number_of(inner));
}

static int status_show(struct seq_file *m, void *unused)
{
	struct file_state *state = m->private;
	struct rocetel_message msg = new_row(state);
	const struct nlattr *first = (void *)state->row->data, *attr;
	int left, err = rocetel_put_status(&msg);

	if (err)
		return err;
	nla_for_each_attr(attr, first, state->row->len, left)
		if (nla_type(attr) != A(PAD))
			show_module(m, attr);

	state->after = (struct rocetel_cursor){};
	while (next_row(state, rocetel_next_poller)) {
		seq_puts(m, "poller ");
		nla_for_each_attr(attr, first, state->row->len, left)
			show_pair(m, attr);
		seq_putc(m, '\n');
	}
	return 0;
}

static void free_state(struct file_state *state)
{
	nlmsg_free(state->row);
	kfree(state);
}

/* The status file is the one with no view. */
static int view_open(struct inode *inode, struct file *file)
{
	struct file_state *state = kzalloc(sizeof(*state), GFP_KERNEL);
	int err = -ENOMEM;

	if (!state)
		return err;
	state->view = inode->i_private;
	rocetel_query_init(&state->query);
	state->query.privileged = true;
	state->query.closed = state->view && state->view->closed;
	state->row = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (state->row)
		err = state->view ? seq_open(file, &rows_ops) :
				    single_open(file, status_show, NULL);
	if (err)
		free_state(state);
	else
		((struct seq_file *)file->private_data)->private = state;
	return err;
}

static int view_release(struct inode *inode, struct file *file)
{
	free_state(((struct seq_file *)file->private_data)->private);
	return inode->i_private ? seq_release(inode, file) :
				  single_release(inode, file);
}

static const struct file_operations view_fops = {
	.owner = THIS_MODULE,
	.open = view_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = view_release,
};

/* They show every namespace, so they are root's alone. */
void rocetel_debugfs_init(void)
{
	int i;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(views); i++)
		debugfs_create_file(views[i].name, 0400, directory,
				    (void *)&views[i], &view_fops);
	debugfs_create_file("status", 0400, directory, NULL, &view_fops);
}

void rocetel_debugfs_exit(void)
{
	debugfs_remove_recursive(directory);
}
