# SPDX-License-Identifier: GPL-2.0
# also: 6.1:joining_before_the_load_hears_nothing
"""Who sees what: ordinary users, user namespaces and containers."""

import contextlib
import errno
import os
import select
import subprocess
import sys

from lib import (ROCETEL, check, cmd, cmd_json, eq, has, load, main, rocetel,
                 row, spawn, unload, wait_until)
from lib.module import module_path
from lib.netlink import ATTRIBUTES, Client, Refused, attribute, split
from lib.netns import Inside, add_netns
from lib.simnic import SimNic

NOBODY = 65534
PRIVATE = "qp_get", "flow_get", "owner_get", "counter_set_get"

nic = None


def setup():
    global nic
    nic = SimNic("ionic", name="nic")
    load()
    nic.qps(2)
    wait_until(lambda: row("port show", netdev="nic"), "the port")


def check_refusals(client, netdev):
    requests = [(command, b"", True) for command in PRIVATE] + [
        ("qp_get", attribute("id", 1), False),
        ("port_set", attribute("netdev", netdev) + attribute("tap", 1), False)]
    for request in requests:
        try:
            check(False, f"{request} gave {client.ask(*request)}")
        except Refused as refused:
            eq(refused.errno, errno.EPERM, request)


def test_an_ordinary_user():
    eq(len(rocetel("prio show dev nic", user=NOBODY)), 8, "priorities")
    overview = cmd([ROCETEL], user=NOBODY).stdout
    check("nic" in overview and nic.peer not in overview, overview)
    os.seteuid(NOBODY)
    try:
        with Client() as client:
            check_refusals(client, "nic")
            client.join("ports")
            for denied in (lambda: client.join("admin"),
                           lambda: open("/sys/kernel/debug/rocetel/qps"),
                           lambda: open("/sys/module/rocetel/parameters/"
                                        "interval_ms", "w")):
                try:
                    check(False, f"allowed: {denied()}")
                except PermissionError:
                    pass
    finally:
        os.seteuid(0)
    has(row("port show", netdev="nic"), tapped=False)


def tenant():
    """Run as root of a user namespace that has a network of its own."""
    client, listener = Client(), Client()
    for group in listener.groups:
        try:
            listener.join(group)
        except PermissionError:
            pass
    print("listening", flush=True)
    input()
    eq([split(port)[ATTRIBUTES["netdev"]]
        for port in client.ask("port_get", dump=True)], [b"net1\0"], "ports")
    check_refusals(client, "net1")
    while select.select([listener], [], [], 0)[0]:
        event = split(listener.recv(65536)[20:])
        check(ATTRIBUTES["lqpn"] not in event, event)


def test_root_of_a_user_namespace():
    shown = cmd(["unshare", "-Ur", ROCETEL, "qp", "show"], check=False)
    eq((shown.returncode, shown.stdout), (2, ""), "in the host's network")

    child = spawn(["unshare", "-Urn", sys.executable, __file__, "--tenant"],
                  stdin=subprocess.PIPE)
    eq(child.stdout.readline(), "listening\n")
    vf = SimNic("ionic", name="net1")
    qpns = vf.qps(2)
    cmd(f"ip link set net1 netns {child.pid}")
    wait_until(lambda: row("port show", netdev="net1").get("netns"), "a move")
    with Client() as admin:
        admin.join("admin")
        vf.fail_qp(qpns[0], silently=False)
        vf.destroy(qpns[0])
        next(event for event in admin.replies()
             if ATTRIBUTES["closed"] in split(event))
    child.communicate("\n")
    eq(child.returncode, 0, "the tenant's checks")


def test_a_container_sees_only_its_own():
    inode = add_netns("pod")
    vf = SimNic("ionic", name="net1")
    qpns = vf.qps(1)
    cmd("ip link set net1 netns pod")
    wait_until(lambda: row("port show", netdev="net1", netns=inode), "a move")
    for kind in "port", "prio", "qp":
        eq({found["netdev"] for found in rocetel(f"{kind} show", ns="pod")},
           {"net1"}, kind)
    row(rocetel("qp show", ns="pod"), lqpn=qpns[0])
    eq([port["netdev"] for port in rocetel("port show", user=NOBODY)], ["nic"],
       "what an ordinary user of the host sees")

    host = os.stat("/proc/self/ns/net").st_ino
    with Inside("pod"), Client() as client:
        for command in "port_get", "prio_get", "poller_get", "sample_get":
            try:
                eq(client.ask(command, attribute("netns", host), True), [],
                   f"{command} of the host's namespace")
            except Refused as refused:
                check(refused.extack, refused)


def test_pids_are_in_the_readers_namespace():
    parent = spawn("unshare --pid --fork --kill-child sleep 600")
    inner = int(wait_until(lambda: cmd(f"pgrep -P {parent.pid}").stdout,
                           "the child"))
    inside, outside = nic.qps(pid=inner)[0], nic.qps(pid=os.getpid())[0]
    has(row("qp show", netdev="nic", lqpn=inside), pid=inner)
    enter = f"nsenter -t {inner} --pid {ROCETEL} -j qp show dev nic"
    rows = cmd_json(enter)
    has(row(rows, lqpn=inside), pid=1)
    has(row(rows, lqpn=outside), pid=None)
    row(cmd_json(f"{enter} pid 1"), lqpn=inside)


def test_joining_before_the_load_hears_nothing():
    """Linux 6.1 checks no privilege for a group that has no owner yet."""
    os.seteuid(NOBODY)
    early = Client()
    os.seteuid(0)
    unload()
    os.seteuid(NOBODY)
    with contextlib.suppress(FileNotFoundError):
        early.join("admin")
    os.seteuid(0)
    cmd(["insmod", module_path("rocetel")])
    with early, Client() as root:
        eq(root.groups, early.groups, "the groups' numbers")
        root.join("admin")
        nic.destroy(nic.qps(1))
        check(root.recv(65536), "no event")
        eq(select.select([early], [], [], 0)[0], [])


if "--tenant" in sys.argv:
    tenant()
else:
    main(setup)
