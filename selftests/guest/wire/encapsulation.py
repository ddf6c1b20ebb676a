# SPDX-License-Identifier: GPL-2.0
# needs: samples for captured_cnp,rocev1_and_lldp_count_as_nothing
# also: 6.1:vlan
"""Real traffic over IPv6 and VLANs, and frames from real NICs."""

import struct

from lib import data, eq, frames, has, load, main, read, rocetel, row
from lib.fabric import Pair
from lib.qps import Connections, Owner


def counts_and_marks(pair, header_bytes, vlan=None):
    load()
    a, b = pair.a, pair.b
    qps = Connections(a, b, flow_labels=[0xabcde])
    qps.send(7)
    rows = rocetel("qp show")
    sender = row(rows, netdev="pa", lqpn=qps.lqpns[0])
    has(sender, src=a.address, dst=b.address, vlan=vlan, dscp=26, ect=True,
        flow_label=0xabcde, gid_index=qps.client.gid_index)
    has(sender["wire"], tx_packets=7, tx_bytes=7 * (header_bytes + 1064),
        rx_packets=7)
    b.inject([frames.roce(a.address, b.address, qps.rqpns[0], ecn=frames.CE,
                          mac=b.mac, vlan=vlan)] * 2)
    receiver = row("qp show", netdev="pb", lqpn=qps.rqpns[0])
    has(receiver["wire"], rx_packets=9, rx_ce_packets=2)
    has(row("prio show", netdev="pb", prio=receiver["prio"])["wire"],
        rx_packets=9, rx_ce_packets=2)
    eq(sorted(port["netdev"] for port in rocetel("port show")), ["pa", "pb"])


def test_ipv6():
    counts_and_marks(Pair(ipv6=True), 40)


def test_vlan():
    counts_and_marks(Pair(vlan=100), 20, 100)


def sample(name):
    return bytes.fromhex(read(data(f"packets/{name}.hex")))


def test_captured_cnp():
    frame = bytearray(sample("cnp_cx4lx_scapy"))
    pair = Pair(addresses=("10.0.17.1", "10.0.18.1"))
    load()
    owner = Owner(pair.b)
    last = owner.create()[0]
    eq(owner.create(0x119 - last)[-2:], [0x118, 0x119], "QP numbers")
    owner.connect([0x118, 0x119], pair.a.address, [5, 6])
    frame[:6] = bytes.fromhex(pair.b.mac.replace(":", ""))
    struct.pack_into("!H", frame, 44, frames.FOREIGN_PKEY)
    pair.b.inject([frame])
    eq([(qp["lqpn"], qp["prio"], qp["wire"]["rx_cnp_packets"])
        for qp in rocetel("qp show dev pb")
        if qp.get("wire", {}).get("rx_cnp_packets")], [(0x118, 3, 1)])


def pcap_frames(path):
    with open(path, "rb") as file:
        order = "<" if file.read(24)[0] == 0xd4 else ">"
        while header := file.read(16):
            yield file.read(struct.unpack(order + "4I", header)[2])


def test_rocev1_and_lldp_count_as_nothing():
    others = [sample("rocev1_ack_scapy"), sample("rocev1_write_only_scapy"),
              *pcap_frames(data("packets/lldp_dcbx_pfc_tcpdump.pcap"))]
    pair = Pair()
    load()
    pair.a.transmit(others)
    for port in rocetel("port show") + rocetel("prio show"):
        eq(set(port["wire"].values()), {0}, port)
    eq(rocetel("flow show"), [], "flows")


main()
