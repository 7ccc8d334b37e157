#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Stacks that lack their outer frames say so.
# guest-kernel: any
# shellcheck disable=SC2016 # The inner shell expands it.

load ../lib/helpers
load ../lib/symbols

teardown() {
	common_teardown || return
	wait_until 10 set_limit 127
}

# The sysctl is busy until perf has let go of the last event with call chains.
set_limit() {
	echo "$1" 2>/dev/null >/proc/sys/kernel/perf_event_max_stack
}

@test "a stack that the kernel cut has a root that says so, by the limit of its event" {
	local root='[^;]*libc[^;]*;'

	# There the C library has frame pointers.
	[[ $HOSTTYPE != aarch64 ]] || root="(_start;)?($root)+"
	persist-ctl create a -e "$EMIT" -g
	actor-pie deep 300 deep 20
	reported a act_pie=2
	assert_equal "$(grep -cE '^actor-pie;\[truncated\](;down){100,};act_pie;syscall.* 1$' folded)" 1
	assert_equal "$(grep -cE "^actor-pie;${root}main(;down){20};act_pie;syscall.* 1$" folded)" 1
	noted '1 stack reached the limit of 127 frames.* kernel.perf_event_max_stack'
	persist-ctl show a >shown 2>notes
	assert_equal "$(grep -c ' <- \[truncated\]$' shown)" 1
	noted '1 stack reached the limit of 127 frames'
	assert_equal "$(persist-ctl show a --json | jq -sc 'map(.truncated)')" '[true,null]'
	persist-ctl release a

	wait_until 10 set_limit 400
	persist-ctl create a -e "$EMIT" -g
	actor-pie deep 300 deep 500
	reported a act_pie=2
	assert_equal "$(grep -cE ';main(;down){250}(;down){50};act_pie;' folded)" 1
	assert_equal "$(grep -c truncated folded)" 1
	noted '1 stack reached the limit of 400 frames'
	persist-ctl release a

	wait_until 10 set_limit 10
	opener adopted "config=$(<"$T/events/${EMIT/://}/id"),sample=$((0x427)),cpu=1,pages=16,names"
	taskset -c 1 actor-pie deep 20 1
	reported adopted act_pie=2
	assert_equal "$(grep -c '^actor-pie;\[truncated\];down' folded)" 1
	noted '1 stack reached the limit of 10 frames'
}

@test "a note names the file in which stacks end for want of frame pointers, and no other" {
	local early all parts=2

	persist-ctl create a -e cpu-clock -F 400 -g
	actor-pie spin
	actor-bare spin
	persist-ctl stop a

	persist-ctl report a --folded --comm actor-pie >folded 2>notes
	assert grep -qE ';main;(spin;)?compute [0-9]+$' folded
	refute grep 'end early in /usr/bin/actor' notes

	persist-ctl report a --folded --comm actor-bare >folded 2>notes
	refute grep ';main;' folded
	noted 'user stacks end early in /usr/bin/actor-bare, which has no frame pointers'
	read -r _ early _ all _ < <(grep actor-bare notes)
	# On arm64 the other thread leaves the C library's frame pointer alone, and so seems whole.
	[[ $HOSTTYPE != aarch64 ]] || parts=3
	assert [ $((early * parts)) -gt "$all" ]

	# These end in the C library, which has none, but only where they should.
	persist-ctl create whole -e "$EMIT" -g
	actor-pie 20 leave 20
	emit 20
	persist-ctl report whole --folded >folded 2>notes
	assert_equal "$(<notes)" ''
}

@test "a dump keeps what is known of its stacks' ends, and its JIT names" {
	persist-ctl create a -e "$EMIT" -g
	actor-pie deep 300
	# The sleep keeps a late tick from making the map seem older than its writer.
	sh -c 'sleep 0.05; echo 10000000 40 act_compiled >/tmp/perf-$$.map; exec actor-pie jit 0'
	persist-ctl create profile -e cpu-clock -F 400 -g
	actor-bare spin
	persist-ctl stop profile
	persist-ctl report a profile --folded >folded 2>notes
	persist-ctl dump a profile -o a.data
	rm /tmp/perf-*.map
	persist-ctl release a
	persist-ctl release profile
	wait_until 10 set_limit 50

	persist-ctl report -i a.data --folded >saved 2>saved-notes
	assert_equal "$(<saved)" "$(<folded)"
	assert grep -q 'actor-pie;\[truncated\];down' saved
	assert grep -q act_compiled saved
	assert_equal "$(grep -E 'limit|end early' saved-notes)" "$(grep -E 'limit|end early' notes)"
	noted 'limit of 127 frames'
	noted 'end early in /usr/bin/actor-bare'
}
