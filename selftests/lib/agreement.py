# SPDX-License-Identifier: GPL-2.0
"""Hold a NIC's rows to ethtool, rdma and the manual."""

import re
from collections.abc import Iterable, Mapping

from .env import ROOT
from .ktap import eq, wait_until
from .mlx5 import Mlx5
from .oracle import Key, expected
from .polls import port
from .process import read
from .reader import rocetel
from .simnic import SimNic, ethtool_stats, fec_stats, rdma_stats
from .simnic_profiles import List

Nic = Mlx5 | SimNic


def shown(nic: Nic) -> dict[Key, int]:
    rows = [port(nic), *rocetel(f"prio show dev {nic.name}")]
    return {(each.get("prio"), name): value for each in rows
            for name, value in each.get("hw", {}).items()}


def wanted(nic: Nic) -> dict[Key, int]:
    listed = nic.link and (isinstance(nic, Mlx5) or any(
        stat.list == List.PORT for stat in nic.stats))
    names = ethtool_stats(nic.name)
    if "rx_corrected_bits_phy" in names:
        names |= fec_stats(nic.name)
    parts = expected(nic.driver, names, rdma_stats(nic.link) if listed else {})
    want = {key: sum(names.values()) for key, names in parts.items()}
    if nic.driver == "bnxt_en":
        # The other priorities only repeat the queue that they share.
        want = {(number, name): value for (number, name), value in want.items()
                if number in (None, 3) or "_eth_" not in name}
    return want


def agrees(nic: Nic, besides: Mapping[Key, int] = {}) -> dict[Key, int]:
    """Wait for rocetel to show what ethtool and rdma do, and nothing else."""
    want = {**wanted(nic), **besides}

    def probe() -> dict[Key, int]:
        got = shown(nic)
        eq({key: (got.get(key), want.get(key)) for key in got | want
            if got.get(key) != want.get(key)}, {},
           f"{nic.driver} (rocetel, tools)")
        return got

    return wait_until(probe, "rocetel to agree with the tools")


def distinct(names: Iterable[str]) -> list[tuple[str, int]]:
    """No value, and no sum of two, is that of another name."""
    return [(name, 1000003 + 7 * (at + 1) ** 2 + 100003 * at)
            for at, name in enumerate(names)]


def manual() -> dict[str, dict[str, str]]:
    """The table of what each driver counts: {driver: {counter: letters}}"""
    lines = read(f"{ROOT}/Documentation/nics.rst").splitlines()
    top = next(at for at, line in enumerate(lines)
               if line.split()[:2] == ["Counter", "mlx5"])
    columns = [slice(*rule.span())
               for rule in re.finditer("=+", lines[top + 1])]
    _, *drivers = (lines[top][at].strip() for at in columns)
    table: dict[str, dict[str, str]] = {driver: {} for driver in drivers}
    for line in lines[top + 2:lines.index(lines[top + 1], top + 2)]:
        name, *cells = (line[at].strip() for at in columns)
        counters = {name.replace("rx/tx", way) for way in ("rx", "tx")}
        for driver, cell in zip(drivers, cells):
            if cell:
                table[driver] |= dict.fromkeys(counters, cell)
    return table


def column(keys: Iterable[Key]) -> dict[str, str]:
    """What the manual should say of a driver that shows these counters."""
    known = set(keys)
    return {name: "t" * ((None, name) in known) + "p" * ((3, name) in known)
            for _, name in known}
