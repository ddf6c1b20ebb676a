# SPDX-License-Identifier: GPL-2.0
"""Which QPs the metrics and "qp show congested" list, and who is told."""

import copy
import json
import tempfile
from collections import Counter

from lib import ROCETEL, check, cmd, defer, eq, main, read, row, write
from lib.metrics import Metrics, serve
from lib.scrapers import get
from lib.snapshots import ask, run, scene


def scratch():
    folder = tempfile.TemporaryDirectory()
    defer(folder.cleanup)
    return folder.name


def host(**jobs):
    """Ports with CNPs now, but "quiet" had five million long ago.

    Each argument gives the jobs on a port, and how many QPs each has.
    """
    shot = scene("cnps")
    names = {"silent": "quiet", "few_marks": "one", "restarting": "two"}
    for kind in "ports", "prios", "qps":
        shot[kind] = [dict(each, netdev=names[each["netdev"]])
                      for each in shot[kind] if each.get("netdev") in names]
    for each in shot["ports"] + shot["prios"]:
        if each["netdev"] == "quiet":
            each["before"].update({nest: each[nest] for nest in each["before"]
                                   if nest != "read"})
    models = {qp["netdev"]: qp for qp in shot["qps"] if "exposure" in qp}
    models["quiet"]["exposure"]["rx_cnp_packets"] = 5000000
    shot["qps"] = []
    for netdev, counts in jobs.items():
        row(shot["prios"], netdev=netdev, prio=3)["qps"] = sum(counts.values())
        for job in Counter(counts).elements():
            number = 1000 + len(shot["qps"])
            shot["qps"].append(dict(copy.deepcopy(models[netdev]), job=job,
                                    id=number, lqpn=number))
    return shot


def listed(shot, words=""):
    found = Metrics(run(shot, f"metrics {words}").stdout).find("roce_qp_info")
    return Counter((labels["port"], labels["hpc_job"]) for labels, _ in found)


def test_the_present_outranks_the_past():
    eq(listed(host(quiet={"1": 30}, one={"2": 30})), {("one", "2"): 20})
    eq(listed(host(quiet={"1": 30}, one={"2": 4})),
       {("one", "2"): 4, ("quiet", "1"): 16})


def test_ports_and_then_jobs_take_turns():
    eq(listed(host(one={"1": 100, "2": 100, "3": 2}, two={"4": 100})),
       {("one", "1"): 4, ("one", "2"): 4, ("one", "3"): 2, ("two", "4"): 10})


def test_own_counts_go_by_their_age():
    shot = host(quiet={"1": 3})
    shot["qps"][0].update(hw={"rx_cnp_packets": 5000000},
                          congested_at=shot["time"] - 3600)
    shot["qps"][1].update(hw={"rx_cnp_packets": 9}, congested_at=shot["time"])
    scraped = Metrics(run(shot, "metrics top 1").stdout)
    eq(scraped.value("roce_qp_cnp_packets_total"), 9)


def test_congested_goes_by_the_priority():
    shot = host(quiet={"1": 2}, one={"2": 5})
    shot["qps"][-1]["hw"] = {"rx_cnp_packets": 0, "rx_ce_packets": 0}
    eq([qp["lqpn"] for qp in ask(shot, "qp show congested")],
       [1002, 1003, 1004, 1005])
    check("the whole priority" in run(shot, "qp show congested").stdout)
    check("# HELP roce_qp_exposure_cnp_packets_total The whole priority's" in
          run(shot, "metrics").stdout)
    eq(ask(host(quiet={"1": 2}), "qp show congested"), [])


def is_private(text):
    scraped = Metrics(text)
    check(scraped.find("roce_port_info"), "no ports")
    private = [name for name, _, _ in scraped.samples
               if name.startswith(("roce_qp", "roce_owner"))]
    eq(scraped.value("roce_scrape_withheld"), not private)
    eq("ko2iblnd" in text, bool(private))
    return bool(private)


def test_only_the_token_opens_qps():
    folder = scratch()
    shot = ["-f", f"{folder}/shot"]
    write(shot[1], json.dumps(scene("cnps")))
    check(not is_private(get(serve(*shot)[1], token="any")))
    check(is_private(get(serve(*shot, "public-qps")[1])))
    for text in "s3cret", "\ufeff s3cret \r\nsecond\r\n":
        write(f"{folder}/token", text)
        port = serve(*shot, "token-file", f"{folder}/token")[1]
        for token in "s3cret", "", "s3cre", "s3crets3cret", "S3CRET", "second":
            eq(is_private(get(port, token=token)), token == "s3cret", token)


def test_a_bad_token_file_is_refused():
    path = f"{scratch()}/token"
    for text in None, "", "\nsecret", "x" * 5000, "s3cret".encode("utf-16"):
        if text is not None:
            with open(path, "wb" if isinstance(text, bytes) else "w") as file:
                file.write(text)
        done = cmd([ROCETEL, "serve", "listen", "127.0.0.1:0", "token-file",
                    path], check=False)
        check(done.returncode == 2 and path in done.stderr, done.stderr)


def test_a_text_file_has_no_qps_unless_asked():
    path = f"{scratch()}/roce.prom"
    for words in "", "public-qps":
        run(scene("cnps"), f"metrics file {path} {words}")
        eq(is_private(read(path) + "\n"), bool(words))


main()
