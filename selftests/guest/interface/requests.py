# SPDX-License-Identifier: GPL-2.0
# check: bad_requests_say_why
# also: 6.1:bad_requests_say_why,unknown_commands
# also: sanitizer:bad_requests_say_why,random_requests
# also: arm64:bad_requests_say_why
"""Bad netlink requests are refused with a reason; slow readers do no harm."""

import random
import struct
from errno import EINVAL, ENODEV, ENOENT, EOPNOTSUPP, ERANGE

from lib import (Fail, check, eq, load, main, rocetel, row, scale,
                 wait_until)
from lib.netlink import (ATTRIBUTES, COMMANDS, Client, Refused, attribute,
                         split)
from lib.simnic import SimNic

DO, DUMP = False, True
DEV = attribute("netdev", "nic")
BAD = [
    ("prio_get", DUMP, attribute("prio", 8), ERANGE),
    ("prio_get", DUMP, attribute("prio", b"\3"), (EINVAL, ERANGE)),
    ("prio_get", DUMP, attribute("lqpn", 3), EINVAL),
    ("port_get", DUMP, attribute("ifindex", 0), ERANGE),
    ("port_get", DUMP, attribute("ifindex", 0xffffffff), (ERANGE, ENODEV)),
    ("port_get", DUMP, attribute("netdev", "nowhere"), ENODEV),
    ("port_get", DUMP, attribute("netdev", "x" * 16), (EINVAL, ERANGE)),
    ("port_get", DUMP, attribute("netdev", "x" * 60000), (EINVAL, ERANGE)),
    ("port_get", DUMP, attribute(9999, 1), EINVAL),
    ("port_get", DUMP, attribute(0, 1), EINVAL),
    ("port_get", DUMP, struct.pack("HH", 400, ATTRIBUTES["netdev"]), EINVAL),
    ("port_get", DUMP, DEV + b"\1\2", EINVAL),
    ("port_get", DO, b"", EINVAL),
    ("port_get", DO, attribute("netdev", "lo"), (ENOENT, ENODEV)),
    ("port_set", DO, attribute("tap", 1), EINVAL),
    ("port_set", DO, DEV + attribute("tap", 3), ERANGE),
    ("port_set", DO, attribute("netdev", "lo") + attribute("tap", 1),
     EOPNOTSUPP),
    ("port_set", DO, DEV + attribute("sample_ms", 0), ERANGE),
    ("port_set", DO, DEV + attribute("sample_ms", 10) +
     attribute("duration_ms", 60001), ERANGE),
    ("qp_get", DUMP, attribute("lqpn", 1 << 24), ERANGE),
    ("qp_get", DUMP, attribute("dst", bytes(5)), (EINVAL, ERANGE)),
    ("qp_get", DUMP, attribute("dst", bytes(17)), (EINVAL, ERANGE)),
    ("qp_get", DUMP, attribute("limit", 0), ERANGE),
    ("qp_get", DUMP, attribute("run_limit", 0), ERANGE),
    ("qp_get", DUMP, attribute("closed", 1), ERANGE),
    ("qp_get", DUMP, attribute("id", 1), EINVAL),
    ("qp_get", DO, b"", EINVAL),
    ("qp_get", DO, attribute("id", 0xffffffff), ENOENT),
    ("qp_get", DO, attribute("id", bytes(3)), (EINVAL, ERANGE)),
    ("qp_get", DO, attribute("id", 1) + DEV, EINVAL),
    ("owner_get", DUMP, DEV, EINVAL),
    ("status_get", DO, DEV, EINVAL),
]

nic = None


def setup():
    global nic
    nic = SimNic("ionic", name="nic")
    nic.qps(5)
    load()
    wait_until(lambda: row("port show", netdev="nic"), "the port")


def refusal(client, command, dump, body):
    try:
        client.ask(command, body, dump)
    except Refused as refused:
        return refused
    return Refused(0, "")


def test_bad_requests_say_why():
    wrong = []
    with Client() as client:
        for command, dump, body, want in BAD:
            got = refusal(client, command, dump, body)
            if not got.extack or got.errno not in (
                    want if isinstance(want, tuple) else [want]):
                wrong.append(f"{command} {dump=} {body[:24].hex()}: {got!r}")
    check(not wrong, "\n".join(wrong))


def test_unknown_commands():
    with Client() as client:
        for command, dump in (0, DO), (200, DUMP), ("event_ntf", DO):
            eq(refusal(client, command, dump, b"").errno, EOPNOTSUPP, command)


def test_random_requests():
    rng = random.Random(1)
    keys = ("netdev ifindex netns link lqpn pid dst prio closed congested "
            "limit run_limit id tap sample_ms duration_ms").split()
    errnos = set()
    with Client() as client:
        for _ in range(scale(3000, 150)):
            body = b"".join(
                attribute(key, rng.choice(
                    ["nic", nic.link, b"", rng.randrange(9),
                     rng.getrandbits(32), rng.randbytes(rng.randrange(20))]))
                for key in rng.sample(keys, rng.randrange(3)))
            errnos.add(refusal(client, rng.choice(list(COMMANDS)),
                               rng.random() < 0.7, body).errno)
    check({0, EINVAL, ERANGE} <= errnos, errnos)
    row("port show", netdev="nic")


def test_run_limit():
    """Enough rows to fill several datagrams, and to use up a dump's skips."""
    other = SimNic("bnxt")
    runs = [other.qps(count, owner=owner) for count, owner in
            ((5000, "nvme_rdma"), (3, "rpcrdma"), (400, "nvme_rdma"))]

    def listed(**limits):
        body = b"".join(attribute(*pair) for pair in
                        dict(netdev=other.name, prio=3, **limits).items())
        with Client() as client:
            client.request("qp_get", body, dump=True)
            return [int.from_bytes(split(reply)[ATTRIBUTES["lqpn"]], "little")
                    for reply in client.replies()]

    wait_until(lambda: len(listed()) == 5403, "the QPs' priority")
    eq(listed(run_limit=300), [qpn for run in runs for qpn in run[:300]])
    eq(listed(run_limit=2, limit=5001), [*runs[0][:2], runs[1][0]])
    eq(listed(run_limit=2, limit=5000), [*runs[0][:2]])


def test_a_stalled_dump_holds_nothing_and_resumes():
    other = SimNic("ionic")
    doomed = other.qps(500)  # more than the socket takes before it stalls
    kept = nic.qps(scale(500, 100))
    with Client() as stalled:
        stalled.request("qp_get", dump=True)
        replies = stalled.replies()
        seen = [next(replies)]
        other.destroy(doomed)
        other.remove()
        wait_until(lambda: len(rocetel("port show")) == 1, "the port to go")
        seen += replies
    rows = [split(reply) for reply in seen]
    numbers = [int.from_bytes(found[ATTRIBUTES["lqpn"]], "little")
               for found in rows
               if found.get(ATTRIBUTES["netdev"]) == b"nic\0"]
    if len(rows) - len(numbers) >= len(doomed):
        raise Fail("the dump was over before it stalled")
    eq([number for number in numbers if number in kept], list(kept), "QPs")


main(setup)
