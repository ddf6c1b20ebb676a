# SPDX-License-Identifier: GPL-2.0
"""A running "rocetel monitor"."""

from __future__ import annotations

import json
import os
import select
import shlex
import time
from collections.abc import Sequence

from .env import ROCETEL, scale
from .ktap import TYPE_CHECKING, check, wait_until
from .process import read, spawn

if TYPE_CHECKING:
    from typing import Any

NETLINK_GENERIC, CONTROLLER_GROUP = "16", 1 << 15


def _listeners() -> set[str]:
    """Sockets in the group that a monitor joins last."""
    rows = map(str.split, read("/proc/net/netlink").splitlines()[1:])
    return {row[-1] for row in rows if row[1] == NETLINK_GENERIC and
            int(row[3], 16) & CONTROLLER_GROUP}


class Monitor:
    def __init__(self, arguments: str = "", prefix: Sequence[str] = (),
                 text: bool = False, **options: Any) -> None:
        before = _listeners()
        self.process = spawn([*prefix, ROCETEL, *([] if text else ["-j"]),
                              "monitor", *shlex.split(arguments)], **options)
        self.text, self._rest = text, b""
        self.seen: list[Any] = []
        wait_until(lambda: _listeners() - before, "the monitor",
                   interval=0.02)

    def take(self, timeout: float = 0) -> None:
        """Read what has come, and note when it came."""
        assert self.process.stdout
        pipe = self.process.stdout.fileno()
        while select.select([pipe], [], [], timeout)[0]:
            data, now, timeout = os.read(pipe, 1 << 16), time.time(), 0
            if not data:
                break
            *lines, self._rest = (self._rest + data).split(b"\n")
            self.seen += [line.decode() if self.text else
                          {**json.loads(line), "arrived": now}
                          for line in lines]

    def events(self, kind: str, **keys: object) -> list[Any]:
        self.take()
        keys["event"] = kind
        return [event for event in self.seen
                if keys.items() <= event.items()]

    def wait(self, kind: str, **keys: object) -> Any:
        deadline = time.monotonic() + scale(30, 180)
        while not self.events(kind, **keys):
            check(time.monotonic() < deadline,
                  f"no {kind} with {keys} in {self.seen[-10:]}")
            self.take(0.1)
        return self.events(kind, **keys)[0]

    def line(self, *words: str) -> str:
        def found() -> str:
            self.take()
            lines = [line for line in self.seen
                     if all(word in line for word in words)]
            check(lines, self.seen)
            return str(lines[0])
        return wait_until(found, words)
