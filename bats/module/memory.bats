#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What events take of the machine's memory and of their opener's, and what is refused.

load ../lib/ctl

setup() {
	common_setup
	E=$(emit_spec)
	# Other files share the boot, and some cause a kill.
	kills=$(vmstat oom_kill)
}

# vmstat KEY
vmstat() {
	awk -v key="$1" '$1 == key { print $2 }' /proc/vmstat
}

# A perf that only shows that it was started.
fake_perf() {
	mkdir bin
	# shellcheck disable=SC2016 # For that script.
	printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "perf version $VERSION"\nexit 77\n' >bin/perf
	chmod +x bin/perf
	PATH=$PWD/bin:$PATH
}

# wants RINGS KIB PERF-ARGUMENT...
wants() {
	run -1 persist-io record a "${@:3}"
	assert_output --regexp "for $1 rings? of $2 KiB, but max_memory leaves"
}

# can_lock PAGES: could perf map that many for a root that has no right to lock more?
can_lock() (
	ulimit -l 0
	setpriv --bounding-set=-ipc_lock opener -n unused "$E,cpu=0,pages=$1" 2>/dev/null
)

# A shell that, for each number written to the fifo 'go', starts that many more children.
start_parent() {
	mkfifo go ready
	# shellcheck disable=SC2016 # For that shell.
	sh -c 'while read -r n <go; do
		while [ $((n -= 1)) -ge 0 ]; do (read -r _ <never) & done
		echo >ready
	done' &
	parent=$!
	mkfifo never
}

add_children() {
	echo "$1" >go
	read -r <ready
}

# memory_is NAME -lt|-gt|-eq BYTES
memory_is() {
	test "$(<"$P/instances/$1/memory")" "$2" "$3"
}

@test "used_memory is the sum of the events', and cannot be set" {
	assert_equal "$(<"$PARAMETERS/used_memory")" 0
	create a "$EMIT"
	opener b "$E,cpu=0,pages=8"
	assert_equal "$(<"$PARAMETERS/used_memory")" $(($(attr a memory) + $(attr b memory)))
	run ! bash -c "echo 0 >$PARAMETERS/used_memory"
	echo '!a' >"$P/detached"
	echo '!b' >"$P/detached"
	assert_equal "$(<"$PARAMETERS/used_memory")" 0
}

@test "what the machine cannot spare is refused before anything is taken" {
	local before

	echo 64G >"$PARAMETERS/max_memory"
	before=$(vmstat pgfree)
	refused "$P/create" "a $EMIT size=1G" 'Cannot allocate' 'KiB to spare' size=1G
	fails 'the machine has only * KiB to spare' create a -e "$EMIT" --filter 'fd == 1' --size 1G
	fails 'rings of 1048576 KiB, but the machine has only' record a -- -e "$EMIT" -m 1G
	assert [ $(($(vmstat pgfree) - before)) -lt 20000 ]
	assert_equal "$(vmstat oom_kill)" "$kills"
	assert_no_events
}

@test "two events that each fit the free memory do not take all of it together" {
	local mib=512 made=0

	(($(awk '/^MemTotal/ { print $2 }' /proc/meminfo) < 1 << 20)) || mib=1024
	echo 64G >"$PARAMETERS/max_memory"
	create a "$EMIT" "size=${mib}M" cpus=0 &
	create b "$EMIT" "size=${mib}M" cpus=1 || :
	wait $! || :
	[[ ! -e $P/instances/a ]] || ((++made))
	[[ ! -e $P/instances/b ]] || ((++made))
	assert [ "$made" -lt 2 ]
	assert_equal "$(vmstat oom_kill)" "$kills"
}

@test "record works out perf's rings from any spelling, and refuses before perf starts" {
	fake_perf
	echo 512K >"$PARAMETERS/max_memory"
	wants 2 512 -e cs
	wants 2 262144 -m 256M
	wants 2 262144 -agm256M
	wants 2 4096 --mmap-pages 1000
	wants 2 4096 -m 1 --mmap-p=3000000B
	wants 2 1024 -e -m -m 1024K,4 -c 5
	wants 4 1024 -m 1M -e cs -e dummy/no-overwrite/
	wants 3 1024 -m 1M --per-thread -t 1,2,3
	wants 1 1024 -m 1M --per-thread --pid $$
	VERSION=6.1.5 wants 1 1024 -m 1M -C 1
	VERSION=6.12.5 wants 2 1024 -m 1M -C 1
	fails 'needs 1048* KiB of memory' record a -- -m 1,512M

	fails 'perf record failed with status 77' record a -- -m 1G -m 128K
	create other "$EMIT" size=128K
	wants 2 128 -m 128K
}

@test "an adopted ring leaves its opener's quota of locked pages, which is refunded once" {
	local limit

	# All that perf_event_mlock_kb allows on two CPUs, and too much.
	limit=$(($(</proc/sys/kernel/perf_event_mlock_kb) * 2 / 4))
	assert_equal "$limit" 258
	can_lock 256
	opener a "$E,cpu=0,pages=1024"
	opener b "$E,cpu=0,pages=64"
	can_lock 256
	echo '!a' >"$P/detached"
	echo '!b' >"$P/detached"
	can_lock 256
	run ! can_lock 512
}

# shellcheck disable=SC2016 # The shell that opener starts expands it.
@test "an opener that lives on has its pinned pages back only after the release" {
	local pinned='grep VmPin /proc/$PPID/status | tr -dc 0-9; echo'

	run -0 opener -n -b "$pinned; persist-ctl adopt a \$PPID; $pinned; persist-ctl release a; $pinned" \
		unused "$E,cpu=0,pages=1024"
	assert_equal "${lines[*]}" "$(((1025 - 258) * 4)) 0 $(((1025 - 258) * 4))"
	can_lock 256
	run ! can_lock 512
}

@test "the copies that children inherit are counted as memory, until they exit" {
	local before

	start_parent
	opener a "$E,pid=$parent,inherit,cpu=0,pages=1" "$E,pid=$parent,inherit,cpu=1,pages=1"
	before=$(attr a memory)
	add_children 20
	wait_until 10 memory_is a -gt $((before + 20 * 2 * 1024))
	assert memory_is a -lt $((before + 20 * 2 * 4096))
	pkill -P "$parent"
	wait_until 10 memory_is a -eq "$before"
	assert_attr a lost_tasks 0
}

@test "past max_memory new children are left out and counted, until there is room again" {
	local before each specs=()

	start_parent
	for _ in {1..16}; do
		specs+=("$E,pid=$parent,inherit,period=0")
	done
	opener a "${specs[@]}"
	before=$(attr a memory)
	add_children 1
	wait_until 10 memory_is a -gt "$before"
	each=$(($(attr a memory) - before))
	echo $((before + 5 * each + each / 2)) >"$PARAMETERS/max_memory"
	for _ in {1..4}; do
		add_children 1
	done
	wait_until 10 grep -q 'new tasks are left out' "$P/error_log"
	add_children 30
	assert_attr a lost_tasks 30
	assert_attr a memory $((before + 5 * each))
	assert_equal "$(persist-ctl status a --json | jq .lost_tasks)" 30
	assert_regex "$(persist-ctl status a)" '30 new tasks were left out'
	assert_regex "$(persist-ctl list)" 'counting,lost-tasks'
	assert_regex "$(persist-ctl metrics)" 'lost_tasks_total.event="a". 30'

	echo 10M >"$PARAMETERS/max_memory"
	followed() {
		add_children 1
		memory_is a -gt $((before + 5 * each))
	}
	wait_until 20 followed
}
