# SPDX-License-Identifier: GPL-2.0
# guest: icount
"""The flight recorder, and the three forms of rocetel history."""

import json
import os
import re

from _watch import NOBODY, near, total
from lib import (RESULTS, ROCETEL, check, cmd, eq, load, main, read, rocetel,
                 row, wait_until)
from lib.mlx5 import Mlx5
from lib.monitor import Monitor
from lib.simnic import ethtool_stats

STORM_MS = 3000


def start(**parameters):
    nic = Mlx5()
    load(**parameters)
    nic.qps(1)
    wait_until(lambda: {"hw", "derived"} <= row("prio show", prio=3).keys())
    return nic


def storm(nic, ms=STORM_MS):
    monitor = Monitor()
    nic.pause(ms=ms)
    monitor.wait("pause-storm-end")


def drawing(words="", **variables):
    return cmd(f"{ROCETEL} history {words}",
               env={**os.environ, "COLUMNS": "80", **variables}).stdout


def test_samples_add_up():
    nic = start()
    eq(rocetel("history"), [])
    nic.pause(ms=5, count=3, gap_ms=20)
    nic.add(rx_ce_packets=70, rx_cnp_packets=9, rx_seq_naks=2, rx_bytes=4000)
    nic.add(prio=5, tx_eth_bytes=123)
    want = {"rx_pause_us": 15000, "rx_ce_packets": 70, "rx_cnp_packets": 9,
            "rx_seq_naks": 2, "rx_eth_bytes": 4000, "tx_eth_bytes": 0}

    def added_up():
        samples = rocetel(f"history dev {nic.name} prio 3")
        eq({name: total(samples, name) for name in want}, want)
        return True

    wait_until(added_up)
    eq(ethtool_stats(nic.name)["rx_prio3_pause_duration"], 15000)
    eq(total(rocetel("history prio 5"), "tx_eth_bytes"), 123)
    wait_until(lambda: not rocetel("history last 200ms"), "a quiet spell")


def test_drawing_and_trace():
    nic = start()
    check(drawing().startswith("No samples"))
    check(drawing("storm").startswith("No storm"))
    storm(nic)
    nic.add(rx_ce_packets=1234)
    text = wait_until(lambda: "CE marks" in (got := drawing()) and got)
    check(max(map(len, text.splitlines())) <= 80, text)
    check(re.search(r"3 hw +rx paused \|.*███.*\| +\d+% +3.0s\n",
                    text), text)
    check(re.search(r"3 derived CE marks .* 1234\n", text), text)
    plain = drawing("storm", LC_ALL="C")
    check(plain.isascii() and "###" in plain, plain)

    path = f"{RESULTS}/storm.json"
    cmd(f"{ROCETEL} history trace {path}")
    events = json.loads(read(path))["traceEvents"]
    eq(row(events, ph="M")["args"], {"name": nic.name})
    check(row(events, ph="X")["dur"] >= STORM_MS * 900)
    steps = [(event["ts"], event["args"]["%"]) for event in events
             if event["name"] == "prio 3 rx paused (hw)"]
    eq(steps, sorted(steps))
    eq(steps[-1][1], 0)
    area = sum((end - begin) * percent / 100
               for (begin, percent), (end, _) in zip(steps, steps[1:]))
    near(area / 1000, STORM_MS, STORM_MS / 5, "area under the counter")


def test_refusals():
    start()
    for prefix, words, status, cause in (
            ([], "record every 100us", 1, "every"),
            ([], "record for 61", 1, "60"),
            ([], "dev nosuch", 2, "nosuch"),
            ([], "trace /no/such/file", 2, "/no/such/file"),
            (NOBODY, "record", 2, "CAP_NET_ADMIN")):
        done = cmd([*prefix, ROCETEL, "history", *words.split()], check=False)
        check(done.returncode == status and cause in done.stderr, done)
    cmd([*NOBODY, ROCETEL, "history"])


main()
