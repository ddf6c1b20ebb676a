# SPDX-License-Identifier: GPL-2.0
# needs: samples for captured_cnp
# check: flows
# also: 6.1:erspan,bad_frames_are_counted_and_pass
# also: sanitizer:idle_flows_go,bad_frames_are_counted_and_pass
"""Mirror and ERSPAN ports, their flows, and frames that are not whole."""

import _mirror as mirror
from lib import (batch, check, cmd, data, defer, eq, frames, has, load, main,
                 modprobe, read, rocetel, row, scale, wait_until)
from lib.module import kernel_bytes

A, B = "192.0.2.7", "198.51.100.7"


def test_a_tap_is_on_request():
    load()
    mirror.receive([frames.roce(A, B, 5)])
    eq(rocetel("port show"), [], "ports")
    for mode in "off", "auto":
        mirror.set_tap("on")
        mirror.receive([frames.roce(A, B, 5)])
        has(row("port show", netdev="mirror"), link=None, tapped=True)
        row("flow show", dqpn=5)
        mirror.set_tap(mode)
        wait_until(lambda: not rocetel("flow show"), "the flows to go")
        check(not any(port["tapped"] for port in rocetel("port show")))


def test_flows():
    mirror.tap()
    marked = frames.roce(A, B, 5, ecn=frames.CE, sport=50000)
    mirror.receive([marked] * 3 + [
        frames.roce(A, B, 5, sport=50000),
        frames.roce(A, B, 6, dscp=8, ecn=0),
        frames.roce("2001:db8::1", "2001:db8::2", 7, vlan=9, pcp=5)])
    rows = rocetel("flow show")
    eq(len(rows), 3, rows)
    has(row(rows, dqpn=5), src=A, dst=B, sport=50000, dscp=26, prio=3)
    has(row(rows, dqpn=5)["wire"], rx_packets=4, rx_ce_packets=3,
        rx_bytes=4 * (len(marked) - 14))
    has(row(rows, dqpn=6), prio=1, ect=False)
    has(row(rows, dqpn=7), src="2001:db8::1", vlan=9, prio=5)
    eq([prio["wire"]["rx_packets"] for prio in rocetel("prio show")],
       [0, 1, 0, 4, 0, 1, 0, 0], "packets by priority")


def test_captured_cnp():
    frame = bytes.fromhex(read(data("packets/cnp_cx4lx_scapy.hex")))
    mirror.tap()
    mirror.receive([frame])
    flow = row("flow show", dqpn=0x118, src="10.0.17.1", sport=0, dscp=48)
    has(flow["wire"], rx_cnp_packets=1)


def test_erspan():
    modprobe("ip_gre")
    defer(cmd, "modprobe -r ip_gre", check=False)
    batch("ip", ["addr add 198.18.0.2/24 dev mirror",
                 "link add span type erspan local 198.18.0.2 "
                 "remote 198.18.0.1 seq key 1 erspan_ver 1 erspan 1",
                 "link set span up"])
    defer(batch, "ip", ["link del span", "addr flush dev mirror"])
    load()
    mirror.set_tap("on", "span")
    inner = [frames.roce(A, B, 5, ecn=frames.CE), frames.pfc({3: 100})] * 2
    mirror.receive(frames.erspan("198.18.0.1", "198.18.0.2", frame, mirror.MAC,
                                 sequence=number)
                   for number, frame in enumerate(inner))
    has(row("flow show", netdev="span", src=A, dqpn=5)["wire"], rx_packets=2,
        rx_ce_packets=2)
    has(row("prio show", netdev="span", prio=3)["wire"], rx_pause_frames=2)


def test_idle_flows_go():
    mirror.tap(flow_timeout_ms=1000)
    mirror.receive(frames.roce(A, B, qpn) for qpn in range(20, 30))
    wait_until(lambda: not rocetel("flow show"), "the flows to go")
    has(rocetel("status")["losses"], flows_expired=10)
    has(mirror.totals(), rx_packets=10)


def test_a_flood_of_flows_is_bounded():
    limit, flood = scale(1000, 20), scale(20000, 100)
    mirror.tap(max_flows=limit)
    mirror.receive(frames.roce(A, B, 20 + number, ecn=frames.CE)
                   for number in range(flood))
    eq(len(rocetel("flow show")), limit, "flows")
    has(rocetel("status")["losses"], flow_packets_dropped=flood - limit)
    for wire in mirror.totals(), row("prio show", prio=3)["wire"]:
        has(wire, rx_packets=flood, rx_ce_packets=flood)


def test_a_flood_takes_no_more_than_the_stated_memory():
    limit, flood = scale(4000, 20), scale(20000, 100)
    mirror.tap(max_flows=limit)
    packets = [frames.roce(A, B, 20 + number) for number in range(flood)]
    before = kernel_bytes()
    mirror.receive(packets)
    # Unbounded, it would be 10 MB. The slack is for the rest of the kernel.
    grown = kernel_bytes() - before
    check(grown < limit * 512 + (2 << 20), f"{grown} bytes")
    eq(len(rocetel("flow show")), limit, "flows")


def test_a_clipped_mirror_packet_counts_in_full():
    mirror.tap()
    frame = frames.roce(A, B, 5, body=bytes(1024))
    mirror.receive([frame[:128]])
    has(mirror.totals(), rx_packets=1, rx_bytes=len(frame) - 14,
        truncated_frames=1, malformed_frames=0)


def patched(frame, offset, *values):
    return frame[:offset] + bytes(values) + frame[offset + len(values):]


def test_bad_frames_are_counted_and_pass():
    mirror.tap()
    good = frames.roce(A, B, 5)
    truncated = [good[:42], good[:53], frames.pfc({3: 9})[:20]]
    malformed = [patched(good, 38, 0, 9),  # UDP length with no room for a BTH
                 patched(good, 16, 0, 30)]  # the same of the IP length
    for frame in truncated + malformed + [good]:
        with mirror.past_the_tap(frame) as stack:
            mirror.receive([frame])
            eq(stack.recv(2048), frame, "the frame after the tap")
    counts = dict(truncated_frames=3, malformed_frames=2)
    has(mirror.totals(), rx_packets=1, rx_pause_frames=0, **counts)
    has(rocetel("status")["losses"], **counts)


main(mirror.make)
