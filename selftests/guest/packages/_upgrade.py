# SPDX-License-Identifier: GPL-2.0
"""Upgrade the released packages under a running job. Their module stays."""

import json

from _booted import (PEER, boot, booted, congest, has_only_ports, run, scrape,
                     shows)
from lib import check, eq, main, read, row, wait_until
from lib.metrics import Metrics
from lib.scrapers import get

PORT = 9874  # from the ARGS of before the upgrade
LOADED = "roce_module_load_time_seconds"


def setup():
    global before, qpn, marks
    boot()
    wait_until(lambda: get(PORT), "the service", timeout=300, interval=1)
    qpn, marks = congest()
    before = Metrics(get(PORT))
    check(PEER in before.text, "the released server shows peers to anyone")
    # Emulation is too slow to compile. host/installed.py has DKMS do that.
    booted("touch /etc/dkms/no-autoinstall")
    booted("rm /usr/sbin/policy-rc.d")
    booted("sh -c 'dpkg -i /root/new/*.deb </dev/null'")


def test_units_run_on_with_their_arguments():
    booted("systemctl is-active rocetel")
    booted("systemctl is-active rocetel-module")
    after = wait_until(lambda: scrape(PORT), "the new server")
    eq(after.value(LOADED), before.value(LOADED), "the time of loading")
    check(read("/sys/module/rocetel/version") not in booted("rocetel -V"))


def test_the_token_gives_the_released_series():
    has_only_ports(get(PORT), marks)
    after = scrape(PORT)
    eq(after.value("roce_qp_ce_packets_total", port="hb", lqpn=qpn), marks)
    eq({name for name, _, _ in before.samples} -
       {name for name, _, _ in after.samples}, set(), "metrics that went")
    eq([part for part, ok in after.find("roce_scrape_success") if not ok], [])


def test_totals_are_right():
    shows(booted, "rocetel", qpn, marks)
    for words, keys in {"port": {"netdev": "hb"}, "owner": {"comm": "qps"},
                        "prio": {"netdev": "hb", "prio": 3},
                        "qp congested": {"netdev": "hb", "lqpn": qpn}}.items():
        found = row(json.loads(booted(f"rocetel -j {words}")), **keys)
        eq(found["wire"]["rx_ce_packets"], marks, words)


def test_the_rest_asks_for_a_new_module():
    rates = "the loaded module is too old to give rates: reload it"
    newer = "load a module as new as this tool"
    for words, message in {
        **dict.fromkeys(["", "-c 1 port", "top -c 1", "doctor", "ecmp",
                         "doctor last 9", "snapshot for 1"], rates),
        **dict.fromkeys(["snapshot", "events", "qp failed", "why /dev/null"],
                        newer),
    }.items():
        done = run(f"rocetel {words}", check=False)
        check(done.returncode >= 2 and message in done.stderr, done)
    done = run("rocetel -j qp rate for 0.2")
    check(newer in done.stderr and "_per_s" not in done.stdout, done)


main(setup)
