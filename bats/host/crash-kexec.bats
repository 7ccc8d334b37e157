#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2034 # The library reads our variables.
# A kernel starts another by kexec, which panics into kdump. $GUEST is the guest's folder.

load ../lib/crash

LIVES=(kexec kdump rescue)

# One QEMU has all three.
boot_kexec() {
	local append=crashkernel=320M

	start -b 2 -x "$PANIC: test_crash was told to" \
		-p 'vmlinuz libkdumpfile kexec-tools/kexec+ makedumpfile/makedumpfile+'
}

all_lived() {
	requires_option X86 KEXEC PROC_VMCORE
	lived kexec
}

has_every_event() {
	local event

	assert_equal "$(cut -d. -f2 "$FOUND.out" | LC_ALL=C sort | xargs)" 'adopted box chains chains--snap1 plain printk'
	assert_equal "$(<kdump/origin)" process
	for event in box plain adopted; do
		assert_filled kdump "$event"
	done
	assert_equal "$(records kdump chains | runs)" '1 clerk 8 1 25'
	assert_equal "$(records kdump chains--snap1 | runs)" '1 clerk 8 1 20'
	run -0 stacks kdump chains
	assert_line --regexp 'clerk;.*main;emit_all;emit_one.* 25$'
	assert_messages kdump "$PANIC: test_crash was told to"
	assert_boot kdump 'events 5' 'damaged 0'
}

@test "kexec leaves every record" {
	all_lived
	found_in kdump/found
	assert_whole kexec restart
	assert_messages kexec 'Starting new kernel'
}

@test "kdump's /proc/vmcore has every event, be it surviving, ordinary, adopted or a snapshot" {
	all_lived
	found_in rescue/elf
	has_every_event
}

@test "so has what makedumpfile keeps of it" {
	all_lived
	found_in rescue/compressed
	has_every_event
	assert_equal "$(<rescue/half.status)" 1
	assert_regex "$(<rescue/half.err)" 'cut short'
}

@test "the kdump kernel leaves the reserved memory as the crash left it" {
	all_lived
	assert_equal "$(<rescue/refused.status)" 1
	assert grep -q 'a kdump kernel leaves it alone' rescue/refused.err
	recover_here --image kexec.image
	assert_filled kdump
	assert_messages kdump "$PANIC: test_crash was told to"
}
