#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Breakpoints made in the kernel. On arm64 one that samples would hit for ever, so it is refused.

load ../lib/module

CAUSE='this machine cannot sample a breakpoint made in the kernel; it takes mode=count, with no filter or cgroup'

teardown() {
	[[ ! -d /sys/module/test_breakpoint ]] || rmmod test_breakpoint
	common_teardown
}

write_thrice() {
	local value

	for value in 1 2 3; do
		echo "$value" >/sys/module/test_breakpoint/parameters/watched
	done
}

@test "a breakpoint made in the kernel samples each hit, but arm64 refuses it with the cause" {
	local mode pid=$BASHPID

	for mode in overwrite keep; do
		if [[ $HOSTTYPE == aarch64 ]]; then
			echo >"$P/error_log"
			run ! modprobe test_breakpoint options=mode=$mode
			assert_output --partial 'not supported'
			assert_regex "$(<"$P/error_log")" "error: $CAUSE: '5:0(x0)?'"
			assert_gone watch
		else
			modprobe test_breakpoint options=mode=$mode
			write_thrice
			assert_attr watch written 3
			run -0 --separate-stderr persist-ctl show watch --json
			assert_equal "$(jq -sc 'map(.pid)' <<<"$output")" "[$pid,$pid,$pid]"
			rmmod test_breakpoint
		fi
	done
}

@test "a breakpoint made in the kernel counts on every machine" {
	modprobe test_breakpoint options=mode=count
	write_thrice
	# On arm64 a write that is interrupted can hit again.
	if [[ $HOSTTYPE == aarch64 ]]; then
		assert_regex "$(attr watch count)" '^[3-6]$'
	else
		assert_attr watch count 3
	fi
}

@test "only arm64 refuses a definition for sampling a breakpoint, among other sources too" {
	if [[ $HOSTTYPE == aarch64 ]]; then
		refused "$P/create" 'b cs 5:0' 'not supported' "$CAUSE" 5:0
	else
		# It gets as far as perf, which misses the address that no definition can give.
		refused "$P/create" 'b cs 5:0' Invalid 'the CPU cannot watch that' 5:0
	fi
	assert_gone b
}

@test "mem: watches an address for the access that it names, and is refused if misspelled" {
	local variable function word filter='filter=(comm == "family")'

	family >addresses 3>&- &
	wait_until 30 test -s addresses
	read -r variable function <addresses
	# Other programs have those addresses too, but on arm64 nothing can tell them apart.
	if [[ $HOSTTYPE == aarch64 ]]; then
		refused "$P/create" "w mem:$variable/8:w $filter mode=count" 'not supported' 'with no filter' "mem:$variable/8:w"
		filter=
	fi
	create w "mem:$variable/8:w $filter mode=count"
	create x "mem:$function:x $filter mode=count"
	kill -USR1 $!
	wait $!
	for word in w x; do
		if [[ $HOSTTYPE == aarch64 ]]; then
			assert [ "$(attr $word count)" -ge 40 ]
		else
			assert_attr $word count 40
		fi
	done

	for word in mem: mem:x mem:8/ mem:8: mem:8:q mem:8:ww mem:8/4/4 mem:0x10000000000000000; do
		refused "$P/create" "b $word" Invalid 'a breakpoint is mem:ADDRESS' "$word"
	done
}
