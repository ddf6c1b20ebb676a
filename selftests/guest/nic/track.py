# SPDX-License-Identifier: GPL-2.0
"""Counter sets bound by others, and qp track and untrack."""
# also: sanitizer:marks_and_cnps
# only: sanitizer for marks_and_cnps
import errno
import os

from lib import (ROCETEL, Skip, check, cmd, defer, eq, main, read, rocetel,
                 row, spawn, stop, unload, wait_until, write)
from lib.module import module_path
from lib.simnic import SimNic

from _rows import agrees, has, next_read, port, prio, setup
from _sets import PER_QP_MARKS, RECORD, bindings, enable, enabled, refused


def qp(nic, qpn):
    return row("qp show", link=nic.link, lqpn=qpn)


def made(profile="mlx5", count=1, nic_options={}, **options):
    nic = SimNic(profile, **nic_options)
    defer(rocetel, "qp untrack")
    qpns = nic.qps(count, **options)
    wait_until(lambda: len(rocetel(f"qp show link {nic.link}")) == count)
    return nic, qpns


def outcomes(arguments):
    return {each["lqpn"]: each["outcome"] for each in rocetel(arguments)}


def test_loss():
    nic, (tracked, other) = made(count=2, owner="ko2iblnd")
    nic.add(qp=tracked, rx_seq_naks=100)
    agrees(nic)
    done = cmd([ROCETEL, "qp", "track", "lqpn", hex(tracked)])
    eq("too old" in done.stderr, not PER_QP_MARKS, done.stderr)
    eq(bool(enabled(nic)), PER_QP_MARKS, "optional counters on")
    has(lambda: qp(nic, tracked), rx_seq_naks=0)
    nic.add(qp=tracked, rx_seq_naks=5, ack_timeouts=2, rx_ce_packets=9)
    nic.add(qp=other, rx_seq_naks=30)
    has(lambda: qp(nic, tracked), rx_seq_naks=5, ack_timeouts=2,
        rx_ce_packets=9 if PER_QP_MARKS else None)
    eq(qp(nic, other).get("hw"), None)
    eq(agrees(nic)[None, "rx_seq_naks"], 135)
    has(lambda: row("owner show", owner="ko2iblnd"), rx_seq_naks=5)

    eq(outcomes("qp untrack"), {tracked: "untracked"})
    eq((bindings(nic), enabled(nic)), ({}, set()))
    nic.add(qp=tracked, rx_seq_naks=1)
    eq(agrees(nic)[None, "rx_seq_naks"], 136)
    has(lambda: row("owner show", owner="ko2iblnd"), rx_seq_naks=5)
    wait_until(lambda: "counter_set" not in qp(nic, tracked), "the set to go")


def test_marks_and_cnps():
    if not PER_QP_MARKS:
        raise Skip("mlx5 counts them for a QP from Linux 6.15")
    nic, (tracked,) = made(nic_options=dict(dscp={26: 3, 40: 5}),
                           pid=os.getpid())
    other = nic.qps(tclass=160)[0]
    enable(nic, "cc_rx_cnp_pkts")
    eq(outcomes(f"qp track pid {os.getpid()}"), {tracked: "tracked"})
    eq(len(enabled(nic)), 7)
    has(lambda: qp(nic, tracked), rx_ce_packets=0)
    # In many steps, so that some fall between a poll of the port and the set.
    step = dict(rx_ce_packets=4, rx_cnp_packets=1, tx_cnp_packets=2)
    steps = 500
    counts = {name: count * steps for name, count in step.items()}
    for _ in range(steps):
        nic.add(qp=tracked, rx_bytes=90, **step)
    nic.add(qp=other, prio=5, rx_ce_packets=2)
    has(lambda: qp(nic, tracked), rx_bytes=90 * steps, **counts)
    has(lambda: prio(nic), "derived", **counts)
    has(lambda: port(nic), "unattributed", rx_ce_packets=2, rx_cnp_packets=0,
        tx_cnp_packets=0)
    eq(agrees(nic)[None, "rx_ce_packets"], counts["rx_ce_packets"] + 2)

    rocetel("qp untrack")
    eq(enabled(nic), {"cc_rx_cnp_pkts"})
    next_read(nic)
    has(lambda: prio(nic), "derived", **counts)
    has(lambda: row("owner show", comm=read("/proc/self/comm")), **counts)
    agrees(nic)


def test_shared_set():
    nic, (first, second, free) = made(count=3)
    bind = f"rdma statistic qp bind link {nic.link} lqpn"
    cmd(f"{bind} {first}")
    theirs = bindings(nic)[first]
    cmd(f"{bind} {second} cntn {theirs}")
    wait_until(lambda: qp(nic, second).get("counter_set") == theirs, "the set")
    nic.add(qp=first, rx_seq_naks=4)
    nic.add(qp=second, rx_seq_naks=1)
    has(lambda: row("qp groups", counter_set=theirs, qps=2), rx_seq_naks=5)
    eq([qp(nic, qpn).get("hw") for qpn in (first, second)], [None, None])

    eq(outcomes(f"qp track dev {nic.name}"),
       {first: "bound-by-another", second: "bound-by-another",
        free: "tracked"})
    eq(outcomes(f"qp track lqpn {free}"), {free: "already-tracked"})
    eq(outcomes("qp untrack"), {free: "untracked"})
    eq(bindings(nic), {first: theirs, second: theirs})
    eq(agrees(nic)[None, "rx_seq_naks"], 5)


def test_a_set_follows_the_dscp_table():
    nic, (first, second) = made(count=2)
    bind = f"rdma statistic qp bind link {nic.link} lqpn"
    cmd(f"{bind} {first}")
    theirs = bindings(nic)[first]
    cmd(f"{bind} {second} cntn {theirs}")
    wait_until(lambda: row("qp groups", counter_set=theirs, prio=3))
    cmd(f"dcb app replace dev {nic.name} dscp-prio 26:5")
    wait_until(lambda: row("qp groups", counter_set=theirs, prio=5))
    eq([qp(nic, qpn)["prio"] for qpn in (first, second)], [5, 5])


def test_untrack_some():
    nic, qpns = made(count=3)
    rocetel(f"qp track link {nic.link}")
    eq(outcomes(f"qp untrack lqpn {qpns[1]}"), {qpns[1]: "untracked"})
    eq((set(bindings(nic)), bool(enabled(nic))),
       ({qpns[0], qpns[2]}, PER_QP_MARKS))


def test_killed():
    """The kill lands within a bind, whose answer is never recorded."""
    nic, _ = made(count=20)
    nic.fault("bind", ms=300)
    tool = spawn([ROCETEL, "qp", "track", "dev", nic.name], stderr=-3)
    wait_until(lambda: nic.calls()["bind"] >= 2, "binds", interval=0.01)
    check("another rocetel" in refused("qp untrack"))
    stop(tool)
    check(0 < len(bindings(nic)) < 20, bindings(nic))
    nic.fault("bind")
    unload()
    rocetel("qp untrack")
    eq((bindings(nic), enabled(nic)), ({}, set()))
    reload()


def reload():
    cmd(["insmod", module_path(), "interval_ms=200", "budget_permille=1000"])


def test_reused_numbers():
    """The same QP number in the same set, but both are somebody else's."""
    nic, (qpn,) = made()
    ours = row(f"qp track lqpn {qpn}")["counter_set"]
    nic.destroy(qpn)
    nic.qps(lqpn=qpn)
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    eq(rocetel("qp untrack"), [])
    eq((bindings(nic), enabled(nic)), ({qpn: ours}, set()))


def test_failed_qp():
    nic, (qpn,) = made()
    rocetel(f"qp track lqpn {qpn}")
    nic.fail_qp(qpn)
    eq(outcomes("qp untrack"), {qpn: "untracked"})
    eq(bindings(nic), {})


def test_failed_unbind_is_kept_for_later():
    nic, (qpn,) = made()
    rocetel(f"qp track lqpn {qpn}")
    nic.fault("unbind", error=errno.EIO)
    check("1 QPs are still bound" in refused("qp untrack"))
    nic.fault("unbind")
    eq(outcomes("qp untrack"), {qpn: "untracked"})


def test_removed_device():
    nic, (qpn,) = made()
    rocetel(f"qp track lqpn {qpn}")
    nic.remove()
    eq(rocetel("qp untrack"), [])
    eq(read(RECORD), "rocetel changes 1")


def test_ionic():
    nic, (qpn,) = made("ionic")
    nic.add(qp=qpn, rx_ce_packets=3)
    rocetel(f"qp track lqpn {qpn}")
    has(lambda: qp(nic, qpn), rx_ce_packets=3)
    nic.add(qp=qpn, rx_ce_packets=4)
    has(lambda: qp(nic, qpn), rx_ce_packets=7)
    eq(agrees(nic)[None, "rx_ce_packets"], 7)
    rocetel("qp untrack")
    next_read(nic)
    eq(agrees(nic)[None, "rx_ce_packets"], 7)


def test_refusals():
    nic, _ = made(count=6, nic_options=dict(max_sets=2))
    here = f"qp track dev {nic.name}"
    check("add a filter" in refused("qp track", status=1))
    check("no open QP" in refused("qp track lqpn 5"))
    check("qp hunt" in refused(f"{here} sets 5"))
    eq((bindings(nic), enabled(nic)), ({}, set()))
    told = refused(here)
    check("only 2 of 6" in told and "no counter set is left" in told, told)
    rocetel("qp untrack")

    # After a refused bind, older kernels refuse auto mode on that port.
    other, _ = made()
    cmd(f"rdma statistic qp set link {other.link} auto type on")
    check("auto off" in refused(f"qp track dev {other.name}"))
    for profile in "bnxt", "qede":
        other, _ = made(profile)
        check("only mlx5 and ionic" in refused(f"qp track dev {other.name}"))


def test_record_from_another_version():
    rocetel("qp untrack")
    defer(os.remove, RECORD)
    write(RECORD, "rocetel changes 2\n")
    check("another version" in refused("qp untrack"))
    eq(read(RECORD), "rocetel changes 2")


main(setup)
