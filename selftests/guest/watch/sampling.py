# SPDX-License-Identifier: GPL-2.0
# guest: icount
# timeout: 600
# only: 6.1 6.12
"""How often ports are read, what that may cost, and round-trip times."""

import json
import statistics
import time

from _watch import near, parameter, total
from lib import (ROCETEL, check, cmd, eq, load, main, note, rocetel, row,
                 wait_until)
from lib.fabric import Pair, Queue
from lib.monitor import Monitor
from lib.polls import next_reads, prio
from lib.qps import Connections
from lib.simnic import SimNic


def median_ms(samples):
    return statistics.median(sample["span_us"] for sample in samples) / 1000


def busy_nic(**parameters):
    nic = SimNic("ice", link=False)
    nic.rate(rx_eth_bytes=10**9)
    load(**parameters)
    return nic


def test_trouble_speeds_sampling_up_for_a_time():
    nic = busy_nic()
    time.sleep(1.2)
    nic.pause(ms=1)
    time.sleep(4)
    spans = [sample["span_us"] / 1000 for sample in rocetel("history")
             if "prio" not in sample]
    fast = [span for span in spans if span < 100]
    near(statistics.median(fast), 10, 0.5, "fast period")
    near(sum(fast), 2000, 100, "length of the burst")
    near(spans[0], 1000, 20, "period before")
    near(spans[-1], 1000, 20, "period after")


def test_record_outlasts_the_ring():
    busy_nic(history_len=256)
    done = cmd(f"{ROCETEL} -j history record every 2ms for 0.8")
    samples = json.loads(done.stdout)
    eq(done.stderr, "")
    near(median_ms(samples), 2, 0.1, "period")
    check(len(samples) > 300, f"{len(samples)} samples")
    spans = sum(sample["span_us"] for sample in samples)
    near(total(samples, "rx_eth_bytes") / spans, 1000, 5, "bytes a us")
    fastest = median_ms(rocetel("history record every 1ms for 0.1"))
    note(f"asked for 1 ms, and reached {fastest:.2f}")
    near(fastest, 1, 0.25, "period")


def test_slow_nic_reports_its_real_resolution():
    nic = busy_nic(budget_permille=1)
    nic.fault("ethtool_stats", ms=2)
    parameter("budget_permille", 2)
    done = cmd(f"{ROCETEL} history record every 1ms for 1")
    note(done.stdout)
    check("budget held sampling back" in done.stderr, done.stderr)
    reached = done.stdout.partition("Resolution reached: ")[2].partition("ms")
    check(float(reached[0]) >= 2, done.stdout)


def test_budget_holds_with_eight_slow_nics():
    nics = [SimNic("ice", link=False) for _ in range(8)]
    for nic in nics:
        nic.fault("ethtool_stats", ms=5)
    load()

    def reads():
        return sum(nic.calls()["ethtool_stats"] for nic in nics)

    # The first reads only learn the cost.
    wait_until(lambda: min(port["interval_ms"]
                           for port in rocetel("port show")) >= 4000,
               "longer intervals", interval=0.5)
    start, before = time.monotonic(), reads()
    interval = max(port["interval_ms"] for port in rocetel("port show"))
    time.sleep(interval / 1000)
    share = (reads() - before) * 0.005 / (time.monotonic() - start)
    note(f"interval {interval} ms, {share:.2%} of the time in the driver")
    check(0 < share <= 0.01, share)
    check("stretched" in cmd(f"{ROCETEL} status").stdout, "status")


def test_latency_rises_by_the_delay():
    load()
    pair = Pair()

    def latency():
        connection = Connections(pair.a, pair.b)
        for _ in range(20):
            connection.send(1)
        found = row("qp show", netdev="pa", lqpn=connection.lqpns[0])
        note(found["latency"])
        eq(found["latency"]["samples"], 20)
        return found["latency"]

    plain = latency()
    cable = Queue("pb", None, "netem delay 5ms")
    delayed = latency()
    for key in "min_us", "mean_us":
        near(delayed[key] - plain[key], 5000, 250, key)
    check(delayed["min_us"] <= delayed["mean_us"] <= delayed["max_us"] and
          delayed["jitter_us"] < 250, delayed)
    buckets = row("port show", netdev="pa")["latency"]["buckets"]
    eq((sum(buckets), buckets[13]), (40, 20), "4 to 8 ms")

    cable.change("netem delay 5ms 3ms")
    check(500 < latency()["jitter_us"] < 4000, "jitter")


def test_a_short_storm_does_not_replace_a_long_one():
    nic = SimNic("ionic")
    load()
    next_reads(nic)
    for ms, rest in (3000, 3), (1100, 0):
        monitor = Monitor("pause-storm-end")
        nic.pause(ms=ms)
        monitor.wait("pause-storm-end")
        time.sleep(rest)
    eq(total(rocetel("history storm"), "rx_pause_us"), 4100000)
    storms = prio(nic)["storms"]
    eq((storms["rx"], storms["tx"]), (2, 0))
    near(storms["rx_ms"], 4100, 25, "time in storms")


main()
