#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Freezing on a trigger, through sysfs.

load ../lib/module

HIT=test_tracepoint:test_hit

setup() {
	common_setup
	modprobe test_tracepoint
}

# hit CPU VALUE
hit() {
	taskset -c "$1" sh -c "echo $2 >/sys/module/test_tracepoint/parameters/hit"
}

has_records() {
	[[ $(attr "$1" written) -gt $2 ]]
}

@test "a trigger stops every ring, and enable arms it again" {
	create f "$EMIT" "freeze_on=$HIT"
	assert_attr f definition "f $EMIT size=512K mode=overwrite freeze_on=$HIT"
	assert_equal "$(cat "$P"/instances/f/{frozen,freezes,frozen_time,frozen_cpu,frozen_by})" $'0\n0'
	emit -c 0 10
	hit 1 7
	emit -c 0 -s 11 10
	hit 0 8
	assert_equal "$(cat "$P"/instances/f/{frozen,freezes,frozen_cpu,frozen_by,enable,written,lost} | xargs)" \
		"1 1 1 $HIT 0 11 0"
	run persist-ctl show f --json
	assert_line -n 10 --regexp "\"time\":$(attr f frozen_time)[,}]"

	echo 1 >"$P/instances/f/enable"
	emit -c 0 -s 11 5
	assert_attr f frozen 0
	assert_attr f written 16
	hit 0 9
	echo 1 >"$P/instances/f/clear"
	emit -c 0 5
	assert_equal "$(cat "$P"/instances/f/{frozen,freezes,frozen_cpu,enable,written} | xargs)" '1 2 0 0 0'
}

@test "a trigger in an NMI is the last record, though it interrupts a writer" {
	requires test-nmi
	create f "$EMIT" freeze_on=test_nmi:test_nmi size=8k cpus=1
	emit -c 1 0 >/dev/null &
	for _ in {1..12}; do
		echo 1 >"$P/instances/f/enable"
		wait_until 10 has_records f "$(attr f written)"
		taskset -c 0 sh -c 'echo 2 >/sys/module/test_nmi/parameters/storm'
		assert_regex "$(persist-ctl show f | tail -n 1)" test_nmi:test_nmi:
	done
	assert_attr f freezes 12
}

@test "warn is a trigger, whatever the period, also from the boot option and in a full ring" {
	wait_until 10 rmmod perf_persistent
	modprobe perf_persistent "create=w,$EMIT,period=5,callchain,freeze_on=warn,freeze_on=$HIT" \
		"create=full,$EMIT,mode=keep,size=4k,freeze_on=warn"
	emit -c 0 500
	taskset -c 0 sh -c 'echo >/sys/module/test_tracepoint/parameters/warn'
	assert_attr w frozen_by error_report:error_report_end
	assert_attr w written 101
	assert_attr w definition \
		"w $EMIT size=512K mode=overwrite period=5 callchain freeze_on=warn freeze_on=$HIT"
	assert_attr full frozen 1
	assert [ "$(attr full frozen_time)" -gt "$(attr full created)" ]
}

@test "a uevent announces each freeze once, with nobody looking" {
	create f "$EMIT" "$HIT" "freeze_on=$HIT"
	# shellcheck disable=SC2016 # The inner shell expands them.
	uevent sh -c 'echo $ACTION $DEVNAME $PERSISTENT_FROZEN $PERSISTENT_FROZEN_BY $PERSISTENT_FREEZES >>seen' &
	listening() { echo add >/sys/class/persistent/f/uevent && [[ -s seen ]]; }
	wait_until 10 listening
	hit 0 1
	wait_until 10 grep -q ^change seen
	echo 1 >"$P/instances/f/enable"
	hit 0 2
	wait_until 10 grep -q ' 2$' seen
	assert_equal "$(grep ^change seen)" "change persistent/f 1 $HIT 1"$'\n'"change persistent/f 1 $HIT 2"
	assert grep -qx PERSISTENT_FROZEN=1 /sys/class/persistent/f/uevent
}

@test "a trigger that never rests does not get in the way of start and release" {
	emit -c 1 0 >/dev/null &
	for _ in 1 2 3 4; do
		create f cs "freeze_on=$EMIT"
		for _ in {1..10}; do
			echo 1 >"$P/instances/f/enable"
		done
		echo '!f' >"$P/detached"
		assert_gone f
	done
}

@test "a bad trigger is refused" {
	refused "$P/create" 'x cs freeze_on=no:such' 'No such file' 'no such tracepoint' freeze_on=no:such
	for word in freeze_on= freeze_on=cs freeze_on=1:3; do
		refused "$P/create" "x cs $word" 'Invalid argument' 'must be a tracepoint' "$word"
	done
	refused "$P/create" 'x cs freeze_on=warn mode=count' 'Invalid argument' 'takes no samples' freeze_on=warn
}
