# SPDX-License-Identifier: GPL-2.0

TEST_CFLAGS := -O2 -g -Wall -Wextra

# What selftests/run builds first. Other *.mk files add to it.
test-programs: $(if $(wildcard userspace/Makefile),userspace) build/bin/spin

build/bin/spin: selftests/vm/spin.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -o $@ $<

.PHONY: test-programs

# A guest that waits for a core takes the wait for a slow driver, and polls
# less often. So each has a core, and builds get only what the guests leave.
JOBS ?= $(shell nproc)

test-packages:
	@selftests/vm/install.sh

check: test-packages
	@selftests/run -j $(JOBS) --check

test: test-packages
	@selftests/run -j $(JOBS) $(if $(SAVE_TIMES),--save-times)

far-packages:
	@selftests/vm/install.sh far/kernels

matrix: test-packages far-packages
	@JOBS=$(JOBS) selftests/vm/matrix.sh

test-all: matrix
	@selftests/run -j $(JOBS) --everywhere

lint: test-packages
	@selftests/lint $(FILES)

.PHONY: test-packages far-packages check test matrix test-all lint

STRESS_KERNELS ?= 6.12 racy sanitizer

stress: test-packages
	@ROCETEL_STRESS=long selftests/run -j $(JOBS) --timeout 7200 \
		--boot slub_debug=FZP $(addprefix -k ,$(STRESS_KERNELS)) \
		safety/stress mlx5/stress
	@selftests/run safety/crowd

.PHONY: stress
