# SPDX-License-Identifier: GPL-2.0
"""User QPs that do exactly what a test says, through selftests/qps.

The path MTU is the port's: by default a write of N * 1024 bytes is N packets.
"""

from __future__ import annotations

import subprocess
from collections.abc import Iterable, Sequence

from .env import ROOT, scale
from .fabric import Host
from .ktap import check, eq
from .process import cmd_json, spawn, stop
from .reader import rocetel

TCLASS = 106  # DSCP 26, so priority 3, with ECT(0)
FOREVER = -1
TYPES = {"RC": 2, "UC": 3, "UD": 4}
STATES = {"RESET": 0, "ERR": 6}
# No receive is ever posted, so a send draws three RNR NAKs and fails.
OPCODES = {"write": 0, "send": 2, "read": 4}
LINE = 128


class Endpoint:
    """An RDMA device and an address, outside the test fabric."""

    def __init__(self, link: str, address: str) -> None:
        self.link, self.address = link, address


class Owner:
    """A process that holds QPs on a host until the case ends."""

    def __init__(self, host: Host | Endpoint, comm: str = "qps",
                 prefix: Sequence[str] = ()) -> None:
        """prefix is a command to run it under, such as unshare."""
        self.host = host
        self.process = spawn([*prefix, f"{ROOT}/build/bin/qps", host.link,
                              host.address, comm], stdin=subprocess.PIPE)
        self.pid = self.process.pid
        self.rkey, self.buffer, self.gid_index = self._reply()

    def _reply(self) -> list[int]:
        assert self.process.stdout
        line = self.process.stdout.readline()
        check(line, "the qps program ended")
        return [int(word) for word in line.split()]

    def _ask(self, verb: str, rows: Iterable[Sequence[int]],
             peer: str = "::") -> list[int]:
        """Send one command for each row, and return the last reply."""
        assert self.process.stdin
        lines = [" ".join([verb, peer, *map(str, row)]).ljust(LINE)
                 for row in rows]
        self.process.stdin.write("".join(lines))
        self.process.stdin.flush()
        replies = [self._reply() for _ in lines]
        return replies[-1] if replies else []

    def create(self, count: int = 1, kind: str = "RC") -> list[int]:
        return self._ask("create", [(count, TYPES[kind])])

    def connect(self, qpns: Sequence[int], peer: str, rqpns: Sequence[int],
                tclass: int = TCLASS, flow_labels: Sequence[int] = (),
                psn: int = 0, timeout: int = scale(20, 23),
                sl: int = 0) -> None:
        """Take QPs to RTS. They wait 4 us << timeout for an ACK."""
        labels = flow_labels or [0] * len(qpns)
        self._ask("connect", [
            (qpn, rqpn, tclass, label, psn, timeout, sl)
            for qpn, rqpn, label in zip(qpns, rqpns, labels)], peer)

    def move(self, qpns: Iterable[int], state: str) -> None:
        self._ask("move", [(qpn, STATES[state]) for qpn in qpns])

    def destroy(self, qpns: Iterable[int]) -> None:
        self._ask("destroy", [(qpn,) for qpn in qpns])

    def churn(self, count: int, peer: str) -> None:
        """Create, connect and destroy a QP, count times."""
        self._ask("churn", [(count, 17, TCLASS, 0, 0, 20)], peer)

    def start(self, qpns: Iterable[int], target: Owner, op: str, count: int,
              size: int) -> None:
        self._ask("start", [(qpn, OPCODES[op], count, size, target.rkey,
                             target.buffer) for qpn in qpns])

    def wait(self) -> tuple[int, int]:
        """Let all traffic end: how many messages completed, and failed."""
        completed, failed = self._ask("wait", [()])
        return completed, failed

    def stop(self) -> tuple[int, int]:
        self._ask("stop", [()])
        return self.wait()

    def kill(self) -> None:
        stop(self.process)


class Connections:
    """RC connections: lqpns[i] of client talks to rqpns[i] of server."""

    def __init__(self, client: Host | Owner, server: Host | Owner,
                 count: int = 1, tclass: int = TCLASS,
                 flow_labels: Sequence[int] = (), psn: int = 0,
                 timeout: int = scale(20, 23)) -> None:
        self.client = Owner(client) if isinstance(client, Host) else client
        self.server = Owner(server) if isinstance(server, Host) else server
        self.lqpns = self.client.create(count)
        self.rqpns = self.server.create(count)
        path = (tclass, flow_labels, psn, timeout)
        self.client.connect(self.lqpns, self.server.host.address, self.rqpns,
                            *path)
        self.server.connect(self.rqpns, self.client.host.address, self.lqpns,
                            *path)

    def start(self, count: int = FOREVER, size: int = 1024, op: str = "write",
              only: Sequence[int] = ()) -> None:
        """Begin count messages on each QP, or on the client QPs in only."""
        self.client.start(only or self.lqpns, self.server, op, count, size)

    def send(self, count: int, size: int = 1024, op: str = "write",
             only: Sequence[int] = ()) -> None:
        """As start(), and wait until every message has arrived."""
        self.start(count, size, op, only)
        eq(self.client.wait(), (count * len(only or self.lqpns), 0),
           "messages completed and failed")

    def stop(self) -> int:
        """End the traffic, and return how many messages arrived."""
        completed, failed = self.client.stop()
        eq(failed, 0, "failed messages")
        return completed

    def close(self) -> None:
        self.client.destroy(self.lqpns)
        self.server.destroy(self.rqpns)


def agrees_with_rdma() -> bool:
    """Check rocetel's list of QPs against "rdma resource"'s."""
    theirs = {(qp["ifname"], qp["lqpn"], qp["type"], qp.get("pid"))
              for qp in cmd_json("rdma -j resource show qp") if qp}
    ours = [(qp["link"].partition("/")[0], qp["lqpn"], qp["type"],
             qp.get("pid")) for qp in rocetel("qp show")]
    eq(theirs ^ set(ours), set(), "QPs in only one list")
    eq(len(ours), len(theirs), "QPs")
    return True
