# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Unpack Debian's packages into the current folder, for kernel.sh and matrix.sh.

# shellcheck disable=SC2034
cache=${ROCETEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rocetel}
apt_options=()

# Reach another suite, and arm64, through private lists in ./apt, leaving the
# machine's alone.
use_suites() {
	local mirror suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
	mkdir -p apt/{lists,archives}/partial
	for suite; do
		echo "deb [arch=amd64,arm64 signed-by=$keyring] $mirror $suite main"
	done >apt/sources.list
	apt_options=(-o "Dir::Etc::sourcelist=$PWD/apt/sources.list"
		-o Dir::Etc::sourceparts=- -o "Dir::Cache=$PWD/apt"
		-o "Dir::State::lists=$PWD/apt/lists"
		-o Dir::State::status=/dev/null
		-o APT::Architectures::=amd64 -o APT::Architectures::=arm64)
	apt_get update
}

apt_get() {
	apt-get "${apt_options[@]}" -qq "$@" 2>download.log ||
		{ cat download.log >&2; return 1; }
}

# The first of a package's dependencies that matches, without its architecture.
depends() {
	apt-cache "${apt_options[@]}" depends "$1" | tr -d '<>' |
		sed 's/:arm64$//' | awk -v re="$2" '$2 ~ re && !seen++ { print $2 }'
}

extract() {
	local folder=$1 deb

	shift
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -C "$folder" -x --keep-directory-symlink
		rm "$deb"
	done
}

# Unpack, never install: a headers package would put its kernel in /boot.
unpack() {
	apt_get download "$@"
	extract . ./*.deb
}

# The kernel's build programs are this machine's, whatever they build for.
unpack_headers() {
	local headers=linux-headers-$1

	unpack "$headers" "$(depends "$headers" '-common$')" \
		"$(depends "$headers" '^linux-kbuild')"
}

# Usage: unpack_root FOLDER ARCHITECTURE PACKAGE...
unpack_root() {
	local folder=$1 architecture=$2

	shift 2
	mkdir -p "$folder"/usr/{bin,lib,lib64,sbin}
	ln -s usr/{bin,lib,lib64,sbin} "$folder"
	apt_get -o "APT::Architecture=$architecture" --download-only \
		--no-install-recommends install "$@" >/dev/null
	extract "$folder" apt/archives/*.deb
}
