# SPDX-License-Identifier: GPL-2.0
"""Public incidents and sound roles, as changes to a recorded healthy host."""

from lib import check, eq, main, row
from lib.snapshots import ask, run, scene

WARNING, CRITICAL = "warning", "critical"
LINE_RATE = 400e9 / 8


class Host:
    """Eight ports of 400G, of which the first is the one to change."""

    def __init__(self, name="rails"):
        self.shot = scene(name)
        self.ports = sorted(self.shot["ports"], key=lambda port: port["netdev"])
        self.port = self.ports[0]

    def rows(self, kind, port=None):
        return [one for one in self.shot[kind]
                if one["port_id"] == (port or self.port)["port_id"]]

    def qps(self):
        return [qp for qp in self.rows("qps") if "dst" in qp]

    def rate(self, prio=None, port=None, **rates):
        one = port or self.port
        if prio is not None:
            one = row(self.rows("prios", one), prio=prio)
        seconds = (one["read"]["hw_us"] - one["before"]["read"]["hw_us"]) / 1e6
        for name, rate in rates.items():
            one["hw"][name] = one["before"]["hw"][name] + round(rate * seconds)
        return self

    def traffic(self, rx, tx, **others):
        """In packets a second. The lesser flow is ACKs."""
        self.rate(3, tx_eth_packets=tx)
        return self.rate(rx_packets=rx, rx_bytes=rx * (4096 if rx > tx else 64),
                         tx_packets=tx, tx_bytes=tx * (4096 if tx > rx else 64),
                         **others)

    def idle(self, port=None):
        port = port or self.port
        self.shot["qps"] = [qp for qp in self.shot["qps"]
                            if qp["port_id"] != port["port_id"]]
        for one in port, *self.rows("prios", port):
            one["before"]["hw"] = dict(one["hw"])
        return self

    def set(self, port=None, **keys):
        (port or self.port).update(keys)
        return self

    def fall(self, *ages):
        self.shot["events"] += [
            {"event": "link-change", "time": self.shot["time"] - age,
             "up": False, "port_id": self.port["port_id"],
             "netdev": self.port["netdev"]} for age in ages]
        return self

    def gives(self, **want):
        """Exactly these alarms, in this order."""
        found = [one for one in ask(self.shot, "doctor")
                 if one["severity"] != "info"]
        eq([(one["id"].replace("-", "_"), one["severity"]) for one in found],
           list(want.items()))
        return found


def test_a_healthy_host_takes_a_few_lines():
    lines = run(Host().shot, "doctor").stdout.splitlines()
    check(lines[0].startswith("OK: ") and len(lines) <= 6, lines)


def test_seven_of_eight_are_wrong():
    host = Host()
    table = host.port["dscp_table"]
    faults = [dict(speed_mbps=100000), dict(pfc_mask=0), dict(pfc_mask=16),
              dict(dscp_table=None, trust="pcp"), dict(netdev_mtu=1500),
              dict(dscp_table=table[:26] + [5] + table[27:]),
              dict(up=False, speed_mbps=None)]
    for port, fault in zip(host.ports, faults + [{}]):
        host.idle(port).set(port, **fault)
    found = sorted((one for one in ask(host.shot, "doctor")
                    if one["severity"] == WARNING), key=lambda f: f["netdev"])
    eq([one.get("setting", one["id"]) for one in found],
       ["speed_mbps", "pfc_mask", "pfc_mask", "dscp_table", "netdev_mtu",
        "dscp_table", "link-down"])
    for at, end in (2, "all:off 3:on"), (4, "mtu 4200"), (5, "prio 26:3"):
        check(found[at]["advice"].endswith(end + '".'), found[at])
    eq(row(ask(host.shot, "doctor dev ens4np0"), id="port-differs"), found[4])


def test_ports_that_are_not_alike():
    storage, management = Host(), Host()
    for port in storage.ports[:2]:
        storage.set(port, speed_mbps=200000, highest_speed_mbps=200000,
                    netdev_mtu=9000)
    storage.gives()
    management.set(pci_id="15b3:101f", netdev_mtu=1500).gives()
    Host().set(firmware="1.2.3").gives()


def test_links_that_fall():
    host = Host()
    host.port["carrier_downs"] += 3
    host.gives(link_flapping=WARNING)
    Host().rate(link_down_events=1).gives(link_flapping=WARNING)
    Host().fall(1).gives(link_down=WARNING)
    Host().fall(100, 200, 300).gives(link_flapping=WARNING)
    Host().fall(100, 200, 700, 800).gives()
    Host().fall(*range(1000, 6000, 1000)).gives(link_flapping=WARNING)
    finding, = Host().set(up=False).traffic(0, 0, ack_timeouts=8).gives(
        link_down=CRITICAL)
    eq(finding["jobs"][0]["comm"], "train")


def test_a_link_that_slowed():
    host = Host()
    for port in host.ports[1:]:
        host.set(port, pci_id="8086:1592")
    host.set(speed_mbps=100000).gives(link_slow=WARNING)
    host.set(highest_speed_mbps=100000).gives()


def test_link_errors():
    Host().rate(fec_corrections=400e9 * 1e-7, rx_crc_errors=0.3).gives()
    finding, = Host().rate(fec_corrections=400e9 * 3e-5).gives(
        link_errors=WARNING)
    check(2e-5 < finding["evidence"]["ber_before_fec"] < 4e-5, finding)
    for counter in ("rx_crc_errors", "rx_symbol_errors",
                    "fec_uncorrectable_blocks"):
        _, loss = Host().rate(rx_out_of_sequence=500, **{counter: 500}).gives(
            link_errors=WARNING, packet_loss=WARNING)
        eq(loss["caused_by"], "link-errors")
        check("PFC" not in loss["advice"], loss)


def test_a_wrong_gid():
    for gid in dict(gid_type="roce-v1"), dict(src="fe80::1"):
        host = Host()
        for qp in host.qps():
            qp.update(gid, gid_index=0)
        host.gives()
        finding, = host.traffic(0, 8, ack_timeouts=8, retries_exceeded=1).gives(
            wrong_gid=CRITICAL)
        check("index 0" in finding["summary"] and
              f"INDEX={host.port['gid_index']}" in finding["advice"], finding)
    finding, = Host().traffic(0, 8, ack_timeouts=8).gives(packet_loss=WARNING)
    check("ping" in finding["advice"] and "PFC" not in finding["advice"])


def test_another_mtu_at_the_peer():
    finding, = Host().rate(remote_invalid_requests=2, send_errors=2).gives(
        fatal_naks=CRITICAL)
    check("MTU" in finding["advice"], finding)
    Host().rate(refused_requests=2).gives(fatal_naks=CRITICAL)


def test_needless_retransmission():
    Host().traffic(1000, 20000, adaptive_retransmits=100, slow_restart_cnps=100,
                   rx_cnp_packets=100).gives(needless_retransmission=WARNING)
    Host().traffic(20000, 1000, rx_duplicates=13000).gives(
        needless_retransmission=WARNING)
    Host().traffic(20000, 1000, rx_duplicates=13000,
                   rx_out_of_sequence=50).gives(packet_loss=WARNING)


def test_cnps_from_a_receiver_that_is_not_ready():
    Host().traffic(1000, 20000, rx_rnr_naks=300, slow_restart_cnps=300,
                   rx_cnp_packets=300).gives(receiver_not_ready=WARNING)


def test_a_narrow_pcie_link():
    def pausing(**keys):
        return Host().set(**keys).rate(3, tx_pause_us=3e5, tx_pause_frames=9000)

    _, effect = pausing(pcie_width=4).rate(pcie_write_stalls=1).gives(
        pcie_degraded=WARNING, slow_receiver=WARNING)
    eq(effect["caused_by"], "pcie-degraded")
    pausing().rate(pcie_write_stalls=1).gives(pcie_stalled=WARNING,
                                              slow_receiver=WARNING)
    pausing().gives(slow_receiver=WARNING)
    Host().set(pcie_width=8, pcie_slot_limit=True).gives()


def test_buffer_discards():
    Host().rate(3, rx_buffer_discards=500).gives(packet_loss=WARNING)


def test_a_bond():
    def loaded(first, second):
        host = Host("bond")
        for port, load in zip(host.ports[1:], (first, second)):
            host.rate(3, port, rx_pause_us=0, rx_pause_frames=0)
            host.rate(port=port, tx_eth_bytes=load * LINE_RATE / 4)
        host.shot["events"] = []
        return host

    finding, = loaded(0.97, 0).gives(bond_imbalance=WARNING)
    eq((finding["netdev"], finding["direction"]), ("bond0", "tx"))
    loaded(0.97, 0.7).gives()
    loaded(0.4, 0).gives()
    loaded(0.97, 0).set(speed_mbps=100000).gives()  # active and backup
    host = loaded(0.4, 0)
    host.set(host.ports[2], up=False).gives(link_down=WARNING)


def test_one_subnet():
    def both(**keys):
        host = Host()
        for at, port in enumerate(host.ports[:2], 1):
            host.set(port, address=f"10.1.{at}.9", **{"prefix_len": 16} | keys)
        return [one["severity"] for one in ask(host.shot, "doctor")
                if one["id"] == "arp-flux"]

    eq(both(), [WARNING] * 2)
    eq(both(arp_ignore=1) + both(arp_filter=1) + both(prefix_len=24), [])
    eq(both(arp_ignore=2, rp_filter=1), ["info"] * 2)


def test_sound_roles():
    sender = Host().traffic(4e5, 1e7, rx_cnp_packets=9e4,
                            adaptive_retransmits=50)
    sender.rate(3, rx_pause_us=2e4, rx_pause_frames=4000).gives()

    incast = Host().traffic(1e6, 1e5, rx_ce_packets=6e5, tx_cnp_packets=9.5e4,
                            rx_eth_bytes=4.1e9, rx_duplicates=200)
    incast.rate(3, tx_eth_packets=5e3).rate(6, tx_eth_packets=9.5e4)
    for at, qp in enumerate(incast.qps(), 2):
        qp["dst"] = f"10.99.0.{at}"
    incast.gives()

    target = Host().traffic(8e6, 1e6, rx_out_of_buffer=30, send_errors=64,
                            send_flushes=64, pcie_read_stalls=1)
    target.rate(0, tx_eth_packets=3e6, rx_discards=200)
    target.rate(3, rx_pause_us=2e4, tx_pause_us=5e3).gives()

    spare = dict(address=None, prefix_len=None, pfc_mask=0, dscp_table=None,
                 netdev_mtu=1500, rx_link_pause=True, tx_link_pause=True)
    Host().idle().set(**spare).gives()
    Host().idle().set(up=False, **spare).gives()
    Host().idle().set(up=False, admin_up=False).gives()


def test_a_name_is_one_word_of_a_cure():
    finding, = Host().set(netdev="a;b'c", netdev_mtu=1500).gives(
        port_differs=WARNING)
    check("set 'a;b'\\''c' mtu" in finding["advice"], finding)


def test_one_line_and_its_status():
    def brief(shot, word):
        done = run(shot, f"doctor {word}", check=False)
        return done.returncode, done.stdout

    ill = Host().set(up=False).shot
    blind = Host().shot | dict(ports=[], prios=[], qps=[], samples=[])
    eq(brief(Host().shot, "brief"), (0, "OK\n"))
    eq(brief(ill, "brief"), (2, "CRITICAL: link-down on ens0np0\n"))
    eq(brief(blind, "brief"), (3, "UNKNOWN: no-ports\n"))
    eq([brief(shot, "npd")[0] for shot in (Host().shot, ill, blind, "{")],
       [0, 1, 2, 2])
    eq(brief(ill, "for x npd")[0], 2)


main()
