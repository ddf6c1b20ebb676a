# SPDX-License-Identifier: GPL-2.0
"""The Prometheus rules, and the manual's recipe for them."""

import re
import tempfile
import textwrap

from lib import ROOT, cmd, eq, main, read

RULES = f"{ROOT}/userspace/packaging/monitoring/rules.yml"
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
            "/etc/prometheus/rocetel.yml", RULES))
        config.flush()
        cmd(["promtool", "check", "config", config.name])


main()
