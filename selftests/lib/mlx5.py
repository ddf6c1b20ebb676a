# SPDX-License-Identifier: GPL-2.0
"""Drive the kernel's own mlx5 drivers on the firmware in selftests/mlx5fw.

    nic = Mlx5(pfc=[3], dscp={26: 3})
    kernel = nic.qps(100, tclass=106, owner="nvme_rdma")
    user = nic.qps(4, job=nic.job("trainer"))
    nic.pause(ms=150)
    nic.rate(rx_packets=100000, rx_ce_packets=1000)
    nic.add(qp=user[0], ack_timeouts=2)

Tests say what happens to the hardware, in the events of lib/simnic.py. What
shows, and under which name, is up to the drivers.
"""

from __future__ import annotations

import ipaddress
import itertools
import os
import subprocess
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from . import mlx5_firmware as firmware
from .env import ROOT
from .ktap import check, defer, wait_until
from .module import modprobe, module_path
from .process import batch, cmd, read, spawn, write
from .qps import Endpoint, Owner
from .simnic import EVENTS, MS, QP_STATES, QP_TYPES, pause_shapes

FOLDER = "/sys/kernel/debug/mlx5fw"
KERNEL_QPS = "/sys/kernel/debug/kqps"
CARDS = 16
PF, PF_OF_TWO, VF = range(3)
PEER_MAC = "02:00:00:00:00:07"
# The netdev takes two counter sets, and the RDMA port one.
DRIVERS_SETS = 3
QPC_STATE_ERR = 6


def load_drivers() -> None:
    """Load the model and the drivers for good: that takes seconds."""
    modprobe("mlx5_core", "mlx5_ib")
    for name in "mlx5fw", "kqps":
        if not os.path.exists(f"/sys/module/{name}"):
            cmd(["insmod", module_path(name)])


def dcb(arguments: str) -> None:
    """Change a setting. dcb 6.1 reads before it writes, and takes the read's
    acknowledgement for the write's. If a new second began in between, it calls
    that a protocol error, though the write was made."""
    done = cmd(f"dcb {arguments}", check=False)
    check(not done.returncode or
          done.stderr == "Attribute write: Protocol error\n", done)


def _gid(address: str) -> ipaddress.IPv6Address:
    return ipaddress.IPv6Address(address if ":" in address
                                 else f"::ffff:{address}")


class Mlx5:
    """One PCI function, unplugged when the case ends.

    name, link  new names for the netdev and the RDMA device; link=False
                unbinds mlx5_ib from it
    addr        an address for the netdev, which is also set up; False for
                neither, as a bond wants
    pfc, dscp   lossless priorities, and entries for "dcb app". With no PFC the
                link pauses as a whole; with no entry the NIC trusts PCP
    vf          a virtual function, which has no say in pfc and dscp
    speed       in Mb/s
    max_sets    how many counter sets are left for QPs
    timeout_ms  how long the driver is to wait for a command; it adds 5 s
    """

    driver = "mlx5_core"
    _serials = itertools.count()

    def __init__(self, name: str | None = None, link: str | bool = True,
                 addr: str | bool = True, pfc: Iterable[int] = (3,),
                 dscp: Mapping[int, int] | None = None, vf: bool = False,
                 speed: int = 100000, max_sets: int = 252,
                 timeout_ms: int = 60000, _function: int | None = None
                 ) -> None:
        load_drivers()
        self._index = self._free_card() * 2 if _function is None else _function
        self._folder = f"{FOLDER}/{self._index}"
        self.bus = f"0055:00:{self._index // 2:02x}.{self._index % 2}"
        self.sysfs = f"/sys/bus/pci/devices/{self.bus}"
        self.addr = f"10.55.{self._index}.1"
        self.peer = f"10.55.{self._index}.2"
        self.name = self.ibdev = self.link = ""
        self._rates: dict[tuple[int | None, str, int], int] = {}
        self._faults: set[str] = set()
        self._jobs: dict[int, Owner | None] = {}
        self._neighbours: set[tuple[str, str]] = set()
        self._extended = speed not in firmware.MODES
        self._gone = False

        kind = VF if vf else PF if _function is None else PF_OF_TWO
        write(f"{FOLDER}/bus", f"new {self._index} {kind}")
        defer(self.remove)
        self.control(f"timeout {timeout_ms}",
                     f"sets {max_sets + DRIVERS_SETS}")
        self.set_speed(speed)
        write(f"{FOLDER}/bus", f"plug {self._index}")
        self.find_names()
        check(self.name and self.ibdev, f"no driver took {self.bus}")
        if name:
            cmd(f"ip link set {self.name} name {name}")
            self.name = name
        if isinstance(link, str):
            cmd(["rdma", "dev", "set", self.ibdev, "name", link])
            self.find_names()
        elif not link:
            self.remove_rdma()
        if pfc and not vf:
            self.set_pfc(pfc)
        if dscp != {} and not vf:
            self.set_dscp(dscp or {26: 3})
        if addr:
            self.bring_up(None if addr is True else addr)

    @classmethod
    def _free_card(cls) -> int:
        for _ in range(CARDS):
            card = next(cls._serials) % CARDS
            if not any(os.path.exists(f"{FOLDER}/{card * 2 + function}")
                       for function in (0, 1)):
                return card
        raise RuntimeError(f"the model has only {CARDS} cards")

    @classmethod
    def two_ports(cls) -> tuple[Mlx5, Mlx5]:
        """Both ports of one card, ready for lag()."""
        load_drivers()
        first = cls._free_card() * 2
        return (cls(addr=False, _function=first),
                cls(addr=False, _function=first + 1))

    def find_names(self) -> None:
        """Look the names up again, after a driver has made new devices."""
        def only(folder: str) -> str:
            path = f"{self.sysfs}/{folder}"
            return "".join(os.listdir(path)) if os.path.isdir(path) else ""

        self.name, self.ibdev = only("net") or self.name, only("infiniband")
        self.link = self.ibdev and f"{self.ibdev}/1"

    def bring_up(self, addr: str | None = None) -> None:
        addr = addr or f"{self.addr}/24"
        self.addr = addr.partition("/")[0]
        nodad = " nodad" if ":" in addr else ""
        batch("ip", f"addr replace {addr} dev {self.name}{nodad}\n"
                    f"link set {self.name} up")
        self._neighbours.clear()

    def control(self, *lines: str) -> None:
        """Send lines of mlx5fw/control.c, which take effect together."""
        control = os.open(f"{self._folder}/control", os.O_WRONLY)
        try:
            os.write(control, "\n".join(lines).encode())
        finally:
            os.close(control)

    def remove(self) -> None:
        """Mend the firmware, or the drivers would wait for it, and unplug."""
        if not self._gone and os.path.exists(FOLDER):
            self.mend()
            write(f"{FOLDER}/bus", f"remove {self._index}")
        self._gone = True

    def _rdma_driver(self, verb: str) -> None:
        device, = (name for name in os.listdir(self.sysfs)
                   if name.startswith("mlx5_core.rdma."))
        write(f"/sys/bus/auxiliary/drivers/mlx5_ib.rdma/{verb}", device)
        self.find_names()

    def add_rdma(self) -> None:
        self._rdma_driver("bind")

    def remove_rdma(self) -> None:
        """Unbind mlx5_ib and keep the netdev."""
        self._rdma_driver("unbind")

    def bind(self) -> None:
        write("/sys/bus/pci/drivers/mlx5_core/bind", self.bus)
        self.find_names()

    def unbind(self) -> None:
        """Take mlx5_core off the function."""
        write("/sys/bus/pci/drivers/mlx5_core/unbind", self.bus)

    def set_pfc(self, prios: Iterable[int]) -> None:
        dcb(f"pfc set dev {self.name} prio-pfc all:off " +
            " ".join(f"{prio}:on" for prio in prios))

    def set_dscp(self, table: Mapping[int, int]) -> None:
        dcb(f"app add dev {self.name} dscp-prio " +
            " ".join(f"{point}:{prio}" for point, prio in table.items()))

    def set_watchdog(self, ms: int) -> None:
        """Set the time after which the NIC stops sending pauses."""
        cmd(f"ethtool --set-tunable {self.name} pfc-prevention-tout {ms}")

    def set_speed(self, speed: int) -> None:
        self.control(f"modes 0 {1 << firmware.EXTENDED_MODES[speed]}"
                     if self._extended
                     else f"modes {1 << firmware.MODES[speed]} 0")

    def carrier(self, on: bool) -> None:
        """Plug or pull the cable."""
        self.control(f"link {on:d}")

    # Counters

    def raw(self, verb: str, values: Mapping[str, int], prio: int = 3,
            qp: int | None = None) -> None:
        """Do "set", "add" or "rate" to fields of mlx5fw/fields.c."""
        self.control(*(f"{verb} {firmware.place(field, prio, qp)} {value}"
                       for field, value in values.items()))

    def reset(self) -> None:
        """Zero and stop every counter."""
        self._rates.clear()
        self.control("reset")

    @staticmethod
    def _counting(event: str, prio: int, qp: int | None = None) -> list[str]:
        if event not in EVENTS:
            raise KeyError(event)
        return [firmware.place(field, prio, qp)
                for field in firmware.FIELDS.get(event, ())]

    def add(self, prio: int = 3, qp: int | None = None, **events: int) -> None:
        """Count events now. Those of a QP reach its port and priority too."""
        self.control(*(f"add {place} {count}"
                       for event, count in events.items()
                       for place in self._counting(event, prio, qp)))

    def rate(self, prio: int = 3, qp: int | None = None,
             **events: int) -> None:
        """Count so many events a second from now on; 0 stops them."""
        for event, rate in events.items():
            self._rates[qp, event, prio] = rate
        self._send_rates(place for event in events
                         for place in self._counting(event, prio, qp))

    def _send_rates(self, places: Iterable[str]) -> None:
        totals = dict.fromkeys(places, 0)
        for (qp, event, prio), rate in self._rates.items():
            for place in totals.keys() & self._counting(event, prio, qp):
                totals[place] += rate
        self.control(*(f"rate {place} {rate}"
                       for place, rate in totals.items()))

    def _stop_rates(self, qpns: Sequence[int]) -> None:
        ended = [key for key in self._rates if key[0] in qpns]
        for key in ended:
            del self._rates[key]
        self._send_rates(place for _, event, prio in ended
                         for place in self._counting(event, prio))

    def pause(self, ms: float, prio: int | None = 3, way: str = "rx",
              count: int = 1, gap_ms: float = 0, after_ms: float = 0,
              xoff_per_s: int = 6000, step_ms: float = 0) -> None:
        """Start a train of pauses and return at once, as SimNic.pause() does.
        With step_ms the NIC brings its pause time up to date only so often."""
        times = (f"{int(after_ms * MS)} {int(ms * MS)} "
                 f"{int((ms + gap_ms) * MS)} {count}")
        self.control(*(
            f"wave {place} {shape} {times} "
            f"{int(step_ms * MS) if event.endswith('_us') else 0}"
            for event, shape in pause_shapes(way, prio, xoff_per_s).items()
            for place in self._counting(event, prio or 0)))

    # QPs

    def _find_gid(self, address: str, roce_v1: bool = False) -> int:
        port = f"/sys/class/infiniband/{self.ibdev}/ports/1"
        want = (_gid(address).packed.hex(":", 2),
                "IB/RoCE v1" if roce_v1 else "RoCE v2")

        def matches(index: int) -> bool:
            return (read(f"{port}/gids/{index}") == want[0] and
                    read(f"{port}/gid_attrs/types/{index}") == want[1])

        return wait_until(lambda: list(itertools.islice(
            filter(matches, range(32)), 1)), f"a GID for {address}")[0]

    def job(self, comm: str = "qps", src: str | None = None,
            prefix: Sequence[str] = ()) -> Owner:
        """Start a process for qps(job=...), with QPs from the address src."""
        self._find_gid(src or self.addr)
        return Owner(Endpoint(self.ibdev, src or self.addr), comm, prefix)

    def _know_neighbour(self, job: Owner, peer: str) -> None:
        """Nobody would answer the core's ARP request."""
        netdev = read(f"/sys/class/infiniband/{self.ibdev}/ports/1/"
                      f"gid_attrs/ndevs/{job.gid_index}")
        if (netdev, peer) not in self._neighbours:
            cmd(f"nsenter -n -t {job.pid} ip neigh replace {peer} "
                f"lladdr {PEER_MAC} dev {netdev}")
            self._neighbours.add((netdev, peer))

    def qps(self, count: int = 1, dst: str | None = None,
            src: str | None = None, tclass: int = 106, sl: int = 0,
            owner: str = "nvme_rdma", job: Owner | None = None,
            flow_label: int = 0, timeout: int = 14, kind: str = "RC",
            state: str = "RTS", lqpn: int | None = None,
            rqpn: int | None = None, roce_v1: bool = False) -> range:
        """Make and connect QPs, and return their numbers. They belong to the
        kernel consumer `owner`, or to a job(), whose QPs are RC in RTS or any
        kind in RESET. Remote numbers count up from rqpn, by default 0x10000
        above the local ones."""
        if lqpn:
            write(f"{self._folder}/next_qpn", lqpn)
        first = int(read(f"{self._folder}/next_qpn"))
        qpns = range(first, first + count)
        rqpn = rqpn or first + 0x10000
        self._jobs.update(dict.fromkeys(qpns, job))
        if job:
            check(job.create(count, kind) == list(qpns), "QP numbers")
            if state != "RESET":
                self._know_neighbour(job, dst or self.peer)
                job.connect(qpns, dst or self.peer, range(rqpn, rqpn + count),
                            tclass, [flow_label] * count, 0, timeout, sl)
        else:
            write(KERNEL_QPS,
                  f"{self.ibdev} make {count} {QP_TYPES[kind]} "
                  f"{QP_STATES[state]} {rqpn} {flow_label} {tclass} {sl} "
                  f"{timeout} {self._find_gid(src or self.addr, roce_v1)} "
                  f"{_gid(dst or self.peer)} {owner}")
        return qpns

    def devx(self, count: int = 1, dscp: int = 26, sport: int = 49152,
             kind: str = "rc", counter_set: int | str = 0
             ) -> tuple[subprocess.Popen[str], list[int]]:
        """Start selftests/devx_qps, and return it and its QPs' numbers."""
        process = spawn([f"{ROOT}/build/bin/devx_qps", self.ibdev, count,
                         self.peer, dscp, sport, self._find_gid(self.addr),
                         kind, counter_set])
        assert process.stdout
        qpns = list(map(int, process.stdout.readline().split()))
        check(len(qpns) == count, "devx_qps ended")
        return process, qpns

    def destroy(self, qpns: range | int) -> None:
        span = qpns if isinstance(qpns, range) else [qpns]
        self._stop_rates(span)
        for job, own in itertools.groupby(span, self._jobs.get):
            if job:
                job.destroy(own)
        write(KERNEL_QPS, f"{self.ibdev} destroy {span[0]} {span[-1]}")

    def fail_qp(self, qpn: int, silently: bool = True) -> None:
        """Silently, the QP runs out of retries, and only a query shows its
        state. Otherwise its owner moves it to the error state."""
        if silently:
            self.add(qp=qpn, ack_timeouts=8, retries_exceeded=1)
            self.raw("set", {"qp.state": QPC_STATE_ERR}, qp=qpn)
        elif job := self._jobs.get(qpn):
            job.move([qpn], "ERR")
        else:
            write(KERNEL_QPS, f"{self.ibdev} fail {qpn} {qpn}")

    def contexts(self) -> dict[int, dict[str, int | str]]:
        """What the firmware holds of each QP, by its number."""
        found: dict[int, dict[str, int | str]] = {}
        for words in map(str.split, read(f"{self._folder}/qps").splitlines()):
            found[int(words[1])] = {
                key: value if key == "dst" else int(value)
                for key, value in zip(words[::2], words[1::2])}
        return found

    # Firmware. The commands' names are those of mlx5_firmware.COMMANDS.

    def fault(self, *commands: str, ms: float = 0, error: int = 0,
              times: int = 0) -> None:
        """Make commands take ms and fail with errno, for good or so many
        times; neither mends them. Commands queue up behind a slow one."""
        self._faults.update(commands)
        self.control(*(f"fault {firmware.COMMANDS[name]:x} "
                       f"{firmware.STATUSES[error]} {int(ms * 1000)} {times}"
                       for name in commands))

    def command_delay(self, us: int) -> None:
        """Make every command take this long."""
        self.fault("ANY", ms=us / 1000)

    def stalled(self) -> bool:
        """Whether the answer to a command is being delayed."""
        return read(f"{self._folder}/stalled") == "Y"

    def alive(self, on: bool) -> None:
        """Dead firmware answers nothing, until it comes back."""
        self.control(f"alive {on:d}")

    def mend(self) -> None:
        self.fault(*self._faults)
        self.alive(True)

    def calls(self) -> Counter[str]:
        """Commands so far. Each counts under every name that covers it."""
        calls: Counter[str] = Counter()
        for line in read(f"{self._folder}/commands").splitlines():
            key, count = (int(word, 0) for word in line.split())
            calls.update(dict.fromkeys(firmware.names_of(key), count))
        return calls

    def commands(self) -> int:
        return self.calls()["ANY"]


def lag(name: str, members: Sequence[Mlx5], addr: str,
        mode: str = "balance-xor") -> None:
    """Bond two_ports(), and wait until the driver has replaced their RDMA
    devices with one, which is the first member's."""
    modprobe("bonding")
    batch("ip", f"link add {name} type bond mode {mode} miimon 100")
    defer(batch, "ip", f"link del {name}")
    batch("ip", "".join(f"link set {nic.name} master {name}\n"
                        for nic in members)
          + f"addr add {addr} dev {name}\nlink set {name} up")

    def formed() -> bool:
        for nic in members:
            nic.find_names()
            nic.addr = addr.partition("/")[0]
        return (members[0].ibdev.startswith("mlx5_bond_") and os.path.exists(
            f"{members[0].sysfs}/infiniband_verbs"))

    wait_until(formed, "the driver's LAG")
