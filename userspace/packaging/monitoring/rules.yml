# SPDX-License-Identifier: GPL-2.0
# Prometheus rules for rocetel. The alerts have the thresholds and severities of
# "rocetel doctor last 5m" and "rocetel fleet". Sources may count the same
# packet, so the rules take the highest source and never their sum. Each job is
# taken for one fabric.
groups:
  - name: rocetel
    rules:
      - record: priority:roce_pause_seconds:rate5m
        expr: max without (source) (rate(roce_priority_pause_seconds_total[5m]))
      - record: port:roce_link_pause_seconds:rate5m
        expr: >-
          max without (source) (rate(roce_port_link_pause_seconds_total[5m]))
      - record: port:roce_cnp_packets:rate5m
        expr: max without (source) (rate(roce_port_cnp_packets_total[5m]))
      # Both counts must come from one source.
      - record: port:roce_ce_packets_per_packet:ratio_rate5m
        expr: >-
          max without (source, direction) (
            rate(roce_port_ce_packets_total[5m])
            / (rate(roce_port_packets_total[5m]) > 0))
      - record: port:roce_loss_signs:rate5m
        labels: {sign: out_of_sequence}
        expr: >-
          max without (source, direction) (
            rate(roce_port_out_of_sequence_total[5m]))
      - record: port:roce_loss_signs:rate5m
        labels: {sign: seq_naks}
        expr: >-
          max without (source, direction) (rate(roce_port_seq_naks_total[5m]))
      - record: port:roce_loss_signs:rate5m
        labels: {sign: ack_timeouts}
        expr: max without (source) (rate(roce_port_ack_timeouts_total[5m]))
      - record: port:roce_loss_signs:rate5m
        labels: {sign: icrc_errors}
        expr: >-
          max without (source, direction) (
            rate(roce_port_icrc_errors_total[5m]))
      # A lossy priority is meant to discard.
      - record: port:roce_loss_signs:rate5m
        labels: {sign: lossless_discards}
        expr: >-
          sum without (priority) (max without (source, direction) (
              rate(roce_priority_discards_total[5m])
                >= rate(roce_priority_buffer_discards_total[5m])
              or rate(roce_priority_buffer_discards_total[5m])
              or rate(roce_priority_discards_total[5m]))
            and roce_priority_pfc_enabled == 1)
      - record: port:roce_packets:rate5m
        expr: >-
          sum without (direction) (
            max without (source) (rate(roce_port_packets_total[5m])))
      # Five signs in the five minutes, and one in a million packets.
      - record: port:roce_loss:rate5m
        expr: >-
          sum without (sign) (port:roce_loss_signs:rate5m) > 4.5 / 300
          unless sum without (sign) (port:roce_loss_signs:rate5m)
            < port:roce_packets:rate5m / 1e6
      - record: port:roce_retries_exceeded:increase5m
        expr: >-
          max without (source) (increase(roce_port_retries_exceeded_total[5m]))
      - record: port:roce_link_errors:rate5m
        labels: {error: crc}
        expr: >-
          max without (source, direction) (rate(roce_port_crc_errors_total[5m]))
      - record: port:roce_link_errors:rate5m
        labels: {error: symbol}
        expr: >-
          max without (source, direction) (
            rate(roce_port_symbol_errors_total[5m]))
      - record: port:roce_link_errors:rate5m
        labels: {error: fec}
        expr: >-
          max without (source) (
            rate(roce_port_fec_uncorrectable_blocks_total[5m]))
      - record: port:roce_ber_after_fec:ratio_rate5m
        expr: >-
          max without (error) (port:roce_link_errors:rate5m)
          / (8 * roce_port_speed_bytes_per_second > 0)
      - record: port:roce_ber_before_fec:ratio_rate5m
        expr: >-
          max without (source) (rate(roce_port_fec_corrections_total[5m]))
          / (8 * roce_port_speed_bytes_per_second > 0)

      # Seconds in storms. The module judges priorities where it can; other
      # pauses go by their share of the time.
      - record: priority:roce_storm_seconds:increase5m
        expr: >-
          max without (source) (
            increase(roce_priority_storm_seconds_total[5m]) > 0
            or 0 * (increase(roce_priority_storms_total[5m]) > 0)
            or increase(roce_port_link_pause_seconds_total[2m]) >= 108
            or (increase(roce_priority_pause_seconds_total[2m]) >= 108
              unless ignoring (source) roce_priority_storms_total))
      # A host forwards nothing, so the pauses that it sends are its own.
      - record: priority:roce_storm_suspects:seconds5m
        expr: >-
          priority:roce_storm_seconds:increase5m{direction="tx"}
          or 300 * (priority:roce_pause_seconds:rate5m{direction="tx"} >= 0.5)
          or 0 * max without (source) (
            increase(roce_port_pause_storm_errors_total[5m]) > 0)
      - record: priority:roce_storm_victims:seconds5m
        expr: >-
          priority:roce_storm_seconds:increase5m{direction="rx"}
          unless on (job, instance, port, netns)
            priority:roce_storm_suspects:seconds5m

      # The settings of ports that are up, with each value as a label.
      - record: port:roce_setting:info
        labels: {setting: speed_mbps}
        expr: >-
          count_values without () ("value",
            roce_port_speed_bytes_per_second / 125000 and roce_port_up == 1)
      - record: port:roce_setting:info
        labels: {setting: netdev_mtu}
        expr: >-
          count_values without () ("value",
            roce_port_mtu_bytes and roce_port_up == 1)
      - record: port:roce_setting:info
        labels: {setting: pfc_mask}
        expr: >-
          count_values without () ("value", sum without (priority) (
              roce_priority_pfc_enabled{priority="0"}
              or 2 * roce_priority_pfc_enabled{priority="1"}
              or 4 * roce_priority_pfc_enabled{priority="2"}
              or 8 * roce_priority_pfc_enabled{priority="3"}
              or 16 * roce_priority_pfc_enabled{priority="4"}
              or 32 * roce_priority_pfc_enabled{priority="5"}
              or 64 * roce_priority_pfc_enabled{priority="6"}
              or 128 * roce_priority_pfc_enabled{priority="7"})
            and roce_port_up == 1)
      - record: port:roce_setting:info
        labels: {setting: firmware}
        expr: >-
          max without (firmware, trust) (label_join(
            roce_port_settings_info{firmware!=""}, "value", "", "firmware"))
          and ignoring (value) roce_port_up == 1
      - record: port:roce_setting:info
        labels: {setting: trust}
        expr: >-
          max without (firmware, trust) (label_join(
            roce_port_settings_info{trust!=""}, "value", "", "trust"))
          and ignoring (value) roce_port_up == 1
      - record: fleet:roce_setting:ports
        expr: count by (job, port, setting, value) (port:roce_setting:info)
      - record: fleet:roce_setting:ratio
        expr: >-
          fleet:roce_setting:ports / ignoring (value) group_left ()
            sum without (value) (fleet:roce_setting:ports)
      # A rare value, where most ports of that name agree on another.
      - record: port:roce_odd_setting:info
        expr: >-
          port:roce_setting:info
          and on (job, port, setting, value) (
            fleet:roce_setting:ratio <= 0.1
            or fleet:roce_setting:ratio < 0.5 and fleet:roce_setting:ports <= 2)
          and on (job, port, setting) fleet:roce_setting:ratio > 0.5

      # Each host by its worst port.
      - record: instance:roce_pause_seconds:max_rate5m
        expr: >-
          max without (port, netns, priority, direction) (
            priority:roce_pause_seconds:rate5m
            or port:roce_link_pause_seconds:rate5m)
      - record: instance:roce_ce_packets_per_packet:max_ratio_rate5m
        expr: >-
          max without (port, netns) (
            port:roce_ce_packets_per_packet:ratio_rate5m)
      - record: instance:roce_cnp_packets:max_rate5m
        expr: >-
          max without (port, netns, direction) (
            port:roce_cnp_packets:rate5m{direction="rx"})
      - record: instance:roce_loss_signs:max_rate5m
        expr: max without (port, netns, sign) (port:roce_loss_signs:rate5m)

      # The fleet's ten worst hosts. Healthy ones are never listed.
      - record: fleet:roce_pause_seconds:top10
        expr: topk(10, instance:roce_pause_seconds:max_rate5m > 0)
      - record: fleet:roce_ce_packets_per_packet:top10
        expr: >-
          topk(10, instance:roce_ce_packets_per_packet:max_ratio_rate5m > 0)
      - record: fleet:roce_cnp_packets:top10
        expr: topk(10, instance:roce_cnp_packets:max_rate5m > 0)
      - record: fleet:roce_loss_signs:top10
        expr: topk(10, instance:roce_loss_signs:max_rate5m > 0)

      - alert: RocePauseStorm
        expr: >-
          priority:roce_storm_seconds:increase5m{direction="tx"}
          or priority:roce_storm_suspects:seconds5m{direction="tx"}
            and on (job, priority) priority:roce_storm_victims:seconds5m
        labels: {severity: critical}
        annotations:
          summary: >-
            A pause storm began on {{ $labels.instance }} {{ $labels.port }},
            priority {{ $labels.priority }}
          description: This host is the cause. Run "rocetel doctor last 5m".
      - alert: RoceStormVictim
        expr: priority:roce_storm_victims:seconds5m
        labels: {severity: warning}
        annotations:
          summary: >-
            A pause storm stopped {{ $labels.instance }} {{ $labels.port }},
            priority {{ $labels.priority }}
          description: The cause is elsewhere, on a host or in the fabric.
      # "for" gives the origin time to be scraped.
      - alert: RoceFabricStorm
        expr: >-
          (count by (job) (priority:roce_storm_victims:seconds5m) > 1
            or count by (job) (priority:roce_storm_victims:seconds5m >= 1))
          unless on (job) priority:roce_storm_suspects:seconds5m
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A pause storm that no host sent stopped {{ $value }} ports
          description: >-
            Its origin is in the fabric, or on a host that is not scraped.
            Follow the switches' PFC counters from the victims.
      - alert: RocePauseWatchdog
        expr: >-
          max without (source) (
            increase(roce_port_pause_storm_errors_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            The NIC's storm prevention acted on {{ $labels.instance }}
            {{ $labels.port }}
          description: The host stopped taking packets. Run "rocetel doctor".
      # "for" is longer than the window, so that one burst is not enough.
      - alert: RoceSustainedPause
        expr: >-
          priority:roce_pause_seconds:rate5m > 0.05
          or port:roce_link_pause_seconds:rate5m > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.port }} is paused
            {{ $value | humanizePercentage }} of the time,
            {{ $labels.direction }}
          description: >-
            ECN should slow the senders before pauses are needed. Run
            "rocetel doctor".
      - alert: RocePacketLoss
        expr: port:roce_loss:rate5m
        labels: {severity: warning}
        annotations:
          summary: Packet loss on {{ $labels.instance }} {{ $labels.port }}
          description: Run "rocetel fleet" to tell which end or link loses them.
      - alert: RoceSevereLoss
        expr: >-
          port:roce_loss:rate5m >= (port:roce_packets:rate5m > 1 / 3) / 100
          or port:roce_loss:rate5m and port:roce_retries_exceeded:increase5m > 0
        labels: {severity: critical}
        annotations:
          summary: Severe loss on {{ $labels.instance }} {{ $labels.port }}
          description: One packet in a hundred was lost, or a QP died of it.
      - alert: RoceRetriesExceeded
        expr: port:roce_retries_exceeded:increase5m > 0
        labels: {severity: warning}
        annotations:
          summary: >-
            A QP ran out of retries on {{ $labels.instance }} {{ $labels.port }}
          description: >-
            Its peer may have gone. Run "rocetel qp show failed" for its name.
      - alert: RoceLinkDownInUse
        expr: >-
          roce_port_up == 0 and ignoring (priority)
            max_over_time(roce_priority_qps[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.port }} went down under its QPs
          description: Check the cable, and the switch port's log.
      # A port that has long been down is taken for a spare.
      - alert: RoceLinkDown
        expr: roce_port_up == 0 and max_over_time(roce_port_up[6h]) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }} has no link"
          description: Check the cable, and the switch port's log.
      - alert: RoceLinkFlapping
        expr: >-
          max without (source) (
            increase(roce_port_link_down_events_total[10m]) > 2.5
            or roce_port_link_down_events_total
              - roce_port_link_down_events_total offset 1d >= 5
            or resets(roce_port_up[10m]) >= 3)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }} keeps going down"
          description: Reseat, clean or replace the cable and its optics.
      - alert: RoceLinkErrors
        expr: >-
          port:roce_ber_after_fec:ratio_rate5m >= 1e-12
            and ignoring (error) port:roce_link_errors:rate5m > 2.5 / 300
          or port:roce_ber_before_fec:ratio_rate5m >= 1e-5
        labels: {severity: warning}
        annotations:
          summary: Bit errors on {{ $labels.instance }} {{ $labels.port }}
          description: Reseat, clean or replace the cable and its optics.
      - alert: RoceLinkSlow
        expr: >-
          (roce_port_speed_bytes_per_second > 0)
            < max_over_time(roce_port_speed_bytes_per_second[6h])
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.port }} runs slower than it did
          description: Check the cable, and the switch port's speed.
      - alert: RocePortDiffers
        expr: port:roce_odd_setting:info
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.port }} has {{ $labels.setting }}
            {{ $labels.value }}, unlike most hosts
          description: Run "rocetel fleet" for the usual value and the cure.
      - alert: RoceCnpSurge
        expr: >-
          port:roce_cnp_packets:rate5m{direction="rx"}
            > on (job, instance) group_left ()
              roce_module_parameter{name="cnp_surge_rate"}
          unless port:roce_cnp_packets:rate5m
            < 3 * avg_over_time(port:roce_cnp_packets:rate5m[1h] offset 15m)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.port }} receives
            {{ $value | humanize }} CNPs a second
          description: >-
            Its QPs are being slowed. Run "rocetel qp show congested" and
            "rocetel ecmp".
      - alert: RocePfcTurnedOff
        expr: >-
          roce_priority_pfc_enabled == 0
          and max_over_time(roce_priority_pfc_enabled[6h]) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            PFC was turned off on {{ $labels.instance }} {{ $labels.port }},
            priority {{ $labels.priority }}
          description: A driver restart or a DCBX peer may have reset it.
      - alert: RoceDataStale
        expr: >-
          roce_poller_healthy == 0
          or roce_poller_data_age_seconds > 3 * roce_poller_interval_seconds
            and roce_poller_data_age_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The counters of {{ $labels.instance }} {{ $labels.port }} are stale
          description: Run "rocetel status" for the poller's state.
      - alert: RoceTextFileStale
        expr: time() - node_textfile_mtime_seconds{file=~".*roce.prom"} > 300
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} serves an old {{ $labels.file }}"
          description: The job that runs "rocetel metrics file" has stopped.
      - alert: RoceTelemetryDown
        expr: roce_up == 0 or roce_scrape_success == 0 or up{job="rocetel"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: RoCE figures from {{ $labels.instance }} are missing
          description: >-
            Run "systemctl status rocetel rocetel-module" and "dkms status".
