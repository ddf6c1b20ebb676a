# SPDX-License-Identifier: GPL-2.0
# needs: root
# check: none
# fetch: 6.1
"""The real Kbuild finds a mock of OFED, for a tiny module."""

import os
import shutil
from pathlib import Path

from _packaging import keep_mounts_private, mock_ofed, scratch
from lib import ROOT, check, cmd, eq, main, write
from vm import build

OFED = Path("/usr/src/ofa_kernel")
MODULE = """
    #include <linux/module.h>
    #include <rdma/ib_verbs.h>
    #ifndef HEADERS
    #define HEADERS "kernel"
    #elif defined(CONFIG_AUXILIARY_BUS)
    #error "OFED was built without this option, so its layouts differ"
    #endif
    void *used = ib_register_client;
    MODULE_INFO(headers, HEADERS);
    MODULE_LICENSE("GPL");
"""


def setup():
    global kernel, tiny
    kernel, tiny = build.kernel_folder("6.1"), scratch()
    cmd("mount -t tmpfs tmpfs /usr/src")
    (tiny / "kmod/compat").mkdir(parents=True)
    (tiny / "kmod/compat/features.h").touch()
    write(tiny / "kmod/main.c", MODULE)
    shutil.copy(f"{ROOT}/Kbuild", tiny)


def make(*variables, **options):
    return cmd(["make", "-C", kernel / "build", f"M={tiny}", *build.NO_BTF,
                "KCFLAGS=-g0", *variables, "modules"], **options)


def built_against(*variables):
    """Whose headers, and the CRC of whose symbol."""
    make(*variables)
    crc, = (line.split()[0] for line in
            cmd(f"modprobe --dump-modversions {tiny}/rocetel.ko")
            .stdout.splitlines() if line.endswith("ib_register_client"))
    return cmd(f"modinfo -F headers {tiny}/rocetel.ko").stdout[:-1], int(crc, 0)


def test_which_tree_is_used():
    release, = os.listdir(kernel / "lib/modules")
    mock_ofed(OFED / "default", ib_register_client=1)
    eq(built_against(), ("default", 1))
    mock_ofed(OFED / "x86_64" / release, ib_register_client=2)
    eq(built_against(), (release, 2))
    mock_ofed(OFED / "other", ib_register_client=3)
    eq(built_against(f"OFED_DIR={OFED}/other"), ("other", 3))
    headers, crc = built_against("OFED_DIR=none")
    check(headers == "kernel" and crc > 3, f"with none: {headers}, {crc}")


def test_a_wrong_tree_is_refused():
    wrong = make("OFED_DIR=/usr", check=False)
    check(wrong.returncode and "no Module.symvers" in wrong.stderr, wrong)


keep_mounts_private()
main(setup)
