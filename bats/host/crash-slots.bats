#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2034 # jq has variables too, and the library reads ours.
# More boots than slots, and memory that did not keep. $GUEST is the guest's folder.
# guest-kernel: any

load ../lib/crash

LIVES=(first second third fourth fifth)

boot_first() {
	start -d -x "$PANIC: test_crash was told to"
}

boot_second() {
	boot_first
}

boot_third() {
	start -d
}

boot_fourth() {
	start
}

boot_fifth() {
	start
}

assert_lost() {
	assert_boot "$1" 'state lost' "ending $2"
	assert_said "boot $(boot_id_of "$1") .*was lost"
	assert_equal "$(grep -c 'was lost' "$FOUND.err")" 1
	run ! file_of "$1" box.data
}

records_on() {
	assert_equal "$(<"$FOUND.tally")" 'cpu=1 shown=100 lost=0 first=1 last=100'
}

# salvaged BITS: of the second crash, with so many bits flipped. It sets 'shown'.
salvaged() {
	local tag told strange

	tag=$(tag_of second)
	told=$(sed -En 's/.*box: ([0-9]+) records? (saved|salvaged).*/\1/p' "$FOUND.err")
	shown=0
	if [[ -z $told ]]; then
		assert_said 'cannot be read|damaged'
		return
	fi
	ctl show -i "$FOUND"/*.box.data --json | jq -c 'select(.source)' >"$BATS_TEST_TMPDIR/salvage"
	shown=$(wc -l <"$BATS_TEST_TMPDIR/salvage")
	assert_equal "$shown" "$told"
	((shown <= 1700)) || fail "$shown records came back, of 1700"
	((shown == 1700)) || assert_said 'damaged|cannot be'
	# Records have no checksum, so each flip may alter one. The rest must be true, and there once.
	strange=$(jq -s --argjson tag "$tag" '
		(length - (map(select(.fields) | [.cpu, .fields.fd, .fields.offset, .fields.len] | select(
			.[1] == $tag + .[0] and .[2] >= 1 and .[2] <= [1000, 700][.[0]] and .[3] == .[2] * 7 + .[1]
		)) | unique | length)) - (map(select(.fields | not)) | length)' "$BATS_TEST_TMPDIR/salvage")
	echo "$1 bits: $shown records, of which $strange are altered"
	((strange <= $1)) || fail "$1 flipped bits have altered $strange records"
}

@test "two crashes in a row are both saved, if the third boot recovers before it records" {
	lived third
	assert_equal "$(grep -c 'cannot create' third/refusals)" 2
	assert grep -q box third/dry-run
	found_in third/both
	assert_whole first panic
	assert_whole second panic
	found_in third/in-time
	run ! grep 'was lost' "$FOUND.err"
	assert_whole second panic
}

@test "if it records first, the newer is kept and the older is reported lost" {
	lived third
	found_in third/late
	assert_whole second panic
	assert_lost first panic
	assert grep -q "the records of boot $(boot_id_of first) are lost" third/messages
	assert grep -q "'box' has erased one of two earlier boots" third/erased
}

@test "a clean shutdown is given up before an older crash" {
	recovered third
	assert_whole second panic
	assert_boot third 'state lost' 'ending restart'
	assert_said "boot $(boot_id_of third) was shut down cleanly.*was lost"
	# The boot that was to tell of this one never did.
	assert_boot first 'state lost' 'ending panic'
}

@test "zeros and noise count as wiped, and can be recorded in" {
	local kind

	lived fourth
	for kind in zeros noise; do
		found_in "fourth/$kind"
		assert_said "nothing to recover.*wiped.*$kind"
		assert_equal "$(ls "$FOUND")" ''
		records_on
	done
}

@test "the module and recover bear flipped bits, and say what was salvaged" {
	local bits shown

	lived fourth
	for bits in 100 5000; do
		found_in "fourth/flips-$bits"
		salvaged "$bits"
		assert_said 'damaged'
		records_on
	done
}

@test "a few flipped bits seldom cost many records, and invent none" {
	local seed shown total=0

	lived fourth
	# Only the second crash is to be in it. It took the second slot.
	for seed in {1..20}; do
		{ head -c 8M /dev/zero && tail -c 8M second.image; } >spoiled
		"$PERSIST_BUILD/programs/spoil" $((${SEED:-1} * 100 + seed)) 30 spoiled
		recover_here --image spoiled
		salvaged 30
		total=$((total + shown))
	done
	((total > 20 * 1700 * 3 / 4)) || fail "only $total of $((20 * 1700)) records came back"
}

@test "memory that was kept, but has no event, counts as empty" {
	lived fifth
	found_in fifth/found
	assert_said 'empty'
}
