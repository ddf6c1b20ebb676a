# SPDX-License-Identifier: GPL-2.0
"""What rocetel should show, worked out from a driver's own names and values.

It uses the simulated NIC's profiles and the list of mlx5's names below, and not
the module's tables, so the two check each other.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from .simnic_profiles import LINK, PFC, PROFILES, List, Stat, stats

# A priority, or None for the port, and a counter.
Key = tuple[int | None, str]

SPELLINGS_OF = (7, 3), (6, 12), (6, 1), (4, 14)
PARTS = {"rx_implied_naks": "rx_seq_naks",
         "rnr_retries_exceeded": "retries_exceeded"}
for _way in "rx", "tx":
    PARTS.update({f"{_way}_{event}": f"{_way}_{whole}" for event, whole in (
        ("xoff_frames", "pause_frames"), ("xon_frames", "pause_frames"),
        ("link_xoff_frames", "link_pause_frames"),
        ("link_xon_frames", "link_pause_frames"),
        ("pause_begins", "pause_transitions"),
        ("pause_ends", "pause_transitions"), ("link_pause_ends", ""))})

MLX5 = stats(List.ETHTOOL, """
    {d}_vport_rdma_unicast_packets={d}_packets
    {d}_vport_rdma_unicast_bytes={d}_bytes
    {d}_vport_rdma_multicast_packets={d}_packets:multicast
    {d}_vport_rdma_multicast_bytes={d}_bytes:multicast
    {d}_packets_phy={d}_eth_packets {d}_bytes_phy={d}_eth_bytes
    {d}_prio{p}_packets={d}_eth_packets {d}_prio{p}_bytes={d}_eth_bytes
    rx_discards_phy=rx_discards rx_prio{p}_discards=rx_discards
    {d}_prio{p}_pause=%s {d}_prio{p}_pause_duration={d}_pause_us
    rx_prio{p}_pause_transition=rx_pause_ends
    {d}_pause_ctrl_phy=%s {d}_global_pause_duration={d}_link_pause_us
    tx_pause_storm_warning_events=pause_storm_warnings
    tx_pause_storm_error_events=pause_storm_errors
    rx_crc_errors_phy=rx_crc_errors rx_pcs_symbol_err_phy=rx_symbol_errors
    rx_corrected_bits_phy=fec_corrections
    uncorrectable_blocks=fec_uncorrectable_blocks
    link_down_events_phy=link_down_events
    outbound_pci_stalled_rd_events=pcie_read_stalls
    outbound_pci_stalled_wr_events=pcie_write_stalls
    rx_prio{p}_buf_discard=rx_buffer_discards
    rx_prio{p}_cong_discard=rx_buffer_discards:congestion
    """ % (PFC, LINK)) + stats(List.PORT, """
    out_of_buffer=rx_out_of_buffer out_of_sequence=rx_out_of_sequence
    duplicate_request=rx_duplicates rnr_nak_retry_err=rx_rnr_naks
    packet_seq_err=rx_seq_naks implied_nak_seq_err=rx_implied_naks
    local_ack_timeout_err=ack_timeouts roce_slow_restart_cnps=slow_restart_cnps
    req_transport_retries_exceeded=retries_exceeded
    req_rnr_retries_exceeded=rnr_retries_exceeded
    req_remote_invalid_request=remote_invalid_requests
    req_remote_access_errors=remote_access_errors
    resp_remote_access_errors=refused_requests
    resp_local_length_error=refused_requests:length
    req_cqe_error=send_errors req_cqe_flush_error=send_flushes
    roce_adp_retrans=adaptive_retransmits
    rp_cnp_ignored=rx_cnp_ignored rp_cnp_handled=rx_cnp_packets
    np_ecn_marked_roce_packets=rx_ce_packets np_cnp_sent=tx_cnp_packets
    rx_icrc_encapsulated=rx_icrc_errors""")


def counter_of(event: str) -> str:
    """The counter that an event belongs to. One ending in _ is none."""
    return PARTS.get(event, event.partition(":")[0])


@cache
def _known_stats(driver: str) -> list[Stat]:
    if driver == "mlx5_core":
        return MLX5
    return [stat for make in PROFILES.values()
            if make(SPELLINGS_OF[0]).driver == driver
            for kernel in SPELLINGS_OF for stat in make(kernel).stats
            if stat.events[0] and not stat.of_queue]


def _counters(stat: Stat) -> Iterable[str]:
    if not counter_of(stat.events[0]).endswith("_"):
        yield counter_of(stat.events[0])
    if stat.events in (["rx_xoff_frames"], ["tx_xoff_frames"],
                       ["rnr_retries_exceeded"]):
        yield stat.events[0]


def expected(driver: str, ethtool: Mapping[str, int],
             hw_counters: Mapping[str, int]) -> dict[Key, dict[str, int]]:
    """For each counter, the names and values that add up to it."""
    shown = {List.ETHTOOL: ethtool, List.PORT: hw_counters}
    parts: dict[Key, dict[str, int]] = {}
    counted = set()
    for stat in _known_stats(driver):
        event = stat.prio, stat.events[0]
        if stat.name not in shown.get(stat.list, ()) or event in counted:
            continue
        # These are read only for a lossless priority.
        if (event[1].startswith("rx_buffer_discards") and
                f"rx_prio{stat.prio}_pause" not in ethtool):
            continue
        counted.add(event)
        for counter in _counters(stat):
            parts.setdefault((stat.prio, counter), {})[stat.name] = (
                shown[stat.list][stat.name])

    totals: dict[Key, dict[str, int]] = {}
    for (_, counter), names in parts.items():
        if (counter[2:] in ("_pause_frames", "_xoff_frames")
                and (None, counter) not in parts):
            totals.setdefault((None, counter), {}).update(names)
    return parts | totals
