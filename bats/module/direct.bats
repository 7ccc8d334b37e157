#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Our own probes on tracepoints, beside perf's.

# shellcheck disable=SC2154 # slow_disk sets disk.
load ../lib/ctl

DIRECT=/sys/module/perf_persistent/parameters/direct

paths_of() {
	persist-ctl status "$1" --json | jq -r '.sources[] | "\(.name) \(.path)"'
}

# twins OPTION...: the same event twice, as "ours" and through perf as "perfs".
twins() {
	persist-ctl create ours --mode keep --size 4M "$@"
	echo N >"$DIRECT"
	persist-ctl create perfs --mode keep --size 4M "$@"
	echo Y >"$DIRECT"
}

stop_twins() {
	persist-ctl stop ours
	persist-ctl stop perfs
}

# subject COMMAND: run it in tasks of that name, whose whole lives both events see.
subject() {
	printf '#!/usr/bin/dash\n%s\n' "$1" >subject
	chmod +x subject
	# A parent on another CPU could reap its child between the two probes of its last switch.
	taskset -pc 0 "$BASHPID" >/dev/null
	./subject
	sleep 0.2
	stop_twins
}

# assert_same OURS PERFS: on PREEMPT_RT an interrupt wakes a thread as it ends, in the task's own
# context. If it came in perf's handler, perf drops the scheduler's hits, and we do not.
assert_same() {
	local extra

	is_preempt_rt || {
		diff "$1" "$2"
		return
	}
	assert_equal "$(comm -13 "$1" "$2")" ''
	extra=$(comm -23 "$1" "$2" | wc -l)
	((extra <= 8)) || diff "$1" "$2"
}

# assert_twins_agree LEAST [-r]: an interrupt can come between the two probes, so this sorts.
assert_twins_agree() {
	local name

	for name in ours perfs; do
		assert_attr "$name" lost 0
		envelopes "${@:2}" "$name" | grep '^subject ' | sort >"$name.envelopes"
		persist-ctl show "$name" --json --comm subject | sed 's/^{"time":[0-9]*,//' | sort >"$name.fields"
	done
	assert [ "$(wc -l <ours.envelopes)" -ge "$1" ]
	assert_equal "$(wc -l <ours.fields)" "$(wc -l <ours.envelopes)"
	assert_same ours.envelopes perfs.envelopes
	assert_same ours.fields perfs.fields
	assert_equal "$(comm -23 ours.fields perfs.fields | grep -Ev '"sched:sched_(wak|stat_runtime)')" ''
}

@test "the same hits make the same records down both paths" {
	local source

	slow_disk 1
	twins -e "@sched,@syscalls,sched:sched_stat_runtime,signal:*,task:*,irq:softirq_*" \
		-e 'timer:hrtimer_start,timer:hrtimer_expire_*,block:block_rq_i*,block:block_bio_queue,kmem:mm_page_free' \
		-e 'syscalls:sys_*_mmap,syscalls:sys_*_getppid,syscalls:sys_*_kill,syscalls:sys_*_execve'
	subject "trap : USR1; kill -USR1 \$\$; (echo x >$disk)
		i=0; while [ \$((i += 1)) -lt 5000 ]; do :; done; (:)"
	assert_twins_agree 200
	# Strings of any length, a weight, interrupts, and calls with no argument and with six.
	for source in sched:sched_process_exec sched:sched_stat_runtime timer:hrtimer_expire_entry \
		syscalls:sys_enter_getppid syscalls:sys_enter_mmap syscalls:sys_exit_kill signal:signal_deliver; do
		grep -q "\"$source\"" ours.fields || fail "the subject had no $source"
		paths_of ours | grep -qx "$source direct"
	done
	refute grep direct <(paths_of perfs)
}

@test "call chains and the reschedule flags are the same down both paths" {
	twins -e sched:sched_switch -g
	subject 'sleep 0.1; sleep 0.1; (:)'
	assert_twins_agree 2 -r
	grep -q '\( <[0-9a-f]*\)\{5\}' ours.envelopes
}

@test "a filter and a period choose the same hits down both paths" {
	twins -e "$EMIT" --filter 'offset > 10' -c 7
	emit -c 1 1000
	stop_twins
	assert_equal "$(attr ours count) $(attr ours written)" "$(attr perfs count) $(attr perfs written)"
	assert_attr ours written 141
	diff <(envelopes ours) <(envelopes perfs)
}

@test "a 32-bit call is taken for no other, down either path" {
	requires /proc/sys/abi/vsyscall32
	twins -e 'raw_syscalls:sys_enter,syscalls:sys_enter_writev'
	call32
	stop_twins
	diff <(envelopes ours | grep ^call32) <(envelopes perfs | grep ^call32)
	envelopes ours | grep -q ^call32
}

@test "the sets' sources are direct, but for those that need the kernel's private parts" {
	persist-ctl create a -e @sched,@io,@syscalls --size 4K
	run paths_of a
	assert_line 'sched:sched_switch direct'
	assert_equal "$(grep -v -e ' direct$' -e '^writeback:' <<<"$output")" ''
}

@test "status says which path each source takes" {
	modprobe test_tracepoint
	persist-ctl create a -e "$EMIT"
	persist-ctl create b -e 'test_tracepoint:*'
	persist-ctl create c -e "$EMIT,test_tracepoint:*,cpu-clock" --snapshot-on slow-runq:1s
	run -0 persist-ctl status a
	assert_line --regexp '^path: +direct$'
	run -0 persist-ctl status b
	assert_line --regexp '^path: +through perf$'
	run -0 persist-ctl status c
	assert_line --regexp '^path: +1 tracepoint direct, 1 through perf$'
	assert_line --regexp ' test_tracepoint:[a-z_]* \(through perf\)$'
	assert_equal "$(paths_of c | cut -d' ' -f2 | xargs)" 'direct null perf null'
	persist-ctl release b
	persist-ctl release c
	wait_until 5 rmmod test_tracepoint
}

@test "events share a probe, and each starts, stops and leaves on its own" {
	create a "$EMIT"
	create b "$EMIT" cpus=1
	emit -c 0 10
	emit -c 1 20
	persist-ctl stop a
	emit -c 1 40
	persist-ctl start a
	persist-ctl release b
	emit -c 1 80
	assert_attr a count 110
	assert_attr a written 110
}

@test "a direct source's time runs only while it does, and only on CPUs that are up" {
	local before

	running() {
		persist-ctl status a --json | jq '.sources[0].time_running / 1e6 | floor'
	}

	create a "$EMIT" cpus=1
	sleep 0.3
	persist-ctl stop a
	before=$(running)
	assert [ "$before" -ge 300 ]
	sleep 0.2
	assert_equal "$(running)" "$before"
	set_cpu 1 0
	persist-ctl start a
	sleep 0.2
	assert_equal "$(running)" "$before"
	set_cpu 1 1
	emit -c 1 5
	assert_attr a written 5
	assert [ "$(running)" -gt "$before" ]
}

@test "a direct probe takes hits in NMIs, in the middle of its own" {
	requires test-nmi nmi:nmi_handler
	create a "$EMIT" nmi:nmi_handler size=1M cpus=1
	emit -c 1 100000000 &
	wait_until 10 records_on a 1
	echo 500 >/sys/module/test_nmi/parameters/storm
	kill $!
	wait
	assert [ "$(persist-ctl status a --json | jq '.sources[1] | select(.path == "direct").count')" -ge 500 ]
	tally a
}
