# SPDX-License-Identifier: GPL-2.0
"""qp hunt: what it finds, what that costs, and what it leaves behind."""
# also: sanitizer:three_among_many
import json
import os
import pty
import random
import signal
import subprocess
import time

from lib import (ROCETEL, check, cmd, defer, eq, main, note, rocetel, scale,
                 spawn, stop, wait_until)
from lib.simnic import SimNic

from _rows import setup
from _sets import PER_QP_MARKS, bindings, enable, enabled, refused

QUICK = "qp hunt for 0.3 rate 1000000 yes"
# The module's reads, which its own budget limits, are not among these.
CHANGES = ("bind", "unbind", "rule", "set_alloc", "set_free",
           "flow_counter_change")


def made(count, profile="mlx5", **options):
    nic = SimNic(profile, **options)
    defer(rocetel, "qp untrack")
    qpns = nic.qps(count)
    wait_until(lambda: rocetel("status")["usage"]["qps"] == count, "the QPs")
    return nic, qpns


def found(result):
    return sorted(qp["lqpn"] for qp in result["qps"])


def changes(nic):
    calls = nic.calls()
    return sum(calls[op] for op in CHANGES)


def test_three_among_many():
    count = int(os.environ.get("ROCETEL_HUNT_QPS", scale(10000, 300)))
    nic, qpns = made(count, max_sets=128 if count >= 10000 else 16)
    enable(nic, "cc_tx_cnp_pkts")
    guilty = sorted(random.Random(3).sample(qpns, 3))
    signs = (("rx_ce_packets", "rx_cnp_packets", "ack_timeouts")
             if PER_QP_MARKS else
             ("rx_out_of_sequence", "rx_seq_naks", "ack_timeouts"))
    for qpn, sign in zip(guilty, signs):
        nic.rate(qp=qpn, **{sign: 1000})
    nic.rate(qp=qpns[0], rx_bytes=10 ** 9, rx_rnr_naks=50)

    before = nic.commands()
    result = rocetel(f"{QUICK} sets 253")
    eq(found(result), guilty)
    check(result["rounds"] <= 3 and result["complete"], result)
    eq(result["searched"], count)
    for qp in result["qps"]:
        sign = signs[guilty.index(qp["lqpn"])]
        check(qp["seen"][sign] > 0 and qp["owner"] == "nvme_rdma", qp)
    eq((bindings(nic), enabled(nic)), ({}, {"cc_tx_cnp_pkts"}))
    note(f"{count} QPs, {result['rounds']} rounds: {changes(nic)} commands to "
         f"bind and unbind, {nic.commands() - before} with all reads; "
         f"it reckoned {result['commands']}")
    check(changes(nic) <= result["commands"] <= changes(nic) * 1.2)


def test_mixed_and_failed_qps():
    """Kernel and user QPs cannot share a set, and failed ones join none."""
    nic, kernel = made(20, max_sets=3)
    user = nic.qps(9, pid=os.getpid())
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


def test_one_set():
    nic, qpns = made(4, "ionic", max_sets=1)
    nic.add(qp=qpns[0], rx_ce_packets=5000)
    nic.rate(qp=qpns[2], rx_ce_packets=1000)
    eq(found(rocetel(QUICK)), [qpns[2]])


def test_all_congested():
    nic, qpns = made(32)
    for qpn in qpns:
        nic.rate(qp=qpn, rx_seq_naks=10 ** 6 if qpn == qpns[9] else 100)
    result = rocetel(f"{QUICK} sets 8 top 2")
    eq((result["qps"][0]["lqpn"], result["unfollowed"]), (qpns[9], 24))


def test_ceiling():
    """At no moment has it issued more than the rate allows."""
    nic, _ = made(scale(300, 30))
    rate, start = scale(400, 100), time.monotonic()
    tool = spawn([ROCETEL, "-j", "qp", "hunt", "for", "0.1", "sets", 4, "rate",
                  rate, "yes"], stderr=subprocess.DEVNULL)
    samples = [(start, 0, start)]
    while tool.poll() is None:
        samples.append((time.monotonic(), changes(nic), time.monotonic()))
        time.sleep(0.05)
    eq(json.load(tool.stdout)["qps"], [])
    check(changes(nic) > rate, "too few commands to tell")
    for at, (began, first, _) in enumerate(samples):
        for _, last, ended in samples[at:]:
            check(last - first <= rate * (ended - began + 0.02) + 20,
                  f"{last - first} commands in {ended - began} s")


def test_asks_first():
    nic, _ = made(300)
    told = refused("qp hunt", status=1)
    check("300 QPs" in told and "firmware commands" in told
          and '"yes"' in told, told)
    for answer, binds in (b"\n", 0), (b"y\n", 300):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        done = cmd([ROCETEL, "qp", "hunt", "for", "0.1"], stdin=theirs)
        os.close(ours)
        os.close(theirs)
        check("Go ahead?" in done.stderr)
        eq(("round 1" in done.stderr, nic.calls()["bind"]),
           (binds > 0, binds))


def hunting(nic):
    calls = nic.calls()["bind"]
    tool = spawn([ROCETEL, "qp", "hunt", "for", "1000", "yes"],
                 stderr=subprocess.PIPE)
    wait_until(lambda: nic.calls()["bind"] > calls + 10, "binds")
    return tool


def test_interrupted():
    nic, _ = made(200)
    for number in signal.SIGINT, signal.SIGTERM:
        tool = hunting(nic)
        tool.send_signal(number)
        check("interrupted" in tool.communicate(timeout=120)[1])
        eq((tool.returncode, bindings(nic), enabled(nic)), (2, {}, set()))


def test_killed():
    nic, qpns = made(200)
    for cure in "qp untrack", f"{QUICK} lqpn {qpns[0]}":
        stop(hunting(nic))
        check(bindings(nic))
        rocetel(cure)
        eq((bindings(nic), enabled(nic)), ({}, set()))


main(setup)
