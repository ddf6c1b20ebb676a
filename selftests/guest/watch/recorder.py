# SPDX-License-Identifier: GPL-2.0
# check: past_events
# slow: every_series_at_once what_cannot_be_kept_is_counted
# also: sanitizer:a_small_recorder,past_events
# also: arm64:a_small_recorder
"""What the module still knows afterwards: a day of samples, and events."""

import re
import time
from collections import defaultdict, namedtuple

from _watch import NOBODY, total
from lib import (check, cmd, defer, eq, has, insmod, load, main, note,
                 read, rocetel, row, scale, wait_until)
from lib.monitor import Monitor
from lib.polls import counters, next_reads, port, prio
from lib.simnic import SimNic, ethtool_stats

HOUR_MS = 3600000
Sample = namedtuple("Sample", "series age span total peak storm")


class Day:
    """The recorder's own code, run on a made-up clock."""

    def __init__(self, **parameters):
        insmod("recorder_day", **parameters)
        lines = defaultdict(list)
        for line in read("/sys/kernel/debug/recorder_day").splitlines():
            kind, *numbers = line.split()
            lines[kind].append([int(number) for number in numbers])
        self.covers, self.bytes, self.evicted, self.dumped = lines["kept"][0]
        self.fed = {series: rest for series, *rest in lines["fed"]}
        self.samples = [Sample(*numbers) for numbers in lines["sample"]]

    def check_whole(self):
        for series, (fed, peak) in self.fed.items():
            own = [each for each in self.samples if each.series == series]
            eq((sum(each.total for each in own),
                max(each.peak for each in own)), (fed, peak), series)
            check(all(a.age >= b.age + b.span - 1
                      for a, b in zip(own, own[1:])), "samples overlap")
        eq(self.dumped, sum(fed for fed, _ in self.fed.values()), "slow dump")
        eq(self.evicted, 0)
        check(self.covers >= 24 * HOUR_MS, self.covers)

    def longest(self, wanted):
        return max(each.span for each in self.samples if wanted(each))


def test_a_day_of_a_busy_port():
    day = Day(history_len=1024, nr_series=5, step_s=5)
    day.check_whole()
    check(day.bytes <= 960 << 10, day.bytes)
    spans = [day.longest(lambda each: each.age < age)
             for age in (HOUR_MS / 4, HOUR_MS, 24 * HOUR_MS)]
    storm = day.longest(lambda each: each.storm and each.age > 22 * HOUR_MS)
    note(f"longest samples, in ms: {spans}, and {storm} in the worst storm")
    check(spans[0] <= 60000 and spans[2] <= HOUR_MS and storm <= 100)
    eq(sum(each.total for each in day.samples
           if each.storm and each.age > 22 * HOUR_MS) // 10**5, 140,
       "the 14 s storm, after 22 short ones")


def test_a_small_recorder():
    day = Day(history_len=64, nr_series=3, step_s=120, seed=2)
    day.check_whole()


def test_every_series_at_once():
    Day(history_len=1024, nr_series=27, step_s=60, seed=3).check_whole()


def test_what_cannot_be_kept_is_counted():
    day = Day(history_len=16, nr_series=27, step_s=600, hours=40)
    check(day.evicted and day.covers < 24 * HOUR_MS, day.covers)
    check(all(each.age <= day.covers for each in day.samples))


def storm(nic, ms):
    monitor = Monitor("pause-storm-end")
    nic.pause(ms=ms)
    return monitor.wait("pause-storm-end")


def started(profile="ionic", **parameters):
    nic = SimNic(profile)
    load(**parameters)
    next_reads(nic)
    return nic


def test_totals_survive_merging():
    nic = started("mlx4", history_len=16, interval_ms=20, budget_permille=500)
    for number in range(8):
        nic.rate(number, rx_eth_bytes=10**6)
    nic.pause(ms=3, count=20, gap_ms=20)
    wait_until(lambda: any("peaks" in each for each in rocetel("history")),
               "merged samples", interval=0.5)
    counters(lambda: prio(nic), rx_pause_us=60000)
    eq(total(rocetel("history prio 3"), "rx_pause_us"),
       ethtool_stats(nic.name)["rx_pause_duration_prio_3"])
    check(rocetel("status")["usage"]["history_bytes"] <= 16 * 960)


def test_a_step_of_the_clock_loses_nothing():
    nic = started()
    storm(nic, 1500)
    before = rocetel("history")
    for step in 7200, -14400:
        time.clock_settime(time.CLOCK_REALTIME, time.time() + step)
        defer(lambda step=step: time.clock_settime(time.CLOCK_REALTIME,
                                                   time.time() - step))
        samples = rocetel("history last 10m")
        eq(total(samples, "rx_pause_us"), total(before, "rx_pause_us"))
        check(0 < time.time() - samples[-1]["time"] < 600, samples[-1])
        check(0 < time.time() - port(nic)["recorded_since"] < 600)


def events_file():
    return read("/sys/kernel/debug/rocetel/events").splitlines()[1:]


def test_past_events():
    """No one listens while they happen."""
    nic = started("bnxt")
    qpn = nic.qps(1, owner="ko2iblnd")[0]
    nic.pause(ms=scale(3000, 10000))
    wait_until(lambda: any("pause-storm-end" in line
                           for line in events_file()), "the storm")
    nic.fail_qp(qpn)
    for kind in "qp-error", "packet-loss":
        wait_until(lambda: row("events", event=kind), kind)
    nic.destroy(nic.qps(4200))

    lines = events_file()
    kinds = [line.split()[1] for line in lines]
    eq([kind for kind in kinds if kind not in ("qp-closed", "packet-loss")],
       ["pause-storm", "pause-storm-end", "qp-error"])
    status = rocetel("status")
    eq(kinds.count("qp-closed"), 4096)
    has(status["losses"], events_dropped=0,
        events_evicted=status["usage"]["closed_qps"] - 4096)
    eq(lines, sorted(lines, key=lambda line: line.split()[0]), "order")

    log = re.findall(r"rocetel: (.*)", cmd("dmesg").stdout)[-2:]
    eq(log, [f"{nic.name}: pause storm received on priority 3",
             f"{nic.link}: QP {qpn} failed: retries-exceeded"])

    count = ("from lib.netlink import *; "
             "print(len(Client().ask('event_get', dump=True)))")
    eq(int(cmd([*NOBODY, "python3", "-c", count]).stdout),
       sum(not kind.startswith("qp-") for kind in kinds), "without privilege")


main()
