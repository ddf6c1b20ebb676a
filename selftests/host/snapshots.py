# SPDX-License-Identifier: GPL-2.0
"""The snapshot as a stored format, and the loader on files good and bad."""

import json
import tempfile

from lib import ROCETEL, ROOT, check, cmd, eq, main, read, row
from lib.snapshots import FOLDER, ask, run, scene

RELEASED = f"{FOLDER}/released/format-1.json"
LISTS = {"port": "ports", "prio": "prios", "qp": "qps", "qp sets":
         "counter_sets", "qp closed": "closed_qps", "flow": "flows",
         "owner": "owners", "history": "samples"}


def refused(text, *causes, words="port"):
    done = run(text, words, check=False)
    eq((done.returncode, done.stdout, done.stderr.count("\n")), (2, "", 1),
       done.stderr)
    check(all(cause in done.stderr for cause in causes), (causes, done.stderr))


def test_format_1_opens_whole():
    stored = json.loads(read(RELEASED))
    eq(stored["format"], 1)
    for words, key in LISTS.items():
        check(stored[key], f"the file has no {key}")
        eq(ask(stored, words),
           [{name: value for name, value in one.items() if name != "before"}
            for one in stored[key]], words)
    status = ask(stored, "status")
    eq({**status, "hints": []},
       {**stored["status"], "pollers": stored["pollers"], "hints": []})
    done = cmd(f"{ROCETEL} -j -f {RELEASED} doctor dev eth2", check=False)
    eq([one["id"] for one in json.loads(done.stdout)
        if one["severity"] != "info"],
       ["no-pfc-watchdog", "paused-by-fabric", "packet-loss"])


def test_writing_what_was_read_changes_nothing():
    for name in "mixed", "mixed-plain", "mixed-unprivileged":
        text = run(scene(name), "snapshot").stdout
        eq(text.count("\n"), 1, "lines")
        check(json.loads(text) == scene(name), name)
    names = {qp.get("comm") for qp in scene("mixed")["qps"]}
    check('a"\\x5cxff\x1b[2J\\xff' in names, names)


def test_large_numbers_are_exact():
    snapshot = scene("mixed")
    snapshot["ports"][0]["hw"]["rx_bytes"] = 2**64 - 1
    eq(ask(snapshot, "port")[0]["hw"]["rx_bytes"], 2**64 - 1)


def test_stored_history_opens():
    samples = ask(scene("mixed"), "history")
    eq(ask(samples, "history"), samples)
    eq(run(samples, "history dev eth2").stdout,
       run(scene("mixed"), "history dev eth2").stdout)


def test_ways_of_saving():
    snapshot = scene("mixed")
    flat, tall = json.dumps(snapshot), json.dumps(snapshot, indent=2)
    want = ask(flat, "-i 1 qp")
    newer = {**snapshot, "novelty": [1], "qps": [
        {**qp, "novelty": "7", "ending": "novel"} for qp in snapshot["qps"]]}
    for name, text in {
            "indented": tall, "CRLF": tall.replace("\n", "\r\n"),
            "mark": "\ufeff" + flat, "jq -s": f"[\n{tall}\n]",
            "jq -S": json.dumps(snapshot, sort_keys=True),
            "pdsh": f"gpu1: {flat}\n", "cat": f"{flat}\n{flat}\n",
            "banner": f"Welcome!\n{flat}\nlogout\n",
            "srun -l": "".join(f" 3: {line}\n" for line in tall.splitlines()),
            "srun -l, long line": "".join(f"0: {flat[at:at + 1024]}\n"
                                          for at in range(0, len(flat), 1024)),
            "a newer release": json.dumps(newer)}.items():
        check(ask(text, "-i 1 qp") == want, name)
    check('ending "novel"' in run(newer, "qp").stderr)


def test_several_snapshots():
    old = {**scene("mixed"), "host": "gpu1"}
    new = {**scene("healthy"), "host": "gpu1", "time": old["time"] + 1,
           "since": old["time"]}
    done = run([new, old], "port")
    check("ens0np0" in done.stdout and "the latest" in done.stderr, done)
    both = [old, {**new, "host": "gpu2"}, {"error": "not loaded"}]
    refused(both, "gpu1", "gpu2", "--host")
    done = run(both, "--host GPU1 port")
    check("eth2" in done.stdout and "not loaded" in done.stderr, done)
    refused(both[:2], "gpu3", words="--host gpu3 port")


def test_without_privilege():
    snapshot = scene("mixed-unprivileged")
    eq((snapshot["privileged"], "qps" in snapshot), (False, False))
    check("train" not in json.dumps(snapshot))
    for words in "qp", "-i 1 qp", "owner", "ecmp":
        refused(snapshot, "CAP_NET_ADMIN", words=words)
    check("CAP_NET_ADMIN" in row(ask(snapshot, "doctor"), id="not-judged",
                                 netdev="eth2")["summary"])


def test_bad_files():
    good = scene("mixed")

    def changed(key, **fields):
        return {**good, key: [{**good[key][0], **fields}]}

    for content, cause in [
            ("", "empty"), (json.dumps(good)[:-9], "cut short"),
            ("PORT LINK\n", 'line 1, "PORT LINK"'), ("{\n,}", "line 2"),
            (good["ports"], "rocetel snapshot"), ("\0", "UTF-8"),
            ({**good, "format": 2}, "use a newer one"),
            ({**good, "time": None}, '"time"'),
            ({**good, "qps": None}, '"qps"'),
            ('{"ports":' + "[" * 10**6, "16 levels"),
            ('{"ports":[' + "0," * (2 * 10**7) + "0]}", "20000000 values"),
            (changed("prios", prio=8), 'prios[0], "prio"'),
            (changed("ports", netdev=None), '"netdev"'),
            (changed("ports", hw={"rx_bytes": -1}), '"rx_bytes"'),
            (changed("ports", hw={"rx_bytes": "7"}), "unquoted"),
            (changed("ports", dscp_table=[3]), "64 priorities"),
            (changed("qps", dst="gpu2"), "IP address"),
            (changed("pollers", unmapped=["x" * 4000] * 20), "bytes")]:
        refused(content, cause)
    refused(scene("mixed-plain"), '"for"', words="-i 1 qp")
    with tempfile.NamedTemporaryFile() as file:
        file.truncate(1 << 40)
        for name, cause in (file.name, "256 MiB"), ("/none", "No such file"):
            done = cmd(f"{ROCETEL} -f {name} doctor", check=False)
            check(done.returncode == 3 and cause in done.stderr, done)


def test_fuzz():
    said = cmd("make -s fuzz-load LOAD_RUNS=20000", cwd=ROOT,
               timeout=600).stderr
    check("Done 20000 runs" in said, said[-2000:])


main()
