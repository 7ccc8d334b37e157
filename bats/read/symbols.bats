#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# User-space symbols, in report and in stock perf through dump.

load ../lib/helpers
load ../lib/symbols

teardown() {
	rm -rf /usr/lib/debug/.build-id/01
	common_teardown
}

@test "symbols outlast exit, exec and a pid's reuse, in programs and libraries at random addresses" {
	local pid wanted='act_blue=7 act_pie=11 act_red=3 plugin::act=1'

	requires /proc/sys/kernel/ns_last_pid
	echo 2 >/proc/sys/kernel/randomize_va_space
	persist-ctl create a -e "$EMIT" -g

	# These have the same name and addresses, and other functions there.
	mkdir red blue
	cp /usr/bin/actor-red red/twin
	cp /usr/bin/actor-blue blue/twin
	red/twin 1 exec blue/twin 3 exec red/twin 2 &
	pid=$!
	wait "$pid"
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	blue/twin 4 stay &
	assert_equal $! "$pid"
	wait_until 10 test -e staying
	actor-pie 5 load /usr/bin/actor-plugin.so fork 2 exec actor-pie 4

	both a "$wanted"
	assert_equal "$(<notes)" ''
	assert grep -qE ';main;plugin::act\(int\);syscall 1$' folded
	persist-ctl show a >shown
	assert grep -qE ' <- act_pie\+0x[0-9a-f]+ \[actor-pie\] <- main\+' shown
	assert_equal "$(persist-ctl show a --json | tally_acts '{ weight = 1 }')" "$wanted"
	persist-ctl dump a -o - | scripted - "$wanted"
}

@test "a profile names an exited process and the vdso, however often the ring has wrapped" {
	persist-ctl create a -e "$EMIT" -g --size 4K
	persist-ctl create profile -e cpu-clock -F 200
	taskset -c 1 actor-pie 5000 clock
	persist-ctl stop profile
	both a "act_pie=$(persist-ctl status a --json | jq 'select(.lost > 4500).records')"

	persist-ctl report profile --folded >folded
	assert grep -qE '^actor-pie;time [0-9]+$' folded
	persist-ctl dump profile -o - | perf report -i - --stdio --sort comm,dso,sym >top 2>warnings
	assert_equal "$(<warnings)" ''
	# arm64's does its work in a function that has no symbol.
	[[ $HOSTTYPE == aarch64 ]] || assert grep -qE 'actor-pie +\[vdso\] +\[\.\] (__vdso_)?time' top
	assert grep -qE 'actor-pie +\[vdso\] ' top
	assert grep -qE 'actor-pie +actor-pie +\[\.\] (main|read_clock)' top

	persist-ctl dump profile -o ours.data
	perf record -q --no-buildid-mmap -e cpu-clock -o own.data actor-pie clock
	run -0 perf buildid-list -i own.data
	assert_line --regexp '^[0-9a-f]{40} \[vdso\]$'
	assert_equal "$(perf buildid-list -i ours.data | grep vdso)" "$(grep vdso <<<"$output")"
}

@test "a file that was replaced gives no names, unless a live process still has it" {
	local file

	persist-ctl create a -e "$EMIT" -g
	for file in replaced $'gone\e' fifo later; do
		cp /usr/bin/actor-red "$file"
		"./$file" 1
	done
	cp /usr/bin/actor-pie upgraded
	./upgraded 2 stay &
	wait_until 10 test -e staying
	rm staying upgraded fifo $'gone\e'
	mkfifo fifo
	cp /usr/bin/actor-blue replaced
	cp /usr/bin/actor-blue upgraded

	# Outside this namespace, the path leads to another program.
	cp /usr/bin/actor-blue contained
	unshare -m sh -c 'mount --bind /usr/bin/actor-pie contained; exec ./contained 4 stay' &
	wait_until 10 test -e staying

	both a '?=3 act_pie=6 act_red=1'
	noted '/replaced: the file has been replaced'
	noted '/fifo: the file has been replaced'
	noted '/gone\\x1b: the file is gone'
	persist-ctl show a >shown 2>notes
	noted '/replaced: the file has been replaced'

	cp /usr/bin/actor-blue later
	perf script -i a.data -F trace:event,ip,sym >stacks
	refute grep act_blue stacks
}

@test "a stripped program is named by its own debug file only, and a damaged one harms nothing" {
	local by_id=/usr/lib/debug/.build-id/01/23456789abcdef0123456789abcdef01234567.debug

	persist-ctl create a -e "$EMIT" -g
	cp /usr/bin/actor-stripped /usr/bin/actor-red .
	# The loader has no use for the section headers: their place, size and number.
	printf '\100\0\0\0' | dd of=actor-red bs=1 seek=40 conv=notrunc 2>/dev/null
	./actor-red 1
	./actor-stripped 2

	cp /usr/bin/actor-pie actor.debug
	reported a '?=3'
	cp /usr/bin/actor.debug .
	reported a '?=1 act_hidden=2'
	mkdir -p "${by_id%/*}"
	mv actor.debug "$by_id"
	both a '?=1 act_hidden=2'
}

@test "with more processes than there is room for, the oldest lose their symbols and that is told" {
	local before lost

	persist-ctl create a -e "$EMIT" -g -C 1 --size 64K
	before=$(attr a memory)
	taskset -c 1 actor-red fork 400
	taskset -c 1 actor-blue 1
	assert_equal "$(attr a memory)" "$before"

	persist-ctl report a --folded >folded 2>notes
	noted 'no user-space symbols for [0-9]+ samples: .* larger --size'
	# One of so many may also end before its maps are read, which has a note of its own.
	lost=$(awk '/no user-space symbols for/ { n += $6 } END { print n }' notes)
	both a "?=$lost act_blue=1 act_red=$((400 - lost))"
}

@test "an adopted event has symbols from its side-band records, and from /proc only if they fit" {
	local source older

	# IP, TID, TIME, CALLCHAIN and RAW
	source="config=$(<"$T/events/${EMIT/://}/id"),sample=$((0x427)),cpu=1,pages=16"
	mkfifo go
	cp /usr/bin/actor-red replaced
	taskset -c 1 actor-red await go 1 exec actor-blue 2 stay &
	exec {older}>go
	opener a "$source,names"
	opener bare "$source"
	exec {older}>&-
	wait_until 10 test -e staying
	taskset -c 1 actor-pie 1 fork 2 load /usr/bin/actor-plugin.so
	taskset -c 1 ./replaced 4
	cp /usr/bin/actor-blue replaced

	# The first record is that of a program that began before the event and is no more.
	both a '?=5 act_blue=2 act_pie=3 plugin::act=1'
	noted '/replaced: the file has been replaced'
	persist-ctl report bare --folded >folded 2>notes
	assert grep -q act_blue folded
	noted 'symbols for 8 samples: the rings have no MMAP records'
}

@test "a sample in execve() gets no name from the new program" {
	persist-ctl create a -e task:task_rename,sched:sched_process_exec -g
	# Both have the C library at one address, and other functions of their own at the same.
	actor-red 0 exec actor-blue 0
	persist-ctl stop a
	persist-ctl show a --json -e task:task_rename --where 'newcomm == "actor-blue"' >loading
	assert_equal "$(jq -c '[.callchain[] | select(.kernel | not) | .symbol, .object] | unique' loading)" '[null]'
	run -0 jq -r '.callchain | map(select(.kernel | not))[0].object' \
		<(persist-ctl show a --json -e sched:sched_process_exec --comm actor-blue)
	assert_regex "$output" /ld-linux

	persist-ctl dump a -e task:task_rename --where 'newcomm == "actor-blue"' -o a.data
	run -0 perf script -i a.data -F ip,sym,dso
	assert_output --partial load_elf_binary
	refute_output --regexp 'libc|actor'

	# Without the kernel's names, only the module can tell.
	echo 2 >/proc/sys/kernel/kptr_restrict
	run persist-ctl show a -e task:task_rename --where 'newcomm == "actor-blue"'
	echo 0 >/proc/sys/kernel/kptr_restrict
	assert_output --partial ' callchain: '
	refute_output --regexp 'load_elf_binary|\[(libc|actor)'
}
