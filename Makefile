# SPDX-License-Identifier: GPL-2.0
# 'make help' lists the targets; docs/dev/testing.md describes the guest's.

BUILD ?= .build
KDIR ?= /lib/modules/$(shell uname -r)/build
prefix ?= /usr/local

# Our variables mean something else to Kbuild, so sub-makes get only what is named.
MAKEOVERRIDES :=
MAKEFLAGS += --no-print-directory

# These two hold shell and regex text, whose '$' is not make's.
override CMD := $(value CMD)
override FILTER := $(value FILTER)

out := $(abspath $(BUILD))
vm := initramfs/vm

# Recipes delete things under $(out), and Kbuild cannot work in a path with blanks.
ifneq ($(words $(out)),1)
$(error BUILD must be a folder with no blanks in its full path, not '$(out)')
endif
ifneq ($(filter $(out:/=)/%,$(CURDIR)/),)
$(error BUILD must not contain the sources)
endif

export PERSIST_BUILD := $(out)
export CMD FILTER

# Debian's include/config/kernel.release is not what 'uname -r' prints.
release = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
module_dir = $(out)/module/$(release)
tools_make = $(MAKE) -C scripts/persist-io O=$(out)/tools
hooks_make = $(MAKE) -C initramfs/hooks
# Every CPU, unless the caller has chosen.
jobs = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all module tools install clean help lint test demo demo-crash shell run guest guest-root guest-packages
.PHONY: install-tools deb test-one test-all test-system test-perfetto stress stress-all bench bench-here blind-time
.DELETE_ON_ERROR:

all: module tools

include bats/programs/programs.mk
include bats/fuzz-saved/fuzz.mk

module:
	@$(vm)/build-module kernel $(KDIR) $(module_dir)

tools:
	@mkdir -p $(out)/tools
	@$(tools_make)

install: all install-tools
	install -D -m 644 $(module_dir)/perf_persistent.ko \
		$(DESTDIR)/lib/modules/$(release)/extra/perf_persistent.ko
	$(if $(DESTDIR),,depmod $(release))

install-tools: tools
	install -D -m 644 -t $(DESTDIR)$(prefix)/include/linux kernel/uapi/*.h
	@$(tools_make) install DESTDIR=$(abspath $(DESTDIR)) prefix=$(prefix)
	@$(hooks_make) install DESTDIR=$(abspath $(DESTDIR)) prefix=$(prefix)
	@$(MAKE) -C scripts/system install O=$(out)/tools DESTDIR=$(abspath $(DESTDIR)) prefix=$(prefix)

deb:
	@scripts/system/build-deb

clean:
	rm -rf $(out)

lint:
	@.ci/lint

test: guest
	@$(vm)/run-tests '$(or $(KERNEL),6.1 6.12)' $(or $(TESTS),$(sort $(wildcard bats/*/*.bats)))

test-one: guest
	$(if $(T),,$(error give T=FILE, as in T=read/show))
	@$(vm)/run-tests '$(or $(KERNEL),6.12)' $(T)

# Each names its kernel, since a KERNEL= given to this target would reach them all.
test-all:
	@$(vm)/run-parts 'stable:test,KERNEL=6.1 6.12' 'rt-backports:test,KERNEL=rt backports' \
		arm64:test,KERNEL=arm64 debug:test,KERNEL=debug,LEAN=1 builtin:test,KERNEL=builtin \
		packages:test-system,KERNEL=6.1 perfetto:test-perfetto,KERNEL=6.12 saved:test-saved,KERNEL=6.12

stress_tests := $(wildcard bats/stress/*.bats) bats/module/access.bats bats/read/output-errors.bats

stress: guest
	@STRESS='$(or $(STRESS),1800)' TIMEOUT='$(or $(TIMEOUT),1800)' \
		$(vm)/run-tests '$(or $(KERNEL),debug)' $(or $(TESTS),$(stress_tests))

# The long form of allocations.bats fails every allocation, whatever the seed, so once will do.
SEEDS ?= 1 2 3
seeded_tests := $(filter-out %/allocations.bats,$(wildcard bats/stress/*.bats))

stress-all:
	@$(vm)/run-parts $(foreach seed,$(firstword $(SEEDS)),seed-$(seed):stress,SEED=$(seed)) \
		$(foreach seed,$(filter-out $(firstword $(SEEDS)),$(SEEDS)), \
			'seed-$(seed):stress,SEED=$(seed),TESTS=$(or $(TESTS),$(seeded_tests))') \
		saved-long:test-saved,KERNEL=6.12,STRESS=$(or $(STRESS),6000)

test-system: deb $(out)/tsc-khz
	@$(vm)/need system
	@initramfs/system/run-tests '$(or $(KERNEL),6.1)'

test-perfetto: guest
	@initramfs/perfetto/run '$(or $(KERNEL),6.12)'

bench: guest
	@$(vm)/run-bench '$(or $(KERNEL),6.12)' $(PARTS)

bench-here: $(out)/programs/cost
	@PATH='$(out)/programs':"$$PATH" scripts/bench/run $(PARTS)

blind-time: guest
	@$(vm)/blind-time $(or $(KERNEL),6.12 builtin)

demo: guest
	@$(vm)/run-script '$(or $(KERNEL),6.12)' initramfs/demo

demo-crash: guest
	@$(vm)/run-crash '$(or $(KERNEL),6.12)' initramfs/demo-crash

shell: guest
	@$(vm)/run-script '$(or $(KERNEL),6.12)' --interactive

run: guest
	$(if $(CMD)$(SCRIPT),,$(error give CMD='COMMAND' or SCRIPT=FILE))
	@printf '%s\n' "$$CMD" >$(out)/command
	@$(vm)/run-script '$(or $(KERNEL),6.12)' $(or $(SCRIPT),$(out)/command)

# The part of the guest that is the same on every kernel. It is staged afresh,
# so that a deleted program does not linger.
guest: guest-packages
	@$(MAKE) -s $(jobs) BUILD=$(out) guest-root $(out)/tsc-khz

guest-root: $(out)/base.cpio $(programs)
	@rm -rf $(out)/root
	@mkdir -p $(out)/tools $(out)/root/usr/bin
	+@$(tools_make) -s install WERROR=1 DESTDIR=$(out)/root prefix=/usr
	+@$(hooks_make) -s install DESTDIR=$(out)/root prefix=/usr
	@cp $(programs) $(out)/root/usr/bin/

guest-packages:
	@$(vm)/need guest

# dpkg's status file changes whenever a program that the image copies may have.
$(out)/base.cpio: $(vm)/pack-base $(vm)/get-jq $(wildcard /var/lib/dpkg/status) | guest-packages
	@$(vm)/pack-base $@ $(TREE)

$(out)/tsc-khz: $(vm)/tsc-khz.c | guest-packages
	@mkdir -p $(@D)
	@$(CC) -O2 -Wall -Wextra -Werror -o $@ $<

define help_text
make [KDIR=HEADERS]   build the module and the tools (or: make module, make tools)
make install          install them; takes DESTDIR=, prefix= and KDIR=
make install-tools    install all but the module
make deb              build Debian packages, and check them with lintian
make demo             show a trace outliving its shell, and a stall caught, in a QEMU guest
make demo-crash       panic a QEMU guest and, after its reboot, show who did what just before
make test             run the tests in QEMU guests; takes
                        KERNEL="6.1 6.12"|rt|backports|arm64|debug|debug-rt|debug-backports|builtin|FOLDER
                        TESTS="module read/show ..."  FILTER=REGEX  SEED=N
                        FULL=1  LEAN=1  TIMEOUT=SECONDS  SERIAL=1  ACCEL=tcg|kvm
make test-one T=FILE  run one file, as in T=read/show, on 6.12; takes the same
make test-system      install the packages in a Debian root, and boot it; takes KERNEL=6.1|6.12
make test-perfetto    query a timeline in Perfetto's trace processor; needs micromamba
make test-saved       fuzz the readers of files under ASan, on the host; takes SEED=N  STRESS=SECONDS
make stress           race, fail allocations and fuzz on the debug kernel; takes SEED=N  STRESS=SECONDS
make stress-all       the same for 30 minutes with each of SEEDS="1 2 3"; takes KERNEL=
make test-all         test on 6.1, 6.12, rt, backports, arm64, debug and builtin, and test the packages
make bench            measure the cost beside ftrace and perf, in instructions; takes
                        KERNEL=  PARTS="writer sets all survive filters latency readers files archive processes size status events cpus"
make bench-here       the same in nanoseconds on this machine, as root with the module loaded
make blind-time       measure how much of a boot passes unrecorded
make shell            get a prompt in a guest; takes KERNEL=
make run CMD='...'    run a command, or SCRIPT=FILE, in a guest; takes KERNEL=
make lint             run the style checkers and static analysers
make clean            remove the build folder

Every output goes to BUILD=, which is $(BUILD).
endef

help:
	@:$(info $(help_text))
