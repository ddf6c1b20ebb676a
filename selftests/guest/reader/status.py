# SPDX-License-Identifier: GPL-2.0
"""rocetel status names what is wrong with the figures."""

import errno
import time

from lib import (ROCETEL, check, cmd, eq, load, main, rocetel, row, wait_until)
from lib.simnic import SimNic


def says(*words):
    """Wait for one line of the text that has all the words."""
    def found():
        lines = cmd([ROCETEL, "status"]).stdout.splitlines()
        check(any(all(word in line for word in words) for line in lines),
              "\n".join(lines))
        return True
    wait_until(found, words)


def test_module_and_sources():
    began = time.time()
    load(max_flows=200)
    nic = SimNic("bnxt")
    status = rocetel("status")
    check(began - 1 < status["epoch"] < time.time() + 1, status["epoch"])
    eq(status["params"]["max_flows"], 200)
    eq(status["hints"], [])
    eq(row(status["pollers"], reader="netdev")["netdev"], nic.name)
    says(nic.name, "rdma", "bnxt")
    says("cost:", "of a core")


def test_failing_device():
    load()
    nic = SimNic("ice")
    nic.fault("port_stats", error=errno.EIO)
    says(nic.name, "fails", "dmesg")
    check(nic.name in rocetel("status")["hints"][0])
    check("fails" in cmd(ROCETEL).stdout, "the overview has the note too")


def test_full_table():
    load(max_qps=2)
    SimNic("bnxt").qps(5)
    says("QPs", "higher max_qps")


def test_unmapped_names():
    load()
    nic = SimNic("unknown", ethtool=[("odd_pfc_pause_rx", 1), ("other", 2)])
    says(nic.name, "no table maps odd_pfc_pause_rx")


main()
