#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compile the module for Debian's oldest kernel and for each series in its
# newest release: all for x86-64, and the two ends for arm64 too. Each is built
# in a root with that release's own compiler, as its users would build it.
#
# Usage: matrix.sh [TEXT]    only the kernels whose names hold TEXT
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
source_tree=${here%/selftests/vm}
# shellcheck source=selftests/vm/debian.sh
. "$here/debian.sh"

tools=(bash coreutils dash diffutils findutils gcc gcc-aarch64-linux-gnu grep
	libelf-dev make mawk perl python3 sed)
built=0

# The last release of each series, from the oldest to the newest.
releases() {
	apt-cache "${apt_options[@]}" pkgnames linux-headers- |
		sed -n 's/^linux-headers-\([0-9].*[0-9]\)-amd64$/\1/p' |
		sort -rV | sort -suV -t. -k1,2
}

make_root() {
	local kernel

	echo "matrix: fetching $*"
	rm -rf root
	unpack_root root amd64 "${tools[@]}"
	mkdir -p root/{dev,module,proc,tmp}
	ln -s mawk root/usr/bin/awk
	for kernel; do
		(cd root && unpack_headers "$kernel")
	done
}

compile() {
	local kernel=$1 tree=$source_tree/build/matrix/$1 cross=()

	echo "matrix: compiling for $kernel"
	rm -rf "$tree"
	mkdir -p "$tree"
	(cd "$source_tree" && find Kbuild kmod uapi -name Kbuild -o \
		-name '*.[ch]' | cpio --quiet -pd "$tree")
	[[ $kernel != *arm64 ]] || cross=(CROSS_COMPILE=aarch64-linux-gnu-)
	bwrap --ro-bind root / --bind "$tree" /module --dev /dev --tmpfs /tmp \
		--unshare-net --unshare-pid --proc /proc --die-with-parent \
		--clearenv --setenv PATH /usr/bin \
		make -s -j"${JOBS:-1}" -C "/usr/src/linux-headers-$kernel" \
		M=/module W=1 KCFLAGS='-Werror -g0' "${cross[@]}" \
		CONFIG_PAHOLE_VERSION=0 CONFIG_DEBUG_INFO_BTF_MODULES= modules
	built=$((built + 1))
}

for suites in bullseye "trixie trixie-backports"; do
	mkdir -p "$cache/matrix/${suites%% *}"
	cd "$cache/matrix/${suites%% *}"
	exec 9>lock
	flock 9
	# shellcheck disable=SC2086
	use_suites $suites
	mapfile -t series < <(releases)
	kernels=("${series[@]/%/-amd64}" "${series[-1]}-arm64:arm64")
	if [ "$(cat ready 2>/dev/null)" != "${kernels[*]} ${tools[*]}" ]; then
		rm -f ready
		make_root "${kernels[@]}"
		echo "${kernels[*]} ${tools[*]}" >ready
	fi
	for kernel in "${kernels[@]}"; do
		[[ $kernel != *"${1:-}"* ]] || compile "${kernel%:*}"
	done
done
echo "matrix: $built kernels compiled"
[ $built != 0 ]
