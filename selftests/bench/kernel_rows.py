# SPDX-License-Identifier: GPL-2.0
"""What the module costs when no packet moves."""

import os
import signal
import time
from functools import partial

from lib import cmd, defer, load, unload, write
from lib.fabric import Pair
from lib.mlx5 import Mlx5
from lib.module import kernel_bytes
from lib.qps import Owner
from lib.simnic import SimNic
from measure import (DELAYS_US, eight_nics, fill, fill_simulated, in_turns,
                     judge, show, timed, wait_for_exposure, wait_for_readings,
                     with_and_without)

# Three seconds, at 100 instructions a loop and 2 ns an instruction.
SOAK_LOOPS = 15000000


def churn() -> None:
    """Create, connect and destroy Soft-RoCE QPs"""
    pair = Pair()
    owner = Owner(pair.a)

    def cycle(count: int) -> float:
        return timed(lambda: owner.churn(count, pair.b.address))

    # The warm-up fills the record of closed QPs, so that each evicts one.
    with_and_without("20,000 QPs", lambda: cycle(20000), 10,
                     lambda: cycle(8200))


def churn_nic() -> None:
    """Create, connect and destroy mlx5 QPs"""
    nic = Mlx5()
    job = nic.job()
    nic.qps(job=job)

    def cycle(count: int) -> float:
        return timed(lambda: job.churn(count, nic.peer))

    for us in DELAYS_US:
        nic.command_delay(us)
        count = 300000 // (us + 100)
        with_and_without(f"{count} QPs at {us} us", partial(cycle, count), 3,
                         partial(cycle, count // 10))


def firmware() -> None:
    """Firmware commands of mlx5, which pass the probes for DEVX"""
    nic = Mlx5()
    counters = f"/sys/class/infiniband/{nic.ibdev}/ports/1/hw_counters"
    # Without this cache, each read is three commands.
    write(f"{counters}/lifespan", 0)
    file = os.open(f"{counters}/out_of_buffer", os.O_RDONLY)
    defer(os.close, file)

    def ask(count: int) -> float:
        return timed(lambda: [os.pread(file, 32, 0) for _ in range(count)])

    for us in DELAYS_US:
        nic.command_delay(us)
        count = 200000 // (us + 100)
        with_and_without(f"{count} reads at {us} us", partial(ask, count), 1,
                         partial(ask, count // 10))


def idle() -> None:
    """The idle cost of 8 NICs with 10,000 QPs"""
    spinner = cmd("pgrep -x spin", check=False).stdout
    if not spinner:
        print("  left out: only instruction counting can resolve this")
        return
    nics = eight_nics()

    def soak(count: int, loaded: bool) -> float:
        if loaded:
            load()
            wait_for_readings()
        made = fill(nics, count) if count else []
        if loaded:
            wait_for_exposure(nics, made)
        time.sleep(0.2)
        # The guest's idle task would take its turns too.
        os.kill(int(spinner), signal.SIGSTOP)
        took = float(cmd(f"soak {SOAK_LOOPS}").stdout)
        os.kill(int(spinner), signal.SIGCONT)
        unload()
        for nic, qpns in zip(nics, made):
            nic.destroy(qpns)
        return took

    cmd("soak 1")
    defer(os.kill, int(spinner), signal.SIGCONT)
    took = in_turns(bare=lambda: soak(10000, False),
                    none=lambda: soak(0, True), many=lambda: soak(10000, True))
    bare = took["bare"]
    show("fixed work, without the module", bare, "ms", 1e3)
    for name, key in ("no QPs", "none"), ("10,000 QPs", "many"):
        show(f"added with {name}", took[key].less(bare), "% of a core",
             100 / bare.median)
    judge("idle cost", (took["many"].median / bare.median - 1) * 100,
          "% of a core", at_most=0.1)


def memory() -> None:
    """Kernel memory for each untapped QP"""
    count = 20000

    def grown() -> float:
        # Nothing is freed, so that no turn lives off the last one's slabs.
        nic = SimNic("bnxt")
        before = kernel_bytes()
        fill_simulated(nic, count)
        return (kernel_bytes() - before) / count

    grown()
    bare = in_turns(bare=grown)["bare"]
    load()
    grown()
    added = in_turns(loaded=grown)["loaded"].less(bare)
    show("the RDMA core and the driver", bare, "bytes")
    show("added by rocetel", added, "bytes")
    judge("for each QP", added.median, "bytes", at_most=512)
