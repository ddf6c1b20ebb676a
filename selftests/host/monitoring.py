# SPDX-License-Identifier: GPL-2.0
# slow: real_prometheus
"""The Prometheus rules, their agreement with "fleet", and the manual's recipe.
"""

import http.server
import json
import re
import socket
import subprocess
import tempfile
import textwrap
import threading
import time
from urllib.parse import urlencode

from lib import (ROOT, check, cmd, defer, eq, main, read, scenarios, spawn,
                 wait_until, write)
from lib.cluster import SPAN, Cluster
from lib.metrics import Metrics
from lib.scrapers import get
from lib.snapshots import run

FOLDER = f"{ROOT}/userspace/packaging/monitoring"
RULES = f"{FOLDER}/rules.yml"
CASES = f"{ROOT}/selftests/packaging/rules-test.yml"
MANUAL = read(f"{ROOT}/Documentation/monitoring.rst")


def recipe(first_line):
    found = re.search(rf"^  {re.escape(first_line)}\n(  .*\n)*", MANUAL + "\n",
                      re.M)
    return textwrap.dedent(found[0])


def test_rules():
    cmd(["promtool", "test", "rules", CASES])


def test_every_alert_is_tested_and_described():
    alerts = set(re.findall(r"- alert: (\w+)", read(RULES)))
    eq(set(re.findall(r'alertname="(\w+)"', read(CASES))), alerts, "tested")
    eq(set(re.findall(r"``(Roce\w+)``", MANUAL)), alerts, "in the manual")


def test_prometheus_recipe():
    with tempfile.NamedTemporaryFile("w") as config:
        config.write(recipe("rule_files:").replace(
            "/etc/prometheus/rocetel.yml", RULES).replace(
            "/etc/prometheus/rocetel.token", config.name))
        config.flush()
        cmd(["promtool", "check", "config", config.name])


# An alert, and the finding and severity that mean the same.
SAME = {
    "RocePauseStorm": ("storm-origin", "critical"),
    "RocePortDiffers": ("port-differs", "warning"),
    "RoceLinkErrors": ("link-errors", "warning"),
    "RoceLinkDownInUse": ("link-down", "critical"),
}


def troubled():
    """Five faults, each on a host of its own, and three sound hosts."""
    cluster = Cluster(8, job="ring")
    cluster.add_noise()
    nics = cluster.all_nics()
    scenarios.stuck_host(cluster, nics[1])
    scenarios.dirty_optic(cluster, nics[3])
    nics[4].keys.update(firmware="28.1.1")
    nics[5].keys.update(pfc_mask=24)
    nics[6].keys.update(up=False)
    return cluster


def trends(cluster, index):
    """Each of a host's series: its value, and its rise in a second."""
    after = cluster.snapshot(index)
    before = json.loads(json.dumps(after))
    for row in before["ports"] + before["prios"]:
        row["hw"] = row["before"]["hw"]
        row["storms"] = dict.fromkeys(["rx", "tx", "rx_ms", "tx_ms"], 0)
    old, new = ([one for one in Metrics(run(shot, "metrics").stdout).samples
                 if one[0].startswith(("roce_up", "roce_port", "roce_prio"))]
                for shot in (before, after))
    return [(name + "{" + "".join(f'{key}="{text}",' for key, text in
                                  labels.items()), start, (end - start) / SPAN)
            for (name, labels, end), (*_, start) in zip(new, old, strict=True)]


def verdicts(cluster):
    """The hosts for which each alert should fire, by "fleet" and "doctor"."""
    found = scenarios.fleet("".join(cluster.lines()))
    want = {alert: {one["host"] for one in found
                    if (one["id"], one["severity"]) == same}
            for alert, same in SAME.items()}
    origin, = (one for one in found if one["id"] == "storm-origin")
    want["RoceStormVictim"] = {
        victim["host"] for victim in origin["victims"]}
    want["RocePacketLoss"] = {
        f"gpu{index}" for index in range(cluster.hosts) if "packet-loss" in
        run(cluster.snapshot(index), "doctor", check=False).stdout}
    check(all(want.values()), want)
    return {**want, "RoceFabricStorm": set(), "RoceSevereLoss": set()}


def firing(alert, state="firing"):
    return (f'group by (instance) (ALERTS{{alertname="{alert}",'
            f'alertstate=~"{state}"}})')


def test_alerts_agree_with_fleet_and_doctor():
    cluster = troubled()
    case = {"interval": "1m", "input_series": [
        {"series": f'{series}job="a",instance="gpu{index}"}}',
         "values": f"{start:f}+{60 * rate:f}x7"}
        for index in range(cluster.hosts)
        for series, start, rate in trends(cluster, index)
    ], "promql_expr_test": [
        {"expr": firing(alert), "eval_time": "7m", "exp_samples": [
            {"labels": f'{{instance="{host}"}}', "value": 1} for host in hosts]}
        for alert, hosts in verdicts(cluster).items()]}
    with tempfile.NamedTemporaryFile("w") as file:
        write(file.name, json.dumps({"rule_files": [RULES], "tests": [case]}))
        cmd(["promtool", "test", "rules", file.name])


def serve_trends(cluster):
    """Each host's metrics, at /INDEX, as if its troubles went on."""
    hosts = [trends(cluster, index) for index in range(cluster.hosts)]
    began = time.monotonic()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            # A young series has a lower rate over five minutes.
            age = 30 * (time.monotonic() - began)
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write("".join(
                f"{series.rstrip(',')}}} {start + rate * age}\n"
                for series, start, rate in hosts[int(self.path[1:])]).encode())

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    defer(server.shutdown)
    return f"127.0.0.1:{server.server_port}"


def test_real_prometheus():
    cluster, folder = troubled(), tempfile.TemporaryDirectory()
    defer(folder.cleanup)
    target = serve_trends(cluster)
    write(f"{folder.name}/config", json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [RULES],
        "scrape_configs": [{"job_name": "rocetel", "static_configs": [
            {"targets": [target], "labels": {
                "instance": f"gpu{index}", "__metrics_path__": f"/{index}"}}
            for index in range(cluster.hosts)]}]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    spawn(["prometheus", f"--config.file={folder.name}/config",
           f"--storage.tsdb.path={folder.name}/data",
           f"--web.listen-address=127.0.0.1:{port}"], stderr=subprocess.DEVNULL)

    def query(text):
        reply = get(port, "/api/v1/query?" + urlencode({"query": text}))
        return json.loads(reply)["data"]["result"]

    want = verdicts(cluster)
    wait_until(lambda: eq({alert: {
        one["metric"].get("instance") for one in query(firing(alert, ".*"))}
        for alert in want}, want) or True, "the alerts", 120, interval=1)
    for panel in json.loads(read(f"{FOLDER}/fleet-dashboard.json"))["panels"]:
        text = panel["targets"][0]["expr"].replace("$job", "rocetel")
        wait_until(lambda: query(text), text)
    rules = json.loads(get(port, "/api/v1/rules"))["data"]["groups"][0]["rules"]
    eq([rule for rule in rules if rule["health"] != "ok"], [])


main()
