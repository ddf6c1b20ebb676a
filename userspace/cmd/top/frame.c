// SPDX-License-Identifier: GPL-2.0
/* Lay out one frame as lines of text, for the screen and for pipes alike. */
#include "cmd/command.h"
#include "cmd/top/top.h"
#include "format/print.h"

/* What the fixed columns of each pane take. */
#define PORTS_FIXED	58
#define QPS_FIXED	52

struct frame {
	FILE *out;
	struct top *top;
	int port_width, spark_width, owner_width, peer_width;
	bool shared;		/* some figure had a star */
};

static const char *const titles[GAUGES] = {
	"RX_b/s", "TX_b/s", "PAUSED", "PAUSING", "MARK/s", "CNP/s", "LOSS/s",
};

static int within(int value, int least, int most)
{
	return value < least ? least : value > most ? most : value;
}

/* Long text loses its middle, as a pid or an address differs at the end. */
static void put_label(struct frame *frame, const char *text, int width)
{
	char head[TEXT_MAX];
	const char *tail;

	text = text ?: "-";
	if ((int)text_width(text) <= width) {
		fprintf(frame->out, "%s%*s ", text,
			width - (int)text_width(text), "");
		return;
	}
	for (tail = text; (*tail & 0xc0) == 0x80 ||
	     (int)text_width(tail) > width / 2; tail++)
		;
	width -= text_width(tail) + 1;
	for (size_t len = tail - text;; len--) {
		*(char *)mempcpy(head, text, len) = '\0';
		if ((text[len] & 0xc0) != 0x80 &&
		    (int)text_width(head) <= width)
			break;
	}
	fprintf(frame->out, "%s~%s%*s ", head, tail,
		width - (int)text_width(head), "");
}

/* With no levels, this puts the titles. A QP sends no pauses. */
static void put_levels(struct frame *frame, const struct level *levels,
		       bool of_qp)
{
	char buffer[TEXT_MAX];

	for (int i = 0; i < GAUGES; i++) {
		if (of_qp && i == PAUSING)
			continue;
		fprintf(frame->out, " %*s", 6 + (i == PAUSING),
			levels ? level_text(levels[i], buffer) : titles[i]);
		frame->shared |= levels && levels[i].nest == A(EXPOSURE) &&
				 levels[i].value;
	}
}

static double highest(const float *past, int count)
{
	double most = 0;

	while (count)
		most = fmax(most, past[PAST_LEN - count--]);
	return most;
}

static enum sort second_spark(const struct top *top)
{
	return top->sort == BY_RATE ? BY_PAUSED : top->sort;
}

static void put_spark(struct frame *frame, const struct port_line *line,
		      enum sort sort)
{
	double most = highest(line->past[sort], frame->spark_width);

	if (sort == BY_PAUSED && line->levels[PAUSED].unit == UNIT(US))
		most = fmax(most, 100);
	fputc(' ', frame->out);
	for (int i = PAST_LEN - frame->spark_width; i < PAST_LEN; i++)
		fputs(chart_bar(line->past[sort][i], most), frame->out);
}

static const char *source_text(const struct port_line *line)
{
	if (line->levels[MARKS].nest == A(WIRE))
		return "wire";
	return row_has(line->row, A(DERIVED)) ? "hw+d" : "hw";
}

static void put_port(struct frame *frame, const struct port_line *line)
{
	char buffer[TEXT_MAX];

	put_label(frame, row_port_text(line->row, buffer), frame->port_width);
	fprintf(frame->out, "%3s %-4s",
		row_text(line->row, A(PRIO), buffer) ?: "all",
		source_text(line));
	put_levels(frame, line->levels, false);
	put_spark(frame, line, BY_RATE);
	put_spark(frame, line, second_spark(frame->top));
	fputc('\n', frame->out);
}

/* 0 is not worth a line. When lines are short, the lower ones go first. */
static int interest(const struct frame *frame, const struct port_line *line)
{
	bool is_port = !row_has(line->row, A(PRIO));

	for (enum sort sort = BY_MARKS; sort < SORTS; sort++) {
		if (highest(line->past[sort], frame->spark_width))
			return is_port ? 3 : 4;
	}
	if (is_port)
		return 2;
	return row_uint(line->row, A(QPS)) ||
	       highest(line->past[BY_RATE], frame->spark_width);
}

#define INTERESTS 5

/* Returns the lines used, of at most room. */
static int put_ports(struct frame *frame, int room)
{
	const struct top *top = frame->top;
	int quota[INTERESTS] = {}, wanted = 0, shown = 0, level;

	for_each_ptr(port, top->ports, top->port_count) {
		level = interest(frame, port);
		quota[level] += !!level;
		wanted += !!level;
	}
	room -= 1 + (wanted >= room);
	for (level = INTERESTS - 1; level; level--) {
		quota[level] = within(room - shown, 0, quota[level]);
		shown += quota[level];
	}

	fprintf(frame->out, "%c%-*s PRI SRC ", HEADING, frame->port_width,
		"PORT");
	put_levels(frame, NULL, false);
	fprintf(frame->out, " %-*s %s\n", frame->spark_width, "rate",
		sort_names[second_spark(frame->top)]);
	for_each_ptr(one, top->ports, top->port_count) {
		if (quota[interest(frame, one)]-- > 0)
			put_port(frame, one);
	}
	if (shown < wanted)
		fprintf(frame->out, "(%d quieter lines are hidden)\n",
			wanted - shown);
	return 1 + shown + (shown < wanted);
}

static void put_qp(struct frame *frame, const struct qp_line *line)
{
	const unsigned int labels[] = { A(NETDEV), A(PRIO), A(OWNER), A(DST) };
	const int widths[] = {
		frame->port_width, 1, frame->owner_width, frame->peer_width,
	};
	char text[TEXT_MAX];

	for_each(attr, labels, ARRAY_SIZE(labels))
		put_label(frame, line->differs & BIT(attr_at) ? "+" :
			  row_label(line->qp, attr, text), widths[attr_at]);
	fprintf(frame->out, "%5ju", frame->top->grouping == EACH_QP ?
		(uintmax_t)row_uint(line->qp, A(LQPN)) : line->count);
	put_levels(frame, line->levels, true);
	fputc('\n', frame->out);
}

static void put_qps(struct frame *frame, int room)
{
	struct top *top = frame->top;
	struct qp_line *lines;
	size_t i, count;

	if (top->shot.unprivileged) {
		fputs("QPs are shown only with CAP_NET_ADMIN: run it as root.\n",
		      frame->out);
		return;
	}
	fprintf(frame->out, "%c%-*s P %-*s %-*s %5s", HEADING,
		frame->port_width, "PORT", frame->owner_width, "OWNER",
		frame->peer_width, "PEER",
		top->grouping == EACH_QP ? "LQPN" : "QPS");
	put_levels(frame, NULL, true);
	fputc('\n', frame->out);

	/* The heading and the footnote take a line each. */
	room = within(room - 2, 1, INT32_MAX);
	lines = top_rank(top, &count);
	top->scroll = within(count - room, 0, top->scroll);
	for (i = top->scroll; i < count && i < top->scroll + room; i++)
		put_qp(frame, &lines[i]);
	if (i - top->scroll < count)
		fprintf(frame->out, "(%zu-%zu of %zu) ", top->scroll + 1, i,
			count);
	if (frame->shared)
		fputs("* is the figure of the QP's whole priority", frame->out);
	fputc('\n', frame->out);
	free(lines);
}

static void put_summary(struct frame *frame)
{
	const struct top *top = frame->top;
	char text[TEXT_MAX];

	text_time(top->shot.time, "%T", text);
	fprintf(frame->out, "rocetel %s, ", top->frozen ? "FROZEN" : text);
	fprintf(frame->out, "every %s. Ports: %zu. ",
		text_duration(options.interval, text),
		top->shot.rows[PORTS].count);
	if (!top->shot.unprivileged)
		fprintf(frame->out, "QPs: %zu, by %s",
			top->shot.rows[QPS].count, sort_names[top->sort]);
	if (!top->shot.unprivileged && top->grouping != EACH_QP)
		fprintf(frame->out, " for each %s",
			grouping_names[top->grouping]);
	fputc('\n', frame->out);
}

static void share_width(struct frame *frame, int width)
{
	const struct rows *ports = &frame->top->shot.rows[PORTS];
	char text[TEXT_MAX];
	int longest = 4, left;
	const char *name;

	for_each_row(port, ports) {
		name = row_port_text(port, text) ?: "";
		longest = within(text_width(name), longest, 26);
	}
	frame->port_width = within(width - 72, 4, longest);
	left = width - frame->port_width;
	frame->spark_width = within((left - PORTS_FIXED - 3) / 2, 4, PAST_LEN);
	frame->peer_width = within((left - QPS_FIXED) / 2, 7, 39);
	left -= frame->peer_width;
	frame->owner_width = within(left - QPS_FIXED, 7, 32);
}

char *top_frame(struct top *top, int width, int height)
{
	struct frame frame = { .top = top };
	int room = height - 1;
	size_t size;
	char *text;

	frame.out = must(open_memstream(&text, &size));
	share_width(&frame, width);
	put_summary(&frame);
	if (!height)
		put_ports(&frame, INT32_MAX);
	else if (top->panes != QPS_ONLY)
		room -= put_ports(&frame, top->panes == PORTS_ONLY ?
				  room : room / 2);
	if (top->panes != PORTS_ONLY)
		put_qps(&frame, height ? room : (int)top->lines + 2);
	fclose(frame.out);
	return text;
}
