# SPDX-License-Identifier: GPL-2.0
# make [O=DIR] [WERROR=1]; make install [O=DIR] [DESTDIR=DIR] [prefix=DIR]

O ?= $(abspath ../../.build/persist-io)
prefix ?= /usr/local
bindir ?= $(prefix)/bin
# persist-ctl looks for its parts there.
partdir := $(dir $(bindir:/=))share/persist-ctl

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

# Without pkg-config, the library's usual place and name still work.
tep_cflags := $(shell $(PKG_CONFIG) --cflags libtraceevent 2>/dev/null || \
	echo -I/usr/include/traceevent)
tep_libs := $(shell $(PKG_CONFIG) --static --libs libtraceevent 2>/dev/null || \
	echo -ltraceevent)
elf_libs := $(shell $(PKG_CONFIG) --static --libs libelf zlib 2>/dev/null || echo -lelf -lz)
# The parts of libdw that we use need none of the libraries that pkg-config would add for it.
symbol_libs := -ldw -liberty -llzma
zstd_libs := $(shell $(PKG_CONFIG) --static --libs libzstd 2>/dev/null || echo -lzstd)
seccomp_cflags := $(shell $(PKG_CONFIG) --cflags libseccomp 2>/dev/null)
seccomp_libs := $(shell $(PKG_CONFIG) --static --libs libseccomp 2>/dev/null || echo -lseccomp)

cppflags := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote . -I../../kernel/uapi -I../../kernel \
	$(patsubst -I%,-isystem %,$(tep_cflags) $(seccomp_cflags))
cflags := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wwrite-strings \
	-Wformat=2 $(if $(filter 1,$(WERROR)),-Werror)
kernel_style := -Wno-missing-field-initializers -Wno-sign-compare
# libtraceevent refers to dlopen() for plugins, which we never load.
ldflags := -static -Wl,--wrap=dlopen -Wl,--gc-sections

# --where runs the module's own filters. The two files that are left out need the kernel.
language := $(filter-out filter.c host.c,$(notdir $(sort $(wildcard ../../kernel/filter/*.c))))
objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard */*.c)) $(language:%=select/language-%) crash/expand.c)

all: $(O)/persist-io $(O)/persist-vmcore

# libkdumpfile is a shared library only, so this is a program apart. An initramfs does without it.
$(O)/persist-vmcore: ../persist-vmcore/main.c crash/vmcore_protocol.h $(wildcard ../../kernel/uapi/*.h) Makefile
	$(CC) $(cppflags) $(CPPFLAGS) $(cflags) $(CFLAGS) $(LDFLAGS) -o $@ $< -lkdumpfile

$(O)/persist-io: $(objects)
	$(CC) $(CFLAGS) $(ldflags) $(LDFLAGS) -o $@ $^ $(tep_libs) $(symbol_libs) $(elf_libs) \
		$(seccomp_libs) $(zstd_libs) $(LDLIBS)

# None of these runs for each of many records, and every command pays for their size in resident memory.
cold := create/% symbols/lookup.o definition/% ras/% crash/old_% cmd/recover% status/json.o status/scope.o report/summary_%
$(addprefix $(O)/,$(cold)): tuning = -Os

$(O)/%.o: %.c Makefile $(wildcard */*.js)
	@mkdir -p $(@D)
	$(CC) $(cppflags) $(CPPFLAGS) $(cflags) $(CFLAGS) $(tuning) -MMD -MP -c -o $@ $<

$(O)/select/language-%.o: ../../kernel/filter/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(cppflags) -include select/where_host.h $(CPPFLAGS) $(cflags) $(kernel_style) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

# The module's own way from a compact record to perf's.
$(O)/crash/expand.o: ../../kernel/ring/expand.c Makefile
	@mkdir -p $(@D)
	$(CC) $(cppflags) -include base/util.h $(CPPFLAGS) $(cflags) $(kernel_style) $(CFLAGS) -MMD -MP -c -o $@ $<

install: all
	install -d '$(DESTDIR)$(bindir)' '$(DESTDIR)$(partdir)/sets'
	install -m 644 ../sets/*.set '$(DESTDIR)$(partdir)/sets'
	install -m 644 ../lib/*.sh ../config/*.conf '$(DESTDIR)$(partdir)'
	install -m 755 ../persist-ctl $(O)/persist-io $(O)/persist-vmcore '$(DESTDIR)$(bindir)'

clean:
	rm -f $(O)/persist-io $(O)/persist-vmcore $(objects) $(objects:.o=.d)

.PHONY: all install clean

-include $(objects:.o=.d)
