# SPDX-License-Identifier: GPL-2.0
# only: 6.12
# guest: alone
# slow: all
# needs: slurmd slurmctld lldpd
# timeout: 900
"""Debian's own Slurm and lldpd give the names."""

import os
import subprocess
import tempfile

from lib import (RESULTS, ROCETEL, ROOT, batch, cmd, defer, eq, has, load,
                 main, rocetel, row, spawn, wait_until, write)
from lib.fabric import Pair
from lib.netns import add_netns

SLURM_CONF = """ClusterName=test
SlurmctldHost=guest(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
MessageTimeout=60
MpiDefault=none
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
NodeName=guest NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=guest Default=YES
"""


def daemon(name, *words, **options):
    with open(f"{RESULTS}/{name}.log", "w") as log:
        return spawn(words, stdout=log, stderr=subprocess.STDOUT, **options)


def cover(path, text):
    """/etc is read-only."""
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write(text)
    cmd(["mount", "--bind", file.name, path])
    defer(cmd, ["umount", path])


def test_slurm():
    load()
    pair, folder = Pair(), tempfile.mkdtemp()
    cover("/etc/hosts", "127.0.0.1 localhost\n127.0.0.1 guest\n")
    # The resolver gives no address to a host that has only a loopback one.
    cmd("ip addr add 192.0.2.9/32 dev pa")
    os.environ["SLURM_CONF"] = f"{folder}/slurm.conf"
    write(f"{folder}/slurm.conf", SLURM_CONF.format(folder=folder))
    write(f"{folder}/cgroup.conf", "CgroupPlugin=cgroup/v2\nIgnoreSystemd=yes")
    os.makedirs("/sys/fs/cgroup/system.slice")
    for parent in "", "system.slice/":
        write(f"/sys/fs/cgroup/{parent}cgroup.subtree_control",
              "+cpuset +cpu +memory")
    write(f"{folder}/key", "k" * 64)
    daemon("munged", "munged", "--foreground", "--force",
           f"--key-file={folder}/key", f"--socket={folder}/munge",
           f"--pid-file={folder}/pid", f"--seed-file={folder}/seed")
    wait_until(lambda: os.path.exists(f"{folder}/munge"), "munged")
    daemon("slurmctld", "slurmctld", "-D")
    daemon("slurmd", "slurmd", "-D")
    wait_until(lambda: cmd("sinfo -ho %t").stdout == "idle\n", "the node",
               timeout=120, interval=2)

    write(f"{folder}/task", f"printf '%-128s' 'create :: 1 2' | "
          f"{ROOT}/build/bin/qps {pair.a.link} {pair.a.address} train\n"
          "echo task $SLURM_JOB_ID $SLURM_STEP_ID $SLURM_PROCID\n")
    said = cmd(f"srun -O -n 2 sh {folder}/task", timeout=180).stdout
    tasks = sorted(line.split()[1:] for line in said.splitlines()
                   if line.startswith("task"))
    qps = rocetel("qp show closed comm train")
    eq(sorted([qp["job"], qp["step"], str(qp["rank"])] for qp in qps), tasks)
    job = tasks[0][0]
    has(row(f"owner show job {job}"), qps_total=2, rank=None,
        cgroup=qps[0]["cgroup"].partition("/step_")[0])


def test_lldpd():
    load()
    add_netns("leaf")
    batch("ip", ["link add up0 type veth peer name swp7 netns leaf",
                 "link set up0 up"])
    defer(cmd, "ip link del up0")
    cmd("ip link set swp7 up", ns="leaf")
    cmd(f"{ROCETEL} port set dev up0 tap on")
    write("/run/leaf.conf", "configure system hostname leaf1\n"
          "configure lldp tx-interval 1\n")
    daemon("lldpd", "lldpd", "-d", "-I", "up0")
    daemon("lldpd-leaf", "lldpd", "-d", "-I", "swp7", "-u", "/run/leaf.socket",
           "-O", "/run/leaf.conf", ns="leaf")
    has(wait_until(lambda: row("port show switch leaf1"), "the neighbour",
                   timeout=90, interval=1), netdev="up0", switch_port="swp7")
    as_service = "setpriv --no-new-privs --reuid 65534 --groups adm,_lldpd"
    eq(cmd(f"{as_service} {ROCETEL} metrics").stdout.count('switch="leaf1"'),
       1, "with the groups that the manual names")


main()
