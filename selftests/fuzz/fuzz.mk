# SPDX-License-Identifier: GPL-2.0

FUZZ_RUNS ?= 100000000
FUZZ_SEED ?= 1
FUZZ_CFLAGS := -O2 -g -Wall -Wextra -Werror -Ikmod/sources/tap \
	-fsanitize=address,undefined -fno-sanitize-recover=all

build/fuzz/parse: FUZZ_CFLAGS += -fsanitize=fuzzer
build/fuzz/%: selftests/fuzz/%.c kmod/sources/tap/parse.c kmod/sources/tap/parse.h
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -o $@ $(filter %.c,$^)

fuzz: fuzz-frames fuzz-devx fuzz-load

fuzz-frames: build/fuzz/parse
	$< -runs=$(FUZZ_RUNS) -seed=$(FUZZ_SEED) -max_len=160 \
		-dict=selftests/fuzz/frames.dict -artifact_prefix=build/fuzz/

build/fuzz/devx: selftests/fuzz/devx.c $(wildcard kmod/sources/devx/decode.*)
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer -Ikmod/sources/devx -Iuapi \
		-o $@ $(filter %.c,$^)

fuzz-devx: build/fuzz/devx
	$< -runs=$(FUZZ_RUNS) -seed=$(FUZZ_SEED) -max_len=600 -len_control=0 \
		-artifact_prefix=build/fuzz/

LOAD_RUNS ?= 2000000
LOAD_SOURCES := selftests/fuzz/load.c userspace/cmd/ecmp/merge.c \
	userspace/cmd/ecmp/print.c $(wildcard $(patsubst %,userspace/%/*.c, \
	lib model input format analysis analysis/doctor analysis/ecmp))

# glibc's obstack macros align a pointer by adding it to NULL.
build/fuzz/load: $(LOAD_SOURCES) $(wildcard userspace/*/*.h userspace/*/*/*.h)
	@mkdir -p $(@D)/documents
	clang -O1 -g -D_GNU_SOURCE -Iuserspace -Iuapi -o $@ $(LOAD_SOURCES) \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-fno-sanitize=pointer-overflow -lmnl -lyajl -lm

fuzz-load: build/fuzz/load
	$< -runs=$(LOAD_RUNS) -seed=$(FUZZ_SEED) -max_len=4096 -close_fd_mask=1 \
		-artifact_prefix=build/fuzz/ build/fuzz/documents \
		selftests/fuzz/documents

.PHONY: fuzz fuzz-frames fuzz-devx fuzz-load
