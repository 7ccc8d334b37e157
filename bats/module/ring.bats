#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the rings keep, and that readers can account for every record.
# shellcheck disable=SC2154 # tally_cpu sets shown, lost, first and last.

load ../lib/module

@test "each CPU has its own records, and reading does not consume them" {
	create r "$EMIT"
	emit -c 0 300
	emit -c 1 -s 301 200
	for size in 1048576 300; do
		run tally -b "$size" r
		assert_output $'cpu=0 shown=300 lost=0 first=1 last=300\ncpu=1 shown=200 lost=0 first=301 last=500'
	done
	assert_attr r count 500
	assert_attr r written 500
	assert_attr r lost 0
}

@test "overwrite keeps the newest records and counts the rest" {
	for size in 4 64; do
		create "r$size" "$EMIT" "size=${size}k"
	done
	emit -c 1 20011
	for size in 4 64; do
		tally_cpu "r$size" 1
		assert_equal "$((shown + lost)) $first $last" "20011 $((lost + 1)) 20011"
		# These records take 72 bytes, and up to 24 more to name the task.
		assert [ "$shown" -ge $((size * 1024 * 9 / 10 / 96)) ]
		assert_attr "r$size" lost "$lost"
	done
}

@test "keep keeps the oldest records and counts the rest" {
	create k "$EMIT" size=16k mode=keep
	emit -c 0 5000
	tally_cpu k 0
	assert_equal "$((shown + lost)) $first $last" "5000 1 $shown"
	assert [ "$shown" -gt 200 ]
}

@test "count keeps nothing and counts everything" {
	create c "$EMIT" mode=count
	emit -c 0 700
	emit -c 1 77
	assert_attr c count 777
	assert_attr c buffer_size 0
	assert_equal "$(tally c)$(cat /dev/persistent/c)" ''
}

@test "period=N takes every Nth hit" {
	create p "$EMIT" period=10
	emit -c 1 1000
	assert_attr p count 1000
	assert_attr p written 100
}

@test "cpus= limits where it records" {
	create c "$EMIT" cpus=1
	emit -c 0 10
	emit -c 1 20
	assert_attr c cpus 1
	assert_equal "$(tally c)" 'cpu=1 shown=20 lost=0 first=1 last=20'
}

@test "enable stops and starts it" {
	create e "$EMIT" disabled
	emit -c 0 -s 100 5
	echo 1 >"$P/instances/e/enable"
	emit -c 0 5
	echo 0 >"$P/instances/e/enable"
	emit -c 0 -s 100 5
	assert_attr e enable 0
	assert_attr e count 5
	assert_equal "$(tally e)" 'cpu=0 shown=5 lost=0 first=1 last=5'
	refused "$P/instances/e/enable" 10 'Invalid argument' 'takes 0 or 1' 10
}

@test "clear starts the records and the counts afresh, in both modes" {
	for mode in overwrite keep; do
		create "c-$mode" "$EMIT" size=8k "mode=$mode"
		emit -c 1 1000
		echo 1 >"$P/instances/c-$mode/clear"
		assert_attr "c-$mode" count 0
		assert_attr "c-$mode" enable 1
		assert_equal "$(tally "c-$mode")" ''
		emit -c 1 -s 2001 50
		assert_equal "$(tally "c-$mode")" 'cpu=1 shown=50 lost=0 first=2001 last=2050'
		assert_attr "c-$mode" count 50
	done
}

@test "a clear under load leaves count and records equal" {
	create c "$EMIT" size=16k
	emit -c 1 0 >made &
	for _ in {1..10}; do
		echo 1 >"$P/instances/c/clear"
	done
	sleep 0.2
	kill $!
	wait $!
	tally_cpu c 1
	assert_equal "$last" "$(<made)"
	assert_attr c count $((shown + lost))
}

@test "a ring that is being overwritten gives no torn record, and loses no write" {
	create busy "$EMIT" size=64k
	emit -c 1 0 >made &
	wait_until 10 grep -qv '^0$' "$P/instances/busy/lost"
	# A slow reader is lapped, and a fast one is not.
	taskset -c 0 tally -p 100 -b 400 busy
	taskset -c 0 tally -p 300 busy
	kill $!
	wait $!
	tally_cpu busy 1
	assert_equal "$((shown + lost)) $last" "$(<made) $(<made)"
}

@test "a follower that is lapped is told exactly how much it missed" {
	create lap "$EMIT" size=8k
	tally -f -b 1000 lap >got &
	wait_until 10 attr_is lap refcount 2
	emit -c 1 100000
	kill $!
	wait $!
	[[ $(<got) =~ shown=([0-9]+)\ lost=([1-9][0-9]*)\ .*last=100000$ ]]
	assert_equal $((BASH_REMATCH[1] + BASH_REMATCH[2])) 100000
}

@test "writers in tasks, interrupts and NMIs share a ring" {
	requires test-nmi
	# The frame-pointer unwinder warns, with or without us, when an NMI lands on
	# the way into the kernel. So only a kernel with the ORC unwinder gets chains.
	local chains=''
	! grep -qw unwind_module_init /proc/kallsyms || chains=callchain
	create mix "$EMIT" test_nmi:test_nmi timer:hrtimer_expire_entry "$chains" size=256k cpus=1
	taskset -c 0 tally -f mix >got &
	local reader=$!
	emit -c 1 0 >made &
	wait_until 10 attr_is mix refcount 2
	taskset -c 0 sh -c 'echo 1000 >/sys/module/test_nmi/parameters/storm'
	kill $!
	wait $!
	echo 0 >"$P/instances/mix/enable"
	kill "$reader"
	wait "$reader"

	[[ $(<got) =~ shown=([0-9]+)\ lost=([0-9]+) ]]
	assert_attr mix count $((BASH_REMATCH[1] + BASH_REMATCH[2]))
	assert [ "$(attr mix count)" -ge $(($(<made) + 1000)) ]
}

@test "poll sleeps while all is quiet, and wakes for one record" {
	create rare "$EMIT"
	exec {reader}</dev/persistent/rare
	assert_equal "$(poke "$reader" poll=300 read-nonblock)" $'ok quiet\nEAGAIN'
	(sleep 0.5 && emit -c 0 1) &
	run poke "$reader" poll=20000 read=0 poll=200
	exec {reader}<&-
	assert_output $'ok readable\nok next=0 lost=0\nok quiet'
}

@test "a real-time writer that keeps its CPU does not keep a reader asleep" {
	local runtime

	create rare "$EMIT"
	exec {reader}</dev/persistent/rare
	runtime=$(</proc/sys/kernel/sched_rt_runtime_us)
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	taskset -pc 0 "$BASHPID"
	(sleep 1 && exec chrt -f 50 taskset -c 1 sh -c 'emit 1; while [ ! -e enough ]; do :; done') &
	run poke "$reader" poll=10000
	: >enough
	wait $!
	echo "$runtime" >/proc/sys/kernel/sched_rt_runtime_us
	exec {reader}<&-
	assert_output 'ok readable'
}

@test "a reader can seek, and hears of a clear" {
	create s "$EMIT"
	emit -c 0 100
	exec {reader}</dev/persistent/s
	run poke "$reader" seek=101 seek=100 read=0 seek=40 read=0
	assert_output $'ERANGE\nok\nok\nok\nok next=40 lost=0'
	emit -c 0 7
	echo 1 >"$P/instances/s/clear"
	run poke "$reader" poll=0 read=0
	exec {reader}<&-
	assert_output $'ok readable\nok next=107 lost=7 cleared'
}

@test "bad ioctl arguments are refused, and cost the reader nothing" {
	create i "$EMIT"
	emit -c 0 3
	exec {reader}</dev/persistent/i
	run poke "$reader" info info-newer info-newer-used info-short info-flag info-null unknown \
		read=99 read-null read-tiny read=0
	exec {reader}<&-
	assert_output "$(printf '%s\n' 'ok i sized' 'ok i sized' E2BIG EINVAL EINVAL EFAULT ENOTTY \
		EINVAL EFAULT EMSGSIZE 'ok next=0 lost=0')"
}
