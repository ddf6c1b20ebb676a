# SPDX-License-Identifier: GPL-2.0
# slow: stream_past_the_limit
"""rocetel fleet, on recorded hosts and on a model of a fabric."""

import copy
import json
import tempfile
from collections import Counter

from lib import ROCETEL, check, cmd, eq, main, row, write
from lib.cluster import Cluster, link_address
from lib.scenarios import false_alarms, fleet, score
from lib.snapshots import scene


def run(text, words="-"):
    return cmd(f"{ROCETEL} fleet {words}", input=text, check=False)


def alarms(lines):
    found = fleet("\n".join(lines))
    return [one for one in found if one["severity"] != "info"]


def culprits(lines):
    return [(one["id"], one.get("host")) for one in alarms(lines)]


def victims(finding):
    return [victim["host"] for victim in finding["victims"]]


def recorded(host, port, late=0):
    """One NIC of the scene of pauses, as a host of its own."""
    shot = scene("pauses")
    for kind, rows in shot.items():
        if isinstance(rows, list):
            shot[kind] = [{**one, "netdev": "eth2"} for one in rows
                          if one.get("netdev") == port]
    return json.dumps({**shot, "host": host, "time": shot["time"] + late,
                       "since": shot["since"] + late})


def stormy(hosts=6):
    cluster = Cluster(hosts)
    origin = cluster.nics[2][0]
    cluster.pause(origin, "tx", 0.5, 2)
    cluster.back_up(cluster.towards(origin), 0.5, 2)
    return cluster


def test_a_sound_fleet_takes_one_line():
    done = run("".join(Cluster(4, 2).lines()))
    eq((done.returncode, done.stdout),
       (0, "OK: 0 critical, 0 warning, 0 info on 8 ports of 4 hosts\n"))


def test_recorded_pauses_have_an_origin():
    hosts = [recorded("a", "heavy_rx"), recorded("b", "brief_rx"),
             recorded("c", "heavy_rx")]
    origin, = alarms(hosts + [recorded("d", "heavy_tx")])
    eq((origin["id"], origin["host"], origin["netdev"], origin["victims"]),
       ("storm-origin", "d", "eth2", [{"host": "a", "netdev": "eth2"},
                                      {"host": "c", "netdev": "eth2"}]))
    eq(culprits(hosts), [("storm-origin", None)])
    eq(culprits([hosts[1], recorded("d", "heavy_tx")]),
       [("slow-receiver", "d")])
    eq(culprits([recorded("a", "stuck"), recorded("d", "fired")]),
       [("storm-origin", "d")])


def test_a_storm_is_one_finding():
    origin, = alarms(stormy().lines())
    eq((origin["host"], origin["severity"], victims(origin)),
       ("gpu2", "critical", ["gpu0", "gpu1", "gpu3", "gpu4", "gpu5"]))
    eq(run("".join(stormy().lines())).returncode, 2)


def test_two_storms_keep_their_victims():
    cluster = Cluster(4, 2, "ring")
    for nic in cluster.nics[0][0], cluster.nics[1][1]:
        cluster.pause(nic, "tx", 0.5, 2)
        cluster.back_up(cluster.towards(nic), 0.5, 2)
    eq([(one["host"], victims(one)) for one in alarms(cluster.lines())],
       [("gpu0", ["gpu1", "gpu3"]), ("gpu1", ["gpu0", "gpu2"])])


def test_a_mild_suspect_does_not_hide_the_fabric():
    cluster = Cluster(4)
    cluster.pause(cluster.nics[0][0], "tx", 0.06)
    cluster.pause(cluster.nics[1][0], "rx", 1, 0)
    eq(culprits(cluster.lines()),
       [("storm-origin", None), ("slow-receiver", "gpu0")])


def test_clocks_that_differ():
    cluster = stormy()
    cluster.skew[2] = 200
    eq(culprits(cluster.lines()), [("storm-origin", "gpu2")])
    cluster.skew[2], cluster.skew[0] = 0, -86400
    found = fleet("".join(cluster.lines()))
    eq(row(found, id="late-host")["host"], "gpu0")
    check("gpu0" not in victims(row(found, id="storm-origin")), found)


def test_an_origin_that_gave_no_snapshot():
    lines = [f"gpu{at}: {line}" for at, line in enumerate(stormy().lines())]
    lines[2] = "pdsh@login: gpu2: ssh exited with exit code 255\n"
    found = fleet("".join(lines))
    eq([one["id"] for one in found],
       ["storm-origin", "unreadable-host", "missing-host"])
    check("gpu2" in found[0]["summary"] and "host" not in found[0], found[0])
    eq(found[1]["host"], "gpu2")
    check("10.0.0.3." in found[2]["summary"], found[2])


def test_bad_files_spoil_nothing_else():
    lines = stormy().lines()
    with tempfile.TemporaryDirectory() as folder:
        files = {"good": "".join(lines[1:]), "again": lines[2], "empty": "",
                 "cut": lines[0][:999], "other": "{}"}
        for name, text in files.items():
            write(f"{folder}/{name}", text)
        found = json.loads(cmd([ROCETEL, "-j", "fleet", *files, "none"],
                               cwd=folder, check=False).stdout)
    eq([one["host"] for one in found if one["id"] == "unreadable-host"],
       ["empty", "gpu0", "none", "other"])
    eq(row(found, id="storm-origin")["host"], "gpu2")
    eq(row(found, id="repeated-host")["host"], "gpu2")
    for words in "", "/none":
        eq(run("", words).returncode, 3)


def test_a_host_that_shows_nothing_has_not_passed():
    shots = [Cluster(2).snapshot(at) for at in range(2)]
    shots[1].update(ports=[], prios=[], qps=[])
    done = run("".join(map(json.dumps, shots)))
    eq(done.returncode, 3)
    check("not-judged on gpu1" in done.stdout, done.stdout)


def test_the_odd_host_out():
    """All of its ports agree with each other, so doctor sees nothing."""
    for key, value, cure in (
            ("speed_mbps", 200000, "cable"), ("firmware", "1.2", "Install"),
            ("netdev_mtu", 9000, "mtu 4200"), ("pfc_mask", 24, "all:off 3:on"),
            ("dscp_table", None, "26:3")):
        cluster = Cluster(5, 2, "idle")
        for nic in cluster.nics[3]:
            nic.keys[key] = value
        found = alarms(cluster.lines())
        eq([(one["id"], one["host"], one["setting"]) for one in found],
           [("port-differs", "gpu3", key)] * 2)
        check(cure in found[0]["advice"], found[0])


def test_differences_by_design():
    cluster = Cluster(12, 4, "idle")
    for nics in cluster.nics:
        nics[3].keys["netdev_mtu"] = 9000
    for nics in cluster.nics[:4]:
        for nic in nics:
            nic.keys["firmware"] = "1.2"
    eq(alarms(cluster.lines()), [])
    text = run("".join(cluster.lines())).stdout
    check("also on" in text and len(text.splitlines()) < 30, text)


def test_ends_that_disagree():
    """The host whose QPs are odd is blamed, be its value higher or lower."""
    for key, value in ("mtu", 1024), ("dscp", 24), ("dscp", 28):
        shots = [json.loads(line) for line in Cluster(4, job="ring").lines()]
        for qp in shots[1]["qps"]:
            qp[key] = value
        found, = alarms(map(json.dumps, shots))
        eq((found["id"], found["host"], found["setting"], victims(found)),
           ("qp-ends-differ", "gpu1", key, ["gpu0", "gpu2"]))
        strangers = copy.deepcopy(shots)
        for qp in strangers[1]["qps"]:
            qp["rqpn"] += 100
        eq(alarms(map(json.dumps, strangers)), [])


def test_sender_receiver_or_path():
    for tracked in False, True:
        for want in ("bad-nic", "gpu1", "tx"), ("bad-nic", "gpu1", "rx"), \
                ("lossy-path", None, None):
            cluster = Cluster(6)
            cluster.tracked, nic = tracked, cluster.nics[1][0]
            cluster.lose({"tx": nic.ends, "rx": cluster.towards(nic),
                          None: nic.ends[:2]}[want[2]], 1e-4)
            eq([(one["id"], one.get("host"), one.get("direction"))
                for one in alarms(cluster.lines())], [want])


def test_clean_flows_clear_a_link():
    cluster, link = Cluster(12), ("up", 0, 1, 2)
    cluster.tracked = True
    cluster.lose([end for end in cluster.all_ends() if link in end.links], 1e-3)
    eq(culprits(cluster.lines()), [("lossy-path", None)])
    found, = alarms(cluster.lines(traced=True))
    eq((found["id"], found["to"], found["evidence"]["rivals"]),
       ("bad-link", link_address(link), 0))


def test_reports_give_what_ecmp_merge_does():
    cluster = Cluster(8, job="ring", qps=4)
    text = "".join(json.dumps(cluster.trace(at)) for at in range(8))
    merged = json.loads(cmd(f"{ROCETEL} -j ecmp merge -", input=text).stdout)
    want = sorted(one["summary"] for one in merged["findings"])
    check(len(want) > 1, want)
    eq(sorted(one["summary"] for one in fleet(text)), want)


def test_every_recorded_scene():
    names = "classes ecn cnps pauses loss bond mixed mixed-plain " \
        "mixed-unprivileged healthy".split()
    found = fleet("".join(json.dumps({**scene(name), "host": name})
                          for name in names))
    hosts = {one.get("host") for one in found if one["severity"] != "info"}
    check({"classes", "ecn", "cnps", "loss"} <= hosts, hosts)


def test_stream_past_the_limit():
    lines = [line[:-2] + " " * (50 << 20) + "}\n" for line in stormy().lines()]
    eq(len(victims(*alarms(lines))), 5)


def test_a_sample_of_the_benchmark():
    total = sum(score(2).values(), Counter())
    check(total["found"] >= 0.95 * total["faults"] and
          total["wrong"] <= 0.05 * total["right"], total)
    eq(false_alarms(100)[1], [])


main()
