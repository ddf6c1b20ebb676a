# SPDX-License-Identifier: GPL-2.0
"""The manual is well formed, and names what the code has."""
import re
from pathlib import Path

import yaml
from lib import ROOT, check, cmd, eq, main, read
from lib.snapshots import run, scene

FOLDER = Path(ROOT, "Documentation")
PAGES = sorted(FOLDER.glob("*.rst"))
SPEC = yaml.safe_load(read(FOLDER / "netlink/specs/rocetel.yaml"))


def unnamed(names, *pages):
    check(names, "no name was found to look for")
    text = "".join(read(FOLDER / page) for page in pages)
    return sorted(name for name in names if f"``{name}``" not in text)


def test_pages_parse():
    for page in PAGES:
        cmd(["rst2pseudoxml", "--halt=warning", page])


def test_readme_lists_every_page():
    eq(sorted(re.findall(r"\(Documentation/([\w-]+\.rst)\)",
                         read(f"{ROOT}/README.md"))),
       sorted(page.name for page in PAGES))


def test_readme_shows_the_real_titles():
    shown = re.findall(r"^    (PORT .*)", read(f"{ROOT}/README.md"), re.M)
    printed = re.findall(r"^PORT .*", run(scene("mixed"), "").stdout, re.M)
    eq([line.split() for line in shown], [line.split() for line in printed])


def test_examples_of_the_man_pages():
    """Each is run, on a snapshot that has the names."""
    snapshot = scene("mixed")
    text = "".join(map(read, sorted(FOLDER.glob("man/*.rst"))))
    examples = "".join(re.findall(r"^::\n\n((?:  .*\n)+)", text, re.M))
    check(examples.count("\n") >= 10, examples)
    for example in examples.splitlines():
        program, words = example.split(maxsplit=1)
        eq(program, "rocetel")
        done = run(snapshot, re.sub("erspan1|mlx5_4", "eth2", words),
                   check=False)
        check(done.returncode in ((1, 2) if "doctor" in words else (0,)), done)


def test_no_reference_dangles():
    for page in FOLDER.rglob("*.rst"):
        for name in re.findall(r"[\w/-]+\.rst\b", read(page)):
            check((FOLDER / name).exists(), f"{page.name} names {name}")


def test_every_finding_is_described():
    code = "".join(map(read, Path(ROOT, "userspace").rglob("*.c")))
    adds = "finding_add|fleet_report|report_host"
    ids = re.findall(rf'(?:(?:{adds})\([^;"]*|->id = )"([\w-]+)"', code)
    ids += re.findall(r'\{ "([\w-]+)", (?:CABLED|\w+_ROCE|ANY_PORT|BOND)', code)
    check({"pause-storm", "not-judged"} <= set(ids), ids)
    eq(unnamed(ids, "findings.rst", "ecmp.rst", "fleet.rst"), [])


def test_every_event_and_rule_is_described():
    entries = {enum["name"]: enum.get("entries")
               for enum in SPEC["definitions"]}
    eq(unnamed(entries["event"] + entries["storm-rule"], "events.rst"), [])
    eq(unnamed(entries["prio-source"], "sources.rst"), [])


main()
