#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The how-tos about waits, as they are written.
# guest-kernel: any

load docs

@test "how-to: catch a latency spike" {
	echo 512M >"$PARAMETERS/max_memory"
	run_block howto/spike
	# A slow guest has stalls of its own, which would take the places.
	echo 'snapshot_on=slow-runq:100ms filter=(comm == "sh")' >"$P/instances/flight/change"
	run_block howto/spike:2
	wait_until 60 test -e "$P/instances/flight--snap1"
	echo 0 >"$P/instances/flight/enable"
	run_block howto/spike:3
	assert_line --regexp '^flight--snap1 '
	assert_output --partial 'persistent:slow_runq'
	run_block howto/spike:4
	assert_equal "$(jq '.traceEvents | any(.name == "Runnable" and .dur >= 100000)' stall.json)" true

	block howto/spike:5 >flight.conf
	persist-ctl release flight
	persist-ctl apply flight.conf
	assert_defined flight 'after=200ms snapshot_on=slow-runq:100ms snapshot_on=slow-io:100ms$'
}

@test "how-to: find why a thread was blocked" {
	echo 512M >"$PARAMETERS/max_memory"
	run_block howto/blocked
	run_block howto/blocked:2
	run_block howto/blocked:3
	assert grep -q pipe_read blocked.svg
	run_block howto/blocked:4
	assert_output --regexp 'cat.* read'
}
