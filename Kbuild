# SPDX-License-Identifier: GPL-2.0
obj-m := rocetel.o
sources := $(filter-out %/rocetel_mlx5.c, \
	     $(wildcard $(addprefix $(src)/kmod/,*.c */*.c */*/*.c)))

ccflags-y := -I$(src)/kmod -I$(src)/uapi -I$(obj) \
	     -D'pr_fmt(fmt)="rocetel: " fmt' \
	     -std=gnu11

# The packet tap needs netfilter's hooks. ROCETEL_TAP=n leaves it out anyway.
ROCETEL_TAP ?= $(and $(CONFIG_NETFILTER_INGRESS),$(CONFIG_NETFILTER_EGRESS))
ifeq ($(ROCETEL_TAP),y)
ccflags-y += -DROCETEL_TAP
else
sources := $(filter-out $(src)/kmod/sources/tap/%,$(sources))
endif
rocetel-y := $(patsubst $(src)/%.c,%.o,$(sort $(sources)))

# NVIDIA DOCA/OFED replaces the RDMA core, with other structure layouts.
# OFED_DIR=none builds for the kernel's own core even where OFED is installed.
OFED_DIR ?= $(patsubst %/Module.symvers,%,$(firstword $(wildcard \
	/usr/src/ofa_kernel/$(UTS_MACHINE)/$(KERNELRELEASE)/Module.symvers \
	/usr/src/ofa_kernel/default/Module.symvers)))
rdma-symvers := $(objtree)/Module.symvers
ifneq ($(filter-out none,$(OFED_DIR)),)
rdma-symvers := $(OFED_DIR)/Module.symvers
ifeq ($(wildcard $(rdma-symvers)),)
$(error OFED_DIR=$(OFED_DIR) has no Module.symvers: name the ofa_kernel folder)
endif
KBUILD_EXTRA_SYMBOLS += $(rdma-symvers)
# OFED builds itself with some of the kernel's options turned off, and its
# layouts depend on them. The first two flags turn off the same.
LINUXINCLUDE := -D__OFED_BUILD__ \
		-include $(objtree)/include/generated/autoconf.h \
		-I$(OFED_DIR)/include -I$(OFED_DIR)/include/uapi \
		$(LINUXINCLUDE) \
		$(addprefix -include ,$(wildcard \
			$(OFED_DIR)/include/linux/compat-2.6.h))
endif

# This small module is the only one that links to mlx5_core.
obj-m += $(if $(wildcard $(src)/kmod/compat/rocetel_mlx5.c),rocetel_mlx5.o)
rocetel_mlx5-y := kmod/compat/rocetel_mlx5.o

# Define ROCETEL_HAS_ for each section of features.h that compiles, and for each
# of these functions that is exported. OFED has taken HAVE_ for its own. The
# first probe asks nothing, lest a broken compiler be taken for an old kernel.
rdma-exports := rdma_restrack_begin_del ib_create_qp_user mlx5_cmd_do
probe = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(KBUILD_CFLAGS) -DKBUILD_MODNAME='"rocetel"' -w -fsyntax-only -x c $<
exported = grep -ow $(addprefix -e ,$1) $2 | \
	sed 's/.*/$(pound)define ROCETEL_HAS_\U&/'
quiet_cmd_features = PROBE   $@
      cmd_features = \
	$(probe); \
	if ! $(probe) -DMINIMUM 2>/dev/null; \
	then echo "rocetel needs Linux 5.10 or later" >&2; exit 1; fi; \
	for f in $$(sed -n 's/.*defined(PROBE_\(.*\))/\1/p' $<); do \
		if $(probe) -DPROBE_$$f 2>/dev/null; \
		then echo "$(pound)define ROCETEL_HAS_$$f"; fi; \
	done >$@; \
	$(call exported,$(rdma-exports),$(rdma-symvers)) >>$@; \
	$(call exported,mmput_async,$(objtree)/Module.symvers) >>$@

$(obj)/rocetel_features.h: $(src)/kmod/compat/features.h FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(rocetel-y) $(rocetel_mlx5-y)): $(obj)/rocetel_features.h
targets += rocetel_features.h
clean-files += rocetel_features.h
