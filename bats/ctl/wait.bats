#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Snapshots in wait, its folder of dumps, status, list and metrics.
# guest-kernel: any
# shellcheck disable=SC2016,SC2154 # jq has variables too; 'run' sets $stderr.

load ../lib/ctl
load ../lib/wait

ON="snapshot_on=$EMIT filter=(fd == 7)"

teardown() {
	[[ ! -d small ]] || umount small
	common_teardown
}

# trigger NUMBER: fire on CPU 1, and wait for that snapshot of 'a'.
trigger() {
	emit -c 1 -t 7 -s "$1" 1
	wait_until 30 attr_is a latest_snapshot "a--snap$1"
}

# Print the events that the lines of stdin are dumps of.
dumped() {
	sed 's|.*/||; s/\..*//' | xargs
}

@test "wait returns at the next snapshot, and at once for a snapshot" {
	create a "$EMIT" "$ON" size=4k
	trigger 1
	run -124 persist-ctl wait a --timeout 0
	start_waiter said setpriv --reuid=nobody persist-ctl wait a
	trigger 2
	ends "$waiter" 0
	assert_regex "$(<said)" "^a--snap2 is a snapshot of a, triggered at 20[0-9T:.+-]+, by $EMIT on CPU 1$"
	run -0 persist-ctl wait a--snap1
	assert_output --regexp '^a--snap1 is a snapshot of a, '

	start_waiter said persist-ctl wait a
	kill -STOP "$waiter"
	trigger 3
	echo '!a--snap3' >"$P/detached"
	kill -CONT "$waiter"
	ends "$waiter" 0
	assert_equal "$(<said)" 'a--snap3 came and went'

	fails "no event is named 'a--snap3'" wait a--snap3
	run -0 persist-ctl wait a--snap3 --timeout 0 --dump-dir dumps --if-exists
	assert_output "persist-ctl: 'a--snap3' has gone before it could be saved"
}

@test "a loop of waits saves each snapshot once, and tells of those that it missed" {
	create a--snap4 cs mode=count
	create a "$EMIT" "$ON" size=4k
	trigger 1
	trigger 2
	persist-ctl wait a--snap1 --dump-dir dumps
	run -0 --separate-stderr persist-ctl wait a --dump-dir dumps
	assert_equal "$(dumped <<<"$output")" a--snap2
	assert_equal "$(perf script -i "$output" -F event | uniq -c | xargs)" "2 $EMIT:"

	rm dumps/*
	start_waiter said persist-ctl wait a --dump-dir dumps
	trigger 3
	ends "$waiter" 0
	assert_regex "$(<said)" "a--snap3 is a snapshot of a, .*by $EMIT on CPU 1.dumps/a--snap3\.[^ ]*\.data$"

	trigger 5
	trigger 6
	trigger 7
	run -0 --separate-stderr persist-ctl wait a --dump-dir dumps
	assert_equal "$(dumped <<<"$output")" 'a--snap6 a--snap7'
	assert_regex "$stderr" '^persist-ctl: a--snap5 came and went'

	# Another event of that name starts anew.
	echo '!a' >"$P/detached"
	create a "$EMIT" "$ON" size=4k
	trigger 1
	run -0 persist-ctl wait a --dump-dir dumps --timeout 0
	refute_output --partial went
}

@test "--max-size deletes only snapshots' dumps, oldest first, and never the new one" {
	local -r old=dumps/z--snap1.20010101T000000Z.0123abcd-99.data
	local -r older=${old/99/9} future=dumps/b--snap1.29990101T000000Z.0123abcd-1.data
	local file others=("$older.gz" dumps/perf.data "${older/T0/Tx}" "${older/--snap1/}")

	mkdir dumps "${old/z/folder}"
	for file in "$old" "$older" "$future" "${others[@]}"; do
		truncate -s 10M "$file"
	done
	ln -s perf.data "${old/z/link}"
	create a "$EMIT" "$ON" size=4k
	trigger 1
	persist-ctl wait a --dump-dir dumps
	assert [ -e "$older" ]

	trigger 2
	run -0 persist-ctl wait a --dump-dir dumps --max-size 25M
	assert_equal "$(grep deleted <<<"$output")" \
		"persist-ctl: deleted $older, of 10485760 bytes, to stay within --max-size"

	trigger 3
	run -0 persist-ctl wait a --dump-dir dumps --max-size 1
	assert_equal "$(sed -n 's/.* deleted \([^,]*\),.*/\1/p' <<<"$output" | dumped)" 'z--snap1 a--snap1 a--snap2 b--snap1'
	assert_output --partial 'over --max-size; the new one is kept'
	ls "${others[@]}" "${old/z/folder}" "${old/z/link}" dumps/a--snap3.*
	# What was deleted is not saved again.
	run -124 persist-ctl wait a --dump-dir dumps --max-size 1 --timeout 0

	for file in 0 -1 1X 1.5G 99999999999T; do
		run -2 persist-ctl wait a --dump-dir dumps --max-size "$file"
	done
	run -2 persist-ctl wait a --max-size 1G
}

@test "a full disk leaves no part of a dump, and the next wait saves it" {
	mkdir small
	mount -t tmpfs -o size=16k none small
	create a "$EMIT" "$ON"
	emit -c 1 2000
	trigger 1
	fails 'No space left on device*a--snap1*is not saved' wait a --dump-dir small
	assert_equal "$(ls -A small)" ''
	mount -o remount,size=4m small
	assert_equal "$(persist-ctl wait a --dump-dir small --timeout 0 | dumped)" a--snap1
}

@test "an event with no trigger is waited for only once it is frozen by hand" {
	create a "$EMIT" size=4k
	fails "'a' has no trigger" wait a --dump-dir dumps
	assert [ ! -e dumps ]
	emit 1
	persist-ctl freeze a
	run -0 persist-ctl wait a --timeout 0 --dump-dir dumps
	assert_output --regexp 'a froze at [^ ]*, by hand.dumps/a\.'
	status_is a '[.frozen, .armed, .last_freeze.source]' '[true,false,"manual"]'
	assert_regex "$(persist-ctl list)" 'a +frozen .* ago, by hand$'
	persist-ctl start a
	run -124 persist-ctl wait a --timeout 0
	fails "'a' has no trigger" wait a
}

@test "--companions gives a companion's snapshot of the same trigger" {
	create a cs "$ON" size=4k
	create a--late1 faults "$ON" size=4k
	start_waiter said persist-ctl wait a --companions
	trigger 1
	ends "$waiter" 0
	assert_equal "$(cut -d' ' -f1 said | xargs)" 'a--snap1 a--late1--snap1'
}

@test "status, list and metrics tell of snapshots" {
	local held time

	create a "$EMIT" "$ON" snapshots=1 after=10ms size=4k freeze_on=warn
	emit -c 1 4
	trigger 1
	exec {held}</dev/persistent/a--snap1
	emit -c 1 -t 7 1
	wait_until 30 attr_is a snapshots_missed 1
	exec {held}<&-
	time=$(attr a--snap1 frozen_time)

	status_is a '[.freeze_on, .snapshot_on, .after, .filters[].use, .snapshot_of, .snapshots_taken,
		.snapshots_missed, .untracked_waits, (.snapshots[] | .name, .time, .source, .cpu)]' \
		"[[\"warn\"],[\"$EMIT\"],10000000,\"snapshot\",null,1,1,0,\"a--snap1\",$time,\"$EMIT\",1]"
	status_is a--snap1 '[.snapshot_of, .frozen, .armed, .last_freeze.time, .records, .history > 0]' \
		"[\"a\",true,false,$time,5,true]"
	run -0 as_nobody persist-ctl status a
	assert_line --regexp '^freeze: +armed on warn$'
	assert_line --regexp "^snapshot: +armed on $EMIT$"
	assert_line --regexp '^after: +10ms '
	assert_line --regexp "^filter: +fd == 7, to take a snapshot on $EMIT$"
	assert_line --regexp '^snapshots: +1 taken, 1 missed, 1 kept$'
	assert_line --regexp "^ +a--snap1: .* ago, at 20.*, by $EMIT on CPU 1$"
	run -0 persist-ctl status a--snap1
	assert_line --regexp '^state: +snapshot of a, mode overwrite$'
	assert_line --regexp "^triggered: .*, by $EMIT on CPU 1$"
	refute_output --partial 'persist-ctl start'
	run -0 persist-ctl list
	assert_line -n 1 --regexp "^a +recording .* armed on warn +1 taken, 1 missed; armed on $EMIT +fd == 7$"
	assert_line -n 2 --regexp "^a--snap1 +snapshot .* 5 +5 +0 .* ago, by $EMIT +- +-$"

	run -0 persist-ctl metrics
	refute_output --partial a--snap1
	assert_line 'perf_persistent_snapshots{event="a"} 1'
	assert_line 'perf_persistent_snapshots_taken_total{event="a"} 1'
	assert_line 'perf_persistent_snapshots_missed_total{event="a"} 1'
	assert_line 'perf_persistent_untracked_waits_total{event="a"} 0'
	[[ $output =~ last_snapshot_timestamp_seconds\{event=\"a\"\}\ ([0-9]+) ]]
	status_is a ".snapshots[0].wall_time / 1e9 - ${BASH_REMATCH[1]} | fabs < 2" true
	run -0 persist-ctl metrics a--snap1
	assert_line --partial "'a--snap1' is left out, since it is a snapshot"
}

@test "status, list and metrics tell of waits that could not be timed" {
	local untracked

	create a slow-runq:1h size=4k
	crowd 3500
	untracked=$(attr a untracked_waits)
	assert [ "$untracked" -gt 0 ]
	status_is a ".untracked_waits >= $untracked" true
	assert_regex "$(persist-ctl status a)" 'untracked: +[1-9][0-9]* waits? '
	assert_regex "$(persist-ctl list)" 'a +recording,untracked-waits '
	assert_regex "$(persist-ctl metrics)" 'untracked_waits_total\{event="a"\} [1-9]'
}
