# SPDX-License-Identifier: GPL-2.0
# check: healthy_nics
# timeout: 300
"""Plant each fault in one simulated NIC, and a near miss in another."""

import os
import re

from _ask import alarms, doctor, ids, settle
from lib import cmd, check, eq, insmod, load, main, row, wait_until
from lib.simnic import SimNic, bond

PACKETS = 8000000
BYTES = PACKETS * 1000
WARNING, CRITICAL = "warning", "critical"


def setup():
    insmod("simnic")
    load(interval_ms=100, fast_ms=50, budget_permille=500)


def busy(profile="mlx5", prio=3, tclass=106, **options):
    """A sound NIC at 64% of its speed, which ECN keeps in check."""
    nic = SimNic(profile, **{"watchdog_ms": 100, **options})
    nic.qps(2, tclass=tclass, owner="ko2iblnd")
    nic.rate(prio, rx_packets=PACKETS, tx_packets=PACKETS, rx_bytes=BYTES,
             tx_bytes=BYTES, rx_ce_packets=50000, tx_cnp_packets=5000,
             rx_cnp_packets=5000)
    return nic


def pulse(nic, percent, **how):
    nic.pause(ms=percent / 10, gap_ms=10 - percent / 10, count=100000, **how)


def examine(*nics):
    settle(*(nic.name for nic in nics))
    return doctor()


def only(name, ill, *sound, severity=WARNING):
    """Only the ill NIC has an alarm, and only this one, which is returned."""
    findings = examine(ill, *sound)
    eq(alarms(findings, ill.name), {name: severity}, "alarms")
    for nic in sound:
        eq(alarms(findings, nic.name), {}, f"alarms of {nic.name}")
    return row(findings, id=name, netdev=ill.name)


def cure(finding, nic):
    """Run the commands in the advice, and see the alarm go."""
    commands = re.findall(r'"((?:dcb|ethtool) [^"]*)"', finding["advice"])
    check(commands, finding["advice"])
    for command in commands:
        cmd(command)
    eq(alarms(examine(nic), nic.name), {}, f"alarms after {commands}")


def test_healthy_nics():
    nics = [busy(profile) for profile in ("mlx5", "mlx4", "bnxt", "ice")]
    nics.append(SimNic(watchdog_ms=100))
    pulse(nics[0], 2, xoff_per_s=0)
    nics[0].rate(0, tx_eth_packets=10000, rx_discards=100)
    findings = examine(*nics)
    eq(alarms(findings), {})
    unjudged = row(findings, id="not-judged", netdev=nics[1].name)["checks"]
    check({"cnp-not-sent", "not-ecn-capable"} <= set(unjudged), unjudged)
    eq(row(findings, id="not-judged", netdev=nics[0].name)["checks"],
       ["not-ecn-capable", "reordering"])


def test_wrong_traffic_class():
    table = {0: 0, 26: 3}
    ill = busy(prio=0, tclass=2, dscp=table)
    overridden = busy(prio=3, tclass=2, dscp=table)
    overridden.rate(0, tx_eth_packets=PACKETS)
    finding = only("roce-on-lossy-priority", ill, overridden)
    eq((finding["prio"], finding["jobs"]),
       (0, [{"owner": "ko2iblnd", "qps": 2}]))
    check("traffic class 106" in finding["advice"], finding)


def test_wrong_trust_mode():
    ill, sound = busy(prio=0, dscp={}), busy(dscp={})
    finding = only("roce-on-lossy-priority", ill, sound)
    check(f"dev {ill.name} dscp-prio 26:3" in finding["advice"], finding)


def test_lossy_throughout():
    ill, sound = busy(pfc=[]), busy(pfc=[])
    ill.rate(rx_out_of_sequence=1000)
    findings = examine(ill, sound)
    eq(alarms(findings, ill.name),
       {"roce-on-lossy-priority": WARNING, "packet-loss": WARNING})
    eq(row(findings, id="roce-on-lossy-priority",
           netdev=sound.name)["severity"], "info")


def test_pfc_on_all_priorities():
    ill = busy(pfc=range(8))
    cure(only("pfc-on-all-priorities", ill, busy(pfc=[3, 4])), ill)


def test_global_pause():
    ill = busy(pfc=[], rx_pause=1, tx_pause=1)
    down = SimNic(pfc=[], rx_pause=1, tx_pause=1, addr=False)
    cure(only("global-pause", ill, down), ill)


def test_no_pfc_watchdog():
    ill = busy(watchdog_ms=0)
    cure(only("no-pfc-watchdog", ill, busy(watchdog_ms=0, pfc=[])), ill)


def test_pfc_before_ecn():
    ill, marked, idle = busy(), busy(), SimNic(watchdog_ms=100)
    ill.rate(rx_ce_packets=0, tx_cnp_packets=0, rx_cnp_packets=0)
    for nic in ill, marked, idle:
        pulse(nic, 2.5)
    eq(only("pfc-before-ecn", ill, marked, idle)["prio"], 3)


def test_ecn_too_eager():
    ill, full, paused = busy(), busy(), busy()
    full.rate(rx_ce_packets=PACKETS // 2)
    for nic in ill, paused:
        nic.rate(rx_packets=PACKETS // 10, rx_bytes=BYTES // 10,
                 rx_ce_packets=PACKETS // 20)
    pulse(paused, 2)
    load = only("ecn-too-eager", ill, full, paused)["evidence"]["load"]
    check(0.03 < load < 0.13, f"a load of {load}, for 0.064")


def test_cnp_not_sent():
    ill, few = busy(), busy()
    ill.rate(tx_cnp_packets=0)
    few.rate(tx_cnp_packets=0, rx_ce_packets=10)
    eq(only("cnp-not-sent", ill, few)["evidence"]["tx_cnp_packets"], 0)


def test_cnp_ignored():
    ill, few = busy(), busy()
    ill.rate(rx_cnp_packets=0, rx_cnp_ignored=5000)
    few.rate(rx_cnp_ignored=200)
    only("cnp-ignored", ill, few)


def test_cnp_without_ecn():
    ill, some = busy(), busy()
    ill.rate(slow_restart_cnps=5000)
    some.rate(slow_restart_cnps=1000)
    only("cnp-without-ecn", ill, some)
    ill.rate(slow_restart_cnps=0, rx_ce_packets=0)
    only("cnp-without-ecn", ill)


def test_slow_receiver_and_its_victim():
    for name, way in ("slow-receiver", "tx"), ("paused-by-fabric", "rx"):
        ill, brief = busy(), busy()
        pulse(ill, 30, way=way)
        pulse(brief, 2, way=way)
        finding = only(name, ill, brief)
        eq((finding["prio"], finding["direction"]), (3, way))
        check(0.2 < finding["evidence"]["paused_share"] < 0.45, finding)
        ill.remove()


def test_pause_storm():
    stuck, intel, hard_pressed, fired = (busy(), busy("ice"), busy("ice"),
                                         busy())
    for nic in stuck, intel:
        nic.pause(ms=600000)
    pulse(hard_pressed, 60)
    fired.rate(pause_storm_errors=10)
    findings = examine(stuck, intel, hard_pressed, fired)
    for nic in stuck, intel, fired:
        eq(alarms(findings, nic.name), {"pause-storm": CRITICAL}, nic.name)
    eq(alarms(findings, hard_pressed.name), {"paused-by-fabric": WARNING})
    check(row(findings, id="pause-storm",
              netdev=intel.name)["evidence"]["estimated"])


def test_packet_loss():
    # Linux 6.1's mlx5 does not count QPs that run out of retries.
    ill, rare = busy(like=(6, 12)), busy()
    ill.rate(rx_seq_naks=1000)
    rare.rate(rx_seq_naks=5)
    only("packet-loss", ill, rare)
    ill.rate(ack_timeouts=80, retries_exceeded=10)
    only("packet-loss", ill, severity=CRITICAL)
    ill.rate(rx_seq_naks=0, ack_timeouts=0, retries_exceeded=0,
             rx_discards=1000)
    check("dcb buffer" in only("packet-loss", ill)["advice"])


def test_receiver_not_ready():
    ill, rare = busy(), busy()
    ill.rate(rx_out_of_buffer=20000)
    rare.rate(rx_out_of_buffer=200)
    check("here" in only("receiver-not-ready", ill, rare)["summary"])


def test_unseen_qps_and_no_rdma():
    devx, idle, seen, plain = (SimNic(), SimNic(), busy(),
                               SimNic("i40e", pfc=range(8)))
    devx.rate(rx_packets=PACKETS, tx_packets=PACKETS)
    findings = examine(devx, idle, seen, plain)
    eq(row(findings, id="unseen-qps", severity="info")["netdev"], devx.name)
    eq(row(findings, id="no-rdma", severity="info")["netdev"], plain.name)
    eq(alarms(findings, plain.name), {"pfc-on-all-priorities": WARNING})


def test_bond():
    members = [SimNic(addr=False, watchdog_ms=100),
               SimNic(addr=False, watchdog_ms=100, link=False)]
    bond("bond0", members, "10.9.9.1/24")
    members[0].qps(3, pid=os.getpid())
    members[0].rate(rx_packets=PACKETS, rx_cnp_packets=5000, rx_seq_naks=5)
    pulse(members[1], 30)
    settle("bond0", *(member.name for member in members))
    findings = doctor("for 0.5 dev bond0")
    eq(alarms(findings), {"paused-by-fabric": WARNING})
    job, = row(findings, id="paused-by-fabric", netdev=members[1].name)["jobs"]
    eq((job["pid"], job["qps"]), (os.getpid(), 3))
    check("no-rdma" not in ids(findings, members[1].name), findings)


def test_recorder():
    """A storm that has ended is gone from a watch, but not from the record."""
    nic = busy()
    settle(nic.name)
    nic.pause(ms=700)
    wait_until(lambda: row("prio show", netdev=nic.name,
                           prio=3)["hw"]["rx_pause_transitions"], "its end")
    eq(alarms(examine(nic)), {})
    findings = doctor(f"last 600 dev {nic.name}")
    eq(alarms(findings), {"pause-storm": CRITICAL})
    eq(row(findings, id="pause-storm")["evidence"]["rx_pause_us"], 700000)
    check("cnp-ignored" in row(findings, id="not-judged")["checks"], findings)


def test_unread_driver_is_unknown():
    nic = busy()
    settle(nic.name)
    nic.fault("port_stats", error=5)
    findings = doctor()
    eq(ids(findings, nic.name), {"stale-counters"})


main(setup)
