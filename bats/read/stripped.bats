#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names that are mangled, or that are not in a file's table of symbols.
# guest-kernel: any
# guest-programs: gopher

load ../lib/helpers
load ../lib/symbols

@test "Rust's names are as in the source, in both of its manglings, and an endless one stays as it is" {
	persist-ctl create a -e "$EMIT" -g
	actor-rust 2
	actor-old-rust 3
	actor-endless 4
	persist-ctl report a --folded >folded
	assert grep -qE ';main;shop::cart::total;syscall.* 2$' folded
	assert grep -qE ';main;shop::cart::Cart<T>::total;syscall.* 3$' folded
	assert grep -qE ';main;_RNvC1a1bINvC1a1bFGz+_EuE;syscall.* 4$' folded
}

@test "a stripped Go program has the names that its runtime keeps" {
	local program

	requires /usr/bin/gopher
	echo 2 >/proc/sys/kernel/randomize_va_space
	persist-ctl create a -e "$EMIT" -g
	gopher 3
	gopher-pie 3
	persist-ctl report a --folded >folded 2>notes
	assert_equal "$(<notes)" ''
	for program in gopher gopher-pie; do
		assert grep -qE "^$program;runtime.goexit;runtime.main;main.main;main.crunch;main.\(\*cart\).add;.*Syscall6.* 3$" folded
	done
}

@test "MiniDebugInfo names a stripped program" {
	persist-ctl create a -e "$EMIT" -g
	actor-mini 2
	reported a act_packed=2
	assert grep -q ';main;act_packed;' folded
}
