# SPDX-License-Identifier: GPL-2.0
# check: none
# timeout: 900
"""Build the packages from a clone, unpack them, and run their tool.

installed.py goes on to their scripts, their units and the module.
"""

import gzip
import json
import os
import re
import socket
import subprocess
import textwrap
from urllib.parse import urlencode

from _packaging import VERSION, publish, scratch
from lib import check, cmd, cmd_json, eq, main, read, spawn, wait_until, write
from lib.metrics import Metrics
from lib.scrapers import get
from lib.snapshots import ask, scene

QUICKLY = dict(os.environ, DEB_BUILD_OPTIONS="noopt parallel=1", CFLAGS="-O0",
               RPM_BUILD_NCPUS="1")
KINDS = "deb", "rpm"


def unpack(package, folder):
    folder.mkdir(parents=True)
    if package.suffix == ".deb":
        cmd(["dpkg-deb", "-x", package, folder])
    else:
        cmd(["bash", "-o", "pipefail", "-c", 'rpm2cpio "$0" | cpio -id',
             package], cwd=folder)


def setup():
    global work, clone
    work = scratch()
    clone = work / "clone"
    publish(work / "rocetel.git")
    cmd(f"git clone file://{work}/rocetel.git {clone}")
    write(work / "shot", json.dumps(scene("cnps")))
    for kind in KINDS:
        cmd(f"make -C {clone} {kind}", env=QUICKLY, timeout=400)
        for package in clone.glob(f"build/{kind}/*.{kind}"):
            unpack(package,
                   work / kind / ("dkms" if "dkms" in package.name else "tool"))


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if path.is_file()}


def test_names_and_no_stray_file():
    eq(sorted(path.name for kind in KINDS
              for path in clone.glob(f"build/{kind}/*.{kind}")),
       [f"rocetel-{VERSION}-1.x86_64.rpm",
        f"rocetel-dkms-{VERSION}-1.noarch.rpm",
        f"rocetel-dkms_{VERSION}_all.deb", f"rocetel_{VERSION}_amd64.deb"])
    eq(cmd(f"git -C {clone} status --short").stdout, "")


def test_both_kinds_have_the_same_files():
    of_the_kind = r"/(copyright|changelog.gz|COPYING)$|/lintian/|build-id"
    for part in "tool", "dkms":
        deb, rpm = ({name.removeprefix("usr/").removesuffix(".gz")
                     for name in files(work / kind / part)
                     if not re.search(of_the_kind, name)} for kind in KINDS)
        eq(deb ^ rpm, set(), part)


def test_the_tool_is_whole():
    tool = work / "deb/tool/usr"
    eq(files(tool / "bin"), {"rocetel", "rocetel-serve", "rocetel-top"})
    eq(files(tool / "share/man/man8"),
       {f"{page.stem}.8.gz" for page in clone.glob("Documentation/man/*.rst")})
    with gzip.open(tool / "share/man/man8/rocetel.8.gz", "rt") as page:
        check("CAP_NET_ADMIN" in page.read(), "an empty man page")
    eq({"bash-completion/completions/rocetel", "rocetel/rocetel.yaml",
        "rocetel/rules.yml", "rocetel/dashboard.json",
        "doc/rocetel/install.rst", "doc/rocetel/changelog.rst"} -
       files(tool / "share"), set(), "missing")


def test_dkms_has_the_sources():
    for kind in KINDS:
        tree = work / kind / f"dkms/usr/src/rocetel-{VERSION}"
        for name in "Kbuild", "kmod", "uapi":
            cmd(["diff", "-r", clone / name, tree / name])
        check(f'PACKAGE_VERSION="{VERSION}"' in read(tree / "dkms.conf"), kind)


def test_the_tool_runs():
    for kind in KINDS:
        tool = work / kind / "tool/usr/bin/rocetel"
        eq(cmd([tool, "-V"]).stdout, f"rocetel {VERSION}\n")
        eq(cmd_json([tool, "-j", "-f", work / "shot", "qp"]),
           ask(scene("cnps"), "qp"))


def serve_as_the_unit_does(kind):
    root = work / kind / "tool"
    unit, = root.rglob("rocetel.service")
    command = re.search(r"^ExecStart=(.*) \$ARGS$", read(unit), re.M)[1]
    (root / "etc/rocetel").mkdir(parents=True, exist_ok=True)
    write(root / "etc/rocetel/token", "s3cret\n")
    server = spawn(re.sub(r"(^| )/", rf"\1{root}/", command) +
                   f" listen 127.0.0.1:0 -f {work}/shot",
                   stderr=subprocess.PIPE)
    return int(re.search(r":(\d+)/metrics", server.stderr.readline())[1])


def test_the_service_guards_qps():
    for kind in KINDS:
        port = serve_as_the_unit_does(kind)
        for token in "", "wrong", "s3cret":
            text = get(port, token=token)
            check(Metrics(text).find("roce_port_info"), "no ports")
            eq([word in text for word in ("\nroce_qp", "\nroce_owner", "peer=",
                                          "ko2iblnd", "withheld 0")],
               [token == "s3cret"] * 5, (kind, token))


def test_the_shipped_prometheus_example_gets_qps():
    root = work / "deb/tool"
    target = serve_as_the_unit_does("deb")
    manual = read(root / "usr/share/doc/rocetel/monitoring.rst")
    config = textwrap.dedent(re.search(r"  rule_files:\n(  .*\n)*", manual)[0])
    for there, here in {
        "/etc/prometheus/rocetel.yml": root / "usr/share/rocetel/rules.yml",
        "/etc/prometheus/rocetel.token": root / "etc/rocetel/token",
        r"targets: .*": f'targets: ["127.0.0.1:{target}"]', r"\b15s": "1s",
    }.items():
        config, count = re.subn(there, str(here), config)
        eq(count, 1, there)
    write(work / "config", config)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    spawn(f"prometheus --config.file={work}/config --storage.tsdb.path={work}"
          f"/data --web.listen-address=127.0.0.1:{port}",
          stderr=subprocess.DEVNULL)
    query = urlencode({"query": 'roce_qp_info{peer!=""}'})
    wait_until(lambda: json.loads(get(port, f"/api/v1/query?{query}"))
               ["data"]["result"], "a QP's series", 120, interval=0.5)


main(setup)
