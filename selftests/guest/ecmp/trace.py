# SPDX-License-Identifier: GPL-2.0
# slow: ipv6_paths_and_labels,four_elephants_from_two_senders,silent_hop
# slow: port_in_use,adaptive_routing
# timeout: 600
# only: 6.1 6.12 racy
# slow: silent_peer,silent_fabric
"""Trace real QPs through the fabric, with tcpdump as the witness.

The sanitizer kernel takes minutes over each trace.
"""

import ipaddress
import re
import socket
import subprocess

from _fabric6 import add_ipv6
from lib import (ROCETEL, batch, check, cmd, defer, eq, load, main, rocetel,
                 row, spawn)
from lib.fabric import Fabric
from lib.qps import Connections

ERRORS = ("out_of_seq_request", "duplicate_request", "rcvd_seq_err",
          "completer_retry_err", "retry_exceeded_err")
# Bytes 0 and 1 of the transport header, after IPv4's or IPv6's and UDP's.
PROBE = "(udp[8:2] = 0x1f0f or ip6[48:2] = 0x1f0f)"


def setup():
    global fabric
    fabric = Fabric(second_sender=True)
    load()
    # Slow flows leave the guest's processors to the test.
    fabric.delay(fabric.b, 200)


def run(*arguments, **how):
    job = Connections(*arguments, **how)
    job.start()
    return job


def trace(netdev="ha"):
    return rocetel(f"ecmp for 1 trace dev {netdev}")


def link_of(path):
    """The number of the link between the leaves."""
    packed = ipaddress.ip_address(path[1]).packed
    return packed[2] if len(packed) == 4 else packed[5]


def capture(wanted, *options, ns="leaf2"):
    tcpdump = spawn(["tcpdump", "-nlqt", "--immediate-mode", "-Z", "root",
                     "-s", "128", "-i", "any", *options, wanted], ns=ns,
                    stderr=subprocess.PIPE)
    check(any("listening" in line for line in tcpdump.stderr), "no tcpdump")
    return tcpdump


def witnessed_links(count):
    """The link on which each (source, port) comes to leaf2."""
    tcpdump = capture("udp dst port 4791 and greater 1000")
    links = {}
    for line in tcpdump.stdout:
        found = re.match(r"up(\d) +In +IP6? (\S+)\.(\d+) >", line)
        if found:
            links[found[2], int(found[3])] = int(found[1])
        if len(links) == count:
            break
    tcpdump.kill()
    return links


def traced_links(flows):
    return {(flow["src"], flow["sport"]): link_of(flow["path"])
            for flow in flows}


def check_paths(a, b):
    job = run(a, b, 6, flow_labels=[0, 0, 0, 0x12345, 0xfffff, 77])
    before = [b.counters()[name] for name in ERRORS]
    probes = capture(PROBE, "-Q", "in", ns=None)
    report = trace()
    probes.terminate()
    eq(probes.stdout.read().strip(), "", "probes that reached a host")
    eq([b.counters()[name] for name in ERRORS], before, "the peer's errors")
    eq(sorted(flow["lqpn"] for flow in report["flows"]), sorted(job.lqpns))
    eq({(flow["path"][0], len(flow["path"]), flow.get("trace_note"))
        for flow in report["flows"]}, {(a.gateway, 2, None)})
    eq(traced_links(report["flows"]), witnessed_links(6))
    eq(len([link for link in report["links"] if link["hop"] == 2]), 4)
    job.stop()
    return report


def test_ipv4_paths():
    check_paths(fabric.a, fabric.b)


def test_ipv6_paths_and_labels():
    a, b = add_ipv6(fabric)
    spares = check_paths(a, b)["peers"][0]["spare_ports"]
    labels = {link_of(spare["path"]): spare["flow_label"] for spare in spares}
    job = run(a, b, 4, flow_labels=[labels[link] for link in range(4)])
    eq(witnessed_links(4),
       {(a.address, 0xc000 | labels[link]): link for link in range(4)})
    job.stop()


def test_probes_are_shaped_and_paced():
    job = run(fabric.a, fabric.b)
    tcpdump = capture(f"{PROBE} and ip[1] = 106 and ip[8] <= 2 and "
                      f"udp[12:4] = {job.rqpns[0]}", "-Q", "in", "-t",
                      ns="leaf1")
    sport = trace()["flows"][0]["sport"]
    tcpdump.terminate()
    lines = tcpdump.stdout.read().strip().splitlines()
    eq(sum(f".{sport} > {fabric.b.address}.4791" in line for line in lines), 6,
       "probes with the QP's own port")
    times = [float(line.split()[0]) for line in lines]
    check(len(times) > 60 and (len(times) - 1) / (times[-1] - times[0]) <= 100,
          times)
    job.stop()


def merged_report():
    tracers = [spawn(f"{ROCETEL} -j ecmp for 1 trace dev {netdev}",
                     stdout=open(f"/tmp/{netdev}.json", "w"))
               for netdev in ("ha", "hc")]
    eq([tracer.wait() for tracer in tracers], [0, 0])
    return rocetel("ecmp merge /tmp/ha.json /tmp/hc.json")


def labels_for_first_link(host):
    """Two flow labels that leaf1's own route look-up puts on up0."""
    asked = "".join(f"route get {fabric.b.address} from {host.address} iif "
                    f"{host.far} ipproto udp sport {0xc000 | label} "
                    "dport 4791\n" for label in range(1, 65))
    links = re.findall(r"dev (up\d)", cmd("ip -b -", input=asked,
                                          ns="leaf1").stdout)
    return [label for label, link in enumerate(links, 1) if link == "up0"][:2]


def test_four_elephants_from_two_senders():
    senders = fabric.a, fabric.c
    jobs = [run(host, fabric.b, 2, flow_labels=labels_for_first_link(host))
            for host in senders]
    eq(set(witnessed_links(4).values()), {0}, "links in use")
    finding = row(merged_report()["findings"], id="ecmp-collision")
    eq((finding["severity"], finding["to"], finding["evidence"]["elephants"]),
       ("warning", "198.18.0.2", 4))
    labels = [[row(finding["flows"], src=host.address,
                   lqpn=lqpn)["suggested"]["flow_label"] for lqpn in job.lqpns]
              for host, job in zip(senders, jobs)]
    for job in jobs:
        job.stop()
        job.close()

    jobs = [run(host, fabric.b, 2, flow_labels=suggested)
            for host, suggested in zip(senders, labels)]
    eq(sorted(witnessed_links(4).values()), [0, 1, 2, 3], "links in use")
    eq([finding["id"] for finding in merged_report()["findings"]
        if finding["id"] == "ecmp-collision" or finding["severity"] != "info"],
       [])
    for job in jobs:
        job.stop()


def only_flow(note):
    report = trace()
    flow = row(report["flows"], trace_note=note)
    eq(row(report["findings"], id="trace-incomplete")["evidence"], {note: 1})
    return flow


def drop_answers(leaf, *inputs):
    for netdev in inputs:
        rule = f"pref 5 iif {netdev} ipproto icmp blackhole"
        batch("ip", f"rule add {rule}", ns=leaf)
        defer(batch, "ip", f"rule del {rule}", ns=leaf)


def test_silent_hop():
    """The last router is silent, so no probe may go that far."""
    drop_answers("leaf2", "lo")
    job = run(fabric.a, fabric.b)
    eq(only_flow("silent-hop")["path"], [fabric.a.gateway, None])
    job.stop()


def test_silent_peer():
    drop_answers("leaf2", fabric.b.far)
    job = run(fabric.a, fabric.b)
    probes = capture(PROBE, "-Q", "in", ns=None)
    flow = only_flow("open-end")
    probes.terminate()
    eq(probes.stdout.read().strip(), "", "probes that reached a host")
    eq((len(flow["path"]), traced_links([flow])), (2, witnessed_links(1)))
    job.stop()


def test_silent_fabric():
    """Nothing tells how far the peer is, so no RoCE-shaped probe is safe."""
    drop_answers("leaf1", "lo", *fabric.links)
    job = run(fabric.a, fabric.b)
    probes = capture(PROBE, ns="leaf1")
    check("path" not in only_flow("no-answer"))
    probes.terminate()
    eq(probes.stdout.read().strip(), "", "RoCE-shaped probes")
    job.stop()


def test_port_in_use():
    job = run(fabric.a, fabric.b, flow_labels=[5])
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind((fabric.a.address, 0xc005))
        check("path" not in only_flow("cannot-send"))
    job.stop()


def test_adaptive_routing():
    """leaf1 sends probes by up1 or up2 in turn, by their serial numbers."""
    port = fabric.a.far
    batch("tc", f"qdisc add dev {port} clsact", ns="leaf1")
    defer(batch, "tc", f"qdisc del dev {port} clsact", ns="leaf1")
    for mark in 1, 2:
        batch("tc", f"filter add dev {port} ingress protocol ip u32 "
              f"match u16 0x1f0f 0xffff at 28 match u8 {mark % 2} 1 at 39 "
              f"action skbedit mark {mark}", ns="leaf1")
        batch("ip", [f"route add default via 198.18.{mark}.2 table {mark}",
                     f"rule add fwmark {mark} lookup {mark}"], ns="leaf1")
        defer(batch, "ip", f"rule del fwmark {mark}", ns="leaf1")
    job = run(fabric.a, fabric.b)
    only_flow("unstable")
    job.stop()


def test_elephants_and_entropy():
    job = Connections(fabric.a, fabric.b, 4, flow_labels=[9, 9, 10, 11])
    job.start(size=4096, only=job.lqpns[:2])
    job.start(size=8, only=job.lqpns[2:3])
    probes = capture("icmp", ns=None)
    report = rocetel("ecmp for 1 paths 4")
    probes.terminate()
    eq(probes.stdout.read().strip(), "", "answers to probes without trace")
    sent = {flow["lqpn"]: flow for flow in report["flows"]
            if flow["netdev"] == "ha"}
    eq({lqpn: flow["elephant"] for lqpn, flow in sent.items()},
       dict(zip(job.lqpns, [True, True, False])))
    # Sixteen messages are in flight for each round trip of 200 ms or more.
    check(1e5 < sent[job.lqpns[0]]["rate_bps"] < 16 * 4400 * 8 / 0.15, sent)
    eq(row(report["peers"], src=fabric.a.address)["tuples"], 2)
    finding = row(report["findings"], id="low-entropy")
    eq((finding["severity"], finding["dst"], finding["evidence"]["tuples"]),
       ("warning", fabric.b.address, 1))
    job.stop()


main(setup)
