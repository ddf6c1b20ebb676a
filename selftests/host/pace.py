# SPDX-License-Identifier: GPL-2.0
"""A QP's rate and activity, from readings that the test makes up."""

import random

from lib import ROOT, check, cmd, eq, main

PSNS = 1 << 24
ACTIVITIES = [None, "sending", "idle", "stalled"]


def judge(readings, mbps=400000, mtu=1024, cost=0.0002):
    """A reading is seconds and the send PSN, and perhaps the last one acked,
    whether work is outstanding, and the retry state."""
    lines = [" ".join(map(str, [
        int(1e6 * (at + 1)), int(1e6 * cost), int(sent) % PSNS, 5,
        *(int(value) % PSNS for value in rest)]))
        for at, sent, *rest in readings]
    said = cmd([f"{ROOT}/build/bin/pace", mbps, mtu, readings[-1][0]],
               input="\n".join(lines)).stdout.split()
    found = dict(zip(said[::2], map(int, said[1::2])))
    return (found.get("tx_packets_per_s"),
            ACTIVITIES[found.get("activity", 0)], "retrying" in found)


def steady(rate, gap, count=10):
    return [(gap * step, rate * gap * step) for step in range(count + 1)]


def test_a_rate_is_right_or_absent():
    """At any speed, through wraps, resends and a reader that is held up."""
    dice, answers = random.Random(1), 0
    for _ in range(150):
        mbps, mtu = dice.choice([25, 400, 800]) * 1000, 256 << dice.randrange(5)
        rate = mbps * 1e6 / 8 / (mtu + 82) * dice.choice([1, 0.3, 0.001])
        at, first, readings = 0.0, dice.randrange(PSNS), []
        while at < 3:
            resent = dice.choice([0, 0, rate / 1000])
            readings.append((at, first + rate * at - resent))
            at += dice.choice([0.03, 0.1, 0.1, dice.uniform(0.1, 1)])
        found, activity, _ = judge(readings, mbps, mtu)
        eq(activity, "sending")
        check(found is None or abs(found / rate - 1) < 0.05,
              (found, rate, mbps, mtu))
        answers += found is not None
    check(answers > 135, f"only {answers} rates")


def test_what_cannot_be_sure_is_absent():
    eq(judge(steady(45e6, 0.125)), (45000000, "sending", False))
    eq(judge(steady(45e6, 0.5))[:2], (None, "sending"), "a hidden wrap")
    eq(judge(steady(1000, 0.1), cost=0.09), (None, None, False), "slow reads")
    eq(judge(steady(0, 0.1)), (None, None, False), "numbers that never move")
    eq(judge([(0, 7, 6, 0), (0.1, 7, 6, 1)]), (0, None, False), "new work")


def test_idle_and_stalled():
    eq(judge([(0, 7, 6, 0), (0.1, 7, 6, 0)]), (0, "idle", False))
    eq(judge([(0, 7, 2, 1), (0.1, 7, 2, 1)]), (0, "stalled", False))
    eq(judge([(0, 7, 2, 1, 7), (0.1, 7, 2, 1, 6)]), (0, "stalled", True))
    eq(judge([(0, 7, 2, 1), (0.1, 7, 6, 0)]), (0, "sending", False))
    window = [(0, -9), (0.1, 90), (0.2, -9), (0.3, 60)]
    eq(judge(window), (0, "stalled", True), "the same packets again")


main()
