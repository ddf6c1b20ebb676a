# SPDX-License-Identifier: GPL-2.0
# check: made_after_the_load,made_before_the_load
# also: 6.1:made_after_the_load,made_before_the_load,without_kprobes
# also: 6.1:state_and_path_follow_the_owner,owner_totals_outlive_their_qps
# also: racy:made_after_the_load,made_before_the_load
# also: sanitizer:made_before_the_load,owner_totals_outlive_their_qps
# also: arm64:made_after_the_load,made_before_the_load
"""Every QP is listed, with its path and its owner."""

import os

from lib import (check, defer, eq, has, load, main, rocetel, row, scale,
                 wait_until, write)
from lib.fabric import Pair
from lib.qps import Connections, Owner, agrees_with_rdma

pair = None


def setup():
    global pair
    pair = Pair()


def make_qps():
    qps = Connections(Owner(pair.a, "train"), pair.b, 2, tclass=42,
                      flow_labels=[0, 0x54321])
    qps.client.create(1, "UC")
    qps.client.create(1, "UD")
    return qps


def check_list(qps):
    wait_until(agrees_with_rdma, "the list")
    wait_until(lambda: has(
        row("qp show", netdev="pa", lqpn=qps.lqpns[1]), link="rxpa/1",
        rqpn=qps.rqpns[1], type="RC", state="RTS", pid=qps.client.pid,
        comm="train", owner=None, src=pair.a.address, dst=pair.b.address,
        gid_index=qps.client.gid_index, gid_type="roce-v2", dscp=10, prio=1,
        prio_source="dscp", flow_label=0x54321, mtu=1024), "the path")
    rows = rocetel("qp show dev pa")
    has(row(rows, type="UD"), dst=None, rqpn=None, prio=None, sport=None)
    has(row(rows, type="GSI"), pid=None, owner="ib_core")
    qps.send(2, only=qps.lqpns[1:])
    has(row("qp show", netdev="pa", lqpn=qps.lqpns[1])["wire"], tx_packets=2)


def test_made_after_the_load():
    load()
    check_list(make_qps())
    has(rocetel("status"), qp_discovery="probes")


def test_made_before_the_load():
    qps = make_qps()
    qps.send(3)
    load()
    check_list(qps)


def test_without_kprobes():
    load(probes=0)
    has(rocetel("status"), qp_discovery="walk")
    qps = make_qps()
    check_list(qps)
    qps.close()
    wait_until(agrees_with_rdma, "the list")


def test_with_kprobes_switched_off():
    load()
    write("/sys/kernel/debug/kprobes/enabled", 0)
    defer(write, "/sys/kernel/debug/kprobes/enabled", 1)
    qps = make_qps()
    check_list(qps)
    qps.client.kill()
    wait_until(agrees_with_rdma, "the list")


def test_state_and_path_follow_the_owner():
    load()
    owner = Owner(pair.a)
    qpns = owner.create()

    def shown():
        return row("qp show", netdev="pa", lqpn=qpns[0])

    has(shown(), state="RESET", dst=None)
    owner.connect(qpns, pair.b.address, [99])
    has(shown(), state="RTS", rqpn=99, prio=3)
    owner.move(qpns, "ERR")
    has(shown(), state="ERR")
    owner.move(qpns, "RESET")
    owner.connect(qpns, pair.b.address, [98], tclass=5 << 5)
    has(shown(), state="RTS", rqpn=98, prio=5)


def test_owner_totals_outlive_their_qps():
    load()
    cgroup = "/sys/fs/cgroup/job-7"
    os.mkdir(cgroup)
    defer(os.rmdir, cgroup)
    server = Owner(pair.b)
    for finished in 1, 2:
        client = Owner(pair.a, "train")
        write(f"{cgroup}/cgroup.procs", client.pid)
        Connections(client, server, 2).send(3)
        want = dict(comm="train", cgroup="/job-7", qps_total=2 * finished)
        has(row("owner show", qps=2, **want)["wire"], tx_packets=6 * finished)
        client.kill()
        has(row("owner show", qps=0, **want)["wire"], tx_packets=6 * finished)


def test_more_qps_than_the_limit():
    limit, count = scale(50, 6), scale(100, 6)
    load(max_qps=limit)
    qps = Connections(pair.a, pair.b, count)
    qps.send(1)
    eq(len(rocetel("qp show")), limit, "QPs")
    losses = rocetel("status")["losses"]
    check(losses["qps_dropped"] >= 2 * count - limit, losses)
    for shown in row("port show", netdev="pb"), row("prio show dev pb", prio=3):
        has(shown["wire"], rx_packets=count)

    # Those that were refused take the places that come free.
    qps.client.kill()
    qps.server.destroy(qps.rqpns[2:])
    wait_until(agrees_with_rdma, "the list")


def test_the_owner_table_is_bounded():
    load(max_owners=3)
    owners = [Owner(pair.a, f"job{number}") for number in range(5)]
    for owner in owners:
        owner.create()
    rows = rocetel("owner show")
    check(len(rows) <= 4, rows)
    eq(sum(found["qps"] for found in rows), len(rocetel("qp show")), "QPs")
    eq(rocetel("status")["losses"]["owners_overflowed"],
       row(rows, overflow=True)["qps"], "QPs in the overflow row")
    for owner in owners:
        owner.kill()
    Owner(pair.a, "late").create()
    row("owner show", comm="late", qps=1)
    has(rocetel("status")["losses"], owners_evicted=1)


def test_default_limits_fit_real_hosts():
    load()
    limits = rocetel("status")["params"]
    check(limits["max_ports"] >= 256 and limits["max_qps"] >= 262144, limits)


main(setup)
