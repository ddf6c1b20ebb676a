# SPDX-License-Identifier: GPL-2.0
"""Show rocetel on a congested ConnectX port, then on Soft-RoCE, in a guest."""

import os
import subprocess
import sys
import tempfile
import time

from lib import frames, load, rocetel, wait_until, write
from lib.fabric import Fabric
from lib.mlx5 import Mlx5
from lib.polls import counters, port
from lib.qps import Connections, Owner

PAUSED_PRIO = 3
BACKUP_TCLASS = 10 << 2 | frames.ECT
PACKETS, PACKET_BYTES = 2000000, 4096


def step(text: str) -> None:
    print(f"==> {text}", flush=True)


def show(command: str) -> None:
    print(f"\n$ {command}", flush=True)
    # The status of doctor and why is their verdict.
    words = command.split()
    subprocess.run(words, check=not {"doctor", "why"} & set(words))


def fabric_host() -> Mlx5:
    step("Loading the kernel's own mlx5_core and mlx5_ib, and rocetel.ko")
    print("    The NIC's firmware is a model: there is no hardware here, and "
          "the demo sets its counters.", flush=True)
    nic = Mlx5(name="ens1np0", pfc=[PAUSED_PRIO], dscp={26: PAUSED_PRIO})
    nic.set_watchdog(100)
    load()
    step(f"Starting two jobs: train on lossless priority {PAUSED_PRIO}, and "
         "backup, which is idle, on priority 1")
    nic.qps(3, job=nic.job("train"))
    nic.qps(1, job=nic.job("backup"), dst="10.55.0.9", tclass=10 << 2)
    nic.rate(PAUSED_PRIO, rx_packets=PACKETS, tx_packets=PACKETS,
             rx_bytes=PACKETS * PACKET_BYTES, tx_bytes=PACKETS * PACKET_BYTES)
    counters(lambda: port(nic), rx_ce_packets=0, rx_pause_frames=0)
    step(f"The switch pauses priority {PAUSED_PRIO} for 30% of the time and "
         "marks its packets, and CNPs come back")
    nic.rate(rx_ce_packets=40000, tx_cnp_packets=4000, rx_cnp_packets=6000)
    nic.pause(ms=3, gap_ms=7, prio=PAUSED_PRIO, count=10 ** 7)
    wait_until(lambda: any(qp.get("exposure", {}).get("rx_ce_packets")
                           for qp in rocetel("qp show")), "marks", timeout=120)

    show(f"rocetel prio show dev {nic.name}")
    show(f"rocetel qp show dev {nic.name}")
    show("rocetel doctor for 3")
    return nic


def act_the_switch(fabric: Fabric, job: Connections) -> None:
    """Soft-RoCE makes no CNPs and a veth no pause frames, so send both."""
    sender = fabric.a
    cnps = [frames.cnp(fabric.b.address, sender.address, qpn, mac=sender.mac)
            for qpn in job.lqpns]
    while True:
        sender.inject([frames.pfc({PAUSED_PRIO: 0xffff}), *cnps])
        time.sleep(0.03)


def soft_roce() -> None:
    step("Now Soft-RoCE, where rocetel sees each packet of each QP")
    step("Building a fabric: hosts ha and hc send to hb through two switches")
    fabric = Fabric(second_sender=True)
    step("Starting two jobs over Soft-RoCE, and slowing the switch port to hb")
    # A veth that delivers on two CPUs reorders packets.
    write("/sys/class/net/hb/queues/rx-0/rps_cpus", 1)
    fabric.congest(fabric.b, kbit=2000)
    storage = Owner(fabric.b, "storage")
    train = Connections(Owner(fabric.a, "train"), storage, 3)
    backup = Connections(Owner(fabric.c, "backup"), storage, 1, BACKUP_TCLASS)
    train.start()
    backup.start()
    step(f"Sending ha the CNPs and the priority {PAUSED_PRIO} pause frames "
         "that hardware would")
    if not os.fork():
        act_the_switch(fabric, train)
    wait_until(lambda: any(qp.get("wire", {}).get("rx_ce_packets", 0) > 200
                           for qp in rocetel("qp show")), "marks", interval=1)

    show("rocetel")
    show("rocetel qp show dev hb sort rx_ce_packets top 4")
    show("rocetel doctor for 3")


def dying_job() -> tuple[Mlx5, int, str]:
    """Returns the NIC, the QP that failed, and the job's log."""
    step("Last, a job on a ConnectX port dies in a pause storm of 3 seconds")
    nic = Mlx5(name="ens2np0")
    job = nic.job("finetune")
    qpns = [*nic.qps(1, job=job, dst="10.55.0.9"), *nic.qps(1, job=job)]
    counters(lambda: port(nic), retries_exceeded=0, rx_pause_frames=0)
    nic.pause(ms=3000)
    time.sleep(3)
    nic.fail_qp(qpns[1])
    events = f"events pause-storm-end qp-error dev {nic.name}"
    wait_until(lambda: len(rocetel(events)) > 1, "the storm and the failure",
               timeout=120)
    job.kill()
    step("The demo writes the line that NCCL would, which has no QP number")
    log = os.path.join(tempfile.mkdtemp(), "job.log")
    write(log, f"{os.uname().nodename}:{job.pid}:{job.pid + 9} [0] NCCL WARN "
          f"NET/IB: Got completion from peer {nic.peer}<40123> with "
          f"status=12 opcode=0 len=0 vendor err 129 (Send) localGid "
          f"::ffff:{nic.addr} remoteGids::ffff:{nic.peer}\n")
    show(f"cat {log}")
    show(f"rocetel why {log}")
    return nic, qpns[1], log


def main() -> None:
    fabric_host().remove()
    print()
    soft_roce()
    print()
    dying_job()
    if "--shell" in sys.argv:
        print("\nThe traffic goes on. Try 'rocetel help'; 'exit' ends it.")
        subprocess.run(["bash"])


if __name__ == "__main__":
    main()
