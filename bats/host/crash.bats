#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2034 # jq has variables too, and the library reads ours.
# Each way for a boot to end, and what the next one recovers. $GUEST is the guest's folder.

load ../lib/crash

LIVES=(panic oops)
! kernel_has X86 || LIVES+=(lockup)
! kernel_has I6300ESB_WDT || LIVES+=(watchdog)
LIVES+=(reset reboot calm)

boot_panic() {
	local append machine=x86_64

	kernel_has X86 || machine=aarch64
	# shellcheck source=bats/lib/emit.bash
	HOSTTYPE=$machine . "$BATS_TEST_DIRNAME/../lib/emit.bash"
	append="perf_persistent.create=box,$EMIT,filter=(fd>=100),size=256K,survive"
	start -d -x "$PANIC: test_crash was told to"
}

# KASAN turns the fault into another kind.
boot_oops() {
	local reports='BUG: kernel NULL pointer dereference|Oops: 0*(2|96000044) |Oops: general protection fault.*KASAN'

	start -d -x "$reports|$PANIC: (Oops: )?Fatal exception"
}

boot_lockup() {
	start -d -x "$PANIC: Hard LOCKUP"
}

boot_watchdog() {
	start -d -q '-device i6300esb -action watchdog=reset' \
		-p 'drivers/watchdog/watchdog.ko drivers/watchdog/i6300esb.ko'
}

# Both CPUs do nothing but write records when they are stopped.
boot_reset() {
	local line monitor

	mkfifo monitor.in
	touch monitor.out
	exec {monitor}<>monitor.in
	start -d -q "-monitor pipe:$PWD/monitor" | while IFS= read -r line; do
		printf '%s\n' "$line"
		[[ $line != 'pull the plug'* ]] || printf '%s\n' stop "dump-guest-memory $PWD/qemu.core" system_reset >&"$monitor"
	done
	((PIPESTATUS[0] == 0)) || return
	exec {monitor}>&-
	progress_of 20 >reset.progress && progress_of 21 >>reset.progress
}

# progress_of TAG: the last number that emit-aloud knew to be written.
progress_of() {
	local file offset

	IFS=: read -r file offset _ < <(LC_ALL=C grep -Fabo "emit-aloud $1..." ram/ram0 ram/ram1) &&
		od -An -tu8 -j $((offset + 16)) -N8 "$file"
}

boot_reboot() {
	start -d
}

boot_calm() {
	start
}

# as_it_was EVENT: the recovered event has what the live one had, and that was something.
as_it_was() {
	assert [ -s "panic/$1.live" ]
	diff "panic/$1.live" <(records panic "$1" --cgroup /)
}

# to_the_last EVENT: a writer may have been cut off after a record, but before counting it.
to_the_last() {
	local cpu known first last

	run -0 runs < <(records reset "$1")
	assert_equal "${#lines[@]}" 2
	for cpu in 0 1; do
		assert_line --index "$cpu" --regexp "^$cpu emit-aloud 2$cpu "
		read -r _ _ _ first last <<<"${lines[cpu]}"
		known=$(sed -n "$((cpu + 1))p" reset.progress)
		((last == known || last == known + 1)) || fail "CPU $cpu wrote $known, and $last came back"
		# The ring has wrapped, and most of it is there.
		((first > 1 && last - first > 500)) || fail "CPU $cpu has only $first to $last"
	done
}

@test "memory that is new counts as wiped" {
	lived panic
	found_in panic/found
	assert_said 'nothing to recover.*wiped.*zeros'
	assert [ ! -s "$FOUND.out" ]
}

@test "a panic leaves every record of the boot option's event, and the kernel's last messages" {
	recovered panic
	assert_whole panic panic 'reason test_crash was told to' 'oopses 0' 'events 6'
	assert_messages panic "$PANIC: test_crash was told to" 'Call [Tt]race'
	assert_said 'crashed in a panic'
	run -0 ctl show -i "$FOUND"
	assert_output --regexp "offset: 0x0*2bc,.*printk:console: $PANIC"
}

@test "only the events with survive come back, and not one that was released" {
	recovered panic
	assert_equal "$(cut -d. -f2 "$FOUND.out" | sort | xargs)" 'box chains changed frozen listed naps printk'
}

@test "the time of day is that of the boot that crashed" {
	local sent time

	recovered panic
	read -r _ _ sent <panic/identity
	assert_equal "$(date -ud "@$sent" +%F)" 2011-11-11
	for time in "$(sed -n 's/^time //p' "$(file_of panic boot)")" \
		"$(records panic box -T | jq -s '.[-1].wall_time / 1e9 | floor')" \
		"$(records panic printk -T | jq -s '.[-1].wall_time / 1e9 | floor')"; do
		((time >= sent && time < sent + 60)) || fail "$time is not just after $sent"
	done
}

@test "a config line's filter and a trigger's freeze hold for what is recovered" {
	recovered panic
	assert_equal "$(records panic listed | runs)" '0 emit 7 91 100'
	assert_equal "$(records panic frozen | runs | grep -v ' 10 1 1$')" '0 emit 9 1 30'
	as_it_was listed
	as_it_was frozen
	ctl report -i "$(file_of panic frozen.data)" --trace frozen.json
	assert grep -q 'Trigger: syscalls:sys_enter_fadvise' frozen.json
}

@test "call chains have the names of the program, the kernel and a module" {
	recovered panic
	run -0 stacks panic chains
	assert_line --regexp 'clerk;.*main;emit_all;emit_one.* 20$'
	run -0 stacks panic naps
	assert_line --regexp '^napper;.*vfs_write_\[k\];.*first_nap_\[k\];msleep_\[k\];.*schedule_\[k\]'
	run -0 records panic naps
	assert_output --regexp '"symbol":"first_nap",[^}]*"module":"test_first"'
	as_it_was naps
}

@test "records keep their cgroup's path, and marks their text" {
	recovered panic
	assert_equal "$(records panic chains --cgroup /job/shop.service | runs)" '1 clerk 8 1 20'
	assert_equal "$(records panic chains | jq -r '.fields.text // empty')" 'about to panic'
	as_it_was chains
}

@test "an event that was resized and given a source has its records from before and after" {
	recovered panic
	assert_equal "$(records panic changed | runs)" '1 emit 11 1 1000'
	assert_equal "$(records panic changed | grep -c sys_exit_fadvise)" 950
	as_it_was changed
}

@test "recover can be run twice, into the same folder or another" {
	recovered panic
	assert_said 'box: 1700 records saved before'
	diff oops/first.out oops/found.out
	diff oops/first.sums oops/second.sums
	found_in oops/again
	assert_whole panic panic
}

@test "a copy of the memory is recovered on a machine with no module" {
	lived panic
	recover_here --image panic.image
	assert_whole panic panic
}

@test "an oops leaves every record, and its report" {
	recovered oops
	assert_whole oops panic 'oopses 1'
	assert_messages oops Oops 'crash\+0x[0-9a-f/x]+ \[test_crash\]' "$PANIC"
}

@test "a hard lockup leaves every record, and what the NMI printed" {
	requires_option X86
	recovered lockup
	assert_whole lockup panic 'reason Hard LOCKUP'
	assert_messages lockup 'an NMI found CPU [01] stuck' "$PANIC: Hard LOCKUP"
}

@test "a watchdog's reset leaves every record" {
	requires_option I6300ESB_WDT
	recovered watchdog
	assert_whole watchdog unknown
	assert_messages watchdog
	assert_said 'crashed with no last word'
}

@test "a reset in mid-write leaves the records up to the last one written" {
	recovered reset
	assert_boot reset 'ending unknown' 'events 1' 'damaged 0'
	to_the_last box
}

@test "QEMU's dump of that moment has them too, and those of an ordinary event" {
	lived reset
	recover_here --vmcore qemu.core
	to_the_last box
	to_the_last plain
	assert_said 'had neither panicked nor been shut down'
}

@test "a vmcore that is cut short says so, and never passes for an earlier boot's" {
	local size

	lived reset
	# The reserved memory, with two boots in it, ends at 400M.
	for size in 900M 402M 1000; do
		truncate -s $size qemu.core
		run -1 ctl recover --vmcore qemu.core -d "$BATS_TEST_TMPDIR/$size"
		assert_line --partial 'the vmcore is cut short'
		refute_output --regexp 'was not loaded|kdump was loaded before|no event was recording'
		[[ $output != *'(Linux '* ]] || assert_output --partial "boot $(boot_id_of reset) "
	done
	rm qemu.core
	run -1 ctl recover --vmcore "$BATS_TEST_FILENAME" -d "$BATS_TEST_TMPDIR/none"
	assert_output --partial 'it is no vmcore of any known format'
}

@test "a reboot leaves every record, and is told from a crash" {
	recovered reboot
	assert_whole reboot restart
	assert_messages reboot 'Restarting system'
	assert_said 'was shut down cleanly'
}
