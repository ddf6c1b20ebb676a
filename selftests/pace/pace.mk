# SPDX-License-Identifier: GPL-2.0

PACE_SOURCES := selftests/pace/pace.c $(wildcard userspace/lib/*.c) \
	$(addprefix userspace/model/,pace.c row.c schema.c)

test-programs: build/bin/pace

build/bin/pace: $(PACE_SOURCES) $(wildcard userspace/*/*.h uapi/*.h)
	@mkdir -p $(@D)
	$(CC) -g -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -Iuserspace -Iuapi -o $@ $(PACE_SOURCES) -lmnl -lm
