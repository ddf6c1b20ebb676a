# SPDX-License-Identifier: GPL-2.0
# It uses only the macros that rpm itself has, so that Debian can build it too.
%global debug_package %{nil}
%global units /usr/lib/systemd/system

Name:           rocetel
Version:        0.2.0
Release:        1%{?dist}
Summary:        RoCE congestion telemetry - tool and Prometheus exporter
License:        GPL-2.0-only
Source0:        rocetel-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  libmicrohttpd-devel
BuildRequires:  libmnl-devel
BuildRequires:  make
BuildRequires:  ncurses-devel
BuildRequires:  python3-docutils
BuildRequires:  yajl-devel
BuildRequires:  zlib-devel
Requires(post): coreutils shadow-utils
Recommends:     rocetel-dkms

%description
rocetel shows the PFC pauses, ECN marks, congestion notifications and loss of
each RoCE port, priority and queue pair, and which job and peer they concern.

This package holds the command, the exporter's service, alert rules, Grafana
dashboards, and the header and specification of the netlink family.

%package dkms
Summary:        RoCE congestion telemetry - kernel module source for DKMS
BuildArch:      noarch
Requires:       dkms kmod
Requires(preun): dkms
Recommends:     rocetel

%description dkms
This package builds rocetel's kernel module for every kernel whose headers are
installed, and loads it at boot.

%prep
%setup -q

%build
%set_build_flags
make -C userspace clean
%make_build userspace man

%install
make install-tool install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix} \
	UNITDIR=%{units}

# systemctl fails where systemd does not run, as when an image is made.
%post
%{_datadir}/rocetel/make-token || exit
systemctl daemon-reload || :
if [ $1 = 1 ]; then
	systemctl enable rocetel.service || :
	systemctl start rocetel.service || :
else
	systemctl try-restart rocetel.service || :
fi

%preun
if [ $1 = 0 ]; then
	systemctl stop rocetel.service || :
	systemctl disable rocetel.service || :
fi

%post dkms
[ $1 != 1 ] || systemctl enable rocetel-module.service || :

# A reload would lose the counters and the paths of open QPs, so an upgrade
# leaves the old module running.
%preun dkms
if [ $1 = 0 ]; then
	systemctl stop rocetel-module.service || :
	systemctl disable rocetel-module.service || :
fi
dkms remove --all rocetel/%{version} || :

# In an upgrade, only this runs after the old package has removed its module.
%posttrans dkms
dkms add rocetel/%{version}
for kernel in $(ls /lib/modules); do
	[ ! -e /lib/modules/$kernel/build/Makefile ] ||
		dkms install rocetel/%{version} -k $kernel
done
systemctl daemon-reload || :
if systemctl -q is-enabled rocetel-module.service; then
	systemctl start rocetel-module.service || :
fi

%files
%license COPYING
%{_bindir}/rocetel*
%{_includedir}/linux/rocetel.h
%{_mandir}/man8/rocetel*
%{_datadir}/bash-completion/completions/rocetel
%doc %{_datadir}/doc/rocetel
%{_datadir}/rocetel
%exclude %{_datadir}/rocetel/openibd
%{units}/rocetel.service

%files dkms
/usr/src/rocetel-%{version}
%dir %{_datadir}/rocetel
%{_datadir}/rocetel/openibd
%{units}/rocetel-module.service
%{units}/rocetel-rebuild.service
