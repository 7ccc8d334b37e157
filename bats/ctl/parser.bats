#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The tools' parser of definitions, against the module's.
# guest-kernel: any

load ../lib/ctl

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -e older.ko ]] || wait_until 5 rmmod perf_persistent || status=1
	return "$status"
}

@test "the tools and the module agree on random definitions" {
	echo 16M >"$PARAMETERS/max_memory"
	# This keeps the tracepoints registered, which is slow to undo.
	create "held $EMIT size=4K freeze_on=warn" slow-{runq,io,syscall}:1h
	two-parsers 2 "$EMIT" "$(<"$T/events/${EMIT/://}/id")"
}

@test "--size takes each unit that a definition does, for either producer" {
	local pair name=a

	for pair in 16KiB=16384 16kb=16384 8192B=8192 1MiB=1048576 5000=8192; do
		name+=a
		persist-ctl create "$name" -e "$EMIT" -C 0 --size "${pair%=*}"
		create_adopted "$name-opened" -e "$EMIT" -C 0 --size "${pair%=*}" --filter 'offset > 0'
		assert_attr "$name" buffer_size "${pair#*=}"
		assert_attr "$name-opened" buffer_size "${pair#*=}"
	done
}

@test "a size with an unknown unit, or beyond the limit, makes nothing" {
	local size

	for size in 1T 4Ki 4iB 1.5M; do
		run -2 persist-ctl create a -e "$EMIT" --size "$size" --filter 'offset > 0'
		assert_output --partial "--size needs a size such as 512K or 4M, up to 1G, not '$size'"
	done
	fails 'size=1T: size must be' apply - <<<'a cs size=1T'
	fails 'size=2GiB: size must be' create a -e cs --size 2GiB
	fails 'size must be' create a -e cs --size 18014398509481985K -p $$
	assert_no_events
}

# Every release knows every word so far, so this takes two from a copy of the real module.
@test "a word that the module lacks gets a message that says to reload it" {
	local -r module=/lib/modules/$(uname -r)/perf_persistent.ko
	local -r reload='the loaded module is older than these tools;*modprobe -r perf_persistent'

	requires "$module"
	forget-word period= <"$module" >one.ko
	forget-word callchain <one.ko >older.ko
	wait_until 5 rmmod perf_persistent
	insmod older.ko

	fails "period=2: unknown option*$reload" create a -e cs -c 2
	fails "callchain: unknown source or option; $reload" create a -e @profile
	fails ":1: period=2: unknown option*$reload" apply - <<<'a cs period=2'
	run -1 persist-ctl apply - <<<$'a cs peroid=2\nb cs calchain\nc no_such:event'
	refute_output --partial older
	assert_no_events

	persist-ctl create a -e "$EMIT" --size 8K
	emit -c 1 3
	assert_numbers a '[1,2,3]'
}
