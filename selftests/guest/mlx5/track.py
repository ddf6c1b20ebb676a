# SPDX-License-Identifier: GPL-2.0
"""Counter sets bound by others, and qp track and untrack."""
# check: loss
# also: racy:auto_mode_survives
# only: sanitizer for marks_and_cnps
# slow: a_set_follows_the_dscp_table,shared_set,refusals,killed
import errno
import os

from lib import (ROCETEL, check, cmd, defer, eq, load, main, read, rocetel,
                 row, spawn, stop, unload, wait_until, write)
from lib.mlx5 import dcb
from lib.module import module_path
from lib.polls import counters, next_reads, port, prio
from lib.simnic import rdma_stats

from _sets import (PER_QP_MARKS, RECORD, bindings, enable, enabled, listed,
                   made, outcomes, refused)


def qp(nic, qpn):
    return row("qp show", link=nic.link, lqpn=qpn)


def port_has_naks(nic, count):
    eq(rdma_stats(nic.link)["packet_seq_err"], count, "rdma statistic")
    counters(lambda: port(nic), rx_seq_naks=count)


def test_loss():
    nic, (tracked, other) = made(2)
    nic.add(qp=tracked, rx_seq_naks=100)
    port_has_naks(nic, 100)
    done = cmd([ROCETEL, "qp", "track", "lqpn", hex(tracked)])
    eq("too old" in done.stderr, not PER_QP_MARKS, done.stderr)
    eq(bool(enabled(nic)), PER_QP_MARKS, "optional counters on")
    counters(lambda: qp(nic, tracked), rx_seq_naks=0)
    nic.add(qp=tracked, rx_seq_naks=5, ack_timeouts=2, rx_ce_packets=9)
    nic.add(qp=other, rx_seq_naks=30)
    counters(lambda: qp(nic, tracked), rx_seq_naks=5, ack_timeouts=2,
             rx_ce_packets=9 if PER_QP_MARKS else None)
    eq(qp(nic, other).get("hw"), None)
    port_has_naks(nic, 135)
    counters(lambda: row("owner show", owner="nvme_rdma"), rx_seq_naks=5)

    eq(outcomes("qp untrack"), {tracked: "untracked"})
    eq((bindings(nic), enabled(nic)), ({}, set()))
    nic.add(qp=tracked, rx_seq_naks=1)
    port_has_naks(nic, 136)
    counters(lambda: row("owner show", owner="nvme_rdma"), rx_seq_naks=5)
    wait_until(lambda: "counter_set" not in qp(nic, tracked), "the set to go")


def test_marks_and_cnps():
    nic, _ = made(0, pfc=[3, 5], dscp={26: 3, 40: 5})
    job = nic.job("trainer")
    tracked, = listed(nic, nic.qps(job=job))
    other, = listed(nic, nic.qps(tclass=160))
    enable(nic, "cc_rx_cnp_pkts")
    eq(outcomes(f"qp track pid {job.pid}"), {tracked: "tracked"})
    eq(len(enabled(nic)), 7)
    counters(lambda: qp(nic, tracked), rx_ce_packets=0)
    for number, rate in (3, 1000), (5, 10):
        nic.rate(number, rx_packets=rate, tx_packets=rate)
    next_reads(nic)
    # In many steps, so that some fall between a poll of the port and the set.
    step = dict(rx_ce_packets=4, rx_cnp_packets=1, tx_cnp_packets=2)
    steps = 500
    counts = {name: count * steps for name, count in step.items()}
    for _ in range(steps):
        nic.add(qp=tracked, rx_bytes=90, **step)
    nic.add(qp=other, prio=5, rx_ce_packets=2)
    counters(lambda: qp(nic, tracked), rx_bytes=90 * steps, **counts)
    counters(lambda: prio(nic), "derived", **counts)
    counters(lambda: port(nic), "unattributed", rx_ce_packets=2,
             rx_cnp_packets=0, tx_cnp_packets=0)
    counters(lambda: port(nic),
             rx_ce_packets=rdma_stats(nic.link)["np_ecn_marked_roce_packets"])

    rocetel("qp untrack")
    eq(enabled(nic), {"cc_rx_cnp_pkts"})
    next_reads(nic)
    counters(lambda: prio(nic), "derived", **counts)
    counters(lambda: row("owner show", comm="trainer"), **counts)


def test_shared_set():
    nic, (first, second, free) = made(3)
    bind = f"rdma statistic qp bind link {nic.link} lqpn"
    cmd(f"{bind} {first}")
    theirs = bindings(nic)[first]
    cmd(f"{bind} {second} cntn {theirs}")
    wait_until(lambda: qp(nic, second).get("counter_set") == theirs, "the set")
    nic.add(qp=first, rx_seq_naks=4)
    nic.add(qp=second, rx_seq_naks=1)
    counters(lambda: row("qp groups", counter_set=theirs, qps=2),
             rx_seq_naks=5)
    eq([qp(nic, qpn).get("hw") for qpn in (first, second)], [None, None])

    eq(outcomes(f"qp track dev {nic.name}"),
       {first: "bound-by-another", second: "bound-by-another",
        free: "tracked"})
    eq(outcomes(f"qp track lqpn {free}"), {free: "already-tracked"})
    eq(outcomes("qp untrack"), {free: "untracked"})
    eq(bindings(nic), {first: theirs, second: theirs})
    port_has_naks(nic, 5)


def test_a_set_follows_the_dscp_table():
    nic, (first, second) = made(2)
    bind = f"rdma statistic qp bind link {nic.link} lqpn"
    cmd(f"{bind} {first}")
    theirs = bindings(nic)[first]
    cmd(f"{bind} {second} cntn {theirs}")
    wait_until(lambda: row("qp groups", counter_set=theirs, prio=3))
    dcb(f"app replace dev {nic.name} dscp-prio 26:5")
    wait_until(lambda: row("qp groups", counter_set=theirs, prio=5))
    eq([qp(nic, qpn)["prio"] for qpn in (first, second)], [5, 5])


def test_untrack_some():
    nic, qpns = made(3)
    rocetel(f"qp track link {nic.link}")
    eq(outcomes(f"qp untrack lqpn {qpns[1]}"), {qpns[1]: "untracked"})
    eq((set(bindings(nic)), bool(enabled(nic))),
       ({qpns[0], qpns[2]}, PER_QP_MARKS))


def test_killed():
    """The kill lands within a bind, whose answer is never recorded."""
    nic, _ = made(20)
    nic.fault("RTS2RTS_QP", ms=300)
    tool = spawn([ROCETEL, "qp", "track", "dev", nic.name], stderr=-3)
    wait_until(lambda: nic.calls()["RTS2RTS_QP"] >= 2, "binds", interval=0.01)
    check("another rocetel" in refused("qp untrack"))
    stop(tool)
    check(0 < len(bindings(nic)) < 20, bindings(nic))
    nic.mend()
    unload()
    defer(cmd, ["insmod", module_path()])
    rocetel("qp untrack")
    eq((bindings(nic), enabled(nic)), ({}, set()))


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
    nic.fault("RTS2RTS_QP", error=errno.EIO)
    check("1 QPs are still bound" in refused("qp untrack"))
    nic.mend()
    eq(outcomes("qp untrack"), {qpn: "untracked"})


def test_removed_device():
    nic, (qpn,) = made()
    rocetel(f"qp track lqpn {qpn}")
    nic.remove()
    eq(rocetel("qp untrack"), [])
    eq(read(RECORD), "rocetel changes 1")


def test_auto_mode_survives():
    """Older kernels refuse auto mode for good once mlx5 has refused a set."""
    nic, qpns = made(260)
    nic.fail_qp(qpns[0])
    here = f"link {nic.link} sets 4096 rate 1000000"
    check("only 248 of 260" in refused(f"qp track {here}"))
    eq(nic.calls()["ALLOC_Q_COUNTER"] - nic.calls()["DEALLOC_Q_COUNTER"],
       248 + 3, "sets, with the drivers' own")
    rocetel("qp untrack rate 1000000")
    cmd(f"rdma statistic qp set link {nic.link} auto type on")


def test_refusals():
    nic, _ = made(6, max_sets=2)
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


def test_record_of_version_1():
    """Every kind of line, from a module that has since been reloaded."""
    nic, qpns = made(4)
    for qpn in qpns:
        cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    enable(nic, "cc_rx_ce_pkts")
    sets, first = bindings(nic), qpns[0]
    place = f"{qp(nic, first)['ibdev_index']} 1"
    # The optional counters follow the others, which sysfs lists with lifespan.
    index = len(os.listdir(
        f"/sys/class/infiniband/{nic.ibdev}/ports/1/hw_counters")) - 1
    rocetel("qp untrack")
    write(RECORD, f"""rocetel changes 1
enabled {place} {index} 0 0 0
tracked {place} {first} {sets[first]} 77 1
hunted {place} {first + 1} {sets[first + 1]} 77 2
tracked {place} {first + 2} 4294967295 77 3
tracked {place} {first + 3} 4294967295 77 4
undone {place} {first + 3} 4294967295 77 4
tracked {place} {first + 3}""")
    eq(outcomes("qp untrack"), {first: "untracked", first + 2: "untracked"})
    eq((list(bindings(nic)), enabled(nic)), ([first + 3], set()))


def test_record_from_another_version():
    rocetel("qp untrack")
    defer(os.remove, RECORD)
    write(RECORD, "rocetel changes 2\n")
    check("another version" in refused("qp untrack"))
    eq(read(RECORD), "rocetel changes 2")


main(load)
