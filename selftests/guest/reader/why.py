# SPDX-License-Identifier: GPL-2.0
"""After a job has died: events, failed QPs, doctor last and why."""
import contextlib
import json
import os
import subprocess
import time

from demo import demo
from lib import (ROCETEL, ROOT, check, cmd, defer, eq, has, load, main,
                 rocetel, row, spawn, wait_until)
from lib.fabric import Pair
from lib.ktap import Fail
from lib.metrics import metrics
from lib.mlx5 import Mlx5, load_drivers
from lib.monitor import Monitor
from lib.qps import Connections, Owner


def judge(words, log=None):
    done = cmd(f"{ROCETEL} -j {words}", input=log, check=False)
    eq(done.returncode, 2, done)
    return json.loads(done.stdout)


def test_a_storm_kills_a_job_on_mlx5():
    load()
    monitor = Monitor("pause-storm qp-error")
    nic, qpn, log = demo.dying_job()
    failed, = rocetel("qp show failed")
    has(failed, lqpn=qpn, comm="finetune", failure="retries-exceeded")
    for kind in "pause-storm", "qp-error":
        live, past = monitor.wait(kind), row("events", event=kind)
        check(abs(live["time"] - past["time"]) < 0.1, (live, past))
        has(past, netdev=nic.name, prio=3, lqpn=live.get("lqpn"))

    finding, = judge(f"why {log}")
    has(finding, id="qp-failed", cause="pause-storm", lqpn=qpn, dst=nic.peer,
        netdev=nic.name, prio=3, comm="finetune", qp_id=failed["id"])
    eq(finding["evidence"]["rx_pause_us"], 3000000)
    findings = judge("doctor last 15m")
    storm = row(findings, id="pause-storm")
    check(storm["time"] < storm["until"] and "was stuck" in storm["summary"],
          storm)
    eq([(job["comm"], job["qps"]) for job in storm["jobs"]], [("finetune", 2)])
    has(row(findings, id="qp-failed"), cause="pause-storm")
    short = row(findings, id="short-record", netdev=None)
    check(short["evidence"]["seconds"] < 900, short)
    eq(metrics().value("roce_priority_storms_total", priority=3,
                       direction="rx"), 1)


def test_jobs_die_on_soft_roce():
    load()
    pair = Pair()
    # Soft-RoCE takes seven retries to mean no limit.
    fewer_retries = ["env", f"LD_PRELOAD={ROOT}/build/bin/retries.so"]
    cut_off = Connections(Owner(pair.a, "train", fewer_retries), pair.b,
                          timeout=14)
    cmd("tc qdisc add dev pa root netem loss 100%")
    cut_off.start(1)
    wait_until(lambda: rocetel("qp show failed"), "the failure")
    cut_off.client.kill()
    lost = Owner(pair.a, "launch")
    with contextlib.suppress(Fail):
        lost.connect(lost.create(), "203.0.113.9", [17])
    refusal, = rocetel("events connect-failed")
    has(refusal, dst="203.0.113.9", comm="launch", state="RTR")

    qp, connection = judge("why", log=(
        f"3: pod-7:41:58 [3] NCCL WARN NET/IB : Got completion from peer "
        f"{pair.b.address}<51000> with error 12, opcode 0, len 0\n"
        f"node:{lost.pid}:{lost.pid} [0] NCCL WARN Call to ibv_modify_qp "
        f"failed with error {os.strerror(refusal['errno'])}\n"))
    has(qp, id="qp-failed", cause="peer-silent", comm="train",
        lqpn=cut_off.lqpns[0])
    has(connection, id="connect-failed", comm="launch", dst="203.0.113.9")
    check(connection["cause"] in ("no-route", "no-neighbour"), connection)


def test_a_recording_outlives_a_port():
    nic = Mlx5(vf=True)
    load()
    nic.rate(rx_packets=1000, rx_bytes=10**6)
    cmd("ip netns add pod")
    defer(cmd, "ip netns del pod")
    recorder = spawn(f"{ROCETEL} -j history record every 100ms for 10",
                     stderr=subprocess.PIPE)
    wait_until(lambda: any(sample["span_us"] < 800000
                           for sample in rocetel("history last 2")), "speed")
    time.sleep(1)
    cmd(f"ip link set {nic.name} netns pod")
    samples, warnings = recorder.communicate(timeout=60)
    eq(recorder.returncode, 0, warnings)
    eq({sample["netdev"] for sample in json.loads(samples)}, {nic.name})
    check(f"{nic.name} has gone" in warnings, warnings)


main(load_drivers)
