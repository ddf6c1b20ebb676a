# SPDX-License-Identifier: GPL-2.0
# slow: a_hang_quarantines_only_its_device
"""Calls that hang in drivers which are read through the core or ethtool."""

import glob

from lib import (check, cmd, defer, eq, has, load, main, modprobe, read,
                 rocetel, row, scale, unload, wait_until)
from lib.simnic import SimNic

HANG_MS = scale(3000, 10000)


def start():
    nic = SimNic("ice", name="sick")
    load()
    nic.add(rx_ce_packets=5)
    wait_until(lambda: marks("sick") == 5, "a poll")
    return nic


def marks(netdev):
    return row("port show", netdev=netdev).get("hw", {}).get("rx_ce_packets")


def poller(netdev, reader):
    return row(rocetel("status")["pollers"], netdev=netdev, reader=reader)


def hang(nic, op, ms=HANG_MS):
    """Return once one call is stuck in the driver."""
    nic.fault(op, ms=ms)
    defer(nic.fault, op)
    calls = nic.calls()[op]
    wait_until(lambda: nic.calls()[op] > calls or is_stuck_in_firmware(), op)
    nic.fault(op)


def test_a_hang_quarantines_only_its_device():
    nic, healthy = start(), SimNic("ice", name="healthy")
    nic.qps()
    hang(nic, "port_stats")
    wait_until(lambda: has(poller("sick", "rdma"), poll_state="quarantined"))
    calls = nic.calls()["port_stats"]
    for total in 1, 2, 3:
        healthy.add(rx_ce_packets=1)
        wait_until(lambda: marks("healthy") == total, "the other device")
    eq(nic.calls()["port_stats"], calls, "reads of the sick device")
    eq(marks("sick"), 5, "its last figure")


def test_readers_are_served_while_a_call_holds_rtnl():
    nic = start()
    nic.qps()
    hang(nic, "ethtool_stats", ms=scale(10000, 40000))
    calls = nic.calls()
    eq(marks("sick"), 5, "marks")
    row("qp show dev sick", type="RC")
    check("sick" in read("/sys/kernel/debug/rocetel/ports"), "debugfs")
    check(is_stuck_in_firmware(), "the readers waited for the hang to end")
    wait_until(lambda: has(poller("sick", "netdev"), poll_state="quarantined"))
    eq(nic.calls()["ethtool_stats"], calls["ethtool_stats"], "further reads")


def is_stuck_in_firmware():
    for stack in glob.glob("/proc/[0-9]*/stack"):
        try:
            if "sim_firmware" in read(stack):
                return True
        except OSError:
            continue
    return False


def test_removal_and_unload_during_a_hang():
    nic = start()
    hang(nic, "port_stats")
    nic.remove_rdma()
    wait_until(lambda: has(row("port show", netdev="sick"), link=None))
    hang(nic, "ethtool_stats")
    unload()
    check(not is_stuck_in_firmware(), "a read outlived the module")


def test_removal_during_a_core_read():
    """That read takes the lock under which rdma(8) removes devices."""
    modprobe("rdma_rxe")
    cmd("rdma link add soft type rxe netdev lo")
    cmd("rdma link delete soft")
    nic = SimNic("ionic", name="sick")
    load()
    hang(nic, "port_stats")
    nic.remove_rdma()
    check(not is_stuck_in_firmware(), "a read outlived the device")


main()
