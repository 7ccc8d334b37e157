#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Hybrid CPUs, guests and precise events, on made-up PMUs.
# guest-append:
# guest-kernel: any

load ../lib/ctl
load ../lib/cores

setup() {
	common_setup
	requires_test_cores
}

# burner: start a process that, once told, is busy for 300 ms on each type of core.
burner() {
	mkfifo go
	bash -c 'read -r <go; emit -c 0 -b 300; emit -c 1 -b 300; :' &
	BURNER=$!
}

@test "a process's cycles are counted and sampled on every type of core" {
	burner
	run -0 persist-ctl create counted -e cycles --mode count -p "$BURNER"
	assert_output --partial 'leaves out the CPUs that are offline now, also if they come online: 2'
	persist-ctl create sampled -e cycles -c 10000000 -p "$BURNER"
	persist-ctl create big -e test_big/config=0/ --mode count -p "$BURNER"
	persist-ctl create small -e test_small/config=0/ --mode count -p "$BURNER"
	persist-ctl create whole -e cycles -c 10000000
	echo >go
	wait "$BURNER"

	big=$(attr big count) small=$(attr small count) counted=$(attr counted count)
	echo "$big + $small, $counted"
	((big > 100000000 && small > 100000000))
	((10 * counted > 9 * (big + small) && 10 * counted < 11 * (big + small)))
	run -0 persist-ctl status counted
	refute_output --partial 'had the hardware'
	for name in sampled whole; do
		assert_equal "$(persist-ctl show "$name" --json | jq -sc 'map(.cpu) | unique')" '[0,1]'
	done
}

# excludes_guests NAME: by the attribute that perf finds in its dump.
excludes_guests() {
	persist-ctl dump "$1" -o "$1.data"
	perf evlist -v -i "$1.data" | grep -v dummy | grep -q 'exclude_guest: 1'
}

@test "hardware events leave guests out, unless their PMU cannot" {
	for scope in '' "-p $$"; do
		# shellcheck disable=SC2086 # Two words or none.
		persist-ctl create "needs${scope:+-p}" -e test_big/config=2/ -c 10000000 $scope
		# shellcheck disable=SC2086
		persist-ctl create "cannot${scope:+-p}" -e test_big/config=1/ -c 10000000 $scope
		emit -c 0 -b 50
		excludes_guests "needs${scope:+-p}"
		run -1 excludes_guests "cannot${scope:+-p}"
	done
}

@test "a clock takes no samples of a guest" {
	persist-ctl create clock -e cpu-clock -F 200 -C 0 -g
	persist-ctl create blind -e test_big/config=1/ -c 5000000 -C 0 -g
	taskset -c 0 bash -c "echo 300 >$CORES/guest"
	assert [ "$(persist-ctl show blind | grep -c be_guest)" -gt 10 ]
	run -0 persist-ctl show clock
	assert_output --partial cpu-clock
	refute_output --partial be_guest
}

@test "a precise event keeps the call chain that its PMU took" {
	persist-ctl create precise -e test_big/config=3/ -c 10000000 -g
	persist-ctl create scoped -e test_big/config=3/ -c 10000000 -g --filter 'comm == "emit"'
	persist-ctl create plain -e test_big/config=0/ -c 10000000 -g
	persist-ctl create bare -e test_big/config=3/ -c 10000000
	emit -c 0 -b 200
	for name in precise scoped; do
		run -0 persist-ctl show "$name"
		assert_output --partial precise_overflow
		refute_output --regexp 'callchain: [^[:cntrl:]]*main'
	done
	run -0 persist-ctl show plain
	assert_output --partial emit_burn
	refute_output --partial precise_overflow
	run -0 persist-ctl show bare
	assert_output --partial emit
	refute_output --partial precise_overflow
}
