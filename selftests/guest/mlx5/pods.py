# SPDX-License-Identifier: GPL-2.0
"""qp track and untrack across namespaces: no binding is ever forgotten."""
# guest: alone
# slow: out_of_reach_is_not_gone,unseen_is_not_closed
from lib import (ROCETEL, batch, check, cmd, defer, eq, load, main, read,
                 rocetel, unload, wait_until)
from lib.mlx5 import PEER_MAC, Mlx5, load_drivers
from lib.netns import add_netns
from lib.qps import Endpoint, Owner

from _sets import RECORD, bindings, made, outcomes, refused

IN_POD = ["ip", "netns", "exec", "pod"]
IN_OTHER = ["ip", "netns", "exec", "other"]
EMPTY = "rocetel changes 1"


def set_mode(mode):
    """The kernel refuses until the last case's namespaces have gone."""
    wait_until(lambda: not cmd(f"rdma system set netns {mode}",
                               check=False).returncode, f"{mode} mode")


def pod():
    """A NIC that only the pod can see, and two QPs of a job there."""
    set_mode("exclusive")
    defer(set_mode, "shared")
    add_netns("pod")
    nic = Mlx5(addr=False)
    cmd(f"rdma dev set {nic.ibdev} netns pod")
    cmd(f"ip link set {nic.name} netns pod")
    batch("ip", [f"addr add {nic.addr}/24 dev {nic.name}",
                 f"link set {nic.name} up",
                 f"neigh add {nic.peer} lladdr {PEER_MAC} dev {nic.name}"],
          ns="pod")
    wait_until(lambda: nic.addr in cmd([*IN_POD, "ibv_devinfo", "-v"]).stdout,
               "the GID")
    job = Owner(Endpoint(nic.ibdev, nic.addr), "trainer", IN_POD)
    qpns = job.create(2)
    job.connect(qpns, nic.peer, [7, 8])
    load()
    wait_until(lambda: len(rocetel(f"qp show pid {job.pid}", ns="pod")) == 2)
    return nic, job, qpns


def test_host_undoes_what_a_pod_did():
    nic, job, qpns = pod()
    for ns in "pod", None:
        eq(outcomes(f"qp track pid {job.pid}", ns=ns),
           dict.fromkeys(qpns, "tracked"))
        eq(sorted(bindings(nic, "pod")), qpns)
        if not ns:
            unload()
        eq(outcomes("qp untrack"), dict.fromkeys(qpns, "untracked"))
        eq((bindings(nic, "pod"), read(RECORD)), ({}, EMPTY))


def test_out_of_reach_is_not_gone():
    nic, job, qpns = pod()
    add_netns("other")
    rocetel(f"qp track pid {job.pid}", ns="pod")
    record = read(RECORD)
    confined = ["setpriv", "--bounding-set=-sys_admin"]
    for prefix in confined, IN_OTHER + confined:
        check("out of reach" in refused("qp untrack", prefix=prefix))
        eq((sorted(bindings(nic, "pod")), read(RECORD)), (qpns, record))
    job.kill()
    nic.remove()
    eq((rocetel("qp untrack"), read(RECORD)), ([], EMPTY))


def test_unseen_is_not_closed():
    """In shared mode a pod has the device, but is not shown the host's QPs."""
    load()
    nic, (qpn,) = made()
    add_netns("other")
    rocetel(f"qp track lqpn {qpn}")
    eq(outcomes("qp untrack", ns="other"), {qpn: "untracked"})
    eq(bindings(nic), {})


def test_container():
    load()
    nic, (qpn,) = made()
    rocetel("qp untrack")
    own_run = "mount -t tmpfs run /run"
    with_record = (f"mount --bind /run/rocetel /mnt && {own_run} && "
                   "mkdir /run/rocetel && mount --bind /mnt /run/rocetel")

    def container(mounts, *more):
        return ["unshare", "--mount", *more, "sh", "-c",
                f'{mounts} && exec "$@"', "sh"]

    own_pids = "--pid", "--fork", "--mount-proc"
    for more in (), own_pids:
        for verb in "track", "hunt yes":
            check("would be lost" in refused(f"qp {verb} lqpn {qpn}",
                                             prefix=container(own_run, *more)))
    eq(bindings(nic), {})
    cmd([*container(with_record, *own_pids), ROCETEL, "qp", "track", "lqpn",
         qpn])
    eq(outcomes("qp untrack"), {qpn: "untracked"})


main(load_drivers)
