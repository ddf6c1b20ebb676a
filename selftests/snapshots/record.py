# SPDX-License-Identifier: GPL-2.0
"""Plant faults on the real mlx5 drivers, and save snapshots for host tests.

"make snapshots" runs this. Each case is a scene, with a file of its name. A
NIC's name says what it is for; most scenes have a fault and a near miss.
"""

import contextlib
import gzip
import sys
import time
from typing import Any

from lib import (RESULTS, ROCETEL, cmd, frames, load, main, rocetel, row,
                 unload, wait_until)
from lib.fabric import Pair
from lib.ktap import Fail
from lib.mlx5 import Mlx5, lag
from lib.qps import Connections, Owner

PACKETS = 8000000
BYTES = PACKETS * 1000
NOBODY = "setpriv --bounding-set -net_admin"


def idle(name: str, **options: Any) -> Mlx5:
    nic = Mlx5(name, **options)
    nic.set_watchdog(100)
    return nic


def busy(name: str, prio: int = 3, tclass: int = 106, **options: Any) -> Mlx5:
    """A sound NIC at 64% of its speed, which ECN keeps in check."""
    nic = idle(name, **options)
    nic.qps(2, tclass=tclass, owner="ko2iblnd")
    nic.rate(prio, rx_packets=PACKETS, tx_packets=PACKETS, rx_bytes=BYTES,
             tx_bytes=BYTES, rx_ce_packets=50000, tx_cnp_packets=5000,
             rx_cnp_packets=5000)
    return nic


def pulse(nic: Mlx5, percent: float, **how: Any) -> None:
    nic.pause(ms=percent / 10, gap_ms=10 - percent / 10, count=100000, **how)


def start() -> None:
    """Few readings keep the files small."""
    load(fast_ms=1000, budget_permille=500)
    wait_until(lambda: all(poller["reads"] > 1
                           for poller in rocetel("status")["pollers"]))


def save(words: str = "for 3", prefix: str = "", suffix: str = "") -> None:
    scene = sys._getframe(1).f_code.co_name.removeprefix("test_")
    text = cmd(f"{prefix} {ROCETEL} snapshot {words}").stdout
    with open(f"{RESULTS}/{scene}{suffix}.json.gz", "wb") as file:
        file.write(gzip.compress(text.encode(), mtime=0))


def test_healthy() -> None:
    for index in range(8):
        nic = idle(f"ens{index}np0", link=f"mlx5_{index}", speed=400000)
        nic.qps(4, job=nic.job("train"))
        nic.rate(rx_packets=PACKETS, tx_packets=PACKETS, rx_bytes=4 * BYTES,
                 tx_bytes=3 * BYTES)
    start()
    save()


def test_rails() -> None:
    """An idle span, which host/incidents.py fills in."""
    for index in range(8):
        nic = idle(f"ens{index}np0", link=f"mlx5_{index}", speed=400000)
        cmd(f"ip link set {nic.name} mtu 4200")
        nic.qps(2, job=nic.job("train"))
    start()
    save("for 5")


def test_classes() -> None:
    busy("lossy", prio=0, tclass=2)
    busy("overridden", tclass=2).rate(0, tx_eth_packets=PACKETS)
    busy("untrusting", prio=0, dscp={})
    busy("trusting_pcp", dscp={})
    for name, gaps in ("no_pfc_losing", 1000), ("no_pfc", 0):
        busy(name, pfc=[]).rate(rx_out_of_sequence=gaps)
        cmd(f"ethtool -A {name} rx off tx off")
    start()
    save()


def test_ecn() -> None:
    unmarked = busy("unmarked")
    unmarked.rate(rx_ce_packets=0, tx_cnp_packets=0, rx_cnp_packets=0)
    for nic in unmarked, busy("marked"), idle("idle"):
        pulse(nic, 2.5)
    busy("full").rate(rx_ce_packets=PACKETS // 2)
    for nic in busy("eager"), busy("paused"):
        nic.rate(rx_packets=PACKETS // 10, rx_bytes=BYTES // 10,
                 rx_ce_packets=PACKETS // 20)
    pulse(nic, 2)
    start()
    save()


def test_cnps() -> None:
    busy("silent").rate(tx_cnp_packets=0)
    busy("few_marks").rate(tx_cnp_packets=0, rx_ce_packets=10)
    busy("ignoring").rate(rx_cnp_packets=0, rx_cnp_ignored=5000)
    busy("few_ignored").rate(rx_cnp_ignored=200)
    busy("restarting").rate(slow_restart_cnps=5000)
    busy("few_restarts").rate(slow_restart_cnps=1000)
    busy("unprompted").rate(rx_ce_packets=0)
    start()
    save()


def test_pauses() -> None:
    for way in "tx", "rx":
        pulse(busy(f"heavy_{way}"), 30, way=way)
        pulse(busy(f"brief_{way}"), 2, way=way)
    busy("stuck").pause(ms=600000)
    busy("fired").rate(pause_storm_errors=10)
    start()
    save()


def test_loss() -> None:
    busy("naks").rate(rx_seq_naks=1000)
    busy("rare_naks").rate(rx_seq_naks=5)
    busy("failing").rate(rx_seq_naks=1000, ack_timeouts=80,
                         retries_exceeded=10)
    busy("discarding").rate(rx_discards=1000)
    busy("lossy_discards").rate(0, tx_eth_packets=10000, rx_discards=100)
    busy("not_ready").rate(rx_out_of_buffer=20000)
    busy("rarely_unready").rate(rx_out_of_buffer=200)
    idle("devx").rate(rx_packets=PACKETS, tx_packets=PACKETS)
    start()
    save()


def test_aftermath() -> None:
    """Each NIC has a job that died, in its own way."""
    names = "stormy", "unplugged", "lossy", "silent", "devx"
    nics = [idle(name, link=f"mlx5_{at}", addr=f"10.7.{at}.1/24")
            for at, name in enumerate(names)]
    stormy, unplugged, lossy, silent, devx = nics
    start()
    jobs = [nic.job("train") for nic in nics[:4]]
    for at, (nic, job) in enumerate(zip(nics, jobs)):
        nic.qps(1, job=job, dst=f"10.7.{at}.2", lqpn=0x1a3)
        nic.qps(1, job=job, dst=f"10.7.{at}.3")
    kernel = [*stormy.qps(1, dst="10.7.0.50", owner="ko2iblnd"),
              *stormy.qps(1, dst="10.7.0.60", owner="nvme_rdma")]
    time.sleep(3)
    stormy.pause(ms=4000)
    silent.pause(ms=4000, prio=5)
    unplugged.carrier(False)
    lossy.add(rx_seq_naks=900)
    wait_until(lambda: len(rocetel("events pause-storm-end dev stormy")))
    for nic in nics[:4]:
        nic.fail_qp(0x1a3)
    devx.add(ack_timeouts=8, retries_exceeded=1)
    wait_until(lambda: len(rocetel("events qp-error unplaced-qp-error")) == 5)
    for job in jobs[:3]:
        job.kill()
    for qpn in kernel:
        stormy.destroy(qpn)
    for peer in "10.7.3.99", "10.99.0.1":
        job = silent.job("launch")
        with contextlib.suppress(Fail):
            job.connect(job.create(), peer, [17])
    time.sleep(2)
    save("")


def test_bond() -> None:
    first, second = Mlx5.two_ports()
    for nic in first, second:
        nic.set_watchdog(100)
    lag("bond0", [first, second], "10.9.9.1/24")
    first.qps(3, job=first.job("train"))
    first.rate(rx_packets=PACKETS, rx_cnp_packets=5000, rx_seq_naks=5)
    pulse(second, 30)
    idle("other")
    start()
    save("for 3 dev bond0")


def test_mixed() -> None:
    """Every kind of row, and names that are hard to store."""
    nic = Mlx5("eth2", link="mlx5_0")
    pair = Pair()
    start()
    own = nic.qps(2, job=nic.job("train"), dst="10.55.0.77")
    nic.qps(3, dst="10.56.1.9")
    for qpn in own:
        cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    wait_until(lambda: "hw" in row("qp", netdev="eth2", lqpn=own[1]))
    nic.rate(qp=own[0], rx_seq_naks=1000)
    nic.rate(qp=own[1], rx_seq_naks=4000)
    nic.rate(rx_bytes=10**9, rx_packets=10**6, rx_ce_packets=50000,
             tx_cnp_packets=500)
    pulse(nic, 25)
    doomed = nic.qps(1, owner="ko2iblnd")

    soft = Connections(pair.a, Owner(pair.b, 'a"\\xff\x1b[2J\udcff'), 4)
    soft.send(5)
    pair.b.inject(frames.roce(pair.a.address, pair.b.address, qpn, psn=psn,
                              ecn=frames.CE, mac=pair.b.mac)
                  for qpn, count in zip(soft.rqpns, [3, 0, 9, 5])
                  for psn in range(count))
    pair.b.inject([frames.roce("2001:db8::1", "2001:db8::2", 77, dscp=8)])
    time.sleep(4)
    nic.destroy(doomed)
    save()
    save("", suffix="-plain")
    save("last 3", NOBODY, "-unprivileged")
    unload()


main()
