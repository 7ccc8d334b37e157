#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl ras logs what earlier boots never did. An archive's first file stands in for a
# recovered dump here, and another boot id for the reboot. The system test has a real crash.
# guest-kernel: any
# shellcheck disable=SC2154 # 'start_logger' sets $follower.

load ../lib/ras

BOOTS=/var/log/perf-persistent/boots
BOOT_ID=/proc/sys/kernel/random/boot_id

setup() {
	common_setup
	requires mce-inject mce:mce_record
	taskset -p 1 "$BASHPID" >/dev/null
}

teardown() {
	while umount "$BOOT_ID" 2>/dev/null; do :; done
	rm -rf "${BOOTS%/*}"
	common_teardown
}

next_boot() {
	local -r file=$(mktemp)

	cat /proc/sys/kernel/random/uuid >"$file"
	mount --bind "$file" "$BOOT_ID"
}

# crash EVENT...: leave them in the folder 'memory', set $ended to this boot's id, and start another.
crash() {
	local event stem

	ended=$(<"$BOOT_ID")
	stem=$(date -u +%Y%m%dT%H%M%SZ)-${ended:0:8}
	mkdir -p memory
	for event; do
		mv "$(persist-ctl archive "$event" -d "$(mktemp -d)" 2>/dev/null)" "memory/$stem.$event.data"
		persist-ctl release "$event"
	done
	printf '%s\n' "boot_id $ended" 'ending panic' >"memory/$stem.boot"
	next_boot
}

recover() {
	mkdir -p "$BOOTS"
	mv memory/*.data memory/*.boot "$BOOTS"
}

# logs JQ-ARRAY: a run with the cursor gives these addresses and losses, and no note.
logs() {
	persist-ctl ras --json --once --cursor cursor >log 2>err
	assert_equal "$(addresses log)$(<err)" "$1"
}

@test "the errors after the cursor come first, once, with their boot and their time of day" {
	create errors mce:mce_record
	inject_range errors 1 2
	logs '[1,2]'
	inject 3 1
	wait_until 30 counted errors 3
	inject_range errors 4 4
	persist-ctl ras --json --once | tail -n 2 >live
	crash errors
	recover
	create errors mce:mce_record
	inject_range errors 1 1
	cp cursor for-text

	logs '[3,4,1]'
	assert_equal "$(jq -r .earlier_boot log | xargs)" "$ended $ended null"
	# Each run reads the clocks' offset anew.
	# shellcheck disable=SC2016 # For jq.
	run -0 jq -n --slurpfile a live --slurpfile b log \
		'[0, 1] | all(($a[.].wall_time - $b[.].wall_time | fabs) < 1e7 and $a[.].cpu == $b[.].cpu)'
	assert_output true
	logs '[]'
	run -0 persist-ctl ras --once --cursor for-text
	assert_line --index 0 --regexp "^20.* corrected mce:mce_record: .*address 0x3.*; from the earlier boot $ended\$"
	persist-ctl ras --json --once >log
	assert_equal "$(addresses log)" '[1]'

	crash errors
	recover
	create errors mce:mce_record
	logs '[]'
}

@test "a place waits for its boot to be recovered, which a running logger notices" {
	create errors mce:mce_record
	inject_range errors 1 2
	logs '[1,2]'
	inject_range errors 3 3
	crash errors
	create errors mce:mce_record
	logs '[]'
	persist-ctl release errors
	next_boot
	create errors mce:mce_record
	start_logger later --json --cursor cursor
	recover
	wait_until 30 has_lines later 1
	finish
	assert_equal "$(addresses later)" '[3]'
	logs '[]'
}

@test "a boot that had no logger is logged whole, and an error in two events once" {
	create errors mce:mce_record
	create more "mce:mce_record $EMIT"
	create other "$EMIT"
	inject_range errors 1 2
	emit -c 0 3
	crash errors more other
	recover
	create errors mce:mce_record
	run -0 persist-ctl ras --summary --json --cursor counting
	assert_equal "$(jq .total.corrected <<<"$output")" 2
	logs '[1,2]'
}

@test "only the overwritten errors that were never logged count as lost" {
	local held

	create errors 'mce:mce_record size=4K'
	inject_range errors 1 10
	logs '[1,2,3,4,5,6,7,8,9,10]'
	inject_range errors 11 70
	cp cursor older
	persist-ctl ras --json --once --cursor cursor >log
	held=$(grep -c '"address"' log)
	inject_range errors 71 72
	crash errors
	recover
	create errors mce:mce_record

	logs '[71,72]'
	persist-ctl ras --json --once --cursor older >log
	assert [ "$held" -lt 60 ]
	assert_equal "$(addresses log | jq -c '[length - 1 - .[0], .[1] + .[0], last]')" '[62,11,72]'
	assert_equal "$(head -n 1 log | jq -r .earlier_boot)" "$ended"
}

@test "the cursor keeps the places of 32 boots that were never recovered, and of all that were" {
	create errors mce:mce_record
	inject_range errors 1 1
	crash errors
	recover
	create errors mce:mce_record
	logs '[1]'
	for _ in {1..34}; do
		next_boot
		persist-ctl ras --once --cursor cursor
	done >log
	assert_equal "$(<log)" ''
	assert_equal "$(grep -c '^event earlier:' cursor)" 32
}

@test "a damaged dump is named, and keeps no other error from the log" {
	create errors mce:mce_record
	inject_range errors 1 1
	crash errors
	echo nonsense >"$(echo memory/*.boot | sed 's/boot$/broken.data/')"
	recover
	create errors mce:mce_record
	run -1 --separate-stderr persist-ctl ras --json --once --cursor cursor
	assert_equal "$(addresses <<<"$output")" '[1]'
	assert_regex "$stderr" 'broken\.data'
}
