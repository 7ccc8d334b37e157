#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Read-only mappings of the rings, and formats for those who cannot enter tracefs.

load ../lib/module

# Read the example's lines. Print how many there are and the newest number; fail on a bad record.
check_numbers() {
	awk '{ number = $(NF - 6) }
		$(NF - 4) != number * 7 + $(NF - 8) || (NR > 1 && number != newer - 1) { bad = 1; exit }
		NR == 1 { newest = number }
		{ newer = number }
		END { print bad ? "bad: " $0 : NR " " newest; exit bad }'
}

both_kinds() {
	create ours "$EMIT" size=8k cpus=1
	opener perfs "$(emit_spec),cpu=1,pages=2"
}

@test "the example reads both kinds of ring through a mapping" {
	both_kinds
	emit -c 1 50
	for name in ours perfs; do
		chmod o+r "/dev/persistent/$name"
		assert_equal "$(as_nobody snapshot "/dev/persistent/$name" | check_numbers)" '50 50'
		echo 1 >"$P/instances/$name/clear"
	done
	emit -c 1 -s 51 3
	assert_equal "$(snapshot /dev/persistent/ours | check_numbers)" '3 53'
	assert_equal "$(snapshot /dev/persistent/perfs | check_numbers)" '3 53'
}

@test "the example gets no torn record under a busy writer" {
	local found total

	both_kinds
	emit -c 1 0 >/dev/null &
	wait_until 10 attr_is perfs lost unknown
	for name in ours perfs; do
		total=0
		for _ in {1..10}; do
			found=$(taskset -c 0 snapshot "/dev/persistent/$name" | check_numbers) || fail "$found"
			total=$((total + ${found% *}))
		done
		assert [ "$total" -gt 0 ]
	done
}

@test "a mapping has the published size, and can never be written" {
	both_kinds
	echo '!ours' >"$P/detached"
	create ours "$EMIT" size=8k
	for name in ours perfs; do
		run -0 mapper "$name"
		assert_output - <<-EOF
			size 4096+8192
			header ok
			shared-write EACCES
			private-write EACCES
			exec EACCES
			long EINVAL
			no-ring ENXIO
			mprotect EACCES
			grow EFAULT
			debugger EIO
		EOF
	done
}

@test "a mapping holds the event, which goes on recording" {
	create m "$EMIT"
	run -0 mapper m "echo '!m' >$P/detached; cat $P/instances/m/refcount; emit -c 0 10"
	assert_line --index 0 1
	assert_line --index 1 --regexp '^written [1-9][0-9]{2}$'
	wait_until 10 [ ! -e "$P/instances/m" ]
}

@test "a reader gets a tracepoint's format through the device" {
	create f cs "$EMIT"
	mount -o remount,mode=710 "$T"
	exec {reader}</dev/persistent/f
	run -0 as_nobody poke "$reader" format=0 format=2 format=1
	exec {reader}<&-
	assert grep -q 'tracefs.*mode=710' /proc/mounts
	mount -o remount,mode=700 "$T"
	assert_output "ENODATA
EINVAL
$(<"$T/events/${EMIT/://}/format")
ok $EMIT"
}
