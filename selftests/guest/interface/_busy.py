# SPDX-License-Identifier: GPL-2.0
"""A host with something in every kind of row."""

from lib import frames, has, load, row, wait_until
from lib.fabric import Pair
from lib.qps import Connections, Owner
from lib.simnic import SimNic


def make():
    pair, nic = Pair(), SimNic("bnxt", name="nic")
    load()
    wait_until(lambda: {"rx_ce_packets", "rx_pause_frames"} <=
               row("port show", netdev="nic").get("hw", {}).keys(), "a poll")
    nic.qps(2, owner="ko2iblnd")
    nic.destroy(nic.qps(1))
    nic.add(rx_ce_packets=4321, rx_xoff_frames=77)
    qps = Connections(Owner(pair.a, "train"), Owner(pair.b, "a b\n\x1b[0m"))
    qps.send(123)
    pair.b.inject([frames.pfc({5: 9})] * 45 +
                  [frames.roce("192.0.2.7", "198.51.100.7", 999)] * 67)
    wait_until(lambda: has(row("port show", netdev="nic")["hw"],
                           rx_ce_packets=4321, rx_pause_frames=77),
               "both pollers")
    return qps
