#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names that are mangled, or that are not in a file's table of symbols.
# guest-kernel: any
# guest-programs: gopher debuginfod/debuginfod-find+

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
	local program root='runtime.goexit;'

	requires /usr/bin/gopher
	echo 2 >/proc/sys/kernel/randomize_va_space
	persist-ctl create a -e "$EMIT" -g
	gopher 3
	gopher-pie 3
	persist-ctl report a --folded >folded 2>notes
	assert_equal "$(<notes)" ''
	# On arm64 the kernel's chain stops short of runtime.goexit.
	[[ $HOSTTYPE != aarch64 ]] || root=
	for program in gopher gopher-pie; do
		assert grep -qE "^$program;${root}runtime.main;main.main;main.crunch;main.\(\*cart\).add;.*Syscall6.* 3$" folded
	done
}

@test "MiniDebugInfo names a stripped program" {
	persist-ctl create a -e "$EMIT" -g
	actor-mini 2
	reported a act_packed=2
	assert grep -q ';main;act_packed;' folded
}

@test "debuginfod is asked only with --debuginfod, and its files must be of the same build" {
	local served=$PWD/server/buildid/0123456789abcdef0123456789abcdef01234567

	requires /usr/bin/debuginfod-find
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	mkdir -p "$served"
	cp /usr/bin/actor.debug "$served/debuginfo"
	cp /usr/bin/actor-stripped "$served/executable"
	cp /usr/bin/actor-stripped .
	persist-ctl create a -e "$EMIT" -g
	./actor-stripped 2

	both a '?=2'
	assert [ ! -e cache ]
	run -0 persist-ctl report a --folded --debuginfod
	assert_output --regexp ';main;act_hidden;syscall.* 2$'
	rm actor-stripped
	run -0 persist-ctl show a --debuginfod
	assert_output --regexp 'act_hidden\+0x[0-9a-f]+ \[actor-stripped\]'

	rm -r cache
	cp /usr/bin/actor-pie "$served/debuginfo"
	run -0 persist-ctl report a --folded --debuginfod
	refute_output --partial act_

	DEBUGINFOD_URLS='' run -1 persist-ctl dump a --debuginfod -o a.data
	assert_output --partial "needs the servers' addresses in DEBUGINFOD_URLS"
	mv /usr/bin/debuginfod-find .
	run persist-ctl report a --folded --debuginfod
	mv debuginfod-find /usr/bin
	assert_failure 1
	assert_output --partial 'needs debuginfod-find, from the package debuginfod'
}
