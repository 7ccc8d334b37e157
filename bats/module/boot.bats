#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Events that start as the module loads, and those that other kernel code makes.

load ../lib/module

teardown() {
	[[ ! -d /sys/module/persistent_example ]] || rmmod persistent_example
	common_teardown
}

reload() {
	wait_until 10 rmmod perf_persistent
	dmesg -c >/dev/null
	modprobe perf_persistent "$@"
}

@test "create= starts detached events as the module loads" {
	reload "create=one,$EMIT,size=64k,mode=keep,cpus=0,1" "create=two,$EMIT,mode=count"
	emit -c 1 20
	assert_equal "$(<"$P/detached")" $'one\ntwo'
	assert_attr one origin boot
	assert_attr one definition "one $EMIT size=64K mode=keep cpus=0-1"
	assert_equal "$(tally one)" 'cpu=1 shown=20 lost=0 first=1 last=20'
	assert_attr two count 20
	run ! rmmod perf_persistent
}

@test "a bad create= is logged and skipped, and stops neither the others nor the module" {
	reload create create=nosuch,no:such "create=good,$EMIT" create=good,cs create=odd,cs,mode=x \
		create=huge,cs,size=1g "create=last,$EMIT"
	emit -c 0 3
	assert_equal "$(<"$P/detached")" $'good\nlast'
	assert_attr good count 3
	assert_attr last count 3
	assert_equal "$(grep -c ' error: ' "$P/error_log")" 5
	run dmesg
	assert_output --partial "create= refused 'nosuch,no:such': no:such: no such tracepoint"
	assert_output --partial 'mode=x: mode must be'
}

@test "the example module holds one event and leaves another behind" {
	modprobe persistent_example
	assert_attr knob-writes holders 'kernel 0 alive persistent_example'
	assert_attr knob-writes detached 0
	assert_attr knob-writes definition ''
	for value in 1 2 3; do
		echo "$value" >/sys/module/persistent_example/parameters/knob
	done
	# On arm64 the example only counts, and a write that is interrupted can hit again.
	if [[ $HOSTTYPE == aarch64 ]]; then
		assert_regex "$(attr knob-writes count)" '^[3-6]$'
	else
		assert_attr knob-writes written 3
		run -0 persist-ctl show knob-writes
		assert_equal "$(grep -c param_attr_store <<<"$output")" 3
	fi
	run -0 persist-ctl status knob-writes
	assert_output --partial persistent_example

	rmmod persistent_example
	assert_gone knob-writes
	assert_attr signals refcount 1
	echo 1 >"$P/instances/signals/clear"
	kill -WINCH "$BASHPID"
	assert_equal "$(persist-ctl show signals --json | jq -s 'map(select(.fields.sig == 28)) | length')" 1
}

@test "a breakpoint goes on after suspend, on the CPU that stays and on one that returns" {
	requires suspend
	modprobe persistent_example
	suspend_for 2
	sleep 0.1
	for cpu in 0 1; do
		taskset -c "$cpu" sh -c 'echo 5 >/sys/module/persistent_example/parameters/knob'
	done
	assert_attr knob-writes written 2
}

@test "a refusal reaches the kernel code that asked, and the log" {
	create knob-writes cs
	run ! modprobe persistent_example
	assert_gone signals
	run dmesg
	assert_output --regexp 'persistent_example refused .* an event called knob-writes exists'
}

@test "the backslash that GRUB puts before a quote is dropped" {
	rmmod perf_persistent
	modprobe perf_persistent "create=grub,$EMIT,filter=(comm==\\'mine\\')"
	emit -n mine 3
	emit 5
	assert_attr grub written 3
}
