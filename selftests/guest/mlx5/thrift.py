# SPDX-License-Identifier: GPL-2.0
"""Reads leave out commands that would tell nothing, and lose no count by it."""
# guest: icount
# only: 6.12 6.1
# slow: what_the_mac_does_not_show,any_mix_agrees_with_ethtool
import random
import time

from lib import check, eq, has, load, main, note, rocetel, row, wait_until
from lib.agreement import agrees
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import next_reads, poller, port, prio


def reads(nic):
    return poller(nic, "netdev")["reads"]


def await_reads(nic, count):
    before = reads(nic)
    wait_until(lambda: reads(nic) >= before + count, "reads", interval=0.3)


def test_commands_for_a_port():
    quiet, busy = nics = Mlx5(), Mlx5()
    busy.rate(rx_packets=10**6, tx_packets=10**6)
    load()
    wait_until(lambda: poller(quiet, "rdma")["interval_ms"] == 2000, "a rest")
    before = [(nic.commands(), reads(nic)) for nic in nics]
    await_reads(quiet, 10)
    each = [(nic.commands() - commands) / (reads(nic) - count)
            for nic, (commands, count) in zip(nics, before)]
    note(each)
    check(each[0] < 7.5 and each[1] < 14, each)

    for nic in nics:
        nic.add(prio=5, rx_eth_packets=1, rx_discards=2)
    quiet.add(ack_timeouts=1)
    await_reads(busy, 3)
    for nic in nics:
        has(prio(nic, 5)["hw"], rx_eth_packets=1, rx_discards=2)
    has(port(quiet)["hw"], rx_discards=2, ack_timeouts=1)
    busy.rate(rx_packets=0, tx_packets=0)
    for nic in nics:
        agrees(nic)


def test_a_little_roce_beside_much_else():
    """It starts on a priority that is left out of every other read."""
    nics = [Mlx5(pfc=[]) for _ in range(4)]
    for nic in nics:
        nic.rate(prio=0, rx_eth_packets=10**6)
    load()
    qpns = [nic.qps(tclass=160)[0] for nic in nics]
    await_reads(nics[0], 3)
    for nic in nics:
        nic.rate(prio=5, rx_packets=3000, rx_ce_packets=100)
        time.sleep(0.5)
    await_reads(nics[0], 4)
    for nic, qpn in zip(nics, qpns):
        has(row("qp show", link=nic.link, lqpn=qpn), prio=5)
        eq(prio(nic, 0).get("derived", {}).get("rx_ce_packets", 0), 0)


def test_what_the_mac_does_not_show():
    nic = Mlx5()
    load(interval_ms=200)
    next_reads(nic, 3)
    nic.raw("add", {"prio.rx_discards": 7, "tc.wred_discard": 4}, prio=3)
    nic.raw("add", {"prio.rx_frames": 9, "rfc2863.if_in_discards": 7}, prio=1)
    agrees(nic)


def test_any_mix_agrees_with_ethtool():
    chance = random.Random(1)
    nic = Mlx5(pfc=[3, 5])
    load(interval_ms=200)
    next_reads(nic)
    for _ in range(6):
        nic.rate(rx_packets=chance.choice([0, 10**6]))
        for _ in range(8):
            nic.add(prio=chance.randrange(8), **{chance.choice(
                ["rx_eth_packets", "tx_packets", "rx_discards"]):
                chance.choice([1, 10**5])})
            nic.pause(ms=chance.choice([1, 150]), prio=chance.choice([3, 5]))
            time.sleep(chance.random() / 3)
        nic.rate(rx_packets=0)
        time.sleep(0.2)
        agrees(nic)
    eq(rocetel("status")["losses"]["impossible_rises"], 0)


main(load_drivers)
