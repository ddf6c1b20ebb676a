# SPDX-License-Identifier: GPL-2.0
# check: marks_equal_the_switchs
# also: 6.1:source_ports_are_tcpdumps,hw_counters_are_rdma_statistics
# also: arm64:marks_equal_the_switchs
"""Across the fabric, the figures equal those of independent tools."""

import re
import subprocess

from lib import (check, cmd, eq, has, load, main, rocetel, row, scale, spawn,
                 wait_until)
from lib.fabric import Fabric
from lib.qps import Connections

fabric = None


def setup():
    global fabric
    fabric = Fabric()


def marks(rows):
    return sum(found.get("wire", {}).get("rx_ce_packets", 0) for found in rows)


def test_marks_equal_the_switchs():
    load()
    queue = fabric.congest(fabric.b)
    qps = Connections(fabric.a, fabric.b, 4)
    qps.send(scale(100, 5), 4096)
    marked = queue.marked()
    check(marked > 0, "the switch marked nothing")
    eq(marks(rocetel("port show dev hb")), marked, "port")
    eq([marks([prio]) for prio in rocetel("prio show dev hb")],
       [0, 0, 0, marked, 0, 0, 0, 0], "priorities")
    rows = rocetel("qp show dev hb")
    eq(marks(rows), marked, "QPs")
    eq(marks(rocetel("port show dev ha")), 0, "the sender")
    has(row(rows, lqpn=qps.rqpns[0])["exposure"], source="wire",
        rx_ce_packets=marked)


def test_perftest_marks_outlive_its_qps():
    load()
    queue = fabric.congest(fabric.b)
    common = (f"ib_write_bw -F -x 1 --tclass=106 -u 22 -q 2 -s 4096 "
              f"-n {scale(100, 5)}")
    server = spawn(f"{common} -d rxb")
    wait_until(lambda: ":18515" in cmd("ss -ltn").stdout, "the server")
    cmd(f"{common} -d rxa 127.0.0.1")
    eq(server.wait(), 0, "the server's exit status")
    check(queue.marked() > 0, "the switch marked nothing")
    eq(marks(rocetel("qp show closed")), queue.marked(), "closed QPs")
    eq(marks([row("owner show", comm="ib_write_bw")]), queue.marked(), "owner")


def test_source_ports_are_tcpdumps():
    load()
    qps = Connections(fabric.a, fabric.b, 3, flow_labels=[0, 0x12345, 7])
    rows = rocetel("qp show dev ha")
    tcpdump = spawn("tcpdump -Z root --immediate-mode -nl -c 3 -i ha -Q out "
                    "udp dst port 4791", stderr=subprocess.PIPE)
    wait_until(lambda: "listening" in tcpdump.stderr.readline(), "tcpdump")
    for qpn in qps.lqpns:
        qps.send(1, only=[qpn])
    seen = re.findall(r"192\.0\.2\.1\.(\d+) >", tcpdump.communicate()[0])
    eq([row(rows, lqpn=qpn)["sport"] for qpn in qps.lqpns],
       list(map(int, seen)), "source ports")


def test_hw_counters_are_rdma_statistics():
    load()
    fabric.lose(fabric.b, 10)
    Connections(fabric.a, fabric.b, timeout=scale(15, 19)).send(scale(200, 20))
    for host in fabric.a, fabric.b:
        own = host.counters()
        wait_until(lambda: has(
            row("port show", netdev=host.netdev).get("hw", {}),
            rx_packets=own["rcvd_pkts"], tx_packets=own["sent_pkts"],
            rx_out_of_sequence=own["out_of_seq_request"],
            rx_duplicates=own["duplicate_request"],
            rx_seq_naks=own["rcvd_seq_err"], rx_ce_packets=None,
            rx_pause_frames=None), "rxe's counters")


main(setup)
