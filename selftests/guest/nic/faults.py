# SPDX-License-Identifier: GPL-2.0
"""Failing, slow and excluded NICs of other vendors, and the polling budget."""
# slow: failing_device
import errno
import time

from lib import (ROCETEL, check, cmd, eq, load, main, rocetel, unload,
                 wait_until, write)
from lib.klog import KernelLog
from lib.polls import counters, next_reads, poller, port, prio
from lib.simnic import SimNic

EXCLUDE = "/sys/module/rocetel/parameters/exclude"


def state_is(nic, reader, state):
    def probe():
        shown = poller(nic, reader)
        eq(shown["poll_state"], state, f"{nic.name}'s {reader} poller")
        return shown

    return wait_until(probe, state)


def mentions(log, *names):
    return [line for line in log.read().splitlines()
            if "rocetel: " in line and any(name in line for name in names)]


def test_failing_device():
    bad, good = SimNic("ionic"), SimNic("ice")
    load()
    log = KernelLog()
    bad.add(rx_ce_packets=3)
    counters(lambda: port(bad), rx_ce_packets=3)
    bad.fault("port_stats", error=errno.EPERM)
    wait_until(lambda: state_is(bad, "rdma", "failing")["errors"] >= 2,
               "two failures")
    shown = poller(bad, "rdma")
    eq(shown["errno"], errno.EINVAL, "what the core makes of every error")
    check(shown["interval_ms"] >= 4000, shown)
    check(bad.link in cmd([ROCETEL, "status"]).stdout)

    bad.add(rx_pause_us=5, rx_ce_packets=1)
    good.add(rx_ce_packets=8)
    counters(lambda: prio(bad), rx_pause_us=5)
    counters(lambda: port(good), rx_ce_packets=8)
    check(port(bad)["age_ms"] >= 2000, "the age hides the stale figures")
    eq(len(mentions(log, bad.ibdev, bad.name)), 1, "log lines")
    bad.fault("port_stats")
    counters(lambda: port(bad), rx_ce_packets=4)


def test_hanging_device():
    slow, good = SimNic("ice"), SimNic("ice")
    load()
    log = KernelLog()
    next_reads(slow, 1)
    slow.fault("ethtool_stats", ms=1100)
    state_is(slow, "netdev", "quarantined")
    calls = slow.calls()["ethtool_stats"]
    for pauses in 1, 2, 3:
        good.add(rx_xoff_frames=1)
        counters(lambda: prio(good), rx_pause_frames=pauses)
    eq(slow.calls()["ethtool_stats"], calls, "calls in quarantine")
    eq(len(mentions(log, slow.name)), 1, "log lines")


def test_excluded_device_is_never_touched():
    nics = [SimNic(profile) for profile in ("mlx4", "ice", "ionic", "ice")]
    *excluded, good = nics
    for nic in nics:
        nic.qps()
    before = [nic.calls() for nic in excluded]
    load(exclude=f"{nics[0].name},{nics[1].ibdev},{nics[2].bus}")
    next_reads(good)
    rocetel("qp show")
    eq([nic.calls() for nic in excluded], before)
    state_is(nics[0], "netdev", "excluded")

    write(EXCLUDE, good.name)
    for nic in excluded:
        wait_until(lambda: port(nic).get("hw"), f"a read of {nic.name}")
    for reader in "netdev", "rdma":
        state_is(good, reader, "excluded")
    calls = good.calls()
    next_reads(nics[0])
    eq(good.calls(), calls)


def test_budget():
    """A read of 20 ms every 200 ms would take 10%, and 2% is allowed."""
    nic = SimNic("ice")
    nic.fault("ethtool_stats", ms=20)
    load(interval_ms=200, budget_permille=20)
    check(state_is(nic, "netdev", "stretched")["interval_ms"] >= 1000)
    start, calls = time.monotonic(), nic.calls()["ethtool_stats"]
    wait_until(lambda: nic.calls()["ethtool_stats"] >= calls + 3, "3 reads",
               timeout=120)
    check(time.monotonic() - start >= 2, "the reads came too soon")
    unload()


main()
