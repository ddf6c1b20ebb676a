# SPDX-License-Identifier: GPL-2.0
# check: advice_cures
# slow: other_vendors
"""Doctor on live NICs: advice that is followed, and the other vendors.

host/doctor.py has each fault of mlx5, on snapshots.
"""

import re

from _ask import alarms, doctor, ids, settle
from lib import check, cmd, eq, load, main, row, wait_until
from lib.mlx5 import Mlx5, dcb
from lib.simnic import SimNic

PACKETS = 8000000
BYTES = PACKETS * 1000
WARNING, CRITICAL = "warning", "critical"


def busy(profile):
    """A sound NIC at 64% of its speed, which ECN keeps in check."""
    nic = SimNic(profile, watchdog_ms=100)
    nic.qps(2, owner="ko2iblnd")
    nic.rate(rx_packets=PACKETS, tx_packets=PACKETS, rx_bytes=BYTES,
             tx_bytes=BYTES, rx_ce_packets=50000, tx_cnp_packets=5000,
             rx_cnp_packets=5000)
    return nic


def examine(*nics):
    settle(*(nic.name for nic in nics))
    return doctor("for 2")


def test_advice_cures():
    ill = {"pfc-on-all-priorities": Mlx5(pfc=range(8)),
           "global-pause": Mlx5(pfc=[]), "no-pfc-watchdog": Mlx5()}
    for name, nic in ill.items():
        nic.set_watchdog(0 if name == "no-pfc-watchdog" else 100)
        nic.qps(1)
    load()
    wait_until(lambda: len(alarms(doctor("last 1m"))) == len(ill), "settings")
    findings = doctor("last 1m")
    for name, nic in ill.items():
        eq(alarms(findings, nic.name), {name: WARNING})
        advice = row(findings, id=name, netdev=nic.name)["advice"]
        for command in re.findall(r'"dcb ([^"]*)"', advice):
            dcb(command)
        for command in re.findall(r'"(ethtool [^"]*)"', advice):
            cmd(command)
    wait_until(lambda: not alarms(doctor("last 1m")), "new settings",
               timeout=120)


def test_other_vendors():
    sound = [busy(profile) for profile in ("mlx4", "bnxt", "ice")]
    sound.append(SimNic("bnxt", pfc=[], rx_pause=1, tx_pause=1, addr=False))
    stuck, hard_pressed, failing = busy("ice"), busy("ice"), busy("ice")
    plain = SimNic("i40e", pfc=range(8))
    load()
    settle(failing.name)
    stuck.pause(ms=600000)
    hard_pressed.pause(ms=6, gap_ms=4, count=100000)
    failing.fault("port_stats", error=5)
    findings = examine(*sound, stuck, hard_pressed, plain)
    for nic in sound:
        eq(alarms(findings, nic.name), {}, nic.name)
    unjudged = row(findings, id="not-judged", netdev=sound[0].name)["checks"]
    check({"cnp-not-sent", "not-ecn-capable"} <= set(unjudged), unjudged)
    eq(alarms(findings, stuck.name), {"pause-storm": CRITICAL})
    check(row(findings, id="pause-storm")["evidence"]["estimated"])
    eq(alarms(findings, hard_pressed.name), {"paused-by-fabric": WARNING})
    eq(ids(findings, failing.name), {"stale-counters"})
    eq(row(findings, id="no-rdma", severity="info")["netdev"], plain.name)
    eq(alarms(findings, plain.name), {"pfc-on-all-priorities": WARNING})


def test_a_past_storm_is_in_the_recorder_alone():
    nic = Mlx5()
    nic.set_watchdog(100)
    nic.qps(1)
    load()
    settle(nic.name)
    nic.pause(ms=3000)
    wait_until(lambda: row("prio show", prio=3)["hw"]["rx_pause_transitions"],
               "its end")
    eq(alarms(examine(nic)), {})
    findings = doctor("last 10m")
    eq(alarms(findings), {"pause-storm": CRITICAL})
    eq(row(findings, id="pause-storm")["evidence"]["rx_pause_us"], 3000000)


main()
