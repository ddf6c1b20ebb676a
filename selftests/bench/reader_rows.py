# SPDX-License-Identifier: GPL-2.0
"""What listing QPs and scraping cost."""

import socket
import subprocess

from lib import ROCETEL, check, cmd, eq, load, read, spawn, wait_until
from lib.fabric import Pair
from lib.metrics import serve
from lib.qps import Owner
from lib.simnic import SimNic
from measure import (TURNS, eight_nics, fill, fill_simulated, in_turns, judge,
                     run_quietly, show, timed, wait_for_exposure,
                     wait_for_readings)

OURS = (ROCETEL, "-j", "qp", "show")
RDMA = ("rdma", "-j", "resource", "show", "qp")
EXPORTER_PORT = 9100


def _race_rdma(where: str) -> None:
    listed = subprocess.check_output(OURS)
    eq(listed.count(b'"dst":'), 10000, "connected QPs")
    cmd("rdma dev")
    took = in_turns(ours=lambda: run_quietly(*OURS),
                    rdma=lambda: run_quietly(*RDMA))
    show(f"rocetel, {where}, {len(listed) // 10000} bytes a QP", took["ours"],
         "ms", 1e3)
    show(f"rdma, {where}", took["rdma"], "ms", 1e3)
    judge("faster", took["rdma"].median / took["ours"].median, "times", 5)


def list_soft() -> None:
    """List 10,000 connected Soft-RoCE QPs as JSON"""
    load()
    pair = Pair()
    owner = Owner(pair.a)
    for _ in range(40):
        qpns = owner.create(250)
        owner.connect(qpns, pair.b.address, qpns)
    _race_rdma("tapped")


def list_nic() -> None:
    """List 10,000 connected QPs of 8 mlx5 NICs as JSON"""
    nics = eight_nics()
    load()
    wait_for_readings()
    wait_for_exposure(nics, fill(nics, 10000))
    _race_rdma("mlx5")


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


def _get(port: int) -> bytes:
    with socket.socket() as server:
        if server.connect_ex(("127.0.0.1", port)):
            return b""
        server.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        reply = b"".join(iter(lambda: server.recv(1 << 20), b""))
    check(reply[9:12] == b"200", reply[:200])
    return reply


def _exporter() -> int:
    """Start node_exporter with only the two collectors, and give its pid."""
    process = spawn(["prometheus-node-exporter", "--log.level=error",
                     "--collector.disable-defaults", "--collector.infiniband",
                     "--collector.ethtool", "--web.disable-exporter-metrics",
                     f"--web.listen-address=127.0.0.1:{EXPORTER_PORT}"])
    reply = wait_until(lambda: _get(EXPORTER_PORT), "node_exporter")
    for name in b"infiniband", b"ethtool":
        check(b'_success{collector="%s"} 1' % name in reply, f"no {name!r}")
    return process.pid


def _peak_kib(pid: int) -> int:
    return int(read(f"/proc/{pid}/status").split("VmHWM:")[1].split()[0])


def _show_size(name: str, reply: bytes) -> None:
    body = reply.partition(b"\r\n\r\n")[2]
    series = sum(not line.startswith(b"#") for line in body.splitlines())
    show(f"{name}, {series} series", len(body), "bytes")


def scrape() -> None:
    """One scrape of 8 congested NICs with 10,000 QPs"""
    nics = eight_nics()
    load(burst_ms=0)
    wait_for_readings()
    wait_for_exposure(nics, fill(nics, 10000))
    for nic in nics:
        nic.add(rx_bytes=10**10, tx_bytes=10**10, rx_packets=10**7,
                tx_packets=10**7, rx_ce_packets=10**6,
                rx_cnp_packets=10**5, rx_xoff_frames=1000, rx_pause_us=1000)
    (server, port), exporter = serve("public-qps"), _exporter()
    wait_until(lambda: b"roce_qp_" in _get(port), "QP metrics")
    took = in_turns(2 * TURNS + 1,
                    ours=lambda: timed(lambda: _get(port)),
                    theirs=lambda: timed(lambda: _get(EXPORTER_PORT)))
    kib = _peak_kib(server.pid), _peak_kib(exporter)
    show("rocetel serve", took["ours"], "ms", 1e3)
    show("node_exporter", took["theirs"], "ms", 1e3)
    judge("faster", took["theirs"].median / took["ours"].median, "times", 5)
    show("rocetel serve, peak memory", kib[0], "KiB")
    show("node_exporter, peak memory", kib[1], "KiB")
    judge("memory", kib[0] / kib[1], "of theirs", at_most=1 / 3)
    _show_size("rocetel serve", _get(port))
    _show_size("with ports-only", _get(serve("ports-only")[1]))
    _show_size("node_exporter", _get(EXPORTER_PORT))
