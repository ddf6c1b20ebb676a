# SPDX-License-Identifier: GPL-2.0
# The reader proper is lib, model, input, format and cmd. Each tool adds its
# folders under cmd and analysis. "make TOOLS=" builds the reader alone.
# fleet needs doctor and ecmp.

TOOLS ?= doctor ecmp fleet history monitor serve top track why

CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter -MMD -MP
override CPPFLAGS += -D_GNU_SOURCE -I. -I../uapi
override LDFLAGS += -Wl,--as-needed
override LDLIBS += -lmnl -lyajl -lm

objects = $(patsubst %.c,%.o,$(wildcard $(addsuffix /*.c,$1)))

# These need libraries of their own, so each is a program of its own.
SIBLINGS := $(filter serve top,$(TOOLS))
BUILT_IN := $(filter-out $(SIBLINGS),$(TOOLS))
BASE := $(call objects,lib model input format) cmd/main.o cmd/command.o

all: rocetel $(addprefix rocetel-,$(SIBLINGS))

rocetel: $(call objects,cmd $(if $(BUILT_IN),analysis) \
		$(foreach tool,$(BUILT_IN),cmd/$(tool) analysis/$(tool)))
rocetel-serve: $(call objects,cmd/serve) cmd/scrape.o
rocetel-serve: override LDLIBS += -lmicrohttpd -lz
rocetel-top: $(call objects,cmd/top)
rocetel-top: override LDLIBS += -lncursesw -ltinfo

rocetel rocetel-serve rocetel-top: $(BASE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

clean:
	rm -f rocetel rocetel-* */*.[od] */*/*.[od]

.PHONY: all clean

-include $(wildcard */*.d */*/*.d)
