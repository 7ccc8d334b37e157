#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# persist-ctl reserve. The system test boots with what it prints.
# guest-append: memmap=16M$0x10000000
# shellcheck disable=SC2016 # The '$' is the kernel's.

load ../lib/ctl

MAP=/sys/firmware/memmap

teardown() {
	[[ ! -e iomem ]] || umount /proc/iomem "$MAP"
	common_teardown
}

# reload [PARAMETER]
reload() {
	wait_until 5 rmmod perf_persistent
	modprobe perf_persistent "$@"
}

# pretend 'START-LAST : NAME'...: /proc/iomem has these lines, and the firmware those not indented.
pretend() {
	local line range index=0

	requires "$MAP"
	reload
	printf '%s\n' "$@" >iomem
	for line; do
		[[ $line != ' '* ]] || continue
		range=${line%% *}
		mkdir -p "map/$index"
		echo "0x${range%-*}" >"map/$index/start"
		echo "0x${range#*-}" >"map/$index/end"
		echo "${line#* : }" >"map/$index/type"
		index=$((index + 1))
	done
	mount --bind iomem /proc/iomem
	mount --bind map "$MAP"
}

# places SIZE ADDRESS
places() {
	run -0 persist-ctl reserve "$1"
	assert_line "  memmap=$1\$$2 perf_persistent.reserved=$1@$2"
}

has_reserve_mem() {
	[[ $(uname -r) != 6.1.* ]]
}

# lacks_site SIZE CAUSE: there is only reserve_mem=, if that.
lacks_site() {
	if has_reserve_mem; then
		run -0 persist-ctl reserve "$1"
		assert_line "  reserve_mem=$1:4096:persist perf_persistent.reserved=persist"
		assert_output --partial "$2"
	else
		fails "cannot reserve $1: $2*reserve_mem= needs Linux 6.12" reserve "$1"
	fi
}

@test "a bad size is refused with the cause" {
	local size

	for size in M 1.5G 32X 0x2000000 '' '32 M'; do
		run -2 persist-ctl reserve "$size"
		assert_output --partial "'$size' is not a size"
	done
	for size in 0 32 4095K 17G 18014398509481985K 99999999999999999999999; do
		run -2 persist-ctl reserve "$size"
		assert_output --partial "the size must be from 4M to 16G, not '$size'"
	done
	run -2 persist-ctl reserve
	assert_output --partial 'reserve takes one size'
	run -2 persist-ctl reserve 32M 32M
	assert_output --partial 'reserve takes one size'
	fails "cannot reserve 8G: that is over half of this machine's" reserve 8G
}

@test "a user who cannot see the addresses is told to be root" {
	run -1 setpriv --reuid nobody --regid nogroup --clear-groups persist-ctl reserve 32M
	assert_output --partial '/proc/iomem hides its addresses; run it as root'
}

@test "the line for GRUB leaves the shell with the backslash that GRUB needs" {
	pretend '00100000-7fffffff : System RAM'
	run -0 persist-ctl reserve 32767K
	grep GRUB_CMDLINE_LINUX= <<<"$output" >grub.cfg
	assert_line "  grubby --update-kernel=ALL --args='"'memmap=32M\$0x10000000'" perf_persistent.reserved=32M@0x10000000'"
	run -0 dash -c 'GRUB_CMDLINE_LINUX=quiet; . ./grub.cfg; printf %s "$GRUB_CMDLINE_LINUX"'
	assert_output 'quiet memmap=32M\$0x10000000 perf_persistent.reserved=32M@0x10000000'
}

@test "the range avoids the kernel, kdump, the firmware and GRUB's initramfs" {
	pretend '00100000-0fffffff : System RAM' '10000000-12150fff : Reserved' \
		'12151000-bfffffff : System RAM' '  14000000-15ffffff : Kernel code' \
		'  18000000-23ffffff : Crash kernel'
	places 16M 0x13000000
	places 32M 0x16000000
	places 64M 0x24000000
	places 65M 0x38000000
}

@test "a large range leaves each section some RAM" {
	pretend '00100000-1fffffff : System RAM' '20000000-7fffffff : System RAM'
	places 127M 0x10000000
	places 128M 0x11000000
	places 254M 0x8100000
	lacks_site 255M 'memmap= can give the module at most 254M'
}

@test "the tops of RAM are left alone, below 4G and above" {
	pretend '00100000-3fffffff : System RAM' '  08000000-27ffffff : Crash kernel' \
		'100000000-113ffffff : System RAM'
	places 32M 0x101000000
	lacks_site 64M 'no free range of RAM is that large'
}

@test "the module's present range is told, and may be used again" {
	requires "$MAP"
	reload reserved=16M@0x10000000
	places 16M 0x10000000
	assert_line --partial 'The module already has 16M at 0x10000000'
	reload reserved=16M@0x20000000
	run -0 persist-ctl reserve 16M
	assert_line --partial 'The module has refused reserved=16M@0x20000000: '
	refute_output --partial '16M@0x10000000'
}

@test "the sizes that it says will fit do, and much larger ones do not" {
	local -r pattern='--size ([0-9]+)([KM]), or ([0-9]+)([KM]) with user addresses'
	local sizes

	requires "$MAP"
	reload reserved=16M@0x10000000
	[[ $(persist-ctl reserve 16M) =~ $pattern ]]
	sizes=("${BASH_REMATCH[@]}")
	fails 'reserved memory' create a -e "$EMIT" --survive --size "$((2 * sizes[1]))${sizes[2]}"
	persist-ctl create a -e "$EMIT" --survive --size "${sizes[1]}${sizes[2]}"
	persist-ctl release a
	# The advice allows for the most that the symbols can take. Maps may use what they leave.
	fails 'reserved memory' create a -e "$EMIT" -g --survive --size "$((4 * sizes[3]))${sizes[4]}"
	persist-ctl create a -e "$EMIT" -g --survive --size "${sizes[3]}${sizes[4]}"
}

@test "a machine with a device tree gets a node that lies in its RAM" {
	local -r pattern='persist@([0-9a-f]+) \{[[:space:]]+reg = <0 0x([0-9a-f]+) 0 0x2000000>;'
	local ram

	requires /sys/firmware/devicetree/base
	run -0 persist-ctl reserve 32M
	assert_line '  perf_persistent.reserved=persist'
	[[ $output =~ $pattern ]]
	assert_equal "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
	ram=$(sed -n 's/ : System RAM$//p' /proc/iomem | head -n 1)
	((0x${ram%-*} < 0x${BASH_REMATCH[1]} && 0x${BASH_REMATCH[1]} + 0x2000000 < 0x${ram#*-}))
}
