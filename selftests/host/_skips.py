# SPDX-License-Identifier: GPL-2.0
"""A file whose run must fail. runner.py sees that it does."""

from lib import Skip, main


def test_passes():
    pass


def test_skips():
    raise Skip("no reason")


main()
