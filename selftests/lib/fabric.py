# SPDX-License-Identifier: GPL-2.0
"""Soft-RoCE hosts, joined by two switches or by a cable.

Soft-RoCE works only in the first network namespace, so the hosts all live
there, and routing rules keep their packets from taking the short cut.

  rxa - ha 192.0.2.1 ---- [leaf1] == up0..up3 == [leaf2] - hb 198.51.100.1
  rxc - hc 203.0.113.1 ---/                                 \\- rxb

A leaf's port towards host ha is "to-ha". Link upN is 198.18.N.1 on leaf1 and
198.18.N.2 on leaf2. Everything made here is removed when the case ends, or
when the file ends if setup made it.
"""

from __future__ import annotations

import glob
import ipaddress
import os
import socket
from collections.abc import Iterable

from .env import scale
from .ktap import TYPE_CHECKING, defer, wait_until
from .module import modprobe
from .netns import Inside, add_netns, setting
from .process import batch, cmd, cmd_json, read, write

if TYPE_CHECKING:
    from typing import Any

BACKLOG_FRAMES = 500  # half of what the kernel holds before it drops
LEAF_SETTINGS = {
    "ipv4/ip_forward": 1,
    "ipv4/conf/all/rp_filter": 0,
    "ipv4/conf/default/rp_filter": 0,
    "ipv4/fib_multipath_hash_policy": 3,
    "ipv4/fib_multipath_hash_fields": 0x37,  # the 5-tuple alone
    "ipv4/icmp_errors_use_inbound_ifaddr": 1,
    "ipv4/icmp_ratelimit": 0,
    "ipv6/conf/default/disable_ipv6": 1,
}


def send_frames(netdev: str, frames: Iterable[bytes],
                ns: str | None = None) -> None:
    """Return once a veth's far end has received the frames.

    They wait in the sending CPU's backlog, which a busy kernel empties late.
    A datagram over the loopback goes through the same backlog, after them.
    """
    cpus = os.sched_getaffinity(0)
    with socket.socket(type=socket.SOCK_DGRAM) as echo:
        echo.bind(("127.0.0.1", 0))
        echo.settimeout(scale(120, 600))

        def drain() -> None:
            echo.sendto(b"?", echo.getsockname())
            echo.recv(1)

        with Inside(ns):
            out = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        os.sched_setaffinity(0, {0})
        try:
            out.bind((netdev, 0))
            for count, frame in enumerate(frames, 1):
                out.send(frame)
                if count % BACKLOG_FRAMES == 0:
                    drain()
            drain()
        finally:
            os.sched_setaffinity(0, cpus)
            out.close()


def _keep_in_order(netdevs: Iterable[str], ns: str | None = None) -> None:
    """Receive on the first CPU alone. A veth otherwise receives on the CPU
    that sent, and so reorders the packets of a sender that moves."""
    if os.cpu_count() != 1:
        cmd([*(["ip", "netns", "exec", ns] if ns else []), "tee",
             *(f"/sys/class/net/{netdev}/queues/rx-0/rps_cpus"
               for netdev in netdevs)], input="1")


class Host:
    """A netdev with a Soft-RoCE device, and the far end of its cable."""

    def __init__(self, name: str, address: str, far: str,
                 leaf: str | None = None) -> None:
        self.netdev = name
        self.link = "rx" + name.removeprefix("h")
        self.address = address
        self.far = far
        self.leaf = leaf
        self.mac = "02:00:00:00:" + name[-2:].encode().hex(":")
        self.far_mac = "02:01" + self.mac[5:]
        self.gateway = address.rpartition(".")[0] + ".254"

    def inject(self, frames: Iterable[bytes]) -> None:
        """Make frames arrive at this host."""
        send_frames(self.far, frames, self.leaf)

    def transmit(self, frames: Iterable[bytes]) -> None:
        """Make frames leave this host."""
        send_frames(self.netdev, frames)

    def has_gid(self) -> bool:
        prefix = "" if ":" in self.address else "::ffff:"
        gid = ipaddress.IPv6Address(prefix + self.address).packed.hex(":", 2)
        gids = f"/sys/class/infiniband/{self.link}/ports/1/gids/[0-7]"
        return gid in map(read, glob.glob(gids))

    def counters(self) -> dict[str, int]:
        """Soft-RoCE's own counters, by its own names."""
        shown = cmd_json(f"rdma -j statistic show link {self.link}/1")
        return dict(shown[0])


def _add_devices(hosts: list[Host]) -> None:
    _keep_in_order(host.netdev for host in hosts)
    defer(batch, "rdma -force", [f"link del {host.link}" for host in hosts],
          check=False)
    batch("rdma", [f"link add {host.link} type rxe netdev {host.netdev}"
                   for host in hosts])
    wait_until(lambda: all(host.has_gid() for host in hosts), "the GIDs")


def _route_outwards(hosts: list[Host], routes: list[str],
                    suffix: str = "") -> None:
    """Send each host's packets for the others along its own route."""
    rules = ["pref 100 lookup local"]
    lines = []
    for host, route in zip(hosts, routes):
        netdev, table = host.netdev + suffix, int(host.mac[-5:-3], 16) << 8
        table += int(host.mac[-2:], 16)
        lines.append(f"route add default {route} dev {netdev} table {table}")
        rules += [f"pref 10 from {host.address} to {other.address} {way} "
                  f"lookup {table}" for other in hosts if other is not host
                  for way in ("iif lo", f"oif {netdev}")]
        write(f"/proc/sys/net/ipv4/conf/{netdev}/accept_local", 1)
        write(f"/proc/sys/net/ipv4/conf/{netdev}/rp_filter", 0)
    setting("/proc/sys/net/ipv4/conf/all/rp_filter", 0)
    undo = [f"rule del {rule}" for rule in rules]
    if "100:\tfrom all lookup local" in cmd("ip rule").stdout:
        rules, undo = rules[1:], undo[1:]
    else:
        lines += [f"rule add {rules.pop(0)}", "rule del pref 0"]
        undo.insert(0, "rule add pref 0 lookup local")
    defer(batch, "ip", undo)
    batch("ip", lines + [f"rule add {rule}" for rule in rules])


def _neighbour(address: str, mac: str, netdev: str) -> str:
    # Linux 6.12 panics if a QP is destroyed while it waits for a neighbour.
    return f"neigh replace {address} lladdr {mac} dev {netdev} nud permanent"


def _up(netdev: str) -> list[str]:
    return [f"link set {netdev} addrgenmode none", f"link set {netdev} up"]


class Pair:
    """Hosts pa and pb (rxpa, rxpb) on one cable: quicker than a Fabric."""

    def __init__(self, ipv6: bool = False, vlan: int = 0,
                 addresses: tuple[str, str] | None = None) -> None:
        """With vlan, the addresses are on VLAN devices pa-v and pb-v."""
        modprobe("veth", "rdma_rxe", "ib_uverbs")
        first, second = addresses or (("fe80::a", "fe80::b") if ipv6 else
                                      ("198.19.0.1", "198.19.0.2"))
        self.a = Host("pa", first, "pb")
        self.b = Host("pb", second, "pa")
        self.hosts = [self.a, self.b]
        suffix = "-v" if vlan else ""
        lines = [f"link add pa address {self.a.mac} type veth "
                 f"peer name pb address {self.b.mac}", *_up("pa"), *_up("pb")]
        for host, other in (self.a, self.b), (self.b, self.a):
            netdev = host.netdev + suffix
            if vlan:
                lines += [f"link add {netdev} link {host.netdev} "
                          f"type vlan id {vlan}", *_up(netdev)]
            lines += [f"addr add {host.address}{'/64' if ipv6 else '/32'} "
                      f"dev {netdev}{' nodad' if ipv6 else ''}",
                      _neighbour(other.address, other.mac, netdev)]
        defer(cmd, "ip link del pa", check=False)
        batch("ip", lines)
        if not ipv6:
            _route_outwards(self.hosts, ["", ""], suffix)
        _add_devices(self.hosts)


class Fabric:
    """Hosts a and b, and c if asked for, on two leaves."""

    def __init__(self, links: int = 4, second_sender: bool = False) -> None:
        modprobe("veth", "rdma_rxe", "ib_uverbs")
        self.links = [f"up{number}" for number in range(links)]
        self.a = Host("ha", "192.0.2.1", "to-ha", "leaf1")
        self.b = Host("hb", "198.51.100.1", "to-hb", "leaf2")
        self.c = Host("hc", "203.0.113.1", "to-hc", "leaf1")
        self.hosts = [self.a, self.b] + [self.c] * second_sender
        for leaf in "leaf1", "leaf2":
            add_netns(leaf)
            with Inside(leaf):
                for name, value in LEAF_SETTINGS.items():
                    write(f"/proc/sys/net/{name}", value)
        self._cable()
        self._configure_leaf("leaf1", 1, 2)
        self._configure_leaf("leaf2", 2, 1)
        _route_outwards(self.hosts,
                        [f"via {host.gateway}" for host in self.hosts])
        _add_devices(self.hosts)

    def _cable(self) -> None:
        lines = [f"link add {link} netns leaf1 address 02:02:00:00:00:01 type "
                 f"veth peer name {link} netns leaf2 address 02:02:00:00:00:02"
                 for link in self.links]
        for host in self.hosts:
            lines += [f"link add {host.netdev} address {host.mac} type veth "
                      f"peer name {host.far} netns {host.leaf} "
                      f"address {host.far_mac}", *_up(host.netdev),
                      f"addr add {host.address}/24 dev {host.netdev}",
                      _neighbour(host.gateway, host.far_mac, host.netdev)]
        defer(batch, "ip -force",
              [f"link del {host.netdev}" for host in self.hosts], check=False)
        batch("ip", lines)

    def _configure_leaf(self, leaf: str, near: int, far: int) -> None:
        lines, route = ["link set lo up"], "route add default"
        for number, link in enumerate(self.links):
            hop = f"198.18.{number}.{far}"
            lines += [f"link set {link} up",
                      f"addr add 198.18.{number}.{near}/24 dev {link}",
                      _neighbour(hop, f"02:02:00:00:00:0{far}", link)]
            route += f" nexthop via {hop} dev {link}"
        for host in self.hosts:
            if host.leaf == leaf:
                lines += [f"link set {host.far} up",
                          f"addr add {host.gateway}/24 dev {host.far}",
                          _neighbour(host.address, host.mac, host.far)]
        batch("ip", lines + [route], ns=leaf)
        _keep_in_order(self.links + [host.far for host in self.hosts
                                     if host.leaf == leaf], leaf)

    def queue(self, port: str | Host, *qdiscs: str) -> Queue:
        """Put qdiscs, each inside the last, on the leaf's port towards a
        host, or on the link from leaf1 that port names."""
        if isinstance(port, Host):
            return Queue(port.far, port.leaf, *qdiscs)
        return Queue(port, "leaf1", *qdiscs)

    def congest(self, port: str | Host, kbit: int = scale(8000, 100),
                threshold: int = 3000) -> Queue:
        """Slow a port, and mark once threshold bytes are waiting."""
        return self.queue(
            port, f"tbf rate {kbit}kbit burst 3000 limit 8000000",
            f"red limit 8000000 min {threshold} max {threshold * 3} "
            f"avpkt 1000 burst {threshold // 1000 + 2} probability 1 "
            f"bandwidth {kbit}kbit ecn")

    def lose(self, port: str | Host, percent: float) -> Queue:
        return self.queue(port, f"netem limit 100000 loss {percent}%")

    def delay(self, port: str | Host, ms: float) -> Queue:
        return self.queue(port, f"netem limit 100000 delay {ms}ms")

    def link_packets(self, leaf: str = "leaf1") -> list[int]:
        """How many packets a leaf has sent on each link."""
        shown = {link["ifname"]: link["stats64"]["tx"]["packets"]
                 for link in cmd_json("ip -j -s link", ns=leaf)}
        return [shown[link] for link in self.links]


class Queue:
    """A port's qdiscs, whose counts are the ground truth.

    A port drops what it is given while qdiscs are added or removed. On a
    host's own port that can fail the sending QP, so use change() under load.
    """

    def __init__(self, netdev: str, ns: str | None, *qdiscs: str) -> None:
        self.netdev, self.ns = netdev, ns
        batch("tc", [f"qdisc add dev {netdev} handle {depth + 1}: "
                     f"{f'parent {depth}:1' if depth else 'root'} {qdisc}"
                     for depth, qdisc in enumerate(qdiscs)], ns=ns)
        defer(self.remove)

    def change(self, qdisc: str) -> None:
        """Give the outermost qdisc new settings."""
        cmd(f"tc qdisc change dev {self.netdev} root handle 1: {qdisc}",
            ns=self.ns)

    def remove(self) -> None:
        cmd(f"tc qdisc del dev {self.netdev} root", ns=self.ns, check=False)

    def stats(self) -> Any:
        """What "tc -s" says of the innermost qdisc."""
        return cmd_json(f"tc -j -s qdisc show dev {self.netdev}",
                        ns=self.ns)[-1]

    def marked(self) -> int:
        return int(self.stats()["marked"])

    def dropped(self) -> int:
        return int(self.stats()["drops"])
