#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl archive, and its folder as input.
# guest-kernel: any

load ../lib/files

DAY=86400

setup() {
	common_setup
	moved=0
}

teardown() {
	local status=0

	move_clock $((-moved))
	common_teardown || status=1
	[[ ! -d small ]] || umount small || status=1
	return "$status"
}

move_clock() {
	((!$1)) || date -s "@$((EPOCHSECONDS + $1))" >/dev/null
	moved=$((moved + $1))
}

# batch FIRST COUNT [OPTION...]: emit those records, and archive them.
batch() {
	emit -c 0 -s "$1" "$2"
	persist-ctl archive a -d ar "${@:3}" >out 2>err
}

numbers() {
	(cd ar && printf '%s\n' a.*.data | sed 's/.*-//; s/\.data//' | sort -n | xargs)
}

@test "each run saves what is new, in a file that stock perf reads" {
	create a "$EMIT" cpus=0 size=16k
	batch 1 10
	assert_equal "$(<out)" "$(echo ar/a.*-1.data)"
	persist-ctl archive a -d ar >out
	assert [ ! -s out ]
	batch 11 1000
	batch 1011 5
	assert_equal "$(numbers)" '1 2 3'
	run -0 story -i ar
	assert_output --regexp '^1-10 lost=([0-9]+) ([0-9]+)-1015$'
	assert_equal "${BASH_REMATCH[2]}" $((11 + BASH_REMATCH[1]))
	assert_equal "$(persist-ctl status -i ar --json | jq -c '[.records + .lost, .saved.files]')" '[1015,3]'
	assert_equal "$(perf script -i ar/a.*-3.data | grep -c "emit .* $EMIT")" 5

	persist-ctl clear a
	batch 2001 2
	run -0 story -i ar
	assert_output --regexp '-1015 2001-2002$'
}

@test "no record is saved twice when files or the bookmark have gone, and a missing file counts as lost" {
	create a "$EMIT" cpus=0
	batch 1 3
	batch 4 3
	cp ar/.a.archive old
	batch 7 3
	# As if that run had been killed between its two steps.
	cp old ar/.a.archive
	batch 10 3
	echo damaged >ar/.a.archive
	batch 13 3
	mkdir away
	mv ar/*.data away
	batch 16 3
	told 16-18 -i ar
	told 1-18 -i away -i ar
	assert_equal "$(for file in away/* ar/*; do persist-ctl show -i "$file"; done | wc -l)" 18
	rm away/*-2.data
	told '1-3 lost=3 7-15' -i away
	grep -q '"file_missing":true' records
}

@test "runs that are killed, or run at once, save each record once" {
	local delay writer total file sum=0

	create a "$EMIT" cpus=0 size=16M
	emit -c 0 -d 500 0 >count &
	writer=$!
	for delay in 0.02 0.05 0.08 0.12 0.16 0.2 0.3 0.4; do
		persist-ctl archive a -d ar >/dev/null 2>&1 &
		sleep $delay
		kill -9 $! 2>/dev/null || :
		wait $! || :
	done 2>/dev/null
	persist-ctl archive a -d ar >/dev/null &
	persist-ctl archive a -d ar >/dev/null
	wait $!
	kill "$writer"
	wait "$writer"
	persist-ctl archive a -d ar >/dev/null
	total=$(<count)
	told "1-$total" -i ar
	for file in ar/*; do
		sum=$((sum + $(persist-ctl show -i "$file" | wc -l)))
	done
	assert_equal "$sum" "$total"
}

@test "on a full disk nothing is half saved, and the next run catches up" {
	mkdir small
	mount -t tmpfs -o size=256k none small
	ln -s small ar
	create a "$EMIT" cpus=0
	batch 1 3
	cat /dev/zero >small/filler 2>/dev/null || :
	emit -c 0 -s 4 3
	fails 'No space left on device' archive a -d ar
	assert_equal "$(numbers)" 1
	rm small/filler
	batch 7 3
	told 1-9 -i ar
}

@test "an event that is made anew goes on in the same folder, after a gap" {
	create a "$EMIT" cpus=0
	batch 1 3
	persist-ctl release a
	create a "$RETURN" "$EMIT"
	batch 101 2
	err_has "'a' has been made anew"
	told '1-3 lost=null 101-102' -i ar
	grep -q '"restarted":true' records
	assert_equal "$(persist-ctl report -i ar --json | jq -c '[.sources[].records]')" '[5,2]'
	persist-ctl dump -i ar -o all.data 2>/dev/null
	told '1-3 lost=null 101-102' -i all.data
	assert_equal "$(perf script -i all.data | grep -c "$EMIT")" 5
}

@test "the limits delete the oldest, and only the files of the named events" {
	local fake

	create a "$EMIT" cpus=0
	create b "$EMIT" cpus=0
	batch 1 3
	persist-ctl archive b -d ar >/dev/null
	persist-ctl dump a -o ar/mine.data
	cp ar/a.*-1.data ar/keep-me.data
	move_clock $((3 * DAY))
	batch 4 3
	batch 7 3
	batch 10 3 --keep 2d
	assert_equal "$(numbers)" '2 3 4'
	persist-ctl archive a -d ar --max-size "$(cat ar/a.*-[34].data | wc -c)"
	assert_equal "$(numbers)" '3 4'
	persist-ctl archive a -d ar --max-size 1
	assert_equal "$(numbers)" 4

	fake=ar/a.20200101T000000Z-20200101T000001Z.00000000-9.data
	cp ar/mine.data $fake
	move_clock $((3 * DAY))
	fails "$fake is past the limits, but stays" archive a -d ar --keep 1d
	assert_equal "$(numbers)" 9
	ls ar/b.*.data ar/mine.data ar/keep-me.data
	batch 13 3
	told 13-15 -i "$(<out)"
}

@test "a window opens only the files that it needs, across changes of the date" {
	local day second

	create a "$EMIT" cpus=0
	for day in 0 1 2; do
		move_clock $((day ? DAY : 0))
		batch $((10 * day + 1)) 3
	done
	told '1-3 lost=0 11-13 lost=0 21-23' -i ar
	grep -q '"date_set":true' records
	second=$(echo ar/*-2.data)
	chmod 755 . ar
	chmod 644 "$second"
	as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups persist-ctl "$@"; }
	run -0 as_nobody report -i ar --since -25h --until -23h --json
	assert_equal "$(grep '^{' <<<"$output" | jq .records)" 3
	run -1 as_nobody report -i ar --since -25h
	assert_output --partial '-3.data cannot be read: Permission denied'
	refute_output --partial -- '-1.data'
	told 21-23 -i ar --last 1h
	told '' -i ar --until -3d
	err_has 'no record is selected; those of'
}

@test "a date that is set back changes no order, and a pause is told once" {
	create a "$EMIT" cpus=0
	batch 1 3
	stop a
	persist-ctl start a
	batch 4 3
	move_clock -5
	batch 7 3
	move_clock $((-DAY))
	batch 10 3
	move_clock $((2 * DAY))
	batch 13 3
	told '1-12 lost=0 13-15' -i ar
	assert_equal "$(grep -c '"pauses"' records)" 1
	assert_equal "$(persist-ctl status -i ar --json | jq -c '[.records, .lost]')" '[15,0]'
}

@test "an adopted event's later files have the names from its earlier records" {
	persist-ctl record a -- -e "$EMIT" -g --no-bpf-event
	emit -c 0 -n steady -d 20000 0 >count &
	has_more() { (($(attr a count) > $1)); }
	wait_until 30 has_more 2
	persist-ctl archive a -d ar >/dev/null
	wait_until 30 has_more "$(attr a count)"
	kill $!
	wait $!
	persist-ctl archive a -d ar >/dev/null
	persist-ctl archive a -d ar >out
	assert [ ! -s out ]
	told "1-$(<count)" -i ar
	run -0 persist-ctl report -i ar --folded
	assert_line --regexp "^steady;.*;emit_one $(<count)\$"
}

@test "waits are measured across the files of an archive as they are live" {
	persist-ctl create a -e @sched
	stall 100
	persist-ctl archive a -d ar >/dev/null
	persist-ctl archive a -d ar >/dev/null
	stop a
	persist-ctl archive a -d ar >/dev/null
	same a ar report --latency --json
	same a ar show
}

@test "one event's failure leaves the others theirs, and bad usage is refused" {
	create a "$EMIT"
	create c "$EMIT" mode=count
	emit 2
	run -1 persist-ctl archive nothing c a -d ar
	assert_output --regexp "no event is named 'nothing'.*only counts.*ar/a\."
	told 1-2 -i ar
	run -2 persist-ctl archive a
	run -2 persist-ctl archive a -d ar --keep 30
	assert_output --partial 'with its unit'
	run -2 persist-ctl archive a -d ar --max-size much
	fails 'cannot save dumps in /etc/passwd' archive a -d /etc/passwd
}
