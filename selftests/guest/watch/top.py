# SPDX-License-Identifier: GPL-2.0
"""rocetel top, live. host/tables.py checks its figures."""

import re

from _watch import NOBODY
from lib import (RESULTS, ROCETEL, check, cmd, defer, eq, load, main, read,
                 row, unload, wait_until, write)
from lib.mlx5 import Mlx5

TMUX = ["tmux", "-u", "-f", "/dev/null", "-S", "/tmp/top-tmux"]


def setup():
    """QP 300 has counters of its own, and 40 others do not."""
    nic = Mlx5("eth2")
    load()
    nic.qps(40, dst="10.0.0.9")
    nic.qps(1, lqpn=300)
    cmd(f"rdma statistic qp bind link {nic.link} lqpn 300")
    wait_until(lambda: "hw" in row("qp show", lqpn=300))
    nic.rate(qp=300, rx_seq_naks=4000)
    nic.rate(rx_bytes=10**9, rx_ce_packets=50000)
    nic.pause(ms=1, gap_ms=3, count=10**6)


def test_piped_without_privilege():
    text = cmd([*NOBODY, ROCETEL, "top", "-c", "1"]).stdout
    check("eth2" in text and "CAP_NET_ADMIN" in text and "\x1b" not in text,
          text)


def screen(*patterns):
    def shown():
        text = cmd([*TMUX, "capture-pane", "-p"]).stdout
        check(all(re.search(each, text, re.M) for each in patterns), text)
        return text
    return wait_until(shown, patterns)


def test_terminal():
    cmd([*TMUX, "new-session", "-d", "-x", 80, "-y", 24,
         f"{ROCETEL} top -i 0.3; echo status $?; {ROCETEL} top; "
         "echo status $?; sleep 600"])
    defer(cmd, [*TMUX, "kill-server"])
    text = screen("^q quit.*freeze$", r"^eth2 +3 hw\+d.*[▁-█]{3}",
                  r"^PORT +P OWNER.*LOSS/s$", r"^\(1-\d+ of 4\d\)")
    write(f"{RESULTS}/top.txt", text)
    eq(len(read(f"{RESULTS}/top.txt").splitlines()), 24)
    for keys, pattern in (("l", r"LOSS/s\n.* 300 "), ("Down", r"^\(2-"),
                          ("g", "for each owner"), ("f", "FROZEN")):
        cmd([*TMUX, "send-keys", keys])
        screen(pattern)
    for width, height, pattern in ((10, 3, "^q quit"),
                                   (140, 40, r"^PORT.{100,}LOSS/s$")):
        cmd([*TMUX, "resize-window", "-x", width, "-y", height])
        eq(len(screen(pattern).splitlines()), height)
    cmd([*TMUX, "send-keys", "q"])
    screen("^q quit", "by rate")
    unload()
    defer(load)
    screen("^status 0\nrocetel: .*not loaded.*\nstatus 2")


main(setup)
