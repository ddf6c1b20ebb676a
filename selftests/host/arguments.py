# SPDX-License-Identifier: GPL-2.0
"""Wrong usage gets one line that names the cause, and exit status 1."""

import json
import re

from lib import ROCETEL, check, cmd, eq, main

REFUSALS = {
    "bogus": 'unknown command "bogus"',
    "-x": 'unknown option "-x"',
    "-i": '"interval" needs a value',
    "-i 0 port": "give seconds from",
    "-i nan port": 'bad interval "nan"',
    "-i 1y port": 'bad interval "1y"',
    "-i 25h port": "ms, s, m or h",
    "ports": 'did you mean "port"?',
    "docter": 'did you mean "doctor"?',
    "qp showw": 'did you mean "show"?',
    "qp show ownerr x": 'did you mean "owner"?',
    "qp show sort rx_ce_packet": 'did you mean "rx_ce_packets"?',
    "--host gpu1 port": "with -f",
    "-f x monitor": "leave out -f",
    "-f x port set dev eth0 tap on": "leave out -f",
    "-f x history record": "leave out -f",
    "-f x ecmp trace": "leave out -f",
    "-f x qp untrack": "leave out -f",
    "snapshot for 1 last 1": "not both",
    "qp show state ready": 'bad state "ready"',
    "-c 0 port": 'bad count "0"',
    "-i 1 status": "shows no rates",
    "port show lqpn 1": 'unknown argument "lqpn"',
    "port show dev": '"dev" needs a value',
    "port show dev ''": '"dev" needs a value',
    "port show dev a dev b": "given twice",
    "port show dev " + "x" * 5000: "at most 15 bytes",
    "port set dev eth0": '"tap" is missing',
    "port set tap on": '"dev" is missing',
    "port set dev eth0 tap yes": "on, off or auto",
    "prio show prio 8": "from 0 to 7",
    "qp show lqpn 0x1000000": "from 0 to 16777215",
    "qp show lqpn -1": 'bad lqpn "-1"',
    "qp show lqpn 1a3": "0x",
    "qp show lqpn 0x": 'bad lqpn "0x"',
    "qp show pid 99999999999999999999": "bad pid",
    "qp show dst 10.0.0": "IPv4 or IPv6",
    "qp show dst 10.0.0.0/33": "a prefix",
    "qp show link mlx5_0/one": "mlx5_0/1",
    "qp show link " + "x" * 100 + "/1": "bad link",
    "qp show sort colour": "rocetel counters",
    "qp show sort hw": "cannot sort",
    "qp show sort peak.rx_bytes": "cannot sort",
    "qp show top 0": 'bad top "0"',
    "qp show '\x1b[2J\nx'": r"\x1b[2J\x0ax",
    "metrics top 1001": "from 0 to 1000",
    "serve listen 9873": "bad listen",
    "serve listen 127.0.0.1:65536": "bad listen",
    "serve listen ::1:9873": "[::1]:9873",
    "serve bogus": 'unknown argument "bogus"',
}


def test_refusals():
    for arguments, cause in REFUSALS.items():
        done = cmd(f"{ROCETEL} {arguments}", check=False)
        eq((done.returncode, done.stdout, done.stderr.count("\n")),
           (1, "", 1), arguments[:60])
        check(cause in done.stderr and len(done.stderr) < 250, done.stderr)


def test_json_mode_has_the_error_as_json():
    done = cmd(f"{ROCETEL} qp show lqpn x -j", check=False)
    eq(done.stderr, f"rocetel: {json.loads(done.stdout)['error']}\n")


def test_version_and_help():
    check(re.fullmatch(r"rocetel \d+\.\d+\.\d+\n", cmd(f"{ROCETEL} -V").stdout))
    eq(len({cmd(f"{ROCETEL} {words}").stdout for words in
            ("qp help", "help qp", "QP --help", "-h qp", "qp show help")}), 1,
       "different texts")


def test_help_sets_each_name_apart():
    listing = cmd(f"{ROCETEL} help").stdout
    lines = listing.partition("Commands:\n")[2].partition("\n\n")[0]
    for line in lines.splitlines():
        check(re.fullmatch(r"  \S+( [a-z]+)?  +[A-Z].*", line), line)


def test_a_failed_write_is_a_failure():
    for option in "", "-j":
        done = cmd(["sh", "-c", f"{ROCETEL} {option} counters >/dev/full"],
                   check=False)
        eq((done.returncode, done.stderr.count("\n")), (2, 1))
        check("No space" in done.stderr, done.stderr)


main()
