# SPDX-License-Identifier: GPL-2.0
# only: 6.1 6.12 sanitizer for silent_failure
# check: final_counters
# also: 6.1:silent_failure
# also: sanitizer:silent_failure,record_is_bounded,final_counters
# also: arm64:final_counters
# slow: stall
"""QPs that fail or go, and what is left of them."""

import os
import subprocess

from _watch import near
from lib import (ROOT, check, cmd, eq, has, load, main, read, rocetel,
                 row, spawn, wait_until)
from lib.fabric import Pair, Queue
from lib.mlx5 import Mlx5
from lib.monitor import Monitor
from lib.qps import Connections, Owner
from lib.simnic import SimNic


def closed(lqpn, **keys):
    return wait_until(lambda: row(f"qp show closed lqpn {lqpn}", **keys))


def write_bw(host, *more):
    return spawn(["env", f"LD_PRELOAD={ROOT}/build/bin/retries.so",
                  "ib_write_bw", "-d", host.link, "-x", Owner(host).gid_index,
                  "--tclass=106", "-F", "-s", 1024, "-t", 4, "-u", 18,
                  "--run_infinitely", *more], stderr=subprocess.STDOUT)


def test_cut_link_under_ib_write_bw():
    load()
    pair, monitor = Pair(), Monitor()
    cable = Queue("pa", None, "netem")
    write_bw(pair.b)
    wait_until(lambda: ":4853 00000000:0000 0A" in read("/proc/net/tcp"),
               "the server")
    client = write_bw(pair.a, "127.0.0.1")
    qp, = wait_until(lambda: [qp for qp in rocetel(f"qp show pid {client.pid}")
                              if qp.get("wire", {}).get("tx_packets", 0) > 99],
                     "traffic")
    cable.change("netem loss 100%")

    error = monitor.wait("qp-error", id=qp["id"])
    check(client.wait(60), "ib_write_bw should fail")
    gone = closed(qp["lqpn"], netdev="pa")
    for found in error, gone:
        has(found, pid=client.pid, comm="ib_write_bw", dst=pair.b.address,
            prio=3)
    check(gone["ending"] in ("error", "port-error"), gone)
    check(gone["wire"]["tx_retransmit_packets"], gone)
    eq(len(monitor.events("qp-error", id=qp["id"])), 1)


def test_silent_failure():
    nic = SimNic("bnxt")
    load()
    job = spawn("sleep 600")
    qpns = nic.qps(50, pid=job.pid)
    wait_until(lambda: "ack_timeouts" in row("port show").get("hw", ()))
    monitor, text = Monitor(), Monitor(text=True)
    eq(nic.calls()["query_qp"], 0, "queries while all is well")

    nic.fail_qp(qpns[40])
    has(monitor.wait("qp-error"), lqpn=qpns[40], state="ERR", pid=job.pid,
        comm="sleep", dst=nic.peer, prio=3, estimated=None)
    text.line("qp-error", f"lqpn {qpns[40]} of sleep/{job.pid} to {nic.peer}")
    nic.destroy(qpns)
    job.kill()
    job.wait()
    has(closed(qpns[40]), ending="error", pid=job.pid, dst=nic.peer, prio=3)
    has(closed(qpns[41]), ending="destroyed")
    eq(len(monitor.events("qp-error")), 1)


def test_exit_straight_after_failure():
    nic = SimNic("bnxt")
    load(query_qps=0)
    qpn = nic.qps(1)[0]
    wait_until(lambda: "ack_timeouts" in row("port show").get("hw", ()))
    monitor = Monitor()
    nic.fail_qp(qpn)
    nic.destroy(qpn)
    has(monitor.wait("qp-error"), lqpn=qpn, estimated=True,
        ending="port-error")
    has(closed(qpn), ending="port-error")


def test_record_is_bounded():
    nic = SimNic("bnxt")
    load(max_closed_qps=10)
    qpns = nic.qps(25)
    nic.destroy(qpns)
    eq([qp["lqpn"] for qp in rocetel("qp show closed")], list(qpns[15:]))
    eq(rocetel("status")["losses"]["closed_qps_evicted"], 15)
    last = nic.qps(1)[0]
    nic.remove()
    check(closed(last)["ending"] in ("destroyed", "device-removed"))


def test_final_counters():
    load()
    pair, monitor = Pair(), Monitor("qp-closed")
    connection = Connections(pair.a, pair.b)
    connection.send(5)
    live = row("qp show", netdev="pa", lqpn=connection.lqpns[0])
    eq(live["wire"]["tx_packets"], 5)
    check(live["latency"]["samples"], live)
    connection.client.kill()
    gone = closed(live["lqpn"], netdev="pa")
    for found in gone, monitor.wait("qp-closed", id=live["id"]):
        has(found, ending="destroyed", **{key: live[key] for key in (
            "wire", "latency", "pid", "dst", "sport", "prio")})
    near(gone["lifetime_ms"], (gone["closed_at"] - gone["first_seen"]) * 1000,
         2, "lifetime")

    brief = Owner(pair.a, comm="brief")
    brief.churn(10, pair.b.address)
    eq([qp["dst"] for qp in rocetel(f"qp show closed pid {brief.pid}")],
       [pair.b.address] * 10)


def test_pid_is_of_the_monitors_namespace():
    nic = SimNic("bnxt")
    load()
    monitor = Monitor(prefix=["unshare", "--pid", "--kill-child"])
    outer = monitor.process.pid
    inside = int(cmd(f"pgrep -P {outer}").stdout)
    for pid, want in (inside, 1), (os.getpid(), None):
        qpn = nic.qps(1, pid=pid)[0]
        nic.destroy(qpn)
        has(monitor.wait("qp-closed", lqpn=qpn), pid=want, dst=nic.peer)


def test_stall():
    nic = Mlx5()
    load()
    wait_until(lambda: "hw" in row("prio show", prio=3))
    qpn = nic.qps(1, job=nic.job(), timeout=14)[0]
    wait_until(lambda: "exposure" in row("qp show", lqpn=qpn))
    nic.pause(ms=30)
    wait_until(lambda: has(row("qp show", lqpn=qpn)["exposure"],
                           rx_pause_us=30000))
    has(row("qp show", lqpn=qpn), stalled_us=None, latency=None)
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    wait_until(lambda: "hw" in row("qp show", lqpn=qpn))
    nic.add(qp=qpn, ack_timeouts=2)
    timeout_us = 4096 * 2**14 // 1000
    wait_until(lambda: has(row("qp show", lqpn=qpn),
                           stalled_us=2 * timeout_us))


main()
