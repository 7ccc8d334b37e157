#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl report --latency: figures against waits of a known length. Tracepoints' fields
# differ between kernels, so these run on each.
# shellcheck disable=SC2016,SC2154 # jq has variables too; slow_disk sets $disk.

load ../lib/latency

@test "a stall has its length, its holder and its waker, and perf sched timehist agrees" {
	local victim hog spun theirs

	persist-ctl create a -e @sched,sched:sched_wakeup --size 4M
	read -r victim hog spun < <(stall 30 200 | tail -n 1)
	stop a
	latency a --comm victim --top 1000
	holds '.io == null and .syscall == null and .trigger == null' \
		".runq.worst[0] | .tid == $victim and .comm == \"victim\" and .duration >= $spun" \
		".runq.worst[0] | .cause == \"thread\" and .waker.tid == $hog and (.preempted | not)" \
		".runq.worst[0].holders[0] | .tid == $hog and .name == \"hog\" and .duration >= $spun * 0.9" \
		'.runq | .worst[1].duration >= 30e6 and .max == .worst[0].duration and .p99 == .max' \
		'.runq | .count == (.histogram | map(.count) | add) and .count == (.worst | length)' \
		'.runq | (.worst | map(.duration) | sort | .[(length + 1) / 2 - 1 | floor]) as $median |
			.p50 >= $median and .p50 < $median * 1.01'

	persist-ctl dump a -o a.data
	theirs=$(perf sched timehist -i a.data 2>/dev/null |
		awk '$3 ~ /^victim/ { print $5 }' | sort -rn | head -n 2 | xargs | tr ' ' ,)
	# Its delay runs from a wakeup, so it has none for a thread that was preempted.
	holds "[.runq.worst[] | select(.preempted | not).duration / 1e6][:2] as \$ours | [$theirs] |
		length == (\$ours | length) and ([., \$ours] | transpose | all(.[0] - .[1] | fabs < 5))"

	run -0 persist-ctl report a --latency --pid "$victim" --top 1
	assert_line --regexp "^  victim \(tid $victim\) waited [0-9.]+ m?s for CPU 1, from [0-9.]+$"
	assert_line --regexp "^    cause: +hog \(tid $hog\), a real-time thread, had CPU 1 for "
	assert_line "    woken by:  hog (tid $hog) on CPU 1"
	assert_line 'Block I/O: the records cannot tell'
	assert_equal "$(grep -c ' waited .* for CPU' <<<"$output")" 1
}

@test "a preempted thread's wait is measured, in an adopted event too" {
	local victim hog spun name

	persist-ctl create a -e @sched --size 4M
	# Once a guest has slept, a record from before the adoption would forbid the merge.
	create_adopted b -e @sched --filter 'common_pid >= 0' --size 4M --disabled
	persist-ctl start b
	read -r victim hog spun < <(stall -p 200)
	stop a b
	for name in a b 'a b'; do
		# shellcheck disable=SC2086 # Several names.
		latency $name --pid "$victim"
		holds ".runq.worst | map(select(.duration >= $spun)) | length == 1" \
			".runq.worst[0] | .preempted and .waker == null and .holders[0].tid == $hog"
	done
}

@test "among threads that wake each other, move and exit, the waits are those that the module times" {
	local theirs

	persist-ctl create ours -e @sched --size 8M
	persist-ctl create theirs -e slow-runq:1ns --size 8M
	persist-ctl create both -e @sched,slow-runq:1ns --size 8M
	perf bench sched messaging -t -g 1 -l 5 >/dev/null
	perf bench sched pipe -l 500 >/dev/null
	stop ours theirs both
	latency theirs --comm 'sched-*'
	theirs=$(jq .runq.count out)
	latency ours --comm 'sched-*'
	holds ".lost == 0 and .notes.runq == [] and $theirs >= 500" \
		"(.runq.count - $theirs | fabs) <= $theirs / 20"
	latency both --comm 'sched-*'
	holds "(.runq.count - $theirs | fabs) <= $theirs / 100 and .runq.only_slow <= $theirs / 20"
}

@test "a block request has its length, device, sector and issuer, and counts once" {
	local major minor reader name

	slow_disk 150
	IFS=: read -r major minor <"/sys/block/${disk##*/}/dev"
	# With a scheduler, a kernel worker may issue what dd has queued.
	! grep -qw mq-deadline "/sys/block/${disk##*/}/queue/scheduler" ||
		echo mq-deadline >"/sys/block/${disk##*/}/queue/scheduler"
	persist-ctl create a -e @io,slow-io:100ms
	persist-ctl create b -e slow-io:100ms,@io
	create_adopted c -e @io,@sched,block:block_rq_insert --filter 'common_pid >= 0'
	dd if="$disk" of=/dev/null bs=8k count=1 skip=5 iflag=direct 2>/dev/null &
	reader=$!
	wait "$reader"
	dd if=/dev/zero of="$disk" bs=4k count=2 oflag=direct 2>/dev/null
	for name in a b c; do
		latency "$name" --comm dd
		holds '.io | .count == 3 and .only_slow == 0 and .p50 >= 150e6 and (.worst | length) == 3' \
			".io.worst | map(select(.tid == $reader) | [.major, .minor, .sector, .bytes, .rwbs[:1]]) ==
				[[$major, $minor, 80, 8192, \"R\"]]"
	done
	run -0 persist-ctl report a --latency --pid "$reader"
	assert_line --regexp "^  dd \(tid $reader\) made a request that took .* on device $major:$minor, "
	assert_line --regexp '^    request: +read \(R.*\) of 8192 bytes at sector 80$'
}

@test "a slow call has its name, its stack, and what its thread did meanwhile" {
	local sleeps='.syscall.worst | map(select(.name | test("nanosleep")))' timer=irq

	! is_preempt_rt || timer=softirq
	slow_disk 150
	persist-ctl create raw -e @syscalls,@sched,slow-syscall:100ms -g --size 8M
	persist-ctl create named -e 'syscalls:sys_*_clock_nanosleep,syscalls:sys_*_nanosleep'
	emit -d 200000 2
	dd if="$disk" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null
	stop raw named

	latency raw --comm emit
	holds "$sleeps | length == 2 and all(.duration >= 200e6 and .ret == 0 and (.only_slow | not))" \
		"$sleeps | all(.meanwhile.sleeping >= 150e6 and (.meanwhile | add) == .duration)" \
		"$sleeps | all(.waker.kind == \"$timer\" and .waker.tid == null)" \
		"$sleeps | all(.stack | index(\"do_nanosleep\") != null)"
	latency raw --comm dd
	holds '.syscall.worst | map(select(.name == "read"))[0].meanwhile.blocked >= 100e6'
	latency named --comm emit
	holds "$sleeps | length == 2 and all(.duration >= 200e6 and .meanwhile == null)" '.runq == null'
}
