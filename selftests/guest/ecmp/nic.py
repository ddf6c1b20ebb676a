# SPDX-License-Identifier: GPL-2.0
# only: sanitizer for tracked_rates
# slow: tracked_rates
"""What ecmp makes of the QPs of a NIC, which no tap sees."""

from lib import (ROCETEL, batch, check, cmd, eq, load, main, rocetel, row,
                 wait_until)
from lib.mlx5 import Mlx5
from lib.netns import add_netns
from lib.simnic import SimNic


def setup():
    load()


def report_of(count, arguments=""):
    def listed():
        report = rocetel(f"ecmp for 0.3 {arguments}")
        eq(len(report["flows"]), count, "flows")
        return report
    return wait_until(listed)


def test_no_rates():
    nic = SimNic("ionic")
    nic.qps(2)
    nic.qps(40, dst="10.99.0.1")
    nic.qps(1, state="INIT")
    nic.qps(1, dst=nic.addr)
    report = report_of(42, "paths 4")
    check(not any("rate_bps" in flow or "elephant" in flow
                  for flow in report["flows"]), "an invented rate")
    eq({finding["severity"] for finding in report["findings"]}, {"info"})
    check("qp track" in row(report["findings"], id="no-flow-rates")["advice"])
    eq(row(report["findings"], id="low-entropy")["dst"], nic.peer)


def test_tracked_rates():
    """mlx5 counts a QP's bytes from Linux 6.15."""
    nic = Mlx5()
    large, small, _ = nic.qps(3)
    wait_until(lambda: len(rocetel(f"qp show dst {nic.peer}")) == 3, "QPs")
    cmd(f"{ROCETEL} qp track dev {nic.name}")
    nic.rate(qp=large, tx_bytes=5 * 10**9, tx_packets=10**6)
    nic.rate(qp=small, tx_bytes=10**7, tx_packets=10**4)
    # The watch must begin after the traffic, and hold a reading.
    wait_until(lambda: all(row("qp show", lqpn=qpn).get("hw", {})
                           .get("tx_bytes") for qpn in (large, small)), "bytes")
    slowest_ms = max(each.get("interval_ms", 0)
                     for each in rocetel("status")["pollers"])
    flows = rocetel(f"ecmp for {2 * slowest_ms + 2000}ms")["flows"]
    eq([(flow["lqpn"], flow.get("elephant")) for flow in flows],
       [(large, True), (small, False)])
    check(3e10 < flows[0]["rate_bps"] < 5e10, flows[0])


def test_untraceable():
    hidden, moved = SimNic("bnxt"), Mlx5()
    add_netns("pod")
    batch("ip", f"link set {moved.name} netns pod")
    batch("ip", [f"addr add {moved.addr}/24 dev {moved.name}",
                 f"link set {moved.name} up"], ns="pod")
    hidden.qps(1)
    moved.raw("rate", {"qp.next_send_psn": 1000}, qp=moved.qps(1)[0])
    report = report_of(2, "trace")
    eq({flow["netdev"]: (flow["trace_note"], "path" in flow)
        for flow in report["flows"]},
       {hidden.name: ("no-sport", False), moved.name: ("other-netns", False)})
    check("tuples" not in row(report["peers"], src=hidden.addr))


def test_more_flows_than_a_run_traces():
    """The address is gone, so each flow that is tried ends at once."""
    nic = SimNic("ionic")
    nic.qps(260)
    report_of(260)
    cmd(f"ip addr flush dev {nic.name}")
    notes = row(report_of(260, "trace")["findings"], id="trace-incomplete")
    eq(notes["evidence"], {"cannot-send": 256, "over-limit": 4})


main(setup)
