#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Snapshots, --after and waits in create, change, apply, save and release; freeze and snapshot.
# guest-kernel: any

load ../lib/ctl

events() {
	(cd "$P/instances" && echo *)
}

@test "one source records, takes a snapshot and freezes, each by its own filter" {
	persist-ctl create a --size 8K --snapshot-on "$EMIT" --filter 'offset == 4' \
		-e "$EMIT" --filter 'offset < 3' --freeze-on "$EMIT" --filter 'offset == 7' --snapshots 3
	emit -c 1 5
	wait_until 30 attr_is a latest_snapshot a--snap1
	emit -c 1 -s 6 5
	assert_numbers a--snap1 '[1,2,4]'
	assert_numbers a '[1,2,4,7]'

	run -0 persist-ctl save
	assert_output "a $EMIT filter=(offset < 3) size=8K mode=overwrite snapshots=3 freeze_on=$EMIT filter=(offset == 7) snapshot_on=$EMIT filter=(offset == 4)"
	run -0 persist-ctl apply --dry-run - <<<"$output"
	assert_output 'keep a'
}

@test "a wait needs no source beside it, and durations may be typed as people do" {
	persist-ctl create a --snapshot-on slow-runq:0.2s --filter 'comm == "victim"' --after 0.2 --size 8K
	assert_attr a definition 'a size=8K mode=overwrite after=200ms snapshot_on=slow-runq:0.2s filter=(comm == "victim")'
	stall 300
	wait_until 30 attr_is a latest_snapshot a--snap1
	assert_regex "$(persist-ctl show a--snap1)" 'persistent:slow_runq: .*comm=victim'

	persist-ctl create b -e slow-io:2min --freeze-on slow-runq:1m30s --after 1m30s --size 8K
	assert_attr b definition 'b slow-io:2m size=8K mode=overwrite after=90s freeze_on=slow-runq:90s'
	run -0 persist-ctl create c -e cs --after 1
	assert_output --partial '--after has no effect until'
}

@test "create names what is wrong with a wait, a delay or a snapshot" {
	local words

	fails 'slow-runq:50: the duration must be a number with ns' create a --snapshot-on slow-runq:50
	fails 'slow-disk:1s: unknown wait' create a -e slow-disk:1s
	fails 'snapshots must be a number from 1 to 64' create a -e cs --snapshots 65
	fails 'no room for --snapN' create "a$(printf %051d 0)" -e cs --snapshot-on warn
	fails 'did you mean oom:mark_victim?' create a -e cs --snapshot-on oom:mark_vitcim
	fails 'fewer --snapshots' create a -e cs --size 16M --snapshots 64
	for words in '--snapshot-on warn' '--snapshots 2' '--after 1' '-e slow-io:1s'; do
		# shellcheck disable=SC2086 # Several words.
		fails 'makes an adopted event, which cannot have' create a -e mem:8 -p 1 $words
	done
	for words in '-e cs --after 2h' '-e cs --after 1s,faults' '-e cs --mode count --snapshots 1' \
		'--filter cpu==0 --snapshot-on slow-io:1s'; do
		# shellcheck disable=SC2086 # Several words.
		run -2 persist-ctl create a $words
	done
	assert_no_events
}

@test "apply compares triggers by meaning, and --update and change add and remove them" {
	local -r start="a $EMIT size=8K"

	create "$start after=0.5s snapshot_on=slow-runq:1.5m"
	persist-ctl snapshot a
	run -0 persist-ctl apply -n - <<<"$start snapshots=2 after=500ms snapshot_on=slow-runq:90s"
	assert_output 'keep a'
	fails "after=1s: 'a' has after=500ms" apply --update - <<<"$start after=1s snapshot_on=slow-runq:90s"
	fails "freeze_on=slow-runq:90s: 'a' was made without" apply - <<<"$start after=500ms snapshot_on=slow-runq:90s freeze_on=slow-runq:90s"

	persist-ctl apply --update - <<<"$start after=500ms freeze_on=slow-runq:90s snapshot_on=$EMIT filter=(offset == 2)"
	assert_attr a definition "$start mode=overwrite after=500ms freeze_on=slow-runq:90s snapshot_on=$EMIT filter=(offset == 2)"
	emit -c 1 2
	wait_until 30 attr_is a latest_snapshot a--snap2

	fails '--no-snapshot-on would remove' change a --no-freeze-on "$EMIT"
	run -0 persist-ctl change a -n --snapshot-on warn --no-snapshot-on "$EMIT"
	assert_output "change a snapshot_on=warn !snapshot_on=$EMIT"
	persist-ctl change a --snapshot-on warn --no-snapshot-on "$EMIT" --no-freeze-on slow-runq:1m30s
	assert_attr a definition "$start mode=overwrite after=500ms snapshot_on=warn"
	run -2 persist-ctl change a --after 1s

	run -0 persist-ctl apply --replace - <<<"$start"
	assert_output --partial 'discarded its records and snapshots'
	assert_equal "$(events)" a
}

@test "freeze and snapshot need no trigger, and a snapshot stays as it was taken" {
	create a "$EMIT" size=8K
	create a--late1 cs size=8K
	create counts cs mode=count
	emit -c 1 2
	run -0 persist-ctl snapshot a --companions
	assert_output $'a--snap1\na--late1--snap1'
	emit -c 1 -s 3 1
	run -0 persist-ctl freeze a
	assert_output --partial 'left as they were: a--late1;'
	emit -c 1 -s 4 1
	assert_attr a frozen_by manual
	assert_numbers a--snap1 '[1,2]'
	assert_numbers a '[1,2,3]'
	run -0 persist-ctl freeze a --companions
	assert_output --partial 'frozen already'
	assert_attr a--late1 frozen 1

	fails 'it is a snapshot' start a--snap1
	fails 'it is a snapshot' clear a--snap1
	fails "it is a snapshot*change 'a'" change a--snap1 --size 4K
	fails 'a snapshot cannot' snapshot a--snap1
	fails 'only counts cannot freeze' freeze counts
	create_adopted opened -e "$EMIT" --filter 'offset > 0' --size 4K
	fails 'an adopted event cannot' snapshot opened
}

@test "release takes snapshots along, but no namesake, and tells of their readers" {
	local reader

	create a--snap1 cs size=4K
	create a cs size=4K snapshots=3
	for _ in 2 3 4; do
		persist-ctl snapshot a
	done
	run -0 persist-ctl release a--snap2
	assert_output ''
	exec {reader}</dev/persistent/a--snap3
	run -0 persist-ctl release a
	assert_line --partial 'also released the snapshots: a--snap3 a--snap4'
	assert_line --regexp "'a' is released, but lives on .*\(through a snapshot\)"
	assert_equal "$(events)" 'a a--snap1 a--snap3'
	exec {reader}<&-
	assert_equal "$(events)" a--snap1
	assert_equal "$(persist-ctl save)" 'a--snap1 cs size=4K mode=overwrite'

	persist-ctl snapshot a--snap1
	run -0 persist-ctl release --all
	assert_output ''
	assert_no_events
}
