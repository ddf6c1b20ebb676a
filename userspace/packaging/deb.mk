# SPDX-License-Identifier: GPL-2.0
# make deb: build both packages in build/deb/, from a copy of the sources.

DEB_TREE = build/deb/rocetel-$(RELEASE)
DEB_DATE = $(shell git log -1 --format=%cD 2>/dev/null || date -R)
DEB_MAINTAINER = $(shell sed -n 's/^Maintainer: //p' \
		   $(PACKAGING)/debian/control)

deb:
	rm -rf build/deb
	mkdir -p $(DEB_TREE)
	cp -r $(SOURCES) $(PACKAGING)/debian $(DEB_TREE)
	printf '%s\n\n  * %s\n\n -- %s  %s\n' \
		'rocetel ($(RELEASE)) unstable; urgency=medium' \
		'Release $(RELEASE).' '$(DEB_MAINTAINER)' '$(DEB_DATE)' \
		>$(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL \
		dpkg-buildpackage --build=binary --no-sign
	@ls build/deb/*.deb

.PHONY: deb
