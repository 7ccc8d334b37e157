#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Events from perf_event_open(), adopted through the ioctl.
# shellcheck disable=SC2154 # tally_cpu sets shown, lost, first and last.

load ../lib/module

FAULTS=type=1,config=2
DUMMY=type=1,config=9
# PERF_SAMPLE_IP, and that with PERF_SAMPLE_TIME.
BARE=sample=1
TIMED=sample=5

setup() {
	common_setup
	E=$(emit_spec)
}

# gate COMMANDS: start a shell that runs them once the fifo 'go' is written.
gate() {
	mkfifo go
	sh -c "read -r _ <go; $1" &
}

# not_adopted ERRNO CAUSE EVENT...: a refusal, after which the first event still counts.
not_adopted() {
	run -1 opener -b 'emit -c 0 2' -a 'emit -c 0 3' r "${@:3}"
	assert_line --index 0 --regexp "^$1: .*$2"
	assert_line --index 1 'count 5'
	assert_gone r
}

@test "the example leaves a task's faults being recorded" {
	gate 'emit 1'
	faults f $!
	assert_attr f origin process
	assert_attr f definition ''
	assert_attr f refcount 1
	assert_attr f written 0
	echo >go
	wait $!
	assert [ "$(attr f count)" -gt 5 ]
	assert_attr f written "$(attr f count)"
	run -1 faults f $$
	assert_output --partial 'f: '
}

@test "adopted events keep their rings and history, and go on with no process" {
	opener -b 'emit -c 0 100; emit -c 1 7' a "$E,cpu=0,pages=8" "$E,cpu=1,pages=8"
	emit -c 0 -s 101 50
	assert_equal "$(tally a)" $'cpu=0 shown=150 lost=0 first=1 last=150\ncpu=1 shown=7 lost=0 first=1 last=7'
	assert_attr a count 157
	assert_attr a cpus 0-1
	assert_attr a buffer_size 32768

	echo 0 >"$P/instances/a/enable"
	assert_attr a enable 0
	emit -c 0 9
	assert_attr a count 157
	echo 1 >"$P/instances/a/clear"
	echo 1 >"$P/instances/a/enable"
	emit -c 1 -s 8 2
	assert_equal "$(tally a)" 'cpu=1 shown=2 lost=0 first=8 last=9'
	assert_attr a count 2
	echo '!a' >"$P/detached"
	assert_gone a
}

@test "releasing an adopted event leaves it to its opener" {
	run -0 opener -a "echo '!a' >$P/detached; cat $P/instances/a/holders" a "$E,cpu=0,pages=1"
	assert_output --regexp '^control [0-9]+ alive opener$'
	wait_until 10 [ ! -e "$P/instances/a" ]
}

@test "a wrapped adopted ring says that its loss is unknown, and one that keeps counts it" {
	opener w "$E,cpu=0,pages=1"
	opener -k k "$E,cpu=0,pages=1,writable"
	emit -c 0 1000
	tally_cpu w 0
	assert_equal "$lost $last $((first + shown))" '-1 1000 1001'
	assert_attr w lost unknown
	tally_cpu k 0
	assert_equal "$first $((shown + lost))" '1 1000'
	assert_attr k mode keep
}

has_emitted() {
	persist-ctl show "$1" | grep -q "$EMIT"
}

@test "an adopted ring gives no torn record under a busy writer" {
	opener w "$E,cpu=1,pages=4,names" type=1,config=0,period=200000,cpu=1,output=0
	emit -c 1 0 >/dev/null &
	# The clock alone wraps the ring, perhaps before emit has begun.
	wait_until 10 attr_is w lost unknown
	wait_until 10 has_emitted w
	# A pass may be lapped, and so be empty. A torn record is fatal.
	taskset -c 0 tally -p 2000 w
}

@test "a real-time task on the ring's CPU does not hold a reader up" {
	local runtime

	opener w "$E,cpu=1,pages=4"
	emit -c 1 50
	runtime=$(</proc/sys/kernel/sched_rt_runtime_us)
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	taskset -pc 0 "$BASHPID"
	chrt -f 1 taskset -c 1 sh -c ': >spinning; while [ ! -e enough ]; do :; done' &
	wait_until 10 [ -e spinning ]
	run timeout 10 tally w
	: >enough
	echo "$runtime" >/proc/sys/kernel/sched_rt_runtime_us
	assert_output 'cpu=1 shown=50 lost=0 first=1 last=50'
}

@test "a per-task event records only its task, and an inherited one its children too" {
	gate 'emit -c 0 20; exec emit -c 0 -s 21 5'
	opener own "$E,pid=$!,pages=4"
	opener all "$E,pid=$!,inherit,cpu=0,pages=4"
	emit -c 0 3
	echo >go
	wait $!
	assert_equal "$(tally own)" 'cpu=-1 shown=5 lost=0 first=21 last=25'
	assert_equal "$(tally all)" 'cpu=0 shown=25 lost=0 first=1 last=25'
	assert_attr all count 25
	assert_attr all enable 0
}

@test "stop and start reach the children of an inherited event" {
	mkfifo again
	gate '(emit -c 0 4; echo >again; read -r _ <go; emit -c 0 9; echo >again
		read -r _ <go; emit -c 0 -s 5 2)'
	opener i "$E,pid=$!,inherit,cpu=0,pages=4"
	for enable in 0 1; do
		echo >go
		read -r <again
		echo "$enable" >"$P/instances/i/enable"
	done
	echo >go
	wait $!
	assert_equal "$(tally i)" 'cpu=0 shown=6 lost=0 first=1 last=6'
}

@test "a cgroup event records only its cgroup" {
	opener c "$E,cpu=0,cgroup=/sys/fs/cgroup/job/test,pages=4"
	emit -c 0 6
	sh -c 'echo 0 >/sys/fs/cgroup/job/cgroup.procs; emit -c 0 50'
	assert_equal "$(tally c)" 'cpu=0 shown=6 lost=0 first=1 last=6'
}

@test "counters with no ring, groups and filters go on" {
	opener n "$E,cpu=0,period=0" "$E,cpu=1,period=0"
	opener g "$E,cpu=0,pages=8" "$E,cpu=0,period=0,group=0"
	opener f "$E,cpu=0,pages=8,filter=offset > 90"
	emit -c 0 100
	emit -c 1 11
	assert_attr n mode count
	assert_attr n count 111
	assert_attr g count 200
	assert_equal "$(tally g)" 'cpu=0 shown=100 lost=0 first=1 last=100'
	assert_equal "$(tally f)" 'cpu=0 shown=10 lost=0 first=91 last=100'
}

@test "events that share a ring are adopted together" {
	opener j "$E,cpu=0,pages=8,filter=offset <= 10" \
		"$E,cpu=0,output=0,filter=offset > 10 && offset <= 30" \
		"$E,cpu=0,fd-output=0,filter=offset > 30"
	emit -c 0 60
	assert_equal "$(tally j)" 'cpu=0 shown=60 lost=0 first=1 last=60'
	assert_attr j count 60
}

@test "a forward side-band ring is kept from filling up" {
	local head

	opener s "$DUMMY,cpu=0,forward,names,pages=1,writable"
	exec {reader}</dev/persistent/s
	moved_on() {
		taskset -c 0 emit 1
		head=$(poke "$reader" read=0)
		[[ $head =~ next=([0-9]+) ]] && ((BASH_REMATCH[1] > 3 * 4096))
	}
	wait_until 60 moved_on
	exec {reader}<&-
}

@test "what cannot be adopted is refused with its cause, and goes on counting" {
	local ring="$E,cpu=0,pages=1"

	not_adopted EBADF 'not open: 99' "$ring" 99
	not_adopted EINVAL 'not from perf_event_open' "$ring" 1
	not_adopted EBUSY 'given twice' "$ring,given=2"
	not_adopted EOPNOTSUPP 'forward.*--overwrite' "$ring,forward"
	not_adopted EINVAL 'part of its group' "$ring" "$FAULTS,cpu=0,group=0,given=0"
	not_adopted EINVAL 'another perf event writes' "$ring" "$FAULTS,cpu=0,output=0,given=0"
	not_adopted EINVAL "another perf event's ring" "$ring,given=0" "$FAULTS,cpu=0,output=0"
	# Newer kernels do not let it come to that.
	run opener -n r "$ring" "$FAULTS,cpu=0,output=0,pages=1"
	if [[ $output != *'mmap: Device or resource busy' ]]; then
		not_adopted EINVAL 'mapped through two' "$ring" "$FAULTS,cpu=0,output=0,pages=1"
	fi
	not_adopted EINVAL 'told apart' "$ring,$BARE" "$FAULTS,cpu=0,$TIMED,output=0"
	not_adopted EINVAL 'another clock' "$ring" "$E,cpu=1,pages=1,clock=1"
	not_adopted EOPNOTSUPP SIGTRAP "$ring" "$DUMMY,pid=0,sigtrap"

	create k "$EMIT"
	not_adopted EOPNOTSUPP 'reads a persistent event' "$ring" \
		"type=$(<"$P/type"),config=$(attr k id),cpu=0,period=0"
	echo 4096 >"$PARAMETERS/max_memory"
	not_adopted ENOMEM max_memory "$ring"

	run -1 unshare -pf opener r "$ring"
	assert_output --regexp '^EOPNOTSUPP: .*pid namespace'
	run -1 setpriv --bounding-set=-sys_admin opener r 1
	assert_output --regexp '^EPERM: .*CAP_SYS_ADMIN'
}

@test "plain CPU-wide events come back after hotplug, with their filters" {
	opener h "$E,cpu=1,pages=8,filter=fd == 1000"
	opener off "$E,cpu=1,pages=8"
	echo 0 >"$P/instances/off/enable"
	for start in 1 11; do
		emit -c 1 -s "$start" 10
		set_cpu 1 0
		assert_attr h enable 1
		set_cpu 1 1
		sleep 0.1
	done
	emit -c 1 -t 7 5
	emit -c 1 -s 21 10
	assert_equal "$(tally h)" 'cpu=1 shown=30 lost=0 first=1 last=30'
	assert_attr h count 30
	assert_attr h lost_cpus ''
	assert_attr off count 0
	echo 1 >"$P/instances/off/enable"
	assert records_on off 1
}

@test "a stop by the opener's own ioctl outlasts hotplug, after quick cycles of it" {
	local online=/sys/devices/system/cpu/cpu1/online cycle revived

	cycle="echo 0 >$online; echo 1 >$online"
	revived="until [ \$(cat $P/instances/a/count) -gt 0 ]; do emit -c 1 1; done"
	opener -a "$cycle; $cycle; $cycle; $revived" -s "$cycle" a "$E,cpu=1"
	# This one shows when the CPU is back in service.
	create witness "$EMIT" cpus=1
	set_cpu 1 0
	set_cpu 1 1
	wait_until 30 records_on witness 1
	assert_attr a enable 0
	run ! records_on a 1
	echo 1 >"$P/instances/a/enable"
	wait_until 30 records_on a 1
}

@test "a task's event survives hotplug, and a cgroup's or a group's reports its lost CPU" {
	gate 'exec emit -c 1 5'
	opener t "$E,pid=$!,cpu=1,pages=1"
	opener c "$E,cpu=1,cgroup=/sys/fs/cgroup/job/test,pages=1"
	opener g "$E,cpu=1,pages=1" "$FAULTS,cpu=1,period=0,group=0"
	set_cpu 1 0
	set_cpu 1 1
	wait_until 10 attr_is c lost_cpus 1
	wait_until 10 attr_is g lost_cpus 1
	assert grep -q 'cgroup events cannot resume on CPU 1' "$P/error_log"
	assert_equal "$(tally c)" 'cpu=1 shown=0 lost=-1 first=0 last=0'
	emit -c 1 9
	echo >go
	wait $!
	assert_equal "$(tally t)" 'cpu=1 shown=5 lost=0 first=1 last=5'
}

@test "adopted events come back after suspend" {
	requires suspend
	opener s "$E,cpu=0,pages=1" "$E,cpu=1,pages=1"
	emit -c 0 1
	emit -c 1 1
	suspend_for 2
	sleep 0.1
	emit -c 0 -s 2 1
	emit -c 1 -s 2 1
	assert_equal "$(tally s)" $'cpu=0 shown=2 lost=0 first=1 last=2\ncpu=1 shown=2 lost=0 first=1 last=2'
}
