#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Let go of ib_core when DOCA/OFED's openibd script is run without systemd.
[ ! -d /sys/module/rocetel_mlx5 ] || rmmod rocetel_mlx5
[ ! -d /sys/module/rocetel ] || rmmod rocetel
