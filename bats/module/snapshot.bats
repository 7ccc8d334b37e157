#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Snapshots, after= and freezing by hand, through sysfs and the ioctls.
# shellcheck disable=SC2154 # tally_cpu sets $shown, $lost, $first and $last.

load ../lib/module

ON="snapshot_on=$EMIT filter=(fd == 7)"

# by_hand freeze|snapshot NAME
by_hand() {
	poke 0 open-w=/dev/persistent-control "$1=$(attr "$2" id)" refusal | xargs -0 echo -n | tr '\n' ' '
}

# trigger NAME NUMBER: fire on CPU 0, and wait for that snapshot.
trigger() {
	emit -c 0 -t 7 1
	wait_until 30 attr_is "$1" latest_snapshot "$1--snap$2"
}

events() {
	(cd "$P/instances" && echo *)
}

@test "a trigger leaves a frozen copy, and the event goes on" {
	create a "$EMIT" "$ON"
	emit -c 1 100
	trigger a 1
	emit -c 1 -s 101 50
	assert_equal "$(tally a--snap1 | grep cpu=1)" 'cpu=1 shown=100 lost=0 first=1 last=100'
	assert_equal "$(tally a | grep cpu=1)" 'cpu=1 shown=150 lost=0 first=1 last=150'
	assert_equal "$(cat "$P"/instances/a--snap1/{snapshot_of,frozen,enable,frozen_by,frozen_cpu,count,written} | xargs)" \
		"a 1 0 $EMIT 0 101 101"
	assert_attr a--snap1 frozen_time "$(persist-ctl show a--snap1 --json | jq -s '.[-1].time')"
	assert_attr a--snap1 definition ''
	assert_equal "$(cat "$P"/instances/a/{frozen,snapshots_taken,snapshots_missed} | xargs)" '0 1 0'
	run -0 cat /sys/class/persistent/a--snap1/uevent
	assert_line PERSISTENT_FROZEN=1
	assert_line PERSISTENT_SNAPSHOT_OF=a

	refused "$P/instances/a--snap1/enable" 1 'not supported' 'a snapshot cannot be started'
	refused "$P/instances/a--snap1/clear" 1 'not supported' 'a snapshot cannot be cleared'
	refused "$P/instances/a--snap1/change" size=4k 'not supported' 'a snapshot cannot be changed'
	refused "$P/instances/a--snap1/mark" note 'not supported' 'a snapshot cannot take a mark'
}

@test "the newest are kept, a taken name is skipped, and all go with the event" {
	create a--snap2 cs size=4k
	create a "$EMIT" "$ON" size=4k
	trigger a 1
	trigger a 3
	trigger a 4
	assert_equal "$(events)" 'a a--snap2 a--snap3 a--snap4'
	echo '!a--snap4' >"$P/detached"
	trigger a 5
	assert_equal "$(events)" 'a a--snap2 a--snap3 a--snap5'
	echo '!a !a--snap3' >"$P/detached"
	assert_equal "$(events)" a--snap2
	assert_equal "$(<"$PARAMETERS/used_memory")" "$(attr a--snap2 memory)"
}

@test "a reader keeps a snapshot and its event, and a trigger that finds no place is counted" {
	local one two

	create a "$EMIT" "$ON" size=4k
	trigger a 1
	exec {one}</dev/persistent/a--snap1
	trigger a 2
	trigger a 3
	exec {two}</dev/persistent/a--snap3
	emit -c 0 -t 7 5
	wait_until 30 attr_is a snapshots_missed 5
	assert_regex "$(by_hand snapshot a)" '^EBUSY .*readers hold all 2'
	assert_equal "$(events)" 'a a--snap1 a--snap3'

	exec {two}<&-
	echo '!a' >"$P/detached"
	assert_regex "$(attr a holders)" '^snapshot [0-9]+ alive '
	assert_regex "$(poke "$one" read=0)" '^ok next=0 lost=0'
	exec {one}<&-
	assert_gone a
	assert_gone a--snap1
}

@test "their memory is charged at creation, or else when one is taken, and follows a resize" {
	local ring=$((3 << 20)) plain

	create plain "$EMIT" size=1M
	create armed "$EMIT" size=1M "$ON"
	create three "$EMIT" size=1M snapshots=3
	plain=$(attr plain memory)
	assert_equal "$((($(attr armed memory) - plain) / ring)) $((($(attr three memory) - plain) / ring))" '2 3'

	assert_equal "$(by_hand snapshot plain)" 'ok plain--snap1 ok '
	assert_equal $((($(attr plain memory) - plain) / ring)) 1
	assert_attr plain--snap1 frozen_by manual
	echo '!plain--snap1' >"$P/detached"
	assert_attr plain memory "$plain"

	echo 1 >"$PARAMETERS/max_memory"
	assert_regex "$(by_hand snapshot plain)" '^ENOMEM .*max_memory leaves'
	for number in 1 2 3; do
		trigger armed "$number"
	done
	echo 64M >"$PARAMETERS/max_memory"
	refused "$P/create" "b $EMIT size=4M snapshots=4" 'Cannot allocate' 'max_memory leaves'
	# Five times 12 MiB, and an eighth more for cgroups.
	assert_regex "$(<"$P/error_log")" 'needs (69|70)[0-9]{3} KiB'

	echo size=2M >"$P/instances/armed/change"
	trigger armed 4
	trigger armed 5
	assert_attr armed--snap5 buffer_size $((2 << 20))
	assert_equal $(($(attr armed memory) / ring)) 6
	echo "!snapshot_on=$EMIT" >"$P/instances/armed/change"
	echo '!armed--snap4 !armed--snap5' >"$P/detached"
	assert_equal $(($(attr armed memory) / ring)) 2
}

@test "a snapshot of a ring that is being overwritten is whole, and costs the writer nothing" {
	local count writer

	create small "$EMIT" size=16k cpus=1 snapshots=8
	create large "$EMIT" size=16M cpus=1
	emit -c 1 150000 &
	writer=$!
	has_begun() { (($(attr small written))); }
	wait_until 30 has_begun
	for count in {1..8}; do
		by_hand snapshot small
		((count > 2)) || by_hand snapshot large
	done >/dev/null
	wait "$writer"
	# tally fails on a torn record, and unless each jump in the numbers is the loss reported there.
	for count in small--snap{1..8} large--snap{1,2}; do
		tally_cpu "$count" 1
		assert_attr "$count" written $((shown + lost))
		((!shown)) || assert_equal "$last" $((shown + lost))
	done
	assert_equal "$(tally large)" 'cpu=1 shown=150000 lost=0 first=1 last=150000'
}

@test "a storm of triggers takes few snapshots, and the rest are counted" {
	local start=$SECONDS memory

	create a "$ON" size=64k
	memory=$(attr a memory)
	emit -c 0 -t 7 100000
	all_counted() {
		(($(attr a snapshots_taken) + $(attr a snapshots_missed) == 100000))
	}
	wait_until 30 all_counted
	assert [ "$(attr a snapshots_taken)" -le $((5 + 10 * (SECONDS - start + 1))) ]
	assert_attr a memory "$memory"
	assert_attr a written 100000
}

@test "after= records that much longer, for a snapshot and for a freeze" {
	local name times

	create s "$EMIT" "$ON" after=0.5s
	create f "$EMIT" "freeze_on=$EMIT" 'filter=(fd == 7)' after=500ms
	assert_regex "$(attr s definition)" " after=500ms snapshot_on=$EMIT filter"
	emit -c 0 -d 1000 100000 &
	emit -c 1 -t 7 1
	wait_until 30 attr_is s snapshots_taken 1
	wait_until 30 attr_is f frozen 1
	kill $!
	for name in s--snap1 f; do
		assert_attr "$name" frozen_cpu 1
		times=$(persist-ctl show "$name" --json |
			jq -sr '(.[] | select(.fields.fd == 7).time) as $at | "\($at) \((.[-1].time - $at) / 1e6 | floor)"')
		assert_attr "$name" frozen_time "${times% *}"
		assert [ "${times#* }" -ge 300 ]
	done
	assert [ "${times#* }" -le 1000 ]

	echo 1 >"$P/instances/f/enable"
	emit -c 1 -t 7 1
	wait_until 30 attr_is f freezes 2
	# A release puts out a fuse that is burning.
	create long "$ON" "freeze_on=$EMIT" after=1h
	emit -t 7 1
	echo '!long' >"$P/detached"
}

@test "a snapshot keeps the names of a process that the live event has since forgotten" {
	create a "$EMIT" callchain size=4k cpus=0
	# A process that ends with its only sample may be gone before its maps are read.
	emit -c 0 -d 60000000 1 &
	is_named() { [[ $(persist-ctl show a) == *' emit_one+'* ]]; }
	wait_until 30 is_named
	kill $!
	by_hand snapshot a
	echo "!$EMIT cs" >"$P/instances/a/change"
	taskset -c 0 cost hops 300 1
	run -0 persist-ctl show a--snap1
	assert_output --partial ' emit_one+'
}

@test "a freeze by hand stops the rings, and only an event with rings of ours takes one" {
	create a "$EMIT" after=1h
	create c "$EMIT" mode=count
	opener o "$(emit_spec),cpu=0,pages=1"
	emit -c 0 3
	assert_equal "$(by_hand freeze a)" 'ok a ok '
	emit -c 0 3
	assert_equal "$(cat "$P"/instances/a/{frozen,frozen_by,written,lost} | xargs)" '1 manual 3 0'
	by_hand snapshot a
	assert_regex "$(by_hand snapshot a--snap1)" '^EOPNOTSUPP .*a snapshot cannot'
	assert_regex "$(by_hand freeze c)" '^EOPNOTSUPP .*an event that only counts cannot freeze'
	assert_regex "$(by_hand snapshot o)" '^EOPNOTSUPP .*an adopted event cannot'
}

@test "bad words are refused with the cause" {
	local long

	printf -v long 'a%050d' 0
	create "$long" "$ON" size=4k
	refused "$P/create" "${long}0 $ON" 'Invalid argument' 'no room for --snapN; it may have 51'
	refused "$P/create" 'a cs snapshots=0' 'Invalid argument' 'from 1 to 64' snapshots=0
	refused "$P/create" 'a cs after=5' 'Invalid argument' 'a number with ns' after=5
	refused "$P/create" 'a cs mode=count snapshots=1' 'Invalid argument' 'takes no samples' snapshots=1
	refused "$P/create" 'a snapshot_on=cs' 'Invalid argument' 'a trigger must be' snapshot_on=cs
}
