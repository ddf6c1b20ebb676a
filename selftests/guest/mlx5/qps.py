# SPDX-License-Identifier: GPL-2.0
# slow: vlan
"""User and kernel QPs, against what the drivers told the firmware."""
# also: 6.1:new_qps,older_qps sanitizer:new_qps
# check: new_qps
import ipaddress

from lib import (batch, check, cmd, eq, has, load, main, modprobe, rocetel, row,
                 wait_until)
from lib.agreement import agrees
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import counters, next_reads, port, prio

STATES = {0: "RESET", 1: "INIT", 2: "RTR", 3: "RTS", 6: "ERR"}
TYPES = {0: "RC", 1: "UC", 2: "UD"}


def qp(qpn, **keys):
    return wait_until(lambda: row("qp show", lqpn=qpn, **keys),
                      f"QP {qpn} with {keys}")


def make_qps(nic):
    """Return each QP's number, with the keys that firmware knows nothing of."""
    cmd(f"ip addr add 2001:db8::1/64 dev {nic.name} nodad")
    four, six = nic.job("trainer"), nic.job("loader", "2001:db8::1")
    ipv6 = dict(src="2001:db8::1", dst="2001:db8::2")
    made = {}
    for who, options in (
            (dict(pid=four.pid, comm="trainer"), dict(job=four)),
            (dict(pid=four.pid), dict(job=four, tclass=162, flow_label=0x54321,
                                      timeout=18, rqpn=0xabcdef)),
            (dict(pid=four.pid), dict(job=four, state="RESET")),
            (dict(pid=six.pid, comm="loader"), dict(job=six, **ipv6)),
            (dict(owner="nvme_rdma", pid=None), {}),
            (dict(owner="ko2iblnd"), dict(owner="ko2iblnd", flow_label=7,
                                          **ipv6)),
            ({}, dict(kind="UC", tclass=2)), ({}, dict(kind="UD")),
            ({}, dict(state="INIT")), ({}, dict(state="RTR"))):
        made.update(dict.fromkeys(nic.qps(2, **options), who))
    return made


def as_in_firmware(context):
    want = dict(type=TYPES[context["st"]], state=STATES[context["state"]],
                dst=None, sport=None)
    if want["type"] == "UD" or want["state"] in ("RESET", "INIT"):
        return want
    peer = ipaddress.IPv6Address(context["dst"])
    want.update({key: context[key] for key in ("rqpn", "dscp", "sport")},
                dst=str(peer.ipv4_mapped or peer), mtu=128 << context["mtu"])
    if (want["type"], want["state"]) == ("RC", "RTS"):
        want["ack_timeout_us"] = (4096 << context["timeout"]) // 1000
    return want


def match_firmware(nic, made):
    contexts = nic.contexts()

    def probe():
        rows = rocetel("qp show")
        eq({each["lqpn"] for each in rows if each["type"] != "GSI"}, set(made),
           "QP numbers")
        return all(has(row(rows, lqpn=qpn), link=nic.link, **who,
                       **as_in_firmware(contexts[qpn]))
                   for qpn, who in made.items())

    wait_until(probe, "the QPs")


def test_new_qps():
    load()
    nic = Mlx5()
    made = make_qps(nic)
    match_firmware(nic, made)
    user, kernel = min(made), max(made)
    for qpn in user, kernel:
        nic.fail_qp(qpn, silently=False)
        qp(qpn, state="ERR")
        nic.destroy(qpn)
        del made[qpn]
        wait_until(lambda: row("qp show closed", lqpn=qpn), "its record")
    match_firmware(nic, made)


def test_older_qps():
    nic = Mlx5()
    made = make_qps(nic)
    load()
    match_firmware(nic, made)


def test_silent_failure():
    nic = Mlx5()
    load()
    healthy, failed = nic.qps(2, job=nic.job())
    next_reads(nic)
    nic.fail_qp(failed)
    qp(failed, state="ERR")
    qp(healthy, state="RTS")


def test_exposure():
    nic = Mlx5()
    nic.add(rx_ce_packets=1000, rx_pause_us=77)
    load()
    counters(lambda: port(nic), rx_ce_packets=1000)
    counters(lambda: prio(nic), rx_pause_us=77)
    first, second = nic.qps(2)
    has(qp(second, prio=3), prio_source="dscp-table", hw=None, wire=None,
        ect=None)
    next_reads(nic)

    nic.pause(ms=30, xoff_per_s=100)
    marks = dict(rx_ce_packets=50, rx_cnp_packets=7, tx_cnp_packets=4)
    nic.add(rx_packets=5000, **marks)
    counters(lambda: port(nic), rx_ce_packets=1050, rx_pause_frames=5)
    counters(lambda: prio(nic), rx_pause_us=30077, rx_pause_frames=5,
             rx_pause_transitions=1, rx_ce_packets=None)
    counters(lambda: prio(nic), "derived", **marks)
    counters(lambda: qp(first), "exposure", rx_pause_us=30000,
             rx_pause_frames=5, **marks)
    eq((port(nic).get("wire"), prio(nic, 0).get("derived", {})
        .get("rx_ce_packets", 0)), (None, 0))
    agrees(nic)


def test_two_priorities_leave_marks_unattributed():
    nic = Mlx5(dscp={26: 3, 40: 5})
    load()
    nic.qps(tclass=106)
    qp(nic.qps(tclass=160)[0], prio=5)
    for number in 3, 5:
        nic.rate(prio=number, rx_packets=1000)
    next_reads(nic)
    nic.add(rx_ce_packets=9)
    counters(lambda: port(nic), "unattributed", rx_ce_packets=9)
    for number in 3, 5:
        check(not prio(nic, number).get("derived", {}).get("rx_ce_packets"))


def test_vlan():
    modprobe("8021q")
    nic = Mlx5(pfc=[5], dscp={})
    load()
    batch("ip", [f"link add link {nic.name} name v100 up type vlan id 100",
                 "addr add 10.201.0.1/24 dev v100"])
    job = nic.job(src="10.201.0.1")
    tagged = nic.qps(job=job, dst="10.201.0.2", sl=5)[0]
    has(qp(tagged, prio=5), netdev=nic.name, vlan=100, prio_source="sl",
        prio=nic.contexts()[tagged]["prio"])
    next_reads(nic)
    nic.add(rx_pause_us=12, prio=5)
    counters(lambda: qp(tagged), "exposure", rx_pause_us=12)
    eq([each["netdev"] for each in rocetel("port show")], [nic.name])
    has(qp(nic.qps(sl=5)[0], state="RTS"), prio=None, vlan=None)


main(load_drivers)
