# SPDX-License-Identifier: GPL-2.0
"""Read Prometheus text, strictly, and start the servers."""

from __future__ import annotations

import re
import socket
import subprocess

from .env import ROCETEL
from .ktap import check, wait_until
from .process import cmd, spawn

LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
EXPORTER_PORT = 9100


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], text)


class Metrics:
    """One scrape. It fails if a series comes twice."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.samples: list[tuple[str, dict[str, str], float]] = []
        seen = set()
        for line in text.split("\n")[:-1]:
            if line.startswith("#"):
                continue
            series, _, value = line.rpartition(" ")
            check(series not in seen, f"{series} comes twice")
            seen.add(series)
            name, _, labels = series.partition("{")
            self.samples.append((
                name, {key: _unescape(text) if "\\" in text else text
                       for key, text in LABEL.findall(labels)}, float(value)))

    def find(self, metric: str,
             **labels: object) -> list[tuple[dict[str, str], float]]:
        """Samples with these labels; None means that the label is absent."""
        return [(has, value) for name, has, value in self.samples
                if name == metric and all(
                    has.get(key) == (None if want is None else str(want))
                    for key, want in labels.items())]

    def value(self, metric: str, **labels: object) -> float:
        found = self.find(metric, **labels)
        check(len(found) == 1, f"{metric} with {labels}: {found[:5]}")
        return found[0][1]

    def lint(self) -> None:
        cmd("promtool check metrics", input=self.text)


def metrics(*arguments: object) -> Metrics:
    return Metrics(cmd([ROCETEL, "metrics", *arguments]).stdout)


def serve(*arguments: object) -> tuple[subprocess.Popen[str], int]:
    """Start a server on a free loopback port: the process and the port."""
    server = spawn([ROCETEL, "serve", "listen", "127.0.0.1:0", *arguments],
                   stderr=subprocess.PIPE)
    assert server.stderr
    line = server.stderr.readline()
    found = re.search(r"http://127\.0\.0\.1:(\d+)/metrics", line)
    assert found, line
    return server, int(found[1])


def get(port: int, headers: str = "", path: str = "/metrics") -> bytes:
    """The body of a scrape, or nothing if nobody listens."""
    with socket.socket() as server:
        if server.connect_ex(("127.0.0.1", port)):
            return b""
        server.sendall(f"GET {path} HTTP/1.0\r\n{headers}\r\n".encode())
        reply = b"".join(iter(lambda: server.recv(1 << 16), b""))
    check(reply[9:12] == b"200", reply[:200])
    return reply.partition(b"\r\n\r\n")[2]


def node_exporter() -> tuple[subprocess.Popen[str], int]:
    """Start it with only the two collectors that rocetel can stand in for."""
    server = spawn(["prometheus-node-exporter", "--log.level=error",
                    "--collector.disable-defaults", "--collector.infiniband",
                    "--collector.ethtool", "--web.disable-exporter-metrics",
                    f"--web.listen-address=127.0.0.1:{EXPORTER_PORT}"])
    wait_until(lambda: get(EXPORTER_PORT), "node_exporter")
    return server, EXPORTER_PORT
