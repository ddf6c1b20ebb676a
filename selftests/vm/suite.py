# SPDX-License-Identifier: GPL-2.0
"""Run test files, in guests or on this machine, and count the results."""

import os
import re
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from . import build, guest
from .catalog import TESTS, Test
from .plan import Share, Times

BOOT_SECONDS = 600
CACHED_SECONDS = 5
EVIDENCE_LINES, EVIDENCE_COLUMNS = 16, 400


@dataclass
class Job:
    """Files that run one after another on the same machine."""

    name: str
    machine: guest.Machine
    tests: list[Test] = field(default_factory=list)
    prefix: str = ""
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    times: Times = field(default_factory=dict)
    _file: str = ""
    _file_began: float = 0

    @property
    def results(self) -> Path:
        base = os.environ.get("ROCETEL_RESULTS", build.ROOT / "build/results")
        return Path(base, self.name).resolve()

    @property
    def time_limit(self) -> int:
        return sum(test.timeout(self.machine.kernel) for test in self.tests)

    @property
    def kernels(self) -> set[str]:
        """What it needs from the cache."""
        fetched = {name for test in self.tests for name in test.words("fetch")}
        return fetched | {self.machine.kernel} - {"host"}

    def show(self, line: str) -> None:
        if line.startswith("# file: "):
            self._file, self._file_began = line.split()[2], time.monotonic()
        elif line.startswith("# exit: ") and self._file:
            seconds = round(time.monotonic() - self._file_began)
            self.times[self._file, self.machine.kernel] = seconds
            line += f" after {seconds} s"
        self.output.append(line)
        print(f"{self.prefix}{line}\n", end="", flush=True)

    def script(self) -> str:
        lines = []
        for test in self.tests:
            limit = test.timeout(self.machine.kernel)
            command = shlex.join(["/usr/bin/python3", str(test.path),
                                  *test.arguments])
            lines += [f"echo {shlex.quote('# file: ' + test.name)}",
                      f"timeout -k 60 {limit} {command} </dev/null 2>&1 | cat",
                      'echo "# exit: ${PIPESTATUS[0]}"']
        return "\n".join(lines)

    def run(self) -> None:
        start = time.monotonic()
        try:
            for name in self.kernels:
                build.kernel_folder(name)
            if self.machine.kernel != "host":
                build.modules(self.machine.kernel)
            if self.machine.kernel in ("host", "here"):
                self._run_here()
            else:
                self._run_in_guest()
            self._count()
        except build.BuildError as error:
            self.show(str(error))
            self.failed.append("the build")
        self.show(f"# {self.name} took {time.monotonic() - start:.0f} s")
        self.results.mkdir(parents=True, exist_ok=True)
        (self.results / "output.log").write_text("\n".join(self.output) + "\n")

    def _run_here(self) -> None:
        self.results.mkdir(parents=True, exist_ok=True)
        variables = dict(os.environ, PYTHONPATH=str(TESTS),
                         ROCETEL_RESULTS=str(self.results))
        variables["PATH"] += ":/usr/sbin"
        if self.machine.kernel == "here":
            variables["ROCETEL_KERNEL"] = "here"
        with subprocess.Popen(["bash", "-c", self.script()], env=variables,
                              cwd=build.ROOT, stdout=subprocess.PIPE,
                              text=True, errors="replace") as process:
            for line in process.stdout or []:
                self.show(line.rstrip("\n"))

    def _run_in_guest(self) -> None:
        _, faults = guest.run(self.machine, self.script(), self.results,
                              BOOT_SECONDS + self.time_limit, self.show)
        for fault in faults:
            self.show(f"# console: {fault}")
        self.evidence += faults[:EVIDENCE_LINES]
        if faults:
            self.failed.append(f"the kernel: see {self.results}/console.log")

    def _count(self) -> None:
        reports = re.split(r"^# file: .*$", "\n".join(self.output),
                           flags=re.M)[1:]
        for test, report in zip(self.tests, reports):
            self._count_file(test.name, report)
        self.failed += [f"{test.name} did not run"
                        for test in self.tests[len(reports):]]

    def _count_file(self, name: str, report: str) -> None:
        cases = re.findall(r"^(ok|not ok) \d+ (.*)$", report, re.M)
        # Tags keep a case from where it cannot run, so no skip is expected.
        failed = [f"{name}:{case}" for word, case in cases
                  if word != "ok" or "# SKIP" in case]
        self.passed += len(cases) - len(failed)
        finished = (cases and f"1..{len(cases)}" in report.splitlines() and
                    re.search(r"# exit: 0 ", report, re.M))
        for notes in re.findall(r"^((?:#.*\n)*)not ok ", report, re.M):
            self.evidence += notes.splitlines()[-EVIDENCE_LINES:]
        if not failed and not finished:
            failed.append(f"{name} did not end cleanly")
            self.evidence += report.splitlines()[-EVIDENCE_LINES:]
        self.failed += failed


def _jobs(shares: list[Share]) -> list[Job]:
    jobs: list[Job] = []
    for share in shares:
        kernel = share.machine.kernel
        twins = sum(job.machine.kernel == kernel for job in jobs)
        name = kernel + (f"-{twins + 1}" if twins else "")
        jobs.append(Job(name, share.machine, share.tests,
                        f"[{name}] " if len(shares) > 1 else ""))
    return jobs


def run(shares: list[Share], workers: int) -> list[Job]:
    jobs = _jobs(shares)
    if any("sanitizer" in job.kernels for job in jobs):
        # While that kernel is being built, run everything else.
        if wait([build.fetch("sanitizer")], CACHED_SECONDS).not_done:
            jobs.sort(key=lambda job: "sanitizer" in job.kernels)
    if workers == 1 or len(jobs) == 1:
        for job in jobs:
            job.run()
    else:
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(Job.run, jobs))
    return jobs


def report(jobs: list[Job]) -> bool:
    """Print the totals, and return whether all went well."""
    failed = [f"{job.name}: {case}" for job in jobs for case in job.failed]
    passed = sum(job.passed for job in jobs)
    # Often only the end of a long log is kept.
    for job in jobs if len(jobs) > 1 else []:
        for line in job.evidence:
            print(f"{job.prefix}{line:.{EVIDENCE_COLUMNS}}")
    for case in failed:
        print("FAILED on", case)
    print(f"{passed} passed, {len(failed)} failed")
    return passed > 0 and not failed
