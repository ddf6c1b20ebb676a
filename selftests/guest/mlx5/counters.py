# SPDX-License-Identifier: GPL-2.0
# slow: wrap_in_a_set
"""Each counter of the real drivers, against ethtool -S and rdma statistic."""
# also: 6.1:every_counter sanitizer:every_counter
# check: every_counter
import itertools
import re

from lib import ROOT, check, cmd, eq, load, main, read, rocetel, row
from lib.agreement import agrees, column, distinct, manual
from lib.mlx5 import Mlx5, load_drivers
from lib.mlx5_firmware import FIELDS, place
from lib.polls import counters, next_reads, poller, port, prio
from lib.simnic import RUNNING

WRAP = 1 << 32
NICS = read(f"{ROOT}/Documentation/nics.rst")
# Fields with no event, and neighbours of them, which a slip would read instead.
OTHERS = [*"""ieee.a_frame_check_sequence_errors tc.no_buffer_discard_uc
          ieee.a_symbol_error_during_carrier tc.wred_discard tc.ecn_marked_tc
          phy.link_down_events phy.rs_fec_corrected_blocks phy.phy_symbol_errors
          phy.rs_fec_uncorrectable_blocks phy.phy_corrected_bits
          phy.phy_received_bits pcie.outbound_stalled_writes
          pcie.outbound_stalled_reads_events pcie.outbound_stalled_writes_events
          q.roce_adp_retrans q.roce_adp_retrans_to q.req_cqe_error
          q.resp_cqe_error q.req_cqe_flush_error q.req_remote_invalid_request
          q.req_remote_access_errors q.resp_remote_access_errors
          q.resp_local_length_error""".split(),
          *(f"vport.{way}_ib_multicast.{unit}" for unit in ("packets", "octets")
            for way in ("received", "transmitted"))]
PLACES = sorted({place(field, number) for number in range(8)
                 for field in itertools.chain(OTHERS, *FIELDS.values())})


def resets():
    return rocetel("status")["losses"]["counter_resets"]


def test_every_counter():
    nic = Mlx5(pfc=range(1, 8))
    cmd(f"ethtool -A {nic.name} rx on tx on")
    nic.control(*(f"set {at} {value}" for at, value in distinct(PLACES)))
    load()
    first = agrees(nic)
    check(all(first.values()), f"a field was left at 0: {first}")
    listed = manual()["mlx5"]
    listed |= {name: "p" if name == "rx_buffer_discards" else "t"
               for name in re.findall(r"``(\w+)``", re.search(
                   "mlx5 alone.*?may give", NICS, re.S)[0])}
    if RUNNING < (6, 12):
        del listed["retries_exceeded"], listed["rnr_retries_exceeded"]
    eq(column(first), listed, "the manual's column")
    eq(poller(nic, "netdev").get("unmapped", []), [], "unmapped names")

    nic.control(*(f"add {at} {rise}" for rise, at in enumerate(PLACES, 1)))
    second = agrees(nic)
    eq([key for key in first if second[key] <= first[key]], [], "still")


def test_link_pause_alone():
    """The link's pauses are kept where priority 0's would be."""
    nic = Mlx5(pfc=[])
    nic.add(rx_link_xoff_frames=6, rx_link_pause_us=70)
    load()
    counters(lambda: port(nic), rx_link_pause_frames=6, rx_link_pause_us=70,
             rx_pause_frames=None)
    counters(lambda: prio(nic, 0), rx_pause_frames=None, rx_pause_us=None)
    agrees(nic)


def test_wrap():
    nic = Mlx5()
    nic.raw("set", {"q.packet_seq_err": WRAP - 3,
                    "q.implied_nak_seq_err": WRAP - 9})
    load()
    counters(lambda: port(nic), rx_seq_naks=2 * WRAP - 12)
    nic.add(rx_seq_naks=10)
    counters(lambda: port(nic), rx_seq_naks=2 * WRAP - 2)
    eq(resets(), 0, "resets")


def test_wrap_in_a_set():
    nic = Mlx5()
    qpn = nic.qps()[0]
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    nic.add(qp=qpn, ack_timeouts=WRAP - 3)
    load()
    for total in WRAP - 3, WRAP + 7:
        counters(lambda: row("qp show", lqpn=qpn), ack_timeouts=total)
        counters(lambda: port(nic), ack_timeouts=total)
        nic.add(qp=qpn, ack_timeouts=10)
    counters(lambda: port(nic), ack_timeouts=WRAP + 17)
    nic.destroy(qpn)
    next_reads(nic)
    nic.add(ack_timeouts=1)
    counters(lambda: port(nic), ack_timeouts=WRAP + 18)


def test_reset():
    nic = Mlx5()
    nic.add(ack_timeouts=1000, rx_pause_us=500)
    load()
    counters(lambda: port(nic), ack_timeouts=1000)
    counters(lambda: prio(nic), rx_pause_us=500)
    nic.reset()
    nic.add(ack_timeouts=7, rx_pause_us=20)
    counters(lambda: port(nic), ack_timeouts=1007)
    counters(lambda: prio(nic), rx_pause_us=520)
    check(resets(), "no reset was counted")


def test_optional_counters_are_not_added():
    nic = Mlx5()
    load()
    qpn = nic.qps()[0]
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    cmd(f"rdma statistic set link {nic.link} optional-counters cc_rx_ce_pkts")
    nic.add(qp=qpn, rx_ce_packets=6, rx_seq_naks=1)
    counters(lambda: port(nic), rx_ce_packets=6, rx_seq_naks=1)
    # They were off when it was bound, so its set only lists them.
    counters(lambda: row("qp show", lqpn=qpn), rx_seq_naks=1,
             rx_ce_packets=None, tx_cnp_packets=None)
    eq(poller(nic, "rdma").get("errors", 0), 0, "failed reads")


main(load_drivers)
