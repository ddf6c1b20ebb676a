# SPDX-License-Identifier: GPL-2.0
"""The simulated NIC itself, as ethtool, dcb and rdma see it."""
import errno
import os

from lib import check, cmd, cmd_json, eq, main, wait_until
from lib.mlx5 import dcb
from lib.simnic import SimNic, ethtool_stats, rdma_stats


def test_pauses():
    nic = SimNic("mlx4")
    nic.pause(ms=20, count=3, gap_ms=5)
    wait_until(lambda: ethtool_stats(nic.name)["rx_pause_transition_prio_3"]
               == 3, "three pauses")
    shown = ethtool_stats(nic.name)
    eq(shown["rx_pause_duration_prio_3"], 60000)
    eq(shown["rx_pause_prio_3"], 3 * (1 + 120 + 1))
    check("rx_pause" not in shown)

    dcb(f"pfc set dev {nic.name} prio-pfc all:off")
    cmd(f"ethtool -A {nic.name} rx on")
    shown = ethtool_stats(nic.name)
    check("rx_pause_prio_3" not in shown and "rx_pause" in shown)


def test_qps():
    nic = SimNic("ionic")
    kernel, user = nic.qps(2)[0], nic.qps(pid=os.getpid())[0]
    nic.fail_qp(kernel)
    qps = {qp["lqpn"]: qp for qp in cmd_json("rdma -j resource show qp")}
    eq([qp["state"] for qp in qps.values()], ["ERR", "RTS", "RTS"])
    eq(qps[user]["pid"], os.getpid())
    eq(rdma_stats(nic.link)["tx_rdma_ack_timeout"], 8)
    nic.fault("port_stats", error=errno.EIO)
    check(cmd(f"rdma statistic show link {nic.link}", check=False).returncode)


main()
