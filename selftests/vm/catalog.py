# SPDX-License-Identifier: GPL-2.0
"""Find the test files, and tell from their tags what runs where."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lib import env

from .build import ALL_KERNELS, FAR_KERNELS, KERNELS, ROOT, USUAL_KERNEL
from .guest import Machine

TESTS = ROOT / "selftests"
TAG = re.compile(r"^# (also|only|needs|slow|check|guest|boot|timeout|fetch): "
                 r"(.*)$", re.M)
CASE = re.compile(r"^def test_(\w+)\(", re.M)
# What this machine may lack, and whether it has it.
NEEDS = {"root": not os.geteuid(),
         "samples": os.path.isdir(f"{env.SHARED}/data"),
         # To install these would start them, so that is left to a person.
         **{daemon: os.path.exists(f"/usr/sbin/{daemon}")
            for daemon in ("slurmd", "slurmctld", "lldpd")}}

Cases = tuple[str, ...]


@dataclass(frozen=True)
class Test:
    """Some or all of a file's cases."""

    path: Path
    all_cases: Cases
    cases: Cases
    tags: tuple[tuple[str, str], ...]

    @property
    def name(self) -> str:
        return str(self.path).removeprefix(f"{TESTS}/")

    @property
    def arguments(self) -> Cases:
        return () if self.cases == self.all_cases else self.cases

    @property
    def on_host(self) -> bool:
        return self.path.is_relative_to(TESTS / "host")

    def words(self, tag: str) -> list[str]:
        return [word for name, text in self.tags if name == tag
                for word in text.split()]

    def machine(self, kernel: str) -> Machine:
        return Machine(kernel, "icount" in self.words("guest"),
                       " ".join(self.words("boot")))

    def timeout(self, kernel: str) -> int:
        default = re.findall(r"^timeout=(\d+)",
                             (TESTS / "settings").read_text(), re.M)
        seconds = int((default + self.words("timeout"))[-1])
        return seconds * 3 if kernel == "sanitizer" else seconds

    def _known(self, word: str, choices: Sequence[str], kind: str) -> str:
        if word not in choices:
            raise SystemExit(f"{self.name}: no {kind} '{word}': choose from "
                             f"{', '.join(choices)}")
        return word

    def named(self, text: str) -> Cases:
        """The cases in a list with commas, or in "all" or "none"."""
        if text in ("all", "none"):
            return self.all_cases if text == "all" else ()
        return tuple(self._known(word.removeprefix("test_"), self.all_cases,
                                 "case")
                     for word in text.replace(",", " ").split())

    def _conditions(self, tag: str, case: str, choices: Sequence[str],
                    kind: str) -> Iterator[list[str]]:
        """The words of each "WORD... [for CASES]" that holds for a case."""
        for name, text in self.tags:
            words, _, cases = text.partition(" for ")
            if name == tag and case in self.named(cases or "all"):
                yield [self._known(word, choices, kind)
                       for word in words.split()]

    def lacks(self, case: str) -> list[str]:
        return [need for needs in self._conditions("needs", case, list(NEEDS),
                                                   "need")
                for need in needs if not NEEDS[need]]

    def _also(self, case: str) -> list[str]:
        named = (word.partition(":") for word in self.words("also"))
        return [self._known(kernel, ALL_KERNELS, "kernel")
                for kernel, _, cases in named
                if case in self.named(cases or "all")]

    def possible_kernels(self, case: str) -> list[str]:
        if self.on_host:
            return ["host"]
        only = list(self._conditions("only", case, ALL_KERNELS, "kernel"))
        far = [kernel for kernel in self._also(case) if kernel in FAR_KERNELS]
        if not only:
            return KERNELS + ["here"] + far
        return [kernel for kernel in only[-1]
                if all(kernel in allowed for allowed in only)] + far

    def usual_kernels(self, case: str) -> list[str]:
        """One kernel, and then those that "also" names, but no far one."""
        possible = self.possible_kernels(case)
        kernels = [USUAL_KERNEL] if USUAL_KERNEL in possible else possible[:1]
        return kernels + [kernel for kernel in self._also(case)
                          if kernel in possible and kernel in KERNELS]

    def is_slow(self, case: str) -> bool:
        return case in self.named(" ".join(self.words("slow")))

    def is_main_path(self, case: str) -> bool:
        default = "all" if self.on_host else "none"
        return (case in self.named(" ".join(self.words("check")) or default)
                and not self.is_slow(case))


def _read(path: Path, cases: str) -> Test:
    text = path.read_text()
    every = tuple(CASE.findall(text))
    test = Test(path.resolve(), every, every, tuple(TAG.findall(text)))
    if not every:
        raise SystemExit(f"{test.name} has no test_* function")
    return replace(test, cases=test.named(cases or "all"))


def find(word: str) -> tuple[list[Test], bool]:
    """The tests in FOLDER or FILE[:CASE,...], and whether it is a file."""
    name, _, cases = word.partition(":")
    for base in (TESTS / "guest", TESTS, Path.cwd()):
        for path in (base / name, base / f"{name}.py"):
            if path.is_file():
                return [_read(path, cases)], True
            if files := sorted(path.rglob("[!_]*.py")):
                return [_read(file, cases) for file in files], False
    raise SystemExit(f"no test '{name}' in selftests/ or selftests/guest/")
