#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The examples that read events, as the pages and --help give them.
# guest-kernel: any

load docs

# set_time_of_day SECONDS: choose a time zone in which it is so long after midnight.
set_time_of_day() {
	local -r east=$((($1 - EPOCHSECONDS % 86400 + 86400) % 86400))

	export TZ=LOCAL-$((east / 3600)):$((east / 60 % 60)):$((east % 60))
}

# assert_both PATTERN TEXT: a line of the page's TEXT and a line of $output have this form.
assert_both() {
	assert_line --regexp "$1"
	grep -qE -e "$1" <<<"$2" || fail "the page has no line like $1"
}

@test "reading: status, show and dump" {
	record_nginx
	run_block user/reading
	assert_line --regexp 'stopped'
	assert_line --regexp ' nginx .* [-0-9]{10}T[0-9:.+]+: sched:sched_switch: '
	assert_line --regexp "^# Samples: .* of event 'sched:sched_switch'"
}

@test "reading: a line of show has the form that the page shows" {
	local -r shown=$(block user/reading#show) task='^ *[^ ]+ +[0-9]+/[0-9]+ +\[[0-9]{3}\]'

	# Large enough that a slow guest does not overwrite the stop while it starts emit.
	create a sched:sched_switch cpu-clock size=64K cpus=0
	while [[ $(attr a lost) == 0 ]]; do
		emit -c 0 -b 500
	done
	echo 0 >"$P/instances/a/enable"
	echo 1 >"$P/instances/a/enable"
	emit -c 0 -b 5
	echo 0 >"$P/instances/a/enable"
	run -0 persist-ctl show a
	assert_both '^-- CPU 0: [0-9]+ records lost --$' "$shown"
	assert_both '^-- stopped for [0-9.]+ s, from [0-9.]+ to [0-9.]+ --$' "$shown"
	assert_both "$task"' [^ ]{5} +[0-9]+\.[0-9]{6}: sched:sched_switch: prev_comm=.* prev_pid=' "$shown"
	assert_both "$task"' +[0-9]+\.[0-9]{6}: cpu-clock: period=[0-9]+ ip=' "$shown"
}

@test "reading: selecting records; show --help and dump --help" {
	set_time_of_day $(((14 * 60 + 5) * 60 + 1))
	record_nginx
	run_block user/reading#selecting-records
	assert_line --regexp ' nginx .* sched:sched_waking: '
	refute_line --partial sched_switch
	assert grep -q nginx spike.data

	run_block help/show
	assert_line --regexp ' nginx .* sched:sched_waking: '
	refute_line --partial sched_switch
	run_block help/dump
	assert_line --regexp ' nginx .* sched:sched_switch: '
}

@test "reading: several events" {
	create disks "$EMIT"
	record_nginx
	run_block user/reading#several-events
	assert_line --regexp '^sched .* nginx .* sched:sched_waking: '
	assert_line --regexp "^disks .* nginx .* $EMIT: "
	assert grep -q "$EMIT" both.data
}

@test "commands: marks; mark --help" {
	create sched "$EMIT"
	run_block help/mark
	run_block user/commands#marks
	assert_line --index 0 --partial 'persistent:mark: deploy 1.4.2'
	assert_line --index 1 --partial 'persistent:mark: load test, round 2'
}

@test "access: the group reads, and others do not" {
	create sched "$EMIT"
	emit 1
	cp /etc/group group
	echo adm:x:4: >>group
	block user/access:2 >script
	unshare -m sh -ec 'mount --bind group /etc/group && . ./script'
	run -0 setpriv --reuid=nobody --regid=nogroup --groups=4 persist-ctl show sched
	assert_output --partial "$EMIT"
	run -1 as_nobody persist-ctl show sched
}

@test "following: watch, log, and get what is new" {
	create sched "$EMIT"
	emit 2
	start_block user/following
	wait_until 60 grep -q 'offset: 0x0*2,' block.out
	interrupt
	wait_until 60 test -e sched.log
	emit -s 3 1
	wait_for sched.log 3
	interrupt
	end_block
	assert_numbers sched.log 1 3
	refute_line --partial '{'
}

@test "follow --help" {
	mkdir -p /var/lib
	create mce "$EMIT"
	emit 2
	start_block help/follow
	wait_for mce.log 2
	interrupt
	end_block
	assert_numbers mce.log 1 2
	assert grep -q '^event mce ' /var/lib/mce.cursor
}

@test "files: the cursor is a whole one, from another boot" {
	create mce "$EMIT"
	emit 1
	block api/files#cursors >cursor
	run -0 persist-ctl follow mce --cursor cursor --once
	assert_line --partial boot
	assert_line --partial "$EMIT"
}

@test "output: a gap and a record have the keys that the page shows" {
	local -r keys='[.[0], .[-1]] | map([paths])'

	create a "$EMIT" sched:sched_process_exec size=4K cpus=0
	emit -c 0 500
	taskset -c 0 ls
	echo 0 >"$P/instances/a/enable"
	assert_equal "$(persist-ctl show a --json | jq -sc "$keys")" \
		"$(block api/output#show-and-follow | jq -sc "$keys")"
}

@test "reports: each form; report --help" {
	run_block user/reports
	emit -b 500
	echo 0 | tee "$P"/instances/{profile,sched}/enable
	run_block user/reports:2
	assert_line --regexp '^RECORDS +SHARE +EVENTS +SOURCE$'
	assert_line --regexp '^RECORDS +SHARE +CPU +LOST +FIRST +LAST$'
	assert grep -q '<title>emit_burn (' cpu.svg
	assert grep -q '>service</text>' services.svg
	zcat cpu.pb.gz | grep -qa emit_burn
	assert grep -q '"cat":"task"' sched.json
	run -0 cat cpu.folded
	assert_both '^emit;(.*;)?main;emit_burn [0-9]+$' "$(block api/output#--folded)"

	run_block user/reports#compare-two-recordings
	echo 1 >"$P/instances/profile/enable"
	emit -n later -b 500
	echo 0 >"$P/instances/profile/enable"
	run_block user/reports#compare-two-recordings:2
	assert_line --regexp '^ *0.00% +[0-9.]+% +\+[0-9.]+  later$'
	assert grep -q '<title>later (0.00% ' change.svg

	rm cpu.svg
	run_block help/report
	assert grep -q '<title>emit_burn (' cpu.svg
}

@test "symbols: an exited program's functions have names" {
	run_block user/symbols
	emit -b 100
	echo 0 >"$P/instances/profile/enable"
	run_block user/symbols:2
	assert_line --regexp ';main;emit_burn [0-9]+$'
}

@test "metrics: the file for node_exporter; metrics --help" {
	local -r folder=/var/lib/prometheus/node-exporter
	local -r count='^perf_persistent_count_total{.*source="context-switches".*} [1-9]'

	mkdir -p "$folder"
	run_block user/metrics
	assert grep -q "$count" "$folder/perf_persistent.prom"
	run_block help/metrics
	assert grep -q "$count" "$folder/perf.prom"
}

@test "reserve --help" {
	requires /sys/firmware/memmap
	run_block help/reserve
	assert_line --regexp '^  memmap=32M.* perf_persistent.reserved=32M@'
}

@test "hardware errors: the ready config, and the line that the page shows; ras --help" {
	local -r shown=$(block user/hardware-errors:2)

	requires ras:aer_event
	mkdir -p /etc/persist-ctl.d /var/lib
	# An error from before the block, which keeps the event that has it.
	persist-ctl apply "$RAS_CONF"
	report aer 2 41 0000:00:1c.0
	run_block user/hardware-errors
	assert_line --partial " ${shown#* }"
	assert_line --regexp '^ +1( +0){4} +device 0000:00:1c.0$'

	start_syslog messages
	start_block help/ras
	wait_until 60 grep -qF "${shown#* }" messages
	interrupt
	end_block
	assert grep -q '^event ras-aer ' /var/lib/ras.cursor
}
