#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154 # bats sets $stderr.
# Crash memory of version 1 opens whole. fixtures/crash/job made it, and says what is in it.
# guest-kernel: any

load ../lib/helpers

STEM=20260105T120001Z-e4a2c4c4

setup() {
	common_setup
	unxz <"$BATS_TEST_DIRNAME/../fixtures/crash/memory-1.xz" >memory
}

@test "version 1: every record that the ring held, in order, with its task and its time of day" {
	run -0 --separate-stderr persist-ctl recover --image memory -d boots
	assert_output "$(printf "boots/$STEM.%s.data\n" numbered profile switches printk)"
	assert_regex "$stderr" 'boot e4a2c4c4-712d-49db-8741-c250bb0ccc44 \(Linux 6\.12.*\) crashed in a panic, .*: sysrq triggered crash'
	assert_regex "$stderr" 'profile: 233 records saved; it had been frozen by hand at 2026-01-05T12:00:0'
	refute_regex "$stderr" 'damaged|cannot|no names'

	persist-ctl show -i "boots/$STEM.numbered.data" --json --cgroup /shop.service >lines
	run -0 jq -sc '[.[0].lost, (.[1:-1] | map(.fields.offset) == [range(560; 1001)], (map(.comm) | unique)), .[-1].fields.text]' lines
	assert_output '[559,true,["counter"],"the end"]'
	TZ=UTC run -0 persist-ctl show -i boots -T
	assert_line --regexp '^printk +bash .* 2026-01-05T12:00:01\.[0-9]+\+00:00: printk:console: last words$'
	assert_line --regexp '^switches .* kprobe:vfs_read: .*bytes='
}

@test "version 1: the names of that kernel's functions, and of programs and cgroups" {
	persist-ctl recover --image memory -d boots
	run -0 --separate-stderr persist-ctl report -i "boots/$STEM.profile.data" --folded --by-service
	assert_line --regexp '^/;swapper;.*;start_kernel_\[k\];rest_init_\[k\];.*;pv_native_safe_halt_\[k\] 73$'
	assert_line --regexp '^shop\.service;burner;'
}
