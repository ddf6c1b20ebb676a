# SPDX-License-Identifier: GPL-2.0
"""Failures get one line with the cause and the cure, and exit status 2."""

import json

from lib import ROCETEL, check, cmd, eq, load, main, modprobe, rocetel
from lib.metrics import Metrics
from lib.simnic import SimNic

UNPRIVILEGED = f"setpriv --bounding-set=-all --inh-caps=-all {ROCETEL}"


def fails(command, *words):
    done = cmd(command, check=False)
    eq((done.returncode, done.stderr.count("\n")), (2, 1), command)
    check(all(word in done.stderr for word in words), done.stderr)
    return done


def test_missing_module():
    modprobe("ib_core")
    for words in "", "qp", "status", "port set dev lo tap on":
        done = fails(f"{ROCETEL} {words}", "not loaded", "modprobe rocetel")
        eq(done.stdout, "")
    check("ib_core" not in done.stderr, done.stderr)
    fails(["unshare", "-m", "sh", "-c",
           f"mount -t tmpfs none /sys/module && exec {ROCETEL}"],
          "modprobe ib_core")
    check("error" in json.loads(fails(f"{ROCETEL} -j port").stdout))
    eq(Metrics(fails(f"{ROCETEL} metrics").stdout).samples,
       [("roce_up", {}, 0)])


def test_no_device_is_not_an_error():
    load()
    for words in "port", "prio", "qp", "qp closed", "qp groups", "flow":
        eq(rocetel(words), [], words)
    eq(rocetel(), {"ports": [], "prios": [], "qps": []})
    check(cmd(ROCETEL).stdout.startswith("No ports"))


def test_unknown_device():
    load()
    for words in ("port show dev nope", "prio dev nope", "qp dev nope",
                  "flow dev nope", "port set dev nope tap on"):
        fails(f"{ROCETEL} {words}", "dev nope", "ip link")
    fails(f"{ROCETEL} qp link nope/1", "link nope/1")
    fails(f"{ROCETEL} port netns nope", "nope", "ip netns")
    check("error" in json.loads(fails(f"{ROCETEL} -j qp dev nope").stdout))


def test_without_privilege():
    load()
    nic = SimNic("bnxt")
    nic.qps(1)
    saved = json.loads(cmd(f"{UNPRIVILEGED} snapshot").stdout)
    eq((saved["privileged"], "qps" in saved), (False, False))
    for words in ("qp", "flow", "owner", "qp groups",
                  f"port set dev {nic.name} tap on"):
        fails(f"{UNPRIVILEGED} {words}", "CAP_NET_ADMIN", "sudo")

    shown = json.loads(cmd(f"{UNPRIVILEGED} -j").stdout)
    eq(sorted(shown), ["ports", "prios"])
    eq([port["netdev"] for port in shown["ports"]], [nic.name])
    check(nic.name in cmd(UNPRIVILEGED).stdout)

    scraped = Metrics(cmd(f"{UNPRIVILEGED} metrics").stdout)
    eq([scraped.value("roce_scrape_success", part=part)
        for part in ("ports", "priorities", "owners", "qps")], [1, 1, 0, 0])


main()
