# SPDX-License-Identifier: GPL-2.0
"""The opening of "make demo": rocetel names the paused priority and its QPs.
"""
# check: fabric_host
import json

from demo import demo
from lib import ROCETEL, cmd, eq, main, rocetel, row
from lib.mlx5 import load_drivers


def test_fabric_host():
    nic = demo.fabric_host()
    found = json.loads(cmd(f"{ROCETEL} -j doctor for 1", check=False).stdout)
    paused = row(found, id="paused-by-fabric", netdev=nic.name, prio=3)
    eq([(job["comm"], job["qps"]) for job in paused["jobs"]], [("train", 3)])
    hit = [qp["comm"] for qp in rocetel("qp show")
           if all(qp.get("exposure", {}).get(name) for name in
                  ("rx_pause_us", "rx_ce_packets", "rx_cnp_packets"))]
    eq(hit, ["train"] * 3)


main(load_drivers)
