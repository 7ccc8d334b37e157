#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154 # bats sets $stderr.
# recover's folder, its options and its messages, on a copy of reserved memory. host/ has real crashes.
# guest-kernel: any

load ../lib/helpers

STEM=20260105T120001Z-e4a2c4c4

setup() {
	common_setup
	unxz <"$BATS_TEST_DIRNAME/../fixtures/crash/memory-1.xz" >memory
}

# earlier DAY ENDING: a boot that the folder has from before.
earlier() {
	local stem=202601${1}T000000Z-000000$1

	mkdir -p boots
	printf '%s\n' 'state saved' "ending $2" "boot_id 000000$1-0000-0000-0000-000000000000" >"boots/$stem.boot"
	echo dump >"boots/$stem.flight.data"
}

@test "a second run leaves the first one's files, prints them again, and makes up for one that has gone" {
	persist-ctl recover --image memory -d boots >first
	stat -c '%n %i' boots/* | grep -v switches >inodes
	rm "boots/$STEM.switches.data"
	run -0 --separate-stderr persist-ctl recover --image memory -d boots
	assert_output "$(<first)"
	assert_regex "$stderr" 'numbered: 442 records saved before'
	assert_equal "$(stat -c '%n %i' boots/* | grep -v switches)" "$(<inodes)"
	assert [ -s "boots/$STEM.switches.data" ]
	assert_equal "$(stat -c %a boots boots/* | sort -u | xargs)" '600 700'
	run -0 cat "boots/$STEM.boot"
	assert_line 'ending panic'
	assert_line 'events 3'
	assert_line 'records 856'
	assert_line 'damaged 0'
}

@test "--keep deletes clean shutdowns before crashes, and nothing that is not a boot's" {
	earlier 01 panic
	earlier 02 restart
	earlier 03 unknown
	earlier 04 poweroff
	touch boots/mine.data
	run -0 persist-ctl recover --image memory -d boots --keep 3
	assert_line 'persist-ctl: deleted the boot 20260102T000000Z-00000002, to keep only 3'
	assert_equal "$(cd boots && echo ./*.boot)" "./20260101T000000Z-00000001.boot ./20260103T000000Z-00000003.boot ./$STEM.boot"
	persist-ctl recover --image memory -d boots --keep 1
	assert_equal "$(find boots -type f ! -name "$STEM.*")" boots/mine.data
}

@test "a full disk fails the run, and leaves no summary that claims the boot" {
	mkdir boots
	mount -t tmpfs -o size=16k tmpfs boots
	run persist-ctl recover --image memory -d boots
	ls boots >files
	umount boots
	assert_failure 1
	assert_output --partial 'No space left on device'
	refute grep -q '\.boot$' files
}

@test "memory with no label is told as wiped, and with both labels gone the records are still there" {
	head -c 4194304 /dev/zero >zeros
	run -0 persist-ctl recover --image zeros -d boots
	assert_output --regexp 'nothing to recover, as the reserved memory was wiped: it held zeros'
	for page in 0 1279; do
		dd if=/dev/zero of=memory bs=4k seek=$page count=1 conv=notrunc 2>/dev/null
	done
	run -0 persist-ctl recover --image memory -d boots
	assert_line 'persist-ctl: numbered: 442 records saved'
	# The messages still tell how it ended, and when.
	assert_line --regexp 'crashed in a panic, at 2026-01-05T.*: sysrq triggered crash$'
}

@test "bad input names its cause, and makes no folder" {
	head -c 5000000 memory >short
	run -1 persist-ctl recover --image short -d boots
	assert_output --partial 'short is no whole copy of the reserved memory: it has 5000000 bytes'
	run -1 persist-ctl recover --image absent -d boots
	assert_output 'persist-ctl: cannot open absent: No such file or directory'
	run -1 persist-ctl recover --image . -d boots
	assert_output --partial 'must be a file'
	run -2 persist-ctl recover --image memory --vmcore memory
	assert_line 'persist-ctl: --vmcore and --image exclude each other'
	run -2 persist-ctl recover --keep 0
	assert_line --partial '--keep needs a number of boots'
	run -2 persist-ctl recover flight
	assert_line --partial 'recover takes no name'
	run -1 persist-ctl recover -d boots
	assert_output --partial "no memory is reserved; run 'persist-ctl reserve"
	assert [ ! -e boots ]
}
