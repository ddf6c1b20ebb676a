# SPDX-License-Identifier: GPL-2.0
"""rocetel ecmp merge: the odds, the plan, and files as people gather them."""

import collections
import itertools
import json
import random
import tempfile

from lib import ROCETEL, check, cmd, defer, eq, main, row

PEER = "10.9.0.1"
SPINES = 4


def by_port(host, spine):
    """A path whose switches answer from the port that was entered."""
    return [f"10.{host}.0.254", f"172.16.{host}.{spine}", f"172.17.0.{spine}"]


def by_switch(host, spine):
    return [f"10.255.1.{host}", f"10.255.2.{spine}", "10.255.1.99"]


def report(host, spines, route=by_port, dst=PEER, **keys):
    """Each host is on its own leaf, with an elephant on each spine named."""
    ends = {"src": f"10.{host}.0.1", "dst": dst}
    flows = [{"host": f"gpu{host}", **ends, "lqpn": 10 + i, "rqpn": 99,
              "pid": 7, "comm": "train", "flow_label": i + 1,
              "sport": 0xc001 + i, "rate_bps": 10**10, "elephant": True,
              "path": route(host, spine), **keys}
             for i, spine in enumerate(spines)]
    spares = [{"sport": 0xf000 + i, "flow_label": 0x3000 + i,
               "path": route(host, i % SPINES)} for i in range(2 * SPINES)]
    return {"flows": flows, "peers": [{**ends, "spare_ports": spares}],
            "findings": [], "time": 1798189200}


def run(*contents, words="-j"):
    folder = tempfile.TemporaryDirectory()
    defer(folder.cleanup)
    for i, content in enumerate(contents):
        text = json.dumps(content) if isinstance(content, dict) else content
        with open(f"{folder.name}/{i}.json", "wb") as file:
            file.write(text.encode() if isinstance(text, str) else text)
    names = " ".join(f"{i}.json" for i in range(len(contents)))
    return cmd(f"{ROCETEL} ecmp merge {words} {names}", cwd=folder.name,
               check=False)


def merge(*contents, words=""):
    done = run(*contents, words=f"-j {words}")
    eq(done.returncode, 0, done.stderr)
    return json.loads(done.stdout)


def collisions(*contents):
    return [(finding["severity"], finding["to"], len(finding["flows"]))
            for finding in merge(*contents)["findings"]
            if finding["id"] == "ecmp-collision"]


def odds(flows, paths):
    return merge(report(1, [0] * flows), words=f"paths {paths}")["peers"][0]


def worst(choices):
    return max(collections.Counter(choices).values())


def test_odds_against_every_outcome():
    for flows, paths in (1, 4), (4, 4), (5, 3), (3, 16), (8, 2), (3, 1):
        loads = [worst(choices) for choices in
                 itertools.product(range(paths), repeat=flows)]
        got = odds(flows, paths)
        check(abs(got["worst_link_flows"] - sum(loads) / len(loads)) < 1e-6 and
              abs(got["collision_chance"] - 1 + loads.count(1) / len(loads))
              < 1e-6, (flows, paths, got))


def test_odds_against_simulation():
    dice = random.Random(1)

    def simulate(flows, paths):
        return sum(worst(dice.choices(range(paths), k=flows))
                   for _ in range(1000)) / 1000

    for flows, paths in (64, 8), (65, 8), (65, 2), (200, 1024), (500, 16):
        ratio = odds(flows, paths)["worst_link_flows"] / simulate(flows, paths)
        check(0.97 < ratio < 1.03, (flows, paths, ratio))
    for paths in 2, 4, 16:
        flows = odds(1, paths)["qps_to_even"]
        check(1.4 < simulate(flows, paths) * paths / flows < 1.53, flows)


def test_low_entropy():
    def severities(count, words="", **keys):
        found = merge(report(1, [0] * count, path=None, **keys), words=words)
        return [finding["severity"] for finding in found["findings"]]

    eq(severities(2, "paths 4"), ["warning"])
    eq(severities(20, "paths 4"), [])
    eq(severities(2, "paths 1"), [])
    eq(severities(2, "paths 4", elephant=False), [])
    eq(severities(2), ["info"])
    eq(severities(2, sport=50000), ["warning"])


def test_collision_between_hosts():
    eq(collisions(report(1, [2])), [])
    eq(collisions(report(1, [2]), report(2, [2])),
       [("warning", "172.17.0.2", 2)])
    eq(collisions(report(1, [2]), report(2, [3])), [])
    eq(collisions(report(1, [2]), report(2, [2], elephant=False)), [])
    eq(collisions(report(1, [2]), report(2, [2], trace_note="bond")),
       [("info", "172.17.0.2", 2)])
    eq(collisions(report(1, [2, 2])), [("warning", "172.16.1.2", 2)])


def test_an_even_spread_is_no_collision():
    eq(collisions(report(1, [0, 1, 2, 3]), report(2, [0, 1, 2, 3])), [])


def test_switches_that_answer_from_a_loopback():
    def elsewhere(host, spine):
        return by_switch(host, spine)[:2] + ["10.255.1.98"]

    first = report(1, [2], by_switch)
    eq(collisions(first, report(2, [2], by_switch)),
       [("warning", "10.255.1.99", 2)])
    eq(collisions(first, report(2, [2], elsewhere, "10.8.0.1")), [])


def test_a_silent_path_is_not_a_cold_one():
    def half_silent(host, spine):
        return by_port(host, spine)[:1] + [None] * 2 if spine else by_port(
            host, spine)
    eq(collisions(report(1, [0, 0], half_silent)), [])


def test_the_plan_evens_any_spread():
    dice = random.Random(2)
    for _ in range(30):
        spines = [dice.choices(range(SPINES), k=dice.randint(1, 6))
                  for _ in range(dice.randint(1, 4))]
        flows = merge(*(report(host, some)
                        for host, some in enumerate(spines)))["flows"]
        after = [flow.get("suggested", flow)["path"][2] for flow in flows]
        check(worst(after) <= -(-len(flows) // SPINES) + 1, spines)
        check(worst(after) <= worst(sum(spines, [])), spines)


def test_ways_of_gathering():
    reports = report(1, [2]), report(2, [2])
    want = merge(*reports)
    flat = [json.dumps(one) + "\n" for one in reports]
    tall = [json.dumps(one, indent=2).splitlines() for one in reports]
    forms = {
        "joined": "".join(flat),
        "ssh -t": "".join(flat).replace("\n", "\r\n"),
        "mark": "\ufeff" + "".join(flat),
        "pdsh": f"gpu2: {flat[1]}\ngpu1: {flat[0]}",
        "pdsh -p": "".join(f"gpu1: {a}\ngpu2: {b}\n" for a, b in zip(*tall)),
        "marks": "".join("\ufeff" + one for one in flat),
        "jq -s": json.dumps(reports, indent=2),
        "jq -sc": json.dumps(reports),
        "srun -l": "".join(f" 9: {a}\r\n10: {b}\r\n" for a, b in zip(*tall)),
        "srun -l, long lines": "".join(
            f"{task}: {one[at:at + 1024].rstrip(chr(10))}\n"
            for at in (0, 1024) for task, one in enumerate(flat)),
        "mapped": "".join(flat).replace('"10.', '"::FFFF:10.'),
        "merged": json.dumps(want),
    }
    check(1024 < len(flat[0]) < 2048, "srun would break it in two")
    for name, text in forms.items():
        eq(merge(text), want, name)
    eq(json.loads(cmd(f"{ROCETEL} -j ecmp merge -",
                      input=forms["pdsh"]).stdout), want, "standard input")


def test_oddities_are_reported():
    once = report(1, [2])
    found = merge(once, once, {**report(2, [2], path=None), "time": 1})
    eq(len(found["flows"]), 2)
    eq(row(found["findings"], id="repeated-flows")["evidence"], {"flows": 1})
    row(found["findings"], id="reports-apart")
    eq(row(found["findings"], id="trace-incomplete")["evidence"],
       {"not-traced": 1})


def test_bad_files():
    good = json.dumps(report(1, [2]))
    for content, cause in [
            ("", "empty"), (good[:-30], "cut short"), ("[7]", "not the output"),
            ("DEV  OWNER\n", "rocetel -j"), ("{}", '"flows"'),
            ("Welcome!\n" + good, 'line 1, "Welcome!"'),
            (good + "\nlogout", "line 2"), ("{\n,}", "line 2"),
            (good.encode("utf-16"), "UTF-8"),
            ('{"flows":' + "[" * 10**6, "nests"),
            ('gpu7: {"error":"not loaded"}', "host gpu7: rocetel failed"),
            ("gpu7: rocetel: not loaded", 'gpu7: line 1, "rocetel: not'),
            ({"flows": [7]}, "objects"),
            (report(2, [0], src="gpu2"), 'flows[0], "src"'),
            (report(2, [0], sport=65536), '"sport"'),
            (report(2, [0], lqpn=1.5), '"lqpn"'),
            (report(2, [0], lqpn=None), '"lqpn"'),
            (report(2, [0], rate_bps="1G"), '"rate_bps"'),
            (report(2, [0], elephant="yes"), '"elephant"'),
            (report(2, [0], comm="x" * 5000), '"comm"'),
            (report(2, [0], path=["*"]), '"path"'),
            (report(2, [0], path=[PEER] * 17), "16 hops")]:
        done = run(good, content, words="")
        check(done.returncode == 0 and cause in done.stderr and
              done.stderr.startswith("rocetel: 1.json") and
              "warning: unreadable-report" in done.stdout and
              "gpu1" in done.stdout and "gpu2" not in done.stdout.partition(
                  "warning")[0], (cause, done))
    done = run("", "Welcome!", words="")
    check(done.returncode == 2 and not done.stdout and
          "0.json" in done.stderr and "1.json" in done.stderr, done)
    check("absent: No such file" in run(words="absent").stderr)
    eq(run().returncode, 1)


def test_one_bad_host_spoils_nothing_else():
    reports = [report(host, [2]) for host in (1, 2, 3)]
    want = merge(reports[0], reports[2])["flows"]
    one, two, three = map(json.dumps, reports)
    wrong = json.dumps(report(2, [2, 2], sport="x"))
    tall = [json.dumps(each, indent=2) for each in reports]
    for text in (f"{one}\n{two[:200]}\n{three}\n", f"{one}{wrong}{three}",
                 f"{tall[0]}\n{tall[1][:300]}\n{tall[2]}",
                 f"[{one}, {wrong}, {three}]",
                 f"gpu1: {one}\ngpu2: {two[:99]}\ngpu3: {three}\n",
                 f"0: {one}\nsrun: error: gpu2: task 1: Killed\n2: {three}"):
        found = merge(text)
        eq(found["flows"], want, text[:40])
        eq(row(found["findings"], id="unreadable-report")["severity"],
           "warning")


def test_text_draws_the_links():
    text = run(report(1, [2], comm="a\x1b[2J"), report(2, [2]), words="").stdout
    bars = {line.split()[1]: line.count("#") for line in text.splitlines()
            if "|" in line}
    eq([bars[link] for link in ("172.17.0.1", "172.16.1.2", "172.17.0.2")],
       [0, 12, 24])
    check("warning: ecmp-collision on link 172.17.0.2" in text and
          "\x1b" not in text, text)


main()
