# SPDX-License-Identifier: GPL-2.0
# guest: alone
# needs: root
# slow: all
# timeout: 5400
"""Install rocetel in clean Debian roots, and run it from them in guests.

Each case builds on the ones before it. Nothing is installed on this machine.
"""

import os
import re
import shutil
import struct
from pathlib import Path

import yaml
from _packaging import (VERSION, keep_mounts_private, mock_ofed, publish,
                        scratch)
from lib import RESULTS, ROOT, check, cmd, defer, eq, main, note, read, write
from vm import build, guest

HERE = f"{ROOT}/selftests/packaging"
RELEASED_COMMIT = "580a79a"
UNITS = "systemctl is-enabled rocetel rocetel-module"
TOKEN = "stat -c '%a %U %G' /etc/rocetel/token; cat /etc/rocetel/token"
# ccache knows a file by its path, so a clone is compiled where DKMS does it.
AS_DKMS = f"/var/lib/dkms/rocetel/{VERSION}/build"
# Two tiny modules use these, in place of rocetel's sources.
USES = {"main.c": "ib_register_client", "compat/rocetel_mlx5.c": "mlx5_cmd_do"}
DRIVERS = {"ib_register_client": "ib_core", "mlx5_cmd_do": "mlx5_core"}


class Root:
    """A scratch layer over cached ones, seen by this process alone."""

    def __init__(self, name, *layers):
        self.path = work / name
        upper, spare = work / f"{name}.upper", work / f"{name}.work"
        for folder in self.path, upper, spare:
            folder.mkdir(exist_ok=True)
        lower = ":".join(f"{cache}/{layer}" for layer in layers)
        cmd(["mount", "-t", "overlay", "overlay", self.path, "-o",
             f"lowerdir={lower},upperdir={upper},workdir={spare}"])
        defer(cmd, ["umount", "-R", self.path])
        for outside, inside in ((cache.parent / "ccache", "ccache"),
                                (work / "packages", "packages")):
            outside.mkdir(exist_ok=True)
            cmd(["mount", "--mkdir", "--bind", outside, self / inside])

    def __truediv__(self, name):
        return self.path / name

    def run(self, script, **options):
        return cmd([f"{HERE}/enter.sh", self.path, "bash", "-ec", script],
                   timeout=1500, **options)

    def sh(self, script):
        return self.run(script).stdout

    def leftovers(self):
        return self.sh("find /etc /usr /var/lib/dkms -ipath '*rocetel*'")

    def has_this_release(self):
        eq(self.sh("dkms status"),
           f"rocetel/{VERSION}, {release}, x86_64: installed\n")
        eq(self.sh(f"modinfo -k {release} -F version rocetel; rocetel -V"),
           f"{VERSION}\nrocetel {VERSION}\n")

    def is_set_up(self):
        """Check the units and the token, and return the token."""
        eq(self.sh(UNITS), "enabled\nenabled\n")
        token = self.sh(TOKEN)
        check(re.fullmatch(r"640 root rocetel-token\n[0-9a-f]{64}\n", token))
        return token

    def boot(self, test):
        """Run a file of guest/packages, and some of its cases, on this root."""
        shutil.copy(f"{HERE}/openibd", self / "usr/local/sbin")
        shutil.copy(f"{HERE}/openibd.service", self / "etc/systemd/system")
        self.sh("systemctl enable openibd; systemctl mask getty.target "
                "timers.target ldconfig systemd-journal-catalog-update")
        status, faults = guest.run(
            guest.Machine("6.1"), f"ROCETEL_ROOT=/host{self.path} "
            f"python3 selftests/guest/packages/{test} 2>&1 | cat; "
            "exit ${PIPESTATUS[0]}", Path(RESULTS, self.path.name), 1200, note)
        eq((status, faults), (0, []))


def setup():
    global work, cache, release, kdir, source, deb, rpm, ofed
    cache = Path(cmd([f"{HERE}/root.sh"], timeout=1800).stdout.strip())
    release, = os.listdir(cache / "base/lib/modules")
    kdir = f"/lib/modules/{release}/build"
    work = scratch()
    source, rpm = (Root(name, "builder", "base") for name in ("source", "rpm"))
    deb, ofed = Root("deb", "base"), Root("ofed", "base")


def test_packages_build():
    publish(source / "srv/rocetel.git")
    source.sh("git clone file:///srv/rocetel.git /root/clone; cd /root/clone; "
              "make deb rpm; cp build/deb/*.deb build/rpm/*.rpm /packages")
    eq(source.sh("lintian --allow-root /root/clone/build/deb/*.changes || "
                 "echo failed"), "")


def test_released_packages_install():
    cmd(["git", "-C", ROOT, "archive", "--prefix=released/", "-o",
         source / "root/released.tar", RELEASED_COMMIT])
    source.sh("cd /root; tar -xf released.tar; make -C released deb; "
              "cp -r released/build/deb /packages/released")
    deb.sh("apt-get install -y /packages/released/*.deb; "
           "echo 'ARGS=\"listen 127.0.0.1:9874\"' >>/etc/default/rocetel")


def test_upgrade_of_a_running_host():
    deb.sh("mkdir /root/new; cp /packages/*.deb /root/new")
    deb.boot("_upgrade.py")


def test_upgrade_builds_the_new_module():
    deb.sh("apt-get install -y /packages/*.deb")
    deb.has_this_release()
    token = deb.is_set_up()
    eq(deb.sh(f"dpkg -i /packages/rocetel_*.deb >&2; {TOKEN}"), token)
    deb.sh("grep 9874 /etc/default/rocetel; : >/etc/default/rocetel")


def test_example_builds():
    deb.sh("apt-get install -y libc6-dev; cc -Wall -Wextra -Werror "
           "-o /root/example /usr/share/doc/rocetel/examples/example.c")


def test_unit_is_hardened():
    note(deb.sh("systemd-analyze security --offline=true --threshold=20 "
                "/lib/systemd/system/rocetel.service").splitlines()[-1])


def make_the_clone(words):
    source.sh(f"mount --mkdir --bind /root/clone {AS_DKMS}; "
              f"make -C {AS_DKMS} KDIR={kdir} {words}")
    source.sh("rm -r /var/lib/dkms/rocetel")


def test_make_install():
    make_the_clone("all install")
    eq(source.sh(f"modinfo -k {release} -n rocetel; command -v rocetel"),
       f"/lib/modules/{release}/updates/rocetel.ko\n/usr/local/bin/rocetel\n")
    eq(source.sh("git -C /root/clone status --short"), "", "stray files")


def test_destdir_and_prefix():
    make = (f"make -sC /root/clone -o module KDIR={kdir} 'DESTDIR=/a b' "
            "PREFIX=/opt/x")
    source.sh(f"{make} install install-dkms")
    files = source.sh("cd '/a b'; find . -type f").splitlines()
    eq([name for name in sorted(files) if not name.startswith(
        ("./opt/x/", f"./usr/src/rocetel-{VERSION}/"))],
       [f"./lib/modules/{release}/updates/{name}.ko"
        for name in ("rocetel", "rocetel_mlx5")], "outside PREFIX")
    check("ExecStart=/opt/x/bin/rocetel serve" in
          read(source / "a b/opt/x/lib/systemd/system/rocetel.service"))
    eq(source.sh(f"{make} uninstall; find '/a b' ! -type d"), "", "left")
    check((source / "usr/local/bin/rocetel").exists(), "DESTDIR was ignored")


def test_later_release_builds():
    """A module and a tool that have one more field, and one more counter."""
    shutil.copy(f"{HERE}/newer.h", source / "root")
    make_the_clone("module " + " ".join(
        f"'CFLAGS_kmod/output/{name}.o=-include /root/newer.h'"
        for name in ("message", "netlink")))
    source.sh("cd /root/clone; mkdir /root/later; cp rocetel.ko /root/later; "
              "git archive HEAD | tar -xC /root/later")
    later = source / "root/later"
    path = later / "Documentation/netlink/specs/rocetel.yaml"
    spec = yaml.safe_load(read(path))
    sets = {each["name"]: each["attributes"]
            for each in spec["attribute-sets"]}
    sets["rocetel"].append(dict(name="novelty", type="u32", doc="New."))
    sets["counters"].append(dict(name="rx-novelties", type="uint",
                                 doc="New.\n[traffic, count]"))
    write(path, read(path).splitlines()[0] + "\n" + yaml.safe_dump(spec))
    cmd([later / "Documentation/netlink/regen.sh"], timeout=900)
    source.sh("make -C /root/later/userspace CFLAGS=-O0 rocetel")


def test_debs_and_clone_in_a_guest():
    deb.boot("_installed.py")


def test_debs_purge():
    deb.sh("apt-get purge -y rocetel rocetel-dkms")
    eq(deb.leftovers(), "")


def test_plain_dkms_and_uninstall():
    """DKMS has built these very files already, from the package."""
    source.sh(f"cd /root/clone; make install-dkms; dkms add rocetel/{VERSION};"
              f"diff -r {{,build/deb/*/debian/rocetel-dkms}}"
              f"/usr/src/rocetel-{VERSION}")
    early = source.run("make -C /root/clone uninstall", check=False)
    check(early.returncode and "dkms remove" in early.stderr, early)
    source.sh(f"dkms remove --all rocetel/{VERSION}; "
              "make -C /root/clone uninstall")
    eq(source.leftovers(), "")


def test_rpms_install_and_upgrade():
    """There is no released RPM, so these give way to a rebuild of themselves.

    Debian's rpm knows of no installed package, hence --nodeps.
    """
    rpm.sh("rpm -i --nodeps /packages/*.rpm")
    rpm.has_this_release()
    token = rpm.is_set_up()
    source.sh("cd /root/clone; sed -i '/^Release:/s/1/2/' "
              "userspace/packaging/rocetel.spec; make rpm; "
              "cp -r build/rpm /packages/next")
    rpm.sh("rpm -U --nodeps /packages/next/*.rpm")
    rpm.has_this_release()
    eq(rpm.is_set_up(), token)


def test_rpms_in_a_guest():
    rpm.boot("_installed.py loads_at_boot main_job_from_packages")


def test_rpms_erase():
    rpm.sh("rpm -e rocetel rocetel-dkms")
    eq(rpm.leftovers().split(), ["/etc/rocetel", "/etc/rocetel/token"])


def test_fresh_debs_with_tiny_modules():
    """The cases below compile often, and one of them under emulation."""
    ofed.sh("touch /etc/dkms/no-autoinstall; apt-get install -y /packages/*.deb"
            "; rm /etc/dkms/no-autoinstall")
    ofed.is_set_up()
    kmod = ofed / f"usr/src/rocetel-{VERSION}/kmod"
    shutil.rmtree(kmod)
    (kmod / "compat").mkdir(parents=True)
    (kmod / "compat/features.h").touch()
    for name, symbol in USES.items():
        write(kmod / name, f"""
            #include <linux/module.h>
            void {symbol}(void);
            void *uses_{symbol} = {symbol};
            MODULE_LICENSE("GPL");
        """)
    check(rebuilds(), "a missing module was not built")


def rebuilds():
    return "Building module" in ofed.sh(
        f"/usr/src/rocetel-{VERSION}/rebuild {VERSION} {release}")


def install_ofed(**crcs):
    """The kernel's own drivers, but for the versions of these symbols."""
    kernel = build.kernel_folder("6.1")
    symbols = read(kernel / "build/Module.symvers")
    for symbol, crc in crcs.items():
        driver, = kernel.glob(f"lib/modules/*/kernel/**/{DRIVERS[symbol]}.ko")
        copy = ofed / f"lib/modules/{release}/updates/{driver.name}"
        cmd(["strip", "-g", "-o", copy, driver])  # drops the signature
        old = struct.pack("<I", int(re.search(rf"(\w+)\t{symbol}\t",
                                              symbols)[1], 16))
        code = copy.read_bytes()
        eq(code.count(old), 1, f"places with the CRC of {symbol}")
        copy.write_bytes(code.replace(old, struct.pack("<I", crc)))
    mock_ofed(ofed / "usr/src/ofa_kernel/default", **crcs)
    ofed.sh(f"depmod {release}")


def test_only_a_change_of_ofed_rebuilds():
    check(not rebuilds(), "nothing has changed")
    install_ofed(ib_register_client=1, mlx5_cmd_do=1)
    eq([rebuilds(), rebuilds()], [True, False], "OFED came")
    install_ofed(ib_register_client=1, mlx5_cmd_do=2)
    eq([rebuilds(), rebuilds()], [True, False], "only mlx5 changed")
    ofed.sh(f"rm -r /usr/src/ofa_kernel /lib/modules/{release}/updates/*.ko; "
            f"depmod {release}")
    eq([rebuilds(), rebuilds()], [True, False], "OFED went")


def test_first_boot_with_another_ofed():
    install_ofed(ib_register_client=3, mlx5_cmd_do=3)
    ofed.boot("_ofed.py")


keep_mounts_private()
main(setup)
