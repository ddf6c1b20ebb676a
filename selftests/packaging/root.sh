#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Put a clean Debian root in the cache, unless it is there, and print its
# folder. base/ is a host with systemd, DKMS and the 6.1 guest's headers.
# builder/ is a layer over it that can build and lint the packages.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
kernel=$("$here/../vm/kernel.sh" 6.1)
release=$(ls "$kernel/lib/modules")
dir=${kernel%/*}/debian
base=(ccache dkms systemd "linux-headers-$release")
mapfile -t builder < <(printf '%s\n' build-essential git lintian rpm
	sed -n '/^Build-Depends:/,/^[^ ]/s/^ \([a-z0-9-]*\).*/\1/p' \
		"$here/../../userspace/packaging/debian/control" |
		sed 's/debhelper-compat/debhelper/')

# Packages are downloaded into base/, so the tests need no network.
make_base() {
	local mirrors

	# shellcheck disable=SC2016
	mirrors=$(apt-get indextargets 'Origin: Debian' 'Identifier: Packages' \
		--format 'deb $(REPO_URI) $(RELEASE) main' |
		grep -v backports | sort -u)
	apt-get -qq download mmdebstrap
	dpkg-deb -x mmdebstrap_*.deb mmdebstrap
	# shellcheck disable=SC2016
	setpriv --bounding-set -sys_module unshare --mount --pid --fork \
		--mount-proc mmdebstrap/usr/bin/mmdebstrap --variant=apt \
		--mode=root --dpkgopt=force-unsafe-io --include="${base[*]}" \
		--skip=cleanup/apt \
		--customize-hook='rm -f "$1"/var/cache/apt/archives/*.deb' \
		--customize-hook="APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG \
			apt-get -qq -d install ${builder[*]}" \
		bookworm base - <<<"$mirrors"
	printf '#!/bin/sh\nexit 101\n' >base/usr/sbin/policy-rc.d
	chmod +x base/usr/sbin/policy-rc.d
	echo 'APT::Install-Recommends "false";' >base/etc/apt/apt.conf.d/lean
	# Of the kernel's own package, only what loading rocetel takes.
	(cd "$kernel/lib/modules/$release" &&
		cp --parents modules.order modules.builtin* \
			kernel/drivers/infiniband/core/ib_core.ko \
			"$dir/base/lib/modules/$release")
}

make_builder() {
	mkdir builder work merged
	unshare --mount sh -ec 'mount -t overlay overlay merged \
		-o lowerdir=base,upperdir=builder,workdir=work; "$@"' sh \
		"$here/enter.sh" merged apt-get -qq install "${builder[@]}"
	rm -r work merged mmdebstrap*
}

stamp="${base[*]} ${builder[*]}"
exec 9>"$dir.lock"
flock 9
if [ "$(cat "$dir/ready" 2>/dev/null)" != "$stamp" ]; then
	echo "root: making a clean Debian root; see $dir/log" >&2
	rm -rf --one-file-system "$dir"
	mkdir "$dir"
	cd "$dir"
	{
		make_base
		make_builder
	} >log 2>&1
	echo "$stamp" >ready
fi
echo "$dir"
