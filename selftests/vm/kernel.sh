#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Put a guest kernel in the cache, unless it is there, and print its folder.
# The folder holds vmlinuz, build/ (for KDIR) and lib/modules/.
#
# Usage: kernel.sh 5.10 | 6.1 | 6.12 | arm64 | racy | sanitizer | tools
#   arm64  6.12 with 16K pages, and the guest's programs in root/
#   racy   the oldest 6.1 we test, which has the QP destroy race
#   tools  not a kernel: checkpatch and ynl, from the 6.12 source
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
# shellcheck source=selftests/vm/debian.sh
. "$here/debian.sh"
racy_release=6.1.0-50-amd64
arm64_packages=(bash busybox-static coreutils ethtool grep ibverbs-providers
	iproute2 kmod lib{ibverbs,microhttpd,mnl,ncurses,yajl}-dev mount nftables
	procps python3 tcpdump util-linux zlib1g-dev)

say() {
	echo "kernel: $*" >&2
}

stock() {
	local package=$1 release=${1%:*}

	say "fetching Debian's $release"
	unpack "linux-image-$package"
	unpack_headers "$package"
	[ -d lib/modules ] || ln -s usr/lib lib
	sed -i "s,/usr/src/,$dir/usr/src/," \
		"usr/src/linux-headers-$release/Makefile"
	ln -s "usr/src/linux-headers-$release" build
	ln -s "boot/vmlinuz-$release" vmlinuz
	/sbin/depmod -b . "$release"
}

current() {
	depends "$1" '^linux-image-' | sed 's/^linux-image-//'
}

racy() {
	local release=$racy_release

	if ! apt-cache show "linux-headers-$release" >/dev/null 2>&1; then
		release=$(apt-cache pkgnames linux-headers-6.1.0- |
			sed -n 's/^linux-headers-\(.*[0-9]-amd64\)$/\1/p' |
			sort -V | sed -n 1p)
		say "the archive has dropped $racy_release; trying $release"
	fi
	stock "$release"
	if grep -q rdma_restrack_begin_del build/Module.symvers; then
		say "$release does not have the QP destroy race"
		return 1
	fi
}

# Its own compiler is not in this release, and the usual one will do.
oldest() {
	use_suites bullseye
	stock "$(current linux-image-amd64)"
	sed -i 's/gcc-10/gcc/' build/.kernelvariables
	rm -r apt
}

arm64() {
	local link

	use_suites bookworm bookworm-backports
	stock "$(current linux-image-arm64-16k:arm64):arm64"
	unpack_root root arm64 "${arm64_packages[@]}"
	rm -r apt
	# The linker would follow these out of the root.
	find root/usr/lib -name '*.so' -lname '/*' | while read -r link; do
		ln -sfr "root$(readlink "$link")" "$link"
	done
	# A guest cannot write byte code, and compiles slowly.
	/usr/bin/python3 -m compileall -q root/usr/lib/python3.* >&2
}

sanitizer() {
	say "building Linux 7.3 with sanitizers: 10 minutes on two cores"
	use_suites trixie-backports
	unpack linux-source-7.3
	mkdir build
	tar -C build --strip-components=1 -xf usr/src/linux-source-7.3.tar.xz
	rm -r usr apt
	unset MAKEFLAGS MAKELEVEL
	# Checks slow both the build and the guest. So KASAN leaves out code that
	# seldom touches our memory, and UBSAN is for our modules alone.
	find build/{arch/x86,crypto,fs,mm,net/9p,security} \
		build/drivers/{acpi,pci,tty,virtio} -name debugfs -prune -o \
		-name Makefile -exec sed -i "\$a KASAN_SANITIZE := n" {} +
	echo "KASAN_SANITIZE_util.o := y" >>build/mm/Makefile
	# Guests run meanwhile, and must not be kept waiting.
	{
		make -C build tinyconfig &&
			cat "$here/sanitizer.config" >>build/.config &&
			make -C build olddefconfig &&
			nice -n 19 make -C build -j"$(nproc)" CFLAGS_UBSAN= \
				bzImage modules &&
			make -C build INSTALL_MOD_PATH="$dir" \
				DEPMOD=/sbin/depmod modules_install
	} >build.log 2>&1 || { tail -n 30 build.log >&2; return 1; }
	ln -s build/arch/x86/boot/bzImage vmlinuz
}

tools() {
	say "fetching checkpatch and ynl"
	unpack linux-source-6.12
	tar --strip-components=1 -xf usr/src/linux-source-6.12.tar.xz \
		linux-source-6.12/{scripts,tools/net/ynl,Documentation/netlink}
	rm -r usr
}

name=${1:?name a kernel}
dir=$cache/$name
case $name in
5.10 | 6.1 | 6.12 | racy | tools) stamp=$name ;;
arm64) stamp=${arm64_packages[*]} ;;
sanitizer) stamp=$(grep CONFIG_ "$here/sanitizer.config" | sort | sha256sum) ;;
*)
	say "no kernel '$name': choose 5.10, 6.1, 6.12, arm64, racy or" \
		sanitizer
	exit 1
	;;
esac

mkdir -p "$cache"
exec 9>"$dir.lock"
flock 9
if [ "$(cat "$dir/ready" 2>/dev/null)" != "$stamp" ]; then
	rm -rf "$dir"
	mkdir "$dir"
	cd "$dir"
	case $name in
	5.10) oldest ;;
	6.1) stock "$(current linux-image-amd64)" ;;
	6.12) stock "$(current linux-image-6.12-amd64)" ;;
	*) "$name" ;;
	esac
	echo "$stamp" >ready
fi
echo "$dir"
