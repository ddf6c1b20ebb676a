# SPDX-License-Identifier: GPL-2.0
"""Counters only rise, and stay true, whatever the driver does with them."""
from lib import check, eq, insmod, load, main, rocetel, wait_until
from lib.polls import counters, port, prio
from lib.simnic import SimNic

WRAP = 1 << 32


def losses(name):
    return rocetel("status")["losses"][name]


def test_wrap():
    nic = SimNic("mlx4")
    nic.set({"sq_num_tree": WRAP - 3, "sq_num_rree": WRAP - 9})
    load()
    counters(lambda: port(nic), retries_exceeded=2 * WRAP - 12)
    nic.add(retries_exceeded=10)
    counters(lambda: port(nic), retries_exceeded=2 * WRAP - 2)
    eq(losses("counter_resets"), 0, "resets")


def test_wrap_in_device_counters():
    nic = SimNic("mana", like=(7, 3))
    nic.set({"received_ecns": WRAP - 3})
    load()
    counters(lambda: port(nic), rx_ce_packets=WRAP - 3)
    nic.add(rx_ce_packets=10)
    counters(lambda: port(nic), rx_ce_packets=WRAP + 7)


def test_reset():
    """bnxt has mlx5's name for this counter, but 64 bits, so it never wraps."""
    nic = SimNic("bnxt", like=(7, 3))
    nic.set({"local_ack_timeout_err": WRAP - 3,
             "pfc_pri3_rx_duration_us": 500})
    load()
    counters(lambda: port(nic), ack_timeouts=WRAP - 3)
    counters(lambda: prio(nic), rx_pause_us=500)
    nic.reset()
    nic.add(ack_timeouts=7, rx_pause_us=20)
    counters(lambda: port(nic), ack_timeouts=WRAP + 4)
    counters(lambda: prio(nic), rx_pause_us=520)
    check(losses("counter_resets"), "no reset was counted")


def test_rdma_driver_reload():
    """The hardware's count may start again, or go on."""
    nic = SimNic("ice")
    nic.add(rx_ce_packets=100)
    load()
    counters(lambda: port(nic), rx_ce_packets=100)
    for count, total in (5, 105), (6, 106):
        nic.remove_rdma()
        wait_until(lambda: "link" not in port(nic), "the link to go")
        nic.set({"RxECNMrkd": count})
        nic.add_rdma(nic.ibdev)
        counters(lambda: port(nic), rx_ce_packets=total)


def test_all_ones():
    load()
    for profile, name, counter, find in (
            ("mlx4", "rx_pause_duration_prio_3", "rx_pause_us", prio),
            ("ionic", "rx_rdma_ecn_pkts", "rx_ce_packets", port)):
        nic = SimNic(profile)
        nic.add(**{counter: 40})
        counters(lambda: find(nic), **{counter: 40})
        nic.unreadable(name)
        counters(lambda: find(nic), **{counter: None})
        nic.add(**{counter: 2})
        nic.unreadable(name, False)
        counters(lambda: find(nic), **{counter: 42})


def test_names_change_between_calls():
    """The driver writes 48 more entries than it has just counted, or fewer."""
    nic = SimNic("mlx4", pfc=[])
    nic.add(rx_eth_bytes=3000, rx_pause_us=70)
    load()
    counters(lambda: prio(nic), rx_eth_bytes=3000)
    for time in 70, None:
        discarded = losses("samples_discarded")
        nic.option(flip_pfc=1 << 3)
        counters(lambda: prio(nic), rx_pause_us=time, rx_eth_bytes=3000)
        check(losses("samples_discarded") > discarded, "nothing was discarded")
    eq(losses("counter_resets"), 0, "resets")


def test_queues_are_not_priorities():
    nic = SimNic("bnxt")
    load()
    nic.add(rx_eth_bytes=500)
    nic.add(rx_eth_bytes=70, prio=5)
    counters(lambda: prio(nic), rx_eth_bytes=500)
    counters(lambda: port(nic), rx_eth_bytes=570)
    for number in 0, 1, 5:
        counters(lambda: prio(nic, number), rx_eth_bytes=None, rx_pause_us=0)


main(lambda: insmod("simnic"))
