# SPDX-License-Identifier: GPL-2.0
"""The module's frame parser, against scapy and under libFuzzer."""

import json
import random
import socket
import struct
import subprocess

from scapy.contrib.mac_control import MACControlClassBasedFlowControl
from scapy.contrib.roce import AETH, BTH
from scapy.layers.inet import IP, TCP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Dot1AD, Dot1Q, Ether

from lib import ROOT, check, cmd, eq, main

NONE, REQUEST, READ_RESPONSE, ACK, RNR_NAK, SEQ_NAK, ERROR_NAK = range(7)
SYNDROMES = {0x1f: ACK, 0x2e: RNR_NAK, 0x60: SEQ_NAK, 0x62: ERROR_NAK}
ROLES = {0x00: REQUEST, 0x0a: REQUEST, 0x0c: REQUEST, 0x0e: READ_RESPONSE,
         0x11: ACK, 0x2a: NONE, 0x64: NONE, 0x81: NONE}

rng = random.Random(1)
bits = rng.getrandbits


def ethernet():
    return Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")


def agree(pairs):
    cmd("make -s build/fuzz/describe", cwd=ROOT)
    frames = [bytes(packet) for packet, _ in pairs]
    lines = subprocess.check_output(
        f"{ROOT}/build/fuzz/describe", input=b"".join(
            struct.pack("H", len(frame)) + frame for frame in frames))
    eq(len(lines.splitlines()), len(pairs), "frames described")
    for line, frame, (_, want) in zip(lines.splitlines(), frames, pairs):
        eq(json.loads(line), want, frame.hex())


def random_tags(want):
    packet = ethernet()
    for tag in rng.choice([[], [Dot1Q], [Dot1AD, Dot1Q]]):
        prio, vlan = bits(3), bits(12)
        packet /= tag(prio=prio, vlan=vlan)
        want.setdefault("tci", prio << 13 | vlan)
    want.setdefault("tci", -1)
    return packet


def random_ip(want):
    want["tos"] = bits(8)
    if bits(1):
        src, dst = (socket.inet_ntop(socket.AF_INET6, rng.randbytes(16))
                    for _ in range(2))
        want.update(src=src, dst=dst)
        return IPv6(src=src, dst=dst, tc=want["tos"], fl=bits(20))
    src, dst = (socket.inet_ntoa(rng.randbytes(4)) for _ in range(2))
    want.update(src=f"::ffff:{src}", dst=f"::ffff:{dst}")
    return IP(src=src, dst=dst, tos=want["tos"], flags="DF",
              options=[IPOption_NOP()] * 4 * rng.choice([0, 0, 1, 10]))


def random_transport(want):
    opcode = rng.choice(list(ROLES))
    want.update(opcode=opcode, dqpn=bits(24), psn=bits(24), sport=bits(16),
                role=ROLES[opcode], read_len=0)
    body = rng.randbytes(4 * rng.randrange(4, 256))
    if opcode == 0x0c:
        want["read_len"] = bits(31)
        body = body[:12] + want["read_len"].to_bytes(4)
    elif opcode == 0x11:
        syndrome = rng.choice(list(SYNDROMES))
        want["role"] = SYNDROMES[syndrome]
        body = AETH(syndrome=syndrome, msn=bits(24))
    return (UDP(sport=want["sport"], dport=4791) /
            BTH(opcode=opcode, dqpn=want["dqpn"], psn=want["psn"], icrc=0,
                solicited=bits(1), fecn=bits(1), becn=bits(1), ackreq=bits(1))
            / body)


def test_roce_agrees_with_scapy():
    pairs = []
    for _ in range(1000):
        want = {}
        packet = random_ip(want) / random_transport(want)
        want["len"] = len(packet)
        pairs.append((random_tags(want) / packet, want))
    agree(pairs)


def test_pfc_agrees_with_scapy():
    pairs = []
    for _ in range(200):
        want = [[bits(1), bits(16)] for _ in range(8)]
        fields = {}
        for prio, (enabled, quanta) in enumerate(want):
            fields[f"c{prio}_enabled"] = enabled
            fields[f"c{prio}_pause_time"] = quanta
        pairs.append((ethernet() / MACControlClassBasedFlowControl(**fields),
                      want))
    agree(pairs)


def test_lookalikes_are_not_roce():
    ip, bth = IP(src="192.0.2.1", dst="192.0.2.2"), BTH(icrc=0) / bytes(16)
    later_fragment = IP(src="192.0.2.1", dst="192.0.2.2", frag=8)
    agree([(ethernet() / packet, None) for packet in (
        ip / UDP(sport=4791, dport=4790) / bth, ip / TCP(dport=4791) / bth,
        later_fragment / UDP(dport=4791) / bth)])


def test_fuzz():
    said = cmd("make -s fuzz-frames FUZZ_RUNS=2000000", cwd=ROOT,
               timeout=300).stderr
    check("Done 2000000 runs" in said, said[-2000:])


def test_fuzz_devx_commands():
    said = cmd("make -s fuzz-devx FUZZ_RUNS=500000", cwd=ROOT,
               timeout=300).stderr
    check("Done 500000 runs" in said, said[-2000:])


main()
