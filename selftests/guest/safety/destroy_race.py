# SPDX-License-Identifier: GPL-2.0
# also: racy
"""No driver is asked about a destroyed QP. The simulated NIC would warn."""

import threading

from lib import (KERNEL, eq, has, load, main, read, rocetel, row, scale,
                 unload, wait_until)
from lib.simnic import SimNic
from lib.simnic_profiles import PROFILES

EAGER = dict(interval_ms=10, budget_permille=1000, query_rate=10000)


def has_race():
    return "rdma_restrack_begin_del" not in read("/proc/kallsyms")


def test_old_qps_are_queried_only_where_that_is_safe():
    nic = SimNic("bnxt")
    racy = has_race()
    eq(racy, KERNEL == "racy" or KERNEL == "here" and racy, "the race")
    qpns = nic.qps(3)
    load(**EAGER)
    has(rocetel("status"), query_safe=not racy)
    wait_until(lambda: has(row("qp show", lqpn=qpns[0]), owner="nvme_rdma",
                           dst=None if racy else nic.peer), "the QP")
    wait_until(lambda: has(rocetel("status")["usage"],
                           qps_without_path=3 * racy))
    eq(nic.calls()["query_qp"] > 0, not racy, "whether it was queried")

    unload()
    load(query_qps=2, **EAGER)
    wait_until(lambda: row("qp show", lqpn=qpns[0], dst=nic.peer), "opting in")


def test_no_hardware_driver_is_queried_in_the_race():
    nics = {profile: SimNic(profile) for profile in PROFILES}
    nics = {profile: nic for profile, nic in nics.items() if nic.link}
    for nic in nics.values():
        nic.qps()
    load(**EAGER)
    wait_until(lambda: len(rocetel("qp show")) == len(nics), "the walks")

    def queried():
        return [name for name, nic in nics.items() if nic.calls()["query_qp"]]

    if has_race():
        unload()
        eq(queried(), [], "drivers that were queried")
    else:
        wait_until(lambda: "ice" in queried(), "a query")


def test_loading_and_walking_while_qps_are_destroyed():
    nic = SimNic("bnxt")
    nic.fault("destroy_qp", ms=5)
    nic.fault("query_qp", ms=2)
    for probes in (0, 1) * scale(3, 1):
        qpns = nic.qps(scale(150, 30))
        destroyer = threading.Thread(target=nic.destroy, args=[qpns])
        destroyer.start()
        load(probes=probes, **EAGER)
        destroyer.join()
        # A port's failures make the module look for the QP that failed.
        for _ in range(5):
            qpns = nic.qps(10)
            nic.fail_qp(qpns[0])
            nic.destroy(qpns)
        wait_until(lambda: not rocetel("qp show"), "the list to empty")
        unload()
    eq(nic.calls()["query_qp"] > 0, not has_race(), "whether any was queried")


main()
