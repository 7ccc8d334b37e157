#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl follow with the options that select records.
# guest-kernel: any

load ../lib/follow

@test "follow selects what show does" {
	local pid middle options

	create a "$EMIT" "$RETURN"
	emit -c 0 -n first 2
	emit -c 1 -n second -s 3 2 &
	pid=$!
	wait "$pid"
	echo 0 >"$P/instances/a/enable"
	middle=$(persist-ctl show a --json | jq -s '.[3].time')ns
	for options in "-e $RETURN" '-C 1' "-p $pid" '--comm f*' "--since $middle -C 1" "--until $middle"; do
		# shellcheck disable=SC2086 # Several words.
		persist-ctl show a $options >shown && persist-ctl follow a --once $options | cmp - shown
		assert_equal "$options: $(wc -l <shown)" "$options: 4"
	done
}

@test "live records are selected too, and the cursor passes those that are left out" {
	create a "$EMIT"
	follow out a --comm wanted --cursor cursor
	emit -n other 1
	emit -n wanted -s 2 1
	emit -n other -s 3 1
	wait_for out 2
	finish
	emit -n other -s 4 1
	persist-ctl follow a --json --once --cursor cursor >>out
	assert_equal "$(story out)" '[2,4]'
}

@test "--until ends a follower, whose cursor leaves the later records for the next run" {
	local second

	create a "$EMIT"
	emit -c 0 2
	emit -c 0 -s 3 1
	emit -c 1 -s 4 1
	second=$(persist-ctl show a --json | jq -s '.[1].time')ns
	persist-ctl follow a --json --cursor cursor --until "$second" >out
	assert_equal "$(story out)" '[1,2]'
	# No record comes to wake it.
	persist-ctl follow a --json --cursor cursor --until "@$((EPOCHSECONDS + 2))" >>out
	assert_numbers out 1 4
}

@test "a bad selection leaves no cursor behind" {
	create a "$EMIT"
	run -1 persist-ctl follow a --cursor cursor -e cs
	assert_output --partial "no source of 'a' matches 'cs'"
	run -2 persist-ctl follow a --cursor cursor --since now --until -5m
	assert_output --partial '--since is later than --until'
	assert [ ! -e cursor ]
}
