# SPDX-License-Identifier: GPL-2.0
"""Doctor on snapshots from the real mlx5 drivers: faults, and near misses."""

from lib import check, eq, main, row
from lib.snapshots import ask, run, scene

WARNING, CRITICAL = "warning", "critical"


def alarms(findings):
    found = {}
    for finding in findings:
        check(finding["summary"] and finding["advice"] and finding["evidence"],
              finding)
        if finding["severity"] != "info":
            found.setdefault(finding["netdev"], {})[finding["id"]] = \
                finding["severity"]
    return found


def judge(name, **want):
    """Only these NICs have alarms, by a watch and by the recorder alike."""
    snapshot = scene(name)
    want = {nic: {found: WARNING} if isinstance(found, str) else found
            for nic, found in want.items()}
    watched, recorded = (ask(snapshot, f"doctor {words}")
                         for words in ("", "last 3"))
    eq(alarms(watched), want, "a watch")
    # Most scenes were recorded before the recorder kept duplicates.
    eq(*([(one["netdev"], one["id"], one["severity"],
           set(one.get("checks", ())) - {"needless-retransmission"})
          for one in findings] for findings in (recorded, watched)),
       "the recorder")
    ranks = [("info", WARNING, CRITICAL).index(one["severity"])
             for one in watched]
    eq(ranks, sorted(ranks, reverse=True), "the order of severities")
    eq(run(snapshot, "doctor", check=False).returncode, ranks[0], "status")
    return watched


def test_healthy_host():
    judge("healthy")
    for finding in judge("rails") + ask(scene("rails"), "doctor last 3"):
        eq(finding["checks"],
           ["congestion-control-off", "not-ecn-capable", "reordering"])
    eq(run(scene("healthy"), "doctor").stdout.splitlines()[0],
       "OK: 0 critical, 0 warning, 8 info on 8 ports")


def test_classes():
    lossy = "roce-on-lossy-priority"
    odd = {"port-differs": WARNING}
    findings = judge("classes", lossy=lossy, untrusting={lossy: WARNING} | odd,
                     trusting_pcp=odd, no_pfc=odd, no_pfc_losing={
                         lossy: WARNING, "packet-loss": WARNING} | odd)
    finding = row(findings, id=lossy, netdev="lossy")
    eq((finding["prio"], finding["jobs"]),
       (0, [{"owner": "ko2iblnd", "qps": 2}]))
    check("traffic class 106" in finding["advice"], finding)
    eq([(one["id"], one.get("caused_by")) for one in findings
        if one["netdev"] == "no_pfc_losing"][:3],
       [("port-differs", None), (lossy, "port-differs"),
        ("packet-loss", lossy)])
    eq(row(findings, id=lossy, netdev="no_pfc")["severity"], "info")


def test_ecn():
    findings = judge("ecn", unmarked="pfc-before-ecn", eager="ecn-too-eager")
    eq(row(findings, id="pfc-before-ecn")["prio"], 3)
    load = row(findings, id="ecn-too-eager")["evidence"]["load"]
    check(0.06 < load < 0.07, f"a load of {load}, for 0.064")


def test_cnps():
    findings = judge("cnps", silent="cnp-not-sent", ignoring="cnp-ignored",
                     restarting="cnp-without-ecn",
                     unprompted="cnp-without-ecn")
    eq(row(findings, id="cnp-not-sent")["evidence"]["tx_cnp_packets"], 0)


def test_pauses():
    storm = {"pause-storm": CRITICAL}
    findings = judge("pauses", heavy_tx="slow-receiver", stuck=storm,
                     heavy_rx="paused-by-fabric", fired=storm)
    for name, way in ("slow-receiver", "tx"), ("paused-by-fabric", "rx"):
        finding = row(findings, id=name)
        eq((finding["prio"], finding["direction"]), (3, way))
        check(0.28 < finding["evidence"]["paused_share"] < 0.32, finding)


def test_loss():
    findings = judge("loss", naks="packet-loss", discarding="packet-loss",
                     failing={"packet-loss": CRITICAL},
                     not_ready="receiver-not-ready")
    check("dcb buffer" in
          row(findings, id="packet-loss", netdev="discarding")["advice"])
    check("here" in row(findings, id="receiver-not-ready")["summary"])
    eq(row(findings, id="unseen-qps", severity="info")["netdev"], "devx")


def test_loss_of_devx_qps():
    """What the port's counters miss has not passed."""
    snapshot = scene("healthy")
    qp = next(qp for qp in snapshot["qps"] if "dst" in qp)

    def unjudged():
        findings = ask(snapshot, f"doctor dev {qp['netdev']}")
        return alarms(findings), {"packet-loss", "qp-stalled"} & {
            name for finding in findings for name in finding.get("checks", ())}

    eq(unjudged(), ({}, set()))
    qp.update(devx=True)
    eq(unjudged(), ({}, {"qp-stalled"}))
    qp.update(uncounted=True, activity="idle", tx_packets_per_s=0)
    eq(unjudged(), ({}, {"packet-loss"}))
    for sign in {"activity": "stalled"}, {"activity": "sending",
                                          "retrying": True}:
        qp.update(sign)
        eq(unjudged()[0], {qp["netdev"]: {"qp-stalled": WARNING}})


def test_bond():
    ports = scene("bond")["ports"]
    eq([port.get("master", port["netdev"]) for port in ports], ["bond0"] * 3)
    member = [port["netdev"] for port in ports if "master" in port][1]
    findings = judge("bond", **{member: "paused-by-fabric"})
    job, = row(findings, id="paused-by-fabric")["jobs"]
    eq((job["comm"], job["qps"]), ("train", 3))
    eq(alarms(ask(scene("bond"), "doctor dev bond0")), alarms(findings))


def test_an_unread_driver_has_not_passed():
    snapshot = scene("healthy")
    port = snapshot["ports"][2]
    port["before"]["read"]["rdma_us"] = port["read"]["rdma_us"]
    eq(row(ask(snapshot, "doctor"), netdev=port["netdev"])["id"],
       "stale-counters")
    eq(run(snapshot, "doctor", check=False).returncode, 3)


def test_an_overwritten_past_does_not_thin_out_rates():
    finding = row(ask(scene("pauses"), "doctor last 1h dev heavy_rx"),
                  id="paused-by-fabric")
    check(finding["evidence"]["seconds"] < 10 and
          0.28 < finding["evidence"]["paused_share"] < 0.32, finding)


def an_hour_on(name, busy):
    """The scene, after an hour that was idle or of sound traffic."""
    snapshot = scene(name)
    start = snapshot.pop("since")
    snapshot["status"]["epoch"] -= 3600
    for one in snapshot["ports"] + snapshot["prios"]:
        for clock in one.get("read", ()):
            if clock.endswith("_us"):
                one["read"][clock] += 3600 * 10**6
    for port in snapshot["ports"] if busy else ():
        rises = {"netdev": {"rx_packets": 10**10, "tx_packets": 10**10}}
        if port["netdev"] == "ignoring":
            rises["rdma"] = {"rx_cnp_packets": 10**8, "rx_cnp_ignored": 0}
        for reader, counters in rises.items():
            snapshot["samples"].insert(0, dict(
                port_id=port["port_id"], netdev=port["netdev"], source="hw",
                time=start - 10, span_us=3500 * 10**6, reader=reader,
                counters=counters))
            for counter in counters.keys() & port["hw"].keys():
                port["hw"][counter] += counters[counter]
    return snapshot


def test_a_long_record_shows_what_a_watch_did():
    for name in "loss", "ecn", "cnps", "healthy", "bond":
        for busy in True, False:
            eq(alarms(ask(an_hour_on(name, busy), "doctor last 2h")),
               alarms(ask(scene(name), "doctor")), (name, busy))
    snapshot = an_hour_on("loss", True)
    loss = row(ask(snapshot, "doctor last 2h dev naks"), id="packet-loss")
    check(loss["time"] > snapshot["time"] - 10 and
          loss["evidence"]["rx_packets"] < 10**8, loss)


main()
