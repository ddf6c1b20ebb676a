# SPDX-License-Identifier: GPL-2.0
"""Firmware that refuses commands, or is slow to answer them."""
# only: 6.1 6.12 racy for every_command_is_slow
# slow: each_command_fails_once,slow_command,one_group_is_refused
# slow: a_refusal_costs_only_its_own_figures
import errno

from lib import (ROCETEL, check, cmd, eq, has, load, main, rocetel, row, scale,
                 unload, wait_until)
from lib.agreement import agrees, shown
from lib.klog import KernelLog
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import counters, next_reads, poller, port, prio

SLOW_MS = scale(3000, 10000)


def state_is(nic, reader, state):
    wait_until(lambda: has(poller(nic, reader), poll_state=state), state)
    return poller(nic, reader)


def mentions(log, nic):
    return [line for line in log.read().splitlines()
            if f"rocetel: {nic.link}" in line]


def stall(nic, command):
    """Return once the firmware is busy with one slow command."""
    nic.fault(command, ms=SLOW_MS, times=1)
    wait_until(nic.stalled, command, interval=0.02)


def test_failing_rdma_counters():
    bad, good = Mlx5(), Mlx5()
    bad.add(rx_ce_packets=3)
    load()
    log = KernelLog()
    counters(lambda: port(bad), rx_ce_packets=3)
    bad.fault("QUERY_Q_COUNTER", error=errno.EIO)
    wait_until(lambda: state_is(bad, "rdma", "failing")["errors"] >= 2,
               "two failures")
    has(poller(bad, "rdma"), errno=errno.EIO)
    check(poller(bad, "rdma")["interval_ms"] >= 4000, "no back-off")
    check(bad.link in cmd([ROCETEL, "status"]).stdout)
    check(rocetel("status")["losses"]["poll_errors"] >= 2, "errors")

    bad.add(rx_pause_us=5, rx_ce_packets=1)
    good.add(rx_ce_packets=8)
    counters(lambda: prio(bad), rx_pause_us=5)
    counters(lambda: port(good), rx_ce_packets=8)
    has(port(bad)["hw"], rx_ce_packets=3)
    check(port(bad)["age_ms"] >= 2000, "the age hides the stale figures")
    eq(len(mentions(log, bad)), 1, "log lines")
    bad.mend()
    counters(lambda: port(bad), rx_ce_packets=4)


def test_each_command_fails_once():
    """The driver's ethtool op would give zeros, or names out of step."""
    commands = ("PFCC", "PPCNT_PRIO", "PPCNT_IEEE", "PPCNT_RFC2863",
                "PPCNT_EXT", "QUERY_CONG_STATISTICS")
    nic = Mlx5()
    nic.add(rx_xoff_frames=2, rx_pause_us=70, pause_storm_warnings=9000,
            rx_packets=800, rx_discards=5, rx_icrc_errors=6, rx_ce_packets=7)
    for command in commands:
        load()
        want = agrees(nic)
        nic.fault(command, error=errno.EIO, times=1)
        # Some are sent only once a frame has come.
        nic.raw("add", {"ieee.a_frames_received_ok": 1})
        wait_until(lambda: rocetel("status")["losses"]["poll_errors"],
                   f"{command} to fail")
        got = shown(nic)
        got.pop((None, "rx_eth_packets"))
        check(got.items() <= want.items(), f"figures after {command}")
        nic.add(rx_pause_us=1, rx_ce_packets=1)
        agrees(nic)
        eq(rocetel("status")["losses"]["counter_resets"], 0, "resets")
        unload()


def test_one_group_is_refused():
    nic = Mlx5()
    nic.fault("PPCNT_RFC2863", error=errno.EINVAL)
    nic.add(rx_pause_us=70, rx_discards=5)
    load()
    counters(lambda: prio(nic), rx_pause_us=70, rx_discards=5)
    has(port(nic)["hw"], rx_discards=None)
    nic.mend()
    counters(lambda: port(nic), rx_discards=5)


def test_a_refusal_costs_only_its_own_figures():
    nic = Mlx5()
    nic.fault("QPDPM", "PPCNT_RFC2863", "MPCNT", error=errno.EINVAL)
    nic.add(rx_pause_us=70)
    load()
    counters(lambda: prio(nic), rx_pause_us=70)
    nic.fault("MPCNT")
    counters(lambda: port(nic), pcie_read_stalls=0, rx_discards=None)


def test_failed_queries_are_counted():
    nic = Mlx5()
    qpn = nic.qps()[0]
    nic.fault("QUERY_QP", error=errno.EIO)
    load()
    wait_until(lambda: rocetel("status")["losses"]["query_errors"], "a query")
    has(row("qp show", lqpn=qpn), owner="nvme_rdma", dst=None, prio=None)


def test_readers_and_excluded_devices_cost_nothing():
    nic, excluded = Mlx5(), Mlx5()
    qpn = nic.qps()[0]
    excluded.qps()
    untouched = excluded.calls()
    load(interval_ms=60000, exclude=excluded.bus)
    counters(lambda: port(nic), rx_ce_packets=0, rx_pause_frames=0)
    wait_until(lambda: row("qp show", link=nic.link, lqpn=qpn, prio=3))
    calls = nic.calls()
    for what in "", "port show", "prio show", "qp show", "status":
        rocetel(what)
    # The driver has its own reasons to read the other counters.
    for name in "PFCC", "PPCNT_PRIO", "QUERY_CONG_STATISTICS", "QUERY_QP":
        eq((nic.calls()[name], excluded.calls()[name]),
           (calls[name], untouched[name]), name)


def test_every_command_is_slow():
    nic = Mlx5()
    nic.command_delay(30000)
    nic.add(rx_pause_us=70)
    load()
    counters(lambda: prio(nic), rx_pause_us=70)
    # An eighth of three commands of 30 ms, in 0.75% of the time.
    wait_until(lambda: state_is(nic, "netdev", "stretched")["interval_ms"]
               >= 1500, "a longer interval")


def test_slow_command():
    sick, healthy = Mlx5(), Mlx5()
    sick.add(rx_ce_packets=5)
    load()
    log = KernelLog()
    counters(lambda: port(sick), rx_ce_packets=5)
    stall(sick, "QUERY_CONG_STATISTICS")
    state_is(sick, "rdma", "quarantined")
    calls = sick.calls()["QUERY_CONG_STATISTICS"]
    for total in 1, 2, 3:
        healthy.add(rx_ce_packets=1)
        counters(lambda: port(healthy), rx_ce_packets=total)
    eq(sick.calls()["QUERY_CONG_STATISTICS"], calls, "reads in quarantine")
    has(port(sick)["hw"], rx_ce_packets=5)
    eq(len(mentions(log, sick)), 1, "log lines")


def test_removal_and_unload_during_a_command():
    nic = Mlx5()
    load()
    next_reads(nic, 1)
    stall(nic, "QUERY_CONG_STATISTICS")
    nic.remove_rdma()
    wait_until(lambda: has(port(nic), link=None))
    # A read that queued up behind that command is in quarantine too.
    unload()
    load()
    stall(nic, "PPCNT_PRIO")
    unload()
    check(not nic.stalled(), "a read outlived the module")
    load()
    stall(nic, "PPCNT_PRIO")
    nic.unbind()
    wait_until(lambda: not rocetel("port show"), "the port to go")


main(load_drivers)
