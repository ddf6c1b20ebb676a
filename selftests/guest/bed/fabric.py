# SPDX-License-Identifier: GPL-2.0
# slow: all
"""The fabric's faults happen, as seen without the module."""

from lib import check, eq, main, scale
from lib.fabric import Fabric, Pair
from lib.qps import Connections


def test_faults():
    fabric = Fabric(second_sender=True)
    count = scale(50, 10)
    qps = Connections(fabric.a, fabric.b, 4, timeout=scale(16, 20))
    queue = fabric.congest(fabric.b)
    qps.send(count)
    check(queue.marked() > 0, queue.stats())
    eq(queue.dropped(), 0, "drops")
    eq(sum(fabric.link_packets()), queue.stats()["packets"], "link packets")
    queue.remove()

    queue = fabric.lose(fabric.b, 10)
    Connections(fabric.c, fabric.b, timeout=scale(15, 18)).send(count * 3)
    check(queue.dropped() > 0, queue.stats())
    check(fabric.b.counters()["out_of_seq_request"] > 0)


def carries_reads(pair):
    Connections(pair.a, pair.b).send(3, 4096, "read")
    eq(pair.a.counters()["rcvd_pkts"], 12, "responses")


def test_ipv6_pair():
    carries_reads(Pair(ipv6=True))


def test_vlan_pair():
    carries_reads(Pair(vlan=100))


main()
