# SPDX-License-Identifier: GPL-2.0
"""The debugfs views, and what no output may hold."""

import os
import re
import stat
import time

import _busy
from lib import ROCETEL, check, cmd, defer, eq, main, read, rocetel, row
from lib.netlink import ATTRIBUTES, COMMANDS, Client, split

MOUNT = "/sys/kernel/debug"
FOLDER = f"{MOUNT}/rocetel"


def line_with(view, *words):
    lines = [line for line in read(f"{FOLDER}/{view}").splitlines()
             if set(words) <= set(re.split(r"[\s=]+", line))]
    check(lines, f"no line with {words} in\n" + read(f"{FOLDER}/{view}"))
    return lines[0]


def test_grep_finds_a_figure_with_its_keys():
    line_with("ports", "nic", "4321")
    line_with("ports", "pb", "190")
    line_with("priorities", "nic", "3", "77")
    line_with("priorities", "pb", "5", "45")
    line_with("qps", "pa", "train", "198.19.0.2", "123")
    line_with("qps", "nic", "ko2iblnd")
    line_with("flows", "pb", "192.0.2.7", "999", "67")
    line_with("status", "probes")


def test_lines_say_whose_and_when():
    port = row("port show", netdev="nic")
    line_with("ports", "nic", str(port["speed_mbps"]),
              f"{port['pfc_mask']:#04x}")
    qp = row("qp show", comm="train")
    line_with("qps", str(qp["lqpn"]), "train", qp["cgroup"])
    for qp in rocetel("qp show closed"):
        when = time.gmtime(qp["closed_at"])
        line = line_with("closed_qps", str(qp["lqpn"]), qp["ending"])
        check(time.strftime("closed_at=%Y-%m-%dT%H:%M:%S.", when) in line,
              line)
    check(rocetel("qp show closed"), "no closed QP")


def test_no_wide_header_and_no_empty_line():
    for view in os.listdir(FOLDER):
        header = read(f"{FOLDER}/{view}").splitlines()[0]
        check(len(header) <= 120, header)
    for line in read(f"{FOLDER}/priorities").splitlines()[1:]:
        pfc, qps = line.split()[3:5]
        check("source=" in line or pfc == "true" or qps not in "-0", line)


def test_names_cannot_break_a_line():
    for view in os.listdir(FOLDER):
        text = read(f"{FOLDER}/{view}")
        check(text.replace("\n", "").isprintable(), repr(text))
        check("a b\n" not in text, repr(text))
    row("qp show", comm="a b\n\x1b[0m")


def test_views_are_read_only_and_qps_are_roots():
    for view in os.listdir(FOLDER):
        mode = stat.S_IMODE(os.stat(f"{FOLDER}/{view}").st_mode)
        eq(mode & 0o333, 0, view)
        if view in ("qps", "flows", "closed_qps"):
            eq(mode, 0o400, view)


def test_no_kernel_addresses():
    for view in os.listdir(FOLDER):
        found = re.search(r"ffff[89a-f][0-9a-f]{11}|\b184\d{17}\b|ptrval",
                          read(f"{FOLDER}/{view}"))
        check(not found, f"{view}: {found}")
    with Client() as client:
        for command in COMMANDS:
            if not command.endswith("_get"):
                continue
            for reply in client.ask(command, dump=command != "status_get"):
                fields = split(reply)
                fields.pop(ATTRIBUTES["dscp_table"], None)
                check(not any(map(holds_kernel_address, fields.values())),
                      reply.hex())


def holds_kernel_address(value):
    return any(int.from_bytes(value[at:at + 8], "little") >= 0xffff8 << 44
               for at in range(0, len(value), 4))


def test_the_reader_needs_no_debugfs():
    cmd(f"umount {MOUNT}")
    defer(cmd, f"mount -t debugfs debugfs {MOUNT}")
    for kind in "port", "prio", "qp", "flow", "owner":
        check(rocetel(f"{kind} show"), kind)
    cmd([ROCETEL])
    cmd([ROCETEL, "status"])


main(_busy.make)
