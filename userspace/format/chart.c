// SPDX-License-Identifier: GPL-2.0
#include <langinfo.h>
#include <locale.h>

#include "format/print.h"

#define LEVELS 8

static const char *const bars[][LEVELS] = {
	{ ".", ",", ":", "-", "=", "+", "*", "#" },
	{ "\u2581", "\u2582", "\u2583", "\u2584",
	  "\u2585", "\u2586", "\u2587", "\u2588" },
};

static bool unicode;

void chart_init(void)
{
	setlocale(LC_CTYPE, "");
	unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
}

const char *chart_bar(double value, double highest)
{
	if (!(value > 0))
		return " ";
	return bars[unicode][(int)ceil(fmin(value / highest, 1) * LEVELS) - 1];
}
