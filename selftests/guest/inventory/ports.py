# SPDX-License-Identifier: GPL-2.0
# also: 6.1:hot_plug_and_rename,device_deleted_under_its_qps
# also: 6.1:a_port_moves_between_namespaces,a_bonds_members_are_ports
"""Ports follow their devices, and going away under traffic is clean."""

import socket

from lib import (ROCETEL, batch, check, cmd, defer, eq, frames, has, load,
                 main, modprobe, rocetel, row, unload, wait_until)
from lib.fabric import Pair, Queue, send_frames
from lib.netns import add_netns
from lib.qps import Connections


def ports_become(*names):
    wait_until(lambda: eq(sorted(port["netdev"] for port
                                 in rocetel("port show")), list(names))
               or True, "the ports")


def test_a_host_without_rdma_devices():
    load()
    for kind in "port", "prio", "qp", "flow", "owner":
        eq(rocetel(f"{kind} show"), [], kind)
    cmd([ROCETEL])


def test_hot_plug_and_rename():
    load()
    pair = Pair()
    ports_become("pa", "pb")
    has(row("port show", netdev="pb"), link="rxpb/1", driver="veth",
        tapped=True, ifindex=socket.if_nametoindex("pb"))
    qps = Connections(pair.a, pair.b)
    qps.send(4)

    batch("ip", ["link set pb down", "link set pb name new", "link set new up"])
    cmd("rdma dev set rxpb name roce9")
    defer(cmd, "rdma link del roce9", check=False)
    port = wait_until(lambda: row("port show", netdev="new", link="roce9/1"))
    has(port["wire"], rx_packets=4)
    row("qp show", netdev="new", link="roce9/1", lqpn=qps.rqpns[0])

    qps.server.kill()
    cmd("rdma link del roce9")
    ports_become("pa")
    eq({qp["netdev"] for qp in rocetel("qp show")}, {"pa"})


def test_the_tap_can_be_turned_off():
    load()
    pair = Pair()
    ports_become("pa", "pb")
    qps = Connections(pair.a, pair.b)
    qps.send(2)
    cmd(f"{ROCETEL} port set dev pb tap off")
    qps.send(3)
    has(row("port show", netdev="pb"), tapped=False)
    cmd(f"{ROCETEL} port set dev pb tap auto")
    qps.send(4)
    has(row("port show", netdev="pb")["wire"], rx_packets=6)


def test_a_port_moves_between_namespaces():
    modprobe("veth")
    inode = add_netns("pod")
    cmd("ip link add net1 type veth peer name far")
    defer(cmd, "ip link del far")
    load()
    cmd(f"{ROCETEL} port set dev net1 tap on")
    batch("ip", ["link set far up", "link set net1 netns pod"])
    cmd("ip link set net1 up", ns="pod")
    wait_until(lambda: row("port show", netdev="net1", netns=inode,
                           tapped=True), "the move")
    send_frames("far", [frames.pfc({3: 9})])
    has(row(rocetel("port show", ns="pod"), netns=None)["wire"],
        rx_pause_frames=1)

    cmd("ip link set net1 netns 1", ns="pod")
    wait_until(lambda: row("port show", netdev="net1", netns=None), "return")
    eq(rocetel("port show", ns="pod"), [], "ports left in the pod")


def test_a_bonds_members_are_ports():
    modprobe("veth", "bonding", "rdma_rxe")
    load()
    defer(batch, "ip", ["link del team", "link del m0"])
    batch("ip", ["link add team type bond mode active-backup",
                 "link add m0 type veth peer name m1",
                 "link set m0 master team", "link set team up"])
    cmd("rdma link add rxteam type rxe netdev team")
    defer(cmd, "rdma link del rxteam")
    ports_become("m0", "team")
    has(row("port show", netdev="m0"), master="team")
    batch("ip", ["link set m1 master team", "link set m0 nomaster"])
    ports_become("m1", "team")


def test_more_ports_than_the_limit():
    load(max_ports=1)
    Pair()
    wait_until(lambda: rocetel("status")["losses"]["ports_dropped"], "a count")
    eq(len(rocetel("port show")), 1, "ports")


def test_unload_under_traffic():
    pair = Pair()
    qps = Connections(pair.a, pair.b, 4)
    Queue("pa", None, "tbf rate 2mbit burst 3000 limit 8000000")
    qps.start()
    for _ in range(3):
        load()
        wait_until(lambda: row("qp show dev pb", lqpn=qps.rqpns[0])
                   .get("wire", {}).get("rx_packets"), "traffic")
        unload()
    check(qps.stop() > 0, "no traffic")


def test_device_deleted_under_its_qps():
    pair = Pair()
    load()
    qps = Connections(pair.a, pair.b, 4)
    qps.send(5)
    # The core waits for a Soft-RoCE device's users to leave.
    cmd(["sh", "-c", f"ip link del pa & sleep 0.5; "
         f"kill {qps.client.pid} {qps.server.pid}; wait"])
    ports_become()
    eq(rocetel("qp show"), [], "QPs")
    has(row("owner show", comm="qps", qps=0)["wire"], tx_packets=40)


main()
