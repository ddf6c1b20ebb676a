# SPDX-License-Identifier: GPL-2.0
"""The report that owners of a real NIC send in."""
# slow: difference
import re

from lib import ROOT, check, cmd, eq, load, main
from lib.mlx5 import Mlx5
from lib.polls import counters, prio
from lib.simnic import SimNic

COMPARE = f"{ROOT}/selftests/compare"


def test_agreement():
    nics = Mlx5(), SimNic("bnxt")
    for nic in nics:
        nic.rate(rx_ce_packets=1000, rx_xoff_frames=100, rx_bytes=10 ** 6)
    nics[0].qps(3)
    calls = nics[0].calls()
    report = cmd([COMPARE]).stdout
    for line in (r"agrees +rx_ce_packets +rocetel \d+, np_ecn_marked_roce_p",
                 r"agrees +prio 3 rx_pause_frames ", r"agrees +QPs +rocetel 4",
                 r"agrees +PFC priorities +rocetel \[3\], dcb \[3\]",
                 r"left-out +prio 0 rx_eth_bytes", "driver: bnxt_en"):
        check(re.search(f"^{line}", report, re.M), f"{line} in {report}")
    check("unchecked" not in report and nics[0].peer not in report, report)
    for op in "RTS2RTS_QP", "ALLOC_Q_COUNTER", "ALLOC_FLOW_COUNTER":
        eq(nics[0].calls()[op], calls[op], op)


def test_difference():
    """After a reset, rocetel is rightly ahead of the driver."""
    nic = Mlx5()
    nic.add(rx_pause_us=500)
    counters(lambda: prio(nic), rx_pause_us=500)
    nic.reset()
    nic.add(rx_pause_us=1)
    done = cmd([COMPARE, nic.name], check=False)
    eq((done.returncode, re.findall("^DIFFERS +(.*?)  ", done.stdout, re.M)),
       (1, ["prio 3 rx_pause_us"]))


def test_no_such_device():
    done = cmd([COMPARE, "nope0"], check=False)
    eq((done.returncode, done.stderr.count("\n")), (2, 1))
    check("nope0" in done.stderr, done.stderr)


main(load)
