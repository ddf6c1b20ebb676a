# SPDX-License-Identifier: GPL-2.0
"""Use the packages, and what was installed from a clone."""

import os
import re

from _booted import (ROOT, boot, booted, congest, has_only_ports, inside,
                     mount, scrape, shows)
from lib import check, cmd, defer, eq, main, read, spawn, unload, wait_until
from lib.scrapers import get

LATER = "/root/later/userspace/rocetel"


def from_source(command):
    return cmd(f"chroot /tmp/source {command}",
               env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"}).stdout


def load_time():
    return scrape().value("roce_module_load_time_seconds")


def setup():
    boot()
    mount(f"{os.path.dirname(ROOT)}/source", "/tmp/source")
    cmd("mount -t proc proc /tmp/source/proc")


def test_loads_at_boot():
    wait_until(scrape, "the service", timeout=300, interval=1)
    eq(scrape().value("roce_up"), 1)
    booted("systemctl start rocetel-rebuild")
    check("Building" not in booted("journalctl -u rocetel-rebuild"), "rebuilt")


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


def works(run, tool):
    run(f"sh -ec '{tool}; for words in status port prio qp owner metrics; "
        f"do {tool} -d $words; done'")


def test_main_job_from_packages():
    qpn, marks = congest()
    shows(booted, "rocetel", qpn, marks)
    eq(scrape().value("roce_qp_ce_packets_total", port="hb", lqpn=qpn), marks)
    has_only_ports(get(9873), marks)


def test_other_ways_to_export_hide_qps():
    """The manual's text file, and what a DaemonSet with NET_ADMIN runs."""
    _, marks = congest()
    manual = read("/tmp/target/usr/share/doc/rocetel/monitoring.rst")
    recipe = re.search(r"rocetel metrics file (\S+).*", manual)
    booted(f"mkdir -p {os.path.dirname(recipe[1])}")
    booted(recipe[0])
    has_only_ports(booted(f"cat {recipe[1]}"), marks)
    spawn(inside("setpriv --bounding-set -all,+net_admin "
                 "/usr/bin/rocetel serve listen :9875"))
    has_only_ports(wait_until(lambda: get(9875), "the server"), marks)


def test_main_job_from_source():
    booted("systemctl stop rocetel-module")
    eq(scrape().value("roce_up"), 0)
    from_source("modprobe rocetel")
    defer(unload)
    qpn, marks = congest()
    shows(from_source, "rocetel", qpn, marks)
    check(f"hb wire {marks}\n" in booted("/root/example"), "the example")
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
