#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The examples of dumps and archives.
# guest-kernel: any

load docs

# days_back DAYS COMMAND...: with the clock set back by so much, less a minute.
days_back() {
	local status=0

	date -s "@$((EPOCHSECONDS - $1 * 86400 + 60))" >/dev/null
	"${@:2}" || status=$?
	date -s "@$((EPOCHSECONDS + $1 * 86400 - 60))" >/dev/null
	return "$status"
}

@test "howto: send a recording to someone" {
	persist-ctl create prof -e @profile
	emit -b 500
	run_block howto/send
	persist-ctl release prof
	chmod 777 .
	run -0 setpriv --reuid 65534 --regid 65534 --clear-groups sh -e <<<"$(block howto/send:2 && block howto/send:3)"
	assert_line --regexp '^definition: prof cpu-clock'
	assert_line --regexp '% +/usr/bin/emit +emit_burn$'
	grep -q '<title>emit_burn ' cpu.svg
	gunzip <cpu.pb.gz | grep -q emit_burn
}

@test "howto: profile for weeks, and compare two days" {
	mkdir -p /var/log/perf-persistent
	run_block howto/weeks
	emit -n earlier -b 600
	days_back 2 run_block howto/weeks:3
	emit -n later -b 600
	run_block howto/weeks:3

	run_block howto/weeks:4
	assert_line --regexp '% +[0-9]+ +earlier$'
	refute_output --partial later
	run_block howto/weeks:5
	assert_line --regexp '\+[0-9.]+.* later$'
	assert_line --regexp '-[0-9.]+.* earlier$'
	grep -q '<title>later ' /tmp/change.svg
	rm -r /var/log/perf-persistent /tmp/change.svg
}

@test "dumps: save, read and archive" {
	persist-ctl create sched -e @sched
	stall 50
	run_block user/dumps
	assert_line --regexp '^saved: '
	assert_line --partial victim
	run_block user/dumps#archive
	assert_line --index 0 --regexp '^sched-archive/sched\..*-1\.data$'
	assert_equal "$(grep -c ' sched:sched_' <<<"$output")" 3

	persist-ctl create prof -e @profile
	emit -b 100
	mkdir -p /var/log
	run_block help/archive
	assert [ -s "${lines[0]}" ]
	rm -r /var/log/prof
}
