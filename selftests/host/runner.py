# SPDX-License-Identifier: GPL-2.0
"""The runner runs what the tags say, and never passes what did not run."""

from lib import RESULTS, ROOT, check, cmd, eq, main, write
from vm import catalog, plan


def run(words):
    return cmd(f"{ROOT}/selftests/run {words}", check=False)


def refused(words, cause):
    done = run(words)
    check(done.returncode == 1 and cause in done.stderr and
          "passed" not in done.stdout, done)


def tagged(*tags):
    """A file with the cases a, b and c, in a folder of its own."""
    cmd(["mkdir", "-p", f"{RESULTS}/tagged"])
    write(f"{RESULTS}/tagged/file.py",
          "".join([f"# {tag}\n" for tag in tags] +
                  [f"def test_{case}(): pass\n" for case in "abc"]))
    return f"{RESULTS}/tagged"


def listed(words):
    done = run(f"--list {words}")
    eq(done.returncode, 0, done)
    return {kernel: cases for kernel, _, cases
            in map(str.split, done.stdout.splitlines())}


def test_a_skip_fails_the_run():
    done = run("host/_skips")
    eq((done.returncode, done.stdout.splitlines()[-2:]),
       (1, ["FAILED on host: host/_skips.py:skips # SKIP no reason",
            "1 passed, 1 failed"]), done)
    eq(run("host/_skips:passes").returncode, 0)


def test_a_name_that_matches_nothing_fails_the_run():
    refused("packages", "no test 'packages'")
    refused("host/_skips:passes nosuch", "no test 'nosuch'")
    refused("host/_skips:nosuch", "no case 'nosuch'")
    folder = tagged("only: 6.1 sanitizer", "only: sanitizer for b")
    refused(f"-k 6.12 {folder}", "can run as asked")
    refused(f"-k 6.1 {folder}/file:a,b", "b cannot run as asked")


def test_a_wrong_tag_fails_the_run():
    for tag, cause in (("also: 6.2", "no kernel '6.2'"),
                       ("also: racy:d", "no case 'd'"),
                       ("only: 6.1 for d", "no case 'd'"),
                       ("slow: d", "no case 'd'"),
                       ("needs: luck", "no need 'luck'")):
        refused(tagged(tag), cause)


def test_tags_choose_the_kernels():
    eq(listed(tagged()), {"6.12": "a,b,c"})
    eq(listed(tagged("only: 6.1 6.12 racy")), {"6.12": "a,b,c"})
    eq(listed(tagged("only: racy 6.1")), {"racy": "a,b,c"})
    folder = tagged("also: 6.1:a", "only: sanitizer for b", "slow: c",
                    "check: a")
    eq(listed(f"--check {folder}"), {"6.12": "a"})
    eq(listed(folder), {"6.12": "a", "6.1": "a", "sanitizer": "b"})
    eq(listed(f"{folder}/file")["6.12"], "a,c")
    eq(listed(f"-k racy {folder}"), {"racy": "a,c"})
    eq(listed(f"--everywhere {folder}"),
       {"6.12": "a,c", "6.1": "a,c", "racy": "a,c", "sanitizer": "a,b,c"})


def test_far_kernels_get_only_what_names_them():
    folder = tagged("also: arm64:a 5.10:a,b")
    eq(listed(folder), {"6.12": "a,b,c"})
    eq(listed(f"-k arm64 {folder}"), {"arm64": "a"})
    eq(listed(f"--everywhere {folder}")["5.10"], "a,b")


def test_every_case_has_a_kernel():
    for test in catalog.find("guest")[0]:
        for case in test.cases:
            check(test.usual_kernels(case), f"{test.name}:{case}")


def test_every_file_is_in_one_share():
    runs = plan.choose("guest", "all", [])
    for workers in 1, 3, 64:
        shared = [(share.machine, test)
                  for share in plan.share_out(runs, workers)
                  for test in share.tests]
        eq((len(shared), set(shared)), (len(runs), set(runs)))


main()
