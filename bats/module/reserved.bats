#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # memmap= has a dollar sign.
# Which memory the module takes as reserved, and who may read it. Lockdown cannot be undone, so it comes last.
#
# Good, too small, odd, ramoops's and ftrace's; the interrupt controllers; the BIOS; and past the end of RAM:
# guest-append-x86_64: memmap=16M$0x18000000,2M$0x19800000,4100K$0x1a000000,4M$0x1b000000,4M$0x1c000000
# guest-append-x86_64: memmap=4M$0xfec00000 memmap=4M$0xffc00000 memmap=4M$0xa0000000
# guest-append-x86_64: ramoops.mem_address=0x1b100000 ramoops.mem_size=0x100000 trace_instance=boot@0x1c000000:4M
# guest-append: reserve_mem=16M:4096:persist reserve_mem=4M:4096:oops ramoops.mem_name=oops

load ../lib/module

GOOD=16M@0x18000000
DEVICE=/dev/persistent-reserved

teardown() {
	[[ ! -d /sys/module/test_ram ]] || rmmod test_ram
	common_teardown
}

requires_memmap() {
	requires /sys/firmware/memmap
}

requires_reserve_mem() {
	grep -q ' reserve_mem_find_by_name$' /proc/kallsyms || skip 'requires reserve_mem='
}

reload() {
	wait_until 10 rmmod perf_persistent
	dmesg -c >/dev/null
	modprobe perf_persistent "$@"
}

# refuses RANGE CAUSE: the module loads and records, but everything that needs the range says why not.
refuses() {
	reload "reserved=$1"
	run dmesg
	assert_output --regexp "perf_persistent: reserved=$1: [^"$'\n'"]*$2"
	refused "$P/create" "box $EMIT survive" 'No such device or address' "$2" survive
	assert_equal "$(wc -c <"$DEVICE")" 0
	run ! grep perf_persistent /proc/iomem
	create plain "$EMIT" size=4K
	echo '!plain' >"$P/detached"
}

# spares SIZE ADDRESS CAUSE: it also leaves the range as it was.
spares() {
	modprobe test_ram "address=$2" "size=$(($1 << 10))"
	head -c $(($1 << 10)) /dev/zero >before
	spoil "$SEED" all before
	cat before >/dev/test-ram
	refuses "$1K@$2" "$3"
	cat /dev/test-ram >after
	assert_equal "$(md5sum <after)" "$(md5sum <before)"
	rmmod test_ram
}

records_in_it() {
	create box "$EMIT" size=64K survive
	emit -c 1 100
	assert_equal "$(tally box)" 'cpu=1 shown=100 lost=0 first=1 last=100'
	assert_equal "$(wc -c <"$DEVICE")" $((16 << 20))
}

@test "without reserved memory, survive and recover say what to run" {
	reload
	run -1 persist-ctl create box -e "$EMIT" --survive
	assert_output --regexp "no memory is reserved.*'persist-ctl reserve [0-9]+M'"
	assert_gone box
	run -1 persist-ctl recover -d found
	assert_output --regexp "no memory is reserved.*'persist-ctl reserve [0-9]+M'"
}

@test "a range from memmap= is taken, and shown in /proc/iomem" {
	requires_memmap
	reload "reserved=$GOOD"
	records_in_it
	assert grep -q '18000000-18ffffff : .*perf_persistent' /proc/iomem
}

@test "a region from reserve_mem= is taken by its name" {
	requires_reserve_mem
	reload reserved=persist
	records_in_it
}

@test "with too little, the refusal names a size, and a change leaves the event as it was" {
	requires_memmap
	reload "reserved=$GOOD"
	run -1 persist-ctl create box -e "$EMIT" --size 8M --survive
	assert_output --regexp "KiB of reserved memory.*'persist-ctl reserve [0-9]+M'"
	assert_gone box
	[[ $output =~ reserve\ ([0-9]+)M ]]
	# Two slots, each with a ring for either CPU.
	assert [ "${BASH_REMATCH[1]}" -gt $((2 * 2 * 8)) ]

	records_in_it
	run -1 persist-ctl change box --size 8M
	assert_output --partial 'persist-ctl reserve'
	emit -c 1 -s 101 10
	assert_equal "$(tally box)" 'cpu=1 shown=110 lost=0 first=1 last=110'
}

@test "the refusal names a ring size that does fit" {
	requires_memmap
	reload "reserved=$GOOD"
	run -1 persist-ctl create box -e "$EMIT" -g --size 8M --survive
	[[ $output =~ a\ size\ of\ ([0-9]+)K\ fits ]]
	run -1 persist-ctl create box -e "$EMIT" -g --size "$((2 * BASH_REMATCH[1]))K" --survive
	[[ $output =~ a\ size\ of\ ([0-9]+)K\ fits ]]
	persist-ctl create box -e "$EMIT" -g --size "${BASH_REMATCH[1]}K" --survive
}

@test "the machine does not hibernate while an event survives" {
	requires_memmap
	requires /sys/power/disk
	reload "reserved=$GOOD"
	create box "$EMIT" size=4K survive
	run ! bash -c 'echo disk >/sys/power/state'
	assert_output --partial busy
	run dmesg
	assert_output --partial 'cannot hibernate, since events have their rings in reserved memory'
	emit -c 0 3
	assert_equal "$(tally box)" 'cpu=0 shown=3 lost=0 first=1 last=3'
}

@test "a word that is no range, and a name that nothing has, are refused" {
	refuses 16M 'it must be SIZE@ADDRESS'
	refuses 16M@0xffffffffff800000 'it must be SIZE@ADDRESS'
	refuses nosuch 'no reserve_mem= has that name'
}

@test "the kernel's RAM is refused, and so is a range that only overlaps a memmap=" {
	local range

	requires_memmap
	for range in 16M@0x10000000 32M@0x18000000 16M@0x17800000; do
		refuses "$range" 'the kernel may be using the range'
	done
	spares 8192 0x18000000 'its command line lacks memmap=8192K'
}

@test "a device's or the firmware's addresses are refused, even with a memmap=" {
	local address

	requires_memmap
	for address in 0xfec00000 0xffc00000 0xa0000000; do
		refuses "4M@$address" 'the firmware does not list all of the range as RAM'
	done
}

@test "a range that is too small or uneven is refused, and left as it was" {
	requires_memmap
	spares 2048 0x19800000 'must be 4M or more'
	spares 4100 0x1a000000 'an even number'
}

@test "a range that ramoops or ftrace was given is refused" {
	requires_memmap
	spares 4096 0x1b000000 'given to ramoops.mem_address= too'
	refuses 4M@0x1c000000 'given to trace_instance= too'
}

@test "so is a region that ramoops was given by name" {
	requires_reserve_mem
	refuses oops 'given to ramoops.mem_name= too'
}

@test "a refused range is named by recover" {
	reload reserved=nosuch
	run -1 persist-ctl recover -d found
	assert_output --partial 'reserved=nosuch: no reserve_mem= has that name'
}

@test "only root with CAP_SYS_ADMIN can read it, whatever the file's mode" {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups) fd

	requires_memmap
	reload "reserved=$GOOD"
	assert_equal "$(stat -c '%a %u' "$DEVICE")" '600 0'
	run -1 "${nobody[@]}" persist-ctl recover -d /tmp/nobodys
	assert_output --partial 'no permission'

	chmod 666 "$DEVICE"
	run ! "${nobody[@]}" head -c 1 "$DEVICE"
	assert_output --partial 'Operation not permitted'
	run ! setpriv --bounding-set -sys_admin --inh-caps -sys_admin head -c 1 "$DEVICE"
	assert_output --partial 'Operation not permitted'
	# Nor does a descriptor that root has handed down help.
	exec {fd}<"$DEVICE"
	run ! "${nobody[@]}" dd bs=1 count=1 <&"$fd"
	assert_output --partial 'Operation not permitted'
	exec {fd}<&-
}

@test "this boot's records cannot be read there" {
	requires_memmap
	# Once the range counts as RAM, memremap() takes it for mapped already.
	reload
	modprobe test_ram address=0x18000000 size=$((16 << 20))
	reload "reserved=$GOOD"
	create box "$EMIT" size=64K survive
	persist-ctl mark box 'a secret of this boot'
	strings /dev/test-ram >raw
	strings "$DEVICE" >given
	assert grep -Fq 'a secret of this boot' raw
	run -1 grep -Fq 'a secret of this boot' given
}

@test "lockdown for integrity allows it all, and for confidentiality bars even an open descriptor" {
	local fd

	requires_memmap
	requires lockdown
	reload "reserved=$GOOD"
	echo integrity >/sys/kernel/security/lockdown
	records_in_it
	run -0 persist-ctl recover -d found
	echo '!box' >"$P/detached"

	exec {fd}<"$DEVICE"
	echo confidentiality >/sys/kernel/security/lockdown
	run -1 persist-ctl recover -d found
	assert_output --regexp 'no permission.*confidentiality'
	run ! dd bs=1 count=1 <&"$fd"
	assert_output --partial 'Operation not permitted'
	exec {fd}<&-
}
