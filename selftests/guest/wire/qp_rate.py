# SPDX-License-Identifier: GPL-2.0
"""qp rate on Soft-RoCE, against the tap."""

import json

from lib import (ROCETEL, check, cmd, has, load, main, note, rocetel, row,
                 wait_until)
from lib.fabric import Pair, Queue
from lib.qps import Connections


def test_rate_agrees_with_the_tap():
    pair = Pair()
    load()
    # The shaper keeps the rate even, and low enough for a starved guest.
    Queue("pa", None, "tbf rate 2mbit burst 4k limit 1m")
    qps = Connections(pair.a, pair.b, 2, psn=0xffff00, timeout=23)
    busy, idle = qps.lqpns
    qps.start(only=[busy])
    wait_until(lambda: row("qp show", netdev="pa", lqpn=busy)["wire"]
               ["rx_packets"] > 100)
    shot = cmd([ROCETEL, "snapshot", "for", "2"]).stdout
    rows = json.loads(shot)["qps"]
    for netdev, qpn, way in ("pa", busy, "tx"), ("pb", qps.rqpns[0], "rx"):
        qp = row(rows, netdev=netdev, lqpn=qpn)
        tapped = 1e6 * (
            (qp["wire"][f"{way}_packets"] -
             qp["before"]["wire"][f"{way}_packets"]) /
            (qp["read"]["wire_us"] - qp["before"]["read"]["wire_us"]))
        note(f"{qp[f'{way}_packets_per_s']} for the tap's {tapped:.0f}")
        check(abs(qp[f"{way}_packets_per_s"] / tapped - 1) < 0.05, qp)
    has(row(rows, netdev="pa", lqpn=busy), activity="sending")
    has(row(rows, netdev="pa", lqpn=idle), activity="idle", tx_packets_per_s=0)

    qps.stop()
    Queue("pb", None, "netem loss 100%")
    qps.start(1, only=[idle])
    wait_until(lambda: row("qp show", netdev="pa", lqpn=idle)["wire"]
               ["tx_packets"])
    rows = rocetel("qp rate dev pa")
    has(row(rows, lqpn=idle), activity="stalled", tx_packets_per_s=0)
    has(row(rows, lqpn=busy), activity="idle")


main()
