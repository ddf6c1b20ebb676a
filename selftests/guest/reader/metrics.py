# SPDX-License-Identifier: GPL-2.0
# check: values_equal_the_drivers
# slow: hostile_names_pass_promtool
"""rocetel metrics and rocetel serve, with the module."""

import os
import re
import tempfile

from lib import (ROCETEL, ROOT, check, cmd, defer, eq, frames, load, main,
                 note, read, rocetel, row, unload, wait_until)
from lib.fabric import Pair
from lib.metrics import Metrics, get, metrics, node_exporter, serve
from lib.mlx5 import Mlx5
from lib.netns import add_netns
from lib.qps import Connections, Owner
from lib.simnic import SimNic, ethtool_stats, rdma_stats


def fetch(port):
    return Metrics(get(port).decode())


def read_once(nic):
    wait_until(lambda: {"rx_cnp_packets", "rx_pause_frames"} <=
               row("port", bus=nic.bus).get("hw", {}).keys(), "a first read")


def test_values_equal_the_drivers():
    load()
    nic = Mlx5()
    nic.set_watchdog(0)
    qpn = nic.qps(1)[0]
    read_once(nic)
    wait_until(lambda: "exposure" in row("qp", lqpn=qpn), "the exposure")
    nic.add(rx_pause_us=2500, tx_xoff_frames=4, rx_ce_packets=11)
    ethtool, rdma = ethtool_stats(nic.name), rdma_stats(nic.link)
    port, rx = {"port": nic.name}, {"direction": "rx", "priority": 3}
    paused = ethtool["rx_prio3_pause_duration"] / 1e6

    def agree():
        value = metrics().value
        eq(value("roce_priority_pause_seconds_total", **rx), paused)
        eq(value("roce_priority_pause_frames_total", direction="tx",
                 priority=3, source="hw"), ethtool["tx_prio3_pause"])
        eq(value("roce_port_ce_packets_total", **port, source="hw"),
           rdma["np_ecn_marked_roce_packets"])
        eq(value("roce_priority_ce_packets_total", **rx, source="derived"), 11)
        eq(value("roce_qp_exposure_pause_seconds_total", **rx, lqpn=qpn,
                 owner="nvme_rdma", peer=nic.peer), paused)
        eq(value("roce_port_speed_bytes_per_second", **port), 100e9 / 8)
        eq(value("roce_port_pfc_watchdog_enabled", **port), 0)
        return True

    wait_until(agree, "the counters")
    scraped = metrics()
    eq([on for _, on in scraped.find("roce_priority_pfc_enabled")],
       [prio == 3 for prio in range(8)])
    eq(scraped.find("roce_qp_ce_packets_total"), [], "absent is not zero")
    private = metrics("ports-only").text
    check("nvme_rdma" not in private and nic.peer not in private, private)


def test_the_port_that_suffers_now_is_listed():
    load()
    quiet, busy = Mlx5(), Mlx5()
    for nic in quiet, busy:
        nic.qps(6)
        nic.qps(2, owner="rpcrdma")
        read_once(nic)
    wait_until(lambda: all("exposure" in qp for qp in rocetel("qp prio 3")))
    quiet.add(rx_cnp_packets=5000000)
    busy.rate(rx_packets=100000, tx_packets=100000, rx_cnp_packets=5000)
    wait_until(lambda: [qp["netdev"] for qp in rocetel("qp show congested")] ==
               [busy.name] * 8, "the busy port's QPs alone", interval=1)
    listed = metrics("top", 4).find("roce_qp_info")
    eq(sorted((labels["port"], labels["owner"]) for labels, _ in listed),
       [(busy.name, "nvme_rdma")] * 2 + [(busy.name, "rpcrdma")] * 2)


def test_a_port_has_half_the_series_of_node_exporter():
    load()
    nic = Mlx5()
    wait_until(lambda: "unattributed" in row("port"), "a reading with no QP")
    nic.qps(1)
    wait_until(lambda: "derived" in row("prio", prio=3) and
               "rx_crc_errors" in row("port")["hw"], "every counter")
    ours, theirs = metrics(), fetch(node_exporter()[1])
    eq([ok for _, ok in theirs.find("node_scrape_collector_success")], [1, 1])
    # What is not of the port comes once, however many ports there are.
    whole = sum("port" not in labels for _, labels, _ in ours.samples)
    eight = whole + 8 * (len(ours.samples) - whole)
    peers = 8 * sum("device" in labels for _, labels, _ in theirs.samples)
    note(f"8 ports would have {eight} series, against {peers}")
    check(2 * eight <= peers)
    # rate() needs the zero that comes before a first event.
    for name in ("port_send_errors", "port_ack_timeouts",
                 "priority_ack_timeouts", "priority_ce_packets"):
        eq(ours.value(f"roce_{name}_total"), 0)


def test_hostile_names_pass_promtool():
    load()
    pair = Pair()
    qps = Connections(pair.a, Owner(pair.b, 'a"b\\c\n\udcff'))
    qps.send(5)
    pair.b.inject([frames.roce(pair.a.address, pair.b.address, qps.rqpns[0],
                               ecn=frames.CE, mac=pair.b.mac)])
    nic = SimNic("bnxt", addr=False)
    cmd(["ip", "link", "set", nic.name, "name", 'e"\\\udcfe'])
    read_once(nic)
    scraped = metrics()
    scraped.lint()
    page = read(f"{ROOT}/Documentation/metrics.rst")
    eq([name for name, kind in re.findall(r"# TYPE (\w+) (\w+)", scraped.text)
        if kind != "counter" and f"``{name}``" not in page], [],
       "metrics that the manual lacks")
    for scope in "qp", "owner":
        eq(scraped.value(f"roce_{scope}_ce_packets_total", source="wire",
                         comm='a"b\\c\n\\xff'), 1)
    scraped.value("roce_port_info", port='e"\\\\xfe', bus=nic.bus)
    timed = row("port dev pa")["latency"]["samples"]
    check(timed, "round trips")
    eq(scraped.value("roce_port_ack_latency_seconds_bucket", port="pa",
                     le="+Inf"), timed)


def test_two_pods():
    load()
    marks = {add_netns("pod1"): 1, add_netns("pod2"): 2}
    for count in marks.values():
        vf = Mlx5(vf=True)
        wait_until(lambda: "rx_ce_packets" in
                   row("port", bus=vf.bus).get("hw", {}), "a first read")
        vf.add(rx_ce_packets=count)
        cmd(f"ip link set {vf.name} down netns pod{count} name net1")
    wait_until(lambda: marks == {
        int(labels["netns"]): value for labels, value in
        metrics().find("roce_port_ce_packets_total", port="net1")}, "both")


def test_reload():
    cmd("ip link set lo up")
    _, port = serve()
    epochs = set()
    for _ in range(2):
        eq(fetch(port).samples, [("roce_up", {}, 0)])
        load()
        scraped = fetch(port)
        eq(scraped.value("roce_up"), 1)
        epochs.add(scraped.value("roce_module_load_time_seconds"))
        unload()
    eq(len(epochs), 2, "load times")


def test_a_scrape_calls_no_driver():
    cmd("ip link set lo up")
    load(interval_ms=600000)
    nic = SimNic("bnxt")
    nic.qps(10)
    read_once(nic)
    _, port = serve("public-qps")
    calls = nic.calls()
    for _ in range(10):
        fetch(port).value("roce_port_ce_packets_total", port=nic.name)
    metrics()
    eq(nic.calls(), calls)


def test_two_scrapers_see_the_same_peak():
    cmd("ip link set lo up")
    load()
    nic = Mlx5()
    read_once(nic)
    ports = [serve()[1], serve()[1]]
    nic.pause(ms=150)
    wait_until(lambda: row(f"prio dev {nic.name} prio 3")["hw"]["rx_pause_us"]
               == 150000, "the end of the pause")
    seen = {fetch(port).value("roce_priority_peak_pause_ratio", priority=3,
                              direction="rx", source="hw")
            for port in ports * 2}
    check(len(seen) == 1 and 0 < min(seen) <= 1, seen)


def test_file_is_replaced_whole():
    load()
    folder = tempfile.TemporaryDirectory()
    defer(folder.cleanup)
    path = f"{folder.name}/roce.prom"
    cmd([ROCETEL, "metrics", "file", path], umask=0o022)
    eq(os.stat(path).st_mode & 0o777, 0o644, "mode")
    os.chmod(path, 0o640)
    with open(path) as old:
        unload()
        eq(cmd([ROCETEL, "metrics", "file", path], check=False).returncode, 2)
        eq(Metrics(old.read()).value("roce_up"), 1, "an open reader's copy")
    eq(Metrics(read(path) + "\n").value("roce_up"), 0)
    eq(os.stat(path).st_mode & 0o777, 0o640, "mode")
    for bad in folder.name, f"{folder.name}/none/roce.prom":
        done = cmd([ROCETEL, "metrics", "file", bad], check=False)
        check(done.returncode == 2 and bad in done.stderr, done.stderr)
    eq(os.listdir(folder.name), ["roce.prom"])


main()
