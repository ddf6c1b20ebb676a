# SPDX-License-Identifier: GPL-2.0
"""Dead or slow firmware holds up nothing but its own NIC's figures."""
# slow: slow_firmware_and_a_sound_neighbour
import subprocess
import time

from lib import check, cmd, load, main, scale, wait_until
from lib.metrics import metrics
from lib.mlx5 import Mlx5, load_drivers
from lib.polls import counters, next_reads, poller, port


def networking_works():
    try:
        cmd("ip link set lo up", timeout=scale(5, 15))
    except subprocess.TimeoutExpired:
        check(False, "ip link is blocked")


def test_dead_firmware():
    """One command's time-out outlasts the limit on ip."""
    nic = Mlx5(timeout_ms=scale(5000, 20000))
    load()
    counters(lambda: port(nic), rx_bytes=0)
    next_reads(nic)
    nic.alive(False)
    for _ in range(4):
        time.sleep(1)
        networking_works()
    wait_until(lambda: not metrics().value("roce_poller_healthy",
                                           port=nic.name, reader="netdev"),
               "the poller to be unhealthy")
    networking_works()
    nic.alive(True)


def test_devlink_is_left_free():
    """The driver refuses a firmware reset if it finds that lock taken."""
    nic = Mlx5()
    load()
    next_reads(nic, 1)
    nic.fault("PPCNT_PRIO", ms=scale(5000, 15000), times=1)
    wait_until(nic.stalled, "the command")
    cmd(f"devlink dev show pci/{nic.bus}")
    check(nic.stalled(), "devlink waited for the read")


def test_slow_firmware_and_a_sound_neighbour():
    slow, sound = Mlx5(), Mlx5()
    load()
    next_reads(slow)
    slow.fault("QUERY_VPORT_COUNTER", ms=12000, times=1)
    wait_until(slow.stalled, "the command")
    networking_works()
    sound.add(rx_xoff_frames=3, rx_ce_packets=4)
    counters(lambda: port(sound), rx_pause_frames=3, rx_ce_packets=4)
    wait_until(lambda: poller(slow, "netdev")["poll_state"] == "hung", "hung")
    check(slow.stalled(), "the sound NIC was read only after the stall")


main(load_drivers)
