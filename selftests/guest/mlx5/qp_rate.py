# SPDX-License-Identifier: GPL-2.0
# also: sanitizer:hung_firmware_and_removal
# slow: hung_firmware_and_removal
"""A QP's rate from its sequence numbers. host/pace.py has the arithmetic."""

import re
import time

from lib import (ROCETEL, check, cmd, eq, has, load, main, note, rocetel, row,
                 wait_until)
from lib.mlx5 import Mlx5
from lib.process import spawn

LINE_RATE = 45 * 10**6


def ready(**options):
    nic = Mlx5(**options)
    load()
    wait_until(lambda: "speed_mbps" in row("port show", netdev=nic.name))
    return nic


def send(nic, qpn, rate):
    nic.raw("rate", {"qp.next_send_psn": rate, "qp.last_acked_psn": rate},
            qp=qpn)


def near(got, want):
    note(f"{got} for {want}")
    check(abs(got / want - 1) < 0.05, f"{got} is not near {want}")


def test_rates_at_400g():
    nic = ready(speed=400000)
    fast, slow, idle, unacked, paused = nic.qps(5, job=nic.job())
    send(nic, fast, LINE_RATE)
    send(nic, slow, 1000)
    nic.raw("rate", {"qp.next_rcv_psn": LINE_RATE}, qp=idle)
    nic.raw("add", {"qp.next_send_psn": 50}, qp=unacked)
    nic.raw("add", {"qp.sw_sq_wqebb_counter": 1}, qp=paused)
    rows = rocetel("qp rate type rc for 3")
    eq([(qp["lqpn"], qp["activity"]) for qp in rows],
       [(fast, "sending"), (slow, "sending"), (idle, "idle"),
        (unacked, "stalled"), (paused, "stalled")])
    near(rows[0]["tx_packets_per_s"], LINE_RATE)
    near(rows[1]["tx_packets_per_s"], 1000)
    near(rows[2]["rx_packets_per_s"], LINE_RATE)

    flows = rocetel("ecmp for 3")["flows"]
    eq({flow["lqpn"]: flow.get("elephant") for flow in flows},
       {fast: True, slow: False, unacked: None, paused: None})
    near(row(flows, lqpn=fast)["rate_bps"], LINE_RATE * 8 * 1024)
    text = cmd([ROCETEL, "top", "-c", "4"]).stdout
    check(re.search(rf" {fast} +0 +<3\d\dG ", text), text)

    shot = cmd([ROCETEL, "snapshot", "for", "2"]).stdout
    text = cmd([ROCETEL, *"-f - qp rate activity stalled".split()],
               input=shot).stdout
    note(text)
    eq(len(re.findall(r" 0 +0 +stalled", text)), 2, text)


def test_budget():
    """Readers share it, and nothing is spent unasked."""
    nic = ready()
    nic.qps(100)
    before = nic.calls()["QUERY_QP"]
    cmd([ROCETEL, "metrics"])
    eq(nic.calls()["QUERY_QP"], before)
    start = time.monotonic()
    rows = rocetel("qp rate type rc for 0.2")
    note(f"{nic.calls()['QUERY_QP'] - before} commands in "
         f"{time.monotonic() - start:.1f} s, and "
         f"{sum('activity' in qp for qp in rows)} answers")
    check(300 <= nic.calls()["QUERY_QP"] - before <= 400, nic.calls())

    cmd(["tee", "/sys/module/rocetel/parameters/query_rate"], input="20")
    before, start = nic.calls()["QUERY_QP"], time.monotonic()
    for reader in [spawn([ROCETEL, "qp", "rate", "rqpn", rows[index]["rqpn"],
                          "for", "2"]) for index in range(4)]:
        eq(reader.wait(), 0)
    check(nic.calls()["QUERY_QP"] - before <=
          2 + 20 * (time.monotonic() - start), "over the budget")


def test_hung_firmware_and_removal():
    nic = ready()
    nic.qps(3)
    nic.fault("QUERY_QP", ms=4000, times=1)
    before = nic.calls()["QUERY_QP"]
    done = cmd([ROCETEL, "-j", "qp", "rate"])
    check("timed out" in done.stderr and "activity" not in done.stdout, done)
    eq(nic.calls()["QUERY_QP"] - before, 1)
    nic.remove_rdma()
    has(rocetel("status")["usage"], qps=0)


main()
