# SPDX-License-Identifier: GPL-2.0
"""A NIC's counter sets and optional counters, as rdma(8) sees them."""
import shlex

from lib import ROCETEL, cmd, cmd_json, defer, eq, rocetel, wait_until
from lib.mlx5 import Mlx5
from lib.simnic import RUNNING

PER_QP_MARKS = RUNNING >= (6, 15)
RECORD = "/run/rocetel/changes"


def listed(nic, qpns):
    """Wait for the module to list these QPs as running."""
    wait_until(lambda: set(qpns) <= {
        qp["lqpn"] for qp in rocetel(f"qp show link {nic.link}")
        if qp.get("state") == "RTS"}, "the QPs")
    return qpns


def made(count=1, **options):
    """A NIC and its kernel QPs, which are untracked when the case ends."""
    nic = Mlx5(**options)
    defer(rocetel, "qp untrack")
    return nic, listed(nic, nic.qps(count))


def outcomes(arguments, **options):
    return {each["lqpn"]: each["outcome"]
            for each in rocetel(arguments, **options)}


def bindings(nic, ns=None):
    """{QP number: set}"""
    sets = cmd_json(f"rdma -j statistic qp show link {nic.link}", ns=ns)
    return {qpn: each["cntn"] for each in sets for qpn in each["lqpn"]}


def enabled(nic):
    mode = cmd_json(f"rdma -j statistic mode link {nic.link}")
    return set(mode[0].get("optional-counters", []) if mode else [])


def enable(nic, names):
    cmd(f"rdma statistic set link {nic.link} optional-counters {names}")


def refused(arguments, status=2, prefix=()):
    done = cmd([*prefix, ROCETEL, *shlex.split(arguments)], check=False,
               input="")
    eq(done.returncode, status, f"status after {done.stderr}")
    return done.stderr
