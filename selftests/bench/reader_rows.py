# SPDX-License-Identifier: GPL-2.0
"""What listing QPs and scraping cost."""

import subprocess
from functools import partial

from lib import ROCETEL, cmd, eq, load, read, wait_until
from lib.fabric import Pair
from lib.metrics import Metrics, get, node_exporter, serve
from lib.qps import Owner
from lib.simnic import SimNic
from measure import (TURNS, Figure, eight_nics, fill, fill_simulated, in_turns,
                     judge, run_quietly, show, timed, wait_for_exposure,
                     wait_for_readings)

OURS = (ROCETEL, "-j", "qp", "show")
RDMA = ("rdma", "-j", "resource", "show", "qp")
GZIP = "Accept-Encoding: gzip\r\n"


def _compare(took: dict[str, Figure], how: str, peer: str,
             target: int) -> None:
    for name, figure in took.items():
        show(f"{name}, {how}", figure, "ms", 1e3)
    judge(f"faster, {how}", took[peer].median / took["rocetel"].median,
          "times", target)


def _race_rdma(where: str, target: int) -> None:
    """rdma waits for firmware, which CPU time leaves out."""
    cpu: dict[str, list[float]] = {"rocetel": [], "rdma": []}

    def run(name: str, *argv: str) -> float:
        return timed(lambda: cpu[name].append(run_quietly(*argv)))

    eq(subprocess.check_output(OURS).count(b'"dst":'), 10000, "connected QPs")
    cmd("rdma dev")
    _compare(in_turns(rocetel=partial(run, "rocetel", *OURS),
                      rdma=partial(run, "rdma", *RDMA)), where, "rdma", target)
    for name, values in cpu.items():
        show(f"{name}, CPU time", Figure(values), "ms", 1e3)


def _race_exporter(target: int) -> None:
    servers = {"rocetel": serve("public-qps"),
               "node_exporter": node_exporter()}
    ours, theirs = (port for _, port in servers.values())
    found = Metrics(get(theirs).decode()).find("node_scrape_collector_success")
    for labels, worked in found:
        print(f"  {labels['collector']}: {'works' if worked else 'fails'}")
    # An empty page shows what any server would cost.
    for how, headers, path in (("plain", "", "/metrics"),
                               ("gzip", GZIP, "/metrics"),
                               ("no metrics from rocetel", "", "/")):
        _compare(in_turns(
            7 * TURNS,
            rocetel=partial(timed, partial(get, ours, headers, path)),
            node_exporter=partial(timed, partial(get, theirs, headers))),
            how, "node_exporter", target)
    for name, (server, port) in servers.items():
        peak = read(f"/proc/{server.pid}/status").split("VmHWM:")[1]
        show(f"{name}, peak memory", int(peak.split()[0]), "KiB")
        lines = get(port).splitlines(keepends=True)
        show(name, sum(line[:1] != b"#" for line in lines), "series")
        show(f"{name}, plain", sum(map(len, lines)), "kB", 1e-3)
        show(f"{name}, gzip", len(get(port, GZIP)), "kB", 1e-3)


def _fill_soft() -> None:
    load()
    pair = Pair()
    owner = Owner(pair.a)
    for _ in range(40):
        qpns = owner.create(250)
        owner.connect(qpns, pair.b.address, qpns)


def list_soft() -> None:
    """List 10,000 connected Soft-RoCE QPs as JSON"""
    _fill_soft()
    _race_rdma("tapped", 10)


def list_nic() -> None:
    """List 10,000 connected QPs of 8 mlx5 NICs as JSON, then scrape them"""
    nics = eight_nics()
    load()
    wait_for_readings()
    wait_for_exposure(nics, fill(nics, 10000))
    for us in 0, 100, 1000:
        for nic in nics:
            nic.command_delay(us)
        _race_rdma(f"{us} us a command", 20)
    print("  A scrape while every port is congested, at 0 us a command")
    for nic in nics:
        nic.command_delay(0)
        nic.rate(rx_packets=10**6, tx_packets=10**6, rx_ce_packets=1000,
                 rx_cnp_packets=100)
    wait_until(lambda: cmd([ROCETEL, "-j", "qp", "show", "congested"])
               .stdout.count('"dst":') == 10000, "congestion", interval=1)
    _race_exporter(10)


def scale() -> None:
    """List 100,000 QPs of a simulated NIC"""
    small, large = SimNic("bnxt"), SimNic("bnxt")
    load()
    wait_for_readings()
    wait_for_exposure([small], [fill_simulated(small, 10000)])

    def measure(count: int) -> tuple[float, float]:
        kib = subprocess.run(["/usr/bin/time", "-f", "%M", *OURS], check=True,
                             stdout=subprocess.DEVNULL,
                             stderr=subprocess.PIPE).stderr
        took = in_turns(ours=lambda: run_quietly(*OURS))["ours"]
        show(f"{count} QPs", took, "ms", 1e3)
        show(f"{count} QPs, peak memory", int(kib), "KiB")
        return took.median, int(kib)

    few = measure(10000)
    wait_for_exposure([large], [fill_simulated(large, 90000)])
    many = measure(100000)
    judge("time", many[0] / few[0], "times", at_most=12)
    judge("memory", many[1] / few[1], "times", at_most=1.1)


def scrape() -> None:
    """Scrape 2 Soft-RoCE ports with 10,000 QPs"""
    _fill_soft()
    _race_exporter(10)


def series() -> None:
    """Scrape a healthy host with 8 mlx5 NICs, and a job on each"""
    nics = eight_nics()
    load()
    wait_for_readings()
    wait_for_exposure(nics, fill(nics, 80))
    _race_exporter(10)
