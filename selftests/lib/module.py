# SPDX-License-Identifier: GPL-2.0
"""Load and unload rocetel, the test modules and the kernel's own."""

import os

from .env import BUILD, SLOW, Skip
from .ktap import defer
from .process import cmd, read

_present: set[str] = set()


def modprobe(*names: str) -> None:
    """Load the kernel's own modules for good, or skip if it lacks one."""
    if os.geteuid():
        raise Skip("needs root")
    missing = [name for name in names if name not in _present]
    if missing and cmd(["modprobe", "-a", *missing], check=False).returncode:
        raise Skip(f"the kernel lacks one of {', '.join(missing)}")
    _present.update(missing)


def module_path(name: str = "rocetel") -> str:
    return f"{BUILD}/stripped/{name}.ko"


def rmmod(name: str) -> None:
    """Unload a module, if it is loaded."""
    if os.path.exists(f"/sys/module/{name}"):
        cmd(["rmmod", name])


def insmod(name: str, **parameters: object) -> None:
    """Load a module of this project until the case ends."""
    modprobe("ib_core")
    cmd(["insmod", module_path(name),
         *(f"{key}={value}" for key, value in parameters.items())])
    defer(rmmod, name)


def load(**parameters: object) -> None:
    # A driver call takes 50 times as long under the sanitizers, so with the
    # usual budget hardly any would be made.
    if SLOW:
        parameters.setdefault("budget_permille", 250)
    insmod("rocetel", **parameters)


def unload() -> None:
    rmmod("rocetel")


def kernel_bytes() -> int:
    """The kinds of memory that a module can take, for the whole kernel."""
    lines = (line.split() for line in read("/proc/meminfo").splitlines())
    return sum(int(line[1]) * 1024 for line in lines
               if line[0] in ("Slab:", "VmallocUsed:", "Percpu:"))
