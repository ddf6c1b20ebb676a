# SPDX-License-Identifier: GPL-2.0
# only: 6.1 6.12 racy
"""An XDP program hides packets from the tap, and status says so."""

import _mirror as mirror
from lib import (ROCETEL, ROOT, check, cmd, defer, frames, has, main, row,
                 wait_until)

FRAME = frames.roce("192.0.2.7", "198.51.100.7", 5)


def blames_xdp():
    return "xdp" in cmd([ROCETEL, "status"]).stdout.lower()


def test_status_names_the_cause():
    mirror.tap()
    check(not blames_xdp(), "status speaks of XDP too soon")
    cmd("mount -t bpf bpf /sys/fs/bpf")
    defer(cmd, "umount /sys/fs/bpf")
    cmd(f"bpftool prog load {ROOT}/build/bin/drop.bpf.o /sys/fs/bpf/drop")
    cmd("bpftool net attach xdpgeneric pinned /sys/fs/bpf/drop dev mirror")
    mirror.receive([FRAME])
    has(mirror.totals(), rx_packets=0)
    wait_until(blames_xdp, "status to name XDP")
    has(row("port show", netdev="mirror"), xdp=True)

    cmd("bpftool net detach xdpgeneric dev mirror")
    mirror.receive([FRAME])
    has(mirror.totals(), rx_packets=1)
    wait_until(lambda: not blames_xdp(), "status to forget XDP")


main(mirror.make)
