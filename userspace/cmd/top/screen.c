// SPDX-License-Identifier: GPL-2.0
/* The terminal: draw frames, and obey keys. */
#include <ctype.h>
#include <curses.h>
#include <poll.h>

#include "cmd/command.h"
#include "cmd/top/top.h"

#define KEYS "q quit  Sort: r rate m marks c CNPs l loss p paused  g group  v view  f freeze"

static void draw_line(int y, const char *text)
{
	bool heading = *text == HEADING;

	/* What wraps is wiped, as the next line is. */
	mvaddstr(y, 0, text + heading);
	move(y + 1, 0);
	if (y + 1 < LINES)
		clrtobot();
	if (heading)
		mvchgat(y, 0, -1, A_REVERSE, 0, NULL);
}

static void draw(struct top *top)
{
	char *frame = top_frame(top, COLS, LINES > 1 ? LINES - 1 : 1);
	char *rest = frame, *line;

	erase();
	for (int y = 0; y < LINES - 1 && (line = strsep(&rest, "\n")); y++)
		draw_line(y, line);
	attron(A_BOLD);
	mvaddnstr(LINES - 1, 0, KEYS, COLS);
	attroff(A_BOLD);
	refresh();
	free(frame);
}

static void scroll_by(struct top *top, int lines)
{
	top->scroll = fmax((double)top->scroll + lines, 0);
}

static void obey(struct top *top, int key)
{
	for (enum sort sort = 0; sort < SORTS; sort++) {
		if (key == *sort_names[sort]) {
			top->sort = sort;
			top->scroll = 0;
		}
	}
	if (key == 'g')
		top->grouping = (top->grouping + 1) % GROUPINGS;
	else if (key == 'v')
		top->panes = (top->panes + 1) % PANE_CHOICES;
	else if (key == 'f' || key == ' ')
		top->frozen = !top->frozen;
	else if (key == KEY_DOWN || key == KEY_UP)
		scroll_by(top, key == KEY_UP ? -1 : 1);
	else if (key == KEY_NPAGE || key == KEY_PPAGE)
		scroll_by(top, (key == KEY_PPAGE ? -LINES : LINES) / 3);
	else if (key == KEY_HOME)
		top->scroll = 0;
}

/* Returns false if the user quits, or the terminal goes. */
static bool interact_until(struct top *top, double end)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	double left;
	int key;

	do {
		while ((key = getch()) != ERR) {
			key = key < KEY_MIN ? tolower(key) : key;
			if (key == 'q')
				return false;
			obey(top, key);
		}
		draw(top);
		left = fmax(end - monotonic_seconds(), 0);
		/* A resize cuts this short, and getch() then takes it in. */
		poll(&keyboard, 1, ceil(left * 1e3));
		if (keyboard.revents & ~POLLIN)
			return false;
	} while (monotonic_seconds() < end);
	return true;
}

int top_screen(struct top *top)
{
	SCREEN *screen = newterm(NULL, stdout, stdin);
	uint64_t readings = 0;
	int err = 0;

	if (!screen)
		die("unknown terminal \"%.64s\": set TERM, or pipe the output for plain lines",
		    getenv("TERM") ?: "");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	while (!err &&
	       interact_until(top, monotonic_seconds() + options.interval) &&
	       (!options.count || readings++ < options.count)) {
		if (top->frozen || options.file)
			continue;
		err = input_read(&top->shot, TOP_KINDS, &top->filter);
		top_update(top);
	}
	endwin();
	delscreen(screen);
	return err;
}
