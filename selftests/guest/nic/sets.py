# SPDX-License-Identifier: GPL-2.0
"""qp track and qp hunt on drivers other than mlx5."""
# slow: hunt_with_one_set
from lib import (ROCETEL, check, cmd, defer, eq, insmod, load, main, rocetel,
                 row, wait_until)
from lib.polls import counters, next_reads, port
from lib.simnic import SimNic, rdma_stats


def setup():
    insmod("simnic")
    load()


def running(profile, count=1, **options):
    nic = SimNic(profile, **options)
    defer(rocetel, "qp untrack")
    qpns = nic.qps(count)
    wait_until(lambda: len(rocetel(f"qp show link {nic.link}")) == count)
    return nic, qpns


def test_ionic_counts_from_birth():
    nic, (qpn,) = running("ionic")
    nic.add(qp=qpn, rx_ce_packets=3)
    rocetel(f"qp track lqpn {qpn}")
    counters(lambda: row("qp show", lqpn=qpn), rx_ce_packets=3)
    nic.add(qp=qpn, rx_ce_packets=4)
    counters(lambda: row("qp show", lqpn=qpn), rx_ce_packets=7)
    counters(lambda: port(nic), rx_ce_packets=7)
    rocetel("qp untrack")
    next_reads(nic)
    eq(port(nic)["hw"]["rx_ce_packets"], 7)
    eq(rdma_stats(nic.link)["rx_rdma_ecn_pkts"], 7)


def test_hunt_with_one_set():
    nic, qpns = running("ionic", 4, max_sets=1)
    nic.add(qp=qpns[0], rx_ce_packets=5000)
    nic.rate(qp=qpns[2], rx_ce_packets=1000)
    eq([qp["lqpn"] for qp in rocetel("qp hunt for 0.3 yes")["qps"]], [qpns[2]])


def test_drivers_without_sets():
    for profile in "bnxt", "qede":
        nic, _ = running(profile)
        for verb in "track", "hunt yes":
            done = cmd(f"{ROCETEL} qp {verb} dev {nic.name}", check=False)
            check(done.returncode == 2 and "Found" not in done.stdout and
                  "only mlx5 and ionic" in done.stderr, done)


main(setup)
