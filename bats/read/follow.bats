#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl follow. follow-cursor.bats has --cursor.
# guest-kernel: any
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # awk has variables too; 'follow' sets $follower.

load ../lib/follow

@test "every follower gets the backlog, then each live record, in order across CPUs" {
	local pids=() i

	create a "$EMIT"
	emit -c 1 100
	for i in 0 1 2; do
		follow "out$i" a
		pids+=("$follower")
	done
	wait_for out0 100
	for i in 1 2 3 4; do
		emit -c $((i % 2)) -s $((i * 100 + 1)) 100
	done
	for i in 0 1 2; do
		wait_for "out$i" 500
		finish TERM "${pids[i]}"
		assert_numbers "out$i" 1 500
		assert [ ! -s "out$i.err" ]
	done
	persist-ctl show a --json | cmp - out0
	assert_equal "$(persist-ctl follow a --once)" "$(persist-ctl show a)"
	assert_equal "$(persist-ctl follow a --once --json -T | grep -c '"wall_time":[0-9]')" 500
}

@test "with two busy writers, records given and records lost add up on each CPU" {
	create a "$EMIT" size=16K
	follow out a
	wait_idle
	emit -c 0 -d 1 1500 &
	emit -c 1 5000
	wait $!
	wait_for out 5000
	wait_idle
	finish
	# Each record must bear the number that the records and gaps before it lead to.
	run -0 awk -F '[:,}]' '
		/^."lost"/ { seen[$4] += $2; next }
		{ match($0, /"offset":[0-9]+/) }
		substr($0, RSTART + 9, RLENGTH - 9) + 0 != ++seen[$4] { print "misplaced: " $0; exit }
		END { print seen[0], seen[1] }' out
	assert_output '1500 5000'
}

@test "a loss and a clear are reported where they happened" {
	create a "$EMIT" size=4K cpus=1
	emit -c 1 1
	follow out a
	wait_for out 1
	kill -STOP "$follower"
	emit -c 1 -s 2 499
	kill -CONT "$follower"
	wait_for out 500
	assert_equal "$(jq -sc '[.[2].fields.offset - .[1].lost, .[1].lost + length - 1]' out)" '[2,500]'

	kill -STOP "$follower"
	emit -c 1 -s 501 3
	echo 1 >"$P/instances/a/clear"
	emit -c 1 -s 504 1
	kill -CONT "$follower"
	wait_for out 504
	assert_equal "$(tail -n 3 out | story)" '[500,{"lost":3,"cpu":1,"cleared":true},504]'
}

@test "a CPU that is lost is reported, and its records come once it is back" {
	create_fragile a
	follow out a
	wait_idle
	lose_cpu a
	wait_until 30 grep -q cpu_lost out
	echo 1 >"$P/instances/a/enable"
	emit -c 2 2
	wait_for out 2
	assert_equal "$(story out)" '[{"lost":null,"cpu":2,"cpu_lost":true},1,2]'
}

# Sets $naps to how often the follower has slept, and $now to the uptime in centiseconds.
count_naps() {
	[[ $(<"/proc/$follower/status") =~ [^n]voluntary_ctxt_switches:.([0-9]+) ]]
	naps=${BASH_REMATCH[1]}
	read -r now _ </proc/uptime
	now=$((10#${now/./}))
}

@test "following the scheduler or all system calls does not feed on itself" {
	local sources naps now naps_before start

	for sources in sched:sched_switch raw_syscalls:sys_enter,raw_syscalls:sys_exit; do
		create a "$sources" disabled
		follow out a --cursor cursor
		wait_idle
		echo 1 >"$P/instances/a/enable"
		wait_until 30 test -s out
		count_naps
		naps_before=$naps start=$now
		sleep 1
		count_naps
		finish
		# The module allows 25 wakeups a second. A loop never sleeps, or does so far more often.
		assert [ $((naps - naps_before)) -gt 0 ]
		assert [ $((naps - naps_before)) -lt $((now - start)) ]
		# Nor may a round cause more than a few records.
		assert [ "$(grep -c "\"pid\":$follower," out)" -lt $((40 * naps + 400)) ]
		refute grep '^{"lost"' out
		echo '!a' >"$P/detached"
		rm out cursor
	done
}

@test "a quiet event does not wake its follower" {
	local naps now before

	create a "$EMIT"
	follow out a
	wait_idle
	count_naps
	before=$naps
	sleep 0.5
	count_naps
	assert [ $((naps - before)) -le 1 ]
	emit 1
	wait_for out 1
}

@test "a large ring takes no more memory or descriptors than a small one" {
	local name peaks=() files=() fds

	create small "$EMIT" size=1M cpus=0
	create large "$EMIT" size=8M cpus=0-1
	emit -c 0 60000
	for name in small large; do
		persist-ctl follow "$name" --json >/dev/null &
		follower=$!
		wait_idle
		[[ $(<"/proc/$follower/status") =~ RssAnon:[^0-9]*([0-9]+) ]]
		peaks+=("${BASH_REMATCH[1]}")
		fds=("/proc/$follower/fd/"*)
		files+=("${#fds[@]}")
		finish
	done
	assert_attr large lost 0
	assert [ "${peaks[1]}" -lt $((peaks[0] + 2048)) ]
	assert_equal "${files[1]}" "${files[0]}"
}

@test "a released event lives, and is followed, until its follower ends" {
	create a "$EMIT"
	follow out a
	wait_idle
	run -0 persist-ctl release a
	assert_output --partial "$follower"
	emit 5
	wait_for out 5
	finish INT
	assert_numbers out 1 5
	assert_gone a
}

@test "an adopted event is followed" {
	adopt_emit a 16
	emit -c 1 50
	follow out a
	wait_for out 50
	emit -c 0 -s 51 50
	emit -c 1 -s 101 50
	wait_for out 150
	finish
	assert_numbers out 1 150
}

@test "a user with read access can follow, and one without is told why not" {
	create a "$EMIT"
	emit 3
	run -1 as_nobody persist-ctl follow a
	assert_output --partial 'no permission'

	chgrp nogroup /dev/persistent/a
	chmod g+r /dev/persistent/a
	setpriv --reuid=nobody --regid=nogroup --clear-groups persist-ctl follow a --json >out &
	follower=$!
	wait_idle
	emit -s 4 3
	wait_until 30 awk 'END { exit NR != 6 }' out
	finish
	assert_numbers out 1 6
}

@test "a follower ends when its reader goes, or on a signal when its reader is stuck" {
	local pipe

	create a "$EMIT"
	emit -c 0 1
	run -1 bash -o pipefail -c 'persist-ctl follow a | head -n 1'
	assert_equal "${#lines[@]}" 1
	refute_output --partial persist-ctl:

	emit -c 0 2000
	mkfifo fifo
	exec {pipe}<>fifo
	persist-ctl follow a >fifo 2>err &
	follower=$!
	wait_until 30 is_in "$follower" pipe_write
	if finish; then
		fail 'output that was cut short counts as success'
	fi
	exec {pipe}<&-
	assert grep -q 'output was not being read' err
}

@test "an event that only counts is refused" {
	create a "$EMIT" mode=count
	run -1 persist-ctl follow a --cursor cursor
	assert_output --partial 'only counts'
	assert [ ! -e cursor ]
}
