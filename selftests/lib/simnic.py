# SPDX-License-Identifier: GPL-2.0
"""Drive selftests/simnic, which stands in for every driver but mlx5.

    nic = SimNic("bnxt", pfc=[3], dscp={26: 3})
    qpns = nic.qps(100, tclass=106, owner="nvme_rdma")
    nic.pause(ms=150)
    nic.rate(rx_ce_packets=1000)
    nic.add(qp=qpns[0], ack_timeouts=2)

Tests say what happens to the hardware, and the profile decides under which
names, if any, its driver shows that. EVENTS lists what can happen.
"""

import errno
import itertools
import os
import re
from collections.abc import Iterable, Mapping

from .ktap import defer, wait_until
from .module import insmod, modprobe
from .process import batch, cmd, cmd_json, read
from .simnic_profiles import PROFILES, List, Stat, Version

FOLDER = "/sys/kernel/debug/simnic"
RUNNING: Version = (int(os.uname().release.split(".")[0]),
                    int(re.split(r"\D", os.uname().release)[1]))
QP_TYPES = {"RC": 2, "UC": 3, "UD": 4}
QP_STATES = {"RESET": 0, "INIT": 1, "RTR": 2, "RTS": 3}
EVENTS = {event.replace("{d}", way) for way in ("rx", "tx") for event in """
    {d}_packets {d}_bytes {d}_eth_packets {d}_eth_bytes
    {d}_xoff_frames {d}_xon_frames {d}_pause_us {d}_pause_begins {d}_pause_ends
    {d}_link_xoff_frames {d}_link_xon_frames {d}_link_pause_us
    {d}_link_pause_begins {d}_link_pause_ends
    pause_storm_warnings pause_storm_errors
    rx_ce_packets {d}_cnp_packets rx_cnp_ignored slow_restart_cnps
    rx_discards rx_out_of_buffer rx_icrc_errors rx_out_of_sequence {d}_seq_naks
    rx_implied_naks {d}_rnr_naks rx_duplicates tx_retransmit_packets
    tx_retransmit_bytes remote_invalid_requests remote_access_errors
    ack_timeouts retries_exceeded rnr_retries_exceeded""".split()}
MS = 1000000


def ethtool_stats(netdev: str, ns: str | None = None) -> dict[str, int]:
    """What ethtool -S shows."""
    lines = cmd(["ethtool", "-S", netdev], ns=ns).stdout.splitlines()[1:]
    return {name.strip(): int(value)
            for name, value in (line.rsplit(":", 1) for line in lines)}


def fec_stats(netdev: str) -> dict[str, int]:
    """The one standard statistic that ethtool -S has no name for."""
    fec, = cmd_json(f"ethtool --json -I --show-fec {netdev}")
    blocks = fec.get("statistics", {}).get("uncorrectable_blocks", {})
    return {"uncorrectable_blocks": blocks["total"]} if blocks else {}


def rdma_stats(link: str) -> dict[str, int]:
    """What rdma statistic shows for a port."""
    shown = cmd_json(f"rdma -j statistic show link {link}")[0]
    return {name: value for name, value in shown.items()
            if name not in ("ifname", "port")}


def pause_shapes(way: str, prio: int | None,
                 xoff_per_s: int) -> dict[str, str]:
    """A pause's events: how many a second, at its start and at its end."""
    prefix = f"{way}_link_" if prio is None else f"{way}_"
    return {prefix + event: shape for event, shape in dict(
        xoff_frames=f"{xoff_per_s} 1 0", xon_frames="0 0 1",
        pause_us="1000000 0 0", pause_begins="0 1 0", pause_ends="0 0 1"
    ).items()}


def _gid(address: str) -> str:
    return address if ":" in address else f"::ffff:{address}"


def _mask(prios: Iterable[int]) -> int:
    return sum(1 << prio for prio in prios)


class SimNic:
    """One NIC, removed when the case ends.

    name, link  the netdev and the RDMA device; link=False makes none
    addr        an address for the netdev, which is also set up; False for
                neither, as a bond wants
    pfc, dscp   lossless priorities, and a DSCP-to-priority table
    like        the kernel version whose driver to copy
    ethtool, hw_counters
                (name, value) pairs to show instead of the profile's
    driver      another name for ethtool -i
    pause_stats False leaves out the standard pause statistics
    options     fields of struct sim_options, such as max_sets or rx_pause
    """

    _serials = itertools.count()

    def __init__(self, profile: str, name: str | None = None,
                 link: str | bool = True, addr: str | bool = True,
                 pfc: Iterable[int] = (3,),
                 dscp: Mapping[int, int] | None = None,
                 like: Version = RUNNING,
                 ethtool: Iterable[tuple[str, int]] | None = None,
                 hw_counters: Iterable[tuple[str, int]] | None = None,
                 driver: str | None = None, pause_stats: bool = True,
                 **options: int) -> None:
        serial = next(self._serials)
        self.profile = PROFILES[profile](like)
        self.driver = driver or self.profile.driver
        self.name = self._key = name or f"sim{serial}"
        self.bus = f"{serial >> 8:04x}:{serial & 255:02x}:00.0"
        self.addr = f"10.{serial >> 8}.{serial & 255}.1"
        self.peer = f"10.{serial >> 8}.{serial & 255}.2"
        self.ibdev = self.link = ""
        self._next_qpn = 0x100
        self._rates: dict[tuple[int, str, int], int] = {}
        self._gone = False

        values = self._replace(List.ETHTOOL, ethtool)
        values += self._replace(List.PORT, hw_counters)
        self._replace(List.PAUSE, None if pause_stats else [])
        self.stats = sorted(self.profile.stats, key=lambda stat: stat.list)
        self._by_event: dict[str, list[int]] = {}
        for i, stat in enumerate(self.stats):
            for event in stat.events:
                self._by_event.setdefault(event, []).append(i)
        if not os.path.exists(FOLDER):
            insmod("simnic")
        self._send(f"new {self.driver} {self.bus} {len(self.stats)}")
        defer(self.remove)
        self._describe({"speed": 100000, **self.profile.options,
                        "pfc": _mask(pfc), **options}, values)
        if dscp is None:
            has_dcb = options.get("dcb", self.profile.options.get("dcb"))
            dscp = {26: 3} if has_dcb else {}
        self._send("netdev", *(f"dscp {d} {p}" for d, p in dscp.items()))
        if addr:
            self._bring_up(f"{self.addr}/24" if addr is True else addr)
        if isinstance(link, str):
            self.add_rdma(link)
        elif link and self.profile.link:
            self.add_rdma(self.profile.link % serial)

    def _replace(self, where: List, pairs: Iterable[tuple[str, int]] | None
                 ) -> list[tuple[Stat, int]]:
        if pairs is None:
            return []
        own = self.profile.stats
        values = [(Stat(name, where), value) for name, value in pairs]
        own[:] = [stat for stat in own if stat.list != where]
        own += [stat for stat, _ in values]
        return values

    def _describe(self, options: Mapping[str, int],
                  values: list[tuple[Stat, int]]) -> None:
        place = {id(stat): i for i, stat in enumerate(self.stats)}
        self._send(*(f"stat {s.list:d} {s.bits} {s.shown_if} {s.by_dma:d} "
                     f"{s.name}" for s in self.stats),
                   *(f"set {place[id(s)]} {value}" for s, value in values))
        self.option(**options)

    def _bring_up(self, addr: str) -> None:
        self.addr = addr.partition("/")[0]
        nodad = " nodad" if ":" in addr else ""
        batch("ip", f"addr add {addr} dev {self.name}{nodad}\n"
                    f"link set {self.name} up")

    def _send(self, *lines: str) -> None:
        control = os.open(f"{FOLDER}/control", os.O_WRONLY)
        try:
            for at in range(0, len(lines), 4096):
                os.write(control, "".join(
                    f"{self._key} {line}\n"
                    for line in lines[at:at + 4096]).encode())
        finally:
            os.close(control)

    def remove(self) -> None:
        """Unplug the NIC."""
        if not self._gone and os.path.exists(FOLDER):
            self._send("remove")
        self._gone = True

    def add_rdma(self, name: str) -> None:
        self._send(f"rdma {name}")
        self.ibdev, self.link = name, f"{name}/1"

    def remove_rdma(self) -> None:
        """Unload the RDMA driver and keep the netdev."""
        self._send("no_rdma")

    def option(self, **options: int) -> None:
        self._send(*(f"option {k} {int(v)}" for k, v in options.items()))

    def set_pfc(self, prios: Iterable[int]) -> None:
        self.option(pfc=_mask(prios))

    def fail_over(self, member: "SimNic") -> None:
        """Move the RDMA port to another member of its LAG."""
        self._send(f"attach {member._key}")

    # Counters

    def _named(self, name: str) -> int:
        """A bare name is ethtool's, or else the RDMA port's; port:NAME and
        device:NAME pick the list."""
        for i, stat in enumerate(self.stats):
            if name in (stat.name, f"{stat.list.name.lower()}:{stat.name}"):
                return i
        raise KeyError(name)

    def _counting(self, event: str, prio: int) -> list[int]:
        if event not in EVENTS:
            raise KeyError(event)
        # RoCE traffic is Ethernet traffic too.
        as_ethernet = f"{event[:2]}_eth{event[2:]}"
        return [i for name in (event, as_ethernet)
                for i in self._by_event.get(name, ())
                if prio in self.stats[i].prios]

    def set(self, values: Mapping[str, int]) -> None:
        """Load counters by the driver's names, and stop them."""
        self._send(*(f"set {self._named(name)} {value}"
                     for name, value in values.items()))

    def reset(self) -> None:
        """Zero and stop every counter, as a firmware reset does."""
        self._rates.clear()
        self._send(*(f"set {i} 0" for i in range(len(self.stats))))

    def unreadable(self, name: str, on: bool = True) -> None:
        """Make a counter read as all ones."""
        self._send(f"unreadable {self._named(name)} {on:d}")

    def add(self, prio: int = 3, qp: int | None = None, **events: int) -> None:
        """Count events now. Those of a QP reach its port and priority too."""
        self._send(*(f"wave {i} 0 0 1 1 0 {count} 0" if qp is None
                     else f"feed {qp} {i} -1 {count}"
                     for event, count in events.items()
                     for i in self._counting(event, prio)))

    def rate(self, prio: int = 3, qp: int | None = None,
             **events: int) -> None:
        """Count so many events a second from now on; 0 stops them."""
        for event, rate in events.items():
            self._rates[qp or 0, event, prio] = rate
        totals = {i: 0 for event in events
                  for i in self._counting(event, prio)}
        for (owner, event, at), rate in self._rates.items():
            if owner == (qp or 0):
                for i in totals.keys() & self._counting(event, at):
                    totals[i] += rate
        self._send(*(f"rate {i} {rate}" if qp is None
                     else f"feed {qp} {i} {rate} 0"
                     for i, rate in totals.items()))

    def pause(self, ms: float, prio: int | None = 3, way: str = "rx",
              count: int = 1, gap_ms: float = 0, after_ms: float = 0,
              xoff_per_s: int = 6000) -> None:
        """Start a train of pauses and return at once; prio=None is link-level.

        Each is an XOFF, repeats of it, and an XON. The default repeats at half
        the longest pause that one frame can ask for at 100 Gb/s.
        """
        shapes = pause_shapes(way, prio, xoff_per_s)
        times = (f"{int(after_ms * MS)} {int(ms * MS)} "
                 f"{int((ms + gap_ms) * MS)} {count}")
        self._send(*(f"wave {i} {times} {shape}"
                     for event, shape in shapes.items()
                     for i in self._counting(event, prio or 0)))

    # QPs

    def qps(self, count: int = 1, dst: str | None = None,
            src: str | None = None, tclass: int = 106, sl: int = 0,
            owner: str = "nvme_rdma", pid: int = 0, flow_label: int = 0,
            timeout: int = 14, kind: str = "RC", state: str = "RTS",
            lqpn: int | None = None, rqpn: int | None = None,
            roce_v1: bool = False) -> range:
        """Make and connect QPs, and return their numbers. They belong to the
        kernel consumer `owner`, or to process `pid`. Remote numbers count up
        from rqpn, by default 0x10000 above the local ones."""
        first = lqpn or self._next_qpn
        self._next_qpn = max(self._next_qpn, first + count)
        line = (f"qps {first} {count} {rqpn or first + 0x10000} "
                f"{QP_TYPES[kind]} {QP_STATES[state]} {flow_label} {tclass} "
                f"{sl} {timeout} {1 if roce_v1 else 2} "
                f"{_gid(src or self.addr)} {_gid(dst or self.peer)} {pid} "
                f"{owner}")

        def made() -> bool:
            try:
                self._send(line)
            except OSError as error:
                if error.errno != errno.EADDRNOTAVAIL:
                    raise
                return False
            return True

        wait_until(made, f"a GID for {src or self.addr} on {self.ibdev}")
        return range(first, first + count)

    def destroy(self, qpns: range | int) -> None:
        span = qpns if isinstance(qpns, range) else [qpns]
        self._send(f"destroy {span[0]} {span[-1]}")

    def fail_qp(self, qpn: int, silently: bool = True) -> None:
        """Silently, the QP runs out of retries, and only a query shows its
        state. Otherwise its owner moves it to the error state."""
        if silently:
            self.add(qp=qpn, ack_timeouts=8, retries_exceeded=1)
        self._send(f"fail {qpn} {silently:d}")

    # Firmware. The operations are listed in simnic/firmware.c.

    def fault(self, *ops: str, ms: float = 0, error: int = 0) -> None:
        """Make each call take ms and fail with errno; neither mends it."""
        self._send(*(f"call {op} {int(ms * 1000)} {error}" for op in ops))

    def calls(self) -> dict[str, int]:
        """Driver calls so far, by operation."""
        lines = read(f"{FOLDER}/{self._key}").splitlines()
        return {op: int(count) for op, count in map(str.split, lines)}


def bond(name: str, members: Iterable[SimNic], addr: str,
         mode: str = "balance-xor") -> None:
    """Bond NICs made with addr=False. For RoCE LAG, give only the first an
    RDMA device: its counters stand for all the members."""
    nics = list(members)
    modprobe("bonding")
    batch("ip", f"link add {name} type bond mode {mode}")
    defer(batch, "ip", f"link del {name}")
    batch("ip", "".join(f"link set {nic.name} master {name}\n" for nic in nics)
          + f"addr add {addr} dev {name}\nlink set {name} up")
    for nic in nics:
        nic.addr = addr.partition("/")[0]
