#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl ras: every hardware error is logged once, or counted as lost.
# guest-kernel: any
# shellcheck disable=SC2154 # 'start_logger' sets $follower.

load ../lib/ras

setup() {
	common_setup
	requires mce-inject mce:mce_record
	rm -f /dev/log
}

@test "the ready config has every hardware source of this kernel once, and so has @ras" {
	persist-ctl apply "$RAS_CONF"
	for source in "$T"/events/mce/mce_record/ "$T"/events/{ras,cxl,memory_failure}/*/; do
		[[ -d $source ]] || continue
		source=${source#"$T/events/"}
		source=${source%/}
		echo "${source/\//:}"
	done | sort >wanted
	assert_equal "$(cat "$P"/instances/*/definition | grep -o '[a-z_]*:[a-z_]*' | sort)" "$(<wanted)"
	persist-ctl create all -e @ras
	assert_equal "$(attr all definition | grep -o '[a-z_]*:[a-z_]*' | sort)" "$(<wanted)"
}

@test "with the ready config, a flood from one source leaves the error of another" {
	requires ras:aer_event
	persist-ctl apply "$RAS_CONF"
	taskset -p 1 "$BASHPID"
	inject_range ras-mce 1 1
	for ((i = 0; i < 800; i++)); do
		report aer 2 1 0000:00:1c.0
	done
	run -0 persist-ctl ras --summary --json
	assert_equal "$(jq -c '[.banks[].corrected, .lost > 0, .devices[0].corrected + .lost]' <<<"$output")" \
		'[1,true,800]'
}

@test "errors from before any reader, and from while the logger is down, are logged once" {
	create errors mce:mce_record
	inject_range errors 1 2
	start_logger log --json --cursor cursor
	inject 3
	wait_until 30 has_lines log 3
	finish
	inject_range errors 4 5
	start_logger log --json --cursor cursor
	inject 6
	wait_until 30 has_lines log 6
	finish
	persist-ctl ras --json --cursor cursor --once >>log
	assert_equal "$(addresses log)" '[1,2,3,4,5,6]'
	assert_equal "$(<log.err)" ''
}

@test "a burst of 1,000 is logged once each from the ready config, live or later" {
	persist-ctl apply "$RAS_CONF"
	taskset -p 1 "$BASHPID"
	start_logger live --cursor cursor
	inject_range ras-mce 1 1000
	finish
	printf 'address 0x%x\n' {1..1000} >wanted
	grep -o 'address 0x[0-9a-f]*' live | cmp - wanted
	persist-ctl ras --once | grep -o 'address 0x[0-9a-f]*' | cmp - wanted
}

@test "what a ring could not keep is counted as lost" {
	create small mce:mce_record size=4K
	taskset -p 1 "$BASHPID"
	inject_range small 1 100
	persist-ctl ras --once --json >log
	assert_equal "$(addresses log | jq '.[0] < 0 and .[1:] == [range(1 - .[0]; 101)]')" true
	lost=$(attr small lost)
	run -0 persist-ctl ras --once
	assert_line -n 0 "-- event small, ring of CPU 0: $lost records lost --"
	run -0 persist-ctl ras --summary
	assert_line "$lost records lost"
}

@test "a storm that overflows the kernel's own pool is told of only in the kernel's log" {
	create errors mce:mce_record
	report mce 1000 0 1 0 9c00000000000090 0 0
	wait_until 30 eval '! counted errors 0'
	dmesg | grep -q 'MCE records pool full'
	run -0 persist-ctl ras --once --json
	assert_equal "$(addresses <<<"$output" | jq 'length < 1000 and . == [range(1; length + 1)]')" true
}

@test "two events that record one error log it once, and equal errors stay apart" {
	create first mce:mce_record
	report mce 1 0 1 0 9c00000000000090 0 0
	wait_until 30 counted first 1
	create second mce:mce_record
	report mce 1 0 1 0 9c00000000000090 0 0
	report mce 2 0 1 0 9c00000000000090 0 0
	wait_until 30 counted first 4
	wait_until 30 counted second 3
	echo 0 >"$P/instances/first/enable"
	inject 3
	wait_until 30 counted second 4
	run -0 persist-ctl ras --once --json
	assert_equal "$(addresses <<<"$output")" '[1,1,1,2,3]'
}

@test "an equal error is no copy if it came before the second event existed" {
	requires ras:aer_event
	create first ras:aer_event
	taskset -p 1 "$BASHPID"
	report aer 2 1 0000:00:1c.0
	echo 0 >"$P/instances/first/enable"
	create second ras:aer_event
	report aer 2 1 0000:00:1c.0
	assert_equal "$(persist-ctl ras --once --json | jq -r .event)" $'first\nsecond'
}

@test "any event with such a source is read, without its other sources" {
	create counter mce:mce_record mode=count
	create other "$EMIT"
	create mixed "$EMIT" "2:$(<"$T/events/mce/mce_record/id")" size=4K
	taskset -p 1 "$BASHPID"
	emit -c 0 200
	inject 7
	wait_until 30 counted mixed 201
	run -0 persist-ctl ras --once --json
	assert_equal "$(jq -sc 'map([.event, .source, .mixed])' <<<"$output")" \
		'[["mixed",null,true],["mixed","mce:mce_record",null]]'
}

@test "an adopted event is read, and shares its errors with a created one" {
	opener adopted "config=$(<"$T/events/mce/mce_record/id"),pages=8,cpu="{0,1}
	inject_range adopted 1 1
	create errors mce:mce_record
	inject_range adopted 2 2
	run -0 persist-ctl ras --once --json
	assert_equal "$(addresses <<<"$output")" '[1,2]'
}

@test "with no event, --once fails and a logger waits for one" {
	run -1 persist-ctl ras --once
	assert_output --partial 'no event records hardware errors'
	start_logger log --json
	assert_equal "$(<log.err)" 'persist-ctl: no event records hardware errors yet; waiting for one'
	create late mce:mce_record
	inject 1
	wait_until 30 has_lines log 1
	finish
	assert_equal "$(addresses log)" '[1]'
}

@test "loggers read a released event to its end, let it go, and find its successor" {
	create errors mce:mce_record
	start_logger one --json --cursor cursor
	first=$follower
	start_logger two --json
	kill -STOP "$first" "$follower"
	inject_range errors 1 1
	echo '!errors' >"$P/detached"
	kill -CONT "$first" "$follower"
	wait_until 30 test ! -e "$P/instances/errors"
	create errors mce:mce_record
	inject 2
	wait_until 30 counted errors 1
	finish
	finish TERM "$first"
	assert_equal "$(addresses one two)" '[1,2,1,2]'
	grep -q "'errors' was released" one.err
}

@test "syslog gets each error with a priority by its severity" {
	create errors mce:mce_record
	start_syslog messages
	for status in 9c00000000000090 bc00000000000090 be00000000000090; do
		report mce 1 0 1 0 "$status" 0 0
	done
	wait_until 30 counted errors 3
	run -0 persist-ctl ras --once --syslog
	assert_output ''
	wait_until 30 has_lines messages 4
	run -0 grep persist-ctl messages
	assert_line -n 0 --regexp ' daemon.warn persist-ctl\[[0-9]+\]: [-0-9T:.+]+ corrected mce:'
	assert_line -n 1 --regexp ' daemon.err .* uncorrected mce:'
	assert_line -n 2 --regexp ' daemon.crit .* fatal mce:'
}

@test "a logger outlives a restart of syslog, and without syslog it fails and keeps its place" {
	create errors mce:mce_record
	inject_range errors 1 1
	run -1 persist-ctl ras --syslog --cursor cursor
	assert_output --partial 'cannot reach syslog at /dev/log: No such file'

	start_syslog first
	start_logger log --syslog --cursor cursor
	wait_until 30 has_lines first 2
	stop_syslog
	start_syslog second
	inject 2
	wait_until 30 has_lines second 2
	finish

	start_logger log --syslog --cursor cursor
	stop_syslog
	inject 3
	wait "$follower" && fail 'the logger ended well'
	grep -q 'cannot reach syslog' log.err
	start_syslog third
	persist-ctl ras --syslog --cursor cursor --once
	wait_until 30 has_lines third 2
	assert_equal "$(grep -o 'address 0x.' first second third)" \
		$'first:address 0x1\nsecond:address 0x2\nthird:address 0x3'
}

@test "an event that may not be read is named, and --once fails" {
	create open mce:mce_record
	create closed mce:mce_record
	create unrelated "$EMIT"
	chmod o+r /dev/persistent/open
	inject_range open 1 1
	run -1 as_nobody persist-ctl ras --once
	assert_line -n 0 --partial 'cannot open /dev/persistent/closed: Permission denied'
	assert_line -n 1 --partial 'address 0x1,'
	refute_output --partial unrelated
}

@test "ras refuses a name, and a summary to syslog" {
	run -2 persist-ctl ras errors
	assert_output --partial 'ras takes no name'
	run -2 persist-ctl ras --summary --syslog
	assert_output --partial 'cannot go with --syslog'
}

@test "the logger takes up the hardware errors that a change adds to any event" {
	requires ras:aer_event
	create known mce:mce_record
	create other "$EMIT"
	start_logger out --json
	echo ras:aer_event >"$P/instances/known/change"
	report aer 2 41 0000:00:1c.0
	wait_until 60 grep -q 0000:00:1c.0 out
	echo '!ras:aer_event' >"$P/instances/known/change"
	echo ras:aer_event >"$P/instances/other/change"
	report aer 2 41 0000:00:1d.0
	wait_until 60 grep -q 0000:00:1d.0 out
	finish
	assert_equal "$(jq -r '.event, .device' out | xargs)" 'known 0000:00:1c.0 other 0000:00:1d.0'
}
