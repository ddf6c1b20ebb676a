# SPDX-License-Identifier: GPL-2.0
# check: frames_land_on_their_priority
# also: arm64:frames_land_on_their_priority
"""Pause frames and pause time, by priority."""

import socket
import time

import _mirror as mirror
from lib import check, eq, frames, has, load, main, read, rocetel, spawn
from lib.fabric import send_frames
from lib.netlink import ATTRIBUTES, Client, attribute, split

LONGEST = 0xffff
TAP_AUTO, TAP_ON = 0, 1


def microseconds(quanta):
    return quanta * 512 / int(read("/sys/class/net/mirror/speed"))


def let_pauses_end():
    time.sleep(2 * microseconds(LONGEST) / 1e6)


def priorities():
    let_pauses_end()
    return [prio["wire"] for prio in rocetel("prio show dev mirror")]


def timed(*bursts):
    """Send each burst, and return the time that they took in all.

    A veth may deliver late, so each frame is heard after the tap before the
    next is sent.
    """
    spent = 0
    with (socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as out,
          mirror.past_the_tap(bursts[0][0]) as stack):
        out.bind(("switch", 0))
        for burst in bursts:
            start = time.monotonic()
            for frame in burst:
                out.send(frame)
                stack.recv(2048)
            spent += time.monotonic() - start
            let_pauses_end()
    return spent * 1e6


def test_frames_land_on_their_priority():
    mirror.tap()
    mirror.receive([frames.pfc({3: 9})] * 5 + [frames.pfc({3: 0, 7: 9})] * 2)
    send_frames("mirror", [frames.pfc({0: 9})])
    eq([(prio["rx_pause_frames"], prio["rx_xoff_frames"],
         prio["tx_pause_frames"]) for prio in priorities()],
       [(0, 0, 1), (0, 0, 0), (0, 0, 0), (7, 5, 0), (0, 0, 0), (0, 0, 0),
        (0, 0, 0), (2, 2, 0)])
    has(mirror.totals(), rx_packets=0, rx_link_pause_frames=0)


def test_speed_is_known_once_the_tap_is_on():
    """Pauses are timed by it, and its first read may find RTNL taken."""
    load()
    spawn("ip -batch -", stdin=spawn("yes link set switch up").stdout)
    name = attribute("netdev", "mirror")
    with Client() as client:
        for _ in range(30):
            client.ask("port_set", name + attribute("tap", TAP_ON))
            port = split(client.ask("port_get", name)[0])
            check(ATTRIBUTES["speed_mbps"] in port, "no speed")
            client.ask("port_set", name + attribute("tap", TAP_AUTO))


def test_separate_pauses_add_up():
    mirror.tap()
    timed(*[[frames.pfc({3: LONGEST, 5: 1000})]] * 10)
    seen = priorities()
    has(seen[3], rx_pause_us=int(10 * microseconds(LONGEST)),
        rx_pause_transitions=10, tx_pause_us=0)
    has(seen[5], rx_pause_us=int(10 * microseconds(1000)))
    has(seen[4], rx_pause_us=0)


def test_overlapping_pauses_count_once():
    mirror.tap()
    spent = timed([frames.pfc({3: LONGEST})] * 100)
    one, paused = microseconds(LONGEST), priorities()[3]["rx_pause_us"]
    check(one < paused <= spent + one, f"paused {paused} of {spent:.0f} us")


def test_xon_ends_a_pause():
    mirror.tap()
    spent = timed(*[[frames.pfc({3: LONGEST}), frames.pfc({3: 0})]] * 20)
    seen = priorities()[3]
    has(seen, rx_pause_frames=40, rx_xoff_frames=20)
    check(0 < seen["rx_pause_us"] <= spent, f"{seen} in {spent:.0f} us")


def test_link_pause_belongs_to_no_priority():
    mirror.tap()
    timed(*[[frames.link_pause(LONGEST)]] * 3)
    has(mirror.totals(), rx_link_pause_frames=3, rx_pause_frames=0,
        rx_link_pause_us=int(3 * microseconds(LONGEST)))
    eq({prio["rx_pause_us"] for prio in priorities()}, {0})


main(mirror.make)
