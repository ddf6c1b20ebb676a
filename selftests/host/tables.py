# SPDX-License-Identifier: GPL-2.0
"""The overview, filters, order, rates and metrics, from recorded snapshots."""

import re

from lib import ROCETEL, check, cmd, eq, main, row
from lib.metrics import Metrics
from lib.snapshots import ask, run, scene, table

MIXED, HEALTHY = scene("mixed"), scene("healthy")
LISTINGS = ("port", "prio", "qp", "qp closed", "qp sets", "flow", "owner")
NIC_QPS = [qp["lqpn"] for qp in MIXED["qps"]
           if qp["netdev"] == "eth2" and qp["type"] == "RC"]


def numbers(words):
    return [qp["lqpn"] for qp in ask(MIXED, f"qp {words}")
            if qp["type"] == "RC"]


def near(got, want):
    check(abs(got / want - 1) < 0.03, f"{got} is not about {want}")


def test_a_healthy_host_takes_a_line_for_each_port():
    verdict, *lines, _ = run(HEALTHY, columns=80).stdout.splitlines()
    check(re.fullmatch(r"OK at [\d:]+, over [\d.]+s: 8 ok of 8 ports", verdict),
          verdict)
    lines = table("\n".join(lines))
    eq([line["LINK"] for line in lines], [f"mlx5_{n}/1" for n in range(8)])
    for line in lines:
        eq([line[title] for title in ("SPEED", "PAUSED", "LOSS/S", "STATUS")],
           ["400G", "0", "0", "ok"])
        near(float(line["RX_BIT/S"].removesuffix("G")), 256)


def test_the_overview_names_those_that_suffer():
    text = run(MIXED, columns=80).stdout
    check(text.startswith("TROUBLE") and len(text.splitlines()) <= 24, text)
    check(re.search(r"^eth2 .* 2[45]\.\d% .* losing$", text, re.M), text)
    listed = re.findall(r"^(\w+) +(\d+) +(?:train|\[nvme)", text, re.M)
    eq([int(qpn) for _, qpn in listed],
       [NIC_QPS[1], NIC_QPS[0], *NIC_QPS[2:]], text)
    check("CAP_NET_ADMIN" in run(scene("mixed-unprivileged")).stdout)


def test_brief_pauses_are_no_trouble():
    snapshot = scene("healthy")
    for paused_us, verdict in (90000, "OK"), (900000, "TROUBLE"):
        row(snapshot["prios"], netdev="ens1np0", prio=3)["hw"]["rx_pause_us"] \
            = paused_us
        eq(run(snapshot).stdout.split()[0], verdict)


def test_old_trouble_is_not_news():
    snapshot = scene("healthy")
    for qp in snapshot["qps"]:
        for reading in qp, qp.get("before", {}):
            reading.get("exposure", {})["rx_pause_us"] = 10**9
    eq(run(snapshot).stdout, run(HEALTHY).stdout)


def test_a_port_by_any_name():
    for words in ("port", "prio", "qp", "status", "doctor", "history", "ecmp",
                  "-i 1 port", "snapshot"):
        want = run(HEALTHY, f"-j {words} dev ens4np0").stdout
        check("ens4np0" in want and "ens5np0" not in want, words)
        for name in ("dev mlx5_4", "dev MLX5_4/1", "dev mlx5_4:1",
                     "link mlx5_4", "link ens4np0", "port ENS4NP0"):
            got = run(HEALTHY, f"-j {words} {name}").stdout
            check(got == want, f"{words} {name}: {got[:300]}")
    done = run(HEALTHY, "port dev mlx5_44", check=False)
    check(done.returncode == 2 and "no such port" in done.stderr, done)


def test_every_title_is_a_key():
    for words in LISTINGS:
        lines = table(run(MIXED, words).stdout)
        rates = table(run(MIXED, f"-i 1 {words}").stdout.partition("\n")[2])
        for title in {*lines[0], *rates[0]}:
            eq(len(table(run(MIXED, f"{words} sort {title}").stdout)),
               len(lines), title)
        titles = list(lines[-1])
        for title in titles[:(titles + ["SOURCE"]).index("SOURCE") + 1]:
            value = lines[-1][title]
            if value != "-" and title != "CLOSED":
                found = ask(MIXED, f"{words} {title.lower()} '{value}'")
                check(0 < len(found) <= sum(line[title] == value
                                            for line in lines) or
                      words == "prio" and found, (words, title, value))


def test_filters():
    for words in ("comm train", "owner TRAIN", "dst 10.55.0.0/16",
                  "peer 10.55.0.77", "dst ::ffff:10.55.0.64/123"):
        eq(numbers(words), NIC_QPS[:2], words)
    for words in "owner nvme_rdma", "dst 10.56.0.0/15 state rts type rc":
        eq(numbers(words), NIC_QPS[2:], words)
    eq(numbers(f"rqpn {NIC_QPS[3] + 0x10000:#x}"), [NIC_QPS[3]])
    eq(numbers("dst 10.55.0.96/27") + numbers("comm trai"), [])
    eq(len(ask(MIXED, "flow dev pb src 2001:db8::/32")), 1)


def test_order():
    eq(numbers("dev eth2 sort nak top 2"), NIC_QPS[1::-1])
    eq(numbers("-i 1 sort rx_seq_naks top 1"), [NIC_QPS[1]])
    eq(numbers("dev eth2 sort peer"), NIC_QPS)
    eq(numbers("dev eth2 sort owner"), NIC_QPS[2:] + NIC_QPS[:2])
    eq([qp["wire"]["rx_ce_packets"]
        for qp in ask(MIXED, "qp dev pb sort ce top 4")], [9, 5, 3, 0])


def test_rates():
    qps = ask(MIXED, "-i 1 qp dev eth2 comm train")
    for qp, naks in zip(qps, (1000, 4000), strict=True):
        eq(qp["time"], MIXED["time"])
        near(qp["rates"]["hw"]["rx_seq_naks"], naks)
        near(qp["rates"]["exposure"]["rx_pause_us"], 250000)
        near(qp["rates"]["exposure"]["rx_ce_packets"], 50000)
    for name in "mixed", "mixed-plain", "mixed-unprivileged":
        rates = row(ask(scene(name), "-i 1 port"), netdev="eth2")["rates"]["hw"]
        near(rates["rx_bytes"], 10**9)
        near(rates["rx_ce_packets"], 50000)
    line, = table(run(MIXED, "-i 1 port dev eth2").stdout.partition("\n")[2])
    eq(line["SPEED"], "100G")
    near(float(line["RX_BIT/S"].removesuffix("G")), 8)


def test_a_reading_at_the_edge_of_the_span_keeps_its_rate():
    """A slow driver's read ends some time after its counters were taken."""
    snapshot = scene("mixed-plain")
    port = row(snapshot["ports"], netdev="eth2")
    port["read"]["derived_us"] = port["read"]["rdma_us"]
    newest = max(sample["time"] for sample in snapshot["samples"]
                 if sample["netdev"] == "eth2" and "rx_ce_packets"
                 in sample["counters"])
    snapshot["time"] = newest + 5.005
    row(snapshot["pollers"], netdev="eth2", reader="rdma").update(
        age_ms=4990, interval_ms=5000)
    near(row(ask(snapshot, "-i 1 port"), netdev="eth2")["rates"]["hw"]
         ["rx_ce_packets"], 50000)


def test_a_new_stretch_does_not_thin_out_a_rate():
    snapshot = scene("mixed-plain")
    for poller in snapshot["pollers"]:
        poller.update(interval_ms=60000, poll_state="stretched")
    rates = row(ask(snapshot, "-i 1 port"), netdev="eth2")["rates"]["hw"]
    near(rates["rx_bytes"], 10**9)


def test_a_failing_poller_gives_no_rate():
    snapshot = scene("mixed-plain")
    snapshot["time"] += 20
    for state, verdict in ("stretched", "TROUBLE"), ("failing", "UNKNOWN"):
        for poller in snapshot["pollers"]:
            poller.update(age_ms=poller["age_ms"] % 20000 + 20000,
                          interval_ms=32000, poll_state=state)
        eq(run(snapshot).stdout.split()[0], verdict)


def test_no_line_is_all_dashes():
    for snapshot in MIXED, HEALTHY:
        for words in "port", "prio", "-i 1 port", "-i 1 prio":
            text = re.sub(r".*rates per second\n", "",
                          run(snapshot, words).stdout)
            for line in table(text):
                cells = list(line.values())[list(line).index("SOURCE") + 1:]
                check(set(cells) != {"-"}, text)


def test_text_fits_and_cannot_steer_a_terminal():
    for words in "", "status", "-d port", "history", "top", *LISTINGS[:2]:
        text = run(MIXED, words, columns=80).stdout
        check(max(map(len, text.splitlines())) <= 80 and "\x1b" not in text,
              text)


def top(words, *first):
    lines = map(str.split, run(MIXED, f"top {words}").stdout.splitlines())
    return [line for line in lines if line[:len(first)] == list(first)]


def test_top():
    prio, *qps = top("sort loss lines 3", "eth2", "3")
    eq(prio[2:6], ["hw+d", "8.0G", "0", "25.0%"])
    eq([int(qp[4]) for qp in qps], [NIC_QPS[1], NIC_QPS[0], NIC_QPS[2]])
    near(float(qps[0][10]), 4000)
    eq((qps[2][5], qps[2][8][-1], qps[2][10]), ("-", "*", "-"))


def test_top_adds_own_figures_alone():
    _, own, others = top("by peer sort loss dev eth2 prio 3", "eth2", "3")
    eq((own[3:5], others[3:5]), (["10.55.0.77", "2"], ["10.56.1.9", "3"]))
    near(float(own[10]), 5000)
    near(float(others[8].removesuffix("k*")), 50)
    check("curses" not in cmd(["ldd", ROCETEL]).stdout)


def test_owners_are_limited():
    scraped = Metrics(run(MIXED, "metrics owners 2").stdout)
    eq(len(scraped.find("roce_owner_qps")), 2)
    eq(scraped.value("roce_scrape_omitted_owners"), len(MIXED["owners"]) - 2)


def test_metrics():
    scraped = Metrics(run(MIXED, "metrics").stdout)
    scraped.lint()
    port = row(MIXED["ports"], netdev="eth2")
    eq(scraped.value("roce_port_ce_packets_total", port="eth2", source="hw"),
       port["hw"]["rx_ce_packets"])
    eq(scraped.value("roce_priority_pause_seconds_total", port="eth2",
                     priority=3, direction="rx"),
       row(MIXED["prios"], netdev="eth2", prio=3)["hw"]["rx_pause_us"] / 1e6)
    eq([labels["lqpn"] for labels, _ in Metrics(run(
        MIXED, "metrics top 1").stdout).find("roce_qp_info")],
       [str(NIC_QPS[1])])
    private = run(MIXED, "metrics ports-only").stdout
    check("train" not in private and "10.55" not in private, private)
    hidden = Metrics(run(scene("mixed-unprivileged"), "metrics").stdout)
    eq([hidden.value("roce_scrape_success", part=part)
        for part in ("ports", "qps")], [1, 0])


main()
