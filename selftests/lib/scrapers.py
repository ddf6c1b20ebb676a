# SPDX-License-Identifier: GPL-2.0
"""Cause ECN marks, and fetch them as a monitoring agent does."""

import http.client

from .fabric import Fabric
from .ktap import Fail, check, eq, wait_until
from .qps import Connections


def get(port: int, path: str = "/metrics", token: str = "") -> str:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("GET", path, headers={
            "Authorization": f"Bearer {token}"} if token else {})
        reply = connection.getresponse()
        text = reply.read().decode()
    except OSError as error:
        raise Fail(error)
    eq(reply.status, 200, text)
    return text


def cause_marks(fabric: Fabric, job: Connections) -> int:
    """Send through a slow port to host b, and return the switch's count."""
    queue = fabric.congest(fabric.b)
    job.send(30, 8192)
    # Packets are marked as they join the queue, and some may be duplicates.
    wait_until(lambda: not queue.stats()["qlen"], "an empty queue")
    marks = queue.marked()
    queue.remove()
    check(marks, "the switch marked nothing")
    return marks
