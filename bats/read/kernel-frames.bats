#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# An address between two of the kernel's functions gets the name of the one that it belongs to.
# shellcheck disable=SC2016 # awk has variables too.

load ../lib/module

ENTRY='^(asm_sysvec_[a-z_]+|el1h_64_irq)[+]'

# first_bytes <FRAMES: how many of the frames that a timer interrupted are a function's first byte.
first_bytes() {
	awk -v entry="$ENTRY" 'follows && /[+]0x0$/ { n++ } { follows = $0 ~ entry } END { print n + 0 }'
}

# by_us ARGUMENT...: a frame a line.
by_us() {
	persist-ctl show "$@" | tr ' ' '\n' | grep 0x
}

# busybox has no symbols, so only the kernel's frames have names.
is_hit_at_first_bytes() {
	dd if=/dev/zero of=/dev/null bs=1 count=15000 2>/dev/null
	echo 0 >"$P/instances/t/enable"
	persist-ctl dump t -o t.data
	by_perf=$(perf script -i t.data -F ip,sym,symoff | awk '{ print $2 }' | first_bytes)
	((by_perf >= 3)) || { echo 1 >"$P/instances/t/enable" && false; }
}

@test "a function that is interrupted at its first byte keeps its name, as in perf" {
	create clock cpu-clock freq=999
	create t timer:hrtimer_expire_entry 'filter=(comm == "dd")' callchain size=2M
	wait_until 120 is_hit_at_first_bytes

	assert_equal "$(by_us t | first_bytes)" "$by_perf"
	assert_equal "$(by_us -i t.data | first_bytes)" "$by_perf"
}

@test "a function that ends in a call that never returns keeps its name" {
	create t sched:sched_process_exit 'filter=(comm == "dd")' callchain
	dd if=/dev/null 2>/dev/null
	persist-ctl report t --folded >folded
	grep -F 'sys_exit_group_[k];do_group_exit_[k];do_exit_[k]' folded
}
