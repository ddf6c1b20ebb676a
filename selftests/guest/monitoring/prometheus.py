# SPDX-License-Identifier: GPL-2.0
# only: 6.12
# slow: all
# timeout: 1200
"""Debian's Prometheus and node_exporter watch the congested fabric."""

import json
import os
import re
import subprocess
import tempfile
from urllib.parse import urlencode

from lib import (RESULTS, ROOT, check, defer, eq, frames, load, main, read,
                 spawn, wait_until, write)
from lib.fabric import Fabric
from lib.metrics import Metrics, metrics, serve
from lib.qps import Connections
from lib.scrapers import cause_marks, get

MONITORING = f"{ROOT}/userspace/packaging/monitoring"
PROMETHEUS, NODE_EXPORTER = 19090, 19100
CONFIG = """
global: {{scrape_interval: 3s, evaluation_interval: 6s}}
rule_files: [{rules}]
scrape_configs:
  - job_name: rocetel
    authorization: {{credentials_file: token}}
    static_configs: [{{targets: ["127.0.0.1:{port}"]}}]
"""


def until(probe, what):
    return wait_until(probe, what, timeout=180, interval=1)


def query(expression):
    text = get(PROMETHEUS, "/api/v1/query?" + urlencode({"query": expression}))
    return json.loads(text)["data"]["result"]


def values(expression):
    return [float(sample["value"][1]) for sample in query(expression)]


def alerts():
    return {(sample["metric"]["alertname"], sample["metric"].get("port"))
            for sample in query('ALERTS{alertstate="firing"}')}


def start(name, *arguments):
    with open(f"{RESULTS}/{name}.log", "w") as log:
        spawn([name, *arguments], stdout=log, stderr=subprocess.STDOUT)


def scratch():
    folder = tempfile.TemporaryDirectory()
    defer(folder.cleanup)
    return folder.name


def setup():
    global fabric, job, instance
    load()
    folder = scratch()
    write(f"{folder}/token", "secret\n")
    port = serve("token-file", f"{folder}/token")[1]
    instance = f"127.0.0.1:{port}"
    write(f"{folder}/config",
          CONFIG.format(rules=f"{MONITORING}/rules.yml", port=port))
    start("prometheus", f"--config.file={folder}/config",
          f"--storage.tsdb.path={folder}/data",
          f"--web.listen-address=127.0.0.1:{PROMETHEUS}")
    fabric = Fabric(links=1)
    job = Connections(fabric.a, fabric.b)
    until(lambda: query('roce_port_ce_packets_total{port="hb"}'), "a scrape")


def test_stored_marks_equal_the_switch():
    marks = cause_marks(fabric, job)
    for series in ('roce_port_ce_packets_total{port="hb",source="wire"}',
                   'roce_priority_ce_packets_total{port="hb",priority="3"}',
                   'roce_qp_ce_packets_total{port="hb"}'):
        until(lambda: eq(values(series), [marks], series) or True, "the marks")


def test_congestion_alone_raises_no_alert():
    until(lambda: query("fleet:roce_ce_packets_per_packet:top10"), "the rules")
    eq(alerts(), set())


def test_loss_alert_fires():
    gaps = f"/sys/class/infiniband/{fabric.b.link}/ports/1/hw_counters/" \
           "out_of_seq_request"
    queue = fabric.lose(fabric.b, 3)
    job.start()
    wait_until(lambda: int(read(gaps)) >= 50, "the loss", timeout=300)
    queue.remove()
    job.stop()
    # Whether it is also severe depends on how many packets came before.
    until(lambda: eq({one for one in alerts() if one[0] != "RoceSevereLoss"},
                     {("RocePacketLoss", "ha"), ("RocePacketLoss", "hb")})
          or True, "the alert")


def dashboard_queries():
    """Each query, with the variables filled in as Grafana does it."""
    board = json.loads(read(f"{MONITORING}/dashboard.json"))
    chosen = {"instance": instance, "port": "hb", "priority": "(0|3)",
              "__rate_interval": "5m"}
    found = [(target["expr"], ()) for panel in board["panels"]
             for target in panel.get("targets", [])]
    found += [re.fullmatch(r"label_values\((.*), (\w+)\)",
                           variable["query"]).groups()
              for variable in board["templating"]["list"]
              if variable["type"] == "query"]
    return [(re.sub(r"\$(\w+)", lambda name: chosen[name[1]], text), label)
            for text, label in found]


def test_every_dashboard_query_has_data():
    a, b = fabric.a, fabric.b
    cause_marks(fabric, job)
    b.inject([frames.pfc({3: 0xffff}), frames.pfc({3: 0})] * 5 +
             [frames.cnp(a.address, b.address, job.rqpns[0], mac=b.mac)] * 5)
    queries = dashboard_queries()
    check(len(queries) > 20, queries)
    for text, label in queries:
        samples = until(lambda: query(text), text)
        check(not label or label in samples[0]["metric"], text)


def test_node_exporter_serves_the_text_file():
    folder = scratch()
    metrics("file", f"{folder}/roce.prom")
    eq(os.listdir(folder), ["roce.prom"])
    start("prometheus-node-exporter", "--collector.disable-defaults",
          "--collector.textfile", f"--collector.textfile.directory={folder}",
          f"--web.listen-address=127.0.0.1:{NODE_EXPORTER}")
    served = Metrics(until(lambda: get(NODE_EXPORTER), "a reply"))
    eq(served.value("node_textfile_scrape_error"), 0)
    served.value("node_textfile_mtime_seconds", file=f"{folder}/roce.prom")
    written = Metrics(read(f"{folder}/roce.prom") + "\n")
    eq(sorted((name, value) for name, _, value in served.samples
              if name.startswith("roce_")),
       sorted((name, value) for name, _, value in written.samples))
    check(served.value("roce_port_ce_packets_total", port="hb", source="wire"))


main(setup)
