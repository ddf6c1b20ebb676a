# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
---
name: rocetel
protocol: genetlink
doc: >-
  PFC, ECN and CNP counters of RoCE ports, priorities and queue pairs. An
  attribute is left out when its source cannot know it. Counters are 64 bits
  wide and only rise, through wraps and driver resets, until the module is
  unloaded or their object goes away. Attributes of type u64 are times, in
  nanoseconds since the Unix epoch. Names are the bytes that the kernel holds,
  and need not be UTF-8. A caller sees the ports of its own network namespace;
  with CAP_NET_ADMIN in the first one, it sees all.

definitions:
  - name: boolean
    type: enum
    doc: A truth value that may also be absent.
    entries: ["false", "true"]
  - name: source
    type: enum
    doc: >-
      Where figures come from. hw is the driver, wire is the packet tap, and
      derived is a port's hw increments, credited to a priority.
    value-start: 1
    entries: [hw, wire, derived]
  - name: tap-mode
    type: enum
    doc: With auto, only Soft-RoCE ports are tapped.
    entries: [auto, "on", "off"]
  - name: direction
    type: enum
    doc: For pauses, rx means that this host was told to stop.
    entries: [rx, tx]
  - name: qp-type
    type: enum
    doc: Transport service of a QP.
    entries:
      - smi
      - gsi
      - rc
      - uc
      - ud
      - raw-ipv6
      - raw-ethertype
      - driver
      - raw-packet
      - xrc-ini
      - xrc-tgt
      - dci
      - dct
  - name: qp-state
    type: enum
    doc: The state that was last requested or queried.
    entries: [reset, init, rtr, rts, sqd, sqe, err]
  - name: activity
    type: enum
    doc: >-
      What a QP's send side did while it was watched. An idle QP had nothing to
      send. A stalled one had, and none of it was acknowledged.
    value-start: 1
    entries: [sending, idle, stalled]
  - name: gid-type
    type: enum
    doc: Encapsulation that a GID stands for.
    value-start: 1
    entries: [roce-v1, roce-v2]
  - name: prio-source
    type: enum
    doc: >-
      How a priority is known. dscp-table is the port's DCB table, vlan is the
      tag's priority, sl is the service level of a QP on a VLAN, and dscp is the
      top three bits of the DSCP. With traffic, the NIC's packet counters show
      that RoCE runs there, whatever the QP asked for.
    value-start: 1
    entries: [dscp-table, vlan, sl, dscp, traffic]
  - name: ending
    type: enum
    doc: >-
      How a QP ended. With error it had failed before it was destroyed. With
      port-error its port counted a failure that can have been of no other QP.
      With vanished, a walk no longer found it.
    value-start: 1
    entries: [destroyed, error, port-error, device-removed, vanished]
  - name: failure
    type: enum
    doc: >-
      Why a QP failed. The three remote ones are NAKs from the peer. With
      refused-request this host sent such a NAK, and local-error is a fault that
      the NIC found in the QP's own work.
    value-start: 1
    entries:
      - retries-exceeded
      - rnr-retries-exceeded
      - remote-invalid-request
      - remote-access-error
      - remote-operation-error
      - refused-request
      - local-error
  - name: reader
    type: enum
    doc: What a poller reads.
    value-start: 1
    entries: [netdev, rdma, tap]
  - name: poll-state
    type: enum
    doc: >-
      A stretched poller runs less often than asked, to keep to the budget. A
      hung one is in a driver call that has not returned. A waiting one is
      overdue, behind a lock or behind a poller that hangs.
    entries:
      - pending
      - ok
      - stretched
      - failing
      - quarantined
      - excluded
      - hung
      - waiting
  - name: qp-discovery
    type: enum
    doc: How QPs are followed. With walk, kprobes are off or unavailable.
    value-start: 1
    entries: [probes, walk]
  - name: event
    type: enum
    doc: >-
      What an event reports. With unplaced-qp-error, a port counted failures
      that no QP could be shown to have had.
    value-start: 1
    entries:
      - pause-storm
      - pause-storm-end
      - cnp-surge
      - packet-loss
      - qp-error
      - qp-closed
      - link-change
      - config-change
      - events-lost
      - connect-failed
      - unplaced-qp-error
  - name: storm-rule
    type: enum
    doc: >-
      What showed a storm: tapped frames, a NIC's pause time, its watchdog, or
      its rate of XOFF frames.
    value-start: 1
    entries: [frames, pause-time, watchdog, xoff-rate]
  - name: trust
    type: enum
    doc: What a NIC takes a packet's priority from.
    value-start: 1
    entries: [pcp, dscp]
  - name: counter-class
    type: enum
    doc: What a counter is about. link is the health of the link and its frames.
    entries: [traffic, pause, ecn, loss, link]
  - name: counter-unit
    type: enum
    doc: count is packets, frames or events, and us is microseconds.
    entries: [count, bytes, us]
  - name: counter-trait
    type: flags
    doc: How a counter is used.
    entries:
      - name: loss-sign
        doc: A rise shows that the fabric or the NIC lost a packet.
      - name: ecn-sign
        doc: A rise shows congestion that ECN has signalled.
      - name: pause-sign
        doc: A rise shows that a priority was paused.
      - name: exposure
        doc: It is part of a QP's exposure.
      - name: recorded
        doc: The recorder keeps it.
      - name: tapped
        doc: The tap counts it for each QP and flow.
      - name: sequenced
        doc: The tap can count it only where it follows sequence numbers.
      - name: slow
        doc: It is read with the port's settings, at every fifth interval.

attribute-sets:
  - name: rocetel
    doc: Keys and fields of every object.
    attributes:
      - name: pad
        type: pad
      - name: port-id
        type: uint
        doc: Names a port. Not reused within one load of the module.
      - name: netdev
        type: string
        checks: {max-len: 15}
        doc: Name of the port's network device.
      - name: ifindex
        type: u32
        checks: {min: 1}
        doc: Index of the port's network device in its namespace.
      - name: netns
        type: u32
        checks: {min: 1}
        doc: >-
          Inode number of the port's network namespace. Replies have it only
          when that is not the caller's own.
      - name: link
        type: string
        checks: {max-len: 75}
        doc: RDMA device and port, as in mlx5_0/1.
      - name: ibdev-index
        type: u32
        doc: Index of the RDMA device in RDMA netlink.
      - name: ibdev-port
        type: u32
        doc: Port number on the RDMA device.
      - name: driver
        type: string
        doc: The driver name that ethtool reports.
      - name: bus
        type: string
        doc: PCI address.
      - name: master
        type: string
        doc: The bond that this port is a member of.
      - name: soft
        type: u32
        enum: boolean
        doc: The RDMA device is Soft-RoCE.
      - name: up
        type: u32
        enum: boolean
        doc: The port is up and has a carrier.
      - name: speed-mbps
        type: uint
        doc: Link speed.
      - name: tap
        type: u32
        enum: tap-mode
        doc: The tap's setting.
      - name: tapped
        type: u32
        enum: boolean
        doc: The tap is running.
      - name: xdp
        type: flag
        doc: An XDP program sees packets before the tap does.
      - name: pfc-mask
        type: u32
        doc: Priorities with PFC on, a bit each.
      - name: rx-link-pause
        type: u32
        enum: boolean
        doc: The port obeys link-level pause frames.
      - name: tx-link-pause
        type: u32
        enum: boolean
        doc: The port sends link-level pause frames.
      - name: pfc-watchdog-ms
        type: uint
        doc: >-
          The NIC's storm prevention time-out. 0 is off, and 65535 is automatic.
      - name: dscp-table
        type: binary
        checks: {exact-len: 64}
        doc: >-
          Priority of each DSCP, or 255 where it has no entry. Absent when the
          table is empty.
      - name: age-ms
        type: uint
        doc: Age of the oldest hw figure in the row.
      - name: interval-ms
        type: uint
        doc: Time between reads when the port is quiet.
      - name: qps
        type: uint
        doc: >-
          Open QPs. On a priority or in a pause event, the connected QPs on that
          priority.
      - name: hw
        type: nest
        nested-attributes: counters
        doc: Counters from the driver.
      - name: wire
        type: nest
        nested-attributes: counters
        doc: Counters from the tap.
      - name: derived
        type: nest
        nested-attributes: counters
        doc: The port's hw increments that belong to this priority.
      - name: unattributed
        type: nest
        nested-attributes: counters
        doc: The port's hw increments that no priority could be given.
      - name: latency
        type: nest
        nested-attributes: latency
        doc: Time from a tapped request to its acknowledgement.
      - name: prio
        type: u32
        checks: {max: 7}
        doc: Priority.
      - name: pfc
        type: u32
        enum: boolean
        doc: PFC is on for this priority.
      - name: peak
        type: nest
        nested-attributes: peak
        doc: The worst pauses of the last minute.
      - name: id
        type: uint
        doc: Names a QP or a flow. Not reused within one load of the module.
      - name: lqpn
        type: u32
        checks: {max: 16777215}
        doc: Local QP number.
      - name: rqpn
        type: u32
        doc: Remote QP number.
      - name: type
        type: u32
        enum: qp-type
        doc: Transport service.
      - name: state
        type: u32
        enum: qp-state
        doc: >-
          State last requested or queried. In connect-failed, the state that was
          asked for.
      - name: pid
        type: u32
        checks: {min: 1}
        doc: >-
          Owning process, in the caller's PID namespace. Events give it in the
          first PID namespace, and only to the first network namespace.
      - name: comm
        type: string
        doc: Command of the owning process.
      - name: cgroup
        type: string
        doc: >-
          Path of the process's cgroup, in the hierarchy where it is deepest.
          For an owner that is a Slurm job or a pod, the path of that.
      - name: owner
        type: string
        doc: Kernel consumer that owns the QP.
      - name: src
        type: binary
        display-hint: ipv6
        doc: Source address, of 4 or 16 bytes. On a QP, the local one.
      - name: dst
        type: binary
        display-hint: ipv6
        doc: Destination address, of 4 or 16 bytes. On a QP, the peer.
      - name: gid-index
        type: u32
        doc: Index of the source GID.
      - name: gid-type
        type: u32
        enum: gid-type
        doc: Type of the source GID.
      - name: vlan
        type: u32
        doc: VLAN id.
      - name: sport
        type: u32
        doc: UDP source port. On a verbs QP it is derived by the driver's rule.
      - name: flow-label
        type: u32
        doc: Flow label that the QP asked for.
      - name: dscp
        type: u32
        doc: DSCP that a QP asked for, or of a flow's last packet.
      - name: ect
        type: u32
        enum: boolean
        doc: The last tapped packet, CNPs apart, was ECN-capable.
      - name: prio-source
        type: u32
        enum: prio-source
        doc: How the priority is known.
      - name: mtu
        type: u32
        doc: Path MTU in bytes.
      - name: ack-timeout-us
        type: uint
        doc: The QP's ACK time-out. Absent when it is infinite.
      - name: created
        type: u64
        doc: When the QP was made. Absent if that was not seen.
      - name: first-seen
        type: u64
        doc: When the QP or flow was first seen.
      - name: exposure
        type: nest
        nested-attributes: exposure
        doc: What happened on the QP's priority.
      - name: stalled-us
        type: uint
        doc: >-
          Time that a hardware QP spent in ACK time-outs, where its own are
          counted.
      - name: counter-set
        type: u32
        doc: >-
          Id of the hardware counter set, as rdma statistic gives it. A QP has
          hw counters only while it is alone in its set.
      - name: closed
        type: flag
        doc: The QP is gone. In a request, asks for such QPs alone.
      - name: closed-at
        type: u64
        doc: When the QP went.
      - name: lifetime-ms
        type: uint
        doc: From first-seen to closed-at.
      - name: ending
        type: u32
        enum: ending
        doc: How the QP ended.
      - name: congested
        type: flag
        doc: >-
          Asks only for QPs whose own counters show marks, CNPs or loss. Such a
          dump does no work for the other QPs.
      - name: limit
        type: u32
        checks: {min: 1}
        doc: Ends a dump after this many rows.
      - name: dqpn
        type: u32
        doc: Destination QP number of a flow.
      - name: idle-ms
        type: uint
        doc: Time since a flow's last packet.
      - name: qps-total
        type: uint
        doc: QPs that the owner has ever had.
      - name: overflow
        type: flag
        doc: This row sums the owners that did not fit in the table.
      - name: reader
        type: u32
        enum: reader
        doc: What the poller reads, or which poller took the sample.
      - name: table
        type: string
        doc: The vendor table in use.
      - name: poll-state
        type: u32
        enum: poll-state
        doc: How the poller is faring.
      - name: cost-us
        type: uint
        doc: Mean duration of a read.
      - name: reads
        type: uint
        doc: Reads that succeeded.
      - name: errors
        type: uint
        doc: Reads that failed.
      - name: errno
        type: u32
        doc: Why the last read failed, or a connection. It is positive.
      - name: unmapped
        type: string
        multi-attr: true
        doc: A pause-like statistic that no table maps. At most 16 are given.
      - name: epoch
        type: u64
        doc: When the module was loaded.
      - name: version
        type: string
        doc: Version of the module.
      - name: qp-discovery
        type: u32
        enum: qp-discovery
        doc: How QPs are followed.
      - name: query-safe
        type: u32
        enum: boolean
        doc: >-
          This kernel lets a QP be queried without racing with its destruction.
      - name: exclude
        type: string
        doc: Devices that are never touched, with commas between.
      - name: usage
        type: nest
        nested-attributes: usage
        doc: What the module holds and spends.
      - name: losses
        type: nest
        nested-attributes: losses
        doc: What the module dropped or could not do.
      - name: params
        type: nest
        nested-attributes: params
        doc: Limits and thresholds, named as the module's parameters.
      - name: time
        type: u64
        doc: When the event was noticed, or the sample's span ended.
      - name: event
        type: u32
        enum: event
        doc: What happened.
      - name: source
        type: u32
        enum: source
        doc: Source of the event or sample.
      - name: direction
        type: u32
        enum: direction
        doc: Direction of the pause.
      - name: length-ms
        type: uint
        doc: Length of the storm so far.
      - name: resolution-ms
        type: uint
        doc: Span of the reading that showed the event.
      - name: rule
        type: u32
        enum: storm-rule
        doc: What showed the storm.
      - name: estimated
        type: flag
        doc: The event or failure is inferred and was not measured.
      - name: count
        type: uint
        doc: >-
          CNPs or signs of loss within span-us, or the number of events lost or
          of QPs that failed.
      - name: counters
        type: nest
        nested-attributes: counters
        doc: >-
          Increments within a sample's span, or in the reading that raised an
          event.
      - name: seq
        type: uint
        doc: >-
          Position of a sample in its port's recorder. Merged samples leave
          gaps.
      - name: span-us
        type: uint
        doc: Time that the sample or count covers.
      - name: storm
        type: flag
        doc: The sample is from the seconds around one of the worst storms.
      - name: sample-ms
        type: u32
        checks: {min: 1, max: 1000}
        doc: Period of fast sampling.
      - name: duration-ms
        type: u32
        checks: {min: 1, max: 60000}
        doc: How long to sample fast.
      - name: read
        type: nest
        nested-attributes: read
        doc: When each of the row's counters was read.
      - name: last-ms
        type: u32
        checks: {min: 1}
        doc: Asks only for samples or events that are no older than this.
      - name: recorded-since
        type: u64
        doc: >-
          On a port, the time from which its samples are whole. In the status,
          the time from which all events but qp-closed are kept.
      - name: peaks
        type: nest
        nested-attributes: counters
        doc: >-
          On a sample that is several readings merged, the highest rise a second
          that each counter had in any one of them.
      - name: storms
        type: nest
        nested-attributes: storms
        doc: The priority's pause storms since the port was first read.
      - name: failed-at
        type: u64
        doc: >-
          When the QP was found to have failed. A NIC may not tell until its
          port is next read.
      - name: failure
        type: u32
        enum: failure
        doc: Why the QP failed, where that is known.
      - name: suspect
        type: flag
        doc: >-
          The QP may have failed. It was one of several that were shut down just
          as their port counted a failure.
      - name: netdev-mtu
        type: u32
        doc: MTU of the port's network device.
      - name: max-speed-mbps
        type: uint
        doc: The highest link speed that the NIC supports.
      - name: highest-speed-mbps
        type: uint
        doc: The highest link speed since the port was first read.
      - name: trust
        type: u32
        enum: trust
        doc: What the NIC takes a packet's priority from.
      - name: host-dcbx
        type: u32
        enum: boolean
        doc: The host, and not the NIC's firmware, decides the DCB settings.
      - name: firmware
        type: string
        doc: The firmware version that ethtool reports.
      - name: admin-up
        type: u32
        enum: boolean
        doc: >-
          The netdev is set up. The reader adds this key and those down to cnp-
          obey-mask, from sysfs and /proc.
      - name: carrier-downs
        type: uint
        doc: Times that the netdev lost its carrier, for any reason.
      - name: pci-id
        type: string
        doc: The NIC's PCI vendor and device, as in 15b3:1021.
      - name: pcie-speed-mts
        type: u32
        doc: Megatransfers a second on the narrowest PCIe link above the NIC.
      - name: pcie-width
        type: u32
        doc: Lanes of that link.
      - name: pcie-device
        type: string
        doc: The device below that link, which is the NIC or a bridge.
      - name: pcie-slot-limit
        type: flag
        doc: That link runs as fast as its two ends allow.
      - name: pcie-max-speed-mts
        type: u32
        doc: The most megatransfers a second that the NIC can do.
      - name: pcie-max-width
        type: u32
        doc: The most lanes that the NIC can use.
      - name: address
        type: binary
        display-hint: ipv6
        doc: >-
          The port's first RoCE v2 GID that can be routed, IPv4 for choice. The
          port's gid-index is its index.
      - name: address-dev
        type: string
        doc: The netdev that has that address, which may be a VLAN.
      - name: prefix-len
        type: u32
        doc: Length of its subnet's prefix, for IPv4 outside a VRF.
      - name: arp-ignore
        type: u32
        doc: That netdev's arp_ignore, or that of all if it is higher.
      - name: arp-filter
        type: u32
        doc: Its arp_filter, likewise.
      - name: rp-filter
        type: u32
        doc: Its rp_filter, likewise.
      - name: cnp-send-mask
        type: u32
        doc: Priorities on which the NIC answers marks with CNPs.
      - name: cnp-obey-mask
        type: u32
        doc: Priorities on which the NIC slows down for CNPs.
      - name: env-job
        type: u32
        doc: SLURM_JOB_ID, as the process's environment has it.
      - name: env-step
        type: u32
        doc: SLURM_STEP_ID, likewise.
      - name: rank
        type: u32
        doc: >-
          The first of RANK, OMPI_COMM_WORLD_RANK, PMIX_RANK, PMI_RANK and
          SLURM_PROCID that is a number there.
      - name: common-cgroup
        type: string
        doc: >-
          The deepest cgroup that has held all of an owner's processes, if that
          is below its own.
      - name: congested-at
        type: u64
        doc: When the QP's own counters last showed marks, CNPs or loss.
      - name: confined
        type: u32
        enum: boolean
        doc: >-
          The request came from outside the host's network namespace, so only
          that namespace's ports and their QPs are shown.
      - name: job
        type: string
        doc: The Slurm job. The tool adds this key, and the next eight.
      - name: step
        type: string
        doc: The job's step, which is a number or a name such as batch.
      - name: pod
        type: string
        doc: The Kubernetes pod.
      - name: pod-uid
        type: string
        doc: The pod's UID.
      - name: namespace
        type: string
        doc: The pod's namespace.
      - name: container
        type: string
        doc: The container in the pod.
      - name: gpu
        type: string
        doc: PCI address of the GPU that is nearest the NIC.
      - name: switch
        type: string
        doc: The name of the port's LLDP neighbour.
      - name: switch-port
        type: string
        doc: The neighbour's port.
      - name: devx
        type: flag
        doc: The QP was made by an mlx5 firmware command, past the RDMA core.
      - name: uncounted
        type: flag
        doc: The QP is in no counter set that its port's loss counters sum.
      - name: uncounted-qps
        type: uint
        doc: The port's uncounted QPs that can carry traffic. Absent if none.
      - name: progress
        type: nest
        nested-attributes: progress
        doc: How far the QP has got.
      - name: tx-packets-per-s
        type: uint
        doc: >-
          The rise of the send sequence number. The reader adds this and the
          next three, from qp-query.
      - name: rx-packets-per-s
        type: uint
        doc: The rise of the receive sequence number.
      - name: activity
        type: u32
        enum: activity
        doc: Whether the QP is getting its work done.
      - name: retrying
        type: flag
        doc: The QP went back to send again, or its retry state changed.
      - name: lacks
        type: string
        multi-attr: true
        doc: >-
          What this build of the module cannot do: tap, devx, mlx5-registers or
          link-statistics.
      - name: run-limit
        type: u32
        checks: {min: 1}
        doc: >-
          Asks for at most this many QPs in a row from one process or kernel
          owner, apart from those that may have counters of their own. Those
          that are left out still count towards limit.
  - name: counters
    doc: >-
      The vocabulary that all sources share. rx is towards this host. The last
      line of each counter's doc gives its class and unit, and its traits.
    attributes:
      - name: rx-packets
        type: uint
        doc: |-
          RoCE packets received.
          [traffic, count, recorded, tapped]
      - name: tx-packets
        type: uint
        doc: |-
          RoCE packets sent.
          [traffic, count, recorded, tapped]
      - name: rx-bytes
        type: uint
        doc: |-
          RoCE bytes received. The tap counts IP lengths.
          [traffic, bytes, recorded, tapped]
      - name: tx-bytes
        type: uint
        doc: |-
          RoCE bytes sent. The tap counts IP lengths.
          [traffic, bytes, recorded, tapped]
      - name: rx-ce-packets
        type: uint
        doc: |-
          RoCE packets that arrived ECN-marked.
          [ecn, count, ecn-sign, exposure, recorded, tapped]
      - name: rx-cnp-packets
        type: uint
        doc: |-
          CNPs received, less the ignored ones where the NIC tells them apart.
          [ecn, count, ecn-sign, exposure, recorded, tapped]
      - name: tx-cnp-packets
        type: uint
        doc: |-
          CNPs sent.
          [ecn, count, ecn-sign, exposure, recorded, tapped]
      - name: rx-not-ect-packets
        type: uint
        doc: |-
          RoCE packets, CNPs apart, that arrived without ECN capability.
          [ecn, count, recorded, tapped]
      - name: rx-out-of-sequence
        type: uint
        doc: |-
          Times that a request arrived ahead of its turn.
          [loss, count, loss-sign, recorded, tapped, sequenced]
      - name: rx-late-packets
        type: uint
        doc: |-
          Requests that arrived after their successors without having been
          resent.
          [loss, count, recorded, tapped, sequenced]
      - name: rx-duplicates
        type: uint
        doc: |-
          Requests received whose turn had passed.
          [loss, count, recorded, tapped, sequenced]
      - name: rx-seq-naks
        type: uint
        doc: |-
          Sequence-error NAKs received, implied ones included on hardware.
          [loss, count, loss-sign, recorded, tapped, sequenced]
      - name: tx-seq-naks
        type: uint
        doc: |-
          Sequence-error NAKs sent.
          [loss, count, tapped, sequenced]
      - name: rx-rnr-naks
        type: uint
        doc: |-
          Receiver-not-ready NAKs received.
          [loss, count, recorded, tapped, sequenced]
      - name: tx-rnr-naks
        type: uint
        doc: |-
          Receiver-not-ready NAKs sent.
          [loss, count, recorded, tapped, sequenced]
      - name: rx-error-naks
        type: uint
        doc: |-
          NAKs received for an invalid request or a remote error.
          [loss, count, tapped, sequenced]
      - name: tx-retransmit-packets
        type: uint
        doc: |-
          Packets sent again.
          [loss, count, loss-sign, recorded, tapped, sequenced]
      - name: tx-retransmit-bytes
        type: uint
        doc: |-
          Bytes sent again.
          [loss, bytes, recorded, tapped, sequenced]
      - name: ack-timeouts
        type: uint
        doc: |-
          Times that an acknowledgement did not come in time.
          [loss, count, loss-sign, recorded]
      - name: retries-exceeded
        type: uint
        doc: |-
          Times that a QP ran out of retries.
          [loss, count, recorded]
      - name: rx-cnp-ignored
        type: uint
        doc: |-
          CNPs that the NIC received and did not act on.
          [ecn, count, recorded]
      - name: slow-restart-cnps
        type: uint
        doc: |-
          CNPs that loss recovery made, not ECN.
          [ecn, count, recorded]
      - name: rx-out-of-buffer
        type: uint
        doc: |-
          Packets dropped because no receive buffer was posted.
          [loss, count, recorded]
      - name: rx-icrc-errors
        type: uint
        doc: |-
          RoCE packets dropped for a bad ICRC.
          [loss, count, loss-sign, recorded]
      - name: rx-discards
        type: uint
        doc: |-
          Packets that the NIC dropped for lack of room.
          [loss, count, loss-sign, recorded]
      - name: rx-eth-packets
        type: uint
        doc: |-
          Ethernet frames of any kind received.
          [traffic, count]
      - name: tx-eth-packets
        type: uint
        doc: |-
          Ethernet frames of any kind sent.
          [traffic, count, recorded]
      - name: rx-eth-bytes
        type: uint
        doc: |-
          Ethernet bytes of any kind received.
          [traffic, bytes, recorded]
      - name: tx-eth-bytes
        type: uint
        doc: |-
          Ethernet bytes of any kind sent.
          [traffic, bytes, recorded]
      - name: rx-pause-frames
        type: uint
        doc: |-
          PFC frames received, XOFF and XON together.
          [pause, count, pause-sign, exposure, recorded]
      - name: tx-pause-frames
        type: uint
        doc: |-
          PFC frames sent, XOFF and XON together.
          [pause, count, pause-sign, exposure, recorded]
      - name: rx-xoff-frames
        type: uint
        doc: |-
          PFC frames received that stop a priority.
          [pause, count, recorded]
      - name: tx-xoff-frames
        type: uint
        doc: |-
          PFC frames sent that stop a priority.
          [pause, count, recorded]
      - name: rx-pause-us
        type: uint
        doc: |-
          Time for which this host was told to stop.
          [pause, us, pause-sign, exposure, recorded]
      - name: tx-pause-us
        type: uint
        doc: |-
          Time for which this host told its neighbour to stop.
          [pause, us, pause-sign, exposure, recorded]
      - name: rx-pause-transitions
        type: uint
        doc: |-
          Separate pauses received.
          [pause, count]
      - name: tx-pause-transitions
        type: uint
        doc: |-
          Separate pauses sent.
          [pause, count]
      - name: rx-link-pause-frames
        type: uint
        doc: |-
          Link-level pause frames received.
          [pause, count, recorded]
      - name: tx-link-pause-frames
        type: uint
        doc: |-
          Link-level pause frames sent.
          [pause, count, recorded]
      - name: rx-link-pause-us
        type: uint
        doc: |-
          Time for which link-level pauses stopped this host.
          [pause, us, recorded]
      - name: tx-link-pause-us
        type: uint
        doc: |-
          Time for which this host's link-level pauses stopped its neighbour.
          [pause, us, recorded]
      - name: pause-storm-warnings
        type: uint
        doc: |-
          Stalls that reached the warning level of the NIC's watchdog.
          [pause, count]
      - name: pause-storm-errors
        type: uint
        doc: |-
          Stalls after which the NIC's watchdog stopped sending pauses.
          [pause, count, recorded]
      - name: truncated-frames
        type: uint
        doc: |-
          Tapped RoCE or pause frames that were cut short. Those whose headers
          are whole also count as packets.
          [link, count]
      - name: malformed-frames
        type: uint
        doc: |-
          Tapped RoCE or pause frames whose headers make no sense.
          [link, count]
      - name: rnr-retries-exceeded
        type: uint
        doc: |-
          The part of retries-exceeded in which the peer had no receive buffer.
          [loss, count, recorded]
      - name: remote-invalid-requests
        type: uint
        doc: |-
          Times that a QP failed because its peer called a request invalid.
          [loss, count, recorded]
      - name: remote-access-errors
        type: uint
        doc: |-
          Times that a QP failed because its peer denied access to memory.
          [loss, count, recorded]
      - name: refused-requests
        type: uint
        doc: |-
          Times that a QP failed because its peer's request was too long for the
          buffer, or had no right to the memory.
          [loss, count, recorded]
      - name: send-errors
        type: uint
        doc: |-
          Send requests that completed with an error.
          [loss, count, recorded]
      - name: send-flushes
        type: uint
        doc: |-
          Send requests that were flushed from a QP in the error state.
          [loss, count, recorded]
      - name: adaptive-retransmits
        type: uint
        doc: |-
          Times that the NIC sent again before the QP's ACK time-out.
          [loss, count, recorded]
      - name: rx-buffer-discards
        type: uint
        doc: |-
          Packets of a lossless priority that the NIC dropped from the buffer
          that it keeps for this host.
          [loss, count, recorded, slow]
      - name: rx-crc-errors
        type: uint
        doc: |-
          Frames that arrived with a bad checksum.
          [link, count, recorded, slow]
      - name: rx-symbol-errors
        type: uint
        doc: |-
          Symbol errors that FEC did not correct.
          [link, count, recorded, slow]
      - name: fec-corrections
        type: uint
        doc: |-
          Bits that FEC corrected.
          [link, count, slow]
      - name: fec-uncorrectable-blocks
        type: uint
        doc: |-
          Blocks that FEC could not correct.
          [link, count, recorded, slow]
      - name: link-down-events
        type: uint
        doc: |-
          Times that the physical link went down.
          [link, count, recorded, slow]
      - name: pcie-read-stalls
        type: uint
        doc: |-
          Seconds in which the NIC's reads waited for PCIe over 30% of the time.
          [link, count, recorded, slow]
      - name: pcie-write-stalls
        type: uint
        doc: |-
          Seconds in which the NIC's writes waited for PCIe over 30% of the
          time.
          [link, count, recorded, slow]
  - name: exposure
    doc: >-
      Pauses, marks and CNPs on a QP's priority since it connected or was first
      seen.
    attributes:
      - name: pad
        type: pad
      - name: source
        type: u32
        enum: source
        doc: >-
          On a NIC, pauses are hw figures, and this is derived when marks or
          CNPs are given too.
      - name: since
        type: u64
        doc: Start of the exposure.
      - name: partial
        type: flag
        doc: >-
          The port has since had marks or CNPs that no priority could be given.
      - name: counters
        type: nest
        nested-attributes: counters
        doc: The increments.
  - name: read
    doc: >-
      Times of reading, in microseconds on the kernel's monotonic clock. A rate
      is the rise of a counter over the rise of its time. A time stays the same
      until the next reading.
    attributes:
      - name: hw-us
        type: uint
        doc: >-
          When hw was read, apart from the slow counters and those named in
          rdma-counters. On an owner, the newest reading of any of its QPs.
      - name: wire-us
        type: uint
        doc: When wire was read, and an exposure whose source is wire.
      - name: derived-us
        type: uint
        doc: >-
          When derived and unattributed were read, and the marks and CNPs of an
          exposure on a NIC.
      - name: pauses-us
        type: uint
        doc: When the pauses of an exposure on a NIC were read.
      - name: rdma-us
        type: uint
        doc: On a port, when the counters named in rdma-counters were read.
      - name: slow-us
        type: uint
        doc: When the counters in hw that have the trait slow were read.
      - name: rdma-counters
        type: u32
        multi-attr: true
        doc: >-
          On a port, the attribute type of each counter in hw that comes from
          the RDMA device, and not from the netdev.
  - name: latency
    doc: >-
      Round trips of tapped RC requests that were not resent. Each QP has one
      request timed at once.
    attributes:
      - name: samples
        type: uint
        doc: Round trips timed.
      - name: sum-us
        type: uint
        doc: Their total.
      - name: min-us
        type: uint
        doc: The shortest, on a QP.
      - name: mean-us
        type: uint
        doc: The mean.
      - name: max-us
        type: uint
        doc: The longest, on a QP.
      - name: jitter-us
        type: uint
        doc: Smoothed difference between successive round trips, on a QP.
      - name: buckets
        type: uint
        multi-attr: true
        doc: >-
          On a port, a histogram. Bucket n, from 0, counts the round trips below
          2^n microseconds that fit in no earlier bucket. The last takes all the
          rest.
  - name: peak
    doc: Maxima over the last 60 to 75 seconds. Reading does not clear them.
    attributes:
      - name: source
        type: u32
        enum: source
        doc: Source of the pause times.
      - name: rx-pause-ppm
        type: uint
        doc: >-
          Highest share of a sample for which this host was stopped, in
          millionths.
      - name: tx-pause-ppm
        type: uint
        doc: >-
          Highest share of a sample for which it stopped its neighbour, in
          millionths.
      - name: rx-longest-pause-us
        type: uint
        doc: >-
          Longest pause received. From a NIC, the least that its counters imply.
      - name: tx-longest-pause-us
        type: uint
        doc: Longest pause sent. From a NIC, the least that its counters imply.
  - name: storms
    doc: Counters of pause storms, by the same rules as the events.
    attributes:
      - name: source
        type: u32
        enum: source
        doc: Source of the pauses.
      - name: estimated
        type: flag
        doc: The NIC gives no pause time, so its XOFF frames are judged.
      - name: rx
        type: uint
        doc: Storms that stopped this host.
      - name: tx
        type: uint
        doc: Storms with which this host stopped its neighbour.
      - name: rx-ms
        type: uint
        doc: Total length of the storms that stopped this host.
      - name: tx-ms
        type: uint
        doc: Total length of the storms that this host sent.
  - name: progress
    doc: One reading of a QP's sequence numbers, which have 24 bits.
    attributes:
      - name: read-us
        type: uint
        doc: The middle of the query, on the monotonic clock.
      - name: cost-us
        type: uint
        doc: How long the query took.
      - name: sq-psn
        type: uint
        doc: The next to be sent. Some drivers give only the first, for ever.
      - name: rq-psn
        type: uint
        doc: The next that is expected.
      - name: acked-psn
        type: uint
        doc: The last that was acknowledged.
      - name: outstanding
        type: uint
        doc: 1 if work is waiting to be sent or acknowledged, and else 0.
      - name: retry-state
        type: uint
        doc: A number that changes when the QP retries.
  - name: usage
    doc: Gauges, apart from the times, which only rise.
    attributes:
      - name: ports
        type: uint
        doc: Ports.
      - name: links
        type: uint
        doc: RoCE ports of RDMA devices.
      - name: qps
        type: uint
        doc: Open QPs.
      - name: qps-without-path
        type: uint
        doc: >-
          QPs made before the module was loaded whose path could not be queried.
      - name: closed-qps
        type: uint
        doc: Closed QPs on record.
      - name: owners
        type: uint
        doc: Rows in the table of owners.
      - name: flows
        type: uint
        doc: Flows.
      - name: counter-sets
        type: uint
        doc: Bound hardware counter sets.
      - name: poll-us
        type: uint
        doc: Time spent on reads and walks.
      - name: rtnl-us
        type: uint
        doc: Time for which reads held RTNL.
      - name: history-bytes
        type: uint
        doc: Memory that the ports' recorders hold.
  - name: losses
    doc: Counters, all from 0 at load.
    attributes:
      - name: ports-dropped
        type: uint
        doc: Times that a port was refused because max_ports was reached.
      - name: qps-dropped
        type: uint
        doc: Times that a QP was refused because max_qps was reached.
      - name: flow-packets-dropped
        type: uint
        doc: Packets that got no flow row because max_flows was reached.
      - name: flows-expired
        type: uint
        doc: Flows removed for being idle.
      - name: owners-evicted
        type: uint
        doc: Owners with no open QP that made room for new ones.
      - name: owners-overflowed
        type: uint
        doc: QPs put in the overflow row because every owner had open QPs.
      - name: cgroups-truncated
        type: uint
        doc: Processes whose cgroup path was cut short.
      - name: closed-qps-evicted
        type: uint
        doc: Closed QPs that made room for newer ones.
      - name: events-dropped
        type: uint
        doc: Events over the rate limit, or for which there was no memory.
      - name: probes-missed
        type: uint
        doc: Calls that a kprobe missed. A walk repairs the list.
      - name: alloc-failures
        type: uint
        doc: Allocations that failed.
      - name: poll-errors
        type: uint
        doc: Reads of a driver that failed.
      - name: query-errors
        type: uint
        doc: Queries of a QP that failed.
      - name: rtnl-busy
        type: uint
        doc: Reads put off because RTNL was taken.
      - name: samples-discarded
        type: uint
        doc: >-
          Reads thrown away because the driver's counters changed shape
          meanwhile.
      - name: counter-resets
        type: uint
        doc: Times that a driver's counter stepped back other than by wrapping.
      - name: fast-samples-denied
        type: uint
        doc: Times that the budget held back fast sampling.
      - name: truncated-frames
        type: uint
        doc: Tapped frames that were cut short, on all ports.
      - name: malformed-frames
        type: uint
        doc: Tapped frames that made no sense, on all ports.
      - name: counter-sets-dropped
        type: uint
        doc: Times that a set was not read because its port had over 4096.
      - name: impossible-rises
        type: uint
        doc: >-
          Times that a driver's counter rose by more than the link could have
          carried, and was not believed.
      - name: samples-evicted
        type: uint
        doc: Samples less than a day old that a recorder had no room for.
      - name: events-evicted
        type: uint
        doc: Past events that made room for newer ones of their kind.
      - name: environments-unread
        type: uint
        doc: >-
          Processes whose environment was too long or not in memory, so that
          their rank may be absent.
      - name: devx-qps-unseen
        type: uint
        doc: >-
          DEVX QPs that were first heard of as they were destroyed. Those made
          before the module was loaded cannot be listed.
  - name: params
    doc: The module's numeric parameters.
    attributes:
      - name: interval-ms
        type: uint
        doc: Time between reads of a quiet port.
      - name: budget-permille
        type: uint
        doc: >-
          Share of one core, and of RTNL, that polling may take, in thousandths.
      - name: fast-ms
        type: uint
        doc: Time between reads of a port that shows pauses, CNPs or loss.
      - name: burst-ms
        type: uint
        doc: How long fast sampling goes on after the last sign of trouble.
      - name: storm-ms
        type: uint
        doc: Length from which an almost unbroken pause is a storm.
      - name: cnp-surge-rate
        type: uint
        doc: CNPs received in a second that make a surge.
      - name: loss-rate
        type: uint
        doc: Signs of loss in a second that make an event.
      - name: event-rate
        type: uint
        doc: Events sent a second, for each of ports, QP errors and closed QPs.
      - name: query-rate
        type: uint
        doc: QP queries a second on each hardware device.
      - name: query-qps
        type: uint
        doc: >-
          When QPs are queried. 0 is never, 1 is where that is safe, and 2 is
          also where a race could only waste a firmware command.
      - name: flow-timeout-ms
        type: uint
        doc: Idle time after which a flow is removed.
      - name: probes
        type: uint
        doc: 1 follows QPs with kprobes, and 0 with walks alone.
      - name: max-ports
        type: uint
        doc: Most ports.
      - name: max-qps
        type: uint
        doc: Most open QPs.
      - name: max-closed-qps
        type: uint
        doc: Most closed QPs on record.
      - name: max-owners
        type: uint
        doc: Most owners.
      - name: max-flows
        type: uint
        doc: Most flows.
      - name: history-len
        type: uint
        doc: Most memory for each port's recorder, in units of 960 bytes.

operations:
  list:
    - name: port-get
      doc: >-
        Ports. Here and below, a device that is named without netns is looked
        for in the caller's namespace.
      attribute-set: rocetel
      do:
        request:
          attributes: [netdev, ifindex, netns]
        reply: &port-get-reply
          attributes:
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - ibdev-index
            - ibdev-port
            - driver
            - bus
            - master
            - soft
            - up
            - speed-mbps
            - tap
            - tapped
            - xdp
            - pfc-mask
            - rx-link-pause
            - tx-link-pause
            - pfc-watchdog-ms
            - dscp-table
            - netdev-mtu
            - max-speed-mbps
            - highest-speed-mbps
            - trust
            - host-dcbx
            - firmware
            - age-ms
            - interval-ms
            - qps
            - uncounted-qps
            - hw
            - wire
            - unattributed
            - latency
            - recorded-since
            - read
      dump:
        request:
          attributes: [netdev, ifindex, netns]
        reply: *port-get-reply
    - name: port-set
      doc: Set the tap of any Ethernet device, or sample a port fast for a time.
      attribute-set: rocetel
      flags: [admin-perm]
      do:
        request:
          attributes: [netdev, ifindex, netns, tap, sample-ms, duration-ms]
    - name: prio-get
      doc: The eight priorities of each port.
      attribute-set: rocetel
      dump:
        request:
          attributes: [netdev, ifindex, netns, prio]
        reply:
          attributes:
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - prio
            - pfc
            - age-ms
            - qps
            - hw
            - wire
            - derived
            - peak
            - storms
            - read
    - name: qp-get
      doc: QPs, oldest first. A request by id finds an open or a closed one.
      attribute-set: rocetel
      flags: [admin-perm]
      do:
        request:
          attributes: [id]
        reply: &qp-get-reply
          attributes:
            - id
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - ibdev-index
            - ibdev-port
            - lqpn
            - rqpn
            - type
            - devx
            - uncounted
            - state
            - pid
            - comm
            - cgroup
            - env-job
            - env-step
            - rank
            - owner
            - src
            - dst
            - gid-index
            - gid-type
            - vlan
            - sport
            - flow-label
            - dscp
            - ect
            - prio
            - prio-source
            - mtu
            - ack-timeout-us
            - created
            - first-seen
            - counter-set
            - hw
            - wire
            - latency
            - exposure
            - stalled-us
            - congested-at
            - closed
            - closed-at
            - lifetime-ms
            - ending
            - failed-at
            - failure
            - estimated
            - suspect
            - read
      dump:
        request:
          attributes:
            - netdev
            - ifindex
            - netns
            - link
            - lqpn
            - pid
            - dst
            - prio
            - closed
            - congested
            - limit
            - run-limit
        reply: *qp-get-reply
    - name: flow-get
      doc: Tapped traffic that belongs to no local QP.
      attribute-set: rocetel
      flags: [admin-perm]
      dump:
        request:
          attributes: [netdev, ifindex, netns]
        reply:
          attributes:
            - id
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - src
            - dst
            - sport
            - dqpn
            - vlan
            - dscp
            - ect
            - prio
            - prio-source
            - first-seen
            - idle-ms
            - wire
            - read
    - name: owner-get
      doc: >-
        QP counters summed by Slurm job or pod, or else by command and cgroup,
        or by kernel consumer.
      attribute-set: rocetel
      flags: [admin-perm]
      dump:
        reply:
          attributes:
            - comm
            - cgroup
            - env-job
            - env-step
            - rank
            - owner
            - common-cgroup
            - overflow
            - qps
            - qps-total
            - hw
            - wire
            - read
    - name: counter-set-get
      doc: >-
        Bound hardware counter sets. Their members are the QPs with the same
        link and counter-set.
      attribute-set: rocetel
      flags: [admin-perm]
      dump:
        request:
          attributes: [netdev, ifindex, netns]
        reply:
          attributes:
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - counter-set
            - qps
            - prio
            - age-ms
            - hw
            - read
    - name: status-get
      doc: The module itself.
      attribute-set: rocetel
      do:
        reply:
          attributes:
            - epoch
            - version
            - qp-discovery
            - query-safe
            - exclude
            - lacks
            - confined
            - recorded-since
            - usage
            - losses
            - params
    - name: poller-get
      doc: Each thing that is read at intervals, and how that is going.
      attribute-set: rocetel
      dump:
        request:
          attributes: [netdev, ifindex, netns]
        reply:
          attributes:
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - reader
            - table
            - poll-state
            - age-ms
            - interval-ms
            - cost-us
            - reads
            - errors
            - errno
            - xdp
            - unmapped
    - name: sample-get
      doc: >-
        Each port's flight recorder, oldest first. A sample covers one priority,
        or with no prio the whole port. Spans in which nothing rose are not
        recorded. Older samples are merged into longer ones, and each rise is in
        exactly one sample.
      attribute-set: rocetel
      dump:
        request:
          attributes: [netdev, ifindex, netns, prio, last-ms]
        reply:
          attributes:
            - port-id
            - netdev
            - ifindex
            - netns
            - link
            - seq
            - time
            - span-us
            - source
            - prio
            - reader
            - storm
            - peaks
            - counters
    - name: event-ntf
      doc: >-
        An event, with the keys of the port or the fields of the QP that it
        concerns. The ports group carries the port events of the listener's
        namespace. The admin group carries QP events, and in the first namespace
        the port events of all others, so a listener that joins both gets each
        event once.
      attribute-set: rocetel
      mcgrp: ports
      event:
        attributes: &event
          - event
          - time
          - source
          - direction
          - length-ms
          - resolution-ms
          - rule
          - estimated
          - count
          - span-us
          - counters
          - qps
          - up
          - speed-mbps
          - tap
          - tapped
          - xdp
          - pfc-mask
          - rx-link-pause
          - tx-link-pause
          - pfc-watchdog-ms
          - dscp-table
          - netdev-mtu
          - trust
          - host-dcbx
          - id
          - port-id
          - netdev
          - ifindex
          - netns
          - link
          - ibdev-index
          - ibdev-port
          - lqpn
          - rqpn
          - type
          - devx
          - uncounted
          - state
          - pid
          - comm
          - cgroup
          - env-job
          - env-step
          - rank
          - owner
          - src
          - dst
          - gid-index
          - gid-type
          - vlan
          - sport
          - flow-label
          - dscp
          - ect
          - prio
          - prio-source
          - mtu
          - ack-timeout-us
          - created
          - first-seen
          - counter-set
          - hw
          - wire
          - latency
          - exposure
          - stalled-us
          - congested-at
          - closed
          - closed-at
          - lifetime-ms
          - ending
          - failed-at
          - failure
          - suspect
          - errno
          - read
    - name: event-get
      doc: >-
        Past events, oldest first. Those that name a QP are left out unless the
        caller has CAP_NET_ADMIN.
      attribute-set: rocetel
      dump:
        request:
          attributes: [netdev, ifindex, netns, last-ms]
        reply:
          attributes: *event
    - name: qp-query
      doc: >-
        Ask the driver how far a connected QP has got. EBUSY means that the
        device has had its query-rate for now, and ENOPKG that a DEVX QP needs
        the module rocetel_mlx5.
      attribute-set: rocetel
      flags: [admin-perm]
      do:
        request:
          attributes: [id]
        reply:
          attributes: [id, state, progress]

mcast-groups:
  list:
    - name: ports
    - name: admin
      flags: [admin-perm]
