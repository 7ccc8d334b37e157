#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl report --latency: triggers, causes that are no thread, and what is no wait.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; slow_disk sets $disk.

load ../lib/latency

VICTIM=(--filter 'comm == "victim"')

teardown() {
	common_teardown
	[[ ! -d /sys/fs/cgroup/limited ]] || wait_until 10 rmdir /sys/fs/cgroup/limited
	[[ ! -d /sys/module/test_irq_stall ]] || rmmod test_irq_stall
}

@test "after a trigger the report starts with its wait, which counts once" {
	local victim hog spun name

	persist-ctl create frozen -e @sched --size 2M --freeze-on slow-runq:150ms "${VICTIM[@]}"
	persist-ctl create live -e @sched --size 2M --snapshot-on slow-runq:150ms "${VICTIM[@]}" --after 400ms
	persist-ctl create alone --freeze-on slow-runq:150ms "${VICTIM[@]}"
	read -r victim hog spun < <(stall 200 220)
	wait_until 10 test -e /dev/persistent/live--snap1
	for name in frozen live--snap1; do
		latency "$name" --comm victim
		holds ".trigger.wait | .tid == $victim and .duration >= $spun and .holders[0].tid == $hog" \
			'.trigger | .source == "persistent:slow_runq" and .wait.cause == "thread"' \
			'.trigger.wait as $it | .runq.worst | map(select(.time == $it.time)) == [$it]' \
			'.runq.only_slow == 0'
	done
	run -0 persist-ctl report frozen --latency
	assert_line -n 0 --regexp '^Trigger: persistent:slow_runq at '
	assert_line -n 1 --partial "victim (tid $victim) waited"
	assert_line -n 2 --partial "hog (tid $hog), a real-time thread"

	latency alone
	holds ".trigger.wait | .tid == $victim and .duration >= $spun" \
		'.trigger.wait | .only_slow and .cause == "unknown" and .holders == []' \
		'.runq | .count == 1 and .only_slow == 1 and .p50 == null and .histogram == null'
}

@test "a trigger's wait is told when another CPU's ring has lost its start" {
	local victim hog spun flood

	persist-ctl create a -e "@sched,$EMIT" --size 64K --freeze-on slow-runq:250ms "${VICTIM[@]}"
	emit -c 0 0 >/dev/null &
	flood=$!
	read -r victim hog spun < <(stall 400)
	kill "$flood"
	latency a
	holds ".trigger.wait | .tid == $victim and .duration >= $spun and .holders[0].tid == $hog" \
		'.trigger.wait | .only_slow and .may_have_moved' \
		'.runq.only_slow == 1 and (.notes.runq[0] | test("records are lost"))'
}

@test "a trigger of a call or a request needs no record of its start" {
	slow_disk 150
	persist-ctl create io --freeze-on slow-io:100ms --filter 'comm == "dd"'
	persist-ctl create call -e @sched --freeze-on slow-syscall:100ms --filter 'comm == "dd" && ret == 4096'
	dd if="$disk" of=/dev/null bs=4k count=1 skip=2 iflag=direct 2>/dev/null
	latency io
	holds '.trigger.wait | .comm == "dd" and .sector == 16 and .duration >= 150e6' '.runq == null'
	latency call
	holds '.trigger.wait | .comm == "dd" and .name == "read" and .duration >= 150e6' \
		'.trigger.wait | .meanwhile.blocked >= 100e6 and (.meanwhile | add) == .duration'
}

@test "an interrupt is named as cause and waker, and the thread that it found is not" {
	local kind

	requires irq_vectors:call_function_single_entry
	! is_preempt_rt || skip 'needs soft interrupts that are no threads'
	modprobe test_irq_stall
	persist-ctl create with -e @sched,@irq --size 4M
	persist-ctl create without -e @sched --size 4M
	taskset -c 1 emit -n innocent -b 60000 &
	for kind in soft hard; do
		taskset -c 1 sh -c "echo -n $kind >/proc/self/comm
			echo 200 >/sys/module/test_irq_stall/parameters/$kind"
	done
	kill $!
	stop with without
	latency with --comm soft
	holds '.runq.worst[0] | .duration >= 200e6 and .cause == "softirq" and .holders[0].name == "TIMER"' \
		'.runq.worst[0].waker | .kind == "softirq" and .name == "TIMER" and .tid == null'
	latency with --comm hard
	holds '.runq.worst[0] | .duration >= 200e6 and .cause == "irq" and .waker.kind == "irq"'
	run -0 persist-ctl report without --latency --comm hard --top 1
	assert_line --regexp 'cause: +not sure'
	assert_line --partial 'add @irq'
	assert_line --regexp 'woken by: +an interrupt on CPU 1'
}

# throttle NAME: spin on CPU 1 for a while, with 20 ms of each 200.
throttle() {
	bash -c 'echo $$ >/sys/fs/cgroup/limited/cgroup.procs; exec emit -c 1 -n "$0" -b 60000' "$1" &
	wait_until 30 pgrep -x "$1"
	sleep 0.7
	kill $!
	# It needs the CPU to die, and that last wait must not meet what the test does next.
	wait $! || :
}

@test "a throttle by cpu.max is not blamed on a busy neighbour" {
	grep -qw cpu /sys/fs/cgroup/cgroup.controllers || skip 'needs the cpu controller'
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/limited
	echo 20000 200000 >/sys/fs/cgroup/limited/cpu.max
	persist-ctl create with -e @sched,kprobe:throttle_cfs_rq --size 4M
	persist-ctl create without -e @sched --size 4M
	taskset -pc 0 "$BASHPID"
	throttle alone
	emit -c 1 -n innocent -b 60000 &
	local innocent=$!
	throttle beside
	kill "$innocent"
	stop with without

	latency without --comm alone
	holds '.runq.worst[0] | .duration >= 100e6 and .cause == "idle"'
	latency without --comm beside
	holds '.runq.worst[0] | .duration >= 100e6 and .cause == "shared" and .holders[0].name == "innocent"'
	latency with --comm beside
	# The cgroup's first process may use up the time while this one waits, which leaves it unsure.
	holds '.runq.worst | map(select(.duration >= 100e6).cause) | index("throttled") and (index("thread") | not)'
	# A source that comes later says nothing of these waits.
	persist-ctl snapshot without
	persist-ctl change without -e kprobe:throttle_cfs_rq
	latency without --comm beside
	holds '.runq.worst[0].cause == "shared"'
	persist-ctl change without -e sched:sched_switch
	latency without --comm beside
	holds '.runq == null'
	latency without--snap1 --comm beside
	holds '.runq.worst[0].cause == "shared"'
}

@test "a thread that is moved while it waits has the holders of the CPU that it waited on" {
	local hog victim

	persist-ctl create a -e @sched --size 4M
	taskset -pc 0 "$BASHPID"
	emit -c 1 -n mover -b 60000 &
	victim=$!
	wait_until 30 pgrep -x mover
	chrt -f 1 emit -c 1 -n hog -b 60000 &
	hog=$!
	wait_until 30 pgrep -x hog
	sleep 0.2
	taskset -pc 0 "$victim"
	kill "$hog" "$victim"
	wait "$victim" || :
	stop a
	latency a --pid "$victim"
	holds ".runq.worst | map(select(.cpu == 0 and .holders[0].cpu == 1 and .holders[0].tid == $hog)) != []"
}

@test "a stop, a freeze and a loss are no wait" {
	local name sleeper

	slow_disk 150
	for name in whole stopped frozen; do
		persist-ctl create "$name" -e @sched,@syscalls,@io --size 4M
	done
	persist-ctl create full -e "@sched,@syscalls,$EMIT" --size 64K --mode keep
	emit -c 1 -n sleeper -d 100000 0 >/dev/null &
	sleeper=$!
	wait_until 30 pgrep -x sleeper
	sleep 0.2
	echo 0 >"$P/instances/stopped/enable"
	persist-ctl freeze frozen
	sleep 1.5
	persist-ctl start stopped
	persist-ctl start frozen
	sleep 0.3
	kill "$sleeper"
	stop whole stopped frozen full

	latency whole
	holds '.pauses == 0 and .syscall.max >= 1.5e9'
	for name in stopped frozen; do
		latency "$name" --top 1000000
		holds '.pauses == 1' '[.runq, .syscall | .worst[] | [.time, .time + .duration]] | sort |
			reduce .[] as [$from, $to] ({}; .hole = ([.hole, $from - (.to // $from)] | max) |
				.to = ([.to, $to] | max)) | .hole >= 1.5e9'
	done
	latency full
	holds '.lost > 0 and (.syscall.max // 0) < 1.5e9'
}

@test "a wait that may have ended in another CPU's lost records is left out" {
	persist-ctl create a -e "@syscalls,$EMIT" --size 1M
	# Its first call begins on CPU 1, and its second ends there. CPU 0 has what is between.
	mkfifo pipe
	exec {fd}<>pipe
	taskset -c 1 sh -c 'echo -n hopper >/proc/self/comm; read -r _; read -r _' <pipe &
	wait_until 30 pgrep -x hopper
	taskset -pc 0 $!
	echo >&"$fd"
	sleep 1
	taskset -pc 1 $!
	emit -c 0 30000
	echo >&"$fd"
	wait $!
	exec {fd}>&-
	stop a
	latency a --comm hopper
	holds '.lost > 0 and (.syscall.max // 0) < 1e9'
}

@test "records that a filter, a scope, a period or a choice of CPUs hides give null and the reason" {
	local name

	persist-ctl create filter -e sched:sched_waking -e sched:sched_switch --filter 'prev_pid != 0'
	persist-ctl create process -e @sched,@io -p $$
	persist-ctl create hits -e @sched -c 3
	persist-ctl create CPUs -e @sched,@syscalls -C 1
	stall 50 >/dev/null
	for name in filter process hits CPUs; do
		latency "$name"
		holds '[.runq, .io, .syscall] == [null, null, null]' ".notes.runq[0] | test(\"$name\")"
	done
}

@test "--no-idle leaves the idle tasks out of a summary, and options that do not fit are refused" {
	persist-ctl create a -e sched:sched_switch
	sleep 0.1
	stop a
	persist-ctl report a --json >out
	holds '.comms | any(.comm == "swapper")'
	persist-ctl report a --json --no-idle >out
	holds '.records > 0 and (.comms | all(.comm != "swapper"))'

	run -2 persist-ctl report a --latency --folded
	assert_output --partial '--latency and --folded exclude each other'
	run -2 persist-ctl report a --latency -e sched:sched_switch
	assert_output --partial 'takes no -e'
	run -2 persist-ctl report a --off-cpu
	assert_output --partial '--off-cpu needs --folded or --flamegraph'
}
