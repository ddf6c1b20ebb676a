# SPDX-License-Identifier: GPL-2.0
# guest: alone
# needs: root
# check: none
# slow: later_release_builds,in_a_guest
# timeout: 3000
"""Install rocetel in clean Debian roots, and run it from them in a guest.

Each case builds on the ones before it. Nothing is installed on this machine.
"""

import glob
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from lib import RESULTS, ROOT, check, cmd, defer, eq, main, note, read, write
from vm import guest

HERE = f"{ROOT}/selftests/packaging"
VERSION = re.search(r'ROCETEL_VERSION "(.*)"',
                    read(f"{ROOT}/kmod/model/status.h"))[1]


class Root:
    """A scratch layer over cached ones, seen by this process alone."""

    def __init__(self, name, *layers):
        self.path = Path(work, name)
        upper, spare = Path(work, f"{name}.upper"), Path(work, f"{name}.work")
        for folder in self.path, upper, spare:
            folder.mkdir()
        lower = ":".join(f"{cache}/{layer}" for layer in layers)
        cmd(["mount", "-t", "overlay", "overlay", self.path, "-o",
             f"lowerdir={lower},upperdir={upper},workdir={spare}"])
        defer(cmd, ["umount", self.path])

    def __truediv__(self, name):
        return self.path / name

    def run(self, script, **options):
        return cmd([f"{HERE}/enter.sh", self.path, "bash", "-ec", script],
                   timeout=1500, **options)

    def sh(self, script):
        return self.run(script).stdout

    def leftovers(self):
        return self.sh("find /etc /usr /var/lib/dkms -ipath '*rocetel*'")


def publish(repository):
    """Commit the files as they are now, so that edits are tested too."""
    git = ["git", "-C", ROOT, f"--git-dir={repository}", f"--work-tree={ROOT}",
           "-c", "user.name=test", "-c", "user.email=test@localhost"]
    cmd(["git", "init", "--bare", repository])
    cmd(git + ["add", "."])
    cmd(git + ["commit", "-m", "Test"])


def setup():
    global work, cache, release, kdir, source, target
    cache = cmd([f"{HERE}/root.sh"], timeout=1800).stdout.strip()
    release, = os.listdir(f"{cache}/base/lib/modules")
    kdir = f"/lib/modules/{release}/build"
    work = tempfile.mkdtemp(dir="/var/tmp")
    defer(shutil.rmtree, work)
    source, target = Root("source", "builder", "base"), Root("target", "base")
    publish(source / "srv/rocetel.git")
    source.sh("git clone file:///srv/rocetel.git /root/clone")


def test_make_deb():
    source.sh("make -C /root/clone deb")
    debs = glob.glob(f"{source.path}/root/clone/build/deb/*.deb")
    eq(sorted(os.path.basename(deb) for deb in debs),
       [f"rocetel-dkms_{VERSION}_all.deb", f"rocetel_{VERSION}_amd64.deb"])
    for deb in debs:
        shutil.copy(deb, target / "root")


def test_lintian():
    eq(source.sh("lintian --allow-root /root/clone/build/deb/*.changes || "
                 "echo failed"), "")


def test_packages_install():
    target.sh("apt-get install -y /root/*.deb")
    eq(target.sh("dkms status"),
       f"rocetel/{VERSION}, {release}, x86_64: installed\n")
    eq(target.sh(f"modinfo -k {release} -F version rocetel; rocetel -V"),
       f"{VERSION}\nrocetel {VERSION}\n")
    built = source.sh("cd /root/clone/build/deb/*/userspace; ls rocetel*")
    eq(target.sh("cd /usr/bin; ls rocetel*"), built, "programs")
    pages = [f"man/man8/{page.stem}.8.gz"
             for page in Path(ROOT, "Documentation/man").glob("*.rst")]
    for name in pages + ["bash-completion/completions/rocetel",
                         "rocetel/rocetel.yaml", "rocetel/rules.yml",
                         "rocetel/dashboard.json", "doc/rocetel/install.rst",
                         "doc/rocetel/changelog.rst"]:
        check((target / f"usr/share/{name}").exists(), f"no {name}")


def test_token_is_private_and_kept():
    look = "stat -c '%a %U %G' /etc/rocetel/token; cat /etc/rocetel/token"
    before = target.sh(look)
    check(re.fullmatch(r"640 root rocetel-token\n[0-9a-f]{64}\n", before))
    eq(target.sh(f"/usr/share/rocetel/make-token; {look}"), before)


def test_example_builds():
    target.sh("apt-get install -y libc6-dev; "
              "cc -Wall -Wextra -Werror -o /root/example "
              "/usr/share/doc/rocetel/examples/example.c")


def test_unit_is_hardened():
    note(target.sh("systemd-analyze security --offline=true --threshold=20 "
                   "/lib/systemd/system/rocetel.service").splitlines()[-1])


def test_make_install():
    """Install what the packages' builds have compiled already."""
    for module in (target / f"lib/modules/{release}/updates/dkms").glob("*.ko"):
        shutil.copy(module, source / "root/clone")
    source.sh("cd /root/clone; cp -a build/deb/*/userspace .; "
              f"make -o module KDIR={kdir} install")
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
    flags = " ".join(f"'CFLAGS_kmod/output/{name}.o=-include /root/newer.h'"
                     for name in ("message", "netlink"))
    source.sh(f"cd /root/clone; make KDIR={kdir} {flags} module; "
              "mkdir /root/later; cp rocetel.ko /root/later; "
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


def test_in_a_guest():
    shutil.copy(f"{HERE}/openibd", target / "usr/local/sbin")
    shutil.copy(f"{HERE}/openibd.service", target / "etc/systemd/system")
    target.sh("systemctl enable openibd; systemctl mask getty.target "
              "timers.target ldconfig systemd-journal-catalog-update")
    status, faults = guest.run(
        guest.Machine("6.1"), f"ROCETEL_ROOTS=/host{work} "
        "python3 selftests/guest/packages/_installed.py 2>&1 | cat; "
        "exit ${PIPESTATUS[0]}", Path(RESULTS, "installed"), 1200, note)
    eq((status, faults), (0, []))


def test_packages_purge():
    target.sh("apt-get purge -y rocetel rocetel-dkms")
    eq(target.leftovers(), "")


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


def mock_ofed(folder, crc):
    """Headers that leave a mark, and ib_core symbols with another CRC."""
    tree = source / f"usr/src/ofa_kernel/{folder}"
    for name in "rdma", "linux":
        (tree / "include" / name).mkdir(parents=True)
    write(tree / "include/linux/compat-2.6.h", f'#define COMPAT "{crc:#x}"\n')
    write(tree / "include/rdma/ib_verbs.h",
          "#include_next <rdma/ib_verbs.h>\n#define HEADERS COMPAT\n")
    write(tree / "Module.symvers",
          f"{crc:#010x}\tib_register_client\tofed/ib_core\tEXPORT_SYMBOL\t\n")


def built_against(variables=""):
    """Whose headers and whose symbols the real Kbuild gives a tiny module."""
    headers, *symbols = source.sh(
        f"cd /root/tiny; make -s -C {kdir} M=$PWD {variables} modules >&2; "
        "modinfo -F headers rocetel.ko; modprobe --dump-modversions "
        "rocetel.ko | grep ib_register_client").split()
    return headers, int(symbols[0], 16)


def test_ofed():
    source.sh("mkdir -p /root/tiny/kmod/compat; cd /root/tiny; "
              "cp ../clone/Kbuild .; touch kmod/compat/features.h")
    write(source / "root/tiny/kmod/main.c", """
        #include <linux/module.h>
        #include <rdma/ib_verbs.h>
        #ifndef HEADERS
        #define HEADERS "kernel"
        #endif
        void *used = ib_register_client;
        MODULE_INFO(headers, HEADERS);
        MODULE_LICENSE("GPL");
    """)
    mock_ofed("default", 1)
    eq(built_against(), ("0x1", 1), "the default tree")
    mock_ofed(f"x86_64/{release}", 2)
    eq(built_against(), ("0x2", 2), "this kernel's own tree")
    mock_ofed("other", 3)
    eq(built_against("OFED_DIR=/usr/src/ofa_kernel/other"), ("0x3", 3))
    headers, crc = built_against("OFED_DIR=none")
    check(headers == "kernel" and crc > 3, f"with none: {headers}, {crc}")
    wrong = source.run(f"make -C /root/clone KDIR={kdir} OFED_DIR=/usr module",
                       check=False)
    check(wrong.returncode and "no Module.symvers" in wrong.stderr, wrong)


if not os.geteuid() and not os.environ.get("OWN_MOUNTS"):
    os.environ["OWN_MOUNTS"] = "yes"
    os.execvp("unshare", ["unshare", "--mount", sys.executable, *sys.argv])
main(setup)
