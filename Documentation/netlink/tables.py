#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print the spec as C list macros, or its counters as a page of the manual.

Usage: tables.py header|manual SPEC

The module and the reader expand the macros, so that a counter or a field is
defined in the spec alone. The kernel's schema for specs has no room for a
counter's class, so that is the last line of its doc.
"""
import json
import re
import sys
import textwrap
from typing import Any

import yaml  # type: ignore[import]

Node = dict[str, Any]

HEADER = """\
/* SPDX-License-Identifier: GPL-2.0 */
/* Generated from Documentation/netlink/specs/rocetel.yaml by regen.sh.
 *
 * ROCETEL_<ENUM>_VALUES(X) calls X(value, name).
 * ROCETEL_<SET>_ATTRS(X) calls X(id, key, type, detail, multi, help), where
 * detail names the attribute's enum or nested set, or is NONE.
 * ROCETEL_ENUMS(X) and ROCETEL_SETS(X) call X(name) for each of those.
 * ROCETEL_COUNTERS(X) calls X(id, class, unit, traits).
 * ROCETEL_COUNTERS_<TRAIT>(X) calls X(id) for the counters with that trait,
 * of which there are ROCETEL_NR_<TRAIT>.
 */
#ifndef ROCETEL_TABLES_H
#define ROCETEL_TABLES_H
"""
MANUAL = """\
.. SPDX-License-Identifier: GPL-2.0
.. Generated from netlink/specs/rocetel.yaml by regen.sh.

=============
Counter names
=============

``rx`` is towards this host, and a name that ends in ``_us`` counts
microseconds. A counter marked (loss) is a sign of loss. Wherever rocetel
speaks of loss, it means the sum of these."""
TITLES = {"pause": "Pauses", "ecn": "ECN and CNPs", "loss": "Loss and errors"}


def upper(name: str) -> str:
    return name.upper().replace("-", "_")


def named(nodes: list[Node], name: str) -> Node:
    return next(node for node in nodes if node["name"] == name)


def entries(enum: Node) -> list[str]:
    return [e if isinstance(e, str) else e["name"] for e in enum["entries"]]


def classify(spec: Node) -> list[Node]:
    """Move the last line of each counter's doc into keys of its own."""
    classes, units, traits = (
        entries(named(spec["definitions"], "counter-" + name))
        for name in ("class", "unit", "trait"))
    counters: list[Node] = named(spec["attribute-sets"],
                                 "counters")["attributes"]
    for counter in counters:
        *lines, last = counter["doc"].splitlines()
        words = re.findall(r"[\w-]+", last)
        if (len(words) < 2 or words[0] not in classes or
                words[1] not in units or set(words[2:]) - set(traits)):
            sys.exit(f"{counter['name']}: end its doc with a line of the form "
                     "[class, unit, trait...]")
        counter.update(doc=" ".join(lines), kind=words[0], unit=words[1],
                       traits=words[2:],
                       id="ROCETEL_A_COUNTERS_" + upper(counter["name"]))
    return counters


def macro(name: str, rows: list[str]) -> None:
    print(" \\\n\t".join([f"#define ROCETEL_{name}(X)"] + rows) + "\n")


def attr_row(prefix: str, attr: Node) -> str:
    detail = attr.get("enum", attr.get("nested-attributes", "none"))
    key = attr["name"].replace("-", "_")
    text = textwrap.wrap(attr["doc"], 64, drop_whitespace=False)
    lines = [f'X({prefix}{upper(key)}, "{key}",',
             f'{upper(attr["type"])}, {upper(detail)}, '
             f'{int(attr.get("multi-attr", False))},']
    return " \\\n\t  ".join(lines + [json.dumps(part) for part in text]) + ")"


def counter_row(counter: Node) -> str:
    traits = " | \\\n\t  ".join("ROCETEL_COUNTER_TRAIT_" + upper(trait)
                                for trait in counter["traits"])
    return " \\\n\t  ".join([
        f"X({counter['id']},",
        f"ROCETEL_COUNTER_CLASS_{upper(counter['kind'])}, "
        f"ROCETEL_COUNTER_UNIT_{upper(counter['unit'])},",
        f"{traits or 0})"])


def header(spec: Node, counters: list[Node]) -> None:
    print(HEADER)
    enums = [enum for enum in spec["definitions"] if enum["type"] == "enum"]
    for enum in enums:
        name = upper(enum["name"])
        macro(name + "_VALUES", [f'X(ROCETEL_{name}_{upper(e)}, "{e}")'
                                 for e in entries(enum)])
    for group in spec["attribute-sets"]:
        name = upper(group["name"])
        prefix = "ROCETEL_A_" + ("" if name == "ROCETEL" else name + "_")
        macro(name + "_ATTRS",
              [attr_row(prefix, attr) for attr in group["attributes"]
               if attr["type"] != "pad"])
    for name, nodes in ("ENUMS", enums), ("SETS", spec["attribute-sets"]):
        macro(name, [f"X({upper(node['name'])})" for node in nodes])
    macro("COUNTERS", [counter_row(counter) for counter in counters])
    for trait in entries(named(spec["definitions"], "counter-trait")):
        rows = [f"X({c['id']})" for c in counters if trait in c["traits"]]
        print(f"#define ROCETEL_NR_{upper(trait)} {len(rows)}")
        macro("COUNTERS_" + upper(trait), rows)
    print("#endif")


def manual(spec: Node, counters: list[Node]) -> None:
    print(MANUAL)
    for kind in entries(named(spec["definitions"], "counter-class")):
        title = TITLES.get(kind, kind.title())
        print(f"\n{title}\n{'=' * len(title)}\n")
        for counter in counters:
            if counter["kind"] == kind:
                print(f"``{counter['name'].replace('-', '_')}``" +
                      " (loss)" * ("loss-sign" in counter["traits"]))
                print(textwrap.indent(textwrap.fill(counter["doc"], 78), "  "))


def main(output: str, path: str) -> None:
    with open(path, encoding="utf-8") as file:
        spec = yaml.safe_load(file)
    {"header": header, "manual": manual}[output](spec, classify(spec))


if __name__ == "__main__":
    main(*sys.argv[1:])
