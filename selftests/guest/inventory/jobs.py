# SPDX-License-Identifier: GPL-2.0
# also: sanitizer:environments
# also: arm64:environments 5.10:environments
"""Whose QP it is: Slurm's job, the pod, and the port's GPU and switch."""

import json
import os
import shutil
import tempfile

from lib import (ROCETEL, check, cmd, defer, eq, has, load, main, rocetel, row,
                 wait_until, write)
from lib.fabric import Pair
from lib.metrics import metrics
from lib.netns import add_netns
from lib.qps import Connections, Owner
from lib.simnic import SimNic

CGROUPS = "/sys/fs/cgroup"
SLURM = "/system.slice/slurmstepd.scope"
UID = "0f6a2c1e-77b3-4d0a-9c55-3e1f8a9b0c2d"
ID = "ab" * 32


def setup():
    global pair
    pair = Pair()


def start(cgroup="", comm="python3", root=CGROUPS, **environment):
    owner = Owner(pair.a, comm, ["env", *(f"{name}={value}" for name, value in
                                          environment.items())])
    if cgroup:
        os.makedirs(root + cgroup, exist_ok=True)
        write(f"{root}{cgroup}/cgroup.procs", owner.pid)
    return owner


def qp_of(owner):
    return row("qp show", netdev="pa", lqpn=owner.create()[0])


def test_slurm_v2():
    load()
    server = Owner(pair.b)
    tasks = [start(f"{SLURM}/job_42/step_0/user/task_{task}", RANK=8 + task,
                   SLURM_PROCID=1, SLURM_JOB_ID=7) for task in range(2)]
    for task in tasks:
        Connections(task, server).send(3)
    start(f"{SLURM}/job_421/step_batch/user/task_0").create()
    has(row("qp show job 42 rank 9"), pid=tasks[1].pid, job="42", step="0")
    job = row("owner show job 42")
    has(job, comm="python3", cgroup=f"{SLURM}/job_42", step="0", rank=None,
        qps=2)
    has(job["wire"], tx_packets=6)
    has(row("owner show job 421"), step="batch", qps=1)

    start(f"{SLURM}/job_42/step_1/user/task_0", "eval").create()
    has(row("owner show job 42"), comm=None, step=None, qps=3)
    eq(metrics().value("roce_owner_qps", hpc_job=42), 3)
    for task in tasks:
        task.kill()
    saved = cmd(f"{ROCETEL} snapshot").stdout
    eq([qp["rank"] for qp in rocetel("-f - qp show closed job 42",
                                     input=saved)], [8, 9])


def test_slurm_v1():
    load()
    root = tempfile.mkdtemp()
    cmd(f"mount -t cgroup -o freezer freezer {root}")
    defer(cmd, f"umount {root}")
    for job, step in (5, 0), (5, 1), (6, "extern"):
        has(qp_of(start(f"/slurm_n1/uid_0/job_{job}/step_{step}", root=root)),
            job=str(job), step=str(step))
    eq({owner["job"]: owner["qps"] for owner in rocetel("owner show")
        if "job" in owner}, {"5": 2, "6": 1})


def test_environments():
    early = start(SLURM_JOB_ID=1, SLURM_STEP_ID=2, PMI_RANK=3, KEY="hunter2")
    early.create()
    load()
    has(wait_until(lambda: row(f"qp show pid {early.pid}"), "the walk"),
        job="1", step="2", rank=3)
    check("hunter2" not in cmd(f"{ROCETEL} snapshot").stdout)
    has(qp_of(start(RANK="1\n\x1b[2J", PMIX_RANK=1 << 32, LOCAL_RANK=4,
                    PMI_RANK=-1, SLURM_JOB_ID="9" * 99)), rank=None, job=None)
    has(qp_of(start(f"{SLURM}/s5K1KKYAYG5D00/step_3/user/task_0",
                    SLURM_JOB_ID=77)), job="77", step="3")
    has(rocetel("status")["losses"], environments_unread=0)
    has(qp_of(start(PADDING="x" * 100000, RANK=0, SLURM_JOB_ID=2)), rank=0)
    has(rocetel("status")["losses"], environments_unread=1)
    eq([owner["job"] for owner in rocetel("owner show") if "job" in owner],
       ["1", "77", "2"])


def test_pods():
    load()
    folder = f"/var/log/pods/team-a_train-0.x_{UID}"
    os.makedirs(folder)
    os.makedirs("/var/log/containers")
    os.symlink(f"{folder}/main-1/0.log",
               f"/var/log/containers/train-0.x_team-a_main-1-{ID}.log")
    names = dict(pod="train-0.x", namespace="team-a", container="main-1")
    for cgroup in (f"/kubepods/burstable/pod{UID}/{ID}",
                   f"/kubepods.slice/kubepods-pod{UID.replace('-', '_')}.slice"
                   f"/cri-containerd-{ID}.scope"):
        owner = start(cgroup)
        has(qp_of(owner), job=None, **names)
        owner.kill()
    shutil.rmtree("/var/log/pods")
    eq(len(rocetel("qp show closed pod train-0.x container main-1")), 2)
    eq(len(metrics().find("roce_owner_qps", **names)), 2)
    shutil.rmtree("/var/log/containers")
    has(rocetel("qp show closed")[0], pod=None, pod_uid=UID)


def test_a_pod_is_sent_to_the_host():
    load()
    start().create()
    add_netns("pod")
    cmd("ip link add net1 link pa netns pod type macvlan")
    for words in "", "qp", "-j qp", "doctor for 0.1":
        done = cmd(f"{ROCETEL} {words}", ns="pod", check=False)
        said = " ".join((done.stdout + done.stderr).split())
        check("rocetel on the host" in said and "python3" not in said, said)
    eq(done.returncode, 3, "doctor's status")


def test_gpu_and_switch():
    load()
    nic = SimNic("bnxt")
    tree, switch = tempfile.mkdtemp(), "pci0000:17/0000:17:01.0/0000:18:00.0"
    os.mkdir(f"{tree}/bus")
    for path, kind, vendor in (
            ("pci0000:17/0000:17:00.0/0000:02:00.0", 0x030200, 0x10de),
            (f"{switch}/0000:19:01.0/0000:3b:00.0", 0x030200, 0x10de),
            (f"{switch}/0000:19:02.0/0000:1c:00.0", 0x030000, 0x1a03),
            (f"{switch}/0000:19:02.0/{nic.bus}", 0x020000, 0x14e4)):
        os.makedirs(f"{tree}/{path}")
        write(f"{tree}/{path}/class", f"{kind:#08x}")
        write(f"{tree}/{path}/vendor", f"{vendor:#06x}")
        os.symlink(f"{tree}/{path}", f"{tree}/bus/{os.path.basename(path)}")
    cmd(f"mount --bind {tree}/bus /sys/bus/pci/devices")
    defer(cmd, "umount /sys/bus/pci/devices")
    write(f"{tree}/lldpcli", "#!/bin/sh\ncat <<'E'\n" + json.dumps({"lldp": [{
        "interface": [{"name": nic.name, "chassis": [{"name": [{
            "value": 'leaf"\n1'}]}], "port": [{"id": [{
                "type": "ifname", "value": "swp7"}]}]}]}]}) + "\nE\n")
    os.chmod(f"{tree}/lldpcli", 0o755)
    write("/run/lldpd.socket", "")
    defer(os.unlink, "/run/lldpd.socket")
    defer(os.environ.update, PATH=os.environ["PATH"])
    os.environ["PATH"] = f"{tree}:{os.environ['PATH']}"

    has(wait_until(lambda: row("port show gpu 0000:3B:00.0"), "the port"),
        netdev=nic.name, switch='leaf"\n1', switch_port="swp7")
    has(row("port show dev pa"), gpu=None, switch=None)
    metrics().value("roce_port_info", pci_bus_id="00000000:3B:00.0",
                    switch='leaf"\n1', switch_port="swp7")


main(setup)
