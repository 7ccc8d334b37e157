#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Large rings and many processes: the figures stay exact, and the work does not grow.
# shellcheck disable=SC2154 # tally_cpu sets shown, lost, first and last.

load ../lib/module

teardown() {
	[[ ! -e $P/instances/looks ]] || echo '!looks' >"$P/detached"
	[[ ! -d $T/events/kprobes/look ]] || echo '-:look' >>"$T/kprobe_events"
	common_teardown
}

# agrees NAME: status tells what a reader gets from CPU 0.
agrees() {
	tally_cpu "$1" 0
	assert_equal "$(persist-ctl status "$1" --json | jq -r '"\(.records) \(.lost // -1)"')" \
		"$shown $lost"
}

# same_times NAME: and the times of the oldest and the newest.
same_times() {
	local times

	times=$(persist-ctl show "$1" --json 2>/dev/null | grep -F '"offset"' | sed -n '1p; $p' |
		jq -sc 'map(.time)')
	assert_equal "$(persist-ctl status "$1" --json | jq -c '[.first_time, .last_time]')" "$times"
}

looked_at() {
	(($(attr looks count) >= $1))
}

@test "a large ring's figures are a reader's as it fills, wraps and is cleared" {
	local name start=1 count

	create own "$EMIT" size=2M cpus=0
	opener adopted "$(emit_spec),cpu=0,pages=512"
	opener -k kept "$(emit_spec),cpu=0,pages=512,writable"
	for count in 3 5000 45000; do
		emit -c 0 -s "$start" "$count"
		start=$((start + count))
		for name in own adopted kept; do
			agrees "$name"
		done
	done
	assert_attr own written 50003
	assert_attr kept written 50003
	assert_attr adopted lost unknown
	same_times own
	same_times adopted

	for name in own adopted; do
		echo 1 >"$P/instances/$name/clear"
		assert_attr "$name" written 0
	done
	emit -c 0 -s "$start" 2000
	for name in own adopted; do
		agrees "$name"
		assert_attr "$name" written 2000
	done
}

@test "the status of a large adopted ring looks at few of its records" {
	local before

	requires kprobes
	echo 'p:look perf_persistent:persistent_adopted_find' >>"$T/kprobe_events"
	create looks kprobes:look mode=count
	opener -b 'emit -c 0 10000' a "$(emit_spec),cpu=0,pages=512"
	emit -c 0 -s 10001 10000
	wait_until 30 looked_at 20000
	before=$(attr looks count)
	assert_attr a written 20000
	assert [ $(($(attr looks count) - before)) -lt 1000 ]
}

@test "hundreds of sampled processes cause hardly a task switch, whatever the store's size" {
	local bare size result

	result=$(taskset -c 1 cost hops 400 10)
	bare=${result#* }
	for size in 1M 4K; do
		create "a$size" syscalls:sys_enter_getppid callchain "size=$size"
		result=$(taskset -c 1 cost hops 400 10)
		assert_attr "a$size" count $((400 * 11))
		echo "!a$size" >"$P/detached"
		# A capture for each hop would add 2000. Timers add more, the slower the kernel is.
		assert [ "${result#* }" -lt $((bare + 500)) ]
	done
}
