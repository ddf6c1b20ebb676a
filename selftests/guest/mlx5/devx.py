# SPDX-License-Identifier: GPL-2.0
# also: 6.1:listed_once_and_closed
# also: sanitizer:listed_once_and_closed,a_set_of_its_own_is_not_the_ports
# also: sanitizer:live_state
# slow: the_driver_may_come_later
"""QPs that a program makes with firmware commands of its own."""

import signal

from lib import (ROCETEL, check, cmd, eq, has, insmod, load, main, rocetel,
                 row, unload, wait_until)
from lib.mlx5 import QPC_STATE_ERR, Mlx5
from lib.process import stop
from lib.simnic import rdma_stats

nic = None


def setup():
    global nic
    nic = Mlx5()


def ready():
    load()
    wait_until(lambda: "hw" in row("prio show", netdev=nic.name, prio=3))


def listed(arguments=""):
    return {qp["lqpn"]: qp for qp in rocetel(f"qp show {arguments}")}


def test_listed_once_and_closed():
    ready()
    verbs = nic.qps(2, job=nic.job())
    tidy, first = nic.devx(2)
    killed, second = nic.devx(3, dscp=40, sport=50000)
    rows, held = rocetel("qp show type rc"), nic.contexts()
    eq([(qp["lqpn"], qp.get("devx")) for qp in rows],
       [(qpn, None) for qpn in verbs] + [(qpn, True) for qpn in first + second])
    for qp in rows:
        has(qp, state="RTS", src=nic.addr, dst=nic.peer, **{
            key: held[qp["lqpn"]][key] for key in ("rqpn", "dscp", "sport")})
    has(row(rows, lqpn=first[0]), pid=tidy.pid, comm="devx_qps", prio=3,
        mtu=1024, uncounted=True, ack_timeout_us=4096 * 2**20 // 1000)
    has(row(rows, lqpn=second[0]), pid=killed.pid, prio=5, sport=50000)
    has(row("port show", netdev=nic.name), uncounted_qps=5)
    nic.pause(ms=30)
    wait_until(lambda: has(listed()[first[0]].get("exposure", {}),
                           rx_pause_us=30000))

    tidy.send_signal(signal.SIGUSR1)
    eq(tidy.wait(), 0)
    stop(killed)
    eq(listed("devx true"), {})
    closed = listed("closed")
    eq(sorted(closed), first + second)
    has(closed[second[0]], devx=True, dst=nic.peer, ending="destroyed")
    has(row("port show", netdev=nic.name), uncounted_qps=None)
    nic.destroy(verbs)
    has(listed("closed")[verbs[0]], dst=nic.peer, state="RTS")
    has(rocetel("status")["losses"], devx_qps_unseen=0, probes_missed=0)


def test_a_set_of_its_own_is_not_the_ports():
    ready()
    _, (qpn,) = nic.devx(counter_set="own")
    has(listed()[qpn], uncounted=True)
    nic.add(qp=qpn, ack_timeouts=3)
    eq(rdma_stats(nic.link)["local_ack_timeout_err"], 0)


def test_other_kinds():
    ready()
    made = {kind: nic.devx(kind=kind, counter_set=1)
            for kind in ("dci", "dct", "verbs", "refused")}
    rows = listed()
    qps = {kind: rows[qpns[0]] for kind, (_, qpns) in made.items()}
    has(qps["dci"], type="DCI", state="RTS", dst=None, uncounted=None)
    has(qps["dct"], type="DCT", state="RTR", dst=None, uncounted=True)
    has(qps["verbs"], devx=None, state="RTS", dst=nic.peer, sport=49152)
    has(qps["refused"], devx=True, state="RESET", dst=None)
    for process, _ in made.values():
        stop(process)
    eq(len(listed("closed")), len(made))


def test_older_qps_are_counted_as_they_go():
    process, _ = nic.devx(3)
    ready()
    eq(listed("devx true"), {})
    stop(process)
    has(rocetel("status")["losses"], devx_qps_unseen=3)


def test_live_state():
    ready()
    _, (busy, stuck, failed) = nic.devx(3)
    nic.raw("rate", {"qp.next_send_psn": 10**6, "qp.last_acked_psn": 10**6},
            qp=busy)
    nic.raw("add", {"qp.next_send_psn": 9}, qp=stuck)
    nic.raw("set", {"qp.state": QPC_STATE_ERR}, qp=failed)
    done = cmd([ROCETEL, "-j", "qp", "rate"])
    check("modprobe rocetel_mlx5" in done.stderr and
          "packets_per_s" not in done.stdout, done)

    insmod("rocetel_mlx5")
    rows = rocetel("qp rate for 3")
    has(row(rows, lqpn=busy), activity="sending", rx_packets_per_s=0)
    has(row(rows, lqpn=stuck), activity="stalled", tx_packets_per_s=0)
    qp = row(rows, lqpn=failed)
    check(has(qp, state="ERR", activity=None) and "failed_at" in qp, qp)
    findings = rocetel("doctor for 2", check=False)
    has(row(findings, id="qp-stalled")["evidence"], stalled_qps=1)
    check("packet-loss" in row(findings, id="not-judged")["checks"], findings)


def test_the_driver_may_come_later():
    nic.remove()
    cmd("rmmod mlx5_ib mlx5_core")
    load()
    cmd("modprobe -a mlx5_core mlx5_ib")
    later = Mlx5()
    process, qpns = later.devx(2)
    eq(sorted(listed("devx true")), qpns)
    stop(process)
    later.remove()
    cmd("rmmod mlx5_ib mlx5_core")
    unload()
    cmd("modprobe -a mlx5_core mlx5_ib")


main(setup)
