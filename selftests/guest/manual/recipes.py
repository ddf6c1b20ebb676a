# SPDX-License-Identifier: GPL-2.0
"""Type the manual's commands, in order, on a host that has their names."""
import os
import re
import tempfile
from pathlib import Path

from lib import (ROCETEL, ROOT, batch, check, cmd, defer, eq, frames, main,
                 modprobe, note, read, row, unload, wait_until)
from lib.fabric import Host
from lib.mlx5 import Mlx5
from lib.module import module_path

MANUAL = Path(ROOT, "Documentation")
README = Path(ROOT, "README.md")
PAGES = [README, *(page for page in sorted(MANUAL.glob("*.rst"))
                   if page.name != "testing.rst")]
PARAMETERS = Path("/sys/module/rocetel/parameters")
PEER, LQPN, CLOSED_LQPN = "192.0.2.7", 0x1a0, 0x1a3
MIRRORED = "198.51.100.9"

# host/installed.py builds and installs, and selftests/compare has its own test.
ELSEWHERE = r"make|apt install|dnf|ln -s|selftests/compare"
LOADS = r"modprobe|insmod"
# What a command must print. The first pattern that it matches decides.
PRINTS = {
    r">|port set|^ip |metrics file": r"\A\Z",
    r" why ": rf"QP {LQPN + 2} of trainer",
    r"failed": rf"{LQPN + 2}\b.*trainer",
    r"doctor": r"no-pfc-watchdog",
    r"closed": rf"(?s)(?=.*\b{CLOSED_LQPN}\b).*trainer",
    r"qp track": rf"{LQPN} .*tracked",
    r"qp untrack": rf"{LQPN}",
    r"qp hunt": rf"(?s){LQPN} .*Found 1 ",
    r"ecmp": re.escape(PEER),
    r"rocetel.* qp |^grep": rf"{LQPN}\b.*trainer",
    r"flow": re.escape(MIRRORED),
    r"": r"eth2",
}


def commands(page):
    """The commands in a page's literal blocks. Output begins in capitals."""
    start = r"\n\n(?=    \S)" if page.suffix == ".md" else r"::\n\n"
    blocks = re.findall(start + r"(?! +[A-Z])((?:  .*\n)+)", read(page) + "\n")
    return [found[0].partition("  #")[0].strip().removeprefix("sudo ")
            for block in blocks
            for found in re.finditer(r"^ +[a-z][\w/-]*( .*)?$", block, re.M)]


def load_as_the_readme_does():
    os.chdir(tempfile.mkdtemp())
    os.symlink(f"{ROOT}/userspace", "userspace")
    os.symlink(module_path(), "rocetel.ko")
    os.environ["PATH"] += f":{os.path.dirname(ROCETEL)}"
    for command in commands(README):
        if re.match(LOADS, command):
            cmd(command)
    defer(unload)


def setup():
    global nic, job, mirror
    load_as_the_readme_does()
    modprobe("veth")
    batch("ip", "link add eth5 type veth peer name switch\nlink set switch up")
    defer(cmd, "ip link del eth5")
    mirror = Host("eth5", PEER, "switch")
    nic = Mlx5(name="eth2", addr="192.0.2.1/24")
    job = nic.job("trainer")
    nic.qps(4, dst=PEER, job=job, lqpn=LQPN)
    nic.destroy(CLOSED_LQPN)
    nic.raw("rate", {"qp.next_send_psn": 1000}, qp=LQPN)
    Path("job.log").write_text(
        f"NCCL WARN NET/IB : Got completion from peer {PEER}<4000> with "
        "error 12, opcode 0, len 0, vendor err 129\n")
    nic.rate(qp=LQPN, tx_packets=10**5, rx_packets=10**5, rx_seq_naks=100)
    nic.pause(ms=20, gap_ms=30, count=10**5)
    wait_until(lambda: row("qp show", lqpn=LQPN).get("exposure", {})
               .get("rx_pause_us"), "pauses")
    nic.fail_qp(LQPN + 2)
    wait_until(lambda: "failed_at" in row("qp show", lqpn=LQPN + 2), "failure")


def run(command):
    typed = (command.replace("4121", str(job.pid))
             .replace("/var/lib/prometheus/node-exporter", "."))
    if " -i " in typed:
        typed += " -c 1"
    if "flow" in typed:
        mirror.inject([frames.roce(MIRRORED, PEER, 17)])
    done = cmd(["sh", "-c", typed], check=False)
    said = f"{command}\n{done.stdout}{done.stderr}"
    note(command)
    check(done.returncode in ((1, 2) if re.search("doctor|why|fleet", typed)
                              else (0,)), said)
    want = next(PRINTS[key] for key in PRINTS if re.search(key, command))
    check(re.search(want, done.stdout), f"no {want} from {said}")


def test_parameters_and_their_defaults():
    page = read(MANUAL / "module.rst")
    eq(dict(re.findall(r"^``(\w+)``  +(\d*)", page, re.M)),
       {path.name: read(path) for path in PARAMETERS.iterdir()})


def test_every_command():
    typed = [command for page in PAGES for command in commands(page)
             if not re.match(f"{ELSEWHERE}|{LOADS}", command)]
    check(len(typed) >= 20, f"only these commands were found: {typed}")
    for command in typed:
        run(command)
    eq(read(PARAMETERS / "storm_ms"), "50")
    check('roce_port_info{port="eth2"' in read("roce.prom"), "the text file")


main(setup)
