#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guest and the helpers are what the other test files take them to be.

load ../lib/helpers

CPUS=/sys/devices/system/cpu

@test "guest: two CPUs are online on two nodes, and a third can join" {
	assert_equal "$(<$CPUS/online)" 0-1
	assert_equal "$(</sys/devices/system/node/has_memory)" 0-1
	assert [ -e $CPUS/cpu1/node1 ]
	echo 1 >$CPUS/cpu2/online
	run -0 taskset -c 2 cut -d' ' -f39 /proc/self/stat
	assert_output 2
}

@test "guest: it suspends to RAM and the clock wakes it" {
	requires suspend
	before=$(</sys/power/suspend_stats/success)
	echo +3 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
	assert_equal "$(</sys/power/suspend_stats/success)" $((before + 1))
	assert_equal "$(<$CPUS/online)" 0-1
}

@test "guest: the user nobody runs programs and has no privilege" {
	run -0 setpriv --reuid nobody --regid nogroup --clear-groups \
		dash -c 'id -un; echo 1 | jq .+1; test ! -w /proc/sys/kernel/hostname'
	assert_output $'nobody\n2'
}

@test "guest: the test module brings a tracepoint and takes it away" {
	modprobe test_tracepoint
	echo 1 >"$T/events/test_tracepoint/test_hit/enable"
	echo 42 >/sys/module/test_tracepoint/parameters/hit
	echo 0 >"$T/events/test_tracepoint/test_hit/enable"
	grep 'test_hit: value=42' "$T/trace"
	rmmod test_tracepoint
	assert [ ! -e "$T/events/test_tracepoint/test_hit" ]
}

@test "emit: stock perf sees its numbered records and whole call chains" {
	perf record -q -g --no-bpf-event -e "$EMIT" emit -c 1 -n numbers -t 5 -s 16 2
	run -0 perf script -F comm,trace,ip,sym
	assert_line --regexp 'numbers +fd: 0x0*5, offset: 0x0*10, len: 0x0*75, advice: 0x0+$'
	assert_line --regexp 'numbers +fd: 0x0*5, offset: 0x0*11, len: 0x0*7c, advice: 0x0+$'
	# On arm64 perf adds the caller from the link register, though the chain has it.
	assert_output --regexp 'emit_one([[:space:][:xdigit:]]+emit_all){1,2}[[:space:][:xdigit:]]+main'
}

@test "emit: an endless run reports its count on SIGTERM" {
	emit -d 1000 0 >count &
	wait_until 10 grep -q '^SigCgt:.*4000$' "/proc/$!/status"
	sleep 0.1
	kill $!
	wait
	assert [ "$(<count)" -gt 0 ]
}

@test "helpers: teardown ends daemons and takes the third CPU offline" {
	(setsid emit -n daemon -d 1000 0 &)
	wait_until 10 pgrep -x daemon
	echo 1 >$CPUS/cpu2/online
	common_teardown
	run -1 pgrep -x -r R,S,D daemon
	assert_equal "$(<$CPUS/online)" 0-1
}

@test "helpers: teardown releases detached events and objects to a held one" {
	echo "dropped $EMIT" >"$P/create"
	exec {held}>/dev/persistent-control
	echo "held $EMIT" >&"$held"
	status=0
	common_teardown 2>complaint || status=$?
	exec {held}>&-
	assert_equal "$status" 1
	assert_equal "$(<complaint)" "events left behind: $P/instances/held"
}

@test "helpers: a failure is reported with its line" {
	printf '%s\n' "load /bats/lib/helpers" 'setup() { :; }' 'teardown() { :; }' \
		'@test "inner" {' true 'assert_equal 1 2' true '}' >inner.bats
	run -1 bats --tap inner.bats
	assert_line 'not ok 1 inner'
	assert_line --partial 'inner.bats, line 6)'
}

@test "helpers: wait_until gives up and names the command" {
	run -1 wait_until 0 test -e missing
	assert_output 'still false after 0 s: test -e missing'
}

is_there_next_time() {
	[[ $(<later) == here ]] || ! echo here >later
}

@test "guest: wait_until outlasts a missing file, and leaves errexit on" {
	wait_until 30 is_there_next_time
	assert_regex "$-" e
}
