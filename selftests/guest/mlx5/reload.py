# SPDX-License-Identifier: GPL-2.0
"""The drivers go and come back, under traffic, QPs and readers."""
# also: 6.1:rmmod_mlx5_ib sanitizer:devlink_reload
# slow: rmmod_mlx5_core,unbind
import contextlib
import subprocess
import threading

from lib import (ROCETEL, check, cmd, eq, has, load, main, rocetel, row, spawn,
                 wait_until)
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import counters, next_reads, port, prio


@contextlib.contextmanager
def under_load(nic):
    """Traffic, fast sampling, QPs of both kinds, and a busy reader."""
    nic.rate(rx_packets=100000, rx_ce_packets=1000, rx_xoff_frames=100)
    nic.qps(20)
    user = nic.qps(20, job=nic.job())
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {user[0]}")
    wait_until(lambda: row("qp show", lqpn=user[-1], prio=3), "the QPs")
    spawn([ROCETEL, "history", "record", "dev", nic.name, "for", "60s"],
          stderr=subprocess.DEVNULL)
    over, results = threading.Event(), []

    def read_on():
        while not over.is_set():
            results.extend(cmd([ROCETEL, kind, "show"], check=False)
                           for kind in ("port", "qp"))
            over.wait(0.1)

    reader = threading.Thread(target=read_on)
    reader.start()
    try:
        yield
    finally:
        over.set()
        reader.join()
    check(results, "nothing was read")
    eq([done.stderr for done in results if done.returncode], [], "readers")
    nic.rate(rx_packets=0, rx_ce_packets=0, rx_xoff_frames=0)


def survives(disturb):
    """The old QPs are closed, one port is left, and it counts."""
    nic = Mlx5()
    load()
    with under_load(nic):
        disturb(nic)
    nic.find_names()
    nic.bring_up()
    wait_until(lambda: has(row("port show"), link=nic.link, up=True),
               "the port")
    eq([each for each in rocetel("qp show") if each["type"] == "RC"], [])
    eq(sum(each["type"] == "RC" for each in rocetel("qp show closed")),
       40, "closed QPs")
    next_reads(nic, 1)
    marks = port(nic)["hw"]["rx_ce_packets"]
    paused = prio(nic)["hw"]["rx_pause_us"]
    nic.add(rx_ce_packets=5, rx_pause_us=9)
    counters(lambda: port(nic), rx_ce_packets=marks + 5)
    counters(lambda: prio(nic), rx_pause_us=paused + 9)


def test_devlink_reload():
    survives(lambda nic: cmd(f"devlink dev reload pci/{nic.bus}"))


def test_unbind():
    survives(lambda nic: (nic.unbind(), nic.bind()))


def test_rmmod_mlx5_ib():
    survives(lambda nic: (cmd("rmmod mlx5_ib"), cmd("modprobe mlx5_ib")))


def test_rmmod_mlx5_core():
    survives(lambda nic: (cmd("rmmod mlx5_ib mlx5_core"),
                          cmd("modprobe -a mlx5_core mlx5_ib")))


def test_figures_outlive_the_rdma_device():
    nic = Mlx5()
    nic.add(rx_ce_packets=100, rx_seq_naks=30, rx_pause_us=9)
    load()
    counters(lambda: port(nic), rx_ce_packets=100, rx_seq_naks=30)
    # The port's set starts again at 0. The firmware keeps its count of marks,
    # which must not be added again.
    nic.remove_rdma()
    wait_until(lambda: has(port(nic), link=None), "the link to go")
    nic.add_rdma()
    nic.add(rx_ce_packets=1, rx_seq_naks=5)
    counters(lambda: port(nic), rx_ce_packets=101, rx_seq_naks=35)
    counters(lambda: prio(nic), rx_pause_us=9)


main(load_drivers)
