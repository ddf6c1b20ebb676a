# SPDX-License-Identifier: GPL-2.0
"""A model of a leaf and spine fabric, which gives each host's snapshot.

The rows are those that were recorded from mlx5. What they count follows from
the traffic and the faults; nothing here knows of rocetel's rules.
"""

from __future__ import annotations

import json
import math
import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .snapshots import scene

SPINES, LEAF, SPAN, PRIO = 4, 4, 10, 3
LINE_PPS = 400e9 / 8 / 4096
NOW = 1800000000
RECORDED = scene("healthy")
PORT, QP = RECORDED["ports"][0], RECORDED["qps"][0]
PORT_COUNTERS = (*PORT["hw"], "rx_crc_errors", "fec_corrections",
                 "link_down_events", "remote_invalid_requests",
                 "refused_requests")
QP_COUNTERS = ("rx_out_of_sequence", "rx_seq_naks", "ack_timeouts")
CLOCKS = ("hw_us", "derived_us", "rdma_us", "slow_us")

Row = dict[str, Any]
Link = tuple[str, int, int, int]  # up or down, rail, leaf, spine


@dataclass(eq=False)
class Nic:
    index: int
    rail: int
    keys: Row = field(default_factory=dict)
    rise: Counter[str] = field(default_factory=Counter)
    events: list[Row] = field(default_factory=list)
    ends: list[End] = field(default_factory=list)
    dscp: int = 26

    @property
    def name(self) -> tuple[str, str]:
        return f"gpu{self.index}", f"ens{self.rail}np0"

    @property
    def address(self) -> str:
        return f"10.{self.rail}.{self.index // 250}.{self.index % 250 + 1}"

    @property
    def mtu(self) -> int:
        return 4096 if self.keys.get("netdev_mtu", 4200) > 4096 else 1024

    def storms(self, prio: int) -> Row:
        counts = Counter(rx=0, tx=0, rx_ms=0, tx_ms=0)
        for event in self.events if prio == PRIO else []:
            counts[event["direction"]] += 1
            counts[event["direction"] + "_ms"] += event["length_ms"]
        return {"source": "hw", **counts}


@dataclass(eq=False)
class End:
    """A QP, and what it sends."""
    nic: Nic
    lqpn: int
    spine: int
    packets: float
    rise: Counter[str] = field(default_factory=Counter)
    mate: End = field(init=False)

    @property
    def links(self) -> list[Link]:
        own, far = self.nic.index // LEAF, self.mate.nic.index // LEAF
        return [] if own == far else [("up", self.nic.rail, own, self.spine),
                                      ("down", self.nic.rail, far, self.spine)]


def link_address(link: Link) -> str:
    """That of the switch port at its far end."""
    way, rail, leaf, spine = link
    return f"172.{16 + 2 * rail + (way == 'down')}.{leaf}.{spine + 1}"


def counted(names: Any, rise: Counter[str], **row: Any) -> Row:
    """The old counts of a host that has run for long, and their rises."""
    def read(seconds: int) -> Row:
        return dict.fromkeys(CLOCKS, seconds * 10**6)

    return {**row, "hw": {name: 70 + round(rise[name]) for name in names},
            "read": read(1000 + SPAN),
            "before": {"hw": dict.fromkeys(names, 70), "read": read(1000)}}


class Cluster:
    def __init__(self, hosts: int, rails: int = 1, job: str = "all-to-all",
                 qps: int = 1, seed: object = 0, load: float = 0.5) -> None:
        self.rng, self.hosts = random.Random(str(seed)), hosts
        self.nics = [[Nic(index, rail) for rail in range(rails)]
                     for index in range(hosts)]
        self.tracked = self.rated = False
        self.skew = [0.0] * hosts
        pairs = self.pairs(job)
        degree = max([*Counter(a for a, _ in pairs).values(),
                      *Counter(b for _, b in pairs).values(), 1])
        for a, b in pairs * qps:
            for own, far in zip(self.nics[a], self.nics[b]):
                self.connect(own, far, load * LINE_PPS * SPAN / degree / qps)

    def pairs(self, job: str) -> list[tuple[int, int]]:
        """Who sends to whom. Each direction has QPs of its own, as in NCCL."""
        hosts = range(self.hosts)
        ring = [(a, (a + 1) % self.hosts) for a in hosts]
        tree = [(a, (a - 1) // 2) for a in hosts[1:]]
        if job == "all-to-all":
            return [(a, b) for a in hosts for b in hosts if a != b]
        if job == "idle":
            return []
        return {"ring": ring,
                "rings and trees": ring + tree +
                [(b, a) for a, b in ring + tree],
                "storage": [(a, b) for a in hosts[2:] for b in hosts[:2]]}[job]

    def connect(self, own: Nic, far: Nic, packets: float) -> None:
        """The receiver sends a short message for each buffer that it offers."""
        a, b = ends = [
            End(nic, 256 + len(nic.ends), self.rng.randrange(SPINES), sent)
            for nic, sent in ((own, packets), (far, packets / 128))]
        a.mate, b.mate = b, a
        for end in ends:
            end.nic.ends.append(end)
            end.nic.rise["tx_packets"] += round(end.packets + packets / 16)
            end.mate.nic.rise["rx_packets"] += round(end.packets + packets / 16)

    def all_nics(self) -> list[Nic]:
        return [nic for nics in self.nics for nic in nics]

    def all_ends(self) -> list[End]:
        return [end for nic in self.all_nics() for end in nic.ends]

    def poisson(self, mean: float) -> int:
        if mean > 30:
            return max(0, round(self.rng.gauss(mean, math.sqrt(mean))))
        count, time = 0, self.rng.expovariate(1)
        while time < mean:
            count, time = count + 1, time + self.rng.expovariate(1)
        return count

    def count(self, end: End, **rises: int) -> None:
        end.rise.update(rises)
        end.nic.rise.update(rises)

    def lose(self, ends: list[End], chance: float) -> int:
        """A gap brings a NAK, but a burst's last packet only a time-out."""
        total = 0
        for end in ends:
            gaps = self.poisson(end.packets * chance)
            tails = self.poisson(end.packets * chance / 50)
            self.count(end, rx_seq_naks=gaps, ack_timeouts=tails,
                       slow_restart_cnps=gaps, rx_cnp_packets=gaps)
            self.count(end.mate, rx_out_of_sequence=gaps)
            total += gaps + tails
        return total

    def pause(self, nic: Nic, way: str, share: float,
              stuck_from: float | None = None) -> None:
        room = SPAN * 10**6 - nic.rise[f"{way}_pause_us"]
        nic.rise[f"{way}_pause_us"] += round(min(room, share * SPAN * 1e6))
        nic.rise[f"{way}_pause_frames"] += round(share * SPAN * 2e4)
        if stuck_from is not None:
            nic.events.append({
                "event": "pause-storm-end", "direction": way, "prio": PRIO,
                "source": "hw", "length_ms": round(share * SPAN * 1000),
                "time": stuck_from + (share - 1) * SPAN})

    def back_up(self, ends: list[End], share: float,
                stuck_from: float | None = None) -> None:
        """Pauses reach the senders, and some of those that share their links.
        """
        blocked = {link for end in ends for link in end.links}
        senders = dict.fromkeys(end.nic for end in ends)
        others = dict.fromkeys(end.nic for end in self.all_ends()
                               if blocked.intersection(end.links))
        for nic in senders | others:
            if nic in senders or self.rng.random() < 0.5:
                self.pause(nic, "rx", share * self.rng.uniform(0.7, 1),
                           stuck_from)
        for end in ends if stuck_from is not None else []:
            self.count(end, ack_timeouts=int(share * SPAN / 0.268))

    def towards(self, nic: Nic) -> list[End]:
        return [end.mate for end in nic.ends]

    def add_noise(self) -> None:
        """What a sound fabric has: marks, brief pauses and a rare loss."""
        rng = self.rng
        self.lose(self.all_ends(), 10 ** rng.uniform(-10, -8))
        for nic in self.all_nics():
            marks = nic.rise["rx_packets"] * 10 ** rng.uniform(-4, -1.3)
            nic.rise.update(
                rx_ce_packets=round(marks), tx_cnp_packets=round(marks / 10),
                rx_cnp_packets=round(nic.rise["tx_packets"] * 1e-3),
                rx_crc_errors=self.poisson(0.02),
                fec_corrections=round(
                    4e11 * SPAN * 10 ** rng.gauss(-10, 1)))
            for way in ("rx", "tx") if nic.ends else ():
                self.pause(nic, way, min(10 ** rng.gauss(-3.5, 0.7), 0.04))
        self.skew = [rng.gauss(0, 60 if rng.random() < 0.05 else 1)
                     for _ in self.skew]

    def qp_row(self, end: End, where: Row) -> Row:
        nic, far = end.nic, end.mate
        row = {**QP, **where, "id": nic.rail << 20 | end.lqpn, "lqpn": end.lqpn,
               "rqpn": far.lqpn, "src": nic.address, "dst": far.nic.address,
               "mtu": nic.mtu, "dscp": nic.dscp, "prio": nic.dscp >> 3}
        if self.rated:
            row["tx_packets_per_s"] = round(
                end.packets / SPAN * self.rng.lognormvariate(0, 0.2))
        return counted(QP_COUNTERS, end.rise, **row) if self.tracked else row

    def snapshot(self, index: int) -> Row:
        time = NOW + self.skew[index]
        shot: Row = {
            **RECORDED, "host": f"gpu{index}", "time": time,
            "since": time - SPAN, "pollers": [], "samples": [], "ports": [],
            "prios": [], "qps": [], "events": []}
        for nic in self.nics[index]:
            where = {"port_id": nic.rail + 1, "netdev": nic.name[1],
                     "link": f"mlx5_{nic.rail}/1"}
            rise, mask = nic.rise.copy(), nic.keys.get("pfc_mask", 1 << PRIO)
            for way in "rx", "tx":
                packets = rise[f"{way}_eth_packets"] = rise[f"{way}_packets"]
                rise[f"{way}_bytes"] = rise[f"{way}_eth_bytes"] = packets * 3800
            shot["ports"].append(counted(PORT_COUNTERS, rise, **{
                **PORT, **where, "address": nic.address, "admin_up": True,
                "netdev_mtu": 4200, "firmware": "28.39.1002", **nic.keys}))
            shot["prios"] += [
                counted(row["hw"], rise if row["prio"] == PRIO else Counter(),
                        prio=row["prio"], storms=nic.storms(row["prio"]),
                        pfc=bool(mask >> row["prio"] & 1), **where,
                        qps=len(nic.ends) * (row["prio"] == PRIO))
                for row in RECORDED["prios"][:8]]
            shot["qps"] += [self.qp_row(end, where) for end in nic.ends]
            shot["events"] += [{**event, **where, "time": time + event["time"]}
                               for event in nic.events]
        return shot

    def trace(self, index: int) -> Row:
        """What "rocetel -j ecmp trace" says where the NIC gives no rates."""
        return {"time": NOW, "flows": [
            {"host": nic.name[0], "lqpn": end.lqpn, "src": nic.address,
             "dst": end.mate.nic.address,
             "path": [f"10.{nic.rail}.255.{index // LEAF}",
                      *map(link_address, end.links)]}
            for nic in self.nics[index] for end in nic.ends]}

    def lines(self, traced: bool = False) -> list[str]:
        """Each host's file."""
        return [json.dumps(self.snapshot(index)) + "\n" +
                (json.dumps(self.trace(index)) + "\n" if traced else "")
                for index in range(self.hosts)]
