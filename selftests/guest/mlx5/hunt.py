# SPDX-License-Identifier: GPL-2.0
"""qp hunt: what it finds, what that costs, and what it leaves behind."""
# check: mixed_and_failed_qps
# only: 6.1 6.12 for marks_that_sets_cannot_count
# slow: ceiling,all_congested,asks_first,three_among_many,killed
import json
import os
import pty
import random
import signal
import subprocess
import time

from lib import (ROCETEL, check, cmd, eq, load, main, note, rocetel, scale,
                 spawn, stop, wait_until)
from lib.polls import counters, next_reads, port

from _sets import (PER_QP_MARKS, bindings, enable, enabled, listed, made,
                   refused)

QUICK = "qp hunt for 0.3 rate 1000000 yes"
# The module's reads, which its own budget limits, are not among these.
CHANGES = ("RTS2RTS_QP", "ALLOC_Q_COUNTER", "DEALLOC_Q_COUNTER",
           "SET_FLOW_TABLE_ENTRY", "DELETE_FLOW_TABLE_ENTRY",
           "ALLOC_FLOW_COUNTER", "DEALLOC_FLOW_COUNTER")


def found(result):
    return sorted(qp["lqpn"] for qp in result["qps"])


def changes(nic):
    calls = nic.calls()
    return sum(calls[op] for op in CHANGES)


def test_three_among_many():
    count = int(os.environ.get("ROCETEL_HUNT_QPS", scale(500, 12)))
    nic, qpns = made(count, max_sets=128 if count >= 10000 else scale(32, 6))
    enable(nic, "cc_tx_cnp_pkts")
    guilty = sorted(random.Random(3).sample(qpns, 3))
    signs = (("rx_ce_packets", "rx_cnp_packets", "ack_timeouts")
             if PER_QP_MARKS else
             ("rx_out_of_sequence", "rx_seq_naks", "ack_timeouts"))
    for qpn, sign in zip(guilty, signs):
        nic.rate(qp=qpn, **{sign: 1000})
    nic.rate(qp=qpns[0], rx_bytes=10 ** 9, rx_rnr_naks=50)

    before, changed = nic.commands(), changes(nic)
    result = rocetel(f"{QUICK} sets 253")
    eq(found(result), guilty)
    check(result["rounds"] <= 3 and result["complete"], result)
    eq(result["searched"], count)
    for qp in result["qps"]:
        sign = signs[guilty.index(qp["lqpn"])]
        check(qp["seen"][sign] > 0 and qp["owner"] == "nvme_rdma", qp)
    eq((bindings(nic), enabled(nic)), ({}, {"cc_tx_cnp_pkts"}))
    changed = changes(nic) - changed
    note(f"{count} QPs, {result['rounds']} rounds: {changed} commands to "
         f"bind and unbind, {nic.commands() - before} with all reads; "
         f"it reckoned {result['commands']}")
    check(changed <= result["commands"] <= changed * 1.5)


def test_mixed_and_failed_qps():
    """Kernel and user QPs cannot share a set, and failed ones join none."""
    nic, kernel = made(20, max_sets=8)
    user = listed(nic, nic.qps(9, job=nic.job()))
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {kernel[19]}")
    theirs = bindings(nic)
    for qpn in kernel[7], user[8]:
        nic.rate(qp=qpn, rx_seq_naks=1000)
    nic.fail_qp(kernel[0])
    result = rocetel(QUICK)
    eq(found(result), [kernel[7], user[8]])
    eq(result["already_bound"], 1)
    eq(result["searched"] - result["unbindable"], 27)
    eq(bindings(nic), theirs)


def test_all_congested():
    nic, qpns = made(32)
    for qpn in qpns:
        nic.rate(qp=qpn, rx_seq_naks=10 ** 6 if qpn == qpns[9] else 100)
    result = rocetel(f"{QUICK} sets 8 top 2")
    eq((result["qps"][0]["lqpn"], result["unfollowed"]), (qpns[9], 24))


def test_ceiling():
    """At no moment has it issued more than the rate allows."""
    nic, _ = made(scale(300, 30))
    rate, start, before = scale(400, 100), time.monotonic(), changes(nic)
    tool = spawn([ROCETEL, "-j", "qp", "hunt", "for", "0.1", "sets", 4, "rate",
                  rate, "yes"], stderr=subprocess.DEVNULL)
    samples = [(start, before, start)]
    while tool.poll() is None:
        samples.append((time.monotonic(), changes(nic), time.monotonic()))
        time.sleep(0.05)
    eq(json.load(tool.stdout)["qps"], [])
    check(changes(nic) - before > rate, "too few commands to tell")
    for at, (began, first, _) in enumerate(samples):
        for _, last, ended in samples[at:]:
            check(last - first <= rate * (ended - began + 0.02) + 20,
                  f"{last - first} commands in {ended - began} s")


def test_asks_first():
    nic, _ = made(300)
    told = refused("qp hunt", status=1)
    check("300 QPs" in told and "firmware commands" in told
          and '"yes"' in told, told)
    for answer, binds in (b"\n", 0), (b"y\n", 600):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        done = cmd([ROCETEL, "qp", "hunt", "for", "0.1"], stdin=theirs)
        os.close(ours)
        os.close(theirs)
        check("Go ahead?" in done.stderr)
        eq(("round 1" in done.stderr, nic.calls()["RTS2RTS_QP"]),
           (binds > 0, binds))


def hunting(nic):
    calls = nic.calls()["RTS2RTS_QP"]
    tool = spawn([ROCETEL, "qp", "hunt", "for", "1000", "yes"],
                 stderr=subprocess.PIPE)
    wait_until(lambda: nic.calls()["RTS2RTS_QP"] > calls + 10, "binds")
    return tool


def gives_up(tool, reason):
    out, err = tool.communicate(timeout=30)
    check(reason in err and "Found" not in out, out + err)
    eq(tool.returncode, 2)


def test_job_exits():
    nic, _ = made(0)
    job = nic.job()
    listed(nic, nic.qps(11, job=job))
    tool = hunting(nic)
    next_reads(nic)
    job.kill()
    gives_up(tool, "the QPs closed")


def test_device_goes():
    nic, _ = made(11)
    tool = hunting(nic)
    nic.remove()
    gives_up(tool, "the device has gone")


def test_marks_that_sets_cannot_count():
    nic, qpns = made(2)
    counters(lambda: port(nic), rx_ce_packets=0)
    result = rocetel(QUICK)
    eq((result["qps"], result["complete"]), ([], True), "on a quiet port")
    nic.rate(qp=qpns[1], rx_ce_packets=1000)
    check("do not count marks" in refused(QUICK))


def test_nothing_to_search():
    nic, _ = made()
    rocetel(f"qp track link {nic.link}")
    check("no QP was searched" in refused(QUICK))


def test_interrupted():
    nic, _ = made(20)
    for number in signal.SIGINT, signal.SIGTERM:
        tool = hunting(nic)
        tool.send_signal(number)
        check("interrupted" in tool.communicate(timeout=120)[1])
        eq((tool.returncode, bindings(nic), enabled(nic)), (2, {}, set()))


def test_killed():
    nic, qpns = made(20)
    for cure in "qp untrack", f"{QUICK} lqpn {qpns[0]}":
        stop(hunting(nic))
        check(bindings(nic))
        rocetel(cure)
        eq((bindings(nic), enabled(nic)), ({}, set()))


main(load)
