# SPDX-License-Identifier: GPL-2.0
# check: the_recorder_shows_loss_on_hardware
# only: 6.1 6.12 racy for a_stretched_poller_gives_true_rates
# only: 6.1 6.12 racy for a_stretched_poller_raises_events
"""Rates and the recorder's past, on the real drivers with default parameters.
"""

import json

from lib import (ROCETEL, check, cmd, eq, frames, load, main, rocetel, row,
                 wait_until)
from lib.fabric import Pair
from lib.mlx5 import Mlx5
from lib.monitor import Monitor


def start(**rates):
    nic = Mlx5()
    nic.set_watchdog(100)
    if rates:
        nic.rate(**rates)
    load()
    qpn = nic.qps(1)[0]
    wait_until(lambda: all(poller["reads"] > 1
                           for poller in rocetel("status")["pollers"]))
    return nic, qpn


def rounds(words):
    lines = cmd(f"{ROCETEL} -j {words}").stdout.splitlines()
    rows = [json.loads(line)[0] for line in lines]
    times = [one["time"] for one in rows]
    eq(times, sorted(set(times)), "each line's time")
    return rows


def alarms(words):
    done = cmd(f"{ROCETEL} -j doctor {words}", check=False)
    return {finding["id"]: finding for finding in json.loads(done.stdout)
            if finding["id"] != "not-judged"}


def rdma_poller():
    return row(rocetel("status")["pollers"], reader="rdma")


def next_readings(count=2):
    before = rdma_poller()["reads"]
    wait_until(lambda: rdma_poller()["reads"] >= before + count, timeout=90)


def test_a_stretched_poller_gives_true_rates():
    nic, qpn = start(rx_ce_packets=1000)
    cmd(f"rdma statistic qp bind link {nic.link} lqpn {qpn}")
    nic.rate(qp=qpn, rx_out_of_buffer=1000)
    nic.command_delay(30000)
    wait_until(lambda: rdma_poller()["interval_ms"] > 2000, "a stretch")
    next_readings()
    for words, counter in (("port", "rx_ce_packets"),
                           (f"qp lqpn {qpn}", "rx_out_of_buffer")):
        rows = rounds(f"-i 1 -c 10 {words}")
        rates = [one["rates"]["hw"].get(counter) for one in rows]
        # A QP has no past, so no rate until its counters are read again.
        while rates and rates[0] is None and words != "port":
            del rates[0]
        check(len(rates) > 2 and all(rate and 900 < rate < 1100
                                     for rate in rates), rates)
        values = [one["hw"][counter] for one in rows]
        check(len(set(values)) < len(values), "it was not stretched")


def test_a_stretched_poller_raises_events():
    """Spread over so long a reading, neither burst reaches its threshold."""
    nic, _ = start()
    monitor = Monitor()
    nic.command_delay(70000)
    wait_until(lambda: rdma_poller()["interval_ms"] > 5000, "a stretch",
               timeout=90)
    nic.add(rx_seq_naks=3, rx_cnp_packets=4000)
    for kind, count in ("packet-loss", 3), ("cnp-surge", 4000):
        event, = wait_until(lambda: monitor.events(kind), kind, timeout=90)
        check(event["count"] == count and event["span_us"] > 4 * 10**6, event)


def test_a_healthy_port_always_has_rates():
    start(rx_bytes=10**9)
    for port in rounds("-i 1 -c 3 port") + rounds("-i 200ms -c 10 port"):
        check(0.8e9 < port["rates"]["hw"]["rx_bytes"] < 1.2e9, port)
        eq(port["rates"]["hw"]["rx_ce_packets"], 0)


def test_a_rate_ends_when_readings_do():
    nic, _ = start()
    nic.fault("ANY", error=5)
    wait_until(lambda: rdma_poller()["poll_state"] == "failing")
    wait_until(lambda: "rx_ce_packets" not in
               rounds("-i 0.1 -c 1 port")[0]["rates"]["hw"], timeout=90)
    check(cmd(ROCETEL).stdout.startswith("UNKNOWN"))


def test_the_recorder_shows_loss_on_hardware():
    nic, _ = start()
    eq(list(alarms("last 1m")), ["short-record"])
    nic.add(rx_seq_naks=10000)
    # Loss is recorded once the NIC's packet counters have shown its priority.
    finding = wait_until(lambda: alarms("last 1m").get("packet-loss"), "loss")
    eq(finding["evidence"]["rx_seq_naks"], 10000)
    saved = cmd(f"{ROCETEL} snapshot last 1m").stdout
    eq(cmd(f"{ROCETEL} -f - doctor", input=saved, check=False).returncode, 1)


def test_the_recorder_shows_that_ecn_works():
    """Pauses with no marks would mean that it does not."""
    start(rx_packets=8 * 10**6, rx_bytes=8 * 10**9, rx_ce_packets=5000,
          tx_cnp_packets=500, rx_cnp_packets=500, rx_pause_us=25000)
    wait_until(lambda: any(sample["counters"].get("rx_ce_packets")
                           for sample in rocetel("history")), "marks")
    findings = rocetel("doctor last 1m")
    eq({each["severity"] for each in findings}, {"info"})
    unmade = [name for each in findings for name in each.get("checks", [])]
    check("not-ecn-capable" in unmade and
          not {"pfc-before-ecn", "packet-loss"} & set(unmade), unmade)


def test_the_recorder_shows_loss_at_a_tap():
    load()
    pair = Pair()
    pair.b.inject(frames.roce("198.18.9.9", "198.18.9.8", 5, psn=psn)
                  for first in range(0, 60, 3)
                  for psn in (first + 1, first, first + 1, first + 2))
    gaps = row("port dev pb")["wire"]["rx_out_of_sequence"]
    finding = wait_until(lambda: alarms("last 1m dev pb").get("packet-loss"))
    eq(finding["source"], "wire")
    wait_until(lambda: alarms("last 1m dev pb")["packet-loss"]["evidence"]
               ["rx_out_of_sequence"] == gaps, "every gap")


def test_a_port_by_any_name():
    nic, qpn = start()
    Mlx5().qps(1, dst="10.99.0.1")
    for name in nic.name, nic.ibdev, nic.link, f"{nic.ibdev}:1":
        for keyword in "dev", "link":
            eq([port["netdev"] for port in rocetel(f"port {keyword} {name}")],
               [nic.name])
            eq([(qp["netdev"], qp["lqpn"])
                for qp in rocetel(f"qp {keyword} {name} type rc")],
               [(nic.name, qpn)])
    eq([qp["dst"] for qp in rocetel("qp dst 10.99.0.0/16")], ["10.99.0.1"])
    cmd(f"{ROCETEL} port set dev {nic.link} tap on")
    eq(row("port", tapped=True)["netdev"], nic.name)


main()
