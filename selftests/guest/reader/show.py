# SPDX-License-Identifier: GPL-2.0
# check: filters,overview
"""What the module itself chooses and orders. host/tables.py has the rest."""

import os

from lib import (ROCETEL, batch, check, cmd, cmd_json, eq, frames, load, main,
                 rocetel, row, wait_until)
from lib.fabric import Pair
from lib.metrics import metrics
from lib.mlx5 import Mlx5
from lib.netns import add_netns
from lib.qps import Connections, Owner

MARKS = [3, 0, 9, 5]


def setup():
    global pair, qps, nic, kernel_qps
    load()
    pair = Pair()
    qps = Connections(pair.a, Owner(pair.b, "job\x1b[2J"), len(MARKS))
    pair.b.inject(frames.roce(pair.a.address, pair.b.address, qpn,
                              psn=psn, ecn=frames.CE, mac=pair.b.mac)
                  for qpn, count in zip(qps.rqpns, MARKS)
                  for psn in range(count))
    nic = Mlx5()
    kernel_qps = nic.qps(3)
    wait_until(lambda: "exposure" in row("qp", lqpn=kernel_qps[-1],
                                         netdev=nic.name), "a first read")
    nic.add(rx_pause_us=1500, rx_xoff_frames=7)
    wait_until(lambda: row(f"prio dev {nic.name} prio 3")
               ["hw"]["rx_pause_us"] == 1500, "the pauses")


def numbers(words):
    return [qp["lqpn"] for qp in rocetel(f"qp show {words}")
            if qp["type"] == "RC"]


def text(words, columns=None):
    env = dict(os.environ, COLUMNS=str(columns or ""))
    return cmd(f"{ROCETEL} {words}", env=env).stdout


def table(words):
    titles, *lines = map(str.split, text(words).splitlines())
    return [dict(zip(titles, cells, strict=True)) for cells in lines]


def test_filters():
    qpn = qps.rqpns[2]
    for words in f"lqpn {qpn}", f"LQPN {qpn:#X}", f"lqpn 00{qpn}":
        eq(numbers(f"dev pb {words}"), [qpn], words)
    own = os.stat("/proc/self/ns/net").st_ino
    for words in (f"pid {qps.server.pid}", f"link {pair.b.link}/1",
                  f"dst {pair.a.address}", f"dst ::FFFF:{pair.a.address}",
                  "dev pb prio 3", f"dev pb netns {own}"):
        eq(numbers(words), qps.rqpns, words)
    eq(numbers(f"dev {nic.link} owner nvme_rdma top 2"), list(kernel_qps[:2]))
    eq(numbers("dev pb prio 2"), [])
    eq(len(numbers("congested dev pb")), 3, "congested QPs")
    eq([prio["prio"] for prio in rocetel("prio dev pb")], list(range(8)))


def test_closed():
    qpn = nic.qps(1, owner="ko2iblnd")[0]
    nic.destroy(qpn)
    wait_until(lambda: numbers(f"closed lqpn {qpn}") == [qpn], "the record")
    eq(numbers(f"dev {nic.name} lqpn {qpn}"), [])
    said = text(f"qp show closed lqpn {qpn:#x}")
    for pair in "owner ko2iblnd", f"dst {nic.peer}", "prio 3", "gid_index":
        check(pair in said, said)


def test_netns():
    inode = add_netns("pod")
    vf = Mlx5("net1", vf=True)
    cmd("ip link set net1 netns pod")
    for name in "pod", inode, "/run/netns/pod", f"net:[{inode}]":
        wait_until(lambda: row(f"port netns {name}")["bus"] == vf.bus, name)
    eq(table("port netns pod dev net1")[0]["PORT"], f"net1@{inode}")


def test_sort_and_top():
    order = [qps.rqpns[index] for index in (2, 3, 0, 1)]
    for key in "rx_ce_packets", "RX-CE-PACKETS", "ce", "wire.rx_ce_packets":
        eq(numbers(f"dev pb sort {key}"), order, key)
    eq(numbers("sort rx_ce_packets top 2"), order[:2])
    eq(numbers("top 1"), order[:1])
    eq(numbers("sort rx_pause_us top 3"), list(kernel_qps), "by exposure")
    eq(row("prio sort rx_pause_us top 1", prio=3)["netdev"], nic.name)
    eq(row("owner top 1")["comm"], "job\x1b[2J")
    check("rx_late_packets" in table("qp sort rx_late_packets top 1")[0])


def test_overview():
    shown = rocetel()
    eq(sorted(port["netdev"] for port in shown["ports"]),
       sorted(["pa", "pb", nic.name]))
    eq({prio["prio"] for prio in shown["prios"]}, {3})
    listed = [(qp["netdev"], qp["lqpn"]) for qp in shown["qps"]]
    eq(listed, [("pb", qps.rqpns[index]) for index in (2, 3, 0)] +
       [(nic.name, qpn) for qpn in kernel_qps] + [("pb", qps.rqpns[1])])


def test_a_shared_set_is_one_group():
    shared = Mlx5()
    first, second, alone = shared.qps(3)
    bind = f"rdma statistic qp bind link {shared.link} lqpn"
    cmd(f"{bind} {first}")
    group = cmd_json("rdma -j statistic qp show")[0]["cntn"]
    batch("rdma", [f"{bind[5:]} {second} cntn {group}", f"{bind[5:]} {alone}"])
    groups = f"qp groups dev {shared.name}"
    wait_until(lambda: eq(sorted((one["qps"], "hw" in one) for one in
                                 rocetel(groups)), [(1, True), (2, True)])
               or True, "both sets")
    shared.add(qp=second, ack_timeouts=6)
    wait_until(lambda: row(table(groups), COUNTER_SET=str(group), QPS="2",
                           TIMEOUT="6"), "the group's count")
    eq([(labels["group"], value) for labels, value in
        metrics().find("roce_qp_group_ack_timeouts_total")], [(str(group), 6)])
    member = row(table(f"qp dev {shared.name}"), LQPN=str(second))
    eq((member["COUNTER_SET"], member["SOURCE"]), (str(group), "-"))


def test_flows():
    pair.b.inject([frames.roce("2001:db8::1", "2001:db8::2", 77, dscp=8)])
    flow = wait_until(lambda: row(table("flow dev pb"), DQPN="77"), "the flow")
    eq([flow[title] for title in ("SRC", "DST", "PRIO", "RX_PKTS")],
       ["2001:db8::1", "2001:db8::2", "1", "1"])


def test_a_snapshot_shows_the_same():
    saved = cmd(f"{ROCETEL} snapshot").stdout
    for words in "qp dev pb sort ce top 2", "owner", "prio dev pb":
        eq(cmd(f"{ROCETEL} -f - {words}", input=saved).stdout, text(words))


def test_port_set():
    for mode, tapped in ("OFF", False), ("on", True), ("auto", True):
        eq(text(f"port set dev pa tap {mode}"), "")
        port = row("port dev pa")
        eq((port["tap"], port["tapped"]), (mode.lower(), tapped))


main(setup)
