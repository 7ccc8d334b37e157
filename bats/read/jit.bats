#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names for JIT code, from /tmp/perf-PID.map.
# shellcheck disable=SC2016 # The inner shells expand these.

load ../lib/helpers
load ../lib/symbols

teardown() {
	rm -f /tmp/perf-*.map
	common_teardown
}

# For 'sh -c "$COMPILE" MAP STEP...': write that map, and become an actor. On a busy host
# a guest's ticks come late, and a file that is written at once would seem older than its writer.
export COMPILE='sleep 0.05; printf "$0" >/tmp/perf-$$.map; exec actor-pie "$@"'

# leaves: the innermost user frames, in order.
leaves() {
	persist-ctl show a --json | jq -r '.callchain | map(select(.kernel | not))[0] | .symbol // "?"' |
		paste -sd'|'
}

# next_pid PID: the next process gets it.
next_pid() {
	echo $(($1 - 1)) >/proc/sys/kernel/ns_last_pid
}

@test "every form of line names its code, the last for a place wins, and that outlasts the process" {
	local map='10000000 c py::resize:/app/img.py\n0x10000040 0xc LazyCompile:*a b (c) \033[1m\r\n'

	map+='nonsense\n\n10000080\n10000080 c\nffffffffffffffff ff wraps\n10000080 100 whole\n'
	map+='100000C0 40 first\n100000c0\t20\tsecond\n10000140 40 older\n10000130 20 no newline'
	persist-ctl create a -e "$EMIT" -g
	sh -c "$COMPILE" "$map" jit 0 jit 1 jit 2 jit 3 jit 4 jit 5 jit 6
	assert_equal "$(leaves)" $'py::resize:/app/img.py|LazyCompile:*a b (c) \e[1m|whole|second|whole|no newline|?'

	persist-ctl show a >shown
	assert grep -qE 'py::resize:/app/img.py\+0x[78] \[perf-[0-9]+\.map\] <- ' shown
	assert grep -qE 'whole\+0x8[78] ' shown
	refute grep $'\e' shown
	persist-ctl dump a -o a.data
	run -0 perf script -i a.data -F ip,sym,dso
	assert_output --regexp 'py::resize:/app/img.py \(/tmp/perf-[0-9]+\.map\)'
}

@test "the map of a pid's earlier or later owner gives no names" {
	local pid

	requires /proc/sys/kernel/ns_last_pid
	persist-ctl create a -e "$EMIT" -g
	sh -c "$COMPILE" '10000000 40 act_first\n' jit 0 &
	pid=$!
	wait
	both a act_first=1

	next_pid "$pid"
	actor-pie jit 0 jit 0 stay &
	assert_equal $! "$pid"
	wait_until 10 test -e staying
	reported a '?=2 act_first=1'
	noted "/tmp/perf-$pid.map for process $pid: it is older than the process"
	persist-ctl dump a -o a.data 2>/dev/null
	scripted a.data '?=2 act_first=1'
	kill "$pid"
	wait "$pid" || :

	next_pid "$pid"
	# Its map has the time of the tick before it began.
	sh -c 'echo 10000000 40 act_third >"$0"; backdate $$ "$0"; exec actor-pie jit 0' "/tmp/perf-$pid.map" &
	assert_equal $! "$pid"
	wait
	both a '?=3 act_third=1'
	noted 'a later program with the same pid'
}

@test "a map counts only if it is root's or the process's own user's" {
	local pid nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

	persist-ctl create a -e "$EMIT" -g
	"${nobody[@]}" sh -c "$COMPILE" '10000000 40 act_own\n' jit 0
	actor-pie jit 0 jit 0 stay &
	pid=$!
	wait_until 10 test -e staying
	"${nobody[@]}" sh -c "echo 10000000 40 act_planted >/tmp/perf-$pid.map"
	both a '?=2 act_own=1'
	noted "/tmp/perf-$pid.map for process $pid: it belongs neither to root"

	rm "/tmp/perf-$pid.map"
	echo 10000000 40 act_late >roots
	"${nobody[@]}" ln -s "$PWD/roots" "/tmp/perf-$pid.map"
	both a '?=2 act_own=1'
	rm "/tmp/perf-$pid.map"
	mkfifo "/tmp/perf-$pid.map"
	both a '?=2 act_own=1'
	rm "/tmp/perf-$pid.map"
	cp roots "/tmp/perf-$pid.map"
	both a 'act_late=2 act_own=1'
}

@test "a container's map is found by its own pid in its own /tmp, while any of its processes lives" {
	local name

	persist-ctl create a -e "$EMIT" -g
	# In each, the actor is process 3.
	for name in one two; do
		unshare -mpf dash -c 'mount -t tmpfs none /tmp
			dash -c "$COMPILE" "10000000 40 act_$0\n" jit 0 $1
			exec actor-pie stay' "$name" "$([[ $name == one ]] || echo jit 0 stay)" &
		wait_until 10 test -e staying
		rm staying
	done
	echo 10000000 40 act_host >/tmp/perf-3.map
	reported a 'act_one=1 act_two=2'
}

@test "an adopted event has JIT names too, but none from before its process" {
	local pid

	requires /proc/sys/kernel/ns_last_pid
	opener a "config=$(<"$T/events/${EMIT/://}/id"),sample=$((0x427)),cpu=1,pages=16,names"
	mkfifo go
	taskset -c 1 actor-pie await go jit 0 &
	pid=$!
	exec {go}>go
	# As in $COMPILE.
	sleep 0.05
	echo 10000000 40 act_adopted >"/tmp/perf-$pid.map"
	exec {go}>&-
	wait
	both a act_adopted=1
	next_pid "$pid"
	taskset -c 1 actor-pie jit 0 &
	assert_equal $! "$pid"
	wait
	both a '?=1 act_adopted=1'
}
