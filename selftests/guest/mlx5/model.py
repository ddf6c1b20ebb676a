# SPDX-License-Identifier: GPL-2.0
"""The firmware model itself, as ethtool, dcb and rdma see it."""
import errno

from lib import check, cmd, cmd_json, eq, main, read, wait_until
from lib.mlx5 import Mlx5, load_drivers
from lib.simnic import RUNNING, ethtool_stats, rdma_stats


def test_pauses():
    nic = Mlx5(speed=400000)
    nic.pause(ms=20, count=3, gap_ms=5, step_ms=50)
    wait_until(lambda: ethtool_stats(nic.name)["rx_prio3_pause_duration"]
               == 60000, "three pauses")
    shown = ethtool_stats(nic.name)
    eq(shown["rx_prio3_pause_transition"], 3)
    eq(shown["rx_prio3_pause"], 3 * (1 + 120 + 1))
    check("rx_prio4_pause" not in shown and "rx_global_pause" not in shown)
    eq(read(f"/sys/class/net/{nic.name}/speed"), "400000")


def test_qps():
    nic = Mlx5()
    job = nic.job()
    kernel, user = nic.qps(2)[0], nic.qps(job=job)[0]
    nic.fail_qp(kernel)
    qps = {qp["lqpn"]: qp for qp in cmd_json("rdma -j resource show qp")}
    eq([qps[qpn]["state"] for qpn in (kernel, kernel + 1, user)],
       ["ERR", "RTS", "RTS"])
    eq((qps[user]["pid"], qps[kernel]["comm"]), (job.pid, "rdma_cm"))
    eq(rdma_stats(nic.link)["local_ack_timeout_err"], 8)
    eq(nic.contexts()[user]["dscp"], 26)
    nic.fault("QUERY_Q_COUNTER", error=errno.EIO)
    check(cmd(f"rdma statistic show link {nic.link}", check=False).returncode)


def test_counter_sets():
    nic = Mlx5(max_sets=1)
    bound, other = nic.qps(2)
    bind = f"rdma statistic qp bind link {nic.link} lqpn"
    cmd(f"rdma statistic set link {nic.link} optional-counters cc_rx_ce_pkts")
    cmd(f"{bind} {bound}")
    check(cmd(f"{bind} {other}", check=False).returncode, "a second set")
    nic.add(qp=bound, rx_seq_naks=5, rx_ce_packets=7)
    nic.add(qp=other, rx_seq_naks=1, rx_ce_packets=2)

    own = cmd_json(f"rdma -j statistic qp show link {nic.link}")[0]
    eq((own["packet_seq_err"], own["np_ecn_marked_roce_packets"]), (5, 0))
    eq(own.get("cc_rx_ce_pkts"), 7 if RUNNING >= (6, 15) else None)
    nic.destroy(bound)
    port = rdma_stats(nic.link)
    eq([port[name] for name in ("packet_seq_err", "cc_rx_ce_pkts",
                                "np_ecn_marked_roce_packets")], [6, 9, 9])


main(load_drivers)
