#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# When an event did not record, and where in a ring a time is.

load ../lib/module

# ask NAME REQUEST
ask() {
	poke 0 "open-r=/dev/persistent/$1" "$2"
}

# time_of NAME NUMBER
time_of() {
	persist-ctl show "$1" --json | jq "select(.fields.offset == $2).time"
}

@test "a stop and a freeze each leave a pause between the records, and no loss" {
	local nr flags from to last_flags last_from last_to

	create a "$EMIT" "freeze_on=$EMIT" 'filter=(offset == 2)'
	emit -c 0 1
	echo 0 >"$P/instances/a/enable"
	echo 1 >"$P/instances/a/enable"
	emit -c 0 -s 2 1
	read -r _ nr flags from to last_flags last_from last_to < <(ask a pauses)
	assert_equal "$nr $flags $last_flags $last_from $last_to" "2 1 2 $(time_of a 2) -1"
	assert [ "$(time_of a 1)" -lt "$from" -a "$from" -lt "$to" -a "$to" -lt "$last_from" ]
	assert_equal "$(tally a)" 'cpu=0 shown=2 lost=0 first=1 last=2'

	echo 1 >"$P/instances/a/clear"
	assert_regex "$(ask a pauses)" '^ok 0 '
}

@test "old pauses are joined rather than forgotten" {
	local first

	create a "$EMIT" cpus=0
	echo 0 >"$P/instances/a/enable"
	read -r _ _ _ first _ < <(ask a pauses)
	for _ in {1..70}; do
		echo 1 >"$P/instances/a/enable"
		echo 0 >"$P/instances/a/enable"
	done
	assert_regex "$(ask a pauses)" "^ok 64 5 $first [0-9]+ 1 [0-9]+ -1$"
}

@test "a time or a count leads to the place of its record, or to the start if that is gone" {
	local time

	create a "$EMIT" size=16k
	opener o "$(emit_spec),cpu=0,pages=1"
	emit -c 0 1000
	time=$(time_of a 990)
	assert_equal "$(ask a "locate=0,$time,0")" 'ok next=989'
	assert_equal "$(ask a "locate=0,$((time + 1)),0")" 'ok next=990'
	assert_equal "$(ask a "locate=0,$time,3")" 'ok next=997'
	assert_equal "$(ask a "locate=0,$((time * 2)),0")" 'ok next=1000'
	assert_equal "$(ask a locate=0,0,900) $(ask a locate=1,5,0)" 'ok next=0 ok next=0'
	assert_equal "$(ask a locate=9999,0,0) $(ask o locate=0,0,0)" 'EINVAL EOPNOTSUPP'
}
