# SPDX-License-Identifier: GPL-2.0
# also: arm64:table_in_the_manual
"""Each driver's names, in each spelling, and the manual's table of them."""
from lib import (ROCETEL, check, cmd, eq, insmod, load, main, rocetel, row,
                 wait_until)
from lib.agreement import agrees, column, distinct, manual
from lib.polls import counters, poller, port, prio
from lib.simnic import SimNic
from lib.simnic_profiles import List

NEWEST = 7, 3


def filled(profile, like=NEWEST, **options):
    """A NIC on which every name, wanted or not, has a value of its own."""
    nic = SimNic(profile, like=like, pfc=range(8), pause_stats=False,
                 **options)
    nic.set(dict(distinct(f"{stat.list.name.lower()}:{stat.name}"
                          for stat in nic.stats
                          if stat.list != List.QP)))
    return nic


def test_table_in_the_manual():
    table = manual()
    nics = {profile: filled(profile, rx_pause=1) for profile in table
            if profile != "mlx5"}
    nics["mana"].set({"received_ecns": 77, "sent_cnps": 55})
    unlisted = {"mana": {(None, "rx_ce_packets"): 77,
                         (None, "tx_cnp_packets"): 55}}
    load()
    for profile, nic in nics.items():
        keys = set(agrees(nic, unlisted.get(profile, {})))
        if profile == "mlx4":
            # It shows link pause time only without PFC.
            nic.set_pfc([])
            keys |= set(agrees(nic))
        eq(sorted(column(keys).items() ^ table[profile].items()), [],
           f"{profile}'s column")
    eq([name for each in rocetel("status")["pollers"]
        for name in each.get("unmapped", [])], [], "unmapped names")


def test_older_kernels():
    nics = {(profile, like): filled(profile, like) for profile, like in (
        ("bnxt", (6, 1)), ("bnxt", (6, 12)), ("ice", (6, 1)), ("hns3", (6, 1)),
        ("i40e", (4, 14)))}
    load()
    for (profile, like), nic in nics.items():
        got = agrees(nic)
        if like == (6, 1):
            eq((None, "rx_cnp_packets") in got, profile == "ice",
               f"whether {profile} counts CNPs")


def test_intel_spellings():
    load()
    for driver in "ice", "i40e":
        for xon, xoff in (
                ("rx_priority_5_xon.nic", "rx_priority_5_xoff.nic"),
                ("port.rx_priority_5_xon_rx", "port.rx_priority_5_xoff_rx"),
                ("port.rx_priority_5_xon", "port.rx_priority_5_xoff"),
                ("port.rx-priority-5-xon", "port.rx-priority-5-xoff"),
                ("port-rx-xon_prio-5_events", "port-rx-xoff_prio-5_events")):
            nic = SimNic("i40e", driver=driver, addr=False,
                         ethtool=[(xon, 4), (xoff, 30)])
            counters(lambda: prio(nic, 5), rx_pause_frames=34,
                     rx_xoff_frames=30, rx_pause_us=None, tx_pause_frames=None)
            nic.remove()


def test_aliases():
    """Two spellings at once are one counter, not two parts of it."""
    load()
    nic = SimNic("bnxt", hw_counters=[
        ("tx_cnp_pkts", 9), ("np_cnp_sent", 9), ("cnp_rx_pkts", 4),
        ("seq_err_naks_rcvd", 20), ("packet_seq_err", 20), ("missing_resp", 1),
        ("res_oos_drop_count", 6)])
    counters(lambda: port(nic), tx_cnp_packets=9, rx_cnp_packets=4,
             rx_seq_naks=21, rx_out_of_sequence=6, rx_ce_packets=None)


def test_unknown_driver():
    load()
    nic = SimNic("unknown")
    nic.add(rx_xoff_frames=5, rx_xon_frames=1, tx_link_xoff_frames=8)
    counters(lambda: prio(nic), rx_pause_frames=6)
    counters(lambda: port(nic), tx_link_pause_frames=8)
    eq(prio(nic)["pfc"], True)
    check("acme_rx_pfc_0" in poller(nic, "netdev")["unmapped"])
    check("acme_rx_pfc_0" in cmd([ROCETEL, "status"]).stdout)


def test_swapped_dcbnl():
    load()
    nic = SimNic("ixgbe")
    nic.add(rx_xoff_frames=5, tx_xoff_frames=2)
    counters(lambda: prio(nic), rx_xoff_frames=5, tx_xoff_frames=2)


def test_unfilled_dcbnl():
    load()
    nic = SimNic("qede")
    nic.add(rx_xoff_frames=5)
    counters(lambda: port(nic), rx_pause_frames=5)
    eq((prio(nic)["pfc"], prio(nic).get("hw")), (True, None))


def test_source_ports():
    """The common rule folds the flow label; mlx4 folds the QP numbers."""
    load()
    for profile, sport in (("ice", 0xe341), ("hns3", 0xe341), ("ionic", 0xe341),
                           ("mana", 0xe341), ("erdma", 0xe341),
                           ("mlx4", 0xc000 | 0x3444 ^ 0x0200),
                           ("bnxt", None), ("qede", None)):
        nic = SimNic(profile)
        nic.qps(lqpn=0x123456, rqpn=0x200, flow_label=0x12345)
        qp = wait_until(lambda: row("qp show", link=nic.link, state="RTS"))
        eq(qp.get("sport"), sport, profile)
        nic.remove()


main(lambda: insmod("simnic"))
