# SPDX-License-Identifier: GPL-2.0
"""What the module has not seen is neither shown as 0 nor taken for a fault."""

import os
import time

from lib import (ROCETEL, check, cmd, defer, eq, has, load, main, rocetel, row,
                 wait_until, write)
from lib.fabric import Pair
from lib.netns import Inside, add_netns
from lib.qps import Connections, Owner
from lib.simnic import SimNic

pair = None


def setup():
    global pair
    pair = Pair()


def test_peer_on_the_same_device():
    load()
    qps = Connections(pair.a, pair.a)
    qps.send(3)
    has(row("qp show", netdev="pa", lqpn=qps.lqpns[0]), wire=None, prio=3)


def test_tap_off_and_on():
    load()
    qps = Connections(pair.a, pair.b)
    for mode in "on", "off", "on":
        cmd(f"{ROCETEL} port set dev pb tap {mode}")
        qps.send(3)
    has(row("qp show", netdev="pb", lqpn=qps.rqpns[0])["wire"], rx_packets=6,
        rx_out_of_sequence=0)


def test_peer_reuses_its_number():
    load()
    client, server = Owner(pair.a), Owner(pair.b)
    stale = client.create()
    client.connect(stale, pair.b.address, [server.create()[0] + 1])
    qps = Connections(client, server)
    qps.send(3)
    rows = rocetel("qp show dev pa")
    has(row(rows, lqpn=stale[0], rqpn=qps.rqpns[0])["wire"], tx_packets=0)
    has(row(rows, lqpn=qps.lqpns[0])["wire"], tx_packets=3)


def test_disconnect_without_probes():
    load(probes=0)
    qps = Connections(pair.a, pair.b)
    keys = dict(netdev="pa", lqpn=qps.lqpns[0])
    wait_until(lambda: row("qp show", state="RTS", **keys), "the QP")
    qps.client.move(qps.lqpns, "ERR")
    wait_until(lambda: row("qp show", state="ERR", **keys), "its state")
    qps.close()
    has(wait_until(lambda: row("qp show closed", **keys), "its end"),
        ending="vanished")


def test_deep_cgroup():
    load()
    for depth in range(1, 35):
        cgroup = "/sys/fs/cgroup" + "/d" * depth
        os.mkdir(cgroup)
        defer(os.rmdir, cgroup)
    owner = Owner(pair.a)
    write(f"{cgroup}/cgroup.procs", owner.pid)
    qpn, = owner.create()
    has(row("qp show", netdev="pa", lqpn=qpn), cgroup="/d" * 32)
    has(rocetel("status")["losses"], cgroups_truncated=1)


def test_no_exposure_before_a_reading():
    nic = SimNic("bnxt")
    load()
    nic.qps(1)
    wait_until(lambda: "exposure" in row("qp show", link=nic.link),
               "a reading")
    write("/sys/module/rocetel/parameters/exclude", nic.name)
    wait_until(lambda: all(poller["poll_state"] == "excluded" for poller in
                           rocetel("status")["pollers"]
                           if poller.get("netdev") == nic.name), "exclusion")
    qpn, = nic.qps(1)
    has(row("qp show", link=nic.link, lqpn=qpn), prio=3, exposure=None,
        stalled_us=None)


def test_history_of_the_last_tenant():
    nic = SimNic("i40e")
    load()
    nic.pause(ms=20, prio=3)
    wait_until(lambda: rocetel(f"history dev {nic.name}"), "a sample")
    time.sleep(0.5)
    netns = add_netns("pod")
    cmd(f"ip link set {nic.name} netns pod")
    check(rocetel(f"history netns {netns}"), "the host still has the history")
    with Inside("pod"):
        has(row("port show"), netdev=nic.name)
        eq(rocetel("history"), [])


main(setup)
