# SPDX-License-Identifier: GPL-2.0
"""After a job has died, from a snapshot of the real mlx5 drivers."""

import gzip
import json
import os
import re
import subprocess
import tempfile
import time

from lib import ROCETEL, check, eq, has, main, row
from lib.snapshots import ask, run, scene

FOLDER = tempfile.TemporaryDirectory()
SCENE = scene("aftermath")
QPN = 0x1a3
WARN = "pod-3:77:91 [2] transport/net_ib.cc:2114 NCCL WARN "
OLD = WARN + ("NET/IB : Got completion from peer 10.7.{0}.2<50123> with "
              "error 12, opcode 0, len 0, vendor err 129 (Recv)\n")
GIDS = WARN + ("NET/IB: Got completion from peer 172.16.0.9<50123> with "
               "status=12 opcode=1 len=0 vendor err 129 (Send) localGid "
               "::ffff:10.7.{0}.1 remoteGids::ffff:10.7.{0}.2\n")
NEW = (WARN + "NET/IB: ncclIbTest: Got CQE with error (devIndex=0, req=0x7f10,"
       " comm=0x7f20 (send), wr_id=3, qp_num=419)\n" +
       WARN + "NET/IB: Got completion from peer 172.16.0.9<50123> with "
       "status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129 "
       " localGid ::ffff:10.7.{0}.1 remoteGids::ffff:10.7.{0}.2 "
       "hca mlx5_{0}\n")
UCX = ("[pod-3:77   :0:77] ib_mlx5_log.c:179  Transport retry count exceeded "
       "on mlx5_{0}:1/RoCE (synd 0x15 vend 0x81 hw_synd 0/0)\n"
       "[pod-4:12   :0:12] other output\n"
       "[pod-3:77   :0:77] ib_mlx5_log.c:179  RC QP 0x1a3 wqe[9]: SEND --e "
       "[inl len 18] [rqpn 0x101a3 dlid=0 sl=0 port=1 src_path_bits=0 "
       "dgid=::ffff:10.7.{0}.2 sgid_index=3 traffic_class=106]\n")
OLD_UCX = ("[pod-3:77 :0:77] ib_mlx5_log.c:115  FATAL: Error on mlx5_{0}:1 QP "
           "0x1a3 wqe[9]: Transport retry count exceeded (synd 0x15 vend 0x81)"
           " opcode SEND\n")
CAUSES = {"stormy": "pause-storm", "unplugged": "link-down",
          "lossy": "packet-loss", "silent": "peer-silent"}


def saved(name, data):
    path = os.path.join(FOLDER.name, name)
    with open(path, "wb") as file:
        file.write(data if isinstance(data, bytes) else data.encode())
    return path


def why(log, snapshot=SCENE, status=2):
    done = run(snapshot, f"-j why {saved('log', log)}", check=False)
    eq(done.returncode, status, done)
    return json.loads(done.stdout)


def test_each_dialect_finds_each_cause():
    for form in OLD, GIDS, NEW, UCX, OLD_UCX:
        for at, (netdev, cause) in enumerate(CAUSES.items()):
            finding, = why(form.format(at))
            has(finding, id="qp-failed", netdev=netdev, cause=cause, lqpn=QPN,
                dst=f"10.7.{at}.2", comm="train", prio=3)
            eq(finding["time"], finding["failed_at"])


def test_the_story_is_in_order():
    finding, = why(GIDS.format(0))
    eq([re.search("created|storm|failed|closed", moment["text"])[0]
        for moment in finding["story"]],
       ["created", "storm", "failed", "closed"])
    eq(finding["evidence"]["rx_pause_us"], 4000000)
    times = [one["time"] for one in why("".join(map(GIDS.format, range(4))))]
    eq((len(times), times), (4, sorted(times)))


def test_only_a_brief_storm_must_be_recent():
    for length_ms, cause in (4000, "pause-storm"), (150, "peer-silent"):
        snapshot = scene("aftermath")
        for event in snapshot["events"]:
            if event["event"].startswith("pause-storm"):
                event["time"] -= 30
                event["length_ms"] = min(event["length_ms"], length_ms)
        has(*why(GIDS.format(0), snapshot), cause=cause)


def test_kernel_consumers():
    for owner, line in (
            ("ko2iblnd", "[ 812.4] LNetError: 901:0:(o2iblnd_cb.c:3532:"
             "kiblnd_check_conns()) Timed out RDMA with 10.7.0.50@o2ib1 (51): "
             "c: 0, oc: 0, rc: 8"),
            ("nvme_rdma", "Mar  3 10:00:01 gpu1 kernel: nvme nvme2: RECV for "
             "CQE 0x00000000aa failed with status transport retry counter "
             "exceeded (12)")):
        finding, = why(line)
        has(finding, owner=owner, cause="pause-storm")


def test_a_qp_that_cannot_be_named():
    finding, = why(UCX.format(4))
    has(finding, netdev="devx", lqpn=None, cause="peer-silent")


def test_the_log_says_what_the_module_could_not():
    """The job left before a query, so its QPs are only suspects."""
    snapshot = scene("aftermath")
    snapshot["events"] = [one for one in snapshot["events"]
                          if "lqpn" not in one]
    for qp in snapshot["closed_qps"]:
        qp.update(suspect=True, ending="destroyed", job="4711")
        for key in "failed_at", "failure":
            qp.pop(key, None)
    for status, cause in (12, "pause-storm"), (10, "access-denied"):
        finding, = why(GIDS.format(0).replace("=12", f"={status}"), snapshot)
        has(finding, lqpn=QPN, netdev="stormy", cause=cause, job="4711")
        check("did not see it fail" in finding["summary"] and
              finding["summary"].count("job 4711") == 1, finding)


def test_failed_connections():
    refusal = WARN + ("Call to ibv_modify_qp failed with 110 Connection timed "
                      "out, on dev mlx5_3:1, curr state INIT, next state RTR, "
                      "local GID index 3, local GID ::ffff:10.7.3.1, "
                      "remote GID ::ffff:10.7.3.99")
    finding, = why(refusal)
    has(finding, id="connect-failed", cause="no-neighbour", errno=110,
        comm="launch", state="RTR")
    finding, = why(WARN + "Call to ibv_modify_qp failed with error "
                   "Connection timed out")
    check("No address" in finding["summary"], finding)
    why(WARN + "Call to ibv_modify_qp failed with error No such device",
        status=3)
    for changes, words in (({"errno": 101}, "no route"),
                           ({"src": "fe80::1"}, "wrong kind"),
                           ({"errno": 22}, "driver refused")):
        snapshot = scene("aftermath")
        row(snapshot["events"], dst="10.7.3.99").update(changes)
        check(words in run(snapshot, "events dst 10.7.3.99").stdout, words)


def test_the_peers_line_finds_this_end():
    finding, = why(GIDS.format(0).replace("0.1 ", "0.3 ")
                   .replace("0.2\n", "0.1\n"))
    has(finding, id="peer-failed", dst="10.7.0.3", cause="pause-storm")


def test_what_fits_nothing_blames_nothing():
    for log, words in ((GIDS.format(9), "10.7.9.2"),
                       (GIDS.format(0).replace("0.1 ", "0.8 "), "10.7.0.8"),
                       (OLD.format(3).replace(".2<", ".3<"), "10.7.3.3"),
                       (OLD.format(9).removeprefix(WARN), "10.7.9.2"),
                       (NEW.format(0).replace("419", "7"), "QP 7")):
        finding, = why(log, status=3)
        check(finding["id"] == "no-match" and words in finding["summary"] and
              "The record covers" in finding["summary"], finding)
    for log in "", "all is well\n":
        has(*why(log, status=0), id="no-match")
    for log, snapshot, words in (
            (gzip.compress(b"x"), SCENE, "compressed"),
            ("", scene("mixed-unprivileged"), "CAP_NET_ADMIN")):
        check(words in why(log, snapshot, 3)["error"], words)


def test_the_date_chooses_between_two_failures():
    snapshot = scene("aftermath")
    last = row(snapshot["closed_qps"], netdev="stormy", lqpn=QPN)
    first = {**last, "id": 9999, "failed_at": last["failed_at"] - 7200}
    snapshot["closed_qps"].append(first)
    date = time.strftime("[%F %T] ", time.localtime(first["failed_at"]))
    has(*why(date + GIDS.format(0), snapshot), qp_id=9999)
    has(*why(GIDS.format(0), snapshot), qp_id=last["id"])


def test_logs_as_people_save_them():
    clean = "starting\n" + UCX.format(0) + NEW.format(1)
    want = why(clean)
    eq(len(want), 2)
    forms = [clean.replace("\n", "\r\n"), clean.rstrip(),
             clean.replace(" ", "\xa0"),
             clean.replace("mlx5_", "\x1b[1;31mmlx5_\x1b[0m"),
             clean.replace(WARN, "#" * 20000 + " " + WARN),
             *(clean.encode(code) for code in
               ("utf-8-sig", "utf-16", "utf-16-be")),
             *(re.sub("(?m)^(?=.)", prefix, clean) for prefix in
               (" 12: ", "gpu-07: ", "[rank3]:", "[1,0]<stderr>:"))]
    for form in forms:
        eq(why(form), want, repr(form[:60]))


def test_a_long_log_takes_no_more_memory():
    def peak_kib(rounds):
        child = subprocess.Popen(
            [ROCETEL, "-f", saved("scene", json.dumps(SCENE)), "-j", "why"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        child.stdin.write(GIDS.format(0))
        for at in range(rounds):
            child.stdin.write(GIDS.format(9).replace("pod-3", f"pod-{at}") +
                              "step 1 loss 0.5\n" * 60)
        child.stdin.flush()
        with open(f"/proc/{child.pid}/status") as status:
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])
        has(*json.loads(child.communicate()[0]), netdev="stormy")
        return peak

    short, long = peak_kib(13000), peak_kib(52000)
    check(long < short + 4096, (short, long))


def test_events():
    events = ask(SCENE, "events")
    eq(*([one["time"] for one in rows] for rows in (events, SCENE["events"])))
    storm, = ask(SCENE, "events pause-storm dev stormy")
    eq(len(storm["exposed"]), 4)
    eq(ask(SCENE, "events pause-storm dst 10.7.3.2"), [])
    eq(ask(SCENE, "events last 500ms pause-storm"), [])
    check("covers only" in run(SCENE, "-j events last 1h").stderr)
    eq(run(SCENE, "events dev nosuch", check=False).returncode, 2)
    check("no QP can be named" in run(SCENE, "events dev devx").stdout)


def test_failed_qps_open_or_closed():
    eq(sorted((qp["netdev"], qp["lqpn"], qp["failure"], "closed" in qp)
              for qp in ask(SCENE, "qp show failed")),
       [(name, QPN, "retries-exceeded", name != "silent")
        for name in sorted(CAUSES)])
    eq(len(ask(SCENE, "qp show failed closed")), 3)


def test_doctor_speaks_of_the_past():
    findings = ask(SCENE, "doctor last 15m")
    storm = row(findings, id="pause-storm", netdev="stormy")
    check(3.5 < storm["until"] - storm["time"] < 4.5, storm)
    check(time.strftime("%T", time.localtime(storm["time"])) in
          storm["summary"] and "was stuck" in storm["summary"], storm)
    eq(len(storm["jobs"]), 3)
    for netdev, cause in CAUSES.items():
        has(row(findings, id="qp-failed", netdev=netdev), cause=cause)
    loss = row(findings, id="packet-loss", netdev="lossy")
    check(storm["time"] - 3 < loss["time"] < loss["until"], loss)
    check(row(findings, id="short-record")["evidence"]["seconds"] < 900)
    eq([one for one in ask(SCENE, "doctor last 1")
        if one["severity"] != "info" and one["netdev"] == "stormy"], [])


def test_a_bad_spell_is_not_lost_in_a_long_span():
    snapshot = scene("aftermath")
    snapshot["events"] = []
    snapshot["status"]["epoch"] -= 3600
    for port in snapshot["ports"]:
        port["recorded_since"] -= 3600
    for one in snapshot["ports"] + snapshot["prios"]:
        for clock in one.get("read", ()):
            if clock.endswith("_us"):
                one["read"][clock] += 3600 * 10**6
    finding = row(ask(snapshot, "doctor last 1h"), id="paused-by-fabric",
                  netdev="stormy")
    check(finding["evidence"]["paused_share"] < 0.01 and
          3.5 < finding["until"] - finding["time"] < 7, finding)


def test_storms_are_metrics():
    check(re.search(r'(?m)^roce_priority_storms_total\{port="stormy",'
                    r'priority="3",[^}]*direction="rx"[^}]*\} 1$',
                    run(SCENE, "metrics").stdout))


def test_history_draws_the_peak_of_a_merged_sample():
    sample = {"port_id": 1, "netdev": "eth2", "seq": 7, "time": 1700003600,
              "span_us": 3600 * 10**6, "source": "hw", "prio": 3,
              "reader": "netdev", "counters": {"rx_pause_us": 9 * 10**6},
              "peaks": {"rx_pause_us": 800000}}
    later = {**sample, "seq": 90, "time": 1700007200}
    text = run([sample, later], "history").stdout
    check(re.search(r" 80(\.0)?% +18.0s\n", text) and "+~~~" in text, text)
    eq(text.count("Resolution"), 1, "stretches")
    for one in sample, later:
        del one["reader"], one["peaks"]
    eq(run([sample, later], "history").stdout.count("Resolution"), 2,
       "stretches in the JSON of version 1, where a gap is a loss")


main()
