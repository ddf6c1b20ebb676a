# SPDX-License-Identifier: GPL-2.0
# only: 6.1 6.12
"""Neither a scrape nor the reader's memory grows with the number of QPs."""

import subprocess

from lib import ROCETEL, check, eq, load, main, note, row, wait_until
from lib.metrics import metrics
from lib.simnic import SimNic

FEW, MANY = 1000, 100000
# What metrics.rst promises for one port.
MAX_SERIES = 600


def peak_kib(*words):
    """Python's own size would show in the rusage of its child."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", ROCETEL, *words],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          check=True)
    return int(done.stderr)


def measure():
    return len(metrics().samples), [peak_kib("-j", "qp"),
                                    peak_kib("qp", "top", "10")]


def test_many_qps():
    load()
    nic = SimNic("bnxt")
    last = nic.qps(FEW)[-1]
    wait_until(lambda: "exposure" in row(f"qp lqpn {last}"), "the exposure")
    wait_until(lambda: "derived" in row("prio", prio=3), "a first read")
    nic.add(rx_pause_us=1000, rx_xoff_frames=1, rx_ce_packets=5)
    wait_until(lambda: len(metrics().find("roce_qp_info")) == 20 and
               row("prio", prio=3)["derived"]["rx_ce_packets"] and
               row("prio", prio=3)["hw"]["rx_pause_us"], "20 QPs")
    series, memory = measure()

    nic.qps(MANY - FEW)
    eq(row("port")["qps"], MANY)
    more_series, more_memory = measure()
    note(f"{more_series} series; {memory} and {more_memory} KiB")
    eq(more_series, series, "series")
    check(series < MAX_SERIES, series)
    for before, after in zip(memory, more_memory):
        check(after < before + 512, f"{before} KiB grew to {after}")


main()
