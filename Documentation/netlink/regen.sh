#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Generate the headers in uapi/ and the manual's list of counters from the spec.
# With --check, only compare.
set -euo pipefail

top=$(readlink -f "$(dirname "$0")/../..")
tools=$("$top/selftests/vm/kernel.sh" tools)
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

# The generator wants a kernel tree around the spec, and loops without one.
spec=$stage/Documentation/netlink/specs/rocetel.yaml
mkdir -p "${spec%/*}" "$stage/uapi/linux" "$stage/Documentation/man"
touch "$stage/MAINTAINERS"
cp "$top/Documentation/netlink/specs/rocetel.yaml" "$spec"
cp "$tools/Documentation/netlink/genetlink.yaml" "$stage/Documentation/netlink"

timeout 120 /usr/bin/python3 "$tools/tools/net/ynl/ynl-gen-c.py" --mode uapi \
	--header --spec "$spec" >"$stage/uapi/linux/rocetel.h"
tables=$top/Documentation/netlink/tables.py
names=Documentation/man/rocetel-counters.rst
"$tables" header "$spec" >"$stage/uapi/rocetel_tables.h"
"$tables" manual "$spec" >"$stage/$names"

if [ "${1:-}" = --check ]; then
	diff -ru "$top/uapi" "$stage/uapi"
	diff -u "$top/$names" "$stage/$names"
else
	cp -r "$stage/uapi" "$top"
	cp "$stage/$names" "$top/$names"
fi
