# SPDX-License-Identifier: GPL-2.0
"""A NIC's rows, and waiting for the module to read it."""

from __future__ import annotations

from collections.abc import Callable

from .ktap import TYPE_CHECKING, check, wait_until
from .reader import has, rocetel, row

if TYPE_CHECKING:
    from typing import Any


def port(nic: Any) -> Any:
    return row("port show", netdev=nic.name)


def prio(nic: Any, number: int = 3) -> Any:
    return row("prio show", netdev=nic.name, prio=number)


def poller(nic: Any, reader: str) -> Any:
    return row(rocetel("status")["pollers"], netdev=nic.name, reader=reader)


def counters(find: Callable[[], Any], source: str = "hw",
             **want: int | None) -> None:
    """Wait for a row to have these counters; None stands for absent."""
    wait_until(lambda: has(find().get(source, {}), **want),
               f"{source} counters")


def next_reads(nic: Any, count: int = 2) -> None:
    """Wait for each of a NIC's pollers to end so many reads, well or not. The
    first may have begun before this call."""
    before: dict[str, int] = {}

    def probe() -> bool:
        pollers = [each for each in rocetel("status")["pollers"]
                   if each.get("netdev") == nic.name
                   and each["reader"] in ("netdev", "rdma")]
        ended = {each["reader"]: each.get("reads", 0) + each.get("errors", 0)
                 for each in pollers}
        if not before:
            before.update(ended)
        check(all(now >= before.get(reader, 0) + count
                  for reader, now in ended.items()), pollers)
        return bool(pollers)

    wait_until(probe, f"reads of {nic.name}", interval=0.2)
