# SPDX-License-Identifier: GPL-2.0
# only: 6.1 6.12 sanitizer
# slow: a_driver_that_is_loaded_again_is_still_heard,flushes_are_no_failure
# check: remote_access_error_on_a_nic
# also: 6.1:soft_roce,event_from_the_nic
# also: sanitizer:soft_roce,event_from_the_nic,no_neighbour
# also: sanitizer:a_drained_qp_has_not_failed
# also: arm64:soft_roce
"""Which QP failed, when and why, and connections that were never made."""

import errno
import time

from lib import (Fail, ROCETEL, ROOT, check, cmd, eq, has, load, main,
                 modprobe, rocetel, row, wait_until, write)
from lib.fabric import Pair, Queue
from lib.mlx5 import KERNEL_QPS, QPC_STATE_ERR, Mlx5, load_drivers
from lib.monitor import Monitor
from lib.polls import counters, next_reads, port
from lib.qps import Connections, Owner

WQ_ACCESS_ERROR = 0x11


def closed(lqpn, **keys):
    return wait_until(lambda: row(f"qp show closed lqpn {lqpn}", **keys))


def started(**parameters):
    nic = Mlx5()
    load(**parameters)
    counters(lambda: port(nic), remote_access_errors=0)
    return nic, Monitor()


def test_soft_roce():
    """Each program exits as soon as it has its error."""
    load()
    pair, monitor = Pair(), Monitor()
    for failure, op, keys in (("remote-access-error", "write", 1),
                              ("rnr-retries-exceeded", "send", 0)):
        both = Connections(pair.a, pair.b, 2)
        both.server.rkey += keys
        before = time.time()
        both.start(1, op=op, only=both.lqpns[:1])
        eq(both.client.wait(), (0, 1))
        both.client.move(both.lqpns[1:], "ERR")
        both.client.kill()
        monitor.wait("qp-error", pid=both.client.pid, failure=failure)
        failed = closed(both.lqpns[0], pid=both.client.pid)
        has(failed, ending="error", failure=failure, estimated=None)
        check(before < failed["failed_at"] <= failed["closed_at"], failed)
        has(closed(both.lqpns[1], pid=both.client.pid), ending="destroyed",
            failed_at=None, suspect=None)
    eq(monitor.events("unplaced-qp-error"), [])


def test_a_drained_qp_has_not_failed():
    load()
    pair, monitor = Pair(), Monitor()
    owner = Owner(pair.a)
    load_drivers()
    write(KERNEL_QPS, f"{pair.a.link} make 1 2 3 17 0 0 0 14 "
          f"{owner.gid_index} ::ffff:{pair.b.address} nvme_rdma")
    qpn = row("qp show", owner="nvme_rdma", state="RTS")["lqpn"]
    for verb in "drain", "destroy":
        write(KERNEL_QPS, f"{pair.a.link} {verb} {qpn} {qpn}")
    has(closed(qpn, netdev="pa"), state="ERR", ending="destroyed",
        failed_at=None)
    eq(monitor.events("qp-error"), [])


def test_soft_roce_without_a_tap():
    load()
    pair, monitor = Pair(), Monitor()
    cmd(f"{ROCETEL} port set dev pa tap off")
    client = Owner(pair.a,
                   prefix=["env", f"LD_PRELOAD={ROOT}/build/bin/retries.so"])
    both = Connections(client, pair.b, timeout=10)
    Queue("pa", None, "netem loss 100%")
    both.start(1)
    eq(both.client.wait(), (0, 1))
    both.client.kill()
    has(monitor.wait("qp-error"), lqpn=both.lqpns[0],
        failure="retries-exceeded")
    has(closed(both.lqpns[0], netdev="pa"), ending="error",
        failure="retries-exceeded")


def test_a_driver_that_is_loaded_again_is_still_heard():
    load()
    cmd("modprobe -r rdma_rxe")
    modprobe("rdma_rxe")
    pair, monitor = Pair(), Monitor()
    both = Connections(pair.a, pair.b)
    both.server.rkey += 1
    both.start(1)
    monitor.wait("qp-error", netdev="pa", failure="remote-access-error")


def test_remote_access_error_on_a_nic():
    nic, monitor = started()
    job = nic.job("train")
    hurt, healthy = nic.qps(2, job=job)
    nic.control(f"set qp.state {hurt} {QPC_STATE_ERR}",
                "add q.req_remote_access_errors 0 1",
                "add q.req_cqe_error 0 1")
    nic.destroy(healthy)
    has(monitor.wait("qp-error"), lqpn=hurt, failure="remote-access-error",
        comm="train", estimated=None)
    job.kill()
    has(closed(hurt), ending="error", failure="remote-access-error")
    next_reads(nic)
    has(closed(healthy), ending="destroyed", failed_at=None, suspect=None)
    eq(monitor.events("unplaced-qp-error"), [])


def test_event_from_the_nic():
    nic, monitor = started()
    job = nic.job()
    hurt, healthy = nic.qps(2, job=job)
    nic.control(f"event {WQ_ACCESS_ERROR} {hurt}")
    has(monitor.wait("qp-error"), lqpn=hurt, failure="refused-request")
    job.kill()
    has(closed(hurt), ending="error")
    has(closed(healthy), ending="destroyed")


def test_one_of_several():
    """The whole job has gone before its port is read."""
    nic, monitor = started(interval_ms=3600000)
    qpns = nic.qps(3)
    nic.raw("add", {"q.req_remote_invalid_request": 1})
    nic.destroy(qpns)
    cmd(f"{ROCETEL} history record for 0.1")
    has(monitor.wait("unplaced-qp-error"), netdev=nic.name, count=1,
        failure="remote-invalid-request")
    for qpn in qpns:
        has(closed(qpn), ending="destroyed", suspect=True, failed_at=None)
    eq(monitor.events("qp-error"), [])


def test_flushes_are_no_failure():
    nic, monitor = started()
    qpn = nic.qps(1)[0]
    nic.fail_qp(qpn, silently=False)
    nic.raw("add", {"q.req_cqe_error": 16, "q.req_cqe_flush_error": 16})
    nic.destroy(qpn)
    counters(lambda: port(nic), send_errors=16)
    next_reads(nic)
    has(closed(qpn), ending="destroyed", suspect=None)
    eq(monitor.events("qp-error") + monitor.events("unplaced-qp-error"), [])


def test_no_neighbour():
    nic, monitor = started()
    job = nic.job("train")
    qpn = job.create()[0]
    try:
        job.connect([qpn], nic.peer, [77])
    except Fail:
        pass
    has(monitor.wait("connect-failed"), errno=errno.ETIMEDOUT, state="RTR",
        lqpn=qpn, rqpn=77, pid=job.pid, comm="train", dst=nic.peer,
        src=nic.addr, gid_index=job.gid_index, gid_type="roce-v2")
    has(closed(qpn), ending="destroyed", state="INIT", dst=None)
    eq(rocetel("status")["losses"]["probes_missed"], 0)


main()
