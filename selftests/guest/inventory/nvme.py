# SPDX-License-Identifier: GPL-2.0
# also: 6.1:connected_before_the_load
# only: 6.1 6.12 racy
"""Kernel QPs are named after their real consumer, here NVMe over RDMA."""

import os

from lib import (check, cmd, defer, eq, has, load, main, modprobe, rocetel,
                 row, wait_until, write)
from lib.fabric import Fabric
from lib.qps import agrees_with_rdma

CONFIGFS = "/sys/kernel/config"
NAME = "nqn.2014-08.org.example:disk"

fabric = None


def make_folder(path, **files):
    os.mkdir(path)
    defer(os.rmdir, path)
    for name, value in files.items():
        write(f"{path}/{name}", value)


def setup():
    global fabric
    modprobe("brd", "nvmet_rdma", "nvme_rdma")
    fabric = Fabric(links=1)
    if not os.path.ismount(CONFIGFS):
        cmd(f"mount -t configfs configfs {CONFIGFS}")
    subsystem = f"{CONFIGFS}/nvmet/subsystems/{NAME}"
    port = f"{CONFIGFS}/nvmet/ports/1"
    make_folder(subsystem, attr_allow_any_host=1)
    make_folder(f"{subsystem}/namespaces/1", device_path="/dev/ram0", enable=1)
    make_folder(port, addr_trtype="rdma", addr_adrfam="ipv4",
                addr_traddr=fabric.b.address, addr_trsvcid=4420)
    os.symlink(subsystem, f"{port}/subsystems/{NAME}")
    defer(os.unlink, f"{port}/subsystems/{NAME}")


def connect():
    cmd(f"nvme connect -t rdma -n {NAME} -a {fabric.b.address} -s 4420 "
        f"-w {fabric.a.address} --nr-io-queues 1 --queue-size 16 --tos 106")
    defer(cmd, f"nvme disconnect -n {NAME}")


def check_owners():
    wait_until(agrees_with_rdma, "the list")
    for host, peer, owner in ((fabric.a, fabric.b, "nvme_rdma"),
                              (fabric.b, fabric.a, "nvmet_rdma")):
        def connected():
            rows = [qp for qp in rocetel(f"qp show dev {host.netdev}")
                    if qp["type"] == "RC"]
            eq(len(rows), 2, "the admin queue and one for I/O")
            return all(has(qp, owner=owner, pid=None, comm=None, state="RTS",
                           src=host.address, dst=peer.address) for qp in rows)
        wait_until(connected, owner)


def test_connected_after_the_load():
    load()
    connect()
    check_owners()
    before = row("owner show", owner="nvme_rdma", qps=2)["wire"]["tx_packets"]
    check(before > 0, "the tap saw nothing of the connection")
    cmd(f"nvme disconnect -n {NAME}")
    after = row("owner show", owner="nvme_rdma", qps=0)["wire"]["tx_packets"]
    check(after >= before, f"the total fell from {before} to {after}")


def test_connected_before_the_load():
    connect()
    load()
    check_owners()


main(setup)
