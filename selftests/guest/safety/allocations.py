# SPDX-License-Identifier: GPL-2.0
# slow: loading
# timeout: 600
"""Fail each of the module's allocations in turn, and see it recover."""

import errno
import itertools
import os

from lib import (batch, check, cmd, defer, eq, faults, frames, insmod, load,
                 main, modprobe, note, rocetel, unload, wait_until)
from lib.fabric import send_frames
from lib.mlx5 import Mlx5
from lib.module import module_path
from lib.netlink import ATTRIBUTES, Client, Refused, attribute, split
from lib.simnic import SimNic


def setup():
    modprobe("ib_core")


def at_each_site(scenario, least):
    """Repeat scenario, with one failure each time, until none is left."""
    for count in itertools.count():
        faults.arm()
        scenario()
        if not faults.fired():
            break
        note(faults.last_site())
    faults.arm(False)
    check(count >= least, f"only {count} sites were reached")


def count_rows(command, *keys):
    """The rows that have all these keys; a dump may itself be refused."""
    try:
        with Client() as client:
            return sum(all(ATTRIBUTES[key] in split(reply) for key in keys)
                       for reply in client.ask(command, dump=True))
    except Refused:
        return None


def device_was_given_up():
    """The core announces a device once, so that failure is only counted."""
    return (faults.fired() and faults.last_site().startswith("client_add") and
            rocetel("status")["losses"]["alloc_failures"])


def settles(ports, qps):
    wait_until(lambda: device_was_given_up() or
               count_rows("port_get", "link", "hw") == ports and
               count_rows("qp_get") == qps,
               f"recovery from {faults.last_site()}")


def test_loading():
    SimNic("ionic").qps(2)
    Mlx5()
    faults.install()
    defer(unload)

    def scenario():
        done = cmd(["insmod", module_path()], check=False)
        if done.returncode:
            check("allocate memory" in done.stderr, done.stderr)
            check(not os.path.exists("/sys/kernel/debug/rocetel"), "debugfs")
        else:
            # The third QP is the one that mlx5 has for management.
            settles(2, 3)
            unload()

    at_each_site(scenario, 10)


def test_adding_a_device():
    insmod("simnic")
    faults.install()
    load()

    def scenario():
        nic = SimNic("ionic")
        qpns = nic.qps(2)
        settles(1, 2)
        nic.destroy(qpns)
        nic.remove()
        settles(0, 0)

    at_each_site(scenario, 5)


def test_tapping():
    modprobe("veth")
    faults.install()
    load()
    frame = frames.roce("192.0.2.7", "198.51.100.7", 999)
    defer(cmd, "ip link del m0", check=False)

    def tap_is_on():
        try:
            with Client() as client:
                client.ask("port_set", attribute("netdev", "m0") +
                           attribute("tap", 1))
        except Refused as refused:
            eq(refused.errno, errno.ENOMEM, refused)
            return False
        return True

    def scenario():
        batch("ip", ["link add m0 type veth peer name m1", "link set m0 up",
                     "link set m1 up"])
        wait_until(tap_is_on, "the tap")
        wait_until(lambda: send_frames("m1", [frame]) or
                   count_rows("flow_get"), "a flow")
        cmd("ip link del m0")

    at_each_site(scenario, 5)
    check(rocetel("status")["losses"]["alloc_failures"], "none was counted")


main(setup)
