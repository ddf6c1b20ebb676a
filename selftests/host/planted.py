# SPDX-License-Identifier: GPL-2.0
# guest: alone
# fetch: sanitizer
# slow: all
# timeout: 1200
"""Each planted fault fails a run."""

import re

from lib import RESULTS, ROOT, check, cmd, eq, main, read

run = None


def setup():
    global run
    run = cmd(f"{ROOT}/selftests/run -k sanitizer faults/planted",
              check=False, timeout=1100)


def reported(words):
    eq(run.returncode, 1, run.stdout + run.stderr)
    check(re.search(f"^# console: .*{words}", run.stdout, re.M), run.stdout)
    check("FAILED on sanitizer: the kernel" in run.stdout, run.stdout)


def test_lock_inversion():
    reported("circular locking dependency")
    check("\nnot ok 1 inversion" in run.stdout, run.stdout)


def test_use_after_free():
    reported("KASAN: slab-use-after-free")
    check("\nnot ok 2 use_after_free" in run.stdout, run.stdout)


def test_leak():
    reported("unreferenced object .*size 256")
    console = read(f"{RESULTS}/sanitizer/console.log")
    check('comm "insmod"' in console.partition("leak scan")[2], console)


main(setup)
