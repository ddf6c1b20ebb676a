# SPDX-License-Identifier: GPL-2.0
"""Bash completion, which reads the tool's help."""

import os
import re
import tempfile
from pathlib import Path

from lib import ROCETEL, ROOT, check, cmd, eq, main

SCRIPT = """
    source "$0"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _rocetel "$1" "${COMP_WORDS[-1]}"
    printf '%s\\n' "${COMPREPLY[@]}"
"""


def offers(line, **options):
    done = cmd(["bash", "-c", SCRIPT,
                f"{ROOT}/userspace/packaging/completion/rocetel", ROCETEL,
                *line.split(" ")], **options)
    eq(done.stderr, "")
    return set(done.stdout.splitlines()) - {""}


def test_every_command_and_verb():
    listed = re.findall(r"^  ([a-z]+)(?: ([a-z]+))? +[A-Z]",
                        cmd([ROCETEL, "help"]).stdout, re.M)
    eq(offers(""), {command for command, _ in listed} | {"help"})
    for command, verb in listed:
        check((verb or "help") in offers(f"{command} "), f"{command} {verb}")


def test_options():
    eq(offers("--j"), {"--json"})
    eq(offers("-j -i 5 stat"), {"status"})
    eq(offers("-i "), set())


def test_keywords_come_once():
    check({"dev", "closed", "sort", "top"} <= offers("qp show "))
    eq(offers("qp dev lo d"), {"dst"})
    eq(offers("-f x.json qp g"), {"groups"})
    check("lqpn" not in offers("qp groups "))
    check({"merge", "trace"} <= offers("ecmp "))


def test_values():
    eq(offers("port set dev lo tap "), {"on", "off", "auto"})
    check("lo" in offers("prio show dev "))
    eq(offers("qp show sort rx_ce"), {"rx_ce_packets"})
    eq(offers("qp show top "), set())


def test_file_names_stay_text():
    with tempfile.TemporaryDirectory() as folder:
        names = {"a b.json", "$(touch c)"}
        for name in names:
            Path(folder, name).touch()
        eq(offers("metrics file ", cwd=folder), names)
        eq(offers("-f ", cwd=folder), names)
        check(names <= offers("ecmp merge ", cwd=folder))
        eq(set(os.listdir(folder)), names)
    eq(offers("metrics file km", cwd=ROOT), {"kmod/"})


main()
