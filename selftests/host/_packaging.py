# SPDX-License-Identifier: GPL-2.0
"""What the tests of packages and of OFED share."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from lib import ROOT, cmd, defer, read, write

VERSION = re.search(r'ROCETEL_VERSION "(.*)"',
                    read(f"{ROOT}/kmod/model/status.h"))[1]


def scratch():
    folder = tempfile.mkdtemp(dir="/var/tmp")
    defer(shutil.rmtree, folder)
    return Path(folder)


def keep_mounts_private():
    if not os.geteuid() and not os.environ.get("OWN_MOUNTS"):
        os.environ["OWN_MOUNTS"] = "yes"
        os.execvp("unshare", ["unshare", "--mount", sys.executable, *sys.argv])


def publish(repository):
    """Commit the files as they are now, so that edits are tested too."""
    git = ["git", "-C", ROOT, f"--git-dir={repository}", f"--work-tree={ROOT}",
           "-c", "user.name=test", "-c", "user.email=test@localhost"]
    cmd(["git", "init", "--bare", repository])
    cmd(git + ["add", "."])
    cmd(git + ["commit", "-m", "Test"])


def mock_ofed(tree, **crcs):
    """Headers that leave a mark, and symbols with these CRCs."""
    for name in "rdma", "linux", "generated":
        (tree / "include" / name).mkdir(parents=True, exist_ok=True)
    write(tree / "include/generated/autoconf.h",
          "#ifdef __OFED_BUILD__\n#undef CONFIG_AUXILIARY_BUS\n#else\n"
          "#include_next <generated/autoconf.h>\n#endif\n")
    write(tree / "include/linux/compat-2.6.h",
          f'#define COMPAT "{tree.name}"\n')
    write(tree / "include/rdma/ib_verbs.h",
          "#include_next <rdma/ib_verbs.h>\n#define HEADERS COMPAT\n")
    write(tree / "Module.symvers", "".join(
        f"{crc:#010x}\t{symbol}\tofed/core\tEXPORT_SYMBOL\t\n"
        for symbol, crc in crcs.items()))
