# SPDX-License-Identifier: GPL-2.0
"""The firmware model's vocabulary: fields, commands and link modes."""

import errno

# The fields of mlx5fw/fields.c that count each event of lib/simnic.py.
FIELDS: dict[str, tuple[str, ...]] = {
    "rx_pause_ends": ("prio.rx_pause_transition",),
    "rx_link_pause_ends": ("link.rx_pause_transition",),
    "pause_storm_warnings": ("link.device_stall_minor_watermark_cnt",),
    "pause_storm_errors": ("link.device_stall_critical_watermark_cnt",),
    "rx_ce_packets": ("cong.np_ecn_marked_roce_packets", "flow.rx_ce.packets"),
    "rx_cnp_packets": ("cong.rp_cnp_handled", "flow.rx_cnp.packets"),
    "rx_cnp_ignored": ("cong.rp_cnp_ignored", "flow.rx_cnp.packets"),
    "tx_cnp_packets": ("cong.np_cnp_sent", "flow.tx_cnp.packets"),
    "rx_discards": ("prio.rx_discards", "rfc2863.if_in_discards",
                    "ieee.a_frames_received_ok"),
    "rx_icrc_errors": ("ext.rx_icrc_encapsulated",),
    "slow_restart_cnps": ("q.roce_slow_restart_cnps",),
    "rx_out_of_buffer": ("q.out_of_buffer",),
    "rx_out_of_sequence": ("q.out_of_sequence",),
    "rx_seq_naks": ("q.packet_seq_err",),
    "rx_implied_naks": ("q.implied_nak_seq_err",),
    "rx_rnr_naks": ("q.rnr_nak_retry_err",),
    "rx_duplicates": ("q.duplicate_request",),
    "ack_timeouts": ("q.local_ack_timeout_err",),
    "retries_exceeded": ("q.req_transport_retries_exceeded",),
    "rnr_retries_exceeded": ("q.req_rnr_retries_exceeded",),
}
for _way, _done in ("rx", "received"), ("tx", "transmitted"):
    for _unit, _mac, _vport in (("packets", "frames", "packets"),
                                ("bytes", "octets", "octets")):
        _ethernet = f"prio.{_way}_{_mac}", f"ieee.a_{_mac}_{_done}_ok"
        FIELDS[f"{_way}_eth_{_unit}"] = _ethernet
        FIELDS[f"{_way}_{_unit}"] = (
            *_ethernet, f"vport.{_done}_ib_unicast.{_vport}",
            f"flow.{_way}.{_vport}")
    for _frames in "xoff_frames", "xon_frames":
        FIELDS[f"{_way}_{_frames}"] = (f"prio.{_way}_pause",)
        FIELDS[f"{_way}_link_{_frames}"] = (
            f"link.{_way}_pause", f"ieee.a_pause_mac_ctrl_frames_{_done}")
    FIELDS[f"{_way}_pause_us"] = (f"prio.{_way}_pause_duration",)
    FIELDS[f"{_way}_link_pause_us"] = (f"link.{_way}_pause_duration",)


def place(field: str, prio: int = 0, qp: int | None = None) -> str:
    """A field and its index. The link's figures are kept in priority 0's."""
    group, _, name = field.partition(".")
    if group == "link":
        return f"prio.{name} 0"
    if group in ("prio", "tc"):
        return f"{field} {prio}"
    return f"{field} {qp or 0 if group in ('q', 'qp', 'flow') else 0}"


_OPCODES = dict(
    CREATE_QP=0x500, DESTROY_QP=0x501, RST2INIT_QP=0x502, INIT2RTR_QP=0x503,
    RTR2RTS_QP=0x504, RTS2RTS_QP=0x505, TO_ERR_QP=0x507, TO_RST_QP=0x50a,
    QUERY_QP=0x50b, QUERY_VPORT_STATE=0x750, QUERY_VPORT_COUNTER=0x770,
    ALLOC_Q_COUNTER=0x771, DEALLOC_Q_COUNTER=0x772, QUERY_Q_COUNTER=0x773,
    ACCESS_REG=0x805, QUERY_CONG_STATISTICS=0x826, SET_FLOW_TABLE_ENTRY=0x936,
    DELETE_FLOW_TABLE_ENTRY=0x938, ALLOC_FLOW_COUNTER=0x939,
    DEALLOC_FLOW_COUNTER=0x93a, QUERY_FLOW_COUNTER=0x93b)
_REGISTERS = dict(QPTS=0x4002, QETCR=0x4005, QTCT=0x400a, QPDPM=0x4013,
                  PTYS=0x5004, PFCC=0x5007, PPCNT=0x5008, MPCNT=0x9051)
_GROUPS = dict(IEEE=0, RFC2863=1, EXT=5, PRIO=0x10, PHY=0x12)
_ACCESS = _OPCODES["ACCESS_REG"] << 24

# The keys of mlx5fw/faults.c: a command, a register or a group of PPCNT.
COMMANDS = {
    "ANY": (1 << 40) - 1,
    **{name: code << 24 | 0xffffff for name, code in _OPCODES.items()},
    **{name: _ACCESS | code << 8 | 0xff for name, code in _REGISTERS.items()},
    **{f"PPCNT_{name}": _ACCESS | _REGISTERS["PPCNT"] << 8 | group
       for name, group in _GROUPS.items()}}


def names_of(key: int) -> list[str]:
    """Every name in COMMANDS that covers a command."""
    keys = [key | (1 << bits) - 1 for bits in (0, 8, 24, 40)]
    return [name for name, known in COMMANDS.items() if known in keys]


# The status that the driver turns into each errno.
STATUSES = {0: 0, errno.EIO: 1, errno.EINVAL: 3, errno.EBUSY: 6,
            errno.ENOMEM: 8, errno.EAGAIN: 0xf}

# Mb/s, and its bit in PTYS. Above 100 Gb/s there are only extended modes.
MODES = {10000: 12, 25000: 27, 40000: 6, 50000: 30, 100000: 20}
EXTENDED_MODES = {10000: 4, 25000: 6, 40000: 5, 50000: 8, 100000: 9,
                  200000: 12, 400000: 15}
