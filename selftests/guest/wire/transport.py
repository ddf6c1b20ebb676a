# SPDX-License-Identifier: GPL-2.0
# check: each_qp_has_its_own_packets_and_bytes,cnps_land_on_their_qp
# also: sanitizer:loss_across_the_psn_wrap
# also: arm64:each_qp_has_its_own_packets_and_bytes,cnps_land_on_their_qp
"""The tap follows RC traffic: packets, bytes, reads, NAKs and resends."""

from lib import check, eq, frames, has, load, main, rocetel, row, scale
from lib.fabric import Pair, Queue
from lib.qps import Connections

# IPv4, UDP, BTH and ICRC; then what a 1024-byte write and an ACK add.
HEADERS = 20 + 8 + 12 + 4
WRITE, ACK = HEADERS + 16 + 1024, HEADERS + 4
LOSSY_TIMEOUT = scale(15, 19)

pair = None


def setup():
    global pair
    pair = Pair()


def both_ends(qps):
    rows = rocetel("qp show")
    return (row(rows, netdev="pa", lqpn=qps.lqpns[0])["wire"],
            row(rows, netdev="pb", lqpn=qps.rqpns[0])["wire"])


def test_each_qp_has_its_own_packets_and_bytes():
    load()
    qps = Connections(pair.a, pair.b, 3)
    for count, qpn in enumerate(qps.lqpns[1:], 5):
        qps.send(count, only=[qpn])
    rows = rocetel("qp show")
    for count, lqpn, rqpn in zip((0, 5, 6), qps.lqpns, qps.rqpns):
        has(row(rows, netdev="pa", lqpn=lqpn)["wire"], tx_packets=count,
            tx_bytes=count * WRITE, rx_packets=count, rx_bytes=count * ACK,
            tx_retransmit_packets=0)
        has(row(rows, netdev="pb", lqpn=rqpn)["wire"], rx_packets=count,
            rx_bytes=count * WRITE, tx_packets=count, rx_ce_packets=0)
    has(row("prio show", netdev="pb", prio=3)["wire"], rx_packets=11,
        rx_bytes=11 * WRITE)
    eq(rocetel("flow show"), [], "flows")


def test_ect_comes_from_the_wire():
    load()
    for tclass, ect in (106, True), (104, False):
        qps = Connections(pair.a, pair.b, tclass=tclass)
        has(row("qp show", netdev="pb", lqpn=qps.rqpns[0]), ect=None)
        qps.send(2)
        found = row("qp show", netdev="pb", lqpn=qps.rqpns[0])
        has(found, ect=ect, dscp=26, prio=3)
        has(found["wire"], rx_not_ect_packets=0 if ect else 2)


def test_reads_and_the_psn_wrap_are_not_loss():
    load()
    qps = Connections(pair.a, pair.b, psn=0xffffff - 20)
    qps.send(3)
    qps.send(5, 8192, "read")
    qps.send(3)
    client, server = both_ends(qps)
    has(client, tx_packets=11, rx_packets=46, tx_retransmit_packets=0)
    has(server, rx_packets=11, tx_packets=46, tx_retransmit_packets=0,
        rx_out_of_sequence=0, rx_duplicates=0)


def test_loss_across_the_psn_wrap():
    load()
    count, before = scale(300, 40), pair.b.counters()
    queue = Queue("pa", None, f"netem loss {scale(5, 20)}%")
    qps = Connections(pair.a, pair.b, psn=0xffffff - count // 2,
                      timeout=LOSSY_TIMEOUT)
    qps.send(count)
    client, server = both_ends(qps)
    rxe = {name: value - before[name] for name, value
           in pair.b.counters().items() if isinstance(value, int)}
    check(queue.dropped() > 0, "nothing was lost")
    sent = queue.dropped() + rxe["rcvd_pkts"]
    has(client, tx_packets=sent, tx_retransmit_packets=sent - count,
        tx_retransmit_bytes=(sent - count) * WRITE,
        rx_seq_naks=rxe["out_of_seq_request"])
    has(server, rx_packets=rxe["rcvd_pkts"],
        tx_seq_naks=rxe["out_of_seq_request"])
    check(0 < server["rx_out_of_sequence"] <= queue.dropped(), server)


def test_lost_read_responses_are_asked_for_again():
    load()
    count = scale(40, 10)
    queue = Queue("pb", None, "netem loss 10%")
    qps = Connections(pair.a, pair.b, timeout=LOSSY_TIMEOUT)
    qps.send(count, 4096, "read")
    check(queue.dropped() > 0, "nothing was lost")
    client, _ = both_ends(qps)
    has(client, tx_retransmit_packets=client["tx_packets"] - count)


def test_rnr_naks():
    load()
    before = pair.b.counters()["send_rnr_err"]
    qps = Connections(pair.a, pair.b)
    qps.start(1, op="send")
    eq(qps.client.wait(), (0, 1), "messages completed and failed")
    naks = pair.b.counters()["send_rnr_err"] - before
    check(naks > 1, naks)
    client, server = both_ends(qps)
    has(client, rx_rnr_naks=naks, rx_seq_naks=0,
        tx_retransmit_packets=naks - 1)
    has(server, tx_rnr_naks=naks, tx_seq_naks=0)


def test_cnps_land_on_their_qp():
    load()
    a, b = pair.a, pair.b
    qps = Connections(a, b, 3)
    for count, qpn in enumerate(qps.lqpns):
        b.transmit([frames.cnp(b.address, a.address, qpn, mac=a.mac)] * count)
    rows = rocetel("qp show")
    for count, (lqpn, rqpn) in enumerate(zip(qps.lqpns, qps.rqpns)):
        sender = row(rows, netdev="pa", lqpn=lqpn)
        has(sender, prio=3, dscp=26)
        has(sender["wire"], rx_cnp_packets=count, tx_cnp_packets=0)
        has(row(rows, netdev="pb", lqpn=rqpn)["wire"], tx_cnp_packets=count)
    has(row("port show", netdev="pa")["wire"], rx_cnp_packets=3)
    has(row("prio show", netdev="pa", prio=6)["wire"], rx_cnp_packets=3)


def test_a_stranger_is_not_the_qps_peer():
    load()
    qps = Connections(pair.a, pair.b)
    pair.b.inject([frames.roce("198.18.9.9", "198.18.9.8", qps.rqpns[0])])
    has(both_ends(qps)[1], rx_packets=0)
    has(row("flow show", netdev="pb"), dst="198.18.9.8", dqpn=qps.rqpns[0])


main(setup)
