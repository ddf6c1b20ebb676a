# SPDX-License-Identifier: GPL-2.0
"""Other vendors' ports: with no RDMA device, and in bonds."""
from lib import eq, load, main, rocetel, row, wait_until
from lib.polls import counters, next_reads, port, prio
from lib.simnic import SimNic, bond


def qp(nic, qpn, **keys):
    return wait_until(lambda: row("qp show", link=nic.link, lqpn=qpn, **keys),
                      f"QP {qpn} with {keys}")


def test_no_rdma():
    nic = SimNic("i40e")
    nic.add(rx_xoff_frames=3)
    counters(lambda: prio(nic), rx_xoff_frames=3)
    eq([port(nic).get(key) for key in ("link", "driver", "bus")],
       [None, "i40e", nic.bus])


def total(rows, source, counter):
    return sum(each.get(source, {}).get(counter, 0) for each in rocetel(rows))


def test_lag():
    first = SimNic("bnxt", addr=False, like=(7, 3))
    second = SimNic("bnxt", addr=False, link=False)
    bond("bond7", [first, second], "10.200.0.1/24")
    qpn = first.qps(dst="10.200.0.2")[0]
    qp(first, qpn, prio=3)
    for member in first, second:
        wait_until(lambda: port(member).get("master") == "bond7", "the bond")
        next_reads(member)

    def everything_counts_once(rounds):
        first.add(rx_pause_us=100, rx_ce_packets=8, rx_bytes=4000)
        second.add(rx_pause_us=30)
        counters(lambda: prio(first), rx_pause_us=100 * rounds)
        counters(lambda: prio(second), rx_pause_us=30 * rounds)
        counters(lambda: qp(first, qpn), "exposure", rx_pause_us=130 * rounds,
                 rx_ce_packets=8 * rounds)
        eq(total("prio show", "hw", "rx_pause_us"), 130 * rounds)
        eq(total("port show", "hw", "rx_ce_packets"), 8 * rounds)
        eq(total("port show", "hw", "rx_bytes"), 4000 * rounds)
        eq(total("prio show", "derived", "rx_ce_packets"), 8 * rounds)

    everything_counts_once(1)
    first.fail_over(second)
    everything_counts_once(2)
    second.remove()
    first.add(rx_ce_packets=1)
    counters(lambda: qp(first, qpn), "exposure", rx_ce_packets=17)


def test_bond_of_separate_rdma_devices():
    members = SimNic("ice", addr=False), SimNic("ice", addr=False)
    bond("bond7", members, "10.200.0.1/24", "active-backup")
    members[0].add(rx_ce_packets=8, rx_xoff_frames=1)
    members[1].add(rx_ce_packets=30, rx_xoff_frames=2)
    counters(lambda: prio(members[0]), rx_xoff_frames=1)
    counters(lambda: prio(members[1]), rx_xoff_frames=2)
    wait_until(lambda: total("port show", "hw", "rx_ce_packets") == 38,
               "both devices' marks")
    eq(total("prio show", "hw", "rx_xoff_frames"), 3)


main(load)
