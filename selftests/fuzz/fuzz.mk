# SPDX-License-Identifier: GPL-2.0

FUZZ_RUNS ?= 100000000
FUZZ_SEED ?= 1
FUZZ_CFLAGS := -O2 -g -Wall -Wextra -Werror -Ikmod/sources/tap \
	-fsanitize=address,undefined -fno-sanitize-recover=all

build/fuzz/parse: FUZZ_CFLAGS += -fsanitize=fuzzer
build/fuzz/%: selftests/fuzz/%.c kmod/sources/tap/parse.c kmod/sources/tap/parse.h
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -o $@ $(filter %.c,$^)

fuzz: build/fuzz/parse
	$< -runs=$(FUZZ_RUNS) -seed=$(FUZZ_SEED) -max_len=160 \
		-dict=selftests/fuzz/frames.dict -artifact_prefix=build/fuzz/

.PHONY: fuzz
