# SPDX-License-Identifier: GPL-2.0
# The programs that the guest gets for tests, examples and measurements. The top Makefile includes
# this and sets $(out). $(programs) lists the results.
#
# NAME.c is a program, and so is a folder NAME/ with all its sources. Those in this folder may
# call what is in lib/.

OBJCOPY ?= objcopy

programs_dir := bats/programs
programs_rules := $(programs_dir)/programs.mk
program_flags := -O1 -g -fno-omit-frame-pointer -pthread -Wall -Wextra -Werror
program_lib := $(out)/objects/lib.a
programs :=

# $(call objects_of,PATTERNS)
objects_of = $(patsubst %.c,$(out)/objects/%.o,$(wildcard $1))

# $(call program,PATH,LIBRARY), for PATH.c or the folder PATH.
define program
programs += $(out)/programs/$(notdir $1)
$(out)/programs/$(notdir $1): $(call objects_of,$1.c $1/*.c) $2
endef

test_programs := $(filter-out %/lib %/actor %/versioned,$(sort $(basename $(wildcard $(programs_dir)/*.c)) \
	$(patsubst %/,%,$(dir $(wildcard $(programs_dir)/*/*.c)))))
lone_programs := $(basename $(wildcard docs/examples/*.c scripts/bench/*.c))
$(foreach path,$(test_programs),$(eval $(call program,$(path),$(program_lib))))
$(foreach path,$(lone_programs),$(eval $(call program,$(path))))

$(programs):
	@mkdir -p $(@D)
	@$(CC) -static $(program_flags) -o $@ $(filter %.o,$^) $(filter %.a,$^)

# A cross compiler knows which ar goes with it.
$(program_lib): $(call objects_of,$(programs_dir)/lib/*.c)
	@mkdir -p $(@D)
	@rm -f $@
	@$$($(CC) -print-prog-name=ar) rcs $@ $^

# The examples include the header by its installed name.
installed_header := $(out)/include/linux/perf_persistent.h
$(installed_header): kernel/uapi/perf_persistent.h
	@install -D -m 644 $< $@

$(out)/objects/%.o: %.c $(installed_header) $(programs_rules) | guest-packages
	@mkdir -p $(@D)
	@$(CC) $(program_flags) -I $(out)/include -I $(programs_dir) -MMD -MP -MT $@ -c -o $@ $<

-include $(wildcard $(patsubst %.o,%.d,$(call objects_of,$(programs_dir)/*.c \
	$(programs_dir)/*/*.c $(lone_programs:=.c))))

# The fuzzer of filters has the module's own parser and evaluator in it.
filter_objects := $(call objects_of,$(filter-out %/filter.c %/host.c,$(wildcard kernel/filter/*.c)))
$(out)/programs/fuzz-filter: $(filter_objects)
$(call objects_of,$(programs_dir)/fuzz-filter/*.c): program_flags += -I kernel
$(filter_objects): program_flags += -I kernel -include fuzz-filter/host.h \
	-Wno-missing-field-initializers -fsanitize=undefined -fsanitize-undefined-trap-on-error
-include $(wildcard $(filter_objects:.o=.d))

# And this one has persist-io's writer of timelines, without the functions that it never calls.
writer_objects := $(call objects_of,$(addprefix scripts/persist-io/,report/trace_events.c \
	base/buf.c base/escape.c base/json.c base/util.c))
$(out)/programs/slices: $(writer_objects)
$(out)/programs/slices: private program_flags += -Wl,--gc-sections
$(writer_objects) $(call objects_of,$(programs_dir)/slices.c): program_flags += -D_GNU_SOURCE \
	-I scripts/persist-io -I kernel/uapi -ffunction-sections
-include $(wildcard $(writer_objects:.o=.d))

# For the tests of symbols: one program in many forms. Two have other names at the same addresses.
actor-red := -no-pie -DACT=act_red
actor-blue := -no-pie -DACT=act_blue
actor-pie := -fPIE -pie -DACT=act_pie
actor-stripped := -fPIE -pie -DACT=act_hidden -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
actor-plugin.so := -fPIC -shared -s -DACT=_ZN6plugin3actEi
# Nothing but their names, which are as long, tells these two apart.
actor-tan := -no-pie -DACT=act_tan -Wl,--build-id=none
actor-sky := -no-pie -DACT=act_sky -Wl,--build-id=none
actor-mini := -fPIE -pie -DACT=act_packed
actor-bare := -fPIE -pie -DACT=act_bare -fomit-frame-pointer
actor-rust := -DACT=_RNvNtCs1a2B3c_4shop4cart5total
actor-old-rust := -DACT='_ZN4shop4cart13Cart$$LT$$T$$GT$$5total17h0123456789abcdefE'
# This one has 10^17 lifetimes, which libiberty counts one by one.
actor-endless := -DACT=_RNvC1a1bINvC1a1bFGzzzzzzzzzz_EuE
actors := $(addprefix $(out)/programs/actor-,red blue pie stripped plugin.so tan sky mini bare \
	rust old-rust endless)
programs += $(actors) $(out)/programs/actor.debug

$(actors): $(out)/programs/%: $(programs_dir)/actor/actor.c $(programs_rules) | guest-packages
	@mkdir -p $(@D)
	@$(CC) -O1 -fno-omit-frame-pointer -pthread -Wall -Wextra -Werror $($*) -o $@ $<
	@$(if $(filter actor-stripped,$*),$(OBJCOPY) --only-keep-debug $@ $(@D)/actor.debug && \
		$(OBJCOPY) --strip-all --add-gnu-debuglink=$(@D)/actor.debug $@)
	@$(if $(filter actor-mini,$*),$(OBJCOPY) --only-keep-debug $@ $@.symbols && xz -f $@.symbols && \
		$(OBJCOPY) --strip-all --add-section .gnu_debugdata=$@.symbols.xz $@)

$(out)/programs/actor.debug: $(out)/programs/actor-stripped ;

programs += $(out)/programs/versioned.so
$(out)/programs/versioned.so: $(wildcard $(programs_dir)/versioned/*) $(programs_rules) | guest-packages
	@mkdir -p $(@D)
	@$(CC) -O1 -Wall -Wextra -Werror -fPIC -shared -Wl,--version-script=$(filter %/versions,$^) \
		-o $@ $(filter %.c,$^)

.PHONY: programs
programs: $(programs)
