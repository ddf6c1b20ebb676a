# SPDX-License-Identifier: GPL-2.0
# only: 5.10 arm64
# slow: all
"""From a NIC's counters to the scrape and the doctor, on the far kernels.

The firmware model runs only on x86-64, and the simulated NIC only from 6.1.
"""

import json
import os

from lib import ROCETEL, cmd, eq, has, load, main, row, wait_until
from lib.env import KERNEL
from lib.metrics import Metrics, get, serve
from lib.mlx5 import Mlx5
from lib.polls import counters, next_reads, port, prio
from lib.simnic import SimNic


def test_a_paused_priority():
    eq(os.sysconf("SC_PAGESIZE"), 16384 if KERNEL == "arm64" else 4096)
    nic = SimNic("bnxt") if KERNEL == "arm64" else Mlx5()
    load()
    qpn, = nic.qps(1, owner="ko2iblnd")
    wait_until(lambda: has(row("qp show", lqpn=qpn), state="RTS", prio=3,
                           dst=nic.peer, owner="ko2iblnd"))
    next_reads(nic)
    nic.add(rx_xoff_frames=6, rx_pause_us=2500, rx_cnp_packets=11)
    counters(lambda: port(nic), rx_cnp_packets=11)
    counters(lambda: prio(nic), rx_pause_frames=6, rx_pause_us=2500)
    counters(lambda: row("qp show", lqpn=qpn), "exposure", rx_pause_us=2500)

    _, listening = serve()
    eq(Metrics(get(listening).decode()).value(
        "roce_priority_pause_seconds_total", port=nic.name, direction="rx",
        priority=3), 0.0025)

    nic.rate(rx_packets=100000, tx_packets=100000)
    nic.pause(ms=6, gap_ms=4, count=100000)
    next_reads(nic)
    found = json.loads(cmd(f"{ROCETEL} -j doctor for 3", check=False).stdout)
    has(row(found, id="paused-by-fabric"), netdev=nic.name, prio=3)


main()
