# SPDX-License-Identifier: GPL-2.0
"""Ways in which mlx5 and its firmware invite a wrong figure."""
# slow: other_failed_commands,marks_of_unseen_qps,marks_of_ud_qps
# slow: port_goes_during_a_storm,pause_time_in_steps
import errno
import json

from lib import (ROCETEL, check, cmd, cmd_json, eq, has, load, main, modprobe,
                 rocetel, row, wait_until)
from lib.mlx5 import Mlx5, load_drivers
from lib.monitor import Monitor
from lib.polls import counters, next_reads, port, prio
from lib.simnic import ethtool_stats

BUSY = dict(rx_packets=100000, tx_packets=100000)


def findings(nic):
    done = cmd(f"{ROCETEL} -j doctor dev {nic.name} for 3", check=False)
    return {each["id"]: each for each in json.loads(done.stdout)}


def connected(qpn):
    return wait_until(lambda: row("qp show", lqpn=qpn, state="RTS"))


def credited(nic, counter):
    """The priorities that have some of a counter."""
    return {each["prio"]: each["derived"][counter]
            for each in rocetel(f"prio show dev {nic.name}")
            if each.get("derived", {}).get(counter)}


def survives_failures(*commands):
    """Each failed read falls between two that show the same counts."""
    nic = Mlx5()
    nic.add(rx_bytes=57495, rx_xoff_frames=6, rx_ce_packets=3, rx_seq_naks=2)
    load()
    counters(lambda: port(nic), rx_bytes=57495, rx_pause_frames=6,
             rx_ce_packets=3, rx_seq_naks=2)
    for command in commands:
        calls = nic.calls()[command]
        nic.fault(command, error=errno.EIO, times=1)
        wait_until(lambda: nic.calls()[command] > calls, command)
        next_reads(nic)
        has(port(nic)["hw"], rx_bytes=57495, rx_eth_bytes=57495,
            rx_pause_frames=6, rx_ce_packets=3, rx_seq_naks=2)


def test_one_failed_command():
    survives_failures("QUERY_VPORT_COUNTER")


def test_other_failed_commands():
    survives_failures("PPCNT_IEEE", "PPCNT_PRIO", "QUERY_Q_COUNTER")


def test_forced_class():
    """The QP asked for class 0, and everything is sent on priority 3."""
    nic = Mlx5()
    qpn, = nic.qps(tclass=0)
    nic.rate(3, **BUSY)
    load()
    next_reads(nic, 3)
    nic.add(rx_ce_packets=40, rx_cnp_packets=9, rx_pause_us=700)
    wait_until(lambda: credited(nic, "rx_ce_packets"), "marks to be credited")
    eq((credited(nic, "rx_ce_packets"), credited(nic, "rx_cnp_packets")),
       ({3: 40}, {3: 9}))
    has(connected(qpn), prio=3, prio_source="traffic")
    counters(lambda: connected(qpn), "exposure", rx_pause_us=700)


def test_reset_is_no_wrap():
    nic = Mlx5()
    nic.add(rx_seq_naks=3000000000)
    load()
    counters(lambda: port(nic), rx_seq_naks=3000000000)
    monitor = Monitor()
    nic.reset()
    next_reads(nic)
    nic.add(rx_out_of_buffer=1)
    counters(lambda: port(nic), rx_out_of_buffer=1)
    eq(port(nic)["hw"]["rx_seq_naks"], 3000000000)
    eq([event for event in monitor.events("packet-loss")
        if event["counters"].get("rx_seq_naks")], [])


def marks_are_unattributed(nic):
    load()
    next_reads(nic, 3)
    nic.add(rx_ce_packets=40)
    wait_until(lambda: credited(nic, "rx_ce_packets") or
               port(nic).get("unattributed", {}).get("rx_ce_packets"), "marks")
    eq(credited(nic, "rx_ce_packets"), {})
    has(port(nic)["unattributed"], rx_ce_packets=40)


def test_marks_of_unseen_qps():
    """The only QP in sight is on priority 3, and DEVX QPs use 5."""
    nic = Mlx5(pfc=[3, 5])
    nic.qps()
    for number in 3, 5:
        nic.rate(number, **BUSY)
    marks_are_unattributed(nic)


def test_marks_of_ud_qps():
    """A UD QP chooses a class for each packet, here a lossy one."""
    nic = Mlx5()
    nic.qps()
    nic.qps(kind="UD")
    for number in 3, 1:
        nic.rate(number, **BUSY)
    marks_are_unattributed(nic)


def test_pause_time_in_steps():
    nic = Mlx5()
    load()
    counters(lambda: prio(nic), rx_pause_us=0)
    monitor = Monitor()
    nic.pause(ms=5000, step_ms=50)
    end = monitor.wait("pause-storm-end", prio=3)
    # A starved guest reads late; watch/storms.py has the exact times.
    check(4000 <= end["length_ms"] <= 5100, end)
    eq(len(monitor.events("pause-storm")), 1, "storms")


def test_port_goes_during_a_storm():
    nic = Mlx5()
    load()
    counters(lambda: prio(nic), rx_pause_us=0)
    monitor = Monitor()
    nic.pause(ms=600000)
    monitor.wait("pause-storm", prio=3)
    nic.remove()
    monitor.wait("pause-storm-end", netdev=nic.name, prio=3)


def test_old_pause_counts():
    nic = Mlx5()
    nic.add(5, rx_xoff_frames=9000000)
    nic.add(3, rx_xoff_frames=10)
    load()
    counters(lambda: port(nic), rx_pause_frames=10)
    nic.set_pfc([3, 5])
    counters(lambda: prio(nic, 5), rx_pause_frames=9000000)
    nic.add(5, rx_xoff_frames=4)
    counters(lambda: prio(nic, 5),
             rx_pause_frames=ethtool_stats(nic.name)["rx_prio5_pause"])
    eq(port(nic)["hw"]["rx_pause_frames"], 14)


def test_one_dscp_entry():
    nic = Mlx5(dscp={26: 3})
    modprobe("8021q")
    cmd(f"ip link add link {nic.name} up name vlan7 type vlan id 7")
    cmd("ip addr add 198.51.100.1/24 dev vlan7")
    load()
    next_reads(nic)
    plain, = nic.qps(tclass=48 << 2)
    tagged, = nic.qps(tclass=48 << 2, src="198.51.100.1", dst="198.51.100.2")
    for qpn in plain, tagged:
        has(connected(qpn), prio=6, prio_source="dscp-table")


def test_internal_qps():
    """A job's memory registration makes the driver create its UMR QP."""
    nic = Mlx5()
    nic.job()
    nic.rate(**BUSY)
    load()
    next_reads(nic)
    eq([qp for qp in rocetel("qp show") if qp["type"] != "GSI"], [],
       cmd_json("rdma -j resource show qp"))
    check("unseen-qps" in findings(nic))
    for verb in "track", "hunt yes":
        done = cmd(f"{ROCETEL} qp {verb} dev {nic.name}", check=False)
        check("no open QP" in done.stderr, done)


def test_virtual_function():
    """It lists the physical port's counters, and never fills them."""
    nic = Mlx5(vf=True)
    nic.qps()
    nic.rate(rx_packets=8000000, rx_bytes=8000000000, rx_ce_packets=2000000,
             tx_cnp_packets=20000)
    eq(ethtool_stats(nic.name)["rx_bytes_phy"], 0)
    load()
    next_reads(nic)
    check(port(nic)["hw"]["rx_bytes"] > 0)
    has(port(nic)["hw"], rx_eth_bytes=None, rx_discards=None,
        rx_link_pause_frames=None, rx_pause_frames=None)
    eq([each for each in rocetel("prio show") if each.get("hw")], [])
    found = findings(nic)
    check("ecn-too-eager" not in found and "not-judged" in found, found)


def test_tap_on_an_offloaded_port():
    """The tap sees none of this port's RoCE packets, marks or pauses."""
    nic = Mlx5()
    qpn, = nic.qps()
    nic.rate(rx_ce_packets=100, **BUSY)
    load()
    cmd(f"{ROCETEL} port set dev {nic.name} tap on")
    wait_until(lambda: port(nic)["tapped"], "the tap")
    next_reads(nic)
    for shown in port(nic), prio(nic), connected(qpn):
        has(shown.get("wire", {}), rx_packets=None, rx_ce_packets=None,
            rx_cnp_packets=None, rx_pause_frames=None)


main(load_drivers)
