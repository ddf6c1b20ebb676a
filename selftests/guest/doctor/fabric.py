# SPDX-License-Identifier: GPL-2.0
# slow: marking_is_no_alarm,lost_resends_are_not_reordering,tapped_pauses
# guest: icount
# timeout: 600
# only: 6.1 6.12 racy
"""Plant faults in the Soft-RoCE fabric, under real traffic.

The guest's clock counts instructions, so a watch sees as much traffic on a busy
machine as on an idle one. The sanitizer kernel is too slow to congest a link.
"""

import itertools
import json
import threading

from _ask import alarms, doctor, ids
from lib import (ROCETEL, check, cmd, defer, eq, frames, load, main, row,
                 unload)
from lib.fabric import Fabric
from lib.qps import Connections, Owner

UNPRIVILEGED = "setpriv --bounding-set -net_admin"


def setup():
    global fabric
    fabric = Fabric()


def traffic(count=2, **how):
    load()
    job = Connections(Owner(fabric.a, "train"), Owner(fabric.b, "store"),
                      count, **how)
    job.start(size=2048)
    defer(job.stop)
    return job


def keep_injecting(host, endless):
    """Make a frame arrive each millisecond until the case ends."""
    done = threading.Event()
    paced = itertools.takewhile(lambda _: not done.wait(0.001), endless)
    switch = threading.Thread(target=host.inject, args=(paced,))
    switch.start()
    defer(switch.join)
    defer(done.set)


def seen(name, netdev):
    findings = doctor("for 1.5")
    return row(findings, id=name, netdev=netdev), findings


def test_failures_are_unknown():
    for words, cause in ("", "not loaded"), ("for x", "seconds"):
        done = cmd(f"{ROCETEL} doctor {words}", check=False)
        check(done.returncode == 3 and cause in done.stderr, done)
    load()
    done = cmd(f"{ROCETEL} -j doctor dev nosuch", check=False)
    check(done.returncode == 3 and "nosuch" in json.loads(done.stdout)["error"])
    unload()


def test_idle_host():
    load()
    Connections(fabric.a, fabric.b)
    eq({finding["id"] for finding in doctor()}, {"not-judged"})
    text = cmd(f"{ROCETEL} doctor for 0.2").stdout
    eq(text.splitlines()[0], "OK: 0 critical, 0 warning, 2 info on 2 ports")
    unjudged = row(doctor(prefix=UNPRIVILEGED), id="not-judged", netdev="ha")
    check("CAP_NET_ADMIN" in unjudged["summary"], unjudged)


def test_healthy_load():
    traffic(4)
    eq({finding["id"] for finding in doctor("for 1.5")}, {"not-judged"})


def test_marking_is_no_alarm():
    fabric.congest(fabric.b, kbit=4000)
    traffic(4)
    finding, findings = seen("cnp-not-sent", "hb")
    eq(alarms(findings), {}, findings)
    eq([job["comm"] for job in finding["jobs"]], ["store"])


def test_not_ecn_capable():
    job = traffic(tclass=26 << 2)
    bystander = Connections(fabric.a, fabric.b)
    bystander.start(count=100)
    finding, findings = seen("not-ecn-capable", "hb")
    eq(alarms(findings), {"not-ecn-capable": "warning"})
    eq((finding["prio"], finding["source"]), (3, "wire"))
    eq([one["pid"] for one in finding["jobs"]], [job.server.pid])


def test_loss_and_its_cost():
    queue = fabric.lose(fabric.b, 2)
    traffic(timeout=15)
    defer(queue.remove)
    finding, findings = seen("packet-loss", "ha")
    eq(set(alarms(findings)), {"packet-loss"})
    evidence = finding["evidence"]
    check(0 < evidence["rx_seq_naks"] <= queue.dropped(), evidence)
    check(evidence["tx_retransmit_bytes"] > 1000 * evidence["rx_seq_naks"] and
          0.01 < evidence["retransmit_share"] < 1, evidence)


def test_lost_resends_are_not_reordering():
    """One gap in ten is filled by a resend whose successor is lost too."""
    def lossy():
        for first in itertools.count(0, 3):
            for psn in (1, 0, 1, 2) if first % 30 else (1, 0, 2, 1, 2):
                yield frames.roce("198.18.9.9", "198.18.9.8", 5,
                                  psn=first + psn)

    load()
    keep_injecting(fabric.b, lossy())
    loss, findings = seen("packet-loss", "hb")
    check(loss["evidence"]["rx_out_of_sequence"] >= 100, loss)
    eq(set(alarms(findings)), {"packet-loss"})
    check(row("port show", netdev="hb")["wire"]["rx_late_packets"] >= 10)


def test_reordering_is_not_loss():
    queue = fabric.queue(fabric.b, "netem limit 100000 delay 20ms reorder 5%")
    traffic()
    defer(queue.remove)
    _, findings = seen("reordering", "hb")
    eq(queue.dropped(), 0)
    eq(alarms(findings, "hb"), {"reordering": "warning"})


def test_receiver_not_ready():
    load()
    job = Connections(fabric.a, fabric.b, 8)
    sends = threading.Timer(1, job.start, (1, 1024, "send"))
    sends.start()
    findings = doctor("for 3")
    sends.join()
    job.client.wait()
    eq(alarms([one for one in findings if "caused_by" not in one], "ha"),
       {"receiver-not-ready": "critical"})
    eq(alarms(findings, "hb"), {"receiver-not-ready": "warning"})


def test_tapped_pauses():
    traffic()
    keep_injecting(fabric.a, itertools.repeat(frames.pfc({3: 0xffff})))
    paused = {"paused-by-fabric", "pause-storm"}
    findings = [found for found in doctor("for 1") if found["id"] in paused]
    eq(ids(findings, "hb"), set())
    eq((findings[0]["prio"], findings[0]["jobs"][0]["comm"]), (3, "train"))


main(setup)
