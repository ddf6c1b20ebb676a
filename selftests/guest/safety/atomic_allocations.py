# SPDX-License-Identifier: GPL-2.0
# only: sanitizer
"""Allocations fail inside the QP probes, where failcall.ko cannot reach."""

from lib import check, load, main, rocetel, row, wait_until, write
from lib.netns import setting
from lib.simnic import SimNic

FAILSLAB = "/sys/kernel/debug/failslab"


def test_a_walk_repairs_the_list():
    nic = SimNic("ionic")
    load()
    wait_until(lambda: row("port show", link=nic.link), "the port")
    # failslab spares allocations that may sleep, such as the core's own.
    write(f"{FAILSLAB}/times", -1)
    for name, value in {"task-filter": "Y", "verbose": 0,
                        "probability": 100}.items():
        setting(f"{FAILSLAB}/{name}", value)
    write("/proc/self/make-it-fail", 1)
    try:
        qpns = nic.qps(3)
    finally:
        write("/proc/self/make-it-fail", 0)
    check(rocetel("status")["losses"]["alloc_failures"], "nothing failed")
    wait_until(lambda: sorted(qp["lqpn"] for qp in rocetel("qp show")) ==
               list(qpns), "the QPs")


main()
