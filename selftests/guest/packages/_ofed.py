# SPDX-License-Identifier: GPL-2.0
"""The first boot after OFED has changed beneath the module."""

import os

from _booted import boot, booted
from lib import check, cmd, main, wait_until


def when(unit, moment):
    return int(booted(f"systemctl show --value -p {moment}TimestampMonotonic "
                      f"{unit}"))


def test_it_loads_and_the_boot_does_not_wait():
    wait_until(lambda: os.path.exists("/sys/module/rocetel/holders") and
               booted("systemctl is-active rocetel-module"), "the module",
               timeout=900, interval=2)
    check("rocetel: disagrees about version" in cmd("dmesg").stdout,
          "the old build was not refused")
    built = when("rocetel-module", "ActiveEnter")
    check(0 < when("multi-user.target", "ActiveEnter") < built, "boot waited")


main(boot)
