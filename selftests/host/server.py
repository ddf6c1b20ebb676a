# SPDX-License-Identifier: GPL-2.0
"""The HTTP server stands up to bad clients. It needs no module for that."""

import gzip
import os
import select
import socket
import time

from lib import ROCETEL, check, cmd, defer, eq, main, wait_until
from lib.metrics import serve

GET = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
DEADLINE = 10


def connect(port, start=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    defer(client.close)
    client.sendall(start)
    return client


def ask(port, request):
    """The reply, or as much of it as came before the server hung up."""
    reply = b""
    with connect(port) as client:
        try:
            client.sendall(request)
            while chunk := client.recv(65536):
                reply += chunk
        except ConnectionError:
            pass
    return reply


def scrape(port):
    reply = ask(port, GET)
    check(reply.startswith(b"HTTP/1.1 200") and b"\nroce_up " in reply, reply)
    check(b"Content-Type: text/plain; version=0.0.4" in reply, reply)


def is_closed(client):
    return bool(select.select([client], [], [], 0)[0])


def test_paths_and_methods():
    _, port = serve()
    scrape(port)
    for line, status in {b"GET /": 200, b"GET /metrics?a=b": 200,
                         b"GET /../etc/passwd": 404, b"POST /metrics": 405,
                         b"HEAD /metrics": 200}.items():
        reply = ask(port, line + b" HTTP/1.0\r\n\r\n")
        eq(int(reply.split()[1]), status, line)
    check(reply.endswith(b"\r\n\r\n"), "HEAD has no body")


def test_gzip_only_when_asked_for():
    _, port = serve()
    plain = ask(port, GET).partition(b"\r\n\r\n")[2]
    for accepted, packed in {b"gzip": True, b"br , GZip ; q=0.5": True,
                             b"br;q=0,gzip,x;q=0": True, b"gzip;q=0": False,
                             b"br, gzip; Q=0.000, x": False, b"": False,
                             b"gzipped, notgzip,,": False}.items():
        head, _, body = ask(port, GET[:-2] + b"Accept-Encoding: %s\r\n\r\n"
                            % accepted).partition(b"\r\n\r\n")
        eq(b"Content-Encoding: gzip" in head, packed, accepted)
        check(b"Vary: Accept-Encoding" in head, head)
        eq(gzip.decompress(body) if packed else body, plain, accepted)


def test_oversized_and_malformed_requests():
    server, port = serve()
    for request in (b"GET /" + b"a" * 100000 + b" HTTP/1.1\r\n\r\n",
                    GET[:-2] + b"X: y\r\n" * 20000 + b"\r\n",
                    GET[:-2] + b"Content-Length: -1\r\n\r\n",
                    b"POST /metrics HTTP/1.1\r\nHost: x\r\n"
                    b"Content-Length: 9999999999\r\n\r\n" + bytes(1 << 20),
                    b"GET /metrics HTTP/9.9\r\n\r\n",
                    bytes(range(256)) * 100):
        check(b"roce_up" not in ask(port, request), request[:40])
        scrape(port)
    eq(server.poll(), None, "exit status")


def test_idle_clients_cannot_shut_out_a_scraper():
    server, port = serve()
    files = len(os.listdir(f"/proc/{server.pid}/fd"))
    began = time.monotonic()
    idle = [connect(port, GET[:10]) for _ in range(300)]
    scrape(port)
    check(time.monotonic() - began < DEADLINE, "it waited for a time-out")
    check(not is_closed(idle[-1]), "the newest idle client is still there")
    check(is_closed(idle[0]), "the oldest is gone")
    wait_until(lambda: len(os.listdir(f"/proc/{server.pid}/fd")) <= files + 64,
               "at most 64 connections", timeout=5)


def test_a_dripping_client_is_cut_off():
    _, port = serve()
    client = connect(port, GET[:-2] + b"X: ")
    began = time.monotonic()

    def drip():
        scrape(port)
        return is_closed(client) or not client.send(b"y")

    wait_until(drip, "the end of the connection", interval=0.5)
    check(time.monotonic() - began > DEADLINE - 1, "it was cut off too soon")


def test_port_in_use_and_clean_exit():
    server, port = serve()
    done = cmd(f"{ROCETEL} serve listen localhost:{port}", check=False)
    eq(done.returncode, 2, "exit status")
    check("in use" in done.stderr, done.stderr)
    server.terminate()
    eq(server.wait(60), 0, "exit status")


main()
