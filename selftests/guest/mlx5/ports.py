# SPDX-License-Identifier: GPL-2.0
"""Bonds, VFs, link flaps, and changes of settings."""
# slow: speeds,fail_over
from lib import (batch, cmd, cmd_json, eq, has, load, main, read, rocetel, row,
                 unload, wait_until)
from lib.agreement import agrees
from lib.mlx5 import Mlx5, dcb, lag, load_drivers
from lib.mlx5_firmware import EXTENDED_MODES, MODES
from lib.monitor import Monitor
from lib.netns import add_netns
from lib.polls import counters, next_reads, port, prio


def qp(nic, qpn, **keys):
    return wait_until(lambda: row("qp show", link=nic.link, lqpn=qpn, **keys),
                      f"QP {qpn} with {keys}")


def total(rows, source, counter):
    return sum(each.get(source, {}).get(counter, 0) for each in rocetel(rows))


class Bond:
    """A LAG with one QP, on which everything must count once."""

    def __init__(self, members):
        self.first, self.second = members
        self.qpn = self.first.qps(dst="10.200.0.2")[0]
        self.rounds = 0
        qp(self.first, self.qpn, prio=3, netdev="bond7")
        for member in members:
            wait_until(lambda: has(port(member), master="bond7", link=None))
        self.settle()

    def settle(self):
        for member in self.first, self.second:
            next_reads(member)

    def count(self):
        self.rounds = rounds = self.rounds + 1
        self.first.add(rx_pause_us=100, rx_ce_packets=8, rx_bytes=4000)
        self.second.add(rx_pause_us=30, rx_ce_packets=2, rx_bytes=500)
        counters(lambda: prio(self.first), rx_pause_us=100 * rounds)
        counters(lambda: prio(self.second), rx_pause_us=30 * rounds)
        counters(lambda: qp(self.first, self.qpn), "exposure",
                 rx_pause_us=130 * rounds, rx_ce_packets=10 * rounds)
        eq(total("prio show", "hw", "rx_pause_us"), 130 * rounds)
        eq(total("port show", "hw", "rx_ce_packets"), 10 * rounds)
        eq(total("port show", "hw", "rx_bytes"), 4500 * rounds)
        eq(total("prio show", "derived", "rx_ce_packets"), 10 * rounds)


def test_lag():
    """The driver replaces the members' RDMA devices, and later restores them.
    """
    members = Mlx5.two_ports()
    load()
    lag("bond7", members, "10.200.0.1/24")
    Bond(members).count()
    wait_until(lambda: has(row("port show", netdev="bond7"), speed_mbps=200000,
                           link=members[0].link), "the bond's row")

    batch("ip", [f"link set {member.name} nomaster" for member in members])
    for member in members:
        wait_until(lambda: member.find_names() or "bond" not in member.link
                   and member.link and has(port(member), link=member.link,
                                           master=None), "a port of its own")
    eq([prio(member)["hw"]["rx_pause_us"] for member in members], [100, 30])


def test_fail_over():
    members = first, second = Mlx5.two_ports()
    lag("bond7", members, "10.200.0.1/24", "active-backup")
    load()
    bond = Bond(members)
    bond.count()
    first.carrier(False)
    wait_until(lambda: read("/sys/class/net/bond7/bonding/active_slave") ==
               second.name, "the other member")
    bond.settle()
    bond.count()


def test_vfs_in_pods():
    pods = {}
    load()
    for marks, pod in enumerate(("pod1", "pod2"), 1):
        inode = add_netns(pod)
        nic = Mlx5(vf=True, addr=False)
        cmd(f"ip link set {nic.name} netns {pod} name net1")
        batch("ip", [f"addr add {nic.addr}/24 dev net1", "link set net1 up"],
              ns=pod)
        nic.add(rx_ce_packets=marks, rx_bytes=100 * marks)
        pods[pod] = inode, nic, nic.qps()[0], marks

    for pod, (inode, nic, qpn, marks) in pods.items():
        counters(lambda: row("port show", netdev="net1", netns=inode,
                             bus=nic.bus),
                 rx_ce_packets=marks, rx_bytes=100 * marks,
                 rx_pause_frames=None)
        eq(qp(nic, qpn, netns=inode)["netdev"], "net1")
        has(row(rocetel("port show", ns=pod)), link=nic.link, netns=None)


def test_link_flaps():
    nic = Mlx5()
    load()
    qpn = nic.qps()[0]
    for flap in (nic.carrier, lambda up: cmd(
            f"ip link set {nic.name} {'up' if up else 'down'}")):
        for up in False, True:
            monitor = Monitor()
            nic.add(rx_ce_packets=100, rx_pause_us=9, rx_bytes=50)
            flap(up)
            monitor.wait("link-change", netdev=nic.name, up=up)
            wait_until(lambda: has(port(nic), up=up,
                                   speed_mbps=100000 if up else None))
        agrees(nic)
    has(qp(nic, qpn), state="RTS", prio=3)
    eq(rocetel("status")["losses"]["counter_resets"], 0, "resets")


def test_speeds():
    old, new = Mlx5(), Mlx5(speed=400000)
    for nic, speeds in (old, MODES), (new, EXTENDED_MODES):
        for speed in speeds:
            nic.set_speed(speed)
            load()
            wait_until(lambda: has(port(nic), speed_mbps=speed))
            eq(int(read(f"/sys/class/net/{nic.name}/speed")), speed, "sysfs")
            unload()


def test_pfc_moves_to_another_priority():
    nic = Mlx5()
    nic.add(rx_pause_us=300)
    nic.add(rx_pause_us=4, prio=4)
    load()
    counters(lambda: prio(nic), rx_pause_us=300)
    counters(lambda: prio(nic, 4), rx_pause_us=None, rx_pause_frames=None)
    for lossless, times in ([4], (None, 4)), ([3, 4], (300, 4)):
        nic.set_pfc(lossless)
        for number, time in zip((3, 4), times):
            counters(lambda: prio(nic, number), rx_pause_us=time)
        eq([each["pfc"] for each in rocetel("prio show")],
           cmd_json(f"dcb -j pfc show dev {nic.name}")["prio_pfc"], "PFC")


def test_trust_changes():
    nic = Mlx5(dscp={})
    load()
    qpn = nic.qps()[0]
    next_reads(nic)
    has(qp(nic, qpn), prio=None)
    for number in 5, 2:
        nic.set_dscp({26: number})
        qp(nic, qpn, prio=number, prio_source="dscp-table")
    dcb(f"app flush dev {nic.name} dscp-prio")
    qp(nic, qpn, prio=None)


main(load_drivers)
