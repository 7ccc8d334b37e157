#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl dump, as stock perf reads it.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # awk has variables too; 'run' sets $stderr.

load ../lib/helpers

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d small ]] || umount small || status=1
	return "$status"
}

# quietly COMMAND...: it succeeds with nothing on stderr. Its stdout is in the file 'out'.
quietly() {
	"$@" >out 2>err || fail "$*: status $?: $(<err)"
	[[ ! -s err ]] || fail "$*: $(<err)"
}

# matches COUNT PATTERN: so many lines of 'out' match.
matches() {
	[[ $(grep -cE -- "$2" out) == "$1" ]] || fail "not $1 of '$2' in: $(head -n 40 out)"
}

has() {
	grep -qE -- "$1" out || fail "no '$1' in: $(head -n 40 out)"
}

# has_emitted PID COMM TOTAL
has_emitted() {
	[[ $(<"/proc/$1/comm") == "$2" && $(attr a count) -ge $3 ]]
}

@test "perf script gives the records that show does, from a file and from a pipe" {
	persist-ctl create a -e "$EMIT"
	emit -c 0 -n one -t 1000 1500 &
	emit -c 1 -n two -t 1001 1500
	wait
	persist-ctl show a | awk '{ print $1, $2, $3, $5, $8, $10 }' >wanted
	assert_equal "$(wc -l <wanted)" 3000

	quietly persist-ctl dump a -o a.data
	assert_equal "$(stat -c %a a.data)" 600
	quietly perf script -i a.data -F trace:comm,pid,tid,cpu,time,trace --show-task-events --show-round-events
	awk '/ fd: / { print $1, $2, $3, $4, $6, $8 }' out | cmp - wanted
	matches 2 PERF_RECORD_COMM
	has PERF_RECORD_FINISHED_ROUND

	persist-ctl dump a -o - | quietly perf script -i - -F trace:comm,pid,tid,cpu,time,trace
	awk '{ print $1, $2, $3, $4, $6, $8 }' out | cmp - wanted
}

@test "perf report reads mixed sources, with the symbols of the kernel and of live processes" {
	persist-ctl create a -e "$EMIT,cpu-clock,sched:sched_process_exec" -g -F 200 --disabled
	emit -n burner -b 60000 &
	emit -n emitter -d 20000 0 &
	persist-ctl start a
	sleep 0.5
	persist-ctl stop a
	pkill -STOP -P "$BASHPID" -x 'burner|emitter'

	# A sample may catch a program in the middle of its exec or exit.
	persist-ctl dump a -o a.data 2>notes
	refute grep -v 'no user-space symbols for' notes
	quietly perf report -i a.data --stdio
	has "of event '$EMIT'"
	has 'burner +emit +\[\.\] emit_burn'
	has 'emitter +emit +\[\.\] emit_all'
	# From the exec of sleep. perf 7.3 marks a caller with a dot, wherever it is.
	has '\[kernel.kallsyms\] +\[[k.]\] (do_syscall_64|el0_svc)'

	persist-ctl dump a -o - | quietly perf report -i - --stdio
	has "of event 'cpu-clock'"
	has 'burner +emit +\[\.\] emit_burn'
}

@test "a module's symbols and the time of day reach perf" {
	modprobe test_tracepoint
	persist-ctl create a -e test_tracepoint:test_hit -g
	echo 77 >/sys/module/test_tracepoint/parameters/hit
	quietly persist-ctl dump a -o a.data
	quietly perf script -i a.data -F trace:tod,event,trace,ip,sym,dso
	has 'test_tracepoint:test_hit: value=77'
	has ' hit_set.* \(.*test_tracepoint'
	has ' vfs_write \(\[kernel'
	has "^$(persist-ctl show a --json -T | jq -r '.wall_time / 1e9 | floor | strftime("%F %T")')\."
}

@test "a reused pid gets its own name, and each owner its symbols" {
	local pid

	requires /proc/sys/kernel/ns_last_pid
	persist-ctl create a -e "$EMIT" -g
	emit -n twin -s 1 -d 20000 1 &
	pid=$!
	wait "$pid"
	emit -n other -s 2 -d 20000 1

	# /proc has start times only to the clock tick.
	sleep 0.05
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	emit -n twin -s 3 -d 60000000 1 &
	assert_equal $! "$pid"
	wait_until 5 has_emitted "$pid" twin 3

	quietly persist-ctl dump a -o a.data
	quietly perf script -i a.data -F trace:comm,trace,ip,sym
	assert_equal "$(awk '/offset/ { printf " %s", $1 } /emit_one/ { printf "+symbols" }' out)" \
		' twin+symbols other+symbols twin+symbols'
}

@test "a selection leaves out the other samples and their losses" {
	persist-ctl create a -e "$EMIT" -g --size 16K
	emit -c 0 -n early 1000
	emit -c 1 -n other 2
	emit -c 1 -n wanted -d 5000 3
	quietly persist-ctl dump a -o a.data --comm wanted -C 1
	quietly perf script -i a.data -F trace:comm,event,ip,sym
	matches 3 "$EMIT"
	matches 3 '^ *wanted '
	matches 3 ' emit_all$'
}

@test "losses are reported, and kept in the header, with no warning from perf" {
	local kept

	persist-ctl create a -e "$EMIT" --size 4K
	emit -c 1 1000
	kept=$(persist-ctl show a | grep -c offset)
	run -0 persist-ctl dump a -o a.data
	assert_output "persist-ctl: CPU 1: $((1000 - kept)) records lost"
	quietly perf report -i a.data --stdio --header
	has "^# cmdline : .*CPU 1: $((1000 - kept)) records lost"
	has "^# Samples: $kept "
}

@test "more than 512 sources keep their names, in both formats" {
	local sources

	persist-ctl create a -e 'syscalls:*' -C 1 --disabled
	sources=$(persist-ctl status a --json | jq '.sources | length')
	assert [ "$sources" -gt 512 ]
	persist-ctl start a
	emit -c 1 3
	persist-ctl stop a

	quietly persist-ctl dump a -o a.data
	quietly perf evlist -i a.data
	matches "$sources" '^syscalls:sys_'
	persist-ctl dump a -o - | quietly perf script -i - -F trace:event,trace
	matches 3 "$EMIT: fd: 0x000003e8"
	matches 3 "$RETURN: 0xfffffffffffffff7"
}

@test "perf has no cause to warn of a source given by number, or a print format beyond it" {
	requires maple_tree:ma_write
	persist-ctl create a -e "maple_tree:ma_write,2:$(<"$T/events/${EMIT/://}/id")"
	emit 1
	persist-ctl stop a
	persist-ctl dump a -o - | quietly perf script -i - -F trace:event,trace
	has 'maple_tree:ma_write: fn=.* min=[0-9]+ max=[0-9]+'
	matches 1 "$EMIT: fd: 0x000003e8"
}

@test "a CPU mask does not make an older perf warn" {
	requires ipi:ipi_send_cpumask
	persist-ctl create a -e "ipi:ipi_send_cpumask,$EMIT"
	emit 1
	quietly persist-ctl dump a -o a.data
	quietly perf script -i a.data
	matches 1 "$EMIT: fd: 0x000003e8"
}

@test "an empty ring gives a valid file, and a note" {
	persist-ctl create a -e "$EMIT"
	run -0 persist-ctl dump a -o a.data
	assert_output --partial 'no records'
	quietly perf script -i a.data
	assert [ ! -s out ]
}

@test "a reader without tracefs still gets a file that perf reads" {
	persist-ctl create a -e "$EMIT"
	emit -n someone 2
	chmod a+r /dev/persistent/a
	setpriv --reuid=nobody persist-ctl dump a -o - >a.data 2>notes
	assert grep -q 'kernel symbols are left out' notes
	quietly perf script -i a.data
	matches 2 "someone .*$EMIT: fd: 0x000003e8"
}

@test "a full disk or a size limit leaves the older file alone, and nothing else" {
	persist-ctl create a -e "$EMIT"
	emit 5000
	mkdir small
	mount -t tmpfs -o size=128k none small
	echo older >small/a.data

	run -1 persist-ctl dump a -o small/a.data
	assert_output --partial 'small/a.data: No space left'
	run -1 bash -c 'ulimit -f 16; persist-ctl dump a -o small/b.data'
	assert_output --partial 'File too large'

	# Without /proc, the temporary file has a name from the start.
	run -1 unshare -m sh -c 'umount -l /proc; persist-ctl dump a -o small/a.data'
	assert_output --partial 'No space left'
	assert_equal "$(ls -A small) $(<small/a.data)" 'a.data older'
}

# killed_midway SIGNAL SETUP: the dump waits at its note about losses, as stderr is a full pipe.
killed_midway() {
	local pipe status=0

	exec {pipe}<>stuck
	head -c 65536 /dev/zero >&"$pipe"
	unshare -m sh -c "$2; exec persist-ctl dump a -o folder/a.data" 2>&"$pipe" &
	wait_until 10 sh -c "ls -l /proc/$!/fd | grep -q folder/"
	kill "-$1" $!
	wait $! || status=$?
	exec {pipe}>&-
	assert_equal "$status" $((128 + $1))
	assert_equal "$(ls -A folder) $(<folder/a.data)" 'a.data older'
}

@test "a dump that is killed leaves the older file alone, and nothing else" {
	persist-ctl create a -e "$EMIT" --size 4K
	emit 1000
	mkdir folder
	mkfifo stuck
	echo older >folder/a.data
	killed_midway 9 :
	killed_midway 15 'umount -l /proc'
}

@test "links are followed, and what is not a file is never replaced" {
	persist-ctl create a -e "$EMIT"
	emit 2000
	echo older >real
	ln -s real link
	quietly persist-ctl dump a -o link
	assert [ -L link ]
	assert_equal "$(head -c 8 real)" PERFILE2

	mkfifo fifo
	cat <fifo >piped &
	quietly persist-ctl dump a -o fifo
	wait
	assert [ -p fifo ]
	assert_equal "$(persist-ctl show -i piped | wc -l)" 2000

	mknod null c 1 3
	quietly persist-ctl dump a -o null
	assert [ -c null ]

	ln -s nowhere dangling
	run -1 persist-ctl dump a -o dangling
	assert_output --partial 'link to nothing'
	run -1 persist-ctl dump a -o .
	assert_output --partial 'is a directory'
	run -1 persist-ctl dump a -o missing/a.data
	assert_output --partial 'cannot create a file in missing: No such file'
}

@test "a terminal is refused, and a closed pipe is a silent failure" {
	persist-ctl create a -e "$EMIT"
	emit 3000
	run -1 sh -c 'persist-ctl dump a -o - >/dev/console'
	assert_output --partial 'is a terminal'
	run -1 bash -c 'set -o pipefail; persist-ctl dump a -o - | true'
	assert_output ''
}
