# SPDX-License-Identifier: GPL-2.0
# guest: icount
# timeout: 600
# only: 6.1 6.12
"""Each source's storm rule, with the module's default settings."""

import time

from _watch import Tapped, near, parameter, total
from lib import (ROCETEL, check, cmd, eq, has, load, main, note, rocetel, row,
                 wait_until)
from lib.metrics import metrics
from lib.mlx5 import Mlx5
from lib.monitor import Monitor
from lib.simnic import SimNic

LONGEST = "roce_priority_longest_pause_seconds"
RATIO = "roce_priority_peak_pause_ratio"


def setup():
    global mlx5
    mlx5 = Mlx5()


def watch_nics(*nics):
    load()
    for nic in nics:
        wait_until(lambda: "hw" in row("prio show", netdev=nic.name, prio=3))
    return Monitor(), *nics


def paused_us(netdev):
    return total(rocetel(f"history dev {netdev} prio 3"), "rx_pause_us")


def peak(scrape, name, netdev):
    return scrape.value(name, port=netdev, priority=3, direction="rx")


def check_one_storm(monitor, netdev, ms, tolerance, **keys):
    end = monitor.wait("pause-storm-end", netdev=netdev)
    has(end, prio=3, direction="rx", **keys)
    near(end["length_ms"], ms, tolerance, "length")
    eq([event["event"] for event in monitor.seen
        if event["netdev"] == netdev and "storm" in event["event"]],
       ["pause-storm", "pause-storm-end"])
    return end


def check_on_record(netdev, ms, tolerance):
    wait_until(lambda: paused_us(netdev) > (ms - tolerance) * 1000, "samples")
    kept = rocetel(f"history dev {netdev} storm")
    near(total(kept, "rx_pause_us") / 1000, ms, tolerance, "kept pause time")
    for scrape in metrics(), metrics():
        near(peak(scrape, LONGEST, netdev) * 1000, ms, tolerance, "peak")
        check(peak(scrape, RATIO, netdev) >= 0.07, "peak ratio")


def test_tap_storm():
    load()
    port, monitor = Tapped(), Monitor()
    check(not any(value for _, value in metrics().find(LONGEST)), "peak")
    start, ms = port.pause(150, monitor.take)
    check_one_storm(monitor, "tapped", ms, 3, source="wire", rule="frames",
                    estimated=None, resolution_ms=1)
    delay = (monitor.wait("pause-storm")["arrived"] - start) * 1000 - 100
    note(f"from threshold to the monitor's line: {delay:.1f} ms")
    check(0 <= delay <= 20, f"{delay} ms")
    check_on_record("tapped", ms, 3)


def test_tap_short_pauses_and_threshold():
    load()
    port, monitor = Tapped(), Monitor()
    for _ in range(8):
        port.pause(20)
        time.sleep(0.03)
    wait_until(lambda: paused_us("tapped") >= 159000, "the pauses")
    eq(monitor.events("pause-storm"), [])
    near(peak(metrics(), LONGEST, "tapped"), 0.02, 0.003, "peak")
    parameter("storm_ms", 15)
    check_one_storm(monitor, "tapped", port.pause(20)[1], 3)


def test_nic_storm_from_idle():
    monitor, *nics = watch_nics(mlx5, SimNic("bnxt"))
    exposed = {nic: list(nic.qps(3, tclass=106)) for nic in nics}
    for nic in nics:
        nic.qps(2, tclass=0)
        nic.pause(ms=150)
    for nic in nics:
        end = check_one_storm(monitor, nic.name, 150, 3, source="hw",
                              rule="pause-time", estimated=None, qps=3)
        eq([qp["lqpn"] for qp in end["exposed"]], exposed[nic])
        check(end["resolution_ms"] >= (1000 if nic is nics[1] else 1), end)
        check_on_record(nic.name, 150, 3)


def test_nic_short_pauses_from_idle():
    monitor, *nics = watch_nics(mlx5, SimNic("bnxt"))
    for nic in nics:
        nic.pause(ms=20, count=8, gap_ms=30)
    for nic in nics:
        wait_until(lambda: paused_us(nic.name) >= 159000, "the pauses")
    # A verdict may wait for a reading in which nothing rose.
    monitor.take(2.2)
    eq(monitor.events("pause-storm"), [])


def test_long_storm_is_one_event_and_on_time():
    monitor, *nics = watch_nics(mlx5, SimNic("bnxt"))
    start = time.time()
    for nic in nics:
        nic.pause(ms=2500)
    for nic, periods in zip(nics, (1, 2)):
        delay = monitor.wait("pause-storm", netdev=nic.name)["time"] - start
        note(f"{nic.ibdev}, from idle: {delay * 1000 - 100:.0f} ms")
        # bnxt's own refresh comes on top of the time between reads.
        check(0.1 <= delay <= 0.1 + periods * 1.05, delay)
    for nic in nics:
        check_one_storm(monitor, nic.name, 2500, 25)


def test_nic_delay_while_sampling_fast():
    monitor, nic = watch_nics(mlx5)
    cmd(f"{ROCETEL} history record every 10ms for 10ms")
    nic.pause(ms=1)
    wait_until(lambda: paused_us(nic.name), "fast sampling")
    before = time.time()
    nic.pause(ms=150, after_ms=50)
    after = time.time()
    event = monitor.wait("pause-storm")
    late = [(event["arrived"] - at) * 1000 - 150 for at in (after, before)]
    note(f"from threshold to the monitor's line: {late[0]:.1f} to "
         f"{late[1]:.1f} ms")
    # Reads are at least four times their length apart, and emulation is slow.
    check(10 <= event["resolution_ms"] <= 20, event)
    check(0 <= late[1] and late[0] <= event["resolution_ms"] * 5 / 4 + 3, late)
    check_one_storm(monitor, nic.name, 150, 3)


def test_intel_is_an_estimate():
    monitor, nic = watch_nics(SimNic("ice"))
    nic.pause(ms=2200)
    has(monitor.wait("pause-storm"), rule="xoff-rate", estimated=True, prio=3)
    has(monitor.wait("pause-storm-end"), estimated=True)
    eq(len(monitor.events("pause-storm")), 1)


def test_watchdog():
    mlx5.set_watchdog(100)
    monitor, nic = watch_nics(mlx5)
    nic.add(pause_storm_warnings=1)
    has(monitor.wait("pause-storm"), rule="watchdog", direction="tx",
        prio=None, length_ms=None)


main(setup)
