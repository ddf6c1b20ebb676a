# SPDX-License-Identifier: GPL-2.0
"""Use what host/packages.py installed. Its guest has no other rocetel.

The root with the packages boots under its own systemd, in a container that
shares this kernel and its network.
"""

import json
import os
import subprocess

from lib import (check, cmd, defer, eq, main, modprobe, row, spawn,
                 unload, wait_until)
from lib.fabric import Fabric
from lib.metrics import Metrics
from lib.qps import Connections
from lib.scrapers import cause_marks, get

ROOTS = os.environ["ROCETEL_ROOTS"]
LATER = "/root/later/userspace/rocetel"
BOOT = """
    mkdir /sys/fs/cgroup/host; echo $$ >/sys/fs/cgroup/host/cgroup.procs
    exec env -i container=test unshare --cgroup --pid --kill-child \
        --root=/tmp/target --mount-proc /lib/systemd/systemd --show-status=no"""


def mount(name):
    for suffix in "", ".upper", ".work":
        os.mkdir(f"/tmp/{name}{suffix}")
    cmd(f"mount -t overlay overlay /tmp/{name} -o lowerdir={ROOTS}/{name},"
        f"upperdir=/tmp/{name}.upper,workdir=/tmp/{name}.work")
    cmd(f"mount -t sysfs sysfs /tmp/{name}/sys")


def booted(command, **options):
    return cmd(f"nsenter -t {systemd} -m -p -r -w {command}",
               env={"PATH": "/usr/local/sbin:/usr/sbin:/usr/bin"},
               **options).stdout


def from_source(command):
    return cmd(f"chroot /tmp/source {command}",
               env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"}).stdout


def scrape():
    token = booted("cat /etc/rocetel/token").strip()
    return Metrics(get(9873, token=token))


def load_time():
    return scrape().value("roce_module_load_time_seconds")


def setup():
    global systemd
    modprobe("overlay")
    mount("target")
    mount("source")
    cmd("mount -t proc proc /tmp/source/proc")
    parent = spawn(["sh", "-ec", BOOT], stdout=subprocess.DEVNULL).pid
    systemd = wait_until(lambda: cmd(f"pgrep -P {parent} -x systemd").stdout,
                         "systemd", timeout=300)


def test_loads_at_boot():
    wait_until(scrape, "the service", timeout=300, interval=1)
    eq(scrape().value("roce_up"), 1)


def test_service_has_one_capability():
    pid = booted("systemctl show --value -p MainPID rocetel").strip()
    status = dict(line.split(":\t") for line in
                  booted(f"cat /proc/{pid}/status").splitlines())
    eq([int(status[f"Cap{kind}"], 16) for kind in ("Eff", "Prm", "Bnd")],
       [1 << 12] * 3, "CAP_NET_ADMIN")
    check("0" not in status["Uid"].split(), "it runs as root")
    eq(status["Seccomp"], "2")


def reloads_with(command):
    before = load_time()
    booted("rm -f /run/openibd.log")
    booted(command)
    eq(booted("cat /run/openibd.log"), "unloaded\n")
    wait_until(lambda: load_time() > before, "a new load")


def test_openibd_unit_restarts():
    reloads_with("systemctl restart openibd")


def test_openibd_unit_stops_and_starts():
    reloads_with("sh -c 'systemctl stop openibd; systemctl start openibd'")


def test_openibd_script_restarts():
    booted("sh -c '! openibd restart'")
    booted("sh -c 'mkdir /etc/infiniband; "
           "ln -s /usr/share/rocetel/openibd/* /etc/infiniband'")
    reloads_with("openibd restart")


def congest():
    """Run a job into a marking switch: its receiving QP, and the marks."""
    fabric = Fabric(links=1)
    job = Connections(fabric.a, fabric.b)
    return job.rqpns[0], cause_marks(fabric, job)


def shows(run, tool, qpn, marks):
    qp = row(json.loads(run(f"{tool} -j qp show dev hb")), lqpn=qpn)
    eq((qp["wire"]["rx_ce_packets"], qp["dst"]), (marks, "192.0.2.1"))
    return qp


def works(run, tool):
    run(f"sh -ec '{tool}; for words in status port prio qp owner metrics; "
        f"do {tool} -d $words; done'")


def test_main_job_from_packages():
    qpn, marks = congest()
    shows(booted, "rocetel", qpn, marks)
    eq(scrape().value("roce_qp_ce_packets_total", port="hb", lqpn=qpn), marks)
    check("192.0.2.1" not in get(9873), "a peer is shown without the token")
    check(f"hb wire {marks}\n" in booted("/root/example"), "the example")


def test_main_job_from_source():
    booted("systemctl stop rocetel-module")
    eq(scrape().value("roce_up"), 0)
    from_source("modprobe rocetel")
    defer(unload)
    qpn, marks = congest()
    shows(from_source, "rocetel", qpn, marks)
    qp = shows(from_source, LATER, qpn, marks)
    check("novelty" not in qp and "rx_novelties" not in qp["wire"], qp)
    works(from_source, LATER)


def test_later_module():
    from_source("insmod /root/later/rocetel.ko")
    defer(unload)
    qpn, marks = congest()
    qp = shows(from_source, LATER, qpn, marks)
    eq((qp.pop("novelty"), qp["wire"].pop("rx_novelties")), (88, 77))
    known = shows(from_source, "rocetel", qpn, marks)
    eq((known.keys(), known["wire"].keys()), (qp.keys(), qp["wire"].keys()))
    works(booted, "rocetel")
    eq(scrape().value("roce_port_ce_packets_total", port="hb", source="wire"),
       marks)
    check(f"hb wire {marks}\n" in booted("/root/example"), "the example")


main(setup)
