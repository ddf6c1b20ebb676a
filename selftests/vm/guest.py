# SPDX-License-Identifier: GPL-2.0
"""Boot a guest with no network, run a script in it and check its console."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lib import env, klog

from .build import ROOT, kernel_folder

BOOT_ARGUMENTS = ("loglevel=5 panic=-1 oops=panic printk.devkmsg=on "
                  "mitigations=off cryptomgr.notests rcupdate.rcu_expedited=1")
# The firmware model keeps its BARs in the RAM that memmap= reserves.
X86_ARGUMENTS = "console=ttyS0 reboot=t no_timer_check memmap=128M$0x60000000"
# The board has one serial port, so the job's terminal is on a PCI card.
ARM64_ARGUMENTS = "console=ttyAMA0 terminal=ttyS0"
# Without slub_debug, stale pointers in the allocator's per-CPU sheaves hide
# leaks from kmemleak. Under load, Soft-RoCE alone can take more than the usual
# ten seconds to let go of a netdev.
SANITIZER_ARGUMENTS = ("kasan_multi_shot kmemleak.verbose=1 "
                       "slub_debug=Z,kmalloc-*,rocetel*,skbuff* "
                       "sysctl.net.core.netdev_unregister_timeout_secs=60")


@dataclass(frozen=True)
class Machine:
    kernel: str
    icount: bool = False
    boot: str = ""

    @property
    def is_arm64(self) -> bool:
        return self.kernel == "arm64"


def _has_kvm() -> bool:
    return (os.access("/dev/kvm", os.R_OK | os.W_OK) and
            bool(re.search(r"\b(vmx|svm)\b",
                           Path("/proc/cpuinfo").read_text())))


def _processor(machine: Machine) -> str:
    # QEMU 7.2's cmpxchg16b can leave rubbish in the flags, and double-fault.
    model = "neoverse-n1" if machine.is_arm64 else "qemu64,-cx16"
    emulated = f"-cpu {model} -accel tcg"
    if machine.icount:
        # Each instruction takes 2 ns. sleep=off would leap ahead by seconds
        # at every file access, so spin.c keeps the guest from idling instead.
        return f"{emulated} -smp 1 -icount shift=1 -rtc clock=vm"
    if _has_kvm() and not machine.is_arm64:
        return "-accel kvm -cpu host -smp 2"
    # With a thread for each CPU, QEMU 7.2 crashes guests that patch text.
    return f"{emulated},thread=single -smp 2"


def _boot_modules(folder: Path) -> list[str]:
    """The modules that mounting the host's files takes, in order."""
    release = next((folder / "lib/modules").iterdir()).name
    plan = subprocess.check_output(
        ["/sbin/modprobe", "-d", folder, "-S", release, "--show-depends",
         "-a", "virtio_pci", "9pnet_virtio", "9p"], text=True)
    return list(dict.fromkeys(re.findall(r"^insmod (.*?) *$", plan, re.M)))


def _job(machine: Machine, script: str) -> str:
    variables = {key: value for key, value in os.environ.items()
                 if key.startswith("ROCETEL_") or key == "TERM"}
    variables.update(
        PATH=f"{ROOT}/userspace:{ROOT}/build/bin:/usr/sbin:/usr/bin",
        HOME="/root", LANG="C.UTF-8", PYTHONPATH=f"{ROOT}/selftests",
        PYTHONDONTWRITEBYTECODE="1", ROCETEL_KERNEL=machine.kernel,
        ROCETEL_CACHE=env.CACHE, ROCETEL_RESULTS="/results",
        KO=f"{ROOT}/build/{machine.kernel}")
    if machine.icount:
        script = f"(chrt --idle 0 spin <&- >&- 2>&- &)\n{script}"
    words = ["/usr/bin/env", "-C", str(ROOT),
             *(f"{key}={value}" for key, value in variables.items()),
             "/bin/bash", "-c", script]
    # The terminal drops unsent output when this shell exits; stty drains it.
    return f"{shlex.join(words)}\ns=$?\n/usr/bin/stty sane\nexit $s\n"


def _write_initramfs(machine: Machine, script: str, image: Path) -> None:
    folder = kernel_folder(machine.kernel)
    root = folder / "root" if machine.is_arm64 else Path("/")
    binds = {"/usr": root / "usr"}
    binds |= {path: Path(path) for path in
              ("/etc", "/var/lib", env.CACHE, env.ROOT, env.SHARED)}
    if machine.is_arm64:
        binds |= {f"{ROOT}/{programs}": ROOT / "build/arm64" / programs
                  for programs in ("userspace", "build/bin")}
    with tempfile.TemporaryDirectory() as temporary:
        boot = Path(temporary, "boot")
        boot.mkdir()
        boot.parent.chmod(0o755)
        shutil.copy(ROOT / "selftests/vm/init", temporary)
        shutil.copy(root / "bin/busybox", boot)
        for number, module in enumerate(_boot_modules(folder)):
            shutil.copy(module, boot / f"{number:02}-{Path(module).name}")
        (boot / "modules").symlink_to(folder / "lib/modules")
        (boot / "job").write_text(_job(machine, script))
        (boot / "binds").write_text("".join(
            f"{source.resolve()}\t{target}\n"
            for target, source in binds.items() if source.is_dir()))
        with image.open("wb") as output:
            subprocess.run("find . | cpio --quiet -o -H newc -R 0:0",
                           shell=True, cwd=temporary, stdout=output,
                           check=True)


def _qemu(machine: Machine, results: Path) -> list[str]:
    share = "local,security_model=none,multidevs=remap"
    checks = SANITIZER_ARGUMENTS if machine.kernel == "sanitizer" else ""
    board, arguments, port = (
        ("qemu-system-aarch64 -M virt", ARM64_ARGUMENTS, "pci-serial")
        if machine.is_arm64 else
        ("qemu-system-x86_64 -M q35", X86_ARGUMENTS, "isa-serial,index=1"))
    return [
        *board.split(), "-m", "3G", "-nodefaults",
        "-nic", "none", "-display", "none", "-no-reboot",
        *_processor(machine).split(),
        "-kernel", f"{kernel_folder(machine.kernel)}/vmlinuz",
        "-initrd", f"{results}/initramfs",
        "-append", f"{BOOT_ARGUMENTS} {arguments} {checks} {machine.boot}",
        "-virtfs", f"{share},mount_tag=host,path=/,readonly=on",
        "-virtfs", f"{share},mount_tag=results,path={results}",
        "-serial", f"file:{results}/console.log",
        "-device", f"{port},chardev=job",
    ]


def _relay(qemu: list[str], timeout: float,
           show: Callable[[str], None]) -> None:
    with subprocess.Popen(qemu + ["-chardev", "stdio,id=job"],
                          stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        try:
            for line in process.stdout:
                show(line.decode(errors="replace").rstrip("\r\n"))
        finally:
            timer.cancel()
            process.kill()


def run(machine: Machine, script: str, results: Path, timeout: float,
        show: Callable[[str], None] | None) -> tuple[int, list[str]]:
    """Return the script's exit status and what went wrong with the guest.

    Each line of output goes to show; with None the guest has the terminal.
    """
    shutil.rmtree(results, ignore_errors=True)
    results.mkdir(parents=True)
    _write_initramfs(machine, script, results / "initramfs")
    qemu = _qemu(machine, results)
    if show:
        _relay(qemu, timeout, show)
    else:
        subprocess.run(qemu + ["-chardev", "stdio,id=job,signal=off"])
    (results / "initramfs").unlink()

    console, status = results / "console.log", results / "status"
    console.touch()
    faults = klog.complaints(console.read_text(errors="replace"))
    if not status.exists():
        return 1, faults + [f"the guest crashed or ran over {timeout:.0f} s"]
    return int(status.read_text()), faults
