#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# slow-runq:, slow-io: and slow-syscall:, against waits of a known length.
# shellcheck disable=SC2154 # slow_disk sets $disk.

load ../lib/module

MS=1000000

# waits NAME JQ-FILTER: of the array of its records' fields.
waits() {
	persist-ctl show "$1" --json | jq -sc "map(.fields) | $2"
}

# assert_within VALUE LEAST MOST
assert_within() {
	((${1:-0} >= $2 && ${1:-0} <= $3)) || fail "'$1' is not from $2 to $3"
}

@test "slow-runq times a woken thread and a preempted one, and passes over a shorter wait" {
	local option victim spun before

	for option in '' -p; do
		create "r$option" slow-runq:300ms 'filter=(comm == "victim")' slow-syscall:1h
		before=${EPOCHREALTIME/./}
		read -r victim _ spun < <(stall $option 20 400 | tail -n 1)
		assert_equal "$(waits "r$option" 'map([.tid, .comm])')" "[[$victim,\"victim\"]]"
		# 6.12 may run it in the middle of the hog's time, but only after 950 ms.
		assert_within "$(waits "r$option" '.[0].duration')" "$spun" \
			$(((${EPOCHREALTIME/./} - before) * 1000 - 300 * MS))
		assert_attr "r$option" untracked_waits 0
	done
	assert_equal "$(persist-ctl show r --json | jq -r .source | uniq)" persistent:slow_runq
}

@test "a sleep is no wait for a CPU, and a stop does not make one" {
	create r slow-runq:300ms 'filter=(comm == "sleep" || comm == "victim")'
	sleep 0.4
	stall 1 1 1 1 1 >/dev/null &
	sleep 0.15
	echo 0 >"$P/instances/r/enable"
	sleep 0.4
	echo 1 >"$P/instances/r/enable"
	wait $!
	assert_attr r count 0
}

@test "as a trigger it freezes the event after the switch that ends the wait" {
	local victim

	create f sched:sched_switch cpus=1 freeze_on=slow-runq:0.2s 'filter=(comm == "victim")'
	assert_attr f definition \
		'f sched:sched_switch size=512K mode=overwrite cpus=1 freeze_on=slow-runq:0.2s filter=(comm == "victim")'
	read -r victim _ < <(stall 250)
	assert_attr f frozen_by persistent:slow_runq
	assert_equal "$(waits f '.[-2:] | map(.next_pid // .tid)')" "[$victim,$victim]"
}

@test "pid= and cgroup= go by the thread that waited, not by the one that had the CPU" {
	local victim hog

	mkdir /sys/fs/cgroup/{victim,hog}
	create v slow-runq:200ms cgroup=/victim
	create h slow-runq:200ms cgroup=/hog
	stall 1 1 1 1 1 1 1 1 1 1 1 1 250 >stalls &
	hog=$!
	# It has that name once the victim is there. A slow guest needs longer than the short stalls give.
	wait_until 10 grep -qx hog "/proc/$hog/comm"
	kill -STOP "$hog"
	victim=$(pgrep -x victim)
	echo "$victim" >/sys/fs/cgroup/victim/cgroup.procs
	echo "$hog" >/sys/fs/cgroup/hog/cgroup.procs
	create p slow-runq:200ms "pid=$victim"
	kill -CONT "$hog"
	wait "$hog"
	rmdir /sys/fs/cgroup/{victim,hog}
	assert_equal "$(waits v 'map(.tid) | unique') $(waits p 'map(.tid) | unique')" "[$victim] [$victim]"
	assert_attr h count 0
}

@test "slow-syscall times a call, has its stack, and takes a filter on its number" {
	local id

	create s slow-syscall:300ms 'filter=(comm == "emit")' callchain
	emit -d 400000 2
	emit -d 1000 2
	# On a slow guest, starting emit is a slow call too.
	persist-ctl show s --json | jq -sc 'map(select(.names.syscall != "execve").fields)' >sleeps
	id=$(jq '.[0].id' sleeps)
	assert_equal "$(jq -c 'map([.comm, .ret]) | unique' sleeps)" '[["emit",0]]'
	assert_within "$(jq 'map(.duration) | min' sleeps)" $((400 * MS)) $((2000 * MS))
	run -0 persist-ctl show s
	assert_output --regexp 'nanosleep|usleep'

	create same "freeze_on=slow-syscall:50ms" "filter=(id == $id && comm == 'emit')"
	create other "freeze_on=slow-syscall:50ms" "filter=(id == $((id + 1)))"
	emit -d 100000 2
	assert_attr same frozen 1
	assert_attr other frozen 0
}

@test "a call that never returns leaves nothing for a later task to inherit" {
	create s slow-syscall:400ms 'filter=(ret == 0 && comm == "family")'
	for _ in {1..30}; do
		/bin/true
	done
	sleep 0.6
	# shellcheck disable=SC2016 # For that shell.
	bash -c 'echo -n family >/proc/$$/comm; for _ in {1..30}; do (:); done'
	assert_attr s count 0
}

@test "slow-io times a request, and names its thread, device and sector" {
	local fast reader major minor

	slow_disk 1
	fast=$disk
	slow_disk 200
	IFS=: read -r major minor <"/sys/block/${disk##*/}/dev"
	for scheduler in none mq-deadline; do
		grep -qw "$scheduler" "/sys/block/${disk##*/}/queue/scheduler" || continue
		echo "$scheduler" >"/sys/block/${disk##*/}/queue/scheduler"
		create "$scheduler" slow-io:150ms
		dd if="$fast" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null
		dd if="$disk" of=/dev/null bs=4k count=1 skip=5 iflag=direct 2>/dev/null &
		reader=$!
		wait "$reader"
		assert_equal "$(waits "$scheduler" 'map([.tid, .comm, .dev, .sector])')" \
			"[[$reader,\"dd\",$((major << 20 | minor)),40]]"
		assert_within "$(waits "$scheduler" '.[0].duration')" $((200 * MS)) $((2000 * MS))
	done
	run -0 persist-ctl show none
	assert_output --regexp "comm=dd tid=[0-9]+ duration=[0-9]+ \[ns\] dev=$major,$minor sector=40$"
}

@test "a cache flush is nobody's, and so every cgroup's" {
	slow_disk 101 memory_backed=1 cache_size=1
	create s slow-io:50ms cgroup=/nobody
	dd if=/dev/zero of="$disk" bs=4k count=1 oflag=direct conv=fsync 2>/dev/null
	assert_equal "$(waits s 'map([.tid, .comm, .sector]) | unique')" '[[0,"",0]]'
}

@test "its table is charged, and goes with the event" {
	create plain cs size=4k
	create timed slow-syscall:1s size=4k
	assert_within $(($(attr timed memory) - $(attr plain memory))) $((512 << 10)) $((530 << 10))
	# Room for these two, and for half a table more.
	echo $(($(attr plain memory) + $(attr timed memory) + (256 << 10))) >"$PARAMETERS/max_memory"
	refused "$P/create" 'more slow-syscall:1s size=4k' 'Cannot allocate' 'max_memory leaves'
	echo '!timed' >"$P/detached"
	create more slow-syscall:1s size=4k cpus=0
}

@test "a wait for which the table has no room is counted" {
	create r slow-runq:1h size=4k
	# The table has 4096 places, in sets of 8.
	crowd 3500
	assert [ "$(attr r untracked_waits)" -gt 0 ]
}

@test "a bad duration or kind is refused with the cause" {
	local word

	for word in slow-runq: slow-runq:50 slow-io:0s slow-io:61m slow-runq:1.s slow-runq:1.2.3s slow-syscall:5S \
		slow-io:99999999999999999999s; do
		refused "$P/create" "a freeze_on=$word" 'Invalid argument' 'a number with ns, us, ms, s, m or h' "freeze_on=$word"
	done
	refused "$P/create" 'a freeze_on=slow-disk:1s' 'No such file' 'use slow-runq:, slow-io: or slow-syscall:'
	create a freeze_on=slow-io:1.5s freeze_on=slow-io:1500ms
	assert_attr a definition 'a size=512K mode=overwrite freeze_on=slow-io:1.5s'
}
