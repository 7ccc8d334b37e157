#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Output that fails part of the way through. dump.bats and follow-cursor.bats have that which fails at once.
# guest-kernel: any
# shellcheck disable=SC2030,SC2031,SC2154 # 'follow' and 'start_logger' set $follower.

load ../lib/ras

setup() {
	common_setup
	mkdir small
	mount -t tmpfs -o size=256k none small
}

teardown() {
	local status=0

	common_teardown || status=1
	umount small || status=1
	return "$status"
}

fill_disk() {
	run ! dd if=/dev/zero of=small/ballast bs=64k
}

# dies FILE TEXT: the follower ends by itself with status 1, and FILE has this message.
dies() {
	local status=0

	wait "$follower" || status=$?
	assert_equal "$status $(<"$1")" "1 ${2:+persist-ctl: $2}"
}

# assert_all FILE FIELD LAST: lines 1 to LAST are there, and no gap. Some may be repeated, or cut.
assert_all() {
	assert_equal "$(jq -Rn "[inputs | fromjson? | .fields.$2] | unique == [range(1; $3 + 1)]" "$1")" true
}

# unread ARGUMENT...: run persist-ctl into a pipe, whose reader goes without taking what is in it.
unread() {
	local pipe

	rm -f fifo
	mkfifo fifo
	persist-ctl "$@" >fifo 2>err &
	follower=$!
	exec {pipe}<fifo
	wait_until 30 read -rt 0 -u "$pipe"
	wait_until 30 has_stalled
	exec {pipe}<&-
	dies err
}

has_stalled() {
	[[ ! -e /proc/$follower/wchan || $(<"/proc/$follower/wchan") == *@(poll|pipe_write)* ]]
}

@test "follow: a disk that fills in mid-line loses no record" {
	create a "$EMIT"
	emit -c 0 1500
	follow small/log a --cursor cursor --once
	wait "$follower" && fail 'a full disk counts as success'
	assert [ -n "$(tail -c 1 small/log)" ]
	run -1 sh -c 'persist-ctl follow a --json --cursor cursor --once >>small/log'
	assert_output 'persist-ctl: cannot write to standard output: No space left on device'

	mount -o remount,size=4m small
	persist-ctl follow a --json --cursor cursor --once >>small/log
	assert_all small/log offset 1500
	# The cursor had moved past the first batch.
	assert_equal "$(grep -c '"offset":1,' small/log)" 1
}

@test "follow: a cursor's disk that fills later leaves the last cursor good" {
	create a "$EMIT"
	emit -c 0 2
	persist-ctl follow a --json --cursor small/cursor --once >log
	follow log a --cursor small/cursor
	wait_idle
	fill_disk
	emit -c 0 -s 3 2
	dies log.err 'cannot save small/cursor: No space left on device'
	assert_equal "$(ls -A small)" $'ballast\ncursor'

	rm small/ballast
	emit -c 0 -s 5 1
	run -0 persist-ctl follow a --json --cursor small/cursor --once
	assert_equal "$(story <<<"$output")" '[3,4,5]'
}

@test "follow: records that are left in a closed pipe come again" {
	create a "$EMIT"
	emit -c 0 5
	unread follow a --json --cursor cursor
	unread follow a --json --cursor cursor --once
	persist-ctl follow a --json --cursor cursor --once | cat >log
	persist-ctl follow a --json --cursor cursor --once >>log
	assert_numbers log 1 5
}

@test "ras: a full disk, for the log or the cursor, or a closed pipe loses no error" {
	requires mce-inject mce:mce_record
	create errors mce:mce_record
	inject_range errors 1 2
	unread ras --json --cursor small/cursor
	start_logger log --json --cursor small/cursor
	wait_until 30 has_lines log 2
	finish

	start_logger log --json --cursor small/cursor
	wait_until 30 is_waiting "$follower"
	fill_disk
	inject_range errors 3 3
	dies log.err 'cannot save small/cursor: No space left on device'
	cp small/cursor cursor
	run -1 sh -c 'persist-ctl ras --json --cursor cursor --once >>small/log'
	assert_output --partial 'No space left'
	run -1 sh -c 'persist-ctl ras --summary --cursor cursor >>small/log'
	assert_output --partial 'No space left'

	rm small/ballast
	persist-ctl ras --json --cursor cursor --once >>small/log
	assert_equal "$(addresses log) $(addresses small/log)" '[1,2,3] [3]'
}

@test "dump: a disk that lacks only the last page, or a name, is an error, and a later dump has all" {
	local size page

	create a "$EMIT"
	emit -c 0 500
	persist-ctl dump a -o small/a.data
	size=$(stat -c %s small/a.data) page=$(($(stat -f -c %S small)))
	rm small/a.data

	mount -o "remount,size=$(((size - 1) / page * page))" small
	run -1 persist-ctl dump a -o small/a.data
	assert_output --partial 'small/a.data: No space left'
	mount -o remount,size=32k small
	run -1 sh -c 'persist-ctl dump a -o - >small/piped'
	assert_output --partial 'standard output: No space left'
	rm small/piped
	mount -o remount,size=1m,nr_inodes=1 small
	run -1 persist-ctl dump a -o small/a.data
	assert_output --partial 'small: No space left'
	assert_equal "$(ls -A small)" ''

	mount -o remount,nr_inodes=9 small
	persist-ctl dump a -o small/a.data
	assert_equal "$(perf script -i small/a.data | grep -c "$EMIT")" 500
}
