# SPDX-License-Identifier: GPL-2.0
# check: storm_text
# slow: storm_on_a_bond_member
"""Port events, lost events, and the monitor's own behaviour."""

import signal
import subprocess

from _watch import NOBODY, Tapped, parameter
from lib import (ROCETEL, check, cmd, eq, frames, has, load, main, read,
                 rocetel, row, scale, unload, wait_until)
from lib.mlx5 import Mlx5, lag
from lib.monitor import Monitor
from lib.polls import prio
from lib.simnic import SimNic


def first_readings(*nics):
    wait_until(lambda: all("hw" in prio(nic) for nic in nics),
               "the first readings")


def start(nic, **parameters):
    load(**parameters)
    first_readings(nic)
    return nic


def test_storm_text():
    nic = start(Mlx5())
    qpns = nic.qps(3, owner="ko2iblnd")
    monitor = Monitor("exposed 2", text=True)
    nic.pause(ms=scale(500, 5000))
    monitor.line(f"pause-storm {nic.name} prio 3: rx", "3 QPs exposed",
                 "hw, pause-time, resolution")
    monitor.line("pause-storm-end")
    eq(monitor.seen[1:3],
       [f"    link {nic.link} lqpn {qpn} of [ko2iblnd] to {nic.peer} "
        f"rqpn {qpn + 0x10000}" for qpn in qpns[:2]])
    check("pause-storm-end" in monitor.seen[3], monitor.seen)


def test_storm_on_a_bond_member():
    first, second = Mlx5.two_ports()
    lag("bond0", [first, second], "10.9.9.1/24")
    load()
    qpn = first.qps(1, dst="10.9.9.2")[0]
    first_readings(first, second)
    monitor = Monitor()
    for member in first, second:
        member.pause(ms=500)
        storm = monitor.wait("pause-storm", netdev=member.name)
        eq((storm["qps"], [qp["lqpn"] for qp in storm["exposed"]]), (1, [qpn]))


def test_surge_and_loss():
    nic = start(Mlx5(), cnp_surge_rate=100000)
    wait_until(lambda: "rx_cnp_packets" in row("port show")["hw"])
    nic.qps(1)
    monitor, text = Monitor(), Monitor(text=True)
    nic.add(rx_cnp_packets=5000, rx_out_of_sequence=700)
    has(monitor.wait("packet-loss"), netdev=nic.name, count=700, prio=3)
    text.line("packet-loss", "700 signs of loss", "rx_out_of_sequence 700")
    eq(monitor.events("cnp-surge"), [])
    parameter("cnp_surge_rate", 1000)
    nic.rate(rx_cnp_packets=10**6)
    has(monitor.wait("cnp-surge"), prio=3, source="derived")
    text.line("cnp-surge", "CNPs in")
    wait_until(lambda: row("port show")["hw"]["rx_cnp_packets"] > 10**6)
    eq(len(monitor.events("cnp-surge")), 1)


def test_surge_on_a_tap():
    load(cnp_surge_rate=10)
    port, monitor = Tapped(), Monitor()
    for _ in range(100):
        port.cable.send(frames.cnp("192.0.2.1", "192.0.2.2", 17))
    has(monitor.wait("cnp-surge"), netdev="tapped", source="wire", prio=6)


def test_link_and_settings():
    nic = start(SimNic("ice"))
    monitor, text = Monitor(), Monitor(text=True)
    nic.set_pfc([3, 4])
    monitor.wait("config-change", netdev=nic.name, pfc_mask=0x18)
    text.line("config-change", "pfc on 3,4")
    cmd(f"ip link set {nic.name} carrier off")
    monitor.wait("link-change", netdev=nic.name, up=False)
    text.line(f"link-change {nic.name}: down")
    cmd(f"ip link set {nic.name} carrier on")
    monitor.wait("link-change", up=True)


def test_rate_limit():
    nic = start(SimNic("ice"), event_rate=5)
    monitor = Monitor()
    qpns = nic.qps(100)
    nic.destroy(qpns)
    nic.set_pfc([4])

    def told():
        lost = sum(event["count"] for event in monitor.events("events-lost"))
        eq(len(monitor.events("qp-closed")) + lost, 100, "sent and lost")
        return lost

    eq(wait_until(told), rocetel("status")["losses"]["events_dropped"])
    monitor.wait("config-change")


def test_slow_listener_is_told():
    nic = start(SimNic("ice"), event_rate=100000)
    monitor = Monitor("link-change")
    monitor.process.send_signal(signal.SIGSTOP)
    for _ in range(3):
        nic.destroy(nic.qps(2000))
    monitor.process.send_signal(signal.SIGCONT)
    wait_until(lambda: any("count" not in event
                           for event in monitor.events("events-lost")))
    # An overrun socket takes nothing more until it is empty.
    wait_until(lambda: all(line.split()[4] == "0" for line in
                           read("/proc/net/netlink").splitlines()
                           if line.split()[1] == "16"), "the backlog")
    cmd(f"ip link set {nic.name} carrier off")
    monitor.wait("link-change")


def test_filters():
    nic, other = start(SimNic("bnxt")), SimNic("bnxt")
    first_readings(other)
    hit, spared = nic.qps(1)[0], nic.qps(1, tclass=0)[0]
    of_other = Monitor(f"dev {other.name} Pause_Storm")
    of_hit, of_spared = Monitor(f"lqpn {hit:#x}"), Monitor(f"lqpn {spared}")
    once = Monitor("count 1 pause-storm-end")
    nic.pause(ms=500)
    eq(once.process.wait(60), 0)
    eq([qp["lqpn"] for qp in of_hit.wait("pause-storm")["exposed"]], [hit])
    nic.destroy(spared)
    other.pause(ms=500)
    of_spared.wait("qp-closed")
    of_other.wait("pause-storm")
    once.take()
    eq([len(each.seen) for each in (of_other, of_spared, once)], [1, 1, 1])


def test_without_privilege():
    nic = start(SimNic("bnxt"))
    monitor = Monitor(prefix=NOBODY, stderr=subprocess.PIPE)
    check("only port events" in monitor.process.stderr.readline())
    nic.destroy(nic.qps(2)[0])
    nic.pause(ms=500)
    has(monitor.wait("pause-storm"), qps=1, exposed=None)
    eq(monitor.events("qp-closed"), [])
    done = cmd([*NOBODY, ROCETEL, "monitor", "qp-error"], check=False)
    check(done.returncode == 2 and "CAP_NET_ADMIN" in done.stderr, done)


def test_ends():
    load()
    eq(cmd(f"{ROCETEL} monitor for 0.1").stdout, "")
    cmd(["sh", "-c", f"{ROCETEL} monitor | true"])
    for words, status in ("dev nosuch", 2), ("storm", 1), ("count 0", 1):
        done = cmd(f"{ROCETEL} monitor {words}", check=False)
        eq((done.returncode, done.stderr.count("\n")), (status, 1), done)
    monitor = Monitor(stderr=subprocess.PIPE)
    unload()
    eq(monitor.process.wait(60), 2)
    check("unloaded" in monitor.process.stderr.read())


main()
