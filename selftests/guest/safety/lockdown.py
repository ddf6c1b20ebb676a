# SPDX-License-Identifier: GPL-2.0
# only: sanitizer
# guest: alone
"""A signed module does all its work under lockdown, which cannot be undone."""

import os

from lib import (ROCETEL, check, cmd, defer, has, main, read, rmmod, rocetel,
                 row, wait_until, write)
from lib.module import module_path
from lib.simnic import SimNic

KDIR = f"/lib/modules/{os.uname().release}/build"
SIGNED = "/tmp/rocetel.ko"


def test_signed_module():
    nic = SimNic("bnxt")
    cmd([f"{KDIR}/scripts/sign-file", "sha256", f"{KDIR}/certs/signing_key.pem",
         f"{KDIR}/certs/signing_key.x509", module_path(), SIGNED])
    # The simulated NIC's control file will not open under lockdown.
    old = nic.qps(1)[0]
    nic.rate(rx_packets=100000, rx_ce_packets=1000)
    defer(rmmod, "simnic")
    cmd("mount -t securityfs securityfs /sys/kernel/security")
    write("/sys/kernel/security/lockdown", "confidentiality")
    check(cmd(["insmod", module_path()], check=False).returncode,
          "an unsigned module was let in")
    cmd(["insmod", SIGNED])
    defer(rmmod, "rocetel")

    wait_until(lambda: row("qp show", lqpn=old).get("exposure", {})
               .get("rx_ce_packets"), "marks")
    has(rocetel("status"), qp_discovery="probes")
    cmd(f"{ROCETEL} port set dev {nic.name} tap on")
    has(row("port show", netdev=nic.name), tapped=True)
    check(rocetel("prio show"), "no priorities")
    check(nic.name in read("/sys/kernel/debug/rocetel/ports"), "debugfs")


main()
