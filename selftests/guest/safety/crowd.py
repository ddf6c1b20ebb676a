# SPDX-License-Identifier: GPL-2.0
"""The largest host that we expect, in a guest with little memory."""
# slow: many_vfs_and_qps
# only: 6.12 6.1
# boot: mem=1G
# timeout: 1800
import os

from lib import (ROCETEL, check, cmd, eq, load, main, note, rocetel, unload,
                 wait_until, write)
from lib.mlx5 import Mlx5, load_drivers
from lib.module import kernel_bytes
from lib.simnic import SimNic

VFS, REAL_VFS, QPS, REAL_QPS = 256, 8, 100000, 2000
MIB = 1 << 20
CGROUP = "/sys/fs/cgroup/reader"
CAPPED = ["sh", "-c", f'echo $$ >{CGROUP}/cgroup.procs; exec "$@"', "-"]


def test_many_vfs_and_qps():
    """The firmware model has few functions, so most are simulated."""
    real = [Mlx5(vf=True) for _ in range(REAL_VFS)]
    simulated = [SimNic("bnxt", addr=False) for _ in range(VFS - REAL_VFS - 1)]
    simulated.append(SimNic("bnxt"))
    load()
    for nic in real:
        nic.qps(REAL_QPS // REAL_VFS)
    simulated[-1].qps(QPS - REAL_QPS, pid=os.getpid())
    for nic in real + simulated:
        nic.rate(rx_packets=10**5, rx_cnp_packets=100)
    wait_until(lambda: sum(bool(port.get("hw", {}).get("rx_packets"))
                           for port in rocetel("port show")) == VFS,
               "every port to be read", timeout=600, interval=5)

    write("/sys/fs/cgroup/cgroup.subtree_control", "+memory")
    os.mkdir(CGROUP)
    write(f"{CGROUP}/memory.max", 32 * MIB)
    listed = cmd([*CAPPED, ROCETEL, "-j", "qp", "show"], timeout=600).stdout
    eq(listed.count('"dst":'), QPS, "connected QPs")
    check("roce_qp_" in cmd([*CAPPED, ROCETEL, "metrics"], timeout=600).stdout)
    losses = rocetel("status")["losses"]
    eq([losses[name] for name in ("alloc_failures", "qps_dropped",
                                  "ports_dropped")], [0, 0, 0])

    before = kernel_bytes()
    unload()
    taken = (before - kernel_bytes()) / MIB
    note(f"the module took {taken:.0f} MiB")
    check(0 < taken < 100, taken)


main(load_drivers)
