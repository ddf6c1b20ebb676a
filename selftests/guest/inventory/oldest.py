# SPDX-License-Identifier: GPL-2.0
# only: 5.10
# slow: all
"""The main paths on the oldest kernel, which has no hook for the tap."""

import errno

from lib import (ROCETEL, Fail, check, cmd, eq, has, load, main, read, rocetel,
                 row, wait_until)
from lib.fabric import Pair
from lib.monitor import Monitor
from lib.qps import Connections, Owner, agrees_with_rdma
from lib.simnic import rdma_stats


def test_what_it_lacks_is_said():
    load()
    Pair()
    has(rocetel("status"), qp_discovery="probes",
        lacks=["tap", "devx", "mlx5-registers", "link-statistics"])
    done = cmd(f"{ROCETEL} port set dev pa tap on", check=False)
    check(done.returncode == 2 and "without the tap" in done.stderr, done)


def test_qps_and_counters():
    pair = Pair()
    older = Connections(pair.a, pair.b, tclass=42)
    load()
    newer = Connections(Owner(pair.a, "train"), pair.b)
    wait_until(agrees_with_rdma, "the list")
    for qps, prio in (older, 1), (newer, 3):
        wait_until(lambda: has(
            row("qp show", netdev="pa", lqpn=qps.lqpns[0]), state="RTS",
            dst=pair.b.address, rqpn=qps.rqpns[0], prio=prio, sport=None))
    newer.send(7)
    wait_until(lambda: has(row("port show", netdev="pa")["hw"],
                           tx_packets=rdma_stats("rxpa/1")["sent_pkts"]))
    check(rocetel("history dev pa"), "no samples")
    check("train" in read("/sys/kernel/debug/rocetel/qps"), "debugfs")
    newer.client.kill()
    wait_until(lambda: has(row("qp show closed", comm="train"),
                           ending="destroyed"))


def test_failures():
    load()
    pair, monitor = Pair(), Monitor()
    both = Connections(pair.a, pair.b)
    wait_until(lambda: "hw" in row("port show", netdev="pa"), "a reading")
    both.start(1, op="send")
    eq(monitor.wait("qp-error", netdev="pa")["failure"],
       "rnr-retries-exceeded")
    try:
        both.client.connect(both.client.create(), "203.0.113.9", [77])
    except Fail:
        pass
    check(monitor.wait("connect-failed")["errno"] in
          (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ETIMEDOUT))


main()
