# SPDX-License-Identifier: GPL-2.0
"""What polling asks of a NIC's firmware."""

import statistics
import time
from collections.abc import Sequence

from lib import load, rocetel, unload
from lib.metrics import get, node_exporter
from lib.mlx5 import Mlx5
from measure import DELAYS_US, eight_nics, judge, show, wait_for_readings

SCRAPE_SECONDS = 15
# Each counter is read at least once in this time.
CYCLE_SECONDS = 30
SETTLING_SECONDS = 7
STORM_SECONDS = 8


def _keep_busy(nic: Mlx5) -> None:
    """RoCE on one priority, and other traffic on two more."""
    nic.rate(rx_packets=10**6, tx_packets=10**6, rx_bytes=4 * 10**9,
             tx_bytes=4 * 10**9)
    for prio in 0, 6:
        nic.rate(prio=prio, rx_eth_packets=100, rx_eth_bytes=10**4)


def _per_second(nics: Sequence[Mlx5], seconds: float) -> list[float]:
    before, start = [nic.commands() for nic in nics], time.monotonic()
    time.sleep(seconds)
    took = time.monotonic() - start
    return [(nic.commands() - then) / took for nic, then in zip(nics, before)]


def calls() -> None:
    """Firmware commands for one mlx5 port"""
    nics = quiet, busy, congested = Mlx5(), Mlx5(), Mlx5()
    _keep_busy(busy)
    _keep_busy(congested)
    congested.rate(rx_ce_packets=1000, rx_cnp_packets=500)
    port = node_exporter()[1]
    before = quiet.commands()
    get(port)
    theirs = (quiet.commands() - before) / SCRAPE_SECONDS
    show("node_exporter, scraped every 15 s", theirs, "a second")
    load()
    time.sleep(SETTLING_SECONDS)
    ours = _per_second(nics, CYCLE_SECONDS)
    judge("a quiet port", ours[0], "a second", at_most=theirs)
    judge("a busy port", ours[1], "a second", at_most=14)
    show("a port that is always congested", ours[2], "a second")


def _storm(nics: list[Mlx5], judged: bool) -> None:
    """The second NIC is the first one's like, but for the storm."""
    def tally() -> tuple[int, int, int]:
        return (nics[0].commands(), nics[1].commands(),
                rocetel("status")["usage"]["rtnl_us"])

    load()
    wait_for_readings()
    time.sleep(SETTLING_SECONDS)
    nics[0].pause(ms=(STORM_SECONDS + 2.5) * 1000)
    time.sleep(2)
    before, start = tally(), time.monotonic()
    time.sleep(STORM_SECONDS)
    stormy, calm, rtnl_us = (now - then for now, then in zip(tally(), before))
    took = time.monotonic() - start
    ms = max(each["interval_ms"] for each in rocetel("status")["pollers"]
             if each["reader"] == "netdev")
    spans = [sample["span_us"] / 1000 for sample in
             rocetel(f"history dev {nics[0].name} prio 3 last {took:.3f}s")
             if "rx_pause_us" in sample["counters"]]
    for name, value, unit, most in (
            ("between reads of a port, at most", ms, "ms", 1000),
            ("between samples", statistics.mean(spans), "ms", 10.5),
            ("commands for a sample", (stormy - calm) / len(spans), "", 3),
            ("under RTNL", rtnl_us, "us", 0)):
        if judged:
            judge(name, value, unit, at_most=most)
        else:
            show(name, value, unit)
    unload()


def storm() -> None:
    """8 mlx5 ports, one of them in a pause storm"""
    nics = eight_nics()
    for busy in nics[:2], nics:
        for nic in busy:
            _keep_busy(nic)
        for us in DELAYS_US:
            print(f"  {len(busy)} of them busy, {us} us a command")
            for nic in nics:
                nic.command_delay(us)
            _storm(nics, us <= 100)
