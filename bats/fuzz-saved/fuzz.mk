# SPDX-License-Identifier: GPL-2.0
# 'make test-saved': fuzz the readers of files under ASan and UBSan. The top Makefile includes this.

sanitized := $(out)/sanitized
sanitizers := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
fuzzer_objects := $(patsubst %.c,$(out)/fuzzer/%.o,$(wildcard bats/fuzz-saved/*.c) bats/programs/lib/fuzz.c)

$(out)/fuzzer/%.o: %.c bats/fuzz-saved/fuzz.mk | guest-packages
	@mkdir -p $(@D)
	@$(CC) $(sanitizers) -Wall -Wextra -Werror -D_GNU_SOURCE= -I bats/programs -I scripts/persist-io \
		-I kernel/uapi -MMD -MP -c -o $@ $<
	@rm -f $(sanitized)/persist-io

-include $(wildcard $(fuzzer_objects:.o=.d))

# ASan cannot be linked statically. The fuzzer takes the place of main(), and calls it.
.PHONY: sanitized test-saved
sanitized: $(fuzzer_objects)
	@$(MAKE) -s $(jobs) -C scripts/persist-io O=$(sanitized) $(sanitized)/persist-io CFLAGS='$(sanitizers)' \
		ldflags='-Wl,--wrap=dlopen,--wrap=main $(fuzzer_objects)'

test-saved: guest sanitized
	@bats/fuzz-saved/run '$(or $(KERNEL),6.12)' $(sanitized)/persist-io
