# SPDX-License-Identifier: GPL-2.0
"""What the module costs when no packet moves."""

import os
import signal
import time

from lib import cmd, defer, load, read, unload, write
from lib.fabric import Pair
from lib.mlx5 import Mlx5
from lib.module import kernel_bytes
from lib.qps import Owner
from lib.simnic import SimNic
from measure import (eight_nics, fill, fill_simulated, in_turns, judge, show,
                     timed, wait_for_exposure, wait_for_readings,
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


def firmware() -> None:
    """Firmware commands of mlx5, which pass the probes for DEVX"""
    counters = f"/sys/class/infiniband/{Mlx5().ibdev}/ports/1/hw_counters"
    # Without this cache, each read is a command.
    write(f"{counters}/lifespan", 0)

    def ask(count: int) -> None:
        for _ in range(count):
            read(f"{counters}/out_of_buffer")

    with_and_without("500 reads", lambda: timed(lambda: ask(500)), 1,
                     lambda: ask(20))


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
