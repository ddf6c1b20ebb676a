# SPDX-License-Identifier: GPL-2.0
"""Faults for the model of a fabric, and a score for what "fleet" makes of them.

Each fault changes the cluster, and returns what an operator must be told.
"""

from __future__ import annotations

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .cluster import PORT, SPAN, Cluster, Link, Nic, Row, link_address
from .env import ROCETEL
from .process import cmd

JOBS = "all-to-all", "rings and trees", "ring", "storage"


def fleet(text: str) -> Any:
    return json.loads(cmd(f"{ROCETEL} -j fleet -", input=text,
                          check=False).stdout)


@dataclass
class Truth:
    ids: tuple[str, ...]
    nic: Nic | None = None
    link: Link | None = None

    def is_located_by(self, finding: Row) -> bool:
        return finding["id"] in self.ids and self.is_named_by(finding)

    def is_named_by(self, finding: Row) -> bool:
        if self.nic:
            return (finding.get("host"), finding.get("netdev")) == self.nic.name
        if self.link and "bad-link" in self.ids:
            return finding.get("to") == link_address(self.link) and \
                not finding["evidence"].get("rivals")
        return finding["id"] in self.ids and "host" not in finding

    def is_among(self, finding: Row) -> bool:
        """The finding names several places, and the fault is at one."""
        if finding["id"] == "bad-link" and self.link:
            address = link_address(self.link)
            return address == finding["to"] or address in [
                word.strip(",.") for word in finding["summary"].split()]
        return finding["id"] == "lossy-path" and (
            bool(self.link) or self.nic is not None and self.nic.name in [
                (one["host"], one["netdev"]) for one in finding["victims"]])


def chance(cluster: Cluster) -> float:
    return float(10 ** cluster.rng.uniform(-5, -2.5))


def busiest(cluster: Cluster, nic: Nic, way: str) -> Nic:
    """This NIC if it has much traffic that way, or else one that has."""
    nics = cluster.all_nics()
    most = max(one.rise[f"{way}_packets"] for one in nics)
    busy = [one for one in nics if one.rise[f"{way}_packets"] > most / 8]
    return nic if nic in busy else cluster.rng.choice(busy)


def used_link(cluster: Cluster) -> Link:
    ends = cluster.all_ends()
    most = max(end.packets for end in ends)
    return cluster.rng.choice([link for end in ends for link in end.links
                               if end.packets == most])


def stuck_host(cluster: Cluster, nic: Nic) -> Truth:
    share = cluster.rng.uniform(0.03, 1)
    start = cluster.rng.uniform(0, (1 - share) * SPAN)
    cluster.pause(nic, "tx", share, start)
    cluster.back_up(cluster.towards(nic), share, start)
    return Truth(("storm-origin",), nic)


def stuck_switch_port(cluster: Cluster, nic: Nic) -> Truth:
    link, share = used_link(cluster), cluster.rng.uniform(0.03, 1)
    cluster.back_up([end for end in cluster.all_ends() if link in end.links],
                    share, cluster.rng.uniform(0, (1 - share) * SPAN))
    return Truth(("storm-origin",))


def narrow_pcie(cluster: Cluster, nic: Nic) -> Truth:
    nic, share = busiest(cluster, nic, "rx"), cluster.rng.uniform(0.1, 0.6)
    nic.keys.update(pcie_speed_mts=32000, pcie_max_speed_mts=32000,
                    pcie_width=8, pcie_max_width=16)
    cluster.pause(nic, "tx", share)
    cluster.back_up(cluster.towards(nic), share)
    return Truth(("pcie-degraded",), nic)


def odd_setting(cluster: Cluster, nic: Nic) -> Truth:
    key, value = cluster.rng.choice([
        ("speed_mbps", 200000), ("pfc_mask", 0), ("pfc_mask", 24),
        ("firmware", "28.36.1010"), ("dscp_table", None),
        ("dscp_table", [0] * 8 + PORT["dscp_table"][:56])])
    nic.keys[key] = value
    return Truth(("port-differs",), nic)


def small_mtu(cluster: Cluster, nic: Nic) -> Truth:
    nic.keys["netdev_mtu"] = 1500
    for end in cluster.towards(nic):
        end.nic.rise["remote_invalid_requests"] += 1
        nic.rise["refused_requests"] += 1
    return Truth(("qp-ends-differ",), nic)


def other_class(cluster: Cluster, nic: Nic) -> Truth:
    nic.dscp = cluster.rng.choice([24, 28])
    return Truth(("qp-ends-differ",), nic)


def dirty_optic(cluster: Cluster, nic: Nic) -> Truth:
    nic = busiest(cluster, nic, "rx")
    nic.rise["rx_crc_errors"] += cluster.lose(cluster.towards(nic),
                                              chance(cluster))
    return Truth(("link-errors",), nic)


def ageing_optic(cluster: Cluster, nic: Nic) -> Truth:
    nic.rise["fec_corrections"] = round(
        4e11 * SPAN * 10 ** cluster.rng.uniform(-6, -4))
    return Truth(("link-errors", "port-differs"), nic)


def link_falls(cluster: Cluster, nic: Nic) -> Truth:
    nic.rise["link_down_events"] = falls = cluster.rng.randint(1, 4)
    nic.keys["up"] = cluster.rng.random() < 0.5
    for end in nic.ends + cluster.towards(nic):
        cluster.count(end, ack_timeouts=3 * falls,
                      retries_exceeded=not nic.keys["up"])
    return Truth(("link-down", "link-flapping"), nic)


def lossy_sender(cluster: Cluster, nic: Nic) -> Truth:
    """The errors are counted on the switch, where no host sees them."""
    nic = busiest(cluster, nic, "tx")
    cluster.lose(nic.ends, chance(cluster))
    return Truth(("bad-nic",), nic)


def lossy_receiver(cluster: Cluster, nic: Nic) -> Truth:
    nic = busiest(cluster, nic, "rx")
    cluster.lose(cluster.towards(nic), chance(cluster))
    return Truth(("bad-nic",), nic)


def lossy_link(cluster: Cluster, nic: Nic) -> Truth:
    link = used_link(cluster)
    cluster.lose([end for end in cluster.all_ends() if link in end.links],
                 10 * chance(cluster))
    return Truth(("lossy-path",), link=link)


def traced_link(cluster: Cluster, nic: Nic) -> Truth:
    return Truth(("bad-link",), link=lossy_link(cluster, nic).link)


def tracked_link(cluster: Cluster, nic: Nic) -> Truth:
    cluster.tracked = True
    return traced_link(cluster, nic)


Fault = Callable[[Cluster, Nic], Truth]
FAULTS: list[Fault] = [
    stuck_host, stuck_switch_port, narrow_pcie, odd_setting, small_mtu,
    other_class, dirty_optic, ageing_optic, link_falls, lossy_sender,
    lossy_receiver, lossy_link, traced_link, tracked_link]


def play(seed: object, faults: list[Fault]) -> tuple[int, list[Truth], Any]:
    """The number of hosts, the truths, and the alarms that were raised."""
    rng = random.Random(f"{seed} shape")
    job = rng.choice(JOBS if faults else (*JOBS, "idle"))
    hosts = rng.choice([8, 12] if job == "all-to-all" else [8, 16, 24])
    cluster = Cluster(hosts, rng.choice([1, 2]), job, rng.choice([1, 2, 4]),
                      seed, rng.uniform(0.1, 0.9))
    cluster.add_noise()
    cluster.rated = rng.random() < 0.5
    truths = [fault(cluster, nic) for fault, nic in
              zip(faults, rng.sample(cluster.all_nics(), len(faults)))]
    lines = cluster.lines(traced=any("bad-link" in one.ids for one in truths))
    gone = rng.randrange(2 * hosts)
    if gone < hosts and all(not one.nic or one.nic.index != gone
                            for one in truths):
        lines[gone] = rng.choice(["", lines[gone][:500] + "\n"])
    return hosts, truths, [
        one for one in fleet("".join(lines))
        if one["severity"] != "info" and one["id"] != "unreadable-host"]


def score(rounds: int, seed: object = 0,
          verbose: bool = False) -> dict[str, Counter[str]]:
    """A third of the scenarios have a second fault. A wrong alarm is charged to
    both.
    """
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for number in range(rounds):
        for first in FAULTS:
            name = f"{seed} {first.__name__} {number}"
            rng = random.Random(name)
            faults = [first] + rng.sample(FAULTS, rng.random() < 1 / 3)
            _, truths, alarms = play(name, faults)
            wrong = [alarm for alarm in alarms if not any(
                one.is_named_by(alarm) or one.is_among(alarm)
                for one in truths)]
            for fault, truth in zip(faults, truths):
                right = sum(truth.is_named_by(alarm) or truth.is_among(alarm)
                            for alarm in alarms)
                located = any(map(truth.is_located_by, alarms))
                tally[fault.__name__].update(
                    faults=1, found=bool(right), located=located, right=right,
                    wrong=len(wrong))
                if verbose and (wrong or not right):
                    print(name, fault.__name__, wrong or "missed")
    return tally


def false_alarms(hosts: int, seed: object = 0) -> tuple[int, list[Row]]:
    """At least this many sound hosts, and the alarms about them."""
    seen, alarms = 0, []
    while seen < hosts:
        count, _, found = play(f"{seed} sound {seen}", [])
        seen += count
        alarms += found
    return seen, alarms
