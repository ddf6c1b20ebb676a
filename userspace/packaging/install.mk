# SPDX-License-Identifier: GPL-2.0
# make install and make uninstall. The top Makefile reads this.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
RST2MAN ?= rst2man

PROGRAMS := rocetel rocetel-serve rocetel-top
PACKAGING := userspace/packaging
RELEASE := $(shell sed -n 's/.*define ROCETEL_VERSION "\(.*\)"/\1/p' \
	     kmod/model/status.h)
# What a package is built from.
SOURCES := Makefile Kbuild COPYING kmod uapi userspace Documentation
MAN_PAGES := $(patsubst Documentation/man/%.rst,build/man/%.8, \
	       $(wildcard Documentation/man/*.rst))

# modprobe and DKMS look in fixed places, whatever PREFIX is.
MODULES_DIR := /lib/modules
DKMS_DIR := /usr/src/rocetel-$(RELEASE)
TARGET_KERNEL = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		  "$(KDIR)/include/generated/utsrelease.h")

# $(call put,MODE,FILES,FOLDER) and $(call drop,MODE,FILES,FOLDER)
put = install -D -m $1 -t "$(DESTDIR)$(strip $3)" $2
drop = rm -f $(foreach file,$(notdir $2),"$(DESTDIR)$(strip $3)/$(file)")

# Each list takes put or drop, so that uninstall cannot miss a file.
define tool-files
$(call $1,755,$(addprefix userspace/,$(PROGRAMS)),$(BINDIR))
$(call $1,644,$(MAN_PAGES),$(MANDIR)/man8)
$(call $1,644,$(PACKAGING)/completion/rocetel, \
	$(DATADIR)/bash-completion/completions)
$(call $1,644,uapi/linux/rocetel.h,$(INCLUDEDIR)/linux)
$(call $1,644,Documentation/netlink/specs/rocetel.yaml \
	$(addprefix $(PACKAGING)/monitoring/,rules.yml dashboard.json \
		fleet-dashboard.json), \
	$(DATADIR)/rocetel)
$(call $1,755,$(PACKAGING)/make-token,$(DATADIR)/rocetel)
$(call $1,644,$(wildcard Documentation/*.rst),$(DATADIR)/doc/rocetel)
$(call $1,644,$(PACKAGING)/example.c,$(DATADIR)/doc/rocetel/examples)
$(call $1,644,$(PACKAGING)/systemd/rocetel.service,$(UNITDIR))
endef

define boot-files
$(call $1,644,$(PACKAGING)/systemd/rocetel-module.service,$(UNITDIR))
$(call $1,755,$(wildcard $(PACKAGING)/openibd/*),$(DATADIR)/rocetel/openibd)
endef

define dkms-files
$(call $1,644,$(PACKAGING)/dkms.conf,$(DKMS_DIR))
$(call $1,755,$(PACKAGING)/rebuild,$(DKMS_DIR))
$(call $1,644,$(PACKAGING)/systemd/rocetel-rebuild.service,$(UNITDIR))
endef

man: $(MAN_PAGES)

build/man/%.8: Documentation/man/%.rst
	@command -v $(RST2MAN) >/dev/null || { \
		echo "The man pages need $(RST2MAN):" \
		     "install python3-docutils." >&2; \
		exit 1; }
	@mkdir -p $(@D)
	$(RST2MAN) --halt=warning --strip-comments $< $@

install: install-tool install-module

install-tool: userspace man
	$(call tool-files,put)
	sed -i 's|@BINDIR@|$(BINDIR)|' "$(DESTDIR)$(UNITDIR)/rocetel.service"
	$(if $(DESTDIR),,[ $$(id -u) != 0 ] || $(PACKAGING)/make-token)

install-boot:
	$(call boot-files,put)

install-module: module install-boot
	$(call put,644,rocetel.ko rocetel_mlx5.ko, \
		$(MODULES_DIR)/$(TARGET_KERNEL)/updates)
	$(if $(DESTDIR),,depmod $(TARGET_KERNEL))

install-dkms: install-boot
	rm -rf "$(DESTDIR)$(DKMS_DIR)"
	for file in Kbuild $$(find kmod uapi -name '*.[ch]'); do \
		install -D -m 644 $$file "$(DESTDIR)$(DKMS_DIR)/$$file" || exit; \
	done
	$(call dkms-files,put)
	sed -i 's/@VERSION@/$(RELEASE)/g' "$(DESTDIR)$(DKMS_DIR)/dkms.conf" \
		"$(DESTDIR)$(UNITDIR)/rocetel-rebuild.service"

uninstall:
	@test ! -d "$(DESTDIR)/var/lib/dkms/rocetel/$(RELEASE)" || { \
		echo "DKMS still needs $(DKMS_DIR): first run" \
		     "\"dkms remove --all rocetel/$(RELEASE)\"." >&2; \
		exit 1; }
	$(call tool-files,drop)
	$(call boot-files,drop)
	$(call dkms-files,drop)
	rm -rf "$(DESTDIR)$(DKMS_DIR)" "$(DESTDIR)/etc/rocetel"
	for folder in rocetel/openibd rocetel doc/rocetel/examples doc/rocetel; \
	do rmdir "$(DESTDIR)$(DATADIR)/$$folder" 2>/dev/null || true; done
	for module in "$(DESTDIR)$(MODULES_DIR)"/*/updates/rocetel*.ko; do \
		test -e "$$module" || continue; \
		rm "$$module" || exit; \
		$(if $(DESTDIR),,depmod $$(basename $${module%/updates/*});) \
	done

.PHONY: man install install-tool install-boot install-module install-dkms
.PHONY: uninstall
