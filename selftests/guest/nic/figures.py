# SPDX-License-Identifier: GPL-2.0
"""Ways in which drivers other than mlx5 invite a wrong figure."""
# slow: zero_for_a_while,reset_is_no_wrap,impossible_rise,forced_class
# slow: old_pause_counts,one_dscp_entry_on_ice
import errno

from lib import (check, cmd, cmd_json, eq, has, insmod, load, main, modprobe,
                 rocetel, row, wait_until)
from lib.monitor import Monitor
from lib.polls import counters, next_reads, poller, port, prio
from lib.simnic import SimNic

WRAP = 1 << 32


def losses(name):
    return rocetel("status")["losses"][name]


def test_zero_for_a_while():
    nic = SimNic("ice")
    nic.set({"rx_bytes.nic": 57495})
    load()
    counters(lambda: port(nic), rx_eth_bytes=57495)
    nic.set({"rx_bytes.nic": 0})
    next_reads(nic)
    nic.set({"rx_bytes.nic": 57500})
    next_reads(nic)
    eq(port(nic)["hw"]["rx_eth_bytes"], 57500)


def test_reset_is_no_wrap():
    nic = SimNic("mlx4")
    nic.set({"sq_num_oos": 3000000000})
    load()
    counters(lambda: port(nic), rx_seq_naks=3000000000)
    monitor = Monitor()
    nic.reset()
    next_reads(nic)
    eq(port(nic)["hw"]["rx_seq_naks"], 3000000000)
    eq(monitor.events("packet-loss"), [])
    nic.add(rx_seq_naks=7)
    counters(lambda: port(nic), rx_seq_naks=3000000007)


def test_stray_2_to_the_32():
    nic = SimNic("ice")
    nic.add(rx_xoff_frames=10, rx_discards=5)
    load()
    counters(lambda: prio(nic), rx_xoff_frames=10)
    monitor = Monitor()
    nic.add(rx_xoff_frames=WRAP, rx_discards=WRAP)
    next_reads(nic)
    has(port(nic)["hw"], rx_discards=5)
    has(prio(nic)["hw"], rx_xoff_frames=10)
    eq(monitor.events("pause-storm") + monitor.events("packet-loss"), [])
    nic.add(rx_xoff_frames=2)
    counters(lambda: prio(nic), rx_xoff_frames=12)


def test_impossible_rise():
    nic = SimNic("ionic")
    load()
    counters(lambda: port(nic), rx_packets=0)
    nic.add(rx_packets=1 << 40)
    next_reads(nic)
    nic.add(rx_packets=3)
    next_reads(nic)
    eq(port(nic)["hw"]["rx_packets"], 3)
    eq(losses("impossible_rises"), 2, "of the netdev and of the RDMA device")


def test_forced_class():
    """A QP asks for priority 0, and the NIC sends everything on 3."""
    nic = SimNic("bnxt", dscp={0: 0, 26: 3})
    nic.qps(tclass=2)
    nic.rate(rx_packets=1000, tx_packets=1000)
    load()
    next_reads(nic, 3)
    nic.add(rx_ce_packets=40)
    counters(lambda: port(nic), rx_ce_packets=40)
    eq(prio(nic, 0).get("derived", {}).get("rx_ce_packets", 0), 0)
    counters(lambda: prio(nic), "derived", rx_ce_packets=40)


def watched(nic):
    """A NIC without DCB is taken for a VF until its MAC has counted."""
    nic.add(rx_pause_us=1)
    load()
    counters(lambda: prio(nic), rx_pause_us=1)
    return Monitor()


def test_pause_time_in_steps():
    nic = SimNic("ionic", refresh_ms=50)
    monitor = watched(nic)
    nic.pause(ms=5000)
    end = monitor.wait("pause-storm-end", prio=3)
    # A starved guest reads late; watch/storms.py has the exact times.
    check(4000 <= end["length_ms"] <= 5100, end)
    eq(len(monitor.events("pause-storm")), 1, "storms")


def test_port_goes_during_a_storm():
    nic = SimNic("ionic")
    monitor = watched(nic)
    nic.pause(ms=600000)
    monitor.wait("pause-storm", netdev=nic.name, prio=3)
    nic.remove()
    monitor.wait("pause-storm-end", netdev=nic.name, prio=3)


def test_old_pause_counts():
    """mlx4 lists every priority's counters once any has PFC."""
    nic = SimNic("mlx4", pfc=[])
    nic.add(rx_xoff_frames=9000000)
    load()
    next_reads(nic)
    before = port(nic)["hw"].get("rx_pause_frames", 0)
    nic.set_pfc([3])
    counters(lambda: prio(nic), rx_pause_frames=9000000)
    nic.add(rx_xoff_frames=4)
    counters(lambda: prio(nic), rx_pause_frames=9000004)
    eq(port(nic)["hw"]["rx_pause_frames"], before + 4)


def on_vlan(nic):
    """Put a VLAN on the NIC, and return the addresses of a path on it."""
    modprobe("8021q")
    cmd(f"ip link add link {nic.name} up name vlan7 type vlan id 7")
    cmd("ip addr add 198.51.100.1/24 dev vlan7")
    return dict(src="198.51.100.1", dst="198.51.100.2")


def connected(qpn):
    return wait_until(lambda: row("qp show", lqpn=qpn, state="RTS"))


def test_one_dscp_entry_on_ice():
    nic = SimNic("ice", dscp={26: 5})
    load()
    next_reads(nic)
    listed, = nic.qps(tclass=26 << 2)
    plain, = nic.qps(tclass=48 << 2)
    tagged, = nic.qps(tclass=48 << 2, **on_vlan(nic))
    eq([connected(qpn).get("prio") for qpn in (listed, plain, tagged)],
       [5, 6, 6])


def test_frozen_counters():
    """After one failed query, bnxt_re never asks its firmware again."""
    nic = SimNic("bnxt")
    nic.add(rx_seq_naks=2)
    nic.rate(rx_packets=100000, tx_packets=100000)
    load()
    next_reads(nic, 3)
    has(port(nic)["hw"], rx_seq_naks=2, rx_ce_packets=0)
    nic.fault("port_stats", error=errno.ETIMEDOUT)
    next_reads(nic)
    nic.fault("port_stats")
    counters(lambda: port(nic), rx_seq_naks=None, rx_ce_packets=None)
    eq(poller(nic, "rdma")["poll_state"], "failing")


def test_service_level_on_bnxt():
    nic = SimNic("bnxt", dscp={})
    load()
    next_reads(nic)
    qpn, = nic.qps(sl=5, **on_vlan(nic))
    has(connected(qpn), vlan=7, prio=None, prio_source=None)


def test_first_dcb_answer_on_bnxt():
    """The module is loaded before firmware has run DCBX with the switch."""
    nic = SimNic("bnxt", pfc=[], firmware_dcbx=1)
    load()
    next_reads(nic)
    check(prio(nic).get("pfc") is None, prio(nic))
    nic.set_pfc([3])
    eq((nic.calls()["getpfc"], nic.calls()["getets"]), (0, 0), "questions")
    shown = cmd_json(f"dcb -j pfc show dev {nic.name}")
    eq([at for at, on in enumerate(shown["prio_pfc"]) if on], [3], "dcb")


main(lambda: insmod("simnic"))
