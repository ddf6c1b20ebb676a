# SPDX-License-Identifier: GPL-2.0
"""A driver call that hangs blocks one worker, and shows."""
import glob
import os

from lib import (ROCETEL, check, eq, insmod, load, main, read, rocetel, scale,
                 spawn, stop, wait_until, write)
from lib.metrics import metrics
from lib.polls import next_reads, poller
from lib.simnic import SimNic

INTERVAL = "/sys/module/rocetel/parameters/interval_ms"


def blocked_workers():
    count = 0
    for path in glob.glob("/proc/[0-9]*/stat"):
        try:
            name, _, rest = read(path).partition("(")[2].rpartition(") ")
        except OSError:
            continue
        count += name.startswith("kworker") and rest[0] == "D"
    return count


def hang(count=1):
    """Hang one ethtool call under RTNL, with count other NICs on the host."""
    bad, *others = [SimNic("ice", link=False, addr=False)
                    for _ in range(count + 1)]
    load()
    next_reads(bad)
    bad.fault("ethtool_stats", ms=scale(10000, 30000))
    calls = bad.calls()["ethtool_stats"]
    wait_until(lambda: bad.calls()["ethtool_stats"] > calls, "the hang")
    bad.fault("ethtool_stats")
    return bad, others


def test_one_worker_waits():
    bad, others = hang(int(os.environ.get("ROCETEL_VFS", scale(32, 6))))
    reads, worst, states = poller(bad, "netdev")["reads"], 0, set()
    while (now := poller(bad, "netdev"))["reads"] == reads:
        worst = max(worst, blocked_workers())
        states.add(now["poll_state"])
    # The kernel's own work, such as linkwatch, may wait for RTNL too.
    check(1 <= worst <= 3, f"{worst} workers in state D")
    check("hung" in states, states)
    next_reads(others[-1])


def test_shown_and_port_set_is_killable():
    bad, (good,) = hang()
    tool = spawn([ROCETEL, "port", "set", "dev", good.name, "tap", "on"])
    for nic, state in (bad, "hung"), (good, "waiting"):
        wait_until(lambda: poller(nic, "netdev")["poll_state"] == state, state,
                   timeout=scale(9, 29))
        eq(metrics().value("roce_poller_healthy", port=nic.name,
                           reader="netdev"), 0, f"a {state} poller's health")
    stop(tool)
    eq(poller(bad, "netdev")["poll_state"], "hung", "once port set has died")


def test_interval_takes_effect_at_once():
    nic = SimNic("ice")
    load()
    next_reads(nic)
    write(INTERVAL, 3600000)
    wait_until(lambda: all(each["age_ms"] > 2500
                           for each in rocetel("status")["pollers"]
                           if each.get("netdev") == nic.name), "reads to stop")
    write(INTERVAL, 1000)
    next_reads(nic)


main(lambda: insmod("simnic"))
