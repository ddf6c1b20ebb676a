# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Samples are a minute apart.
rule_files: [../../userspace/packaging/monitoring/rules.yml]
tests:
  - name: the origin of a storm pages, and a victim does not
    interval: 1m
    input_series:
      - series: >-
          roce_priority_storm_seconds_total{job="host",
          port="origin", direction="tx"}
        values: 0 0 0 3x16
      - series: >-
          roce_priority_storm_seconds_total{job="host",
          port="origin", direction="rx"}
        values: 0 0 0 3x16
      - series: >-
          roce_priority_storm_seconds_total{job="host",
          port="victim", direction="rx"}
        values: 0 0 0 3x16
      - series: >-
          roce_priority_storm_seconds_total{job="brief",
          port="once", direction="rx"}
        values: 0 0 0 0.12x16
      - series: >-
          roce_priority_storm_seconds_total{job="long",
          port="e810", direction="rx"}
        values: 0 0 0 14x16
      - series: >-
          roce_priority_storm_seconds_total{job="wide",
          port="a", direction="rx"}
        values: 0 0 0 0.12x16
      - series: >-
          roce_priority_storm_seconds_total{job="wide",
          port="b", direction="rx"}
        values: 0 0 0 0.12x16
      - series: roce_priority_storms_total{port="begun", direction="tx"}
        values: 0 0 0 1x16
      - series: roce_port_link_pause_seconds_total{port="link", direction="tx"}
        values: 0+58x5 290x14
      - series: roce_priority_pause_seconds_total{port="busy", direction="tx"}
        values: 0+58x20
      - series: roce_priority_storms_total{port="busy", direction="tx"}
        values: 4x20
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RocePauseStorm",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="origin"}', value: 1}
          - {labels: '{port="begun"}', value: 1}
          - {labels: '{port="link"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceStormVictim",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="victim"}', value: 1}
          - {labels: '{port="once"}', value: 1}
          - {labels: '{port="e810"}', value: 1}
          - {labels: '{port="a"}', value: 1}
          - {labels: '{port="b"}', value: 1}
      - expr: >-
          count by (job) (ALERTS{alertname="RoceFabricStorm",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{job="long"}', value: 1}
          - {labels: '{job="wide"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RocePauseStorm",
          alertstate="firing"})
        eval_time: 15m
        exp_samples: []
  - name: links that fall or slow down, but not a spare
    interval: 1m
    input_series:
      - series: roce_port_up{port="used"}
        values: 1 1 0x20
      - series: roce_priority_qps{port="used", priority="3"}
        values: 4 4 0x20
      - series: roce_port_up{port="idle"}
        values: 1 1 0x20
      - series: roce_port_up{port="spare"}
        values: 0x22
      - series: roce_port_up{port="seen"}
        values: 0 1 0 1 0 1 0 1x15
      - series: roce_port_link_down_events_total{port="counted", source="hw"}
        values: 7 7 10x20
      - series: roce_port_link_down_events_total{port="once", source="hw"}
        values: 7 7 8x20
      - series: roce_port_speed_bytes_per_second{port="slowed"}
        values: 50000000000x2 12500000000x19
      - series: roce_port_speed_bytes_per_second{port="always"}
        values: 12500000000x22
      - series: roce_port_crc_errors_total{port="always", source="hw"}
        values: 0+60x22
      - series: roce_port_crc_errors_total{port="slowed", source="hw"}
        values: 0+1x22
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RoceLinkDownInUse",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="used"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceLinkDown",
          alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{port="used"}', value: 1}
          - {labels: '{port="idle"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceLinkFlapping",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="seen"}', value: 1}
          - {labels: '{port="counted"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceLinkSlow",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="slowed"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceLinkErrors",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="always"}', value: 1}
  - name: the odd one out, but not a fleet of two kinds
    interval: 1m
    input_series:
      - series: roce_port_up{port="odd", instance="a"}
        values: 1x10
      - series: roce_port_mtu_bytes{port="odd", instance="a"}
        values: 4200x10
      - series: roce_port_up{port="odd", instance="b"}
        values: 1x10
      - series: roce_port_mtu_bytes{port="odd", instance="b"}
        values: 4200x10
      - series: roce_port_up{port="odd", instance="c"}
        values: 1x10
      - series: roce_port_mtu_bytes{port="odd", instance="c"}
        values: 1500x10
      - series: roce_port_up{port="split", instance="a"}
        values: 1x10
      - series: roce_port_mtu_bytes{port="split", instance="a"}
        values: 4200x10
      - series: roce_port_up{port="split", instance="b"}
        values: 1x10
      - series: roce_port_mtu_bytes{port="split", instance="b"}
        values: 1500x10
    promql_expr_test:
      - expr: >-
          count by (instance) (ALERTS{alertname="RocePortDiffers",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{instance="c"}', value: 1}
  - name: discards where PFC is on, and loss in proportion
    interval: 1m
    input_series:
      - series: roce_priority_discards_total{port="lossless", priority="3"}
        values: 0+30000x10
      - series: roce_priority_pfc_enabled{port="lossless", priority="3"}
        values: 1x10
      - series: roce_priority_discards_total{port="lossy", priority="0"}
        values: 0+30000x10
      - series: roce_priority_pfc_enabled{port="lossy", priority="0"}
        values: 0x10
      - series: roce_port_seq_naks_total{port="rare"}
        values: 0+60x10
      - series: roce_port_packets_total{port="rare"}
        values: 0+600000000x10
      - series: roce_port_seq_naks_total{port="severe"}
        values: 0+60x10
      - series: roce_port_packets_total{port="severe"}
        values: 0+3000x10
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RocePacketLoss",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="lossless"}', value: 1}
          - {labels: '{port="severe"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceSevereLoss",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="severe"}', value: 1}
  - name: old errors and a reload are not news
    interval: 1m
    input_series:
      - series: roce_port_pause_storm_errors_total{port="new", source="hw"}
        values: 0 0 0 1x5
      - series: roce_port_pause_storm_errors_total{port="old", source="hw"}
        values: 7 7 7 0x5
      - series: roce_port_retries_exceeded_total{port="new", source="hw"}
        values: 0 0 0 1x5
      - series: roce_port_retries_exceeded_total{port="old", source="hw"}
        values: 7 7 7 0x5
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RocePauseWatchdog",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="new"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RoceRetriesExceeded",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="new"}', value: 1}
  - name: sustained pause, but not one burst or two sources added
    interval: 1m
    input_series:
      - series: roce_priority_pause_seconds_total{port="steady", source="hw"}
        values: 0+6x20
      - series: roce_port_link_pause_seconds_total{port="link", source="hw"}
        values: 0+6x20
      - series: roce_priority_pause_seconds_total{port="burst", source="hw"}
        values: 0x7 50x12
      - series: roce_priority_pause_seconds_total{port="twice", source="hw"}
        values: 0+2x20
      - series: roce_priority_pause_seconds_total{port="twice", source="wire"}
        values: 0+2x20
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RoceSustainedPause",
          alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: >-
          count by (port) (ALERTS{alertname="RoceSustainedPause",
          alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - {labels: '{port="steady"}', value: 1}
          - {labels: '{port="link"}', value: 1}
  - name: loss by any one sign
    interval: 1m
    input_series:
      - series: >-
          roce_port_out_of_sequence_total{port="gaps", direction="rx",
          source="hw"}
        values: 0+60x5 300x10
      - series: >-
          roce_port_seq_naks_total{port="gaps", direction="tx", source="hw"}
        values: 0+60x5 300x10
      - series: >-
          roce_port_seq_naks_total{port="naks", direction="rx", source="hw"}
        values: 0+60x5 300x10
      - series: roce_port_ack_timeouts_total{port="timeouts", source="hw"}
        values: 0+60x5 300x10
      - series: roce_port_ack_timeouts_total{port="rare", source="hw"}
        values: 900x2 901x2 902x9
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RocePacketLoss",
          alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{port="gaps"}', value: 1}
          - {labels: '{port="naks"}', value: 1}
          - {labels: '{port="timeouts"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RocePacketLoss",
          alertstate="firing"})
        eval_time: 12m
        exp_samples: []
  - name: a surge of CNPs, but not their usual rate
    interval: 1m
    input_series:
      - series: roce_module_parameter{name="cnp_surge_rate"}
        values: 1000x60
      - series: >-
          roce_port_cnp_packets_total{port="surge", direction="rx", source="hw"}
        values: 0+600x40 324000+300000x19
      - series: >-
          roce_port_cnp_packets_total{port="usual", direction="rx", source="hw"}
        values: 0+300000x60
      - series: >-
          roce_port_cnp_packets_total{port="few", direction="rx", source="hw"}
        values: 0x40 6000+6000x19
      - series: >-
          roce_port_cnp_packets_total{port="sent", direction="tx", source="hw"}
        values: 0x40 300000+300000x19
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RoceCnpSurge",
          alertstate="firing"})
        eval_time: 40m
        exp_samples: []
      - expr: >-
          count by (port) (ALERTS{alertname="RoceCnpSurge",
          alertstate="firing"})
        eval_time: 52m
        exp_samples:
          - {labels: '{port="surge"}', value: 1}
  - name: PFC turned off, but not off all along
    interval: 1m
    input_series:
      - series: roce_priority_pfc_enabled{port="off"}
        values: 1 1 0x70
      - series: roce_priority_pfc_enabled{port="never"}
        values: 0x72
      - series: roce_priority_pfc_enabled{port="blip"}
        values: 1 1 1 1 0 1x67
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RocePfcTurnedOff",
          alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{port="off"}', value: 1}
      - expr: >-
          count by (port) (ALERTS{alertname="RocePfcTurnedOff",
          alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - {labels: '{port="off"}', value: 1}
  - name: stale data, but not a slow poll that was asked for
    interval: 1m
    input_series:
      - series: roce_poller_healthy{port="failing"}
        values: 0x10
      - series: roce_poller_data_age_seconds{port="stuck"}
        values: 0+60x10
      - series: roce_poller_interval_seconds{port="stuck"}
        values: 1x10
      - series: roce_poller_data_age_seconds{port="slow"}
        values: 100x10
      - series: roce_poller_interval_seconds{port="slow"}
        values: 120x10
      - series: node_textfile_mtime_seconds{instance="old", file="/a/roce.prom"}
        values: 0x10
      - series: node_textfile_mtime_seconds{instance="new", file="/a/roce.prom"}
        values: 0+60x10
    promql_expr_test:
      - expr: >-
          count by (port) (ALERTS{alertname="RoceDataStale",
          alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: >-
          count by (port) (ALERTS{alertname="RoceDataStale",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{port="failing"}', value: 1}
          - {labels: '{port="stuck"}', value: 1}
      - expr: >-
          count by (instance) (ALERTS{alertname="RoceTextFileStale",
          alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{instance="old"}', value: 1}
  - name: figures are missing for longer than a reload takes
    interval: 1m
    input_series:
      - series: roce_up{instance="unloaded"}
        values: 0x10
      - series: roce_up{instance="reloaded"}
        values: 1x5 0 1x4
      - series: roce_scrape_success{instance="denied", part="qps"}
        values: 0x10
      - series: up{instance="silent", job="rocetel"}
        values: 0x10
      - series: up{instance="other", job="node"}
        values: 0x10
    promql_expr_test:
      - expr: >-
          count by (instance) (ALERTS{alertname="RoceTelemetryDown",
          alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{instance="unloaded"}', value: 1}
          - {labels: '{instance="denied"}', value: 1}
          - {labels: '{instance="silent"}', value: 1}
  - name: hosts rank by their worst port, and healthy ones not at all
    interval: 1m
    input_series:
      - series: >-
          roce_priority_pause_seconds_total{port="x", instance="a", source="hw"}
        values: 0+15x10
      - series: >-
          roce_priority_pause_seconds_total{port="y", instance="a", source="hw"}
        values: 0+30x10
      - series: >-
          roce_priority_pause_seconds_total{port="x", instance="b", source="hw"}
        values: 5x10
      - series: >-
          roce_port_ce_packets_total{port="x", instance="a", direction="rx",
          source="hw"}
        values: 0+60x10
      - series: >-
          roce_port_packets_total{port="x", instance="a", direction="rx",
          source="hw"}
        values: 0+240x10
      - series: >-
          roce_port_packets_total{port="x", instance="a", direction="tx",
          source="hw"}
        values: 0+60x10
      - series: >-
          roce_port_ce_packets_total{port="x", instance="b", direction="rx",
          source="hw"}
        values: 5x10
      - series: >-
          roce_port_packets_total{port="x", instance="b", direction="rx",
          source="hw"}
        values: 9x10
      - series: >-
          roce_port_cnp_packets_total{port="x", instance="a", direction="rx",
          source="hw"}
        values: 0+120x10
      - series: >-
          roce_port_cnp_packets_total{port="x", instance="a", direction="rx",
          source="wire"}
        values: 0+120x10
      - series: >-
          roce_port_ack_timeouts_total{port="x", instance="a", source="hw"}
        values: 0+180x10
      - series: roce_port_seq_naks_total{port="x", instance="a", source="hw"}
        values: 0+60x10
    promql_expr_test:
      - expr: round(fleet:roce_pause_seconds:top10, 0.25)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="a"}', value: 0.5}
      - expr: round(fleet:roce_ce_packets_per_packet:top10, 0.25)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="a"}', value: 0.25}
      - expr: round(fleet:roce_cnp_packets:top10, 0.25)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="a"}', value: 2}
      - expr: round(fleet:roce_loss_signs:top10, 0.25)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="a"}', value: 3}
  - name: an alert says where and how much
    interval: 1m
    input_series:
      - series: >-
          roce_priority_pause_seconds_total{instance="a", port="eth2",
          priority="3", direction="rx", source="hw"}
        values: 0+6x20
    alert_rule_test:
      - alertname: RoceSustainedPause
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, port: eth2,
                         priority: 3, direction: rx}
            exp_annotations:
              summary: a eth2 is paused 10% of the time, rx
              description: >-
                ECN should slow the senders before pauses are needed. Run
                "rocetel doctor".
