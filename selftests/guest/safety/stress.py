# SPDX-License-Identifier: GPL-2.0
# also: racy sanitizer
"""QPs, devices and the module come and go at once, under traffic and readers.
Meanwhile firmware calls fail and stall, and in the first rounds allocations
fail.

ROCETEL_STRESS=long chooses the long form, ROCETEL_SEED another seed, and
ROCETEL_SECONDS the time after which no round begins.
"""

import collections
import ctypes
import errno
import json
import os
import random
import threading
import time
import traceback

from lib import (ROCETEL, SLOW, batch, check, cmd, defer, eq, faults, frames,
                 main, modprobe, note, read, rmmod, rocetel, scale, unload,
                 wait_until)
from lib.fabric import Pair, Queue
from lib.module import module_path
from lib.netlink import ATTRIBUTES, Client, Refused, attribute, split
from lib.netns import add_netns
from lib.qps import Connections, Owner, agrees_with_rdma
from lib.simnic import SimNic

LONG = os.environ.get("ROCETEL_STRESS") == "long"
SEED = int(os.environ.get("ROCETEL_SEED", 1))
ROUNDS = 1000 if LONG else scale(6, 2)
SECONDS = int(os.environ.get("ROCETEL_SECONDS", scale(7000, 900)))
QPS = 100000 if LONG else 0
QPS_AT_ONCE = scale(25, 3)  # four times in each round
# A sound load must follow them. The probes are too slow under the sanitizers.
FAULTY_ROUNDS = scale(100 if LONG else 2, 0)
FIRMWARE_CALLS = ("ethtool_stats", "getpfc", "port_stats", "query_port",
                  "query_qp")
VIEWS = "/sys/kernel/debug/rocetel"
PARAMETERS = "interval_ms=100 budget_permille=100 flow_timeout_ms=1000"

libc = ctypes.CDLL(None, use_errno=True)
libc.init_module.argtypes = ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p


def try_load(parameters=""):
    with open(module_path(), "rb") as file:
        image = file.read()
    if not libc.init_module(image, len(image),
                            f"{PARAMETERS} {parameters}".encode()):
        check(os.path.exists(VIEWS), "no debugfs after a load")
        return True
    eq(ctypes.get_errno(), errno.ENOMEM, "the reason for failing")
    return False


def try_unload(name):
    """The kernel refuses while a file is open or a dump is under way."""
    if not libc.delete_module(name.encode(), os.O_NONBLOCK):
        return True
    eq(ctypes.get_errno(), errno.EWOULDBLOCK, "the reason for refusing")
    return False


class Stress:
    """Workers that keep in step, so that each has the others for company."""

    def __init__(self):
        self.pair = Pair()
        self.counts = dict.fromkeys(
            ("rounds", "qps", "loads", "failed loads", "comparisons", "views"),
            0)
        self.seconds = collections.Counter()
        self.failures = []
        self.over = threading.Event()
        self.deadline = time.monotonic() + SECONDS
        self.barrier = threading.Barrier(3, self.end_round)
        self.owner = Owner(self.pair.a, "churn")

    def end_round(self):
        self.counts["rounds"] += 1
        if self.counts["rounds"] == ROUNDS or time.monotonic() > self.deadline:
            self.over.set()
        if self.counts["rounds"] == FAULTY_ROUNDS:
            rmmod("failcall")
        if not self.counts["rounds"] % 10:
            note(self.counts)

    def is_faulty(self):
        return self.counts["rounds"] < FAULTY_ROUNDS

    def arm(self, on=True):
        if self.is_faulty():
            faults.arm(on)

    def work(self, step, in_step):
        rng = random.Random(f"{SEED} {step.__name__}")
        try:
            while not self.over.is_set():
                start = time.monotonic()
                step(rng)
                self.seconds[step.__name__] += time.monotonic() - start
                if in_step:
                    self.barrier.wait()
                else:
                    # However slow the guest, leave most of it to the rounds.
                    spent = time.monotonic() - start
                    self.over.wait(rng.uniform(0, 1 + 4 * spent))
        except threading.BrokenBarrierError:
            pass
        except Exception:
            self.failures.append(traceback.format_exc())
            self.over.set()
            self.barrier.abort()

    def run(self):
        steps = self.user_qps, self.devices, self.reload
        readers = self.compare, self.compare, self.read_views, self.inject
        threads = [threading.Thread(target=self.work, daemon=True,
                                    args=(step, step in steps))
                   for step in steps + readers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        note(f"seed {SEED}: {self.counts}")
        note({name: round(spent) for name, spent in self.seconds.items()})
        check(not self.failures, "\n".join(self.failures))

    def user_qps(self, rng):
        peer = self.pair.b.address
        self.owner.churn(QPS_AT_ONCE, peer)
        qpns = self.owner.create(QPS_AT_ONCE)
        self.owner.connect(qpns, peer, qpns, tclass=rng.getrandbits(8))
        if self.counts["rounds"] % 5 == 1:
            self.owner.kill()
            self.owner = Owner(self.pair.a, f"churn{rng.randrange(20)}")
        else:
            self.owner.destroy(qpns)
        self.counts["qps"] += 2 * QPS_AT_ONCE

    def qps_to_keep_pace(self):
        """Reach the number of QPs even if the time ends before the rounds."""
        gone = 1 - (self.deadline - time.monotonic()) / SECONDS
        behind = int(1.1 * QPS * gone) - self.counts["qps"]
        return min(max(behind, QPS_AT_ONCE), 100 * QPS_AT_ONCE)

    def devices(self, rng):
        nic = SimNic(name="nic", link="sim_0",
                     profile=rng.choice(["mlx4", "ionic", "bnxt", "ice"]))
        nic.rate(rx_ce_packets=1000, rx_xoff_frames=100)
        nic.fault(rng.choice(FIRMWARE_CALLS), error=rng.choice([0, errno.EIO]),
                  ms=rng.choice([0] * 30 + [20] * 9 + [2500]))
        batch_size = self.qps_to_keep_pace()
        nic.destroy(nic.qps(batch_size, lqpn=0x100))
        nic.qps(QPS_AT_ONCE, lqpn=0x100, pid=os.getpid())
        self.counts["qps"] += batch_size + QPS_AT_ONCE
        batch("ip", ["link add v0 type veth peer name v1", "link set v0 up"])
        batch("rdma", ["link add rxv type rxe netdev v0",
                       "dev set sim_0 name sim_1"])
        if SLOW:
            # 7.3's rxe drops a reference to the UDP socket of all its devices
            # at each NETDEV_UNREGISTER, which a slow removal repeats.
            cmd("rdma link del rxv")
        batch("ip", ["link set nic down", "link set nic name member",
                     "link set member master team", "link set member nomaster",
                     "link set member netns pod", "link del v0"])
        if rng.getrandbits(1):
            nic.remove_rdma()
        if rng.getrandbits(1):
            nic.remove()
        wait_until(lambda: try_unload("simnic"), "the driver to unload")
        nic.remove()
        wait_until(lambda: not os.path.exists("/sys/class/infiniband/rxv"))

    def reload(self, rng):
        if self.counts["rounds"] % 2:
            self.arm()
            return
        time.sleep(rng.uniform(0, 1))
        self.arm(False)
        with open(f"{VIEWS}/qps", "rb", 0) as view, Client() as client:
            view.read(10)
            client.request("prio_get", dump=True)
            client.recv(64)
            gone = try_unload("rocetel")
            try:
                view.read()
            except OSError as error:
                eq((gone, error.errno), (True, errno.EIO), "a stale view")
        wait_until(lambda: gone or try_unload("rocetel"), "the unload")
        parameters = f"probes={int(rng.random() < 0.8)}"
        self.arm()
        while not try_load(parameters):
            check(self.is_faulty(), "the load failed for no reason")
            self.counts["failed loads"] += 1
            self.arm()
        self.counts["loads"] += 1

    def compare(self, rng):
        """No counter of a row may be lower than it was a moment ago."""
        kind = rng.choice(["port", "prio", "qp", "owner"])
        load, faulty = epoch(), self.is_faulty()
        dumps = [cmd([ROCETEL, "-j", kind, "show"], check=False)
                 for _ in range(2)]
        if not load or epoch() != load:
            return
        if faulty and any("memory" in dump.stderr for dump in dumps):
            return
        first, second = (dict(counters(kind, dump)) for dump in dumps)
        for key in first.keys() & second.keys():
            check(second[key] >= first[key],
                  f"{key} fell from {first[key]} to {second[key]}")
            self.counts["comparisons"] += 1

    def read_views(self, rng):
        faulty = self.is_faulty()
        try:
            read(f"{VIEWS}/{rng.choice(os.listdir(VIEWS) or ['qps'])}")
            self.counts["views"] += 1
        except OSError as error:
            check(error.errno in (errno.ENOENT, errno.EIO, errno.ENXIO,
                                  errno.ENODEV) or
                  faulty and error.errno == errno.ENOMEM, error)

    def inject(self, rng):
        faulty = self.is_faulty()
        self.pair.b.inject([frames.pfc({3: rng.getrandbits(16)}), frames.roce(
            "192.0.2.7", "198.51.100.7", rng.getrandbits(24), ecn=frames.CE)])
        try:
            with Client() as client:
                client.ask("port_set", attribute("netdev", "pa") +
                           attribute("tap", rng.randrange(3)))
        except Refused as refused:
            check(refused.errno in (errno.ENOENT, errno.ENODEV) or
                  faulty and refused.errno == errno.ENOMEM, refused)


def epoch():
    """What tells this load of the module from others, or None."""
    try:
        with Client() as client:
            return split(client.ask("status_get")[0])[ATTRIBUTES["epoch"]]
    except Refused:
        return None


def counters(kind, dump):
    eq(dump.returncode, 0, dump.stderr)
    for found in json.loads(dump.stdout):
        name = tuple(found.get(key) for key in (
            "id", "port_id", "ifindex", "netns", "link", "comm", "cgroup",
            "owner", "prio" if kind == "prio" else ""))
        for source in "hw", "wire", "derived":
            for counter, value in found.get(source, {}).items():
                yield (name, source, counter), value


def test_stress():
    modprobe("bonding", "ib_core")
    add_netns("pod")
    batch("ip", ["link add team type bond mode active-backup",
                 "link set team up"])
    defer(cmd, "ip link del team")
    stress = Stress()
    Queue("pa", None, f"tbf rate {scale(100, 10)}kbit burst 3000 "
          "limit 8000000")
    traffic = Connections(stress.pair.a, stress.pair.b, scale(2, 1), timeout=24)
    traffic.start()
    if FAULTY_ROUNDS:
        faults.install()
    defer(unload)
    check(try_load(), "the first load")
    stress.run()
    stress.owner.create(3)
    wait_until(agrees_with_rdma, "the list")
    eq(sorted(port["netdev"] for port in rocetel("port show")), ["pa", "pb"])
    check(traffic.stop() > 0, "no traffic")


main()
