# SPDX-License-Identifier: GPL-2.0
"""Choose the cases for each kernel, and share them out between guests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from . import catalog
from .build import ALL_KERNELS
from .catalog import TESTS, Test
from .guest import Machine

TIMES = TESTS / "vm/seconds"
GUESS_SECONDS, SANITIZER_GUESS_SECONDS = 25, 70
# Below this, a guest of its own is not worth the time that it takes to boot.
MIN_SHARE_SECONDS = 200
# With several shares for each worker, a wrong guess leaves none idle for long.
SHARES_PER_WORKER = 3

Run = tuple[Machine, Test]
Times = dict[tuple[str, str], int]


@dataclass
class Share:
    """Files that run one after another on the same machine."""

    machine: Machine
    tests: list[Test] = field(default_factory=list)
    seconds: int = 0


def _kernels(test: Test, case: str, level: str, asked: Sequence[str],
             by_name: bool) -> list[str]:
    possible, usual = test.possible_kernels(case), test.usual_kernels(case)
    if level == "check" and not test.is_main_path(case):
        return []
    if asked and not test.on_host:
        return [kernel for kernel in asked if kernel in possible]
    if level == "all":
        return [kernel for kernel in possible if kernel != "here"]
    if test.is_slow(case) and not by_name:
        return []
    return usual[:1] if level == "check" else usual


def choose(word: str, level: str, asked: Sequence[str]) -> list[Run]:
    """What a name stands for at a level: "check", "test" or "all"."""
    tests, by_name = catalog.find(word)
    runs = []
    for test in tests:
        wanted = {case: _kernels(test, case, level, asked, by_name)
                  for case in test.cases}
        for case in test.cases:
            if wanted[case] and test.lacks(case):
                print(f"left out {test.name}:{case}, which needs",
                      *test.lacks(case))
                wanted[case] = []
            if ":" in word and not wanted[case]:
                raise SystemExit(f"{test.name}:{case} cannot run as asked")
        for kernel in ["host", "here", *ALL_KERNELS]:
            cases = tuple(case for case in wanted if kernel in wanted[case])
            if cases:
                runs.append((test.machine(kernel), replace(test, cases=cases)))
    if not runs:
        raise SystemExit(f"no test in '{word}' can run as asked")
    return runs


def _read_times() -> Times:
    rows = (line.split() for line in TIMES.read_text().splitlines()
            if not line.startswith("#"))
    return {(name, kernel): int(seconds) for name, kernel, seconds in rows}


def save_times(measured: Times) -> None:
    notes = [line for line in TIMES.read_text().splitlines()
             if line.startswith("#")]
    rows = [f"{name} {kernel} {seconds}" for (name, kernel), seconds
            in sorted((_read_times() | measured).items())
            if (TESTS / name).exists()]
    TIMES.write_text("\n".join(notes + rows) + "\n")


def share_out(runs: list[Run], workers: int) -> list[Share]:
    """Split each machine's files into even shares, the longest first."""
    times = _read_times()
    groups: dict[tuple[Machine, str], list[tuple[int, Test]]] = {}
    for machine, test in runs:
        guess = (SANITIZER_GUESS_SECONDS if machine.kernel == "sanitizer"
                 else GUESS_SECONDS)
        alone = test.name if "alone" in test.words("guest") else ""
        groups.setdefault((machine, alone), []).append(
            (times.get((test.name, machine.kernel), guess), test))

    total = sum(seconds for group in groups.values() for seconds, _ in group)
    size = max(total / workers / SHARES_PER_WORKER, MIN_SHARE_SECONDS)
    shares = []
    for (machine, _), group in groups.items():
        count = math.ceil(sum(seconds for seconds, _ in group) / size)
        parts = [Share(machine) for _ in range(count if workers > 1 else 0)]
        parts = parts or [Share(machine)]
        for seconds, test in sorted(group, key=lambda pair: -pair[0]):
            shortest = min(parts, key=lambda part: part.seconds)
            shortest.tests.append(test)
            shortest.seconds += seconds
        shares += [part for part in parts if part.tests]
    return sorted(shares, key=lambda share: -share.seconds)
