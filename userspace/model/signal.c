// SPDX-License-Identifier: GPL-2.0
#include "lib/text.h"
#include "model/pace.h"
#include "model/signal.h"

/* For each gauge, the best comes first. */
const struct signal signals[SIGNALS] = {
	{ "rx paused", PAUSED, C(RX_PAUSE_US), 0 },
	{ "tx paused", PAUSING, C(TX_PAUSE_US), 0 },
	{ "rx PFC", PAUSED, C(RX_PAUSE_FRAMES), C(RX_PAUSE_US) },
	{ "tx PFC", PAUSING, C(TX_PAUSE_FRAMES), C(TX_PAUSE_US) },
	{ "rx paused", PAUSED, C(RX_LINK_PAUSE_US), 0 },
	{ "tx paused", PAUSING, C(TX_LINK_PAUSE_US), 0 },
	{ "CE marks", MARKS, C(RX_CE_PACKETS), 0 },
	{ "rx CNPs", CNPS, C(RX_CNP_PACKETS), 0 },
	{ "tx CNPs", GAUGES, C(TX_CNP_PACKETS), 0 },
	{ "loss", LOSS, 0, 0 },
	{ "rx RoCE", RX, C(RX_BYTES), 0 },
	{ "tx RoCE", TX, C(TX_BYTES), 0 },
	{ "rx all", RX, C(RX_ETH_BYTES), 0 },
	{ "tx all", TX, C(TX_ETH_BYTES), 0 },
};

double rate_as_level(enum rocetel_counter_unit unit, double rate)
{
	/* The NIC's clock and ours are read a little apart. */
	if (unit == UNIT(US))
		return fmin(rate / 1e4, 100);
	return unit == UNIT(BYTES) ? rate * 8 : rate;
}

const char *level_unit(enum rocetel_counter_unit unit)
{
	if (unit == UNIT(US))
		return "%";
	return unit == UNIT(BYTES) ? "b/s" : "/s";
}

struct level signal_level(const struct signal *signal, const struct row *row,
			  unsigned int nest)
{
	struct level level = { .unit = counters[signal->counter].unit };
	struct rise rise;
	double rate;

	if (signal->better && row_rise(row, nest, signal->better).nest)
		return level;
	for (unsigned int id = 1; id < COUNTERS; id++) {
		if (signal->counter ? id != signal->counter :
				      !(counters[id].traits & TRAIT(LOSS_SIGN)))
			continue;
		rise = row_rise(row, nest, id);
		rise_rate(rise, &rate);
		level.value += rate_as_level(level.unit, rate);
		level.rise += rise.count;
		level.nest = level.nest ?: rise.nest;
	}
	return level;
}

struct level gauge_level(enum gauge gauge, const struct row *row)
{
	unsigned int pace = gauge == TX ? A(TX_PACKETS_PER_S) :
					  A(RX_PACKETS_PER_S);
	struct level best = {}, one;

	for_each_ptr(signal, signals, SIGNALS) {
		if (signal->gauge != gauge)
			continue;
		one = signal_level(signal, row, BEST_SOURCE);
		if (!one.nest)
			one = signal_level(signal, row, A(EXPOSURE));
		/* A port may have PFC, and be stopped by link pauses. */
		if (!best.nest ||
		    (!best.value && one.value && one.unit == UNIT(US)))
			best = one;
	}
	if (!best.nest && gauge <= TX && pace_has_bits(row, pace))
		best = (struct level){
			pace_bits(row, pace), 0, UNIT(BYTES), A(PROGRESS)
		};
	return best;
}

struct level shown_level(const struct snapshot *shot, const struct row *row,
			 enum gauge gauge)
{
	struct level one, level = gauge_level(gauge, row);
	bool pause = gauge == PAUSED || gauge == PAUSING;
	bool qp = row_has(row, A(LQPN));

	if (qp ? level.nest || gauge <= TX : !pause)
		return level;
	for_each_row(prio, &shot->rows[PRIORITIES]) {
		if (!row_same(prio, row, A(PORT_ID)) ||
		    (qp && !row_same(prio, row, A(PRIO))))
			continue;
		one = gauge_level(gauge, prio);
		if (qp && one.nest)
			one.nest = A(EXPOSURE);
		if (one.nest && (!level.nest || (one.unit == level.unit ?
						 one.value > level.value :
						 one.value || !level.value)))
			level = one;
	}
	return level;
}

const char *level_text(struct level level, char *buffer)
{
	if (!level.nest)
		return "-";
	*buffer = '<';
	if (level.unit != UNIT(US) || !level.value)
		text_scaled(level.value, buffer + (level.value &&
						   level.nest == A(PROGRESS)));
	else if (level.value < 0.05)
		strcpy(buffer, "<.1%");
	else
		sprintf(buffer, "%.*f%%", level.value < 99.95, level.value);
	return strcat(buffer,
		      level.nest == A(EXPOSURE) && level.value ? "*" : "");
}
