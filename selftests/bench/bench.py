# SPDX-License-Identifier: GPL-2.0
"""bench.py [ROW...]: rocetel against its peers, in a guest.

See Documentation/performance.rst. A missed target is printed, and is no
failure: this fails only if it cannot measure.
"""

import sys
from collections.abc import Callable

import kernel_rows
import packet_rows
import polling_rows
import reader_rows
from lib import main

ROWS = [reader_rows.list_soft, reader_rows.list_nic, reader_rows.scale,
        reader_rows.scrape, reader_rows.series, packet_rows.tap,
        packet_rows.throughput, kernel_rows.churn, kernel_rows.firmware,
        polling_rows.calls, polling_rows.storm, kernel_rows.churn_nic,
        kernel_rows.idle, kernel_rows.memory]


def titled(row: Callable[[], None]) -> Callable[[], None]:
    def run() -> None:
        print(f"\n{row.__name__}: {row.__doc__}", flush=True)
        row()
    return run


# As cases, rows undo what they make, and kernel warnings fail them.
for each in ROWS:
    setattr(sys.modules[__name__], f"test_{each.__name__}", titled(each))
main()
