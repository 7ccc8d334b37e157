#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# On btrfs, a snapshot's file has the device and the inode of the original in a process's maps.
# guest-kernel: any
# guest-programs: btrfs-progs/mkfs.btrfs+ btrfs-progs/btrfs+ crypto/xor.ko crypto/crc32c_generic.ko lib/libcrc32c.ko lib/raid6/raid6_pq.ko lib/zstd/zstd_compress.ko lib/raid/xor/xor.ko lib/raid/raid6/raid6_pq.ko lib/crypto/libblake2b.ko arch/arm64/lib/xor-neon.ko drivers/block/loop.ko fs/btrfs/btrfs.ko

load ../lib/helpers
load ../lib/symbols

teardown() {
	common_teardown || return
	! grep -q ' btrfs ' /proc/mounts || umount disk
}

@test "a container on a snapshot of the host's subvolume has its own names, or none" {
	local module

	requires /modules/btrfs.ko /usr/bin/mkfs.btrfs
	# Each kernel has some of these.
	for module in xor-neon xor libblake2b crc32c_generic libcrc32c raid6_pq zstd_compress loop btrfs; do
		[[ ! -e /modules/$module.ko ]] || insmod "/modules/$module.ko"
	done
	truncate -s 128M image
	mkfs.btrfs -q image
	mkdir disk
	mount -t btrfs -o loop image disk
	btrfs -q subvolume create disk/host
	cp /usr/bin/actor-tan disk/host/app
	btrfs -q subvolume snapshot disk/host disk/guest
	cat /usr/bin/actor-sky >disk/guest/app
	touch -d '2001-01-01 00:00:00' disk/host/app
	sleep 0.1
	touch -d '2001-01-01 00:00:00' disk/guest/app
	assert_equal "$(stat -c '%i %s %Y' disk/guest/app)" "$(stat -c '%i %s %Y' disk/host/app)"

	persist-ctl create a -e "$EMIT" -g
	disk/host/app 1
	unshare -m dash -c 'mount --bind disk/guest disk/host; disk/host/app 2; exec actor-pie stay' &
	wait_until 10 test -e staying
	both a 'act_sky=2 act_tan=1'
	kill $!
	wait $! || :
	both a '?=2 act_tan=1'
}
