#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034 # The library reads our variables.
# A crash of one version of Linux, recovered by another. This boots 6.1 and 6.12, whichever $GUEST is.
# guest-kernel: any

load ../lib/crash

LIVES=(old new old_again)

# start_on KERNEL OPTION...
start_on() {
	local GUEST

	GUEST=$("$VM/prepare" "$1") && start "${@:2}"
}

boot_old() {
	start_on 6.1 -d -x "$PANIC: test_crash was told to"
}

boot_new() {
	start_on 6.12 -d -x "$PANIC: test_crash was told to"
}

boot_old_again() {
	start_on 6.1
}

# crossed LIFE VERSION READER VERSION
crossed() {
	[[ ${GUEST##*/} == 6.* ]] || skip 'requires KERNEL=6.1 or 6.12'
	recovered "$1"
	assert grep -qF " $2." "$1/identity"
	assert grep -qF " $4." "$3/identity"
	assert_whole "$1" panic
	assert_messages "$1" "$PANIC: test_crash was told to" "Tainted: .* $2\\."
	run -0 stacks "$1" naps
	assert_line --regexp '^napper;.*vfs_write_\[k\];.*first_nap_\[k\];msleep_\[k\];.*schedule_\[k\]'
	# Each frame's address, name and offset, as that kernel gave them while it ran.
	diff "$1/naps.live" <(records "$1" naps)
}

@test "6.12 recovers a crash of 6.1, with the symbols of 6.1" {
	crossed old 6.1 new 6.12
}

@test "6.1 recovers a crash of 6.12, with the symbols of 6.12" {
	crossed new 6.12 old_again 6.1
}
