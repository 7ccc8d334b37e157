#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What works under Debian's perf_event_paranoid=3, as docs/user/access.md says.
# guest-kernel: any

load ../lib/follow

PARANOID=/proc/sys/kernel/perf_event_paranoid

setup() {
	common_setup
	[[ $(<"$PARANOID") == 3 ]] || skip 'requires a kernel that boots with perf_event_paranoid=3'
}

# with_only CAPABILITY COMMAND...
with_only() {
	setpriv --bounding-set "-all,+$1" --inh-caps -all "${@:2}"
}

@test "at level 3 perf_event_open takes CAP_SYS_ADMIN, and our own readers take no capability" {
	create k "$EMIT"
	emit -c 0 3
	request="type=$(<"$P/type"),config=$(attr k id),pid=0,period=0"
	run -0 with_only sys_admin opener -n x "$request"
	run -2 with_only perfmon opener -n x "$request"
	assert_output --partial 'Permission denied'
	assert_equal "$(setpriv --bounding-set -all --inh-caps -all persist-ctl show k | wc -l)" 3

	echo 2 >"$PARANOID"
	run with_only perfmon opener -n x "$request"
	echo 3 >"$PARANOID"
	assert_success
}
