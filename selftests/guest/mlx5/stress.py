# SPDX-License-Identifier: GPL-2.0
"""DEVX and verbs QPs come and go on the real drivers, under pauses and readers.
Meanwhile firmware fails or dies, and drivers and the module are reloaded.

ROCETEL_STRESS=long goes on for ROCETEL_SECONDS, and ROCETEL_SEED chooses
another seed.
"""
# slow: stress
import contextlib
import errno
import os
import random
import subprocess
import threading
import time

from lib import (ROCETEL, ROOT, check, cmd, defer, eq, has, load, main, note,
                 rocetel, row, scale, unload, wait_until)
from lib.mlx5 import Mlx5, load_drivers
from lib.module import module_path
from lib.polls import counters, next_reads, port

LONG = os.environ.get("ROCETEL_STRESS") == "long"
SECONDS = int(os.environ.get("ROCETEL_SECONDS", 900)) if LONG else 0
QUERIES = ("QUERY_QP", "QUERY_VPORT_COUNTER", "QUERY_Q_COUNTER", "PFCC",
           "PPCNT_PRIO", "PPCNT_IEEE", "QUERY_CONG_STATISTICS")
READERS = ("port show", "qp show", "qp show closed", "qp rate for 0.2",
           "metrics", "doctor last 5", "history record for 0.3")
QPS = scale(20, 4)

chance = random.Random(int(os.environ.get("ROCETEL_SEED", 1)))


def load_both():
    load()
    cmd(["insmod", module_path("rocetel_mlx5")])


def unload_both():
    wait_until(lambda: not os.path.exists("/sys/module/rocetel_mlx5") or
               not cmd("rmmod rocetel_mlx5", check=False).returncode)
    wait_until(lambda: not os.path.exists("/sys/module/rocetel") or
               not cmd("rmmod rocetel", check=False).returncode)


def failing_firmware(nic):
    for _ in range(4):
        nic.fault(chance.choice(QUERIES), error=errno.EIO,
                  ms=chance.choice([0, 20]), times=chance.choice([1, 3, 50]))
        time.sleep(0.5)


def dead_firmware(nic):
    """For long enough to put the pollers in quarantine."""
    nic.alive(False)
    time.sleep(2.5)
    nic.alive(True)


def devlink_reload(nic):
    cmd(f"devlink dev reload pci/{nic.bus}", timeout=600)


def unbind(nic):
    nic.unbind()
    nic.bind()


def unload_mlx5_ib(_):
    cmd("rmmod mlx5_ib", timeout=600)
    cmd("modprobe mlx5_ib", timeout=600)


def unload_mlx5_core(_):
    wait_until(lambda: not cmd("rmmod rocetel_mlx5", check=False).returncode)
    cmd("rmmod mlx5_ib mlx5_core", timeout=600)
    cmd("modprobe -a mlx5_core mlx5_ib", timeout=600)
    cmd(["insmod", module_path("rocetel_mlx5")])


def reload_rocetel(_):
    unload_both()
    load_both()


def reload_both(nic):
    driver = threading.Thread(target=devlink_reload, args=[nic])
    driver.start()
    reload_rocetel(nic)
    driver.join()


DISTURBANCES = [failing_firmware, dead_firmware, devlink_reload, unbind,
                unload_mlx5_ib, unload_mlx5_core, reload_rocetel, reload_both]


@contextlib.contextmanager
def churning(nic, counts):
    """A job may fail when its device goes, but no reader may crash."""
    job, over, crashes = nic.job(), threading.Event(), []
    nic.qps(QPS, job=job)
    devx_qps = [f"{ROOT}/build/bin/devx_qps", nic.ibdev, str(QPS), nic.peer,
                "26", "49152", str(job.gid_index)]

    def devx():
        with subprocess.Popen(devx_qps, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            counts["devx"] += len(process.stdout.readline().split())
            over.wait(0.2)
            process.kill()

    def verbs():
        try:
            job.churn(QPS, nic.peer)
            counts["verbs"] += QPS
        except Exception:
            over.wait()

    def read():
        words = READERS[counts["reads"] % len(READERS)]
        done = cmd(f"{ROCETEL} {words}", check=False, timeout=600)
        crashes.extend([done] * (done.returncode < 0))
        counts["reads"] += 1

    def repeat(step):
        while not over.wait(0.05):
            step()

    threads = [threading.Thread(target=repeat, args=[step])
               for step in (devx, verbs, read)]
    for thread in threads:
        thread.start()
    try:
        time.sleep(chance.uniform(0.5, 1.5))
        yield
    finally:
        over.set()
        nic.mend()
        for thread in threads:
            thread.join()
        job.kill()
    eq(crashes, [], "readers")


def recovers(nic):
    """No QP is left over, and the port counts exactly."""
    nic.reset()
    nic.find_names()
    nic.bring_up()
    wait_until(lambda: has(row("port show"), link=nic.link, up=True), "a port")
    wait_until(lambda: all(qp["type"] != "RC" for qp in rocetel("qp show")),
               "the QPs to go")
    # This ends a quarantine or a back-off.
    cmd(f"{ROCETEL} history record for 0.1", check=False)
    next_reads(nic, 3)
    naks = port(nic)["hw"]["rx_seq_naks"]
    nic.add(rx_seq_naks=5)
    counters(lambda: port(nic), rx_seq_naks=naks + 5)


def test_stress():
    nic = Mlx5()
    defer(unload)
    defer(unload_both)
    load_both()
    counts = dict.fromkeys(("rounds", "devx", "verbs", "reads"), 0)
    deadline = time.monotonic() + SECONDS
    while not counts["rounds"] or time.monotonic() < deadline:
        for disturb in chance.sample(DISTURBANCES, len(DISTURBANCES)):
            nic.rate(rx_packets=100000, rx_ce_packets=1000, rx_cnp_packets=100)
            nic.pause(ms=150, count=100, gap_ms=100)
            with churning(nic, counts):
                disturb(nic)
            recovers(nic)
            counts["rounds"] += 1
            note(f"{disturb.__name__}: {counts}")
    check(all(counts.values()), counts)


main(load_drivers)
