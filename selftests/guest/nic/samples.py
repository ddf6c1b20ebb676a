# SPDX-License-Identifier: GPL-2.0
"""Output captured from real NICs, replayed through the simulated one."""
# needs: samples
import itertools
import json
import re

from lib import data, eq, load, main, read, rocetel, wait_until
from lib.agreement import agrees, distinct, shown
from lib.polls import counters, next_reads, port, prio
from lib.simnic import SimNic

# With no mlx5 firmware behind it, the module reads such a NIC by ethtool.
MLX5 = dict(profile="unknown", driver="mlx5_core", driver_id=1, dcb=0,
            private_stats=1)
SERIALS = itertools.count()


def lines(name, separator=":"):
    pairs = (line.strip().rpartition(separator)
             for line in read(data(name)).splitlines())
    return [(key, int(value)) for key, _, value in pairs
            if value.strip().isdigit()]


def replay(driver, where, pairs, link=True):
    """Check the sample's values, and distinct ones. Return the NIC that has
    the first, the NIC that has the second, and those."""
    values = distinct(name for name, _ in pairs)
    nics = [SimNic(**MLX5 if driver == "mlx5" else dict(profile=driver),
                   link=link and f"rdma{next(SERIALS)}", addr=False,
                   pause_stats=False,
                   **{"ethtool": [("other", 1)], where: each})
            for each in (pairs, values)]
    for nic in nics:
        agrees(nic)
    return *nics, dict(values)


def ethtool(profile, name):
    return replay(profile, "ethtool", lines(f"ethtool/{name}.txt"), link=False)


def test_mlx5():
    """By ethtool, link errors come from standard statistics, not by name."""
    link_errors = re.compile("crc_errors|symbol_err|corrected|link_down|_pci_")
    real, nic, values = replay(
        "mlx5", "ethtool", [pair for pair in
                            lines("ethtool/mlx5_cx4lx_ethq.txt")
                            if not link_errors.search(pair[0])], link=False)
    counters(lambda: prio(real, 0), rx_eth_bytes=2202570777997,
             tx_eth_packets=896117891, rx_pause_frames=None)
    counters(lambda: port(nic), rx_pause_frames=None,
             rx_link_pause_us=values["rx_global_pause_duration"])


def test_bnxt():
    _, nic, values = ethtool("bnxt", "bnxt_en_ethq")
    counters(lambda: prio(nic, 6), rx_eth_bytes=None, rx_discards=None,
             tx_pause_us=values["pfc_pri6_tx_duration_us"])


def test_ice():
    _, nic, values = ethtool("ice", "ice_ethq")
    counters(lambda: prio(nic, 7), rx_pause_us=None,
             tx_xoff_frames=values["tx_priority_7_xoff.nic"])


def test_i40e():
    _, nic, values = ethtool("i40e", "i40e_ethq")
    counters(lambda: prio(nic, 1),
             rx_pause_frames=values["port.rx_priority_1_xon"]
             + values["port.rx_priority_1_xoff"])


def test_ionic():
    for name in "ionic_pf_rocm", "ionic_vf_rocm":
        _, nic, values = ethtool("ionic", name)
        counters(lambda: prio(nic, 2), rx_pause_frames=None,
                 rx_pause_us=values["rx_pripause_2_1us_count"])


def test_not_roce():
    pairs = lines("ethtool/vmxnet3_duplicate_names_ethq.txt")
    bare = SimNic("unknown", driver="vmxnet3", ethtool=pairs, dcb=0,
                  pause_stats=False)
    with_dcb = SimNic("qede", link=False, ethtool=pairs)
    wait_until(lambda: prio(with_dcb).get("pfc"), "the settings")
    eq(shown(with_dcb), {})
    eq([each for each in rocetel("port show") if each["netdev"] == bare.name],
       [])


def test_rdma_statistic():
    for name in "ionic_rdma_statistic_rocm", "ionic_mlx5_rdma_statistic_amd":
        seen = set()
        for device in json.loads(read(data(f"hw_counters/{name}.json"))):
            profile = "mlx5" if "mlx5" in device.pop("ifname") else "ionic"
            del device["port"]
            if str(device) in seen:
                continue
            seen.add(str(device))
            real, nic, values = replay(profile, "hw_counters", device.items())
            marks = (values.get("rx_rdma_ecn_pkts")
                     or values["np_ecn_marked_roce_packets"])
            counters(lambda: port(nic), rx_ce_packets=marks)
            real.remove()
            nic.remove()


def sysfs(name):
    return [(path.rpartition("/")[2], value)
            for path, value in lines(f"hw_counters/{name}.txt")
            if "/hw_counters/" in path and not path.endswith("lifespan")]


def test_mlx5_sysfs():
    nic, _, _ = replay("mlx5", "hw_counters", sysfs("mlx5_sysfs_procfs"))
    counters(lambda: port(nic), rx_duplicates=41, ack_timeouts=131,
             rx_seq_naks=1, rx_out_of_sequence=1, slow_restart_cnps=131,
             rx_ce_packets=None, rx_cnp_packets=None)


def test_iwarp():
    """Its RDMA device is no RoCE port, and lends the netdev no counters."""
    nic = SimNic("i40e", link="i40iw0",
                 hw_counters=sysfs("i40iw_no_pma_node_exporter") +
                 [("ip4InPkts", 5)])
    next_reads(nic)
    eq((port(nic).get("link"), port(nic)["hw"].get("rx_packets")),
       (None, None))


main(load)
