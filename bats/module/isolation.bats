#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What a task that has CPU 1 to itself notices of us.
# guest-append: nohz_full=1 isolcpus=1 tsc=reliable
# guest-kernel: any

load ../lib/ctl
load ../lib/cores

setup() {
	common_setup
	taskset -p 1 "$BASHPID" >/dev/null
	# It would wake on CPU 1 twice a second.
	! pid=$(pgrep -x kcompactd1) || taskset -p 1 "$pid" >/dev/null
	# Emulated interrupts are so slow that perf would lower its highest rate.
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

teardown() {
	echo 0 >"$T/events/enable"
	: >"$T/trace"
	reset_test_cores
	common_teardown
}

requires_isolation() {
	[[ -e /sys/devices/system/cpu/nohz_full ]] || skip 'requires CONFIG_NO_HZ_FULL'
}

is_spinner() {
	[[ $(<"/proc/$SPINNER/comm") == spinner ]]
}

# spin [OPTION...]: start that task. It makes no system call, unless emit's options say so.
spin() {
	# shellcheck disable=SC2068 # The default is two words.
	taskset -c 1 emit -n spinner ${@:--b 600000} >/dev/null &
	SPINNER=$!
	wait_until 20 is_spinner
}

# taken KIND: set $TAKEN to CPU 1's interrupts of a kind in /proc/interrupts, or to the
# times that the spinner has been "preempted".
taken() {
	local name first second

	while read -r name first second _; do
		[[ $name != "$1:" ]] || TAKEN=$second
		[[ $1$name != preemptednonvoluntary_ctxt_switches: ]] || TAKEN=$first
	done <<<"$(</proc/interrupts)"$'\n'"$(<"/proc/$SPINNER/status")"
}

# costs KIND LIMIT COMMAND...: the kernel has errands of its own there, so the best try counts.
costs() {
	local before try

	for try in 1 2 3 4 5; do
		taken "$1"
		before=$TAKEN
		"${@:3}" >out
		taken "$1"
		((TAKEN - before > $2)) || return 0
	done
	fail "${*:3}: $((TAKEN - before)) of $1 in try $try, and not $2"
}

dump_all() {
	rm -f all.data
	persist-ctl dump "$@" -o all.data 2>/dev/null
}

archive_anew() {
	rm -rf shelf
	persist-ctl archive "$1" -d shelf 2>/dev/null
}

# The command must have work to do at each try.
from_running() {
	persist-ctl stop "$2"
	persist-ctl start "$2"
	persist-ctl "$@"
}

# reading_costs LIMIT NAME...: in function-call interrupts.
reading_costs() {
	costs CAL "$1" persist-ctl list
	costs CAL "$1" persist-ctl metrics
	costs CAL "$1" persist-ctl status "$2"
	costs CAL "$1" attr "$2" count
	costs CAL "$1" dump_all "${@:2}"
}

# counts NAME: print the first source's count, time enabled and time running.
counts() {
	persist-ctl status "$1" --json | jq -r '.sources[0] | "\(.count) \(.time_enabled) \(.time_running)"'
}

@test "reading tracepoints and software events interrupts no CPU, also if they are adopted" {
	spin
	persist-ctl create calls -e 'syscalls:sys_enter_fa*' -e page-faults -e cs --size 64K
	echo 0 >/sys/module/perf_persistent/parameters/direct
	persist-ctl change calls -e 'syscalls:sys_enter_fc*'
	assert_equal "$(persist-ctl status calls --json | jq -c '[.sources[].path // empty] | unique')" '["direct","perf"]'
	persist-ctl record wide -- -a -e "$EMIT" -e page-faults -c 1
	create_adopted own -e "$EMIT" -e page-faults -p "$SPINNER" --size 2M
	assert_attr own origin process
	emit -c 1 10

	reading_costs 0 calls
	costs CAL 0 archive_anew calls
	costs CAL 0 persist-ctl status wide
	costs CAL 0 dump_all own
	costs preempted 0 persist-ctl show wide
	assert [ "$(grep -c "${EMIT#*:}" out)" = 10 ]
}

@test "starting, stopping, clearing and freezing interrupt no CPU that is left out" {
	spin
	persist-ctl create away -e "$EMIT" -e page-faults -e cpu-clock -C 0
	for command in stop clear snapshot freeze; do
		costs CAL 0 from_running "$command" away
	done
}

@test "clocks and hardware events cost one interrupt between them, and none when stopped" {
	modprobe test_pmu
	spin
	persist-ctl create clocks -e cpu-clock -e task-clock -F 20
	persist-ctl create scoped -e cpu-clock -e task-clock -F 20 -p "$SPINNER"
	persist-ctl create pmu -e test_pmu/config=1/ -e test_pmu/config=2/ --mode count
	create_adopted own -e cpu-clock -e task-clock -p "$SPINNER" --mode count
	reading_costs 1 clocks scoped

	for name in clocks scoped pmu own; do
		persist-ctl stop "$name"
	done
	costs CAL 0 persist-ctl metrics
}

@test "counts and times that are read from afar are those that perf gives at the stop" {
	spin
	persist-ctl create paging -e page-faults -C 1 --mode count
	persist-ctl create clock -e cpu-clock -C 1 --mode count
	persist-ctl create scoped -e cpu-clock -C 1 --mode count -p "$SPINNER"
	create_adopted own -e task-clock -p "$SPINNER" --mode count
	create_adopted group -e cpu-clock -C 1 -G job/test --mode count

	for name in paging clock scoped own group; do
		read -r count0 enabled0 _ < <(counts "$name")
		sleep 0.2
		# Behind another event's interrupt, if that comes first.
		listed=$(persist-ctl list --json | jq ".. | objects | select(.name == \"$name\") | .count")
		read -r count1 enabled1 running1 < <(counts "$name")
		persist-ctl stop "$name"
		read -r count2 enabled2 running2 < <(counts "$name")
		echo "$name: $count0 $listed $count1 $count2; $enabled0 $enabled1 $enabled2"
		((enabled1 <= enabled2 && enabled2 < enabled1 + 5000000000))
		((running1 <= running2 && running2 < running1 + 5000000000))
		# perf's own clock for a cgroup may stand still until one of its tasks is switched in.
		[[ $name == group ]] || ((enabled0 + 100000000 < enabled1 && running1 == enabled1))
		[[ $name == paging ]] || ((count0 + 100000000 < listed && listed < count1 && count1 < count2))
	done
}

# ran_on CPU FUNCTION: as a timer or a work of the module's.
ran_on() {
	grep -qE "function[= ]$2 \[perf_persistent\]" "$T/per_cpu/cpu$1/trace"
}

@test "our timers and works leave an isolated CPU to its task, even if that loaded the module" {
	requires_isolation
	rmmod perf_persistent
	taskset -c 1 modprobe perf_persistent
	persist-ctl create p -e "$EMIT" -g -C 1
	persist-ctl follow p >followed &
	echo 1 >"$T/events/workqueue/workqueue_execute_start/enable"
	echo 1 >"$T/events/timer/timer_expire_entry/enable"
	spin -d 100000 0
	wait_until 30 grep -q spinner followed
	for function in beat on_timer run_backstop; do
		wait_until 30 ran_on 0 "$function"
	done
	run ! ran_on 1 '[a-z_]+'
	persist-ctl show p | grep -q emit_one
}

# ticks: set $TICKS to CPU 1's timer interrupts in half a second.
ticks() {
	taken LOC
	TICKS=$TAKEN
	sleep 0.5
	taken LOC
	TICKS=$((TAKEN - TICKS))
}

is_tickless() {
	ticks
	((TICKS < 25))
}

@test "a frequency brings back no tick where the event is stopped or left out" {
	requires_isolation
	requires_test_cores
	spin
	wait_until 10 is_tickless
	for source in cycles page-faults "$EMIT" cpu-clock; do
		persist-ctl create "off-${source//:/-}" -e "$source" -F 99 --disabled
		persist-ctl create "away-${source//:/-}" -e "$source" -F 99 -C 0
	done
	persist-ctl create unasked -e cycles -C 0
	wait_until 5 is_tickless

	run -0 persist-ctl create own -e cycles -F 99 -p "$SPINNER" --disabled
	assert_output --partial 'perf keeps the tick running on the nohz_full CPUs (1)'
	run ! is_tickless
	run -0 persist-ctl status own
	assert_line --regexp '^tick: .*perf keeps the tick running on the nohz_full CPUs \(1\)'
	persist-ctl release own
	run -0 persist-ctl create own -e cycles -c 1000000 -p "$SPINNER" --disabled
	refute_output --partial tick
	run -0 persist-ctl status own
	refute_line --regexp '^tick:'
	run -0 persist-ctl record clock -- -e cpu-clock -C 0
	refute_output --partial tick
	wait_until 5 is_tickless
	run -0 persist-ctl record paging -- -e page-faults -C 0
	assert_output --partial 'perf keeps the tick running'
	run ! is_tickless
}

has_written() {
	(($(attr "$1" written) >= $2))
}

@test "with no tick, a modest rate is not throttled" {
	requires_isolation
	spin
	persist-ctl create clock -e cpu-clock -F 500 -C 1
	# perf allows 400 samples between two ticks, or 1,000 at HZ=100.
	wait_until 30 has_written clock 1200
	assert_equal "$(persist-ctl status clock --json | jq .throttled)" 0
}

# samples_at NAME HZ: over the last second, to a factor of 1.5.
samples_at() {
	local samples

	samples=$(persist-ctl show "$1" --last 1s | wc -l)
	echo "$samples samples"
	((3 * samples > 2 * $2 && 2 * samples < 3 * $2))
}

@test "a frequency holds without the tick, as the event becomes rare and frequent again" {
	requires_isolation
	requires_test_cores
	spin
	persist-ctl create steered -e cycles -F 50 -C 1
	wait_until 10 samples_at steered 50
	# Now the period that is under way would take 20 s.
	echo 1000 >"$CORES/slowness"
	sleep 1
	wait_until 10 samples_at steered 50
	echo 1 >"$CORES/slowness"
	sleep 1
	wait_until 10 samples_at steered 50

	persist-ctl stop steered
	assert_regex "$(attr steered definition)" freq=50
	# The two periods that were dropped were tiny beside the rest.
	sum=$(persist-ctl show steered --json | jq -s 'map(.period) | add')
	count=$(attr steered count)
	((10 * sum > 9 * count && 10 * sum < 11 * count))
}
