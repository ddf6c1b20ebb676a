# SPDX-License-Identifier: GPL-2.0
"""Build the modules for each kernel under build/, and the programs."""

import compileall
import contextlib
import fcntl
import functools
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from lib import env

ROOT = Path(env.ROOT)
KERNELS = ["6.1", "6.12", "racy", "sanitizer"]
# These get only the cases that name them, and these test modules.
FAR_KERNELS = {"5.10": ["kqps", "mlx5fw"], "arm64": ["recorder", "simnic"]}
ALL_KERNELS = [*KERNELS, *FAR_KERNELS]
USUAL_KERNEL = "6.12"
ARM64_CROSS = "aarch64-linux-gnu-"
NO_BTF = ["PAHOLE=none", "CONFIG_PAHOLE_VERSION=0",
          "CONFIG_DEBUG_INFO_BTF_MODULES="]
# Tests and lint share one build.
STRICT = ["W=1", "KCFLAGS=-Werror"]
# Files in a module, above which precompiled headers save time.
WORTH_PRECOMPILING = 4

_fetchers = ThreadPoolExecutor(len(ALL_KERNELS) + 1)


class BuildError(Exception):
    pass


def _fetch(kernel: str) -> Path:
    if kernel == "here":
        return Path("/lib/modules", os.uname().release)
    done = subprocess.run([ROOT / "selftests/vm/kernel.sh", kernel],
                          stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise BuildError(f"cannot get kernel {kernel}")
    return Path(done.stdout.strip())


@functools.cache
def fetch(kernel: str) -> Future[Path]:
    """Begin to fetch or build the kernel, unless it is in the cache."""
    return _fetchers.submit(_fetch, kernel)


def kernel_folder(kernel: str) -> Path:
    return fetch(kernel).result()


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    (ROOT / "build").mkdir(exist_ok=True)
    with open(ROOT / f"build/{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def make(*arguments: object) -> str:
    """Run make, pass on its warnings and return them."""
    clean = {key: value for key, value in os.environ.items()
             if key not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    done = subprocess.run(["nice", "-n", "19", "make", "-s",
                           f"-j{os.cpu_count()}", *map(str, arguments)],
                          env=clean, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BuildError(done.stdout)
    print(done.stdout, end="", flush=True)
    return done.stdout


def _sources(*folders: Path) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*")
                  if path.name == "Kbuild" or
                  path.suffix in (".c", ".h") and ".mod" not in path.suffixes)


def _module_sources(kernel: str) -> dict[Path, list[Path]]:
    """Each folder with a Kbuild file, and what a build there reads."""
    product = _sources(ROOT / "kmod", ROOT / "uapi") + [ROOT / "Kbuild"]
    folders = {ROOT: product} if (ROOT / "Kbuild").exists() else {}
    for kbuild in sorted(ROOT.glob("selftests/*/Kbuild")):
        name = kbuild.parent.name
        if name not in FAR_KERNELS.get(kernel, [name]):
            continue
        folders[kbuild.parent] = _sources(kbuild.parent)
        if "/kmod" in kbuild.read_text():
            folders[kbuild.parent] += product
    return folders


def _drop_dead_links(tree: Path) -> None:
    """Kbuild's wildcards would still find a source that has moved."""
    for path in list(tree.rglob("*")):
        if path.is_symlink() and not path.exists():
            path.unlink()


def _link(tree: Path, sources: list[Path]) -> None:
    for source in sources:
        link = tree / source.relative_to(ROOT)
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(os.path.relpath(source, link.parent))


def _strip(tree: Path, cross: str) -> None:
    """A guest is slow to read a module's debugging information."""
    (tree / "stripped").mkdir(parents=True, exist_ok=True)
    for module in [*tree.glob("*.ko"), *tree.glob("selftests/*/*.ko")]:
        copy = tree / "stripped" / module.name
        if not copy.exists() or copy.stat().st_mtime < module.stat().st_mtime:
            subprocess.run([f"{cross}strip", "-g", "-o", copy, module],
                           check=True)


def _arm64_programs(tree: Path) -> None:
    """The guest sees these in place of the machine's own."""
    _link(tree, [*_sources(ROOT / "userspace", ROOT / "selftests/qps"),
                 *(ROOT / name for name in (
                     "Makefile", "userspace/Makefile", "selftests/qps/qps.mk",
                     "selftests/vm/targets.mk", "selftests/vm/spin.c"))])
    make("-C", tree, "test-programs",
         f"CC={ARM64_CROSS}gcc --sysroot={kernel_folder('arm64')}/root")


def modules(kernel: str, *flags: str) -> str:
    """Build every module in a tree of links, and return the warnings."""
    tree = ROOT / "build" / kernel
    kdir = (kernel_folder(kernel) / "build").resolve()
    cross = ARM64_CROSS if kernel == "arm64" else ""
    precompiling = f"CC={ROOT}/selftests/vm/cc {tree}/headers {cross}gcc"
    warnings = ""
    with locked(tree.name):
        _drop_dead_links(tree)
        for folder, sources in _module_sources(kernel).items():
            _link(tree, sources)
            # Even with nothing to do, kbuild takes seconds.
            stamp = tree / folder.relative_to(ROOT) / "built-from"
            state = repr([(path, path.stat().st_mtime_ns)
                          for path in [kdir / "Module.symvers", *sources]])
            if not flags and stamp.exists() and stamp.read_text() == state:
                continue
            many = folder == ROOT or len(_sources(folder)) > WORTH_PRECOMPILING
            said = make("-C", kdir, f"M={stamp.parent}", *NO_BTF, *STRICT,
                        f"CROSS_COMPILE={cross}",
                        *[precompiling] * many, *flags, "modules")
            stamp.write_text("" if said else state)
            warnings += said
        _strip(tree, cross)
        if kernel == "arm64":
            _arm64_programs(tree)
    return warnings


def programs() -> None:
    """Build the reader and whatever a *.mk file adds to test-programs."""
    with locked("programs"):
        make("-C", ROOT, "test-programs")
        # A guest cannot write byte code, and compiles slowly.
        compileall.compile_dir(ROOT / "selftests/lib", quiet=1)
