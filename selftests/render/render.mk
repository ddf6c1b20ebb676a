# SPDX-License-Identifier: GPL-2.0

RENDER_SOURCES := selftests/render/render.c \
	$(wildcard userspace/lib/*.c userspace/model/*.c userspace/format/*.c)

test-programs: build/bin/render

build/bin/render: $(RENDER_SOURCES) $(wildcard userspace/*/*.h uapi/*.h)
	@mkdir -p $(@D)
	$(CC) -g -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -Iuserspace -Iuapi -o $@ $(RENDER_SOURCES) \
		-lmnl -lyajl -lm
