# SPDX-License-Identifier: GPL-2.0
"""Between whole reads, only the priorities that are paused are read."""
# also: sanitizer
import time

from lib import check, eq, load, main, rocetel, wait_until
from lib.agreement import agrees
from lib.mlx5 import Mlx5, load_drivers
from lib.monitor import Monitor
from lib.polls import counters, next_reads, prio


def test_pauses_are_sampled_alone():
    nic = Mlx5(pfc=[3, 4])
    nic.qps()
    load()
    next_reads(nic)
    monitor = Monitor()
    nic.pause(ms=4000)
    monitor.wait("pause-storm")
    before = nic.calls()
    nic.pause(ms=1500, prio=4, way="tx")
    time.sleep(1)
    made = nic.calls() - before
    check(made["PPCNT_PRIO"] > 5 * (made["PPCNT_IEEE"] +
                                    made["QUERY_Q_COUNTER"]), made)

    nic.add(rx_packets=5000, rx_ce_packets=50)
    counters(lambda: prio(nic), "derived", rx_ce_packets=50)
    ended = wait_until(lambda: len(found := monitor.events(
        "pause-storm-end")) == 2 and found, "both storms to end")
    eq(sorted(event["prio"] for event in ended), [3, 4])
    agrees(nic)
    eq([sum(sample["counters"].get(name, 0) for sample in rocetel("history"))
        for name in ("rx_pause_us", "tx_pause_us")], [4000000, 1500000])


main(load_drivers)
