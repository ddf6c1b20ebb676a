# SPDX-License-Identifier: GPL-2.0
"""What each driver shows, taken from the drivers' source.

A list is written as words, NAME or NAME=EVENT+EVENT, where the events are
what the hardware counts under that name. {d} stands for rx and tx, {p} for
each priority, and ~ for a space. EVENT:PART is a part that the driver shows
apart. Of the names that have nothing to do with congestion or loss only some
are here.
"""

from enum import IntEnum

Version = tuple[int, int]

IF_ANY_PFC = 0xff
IF_LINK_PAUSE_ALONE = 1 << 8


class List(IntEnum):
    ETHTOOL = 0
    PAUSE = 1
    DCB = 2
    PORT = 3
    DEVICE = 4
    QP = 5


QUERY_NONE, QUERY_BARE, QUERY_PATH, QUERY_AV = range(4)
LABEL_SPORT, LABEL_IPV6_ONLY = 1, 2


class Stat:
    def __init__(self, name: str, where: List, bits: int = 64,
                 shown_if: int = 0) -> None:
        self.name, self.list, self.bits = name, where, bits
        self.shown_if = shown_if
        self.events: list[str] = []
        self.prios: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6, 7)
        self.prio: int | None = None    # what the name's digit says
        self.by_dma = False             # read without a firmware command
        self.of_queue = False           # the digit is not a priority


class Profile:
    def __init__(self, driver: str, link: str | None, shown: list[Stat],
                 options: dict[str, int]) -> None:
        self.driver, self.link, self.stats = driver, link, shown
        self.options = options


def stats(where: List, words: str, bits: int = 64,
          shown_if: int = 0) -> list[Stat]:
    made = []
    for word in words.split():
        for way in ("rx", "tx") if "{d}" in word else ("",):
            for prio in range(8) if "{p}" in word else (None,):
                name, _, events = word.format(d=way, p=prio).partition("=")
                stat = Stat(name.replace("~", " "), where, bits, shown_if)
                stat.events = events.split("+")
                if prio is not None:
                    stat.prio, stat.prios = prio, (prio,)
                made.append(stat)
    return made


PFC = "{d}_xoff_frames+{d}_xon_frames"
LINK = "{d}_link_xoff_frames+{d}_link_xon_frames"
COMMON = stats(List.ETHTOOL, "{d}_packets {d}_bytes {d}{p}_csum_none")
PAUSE_STATS = stats(List.PAUSE, "{d}=" + LINK)
DCB_STATS = stats(List.DCB, "{d}{p}=" + PFC)


def mlx4(kernel: Version) -> Profile:
    made = COMMON + stats(List.ETHTOOL, """
        {d}_pause_prio_{p}=%s {d}_pause_duration_prio_{p}={d}_pause_us
        {d}_pause_transition_prio_{p}={d}_pause_ends""" % PFC,
                          shown_if=IF_ANY_PFC)
    made += stats(List.ETHTOOL, """
        {d}_pause=%s {d}_pause_duration={d}_link_pause_us
        {d}_pause_transition={d}_link_pause_ends""" % LINK,
                  shown_if=IF_LINK_PAUSE_ALONE)
    made += stats(List.ETHTOOL, """
        {d}_prio_{p}_packets={d}_eth_packets {d}_prio_{p}_bytes={d}_eth_bytes
        {d}_novlan_packets {d}_novlan_bytes""")
    made += stats(List.PORT, """
        rq_num_lle sq_num_lle sq_num_tree=retries_exceeded
        sq_num_rree=rnr_retries_exceeded rq_num_rnr=tx_rnr_naks
        sq_num_rnr=rx_rnr_naks rq_num_oos=rx_out_of_sequence
        sq_num_oos=rx_seq_naks rq_num_dup=rx_duplicates sq_num_to=ack_timeouts
        """, bits=32)
    made += stats(List.DEVICE, "num_cqovf rq_num_udsdprd", bits=32)
    return Profile("mlx4_en", "mlx4_%d", made + PAUSE_STATS,
                   dict(driver_id=2, dcb=1, refresh_ms=250, netdev_op=1,
                        private_stats=1, query=QUERY_PATH, query_sl=1))


def bnxt_rdma_stats(kernel: Version) -> list[Stat]:
    by_dma = stats(List.PORT, """{d}_pkts={d}_packets {d}_bytes={d}_bytes
        recoverable_errors rx_roce_errors rx_roce_discards""")
    for stat in by_dma:
        stat.by_dma = True
    words = """max_retry_exceeded=retries_exceeded tx_write_req=tx_packets
        rx_roce_good_pkts=rx_packets rx_roce_good_bytes=rx_bytes """
    if kernel >= (7, 0):
        return by_dma + stats(List.PORT, words + """
            local_ack_timeout_err=ack_timeouts packet_seq_err=rx_seq_naks
            rnr_nak_retry_err=rx_rnr_naks implied_nak_seq_err=rx_implied_naks
            duplicate_request=rx_duplicates out_of_sequence=rx_out_of_sequence
            out_of_buffer=rx_out_of_buffer np_cnp_pkts=tx_cnp_packets
            rp_cnp_handled=rx_cnp_packets+rx_cnp_ignored
            req_remote_invalid_request=remote_invalid_requests
            req_remote_access_errors=remote_access_errors
            np_ecn_marked_roce_packets=rx_ce_packets""")
    words += """active_qps to_retransmits=ack_timeouts
        seq_err_naks_rcvd=rx_seq_naks rnr_naks_rcvd=rx_rnr_naks
        missing_resp=rx_implied_naks dup_req=rx_duplicates
        remote_invalid_req_err=remote_invalid_requests
        remote_access_err=remote_access_errors
        oos_drop_count=rx_out_of_sequence rx_out_of_buffer=rx_out_of_buffer """
    if kernel >= (6, 12):
        words += """watermark_qps tx_cnp_pkts=tx_cnp_packets
            rx_cnp_pkts=rx_cnp_packets+rx_cnp_ignored
            rx_ecn_marked_pkts=rx_ce_packets"""
    return by_dma + stats(List.PORT, words)


def bnxt(kernel: Version) -> Profile:
    """Priority 3 has hardware queue 1, and the others all share queue 0."""
    made = stats(List.ETHTOOL, """
        [{p}]:~rx_ucast_packets [{p}]:~rx_discards {d}_pause_frames=%s
        {d}_pfc_frames=%s {d}_pfc_ena_frames_pri{p}=%s
        {d}_total_frames={d}_eth_packets {d}_bytes={d}_eth_bytes
        rx_stat_discard=rx_discards continuous_pause_events
        resume_pause_events continuous_roce_pause_events
        resume_roce_pause_events pfc_pri{p}_{d}_duration_us={d}_pause_us
        pfc_pri{p}_{d}_transitions={d}_pause_begins""" % (LINK, PFC, PFC))
    queues: list[tuple[int, ...]] = [(0, 1, 2, 4, 5, 6, 7), (3,)] + [()] * 6
    for stat in stats(List.ETHTOOL, """
            {d}_bytes_cos{p}={d}_eth_bytes {d}_packets_cos{p}={d}_eth_packets
            rx_discard_packets_cos{p}=rx_discards
            {d}_bytes_pri{p}={d}_eth_bytes {d}_packets_pri{p}={d}_eth_packets
            """):
        number = stat.prios[0]
        stat.of_queue = "cos" in stat.name
        stat.prios = queues[number if stat.of_queue else number == 3]
        made.append(stat)
    made += PAUSE_STATS + stats(List.DCB, "{d}{p}=" + PFC, bits=40)
    return Profile("bnxt_en", "bnxt_re%d", made + bnxt_rdma_stats(kernel),
                   dict(driver_id=6, dcb=1, refresh_ms=1000, instance_lock=1,
                        has_watchdog=kernel >= (7, 3), port_takes_rtnl=1,
                        failure_freezes=1, own_classes=1 << 3,
                        query=QUERY_PATH, query_sl=1,
                        query_label=LABEL_SPORT * (kernel >= (7, 3))))


def irdma_stats(kernel: Version) -> list[Stat]:
    return stats(List.PORT, """
        ip4InDiscards ip4InOctets=rx_bytes ip4InPkts=rx_packets
        ip4OutOctets=tx_bytes ip4OutPkts=tx_packets ip6InOctets=rx_bytes:ipv6
        ip6InPkts=rx_packets:ipv6 ip6OutOctets=tx_bytes:ipv6
        ip6OutPkts=tx_packets:ipv6 cnpHandled=rx_cnp_packets
        cnpIgnored=rx_cnp_ignored cnpSent=tx_cnp_packets RxUDP=rx_packets
        TxUDP=tx_packets RxECNMrkd=rx_ce_packets """ +
                 ("RetransSegs" if kernel >= (7, 0) else "tcpRetransSegs"))


INTEL_DCB_STATS = stats(List.DCB, "{d}{p}={d}_xoff_frames")
IRDMA_OPTIONS = dict(driver_id=9, port_takes_rtnl=1, query=QUERY_BARE)


def ice(kernel: Version) -> Profile:
    made = COMMON + stats(List.ETHTOOL, """
        {d}_bytes.nic={d}_eth_bytes
        rx_dropped.nic=rx_discards link_xon_{d}.nic={d}_link_xon_frames
        link_xoff_{d}.nic={d}_link_xoff_frames
        {d}_priority_{p}_xon.nic={d}_xon_frames
        {d}_priority_{p}_xoff.nic={d}_xoff_frames""") + INTEL_DCB_STATS
    if kernel >= (7, 3):
        made += PAUSE_STATS
    return Profile("ice", "irdma%d", made + irdma_stats(kernel),
                   dict(IRDMA_OPTIONS, dcb=1, dcb_cached=1))


def idpf(kernel: Version) -> Profile:
    """The third generation of irdma, which shows nothing of PFC."""
    made = COMMON + irdma_stats(kernel) + stats(List.PORT, """
        RNR~sent=tx_rnr_naks RNR~received=rx_rnr_naks
        Nak~Sequence~Error=rx_seq_naks
        Nak~Sequence~Error~Implied=rx_implied_naks RTO=ack_timeouts
        Rcvd~Out~of~order~packets=rx_out_of_sequence CRC~errors=rx_icrc_errors
        """)
    return Profile("idpf", "irdma%d", made, dict(IRDMA_OPTIONS))


def i40e(kernel: Version) -> Profile:
    way = "_{d}" * (kernel >= (4, 19))
    drops = "discards" if kernel >= (6, 1) else "dropped"
    made = COMMON + stats(List.ETHTOOL, """
        port.{d}_bytes={d}_eth_bytes
        port.rx_%s=rx_discards port.link_xon_{d}={d}_link_xon_frames
        port.link_xoff_{d}={d}_link_xoff_frames
        port.{d}_priority_{p}_xon%s={d}_xon_frames
        port.{d}_priority_{p}_xoff%s={d}_xoff_frames
        port.rx_priority_{p}_xon_2_xoff=rx_pause_begins
        """ % (drops, way, way))
    return Profile("i40e", None, made + INTEL_DCB_STATS,
                   dict(dcb=1, dcb_cached=1, speed=25000, driver_id=9,
                        iwarp=1))


def hns3(kernel: Version) -> Profile:
    made = COMMON + DCB_STATS + stats(List.ETHTOOL, """
        mac_{d}_mac_pause_num=%s mac_{d}_pause_xoff_time mac_{d}_pfc_pkt_num=%s
        mac_{d}_pfc_pri{p}_pkt_num=%s mac_{d}_pfc_pri{p}_xoff_time
        """ % (LINK, PFC, PFC))
    if kernel >= (6, 12):
        made += stats(List.PORT, """
            {d}_rc_pkt {d}_pkt={d}_packets {d}_err_pkt ecn_doorbell
            rx_cnp_pkt=rx_cnp_packets+rx_cnp_ignored tx_cnp_pkt=tx_cnp_packets
            """)
    return Profile("hns3", "hns_%d", made,
                   dict(driver_id=12, dcb=1, port_takes_rtnl=1,
                        private_stats=1, query=QUERY_PATH, query_sl=1))


def qede(kernel: Version) -> Profile:
    made = COMMON + stats(List.ETHTOOL, """
        {d}_pause_frames=%s {d}_pfc_frames=%s
        brb_truncates=rx_discards:truncated brb_discards=rx_discards
        """ % (LINK, PFC))
    return Profile("qede", "qedr%d", made,
                   dict(driver_id=11, dcb=1, query=QUERY_PATH))


def ionic(kernel: Version) -> Profile:
    """RDMA names come from firmware, so these are from public samples. No
    sample shows the list for QPs; here it is a part of the port's."""
    made = COMMON + stats(List.ETHTOOL, """
        frames_{d}_pause=%s frames_{d}_pripause=%s frames_{d}_pri_{p}
        frames_{d}_ok={d}_eth_packets
        {d}_pripause_{p}_1us_count={d}_pause_us
        rx_pause_1us_count=rx_link_pause_us""" % (LINK, PFC))
    both = """
        tx_rdma_cnp_pkts=tx_cnp_packets rx_rdma_ecn_pkts=rx_ce_packets
        rx_rdma_cnp_pkts=rx_cnp_packets+rx_cnp_ignored
        req_rx_pkt_seq_err=rx_seq_naks resp_rx_outouf_seq=rx_out_of_sequence
        tx_rdma_ack_timeout=ack_timeouts"""
    made += stats(List.PORT, """
        {d}_rdma_ucast_bytes={d}_bytes {d}_rdma_ucast_pkts={d}_packets
        {d}_rdma_mcast_bytes={d}_bytes:multicast
        {d}_rdma_mcast_pkts={d}_packets:multicast
        resp_tx_pkt_seq_err=tx_seq_naks
        req_rx_rnr_retry_err=rx_rnr_naks resp_tx_rnr_retry_err=tx_rnr_naks
        req_rx_impl_nak_seq_err=rx_implied_naks
        req_tx_retry_excd_err=retries_exceeded
        resp_rx_dup_request=rx_duplicates resp_rx_outof_buf=rx_out_of_buffer
        tx_rdma_retx_pkts=tx_retransmit_packets
        tx_rdma_retx_bytes=tx_retransmit_bytes """ + both)
    return Profile("ionic", "ionic_%d", made + stats(List.QP, both),
                   dict(driver_id=21, port_takes_rtnl=1, query=QUERY_AV,
                        max_sets=(1 << 24) - 1,
                        query_label=LABEL_IPV6_ONLY))


def mana(kernel: Version) -> Profile:
    made = list(COMMON)
    if kernel >= (7, 0):
        made += stats(List.ETHTOOL, "hc_tc{p}_{d}_pause_phy")
        made += stats(List.PORT, """
            requester_timeout=ack_timeouts requester_oos_nak=rx_seq_naks
            requester_rnr_nak=rx_rnr_naks responder_rnr_nak=tx_rnr_naks
            responder_oos=rx_out_of_sequence
            responder_dup_request=rx_duplicates
            requester_implicit_nak=rx_implied_naks
            requester_rnr_nak_retries_exceeded=rnr_retries_exceeded
            requester_retries_exceeded=retries_exceeded
            received_cnps=rx_cnp_packets+rx_cnp_ignored num_qps_congested
            rate_inc_events current_rate {d}_bytes={d}_bytes
            {d}_packets={d}_packets""")
        made += stats(List.DEVICE, """
            sent_cnps=tx_cnp_packets received_ecns=rx_ce_packets
            received_cnp_count=rx_cnp_packets+rx_cnp_ignored rate_inc_events
            """, bits=32)
    return Profile("mana", "mana_%d", made,
                   dict(driver_id=20, port_takes_rtnl=1, private_stats=1))


def erdma(kernel: Version) -> Profile:
    made = list(COMMON)
    if kernel >= (6, 12):
        made += stats(List.PORT, """tx_reqs_cnt {d}_packets_cnt={d}_packets
            {d}_bytes_cnt={d}_bytes {d}_bps_limit_drop_cnt""")
    return Profile("virtio_net", "erdma_%d", made,
                   dict(driver_id=19, port_takes_rtnl=1, private_stats=1,
                        query=QUERY_PATH))


def ixgbe(kernel: Version) -> Profile:
    """No RDMA, and dcbnl's two directions are swapped."""
    made = COMMON + stats(List.ETHTOOL, """
        {d}_flow_control_xon={d}_link_xon_frames
        {d}_flow_control_xoff={d}_link_xoff_frames
        {d}_pb_{p}_pxon {d}_pb_{p}_pxoff""")
    made += stats(List.DCB, "rx{p}=tx_xoff_frames tx{p}=rx_xoff_frames")
    return Profile("ixgbe", None, made, dict(dcb=1, speed=10000))


def unknown(kernel: Version) -> Profile:
    """A driver that nobody has seen, which keeps to the standards."""
    made = COMMON + stats(List.ETHTOOL, "acme_{d}_pfc_{p}=" + PFC)
    return Profile("acme", None, made + PAUSE_STATS + DCB_STATS, dict(dcb=1))


PROFILES = {make.__name__: make for make in (
    mlx4, bnxt, ice, idpf, i40e, hns3, qede, ionic, mana, erdma, ixgbe,
    unknown)}
