# SPDX-License-Identifier: GPL-2.0
"""A host with eight NICs. Reads are charged to the budget by the clock, so this
needs one that the host's load does not disturb."""
# guest: icount
# only: 6.12 6.1
from lib import eq, has, load, main, note, rocetel, row, wait_until
from lib.agreement import agrees
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import counters, next_reads, port


def test_eight_nics():
    nics = [Mlx5() for _ in range(8)]
    load()
    made = [nic.qps(50) for nic in nics]
    wait_until(lambda: sum(each.get("prio") == 3
                           for each in rocetel("qp show")) == 400, "the QPs")
    next_reads(nics[-1])
    for share, nic in enumerate(nics, 1):
        nic.add(rx_packets=1000, rx_ce_packets=share, rx_pause_us=10 * share)
    for share, (nic, qpns) in enumerate(zip(nics, made), 1):
        agrees(nic)
        has(port(nic), link=nic.link, bus=nic.bus, driver="mlx5_core")
        counters(lambda: row(f"qp show dev {nic.name}", lqpn=qpns[-1]),
                 "exposure", rx_ce_packets=share, rx_pause_us=10 * share)
    status = rocetel("status")
    note({each["interval_ms"] for each in status["pollers"]})
    eq(status["losses"]["poll_errors"], 0, "failed reads")


main(load_drivers)
