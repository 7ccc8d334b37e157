#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The word 'survive' in the tools.
# guest-kernel: any
# guest-append: memmap=32M$0x10000000

load ../lib/ctl

# reload [PARAMETER]
reload() {
	wait_until 5 rmmod perf_persistent
	modprobe perf_persistent "$@"
}

reserve() {
	requires /sys/firmware/memmap
	reload reserved=32M@0x10000000
}

# assert_survives NAME true|false
assert_survives() {
	assert_equal "$(persist-ctl status "$1" --json | jq .survives)" "$2"
}

@test "create --survive shows in status, and in a saved line that makes it again" {
	reserve
	persist-ctl create a -e "$EMIT" --size 64K -g --survive --disabled
	persist-ctl create b -e "$EMIT" --size 64K
	assert_survives a true
	assert_survives b false
	run -0 persist-ctl status a
	assert_line --regexp '^memory: .* a CPU in reserved memory, which survives a reboot$'
	run -0 persist-ctl status b
	refute_output --partial survives

	persist-ctl save >saved
	assert_equal "$(head -n 1 saved)" "a $EMIT size=64K mode=overwrite callchain survive disabled"
	persist-ctl release a b
	persist-ctl apply saved
	assert_equal "$(persist-ctl save)" "$(<saved)"
}

@test "what cannot survive is refused with the cause" {
	reserve
	fails 'survive: mode=count takes no samples' create a -e "$EMIT" --survive --mode count
	fails 'survive: *makes an adopted event, which cannot have a ring in reserved memory' \
		create a -e mem:0x1000 -p $$ --survive
	fails "needs * KiB of reserved memory*run 'persist-ctl reserve *M'" create a -e "$EMIT" --survive --size 16M
	fails ":1: *needs * KiB of reserved memory" apply - <<<"a $EMIT ?survive survive size=16M"
	fails "'?' goes directly before a source" apply - <<<"a $EMIT ?callchain"
	assert_no_events
	persist-ctl create a -e "$EMIT"
	run -2 persist-ctl change a --survive
	assert_output --partial '--survive cannot be changed in a live event'
}

@test "apply tells a line that has gained or lost the word, and only --replace mends it" {
	reserve
	persist-ctl apply - <<<"a $EMIT"
	fails "survive: 'a' was made without it" apply - <<<"a $EMIT survive"
	fails "survive: 'a' was made without it" apply --update - <<<"a $EMIT survive"
	persist-ctl apply --replace - <<<"a $EMIT survive"
	assert_survives a true
	fails "survive: 'a' has it, but the line does not" apply - <<<"a $EMIT"
	emit -c 1 3
	persist-ctl apply --update - <<<"a $EMIT survive size=1M"
	assert_attr a buffer_size 1048576
	assert_numbers a '[1,2,3]'
}

@test "?survive takes the room that there is, and agrees with either kind of event" {
	reserve
	printf '%s\n' "a $EMIT ?survive" "b $EMIT ?survive size=8M" >conf
	run -0 persist-ctl apply conf
	assert_output --regexp "^persist-ctl: conf:2: 'b' will not survive a reboot: needs [0-9]+ KiB of reserved memory[^:]*$"
	assert_survives a true
	assert_survives b false
	run -0 persist-ctl apply --dry-run --replace conf
	assert_output $'keep a\nkeep b'

	# The old event and the new one do not fit side by side.
	persist-ctl apply - <<<"c $EMIT survive size=4M cpus=0-1"
	persist-ctl apply --replace - <<<"c $EMIT ?survive size=4M cpus=0-1 mode=keep"
	assert_survives c true
}

@test "a companion survives if its event does" {
	reserve
	printf '%s\n' "a $EMIT survive" "b $EMIT" | persist-ctl apply -
	printf '%s\n' {a,b}" $EMIT $RETURN ?survive" | persist-ctl apply -
	assert_survives a--late1 true
	assert_survives b--late1 false
}

@test "a set's default size gives way to the reserved room" {
	reserve
	mkdir -p /etc/persist-ctl.d/sets
	echo "$EMIT default_size=8M" >/etc/persist-ctl.d/sets/big.set
	run -0 persist-ctl create a -e @big --survive -C 0
	assert_output --partial "'a' has 4M a CPU, not its set's 8M, to keep half of max_memory and of the reserved room free"
	persist-ctl apply - <<<'b @big survive'
	rm /etc/persist-ctl.d/sets/big.set
	assert_attr b buffer_size 1048576
}

@test "the tools and the module agree on random definitions that survive" {
	reserve
	echo 16M >"$PARAMETERS/max_memory"
	# This keeps the tracepoints registered and the symbols saved, which are slow to redo.
	create "held $EMIT size=4K survive freeze_on=warn" slow-{runq,io,syscall}:1h
	two-parsers 2 "$EMIT" "$(<"$T/events/${EMIT/://}/id")"
}

@test "with no reserved memory survive says what to run, and ?survive says nothing" {
	reload
	fails "survive: no memory is reserved; run 'persist-ctl reserve" create a -e "$EMIT" --survive
	run -0 persist-ctl apply - <<<"a $EMIT ?survive"
	assert_output ''
	assert_survives a false
}

@test "?survive tells of a range that the module has refused" {
	reload reserved=nonesuch
	run -0 persist-ctl apply - <<<"a $EMIT ?survive"
	assert_output --partial "'a' will not survive a reboot: reserved=nonesuch: "
}
