#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run a command in a root, where it has no network, cannot load a module and
# leaves no process behind. Builds there take one core, as other tests do, and
# save time by leaving debug information out of modules. Every way to install
# compiles the same files, so ccache keeps them.
#
# Usage: enter.sh ROOT COMMAND...
set -euo pipefail

root=$1
shift
exec env -i \
	PATH=/usr/lib/ccache:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin \
	HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
	OMP_NUM_THREADS=1 KCFLAGS=-g0 DEB_BUILD_OPTIONS=parallel=1 \
	DEBIAN_KERNEL_USE_CCACHE=1 CCACHE_DIR=/ccache CCACHE_MAXSIZE=500M \
	CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1 \
	CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime \
	setpriv --bounding-set -sys_module \
	unshare --net --ipc --uts --pid --kill-child --root="$root" \
	--mount-proc "$@"
