# SPDX-License-Identifier: GPL-2.0
"""JSON, text and metrics of made-up rows, against Python's own decoders."""

import decimal
import ipaddress
import json
import random
import re
import struct
import subprocess
import unicodedata

import yaml

from lib import ROOT, check, cmd, eq, main, read, rocetel
from lib.metrics import Metrics

SPEC = yaml.safe_load(read(f"{ROOT}/Documentation/netlink/specs/rocetel.yaml"))
SETS = {group["name"]: list(enumerate(group["attributes"], 1))
        for group in SPEC["attribute-sets"]}
ENUMS = {enum["name"]: list(enumerate(enum["entries"],
                                      enum.get("value-start", 0)))
         for enum in SPEC["definitions"]}
NUMBERS = [0, 1, 9, 10, 99, 100, 2**32 - 1, 2**32, 2**53 + 1, 2**64 - 1]
NAMES = [b"plain", b'q"uo\\te', b"new\nline\t\x01", b"\x1b[2J", b"\xff\xfe",
         b"\\xff\\xfe", b"\\x5cxff\\x5cxfe", b"a\\x2db", b"123", b"cut\xe2\x82",
         b"\xed\xa0\x80", b"\xc0\xaf", b"\xf4\x90\x80\x80", b"\x7f",
         "训练é\u202e\u009b🙂".encode()]


def attr(number, payload):
    header = struct.pack("HH", 4 + len(payload), number)
    return header + payload + bytes(-len(payload) % 4)


def uint(value):
    return struct.pack("I" if value < 2**32 else "Q", value)


def named(group, name, payload):
    return attr(next(number for number, field in SETS[group]
                     if field["name"] == name), payload)


def render(rows, *words):
    stream = b"".join(struct.pack("I", len(row)) + row for row in rows)
    return subprocess.run([f"{ROOT}/build/bin/render", *words], input=stream,
                          stdout=subprocess.PIPE, check=True).stdout.decode()


def as_text(name):
    name = re.sub(rb"\\(?=x[89a-f]|x5c)", rb"\\x5c", name)
    return name.decode(errors="backslashreplace")


def make_enum(rng, name):
    number, entry = rng.choice(ENUMS[name])
    if name == "boolean":
        return uint(number), entry == "true"
    if rng.random() < 0.2:
        return uint(77), "77"
    if name in ("qp-type", "qp-state"):
        entry = entry.upper().replace("-", "_")
    return uint(number), entry


def make_binary(rng, field):
    if field["name"] == "dscp-table":
        table = rng.choices([0, 3, 7, 255], k=64)
        return bytes(table), [None if p == 255 else p for p in table]
    address = ipaddress.ip_address(rng.randbytes(rng.choice([4, 16])))
    mapped = address.version == 4 and rng.random() < 0.3
    return (bytes(10) + b"\xff\xff") * mapped + address.packed, str(address)


def make_value(rng, field):
    """A payload, and what JSON should say of it."""
    kind = field["type"]
    if "enum" in field:
        return make_enum(rng, field["enum"])
    if kind == "nest":
        return make_set(rng, field["nested-attributes"])
    if kind == "binary":
        return make_binary(rng, field)
    if kind == "flag":
        return b"", True
    if kind == "string":
        name = rng.choice(NAMES + [b"", b"/long" * 200])
        return name + b"\0", as_text(name)
    if kind == "u64":
        ns = rng.choice([rng.getrandbits(61), 1798189200_000_250_000])
        return struct.pack("Q", ns), decimal.Decimal(ns // 1000).scaleb(-6)
    value = rng.choice(NUMBERS + [rng.getrandbits(rng.randint(1, 64))] * 9)
    value %= 2**32 if kind == "u32" else 2**64
    return uint(value), value


def make_set(rng, group):
    attrs, want = [attr(1000, b"from a newer module")], {}
    for number, field in rng.sample(SETS[group], len(SETS[group]) // 2):
        if field["type"] == "pad":
            attrs.append(attr(number, b""))
            continue
        made = [make_value(rng, field)
                for _ in range(3 if field.get("multi-attr") else 1)]
        attrs += [attr(number, payload) for payload, _ in made]
        values = [value for _, value in made]
        if (group, field["name"]) == ("exposure", "counters"):
            want.update(values[0])
        else:
            want[field["name"].replace("-", "_")] = (
                values if field.get("multi-attr") else values[0])
    return b"".join(attrs), want


def made_rows():
    rng = random.Random(1)
    return zip(*[make_set(rng, "rocetel") for _ in range(300)], (b"", {}))


def test_json_says_what_the_attributes_do():
    rows, want = made_rows()
    for words in [], ["pretty"]:
        text = render(rows, *words)
        eq(text.count("\n") > 1, bool(words), "indented")
        got = json.loads(text, parse_float=decimal.Decimal)
        eq(len(got), len(want), "rows")
        for one, other in zip(got, want):
            eq(json.dumps(one, default=repr, sort_keys=True),
               json.dumps(other, default=repr, sort_keys=True))


def test_text_cannot_steer_a_terminal():
    text = render(next(made_rows()), "details")
    check("训练é" in text and "\\x1b[2J" in text, "the names are there")
    eq({c for c in text if unicodedata.category(c)[0] == "C"}, {"\n"})


def test_hostile_names_make_distinct_series():
    rows = [named("rocetel", "comm", name + b"\0") +
            named("rocetel", "qps", uint(count))
            for count, name in enumerate(NAMES)]
    scraped = Metrics(render(rows, "owners"))
    scraped.lint()
    for count, name in enumerate(NAMES):
        eq(scraped.value("roce_owner_qps", comm=as_text(name)), count)


def test_every_counter_is_a_metric_in_base_units():
    nest = b"".join(attr(number, uint(number * 1000001))
                    for number, _ in SETS["counters"])
    scraped = Metrics(render([named("rocetel", "hw", nest)], "owners"))
    scraped.lint()
    eq(len(scraped.samples), len(SETS["counters"]), "samples")
    for number, field in SETS["counters"]:
        way, name, time = re.fullmatch(r"(?:([rt]x)-)?(.*?)(-us)?",
                                       field["name"]).groups()
        name = name.replace("-", "_") + ("_seconds" if time else "")
        eq(scraped.value(f"roce_owner_{name}_total", direction=way,
                         source="hw"), number * 1000001 / (1e6 if time else 1))


def test_top_is_the_head_of_a_stable_sort():
    rng = random.Random(2)
    marks = [rng.randrange(50) for _ in range(500)]
    rows = [named("rocetel", "id", uint(index)) + named(
        "rocetel", "wire", named("counters", "rx-ce-packets", uint(count)))
        for index, count in enumerate(marks)]
    order = sorted(range(len(marks)), key=lambda index: -marks[index])
    for top in 0, 1, 3, 64, 250, 499, 500, 501:
        got = [row["id"] for row in json.loads(render(rows, "top", str(top)))]
        eq(got, order[:top or None], f"top {top}")


def test_manual_and_reader_list_the_specs_counters():
    want = [(field["name"].replace("-", "_"),
             " ".join(field["doc"].splitlines()[:-1]))
            for _, field in SETS["counters"]]
    eq([(row["name"], row["help"]) for row in rocetel("counters")], want)
    page = read(f"{ROOT}/Documentation/man/rocetel-counters.rst")
    eq(sorted((name, kind) for kind, names in
              re.findall(r"^(\w+)\n((?:  .*\n)+)", page, re.M)
              for name in re.findall(r"\w+", names)),
       sorted((row["name"], row["class"]) for row in rocetel("counters")))


def test_every_command_has_help_and_a_man_page():
    listing = cmd([f"{ROOT}/userspace/rocetel", "help"]).stdout
    names = set(re.findall(r"^  ([a-z]+) ", listing, re.M))
    check({"port", "qp", "serve"} <= names, names)
    for name in names:
        text = cmd([f"{ROOT}/userspace/rocetel", name, "help"]).stdout
        check(text.startswith(f"Usage: rocetel {name}"), text)
        check(max(map(len, (listing + text).splitlines())) <= 80,
              f"the help for {name} is too wide")
        cmd(f"rst2man --strict {ROOT}/Documentation/man/rocetel-{name}.rst")


main()
