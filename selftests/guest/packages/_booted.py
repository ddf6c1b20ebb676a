# SPDX-License-Identifier: GPL-2.0
"""Boot a root that host/installed.py made. Its guest has no other rocetel.

The root runs its own systemd, in a container that shares this kernel and its
network.
"""

import json
import os
import subprocess

from lib import cmd, eq, modprobe, row, spawn, wait_until
from lib.fabric import Fabric
from lib.metrics import Metrics
from lib.qps import Connections
from lib.scrapers import cause_marks, get

ROOT = os.environ["ROCETEL_ROOT"]
BOOT = """
    mkdir /sys/fs/cgroup/host; echo $$ >/sys/fs/cgroup/host/cgroup.procs
    exec env -i container=test unshare --cgroup --pid --kill-child \
        --root=/tmp/target --mount-proc /lib/systemd/systemd --show-status=no"""
PEER = "192.0.2.1"


def mount(root, folder):
    for suffix in "", ".upper", ".work":
        os.mkdir(folder + suffix)
    cmd(f"mount -t overlay overlay {folder} -o lowerdir={root},"
        f"upperdir={folder}.upper,workdir={folder}.work")
    cmd(f"mount -t sysfs sysfs {folder}/sys")


def boot():
    global systemd
    modprobe("overlay")
    mount(ROOT, "/tmp/target")
    parent = spawn(["sh", "-ec", BOOT], stdout=subprocess.DEVNULL).pid
    systemd = wait_until(lambda: cmd(f"pgrep -P {parent} -x systemd").stdout,
                         "systemd", timeout=300)


def inside(command):
    return f"nsenter -t {systemd} -m -p -r -w {command}"


def run(command, **options):
    return cmd(inside(command), timeout=600,
               env={"PATH": "/usr/local/sbin:/usr/sbin:/usr/bin"}, **options)


def booted(command):
    return run(command).stdout


def scrape(port=9873):
    token = booted("cat /etc/rocetel/token").strip()
    return Metrics(get(port, token=token))


def congest():
    """Run a job into a marking switch: its receiving QP, and the marks."""
    fabric = Fabric(links=1)
    job = Connections(fabric.a, fabric.b)
    return job.rqpns[0], cause_marks(fabric, job)


def shows(run, tool, qpn, marks):
    qp = row(json.loads(run(f"{tool} -j qp show dev hb")), lqpn=qpn)
    eq((qp["wire"]["rx_ce_packets"], qp["dst"]), (marks, PEER))
    return qp


def has_only_ports(text, marks):
    scraped = Metrics(text)
    eq(scraped.value("roce_port_ce_packets_total", port="hb", source="wire"),
       marks)
    eq(scraped.value("roce_scrape_withheld"), 1)
    eq([word for word in (PEER, "\nroce_qp", "\nroce_owner") if word in text],
       [], "shown to anyone")
