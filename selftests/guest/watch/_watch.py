# SPDX-License-Identifier: GPL-2.0
"""Small checks, and a tapped port to send pauses to."""

import os
import socket
import time

from lib import ROCETEL, batch, check, cmd, defer, frames, modprobe, write

NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def parameter(name, value):
    write(f"/sys/module/rocetel/parameters/{name}", value)


def near(got, want, tolerance, what):
    check(abs(got - want) <= tolerance,
          f"{what}: got {got}, want {want} within {tolerance}")


def total(samples, counter):
    return sum(sample["counters"].get(counter, 0) for sample in samples)


class Tapped:
    """The port "tapped". At its 10 Gb/s, one frame pauses it for 3.4 ms."""

    def __init__(self):
        modprobe("veth")
        batch("ip", ["link add tapped type veth peer name cable",
                     "link set tapped up", "link set cable up"])
        defer(cmd, "ip link del tapped")
        cmd(f"{ROCETEL} port set dev tapped tap on")
        self.cable = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        defer(self.cable.close)
        self.cable.bind(("cable", 0))

    def pause(self, ms, idle=time.sleep):
        """Hold priority 3, and return when that began and how long it was."""
        stop, go = frames.pfc({3: 0xffff}), frames.pfc({3: 0})
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        start = time.time()
        while time.time() < start + ms / 1000:
            self.cable.send(stop)
            idle(0.0005)
        self.cable.send(go)
        length = (time.time() - start) * 1000
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        return start, length
