# SPDX-License-Identifier: GPL-2.0
# also: sanitizer
"""A walk may find a QP before the call that makes it has returned."""

import threading

from lib import (defer, eq, has, load, main, rocetel, row, scale, wait_until,
                 write)
from lib.simnic import SimNic

KPROBES = "/sys/kernel/debug/kprobes/enabled"


def test_a_qp_queried_while_being_made_is_one_qp():
    nic = SimNic("bnxt", qp_mrs=1)
    nic.fault("alloc_mr", ms=scale(8000, 20000))
    load(query_qps=2)
    maker = threading.Thread(target=nic.qps)
    maker.start()
    defer(maker.join)
    wait_until(lambda: nic.calls()["alloc_mr"], "the call")

    # This brings on walks, and the call in progress keeps its return probe.
    write(KPROBES, 0)
    defer(write, KPROBES, 1)
    wait_until(lambda: row("qp show", state="RESET"), "a query")
    write(KPROBES, 1)
    maker.join()

    wait_until(lambda: row("qp show", state="RTS", dst=nic.peer), "the path")
    eq(rocetel("qp show closed"), [], "closed QPs")
    has(row("owner show"), qps_total=1)


main()
