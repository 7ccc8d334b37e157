#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl follow --cursor.
# guest-kernel: any
# shellcheck disable=SC2030,SC2031,SC2154 # 'follow' sets $follower, and 'run' $stderr.

load ../lib/follow

FIXTURE=/bats/fixtures/version-1.cursor

teardown() {
	local status=0

	common_teardown || status=1
	[[ ! -d small ]] || umount small || status=1
	return "$status"
}

# once NAME STORY [NOTE]: what one run with the cursor prints, and says.
once() {
	persist-ctl follow "$1" --json --once --cursor cursor >once.out 2>once.err
	assert_equal "$(story once.out)" "$2"
	if (($# > 2)); then
		assert grep -q "$3" once.err
	else
		assert_equal "$(<once.err)" ''
	fi
}

# Adds the checksum, which gzip leaves in its last eight bytes.
seal() {
	local crc

	cat >cursor
	read -r crc < <(gzip <cursor | tail -c 8 | od -An -N4 -tx4)
	echo "crc32 $crc" >>cursor
}

# rejected CAUSE: the cursor gets an error and no output, and is left as it was.
rejected() {
	cp cursor before
	run -1 --separate-stderr persist-ctl follow a --once --cursor cursor
	assert_output ''
	[[ $stderr == *"$1"* ]] || fail "wanted '$1', got '$stderr'"
	cmp before cursor
}

@test "after SIGTERM, SIGINT or SIGHUP nothing is missed or repeated, while records keep coming" {
	local signal writer size

	create a "$EMIT" size=4M
	emit -c 1 -d 3000 0 >made &
	writer=$!
	for signal in TERM INT HUP; do
		follow out a --cursor cursor
		size=$(wc -c <out)
		wait_idle
		wait_until 30 sh -c "[ \$(wc -c <out) -gt $size ]"
		finish "$signal"
	done
	kill "$writer"
	wait "$writer"
	persist-ctl follow a --json --once --cursor cursor >>out
	assert_numbers out 1 "$(<made)"
	assert [ ! -s out.err ]
}

@test "a stop in the middle of the backlog is exact, even with a slow reader" {
	local pipe

	create a "$EMIT"
	emit -c 0 200
	emit -c 1 -s 201 1000
	emit -c 0 -s 1201 800
	mkfifo fifo
	persist-ctl follow a --json --cursor cursor >fifo &
	follower=$!
	exec {pipe}<fifo
	wait_until 30 is_in "$follower" pipe_write
	kill "$follower"
	cat <&"$pipe" >out
	exec {pipe}<&-
	wait "$follower"
	assert [ "$(wc -l <out)" -lt 2000 ]
	persist-ctl follow a --json --once --cursor cursor >>out
	assert_numbers out 1 2000
}

@test "after SIGKILL nothing is missed, and what was saved is not repeated" {
	local pipe

	create a "$EMIT"
	emit -c 1 10
	follow out a --cursor cursor
	wait_for out 10
	emit -c 1 -s 11 10
	wait_until 30 grep -qx 'ring 1 20 0 0' cursor
	kill -KILL "$follower"
	wait "$follower" || :

	emit -c 1 -s 21 1980
	mkfifo fifo
	persist-ctl follow a --json --cursor cursor >fifo &
	follower=$!
	exec {pipe}<fifo
	wait_until 30 is_in "$follower" pipe_write
	kill -KILL "$follower"
	wait "$follower" || :
	cat <&"$pipe" >out
	exec {pipe}<&-

	# The kill has cut a line, and the next run must not join its first to that.
	persist-ctl follow a --json --once --cursor cursor >>out
	refute grep '.{"time"' out
	grep '}}$' out | numbers | sort -nu >found
	seq 21 2000 | cmp - found
}

@test "output that fails does not move the cursor" {
	create a "$EMIT"
	emit 2
	once a '[1,2]'
	emit -s 3 2
	run -1 sh -c 'persist-ctl follow a --cursor cursor >/dev/full'
	assert_output --partial 'No space left'
	mkfifo fifo
	run -1 sh -c 'exec 5<>fifo 6>fifo 5<&-; persist-ctl follow a --cursor cursor >&6'
	assert_output ''
	once a '[3,4]'
	once a '[]'
}

@test "a cursor that cannot be saved stops the follower before it prints" {
	create a "$EMIT"
	mkdir small
	mount -t tmpfs -o size=4k none small
	ln -s small/cursor cursor
	: | (cd small && seal)
	rejected 'first line is wrong'
	echo 'persist-ctl cursor 1' | seal
	emit 2
	rejected 'cannot save cursor: No space left'
	assert_equal "$(ls -A small)" cursor

	mount -o remount,size=64k small
	chown nobody small/cursor
	chmod 640 small/cursor
	once a '[1,2]'
	once a '[]'
	assert [ -L cursor ]
	assert_equal "$(stat -c '%U %a' small/cursor)" 'nobody 640'
}

@test "records lost between two runs are counted once" {
	create new "$EMIT" size=4K
	create old "$EMIT" size=4K mode=keep
	emit -c 1 1
	once new '[1]'
	once old '[1]'
	emit -c 1 -s 2 499
	persist-ctl follow new --json --once --cursor cursor >new.json
	persist-ctl follow old --json --once --cursor cursor >old.json
	assert_equal "$(jq -sc '[.[1].fields.offset - .[0].lost, .[0].lost + length]' new.json)" '[2,500]'
	assert_equal "$(jq -sc '[.[0].fields.offset, .[-1].lost + length]' old.json)" '[2,500]'
	once new '[]'
	emit -c 1 3
	once old '[{"lost":3,"cpu":1}]'
}

@test "a clear is reported if it came after the cursor, also on a ring that had given nothing" {
	create a "$EMIT" cpus=1
	emit -c 1 5
	echo 1 >"$P/instances/a/clear"
	once a '[]'
	emit -c 1 3
	echo 1 >"$P/instances/a/clear"
	emit -c 1 -s 4 1
	once a '[{"lost":3,"cpu":1,"cleared":true},4]' "'a' was cleared after the cursor"
	once a '[]'
}

@test "a cursor from an earlier event of the name is reported" {
	create a "$EMIT"
	emit -c 0 2
	once a '[1,2]'
	echo '!a' >"$P/detached"
	create a "$EMIT"
	emit -c 0 3
	once a '[1,2,3]' "from an earlier event named 'a'"
	once a '[]'
}

@test "a version 1 cursor from another boot is reported, and its other events are kept" {
	create a "$EMIT"
	emit -c 0 3
	cp "$FIXTURE" cursor
	once a '[1,2,3]' 'from another boot'
	once a '[]'
	assert_equal "$(grep -A 1 '^event mce' cursor)" "$(grep -A 1 '^event mce' "$FIXTURE")"

	# The same file, as if written in this boot.
	emit -c 0 -s 4 1519
	sed -e '/^crc32/d' -e '/^ring 2/d' \
		-e "s/^event a .*/event a $(</proc/sys/kernel/random/boot_id) $(attr a id) $(attr a created)/" \
		"$FIXTURE" | seal
	once a '[1521,1522]'
}

@test "a damaged or newer cursor is refused, and left as it is" {
	local event

	create a "$EMIT"
	emit -c 0 3
	event="event a $(</proc/sys/kernel/random/boot_id) $(attr a id) $(attr a created)"
	sed 's/1520/1521/' "$FIXTURE" >cursor
	rejected 'damaged: its checksum'
	head -n 3 "$FIXTURE" >cursor
	rejected 'damaged: its checksum'
	printf 'persist-ctl cursor ' >cursor
	rejected 'damaged: it has no version'
	echo 'persist-ctl cursor 2' >cursor
	rejected 'has version 2'
	printf '%s\n' 'persist-ctl cursor 1' "$event" 'ring 0 -1 0 0' | seal
	rejected 'damaged: line 3'
	printf '%s\n' 'persist-ctl cursor 1' "$event" 'ring 0 4 0 0' | seal
	rejected 'damaged: it is ahead of the event'
	printf '%s\n' 'persist-ctl cursor 1' "$event" 'ring 9999 1 0 0' | seal
	rejected 'damaged: it has a ring'

	mkfifo fifo
	run -1 persist-ctl follow a --cursor fifo
	assert_output --partial 'not a regular file'
	run -1 sh -c 'persist-ctl follow a --cursor log >>log'
	assert_output --partial 'both the cursor and the output'
	: >cursor
	once a '[1,2,3]' 'is empty'
}

@test "a cursor's other events cost little memory, whatever their rings' numbers, and are kept" {
	create a "$EMIT"
	emit -c 0 3
	{
		echo 'persist-ctl cursor 1'
		seq 500 | sed 's/.*/event e& boot 1 1\nring 2 & 0 0\nring 65535 7 8 9/'
	} | seal
	grep -v '^crc32' cursor >before

	# A table for each of them would take 750 MiB.
	(ulimit -v 131072 && persist-ctl follow a --json --once --cursor cursor >out)
	assert_equal "$(story out)" '[1,2,3]'
	head -n 1501 cursor | cmp before -
	once a '[]'
}

@test "a cursor serves one follower at a time, also after it has been replaced" {
	create a "$EMIT"
	emit -c 0 3
	follow out a --cursor cursor
	wait_until 30 grep -qsx 'ring 0 3 0 0' cursor
	rejected 'in use by another process'
	finish
	once a '[]'
}

@test "the records that a save causes do not call for another" {
	create a syscalls:sys_enter_fsync "$EMIT"
	follow out a --cursor cursor
	wait_idle
	emit 1
	wait_for out 1
	wait_until 30 awk '/fsync/ { n++ } END { exit n < 2 }' out
	# Saves are a second apart, so a loop would show in this time.
	sleep 2.5
	assert [ "$(attr a written)" -le 4 ]
}

@test "an adopted event resumes exactly, and tells of a wrap or a clear" {
	adopt_emit a 1
	emit -c 0 2
	once a '[1,2]'
	emit -c 1 -s 3 1
	emit -c 0 -s 4 1
	once a '[3,4]'
	emit -c 0 -s 5 496
	persist-ctl follow a --json --once --cursor cursor >out
	assert_equal "$(jq -sc '[.[0], .[-1].fields.offset]' out)" '[{"lost":null,"cpu":0},500]'
	echo 1 >"$P/instances/a/clear"
	once a '[{"lost":0,"cpu":0,"cleared":true},{"lost":0,"cpu":1,"cleared":true}]' 'was cleared'
}

@test "after a resume, an adopted event's processes have the names that they took before it" {
	local writer

	adopt_emit a 64
	emit -c 1 -n early -d 20000 0 >made &
	writer=$!
	wait_until 30 sh -c 'persist-ctl follow a --json --once --cursor cursor >>out; test -s out'
	follow live a
	wait_for live $(($(wc -l <out) + 2))
	kill "$writer"
	wait "$writer"
	persist-ctl follow a --json --once --cursor cursor >>out
	assert_numbers out 1 "$(<made)"
	assert_equal "$(jq -r .comm out | uniq)" early
}

@test "several events are merged by time, and share one cursor" {
	create a "$EMIT" cpus=0
	create b "$EMIT" cpus=1
	emit -c 1 -s 1 5
	emit -c 0 -s 6 5
	emit -c 1 -s 11 5
	persist-ctl follow --json --cursor cursor a b >out &
	follower=$!
	wait_idle
	emit -c 1 -s 16 5
	wait_for out 20
	finish
	emit -c 0 -s 21 5
	emit -c 1 -s 26 5
	persist-ctl follow --json --once --cursor cursor b a >>out
	assert_numbers out 1 30
}
