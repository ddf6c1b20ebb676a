# SPDX-License-Identifier: GPL-2.0
"""Run the reader on the scenes that selftests/snapshots/record.py recorded."""

from __future__ import annotations

import gzip
import json
import os
import subprocess
from typing import Any

from .env import ROCETEL, ROOT
from .process import cmd

FOLDER = f"{ROOT}/selftests/snapshots"


def scene(name: str) -> Any:
    with gzip.open(f"{FOLDER}/{name}.json.gz") as file:
        return json.load(file)


def run(snapshot: Any, words: str = "", columns: int | str = "",
        check: bool = True) -> subprocess.CompletedProcess[str]:
    """The snapshot is an object from scene(), or the text of a file."""
    text = snapshot if isinstance(snapshot, str) else json.dumps(snapshot)
    return cmd(f"{ROCETEL} -f - {words}", input=text, check=check,
               env={**os.environ, "COLUMNS": str(columns)})


def ask(snapshot: Any, words: str = "") -> Any:
    """What -j prints. Doctor's exit status is no failure."""
    return json.loads(run(snapshot, f"-j {words}",
                          check="doctor" not in words).stdout)


def table(text: str) -> list[dict[str, str]]:
    titles, *lines = map(str.split, text.splitlines())
    return [dict(zip(titles, cells, strict=True)) for cells in lines]
