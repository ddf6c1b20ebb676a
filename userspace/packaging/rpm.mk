# SPDX-License-Identifier: GPL-2.0
# make rpm: build both packages in build/rpm/, from a copy of the sources.

# On Debian, rpm knows of no installed package, hence --nodeps.
rpm:
	rm -rf build/rpm
	mkdir -p build/rpm/SOURCES
	tar -czf build/rpm/SOURCES/rocetel-$(RELEASE).tar.gz \
		--transform 's,^,rocetel-$(RELEASE)/,S' $(SOURCES)
	env -u MAKEFLAGS -u MAKELEVEL rpmbuild -bb --nodeps \
		--define '_topdir $(CURDIR)/build/rpm' \
		--define '_rpmdir %{_topdir}' \
		--define '_rpmfilename %%{NVRA}.rpm' $(PACKAGING)/rocetel.spec
	@ls build/rpm/*.rpm

.PHONY: rpm
