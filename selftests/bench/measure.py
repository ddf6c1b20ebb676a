# SPDX-License-Identifier: GPL-2.0
"""Take measurements in turns, and print them against their targets."""

import os
import statistics
import time
from collections.abc import Callable, Sequence

from lib import check, load, rocetel, unload, wait_until
from lib.mlx5 import Mlx5
from lib.simnic import SimNic

TURNS = int(os.environ.get("ROCETEL_TURNS", 3))
# What the firmware model adds to each command.
DELAYS_US = 0, 100, 1000


class Figure:
    def __init__(self, values: list[float]) -> None:
        self.values = values
        self.median = statistics.median(values)

    def less(self, base: "Figure") -> "Figure":
        return Figure([value - base.median for value in self.values])


def in_turns(turns: int = TURNS,
             **contenders: Callable[[], float]) -> dict[str, Figure]:
    values: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns):
        for name, measure in contenders.items():
            values[name].append(measure())
    return {name: Figure(taken) for name, taken in values.items()}


def timed(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def run_quietly(*argv: str) -> float:
    """A program's CPU seconds, which leave out its waits for the host's
    files. Its output is thrown away."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, "/dev/null", os.O_WRONLY, 0)]
    pid = os.posix_spawnp(argv[0], argv, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    check(not status, argv)
    return float(usage.ru_utime + usage.ru_stime)


def show(name: str, figure: Figure | float, unit: str,
         scale: float = 1) -> None:
    if not isinstance(figure, Figure):
        figure = Figure([figure])
    low, high = min(figure.values) * scale, max(figure.values) * scale
    spread = f" ({low:.5g} to {high:.5g})" if len(figure.values) > 1 else ""
    print(f"  {name:<46}{figure.median * scale:>9.5g} {unit}{spread}",
          flush=True)


def judge(name: str, value: float, unit: str, at_least: float | None = None,
          at_most: float | None = None) -> None:
    if at_least is not None:
        met, target = value >= at_least, f"at least {at_least:.3g}"
    else:
        assert at_most is not None
        met, target = value <= at_most, f"at most {at_most:.3g}"
    print(f"> {name:<46}{value:>9.3g} {unit}; {target}: "
          f"{'met' if met else 'MISSED'}", flush=True)


def with_and_without(name: str, work: Callable[[], float], limit: float,
                     warm_up: Callable[[], object] | None = None) -> None:
    """The steady state. Both sides warm up alike, since the kernel defers
    its own frees, and a first run after a rest is cheaper than the next."""
    def bare() -> float:
        (warm_up or work)()
        return work()

    def loaded() -> float:
        load()
        took = bare()
        unload()
        return took

    took = in_turns(bare=bare, loaded=loaded)
    show(f"{name}, without the module", took["bare"], "ms", 1e3)
    show(f"{name}, with it", took["loaded"], "ms", 1e3)
    judge("slower", (took["loaded"].median / took["bare"].median - 1) * 100,
          "%", at_most=limit)


def eight_nics() -> list[Mlx5]:
    return [Mlx5() for _ in range(8)]


def fill(nics: list[Mlx5], count: int) -> list[range]:
    """Spread connected QPs over the NICs, with a job on each."""
    return [nic.qps(count // len(nics), job=nic.job()) for nic in nics]


def fill_simulated(nic: SimNic, count: int) -> range:
    """Connected QPs of this process. These have no buffers to fill memory."""
    return nic.qps(count, pid=os.getpid())


def wait_for_exposure(nics: Sequence[Mlx5 | SimNic],
                      made: list[range]) -> None:
    """A QP has all its fields only after the next reading of its port."""
    for nic, qpns in zip(nics, made):
        wait_until(lambda: "exposure" in rocetel(
            f"qp show dev {nic.name} lqpn {qpns[-1]}")[0], "exposure")


def wait_for_readings() -> None:
    wait_until(lambda: all("rx_cnp_packets" in port.get("hw", ())
                           for port in rocetel("port show")), "readings")
