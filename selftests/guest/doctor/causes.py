# SPDX-License-Identifier: GPL-2.0
# slow: a_link_that_flaps_and_falls,a_port_that_was_set_down_is_cured
"""What a host can see of its links and settings, and cures run as printed.

host/incidents.py has the rules' thresholds, and mlx5/counters.py the counters.
"""

import os
import re
import socket
import struct

from _ask import alarms, doctor
from lib import (check, cmd, cmd_json, defer, eq, has, load, main, read, row,
                 wait_until)
from lib.mlx5 import Mlx5
from lib.module import modprobe
from lib.polls import counters
from lib.simnic import SimNic


def port(nic):
    return row("-d port show", netdev=nic.name)


def sound(**options):
    nic = Mlx5(**options)
    nic.set_watchdog(100)
    return nic


def give_dcbx_to_firmware(nic):
    """DCB_CMD_SDCBX with a mode of 0, for which dcb has no words."""
    name = nic.name.encode()
    body = struct.pack("BBxxHH16sHHI", 0, 23, 20, 1, name, 5, 14, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW) as sock:
        sock.send(struct.pack("IHHII", 16 + len(body), 79, 1, 0, 0) + body)


def cure(finding):
    commands = re.findall(r'"([^"]*)"', finding["advice"])
    check(commands, finding)
    for command in commands:
        done = cmd(["sh", "-c", command], check=False)
        # See dcb() in lib/mlx5.py.
        check(not done.returncode or "write: Protocol error" in done.stderr,
              done)


def faults():
    findings = [one for one in doctor() if one["severity"] != "info"]
    return findings, {(one["netdev"], one.get("setting", one["id"]))
                      for one in findings}


def test_odd_ports_are_cured():
    jumbo, other_prio, no_table, wrong_table, narrow = nics = [
        sound(addr="10.77.0.1/24"), sound(pfc=[4], addr="10.77.0.2/24"),
        sound(dscp={}), sound(dscp={26: 5}), sound()]
    cmd(f"ip link set {jumbo.name} mtu 4200")
    give_dcbx_to_firmware(other_prio)
    # The firmware now runs DCBX, and refuses this.
    cmd(f"dcb pfc set dev {other_prio.name} prio-pfc all:off 3:on", check=False)
    narrow.control("pcie 3 4")
    # Emulated firmware is so slow that five NICs would use up the default.
    load(budget_permille=300)
    wait_until(lambda: all("trust" in port(nic) for nic in nics), "settings")

    about = cmd(f"ethtool -i {jumbo.name}").stdout
    has(port(jumbo), netdev_mtu=4200, trust="dscp", host_dcbx=True,
        max_speed_mbps=100000, admin_up=True, address="10.77.0.1",
        prefix_len=24, gid_index=jumbo.job().gid_index, pci_id="15b3:101d",
        pcie_speed_mts=16000, pcie_width=16, cnp_obey_mask=None,
        firmware=re.search("firmware-version: (.*)", about)[1])
    has(port(other_prio), host_dcbx=False, pfc_mask=1 << 4)
    has(port(no_table), trust="pcp")
    has(port(narrow), pcie_speed_mts=8000, pcie_width=4, pcie_max_width=16,
        pcie_device=narrow.bus)

    findings, found = faults()
    eq(found, {(jumbo.name, "netdev_mtu"), (jumbo.name, "arp-flux"),
               (other_prio.name, "pfc_mask"), (other_prio.name, "arp-flux"),
               (no_table.name, "dscp_table"), (wrong_table.name, "dscp_table"),
               (narrow.name, "pcie-degraded")})
    narrow.control("pcie 4 16")
    for finding in findings:
        if finding["id"] != "pcie-degraded":
            cure(finding)
    wait_until(lambda: not faults()[1], "the findings to go")
    eq(port(no_table)["dscp_table"], port(narrow)["dscp_table"])


def test_a_lossy_class_is_cured():
    modprobe("configfs", "rdma_cm")
    if not os.path.ismount("/sys/kernel/config"):
        cmd("mount -t configfs none /sys/kernel/config")
    nic = sound(dscp={})
    nic.qps(2)
    nic.rate(0, tx_packets=100000)
    load(budget_permille=300)
    finding = wait_until(lambda: row(doctor(), id="roce-on-lossy-priority",
                                     severity="warning"))
    folder = f"/sys/kernel/config/rdma_cm/{nic.ibdev}"
    cure(finding)
    eq(read(f"{folder}/ports/1/default_roce_tos"), "106")
    os.rmdir(folder)
    # The model has no data path, so the test moves the traffic.
    nic.rate(0, tx_packets=0)
    nic.rate(3, tx_packets=100000)
    wait_until(lambda: not alarms(doctor()), "the finding to go")
    eq(port(nic)["dscp_table"], [3 * (dscp == 26) for dscp in range(64)])

    # Only DOCA-OFED has these files.
    net = f"/sys/class/net/{nic.name}"
    files = {name: read(f"{net}/{name}") for name in ("ifindex", "flags")}
    cmd(f"mount -t tmpfs none {net}/")
    defer(cmd, f"umount {net}/")
    files |= {f"ecn/roce_{side}/enable/{prio}": int((side, prio) != ("rp", 3))
              for side in ("rp", "np") for prio in range(8)}
    for name, value in files.items():
        os.makedirs(os.path.dirname(f"{net}/{name}"), exist_ok=True)
        with open(f"{net}/{name}", "w") as file:
            print(value, file=file)
    has(port(nic), cnp_obey_mask=0xf7, cnp_send_mask=0xff)
    cure(row(doctor(), id="congestion-control-off", severity="warning"))
    eq(alarms(doctor()), {})


def test_a_link_that_flaps_and_falls():
    nic = sound()
    nic.qps()
    load()
    wait_until(lambda: port(nic)["up"], "the link")
    for up in (False, True) * 3:
        nic.carrier(up)
        wait_until(lambda: port(nic)["up"] == up, "the link to change")
    finding = row(doctor(), id="link-flapping", severity="warning")
    eq(finding["evidence"]["link_downs"], 3)
    nic.carrier(False)
    wait_until(lambda: not port(nic)["up"], "the link to fall")
    eq(alarms(doctor()), {"link-down": "critical"})
    eq(port(nic)["carrier_downs"],
       int(read(f"/sys/class/net/{nic.name}/carrier_down_count")))


def test_a_port_that_was_set_down_is_cured():
    nic = sound()
    nic.qps()
    load()
    wait_until(lambda: port(nic)["up"], "the link")
    cmd(f"ip link set {nic.name} down")
    wait_until(lambda: not port(nic)["admin_up"], "the port to be down")
    cure(row(doctor(), id="link-down"))
    wait_until(lambda: port(nic)["up"] and not alarms(doctor()), "the cure")


def test_a_slow_poller_is_asked():
    nic = sound()
    nic.raw("rate", {"ieee.a_frame_check_sequence_errors": 100})
    load(interval_ms=60000, budget_permille=500)
    counters(lambda: port(nic), rx_ce_packets=0, rx_symbol_errors=0)
    evidence = wait_until(lambda: row(doctor("for 1"), id="link-errors",
                                      severity="warning"))["evidence"]
    check(0.7e-9 < evidence["ber_after_fec"] < 1.3e-9, evidence)


def test_standard_statistics():
    nic, silent = SimNic("bnxt", link_errors=7), SimNic("bnxt")
    load()
    groups, = cmd_json(f"ethtool --json -S {nic.name} --groups eth-mac eth-phy")
    counters(lambda: port(nic), fec_corrections=7000,
             fec_uncorrectable_blocks=49,
             rx_crc_errors=groups["eth-mac"]["FrameCheckSequenceErrors"],
             rx_symbol_errors=groups["eth-phy"]["SymbolErrorDuringCarrier"])
    has(port(nic), max_speed_mbps=400000, netdev_mtu=1500)
    counters(lambda: port(silent), rx_pause_frames=0, rx_crc_errors=None,
             fec_corrections=None, link_down_events=None)


main()
