#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The names of system calls, errors and signals.
# guest-kernel: any
# shellcheck disable=SC2154 # slow_disk sets $disk.

load ../lib/module

# Stops the event, and keeps both forms of its records.
read_both() {
	persist-ctl stop a
	persist-ctl show a >text
	persist-ctl show a --json >json
}

# has FILE PATTERN
has() {
	grep -qE -- "$2" "$1" || fail "no '$2' in: $(tail -n 10 "$1")"
}

@test "calls and their errors have names, and keep their numbers" {
	persist-ctl create a -e "raw_syscalls:*,syscalls:sys_exit_openat,$RETURN" --size 2M
	emit 1
	run ! eval ': >/tmp'
	read_both
	has text "sys_enter: NR $EMIT_CALL \(3e8, .*\) syscall=fadvise64$"
	has text "sys_exit: NR $EMIT_CALL = -9 syscall=fadvise64 error=EBADF$"
	has text 'sys_exit_openat: 0xffffffffffffffeb error=EISDIR$'
	has text 'sys_exit_openat: 0x[0-9a-f]$'
	has text 'sys_exit: NR [0-9]+ = [0-9]+ syscall=openat$'
	has json '"ret":-9\},"names":\{"syscall":"fadvise64","error":"EBADF"\}\}$'
	has json '"ret":-21\},"names":\{"error":"EISDIR"\}\}$'
	has json 'sys_exit_openat".*"ret":[0-9]+\}\}$'
}

@test "signals have names, as does the kernel's own error for the sleep that one ends" {
	persist-ctl create a --size 2M \
		-e 'signal:*,syscalls:sys_enter_kill,raw_syscalls:sys_enter,slow-syscall:50ms'
	sleep 100 &
	wait_until 30 grep -q nanosleep "/proc/$!/wchan"
	sleep 0.1
	kill -USR1 $!
	wait $! || :
	sleep 100 &
	kill -40 $!
	wait $! || :
	read_both
	has text 'signal_generate: sig=10 .* signal=SIGUSR1$'
	has text 'signal_deliver: sig=[0-9]+ .* signal=SIG[A-Z0-9]+$'
	has text 'sys_enter_kill: .* sig: 0x0000000a signal=SIGUSR1$'
	has text 'sys_enter: .* syscall=kill signal=SIGUSR1$'
	has text 'signal_generate: sig=40 .* res=[0-9]$'
	has text 'slow_syscall: .* ret=-516 syscall=(clock_)?nanosleep error=ERESTART_RESTARTBLOCK$'
	has json '"names":\{"syscall":"kill","signal":"SIGUSR1"\}'
}

@test "a failed block request has its error's name" {
	local folder=/sys/kernel/config/nullb/broken

	slow_disk 1
	mkdir "$folder"
	echo +0-7 >"$folder/badblocks"
	echo 1 >"$folder/power"
	disk=/dev/broken
	[[ -b $disk ]] || disk=/dev/nullb$(<"$folder/index")
	persist-ctl create a -e block:block_rq_complete
	run dd if="$disk" of=/dev/null bs=4k count=1 iflag=direct
	dd if="$disk" of=/dev/null bs=4k skip=1 count=1 iflag=direct
	rmdir "$folder"
	read_both
	has text ' 0 \+ 8 .*\[-5\] error=EIO$'
	has text ' 8 \+ 8 .*\[0\]$'
}

@test "a call that its chain shows to be 32-bit gets no 64-bit name" {
	requires /proc/sys/abi/vsyscall32
	persist-ctl create a -e 'raw_syscalls:*' --filter 'id == 20 && comm == "call32"' -g
	call32
	read_both
	assert_equal "$(jq -sc 'map(select(.fields).names.syscall)' json)" '[null,null,"writev","writev"]'
}
